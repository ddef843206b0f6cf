//! The inner steps of a motion query, against values that are known in closed form.

use std::f64::consts::{FRAC_PI_2, PI};

use super::advance::{AdvanceState, Stop};
use super::pair_motion::{Ball, PairMotion, time_to_fall};
use super::queue::EventQueue;
use super::radial::RadialRanges;
use crate::geom::{Point, Pose, Vector};
use crate::mesh::FaceId;
use crate::model::{Model, Slot};
use crate::query::Work;

fn ball() -> Model {
    Model::sphere(0.5).unwrap()
}

/// The pose at `x` along the x axis, turned by `angle` about z.
fn pose(x: f64, angle: f64) -> Pose {
    Pose::new(Vector::x() * x, Vector::z() * angle)
}

#[track_caller]
fn assert_just_before(time: f64, exact: f64) {
    assert!(exact - 1e-8 < time && time <= exact, "{time} for {exact}");
}

#[test]
fn a_fall_ends_just_before_the_root_of_its_parabola() {
    assert_just_before(time_to_fall(1.0, -2.0, 0.0), 0.5);
    assert_just_before(time_to_fall(1.0, 0.0, 2.0), 1.0);
    assert_just_before(time_to_fall(1.0, 1.0, 4.0), 1.0);
    assert_eq!(time_to_fall(1.0, 0.0, 0.0), f64::INFINITY);
    assert_eq!(time_to_fall(0.0, 1.0, 1.0), 0.0);
}

#[test]
fn a_point_moves_at_its_relative_velocity() {
    let (ball, p) = (ball(), Point::new(0.3, -0.2, 0.4));
    let tilted = Pose::new(Vector::new(1.0, 2.0, 0.0), Vector::new(0.5, 0.7, 0.0));
    let [a, b] = [pose(-1.0, 1.0), tilted].map(|end| ball.moving(pose(0.0, 0.2), end));
    let motion = PairMotion::new(a, b, 0.0);
    let place = |time: f64| motion.at(time).pair.b_in_a.apply(&p);
    let measured = (place(0.5 + 1e-5) - place(0.5 - 1e-5)) / 2e-5;
    assert!((motion.at(0.5).velocities[0].velocity_at(&place(0.5)) - measured).norm() < 1e-6);
}

#[test]
fn a_turning_point_is_bounded_before_it_reaches_a_plane() {
    let ball = ball();
    let turning = ball.moving(pose(0.0, 0.0), pose(0.0, FRAC_PI_2));
    let velocity = PairMotion::new((&ball).into(), turning, 0.0).at(0.0).velocities[0];
    let point = Ball::point(Point::new(1.0, 0.0, 0.0));
    // The point reaches the plane x = 0.5 after 60 of its 90 degrees.
    let time = velocity.time_in_front(&Vector::x(), (&Point::origin(), 0.5), [point]);
    assert!((0.6..=2.0 / 3.0).contains(&time), "{time}");
}

#[test]
fn faces_advance_to_a_contact_or_to_the_end() {
    let ball = ball();
    let advance = |y: f64| {
        let passing = ball.moving(Pose::translation(3.0, y, 0.0), Pose::translation(-1.0, y, 0.0));
        let motion = PairMotion::new((&ball).into(), passing, 0.0);
        motion.advance_faces([FaceId(0); 2], [0.0, 1.0], &mut Work::default())
    };
    let AdvanceState::Stopped(Stop { time, contact: Some((_, normal)) }) = advance(0.0) else {
        panic!("the balls meet head on");
    };
    assert_just_before(time, 0.5);
    assert!((normal - Vector::x()).norm() < 1e-12);
    assert!(matches!(advance(2.0), AdvanceState::Until(1.0)));
}

#[test]
fn radial_ranges_depend_on_the_pivot_and_not_on_the_turn() {
    let (ball, mut ranges) = (ball(), RadialRanges::default());
    let motion = |end| {
        PairMotion::new(ball.at(pose(3.0, 0.0)).into(), ball.moving(pose(0.0, 0.0), end), 0.0)
    };
    assert!(!ranges.measure(&motion(pose(4.0, 0.0))));
    for angle in [0.1, 3.0] {
        assert!(ranges.measure(&motion(pose(4.0, angle))));
        assert_just_before(ranges.time_apart([Slot::ROOT; 2]), 0.5);
    }
}

#[test]
fn only_a_half_turn_has_another_way_round() {
    let ball = ball();
    assert!(ball.moving(pose(0.0, 0.0), pose(0.0, 3.0)).other_way_round().is_none());
    let one = ball.moving(pose(0.0, 0.0), pose(0.0, PI));
    let other = one.other_way_round().unwrap();
    let tips = |time| [one, other].map(|way| way.pose_at(time).rotation * Vector::x());
    assert!((tips(0.5)[0] + tips(0.5)[1]).norm() < 1e-12);
    assert!((tips(1.0)[0] - tips(1.0)[1]).norm() < 1e-12);
}

#[test]
fn batches_leave_the_queue_earliest_first_unless_they_are_too_late() {
    let mut queue = EventQueue::default();
    for (node, time) in [(0, 0.6), (1, 1.5), (2, 0.0), (3, 0.3)] {
        let number = queue.add([node; 2], 0b101);
        queue.batch(number).times[..3].copy_from_slice(&[2.0, 0.0, time]);
        queue.enqueue(number, [0.0, 1.0]);
    }
    for node in [2, 3, 0] {
        let number = queue.next().unwrap();
        assert_eq!((queue.batch(number).nodes, queue.batch(number).first), ([node; 2], 2));
    }
    assert_eq!(queue.next(), None);
}
