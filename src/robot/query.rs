//! Collision and clearance of a whole robot in one configuration.

use std::ops::Range;

use rayon::prelude::*;

use super::envelope::Envelope;
use super::gradient::couple;
use super::moves::MoveMemory;
use super::path::PathMemory;
use super::shapes::{Entry, ShapeId, Test, links_of};
use super::{BadJoints, Robot};
use crate::geom::heap::MinHeap;
use crate::geom::{Point, Pose, Rigid, Vector};
use crate::model::Posed;
use crate::query::{Depth, Proximity, Query, QueryOptions};
use crate::workers::cancellable;

/// The nearest of a robot's pairs. Points are in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearance {
    /// The two links' distance, which is 0 in a collision or, if it is signed, below 0.
    pub distance: f64,
    /// The two links.
    pub links: [usize; 2],
    /// The closest point of each link. At a distance of 0 it is one that they share.
    pub points: [Point; 2],
    /// The unit vector along which the second link would gain clearance fastest, or zero if
    /// no small move gains any.
    pub normal: Vector,
    /// The moment about `points` of the contacts that resist the move that ends an overlap, if
    /// there are several.
    pub(super) couple: Vector,
}

/// A robot in one configuration.
#[derive(Clone, Debug, Default)]
pub(super) struct Configuration {
    frames: Vec<Pose>,
    pub places: Vec<Rigid>,
    /// The envelope of each shape that the robot carries, in the world's frame.
    envelopes: Vec<Envelope>,
    /// Whether meshes are taken as surfaces, with nothing in their holes.
    pub is_surface: bool,
}

impl Configuration {
    /// Places the robot at `values`, which must have been checked.
    pub fn set(&mut self, robot: &Robot, values: &[f64]) {
        robot.kinematics.place(values, &mut self.frames);
        self.places.clear();
        self.places.extend(self.frames.iter().map(Rigid::new));
        self.envelopes.clear();
        let shapes = robot.carried.iter().map(|&id| robot.shape(id));
        self.envelopes.extend(shapes.map(|shape| shape.envelope.moved(&self.places[shape.frame])));
    }

    #[inline]
    pub fn envelopes<'a>(&'a self, robot: &'a Robot, test: Test) -> [&'a Envelope; 2] {
        let of = |id: ShapeId| match robot.shape(id).entry {
            Entry::Carried(place) => &self.envelopes[place],
            Entry::Obstacle(_) => &robot.shape(id).envelope,
        };
        [of(test[0]), of(test[1])]
    }

    #[inline]
    pub fn posed<'a>(&self, robot: &'a Robot, test: Test) -> [Posed<'a>; 2] {
        let shapes = test.map(|id| robot.shape(id));
        shapes.map(|it| it.model(self.is_surface).at_unchecked(self.frames[it.frame] * it.pose))
    }

    #[inline]
    fn may_be_within(&self, robot: &Robot, test: Test, reach: f64) -> bool {
        let [a, b] = self.envelopes(robot, test);
        a.may_reach(b, reach) && a.box_gap(b) <= reach
    }

    /// Fills `tests` with those whose shapes may be within `reach`, in the order of the robot's pairs.
    fn gather(&self, robot: &Robot, reach: f64, tests: &mut Vec<Test>) {
        let may_reach = |test: &Test| {
            let [a, b] = self.envelopes(robot, *test);
            a.may_reach(b, reach)
        };
        tests.clear();
        tests.extend(robot.pairs.tests.iter().copied().filter(may_reach));
        let listed = tests.len();
        for (&own, envelope) in
            robot.carried.iter().zip(&self.envelopes).filter(|_| !robot.obstacles.is_empty())
        {
            robot.obstacles.for_each_in(&envelope.bounds().grown(reach), |other| {
                tests.extend(Some([own, other]).filter(|&it| robot.is_implied(it)));
            });
        }
        tests[listed..].sort_unstable_by_key(|&test| (links_of(test), test));
    }
}

/// The working memory for questions about robots. Keep one for each thread: once warm, it
/// allocates nothing. No answer depends on what it was asked before.
///
/// Every question about a robot that tests no pair is an error, [`BadJoints::NothingTested`].
#[derive(Clone, Debug, Default)]
pub struct RobotQuery {
    pub(super) query: Query,
    pub(super) configuration: Configuration,
    pub(super) path_memory: PathMemory,
    pub(super) move_memory: MoveMemory,
    /// The tests that the broad phase has left.
    tests: Vec<Test>,
    /// The places of the tests that may give the clearance, by a lower bound on their distance.
    candidates: MinHeap<u32>,
    colliding: Vec<[usize; 2]>,
    near_pairs: Vec<Clearance>,
    pub(super) gradient: Vec<f64>,
}

