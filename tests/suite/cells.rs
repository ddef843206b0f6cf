//! The error of solid cells against brute force, and convex stretches.

use std::f64::consts::TAU;

use hullwright::geom::ConvexSolid;
use hullwright::{
    Bsp, CellOptions, ConvexHull, Mesh, Model, Operation, Point, Pose, Query, Random, SolidCells,
    Vector,
};

use crate::support::program::Sandbox;
use crate::support::shapes;

fn hull(points: &[Point]) -> Mesh {
    Mesh::new(points, ConvexHull::new(points).triangles()).unwrap()
}

fn cylinder(sides: usize) -> Mesh {
    let angles = (0..sides).map(|k| TAU * k as f64 / sides as f64);
    hull(&Vec::from_iter(angles.flat_map(|a| [0.0, 30.0].map(|z| Point::new(a.cos(), a.sin(), z)))))
}

fn in_f32(mesh: &Mesh, pose: &Pose) -> Mesh {
    shapes::mapped(mesh, |p| (pose * p).map(|x| f64::from(x as f32)))
}

fn together(meshes: impl Iterator<Item = Mesh>) -> Mesh {
    shapes::soup(&Vec::from_iter(
        meshes.flat_map(|mesh| Vec::from_iter(mesh.faces().map(|f| mesh.corners(f)))),
    ))
}

/// The greatest distance, either way, that points on the two surfaces show.
fn sampled_error(mesh: &Mesh, cells: &[ConvexSolid], random: &mut Random) -> f64 {
    let cells: Vec<Mesh> =
        cells.iter().map(|cell| Mesh::new(&cell.positions, &cell.triangles).unwrap()).collect();
    let (solid, dot, mut query) = ([mesh.clone()], Model::sphere(0.0).unwrap(), Query::new());
    let mut farthest = |from: &[Mesh], to: &[Mesh]| {
        let (models, mut most) = (Vec::from_iter(to.iter().map(Model::new)), 0.0f64);
        for _ in 0..600 {
            let part = &from[random.below(from.len())];
            let [a, b, c] =
                part.corners(part.faces().nth(random.below(part.face_count())).unwrap());
            let [s, t] = [(); 2].map(|()| (2.0 * random.uniform() - 0.5).clamp(0.0, 1.0));
            let at = Pose::from(a.lerp(&b, s).lerp(&c, t).coords);
            let gaps = models.iter().map(|model| query.distance(model, dot.at(at)).distance);
            most = most.max(gaps.fold(f64::INFINITY, f64::min));
        }
        most
    };
    farthest(&solid, &cells).max(farthest(&cells, &solid))
}

#[test]
fn the_error_bounds_every_distance_and_is_not_far_above_them() {
    let random = &mut Random::new(1);
    for mesh in [shapes::built_in("spoon"), shapes::built_in("bracket"), shapes::lump(random, 40)] {
        let mesh = shapes::mapped(&mesh.moved(&shapes::pose(random, 3.0)).unwrap(), |p| p * 40.0);
        for tolerance in [0.0, 1e-3, 0.1] {
            let found =
                SolidCells::new(&mesh, &CellOptions::default().with_tolerance(tolerance)).unwrap();
            let seen = sampled_error(&mesh, &found.cells, random);
            assert!(seen <= found.error, "{tolerance}: {seen} is over {}", found.error);
            assert!(
                found.error <= 20.0 * seen + (tolerance / 10.0 + 1e-8) * mesh.diagonal(),
                "{tolerance}: {} for {seen}",
                found.error
            );
        }
    }
}

#[test]
fn a_dropped_fin_counts_by_its_length() {
    let solid =
        |size: [f64; 3]| Bsp::new(Model::cuboid(Vector::from(size)).unwrap().mesh()).unwrap();
    let finned =
        solid([2.0; 3]).combine(Operation::Union, &solid([8.0, 1.0, 1e-4])).unwrap().unwrap();
    let sandbox = Sandbox::new();
    finned.save(sandbox.path("fin.obj")).unwrap();
    let error = |flags: &str| {
        sandbox.json(&format!("decompose fin.obj --solid -o c.obj {flags}"))["error"]
            .as_f64()
            .unwrap()
    };
    assert!((3.0..3.4).contains(&error("--tolerance 1e-3")));
    assert!(error("") < 1e-9);
}

#[test]
fn convex_shells_are_one_cell_each_in_a_tree_of_few_leaves() {
    let ball = Model::sphere(1.0).unwrap().faceted(40).unwrap();
    let mut options = CellOptions::default();
    for seed in 0..4 {
        let random = &mut Random::new(seed);
        for shell in [&ball, &cylinder(300)] {
            let pose = shapes::pose(random, 3.0);
            for count in [1, 3] {
                let places = (0..count).map(|k| pose * Pose::translation(2.2 * k as f64, 0.0, 0.0));
                let mesh = together(places.map(|place| in_f32(shell, &place)));
                // Taking one face at a time would need a leaf for each.
                options.tree.max_cells = if count == 1 { 2 } else { mesh.face_count() / 4 };
                let found = SolidCells::new(&mesh, &options).unwrap();
                assert_eq!(found.cells.len(), count, "seed {seed}");
                assert!(found.cells.iter().all(|cell| cell.neighbours.is_empty()));
                assert!(
                    found
                        .cells
                        .iter()
                        .all(|cell| (cell.volume / shell.volume() - 1.0).abs() < 1e-5)
                );
                assert!(
                    sampled_error(&mesh, &found.cells, random) <= found.error && found.error < 1e-3
                );
            }
        }
    }
}

#[test]
fn a_dent_in_a_large_convex_shell_stays_open() {
    let ball = Model::sphere(1.0).unwrap().faceted(64).unwrap();
    for seed in 0..4 {
        let random = &mut Random::new(seed);
        let sunk = ball.positions()[random.below(ball.positions().len())];
        let mesh = shapes::mapped(&ball, |p| if *p == sunk { p * 0.9 } else { *p });
        let found = SolidCells::new(&mesh, &CellOptions::default()).unwrap();
        let volume: f64 = found.cells.iter().map(|cell| cell.volume).sum();
        assert!((volume / mesh.volume() - 1.0).abs() < 1e-6, "seed {seed}");
        assert!(
            found.cells.len() > 1 && found.cells.iter().all(|cell| !cell.neighbours.is_empty())
        );
        assert!(sampled_error(&mesh, &found.cells, random) <= found.error);
    }
}
