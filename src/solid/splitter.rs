//! Choosing the plane that splits a set of faces.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::build::FaceFragment;
use super::exact::ExactPlane;
use super::polygon::Reach;
use crate::geom::Bounds;
use crate::geom::cut::{DEFAULT_RATIO, DEFAULT_RETRIES, random_cut};
use crate::random::Random;
use crate::suggest;

/// So that a choice costs the same at any size, this many planes are tried on this many faces.
const CANDIDATES: usize = 32;
const SAMPLED_FACES: usize = 256;
/// Fewer faces than this are split by their own planes, whatever the splitter.
const FEW_FACES: usize = 16;
/// A face's plane takes only that face off a convex stretch, which makes the work quadratic. A stretch with
/// more faces than these limits is therefore halved along an axis first. The limit for cells is higher, so
/// that few halves need to be merged again.
const LONGEST_CHAIN: usize = 128;
const LONGEST_CHAIN_FOR_CELLS: usize = 2048;

/// How a BSP tree picks its planes. It changes the tree's size, never an answer.
///
/// As text it is `balanced`, `balanced:8:1`, `random`, `axis`, `axis:0.45` or `reflex`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Splitter {
    /// The face whose plane has the least `balance * |front - back| + splits * straddling`.
    Balanced {
        /// The weight of uneven sides. The default is 8.
        balance: f64,
        /// The weight of a cut face. The default is 1.
        splits: f64,
    },
    /// A face at random.
    Random,
    /// Random axis-aligned planes, and faces' planes once few faces are left.
    AxisAligned {
        /// A plane is refused if it leaves a half thinner than this share of its width.
        least_ratio: f64,
    },
    /// The face whose plane resolves the most reflex edges and cuts the fewest.
    ReflexFirst,
}

impl Default for Splitter {
    fn default() -> Self {
        Self::Balanced { balance: 8.0, splits: 1.0 }
    }
}

const AXIS: Splitter = Splitter::AxisAligned { least_ratio: DEFAULT_RATIO };

impl fmt::Display for Splitter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            _ if *self == Self::default() => write!(f, "balanced"),
            AXIS => write!(f, "axis"),
            Self::Balanced { balance, splits } => write!(f, "balanced:{balance}:{splits}"),
            Self::AxisAligned { least_ratio } => write!(f, "axis:{least_ratio}"),
            Self::Random => write!(f, "random"),
            Self::ReflexFirst => write!(f, "reflex"),
        }
    }
}

impl FromStr for Splitter {
    type Err = super::SolidError;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let mut words = typed.split(':');
        let names = [
            (Self::default(), "balanced"),
            (Self::Random, "random"),
            (AXIS, "axis"),
            (Self::ReflexFirst, "reflex"),
        ];
        let named = suggest::choose("splitter", words.next().unwrap_or_default(), &names)
            .map_err(Self::Err::BadSplitter)?;
        let numbers: Option<Vec<f64>> = words
            .map(|word| word.trim().parse().ok().filter(|x| (0.0..=1e9).contains(x)))
            .collect();
        match (named, numbers.as_deref()) {
            (_, Some([])) => Ok(named),
            (Self::Balanced { .. }, Some(&[balance, splits])) => {
                Ok(Self::Balanced { balance, splits })
            }
            (AXIS, Some(&[least_ratio])) => Ok(Self::AxisAligned { least_ratio }),
            _ => Err(Self::Err::BadSplitter(format!(
                "'{typed}' should be like balanced:8:1 or axis:0.45, with numbers from 0 up"
            ))),
        }
    }
}

/// What a plane would do to a sample of the faces.
#[derive(Default)]
struct Tally {
    front: f64,
    back: f64,
    straddling: f64,
    reflex_resolved: f64,
    reflex_cut: f64,
}

impl Tally {
    fn of(plane: &ExactPlane, fragments: &[FaceFragment]) -> Self {
        let mut tally = Self::default();
        for polygon in fragments
            .iter()
            .step_by(fragments.len().div_ceil(SAMPLED_FACES))
            .map(|fragment| &fragment.polygon)
        {
            let side = |k: usize| plane.clear_side(&polygon.ring[k % polygon.ring.len()].vertex);
            let reach =
                Reach::of(polygon.ring.iter().map(|corner| plane.clear_side(&corner.vertex)));
            tally.front += f64::from(reach.front && !reach.back);
            tally.back += f64::from(reach.back && !reach.front);
            tally.straddling += f64::from(reach.front && reach.back);
            if reach.on || (reach.front && reach.back) {
                for k in (0..polygon.ring.len()).filter(|&k| polygon.ring[k].is_reflex) {
                    tally.reflex_resolved += f64::from(side(k) == 0 && side(k + 1) == 0);
                    tally.reflex_cut += f64::from(side(k) * side(k + 1) < 0);
                }
            }
        }
        tally
    }