impl RobotQuery {
    /// A query with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// A query with the given options.
    pub fn with_options(options: &QueryOptions) -> Self {
        let configuration =
            Configuration { is_surface: options.surface, ..Configuration::default() };
        Self { query: Query::with_options(options), configuration, ..Self::default() }
    }

    /// Answers every one of `inputs` on the threads of the current `rayon` pool, in order.
    pub fn batch<I: Sync, T: Send>(
        inputs: &[I],
        options: &QueryOptions,
        answer: impl Fn(&mut Self, &I) -> T + Sync + Send,
    ) -> Vec<T> {
        cancellable(inputs.par_iter()).map_init(|| Self::with_options(options), answer).collect()
    }

    /// The first of the robot's [pairs](Robot::pairs) that touch or overlap.
    pub fn collision(
        &mut self,
        robot: &Robot,
        values: &[f64],
    ) -> Result<Option<[usize; 2]>, BadJoints> {
        let mut tests = self.tests_within(robot, values, 0.0)?;
        Ok(tests.find(|&at| self.touch(robot, self.tests[at])).map(|at| links_of(self.tests[at])))
    }

    /// All of the robot's pairs that touch or overlap.
    pub fn collisions(
        &mut self,
        robot: &Robot,
        values: &[f64],
    ) -> Result<&[[usize; 2]], BadJoints> {
        self.colliding.clear();
        for at in self.tests_within(robot, values, 0.0)? {
            let links = links_of(self.tests[at]);
            if self.colliding.last() != Some(&links) && self.touch(robot, self.tests[at]) {
                self.colliding.push(links);
            }
        }
        Ok(&self.colliding)
    }

    /// The least distance of any pair, exactly. It is never None, as a robot with no pair is an error.
    pub fn clearance(
        &mut self,
        robot: &Robot,
        values: &[f64],
    ) -> Result<Option<Clearance>, BadJoints> {
        self.tests_within(robot, values, f64::INFINITY)?;
        self.rank(robot);
        let mut best: Option<Clearance> = None;
        while let Some((key, test, ())) = self.candidates.pop() {
            let least = best.map_or(f64::INFINITY, |best| best.distance);
            if key >= least || least == 0.0 {
                break;
            }
            let shapes = self.tests[test as usize];
            let [a, b] = self.configuration.posed(robot, shapes);
            let found =
                self.query.distance_within(a, b, least).filter(|found| found.distance < least);
            best = found.map(|found| Clearance::of(shapes, &found)).or(best);
        }
        Ok(best)
    }

    /// The [clearance](Self::clearance), except that in a collision it is minus the
    /// [depth](Query::depth) of the two shapes that overlap most. The points are then those that
    /// would touch once the second link was moved free.
    pub fn signed_clearance(
        &mut self,
        robot: &Robot,
        values: &[f64],
    ) -> Result<Option<Clearance>, BadJoints> {
        let nearest = self.clearance(robot, values)?;
        if nearest.is_none_or(|nearest| nearest.distance > 0.0) {
            return Ok(nearest);
        }
        let tests = self.tests_within(robot, values, 0.0)?;
        Ok(self.deepest(robot, tests).or(nearest))
    }

    /// The clearance of each pair that is at most `margin` apart, in the order of the robot's pairs. If it
    /// `is_signed`, a pair that collides has the [signed clearance](Self::signed_clearance).
    pub fn pairs_within(
        &mut self,
        robot: &Robot,
        values: &[f64],
        margin: f64,
        is_signed: bool,
    ) -> Result<&[Clearance], BadJoints> {
        if margin.is_nan() || margin < 0.0 {
            return Err(BadJoints::Margin);
        }
        let Range { start: mut first, end } = self.tests_within(robot, values, margin)?;
        self.near_pairs.clear();
        while first < end {
            let is_same = |test: &&Test| links_of(**test) == links_of(self.tests[first]);
            let own = first..first + self.tests[first..].iter().take_while(is_same).count();
            let mut best: Option<Clearance> = None;
            for &test in &self.tests[own.clone()] {
                let ([a, b], cap) =
                    (self.configuration.posed(robot, test), best.map_or(margin, |it| it.distance));
                best = self
                    .query
                    .distance_within(a, b, cap)
                    .map(|it| Clearance::of(test, &it))
                    .or(best);
            }
            first = own.end;
            let is_deep = is_signed && best.is_some_and(|it| it.distance == 0.0);
            let found = is_deep.then(|| self.deepest(robot, own)).flatten().or(best);
            self.near_pairs.extend(found);
        }
        Ok(&self.near_pairs)
    }

