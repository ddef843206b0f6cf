//! Shells with seams, cracks and holes: which are solid, and what meets them.

use std::f64::consts::TAU;

use hullwright::mesh::{DefectKind, MeshWarning};
use hullwright::query::Relation;
use hullwright::robot::{PathVerdict, RobotWarning};
use hullwright::*;

use crate::support::assert_close;
use crate::support::brute::{self, Triangle};
use crate::support::program::{Sandbox, rows};
use crate::support::shapes::{self, built_in, divided_cube, offset, pose, soup};

fn faces(mesh: &Mesh) -> Vec<Triangle> {
    brute::triangles(mesh, &Pose::identity())
}

fn is_spanned(mesh: &Mesh) -> bool {
    mesh.warnings().iter().any(|warning| matches!(warning, MeshWarning::SpannedHoles { .. }))
}

/// The cube from -1 to 1, with a square hole of side 0.4 in the middle of its top.
fn holed_cube() -> Mesh {
    let mut all = faces(&divided_cube(5));
    all.retain(|face| !face.iter().all(|p| p.z == 1.0 && p.x.abs() < 0.3 && p.y.abs() < 0.3));
    soup(&all)
}

/// The cube from -1 to 1 with no top.
fn bin() -> Vec<Triangle> {
    faces(&divided_cube(2)).into_iter().filter(|face| face.iter().any(|p| p.z < 1.0)).collect()
}

/// A cylinder of radius 1 from z = -1 to 1, whose wall and lids are each meshed on their own.
fn cylinder(wall_sides: u32, lid_sides: u32) -> Vec<Triangle> {
    let at = |k: u32, sides: u32, z: f64| {
        let (sin, cos) = (TAU * f64::from(k) / f64::from(sides)).sin_cos();
        Point::new(cos, sin, z)
    };
    let wall = (0..wall_sides).flat_map(|k| {
        let [a, b, c, d] =
            [(k, -1.0), (k + 1, -1.0), (k + 1, 1.0), (k, 1.0)].map(|(k, z)| at(k, wall_sides, z));
        [[a, b, c], [a, c, d]]
    });
    let lids = (0..lid_sides).flat_map(|k| {
        [(k, k + 1, 1.0), (k + 1, k, -1.0)].map(|(from, to, z)| {
            [Point::new(0.0, 0.0, z), at(from, lid_sides, z), at(to, lid_sides, z)]
        })
    });
    wall.chain(lids).collect()
}

/// Shuffles and moves `damaged`, and checks its inside against the closed surface `whole`.
#[track_caller]
fn assert_inside_as(whole: &[Triangle], damaged: &[Triangle], margin: f64, seed: u64) {
    let (random, mut damaged) = (&mut Random::new(seed), damaged.to_vec());
    (1..damaged.len()).rev().for_each(|last| damaged.swap(last, random.below(last + 1)));
    let (place, scale) = (pose(random, 10.0), [1.0, 1e-4, 1e3][seed as usize % 3]);
    let mesh = shapes::mapped(&soup(&damaged), |p| place * p * scale);
    let (model, mut query, reference) = (Model::new(&mesh), Query::new(), soup(whole));
    for _ in 0..60 {
        let p = Point::from(offset(random) * reference.diagonal() / 3.0);
        if brute::least(whole.iter().map(|face| brute::point_to_triangle(&p, face))) > margin {
            let found = query.contains(&model, &(place * p * scale));
            assert_eq!(found, brute::encloses(whole, &p), "seed {seed}: {p}");
        }
    }
    let volume = mesh.volume() / scale.powi(3);
    assert_close(volume, reference.volume(), margin * reference.area() + 1e-9);
}

#[test]
fn a_seam_of_rounding_closes_in_silence_and_lets_no_ray_through() {
    let mesh = soup(&cylinder(24, 24));
    assert!(mesh.inspect().count(DefectKind::BoundaryEdges) > 0 && mesh.warnings().is_empty());
    assert_close(mesh.volume(), 24.0 * (TAU / 24.0).sin(), 1e-12);
    let model = Model::new(&mesh);
    for y in [0.0, -1e-16, -2e-16, 1e-16] {
        assert!(Query::new().contains(&model, &Point::new(0.0, y, 0.3)), "{y}");
    }
}

#[test]
fn missing_faces_leave_the_solid_as_it_was() {
    for seed in 0..9 {
        let whole = faces(&built_in(["torus", "spoon", "cup"][seed as usize / 3]));
        let (random, mut damaged) = (&mut Random::new(seed), whole.clone());
        (0..4).for_each(|_| _ = damaged.swap_remove(random.below(damaged.len())));
        assert!(is_spanned(&soup(&damaged)));
        assert_inside_as(&whole, &damaged, 1e-3, seed);
    }
}

