//! Which points are in a mesh's material, whatever the order and the winding of its faces.

use hullwright::mesh::ShellKind;
use hullwright::*;

use crate::support::assert_close;
use crate::support::brute::{self, Triangle};
use crate::support::program::Sandbox;
use crate::support::shapes::{self, divided_cube, pose, soup};

/// The box between two corners. Mirroring turns it inside out, and changes some of its diagonals.
fn block(min: Vector, max: Vector, steps: usize, mirror: Vector) -> Vec<Triangle> {
    let place = |p: Point| {
        Point::from(
            min + (p.coords.component_mul(&mirror).add_scalar(1.0) / 2.0)
                .component_mul(&(max - min)),
        )
    };
    brute::triangles(&divided_cube(steps), &Pose::identity())
        .into_iter()
        .map(|face| face.map(place))
        .collect()
}

fn cube(min: f64, max: f64, is_outward: bool) -> Vec<Triangle> {
    block(
        Vector::repeat(min),
        Vector::repeat(max),
        1,
        Vector::new(1.0, 1.0, if is_outward { 1.0 } else { -1.0 }),
    )
}

fn shuffled(mut faces: Vec<Triangle>, random: &mut Random) -> Vec<Triangle> {
    (1..faces.len()).rev().for_each(|last| faces.swap(last, random.below(last + 1)));
    faces.iter_mut().for_each(|face| face.rotate_left(random.below(3)));
    faces
}

fn mirror(random: &mut Random) -> Vector {
    Vector::from_fn(|_, _| [1.0, -1.0][random.below(2)])
}

/// Checks the middle of every unit cube of a grid, with the faces shuffled and moved.
#[track_caller]
fn assert_fills(faces: &[Triangle], side: usize, is_filled: impl Fn(&Vector) -> bool, seed: u64) {
    let random = &mut Random::new(seed);
    let place = if seed.is_multiple_of(2) { Pose::identity() } else { pose(random, 5.0) };
    let mesh = shapes::mapped(&soup(&shuffled(faces.to_vec(), random)), |p| place * p);
    let (model, mut query, mut volume) = (Model::new(&mesh), Query::new(), 0.0);
    for n in 0..side.pow(3) {
        let middle =
            Vector::from([n % side, n / side % side, n / side / side].map(|k| k as f64 + 0.5));
        assert_eq!(
            query.contains(&model, &(place * Point::from(middle))),
            is_filled(&middle),
            "seed {seed}: {middle}"
        );
        volume += f64::from(is_filled(&middle));
    }
    assert_close(Bsp::new(&mesh).unwrap().volume(), volume, 1e-9);
    assert_close(mesh.volume(), volume, 1e-9);
}

#[test]
fn overlapping_boxes_on_a_lattice_form_their_union() {
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let mut corners = |_| {
            let min = Vector::from_fn(|_, _| random.below(2) as f64);
            [min, min + Vector::from_fn(|_, _| 1.0 + random.below(2) as f64)]
        };
        let boxes: Vec<_> = (0..2 + seed % 5).map(&mut corners).collect();
        // Half turns change the diagonals and keep the winding.
        let mut half_turn = || {
            Some(mirror(random))
                .map(|mirror| mirror * mirror.product() * [1.0, -1.0][seed as usize / 2 % 2])
                .unwrap()
        };
        let faces: Vec<_> =
            boxes.iter().flat_map(|&[min, max]| block(min, max, 1, half_turn())).collect();
        assert_fills(&faces, 3, |p| boxes.iter().any(|[min, max]| min < p && p < max), seed);
    }
}

#[test]
fn cubes_that_share_walls_fill_no_void_however_each_is_wound() {
    for seed in 0..60 {
        let random = &mut Random::new(seed);
        let places = (0..27).filter(|&n| n != 13 && (seed < 20 || n == 0 || random.below(4) > 0));
        let corners: Vec<_> =
            places.map(|n| Vector::from([n % 3, n / 3 % 3, n / 9].map(f64::from))).collect();
        let faces: Vec<_> = corners
            .iter()
            .flat_map(|&min| block(min, min.add_scalar(1.0), 1, mirror(random)))
            .collect();
        assert_fills(&faces, 3, |p| corners.contains(&p.add_scalar(-0.5)), seed);
    }
}

#[test]
fn a_wall_that_is_stored_once_leaves_the_solid_whole() {
    let mut faces = cube(0.0, 1.0, true);
    let beside = block(Vector::x(), Vector::new(2.0, 1.0, 1.0), 1, Vector::repeat(1.0));
    faces.extend(beside.into_iter().filter(|face| face.iter().any(|p| p.x > 1.0)));
    (0..10).for_each(|seed| assert_fills(&faces, 2, |p| p.y < 1.0 && p.z < 1.0, seed));
}

#[test]
fn a_double_sided_export_keeps_its_cavity() {
    let front = [cube(0.0, 3.0, true), cube(1.0, 2.0, false)].concat();
    let faces: Vec<_> = front.iter().flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]]).collect();
    (0..10).for_each(|seed| assert_fills(&faces, 3, |p| *p != Vector::repeat(1.5), seed));
}

