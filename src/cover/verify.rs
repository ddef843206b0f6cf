//! Certifying hulls that any tool has made.

use std::sync::Arc;

use rayon::prelude::*;

use super::body::Body;
use super::certify::{CheckedHull, bound_of, tightened};
use super::gap::Gap;
use super::options::{
    ApproximateError, ApproximateOptions, ErrorLimit, FARTHEST_HULL, LEAST_ERROR,
};
use crate::geom::hull::ConvexHull;
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Point, Vector};
use crate::mesh::Mesh;

/// The first bound that is tried, as a share of the diagonal.
const ROUGH_BOUND: f64 = 0.05;
/// The cells that may go into tightening one hull's bound.
const MOST_CELLS: usize = 200_000;
/// A flat hull is made this thick, to have an inside.
const FLAT_THICKNESS: f64 = 1e-9;

/// Proven bounds on how well some hulls stand for a solid, as lengths in the mesh's units. Each is
/// usually within 2% of the truth, or else under 2e-5 of the diagonal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HullCertificate {
    /// No point on or in a hull is farther from the solid.
    pub swell: f64,
    /// No point of the solid or of its triangles is farther from the hulls.
    pub gap: f64,
    /// The greater of the two.
    pub error: f64,
    /// The worst point found that the hulls miss by over a millionth of the diagonal.
    pub uncovered: Option<Point>,
}

/// Checks the convex hulls of these sets of points against the solid of `mesh`, or against its
/// `surface` alone.
///
/// ```
/// use hullwright::{Mesh, certify_hulls};
///
/// let torus = Mesh::built_in("torus").unwrap();
/// let plugged = certify_hulls(&torus, &[torus.positions()], false)?;
/// assert!(plugged.uncovered.is_none() && plugged.swell > 0.6);
/// # Ok::<(), hullwright::ApproximateError>(())
/// ```
pub fn certify_hulls(
    mesh: &Mesh,
    hulls: &[impl AsRef<[Point]>],
    surface: bool,
) -> Result<HullCertificate, ApproximateError> {
    certify(mesh, hulls, surface, None)
}

/// The same, but a swell that would come out just over `limit` is worked on until it is proven
/// within it, a point is found past it, or a budget ends.
pub fn certify_hulls_within(
    mesh: &Mesh,
    hulls: &[impl AsRef<[Point]>],
    surface: bool,
    limit: ErrorLimit,
) -> Result<HullCertificate, ApproximateError> {
    ApproximateOptions::default().with_error(Some(limit)).check()?;
    let unit = Body::unit_of(mesh);
    certify(mesh, hulls, surface, Some(limit.length(unit) / unit))
}

fn certify(
    mesh: &Mesh,
    hulls: &[impl AsRef<[Point]>],
    surface: bool,
    limit: Option<f64>,
) -> Result<HullCertificate, ApproximateError> {
    let hulls: Vec<&[Point]> = hulls.iter().map(AsRef::as_ref).collect();
    let is_sound = |points: &&[Point]| {
        !points.is_empty()
            && points.iter().flat_map(|p| p.iter()).all(|x| x.abs() <= MAX_COORDINATE)
    };
    if hulls.is_empty() || !hulls.iter().all(is_sound) {
        return Err(ApproximateError::BadHulls);
    }
    let body = Body::new(mesh, !surface);
    let reach = |points: &&[Point]| {
        points.iter().map(|p| body.to_local(p).coords.amax()).fold(0.0, f64::max)
    };
    if let Some(hull) = hulls.iter().position(|points| reach(points) > FARTHEST_HULL) {
        return Err(ApproximateError::HullTooFar { hull });
    }
    let check = |points: &&[Point]| {
        let local: Vec<Point> = points.iter().map(|p| body.to_local(p)).collect();
        CheckedHull::new(&body, solid_corners(&local), ROUGH_BOUND).into()
    };
    let mut checked =
        tightened(&body, hulls.par_iter().map(check).collect(), LEAST_ERROR / 2.0, MOST_CELLS);
    let rounding = FLAT_THICKNESS + Body::rounding_of(mesh);
    if let Some(allowed) = limit.map(|limit| (limit - rounding) * (1.0 - 1e-12)) {
        let is_in_doubt =
            |hull: &&mut Arc<CheckedHull>| (hull.reached..hull.bound).contains(&allowed);
        checked.par_iter_mut().filter(is_in_doubt).for_each(|hull| {
            let proven =
                CheckedHull::proven_within(&body, hull.points.clone(), allowed, MOST_CELLS);
            *hull = proven.map_or_else(|| hull.clone(), Arc::new);
        });
    }
    let gap = Gap::of(&body, &checked.iter().map(|hull| &hull.points[..]).collect::<Vec<_>>());
    let length = |share: f64| (share + rounding) * body.unit;
    let (swell, uncovered) =
        (length(bound_of(&checked)), gap.uncovered.map(|(_, p)| body.to_world(&p)));
    let gap = length(gap.bound);
    Ok(HullCertificate { swell, gap, error: swell.max(gap), uncovered })
}

fn solid_corners(points: &[Point]) -> Vec<Point> {
    let hull = ConvexHull::new(points);
    let corners = hull.vertices().iter().map(|&vertex| points[vertex as usize]);
    let steps =
        (0..if hull.dimension() < 3 { 3 } else { 0 }).map(|axis| Vector::ith(axis, FLAT_THICKNESS));
    corners.flat_map(|p| steps.clone().map(move |step| p + step).chain([p])).collect()
}

/// A function that gives how far a point is outside the solid of `mesh`, for showing where error lies.
pub(crate) fn swell_at(mesh: &Mesh, surface: bool) -> impl Fn(&Point) -> f64 + Sync + use<> {
    let body = Body::new(mesh, !surface);
    move |p| {
        let p = body.to_local(p);
        if body.contains(&p) { 0.0 } else { body.closest(&p, 0).distance * body.unit }
    }
}