#[test]
fn cracks_between_all_the_faces_are_spanned_however_each_is_wound() {
    let whole = faces(&divided_cube(3));
    let widths = [1e-15, 1e-9, 1e-6, 3e-6, 1e-4, 3e-4, 1e-3, 4e-3];
    for (seed, width) in widths.into_iter().cycle().take(40).enumerate() {
        let random = &mut Random::new(seed as u64);
        let mut damaged: Vec<_> =
            whole.iter().map(|face| face.map(|p| p + offset(random) * width)).collect();
        damaged.iter_mut().step_by(4).for_each(|face| face.swap(0, 1));
        assert_inside_as(&whole, &damaged, 2.0 * width, seed as u64);
    }
}

#[test]
fn faces_of_a_drawing_that_were_meshed_apart_close() {
    let whole = faces(&soup(&cylinder(48, 48)).filled());
    for (seed, (wall, lid)) in [(48, 24), (32, 40), (37, 23), (64, 16)].into_iter().enumerate() {
        assert_inside_as(&whole, &cylinder(wall, lid), 0.03, seed as u64);
    }
}

#[test]
fn a_cavity_with_a_hole_is_still_a_cavity() {
    let inner = faces(&holed_cube()).into_iter().map(|[a, b, c]| [a, c, b].map(|p| p / 2.0));
    let mesh = soup(&inner.chain(faces(&holed_cube())).collect::<Vec<_>>());
    assert_close(mesh.volume(), 7.0, 1e-12);
    assert_close(Bsp::new(&mesh).unwrap().volume(), 7.0, 1e-12);
    assert!(!Query::new().contains(&Model::new(&mesh), &Point::origin()));
}

#[test]
fn wide_open_shells_are_thin_walls_unless_they_are_filled() {
    let tall: Vec<_> = bin().iter().map(|f| f.map(|p| Point::new(p.x, p.y, 3.0 * p.z))).collect();
    let tube: Vec<_> = bin().into_iter().filter(|face| face.iter().any(|p| p.z > -1.0)).collect();
    let double: Vec<_> = bin().into_iter().flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]).collect();
    for (shell, volume) in [(bin(), 8.0), (tall, 24.0), (tube, 8.0), (double, 8.0)] {
        let (wall, mut query) = (soup(&shell), Query::new());
        assert!(wall.volume() == 0.0 && !is_spanned(&wall));
        assert!(!query.contains(&Model::new(&wall), &Point::origin()));

        let filled = wall.filled();
        assert_close(filled.volume(), volume, 1e-12);
        assert!(is_spanned(&filled) && query.contains(&Model::new(&filled), &Point::origin()));
        assert_eq!(filled.positions(), wall.positions());
    }
    let sheet = shapes::case("sheet.obj");
    assert_eq!(sheet.filled().triangles(), sheet.triangles());
}

#[test]
fn filling_an_l_shaped_opening_does_not_bridge_its_notch() {
    let whole = faces(&crate::support::cubes::mesh_of(&[[0, 0, 0], [1, 0, 0], [0, 1, 0]]));
    let open: Vec<_> = whole.into_iter().filter(|face| face.iter().any(|p| p.z < 1.0)).collect();
    let filled = soup(&open).filled();
    assert_close(filled.area(), 14.0, 1e-12);
    assert_close(filled.volume(), 3.0, 1e-12);
}

#[test]
fn a_pin_through_a_hole_is_in_the_material() {
    let (block, pin) = (Model::new(&holed_cube()), Model::capsule(0.05, 1.0).unwrap());
    let (mut query, at) = (Query::new(), |z| Pose::translation(0.0, 0.0, z));
    let own = block.mesh().face_count();
    for z in [0.6, 1.0, 1.5] {
        assert!(query.intersects(&block, pin.at(at(z))) && query.intersects(pin.at(at(z)), &block));
        let found = query.distance(&block, pin.at(at(z)));
        assert!(found.relation == Relation::Intersecting && found.face_a.index() < own);
    }
    let sunk = query.depth(&block, pin.at(at(1.5)));
    assert!(sunk.relation == Fit::Overlapping && sunk.face_a.index() < own);
    assert_close(sunk.depth, 0.05, 1e-6);

    let FirstContact::Hit(hit) = query.first_contact(&block, pin.moving(at(2.55), at(0.55))) else {
        panic!("the pin is not stopped");
    };
    assert!((0.5 - 1e-6..=0.5).contains(&hit.time) && hit.face_a.index() < own);

    // A distance is to the mesh's own faces, and a surface has nothing in its hole.
    assert_close(query.distance(&block, pin.at(at(1.65))).distance, 0.2, 1e-12);
    let mut on_surfaces = Query::with_options(&QueryOptions::default().with_surface(true));
    assert!(!on_surfaces.intersects(&block, pin.at(at(1.0))));
}

