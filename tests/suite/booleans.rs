//! Chains of booleans, against analytic volumes and areas, in turned frames and rounded files.

use std::collections::HashSet;
use std::f64::consts::{PI, TAU};

use hullwright::mesh::DefectKind;
use hullwright::{
    Bsp, ConvexHull, Mesh, Model, Operand, Operation, Point, Pose, Random, SolidError, Vector,
};

use crate::support::program::Sandbox;
use crate::support::{assert_close, shapes};

/// A way of storing a coordinate, and the relative error that it may cause in a measure.
type Storage = (fn(f64) -> f64, f64);

const STORAGES: [Storage; 4] = [
    (|x| x, 1e-11),
    (|x| f64::from(x as f32), 1e-4),
    (|x| format!("{x:.6}").parse().unwrap(), 1e-4),
    (|x| format!("{x:.6e}").parse().unwrap(), 1e-4),
];

/// A turn, a move, a scale and a rounding.
struct Frame {
    pose: Pose,
    scale: f64,
    storage: Storage,
}

impl Frame {
    fn new(seed: u64) -> Self {
        let random = &mut Random::new(seed);
        let (pose, scale) = (shapes::pose(random, 5.0), 100f64.powf(random.uniform()));
        Self { pose, scale, storage: STORAGES[seed as usize % STORAGES.len()] }
    }

    fn place(&self, mesh: &Mesh) -> Mesh {
        shapes::mapped(mesh, |p| (self.pose * p * self.scale).map(self.storage.0))
    }

    #[track_caller]
    fn check(&self, mesh: &Mesh, volume: f64, area: f64, most_faces: usize, case: &str) {
        let ratios =
            [mesh.volume() / self.scale.powi(3) / volume, mesh.area() / self.scale.powi(2) / area];
        assert!(
            ratios.iter().all(|ratio| (ratio - 1.0).abs() < self.storage.1),
            "{case}: {ratios:?}"
        );
        assert!(mesh.face_count() <= most_faces, "{case}: {} faces", mesh.face_count());
        assert_eq!(mesh.inspect().count(DefectKind::BoundaryEdges), 0, "{case}");
    }
}

fn combine(a: &Mesh, operation: Operation, b: &Mesh) -> Option<Mesh> {
    Operand::new(a).unwrap().combine(operation, &Operand::new(b).unwrap()).unwrap()
}

fn block(min: [f64; 3], max: [f64; 3]) -> Mesh {
    let corner = |p: &Point| [0, 1, 2].map(|k| if p[k] < 0.0 { min[k] } else { max[k] }).into();
    shapes::mapped(&shapes::divided_cube(1), corner)
}

/// A prism of unit radius about z, and the area and the perimeter of its section.
fn rod(sides: usize, [x, y]: [f64; 2], ends: [f64; 2]) -> (Mesh, f64, f64) {
    let step = TAU / sides as f64;
    let ring = |z| {
        (0..sides)
            .map(move |k| k as f64 * step)
            .map(move |a| Point::new(x + a.cos(), y + a.sin(), z))
    };
    let points: Vec<Point> = ends.into_iter().flat_map(ring).collect();
    let mesh = Mesh::new(&points, ConvexHull::new(&points).triangles()).unwrap();
    (mesh, PI * step.sin() / step, 2.0 * sides as f64 * (step / 2.0).sin())
}

/// As a reader sees it: the numbers alone, with no memory of where they came from.
fn reread(mesh: &Mesh) -> Mesh {
    shapes::mapped(mesh, |p| *p)
}

#[test]
fn chains_of_flush_blocks_match_their_voxels() {
    for seed in 0..40 {
        let (frame, random) = (Frame::new(seed), &mut Random::new(1000 + seed));
        let next = |random: &mut Random| {
            let min = [(); 3].map(|()| random.below(3) as i32);
            let max = min.map(|low| low + 1 + random.below(3) as i32);
            let all = (0..125).map(|n| [n % 5, n / 5 % 5, n / 25]);
            let voxels = all.filter(|at| (0..3).all(|k| (min[k]..max[k]).contains(&at[k])));
            (
                frame.place(&block(min.map(f64::from), max.map(f64::from))),
                HashSet::<_>::from_iter(voxels),
            )
        };
        let (mut solid, mut voxels) = next(random);
        for step in 0..6 {
            let (tool, others) = next(random);
            let (operation, left) = match random.below(5) {
                0 => (Operation::Intersection, &voxels & &others),
                1 | 2 => (Operation::Difference, &voxels - &others),
                _ => (Operation::Union, &voxels | &others),
            };
            let (result, case) =
                (combine(&solid, operation, &tool), format!("seed {seed}, step {step}"));
            assert_eq!(result.is_none(), left.is_empty(), "{case}");
            let Some(result) = result else { continue };
            let is_joined = |&(at, k): &(&[i32; 3], usize)| {
                left.contains(&[0, 1, 2].map(|axis| at[axis] + i32::from(axis == k)))
            };
            let joints = left.iter().flat_map(|at| [0, 1, 2].map(|k| (at, k))).filter(is_joined);
            let squares = 6 * left.len() - 2 * joints.count();
            frame.check(&result, left.len() as f64, squares as f64, 2 * squares, &case);
            (solid, voxels) = (reread(&result), left);
        }
    }
}

