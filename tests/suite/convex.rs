//! Queries that convex hulls settle, against brute force.

use hullwright::query::{InstructionSet, Relation};
use hullwright::*;

use crate::support::program::{self, Sandbox, number};
use crate::support::shapes::{divided_cube, hull_mesh, mapped, offset, pose, soup};
use crate::support::{assert_close, brute};

/// Round, flat-sided or long, and exactly convex or only so up to rounding.
fn convex_mesh(random: &mut Random, seed: u64) -> Mesh {
    let mut point = |k: usize| match seed % 4 {
        0 => offset(random).normalize(),
        1 => offset(random).xy().normalize().push((k % 2) as f64 - 0.5),
        _ => offset(random).component_mul(&Vector::new(1.5, 0.3, 0.2)),
    };
    let points: Vec<Point> = (0..8 + 7 * (seed as usize % 13)).map(|k| point(k).into()).collect();
    let mesh = if seed % 4 == 3 { divided_cube(3) } else { hull_mesh(&points) };
    let turn = pose(random, 0.2);
    match seed % 3 {
        0 => mesh,
        1 => mapped(&mesh, |p| (turn * p).map(|x| f64::from(x as f32))),
        _ => mapped(&mesh, |p| (turn * p).map(|x| (x * 1e4).round() / 1e4)),
    }
}

/// `parts` are A's connected solids.
fn assert_exact(query: &mut Query, [a, b]: [&Model; 2], parts: &[Mesh], pose: Pose) {
    let faces_b = brute::triangles(b.mesh(), &pose);
    let to_part =
        |part| brute::solid_distance(&brute::triangles(part, &Pose::identity()), &faces_b);
    let (expected, found) =
        (brute::least(parts.iter().map(to_part)), query.distance(a, b.at(pose)));
    assert_close(found.distance, expected, 1e-12);
    assert_close((found.point_a - found.point_b).norm(), expected, 1e-12);
    assert_eq!(query.intersects(a, b.at(pose)), expected < 1e-13, "{expected}");
    if matches!(found.relation, Relation::Apart | Relation::Intersecting) {
        assert!(brute::point_to_triangle(&found.point_a, &a.mesh().corners(found.face_a)) < 1e-12);
        assert!(brute::point_to_triangle(&found.point_b, &faces_b[found.face_b.index()]) < 1e-12);
    }
    if found.relation == Relation::Apart {
        assert!(query.within(a, b.at(pose), expected + 1e-11));
        assert!(!query.within(a, b.at(pose), expected - 1e-11));
    }
}

#[test]
fn convex_meshes_are_exact_from_afar_to_just_inside() {
    for seed in 0..48 {
        let random = &mut Random::new(seed);
        let size = [1.0, 0.1, 4.0][seed as usize / 4 % 3];
        let meshes =
            [convex_mesh(random, seed), mapped(&convex_mesh(random, seed / 2), |p| p * size)];
        let ([a, b], mut cache) = (meshes.each_ref().map(Model::new), Coherence::default());
        for reach in [0.1, 1.0, 2.0, 4.0, 30.0] {
            let start = pose(random, reach * size.max(1.0));
            let nearest = Query::new().distance(&a, b.at(start));
            let toward = (nearest.point_a - nearest.point_b).try_normalize(0.0).unwrap_or_default();
            for gap in [nearest.distance, 1e-3, 1e-6, 1e-9, -1e-9, -1e-5] {
                let pose = Pose::from(toward * (nearest.distance - gap)) * start;
                assert_exact(&mut Query::new(), [&a, &b], &meshes[..1], pose);
                Query::new().with_cache(&mut cache, |query| {
                    assert_exact(query, [&a, &b], &meshes[..1], pose)
                });
            }
        }
    }
}

#[test]
fn convex_meshes_need_no_tree_even_when_rounded() {
    for seed in (0..24).filter(|seed| seed % 3 < 2 && seed % 2 == 0) {
        let random = &mut Random::new(seed);
        let (model, mut query) = (Model::new(&convex_mesh(random, seed)), Query::new());
        for _ in 0..50 {
            query.intersects(&model, model.at(pose(random, 1.5)));
            query.distance(&model, model.at(Pose::translation(6.0, 0.0, 0.0) * pose(random, 1.0)));
        }
        assert!(
            query.work().node_pairs < 20 && query.work().hull_steps > 100,
            "{seed}: {:?}",
            query.work()
        );
    }
}

