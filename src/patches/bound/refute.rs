//! Proving from a hull that no valid patch holds all of some faces.
//!
//! A patch's hull holds the hull of any of its faces, so what is buried in the smaller is buried in the
//! larger. The rules for flat pieces and for rims do not carry over in that way, and are left out.

use crate::geom::hull::{AffineSpan, Polytope};
use crate::geom::{Bounds, Clipper, Point, Triangle, Vector, span};
use crate::mesh::{FaceCluster, FaceId};
use crate::patches::Surface;

/// A face is tested for a dent only this many tolerances in from its edges. A side of the hull that is
/// within the tolerance of such a point is tilted from the face by at most 1 in this many.
const INSET: f64 = 16.0;
/// So the point leaves the hull if it is raised by this many tolerances.
const RAISE: f64 = 1.01;

#[derive(Default)]
pub(super) struct Refuter {
    hull: Polytope,
    clipper: Clipper,
}

impl Refuter {
    /// Whether one of `faces` is dented in their hull, against rule 2, or any face of the mesh is buried
    /// in it, against rule 2 or 3.
    pub fn refutes(&mut self, surface: &Surface, faces: &[FaceId]) -> bool {
        let (mesh, rounding) = (surface.mesh(), surface.cluster_rounding());
        let (points, vertices) = (mesh.positions(), mesh.vertices_used_by(faces));
        // A flat set buries nothing, and is common enough to be spared its hull.
        let first = surface.shape(faces[0]).plane;
        if vertices
            .iter()
            .all(|&vertex| first.height(&points[vertex as usize]).abs() <= surface.slack)
        {
            return false;
        }
        let AffineSpan::Space(simplex) = AffineSpan::of(points, &vertices) else { return false };
        self.hull.rebuild(points, simplex, &vertices);
        let corners: Vec<Point> = vertices.iter().map(|&vertex| points[vertex as usize]).collect();
        let depth = surface.slack + 4.0 * rounding;
        let heights = |face| span(corners.iter().map(|p| surface.shape(face).plane.height(p)));

        let is_dented = |&face: &FaceId| {
            let raise = surface.shape(face).plane.normal * (RAISE * depth);
            heights(face).1 > depth
                && inset(&mesh.corners(face), INSET * depth)
                    .is_some_and(|inner| self.holds_part_of(&inner, &raise, rounding))
        };
        if faces.iter().any(is_dented) {
            return true;
        }
        let bounds = Bounds::around(corners.iter().copied());
        let is_clear = |cluster: &FaceCluster| {
            cluster.highest(&corners) < depth
                || cluster.planes_around(&corners).any(|side| cluster.lowest(&side) > 0.0)
        };
        let is_buried = |face| {
            let (low, high) = heights(face);
            low < -depth
                && high > depth
                && self.holds_part_of(&mesh.corners(face), &Vector::zeros(), depth)
        };
        surface.tree().find(|b| b.overlaps(&bounds), is_clear, is_buried).is_some()
    }

    /// Whether some of the shifted triangle is more than `depth` inside the hull.
    fn holds_part_of(&mut self, triangle: &Triangle, shift: &Vector, depth: f64) -> bool {
        self.clipper.reset(triangle, shift);
        self.hull.facets().all(|facet| self.clipper.keep_below(&facet.plane, depth))
    }
}

/// What is left of a triangle when each side moves in by `distance`.
fn inset([a, b, c]: &Triangle, distance: f64) -> Option<Triangle> {
    let lengths = [c - b, a - c, b - a].map(|side| side.norm());
    let perimeter: f64 = lengths.iter().sum();
    let incentre = a + ((b - a) * lengths[1] + (c - a) * lengths[2]) / perimeter;
    let share = distance * perimeter / (b - a).cross(&(c - a)).norm();
    (share < 1.0).then(|| [a, b, c].map(|corner| corner.lerp(&incentre, share)))
}
