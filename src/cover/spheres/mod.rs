//! A few spheres that cover a solid, with a proven bound on how far they swell beyond it.
//!
//! A sphere whose radius is the depth of its centre plus some error is within that error by construction. So only
//! the centres are [sought](layout), and the least error with which they cover the solid is then [proven](gap).

mod gap;
mod layout;
mod sphere;
mod swell;

use gap::SphereGap;
use layout::Layout;
use rayon::prelude::*;
pub use sphere::{Sphere, SphereCover};

use super::body::Body;
use super::gap::NEGLIGIBLE;
use super::options::{FARTHEST_HULL, MOST_SPHERES};
use super::volumes::Volumes;
use super::{ApproximateError, ApproximateOptions, Approximation, ErrorLimit, HullCertificate};
use crate::geom::ConvexSolid;
use crate::mesh::Mesh;
use crate::options::setters;
use crate::random::{DEFAULT_SEED, Random};

const DEFAULT_ERROR: ErrorLimit = ErrorLimit::Share(0.05);
/// From this many spheres on, their error tells roughly how many more a smaller one would take.
const TELLING_COUNT: usize = 64;

/// How spheres are traded against error.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SphereOptions {
    /// The error to keep within. With neither this nor `max_spheres`, it is 5% of the diagonal.
    pub error: Option<ErrorLimit>,
    /// Alone, it asks for the least error with so many spheres. Beside `error`, it wins.
    pub max_spheres: Option<usize>,
    /// The same seed gives the same spheres.
    pub seed: u64,
    /// Treats the mesh as a thin wall, with no inside.
    pub surface: bool,
}

setters!(SphereOptions {
    with_error => error: Option<ErrorLimit>,
    with_max_spheres => max_spheres: Option<usize>,
    with_seed => seed: u64,
    with_surface => surface: bool,
});

impl Default for SphereOptions {
    fn default() -> Self {
        Self { error: None, max_spheres: None, seed: DEFAULT_SEED, surface: false }
    }
}

/// A mesh that stands for a solid, of which no point is more than `sag` outside it.
#[derive(Clone, Copy)]
pub(crate) struct Faceted<'a> {
    pub mesh: &'a Mesh,
    pub sag: f64,
}

/// Covers the solid of `mesh` with few spheres. The error exceeds the one asked for only if `max_spheres` forces it.
///
/// ```
/// use hullwright::Mesh;
/// use hullwright::cover::{SphereOptions, approximate_spheres, certify_spheres};
///
/// let ring = Mesh::built_in("torus").unwrap();
/// let found = approximate_spheres(&ring, &SphereOptions::default().with_max_spheres(Some(16)))?;
/// assert!(found.spheres.len() <= 16 && found.error_share < 0.03);
/// assert!(certify_spheres(&ring, &found.spheres, false)?.uncovered.is_none());
/// # Ok::<(), hullwright::ApproximateError>(())
/// ```
pub fn approximate_spheres(
    mesh: &Mesh,
    options: &SphereOptions,
) -> Result<SphereCover, ApproximateError> {
    Ok(share_spheres(&[Faceted { mesh, sag: 0.0 }], options)?.swap_remove(0))
}

