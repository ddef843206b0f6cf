//! Certifying hulls that any tool has made.

use rayon::prelude::*;

use super::body::Body;
use super::certify::{Swell, tighten};
use super::gap::Gap;
use super::options::{
    ApproximateError, ApproximateOptions, ErrorLimit, FARTHEST_HULL, LEAST_ERROR,
};
use crate::geom::hull::ConvexHull;
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Point, Polyhedron, Vector, span};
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
    let local =
        |points: &&[Point]| solid_corners(&Vec::from_iter(points.iter().map(|p| body.to_local(p))));
    let hulls: Vec<Vec<Point>> = hulls.par_iter().map(local).collect();
    let mut swells = hulls.par_iter().map(|corners| rough_swell(&body, corners)).collect();
    tighten(&body, &mut swells, LEAST_ERROR / 2.0, MOST_CELLS);
    let rounding = FLAT_THICKNESS + Body::rounding_of(mesh);
    if let Some(allowed) = limit.map(|limit| (limit - rounding) * (1.0 - 1e-12)) {
        let is_in_doubt = |swell: &&mut Swell| (swell.reached..swell.bound).contains(&allowed);
        swells.par_iter_mut().filter(is_in_doubt).for_each(|swell| {
            if let Some(proven) =
                Swell::proven_within(&body, swell.cells.clone(), allowed, MOST_CELLS)
            {
                *swell = proven;
            }
        });
    }
    let gap = Gap::of(&body, &Vec::from_iter(hulls.iter().map(Vec::as_slice)));
    let length = |share: f64| (share + rounding) * body.unit;
    let (swell, uncovered) = (
        length(span(swells.iter().map(|it| it.bound)).1),
        gap.uncovered.map(|(_, p)| body.to_world(&p)),
    );
    let gap = length(gap.bound);
    Ok(HullCertificate { swell, gap, error: swell.max(gap), uncovered })
}

fn rough_swell(body: &Body, corners: &[Point]) -> Swell {
    Swell::new(body, [Polyhedron::around(corners)].into(), ROUGH_BOUND)
}

fn solid_corners(points: &[Point]) -> Vec<Point> {
    let hull = ConvexHull::new(points);
    let corners = hull.vertices().iter().map(|&vertex| points[vertex as usize]);
    let steps =
        (0..if hull.dimension() < 3 { 3 } else { 0 }).map(|axis| Vector::ith(axis, FLAT_THICKNESS));
    corners.flat_map(|p| steps.clone().map(move |step| p + step).chain([p])).collect()
}

/// Measures how far points and hulls are outside a solid, for showing where error lies.
pub(crate) struct SwellGauge(Body);

impl SwellGauge {
    pub fn new(mesh: &Mesh, surface: bool) -> Self {
        Self(Body::new(mesh, !surface))
    }

    pub fn at(&self, p: &Point) -> f64 {
        let (Self(body), p) = (self, self.0.to_local(p));
        if body.contains(&p) { 0.0 } else { body.closest(&p, 0).distance * body.unit }
    }

    /// A proven bound for the hull of `corners`, and the farthest point of it that was met.
    pub fn of_hull(&self, corners: &[Point]) -> (f64, Option<Point>) {
        let Self(body) = self;
        let local = Vec::from_iter(corners.iter().map(|p| body.to_local(p)));
        let mut swells = vec![rough_swell(body, &solid_corners(&local))];
        let bound = tighten(body, &mut swells, LEAST_ERROR / 2.0, MOST_CELLS)
            + Body::rounding_of(&body.mesh);
        (bound * body.unit, swells[0].farthest.map(|p| body.to_world(&p)))
    }
}
