//! Damaged meshes are ordinary input.

use hullwright::mesh::DefectKind;
use hullwright::mesh::DefectKind::*;
use hullwright::mesh::ShellKind;
use hullwright::patches::Decomposer;
use hullwright::*;

use crate::support::assert_close;
use crate::support::brute::{self, Triangle};
use crate::support::program::Sandbox;
use crate::support::shapes::{self, divided_cube, lump, mapped, pose, soup};

type Damage = fn(&mut Vec<Triangle>, &mut Random);

fn reversed([a, b, c]: Triangle) -> Triangle {
    [a, c, b]
}

fn any(faces: &[Triangle], random: &mut Random) -> Triangle {
    faces[random.below(faces.len())]
}

fn add_copy(faces: &mut Vec<Triangle>, to: impl Fn(Point) -> Point, is_reversed: bool) {
    faces.extend(
        faces
            .clone()
            .into_iter()
            .map(|face| face.map(&to))
            .map(|face| if is_reversed { reversed(face) } else { face }),
    );
}

/// Each damage, the defect that it must show as, and whether the solid stays what it was.
const DAMAGES: [(Damage, DefectKind, bool); 12] = [
    (|faces, random| _ = faces.remove(random.below(faces.len())), BoundaryEdges, false),
    (|faces, random| faces[3][0] += shapes::offset(random) * 1e-9, BoundaryEdges, false),
    (|faces, _| faces.push([faces[0][0], faces[0][1], faces[0][0] * 1.3]), NonManifoldEdges, false),
    (
        |faces, _| {
            let tip = faces[0][0];
            add_copy(faces, |p| tip + (tip - p), true)
        },
        PinchedVertices,
        false,
    ),
    (|faces, random| faces.push(any(faces, random)), DuplicateFaces, true),
    (|faces, random| faces.push(reversed(any(faces, random))), DoubleSidedFaces, true),
    (|faces, _| add_copy(faces, |p| p, true), DoubleSidedFaces, true),
    (
        |faces, random| {
            let [a, b, _] = any(faces, random);
            faces.extend([[a, b, b], [a, a, a]])
        },
        ZeroAreaTriangles,
        true,
    ),
    (
        |faces, _| faces.iter_mut().step_by(3).for_each(|face| *face = reversed(*face)),
        MiswoundEdges,
        true,
    ),
    (|faces, _| faces.iter_mut().for_each(|face| *face = reversed(*face)), FlippedFaces, true),
    (
        |faces, _| add_copy(faces, |p| p + Vector::new(0.3, 0.2, 0.1), false),
        SelfIntersectingFaces,
        false,
    ),
    (
        |faces, random| {
            faces.extend((0..9).map(|_| [0; 3].map(|_| Point::from(shapes::offset(random)))))
        },
        SelfIntersectingFaces,
        false,
    ),
];

fn assert_decomposes_and_answers(faces: &[Triangle], random: &mut Random) {
    let (mesh, probe) = (soup(faces), mapped(&lump(random, 12), |p| p * 0.3));
    let mut options = QueryOptions::default();
    options.surface = true;
    assert_eq!(mesh.face_count(), faces.len());
    for tolerance in [0.0, 1e-6, 0.01] {
        let algorithm = Algorithm::all().nth(random.below(15)).unwrap();
        let decomposer = Decomposer::new(algorithm)
            .with_effort(0.01)
            .unwrap()
            .with_refinement(random.below(3) == 0);
        let surface = Surface::new(&mesh, tolerance).unwrap();
        let pieces = decompose(&surface, &decomposer, 1);
        assert_eq!(
            validate(&mesh, &pieces, tolerance).unwrap(),
            [],
            "{decomposer:?} at {tolerance}"
        );
        assert!(surface.lower_bound() <= pieces.piece_count());
        let (a, b) = (
            Model::with_pieces(&mesh, &pieces, &ModelOptions::default()).unwrap(),
            Model::new(&probe),
        );
        for place in (0..4).map(|_| pose(random, 1.5)) {
            let found = Query::with_options(&options).distance(&a, b.at(place));
            assert_close(
                found.distance,
                brute::distance(faces, &brute::triangles(&probe, &place)),
                1e-12,
            );
            assert!(brute::point_to_triangle(&found.point_a, &faces[found.face_a.index()]) < 1e-12);
        }
    }
}

