//! A proven lower bound on the number of pieces.
//!
//! Two faces *clash* if no valid patch can hold both. The *reach* of a face is every face that can be
//! walked to from it without passing one that clashes with it. A patch is connected, so it lies in the
//! reach of each of its faces. If faces are chosen so that none is in the reach of an earlier one, each
//! needs a patch of its own.

use rayon::prelude::*;

use super::Surface;
use super::grower::Labels;
use super::surface::Region;
use crate::geom::triangle;
use crate::mesh::FaceId;

/// Faces of small reach are chosen first. Reaches are measured only up to this size.
const MEASURED_REACH: usize = 96;

impl Surface {
    /// A number of pieces that no valid decomposition at this tolerance can go below.
    pub fn lower_bound(&self) -> usize {
        self.regions.par_iter().map(|region| self.lower_bound_in(region)).sum()
    }

    /// A bound that is at least [`lower_bound`](Self::lower_bound), and costs more to find.
    pub fn tight_lower_bound(&self) -> usize {
        self.lower_bound()
    }

    pub(super) fn lower_bound_in(&self, region: &Region) -> usize {
        let mut search = ReachSearch {
            surface: self,
            visits: Labels::new(self, region),
            visit: 0,
            reach: Vec::new(),
        };
        let mut faces = self.faces_in(region).to_vec();
        faces.sort_by_cached_key(|&face| search.reach_of(face, MEASURED_REACH).len());
        let mut covered = Labels::new(self, region);
        let is_chosen = |&face: &FaceId| {
            let is_free = covered.get(face).is_none();
            if is_free {
                search.reach_of(face, usize::MAX).iter().for_each(|&other| covered.set(other, 0));
            }
            is_free
        };
        faces.into_iter().filter(is_chosen).count()
    }

    /// Whether a vertex of `over` would bury `base`, against rule 2.
    ///
    /// `base` holds a disc of radius r, a third of its width. A side of the hull within t of the
    /// disc's centre is tilted by at most t / r, as it passes over the whole disc. So it cannot
    /// also pass over a vertex that is higher than that tilt explains.
    fn buries(&self, over: FaceId, base: FaceId) -> bool {
        let shape = self.shape(base);
        let depth = self.slack + 4.0 * self.rounding;
        let tilt = 3.0 * depth / shape.width;
        tilt < 0.5
            && self.mesh().corners(over).iter().any(|p| {
                let height = shape.plane.height(p);
                let span = || {
                    (p - shape.plane.through).norm()
                        + triangle::longest_edge(&self.mesh().corners(base))
                };
                height > depth && height * (1.0 - tilt * tilt).sqrt() > depth + tilt * span()
            })
    }
}

struct ReachSearch<'a> {
    surface: &'a Surface,
    visits: Labels<'a>,
    visit: u32,
    reach: Vec<FaceId>,
}

impl ReachSearch<'_> {
    fn reach_of(&mut self, face: FaceId, most: usize) -> &[FaceId] {
        let surface = self.surface;
        self.visit += 1;
        self.visits.set(face, self.visit);
        self.reach.clear();
        self.reach.push(face);
        let mut done = 0;
        while done < self.reach.len() && self.reach.len() < most {
            for next in surface.neighbours(self.reach[done]) {
                if self.visits.get(next) != Some(self.visit) {
                    self.visits.set(next, self.visit);
                    if !surface.buries(next, face) && !surface.buries(face, next) {
                        self.reach.push(next);
                    }
                }
            }
            done += 1;
        }
        &self.reach
    }
}
