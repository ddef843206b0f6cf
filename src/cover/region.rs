//! Convex regions of space in which hulls have an error of their own.

use crate::geom::hull::ConvexHull;
use crate::geom::{Bounds, Plane, Point, Polyhedron, span};

pub(super) struct ErrorRegion {
    planes: Vec<Plane>,
    bounds: Bounds,
    pub error: f64,
}

impl ErrorRegion {
    /// The hull of `points`, grown by `padding`. None if it has no volume.
    pub fn around(points: &[Point], error: f64, padding: f64) -> Option<Self> {
        (ConvexHull::new(points).dimension() == 3).then(|| Self {
            planes: Polyhedron::around(points).planes.iter().map(|it| it.raised(padding)).collect(),
            bounds: Bounds::around(points.iter().copied()).grown(padding),
            error,
        })
    }

    pub fn holds(&self, p: &Point) -> bool {
        self.planes.iter().all(|plane| plane.height(p) <= 0.0)
    }

    /// False only if nothing in `bounds` is in the region.
    pub fn may_meet(&self, bounds: &Bounds) -> bool {
        self.bounds.overlaps(bounds) && self.planes.iter().all(|it| it.lowest_of_box(bounds) <= 0.0)
    }

    /// The part of `cell` that is in the region, if any, and convex cells that make up the rest.
    pub fn split(&self, cell: &Polyhedron) -> (Option<Polyhedron>, Vec<Polyhedron>) {
        let (mut inside, mut outside) = (cell.clone(), Vec::new());
        for plane in &self.planes {
            // The planes of one side's triangles differ by a rounding, which is not worth a cut.
            let (low, high) = span(inside.points().iter().map(|p| plane.height(p)));
            if low >= 0.0 {
                return (None, vec![cell.clone()]);
            } else if high > 1e-12 {
                let [behind, ahead] = inside.split(plane).0;
                inside = behind;
                outside.push(ahead);
            }
        }
        (Some(inside), outside)
    }
}
