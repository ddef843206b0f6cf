//! Robots, against matrices, every pair in turn, finite differences and dense sampling.

use hullwright::nalgebra::{Matrix4, Rotation3, UnitQuaternion, Vector4};
use hullwright::robot::{BadJoints, Mimic, PathVerdict, Quantity};
use hullwright::{Joint, JointKind, Link, Model, Pose, Query, Random, Robot, RobotQuery, Vector};

use crate::support::{assert_close, brute, shapes};

pub fn random_shape(random: &mut Random) -> Model {
    let size = 0.05 + 0.1 * random.uniform();
    match random.below(5) {
        0 => Model::sphere(size).unwrap(),
        1 => Model::capsule(size / 2.0, 0.3).unwrap(),
        2 => Model::cylinder(size, 0.2).unwrap(),
        3 => Model::cuboid(Vector::new(size, 0.3, 0.02)).unwrap(),
        _ => Model::new(&shapes::mapped(&shapes::case("ell.obj"), |p| p * size)),
    }
}

/// A branching tree with every kind of joint of one value, a chain of mimics and an obstacle.
fn random_robot(random: &mut Random) -> Robot {
    use JointKind::*;
    robot_of([Revolute, Prismatic, Fixed, Continuous, Revolute, Prismatic, Revolute], random)
}

/// The same or, as often, one with joints of several values.
pub fn any_robot(random: &mut Random) -> Robot {
    use JointKind::*;
    let mut kinds = [Revolute, Floating, Spherical, Planar, Revolute, Prismatic, Spherical];
    kinds[1..4].rotate_left(random.below(3));
    if random.below(2) == 0 { random_robot(random) } else { robot_of(kinds, random) }
}

/// Random values in which lengths with no limits move too, and quaternions have any length.
pub fn any_values(robot: &Robot, random: &mut Random) -> Vec<f64> {
    let (mut values, length) = (robot.random_values(random), 0.5 + random.uniform());
    for (value, variable) in values.iter_mut().zip(robot.variables()) {
        match variable.quantity {
            Quantity::Length if variable.limits.is_none() => *value = random.uniform() - 0.5,
            Quantity::Quaternion => *value *= length,
            _ => {}
        }
    }
    values
}

fn robot_of(kinds: [JointKind; 7], random: &mut Random) -> Robot {
    let mut link = |name: String, reach| {
        (0..1 + random.below(2)).fold(Link::new(name), |link, _| {
            link.with_shape(random_shape(random), shapes::pose(random, reach))
        })
    };
    let (links, wall) =
        ((0..=kinds.len()).map(|k| link(format!("l{k}"), 0.2)).collect(), link("wall".into(), 1.5));
    let joint = |(k, kind): (usize, JointKind)| {
        let parent = format!("l{}", k - random.below(2).min(k));
        let leader = [(4, "j0"), (5, "j4")].into_iter().find(|&(follower, _)| follower == k);
        Joint::new(&format!("j{k}"), kind, &parent, &format!("l{}", k + 1))
            .with_origin(shapes::pose(random, 0.7))
            .with_axis(shapes::offset(random))
            .with_limits((kind == JointKind::Prismatic).then_some([-0.5, 0.5]))
            .with_mimic(leader.map(|(_, name)| Mimic {
                leader: name.into(),
                multiplier: -0.4,
                offset: 0.1,
            }))
    };
    let mut robot =
        Robot::new("random", links, kinds.into_iter().enumerate().map(joint).collect()).unwrap();
    robot.add_obstacles([wall]).unwrap();
    robot
}

/// The distance of each pair that is tested, with nothing pruned.
pub fn distances(robot: &Robot, values: &[f64]) -> Vec<f64> {
    let (poses, mut query) = (robot.link_poses(values).unwrap(), Query::new());
    let posed = |link: usize| {
        let pose = poses[link];
        robot.links()[link].shapes.iter().map(move |shape| shape.model.at(pose * shape.pose))
    };
    let least = |&[a, b]: &[usize; 2]| {
        brute::least(
            posed(a)
                .flat_map(|a| posed(b).map(move |b| (a, b)))
                .map(|(a, b)| query.distance(a, b).distance),
        )
    };
    robot.pairs().iter().map(least).collect()
}

