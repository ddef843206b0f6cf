//! Proving that a motion keeps its distance, between its ends as well as at them.
//!
//! After Schwarzer, Saha and Latombe: the joints between two shapes bound how fast their distance can
//! change, so a pair that has room to spare stays clear for a known while. Here each pair advances
//! by that while instead of bisecting, and the pair that is furthest behind goes first, so the first
//! breach found is the earliest.
//!
//! A step that is longer than what was proven leaves an *unproven* stretch. A pair that closes in
//! on its margin is unproven for its last few steps, and then shows the breach. Any other unproven
//! stretch is the verdict, so that no verdict lies beyond one.

use super::motion::Sweep;
use super::{BadJoints, Clearance, MountedShape, Robot, RobotQuery};
use crate::geom::Point;
use crate::geom::heap::MinHeap;
use crate::geom::tolerance::PLANE_ROUNDING;
use crate::workers::checkpoint;

/// No step moves a pair less than this share of the smaller shape's radius. Without a least step,
/// a pair would close in on its margin for ever.
const RESOLUTION: f64 = 1e-6;
/// No step is shorter than this share of the motion.
const SHORTEST_STEP: f64 = 1e-12;
/// A pair that slides along just outside its margin is given up after this many steps.
const MOST_STEPS: u32 = 1_000_000;
/// Once a pair cannot be proven, it has this many steps left to show a breach.
const UNPROVEN_STEPS: u32 = 10_000;
/// An unproven pair has moved away again once its spare distance covers this many of its least
/// steps.
const RECOVERED: f64 = 4.0;
/// A step by the boxes alone is taken if it covers this share of the motion.
const LONG_STEP: f64 = 1.0 / 64.0;

/// A place along a motion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breach {
    /// How far along the motion the place is, from 0 to 1.
    pub fraction: f64,
    /// The pair at fault, and its distance there.
    pub clearance: Clearance,
}

/// Whether a motion keeps its margin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PathVerdict {
    /// It is proven that no pair ever touches or comes nearer than the margin.
    Clear,
    /// A pair touches or comes nearer than the margin here. Before this none does, unless by less
    /// than a millionth of a shape's radius.
    Breached(Breach),
    /// The motion is proven up to here, where a pair runs too near the margin to rule a breach out.
    Unproven(Breach),
}

impl PathVerdict {
    /// What tables call the verdict: `clear`, `breached` or `unproven`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Clear => "clear",
            Self::Breached(_) => "breached",
            Self::Unproven(_) => "unproven",
        }
    }

    /// Where the motion is first not proven clear.
    pub fn breach(&self) -> Option<Breach> {
        match *self {
            Self::Clear => None,
            Self::Breached(breach) | Self::Unproven(breach) => Some(breach),
        }
    }

    /// Whether the motion is proven safe.
    pub fn is_clear(&self) -> bool {
        *self == Self::Clear
    }
}

/// How far one pair has come.
#[derive(Clone, Copy, Debug)]
struct PairProgress {
    /// The most that the pair's distance can change over the whole motion.
    speed: f64,
    /// The pair is clear from its last step up to this fraction of the motion.
    proven: f64,
    steps_left: u32,
    is_unproven: bool,
}

/// The buffers that proving a path reuses.
#[derive(Clone, Debug, Default)]
pub(super) struct PathMemory {
    /// A row for each shape, with an entry for each depth in its chain of joints. The entry is the
    /// farthest that the joints from that depth on can move a point of the shape.
    lengths: Vec<f64>,
    width: usize,
    /// The tests that are not finished, by the fraction at which to look at each next.
    pending: MinHeap<u32, PairProgress>,
    values: Vec<f64>,
}

impl PathMemory {
    fn measure(&mut self, robot: &Robot, ends: [&[f64]; 2]) {
        let depths = robot.kinematics.motions.iter().map(|motion| motion.depth + 1);
        self.width = depths.max().unwrap_or(0) + 1;
        self.lengths.clear();
        self.lengths.resize(self.width * robot.shapes.len(), 0.0);
        for (shape, row) in robot.shapes.iter().zip(self.lengths.chunks_mut(self.width)) {
            measure_shape(robot, shape, ends, row);
        }
    }

    /// Joints that carry both shapes do not change their distance.
    fn speed(&self, robot: &Robot, shapes: [u32; 2]) -> f64 {
        let shared =
            robot.kinematics.shared_depth(shapes.map(|at| robot.shapes[at as usize].frame));
        let [a, b] = shapes.map(|shape| self.lengths[shape as usize * self.width + shared]);
        (a + b) * (1.0 + PLANE_ROUNDING)
    }
}

/// Goes up the chain with a ball that holds the shape wherever the joints below can put it. A turn
/// moves no point faster than the ball's far side.
fn measure_shape(robot: &Robot, shape: &MountedShape, ends: [&[f64]; 2], lengths: &mut [f64]) {
    let (mut centre, mut radius, mut length) = (shape.envelope.centre, shape.envelope.radius, 0.0);
    for (_, motion) in robot.kinematics.chain(shape.frame) {
        let Sweep { axis, extent: change, middle } = motion.sweep(ends);
        if let Some(axis) = axis {
            let on_axis = axis * axis.dot(&centre.coords);
            let arm = (centre.coords - on_axis).norm();
            length += change * (arm + radius);
            // The arc of its centre lies within half its length of its middle, and within `arm` of the axis.
            if change > 2.0 {
                centre = Point::from(on_axis);
            }
            radius += arm * (change / 2.0).min(1.0);
        } else {
            (length, radius) = (length + change, radius + change / 2.0);
        }
        centre = middle * centre;
        lengths[motion.depth] = length;
    }
}

