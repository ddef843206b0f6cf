//! Quick proofs of moves, plans and a world that changes, against sampling and robots that are built anew.

use hullwright::robot::{Margins, PathEnd, PlanFailure, PlanOptions};
use hullwright::{Joint, JointKind, Link, Model, Point, Pose, Random, Robot, RobotQuery, Vector};

use crate::robots::{any_robot, any_values, between, distances, random_shape};
use crate::support::program::Sandbox;
use crate::support::{assert_close, brute, shapes};

fn body(name: &str, model: Model, at: [f64; 3]) -> Link {
    Link::new(name).with_shape(model, Pose::from(Vector::from(at)))
}

fn block(name: &str, size: [f64; 3], at: [f64; 3]) -> Link {
    body(name, Model::cuboid(size.into()).unwrap(), at)
}

/// A unit cube that slides along x and z, each within 4 of the origin.
fn gantry(obstacles: impl IntoIterator<Item = Link>) -> Robot {
    let slide = |name, parent, child, axis| {
        Joint::new(name, JointKind::Prismatic, parent, child)
            .with_axis(axis)
            .with_limits(Some([-4.0, 4.0]))
    };
    let links = vec![Link::new("base"), Link::new("bridge"), block("cube", [1.0; 3], [0.0; 3])];
    let joints =
        vec![slide("x", "base", "bridge", Vector::x()), slide("z", "bridge", "cube", Vector::z())];
    let mut robot = Robot::new("gantry", links, joints).unwrap();
    robot.add_obstacles(obstacles).unwrap();
    robot
}

#[test]
fn a_move_is_clear_just_up_to_its_least_sampled_clearance() {
    let (mut random, mut query, mut tried) = (Random::new(1), RobotQuery::new(), 0);
    for trial in 0..300 {
        let mut robot = any_robot(&mut random);
        let points = Vec::from_iter((0..30).map(|_| (shapes::offset(&mut random) * 3.0).into()));
        robot
            .add_obstacles([body("cloud", Model::points(&points, 0.02).unwrap(), [0.0; 3])])
            .unwrap();
        let [from, far] = [(); 2].map(|()| any_values(&robot, &mut random));
        let to = between(&robot, &from, &far, [1.0, 0.2][trial % 2]);
        if !query.path_is_clear(&robot, &from, &to, 0.0).unwrap() {
            assert!(!query.path(&robot, &from, &to, 0.0).unwrap().is_clear());
            continue;
        }
        let at = |step: u32| between(&robot, &from, &to, f64::from(step) / 400.0);
        let least = brute::least(
            (0..=400).map(|step| query.clearance(&robot, &at(step)).unwrap().unwrap().distance),
        );
        assert!(
            least > 0.0 && !query.path_is_clear(&robot, &from, &to, least * (1.0 + 1e-6)).unwrap(),
            "trial {trial}"
        );
        assert!(
            least < 0.02 || query.path_is_clear(&robot, &from, &to, least - 0.02).unwrap(),
            "trial {trial}"
        );
        tried += 1;
    }
    assert!(tried > 30, "{tried}");
}

#[test]
fn a_part_leaves_and_slides_along_its_table_but_does_not_sink() {
    let robot = gantry([
        block("table", [9.0, 9.0, 1.0], [0.0, 0.0, -1.0]),
        block("post", [0.1, 1.0, 1.0], [3.0, 0.0, 0.0]),
    ]);
    let (mut query, margins) = (RobotQuery::new(), Margins::from(0.1).with_touch(1e-3));
    assert!(!query.path_is_clear(&robot, &[0.0, 0.0], &[0.0, 1.0], 0.0).unwrap());
    for (from, to, is_clear) in [
        ([0.0, 0.0], [0.0, 1.0], true),
        ([0.0, 1.0], [1.0, -5e-4], true),
        ([0.0, 0.0], [2.0, 0.0], true),
        ([0.0, 0.0], [2.4, 0.0], false),
        ([0.0, 0.0], [1.0, -2e-3], false),
        ([0.0, 0.0], [0.0, -2.0], false),
        ([0.0, -2e-3], [0.0, 1.0], false),
    ] {
        assert_eq!(
            query.path_is_clear(&robot, &from, &to, margins).unwrap(),
            is_clear,
            "{from:?} {to:?}"
        );
        assert_eq!(query.path(&robot, &from, &to, margins).unwrap().is_clear(), is_clear);
    }
    let path = query
        .plan(&robot, &[0.0, 0.0], &[4.0, 0.0], &PlanOptions::default().with_margins(margins))
        .unwrap();
    assert!(path[1..path.len() - 1].iter().all(|values| values[1] >= 0.1));
}