/// Steady rates, and nalgebra's slerp for each quaternion.
pub fn between(robot: &Robot, from: &[f64], to: &[f64], fraction: f64) -> Vec<f64> {
    let mut values: Vec<f64> =
        from.iter().zip(to).map(|(from, to)| from + (to - from) * fraction).collect();
    for at in (0..values.len()).filter(|&at| robot.variables()[at].name.ends_with("_qx")) {
        let rotation = |it: &[f64]| {
            UnitQuaternion::new_normalize(Vector4::from_row_slice(&it[at..][..4]).into())
        };
        let turned = rotation(from).slerp(&rotation(to), fraction);
        values[at..][..4].copy_from_slice(turned.coords.as_slice());
    }
    values
}

#[test]
fn link_poses_are_products_of_matrices() {
    let mut random = Random::new(1);
    let (mut robot, base) = (random_robot(&mut random), shapes::pose(&mut random, 3.0));
    robot.set_base(base).unwrap();
    let values = robot.random_values(&mut random);
    let follower = -0.4 * values[0] + 0.1;
    let all = [values[0], values[1], 0.0, values[2], follower, -0.4 * follower + 0.1, values[3]];
    let mut expected = vec![base.to_homogeneous()];
    for (joint, value) in robot.joints().iter().zip(all) {
        let step = joint.axis.normalize() * value;
        let motion = match joint.kind {
            JointKind::Prismatic => Matrix4::new_translation(&step),
            _ => Rotation3::new(step).to_homogeneous(),
        };
        expected.push(
            expected[robot.link(&joint.parent).unwrap()] * joint.origin.to_homogeneous() * motion,
        );
    }
    for (found, expected) in robot.link_poses(&values).unwrap().iter().zip(expected) {
        assert!((found.to_homogeneous() - expected).amax() < 1e-13);
    }
}

#[test]
fn collisions_and_clearance_agree_with_every_pair_in_turn() {
    let (mut random, mut query, mut colliding) = (Random::new(2), RobotQuery::new(), 0);
    for _ in 0..12 {
        let robot = random_robot(&mut random);
        for _ in 0..3 {
            let values = robot.random_values(&mut random);
            let all = distances(&robot, &values);
            let touching = robot.pairs().iter().zip(&all).filter(|(_, distance)| **distance == 0.0);
            let touching: Vec<[usize; 2]> = touching.map(|(&pair, _)| pair).collect();
            assert_eq!(query.collisions(&robot, &values).unwrap(), touching);
            assert_eq!(query.collision(&robot, &values).unwrap(), touching.first().copied());
            let nearest = query.clearance(&robot, &values).unwrap().unwrap();
            let own = robot.pairs().iter().position(|&pair| pair == nearest.links).unwrap();
            for found in
                [nearest.distance, all[own], (nearest.points[0] - nearest.points[1]).norm()]
            {
                assert_close(found, brute::least(all.clone()), 1e-12);
            }
            colliding += usize::from(!touching.is_empty());
        }
    }
    assert!((4..32).contains(&colliding), "{colliding}");
}

#[test]
fn the_gradient_agrees_with_finite_differences() {
    let (mut random, mut query, mut slopes) = (Random::new(3), RobotQuery::new(), 0);
    for _ in 0..40 {
        let robot = any_robot(&mut random);
        let values = any_values(&robot, &mut random);
        let nearest = query.clearance(&robot, &values).unwrap().unwrap();
        for (joint, slope) in
            query.gradient(&robot, &values, &nearest).unwrap().to_vec().into_iter().enumerate()
        {
            let [below, above] = [-1e-6, 1e-6].map(|step| {
                let mut moved = values.clone();
                moved[joint] += step;
                query.clearance(&robot, &moved).unwrap().unwrap().distance
            });
            assert_close(slope, (above - below) / 2e-6, 1e-5);
            slopes += usize::from(slope != 0.0);
        }
    }
    assert!(slopes > 10, "{slopes}");
}

