//! The rule for flat pieces: no face may run inwards from within the outline.

use std::cell::OnceCell;

use super::Patch;
use crate::geom::polygon::{outline, sides};
use crate::geom::predicates::turn;
use crate::geom::{Bounds, Plane, Point, Vector, span, tangents};
use crate::mesh::{FaceCluster, FaceId};
use crate::patches::Surface;

/// A growing patch counts as flat while it is no thicker than this share of the tolerance, and its faces'
/// normals are within `LEAST_COSINE` of the slab's. Each face is then surely near its own side of the hull.
const GROWTH_THICKNESS: f64 = 0.5;
const LEAST_COSINE: f64 = 0.9;

/// A vertex of the outline, and where it is in the plane.
type RingVertex = (u32, [f64; 2]);

#[derive(Clone, Debug)]
pub(super) struct Slab {
    plane: Plane,
    across: [Vector; 2],
    low: f64,
    high: f64,
    /// The outline of the patch, counter-clockwise.
    ring: Vec<RingVertex>,
    /// Where the ring last changed. The next change is usually near.
    latest: usize,
    /// The patch's size when its plane was last fitted.
    fitted_at: usize,
}

impl Slab {
    /// The slab around `patch` along its mean normal, if it is no thicker than `thickness`.
    pub fn fit(surface: &Surface, patch: &Patch, thickness: f64) -> Option<Self> {
        let first = surface.shape(patch.faces[0]).plane;
        let normal = patch.facing.try_normalize(0.0).unwrap_or(first.normal);
        let plane = Plane { normal, through: first.through };
        let at = |&vertex: &u32| &surface.mesh().positions()[vertex as usize];
        let (low, high) = span(patch.vertices.iter().map(|vertex| plane.height(at(vertex))));
        (high - low <= thickness).then(|| {
            let (across, fitted_at) = (tangents(&normal), patch.faces.len());
            let mut slab =
                Self { plane, across, low, high, ring: Vec::new(), latest: 0, fitted_at };
            let corners: Vec<RingVertex> =
                patch.vertices.iter().map(|v| (*v, slab.place(at(v)))).collect();
            slab.ring = outline(&corners, |(_, place)| place);
            slab
        })
    }

    pub fn fit_for_growth(surface: &Surface, patch: &Patch) -> Option<Self> {
        Self::fit(surface, patch, GROWTH_THICKNESS * surface.slack)
            .filter(|slab| patch.faces.iter().all(|&face| slab.is_level_with(surface, face)))
    }

    pub fn outline(&self) -> impl Iterator<Item = u32> {
        self.ring.iter().map(|&(vertex, _)| vertex)
    }

    pub fn is_entered(&self, surface: &Surface) -> bool {
        self.ring.len() >= 3 && self.is_entered_within(surface, &self.ring)
    }

    /// Takes in the patch's last `face` and its new `vertex`, and returns whether the rule allows them.
    /// Returns None if they end the patch's flatness.
    pub fn extend(
        &mut self,
        surface: &Surface,
        patch: &Patch,
        face: FaceId,
        vertex: Option<u32>,
    ) -> Option<bool> {
        if !self.is_level_with(surface, face) {
            return None;
        }
        let Some(vertex) = vertex else { return Some(true) };
        let position = &surface.mesh().positions()[vertex as usize];
        let height = self.plane.height(position);
        let (low, high) = (self.low.min(height), self.high.max(height));
        if high - low > GROWTH_THICKNESS * surface.slack || self.ring.len() < 3 {
            return self.refit(surface, patch, face, height);
        }
        let is_valid = self.widen(surface, (vertex, self.place(position)));
        if is_valid {
            (self.low, self.high) = (low, high);
        }
        Some(is_valid)
    }

    /// Fits the slab again, because a plane that was fitted to a few noisy faces drifts as the patch
    /// spreads. Refitting only for a near miss, and only after real growth, keeps the cost linear.
    fn refit(
        &mut self,
        surface: &Surface,
        patch: &Patch,
        face: FaceId,
        height: f64,
    ) -> Option<bool> {
        let is_near_miss =
            height.abs() <= 2.0 * surface.slack || surface.shape(face).area > patch.area / 8.0;
        if !is_near_miss || 16 * patch.faces.len() < 17 * self.fitted_at {
            return None;
        }
        self.fitted_at = patch.faces.len();
        let slab = Self::fit_for_growth(surface, patch)?;
        let is_valid = !slab.is_entered(surface);
        if is_valid {
            *self = slab;
        }
        Some(is_valid)
    }

