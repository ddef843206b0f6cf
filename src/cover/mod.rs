//! A few convex hulls that cover a solid, with a proven bound on how far they swell beyond it.
//!
//! The solid is cut into chunks, and each hull is wrapped around whole chunks, so cover holds by
//! construction. A search shares the chunks out among as few hulls as it can. It goes by estimates,
//! and a hull is accepted only once its error has been proven.

mod balls;
mod body;
mod certify;
mod chunk;
mod chunk_tree;
mod cluster;
mod gap;
mod options;
mod plan;
mod rigid_body;
mod search;
mod sketch;
mod verify;
mod volumes;
mod wrap;

use body::Body;
use certify::{CheckedHulls, bound_of, tightened};
pub use options::{ApproximateError, ApproximateOptions, ErrorLimit, Simulator};
use options::{LEAST_ERROR, MOST_HULLS, MOST_UNASKED_HULLS};
use plan::CoverPlan;
pub use rigid_body::{BadMass, BodyOptions, LostCells, MassWarning, RigidBody};
pub(crate) use verify::swell_at;
pub use verify::{HullCertificate, certify_hulls, certify_hulls_within};
use volumes::Volumes;
use wrap::HullLimits;

use crate::geom::tolerance::F32_FAR_OUT;
use crate::geom::{BoxTree, ConvexSolid, MassProperties, Point};
use crate::mesh::{Mesh, MeshError, Soup};

/// Past this share of the diagonal, any mesh is one hull.
const MOST_ERROR: f64 = 2.0;
/// An error is tried within a limit on the count unless its estimate is over this many times that limit.
const ESTIMATE_EXCESS: usize = 8;
/// Up to this many cells may go into showing that a hull is well within the error that was asked for.
const TIGHTENING_CELLS: usize = 4000;

/// Convex hulls that cover a solid and every one of its triangles. They may overlap.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Approximation {
    /// The hulls, largest first. The `neighbours` of each are the hulls whose boxes overlap its own.
    pub hulls: Vec<ConvexSolid>,
    /// Proven: no point on or in a hull is farther than this from the solid, even if the hulls are
    /// rounded to `f32`.
    pub error: f64,
    /// The error as a share of the mesh's diagonal.
    pub error_share: f64,
    /// The solid's own volume. It is 0 for a thin wall.
    pub solid_volume: f64,
    /// The volume that the hulls' union has outside the solid, from samples.
    pub added_volume: f64,
    /// Whether holes in the mesh were spanned to give it an inside, and so are covered too.
    pub spans_holes: bool,
    /// The mass properties of the solid, or those of the hulls if it is a thin wall.
    pub(crate) mass: MassProperties,
}

/// Covers the solid of `mesh` with few convex hulls, on all cores.
///
/// The error exceeds the one asked for only if `max_hulls` forces it.
///
/// ```
/// use hullwright::{ApproximateOptions, ErrorLimit, Mesh, Model, approximate};
///
/// let spoon = Mesh::built_in("spoon").unwrap();
/// let found = approximate(&spoon, &ApproximateOptions::default().with_error(Some(ErrorLimit::Share(0.02))))?;
/// assert!(found.hulls.len() < 10 && found.error_share <= 0.02);
/// let for_queries = Model::new(&found.to_mesh()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn approximate(
    mesh: &Mesh,
    options: &ApproximateOptions,
) -> Result<Approximation, ApproximateError> {
    options.check()?;
    let unit = Body::unit_of(mesh);
    // Enough for each coordinate to be rounded to `f32`, about the origin that exports use.
    let reach = (mesh.bounds().largest_coordinate() / unit).min(F32_FAR_OUT + 1.0) + 1.0;
    let padding = f64::from(f32::EPSILON) * reach + Body::rounding_of(mesh);
    let least = LEAST_ERROR.max(8.0 * padding);
    let asked = options.asked_share(unit);
    let asked = match asked {
        Some(error) if error < least && options.max_hulls.is_none() => {
            return Err(ApproximateError::ErrorTooSmall { least: 1.05 * least * unit });
        }
        // The last factor keeps the product with the unit from rounding past what was asked.
        _ => asked
            .filter(|&error| error >= least)
            .map(|error| error.min(MOST_ERROR) * (1.0 - 1e-12) - padding),
    };
    let body = Body::new(mesh, !options.surface);
    let limits = HullLimits {
        most_vertices: options.most_vertices(),
        least_width: 0.0,
        least_aspect: options.engine.map_or(0.0, Simulator::least_aspect),
        tolerance: 0.0,
        padding,
    };
    let plan = |error| CoverPlan::new(&body, error, limits, options.effort, options.seed);
    let most = options.max_hulls.unwrap_or(MOST_HULLS);
    let in_reach = options.max_hulls.map_or(MOST_UNASKED_HULLS, |most| ESTIMATE_EXCESS * most);
    let is_in_reach = |&error: &f64| balls::likely_hulls(&body, error) <= in_reach as f64;
    let hulls = match (
        asked.filter(is_in_reach).and_then(|error| plan(error).fewest_hulls(most)),
        options.max_hulls,
    ) {
        (Some(hulls), _) => hulls,
        (None, Some(most)) => plan(plan::likely_error(most)).least_error(most, 5.0 * least),
        (None, None) => return Err(ApproximateError::TooManyHulls),
    };
    let hulls = tightened(&body, hulls, least / 2.0, TIGHTENING_CELLS);
    let found = Approximation::new(&body, &hulls, padding);
    if options.max_hulls.is_none() && found.exceeds(options) {
        return Err(ApproximateError::Unproven { reached: found.error });
    }
    Ok(found)
}

impl Approximation {
    fn new(body: &Body, checked: &CheckedHulls, padding: f64) -> Self {
        let in_world =
            |points: &[Point]| points.iter().map(|p| body.to_world(p)).collect::<Vec<_>>();
        let mut hulls: Vec<ConvexSolid> =
            checked.iter().map(|hull| ConvexSolid::around(&in_world(&hull.points))).collect();
        hulls.sort_by(|a, b| b.volume.total_cmp(&a.volume));
        let boxes = BoxTree::new(hulls.iter().map(ConvexSolid::bounds));
        for (number, hull) in hulls.iter_mut().enumerate() {
            let bounds = hull.bounds();
            boxes.for_each(
                |other| other.overlaps(&bounds),
                |other| hull.neighbours.push(other as usize),
            );
            hull.neighbours.retain(|&other| other != number);
            hull.neighbours.sort_unstable();
        }
        let (Volumes { solid, added, mass }, error_share) =
            (Volumes::of(body, &hulls), bound_of(checked) + padding);
        Self {
            hulls,
            error: error_share * body.unit,
            error_share,
            solid_volume: solid,
            added_volume: added,
            spans_holes: body.has_inside && body.mesh.solid().has_holes(),
            mass,
        }
    }

    /// Whether its error is over the one that `options` asked for.
    pub fn exceeds(&self, options: &ApproximateOptions) -> bool {
        options
            .asked_share(self.error / self.error_share)
            .is_some_and(|asked| self.error_share > asked)
    }

    /// The hulls as one mesh of convex shells, whose [`Model`](crate::Model) has the quickest queries.
    pub fn to_mesh(&self) -> Result<Mesh, MeshError> {
        let mut soup = Soup::default();
        self.hulls.iter().flat_map(ConvexSolid::faces).for_each(|corners| soup.add_points(corners));
        soup.into_mesh()
    }
}