#[test]
fn the_signed_gradient_agrees_with_finite_differences_in_a_collision() {
    let tilted = Pose::new(Vector::new(0.9, 0.1, 0.0), Vector::new(0.2, 0.3, 0.4));
    let robot = ball_and_box(JointKind::Revolute, Vector::new(0.6, 0.8, 1.0), tilted);
    let mut query = RobotQuery::new();
    for angle in [-0.1, 0.0, 0.3] {
        let [below, found, above] = [-1e-5, 0.0, 1e-5]
            .map(|step| query.signed_clearance(&robot, &[angle + step]).unwrap().unwrap());
        let inside = tilted.inverse_transform_point(&[angle.cos(), angle.sin(), 0.0].into());
        assert_close(
            found.distance,
            (inside.coords.abs() - Vector::new(0.3, 0.4, 0.5)).max() - 0.001,
            1e-9,
        );
        assert!(found.distance < -0.01);
        assert_close(
            query.gradient(&robot, &[angle], &found).unwrap()[0],
            (above.distance - below.distance) / 2e-5,
            1e-5,
        );
    }
}

#[test]
fn paths_agree_with_dense_sampling() {
    let (mut random, mut query, mut seen) = (Random::new(4), RobotQuery::new(), [0; 2]);
    for trial in 0..60 {
        let (robot, margin) = (any_robot(&mut random), [0.0, 0.03][trial % 2]);
        let [from, to] = [(); 2].map(|()| any_values(&robot, &mut random));
        let verdict = query.path(&robot, &from, &to, margin).unwrap();
        let mut clearance = |fraction| {
            query
                .clearance(&robot, &between(&robot, &from, &to, fraction))
                .unwrap()
                .unwrap()
                .distance
        };
        let end = match verdict {
            PathVerdict::Clear => 1.0,
            PathVerdict::Breached(breach) if breach.fraction == 0.0 => {
                assert!(clearance(0.0) <= margin);
                continue;
            }
            PathVerdict::Breached(breach) => {
                assert_close(clearance(breach.fraction), margin, 1e-6);
                breach.fraction - 1e-5
            }
            other => panic!("trial {trial}: {other:?}"),
        };
        assert!(
            (0..=100).all(|step| clearance(end * f64::from(step) / 100.0) > margin),
            "trial {trial}"
        );
        seen[usize::from(verdict.is_clear())] += 1;
    }
    assert!(seen.iter().all(|&count| count >= 3), "{seen:?}");
}

/// A ball of radius 0.001 that one joint moves, starting from (1, 0, 0), and a box.
fn ball_and_box(kind: JointKind, size: Vector, place: Pose) -> Robot {
    let ball = Link::new("ball")
        .with_shape(Model::sphere(0.001).unwrap(), Pose::translation(1.0, 0.0, 0.0));
    let joint = Joint::new("joint", kind, "base", "ball").with_axis(Vector::z());
    let mut robot = Robot::new("ball", vec![Link::new("base"), ball], vec![joint]).unwrap();
    robot
        .add_obstacles([Link::new("box").with_shape(Model::cuboid(size).unwrap(), place)])
        .unwrap();
    robot
}

#[test]
fn a_thin_plate_between_two_free_rows_is_found_where_it_is() {
    let robot = ball_and_box(
        JointKind::Continuous,
        Vector::new(0.2, 1e-5, 0.2),
        Pose::translation(1.0, 0.0, 0.0),
    );
    let mut query = RobotQuery::new();
    // The second motion ends where it began.
    for (to, margin) in [(2.0, 0.0), (std::f64::consts::TAU - 1.0, 0.0), (2.0, 0.1)] {
        assert_eq!([-1.0, to].map(|angle| query.collision(&robot, &[angle]).unwrap()), [None; 2]);
        let Ok(PathVerdict::Breached(breach)) = query.path(&robot, &[-1.0], &[to], margin) else {
            panic!()
        };
        assert_close(breach.fraction * (to + 1.0) - 1.0, -f64::asin(0.001005 + margin), 1e-8);
    }
    assert!(query.path(&robot, &[0.002], &[6.27], 0.0).unwrap().is_clear());
}

