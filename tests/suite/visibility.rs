//! Portals and potentially visible sets, against exact lines and brute force.

use std::collections::{HashMap, HashSet};

use hullwright::mesh::FaceId;
use hullwright::solid::{BspOptions, Span, Splitter};
use hullwright::visibility::Portal;
use hullwright::{
    Bsp, Location, Mesh, Point, Pose, Random, Vector, VisibilityOptions, VisibleSets,
};

use crate::support::brute;
use crate::support::program::Sandbox;
use crate::support::shapes::{built_in, case, lump, mapped, offset, pose, soup};

fn sets_of(tree: &Bsp) -> VisibleSets<'_> {
    VisibleSets::new(tree, &VisibilityOptions::default()).unwrap()
}

pub fn rooms(detail: usize) -> Mesh {
    made_by(&format!("convert rooms@{detail}"))
}

fn made_by(command: &str) -> Mesh {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{command} -o level.obj"));
    Mesh::load(sandbox.path("level.obj")).unwrap()
}

fn together(meshes: &[Mesh]) -> Mesh {
    soup(&Vec::from_iter(meshes.iter().flat_map(|mesh| brute::triangles(mesh, &Pose::identity()))))
}

/// Levels as drawn, turned, tiny, huge and far away, and solids that are no level at all.
fn hard_meshes() -> Vec<(&'static str, Mesh)> {
    let (random, level) = (&mut Random::new(5), rooms(1));
    let (turn, far) = (pose(random, 0.0), Vector::new(3e9, -1e9, 2e8));
    let heap: Vec<Mesh> =
        (0..5).map(|_| case("cube.obj").moved(&pose(random, 2.0)).unwrap()).collect();
    vec![
        ("rooms", rooms(2)),
        ("tiny", mapped(&level, |p| p * 1.1e-9)),
        ("huge", mapped(&level, |p| p * 1.3e12)),
        ("far", mapped(&level, |p| p * 0.7 + far)),
        ("turned about z", level.moved(&Pose::rotation(Vector::z() * 0.4)).unwrap()),
        // No two faces stay in one plane, so most of its leaves are slivers.
        ("turned", mapped(&made_by("rooms --size 8,4 --splits 1"), |p| turn * p)),
        ("turned and far", mapped(&case("ring.obj"), |p| turn * p + far / 1e3)),
        ("overlapping cubes", together(&heap)),
        ("lump", lump(random, 20)),
        ("hollow", case("hollow.obj")),
    ]
}

/// Often very near an edge or a corner, where a cut that is too deep would show.
fn point_on(portal: &Portal, random: &mut Random) -> Point {
    let weights: Vec<f64> = portal.corners.iter().map(|_| random.uniform().powi(12)).collect();
    let (first, total) = (portal.corners[0], weights.iter().sum::<f64>());
    let pulls = portal.corners.iter().zip(weights).map(|(p, weight)| (p - first) * weight);
    first + pulls.sum::<Vector>() / total
}