#[test]
fn cells_and_booleans_take_a_solid_with_a_hole_but_visible_sets_do_not() {
    let (mesh, moved) = (holed_cube(), divided_cube(1).moved(&Pose::translation(0.1, 0.0, 1.0)));
    let cells = SolidCells::new(&mesh, &CellOptions::default()).unwrap().cells;
    assert_close(cells.iter().map(|cell| cell.volume).sum(), 8.0, 1e-9);
    let (tree, other) = (Bsp::new(&mesh).unwrap(), Bsp::new(&moved.unwrap()).unwrap());
    let rest = tree.combine(Operation::Difference, &other).unwrap().unwrap();
    assert_close(rest.volume(), 8.0 - 3.8, 1e-9);
    assert!(rest.warnings().is_empty());

    let (options, eye) = (VisibilityOptions::default(), Point::new(0.0, 0.0, 5.0));
    assert_eq!(VisibleSets::new(&tree, &options).err(), Some(SolidError::SeeThrough));
    let kept = VisibleSets::on_demand(&tree, &options).faces_seen_from(&eye);
    assert_eq!(kept.len(), mesh.face_count());
}

#[test]
fn a_surface_that_passes_through_itself_counts_its_overlap_once() {
    // A ring of square section makes one and a quarter turns, and so runs into itself.
    let section = |k: u32| {
        let (sin, cos) = (TAU * f64::from(k) / 12.0).sin_cos();
        let lift = 0.02 * f64::from(k);
        [(1.0, 0.0), (2.0, 0.0), (2.0, 1.0), (1.0, 1.0)]
            .map(|(r, z)| Point::new((r + lift) * cos, (r + lift) * sin, z + lift))
    };
    let corners: Vec<Point> = (0..16).flat_map(section).collect();
    let sides = (0..60).map(|n| [n, n + 4, n / 4 * 4 + 4 + (n + 1) % 4, n / 4 * 4 + (n + 1) % 4]);
    let squares: Vec<[u32; 4]> = sides.chain([[0, 1, 2, 3], [63, 62, 61, 60]]).collect();
    let mesh = Mesh::from_polygons(&corners, &squares, &MeshOptions::default()).unwrap();
    assert!(mesh.shells()[0].volume > 1.05 * mesh.volume() && !mesh.is_volume_sampled());
    assert_close(mesh.volume(), Bsp::new(&mesh).unwrap().volume(), 1e-9);
}

#[test]
fn the_commands_say_what_they_span_and_fill_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("holed.stl", shapes::binary_stl(&holed_cube()));
    sandbox.write("bin.stl", shapes::binary_stl(&soup(&bin())));
    for (arguments, intersects, remark) in [
        ("holed.stl", "true", "spanned"),
        ("holed.stl --surface", "false", ""),
        ("bin.stl", "false", "--fill"),
        ("bin.stl --fill", "true", "spanned"),
    ] {
        let (table, notes) = sandbox.run_noting(&format!("query intersect {arguments} sphere:0.1"));
        assert_eq!(rows(&table)[0]["intersects"], intersects, "{arguments}");
        assert!(notes.contains(remark), "{arguments}: {notes}");
    }
    sandbox.run("convert bin.stl --fill -o block.obj");
    let figures = sandbox.json("inspect block.obj");
    assert_close(figures["volume"].as_f64().unwrap(), 8.0, 1e-12);
    assert_eq!(figures["boundary_edges"], 0);
}

#[test]
fn a_robots_link_is_solid_however_open_but_an_obstacle_is_not() {
    let robot_with = |link: Model, obstacle: Model| {
        let links = vec![Link::new("base"), Link::new("link").with_shape(link, Pose::identity())];
        let lift = Joint::new("lift", JointKind::Prismatic, "base", "link").with_axis(Vector::z());
        let mut robot = Robot::new("r", links, vec![lift]).unwrap();
        robot.add_obstacles([Link::new("it").with_shape(obstacle, Pose::identity())]).unwrap();
        robot
    };
    let (bin, ball) = (Model::new(&soup(&bin())), Model::sphere(0.1).unwrap());
    let clearance = |robot: &Robot, lift: f64, surface: bool| {
        let mut query = RobotQuery::with_options(&QueryOptions::default().with_surface(surface));
        query.clearance(robot, &[lift]).unwrap().unwrap().distance
    };
    let open_link = robot_with(bin.clone(), ball.clone());
    assert_eq!(open_link.warnings(), [RobotWarning::Filled(vec!["link".into()])]);
    assert_eq!(clearance(&open_link, 0.0, false), 0.0);
    assert_close(clearance(&open_link, -1.3, false), 0.2, 1e-12);
    assert_close(clearance(&open_link, 0.0, true), 0.9, 1e-12);
    assert_close(clearance(&robot_with(ball.clone(), bin), 0.0, false), 0.9, 1e-12);

    // The ball drops through a hole that is wider than it, and is stopped at the hole's mouth.
    let dropped = robot_with(ball, Model::new(&holed_cube()));
    let PathVerdict::Breached(breach) =
        RobotQuery::new().path(&dropped, &[2.1], &[0.1], 0.0).unwrap()
    else {
        panic!("the ball is not stopped");
    };
    assert_close(breach.fraction, 0.5, 1e-5);
}