    /// The signed clearance of the two shapes that overlap most, among the tests in these `places`.
    fn deepest(&mut self, robot: &Robot, places: Range<usize>) -> Option<Clearance> {
        let mut deepest: Option<(Test, Depth)> = None;
        for at in places {
            let test = self.tests[at];
            let [a, b] = self.configuration.posed(robot, test);
            let found = self.touch(robot, test).then(|| self.query.depth(a, b));
            let is_deeper =
                |it: &Depth| deepest.is_none_or(|(_, deepest)| it.depth >= deepest.depth);
            deepest = found.filter(is_deeper).map(|it| (test, it)).or(deepest);
        }
        let (test, found) = deepest?;
        let (normal, couple) = match found.translation.try_normalize(0.0) {
            Some(way) => {
                (way, couple(&mut self.query, self.configuration.posed(robot, test), &found))
            }
            None => (found.normal, Vector::zeros()),
        };
        let points = [found.point_a, found.point_b - found.translation];
        Some(Clearance {
            distance: 0.0 - found.depth,
            links: links_of(test),
            points,
            normal,
            couple,
        })
    }

    /// The pairs that touch or overlap in every one of `rows`. Such links are often built to touch.
    pub fn constant_collisions(
        &mut self,
        robot: &Robot,
        rows: &[Vec<f64>],
    ) -> Result<Vec<[usize; 2]>, BadJoints> {
        let Some((first, others)) = rows.split_first() else { return Ok(Vec::new()) };
        let mut pairs = self.collisions(robot, first)?.to_vec();
        for values in others {
            if pairs.is_empty() {
                break;
            }
            self.configure(robot, values)?;
            pairs.retain(|&pair| robot.tests_of(pair).any(|test| self.touch(robot, test)));
        }
        Ok(pairs)
    }

    pub(super) fn configure(&mut self, robot: &Robot, values: &[f64]) -> Result<(), BadJoints> {
        robot.check_question(values).map(|()| self.configuration.set(robot, values))
    }

    /// Places the robot and lists the tests that may be within `reach`. It gives their places in that list.
    fn tests_within(
        &mut self,
        robot: &Robot,
        values: &[f64],
        reach: f64,
    ) -> Result<Range<usize>, BadJoints> {
        self.configure(robot, values)?;
        self.configuration.gather(robot, reach, &mut self.tests);
        Ok(0..self.tests.len())
    }

    #[inline]
    fn touch(&mut self, robot: &Robot, shapes: Test) -> bool {
        self.configuration.may_be_within(robot, shapes, 0.0) && {
            let [a, b] = self.configuration.posed(robot, shapes);
            self.query.intersects(a, b)
        }
    }

    /// Queues the pairs that may be the nearest.
    fn rank(&mut self, robot: &Robot) {
        // No shape leaves its ball, so the far sides of any two bound the clearance from above.
        let mut most = f64::INFINITY;
        self.candidates.refill(self.tests.iter().zip(0..).filter_map(|(&shapes, test)| {
            let [a, b] = self.configuration.envelopes(robot, shapes);
            let gap = a.may_reach(b, most).then(|| a.ball_gap(b))?;
            most = most.min(gap + 2.0 * (a.radius + b.radius));
            Some((gap.max(a.box_gap(b)), test, ()))
        }));
    }
}

impl Robot {
    #[inline]
    pub(super) fn check_question(&self, values: &[f64]) -> Result<(), BadJoints> {
        self.kinematics.check(values)?;
        if self.tests_any_pair() { Ok(()) } else { Err(BadJoints::NothingTested) }
    }
}

impl Clearance {
    pub(super) fn of(shapes: Test, near: &Proximity) -> Self {
        Self {
            distance: near.distance,
            links: links_of(shapes),
            points: [near.point_a, near.point_b],
            normal: (near.point_b - near.point_a).try_normalize(0.0).unwrap_or_default(),
            couple: Vector::zeros(),
        }
    }
}
