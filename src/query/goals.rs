//! The goals of the distance and tolerance queries.

use std::ops::ControlFlow::{self, Break, Continue};

use super::pair::{Pair, Witness, gap_along};
use super::search::Goal;
use crate::geom::{Vector, triangle};
use crate::mesh::FaceId;

/// Finds the nearest faces, or faces that are within the allowed error of being the nearest.
pub(super) struct Nearest {
    pub best: Option<Witness>,
    heading: Option<Vector>,
    reach: f64,
    absolute_error: f64,
    relative_error: f64,
    /// No faces that were passed over unmeasured are nearer than this.
    least_skipped: f64,
}

impl Nearest {
    pub fn new(absolute_error: f64, relative_error: f64) -> Self {
        Self {
            best: None,
            heading: None,
            reach: f64::INFINITY,
            absolute_error,
            relative_error,
            least_skipped: f64::INFINITY,
        }
    }

    /// Seeks only faces within `reach`.
    pub fn capped(reach: f64) -> Self {
        Self { reach, ..Self::new(0.0, 0.0) }
    }

    /// The lower bound on the true gap that the search has proved, if the best gap found is `gap`.
    pub fn lower_bound(&self, pair: &Pair, gap: f64) -> f64 {
        let skipped = self.least_skipped - pair.reach_for(0.0);
        if skipped < gap { skipped } else { gap }.max(self.least_allowed(gap))
    }

    /// The least that the true gap is allowed to be if the best one found is `gap`.
    fn least_allowed(&self, gap: f64) -> f64 {
        (gap - self.absolute_error).min(gap / (1.0 + self.relative_error)).max(0.0)
    }
}

impl Goal for Nearest {
    fn reach(&self) -> f64 {
        self.reach
    }

    fn examine(&mut self, pair: &Pair, faces: [FaceId; 2]) -> ControlFlow<()> {
        let corners = pair.corners(faces);
        // Many faces tie at the nearest corner or edge. One direction shows that they are no nearer.
        let bound = self.heading.map(|heading| gap_along(&heading, &corners[0], &corners[1]));
        if let Some(bound) = bound.filter(|&bound| bound >= self.reach) {
            self.note_skipped(bound);
            return Continue(());
        }
        self.take(pair, &pair.measure(faces, &corners))
    }

    #[inline]
    fn take(&mut self, pair: &Pair, &found: &Witness) -> ControlFlow<()> {
        if self.best.is_none_or(|best| found.distance < best.distance) {
            let gap = pair.gap_at(found.distance);
            (self.best, self.heading) = (Some(found), found.heading());
            if gap == 0.0 {
                return Break(());
            }
            // Contact is always sought, so that the verdict holds whatever error is allowed.
            let reach = self.least_allowed(gap) + pair.margins - pair.rounding;
            self.reach = reach.max(pair.reach_for(0.0)).min(self.reach);
        }
        Continue(())
    }

    fn seeks_nearest(&self) -> bool {
        true
    }

    fn prefers_depth_first(&self) -> bool {
        self.is_approximate()
    }

    fn is_approximate(&self) -> bool {
        self.absolute_error > 0.0 || self.relative_error > 0.0
    }

    fn note_skipped(&mut self, bound: f64) {
        self.least_skipped = self.least_skipped.min(bound);
    }

    fn heading(&self) -> Option<Vector> {
        self.heading
    }
}

/// Finds any two faces, or any two solids, that are within reach.
pub(super) struct AnyWithin {
    reach: f64,
    are_solids: bool,
    pub is_found: bool,
    pub faces: Option<[FaceId; 2]>,
}

impl AnyWithin {
    /// `are_solids` says whether both models have an inside.
    pub fn new(reach: f64, are_solids: bool) -> Self {
        Self { reach, are_solids, is_found: false, faces: None }
    }

    fn find(&mut self, faces: [FaceId; 2]) -> ControlFlow<()> {
        (self.is_found, self.faces) = (true, Some(faces));
        Break(())
    }
}

impl Goal for AnyWithin {
    fn prefers_depth_first(&self) -> bool {
        true
    }

    fn reach(&self) -> f64 {
        self.reach
    }

    fn examine(&mut self, pair: &Pair, faces: [FaceId; 2]) -> ControlFlow<()> {
        let [a, b] = &pair.corners(faces);
        if triangle::piercing(a, b).is_some()
            || Witness::new(faces, triangle::closest_points(a, b)).distance <= self.reach
        {
            return self.find(faces);
        }
        Continue(())
    }

    fn take(&mut self, _: &Pair, witness: &Witness) -> ControlFlow<()> {
        if witness.distance <= self.reach { self.find(witness.faces) } else { Continue(()) }
    }

    fn accepts_solids(&self) -> bool {
        self.are_solids
    }

    fn accept_solids(&mut self) {
        self.is_found = true;
    }
}
