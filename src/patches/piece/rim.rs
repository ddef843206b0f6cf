//! The rule for a solid piece's rim: its hull may not slip out over a convex edge.
//!
//! Faces that are pushed along their own normals leave a gap at a convex edge. Where a hull is thinner than
//! the tolerance, as on a noisy flat, it fits through that gap and can bridge a notch. So each edge of the
//! rim gets a barrier across the gap, from the pushed face beyond the edge to above the patch's own face.

use super::Patch;
use crate::geom::hull::Polytope;
use crate::geom::{Clipper, Plane, Point, Triangle, triangle};
use crate::mesh::FaceId;
use crate::patches::Surface;

/// A face no wider than this many tolerances has no sure front, and gets no barrier.
const LEAST_WIDTH: f64 = 4.0;

/// Whether `hull`, which is that of `patch`, meets the barrier of some edge.
pub(super) fn is_overhung(
    surface: &Surface,
    patch: &Patch,
    hull: &Polytope,
    is_member: impl Fn(FaceId) -> bool,
) -> bool {
    let is_wide = |face: &FaceId| surface.shape(*face).width > LEAST_WIDTH * surface.slack;
    let (mut clipper, mut hint, mut last_side) = (Clipper::default(), 0, None);
    let mut meets_hull = |simplex: Triangle| {
        let clears = |side: &Plane| side.lowest(&simplex) >= 0.0;
        let (points, centre) = (surface.mesh().positions(), triangle::centroid(&simplex));
        if last_side.is_some_and(clears)
            || hull.facet_toward(points, &centre, &mut hint).is_some_and(|f| clears(&f.plane))
        {
            return false;
        }
        let mut sides = hull.facets().map(|facet| &facet.plane);
        last_side = sides.clone().find(|side| clears(side));
        last_side.is_none() && {
            clipper.reset(&simplex, &Default::default());
            sides.all(|side| clipper.keep_below(side, 0.0))
        }
    };
    patch.faces.iter().copied().filter(is_wide).any(|own| {
        let beyond = surface.neighbours(own).filter(|&other| !is_member(other)).filter(is_wide);
        beyond
            .filter(|&other| may_be_in_front(surface, patch, other))
            .any(|other| barrier(surface, own, other).into_iter().any(&mut meets_hull))
    })
}

/// Whether the patch may reach in front of the pushed `face`. Only a small patch is scanned to rule that
/// out.
fn may_be_in_front(surface: &Surface, patch: &Patch, face: FaceId) -> bool {
    let (plane, points) = (&surface.shape(face).plane, surface.mesh().positions());
    patch.vertices.len() > super::solid::SMALL
        || patch.vertices.iter().any(|&v| plane.height(&points[v as usize]) > surface.slack)
}

/// The barrier of an edge: the pushed face `other`, and two segments around the middle of its edge with
/// `own`.
fn barrier(surface: &Surface, own: FaceId, other: FaceId) -> [Triangle; 3] {
    let mesh = surface.mesh();
    let ends = mesh.vertices_of(own).into_iter().filter(|v| mesh.vertices_of(other).contains(v));
    let ends: Vec<Point> = ends.map(|vertex| mesh.positions()[vertex as usize]).collect();
    let (middle, along) = (ends[0].lerp(&ends[1], 0.5), (ends[1] - ends[0]).normalize());
    // Normals cancel at a very sharp edge, and the ways out over the edge cancel at a flat one.
    let outward = |face: FaceId| {
        let away = middle - triangle::centroid(&mesh.corners(face));
        surface.shape(face).plane.normal + (away - along * along.dot(&away)).normalize()
    };
    let push = |face: FaceId| surface.shape(face).plane.normal * surface.slack;
    let ridge = (outward(own) + outward(other)).normalize() * std::f64::consts::SQRT_2;
    let (corner, above) = (middle + ridge * surface.slack, middle + 2.0 * push(own));
    [
        mesh.corners(other).map(|p| p + push(other)),
        [middle + push(other), corner, corner],
        [corner, above, above],
    ]
}
