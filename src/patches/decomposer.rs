//! The built-in strategies and their settings.

use std::borrow::Cow;

use super::Algorithm::{self, *};
use super::{
    DecomposeError, Decomposition, Growth, Patch, Plan, Setting, Strategy, Surface, crest,
};
use crate::geom::{Point, triangle};
use crate::mesh::FaceId;
use crate::random::Random;
use crate::workers::once_in_parallel;

/// The size of a bent `compact` patch: one leaf of the hierarchy.
const COMPACT_FACES: usize = 4;
/// A bent `compact` patch is at most this many times as long as its longest edge. The hierarchy then loses
/// no cut that single faces would have allowed.
const COMPACT_STRETCH: f64 = 1.15;
/// The share of extra pieces that the automatic cutoff spends on evenness.
const AUTO_EXTRA_PIECES: f64 = 0.05;

/// The limit on a patch's size under the cutoff algorithms.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Cutoff {
    /// Twice the mean size of the pieces in the floods' trial decomposition.
    #[default]
    TwiceMean,
    /// The least size at which dividing the trial decomposition's pieces adds 5% to their number.
    Auto,
    /// A number of faces, or a share of the total area.
    At(f64),
}

/// A built-in algorithm with settings of your choice. It ignores those that it has no use for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decomposer {
    pub(crate) algorithm: Algorithm,
    pub(crate) cutoff: Cutoff,
    pub(crate) has_random_flood: bool,
    pub(crate) is_refined: bool,
    pub(crate) effort: f64,
}

impl Decomposer {
    /// The [effort](Self::with_effort) of `fewest` where none is given.
    pub const DEFAULT_EFFORT: f64 = 1.0;

    /// Takes `algorithm` with its default settings.
    pub fn new(algorithm: Algorithm) -> Self {
        let (cutoff, effort) = (Cutoff::default(), Self::DEFAULT_EFFORT);
        Self { algorithm, cutoff, has_random_flood: false, is_refined: false, effort }
    }

    /// The algorithm that the settings are for.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// Sets the limit of `face-cutoff` or `area-cutoff`.
    pub fn with_cutoff(self, cutoff: Cutoff) -> Result<Self, DecomposeError> {
        let refuse = |cutoff, expected| {
            Err(DecomposeError::BadCutoff { algorithm: self.algorithm, cutoff, expected })
        };
        match (self.algorithm, cutoff) {
            (FaceCutoff, Cutoff::At(x)) if !(1.0..f64::INFINITY).contains(&x) => {
                refuse(x, "a number of faces, from 1 up")
            }
            (AreaCutoff, Cutoff::At(x)) if !(f64::MIN_POSITIVE..=1.0).contains(&x) => {
                refuse(x, "a share of the area, above 0 and at most 1")
            }
            (FaceCutoff | AreaCutoff, _) => Ok(Self { cutoff, ..self }),
            _ => Ok(self),
        }
    }

    /// Sets whether the four floods seed their trial decomposition at random, instead of in file order.
    pub fn with_random_flood(self, is_random: bool) -> Self {
        Self { has_random_flood: is_random && self.algorithm.takes(Setting::RandomFlood), ..self }
    }

    /// Sets whether [refinement](Plan::refined) follows the growth.
    pub fn with_refinement(self, is_refined: bool) -> Self {
        Self { is_refined, ..self }
    }

    /// Scales the work that `fewest` may do. The default is 1.
    pub fn with_effort(self, effort: f64) -> Result<Self, DecomposeError> {
        match self.algorithm {
            _ if !(0.0..f64::INFINITY).contains(&effort) => Err(DecomposeError::BadEffort(effort)),
            Fewest => Ok(Self { effort, ..self }),
            _ => Ok(self),
        }
    }

