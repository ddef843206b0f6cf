//! Every query against brute force, analytic values or parry.

use std::collections::HashMap;

use std::sync::atomic::Ordering::Relaxed;

use hullwright::mesh::FaceId;
use hullwright::model::{Leaves, SplitRule};
use hullwright::parry3d_f64 as parry;
use hullwright::query::{Contact, Feature, InstructionSet, Proximity, Relation};
use hullwright::*;

use crate::support::shapes::{self, lump, mapped, pose};
use crate::support::{assert_close, brute, program};

const SPLITS: [SplitRule; 5] =
    [SplitRule::Compact, SplitRule::Median, SplitRule::Midpoint, SplitRule::Mean, SplitRule::Gap];

fn surface_query(simd: InstructionSet) -> Query {
    Query::with_options(&QueryOptions::default().with_surface(true).with_simd(Some(simd)))
}

/// Each seed takes another algorithm, split rule and kind of leaf.
fn model(mesh: &Mesh, seed: u64) -> Model {
    let algorithms: Vec<_> = Algorithm::all().filter(|&a| a != Algorithm::Fewest).collect();
    let surface = Surface::new(mesh, [1e-6, 0.0, 0.02][seed as usize % 3]).unwrap();
    let mut options = ModelOptions::default();
    options.split = SPLITS[seed as usize % 5];
    options.leaves = [Leaves::Pieces, Leaves::Auto, Leaves::Triangles][seed as usize / 4 % 3];
    Model::with_pieces(
        mesh,
        &decompose(&surface, &algorithms[seed as usize % algorithms.len()], seed),
        &options,
    )
    .unwrap()
}

/// Calls `check` with two lumps, a pose of the second, and their triangles in that pose.
fn for_random_pairs(
    seeds: u64,
    mut check: impl FnMut(&Model, &Model, Pose, [&[brute::Triangle]; 2]),
) {
    for seed in 0..seeds {
        let random = &mut Random::new(seed);
        let size = [1.0, 0.15, 0.6, 6.0][seed as usize % 4];
        let (a, b) = (lump(random, 50), mapped(&lump(random, 30), |p| p * size));
        let (model_a, model_b) = (model(&a, seed), model(&b, seed + 1));
        for reach in [0.3, 1.0, 1.5, 1.5, 2.0, 5.0, 100.0, 1e5] {
            let pose = pose(random, reach * size.max(1.0));
            check(
                &model_a,
                &model_b,
                pose,
                [&brute::triangles(&a, &Pose::identity()), &brute::triangles(&b, &pose)],
            );
        }
    }
}

fn allowance(pose: &Pose) -> f64 {
    1e-13 * (10.0 + pose.translation.vector.norm())
}

#[test]
fn distances_and_witnesses_match_brute_force() {
    let mut relations = HashMap::new();
    for_random_pairs(70, |a, b, pose, [faces_a, faces_b]| {
        let (expected, slack) = (brute::distance(faces_a, faces_b), allowance(&pose));
        for simd in InstructionSet::available() {
            let found = surface_query(simd).distance(a, b.at(pose));
            assert_close(found.distance, expected, slack);
            assert_close((found.point_a - found.point_b).norm(), expected, slack);
            assert!(
                brute::point_to_triangle(&found.point_a, &faces_a[found.face_a.index()]) <= slack
            );
            assert!(
                brute::point_to_triangle(&found.point_b, &faces_b[found.face_b.index()]) <= slack
            );
            assert_eq!(surface_query(simd).intersects(a, b.at(pose)), expected <= slack);
        }
        let (solid, expected) =
            (Query::new().distance(a, b.at(pose)), brute::solid_distance(faces_a, faces_b));
        assert_close(solid.distance, expected, slack);
        assert_eq!(Query::new().intersects(a, b.at(pose)), expected <= slack);
        match solid.relation {
            Relation::AInsideB => assert!(brute::encloses(faces_b, &solid.point_a)),
            Relation::BInsideA => assert!(brute::encloses(faces_a, &solid.point_b)),
            _ => {}
        }
        *relations.entry(format!("{:?}", solid.relation)).or_insert(0) += 1;
    });
    assert_eq!(relations.len(), 4, "{relations:?}");
}

