//! Collision and clearance of a whole robot in one configuration.

use rayon::prelude::*;

use super::envelope::Envelope;
use super::gradient::couple;
use super::path::PathMemory;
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
    /// The envelope of each shape, in the world's frame.
    envelopes: Vec<Envelope>,
    /// Whether meshes are taken as surfaces, with nothing in their holes.
    is_surface: bool,
}

impl Configuration {
    /// Places the robot at `values`, which must have been checked.
    pub fn set(&mut self, robot: &Robot, values: &[f64]) {
        robot.kinematics.place(values, &mut self.frames);
        self.places.clear();
        self.places.extend(self.frames.iter().map(Rigid::new));
        self.envelopes.clear();
        let shapes = robot.shapes.iter();
        self.envelopes.extend(shapes.map(|shape| shape.envelope.moved(&self.places[shape.frame])));
    }

    #[inline]
    pub fn envelopes(&self, shapes: [u32; 2]) -> [&Envelope; 2] {
        shapes.map(|shape| &self.envelopes[shape as usize])
    }

    #[inline]
    pub fn posed<'a>(&self, robot: &'a Robot, shapes: [u32; 2]) -> [Posed<'a>; 2] {
        let shapes = shapes.map(|shape| &robot.shapes[shape as usize]);
        shapes.map(|shape| {
            let model = if self.is_surface { &shape.surface } else { &shape.solid };
            model.at_unchecked(self.frames[shape.frame] * shape.pose)
        })
    }

    #[inline]
    fn may_touch(&self, shapes: [u32; 2]) -> bool {
        let [a, b] = self.envelopes(shapes);
        a.may_reach(b, 0.0) && a.box_gap(b) <= 0.0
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
    /// The tests that may give the clearance, by a lower bound on their distance.
    candidates: MinHeap<u32>,
    colliding: Vec<[usize; 2]>,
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
        self.configure(robot, values)?;
        let found = robot.tests.iter().find(|&&shapes| self.touch(robot, shapes));
        Ok(found.map(|&shapes| robot.links_of(shapes)))
    }

    /// All of the robot's pairs that touch or overlap.
    pub fn collisions(
        &mut self,
        robot: &Robot,
        values: &[f64],
    ) -> Result<&[[usize; 2]], BadJoints> {
        self.configure(robot, values)?;
        self.colliding.clear();
        for &shapes in &robot.tests {
            let links = robot.links_of(shapes);
            if self.colliding.last() != Some(&links) && self.touch(robot, shapes) {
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
        self.configure(robot, values)?;
        self.rank(robot);
        let mut best: Option<Clearance> = None;
        while let Some((key, test, ())) = self.candidates.pop() {
            let least = best.map_or(f64::INFINITY, |best| best.distance);
            if key >= least || least == 0.0 {
                break;
            }
            let shapes = robot.tests[test as usize];
            let [a, b] = self.configuration.posed(robot, shapes);
            let found =
                self.query.distance_within(a, b, least).filter(|found| found.distance < least);
            best = found.map(|found| robot.clearance_of(shapes, &found)).or(best);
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
        let mut deepest: Option<([u32; 2], Depth)> = None;
        for &shapes in &robot.tests {
            if !self.touch(robot, shapes) {
                continue;
            }
            let [a, b] = self.configuration.posed(robot, shapes);
            let found = self.query.depth(a, b);
            if deepest.is_none_or(|(_, deepest)| found.depth >= deepest.depth) {
                deepest = Some((shapes, found));
            }
        }
        let Some((shapes, found)) = deepest else { return Ok(nearest) };
        let (normal, couple) = match found.translation.try_normalize(0.0) {
            Some(way) => {
                (way, couple(&mut self.query, self.configuration.posed(robot, shapes), &found))
            }
            None => (found.normal, Vector::zeros()),
        };
        Ok(Some(Clearance {
            distance: 0.0 - found.depth,
            links: robot.links_of(shapes),
            points: [found.point_a, found.point_b - found.translation],
            normal,
            couple,
        }))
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
            pairs.retain(|pair| {
                let [ones, others] = pair.map(|link| robot.shapes_of[link].clone());
                let mut tests =
                    ones.flat_map(|a| others.clone().map(move |b| [a as u32, b as u32]));
                tests.any(|shapes| self.touch(robot, shapes))
            });
        }
        Ok(pairs)
    }

    pub(super) fn configure(&mut self, robot: &Robot, values: &[f64]) -> Result<(), BadJoints> {
        robot.check_question(values).map(|()| self.configuration.set(robot, values))
    }

    #[inline]
    fn touch(&mut self, robot: &Robot, shapes: [u32; 2]) -> bool {
        self.configuration.may_touch(shapes) && {
            let [a, b] = self.configuration.posed(robot, shapes);
            self.query.intersects(a, b)
        }
    }

    /// Queues the pairs that may be the nearest.
    fn rank(&mut self, robot: &Robot) {
        // No shape leaves its ball, so the far sides of any two bound the clearance from above.
        let mut most = f64::INFINITY;
        self.candidates.refill(robot.tests.iter().zip(0..).filter_map(|(&shapes, test)| {
            let [a, b] = self.configuration.envelopes(shapes);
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
        if self.tests.is_empty() { Err(BadJoints::NothingTested) } else { Ok(()) }
    }

    #[inline]
    fn links_of(&self, shapes: [u32; 2]) -> [usize; 2] {
        shapes.map(|shape| self.shapes[shape as usize].link)
    }

    pub(super) fn clearance_of(&self, shapes: [u32; 2], near: &Proximity) -> Clearance {
        Clearance {
            distance: near.distance,
            links: self.links_of(shapes),
            points: [near.point_a, near.point_b],
            normal: (near.point_b - near.point_a).try_normalize(0.0).unwrap_or_default(),
            couple: Vector::zeros(),
        }
    }
}