#[test]
fn holes_in_a_plate_take_no_more_faces_than_they_need() {
    let sandbox = Sandbox::new();
    for (seed, file) in (0..).zip(["p.obj", "p.stl", "p.obj", "p.glb"]) {
        let frame = Frame::new(seed);
        let (mut plate, mut volume, mut area) =
            (frame.place(&block([0.0; 3], [9.0, 9.0, 1.0])), 81.0, 198.0);
        for hole in 0..4 {
            let place = [2.0 + 4.0 * (hole % 2) as f64, 1.5 + 1.8 * hole as f64];
            let (drill, section, perimeter) = rod(12, place, [[0.0, 1.0], [-1.0, 2.0]][hole % 2]);
            let result = combine(&plate, Operation::Difference, &frame.place(&drill)).unwrap();
            result.save(sandbox.path(file)).unwrap();
            plate = Mesh::load(sandbox.path(file)).unwrap();
            (volume, area) = (volume - section, area + perimeter - 2.0 * section);
            frame.check(
                &plate,
                volume,
                area,
                12 + 52 * (hole + 1),
                &format!("seed {seed}, hole {hole}"),
            );
        }
    }
}

#[test]
fn a_plug_fills_its_bore_without_a_seam() {
    for seed in 0..8 {
        let frame = Frame::new(seed);
        let (plate, plug) =
            (block([-2.0, -2.0, 0.0], [2.0, 2.0, 1.0]), rod(16, [0.0; 2], [0.0, 1.0]).0);
        let bored =
            combine(&plate, Operation::Difference, &rod(16, [0.0; 2], [-1.0, 3.0]).0).unwrap();
        let [bored, plug] = [bored, plug].map(|mesh| frame.place(&mesh));
        frame.check(
            &combine(&bored, Operation::Union, &plug).unwrap(),
            16.0,
            48.0,
            12,
            &format!("seed {seed}"),
        );
        assert!(combine(&bored, Operation::Intersection, &plug).is_none(), "seed {seed}");
    }
}

#[test]
fn a_quarter_turn_leaves_no_lid() {
    let sandbox = Sandbox::new();
    let (drill, section, perimeter) = rod(16, [0.0; 2], [-1.5, 1.5]);
    drill.save(sandbox.path("rod.obj")).unwrap();
    for pose in
        ["1,0,0,0,0,0,-1,0,0,1,0,0,0,0,0,1", "0,0,0,0.7071,0,0,0.7071", "0,0,0,0.5,0.5,0.5,0.5"]
    {
        sandbox.run(&format!("bsp difference box:3,3,3 rod.obj --pose={pose} -o bored.obj"));
        let bored = Mesh::load(sandbox.path("bored.obj")).unwrap();
        assert!((bored.area() - (54.0 - 2.0 * section + 3.0 * perimeter)).abs() < 1e-12, "{pose}");
        assert_eq!(bored.face_count(), 80);
    }
}

#[test]
fn an_upright_face_is_flush_with_its_rounded_self() {
    let depth = 2.0 / 3.0;
    for (round, _) in STORAGES {
        for is_tool_rounded in [false, true] {
            let [top, end] =
                if is_tool_rounded { [depth, round(depth)] } else { [round(depth), depth] };
            let (plate, tool) =
                (block([0.0; 3], [3.0, 3.0, top]), block([1.0, 1.0, -1.0], [2.0, 2.0, end]));
            let frame = combine(&plate, Operation::Difference, &tool).unwrap();
            assert!((frame.area() - 16.0 * (1.0 + depth)).abs() < 1e-4, "{top} and {end}");
        }
    }
}

