//! Cutting a surface into convex patches.

mod algorithm;
mod bound;
mod crest;
mod decomposer;
mod decomposition;
mod fewest;
mod frontier;
mod grower;
pub(crate) mod parts;
mod patch_set;
mod piece;
mod refine;
mod strategy;
mod surface;
mod together;
mod validate;

use rayon::prelude::*;

pub use algorithm::{Algorithm, Setting};
pub use decomposer::{Cutoff, Decomposer};
pub use decomposition::Decomposition;
pub use parts::Parts;
pub use piece::Patch;
pub use strategy::{Growth, Plan, Strategy};
pub use surface::{EdgeKind, Surface};
pub use validate::{Fault, Rule, validate};

use patch_set::PatchSet;
use piece::Piece;
use surface::Region;

use crate::mesh::FaceId;
use crate::random::Random;

/// A setting that no decomposition can be made with.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DecomposeError {
    /// The tolerance is not a share of the diagonal.
    #[error("the tolerance is a share of the diagonal, from 0 to 1, not {0}")]
    BadTolerance(f64),
    /// The cutoff does not suit the algorithm.
    #[error("the cutoff of {algorithm} is {expected}, not {cutoff}")]
    #[non_exhaustive]
    BadCutoff {
        /// The algorithm.
        algorithm: Algorithm,
        /// The cutoff that was given.
        cutoff: f64,
        /// The cutoffs that the algorithm takes, in words.
        expected: &'static str,
    },
    /// The effort is negative or not a number.
    #[error("the effort must be a number from 0 up, not {0}")]
    BadEffort(f64),
    /// No built-in algorithm has the name.
    #[error("{0}")]
    UnknownAlgorithm(String),
    /// The decomposition is of another mesh.
    #[error("the pieces cover {pieces} faces, but the mesh has {mesh}")]
    #[non_exhaustive]
    WrongFaceCount {
        /// The number of faces in the decomposition.
        pieces: usize,
        /// The number of faces in the mesh.
        mesh: usize,
    },
}

impl DecomposeError {
    pub(crate) fn check_tolerance(tolerance: f64) -> Result<(), Self> {
        if (0.0..=1.0).contains(&tolerance) { Ok(()) } else { Err(Self::BadTolerance(tolerance)) }
    }
}

/// Cuts `surface` into valid convex patches, on all cores.
///
/// The same seed gives the same result, whatever the number of threads.
pub fn decompose(
    surface: &Surface,
    strategy: &(impl Strategy + ?Sized),
    seed: u64,
) -> Decomposition {
    follow(surface, &strategy.plan(surface, &mut Random::new(seed)), seed)
}

fn follow(surface: &Surface, plan: &Plan, seed: u64) -> Decomposition {
    // The tree is built here, on all cores, rather than by each thread that finds it missing.
    surface.tree();
    let cover = |piece: &mut Piece, (number, region): (usize, &Region)| {
        let mut random = Random::new(Random::derive_seed(seed, number as u64));
        cover_region(surface, region, plan, &mut random, piece)
    };
    let patches: Vec<_> = surface
        .regions
        .par_iter()
        .with_max_len(64)
        .enumerate()
        .map_init(Default::default, cover)
        .collect();
    let mut labels = vec![0; surface.mesh().face_count()];
    for (label, patch) in patches.iter().flatten().enumerate() {
        patch.iter().for_each(|face| labels[face.index()] = label);
    }
    Decomposition::from_dense_labels(labels)
}

fn cover_region(
    surface: &Surface,
    region: &Region,
    plan: &Plan,
    random: &mut Random,
    piece: &mut Piece,
) -> Vec<Vec<FaceId>> {
    let mut patches = grower::grow(surface, region, plan, random, piece);
    if patches.len() > 1 && plan.growth == Growth::SmallestFirst {
        let mut patch_set = PatchSet::new(surface, region, Vec::new());
        together::grow_together(&mut patch_set, &patches);
        patches = patch_set.patches();
    }
    if patches.len() > 1 && plan.effort > 0.0 {
        patches = fewest::search(surface, region, patches, plan.effort, random);
    }
    if patches.len() > 1 && plan.is_refined {
        let mut patch_set = PatchSet::new(surface, region, patches.clone());
        refine::refine(&mut patch_set);
        patches = std::cmp::min_by_key(patch_set.patches(), patches, Vec::len);
    }
    patches
}