#[test]
fn answers_do_not_depend_on_unit_or_place() {
    for (seed, (scale, shift)) in
        (0..).zip([(1e-9, 0.0), (1e9, 0.0), (1.0, 1e7), (1e-20, 1e-16), (1e20, 1e24)])
    {
        let random = &mut Random::new(seed);
        let meshes = [lump(random, 60), lump(random, 60)];
        let [a, b] = meshes.each_ref().map(Model::new);
        let away = Pose::from(Vector::new(1.0, -0.7, 0.3) * shift);
        let [far_a, far_b] =
            meshes.each_ref().map(|mesh| Model::new(&mapped(mesh, |p| away * (p * scale))));
        for _ in 0..60 {
            let (plain, world) = (pose(random, 2.0), pose(random, 3.0 * scale));
            let moved = away
                * Pose::from_parts((plain.translation.vector * scale).into(), plain.rotation)
                * away.inverse();
            let expected = Query::new().distance(&a, b.at(plain)).distance;
            let found = Query::new().distance(far_a.at(world), far_b.at(world * moved));
            assert_close(found.distance / scale, expected, 1e-13 * (1.0 + shift / scale));
            assert_eq!(
                Query::new().intersects(far_a.at(world), far_b.at(world * moved)),
                expected == 0.0
            );
        }
    }
}

#[test]
fn hard_cases_have_their_exact_answers() {
    for case in program::rows(include_str!("../cases/cases.csv")) {
        let [x, y, z, i, j, k, w] =
            ["tx", "ty", "tz", "qx", "qy", "qz", "qw"].map(|name| program::number(&case, name));
        let turn = nalgebra::UnitQuaternion::new_normalize(nalgebra::Quaternion::new(w, i, j, k));
        let (pose, expected) = (
            Pose::from_parts(Vector::new(x, y, z).into(), turn),
            program::number(&case, "surface_distance"),
        );
        let meshes = ["mesh_a", "mesh_b"].map(|side| shapes::case(&case[side]));
        let largest =
            meshes.iter().flat_map(Mesh::positions).map(|p| p.coords.amax()).fold(0.0, f64::max);
        for (seed, simd) in (0..14).zip(InstructionSet::available().into_iter().cycle()) {
            let [a, b] = meshes.each_ref().map(|mesh| model(mesh, seed));
            let found = surface_query(simd).distance(&a, b.at(pose)).distance;
            assert!(
                (found - expected).abs() <= 1e-6 * expected + 16.0 * f64::EPSILON * largest,
                "{}: {found}",
                case["name"]
            );
            let overlap = case["solids_overlap"].parse().unwrap_or(expected == 0.0);
            assert_eq!(
                Query::with_options(&QueryOptions::default().with_simd(Some(simd)))
                    .intersects(&a, b.at(pose)),
                overlap,
                "{}",
                case["name"]
            );
        }
    }
}

#[test]
fn aligned_faces_touch_exactly_and_part_by_a_hair() {
    let cube = Model::new(&shapes::divided_cube(8));
    for (gap, slide) in [0.0, 1e-12, 1e-7, 0.5]
        .into_iter()
        .flat_map(|gap| [0.0, 0.25, 0.3, 2.0].map(|slide| (gap, slide)))
    {
        let moved = cube.at(Pose::translation(slide, 2.0 + gap, slide));
        assert_close(Query::new().distance(&cube, moved).distance, gap, 1e-15);
        assert_eq!(Query::new().intersects(&cube, moved), gap == 0.0);
    }
}