#[test]
fn a_touch_waives_the_margin_only_until_the_two_have_parted() {
    let floor = (-20..=50).map(|step| Point::new(0.1 * f64::from(step), 0.0, -0.6));
    let scan =
        Model::points(&Vec::from_iter(floor.chain([Point::new(3.0, 0.0, 1.0)])), 0.1).unwrap();
    let (robot, mut query) = (gantry([body("scan", scan, [0.0; 3])]), RobotQuery::new());
    let margins = Margins::from(0.2).with_touch(1e-3);
    // On these lines, the cube's lower front edge passes the raised ball at about 0.1 and 0.35.
    for (end, is_clear) in [([4.0, 2.8], false), ([4.0, 3.35], true)] {
        for [from, to] in [[[0.0; 2], end], [end, [0.0; 2]]] {
            assert_eq!(query.path_is_clear(&robot, &from, &to, margins).unwrap(), is_clear);
            let breach = query.path(&robot, &from, &to, margins).unwrap().breach();
            assert!(breach.map_or(is_clear, |it| (it.clearance.distance - 0.2).abs() < 1e-5));
        }
    }
}

#[test]
fn the_bases_of_a_cell_are_tested_against_each_other() {
    let post = Robot::new("post", vec![block("foot", [1.0; 3], [0.0; 3])], Vec::new()).unwrap();
    let cell = Robot::cell(&[("a", &post), ("b", &post)]).unwrap();
    assert_eq!(RobotQuery::new().collision(&cell, &[]).unwrap(), Some([1, 2]));
}

#[test]
fn a_plan_goes_over_a_wall_or_says_why_it_cannot() {
    let (robot, mut query) =
        (gantry([block("wall", [0.01, 9.0, 12.0], [0.0, 0.0, -4.0])]), RobotQuery::new());
    let (start, goal) = ([-3.0, 0.0], [4.0 + 1e-7, 0.0]);
    // The cube's centre must pass over the corners of the wall, grown by half of the cube.
    let shortest = f64::hypot(2.495, 2.5) + 1.01 + f64::hypot(3.495, 2.5);
    for seed in 0..20 {
        let options = PlanOptions::default().with_seed(seed);
        let path = query.plan(&robot, &start, &goal, &options).unwrap();
        assert_eq!(path, RobotQuery::new().plan(&robot, &start, &goal, &options).unwrap());
        assert_eq!([&path[0], &path[path.len() - 1]], [&start, &goal]);
        let length: f64 =
            path.windows(2).map(|it| (it[0][0] - it[1][0]).hypot(it[0][1] - it[1][1])).sum();
        assert!((shortest..1.2 * shortest).contains(&length), "{length}");
    }
    let mut failure = |goal: [f64; 2], margin: f64| {
        let options = PlanOptions::default().with_margins(margin.into()).with_budget(500);
        query.plan(&robot, &start, &goal, &options).unwrap_err()
    };
    assert_eq!(failure(goal, 1.6), PlanFailure::OutOfBudget(500));
    assert_eq!(failure([4.1, 0.0], 0.0), PlanFailure::PastLimits(PathEnd::Goal, "x".into()));
    assert_eq!(failure([0.2, 0.0], 0.0).to_string(), "at the goal, cube and wall collide");
}

#[test]
fn plans_of_any_joints_keep_their_margin_at_every_sample() {
    let (mut random, mut query, mut bent) = (Random::new(2), RobotQuery::new(), 0);
    for _ in 0..150 {
        let robot = any_robot(&mut random);
        let [start, goal] = [(); 2].map(|()| any_values(&robot, &mut random));
        let options = PlanOptions::default().with_margins(0.01.into()).with_budget(300);
        let Ok(path) = query.plan(&robot, &start, &goal, &options) else { continue };
        for (ends, step) in path.windows(2).flat_map(|ends| (0..=30).map(move |step| (ends, step)))
        {
            let values = between(&robot, &ends[0], &ends[1], f64::from(step) / 30.0);
            assert!(query.clearance(&robot, &values).unwrap().unwrap().distance >= 0.01);
        }
        bent += usize::from(path.len() > 2);
    }
    assert!(bent > 5, "{bent}");
}

