//! What a user asks of approximate hulls.

use std::str::FromStr;

use crate::options::setters;
use crate::random::DEFAULT_SEED;
use crate::suggest::names;

pub(super) const DEFAULT_ERROR: f64 = 0.01;
/// The least error, as a share of the diagonal. Hulls are padded for `f32`, which leaves little of a smaller error.
pub(super) const LEAST_ERROR: f64 = 2e-5;
/// Past this share of the diagonal, any mesh is one hull.
pub(super) const MOST_ERROR: f64 = 2.0;
/// A swept keep-out may make this many convex pieces: one for each step, or one for each face in each step.
pub(super) const MOST_KEEP_OUT_PIECES: usize = 1_000_000;
/// More spheres than this take many minutes, and no planner can use them.
pub(super) const MOST_SPHERES: usize = 5000;
pub(super) const MOST_HULLS: usize = 100_000;
/// More hulls than this take many minutes, so an error that is estimated to need them is refused at
/// once, unless the count is limited too.
pub(super) const MOST_UNASKED_HULLS: usize = 10_000;
/// A hull to be checked may reach this many diagonals from the mesh. Farther out, a hull's rounding would spoil the proofs.
pub(super) const FARTHEST_HULL: f64 = 1e5;
const DEFAULT_VERTICES: usize = 64;
/// A hull must be allowed as many vertices as a box has.
pub(super) const LEAST_VERTICES: usize = 8;
pub(super) const MOST_EFFORT: f64 = 1000.0;

/// How far a hull may be from the solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorLimit {
    /// In the mesh's units.
    Length(f64),
    /// A share of the diagonal of the mesh's box, such as 0.02.
    Share(f64),
}

impl ErrorLimit {
    /// As a length, for a mesh with this `diagonal`.
    pub fn length(self, diagonal: f64) -> f64 {
        match self {
            Self::Length(length) => length,
            Self::Share(share) => share * diagonal,
        }
    }
}

impl FromStr for ErrorLimit {
    type Err = String;

    /// A length such as `0.005`, or a share such as `2%`.
    fn from_str(typed: &str) -> Result<Self, String> {
        let percent = typed.trim().strip_suffix('%');
        let number = percent
            .unwrap_or(typed)
            .trim()
            .parse()
            .ok()
            .filter(|x: &f64| x.is_finite() && *x > 0.0);
        let limit = number
            .map(|x| if percent.is_some() { Self::Share(x / 100.0) } else { Self::Length(x) });
        limit.ok_or(
            "it must be a length above 0, such as 0.005, or a share of the diagonal, such as 1.5%"
                .into(),
        )
    }
}

/// A physics engine, whose limits the hulls will keep to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simulator {
    /// No limit on vertices. A nearly convex body gets its own hull, with up to 1,000 of them.
    MuJoCo,
    /// On the GPU, as in Isaac: 33 vertices, and so at most 64 faces of 32 corners, and no hull a hundred times longer than its inner radius.
    PhysX,
    /// 100 vertices.
    Bullet,
    /// 255 triangles, and so 129 vertices.
    Unity,
    /// 256 vertices.
    Jolt,
    /// 256 vertices. A GLB holds the visual, and hulls whose names start with `UCX_`.
    Unreal,
    /// 256 vertices. A GLB holds the visual, and hulls whose names end in `-convcolonly`.
    Godot,
}

names!(Simulator, "engine", {
    MuJoCo => "mujoco",
    PhysX => "physx",
    Bullet => "bullet",
    Unity => "unity",
    Jolt => "jolt",
    Unreal => "unreal",
    Godot => "godot",
});

impl Simulator {
    pub(crate) fn most_vertices(self) -> Option<usize> {
        match self {
            Self::MuJoCo => None,
            Self::PhysX => Some(33),
            Self::Bullet => Some(100),
            Self::Unity => Some(129),
            Self::Jolt | Self::Unreal | Self::Godot => Some(256),
        }
    }