fn sound(seed: u64) -> Vec<Triangle> {
    let mesh =
        if seed.is_multiple_of(3) { divided_cube(3) } else { lump(&mut Random::new(seed), 40) };
    brute::triangles(&mesh, &Pose::identity())
}

#[test]
fn each_damage_is_reported_and_changes_no_answer() {
    for (number, (damage, kind, keeps_solid)) in DAMAGES.into_iter().enumerate() {
        for seed in 0..6 {
            let (mut faces, random) = (sound(seed), &mut Random::new(seed));
            damage(&mut faces, random);
            let mesh = soup(&faces);
            let found =
                mesh.inspect().defects.into_iter().find(|defect| defect.kind == kind).unwrap();
            assert!(found.count > 0 && found.example.is_some(), "damage {number}, seed {seed}");
            assert_decomposes_and_answers(&faces, random);
            if keeps_solid {
                assert_close(mesh.volume(), soup(&sound(seed)).volume(), 1e-12);
                assert!(
                    Query::new().contains(&Model::new(&mesh), &Point::origin()),
                    "damage {number}, seed {seed}"
                );
            }
        }
    }
}

#[test]
fn damages_in_combination_change_no_answer() {
    for seed in 0..120 {
        let (mut faces, random) = (sound(seed), &mut Random::new(seed));
        (0..3).for_each(|_| DAMAGES[random.below(DAMAGES.len())].0(&mut faces, random));
        assert_decomposes_and_answers(&faces, random);
    }
}

#[test]
fn soups_on_a_small_lattice_change_no_answer() {
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let depth = 1 + seed as usize % 3;
        let corner =
            |random: &mut Random| Point::from([3, 3, depth].map(|size| random.below(size) as f64));
        let faces: Vec<Triangle> =
            (0..1 + seed % 40).map(|_| [0; 3].map(|_| corner(random))).collect();
        assert_decomposes_and_answers(&faces, random);
    }
    assert_decomposes_and_answers(&[[Point::new(1.0, 2.0, 3.0); 3]; 9], &mut Random::new(0));
}

#[test]
fn shells_are_material_cavities_or_surfaces() {
    let shell = |size: f64, x: f64, is_reversed: bool| {
        let faces = brute::triangles(
            &mapped(&divided_cube(2), |p| p * size),
            &Pose::translation(x, 0.0, 0.0),
        );
        faces
            .into_iter()
            .map(|face| if is_reversed { reversed(face) } else { face })
            .collect::<Vec<_>>()
    };
    let inside = |shells: &[Vec<Triangle>]| {
        let model = Model::new(&soup(&shells.concat()));
        [0.1, 1.5, 2.5, 3.5].map(|x| Query::new().contains(&model, &Point::new(x, 0.05, 0.02)))
    };
    assert_eq!(
        inside(&[shell(3.0, 0.0, false), shell(2.0, 0.0, true)]),
        [false, false, true, false]
    );
    assert_eq!(
        inside(&[shell(3.0, 0.0, true), shell(2.0, 0.0, false)]),
        [false, false, true, false]
    );
    assert_eq!(
        inside(&[shell(3.0, 0.0, false), shell(2.0, 0.0, false)]),
        [true, true, true, false]
    );
    assert_eq!(
        inside(&[shell(3.0, 0.0, false), shell(2.0, 0.0, true), shell(1.0, 0.0, false)]),
        [true, false, true, false]
    );
    assert_eq!(inside(&[shell(3.0, 0.0, false), shell(1.0, 2.9, true)]), [true, true, true, true]);
    // A hole of one face is spanned, but a shell that lacks a whole side has no inside.
    for (missing, expected) in [(1, [false, true, true, false]), (8, [true, false, false, false])] {
        let outer = shell(3.0, 0.0, false)[missing..].to_vec();
        assert_eq!(inside(&[outer, shell(1.0, 0.0, true)]), expected);
    }

    let hollow = soup(&[shell(3.0, 0.0, false), shell(2.0, 0.0, true)].concat());
    assert_eq!(
        hollow.shells().iter().map(|shell| shell.kind).collect::<Vec<_>>(),
        [ShellKind::Material, ShellKind::Cavity]
    );
    assert_close(hollow.volume(), 216.0 - 64.0, 1e-12);
}

