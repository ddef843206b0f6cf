//! Proven lower bounds on the number of pieces.
//!
//! Give each face a weight, so that no valid patch weighs more than 1. Then no decomposition has fewer
//! pieces than the weights add up to. The cheap bound has weights of 0 and 1, chosen greedily. The tight
//! bound seeks the best weights, by column generation: `packing` finds the best for the patches that are
//! known so far, and `pricing` finds patches that those make too heavy, or proves that there is none.

mod packing;
mod pricing;
mod reach;
mod refute;

use rayon::prelude::*;

use super::grower::{Labels, grow};
use super::piece::Piece;
use super::surface::Region;
use super::{Plan, Surface};
use crate::mesh::FaceId;
use crate::random::Random;
use packing::Packing;
use pricing::{Priced, Pricing};
use reach::Reach;

/// Faces of small reach are chosen first. Reaches are measured only up to this size.
const MEASURED_REACH: usize = 96;
/// The tight bound starts no new round after this many steps of work for each face.
const WORK_A_FACE: usize = 50_000;
/// It also stops after this many rounds, by when the weights have settled.
const MOST_ROUNDS: usize = 40;
/// The weights of a round are taken to add up to within this of the best for the known patches.
const SETTLED: f64 = 0.05;

impl Surface {
    /// A number of pieces that no valid decomposition at this tolerance can go below. It takes about as
    /// long as one greedy decomposition.
    pub fn lower_bound(&self) -> usize {
        self.regions.par_iter().map(|region| self.lower_bound_in(region)).sum()
    }

    /// A higher bound than [`lower_bound`](Self::lower_bound), and as sure. It takes about as long as
    /// [`Fewest`](super::Algorithm::Fewest), with which it shares its work.
    pub fn tight_lower_bound(&self) -> usize {
        self.tree();
        self.regions
            .par_iter()
            .with_max_len(1)
            .map(|region| self.tight_lower_bound_in(region))
            .sum()
    }

    /// A patch lies in the reach of each of its faces. So if faces are chosen of which none is in the
    /// reach of an earlier one, each needs a patch of its own.
    pub(super) fn lower_bound_in(&self, region: &Region) -> usize {
        let mut reach = Reach::new(self, region);
        let mut faces = self.faces_in(region).to_vec();
        faces.sort_by_cached_key(|&face| reach.of(face, MEASURED_REACH).len());
        let mut covered = Labels::new(self, region);
        let is_chosen = |&face: &FaceId| {
            let is_free = covered.get(face).is_none();
            if is_free {
                reach.of(face, usize::MAX).iter().for_each(|&near| covered.set(near, 0));
            }
            is_free
        };
        faces.into_iter().filter(is_chosen).count()
    }

    pub(super) fn tight_lower_bound_in(&self, region: &Region) -> usize {
        *region.tight_bound.get_or_init(|| self.generate_columns(region))
    }

    /// Every round ends with weights that are proven, so the search may stop after any of them.
    fn generate_columns(&self, region: &Region) -> usize {
        let plan = Plan::seeded_by(|face| -f64::from(face.0));
        let patches = grow(self, region, &plan, &mut Random::new(0), &mut Piece::default());
        let mut bound = self.lower_bound_in(region);
        if bound == patches.len() {
            return bound;
        }
        let face_count = self.faces_in(region).len();
        let (mut packing, mut pricing) = (Packing::new(face_count), Pricing::new(self, region));
        patches.iter().for_each(|patch| packing.add(&pricing.enlarged(patch)));
        for _ in 0..MOST_ROUNDS {
            let weights = packing.solve();
            let best_hope = packing.value().max(weights.iter().sum());
            let is_spent = pricing.work() + packing.work > WORK_A_FACE * face_count;
            if is_spent || best_hope < bound as f64 + SETTLED {
                break;
            }
            let Priced { proven, heavy_patches, given_up } = pricing.prove(weights);
            bound = bound.max(proven.ceil() as usize);
            heavy_patches.iter().for_each(|patch| packing.add(patch));
            given_up.into_iter().for_each(|face| packing.bar(face));
        }
        bound
    }
}
