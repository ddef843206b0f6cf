//! The lower bound on a depth: a best-first search of all moves, shortest first.
//!
//! The moves not yet ruled out are kept as convex cells. The shortest move of any cell is tried. If it
//! is free, it is the answer. If not, it is in some blocked region, and the rest of the cell is cut
//! into new cells along that region's facets. A cell needs no volume, so an exact fit is found too.

use super::configuration_space::{Collision, ConfigurationSpace};
use crate::geom::Vector;
use crate::geom::half_space::{HalfSpace, nearest_in_all};
use crate::geom::heap::MinHeap;

/// The cell of all moves.
const EVERYWHERE: u32 = u32::MAX;
/// A quick step takes its blocked region from the deepest of this many pairs of faces.
const QUICK_CHOICES: u32 = 4;
/// A thorough step looks at this many.
const THOROUGH_CHOICES: u32 = 32;
/// The region of two faces is wide and leaves few small cells, so a ball replaces it only if it is this
/// many times as deep.
const BALL_ADVANTAGE: f64 = 4.0;

#[derive(Clone, Debug, Default)]
pub(super) struct LowerBound {
    /// The move from which lengths are measured.
    centre: Vector,
    /// Each cell is the part of an earlier cell that is in a half-space.
    cells: Vec<(u32, HalfSpace)>,
    /// The cells that are yet to be tried, keyed by their lower bounds.
    open: MinHeap<u32>,
    /// The least bound of the cells that were closed without being ruled out.
    floor: f64,
    /// The radius of the largest ball about the centre that has no free move. It overrules `floor`.
    cleared: f64,
    /// The half-spaces of the cell that is being tried.
    constraints: Vec<HalfSpace>,
}

/// What one step of the search found.
pub(super) enum Trial {
    /// This move is free, and no nearer one is.
    Free(Vector),
    /// This move was the nearest one left, and it is blocked.
    Blocked(Vector),
    /// Every move nearer than the limit is ruled out, or in a cell that no blocked region could cut.
    Done,
}

/// How hard to look for a large blocked region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    Quick,
    Thorough,
}

impl LowerBound {
    pub fn restart(&mut self, centre: Vector) {
        (self.centre, self.floor, self.cleared) = (centre, f64::INFINITY, 0.0);
        self.cells.clear();
        self.open.clear();
        self.open.push(0.0, EVERYWHERE, ());
    }

    /// No free move is nearer to the centre than this.
    pub fn length(&self) -> f64 {
        self.next_bound().min(self.floor).max(self.cleared)
    }

    fn next_bound(&self) -> f64 {
        self.open.least_key().unwrap_or(f64::INFINITY)
    }

    /// Tries the nearest move that is left, if it is nearer than `limit`.
    pub fn step(&mut self, space: &mut ConfigurationSpace, limit: f64, effort: Effort) -> Trial {
        let skin = space.eroded.skin;
        let Some((cell, shift, length)) = self.take_nearest(limit, skin / 4.0) else {
            return Trial::Done;
        };
        let choices = if effort == Effort::Quick { QUICK_CHOICES } else { THOROUGH_CHOICES };
        let Some(collision) = space.collision(&shift, choices) else {
            self.floor = self.floor.min(length);
            return Trial::Free(shift);
        };
        let depth = match collision {
            Collision::Faces(faces) => Some(space.eroded.overlap(faces, &shift, space.region)),
            Collision::Nested(_) => None,
        };
        let radius = if effort == Effort::Thorough || depth.is_none() {
            space.blocked_radius(&shift, collision, (limit - length).min(space.span() / 16.0) / 2.0)
        } else {
            0.0
        };
        self.cleared = self.cleared.max(radius - (shift - self.centre).norm());
        if radius > (BALL_ADVANTAGE * depth.unwrap_or(0.0)).max(4.0 * skin) {
            space.region.set_to_ball(&shift, radius, &shift);
        } else if depth.is_none() {
            self.floor = self.floor.min(length);
            return Trial::Blocked(shift);
        }
        let facets = &mut space.region.facets;
        facets.sort_unstable_by(|a, b| b.height(&shift).total_cmp(&a.height(&shift)));
        let mut rest = cell;
        for way in facets.iter().map(|way| way.raised(2.0 * skin)) {
            let bound = length.max(-way.height(&self.centre));
            self.open.push(bound, self.cells.len() as u32, ());
            self.cells.extend([(rest, way), (rest, way.opposite())]);
            rest = self.cells.len() as u32 - 1;
        }
        Trial::Blocked(shift)
    }

    /// The open cell with the nearest move, that move, and its length. A cell is queued with a rough
    /// bound, and is queued again at most once, with its exact one, so the loop ends.
    fn take_nearest(&mut self, limit: f64, slack: f64) -> Option<(u32, Vector, f64)> {
        while self.next_bound() < limit {
            let (bound, cell, ()) = self.open.pop()?;
            self.constraints.clear();
            let mut link = cell;
            while let Some(&(parent, constraint)) = self.cells.get(link as usize) {
                self.constraints.push(constraint);
                link = parent;
            }
            let Some(shift) = nearest_in_all(&self.constraints, &self.centre, slack) else {
                continue;
            };
            let length = (shift - self.centre).norm().max(bound);
            if length < limit && length <= self.next_bound() {
                return Some((cell, shift, length));
            }
            self.open.push(length, cell, ());
        }
        None
    }
}