/// Covers several solids. They share the count: each further sphere goes to the one with the greatest error.
pub(crate) fn share_spheres(
    solids: &[Faceted],
    options: &SphereOptions,
) -> Result<Vec<SphereCover>, ApproximateError> {
    ApproximateOptions::default().with_error(options.error).check()?;
    let (most, least) = (options.max_spheres.unwrap_or(MOST_SPHERES), solids.len().max(1));
    if !(least..=MOST_SPHERES).contains(&most) {
        return Err(ApproximateError::BadSphereCount { least, given: most });
    }
    let asked = options.error.or(options.max_spheres.is_none().then_some(DEFAULT_ERROR));
    let bodies: Vec<Body> =
        solids.par_iter().map(|it| Body::new(it.mesh, !options.surface)).collect();
    let start =
        |(body, solid): (_, &Faceted)| Layout::new(body, solid.sag, Random::new(options.seed));
    let mut layouts: Vec<Layout> = bodies.par_iter().zip(solids).map(start).collect();
    // No count removes the padding, so an error of a few times that is as good as any.
    let allowed = |it: &Layout| {
        asked.map_or(4.0 * it.padding * it.body.unit, |error| error.length(it.body.unit))
    };
    loop {
        let left = most - layouts.iter().map(Layout::count).sum::<usize>();
        let unmet = layouts.iter_mut().filter(|it| it.error() > allowed(it));
        let Some(worst) = unmet.max_by(|a, b| a.error().total_cmp(&b.error())) else { break };
        // The error falls no faster than the count rises, once there are more than a few.
        let lacking = worst.count() as f64 * (worst.error() / allowed(worst) - 1.0);
        let is_hopeless = left == 0 || worst.count() >= TELLING_COUNT && lacking > left as f64;
        if options.max_spheres.is_none() && is_hopeless {
            return Err(ApproximateError::TooManySpheres);
        } else if left == 0 {
            break;
        }
        let step = ((lacking * 0.75) as usize).min(worst.count() / 4).min(left / least);
        worst.add(step.max(1));
    }
    Ok(layouts.iter().map(Layout::cover).collect())
}

/// Checks anyone's spheres against the solid of `mesh`, or against its `surface` alone.
pub fn certify_spheres(
    mesh: &Mesh,
    spheres: &[Sphere],
    surface: bool,
) -> Result<HullCertificate, ApproximateError> {
    Faceted { mesh, sag: 0.0 }.certify(spheres, surface)
}

impl Faceted<'_> {
    pub fn certify(
        self,
        spheres: &[Sphere],
        surface: bool,
    ) -> Result<HullCertificate, ApproximateError> {
        let body = Body::new(self.mesh, !surface);
        let local = |it: &Sphere| Sphere {
            centre: body.to_local(&it.centre),
            radius: it.radius / body.unit,
        };
        let spheres = Vec::from_iter(spheres.iter().map(local));
        let is_sound =
            |it: &Sphere| it.radius >= 0.0 && it.centre.coords.norm() + it.radius <= FARTHEST_HULL;
        if spheres.is_empty() || !spheres.iter().all(is_sound) {
            return Err(ApproximateError::BadSpheres);
        }
        let (found, rounding) =
            (SphereGap::of(&body, &spheres, -self.sag / body.unit), Body::rounding_of(self.mesh));
        let [swell, gap] = [swell::greatest(&body, &spheres), found.bound + self.sag / body.unit]
            .map(|share| (share.max(0.0) + rounding) * body.unit);
        let worst = found
            .peaks
            .into_iter()
            .flatten()
            .filter(|it| it.0 > NEGLIGIBLE)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(HullCertificate {
            swell,
            gap,
            error: swell.max(gap),
            uncovered: worst.map(|it| body.to_world(&it.1)),
        })
    }
}

impl SphereCover {
    /// The spheres as the primitives of a [`RigidBody`](super::RigidBody), which is all that these hulls are for.
    pub(crate) fn as_primitives(&self, mesh: &Mesh, surface: bool) -> Approximation {
        let primitives = Vec::from_iter(self.spheres.iter().map(|it| Some(it.primitive())));
        let hulls = primitives
            .iter()
            .flatten()
            .map(|it| ConvexSolid::around(&it.corners(f64::INFINITY)))
            .collect::<Vec<_>>();
        let Volumes { solid, added, mass } = Volumes::of(&Body::new(mesh, !surface), &hulls);
        Approximation {
            hulls,
            error: self.error,
            error_share: self.error_share,
            solid_volume: solid,
            added_volume: added,
            spans_holes: false,
            mass,
            primitives,
            keeps_flat: false,
            is_near_origin: true,
        }
    }
}
