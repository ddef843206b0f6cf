//! The plug-in point: a strategy says in what order to try faces, and the grower keeps it valid.

use super::{Patch, Surface};
use crate::mesh::FaceId;
use crate::random::Random;

/// A way of decomposing. Whatever it plans, the result is a valid decomposition.
///
/// ```
/// use hullwright::{DEFAULT_TOLERANCE, Mesh, Plan, Random, Strategy, Surface, decompose};
///
/// struct LargestFaceFirst;
///
/// impl Strategy for LargestFaceFirst {
///     fn name(&self) -> String {
///         "largest-face-first".into()
///     }
///
///     fn plan<'a>(&'a self, surface: &'a Surface, _: &mut Random) -> Plan<'a> {
///         Plan::seeded_by(|face| surface.mesh().face_area(face))
///     }
/// }
///
/// let surface = Surface::new(&Mesh::built_in("spoon").unwrap(), DEFAULT_TOLERANCE)?;
/// let pieces = decompose(&surface, &LargestFaceFirst, 1);
/// assert!(pieces.piece_count() >= surface.region_count());
/// # Ok::<(), hullwright::DecomposeError>(())
/// ```
pub trait Strategy: Sync {
    /// The strategy's name in tables.
    fn name(&self) -> String;

    /// Plans one decomposition of `surface`. Take all randomness from `random`, so that a seed
    /// repeats.
    fn plan<'a>(&'a self, surface: &'a Surface, random: &mut Random) -> Plan<'a>;
}

/// The order in which a patch tries the faces around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Growth {
    /// Faces are tried in the order that the patch reached them.
    #[default]
    BreadthFirst,
    /// The neighbours of the latest face are tried first.
    DepthFirst,
    /// All patches grow at once, the smallest first, from the seeds of a breadth-first trial run. The
    /// preference and the stopping rule shape only that run.
    SmallestFirst,
}

type PatchCriterion<'a, T> = Box<dyn Fn(&Patch, FaceId) -> T + Sync + 'a>;

/// A seed order, a growth order and a stopping rule.
pub struct Plan<'a> {
    pub(super) priority: Box<dyn Fn(FaceId) -> f64 + Sync + 'a>,
    pub(super) growth: Growth,
    pub(super) preference: Option<PatchCriterion<'a, f64>>,
    pub(super) admits: Option<PatchCriterion<'a, bool>>,
    /// Whether a region that is convex as a whole is exempt from the stopping rule.
    pub(super) keeps_convex_regions: bool,
    pub(super) effort: f64,
    pub(super) is_refined: bool,
}

impl<'a> Plan<'a> {
    /// Each new patch starts from the free face of the highest `priority`; ties are broken at
    /// random. It grows breadth first for as long as it can.
    pub fn seeded_by(priority: impl Fn(FaceId) -> f64 + Sync + 'a) -> Self {
        Self {
            priority: Box::new(priority),
            growth: Growth::default(),
            preference: None,
            admits: None,
            keeps_convex_regions: true,
            effort: 0.0,
            is_refined: false,
        }
    }

    /// Sets the growth order.
    pub fn growing(self, growth: Growth) -> Self {
        Self { growth, ..self }
    }

    /// Tries the face of the highest `preference` first, as scored when the patch reaches it. The
    /// growth order then only breaks ties.
    pub fn preferring(self, preference: impl Fn(&Patch, FaceId) -> f64 + Sync + 'a) -> Self {
        Self { preference: Some(Box::new(preference)), ..self }
    }

    /// Sets the stopping rule: a patch takes only the faces that `admits` passes.
    pub fn admitting(self, admits: impl Fn(&Patch, FaceId) -> bool + Sync + 'a) -> Self {
        Self { admits: Some(Box::new(admits)), keeps_convex_regions: false, ..self }
    }

    /// Adds a search of each region for fewer pieces, which ignores the stopping rule. An `effort` of 1 is
    /// that of [`Algorithm::Fewest`](super::Algorithm::Fewest). The search counts work, not time, so a seed
    /// gives the same result.
    pub fn searching(self, effort: f64) -> Self {
        Self { effort: if effort.is_finite() { effort } else { 0.0 }, ..self }
    }

    /// Adds a last pass that merges neighbours, dissolves small patches and moves border faces. It ignores
    /// the stopping rule, and gives fewer pieces, of more even sizes.
    pub fn refined(self) -> Self {
        Self { is_refined: true, ..self }
    }

    pub(super) fn allows(&self, patch: &Patch, face: FaceId) -> bool {
        self.admits.as_ref().is_none_or(|admits| admits(patch, face))
    }
}
