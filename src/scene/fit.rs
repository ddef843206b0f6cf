//! An assembly's interference report.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{BodyId, Scene};
use crate::query::{Depth, DepthOptions, Fit};
use crate::solid::{Bsp, DEFAULT_SEGMENTS};

/// By default two bodies are close within this share of the smaller one's diagonal.
const CLOSE_SHARE: f64 = 0.01;

/// How two close bodies fit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairFit {
    /// Their relation and signed distance, and the move that frees the second.
    pub depth: Depth,
    /// The volume that they share, with a round primitive taken as 64-sided. None if they overlap and
    /// one has no inside.
    pub overlap_volume: Option<f64>,
}

impl Scene {
    /// The pairs that overlap, touch, or are at most `within` apart, the deepest first. By default
    /// that is a hundredth of the smaller body's diagonal. It uses all cores.
    pub fn fits(&self, within: Option<f64>, options: &DepthOptions) -> Vec<([BodyId; 2], PairFit)> {
        crate::geom::require::number("a distance", within.unwrap_or_default());
        let bodies = || self.bodies().filter_map(|id| self.posed(id).ok());
        let mut sizes: Vec<f64> = bodies().map(|body| body.model.bounds().diagonal()).collect();
        sizes.sort_by(|a, b| b.total_cmp(a));
        // A gap that rounding explains is a touch, however small `within` is.
        let farthest = bodies().map(|body| body.bounds().largest_coordinate()).fold(0.0, f64::max);
        let usual = CLOSE_SHARE * sizes.get(1).unwrap_or(&0.0);
        let reach = within.unwrap_or(0.0).max(usual + 4.0 * f64::from(f32::EPSILON) * farthest);
        let (_, mut depths) = self.ask_close_pairs(reach, |query, pair, a, b| {
            let smaller = a.model.bounds().diagonal().min(b.model.bounds().diagonal());
            let found = query.within(a, b, reach).then(|| query.depth_with(a, b, options))?;
            (found.signed_distance <= within.unwrap_or(CLOSE_SHARE * smaller))
                .then_some((pair, found))
        });
        depths.sort_by(|(_, a), (_, b)| a.signed_distance.total_cmp(&b.signed_distance));

        let may_share = |found: &Depth| match found.relation {
            Fit::Apart => false,
            Fit::Touching => options.touch.is_some(),
            Fit::Overlapping | Fit::Undecided => true,
        };
        let mut sharing: Vec<BodyId> = depths
            .iter()
            .filter(|(_, found)| may_share(found))
            .flat_map(|(pair, _)| *pair)
            .collect();
        sharing.sort_unstable();
        sharing.dedup();
        let solids: HashMap<_, _> =
            sharing.into_par_iter().map(|id| (id, self.solid_of(id))).collect();
        let volume =
            |[a, b]: [BodyId; 2]| solids[&a].as_ref()?.overlap_volume(solids[&b].as_ref()?).ok();
        let with_volume = |(pair, depth): ([BodyId; 2], Depth)| {
            let overlap_volume = if may_share(&depth) { volume(pair) } else { Some(0.0) };
            (pair, PairFit { depth, overlap_volume })
        };
        depths.into_par_iter().map(with_volume).collect()
    }

    /// In the world's frame.
    fn solid_of(&self, id: BodyId) -> Option<Bsp> {
        let body =
            self.posed(id).ok().filter(|body| !self.options.surface || body.model.is_primitive)?;
        Bsp::new(&body.model.faceted(DEFAULT_SEGMENTS.into()).ok()?.moved(&body.pose).ok()?).ok()
    }
}