/// The leaves of a line, as far as it is well inside the mesh's box.
fn leaves_in_box(tree: &Bsp, mesh: &Mesh, from: &Point, way: &Vector) -> Vec<usize> {
    let (mut first, mut last) = (f64::NEG_INFINITY, f64::INFINITY);
    let (low, high, margin) = (mesh.bounds().min(), mesh.bounds().max(), 1e-6 * mesh.diagonal());
    for k in 0..3 {
        let [a, b] = [low[k] + margin, high[k] - margin].map(|wall| (wall - from[k]) / way[k]);
        (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
    }
    let is_inside = |span: &Span| first < last && span.to > first && span.from < last;
    tree.stab(from, way).into_iter().filter(is_inside).map(|span| span.leaf).collect()
}

/// Checks lines through pairs of portals, and returns how many pairs of leaves they joined.
fn check_lines(name: &str, mesh: &Mesh, tree: &Bsp, sets: &VisibleSets, lines: usize) -> usize {
    let (portals, random) = (tree.portals(), &mut Random::new(2));
    let (mut known, mut pairs) = (HashMap::<usize, HashSet<usize>>::new(), 0);
    for _ in 0..lines.min(1000 * portals.len()) {
        // The nudge takes the line out of the portals' planes, and off the slits between corners.
        let [from, to] = [(); 2].map(|()| {
            let portal = &portals[random.below(portals.len())];
            point_on(portal, random) + offset(random) * 1e-5 * mesh.diagonal()
        });
        let leaves = leaves_in_box(tree, mesh, &from, &(to - from));
        for clear in leaves.split(|&leaf| tree.is_solid(leaf)) {
            for &leaf in clear {
                let seen =
                    known.entry(leaf).or_insert_with(|| sets.leaves_seen_from(leaf).collect());
                let lost = clear.iter().find(|other| !seen.contains(other));
                assert_eq!(lost, None, "{name}: from leaf {leaf}, on the line {from} to {to}");
                pairs += clear.len() - 1;
            }
        }
    }
    pairs
}

#[test]
fn leaves_that_an_exact_line_joins_are_in_each_others_sets() {
    for (name, mesh) in hard_meshes() {
        let tree = Bsp::new(&mesh).unwrap();
        let pairs = check_lines(name, &mesh, &tree, &sets_of(&tree), 1500);
        assert!(pairs > 1000 || name == "hollow", "{name}: only {pairs} pairs were tried");
    }
}

#[test]
fn every_splitter_and_every_budget_is_safe() {
    let mesh = rooms(1);
    for splitter in ["random", "axis", "reflex"].map(|name| name.parse::<Splitter>().unwrap()) {
        let tree =
            Bsp::with_options(&mesh, &BspOptions::default().with_splitter(splitter)).unwrap();
        let [none, little, enough] = [0, 200, usize::MAX].map(|budget| {
            let options = VisibilityOptions::default().with_budget(budget);
            let sets = VisibleSets::new(&tree, &options).unwrap();
            assert!(check_lines(&splitter.to_string(), &mesh, &tree, &sets, 300) > 0);
            let sizes = (0..tree.leaf_count()).map(|leaf| sets.leaves_seen_from(leaf).count());
            (sets.rough_leaf_count(), sizes.sum::<usize>())
        });
        assert!(none.0 >= little.0 && none.0 > 0 && enough.0 == 0, "{none:?} {little:?}");
        assert!(
            (enough.1..=none.1).contains(&little.1) && enough.1 < none.1,
            "{none:?} {little:?} {enough:?}"
        );
    }
}

#[test]
fn the_first_face_that_a_ray_meets_is_kept() {
    // A sheet with two sides is closed, but bounds no solid and is in no node.
    let [a, b, c] = [[1.0, 0.0, 0.1], [0.0, 1.0, 0.0], [-1.0, -1.0, 0.0]].map(Point::from);
    let extra = [("with a sheet", together(&[case("hollow.obj"), soup(&[[a, b, c], [c, b, a]])]))];
    for (name, mesh) in hard_meshes().into_iter().chain(extra) {
        let (tree, random) = (Bsp::new(&mesh).unwrap(), &mut Random::new(3));
        let sets = VisibleSets::on_demand(&tree, &VisibilityOptions::default());
        let faces = brute::triangles(&mesh, &Pose::identity());
        let mut eyes = tree.random_eyes(4, 1);
        eyes.push(eyes[0] + offset(random).normalize() * 2.0 * mesh.diagonal());
        let mut hits = 0;
        for eye in eyes {
            let kept = sets.faces_seen_from(&eye);
            for _ in 0..12 {
                let [a, b, c] = faces[random.below(faces.len())];
                let way = a - eye + ((b - a) * random.uniform() + (c - a) * random.uniform()) / 2.0;
                let crossings = mesh.faces().zip(faces.chunks(1)).filter_map(|(face, corners)| {
                    Some((brute::crossings(corners, &eye, &way).pop().filter(|&t| t > 0.0)?, face))
                });
                let Some((_, face)) = crossings.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                    continue;
                };
                assert!(kept.contains(&face), "{name}: face {face} from {eye}");
                hits += 1;
            }
        }
        assert!(hits > 50, "{name}: {hits}");
    }
}

