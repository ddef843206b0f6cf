//! Models that touch, barely cross or lie within one another, and rays that graze them.

use hullwright::query::{Contact, Relation};
use hullwright::*;

use crate::support::shapes::{self, divided_cube, mapped, pose};
use crate::support::{assert_close, brute};

fn models(mesh: &Mesh) -> [Model; 2] {
    let singly = Decomposition::from_labels(0..mesh.face_count() as u64);
    [Model::new(mesh), Model::with_pieces(mesh, &singly, &ModelOptions::default()).unwrap()]
}

/// Checks the contacts with both models moved by `world`, and with their roles swapped.
#[track_caller]
fn assert_normals(a: &Model, b: &Model, place: Pose, world: Pose, expected: Vector) {
    let (a, b, mut query) = (a.at(world), b.at(world * place), Query::new());
    for (a, b, sign) in [(a, b, 1.0), (b, a, -1.0)] {
        let contacts = query.contacts(a, b, 1e-12);
        assert!(!contacts.is_empty(), "{place}");
        for Contact { normal, point_a, .. } in contacts {
            let normal = world.inverse() * normal * sign;
            assert!((normal - expected).norm() < 1e-6, "{place}: {normal} at {point_a}");
        }
    }
}

#[test]
fn boxes_face_to_face_have_the_normal_of_that_face() {
    let random = &mut Random::new(1);
    let large = models(&mapped(&divided_cube(2), |p| p * 2.0));
    for (half, steps) in [(0.5, 1), (2.0, 1), (2.0, 3), (3.0, 2)] {
        for (a, b) in large.iter().zip(&models(&mapped(&divided_cube(steps), |p| p * half))) {
            for (x, y, turn) in [
                (0.0, 0.0, 0.0),
                (0.0, 0.25, 0.0),
                (1.5, 1.9, 0.0),
                (2.2, 0.0, 0.0),
                (0.3, 0.1, 0.7),
            ] {
                for depth in [0.0, 1e-9, 1e-3, 0.02] {
                    let place =
                        Pose::new(Vector::new(x, y, 2.0 + half - depth), Vector::z() * turn);
                    for world in [Pose::identity(), pose(random, 3.0)] {
                        assert_normals(a, b, place, world, Vector::z());
                    }
                }
            }
        }
    }
}

#[test]
fn edges_that_cross_have_the_normal_across_both() {
    let (cube, eighth) = (models(&divided_cube(1)), std::f64::consts::FRAC_PI_4);
    let world = Pose::rotation(Vector::x() * eighth);
    for (model, depth) in cube.iter().flat_map(|model| [(model, 0.0), (model, 1e-3)]) {
        let above = Pose::new(Vector::new(0.2, 0.1, 8f64.sqrt() - depth), Vector::y() * eighth);
        assert_normals(model, model, world.inverse() * above, world, world.inverse() * Vector::z());
    }
}

#[test]
fn a_box_in_a_corner_is_pushed_by_each_wall() {
    // The notch of the L is where x and y are over 2.
    let ell = shapes::case("ell.obj");
    let (ell, block) = (Model::new(&ell), Model::cuboid(Vector::new(0.5, 0.5, 0.5)).unwrap());
    let place = Pose::translation(2.249, 2.249, 0.5);
    let mut normals: Vec<_> =
        Query::new().contacts(&ell, block.at(place), 0.0).iter().map(|c| c.normal).collect();
    normals.sort_by(|a, b| a.x.total_cmp(&b.x));
    assert_eq!(normals, [Vector::y(), Vector::x()]);
}

#[test]
fn a_sphere_or_a_capsule_keeps_its_normal_as_it_sinks() {
    let (block, random) = (Model::cuboid(Vector::repeat(4.0)).unwrap(), &mut Random::new(2));
    for shape in [Model::sphere(0.5), Model::capsule(0.5, 1.0)].map(Result::unwrap) {
        for (x, tilt) in
            [2.4, 2.001, 2.0, 1.999, 1.6].into_iter().flat_map(|x| [(x, 0.0), (x, 0.1)])
        {
            let place = Pose::new(Vector::new(x, 0.3, 0.2), Vector::y() * tilt);
            assert_normals(&block, &shape, place, pose(random, 3.0), Vector::x());
        }
    }
    // It reaches the far side of a plate too, which must not pull it through.
    let [_, plate] =
        models(&mapped(&divided_cube(1), |p| Point::new(9.0 * p.x, 9.0 * p.y, 0.1 * p.z)));
    for z in [0.11, 0.09] {
        assert_normals(
            &plate,
            &Model::sphere(0.5).unwrap(),
            Pose::translation(3.0, 0.0, z),
            Pose::identity(),
            Vector::z(),
        );
    }
}

#[test]
fn what_is_within_a_sphere_or_a_capsule_is_inside_it() {
    let random = &mut Random::new(3);
    let mesh = shapes::lump(random, 30);
    let (lump, mut query) = (Model::new(&mesh), Query::new());
    for step in 0..200 {
        let (place, radius) = (pose(random, 1.0), 1.0 + 1.5 * random.uniform());
        let length = [0.0, 1.0][step % 2];
        let axis = [-0.5, 0.5, 0.5].map(|side| place * Point::new(0.0, 0.0, side * length));
        let is_inside =
            mesh.positions().iter().all(|p| brute::point_to_triangle(p, &axis) < radius);
        let shape = Model::capsule(radius, length).unwrap();
        assert_eq!(
            query.distance(&lump, shape.at(place)).relation == Relation::AInsideB,
            is_inside
        );
        assert_eq!(
            query.distance(shape.at(place), &lump).relation == Relation::BInsideA,
            is_inside
        );
    }
    let [small, large] = [1.0, 3.0].map(|radius| Model::sphere(radius).unwrap());
    let relations = [1.9, 2.0, 4.1]
        .map(|x| query.distance(&small, large.at(Pose::translation(x, 0.0, 0.0))).relation);
    assert_eq!(relations, [Relation::AInsideB, Relation::Intersecting, Relation::Apart]);
}

#[test]
fn a_ray_in_the_plane_of_a_face_hits_only_where_the_model_is() {
    let (random, mut query) = (&mut Random::new(4), Query::new());
    for step in 0..2000 {
        let turn = pose(random, 2.0);
        let cube = mapped(&divided_cube(1), |p| turn * p);
        let mut on_top = |reach: f64| Point::from((shapes::offset(random).xy() * reach).push(1.0));
        let (from, to) = (on_top(6.0), on_top(2.0));
        let way = (to - from).normalize() - Vector::z() * [0.0, 1e-16, 1e-15, 1e-13][step % 4];
        let hit = query.cast_ray(&Model::new(&cube), &(turn * from), &(turn * way));
        // Where it enters and leaves the square from -1 to 1.
        let ends = |side: f64| [0, 1].map(|k| (side * way[k].signum() - from[k]) / way[k]);
        let (enters, leaves) = (
            ends(-1.0).into_iter().fold(f64::MIN, f64::max),
            ends(1.0).into_iter().fold(f64::MAX, f64::min),
        );
        assert_eq!(hit.is_some(), enters <= leaves && leaves >= 0.0, "step {step}");
        if let Some(hit) = hit {
            assert_close((turn.inverse() * hit.point).coords.amax(), 1.0, 1e-12);
            assert!(enters < 0.0 || (hit.distance - enters).abs() < 1e-9, "step {step}");
        }
    }
}