impl RobotQuery {
    /// Whether every pair stays apart, and at least `margin` apart, as the joints move at steady
    /// rates from one set of values to another. An angle turns by the whole difference, and a
    /// quaternion the short way round, about one axis.
    pub fn path(
        &mut self,
        robot: &Robot,
        from: &[f64],
        to: &[f64],
        margin: f64,
    ) -> Result<PathVerdict, BadJoints> {
        [from, to].iter().try_for_each(|values| robot.check_question(values))?;
        if margin.is_nan() || margin < 0.0 {
            return Err(BadJoints::Margin);
        }
        self.start(robot, [from, to], margin);
        let (mut now, mut unproven) = (0.0, None);
        while let Some((fraction, test, state)) = self.path_memory.pending.pop() {
            checkpoint();
            if fraction != now {
                robot.kinematics.interpolate([from, to], fraction, &mut self.path_memory.values);
                self.configuration.set(robot, &self.path_memory.values);
                now = fraction;
            }
            let (shapes, PairProgress { speed, proven, mut steps_left, mut is_unproven }) =
                (robot.tests[test as usize], state);
            let Some(spare_distance) =
                self.spare_distance(robot, shapes, margin, speed * LONG_STEP.min(1.0 - now))
            else {
                return Ok(PathVerdict::Breached(self.breach(robot, shapes, now)));
            };
            if speed == 0.0 {
                continue;
            }
            // The spare distance covers the time before this step as well as that after it.
            let cover = spare_distance / speed;
            let [a, b] = self.configuration.envelopes(shapes);
            let least = (RESOLUTION * a.radius.min(b.radius) / speed).max(SHORTEST_STEP);
            if now - cover > proven || steps_left == 0 {
                unproven = unproven.or_else(|| Some(self.breach(robot, shapes, proven.min(now))));
                (steps_left, is_unproven) = (steps_left.min(UNPROVEN_STEPS), true);
            }
            if is_unproven && (steps_left == 0 || cover > RECOVERED * least) {
                break;
            }
            if now < 1.0 && now + cover <= 1.0 {
                let state = PairProgress {
                    speed,
                    proven: now + cover,
                    steps_left: steps_left - 1,
                    is_unproven,
                };
                self.path_memory.pending.push((now + cover.max(least)).min(1.0), test, state);
            }
        }
        Ok(unproven.map_or(PathVerdict::Clear, PathVerdict::Unproven))
    }

    /// Queues the pairs whose balls could come within the margin.
    fn start(&mut self, robot: &Robot, ends: [&[f64]; 2], margin: f64) {
        self.path_memory.measure(robot, ends);
        self.path_memory.pending.clear();
        self.configuration.set(robot, ends[0]);
        for (&shapes, test) in robot.tests.iter().zip(0..) {
            let ([a, b], speed) =
                (self.configuration.envelopes(shapes), self.path_memory.speed(robot, shapes));
            if a.may_reach(b, margin + speed) {
                let state =
                    PairProgress { speed, proven: 0.0, steps_left: MOST_STEPS, is_unproven: false };
                self.path_memory.pending.push(0.0, test, state);
            }
        }
    }

    /// A lower bound on how far a pair is outside its margin, or None in a breach. The envelopes
    /// answer if they show more than `enough`. Otherwise a query finds at least half of the true
    /// amount.
    fn spare_distance(
        &mut self,
        robot: &Robot,
        shapes: [u32; 2],
        margin: f64,
        enough: f64,
    ) -> Option<f64> {
        let [one, other] = self.configuration.envelopes(shapes);
        // Rounding in the kinematics puts each shape a little off its true path.
        let rounding = PLANE_ROUNDING
            * (one.centre.coords.amax() + other.centre.coords.amax() + one.radius + other.radius);
        let by_envelopes = one.ball_gap(other).max(one.box_gap(other)) - margin - rounding;
        if by_envelopes > enough {
            return Some(by_envelopes);
        }
        let [a, b] = self.configuration.posed(robot, shapes);
        let mut near = self.query.approximate_distance(a, b, 0.0, 0.25);
        if near.lower_bound - margin < 0.5 * (near.distance - margin) || near.lower_bound < margin {
            near = self.query.distance(a, b);
        }
        (near.distance > 0.0 && near.distance >= margin)
            .then(|| (near.lower_bound - margin - rounding).max(0.0))
    }

    fn breach(&mut self, robot: &Robot, shapes: [u32; 2], fraction: f64) -> Breach {
        let [a, b] = self.configuration.posed(robot, shapes);
        Breach { fraction, clearance: robot.clearance_of(shapes, &self.query.distance(a, b)) }
    }
}
