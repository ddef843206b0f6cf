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
mod collapse;
mod crease;
mod fit;
mod flats;
mod gap;
mod goal;
mod instances;
mod keep_out;
mod local_limits;
mod options;
mod part;
mod plan;
mod primitive;
mod region;
mod repair;
mod resting;
mod rigid_body;
mod search;
mod sketch;
mod spheres;
pub(crate) mod stored;
mod task;
mod verify;
mod volumes;
mod wrap;

use body::Body;
use fit::{FittedHull, FittedHulls};
use goal::Goal;
pub use local_limits::LocalLimits;
pub use options::{ApproximateError, ApproximateOptions, ErrorLimit, Simulator};
use options::{DEFAULT_ERROR, MOST_ERROR, MOST_UNASKED_HULLS};
pub use primitive::{Primitive, PrimitiveShape};
pub use rigid_body::{BadMass, BodyOptions, LostCells, MassWarning, RigidBody};
pub(crate) use spheres::{Faceted, share_spheres};
pub use spheres::{Sphere, SphereCover, SphereOptions, approximate_spheres, certify_spheres};
use task::Task;
pub(crate) use verify::SwellGauge;
pub use verify::{HullCertificate, certify_hulls, certify_hulls_within};
use volumes::Volumes;

use crate::geom::{BoxTree, ConvexSolid, MassProperties, Point, Pose};
use crate::mesh::{Mesh, MeshError, Soup};

/// An error is tried within a limit on the count unless its estimate is over this many times that limit.
const ESTIMATE_EXCESS: usize = 8;
/// Up to this many cells may go into showing that a hull is well within the error that was asked for.
const TIGHTENING_CELLS: usize = 20_000;

/// Convex hulls that cover a solid and every one of its triangles. They may overlap.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Approximation {
    /// The hulls, largest first. The `neighbours` of each are the hulls whose boxes overlap its own.
    pub hulls: Vec<ConvexSolid>,
    /// Proven: no point on or in a hull is farther than this from the solid, even if the hulls are
    /// rounded to `f32`. Within a [region](LocalLimits::with_region), that region's error holds instead.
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
    /// For each hull, the primitive that a simulator gets in its place. The hull holds the primitive.
    pub primitives: Vec<Option<Primitive>>,
    /// Whether the hulls are proven to keep [flat faces and resting planes](ApproximateOptions::keep_flat).
    pub keeps_flat: bool,
    /// Whether the hulls can be rounded to `f32` where they lie. If the mesh is too far from the
    /// origin for that, they must first be moved to it, as every export but OBJ does.
    pub is_near_origin: bool,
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
    approximate_with(mesh, options, &LocalLimits::default())
}

/// The same, with shapes that the hulls must keep out of, and regions that have errors of their own.
/// Both are proven, and hold even where `max_hulls` forces the error elsewhere.
///
/// ```
/// use hullwright::cover::{LocalLimits, approximate_with};
/// use hullwright::{ApproximateOptions, ErrorLimit, Mesh, Model, Pose, Query};
///
/// let (ring, shaft) = (Mesh::built_in("torus").unwrap(), Model::cylinder(0.63, 2.0)?);
/// let options = ApproximateOptions::default().with_error(Some(ErrorLimit::Share(0.1)));
/// let found = approximate_with(&ring, &options, &LocalLimits::default().with_keep_out(&shaft, &[Pose::identity()]))?;
/// assert!(!Query::new().intersects(&Model::new(&found.to_mesh()?), &Model::cylinder(0.629, 2.0)?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn approximate_with(
    mesh: &Mesh,
    options: &ApproximateOptions,
    local: &LocalLimits,
) -> Result<Approximation, ApproximateError> {
    options.check()?;
    let asked = options.asked_share(Body::unit_of(mesh));
    let body = Body::new(mesh, !options.surface).padded_in_place(asked.unwrap_or(DEFAULT_ERROR));
    let least = goal::least_error(&body);
    if asked.is_some_and(|error| error < least) && options.max_hulls.is_none() {
        return Err(ApproximateError::too_small(least * body.unit));
    }
    // The last factor keeps the product with the unit from rounding past what was asked.
    let with_room = |error: f64| error.min(MOST_ERROR) * (1.0 - 1e-12) - goal::padding(&body);
    let in_reach = options.max_hulls.map_or(MOST_UNASKED_HULLS, |most| ESTIMATE_EXCESS * most);
    let is_in_reach = |&error: &f64| balls::likely_hulls(&body, error) <= in_reach as f64;
    let asked = asked.filter(|&error| error >= least).map(with_room).filter(is_in_reach);
    let task = Task::new(&body, local);

    // Flat faces yield to a limit on the count, and are given up before the error is.
    let may_yield = options.keep_flat && options.max_hulls.is_some();
    let tries = [Some(*options), may_yield.then(|| options.with_keep_flat(false))];
    for (error, options) in
        asked.into_iter().flat_map(|error| tries.into_iter().flatten().map(move |it| (error, it)))
    {
        if let Some(found) = task.fewest_hulls(error, &options)? {
            let is_proven = options.max_hulls.is_some() || !found.exceeds(&options);
            let reached = found.error;
            return is_proven.then_some(found).ok_or(ApproximateError::Unproven { reached });
        }
    }
    match options.max_hulls {
        Some(most) => task.least_error(most, options)?.ok_or(ApproximateError::LocalLimitsUnmet),
        None if asked.is_some() && !local.is_empty() => Err(ApproximateError::LocalLimitsUnmet),
        None => Err(ApproximateError::TooManyHulls),
    }
}

impl Approximation {
    fn new(goal: &Goal, fitted: &FittedHulls, keeps_flat: bool) -> Self {
        let body = goal.body;
        let in_world = |hull: &FittedHull| {
            let points: Vec<Point> = hull.points.iter().map(|p| body.to_world(p)).collect();
            let primitive = hull.primitive.map(|Primitive { shape, pose }| {
                let centre = body.to_world(&pose.translation.vector.into());
                Primitive {
                    shape: shape.scaled(body.unit),
                    pose: Pose::from_parts(centre.into(), pose.rotation),
                }
            });
            (ConvexSolid::around(&points), primitive)
        };
        let mut all: Vec<_> = fitted.iter().map(|hull| in_world(hull)).collect();
        all.sort_by(|a, b| b.0.volume.total_cmp(&a.0.volume));
        let (mut hulls, primitives): (Vec<ConvexSolid>, _) = all.into_iter().unzip();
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
        let mut swells = fitted.iter().map(|hull| hull.swell.clone()).collect();
        let bound =
            certify::tighten(body, &mut swells, goal::least_error(body) / 2.0, TIGHTENING_CELLS);
        let (Volumes { solid, added, mass }, error_share) =
            (Volumes::of(body, &hulls), bound + goal.padding);
        Self {
            hulls,
            error: error_share * body.unit,
            error_share,
            solid_volume: solid,
            added_volume: added,
            spans_holes: body.has_inside && body.mesh.solid().has_holes(),
            mass,
            primitives,
            keeps_flat: keeps_flat && fitted.iter().all(|hull| hull.flaw.is_none()),
            is_near_origin: body.padded_reach >= body.reach(),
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