    /// Stretches the outline to `corner`, unless the added area is entered.
    fn widen(&mut self, surface: &Surface, corner: RingVertex) -> bool {
        let count = self.ring.len();
        let faces_corner = |side: usize| {
            turn(self.ring[side % count].1, self.ring[(side + 1) % count].1, corner.1) < 0.0
        };
        let outwards =
            (0..count).map(|k| self.latest + if k % 2 == 0 { k / 2 } else { count - 1 - k / 2 });
        let Some(seen) = outwards.into_iter().find(|&side| faces_corner(side)) else { return true };
        let (mut first, mut last) = (seen + count, seen + count);
        while faces_corner(first - 1) {
            first -= 1;
        }
        while faces_corner(last + 1) {
            last += 1;
        }
        let added = (first..=last + 1).map(|k| self.ring[k % count]).chain([corner]);
        let added = outline(&added.collect::<Vec<_>>(), |(_, place)| place);

        // The corners between the first and the last visible side give way to the new one.
        let (first, hidden) = (first % count, last - first);
        let shift = if first + hidden >= count { first } else { 0 };
        self.ring.rotate_left(shift);
        let at = first - shift + 1;
        let removed: Vec<RingVertex> = self.ring.splice(at..at + hidden, [corner]).collect();
        self.latest = at - 1;
        let is_valid = !self.is_entered_within(surface, &added);
        if !is_valid {
            self.ring.splice(at..=at, removed);
        }
        is_valid
    }

    fn place(&self, p: &Point) -> [f64; 2] {
        self.across.map(|axis| axis.dot(&(p - self.plane.through)))
    }

    fn is_level_with(&self, surface: &Surface, face: FaceId) -> bool {
        let shape = surface.shape(face);
        shape.is_sliver || shape.plane.normal.dot(&self.plane.normal) > LEAST_COSINE
    }

    /// Whether some face that comes near the convex `area` enters the piece.
    fn is_entered_within(&self, surface: &Surface, area: &[RingVertex]) -> bool {
        let at = |(vertex, _): RingVertex| surface.mesh().positions()[vertex as usize];
        let reach = 4.0 * surface.slack;
        let bounds = Bounds::around(area.iter().copied().map(at)).grown(reach);
        // A long thin area across a large plate has most of the plate in its box.
        let wall = |(from, to): (RingVertex, RingVertex)| {
            let normal = (at(to) - at(from)).cross(&self.plane.normal).try_normalize(0.0)?;
            Some(Plane { normal, through: at(from) })
        };
        let walls: Vec<Plane> = sides(area).take(8).filter_map(wall).collect();
        let is_near = |b: &Bounds| {
            b.overlaps(&bounds) && walls.iter().all(|wall| wall.lowest_of_box(b) <= reach)
        };
        let ring = OnceCell::new();
        let is_clear = |cluster: &FaceCluster| {
            let (floor, rounding) = (self.low - surface.slack, surface.cluster_rounding());
            let corners = ring.get_or_init(|| Vec::from_iter(self.ring.iter().copied().map(at)));
            let mut rim = sides(&self.ring)
                .skip(self.latest.min(self.ring.len().saturating_sub(8)))
                .take(8)
                .filter_map(wall);
            cluster.lowest(&self.plane) > floor + rounding
                || -cluster.lowest(&self.plane.flipped()) < floor - rounding
                || rim.any(|wall| cluster.lowest(&wall) > rounding - surface.slack)
                || cluster
                    .planes_around(corners)
                    .any(|side| cluster.lowest(&side) > reach + rounding)
        };
        surface.tree().find(is_near, is_clear, |face| self.is_entered_by(surface, face)).is_some()
    }

    /// Whether `face` goes below the slab from a place more than the tolerance inside the outline.
    fn is_entered_by(&self, surface: &Surface, face: FaceId) -> bool {
        let corners = surface.mesh().corners(face);
        let heights = corners.map(|p| self.plane.height(&p));
        let (floor, ceiling) = (self.low - surface.slack, self.high + surface.slack);
        if heights.iter().all(|&h| h >= floor) || heights.iter().all(|&h| h < floor) {
            return false;
        }
        let level = (self.low + self.high) / 2.0;
        let mut trace = (0..3).flat_map(|k| {
            let (next, here, there) = ((k + 1) % 3, heights[k], heights[(k + 1) % 3]);
            let passes = here.min(there) < floor && here.max(there) > ceiling;
            let crossing =
                || corners[k] + (corners[next] - corners[k]) * ((level - here) / (there - here));
            [(floor..=ceiling).contains(&here).then_some(corners[k]), passes.then(crossing)]
        });
        let mut trace = trace.by_ref().flatten().map(|p| self.place(&p));
        let Some(start) = trace.next() else { return false };
        self.is_inside_somewhere(start, trace.next().unwrap_or(start), surface.slack)
    }

    /// Whether the segment comes more than `margin` inside the outline.
    fn is_inside_somewhere(&self, start: [f64; 2], end: [f64; 2], margin: f64) -> bool {
        let (mut enters, mut leaves) = (0.0f64, 1.0f64);
        let count = self.ring.len();
        (self.latest..self.latest + count).all(|side| {
            let ([x, y], [next_x, next_y]) =
                (self.ring[side % count].1, self.ring[(side + 1) % count].1);
            let (dx, dy) = (next_x - x, next_y - y);
            let least = margin * (dx * dx + dy * dy).sqrt();
            let [a, b] = [start, end].map(|[px, py]| dx * (py - y) - dy * (px - x) - least);
            match (a > 0.0, b > 0.0) {
                (false, false) => return false,
                (false, true) => enters = enters.max(a / (a - b)),
                (true, false) => leaves = leaves.min(a / (a - b)),
                (true, true) => {}
            }
            enters < leaves
        })
    }
}