#[test]
fn a_line_passes_between_empty_leaves_through_their_portal() {
    for mesh in [rooms(1), case("ring.obj"), lump(&mut Random::new(1), 20)] {
        let (tree, random) = (Bsp::new(&mesh).unwrap(), &mut Random::new(4));
        let portals: HashMap<[usize; 2], Portal> =
            tree.portals().into_iter().map(|portal| (portal.leaves, portal)).collect();
        assert!(portals.keys().flatten().all(|&leaf| !tree.is_solid(leaf)));
        let mut crossed = 0;
        for eye in tree.random_eyes(200, 1) {
            let way = offset(random);
            let inside = leaves_in_box(&tree, &mesh, &eye, &way);
            let is_open = |span: &Span| inside.contains(&span.leaf) && !tree.is_solid(span.leaf);
            for pair in tree.stab(&eye, &way).windows(2).filter(|pair| pair.iter().all(is_open)) {
                let (from, to, at) = (pair[0].leaf, pair[1].leaf, eye + way * pair[0].to);
                let portal = portals.get(&[to, from]).unwrap_or_else(|| &portals[&[from, to]]);
                assert_eq!(portal.normal.dot(&way) > 0.0, portal.leaves[0] == to);
                // The cones from a point to the sides have the polygon's area only if it is inside.
                let ring = portal.corners.iter().zip(portal.corners.iter().cycle().skip(1));
                let cones: Vec<Vector> = ring.map(|(a, b)| (a - at).cross(&(b - at))).collect();
                let area = cones.iter().map(|cone| cone.norm() / 2.0).sum::<f64>();
                assert!((area - portal.area()).abs() < 1e-9, "{at} is not in {portal:?}");
                assert!(cones.iter().sum::<Vector>().dot(&portal.normal) > -1e-9);
                crossed += 1;
            }
        }
        assert!(crossed > 50, "{crossed}");
    }
}

#[test]
fn a_viewpoint_in_a_large_level_keeps_under_a_tenth_of_it() {
    let mesh = rooms(4);
    let tree = Bsp::new(&mesh).unwrap();
    let sets = sets_of(&tree);
    let survey = sets.survey(&tree.random_eyes(20, 1), 1);
    assert_eq!((survey.eyes, survey.missed, sets.rough_leaf_count()), (20, 0, 0));
    assert!(survey.kept < mesh.face_count() as f64 / 10.0, "{survey:?}");
    assert!((1.0..3.0).contains(&survey.excess()), "{survey:?}");
}

#[test]
fn kept_faces_come_in_the_order_of_the_whole_painting() {
    let tree = Bsp::new(&built_in("gear")).unwrap();
    let sets = VisibleSets::on_demand(&tree, &VisibilityOptions::default());
    for eye in tree.random_eyes(3, 1).into_iter().chain([Point::new(3.0, 2.0, 1.0)]) {
        let faces = sets.faces_seen_from(&eye);
        let all = tree.back_to_front(&eye).into_iter().filter(|(face, _)| faces.contains(face));
        let all: Vec<_> = all.map(|(face, corners)| (face, corners.to_vec())).collect();
        assert_eq!(sets.fragments_seen_from(&eye), all);
        let last = |face: &FaceId| all.iter().rposition(|(own, _)| own == face).unwrap();
        assert!(!faces.is_empty() && faces.iter().map(last).is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn a_sealed_cavity_and_the_outside_see_nothing_of_each_other() {
    let mesh = case("hollow.obj");
    let tree = Bsp::new(&mesh).unwrap();
    let (sets, corner) = (sets_of(&tree), Point::from(mesh.bounds().max()));
    let eye = tree.random_eyes(1, 1)[0];
    let within = sets.faces_seen_from(&eye);
    let without = sets.faces_seen_from(&(corner + Vector::repeat(50.0)));
    assert_eq!((within.len(), without.len()), (12, 6));
    assert!(without.iter().all(|face| !within.contains(face)));

    let in_the_wall = corner - Vector::repeat(1e-3);
    assert_eq!(tree.classify(&in_the_wall), Location::Inside);
    assert_eq!(sets.faces_seen_from(&in_the_wall), []);
    assert_eq!(sets.leaves_seen_from(usize::MAX).count(), 0);
}

#[test]
fn an_eye_on_the_floor_or_a_portal_keeps_what_it_sees() {
    let mesh = rooms(1);
    let tree = Bsp::new(&mesh).unwrap();
    let sets = sets_of(&tree);
    let corners = tree.random_eyes(30, 1).into_iter().map(|eye| eye.map(f64::round));
    for eye in corners {
        let kept = sets.faces_seen_from(&eye);
        for face in mesh.faces().filter(|face| !kept.contains(face)) {
            let [a, b, c] = mesh.corners(face);
            let point = a + (b - a) * 0.3137 + (c - a) * 0.2718;
            let is_facing = (b - a).cross(&(c - a)).dot(&(eye - a)) > 0.0;
            let is_seen = is_facing && tree.has_line_of_sight(&eye, &point.lerp(&eye, 1e-9));
            assert!(!is_seen, "face {face} from {eye}");
        }
    }
}