    fn count(&self) -> f64 {
        self.front + self.back + self.straddling
    }

    /// Whether each side surely has a face, and is well smaller than the whole.
    fn makes_progress(&self) -> bool {
        self.front.min(self.back) > self.count() / 8.0
    }
}

impl Splitter {
    /// Chooses either the plane of one of `fragments`, or one that has some of them on each side.
    pub(super) fn choose(self, fragments: &[FaceFragment], random: &mut Random) -> Arc<ExactPlane> {
        if let (Self::AxisAligned { least_ratio }, true) = (self, fragments.len() > FEW_FACES) {
            let bounds = fragments
                .iter()
                .fold(Bounds::EMPTY, |all, fragment| all.union(&fragment.polygon.bounds()));
            let cut = random_cut(bounds.size().as_slice(), least_ratio, DEFAULT_RETRIES, random);
            let plane =
                cut.map(|(axis, offset)| ExactPlane::across(axis, bounds.min[axis] + offset));
            if let Some(plane) = plane.filter(|plane| Tally::of(plane, fragments).makes_progress())
            {
                return plane;
            }
        }
        let (plane, tally) = self.best_face(fragments, random);
        let longest =
            if self == Self::ReflexFirst { LONGEST_CHAIN_FOR_CELLS } else { LONGEST_CHAIN };
        let is_chain =
            fragments.len() > longest && tally.front.min(tally.back) < tally.count() / 16.0;
        is_chain.then(|| halving_plane(fragments)).flatten().unwrap_or_else(|| plane.clone())
    }

    fn best_face<'a>(
        self,
        fragments: &'a [FaceFragment],
        random: &mut Random,
    ) -> (&'a Arc<ExactPlane>, Tally) {
        let has_reflex = |fragment: &&FaceFragment| {
            self == Self::ReflexFirst && fragment.polygon.ring.iter().any(|corner| corner.is_reflex)
        };
        let mut pool: Vec<&FaceFragment> = fragments.iter().filter(has_reflex).collect();
        let is_resolving = !pool.is_empty();
        pool.extend(fragments.iter().filter(|_| !is_resolving));
        let cost = |tally: &Tally| {
            let imbalance = (tally.front - tally.back).abs();
            match self {
                Self::Balanced { balance, splits } => {
                    balance * imbalance + splits * tally.straddling
                }
                Self::ReflexFirst if is_resolving => {
                    tally.reflex_cut - 2.0 * tally.reflex_resolved
                        + 0.1 * tally.straddling
                        + 0.05 * imbalance
                }
                Self::ReflexFirst => tally.straddling + 0.001 * imbalance,
                _ => 8.0 * imbalance + tally.straddling,
            }
        };
        let tries = if self == Self::Random { 1 } else { CANDIDATES.min(pool.len()) };
        let mut best: Option<(&Arc<ExactPlane>, Tally)> = None;
        for _ in 0..tries {
            let plane = &pool.swap_remove(random.below(pool.len())).polygon.support;
            let tally = Tally::of(plane, fragments);
            // On a convex stretch every face is as good as the first.
            let is_settled = self == Self::ReflexFirst && !is_resolving && tally.straddling == 0.0;
            best = best.filter(|(_, best)| cost(best) <= cost(&tally)).or(Some((plane, tally)));
            if is_settled {
                break;
            }
        }
        best.expect("there is a face")
    }
}

/// A plane through the median vertex, across the axis where that cuts the fewest faces.
fn halving_plane(fragments: &[FaceFragment]) -> Option<Arc<ExactPlane>> {
    let sample = fragments.iter().step_by(fragments.len().div_ceil(SAMPLED_FACES));
    let across = |axis: usize| {
        let mut levels: Vec<f64> = sample
            .clone()
            .flat_map(|fragment| fragment.polygon.points())
            .map(|p| p[axis])
            .collect();
        let middle = levels.len() / 2;
        let plane =
            ExactPlane::across(axis, *levels.select_nth_unstable_by(middle, f64::total_cmp).1);
        (Tally::of(&plane, fragments), plane)
    };
    let useful = (0..3).map(across).filter(|(tally, _)| tally.makes_progress());
    useful.min_by(|(a, _), (b, _)| a.straddling.total_cmp(&b.straddling)).map(|(_, plane)| plane)
}
