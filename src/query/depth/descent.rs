//! Shortening a free move, after PolyDepth (Je, Tang, Lee, Lee and Kim, 2012).
//!
//! B slides toward the shortest move that the contacts so far allow. Each contact adds a constraint,
//! which is dropped once B has slid off its faces. B never leaves free space, and the move never grows.

use super::configuration_space::ConfigurationSpace;
use crate::geom::Vector;
use crate::geom::half_space::{HalfSpace, nearest_in_all};
use crate::mesh::FaceId;

/// Constraints that keep a move this many times as long as the one to beat are seldom dropped in time.
const HOPELESS_RATIO: f64 = 1.05;

/// When to stop short of a local minimum.
#[derive(Clone, Copy)]
pub(super) struct StoppingRule {
    /// The most slides to make, which is what ends a descent at the latest.
    pub slides: usize,
    /// A slide that reaches its target must have shortened the move by this share.
    pub least_gain: f64,
    /// The descent must be on course to beat this length.
    pub to_beat: f64,
    /// No move need be shorter than this.
    pub enough: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Descent {
    /// The constraints that the last descent ended against.
    pub constraints: Vec<HalfSpace>,
    /// The pair of faces that each constraint keeps apart.
    faces: Vec<[FaceId; 2]>,
}

impl Descent {
    /// Shortens the free move `at`. The result is free too.
    pub fn run(
        &mut self,
        space: &mut ConfigurationSpace,
        mut at: Vector,
        rule: StoppingRule,
    ) -> Vector {
        self.constraints.clear();
        self.faces.clear();
        let (skin, mut last) = (space.eroded.skin, at.norm());
        for _ in 0..rule.slides {
            let Some(target) = nearest_in_all(&self.constraints, &Vector::zeros(), skin / 4.0)
            else {
                break;
            };
            // The two sides of an exact fit are all but parallel, and may meet anywhere.
            let longest = (at.norm() + 8.0 * skin).min(rule.to_beat * HOPELESS_RATIO);
            if target.norm() > longest || at.norm() <= rule.enough {
                break;
            }
            if let Some(stop) = space.slide(&at, &target) {
                at += (target - at).normalize() * stop.travel;
                self.constraints.insert(0, stop.constraint);
                self.faces.insert(0, stop.faces);
                continue;
            }
            at = target;
            let gain = std::mem::replace(&mut last, at.norm()) - last;
            let is_hopeless = last - 2.0 * gain > rule.to_beat;
            if gain <= rule.least_gain * last || is_hopeless || !self.drop_constraints(space, &at) {
                break;
            }
        }
        at
    }

    /// Keeps the constraints whose faces touch at `at`. Says whether one that held B back was dropped.
    fn drop_constraints(&mut self, space: &mut ConfigurationSpace, at: &Vector) -> bool {
        let (near, mut is_released) = (8.0 * space.eroded.skin, false);
        for k in (0..self.constraints.len()).rev() {
            let is_tight = self.constraints[k].height(at) <= near;
            // A round shape leaves a face by the square of how far it slides, so touching shows little.
            let may_stay = is_tight && !space.eroded.is_round();
            if !may_stay || self.has_slid_off(k, space, at, near) {
                is_released |= is_tight;
                self.constraints.remove(k);
                self.faces.remove(k);
            }
        }
        is_released
    }

    /// Whether B is at or past the edge of a constraint's facet, so that it clears another facet too.
    fn has_slid_off(
        &self,
        constraint: usize,
        space: &mut ConfigurationSpace,
        at: &Vector,
        near: f64,
    ) -> bool {
        space.eroded.overlap(self.faces[constraint], at, space.region);
        let is_other =
            |way: &&HalfSpace| way.normal.dot(&self.constraints[constraint].normal) < 1.0 - 1e-12;
        space.region.facets.iter().filter(is_other).any(|way| way.height(at) > -near)
    }
}