#[test]
fn a_wall_that_is_meant_is_kept_however_thin() {
    let cube = Bsp::new(&block([0.0; 3], [1.0; 3])).unwrap();
    for depth in [0.9999, 0.999_999, 0.999_999_999] {
        let pocket = Bsp::new(&block([0.25, 0.25, -1.0], [0.75, 0.75, depth])).unwrap();
        let blind = cube.combine(Operation::Difference, &pocket).unwrap().unwrap();
        assert!((blind.area() - (6.0 + 2.0 * depth)).abs() < 1e-12, "{depth}");
        let through = cube.combine_within(Operation::Difference, &pocket, 1e-3).unwrap().unwrap();
        assert!((through.area() - 7.5).abs() < 1e-3, "{depth}");
    }
    let refused = cube.combine_within(Operation::Union, &cube, f64::NAN);
    assert!(matches!(refused, Err(SolidError::BadFlushDistance(_))));
}

#[test]
fn a_flush_doorway_in_a_tilted_wall_goes_right_through() {
    for seed in 0..40 {
        let frame = Frame::new(seed);
        let (wall, door) =
            (block([0.0; 3], [5.0, 0.2, 3.0]), block([2.0, 0.0, 0.0], [3.0, 0.2, 2.0]));
        let cut = combine(&frame.place(&wall), Operation::Difference, &frame.place(&door)).unwrap();
        frame.check(&cut, 2.6, 30.0, 28, &format!("seed {seed}"));
    }
}

/// The cubes of a grid, as separate shells that touch, overlap or lie in one another.
#[test]
fn the_shells_of_an_operand_count_once_however_they_overlap() {
    for seed in 0..40 {
        let (frame, random) = (Frame::new(4 * seed), &mut Random::new(seed));
        let mut pile = || {
            let (mut faces, mut voxels) = (Vec::new(), HashSet::new());
            for _ in 0..4 {
                let min = [(); 3].map(|()| random.below(3) as i32);
                let max = min.map(|low| low + 1 + random.below(2) as i32);
                let cube = block(min.map(f64::from), max.map(f64::from));
                faces.extend(cube.faces().map(|face| cube.corners(face)));
                let all = (0..64).map(|n| [n % 4, n / 4 % 4, n / 16]);
                voxels.extend(all.filter(|at| (0..3).all(|k| (min[k]..max[k]).contains(&at[k]))));
            }
            (frame.place(&shapes::soup(&faces)), voxels)
        };
        let ((a, in_a), (b, in_b)) = (pile(), pile());
        let volume = |mesh: Option<Mesh>| mesh.map_or(0.0, |it| it.volume()) / frame.scale.powi(3);
        assert_close(
            volume(combine(&a, Operation::Difference, &b)),
            (&in_a - &in_b).len() as f64,
            1e-9,
        );
        let shared = Operand::new(&a).unwrap().overlap_volume(&Operand::new(&b).unwrap());
        assert_close(shared / frame.scale.powi(3), (&in_a & &in_b).len() as f64, 1e-9);
    }
}

#[test]
fn a_shell_that_crosses_itself_counts_once() {
    // A square tube that winds a turn and a quarter, and so ends in its own start.
    let ring = |step: usize| {
        let [x, y] = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]][step % 4];
        let (lift, width) = (0.05 * step as f64, 0.01 * step as f64);
        [(1.0, 0.0), (2.0, 0.0), (2.0, 1.0), (1.0, 1.0)]
            .map(|(r, z)| Point::new(x * (r + width), y * (r + width), z + lift))
    };
    let points: Vec<Point> = (0..6).flat_map(ring).collect();
    let side = |n: u32| vec![n, n / 4 * 4 + (n + 1) % 4, n / 4 * 4 + (n + 1) % 4 + 4, n + 4];
    let quads: Vec<_> = (0..20).map(side).chain([vec![3, 2, 1, 0], vec![20, 21, 22, 23]]).collect();
    let coil = Mesh::from_polygons(&points, &quads, &Default::default()).unwrap();
    let (around, volume) = (block([-3.0; 3], [3.0; 3]), Bsp::new(&coil).unwrap().volume());
    assert!(volume < 0.9 * coil.shells()[0].volume);
    assert_close(
        Operand::new(&coil).unwrap().overlap_volume(&Operand::new(&around).unwrap()),
        volume,
        1e-9,
    );
    assert_close(
        combine(&around, Operation::Difference, &coil).unwrap().volume(),
        216.0 - volume,
        1e-9,
    );
}