    /// Whether it takes a whole body as a GLB.
    pub(crate) fn takes_glb(self) -> bool {
        matches!(self, Self::Unreal | Self::Godot)
    }

    /// The most that a hull's diagonal may be, in radii of the largest ball about its centre.
    pub(super) fn most_slenderness(self) -> f64 {
        if self == Self::PhysX { 100.0 } else { f64::INFINITY }
    }
}

/// How [`approximate`](super::approximate) trades hulls against error.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ApproximateOptions {
    /// The error to keep within. With neither this nor `max_hulls`, it is 1% of the diagonal.
    pub error: Option<ErrorLimit>,
    /// Alone, it asks for the least error with so many hulls. Beside `error`, it wins.
    pub max_hulls: Option<usize>,
    /// The most vertices of each hull, from 8 up. The default is the engine's limit, or else 64.
    pub max_vertices: Option<usize>,
    /// A physics engine, whose limits the hulls also keep to.
    pub engine: Option<Simulator>,
    /// Scales the work that the search may do. The default is 1.
    pub effort: f64,
    /// The same seed gives the same hulls.
    pub seed: u64,
    /// Treats the mesh as a thin wall, with no inside.
    pub surface: bool,
    /// Keeps hulls from rising above large flat faces, and from crossing the planes that the body can rest
    /// on. It is on by default. Without it there may be fewer hulls, and a shallow hollow may be filled.
    pub keep_flat: bool,
    /// Uses a box, a cylinder, a capsule or a sphere for each hull where one is within the error.
    pub primitives: bool,
}

setters!(ApproximateOptions {
    with_error => error: Option<ErrorLimit>,
    with_max_hulls => max_hulls: Option<usize>,
    with_max_vertices => max_vertices: Option<usize>,
    with_engine => engine: Option<Simulator>,
    with_effort => effort: f64,
    with_seed => seed: u64,
    with_surface => surface: bool,
    with_keep_flat => keep_flat: bool,
    with_primitives => primitives: bool,
});

impl Default for ApproximateOptions {
    fn default() -> Self {
        Self {
            error: None,
            max_hulls: None,
            max_vertices: None,
            engine: None,
            effort: 1.0,
            seed: DEFAULT_SEED,
            surface: false,
            keep_flat: true,
            primitives: false,
        }
    }
}

impl ApproximateOptions {
    /// The error as a share of `diagonal`. None if only the count is limited.
    pub(super) fn asked_share(&self, diagonal: f64) -> Option<f64> {
        let asked = self.error.map(|error| error.length(diagonal) / diagonal);
        asked.or(self.max_hulls.is_none().then_some(DEFAULT_ERROR))
    }

    pub(super) fn most_vertices(&self) -> usize {
        let engine = self.engine.and_then(Simulator::most_vertices);
        self.max_vertices.into_iter().chain(engine).min().unwrap_or(DEFAULT_VERTICES)
    }

    /// Finds the faults that do not depend on the mesh.
    pub fn check(&self) -> Result<(), ApproximateError> {
        let error = self.error.map_or(1.0, |error| error.length(1.0));
        match self.max_hulls {
            _ if !(error > 0.0 && error.is_finite()) => Err(ApproximateError::BadError(error)),
            Some(count) if !(1..=MOST_HULLS).contains(&count) => {
                Err(ApproximateError::BadCount(count))
            }
            _ if self.most_vertices() < LEAST_VERTICES => {
                Err(ApproximateError::TooFewVertices(self.most_vertices()))
            }
            _ if !(0.0..=MOST_EFFORT).contains(&self.effort) => {
                Err(ApproximateError::BadEffort(self.effort))
            }
            _ => Ok(()),
        }
    }
}