#[test]
fn a_slide_along_the_margin_itself_is_unproven() {
    let robot = ball_and_box(
        JointKind::Prismatic,
        Vector::new(1.0, 1.0, 4.0),
        Pose::translation(2.0, 0.0, 0.0),
    );
    let verdict = |margin| RobotQuery::new().path(&robot, &[0.0], &[1.0], margin).unwrap();
    assert!(verdict(0.498).is_clear());
    assert!(matches!(verdict(0.499 - 1e-13), PathVerdict::Unproven(_)));
    assert!(matches!(verdict(0.5), PathVerdict::Breached(breach) if breach.fraction == 0.0));
}

#[test]
fn no_verdict_lies_beyond_a_doubt() {
    // The ball runs 1e-13 from the box all the way, and meets a post at three quarters of it.
    let place = Pose::translation(1.501 + 1e-13, 0.0, 0.0);
    let mut robot = ball_and_box(JointKind::Prismatic, Vector::new(1.0, 1.0, 4.0), place);
    let post = Pose::translation(0.95, 0.0, 0.8);
    robot
        .add_obstacles([Link::new("post").with_shape(Model::sphere(0.07).unwrap(), post)])
        .unwrap();
    let verdict = RobotQuery::new().path(&robot, &[0.0], &[1.0], 0.0).unwrap();
    assert!(
        matches!(verdict, PathVerdict::Unproven(doubt) if doubt.fraction < 1e-9),
        "{verdict:?}"
    );
}

#[test]
fn a_ball_joint_sweeps_the_short_way_through_a_thin_plate() {
    let (size, place) = (Vector::new(0.2, 1e-5, 0.2), Pose::translation(1.0, 0.0, 0.0));
    let robot = ball_and_box(JointKind::Spherical, size, place);
    let turned = |angle: f64, length: f64| {
        [0.0, 0.0, (angle / 2.0).sin(), (angle / 2.0).cos()].map(|it| it * length)
    };
    let path = |to: [f64; 4]| RobotQuery::new().path(&robot, &turned(-1.0, 1.0), &to, 0.0).unwrap();
    for length in [1.0, -1.0, 7.0] {
        let breach = path(turned(2.0, length)).breach().unwrap();
        assert_close(breach.fraction * 3.0 - 1.0, -f64::asin(0.001005), 1e-8);
        assert!(path(turned(2.2, length)).is_clear());
    }
}

#[test]
fn the_signed_gradient_weighs_every_contact_of_an_overlap() {
    // The inner corner of the L is at x = 2 and y = 2. Each shape is in both of its walls.
    let dumbbell = Model::capsule(0.1, 0.5).unwrap();
    let across = Pose::rotation(Vector::new(1.0, 1.0, 0.0).normalize() * 1.5);
    for (model, pose, centre) in
        [(Model::sphere(0.25).unwrap(), Pose::identity(), 2.2), (dumbbell, across, 2.24)]
    {
        let links = vec![Link::new("base"), Link::new("body").with_shape(model, pose)];
        let joint = Joint::new("free", JointKind::Floating, "base", "body");
        let mut robot = Robot::new("r", links, vec![joint]).unwrap();
        let corner = Model::new(&shapes::case("ell.obj"));
        robot.add_obstacles([Link::new("corner").with_shape(corner, Pose::identity())]).unwrap();
        let (values, mut query) =
            ([centre, centre - 0.02, 1.0, 0.02, 0.01, 0.06, 1.0], RobotQuery::new());
        let found = query.signed_clearance(&robot, &values).unwrap().unwrap();
        let slopes = query.gradient(&robot, &values, &found).unwrap().to_vec();
        assert!(found.distance < -0.01 && slopes[0] > 0.1 && slopes[1] > 0.1, "{found:?}");
        for (at, slope) in slopes.into_iter().enumerate() {
            let [below, above] = [-1e-4, 1e-4].map(|step| {
                let mut moved = values;
                moved[at] += step;
                query.signed_clearance(&robot, &moved).unwrap().unwrap().distance
            });
            assert_close(slope, (above - below) / 2e-4, 1e-3);
        }
    }
}