/// A cube whose sides are each divided in their own way, so that they meet only in T-junctions.
fn t_junctions(min: f64, max: f64, random: &mut Random) -> Vec<Triangle> {
    let side = |n: usize| {
        let steps = 1 + random.below(5);
        let all = block(Vector::repeat(min), Vector::repeat(max), steps, Vector::repeat(1.0));
        all[2 * steps * steps * n..][..2 * steps * steps].to_vec()
    };
    (0..6).flat_map(side).collect()
}

#[test]
fn t_junctions_close_a_solid_and_a_cavity() {
    for seed in 0..40 {
        let random = &mut Random::new(seed);
        let cavity = t_junctions(1.0, 2.0, random).into_iter().map(|[a, b, c]| [a, c, b]);
        let faces: Vec<_> = cavity.chain(t_junctions(0.0, 3.0, random)).collect();
        assert_fills(&faces, 3, |p| *p != Vector::repeat(1.5), seed);

        let place = pose(random, 300.0);
        let stl = shapes::binary_stl(&shapes::mapped(&soup(&faces), |p| place * p));
        let rounded = Mesh::from_bytes(&stl, MeshFormat::Stl, &MeshOptions::default()).unwrap();
        assert_close(rounded.moved(&place.inverse()).unwrap().volume(), 26.0, 1e-2);
        assert_eq!(rounded.warnings(), []);
    }
}

#[test]
fn nested_and_overlapping_shells_follow_the_rule_for_cavities() {
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        // No two have a side in one plane.
        let mut ends: Vec<f64> = (0..14).map(f64::from).collect();
        let mut cubes: Vec<(f64, f64, bool)> = (0..7)
            .map(|_| {
                let [a, b] = [(); 2].map(|()| ends.swap_remove(random.below(ends.len())));
                (a.min(b), a.max(b), random.below(2) == 0)
            })
            .collect();
        cubes.sort_by(|a, b| (b.1 - b.0).total_cmp(&(a.1 - a.0)));
        let mut hosts: Vec<Vec<usize>> = Vec::new();
        let material = |hosts: &[Vec<usize>], min: f64, max: f64| -> Vec<usize> {
            let around = || (0..hosts.len()).filter(|&n| cubes[n].0 < min && max < cubes[n].1);
            around()
                .filter(|&n| hosts[n].is_empty() && !around().any(|c| hosts[c].contains(&n)))
                .collect()
        };
        for &(min, max, is_outward) in &cubes {
            let around = material(&hosts, min, max);
            hosts.push(if around.iter().any(|&n| cubes[n].2 != is_outward) {
                around
            } else {
                Vec::new()
            });
        }
        let faces =
            cubes.iter().flat_map(|&(min, max, is_outward)| cube(min, max, is_outward)).collect();
        let model = Model::new(&soup(&shuffled(faces, random)));
        let is_solid_at = |low: f64, high: f64| !material(&hosts, low + 0.5, high + 0.5).is_empty();
        let cells = (0..13 * 13 * 13).map(|n| [n % 13, n / 13 % 13, n / 169]);
        let ends = cells.map(|cell| [cell.iter().min(), cell.iter().max()].map(|k| *k.unwrap()));
        let volume = ends.filter(|&[low, high]| is_solid_at(low.into(), high.into())).count();
        assert_close(model.mesh().volume(), volume as f64, 1e-9);
        for x in (0..13).map(|n| f64::from(n) + 0.5) {
            assert_eq!(
                Query::new().contains(&model, &Point::new(x, x, x)),
                !material(&hosts, x, x).is_empty(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn thousands_of_nested_shells_alternate() {
    let faces: Vec<_> =
        (1..=4000).flat_map(|n| cube(-f64::from(n), f64::from(n), n % 2 == 0)).collect();
    let mesh = soup(&faces);
    assert_eq!(mesh.shells().iter().filter(|shell| shell.kind == ShellKind::Cavity).count(), 2000);
    let model = Model::new(&mesh);
    assert_eq!(
        [0.5, 1.5, 3998.5, 3999.5].map(|x| Query::new().contains(&model, &Point::new(x, 0.1, 0.2))),
        [false, true, false, true]
    );
}

#[test]
fn every_command_says_when_a_shell_has_no_inside() {
    let sandbox = Sandbox::new();
    let sheet = [[5.0, 0.0, 0.0], [6.0, 0.0, 0.0], [5.0, 1.0, 0.0]].map(Point::from);
    let faces = [cube(0.0, 1.0, true), vec![sheet, [sheet[0], sheet[2], sheet[1]]]].concat();
    sandbox.write("part.stl", shapes::binary_stl(&soup(&faces)));
    sandbox.write("scene.csv", "body,model,tx,ty,tz,qx,qy,qz,qw\na,part.stl,0,0,0,0,0,0,1\n");
    sandbox.write("cells.toml", "models = 'part.stl'\nsolid = true\ntrials = 1");
    for command in [
        "bsp stats part.stl",
        "bsp union gear part.stl",
        "decompose part.stl --solid",
        "trials part.stl --solid -n 1",
        "run cells.toml",
        "scene scene.csv",
        "query intersect part.stl gear --pose=0,0,0,0,0,0,1",
    ] {
        let note = sandbox.run_noting(command).1;
        assert!(note.contains("no inside") && note.contains("face 12"), "{command}: {note}");
    }
}