#[test]
fn faces_that_cross_are_mostly_found_with_no_tree() {
    let (mut overlaps, mut searches) = (0, 0);
    for seed in (0..24).filter(|seed| seed % 3 < 2 && seed % 2 == 0) {
        let random = &mut Random::new(seed);
        let mesh = convex_mesh(random, seed);
        let model = Model::new(&mesh);
        for _ in 0..20 {
            let (pose, mut query) = (pose(random, 0.5), Query::new());
            overlaps += usize::from(query.distance(&model, model.at(pose)).distance == 0.0);
            searches += usize::from(query.work().node_pairs > 0);
            assert_exact(&mut query, [&model; 2], std::slice::from_ref(&mesh), pose);
        }
    }
    assert!(overlaps > 100 && searches < overlaps / 5, "{searches} of {overlaps}");
}

#[test]
fn several_convex_solids_are_exact_and_solid() {
    for seed in 0..12 {
        let random = &mut Random::new(seed);
        let part = |k| {
            let place = pose(random, 2.5);
            mapped(&convex_mesh(random, seed + k), |p| place * p)
        };
        let parts: Vec<Mesh> = (0..2 + seed).map(part).collect();
        let faces: Vec<_> =
            parts.iter().map(|part| brute::triangles(part, &Pose::identity())).collect();
        let (whole, mut query) = (Model::new(&soup(&faces.concat())), Query::new());
        let probe = Model::new(&mapped(&convex_mesh(random, seed), |p| p * 0.2));
        for _ in 0..30 {
            assert_exact(&mut query, [&whole, &probe], &parts, pose(random, 3.0));
            let point = Point::from(offset(random) * 2.5);
            assert_eq!(
                query.contains(&whole, &point),
                faces.iter().any(|part| brute::encloses(part, &point))
            );
        }
    }
}

#[test]
fn flat_sides_that_face_each_other_are_exact() {
    let cube = Model::new(&divided_cube(4));
    for (gap, shift) in [0.0, 1e-12, 0.25, 100.0]
        .into_iter()
        .flat_map(|gap| [0.0, 0.5, 1.3, 2.0].map(|shift| (gap, shift)))
    {
        let (above, mut query) = (cube.at(Pose::translation(shift, 0.0, 2.0 + gap)), Query::new());
        assert_close(query.distance(&cube, above).distance, gap, 1e-15 * (1.0 + gap));
        assert_eq!(query.intersects(&cube, above), gap == 0.0);
    }
}

#[test]
fn every_kind_of_leaf_and_instruction_set_is_timed_and_right() {
    let sandbox = Sandbox::new();
    sandbox.run("time cup gear -n 60 --workload mixed --leaves triangles --save-poses poses.csv");
    for simd in InstructionSet::available() {
        let command = format!(
            "time cup gear --poses poses.csv --leaves pieces,triangles --query distance --simd {simd}"
        );
        let [pieces, triangles] = &program::rows(&sandbox.run(&command))[..] else { panic!() };
        assert_eq!(
            [&*pieces["leaves"], &*pieces["wrong"], &*triangles["wrong"]],
            ["pieces", "0", "0"]
        );
        assert!(number(pieces, "hull_steps") > 1.0 && number(triangles, "hull_steps") == 0.0);
    }
    sandbox.refuses("query distance cup gear --leaves piece", &["pieces"]);
    sandbox.refuses("query distance cup gear --leaves pieces,auto", &["one kind of leaf"]);
    sandbox.refuses("query distance cup gear --simd neon", &["avx2"]);

    let keys = "models = 'spoon'\nqueries = 'distance'\nleaves = ['triangles', 'pieces']\ntrials = 2\nposes = 10";
    sandbox.write("leaves.toml", format!("format = 1\n{keys}"));
    sandbox.run("run leaves.toml -o out");
    assert!(sandbox.read("out/report.html").contains("compact, pieces as leaves"));
}
