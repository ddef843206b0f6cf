//! The graph of leaves and portals, as a line of sight meets it: each portal is passed one way at a time.

use std::sync::Arc;

use super::beam::ConservativeClipper;
use super::portals::Portal;
use crate::geom::half_space::HalfSpace;
use crate::geom::polygon::sides;
use crate::geom::{Bounds, Vector, span};
use crate::solid::exact::Side;
use crate::solid::polygon::{BACK, FRONT, Polygon};
use crate::solid::tree::Border;

/// A window grows by at least this share of its portal, so that it soon stops growing.
const LEAST_GROWTH: f64 = 1.0 / 2048.0;
/// The rounding of a few thousand cuts of a polygon that is within 1 of the origin.
const ARITHMETIC_NOISE: f64 = 1e-12;

/// A rectangle in a portal's plane, given by its least and greatest coordinate along each of the portal's
/// axes.
#[derive(Clone, Copy)]
pub(super) struct Window([(f64, f64); 2]);

/// A portal, passed in one direction.
pub(super) struct OneWayPortal {
    /// The leaf that it leads to.
    pub leaf: usize,
    exact: Polygon,
    /// The side of `exact` that it leads to.
    ahead: Side,
    /// The half-space beyond the portal.
    pub past: HalfSpace,
    /// The corners, counter-clockwise as seen from beyond. They are measured from the centre of the mesh's
    /// box, in units of its diagonal.
    ring: Vec<Vector>,
    axes: [Vector; 2],
    pub whole: Window,
}

/// The one-way portals of all leaves.
pub(super) struct PortalGraph {
    pub portals: Vec<OneWayPortal>,
    /// The indices of the portals that lead out of each leaf.
    pub exits: Vec<Vec<usize>>,
    /// A bound on the error of a corner's height along a unit vector.
    pub noise: f64,
}

impl PortalGraph {
    pub fn new(borders: &[Border], leaves: usize, bounds: &Bounds) -> Self {
        let (centre, unit) = (bounds.centre(), bounds.diagonal());
        let noise = ARITHMETIC_NOISE + 2.0 * f64::EPSILON * bounds.largest_coordinate() / unit;
        let mut graph = Self { portals: Vec::new(), exits: vec![Vec::new(); leaves], noise };
        for border in borders {
            let corners = Portal::of(border).corners;
            let ring: Vec<Vector> = corners.iter().map(|p| (p - centre) / unit).collect();
            let reversed = ring.iter().rev().copied().collect();
            for (to, from, ring) in [(FRONT, BACK, ring), (BACK, FRONT, reversed)] {
                graph.exits[border.leaves[from]].push(graph.portals.len());
                graph.portals.push(OneWayPortal::new(border, to, ring));
            }
        }
        graph
    }
}

impl OneWayPortal {
    fn new(border: &Border, to: usize, ring: Vec<Vector>) -> Self {
        let ahead: Side = if to == FRONT { 1 } else { -1 };
        let normal = border.polygon.support.normal.normalize() * f64::from(ahead);
        let edges = sides(&ring).map(|(from, to)| to - from);
        let longest = edges.max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
        let along = longest.and_then(|edge| edge.try_normalize(1e-100)).unwrap_or_default();
        let axes = [along, normal.cross(&along)];
        Self {
            leaf: border.leaves[to],
            exact: border.polygon.clone(),
            ahead,
            past: HalfSpace { normal, offset: normal.dot(&ring[0]) },
            whole: Window::around(&ring, &axes),
            ring,
            axes,
        }
    }

    /// Whether a line can cross this portal and later `next`, as far as their planes tell. The test is
    /// exact.
    pub fn leads_to(&self, next: &Self, noise: f64) -> bool {
        let reaches = |portal: &Self, other: &Self, side: Side| {
            let mut corners = portal.exact.ring.iter();
            corners.any(|corner| other.exact.support.side(&corner.vertex) == side)
        };
        let overlap = self.overlap(next);
        overlap > 2.0 * noise
            || self.is_plausible(next, overlap, noise)
                && reaches(next, self, self.ahead)
                && reaches(self, next, -next.ahead)
    }

    /// A quicker form of [`leads_to`](Self::leads_to), which answers true where `f64` cannot tell.
    pub fn may_lead_to(&self, next: &Self, noise: f64) -> bool {
        self.is_plausible(next, self.overlap(next), noise)
    }

    fn is_plausible(&self, next: &Self, overlap: f64, noise: f64) -> bool {
        overlap >= -2.0 * noise && !Arc::ptr_eq(&self.exact.support, &next.exact.support)
    }

    /// How far `next` reaches past this portal, or this portal before `next`, whichever is less.
    fn overlap(&self, next: &Self) -> f64 {
        let reach =
            |portal: &Self, cut: HalfSpace| span(portal.ring.iter().map(|p| cut.height(p))).1;
        reach(next, self.past).min(reach(self, next.past.opposite()))
    }

    /// Fills `ring` with the portal, clipped to `window` and the `cuts`. Returns whether anything is left.
    pub fn clip(
        &self,
        Window(window): &Window,
        cuts: impl IntoIterator<Item = HalfSpace>,
        clipper: &mut ConservativeClipper,
        ring: &mut Vec<Vector>,
    ) -> bool {
        ring.clone_from(&self.ring);
        let frame = self.axes.into_iter().zip(window).flat_map(|(normal, &(least, most))| {
            [HalfSpace { normal, offset: least }, HalfSpace { normal, offset: most }.opposite()]
        });
        clipper.keep(ring, cuts) && clipper.keep(ring, frame)
    }

    /// A window round `ring`, with room to spare.
    pub fn window_around(&self, ring: &[Vector]) -> Window {
        let Window(tight) = Window::around(ring, &self.axes);
        Window([0, 1].map(|k| {
            let (least, most) = self.whole.0[k];
            let spare = LEAST_GROWTH * (most - least) + ARITHMETIC_NOISE;
            (tight[k].0 - spare, tight[k].1 + spare)
        }))
    }

    /// Widens `window` to hold `ring`, and returns whether it had to.
    pub fn widen(&self, window: &mut Window, ring: &[Vector]) -> bool {
        let needed = Window::around(ring, &self.axes).0.into_iter();
        if needed.zip(window.0).all(|(needed, own)| own.0 <= needed.0 && needed.1 <= own.1) {
            return false;
        }
        for (own, more) in window.0.iter_mut().zip(self.window_around(ring).0) {
            *own = (own.0.min(more.0), own.1.max(more.1));
        }
        true
    }
}

impl Window {
    fn around(ring: &[Vector], axes: &[Vector; 2]) -> Self {
        Self(axes.map(|axis| span(ring.iter().map(|p| axis.dot(p)))))
    }
}