/// With its vertices on a coarse lattice, a ball folds and crosses itself in every degenerate way.
#[test]
fn a_crumpled_ball_has_the_volume_of_its_bsp_tree() {
    for seed in 0..300 {
        let (random, size) = (&mut Random::new(seed), [1.5, 2.0, 3.0][seed as usize % 3]);
        let ball = Mesh::named(format!("sphere@{}", 1 + seed % 2), &Default::default()).unwrap();
        let points = Vec::from_iter(
            ball.positions()
                .iter()
                .map(|p| p.map(|x| (x * size + (random.uniform() - 0.5) * 1.6).round())),
        );
        let crumpled = Mesh::new(&points, ball.triangles()).unwrap();
        let Ok(tree) = Bsp::new(&crumpled) else { continue };
        let solid = Operand::new(&crumpled).unwrap();
        assert_close(solid.overlap_volume(&solid), tree.volume(), 1e-9);
        assert_close(crumpled.volume(), tree.volume(), 1e-9);
    }
}

#[test]
fn a_ball_with_a_few_folds_keeps_its_other_faces() {
    let (ball, random) =
        (Mesh::named("sphere@12", &Default::default()).unwrap(), &mut Random::new(1));
    let folded = Vec::from_iter(
        ball.positions()
            .iter()
            .map(|p| if p.z > 0.9 { p + shapes::offset(random) * 0.1 } else { *p }),
    );
    let folded = Mesh::new(&folded, ball.triangles()).unwrap();
    assert!(folded.inspect().count(DefectKind::SelfIntersectingFaces) > 0);
    let whole = combine(&folded, Operation::Intersection, &block([-2.0; 3], [2.0; 3])).unwrap();
    assert_close(
        whole.shells().iter().map(|it| it.volume).sum(),
        Bsp::new(&folded).unwrap().volume(),
        1e-10,
    );
    let far = |mesh: &Mesh| {
        Vec::from_iter(mesh.faces().map(|it| mesh.corners(it)).filter(|it| it[0].z < 0.0))
    };
    assert_eq!(far(&whole), far(&folded));
}

#[test]
fn a_cavity_that_touches_a_side_along_a_line_stays_a_cavity() {
    for seed in 0..24 {
        let (frame, (drill, section, perimeter)) =
            (Frame::new(seed), rod(4, [1.0, 3.0], [2.0, 4.0]));
        let hollow = combine(
            &frame.place(&block([0.0; 3], [6.0; 3])),
            Operation::Difference,
            &frame.place(&drill),
        )
        .unwrap();
        let stored = shapes::mapped(&hollow, |p| p.map(frame.storage.0));
        frame.check(
            &stored,
            216.0 - 2.0 * section,
            216.0 + 2.0 * (section + perimeter),
            40,
            &format!("seed {seed}"),
        );
    }
}

#[test]
fn faces_that_the_other_solid_does_not_reach_stay_as_they_are() {
    let ball = Model::sphere(1.0).unwrap().faceted(32).unwrap();
    let cut =
        combine(&ball, Operation::Difference, &block([0.9, -1.0, -1.0], [2.0, 1.0, 1.0])).unwrap();
    let far = |mesh: &Mesh| {
        Vec::from_iter(mesh.faces().map(|it| mesh.corners(it)).filter(|it| it[0].x < 0.0))
    };
    assert_eq!(far(&cut), far(&ball));
}

#[test]
fn primitives_are_operands() {
    let capsule = Model::capsule(0.5, 2.0).unwrap().faceted(30).unwrap();
    assert_eq!((capsule.bounds().max(), capsule.face_count()), ([0.5, 0.5, 1.5], 32 * 32));
    let from_axis = |p: &Point| (p - Vector::z() * p.z.clamp(-1.0, 1.0)).coords.norm();
    assert!(capsule.positions().iter().all(|p| (from_axis(p) - 0.5).abs() < 1e-15));

    let sandbox = Sandbox::new();
    // With four segments, a sphere is an octahedron.
    sandbox
        .run("bsp difference box:2,2,2 sphere:0.5 --segments 4 --pose=1,0,0,0,0,0,1 -o dent.stl");
    assert!(
        (Mesh::load(sandbox.path("dent.stl")).unwrap().volume() - (8.0 - 1.0 / 12.0)).abs() < 1e-12
    );
    sandbox.refuses("bsp union box:1,1 gear", &["box:X,Y,Z"]);
    sandbox.refuses("bsp union gear gear -o both.ply", &["both.ply", ".stl"]);
}

#[test]
fn a_mesh_far_from_the_origin_is_saved_whole_or_refused() {
    let (sandbox, far) = (Sandbox::new(), block([4.5e6 + 0.1; 3], [4.5e6 + 1.3; 3]));
    far.save(sandbox.path("far.GLB")).unwrap();
    assert!((Mesh::load(sandbox.path("far.GLB")).unwrap().volume() - 1.728).abs() < 1e-6);
    assert!(far.save(sandbox.path("far.stl")).unwrap_err().to_string().contains("too far"));
    assert!(!sandbox.path("far.stl").exists());
}