#[test]
fn a_world_that_has_changed_agrees_with_every_pair_in_turn() {
    let (mut random, mut query) = (Random::new(3), RobotQuery::new());
    let mut robot = any_robot(&mut random);
    robot.ignore([["wall", "l3"]]).unwrap();
    for _ in 0..300 {
        let (name, values) = (format!("thing{}", random.below(8)), any_values(&robot, &mut random));
        let (pose, holder) = (shapes::pose(&mut random, 1.5), format!("l{}", random.below(8)));
        match (robot.link(&name), random.below(3)) {
            (Err(_), _) => robot
                .add_obstacles([Link::new(&name).with_shape(random_shape(&mut random), pose)])
                .unwrap(),
            (_, 0) => drop(robot.remove(&name).unwrap()),
            (_, 1) => robot.move_body(&name, pose).unwrap(),
            (Ok(link), _) => {
                let before = robot.link_poses(&values).unwrap()[link];
                robot
                    .release(&name, &values)
                    .or_else(|_| robot.pick_up(&holder, &name, &values))
                    .unwrap();
                let after = robot.link_poses(&values).unwrap()[robot.link(&name).unwrap()];
                assert!((before.to_homogeneous() - after.to_homogeneous()).amax() < 1e-12);
            }
        }
        let against = |name: &str| {
            robot
                .pairs()
                .iter()
                .filter(|&&pair| {
                    robot.names_of(pair).contains(&name) && pair.iter().any(|&it| it < 8)
                })
                .count()
        };
        assert_eq!(against("wall"), 7);
        let all = robot.pairs().iter().zip(distances(&robot, &values));
        let expected = Vec::from_iter(all.filter(|(_, distance)| *distance <= 0.4));
        let found = query.pairs_within(&robot, &values, 0.4, false).unwrap();
        assert!(found.iter().map(|it| &it.links).eq(expected.iter().map(|it| it.0)));
        found
            .iter()
            .zip(expected)
            .for_each(|(near, (_, distance))| assert_close(near.distance, distance, 1e-12));
    }
}

#[test]
fn jacobians_agree_with_finite_differences() {
    let mut random = Random::new(4);
    for _ in 0..10 {
        let robot = any_robot(&mut random);
        let values = any_values(&robot, &mut random);
        let jacobians = robot.link_jacobians(&values).unwrap();
        for column in 0..values.len() {
            let [below, above] = [-1e-6, 1e-6].map(|step| {
                let mut moved = values.clone();
                moved[column] += step;
                robot.link_poses(&moved).unwrap()
            });
            for ((below, above), jacobian) in below.iter().zip(above).zip(&jacobians) {
                let turn = above.rotation * below.rotation.inverse();
                let change = [
                    above.translation.vector - below.translation.vector,
                    turn.imag() * 2.0 * turn.w.signum(),
                ];
                change
                    .iter()
                    .flatten()
                    .zip(&jacobian.column(column))
                    .for_each(|(change, rate)| assert_close(*rate, change / 2e-6, 1e-7));
            }
        }
    }
}

#[test]
fn two_robots_in_a_cell_pass_each_other() {
    let (left, mut right) = (gantry([]), gantry([]));
    right.set_base(Pose::translation(1.0, 0.0, 0.0)).unwrap();
    let (cell, mut query) =
        (Robot::cell(&[("left", &left), ("right", &right)]).unwrap(), RobotQuery::new());
    assert!(
        cell.variables().iter().map(|it| &*it.name).eq(["left/x", "left/z", "right/x", "right/z"])
    );
    let (start, goal) = ([-2.0, 0.0, 2.0, 0.0], [2.0, 0.0, -2.0, 0.0]);
    assert_close(
        query.path(&cell, &start, &goal, 0.0).unwrap().breach().unwrap().fraction,
        0.5,
        1e-6,
    );
    let path = query.plan(&cell, &start, &goal, &PlanOptions::default()).unwrap();
    assert!(path.iter().any(|values| (values[1] - values[3]).abs() > 1.0));
}

#[test]
fn the_command_writes_a_path_that_the_others_read() {
    let sandbox = Sandbox::new();
    let arm = concat!(env!("CARGO_MANIFEST_DIR"), "/models/arm");
    for name in ["arm.urdf", "arm.srdf", "cell.csv", "finger.obj"] {
        sandbox.write(name, std::fs::read(format!("{arm}/{name}")).unwrap());
    }
    sandbox.write("package.xml", "<package><name>arm</name></package>");
    sandbox.write("ends.csv", "turn,shoulder,elbow,pitch,roll,grip\n-34,34,74,68,0,0.03\n34,34,74,68,0,0.03\n0,0,0,0,0,0.03");
    let robot = "arm.urdf --srdf arm.srdf --obstacles cell.csv --margin 0.02 --self-margin 0.001";
    sandbox.run(&format!("robot plan {robot} --joints ends.csv --degrees -o found.csv"));
    assert!(
        sandbox.run(&format!("robot path {robot} --joints found.csv --check")).lines().count() > 3
    );
    sandbox.refuses(&format!("robot path {robot} --joints found.csv --degrees"), &["rad"]);
    sandbox.refuses(
        &format!("robot plan {robot} --joints ends.csv --degrees --budget 0"),
        &["from row 0 to row 1", "--budget"],
    );
}