    pub(super) fn plan_for<'a>(self, surface: &'a Surface, random: &mut Random) -> Plan<'a> {
        let mesh = surface.mesh();
        let by_steps = |steps: Vec<u32>, sign: f64| {
            Plan::seeded_by(move |face| sign * f64::from(steps[face.index()]))
        };
        let cresting = || by_steps(crest::edge_steps(surface), 1.0);
        let mut by_trial_piece = |measure: &dyn Fn(FaceId) -> f64| {
            let trial = match self.has_random_flood {
                true => Cow::Owned(super::decompose(surface, &SwiftBfs, random.bits())),
                false => Cow::Borrowed(flood(surface)),
            };
            let sizes = sizes(&trial, measure);
            Plan::seeded_by(move |face| sizes[trial.piece_of(face)])
        };
        let plan = match self.algorithm {
            SwiftDfs => Plan::seeded_by(|_| 0.0).growing(Growth::DepthFirst),
            SwiftBfs => Plan::seeded_by(|_| 0.0),
            SwiftCresting => cresting(),
            ForwardCresting => by_steps(crest::vertex_steps(surface), 1.0),
            ReverseCresting => by_steps(crest::vertex_steps(surface), -1.0),
            ForwardFaceFlood => by_trial_piece(&|_| 1.0),
            ReverseFaceFlood => by_trial_piece(&|_| -1.0),
            ForwardAreaFlood => by_trial_piece(&|face| mesh.face_area(face)),
            ReverseAreaFlood => by_trial_piece(&|face| -mesh.face_area(face)),
            FaceCutoff => {
                let most = self.limit(surface, &|_| 1.0);
                cresting().admitting(move |patch, _| (patch.faces().len() + 1) as f64 <= most)
            }
            AreaCutoff => {
                let total = mesh.area();
                // Sums of the same areas in another order must not fall short of the whole.
                let most = self.limit(surface, &|face| mesh.face_area(face) / total)
                    * total
                    * (1.0 + 1e-12);
                cresting().admitting(move |patch, face| patch.area() + mesh.face_area(face) <= most)
            }
            Triangles => Plan::seeded_by(|_| 0.0).admitting(|_, _| false),
            Compact => compact(surface, cresting()),
            Parallel => cresting().growing(Growth::SmallestFirst),
            Fewest => cresting().searching(self.effort),
        };
        if self.is_refined { plan.refined() } else { plan }
    }

    /// The cutoff, in the unit that `measure` gives a face.
    fn limit(self, surface: &Surface, measure: &dyn Fn(FaceId) -> f64) -> f64 {
        if let Cutoff::At(limit) = self.cutoff {
            return limit;
        }
        let sizes = sizes(flood(surface), measure);
        let (total, count) = (sizes.iter().sum::<f64>(), sizes.len() as f64);
        if self.cutoff == Cutoff::TwiceMean {
            return 2.0 * total / count;
        }
        let (mut too_small, mut enough) = (0.0, total);
        for _ in 0..60 {
            let limit = (too_small + enough) / 2.0;
            let pieces: f64 = sizes.iter().map(|size| (size / limit).ceil().max(1.0)).sum();
            let is_enough = pieces <= (1.0 + AUTO_EXTRA_PIECES) * count;
            (too_small, enough) = if is_enough { (too_small, limit) } else { (limit, enough) };
        }
        if self.algorithm == FaceCutoff { (enough - 1e-6).ceil() } else { enough }
    }
}

fn sizes(pieces: &Decomposition, measure: &dyn Fn(FaceId) -> f64) -> Vec<f64> {
    pieces.patches().map(|faces| faces.iter().copied().map(measure).sum()).collect()
}

impl Strategy for Decomposer {
    fn name(&self) -> String {
        self.algorithm.to_string()
    }

    fn plan<'a>(&'a self, surface: &'a Surface, random: &mut Random) -> Plan<'a> {
        self.plan_for(surface, random)
    }
}

/// The floods' trial decomposition, seeded in file order.
fn flood(surface: &Surface) -> &Decomposition {
    once_in_parallel(&surface.flood, || {
        super::follow(surface, &Plan::seeded_by(|face| -f64::from(face.0)), 0)
    })
}

fn compact<'a>(surface: &'a Surface, seeds: Plan<'a>) -> Plan<'a> {
    let reach_sq = |patch: &Patch, face: FaceId| {
        let centre = triangle::centroid(&surface.mesh().corners(patch.faces()[0]));
        surface.mesh().corners(face).iter().map(|p| (p - centre).norm_squared()).fold(0.0, f64::max)
    };
    let admits = |patch: &Patch, face: FaceId| {
        patch.is_coplanar_with(surface, face)
            || (patch.faces().len() < COMPACT_FACES && stays_round(surface, patch, face))
    };
    Plan {
        keeps_convex_regions: true,
        ..seeds.preferring(move |patch, face| -reach_sq(patch, face)).admitting(admits)
    }
}

fn stays_round(surface: &Surface, patch: &Patch, face: FaceId) -> bool {
    let faces = patch.faces().iter().chain([&face]).map(|&face| surface.mesh().corners(face));
    let longest_edge =
        faces.clone().map(|corners| triangle::longest_edge(&corners)).fold(0.0, f64::max);
    let is_near = |p: Point| {
        faces.clone().flatten().all(|q| (q - p).norm() <= COMPACT_STRETCH * longest_edge)
    };
    surface.mesh().corners(face).into_iter().all(is_near)
}