/// Why hulls were not made or checked.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ApproximateError {
    /// The error is not a number above 0.
    #[error("the error must be a number above 0, not {0}")]
    BadError(f64),
    /// The count of hulls is out of range.
    #[error("the most hulls must be from 1 to {MOST_HULLS}, not {0}")]
    BadCount(usize),
    /// The limit on vertices is too low.
    #[error("a hull must be allowed at least {LEAST_VERTICES} vertices, not {0}")]
    TooFewVertices(usize),
    /// The effort is out of range.
    #[error("the effort must be from 0 to {MOST_EFFORT}, not {0}")]
    BadEffort(f64),
    /// The error is lost in the rounding of the hulls' coordinates.
    #[error(
        "the error is too small for this mesh: allow at least {least:.1e}, or limit the count of hulls instead"
    )]
    ErrorTooSmall {
        /// A length that is allowed.
        least: f64,
    },
    /// The error would take too many hulls.
    #[error(
        "that error is likely to take over {MOST_UNASKED_HULLS} hulls: allow a larger one, or say how many hulls it may take"
    )]
    TooManyHulls,
    /// The search found no hulls that it could prove to be within the error.
    #[error(
        "no hulls were proven to be within that error, and the best reach {reached:.3e}: allow a larger one, or limit the count of hulls instead"
    )]
    Unproven {
        /// The least error that was proven, as a length.
        reached: f64,
    },
    /// A keep-out enters the solid itself, so no hulls can both cover the one and avoid the other.
    #[error("keep-out {keep_out} (from 0) cuts the solid at {:.6}, {:.6}, {:.6}: check its size and its pose", at[0], at[1], at[2])]
    KeepOutCutsSolid {
        /// Its place in the list.
        keep_out: usize,
        /// A point of both, in the mesh's frame.
        at: [f64; 3],
    },
    /// A keep-out has no pose, or one that is not a rigid motion in range.
    #[error("keep-out {keep_out} (from 0) needs at least one pose, and each must be finite")]
    BadKeepOutPoses {
        /// Its place in the list.
        keep_out: usize,
    },
    /// A keep-out has too many faces for so long a sweep.
    #[error(
        "a keep-out sweeps out over {MOST_KEEP_OUT_PIECES} pieces: give it fewer faces or fewer poses, or use a primitive"
    )]
    KeepOutTooLarge,
    /// A region has no volume, or is nowhere near the mesh.
    #[error(
        "region {region} (from 0) must have a volume and a finite pose, and reach the mesh's box"
    )]
    BadRegion {
        /// Its place in the list.
        region: usize,
    },
    /// No hulls were found that keep to the keep-outs and the regions.
    #[error(
        "no hulls were proven to keep to the keep-outs and the regions: allow more hulls, or leave them more room"
    )]
    LocalLimitsUnmet,
    /// There is no hull to check, or one has no points or some that are not finite.
    #[error("there must be a hull to check, and each needs points that are finite")]
    BadHulls,
    /// The count of spheres is out of range.
    #[error("the most spheres must be from {least} to {MOST_SPHERES}, not {given}")]
    BadSphereCount {
        /// The number of solids, each of which needs one.
        least: usize,
        /// The count that was asked for.
        given: usize,
    },
    /// The error would take too many spheres.
    #[error(
        "that error would take over {MOST_SPHERES} spheres: allow a larger one, or say how many it may take"
    )]
    TooManySpheres,
    /// There is no sphere to check, or one is out of range.
    #[error(
        "there must be a sphere to check, and each needs a radius from 0 up and a place near the mesh"
    )]
    BadSpheres,
    /// A hull is too far from the mesh to be checked.
    #[error(
        "hull {hull} (from 0) reaches over {FARTHEST_HULL} diagonals from the mesh: check that both are in one unit and one frame"
    )]
    HullTooFar {
        /// Its place in the list.
        hull: usize,
    },
}

impl ApproximateError {
    /// The length that it names is a little over `least`, so that two digits never round it down.
    pub(super) fn too_small(least: f64) -> Self {
        Self::ErrorTooSmall { least: 1.05 * least }
    }
}
