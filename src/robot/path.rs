//! Proving that a motion keeps its distance, between its ends as well as at them.
//!
//! The quick proof of [`moves`](super::moves) settles most pairs. For the others, this finds the first breach.
//! After Schwarzer, Saha and Latombe: the joints between two shapes bound how fast their distance can
//! change, so a pair that has room to spare stays clear for a known while. Here each pair advances
//! by that while instead of bisecting, and the pair that is furthest behind goes first, so the first
//! breach found is the earliest.
//!
//! A step that is longer than what was proven leaves an *unproven* stretch. A pair that closes in
//! on its margin is unproven for its last few steps, and then shows the breach. Any other unproven
//! stretch is the verdict, so that no verdict lies beyond one.

use super::moves::{Doubt, Move, Unclear};
use super::shapes::Test;
use super::{BadJoints, Clearance, Margins, Robot, RobotQuery};
use crate::geom::Pose;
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

/// The quick proof may seek this many planes for one pair of shapes.
const MOST_PLANES: usize = 100_000;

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
    doubts: Vec<Doubt>,
    /// The doubts that are not settled, by the fraction at which to look at each next.
    pending: MinHeap<u32, PairProgress>,
    values: Vec<f64>,
}

impl<'a> Move<'a> {
    pub fn new(
        robot: &'a Robot,
        ends: [&'a [f64]; 2],
        margins: Margins,
    ) -> Result<Self, BadJoints> {
        ends.iter().try_for_each(|values| robot.check_question(values))?;
        Ok(Self { robot, ends, margins: margins.check()? })
    }
}

impl RobotQuery {
    /// Whether every pair stays apart, and at least its margin apart, as the joints move at steady
    /// rates from one set of values to another. An angle turns by the whole difference, and a
    /// quaternion the short way round, about one axis.
    pub fn path(
        &mut self,
        robot: &Robot,
        from: &[f64],
        to: &[f64],
        margins: impl Into<Margins>,
    ) -> Result<PathVerdict, BadJoints> {
        let way = Move::new(robot, [from, to], margins.into())?;
        self.gather_doubts(&way, false);
        Ok(self.first_breach(&way))
    }

    /// Whether the [path](Self::path) is proven to be clear. It is quicker, as it stops at any breach and does
    /// not look for the first.
    pub fn path_is_clear(
        &mut self,
        robot: &Robot,
        from: &[f64],
        to: &[f64],
        margins: impl Into<Margins>,
    ) -> Result<bool, BadJoints> {
        let way = Move::new(robot, [from, to], margins.into())?;
        Ok(self.gather_doubts(&way, true) && self.first_breach(&way).is_clear())
    }

    /// Lists the pairs that the quick proof leaves. It gives false if it `stops_at_a_breach`, and did.
    fn gather_doubts(&mut self, way: &Move, stops_at_a_breach: bool) -> bool {
        self.path_memory.doubts.clear();
        for number in 0..self.begin_move(way) {
            let doubts = self.doubts(way, number, &mut { MOST_PLANES }).into_iter().flatten();
            if stops_at_a_breach && doubts.clone().any(|it| it.cause == Unclear::Breach) {
                return false;
            }
            self.path_memory.doubts.extend(doubts);
        }
        true
    }

    fn first_breach(&mut self, &Move { robot, ends, .. }: &Move) -> PathVerdict {
        self.path_memory.doubts.sort_by_key(|doubt| doubt.test);
        self.path_memory.pending.clear();
        for number in 0..self.path_memory.doubts.len() {
            let Doubt { test, span: [proven, _], .. } = self.path_memory.doubts[number];
            let state = PairProgress {
                speed: self.speed_of(robot, test),
                proven,
                steps_left: MOST_STEPS,
                is_unproven: false,
            };
            self.path_memory.pending.push(proven, number as u32, state);
        }
        let (mut now, mut unproven) = (f64::NAN, None);
        while let Some((fraction, number, state)) = self.path_memory.pending.pop() {
            checkpoint();
            if fraction != now {
                robot.kinematics.interpolate(ends, fraction, &mut self.path_memory.values);
                self.configuration.set(robot, &self.path_memory.values);
                now = fraction;
            }
            let (doubt, PairProgress { speed, proven, mut steps_left, mut is_unproven }) =
                (self.path_memory.doubts[number as usize], state);
            let (shapes, end) = (doubt.test, doubt.span[1]);
            let enough = speed * LONG_STEP.min(end - now);
            let Some(spare_distance) = self.spare_distance(robot, &doubt, enough) else {
                return PathVerdict::Breached(self.breach(robot, shapes, now));
            };
            if speed == 0.0 {
                continue;
            }
            // The spare distance covers the time before this step as well as that after it.
            let cover = spare_distance / speed;
            let [a, b] = self.configuration.envelopes(robot, shapes);
            let least = (RESOLUTION * a.radius.min(b.radius) / speed).max(SHORTEST_STEP);
            if now - cover > proven || steps_left == 0 {
                unproven = unproven.or_else(|| Some(self.breach(robot, shapes, proven.min(now))));
                (steps_left, is_unproven) = (steps_left.min(UNPROVEN_STEPS), true);
            }
            if is_unproven && (steps_left == 0 || cover > RECOVERED * least) {
                break;
            }
            if now < end && now + cover <= end {
                let state = PairProgress {
                    speed,
                    proven: now + cover,
                    steps_left: steps_left - 1,
                    is_unproven,
                };
                self.path_memory.pending.push((now + cover.max(least)).min(end), number, state);
            }
        }
        unproven.map_or(PathVerdict::Clear, PathVerdict::Unproven)
    }

    /// A lower bound on how far a pair is outside its margin, or None in a breach. The envelopes
    /// answer if they show more than `enough`. Otherwise a query finds at least half of the true
    /// amount.
    fn spare_distance(&mut self, robot: &Robot, doubt: &Doubt, enough: f64) -> Option<f64> {
        let Doubt { test: shapes, margin, shifts, .. } = *doubt;
        let [one, other] = self.configuration.envelopes(robot, shapes);
        // Rounding in the kinematics puts each shape a little off its true path.
        let rounding = PLANE_ROUNDING
            * (one.centre.coords.amax() + other.centre.coords.amax() + one.radius + other.radius);
        let shift = (shifts[0] - shifts[1]).norm();
        let by_envelopes = one.ball_gap(other).max(one.box_gap(other)) - shift - margin - rounding;
        if by_envelopes > enough {
            return Some(by_envelopes);
        }
        let [mut a, mut b] = self.configuration.posed(robot, shapes);
        (a.pose, b.pose) = (Pose::from(shifts[0]) * a.pose, Pose::from(shifts[1]) * b.pose);
        let mut near = self.query.approximate_distance(a, b, 0.0, 0.25);
        if near.lower_bound - margin < 0.5 * (near.distance - margin) || near.lower_bound < margin {
            near = self.query.distance(a, b);
        }
        (near.distance > 0.0 && near.distance >= margin)
            .then(|| (near.lower_bound - margin - rounding).max(0.0))
    }

    fn breach(&mut self, robot: &Robot, shapes: Test, fraction: f64) -> Breach {
        let [a, b] = self.configuration.posed(robot, shapes);
        Breach { fraction, clearance: Clearance::of(shapes, &self.query.distance(a, b)) }
    }
}