#[test]
fn distances_match_parry() {
    let shape = |mesh: &Mesh, pose: &Pose| {
        let points =
            mesh.positions().iter().map(|p| parry::math::Vector::from_array((pose * p).into()));
        parry::shape::TriMesh::new(points.collect(), mesh.triangles().to_vec()).unwrap()
    };
    let (random, origin) = (&mut Random::new(3), parry::math::Pose::IDENTITY);
    let (torus, spoon) = (shapes::built_in("torus"), shapes::built_in("spoon"));
    let (a, b) = (Model::new(&torus), Model::new(&spoon));
    for pose in (0..20).map(|_| pose(random, 1.5)) {
        let expected = parry::query::distance(
            &origin,
            &shape(&torus, &Pose::identity()),
            &origin,
            &shape(&spoon, &pose),
        );
        assert_close(
            surface_query(InstructionSet::Avx512).distance(&a, b.at(pose)).distance,
            expected.unwrap().distance,
            1e-7,
        );
    }
}

#[test]
fn tolerance_and_approximate_queries_bracket_the_distance() {
    for_random_pairs(20, |a, b, pose, [faces_a, faces_b]| {
        let (exact, slack, b) =
            (brute::solid_distance(faces_a, faces_b), allowance(&pose), b.at(pose));
        assert!(Query::new().within(a, b, exact + slack));
        assert!(exact <= slack || !Query::new().within(a, b, exact - slack));
        for (absolute, relative) in [(0.1, 0.0), (0.0, 0.2), (0.01, 0.01), (1e9, 0.0)] {
            let Proximity { lower_bound, distance, .. } =
                Query::new().approximate_distance(a, b, absolute, relative);
            assert!((lower_bound - slack..=distance + slack).contains(&exact));
            assert!(distance - lower_bound <= absolute.max(relative * lower_bound) + slack);
            assert_eq!(distance == 0.0, exact <= slack);
        }
    });
}

#[test]
fn contacts_are_the_closest_features_of_each_near_pair_of_patches() {
    let mut total = 0;
    for_random_pairs(14, |a, b, pose, [faces_a, faces_b]| {
        let (within, slack, mut query) = (0.3, allowance(&pose), Query::new());
        let between = |patch_a: &[FaceId], patch_b: &[FaceId]| {
            let of = |patch: &[FaceId], all: &[brute::Triangle]| {
                patch.iter().map(|f| all[f.index()]).collect::<Vec<_>>()
            };
            [of(patch_a, faces_a), of(patch_b, faces_b)]
        };
        let contacts = query.contacts(a, b.at(pose), within);
        for (patch_a, patch_b) in a
            .pieces()
            .patches()
            .flat_map(|first| b.pieces().patches().map(move |second| (first, second)))
        {
            let [near_a, near_b] = between(patch_a, patch_b);
            let gap = brute::distance(&near_a, &near_b);
            let is_on = |p: &Point, faces: &[brute::Triangle]| {
                faces.iter().any(|face| brute::point_to_triangle(p, face) <= slack)
            };
            let stands_for_it = |c: &Contact| {
                (c.distance - gap).abs() <= slack
                    && is_on(&c.point_a, &near_a)
                    && is_on(&c.point_b, &near_b)
            };
            assert_eq!(contacts.iter().any(stands_for_it), gap <= within);
        }
        for (at, contact) in contacts.iter().enumerate() {
            assert!(contacts[..at].iter().all(|c| (c.point_a - contact.point_a).norm()
                + (c.point_b - contact.point_b).norm()
                > slack));
            assert_close(contact.normal.norm(), 1.0, 1e-12);
            assert_eq!(contact.normal_is_from_face, contact.distance == 0.0);
            assert!(
                (contact.point_a + contact.normal * contact.distance - contact.point_b).norm()
                    <= slack
            );
        }
        total += contacts.len();
    });
    assert!(total > 1000);
}

#[test]
fn a_corner_over_a_face_is_one_contact_with_its_features() {
    let (floor, octahedron) =
        (Model::cuboid(Vector::new(9.0, 9.0, 2.0)).unwrap(), shapes::case("octa.obj"));
    let alone = Decomposition::from_labels(0..8);
    let tip = octahedron.positions().iter().position(|p| p.z < 0.0).unwrap();
    let height = 1.25 - octahedron.positions()[tip].z;
    let (body, mut query) =
        (Model::with_pieces(&octahedron, &alone, &ModelOptions::default()).unwrap(), Query::new());
    let [contact] = query.contacts(&floor, body.at(Pose::translation(1.0, 0.5, height)), 0.3)
    else {
        panic!("one contact")
    };
    assert_eq!(
        (contact.distance, contact.normal, contact.feature_b),
        (0.25, Vector::z(), Feature::Vertex(tip as u32))
    );
    assert!(matches!(contact.feature_a, Feature::Face(_)));
}