#[test]
fn a_locked_joint_is_where_its_values_would_put_it() {
    let mut random = Random::new(7);
    for _ in 0..10 {
        let mut robot = any_robot(&mut random);
        let part =
            Link::new("part").with_shape(random_shape(&mut random), shapes::pose(&mut random, 1.0));
        let (place, holder) = (part.shapes[0].pose, robot.link("l7").unwrap());
        robot.attach("l7", part).unwrap();
        let mut values = any_values(&robot, &mut random);
        let (poses, pairs) = (robot.link_poses(&values).unwrap(), robot.pairs().to_vec());
        let is_same = |a: &Pose, b: &Pose| (a.to_homogeneous() - b.to_homogeneous()).amax() < 1e-12;
        assert!(is_same(&poses[poses.len() - 1], &(poses[holder] * place)));
        for joint in robot.independent_joints().cloned().collect::<Vec<_>>() {
            let own: Vec<f64> = values.drain(..joint.variables().len()).collect();
            robot.lock(&joint.name, &own).unwrap();
            assert!(
                robot.link_poses(&values).unwrap().iter().zip(&poses).all(|(a, b)| is_same(a, b))
            );
        }
        assert_eq!((robot.variables().len(), robot.pairs()), (0, &pairs[..]));
    }
}

#[test]
fn warm_queries_allocate_nothing() {
    let mut random = Random::new(5);
    let (robot, mut query) = (any_robot(&mut random), RobotQuery::new());
    let rows: Vec<_> = (0..8).map(|_| robot.random_values(&mut random)).collect();
    let mut pass = || {
        for ends in rows.windows(2) {
            query.collision(&robot, &ends[0]).unwrap();
            query.collisions(&robot, &ends[0]).unwrap();
            let nearest = query.clearance(&robot, &ends[0]).unwrap().unwrap();
            query.gradient(&robot, &ends[0], &nearest).unwrap();
            query.path(&robot, &ends[0], &ends[1], 0.0).unwrap();
        }
    };
    pass();
    assert_eq!(allocation_counter::measure(pass).count_total, 0);
}

#[test]
fn values_that_put_a_robot_nowhere_are_refused() {
    let (mut robot, mut query) = (random_robot(&mut Random::new(6)), RobotQuery::new());
    assert_eq!(query.collision(&robot, &[0.0, f64::NAN, 0.0, 0.0]), Err(BadJoints::Value(1)));
    assert_eq!(
        query.path(&robot, &[0.0; 4], &[0.0, 0.0, 0.0, f64::INFINITY], 0.0),
        Err(BadJoints::Value(3))
    );
    assert!(matches!(
        query.clearance(&robot, &[0.0]),
        Err(BadJoints::Count { expected: 4, given: 1, .. })
    ));
    for margin in [f64::NAN, -0.1] {
        assert_eq!(query.path(&robot, &[0.0; 4], &[0.0; 4], margin), Err(BadJoints::Margin));
    }
    let nowhere = Pose::translation(0.0, f64::NAN, 0.0);
    let lost = || Link::new("lost").with_shape(Model::sphere(1.0).unwrap(), nowhere);
    assert!(robot.set_base(nowhere).is_err() && robot.lock("j0", &[f64::NAN]).is_err());
    assert!(robot.add_obstacles([lost()]).is_err() && robot.attach("l1", lost()).is_err());
    let bare = Robot::new("bare", vec![Link::new("base")], Vec::new()).unwrap();
    assert_eq!(query.collision(&bare, &[]), Err(BadJoints::NothingTested));
    assert_eq!(query.path(&bare, &[], &[], 0.0), Err(BadJoints::NothingTested));
}
