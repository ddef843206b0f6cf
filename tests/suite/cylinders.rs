//! Exact cylinders, against formulas and against prisms inside and around them.

use std::f64::consts::{FRAC_PI_2, PI};

use hullwright::query::Relation;
use hullwright::*;

use crate::support::assert_close;
use crate::support::program::{self, Sandbox, number};
use crate::support::shapes::{lump, mapped, offset, pose};

#[test]
fn a_cylinder_lies_between_the_prisms_inside_and_around_it() {
    for seed in 0..24 {
        let random = &mut Random::new(seed);
        let (radius, length) = [(0.5, 2.0), (1.5, 0.1), (0.05, 0.2), (3.0, 6.0)][seed as usize % 4];
        let cylinder = Model::cylinder(radius, length).unwrap();
        let (inner, swell) = (cylinder.faceted(256).unwrap(), (PI / 256.0).cos().recip());
        let outer = mapped(&inner, |p| Point::new(p.x * swell, p.y * swell, p.z));
        let [inner, outer] = [inner, outer].each_ref().map(Model::new);
        let other = match seed / 4 {
            0 => Model::sphere(0.3).unwrap(),
            1 => Model::capsule(0.2, 1.0).unwrap(),
            2 => Model::cylinder(0.4, 0.9).unwrap(),
            3 => Model::cuboid(Vector::new(1.0, 0.5, 0.2)).unwrap(),
            _ => Model::new(&lump(random, 40)),
        };
        let mut query = Query::new();
        for step in 0..80 {
            let other = other.at(pose(random, (1.0 + radius) * [0.2, 1.0, 1.5, 50.0][step % 4]));
            let [most, least] = [&inner, &outer].map(|prism| query.distance(prism, other).distance);
            let found = query.distance(&cylinder, other);
            assert!(
                (least - 1e-9..=most + 1e-9).contains(&found.distance),
                "{seed}: {least} {found:?} {most}"
            );
            assert_close(query.distance(other, &cylinder).distance, found.distance, 1e-9);
            assert_eq!(query.intersects(&cylinder, other), found.distance == 0.0);
            assert!(query.point_distance(&cylinder, &found.point_a).distance < 1e-9);
            assert!(query.point_distance(other, &found.point_b).distance < 1e-9);
            if found.distance > 0.0 {
                let contacts = query.contacts(&cylinder, other, 1.01 * found.distance);
                assert_close(contacts[0].distance, found.distance, 1e-9);
            }
        }
    }
}

#[test]
fn distances_to_sides_ends_and_rims_are_exact() {
    let (can, mut query) = (Model::cylinder(1.0, 2.0).unwrap(), Query::new());
    let floor = Model::cuboid(Vector::new(20.0, 20.0, 2.0)).unwrap();
    for tilt in [0.0, 1e-9, 0.3, FRAC_PI_2] {
        let held = can.at(Pose::new(Vector::z() * 3.0, Vector::new(0.6, 0.8, 0.0) * tilt));
        assert_close(query.distance(&floor, held).distance, 2.0 - tilt.cos() - tilt.sin(), 1e-14);
    }
    let crossed = Pose::new(Vector::x() * 2.5, Vector::x() * FRAC_PI_2);
    let places = [
        (Pose::translation(1.5, 2.0, 0.7), 0.5),
        (Pose::translation(0.3, 0.0, 2.25), 0.25),
        (Pose::translation(5.0, 0.0, 6.0), 5.0),
        (Pose::translation(2.0, 0.0, 0.0), 0.0),
        (crossed, 0.5),
    ];
    for (pose, expected) in places {
        assert_close(query.distance(&can, can.at(pose)).distance, expected, 1e-12);
        assert_eq!(query.intersects(&can, can.at(pose)), expected == 0.0);
    }
    let (pin, random) = (Model::cylinder(0.1, 0.2).unwrap(), &mut Random::new(1));
    assert_eq!(query.distance(&can, &pin).relation, Relation::BInsideA);
    assert_eq!(query.distance(&pin, &floor).relation, Relation::AInsideB);
    for point in (0..200).map(|_| Point::from(offset(random) * 1.5)) {
        assert_eq!(
            query.contains(&can, &point),
            point.coords.xy().norm() <= 1.0 && point.z.abs() <= 1.0
        );
    }
}

#[test]
fn commands_and_scenes_take_cylinders() {
    let sandbox = Sandbox::new();
    let rows = program::rows(&sandbox.run("query distance cylinder:1,2 sphere:1 --pose=4,0,5"));
    assert_close(number(&rows[0], "distance"), 4.0, 1e-14);
    sandbox.refuses("query distance cylinder:1 cup", &["cylinder:RADIUS,LENGTH"]);

    let (mut scene, can) =
        (Scene::default(), std::sync::Arc::new(Model::cylinder(1.0, 2.0).unwrap()));
    // Their boxes overlap in both cases.
    for place in [[0.0, 0.0], [1.5, 1.5], [-1.4, -1.4]] {
        scene.add(can.clone(), Pose::translation(place[0], place[1], 0.0)).unwrap();
    }
    assert_eq!(scene.intersecting_pairs().len(), 1);
    let (_, hit) = scene.cast_ray(&Point::new(-1.4, -9.0, 0.5), &Vector::y()).unwrap();
    assert_close(hit.distance, 6.6, 1e-14);
}
