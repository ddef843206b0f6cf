//! What a program that embeds the library needs. It uses no Cargo feature, and CI runs it with none,
//! also on an emulated ARM.

use std::sync::Arc;

use hullwright::query::InstructionSet;
use hullwright::solid::{BspOptions, Splitter};
use hullwright::*;

#[path = "suite/support/brute.rs"]
#[expect(dead_code, reason = "the suite uses the rest")]
mod brute;

/// An L of three unit cubes, as a prism over six corners.
fn ell() -> Mesh {
    let outline: [[f32; 2]; 6] = [[1., 1.], [1., 2.], [0., 2.], [0., 0.], [2., 0.], [2., 1.]];
    let coordinates: Vec<f32> =
        [0.0, 1.0].iter().flat_map(|&z| outline.map(|[x, y]| [x, y, z])).flatten().collect();
    let caps = (1..5).flat_map(|k| [0, k + 1, k, 6, k + 6, k + 7]);
    let walls = (0..6).map(|k| (k, (k + 1) % 6)).flat_map(|(i, j)| [i, j, j + 6, i, j + 6, i + 6]);
    Mesh::from_flat(&coordinates, &Vec::from_iter(caps.chain(walls)), &MeshOptions::default())
        .unwrap()
}

#[test]
fn arrays_give_a_mesh_pieces_and_solids() {
    let mesh = ell();
    let pieces = decompose(&Surface::new(&mesh, DEFAULT_TOLERANCE).unwrap(), &Algorithm::Fewest, 1);
    assert_eq!(
        (pieces.piece_count(), validate(&mesh, &pieces, DEFAULT_TOLERANCE).unwrap()),
        (2, vec![])
    );
    let options = CellOptions::default()
        .with_tree(BspOptions::default().with_splitter(Splitter::ReflexFirst));
    let volumes =
        SolidCells::new(&mesh, &options).unwrap().cells.into_iter().map(|cell| cell.volume.round());
    assert_eq!(Vec::from_iter(volumes), [2.0, 1.0]);
    assert_eq!(Bsp::new(&mesh).unwrap().classify(&Point::new(1.5, 1.5, 0.5)), Location::Outside);
}

#[test]
fn arrays_that_are_cut_short_are_refused() {
    let made = Mesh::from_flat(&[0.0f64; 8], &[0, 1, 2], &MeshOptions::default());
    assert!(matches!(made, Err(MeshError::NotTriples { coordinates: 8, .. })));
}

#[test]
fn the_vertex_map_follows_welds_and_leaves_out_unused_vertices() {
    let coordinates =
        [9., 9., 9., 0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 0., 0., 0., 1.001, 0., 1., 1., 0.];
    let mesh =
        Mesh::from_flat(&coordinates, &[1, 2, 3, 4, 6, 5], &MeshOptions::default().with_weld(0.01))
            .unwrap();
    assert_eq!(
        Vec::from_iter(mesh.vertex_map()),
        [None, Some(0), Some(1), Some(2), Some(1), Some(2), Some(3)]
    );
}

#[test]
fn a_model_has_bounds_and_is_hit_by_rays() {
    let capsule = Model::capsule(0.5, 2.0).unwrap().bounds();
    assert_eq!([capsule.min(), capsule.max()], [[-0.5, -0.5, -1.5], [0.5, 0.5, 1.5]]);
    let ell = Model::new(&ell());
    let cast = |x| {
        Query::new().cast_ray(
            ell.at(Pose::translation(0.0, 0.0, 1.0)),
            &Point::new(x, 9.0, 1.5),
            &Vector::new(0.0, -3.0, 0.0),
        )
    };
    assert_eq!(
        [0.5, 1.5, 2.5].map(|x| cast(x).map(|hit| hit.distance)),
        [Some(7.0), Some(8.0), None]
    );
}

