//! The faces waiting at the edge of a patch.

use std::collections::VecDeque;

use super::{Growth, Patch, Plan, Surface};
use crate::geom::heap::MinHeap;
use crate::mesh::FaceId;

#[derive(Debug, Default)]
pub(super) struct Frontier {
    queue: VecDeque<FaceId>,
    /// The faces of a plan with a preference: the highest score first, and ties in the growth order.
    ranked: MinHeap<i64, FaceId>,
    arrivals: i64,
}

impl Frontier {
    /// Adds those neighbours of `face` that pass `is_open`.
    pub fn spread(
        &mut self,
        surface: &Surface,
        plan: &Plan,
        patch: &Patch,
        face: FaceId,
        is_open: impl Fn(FaceId) -> bool,
    ) {
        let newest_first = plan.growth == Growth::DepthFirst;
        let mut add = |next: FaceId| match &plan.preference {
            Some(preference) => {
                self.arrivals += if newest_first { -1 } else { 1 };
                // Adding zero turns -0 into 0, so that the two tie.
                self.ranked.push(-(preference(patch, next) + 0.0), self.arrivals, next);
            }
            None if newest_first => self.queue.push_front(next),
            None => self.queue.push_back(next),
        };
        let open = surface.neighbours(face).filter(|&next| is_open(next));
        if newest_first { open.rev().for_each(&mut add) } else { open.for_each(&mut add) }
    }

    pub fn pop(&mut self) -> Option<FaceId> {
        self.queue.pop_front().or_else(|| self.ranked.pop().map(|(_, _, face)| face))
    }
}
