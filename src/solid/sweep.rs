//! Sweeping an axis-aligned box.
//!
//! The box meets a solid leaf when its centre enters the leaf with each plane pushed out by the
//! box's reach. That alone overshoots at sharp edges, so bevels are added: planes along the axes,
//! and along each edge and an axis.

use super::Bsp;
use super::polytope::ExactPolytope;
use crate::geom::polygon::sides;
use crate::geom::tolerance::CONTACT_ROUNDING;
use crate::geom::{Bounds, BoxTree, Point, Vector, require, span};

/// Where a moving box is stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The share of the way that the box travels, from 0 to 1.
    pub share: f64,
    /// The unit normal of what stops it. It is zero if the box starts in the solid.
    pub normal: Vector,
}

/// A solid leaf in `f64`. Game engines call such a convex solid a brush.
#[derive(Clone, Debug)]
struct Brush {
    corners: Vec<Point>,
    normals: Vec<Vector>,
    edges: Vec<Vector>,
}

#[derive(Clone, Debug)]
pub(super) struct Brushes(Vec<Brush>, BoxTree);

impl Brush {
    fn new(region: &ExactPolytope) -> Self {
        let mut edges = Vec::new();
        for facet in region.facets() {
            let ring: Vec<Point> =
                facet.ring.iter().map(|corner| corner.vertex.rounded()).collect();
            let one_way = |(from, to): (Point, Point)| {
                if from.coords.as_slice() < to.coords.as_slice() { to - from } else { from - to }
            };
            edges.extend(sides(&ring).map(one_way));
        }
        edges.sort_by_key(|edge| edge.map(f64::to_bits).data.0);
        edges.dedup();
        Self {
            corners: region.corners(),
            normals: region.facets().map(|facet| facet.support.normal).collect(),
            edges,
        }
    }

    /// Where this brush stops the box, if it does. The box may sink in by `slack` unnoticed, so that it can
    /// slide along a face.
    fn stop(&self, half: &Vector, from: &Point, way: &Vector, slack: f64) -> Option<Impact> {
        let axes = [Vector::x(), Vector::y(), Vector::z()];
        let bevels = self.edges.iter().flat_map(|edge| axes.map(|axis| edge.cross(&axis)));
        let directions = self
            .normals
            .iter()
            .copied()
            .chain(axes)
            .chain(bevels)
            .filter_map(|v| v.try_normalize(0.0));
        let (mut enters, mut leaves) = (f64::NEG_INFINITY, 1.0f64);
        let mut impact = Impact { share: 0.0, normal: Vector::zeros() };
        for direction in directions {
            let normal = if direction.dot(way) > 0.0 { -direction } else { direction };
            let (low, high) = span(self.corners.iter().map(|corner| normal.dot(&(from - corner))));
            let (reach, speed) = (normal.abs().dot(half), normal.dot(way).abs());
            // The centre is `gap` above the pushed-out plane, and is through the leaf after `past`.
            let (gap, past) = (low - reach, high + reach - slack);
            if past <= 0.0 || gap + slack >= speed {
                return None;
            }
            leaves = leaves.min(past / speed);
            if gap + slack > 0.0 && (gap + slack) / speed > enters {
                enters = (gap + slack) / speed;
                impact = Impact { share: (gap / speed).max(0.0), normal: normal.add_scalar(0.0) };
            }
        }
        (enters < leaves).then_some(impact)
    }
}

impl Bsp {
    /// Moves an axis-aligned box, with these full lengths of side, in a straight line until it
    /// would enter the solid. It may rest on a face and slide along it. Returns None if the way is clear.
    pub fn sweep_box(&self, size: &Vector, from: &Point, to: &Point) -> Option<Impact> {
        require::in_range("a box's size", size);
        require::in_range("a sweep's start", &from.coords);
        require::in_range("a sweep's end", &to.coords);
        if self.brushes.get().is_none() {
            // `get_or_init` is not used, because its wait could deadlock with the threads that this work
            // needs.
            let brushes = self.tree.map_solid(|_, region| Brush::new(region));
            let boxes = BoxTree::new(
                brushes.iter().map(|brush| Bounds::around(brush.corners.iter().copied())),
            );
            let _ = self.brushes.set(Brushes(brushes, boxes));
        }
        let Brushes(brushes, boxes) = self.brushes.get()?;
        let slack = 4.0
            * CONTACT_ROUNDING
            * self.tree.bounds.largest_coordinate().max(from.coords.amax()).max(size.amax());
        // A box thinner than the slack would slip between two solid leaves.
        let (half, way) = (size.map(|side| (side.abs() / 2.0).max(2.0 * slack)), to - from);
        let first = std::cell::Cell::new(None::<Impact>);
        let is_on_the_way = |bounds: &Bounds| {
            let grown = Bounds { min: bounds.min - half, max: bounds.max + half };
            grown
                .ray_entry(from, &way)
                .is_some_and(|share| share <= first.get().map_or(1.0, |hit| hit.share))
        };
        boxes.for_each(is_on_the_way, |brush| {
            let rank = |hit: &Impact| (hit.share, hit.normal.amax());
            let hit = brushes[brush as usize].stop(&half, from, &way, slack);
            first.set(
                hit.filter(|hit| first.get().is_none_or(|best| rank(hit) < rank(&best)))
                    .or(first.get()),
            );
        });
        first.get()
    }
}