#[test]
fn every_kernel_matches_brute_force_with_each_instruction_set() {
    let ell = ell();
    let convex = Mesh::new(ell.positions(), ConvexHull::new(ell.positions()).triangles()).unwrap();
    let (random, mut overlaps) = (&mut Random::new(1), 0);
    for trial in 0..12 {
        let mesh = [&ell, &convex][trial % 2];
        let [shift, turn] = [(); 2].map(|_| Vector::from_fn(|_, _| 4.0 * random.uniform() - 2.0));
        let (model, pose) = (Model::new(mesh), Pose::new(shift, turn));
        let gap_after = |moved: Vector| {
            let poses = [Pose::identity(), Pose::new(shift + moved, turn)];
            let [a, b] = poses.map(|pose| brute::triangles(mesh, &pose));
            brute::solid_distance(&a, &b)
        };
        let (gap, away) = (gap_after(Vector::zeros()), Vector::x() * 9.0);
        overlaps += usize::from(gap < 1e-12);
        for set in InstructionSet::available() {
            let mut query = Query::with_options(&QueryOptions::default().with_simd(Some(set)));
            assert!((query.distance(&model, model.at(pose)).distance - gap).abs() < 1e-12);
            assert_eq!(query.intersects(&model, model.at(pose)), gap < 1e-12);
            if gap < 1e-12 {
                let freeing = query.depth(&model, model.at(pose)).translation;
                assert!(gap_after(freeing * 1.001) > 1e-12 && gap_after(freeing * 0.99) < 1e-12);
                let arriving = model.moving(Pose::new(shift + away, turn), pose);
                let time = query.first_contact(&model, arriving).time().unwrap();
                assert!(gap_after(away * (1.0 - time)) < 1e-6);
                assert!(gap_after(away * (1.001 - time)) > 1e-12);
            }
        }
    }
    assert!((2..10).contains(&overlaps), "{overlaps}");
}

#[test]
fn a_cap_hides_only_what_is_beyond_it() {
    let (ell, ball) = (Model::new(&ell()), Model::sphere(0.25).unwrap());
    let capped = |x, y, cap| {
        Query::new()
            .distance_within(&ell, ball.at(Pose::translation(x, y, 0.5)), cap)
            .map(|found| found.distance)
    };
    assert_eq!(
        [0.0, 0.2, 0.25, f64::INFINITY].map(|cap| capped(1.5, 1.75, cap)),
        [None, None, Some(0.25), Some(0.25)]
    );
    assert_eq!(capped(0.5, 0.5, 0.0), Some(0.0), "inside");
}

#[test]
fn checked_calls_refuse_a_pose_that_is_not_finite() {
    let (ball, options) = (Model::sphere(1.0).unwrap(), QueryOptions::default());
    let poses = [1.0, 5.0, f64::NAN].map(|x| Pose::translation(x, 0.0, 0.0));
    assert_eq!(batch_intersects(&ball, &ball, &poses[..2], &options), Ok(vec![true, false]));
    assert_eq!(batch_distance(&ball, &ball, &poses, &options).unwrap_err().index, Some(2));
    let unturned = nalgebra::Unit::new_unchecked(nalgebra::Quaternion::new(0.0, 0.0, 0.0, 0.0));
    for pose in [
        poses[2],
        Pose::rotation(Vector::x() * f64::INFINITY),
        Pose::from_parts(Vector::x().into(), unturned),
    ] {
        assert!(ball.try_at(pose).is_err(), "{pose:?}");
    }
}

#[test]
fn a_stale_id_never_reaches_the_body_that_took_its_place() {
    let (ball, mut scene) = (Arc::new(Model::sphere(1.0).unwrap()), Scene::default());
    let [stale, other] =
        [0.0, 1.0].map(|x| scene.add(ball.clone(), Pose::translation(x, 0.0, 0.0)).unwrap());
    scene.remove(stale).unwrap();
    let new = scene.add(ball, Pose::identity()).unwrap();
    assert_eq!(new.index(), stale.index());

    let refused = Err(SceneError::NoSuchBody(stale));
    assert_eq!(scene.set_poses(&[(stale, Pose::translation(9.0, 0.0, 0.0))]), refused);
    assert_eq!(
        [scene.set_group(stale, None), scene.ignore_pair(stale, other), scene.remove(stale)],
        [refused.clone(), refused.clone(), refused]
    );

    assert_eq!(Vec::from_iter(scene.bodies()), [new, other]);
    assert_eq!(scene.find_intersecting_pairs(), [[new, other]]);
    assert_eq!(scene.nearest_body(other).unwrap().unwrap().0, new);
    scene.set_poses(&[(new, Pose::translation(-4.0, 0.0, 0.0))]).unwrap();
    assert_eq!(scene.find_pairs_within(3.0)[0].1.distance, 3.0);
}