#[test]
fn primitives_are_exact_on_either_side() {
    let random = &mut Random::new(5);
    let mesh = lump(random, 60);
    let (model, faces) = (Model::new(&mesh), brute::triangles(&mesh, &Pose::identity()));
    for step in 0..300 {
        let (pose, radius) = (pose(random, 2.0), [0.05, 0.4, 3.0][step % 3]);
        let length = [0.0, 0.7][step % 2];
        let [from, to] = [-0.5, 0.5].map(|side| pose * Point::new(0.0, 0.0, side * length));
        let to_axis = if brute::encloses(&faces, &from) {
            0.0
        } else {
            brute::distance(&faces, &[[from, to, to]])
        };
        let block =
            mapped(&shapes::divided_cube(1), |p| Point::new(p.x * radius, p.y * 0.1, p.z * 0.3));
        let shapes = [
            (Model::capsule(radius, length), (to_axis - radius).max(0.0)),
            (
                Model::cuboid(Vector::new(2.0 * radius, 0.2, 0.6)),
                brute::solid_distance(&faces, &brute::triangles(&block, &pose)),
            ),
        ];
        for (shape, expected) in shapes.map(|(shape, expected)| (shape.unwrap(), expected)) {
            let (there, back) = (
                Query::new().distance(&model, shape.at(pose)),
                Query::new().distance(shape.at(pose), &model),
            );
            for found in [there, back] {
                assert_close(found.distance, expected, 1e-13);
                assert_close((found.point_a - found.point_b).norm(), expected, 1e-13);
            }
            assert_eq!(Query::new().intersects(shape.at(pose), &model), expected < 1e-13);
        }
    }
    let (small, large) = (Model::sphere(1.0).unwrap(), Model::sphere(2.0).unwrap());
    assert_eq!(
        Query::new().distance(&small, large.at(Pose::translation(3.0, 4.0, 0.0))).distance,
        2.0
    );
    assert!(Query::new().intersects(&small, &large));
    assert!(matches!(Model::sphere(-1.0), Err(MeshError::BadSize(_))));
}

#[test]
fn points_match_brute_force() {
    let random = &mut Random::new(8);
    for mesh in [lump(random, 80), shapes::built_in("cup"), shapes::divided_cube(4)] {
        let place = pose(random, 1.0);
        let (model, faces) = (Model::new(&mesh), brute::triangles(&mesh, &place));
        for p in (0..300).map(|_| place * Point::from(shapes::offset(random) * 1.2)) {
            let to_surface =
                brute::least(faces.iter().map(|face| brute::point_to_triangle(&p, face)));
            let (found, is_inside) =
                (Query::new().point_distance(model.at(place), &p), brute::encloses(&faces, &p));
            assert_close(found.distance, if is_inside { 0.0 } else { to_surface }, 1e-13);
            assert_close((found.point - p).norm(), to_surface, 1e-13);
            assert_eq!(Query::new().contains(model.at(place), &p), is_inside);
        }
    }
    // These rays run through vertices and along edges.
    let cube = Model::new(&shapes::divided_cube(4));
    assert!(
        [[0.0, 0.0, 0.0], [0.1, 0.5, 0.5], [1.0, 1.0, 1.0]]
            .iter()
            .all(|&p| Query::new().contains(&cube, &p.into()))
    );
}