#[test]
fn solids_that_share_walls_keep_their_insides_however_each_is_wound() {
    let cube = brute::triangles(&divided_cube(1), &Pose::identity());
    let (random, mut query) = (&mut Random::new(1), Query::new());
    for _ in 0..40 {
        let (mut faces, mut centres) = (Vec::new(), Vec::new());
        for place in 0..12 {
            let centre =
                Point::from([place % 3, place / 3 % 2, place / 6].map(|n| 2.0 * f64::from(n)));
            let is_filled = place == 0 || random.below(4) > 0;
            // Mirroring turns a cube inside out, and changes the diagonals of some of its walls.
            let mirror = Vector::from_fn(|_, _| [1.0, -1.0][random.below(2)]);
            let placed =
                cube.iter().map(|face| face.map(|p| centre + p.coords.component_mul(&mirror)));
            faces.extend(placed.filter(|_| is_filled));
            centres.push((centre, is_filled));
        }
        let mesh = soup(&faces);
        assert_close(mesh.volume(), 8.0 * (faces.len() / 12) as f64, 1e-12);
        assert_close(Bsp::new(&mesh).unwrap().volume(), mesh.volume(), 1e-12);
        let model = Model::new(&mesh);
        centres.iter().for_each(|(p, is_filled)| assert_eq!(query.contains(&model, p), *is_filled));
        assert_decomposes_and_answers(&faces, random);
    }
}

#[test]
fn too_few_decimals_get_a_tolerance_that_fits() {
    let (sandbox, place) = (Sandbox::new(), pose(&mut Random::new(1), 0.01));
    let block = mapped(&divided_cube(8), |p| place * (p * 0.03));
    let points = block.positions().iter().map(|p| format!("v {:.6} {:.6} {:.6}\n", p.x, p.y, p.z));
    let faces =
        block.triangles().iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    sandbox.write("box.obj", points.chain(faces).collect::<String>());
    assert!(sandbox.run_noting("inspect box.obj").1.contains("--tolerance 1e-4 fits"));
    assert_eq!(sandbox.json("decompose box.obj --tolerance 1e-4 -o pieces.csv")["pieces"], 1);
}

#[test]
fn welding_closes_cracks_and_says_so() {
    let (sandbox, random) = (Sandbox::new(), &mut Random::new(4));
    let cracked: Vec<Triangle> =
        sound(1).iter().map(|face| face.map(|p| p + shapes::offset(random) * 1e-6)).collect();
    sandbox.write("cracked.stl", shapes::binary_stl(&soup(&cracked)));
    assert_eq!(sandbox.json("inspect cracked.stl")["boundary_edges"], 3 * cracked.len());
    let welded = sandbox.json("inspect cracked.stl --weld 1e-5");
    assert_eq!(
        (&welded["boundary_edges"], &welded["shells"][0]["kind"]),
        (&0.into(), &"material".into())
    );
    assert!(sandbox.run_noting("decompose cracked.stl --weld 1e-5").1.contains("welded"));
}

#[test]
fn f32_noise_does_not_shatter_a_box() {
    let sandbox = Sandbox::new();
    let pieces = |flags: &str| {
        sandbox.json(&format!("decompose box.stl -o pieces.csv {flags}"))["pieces"].clone()
    };
    let save = |place: Pose, steps| {
        let block = mapped(&divided_cube(steps), |p| place * Point::new(p.x, 0.6 * p.y, 0.3 * p.z));
        sandbox.write("box.stl", shapes::binary_stl(&block));
    };
    for seed in 0..6 {
        save(pose(&mut Random::new(seed), 0.5), 10 + 8 * seed as usize);
        for algorithm in ["compact", "swift-cresting", "swift-dfs", "swift-bfs"] {
            assert_eq!(pieces(&format!("-a {algorithm}")), 1, "{algorithm}, seed {seed}");
            assert_eq!(sandbox.run_noting("verify box.stl pieces.csv").1, "");
        }
        save(pose(&mut Random::new(seed), 3000.0), 12);
        let warning = sandbox.run_noting("inspect box.stl").1;
        let fitting =
            &warning[warning.find("--tolerance").unwrap()..warning.find(" fits").unwrap()];
        assert_eq!(pieces(fitting), 1, "{fitting}, seed {seed}");
    }
}
