//! An assembly's interference report.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::{BodyId, Scene};
use crate::geom::require;
use crate::model::DEFAULT_SEGMENTS;
use crate::query::{Depth, DepthOptions, Fit, Query};
use crate::solid::{Bsp, Operation};

/// By default two bodies are close within this share of the smaller one's diagonal.
const CLOSE_SHARE: f64 = 0.01;

/// How two close bodies fit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairFit {
    /// The bodies' relation and signed distance, and the move that frees the second.
    pub depth: Depth,
    /// The volume that they share, with a round primitive taken as 64-sided. It is None if they
    /// overlap and one has no inside.
    pub overlap_volume: Option<f64>,
}

impl Scene {
    /// The pairs that overlap, touch, or are at most `within` apart, the deepest first. By default
    /// that is a hundredth of the smaller body's diagonal. It uses all cores.
    ///
    /// # Panics
    ///
    /// Panics if `within` is NaN, or an option is NaN or negative.
    pub fn fits(&self, within: Option<f64>, options: &DepthOptions) -> Vec<([BodyId; 2], PairFit)> {
        self.fits_of_shapes(within, options, |body| vec![body])
    }

    /// [`fits`](Self::fits) where several of the scene's bodies are the shapes of one. `shapes_of`
    /// lists all the shapes of a shape's body, and the answer names each body by its first shape.
    pub(super) fn fits_of_shapes(
        &self,
        within: Option<f64>,
        options: &DepthOptions,
        shapes_of: impl Fn(BodyId) -> Vec<BodyId> + Sync,
    ) -> Vec<([BodyId; 2], PairFit)> {
        let may_share = |found: &Depth| match found.relation {
            Fit::Apart => false,
            Fit::Touching => options.touch.is_some(),
            Fit::Overlapping | Fit::Undecided => true,
        };
        // Each pair of bodies keeps the depth of its worst shapes, and the shapes that may share a volume.
        let mut pairs = HashMap::<[BodyId; 2], (Depth, [BTreeSet<BodyId>; 2])>::new();
        for (shapes, found) in self.close_depths(within, options) {
            let bodies = shapes.map(|shape| shapes_of(shape)[0]);
            let (worst, sharing) = pairs.entry(bodies).or_insert((found, Default::default()));
            worst.lower_bound = worst.lower_bound.max(found.lower_bound);
            if found.relation == Fit::Overlapping {
                worst.relation = Fit::Overlapping;
            }
            if may_share(&found) {
                (0..2).for_each(|side| _ = sharing[side].insert(shapes[side]));
            }
        }
        let sharing: BTreeSet<_> = pairs.values().flat_map(|(_, sharing)| sharing).collect();
        let solids: HashMap<_, _> =
            sharing.into_par_iter().map(|shapes| (shapes, self.solid_of(shapes))).collect();
        let fit = |(&bodies, (worst, [a, b])): (&[BodyId; 2], &(Depth, [BTreeSet<BodyId>; 2]))| {
            let volume = || solids[a].as_ref()?.overlap_volume(solids[b].as_ref()?).ok();
            let overlap_volume = if a.is_empty() { Some(0.0) } else { volume() };
            let depth = self.depth_of_bodies(bodies.map(&shapes_of), worst, options);
            (bodies, PairFit { depth, overlap_volume })
        };
        let mut fits: Vec<_> = pairs.par_iter().map(fit).collect();
        fits.sort_by(|(a, fit_a), (b, fit_b)| {
            fit_a.depth.signed_distance.total_cmp(&fit_b.depth.signed_distance).then(a.cmp(b))
        });
        fits
    }

    /// The depths of the close pairs, the deepest first.
    fn close_depths(
        &self,
        within: Option<f64>,
        options: &DepthOptions,
    ) -> Vec<([BodyId; 2], Depth)> {
        options.assert_valid();
        require::number("a distance", within.unwrap_or_default());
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
        depths
    }

    fn depth_of_bodies(
        &self,
        shapes: [Vec<BodyId>; 2],
        worst: &Depth,
        options: &DepthOptions,
    ) -> Depth {
        if worst.depth == 0.0 || shapes.iter().all(|ids| ids.len() == 1) {
            return *worst;
        }
        let [a, b] =
            shapes.map(|ids| Vec::from_iter(ids.into_iter().flat_map(|id| self.posed(id))));
        Query::with_options(&self.options).depth_of_bodies([&a, &b], worst, options)
    }

    /// The union of `shapes` in the world's frame. The result is None if one of them has no inside.
    fn solid_of(&self, shapes: &BTreeSet<BodyId>) -> Option<Bsp> {
        let solid = |&id: &BodyId| {
            let body = self
                .posed(id)
                .ok()
                .filter(|body| !self.options.surface || body.model.shape.is_primitive())?;
            Bsp::new(&body.model.faceted(DEFAULT_SEGMENTS.into()).ok()?.moved(&body.pose).ok()?)
                .ok()
        };
        let union = |a: Option<Bsp>, b: Option<Bsp>| {
            Bsp::new(&a?.combine(Operation::Union, &b?).ok()??).ok()
        };
        shapes.iter().map(solid).reduce(union)?
    }
}