#[test]
fn a_cache_saves_work_on_a_path_and_changes_no_answer() {
    let (cup, spoon) =
        (Model::new(&shapes::built_in("cup")), Model::new(&shapes::built_in("spoon")));
    let (mut cold, mut warm, mut cache) = (Query::new(), Query::new(), Coherence::default());
    let other = Model::sphere(0.1).unwrap();
    for step in 0..600 {
        let t = f64::from(step) / 100.0;
        let moved = spoon.at(Pose::new(
            Vector::new(0.6 * t.cos(), 0.6 * t.sin(), 0.2 * t),
            Vector::new(0.1 * t, 0.3, t),
        ));
        let found = warm.with_cache(&mut cache, |query| {
            (query.distance(&cup, moved).distance, query.intersects(&cup, moved))
        });
        assert_eq!(found, (cold.distance(&cup, moved).distance, cold.intersects(&cup, moved)));
        let foreign = Query::new()
            .with_cache(&mut cache.clone(), |query| query.distance(&other, moved).distance);
        assert_eq!(foreign, Query::new().distance(&other, moved).distance);
    }
    assert!(
        warm.work().node_pairs < cold.work().node_pairs,
        "{:?} against {:?}",
        warm.work(),
        cold.work()
    );
}

#[test]
fn a_batch_answers_in_order_and_reads_no_further_than_it_must() {
    let gear = Model::new(&shapes::built_in("gear"));
    let at = |step: &u64| gear.at(pose(&mut Random::new(*step), 2.0));
    let found = batch(0.., &QueryOptions::default(), |query, step| {
        query.distance(&gear, at(step)).distance
    });
    assert!(
        found.take(5000).eq((0..5000).map(|step| Query::new().distance(&gear, at(&step)).distance))
    );
}

#[test]
fn a_batch_holds_no_more_inputs_however_many_there_are() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let most_held = |count: usize| {
        let read = std::sync::atomic::AtomicUsize::new(0);
        let inputs = (0..count).inspect(|_| _ = read.fetch_add(1, Relaxed));
        let answers = || batch(inputs, &QueryOptions::default(), |_, &step| step);
        pool.install(|| answers().map(|step| read.load(Relaxed) - step).max().unwrap())
    };
    assert_eq!(most_held(100_000), most_held(1_000_000));
    assert!(most_held(100_000) < 50_000);
}

#[test]
fn an_approximate_distance_reports_the_bound_that_it_reached() {
    let (gear, random) = (Model::new(&shapes::built_in("gear")), &mut Random::new(3));
    let mut tighter = 0;
    for _ in 0..100 {
        let moved = gear.at(Pose::translation(4.0, 0.0, 0.0) * pose(random, 0.5));
        let exact = Query::new().distance(&gear, moved).distance;
        let found = Query::new().approximate_distance(&gear, moved, 0.0, 100.0);
        assert!(found.lower_bound <= exact && exact <= found.distance + 1e-12);
        tighter += usize::from(found.lower_bound > exact / 2.0);
    }
    assert!(tighter > 90, "{tighter}");
}

#[test]
fn a_capped_distance_is_the_distance_or_nothing() {
    let (gear, random) = (Model::new(&shapes::built_in("gear")), &mut Random::new(4));
    for _ in 0..300 {
        let (moved, cap) = (gear.at(pose(random, 2.0)), random.uniform());
        let exact = Query::new().distance(&gear, moved).distance;
        let found = Query::new().distance_within(&gear, moved, cap);
        assert_eq!(found.is_some(), exact <= cap);
        assert_close(found.map_or(exact, |found| found.distance), exact, 1e-12);
    }
}

#[test]
fn a_warm_query_allocates_nothing() {
    let (cup, spoon, random) = (
        Model::new(&shapes::built_in("cup")),
        Model::new(&shapes::built_in("spoon")),
        &mut Random::new(2),
    );
    let (poses, mut query): (Vec<Pose>, _) =
        ((0..300).map(|_| pose(random, 0.8)).collect(), Query::new());
    let mut pass = || {
        for moved in poses.iter().map(|&pose| spoon.at(pose)) {
            query.distance(&cup, moved);
            query.intersects(&cup, moved);
            query.contacts(&cup, moved, 0.02);
        }
    };
    pass();
    assert_eq!(allocation_counter::measure(pass).count_total, 0);
}
