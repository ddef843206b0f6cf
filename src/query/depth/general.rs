//! The depth of any two models: a search for short free moves, and a proof that there is none shorter.

use super::configuration_space::ConfigurationSpace;
use super::eroded::ErodedPair;
use super::lower_bound::{Effort, LowerBound, Trial};
use super::upper_bound::{UpperBound, parting_direction};
use super::{DepthOptions, Interval, Tolerances};
use crate::geom::{Rigid, Vector};
use crate::model::LONGEST_INWARD;
use crate::query::pair::Pair;

/// Bounds that differ by this share of the depth have met.
const EXACT: f64 = 1e-9;
/// A proof takes at most this many steps to find the free move within a few layers of a given one.
const LOCAL_STEPS: usize = 24;
/// Every query takes this many steps of the proof, which settle most shallow overlaps of large faces.
const QUICK_STEPS: f64 = 16.0;
/// A budget also ends once its steps have looked at this many pairs of faces each.
const FACE_PAIRS_A_STEP: u64 = 256;
/// With a recent move to start from, a query does this share of the usual work.
const WARM_SHARE: f64 = 0.25;
/// A recent move is lengthened by this factor, so that it is likely to be free at the first try.
const WARM_STRETCH: f64 = 1.01;
/// Without one, the first move tried is this share of the smaller radius, which is a shallow overlap.
const FIRST_MOVE: f64 = 1.0 / 128.0;
/// It is at least this share of the longest move, so that twenty doublings reach that.
const LEAST_FIRST_MOVE: f64 = 1e-6;
/// A query samples at least and at most this many moves.
const SAMPLES: [f64; 2] = [16.0, 400.0];
/// It samples this many more for a move as long as the two radii, as a long move has more local minima.
const SAMPLES_PER_LENGTH: f64 = 3000.0;
/// A move may grow by this many times the eroded thickness to free the whole models.
const REGROWTH_THICKNESSES: f64 = 32.0;
/// It may also grow by this share of its length, as it must where it leaves a narrow wedge.
const REGROWTH_SHARE: f64 = 1e-3;

/// The last move of a pair, for a [`Coherence`](crate::Coherence) cache.
#[derive(Clone, Copy, Debug)]
pub(in crate::query) struct CachedMove {
    shift: Vector,
    b_in_a: Rigid,
    /// How many samples have been tried, so that the next query tries others.
    samples: u32,
}

impl CachedMove {
    /// How far any point of B has gone since that query. None if that is farther than the move.
    fn drift(&self, pair: &Pair) -> Option<f64> {
        let (then, now, tree) = (&self.b_in_a, &pair.b_in_a, &pair.b.tree);
        let drift = (now.apply(&tree.centre) - then.apply(&tree.centre)).norm()
            + (now.rotation - then.rotation).norm() * tree.radius;
        (drift < self.shift.norm()).then_some(drift)
    }
}

/// The two searches, whose buffers are reused from one query to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Solver {
    upper: UpperBound,
    lower: LowerBound,
}

impl Solver {
    /// Bounds the depth in `space`, whose models are eroded by their rounding. `known` is a free move,
    /// if there is one at hand. A move of zero in the answer means that the models only touch.
    pub fn solve(
        &mut self,
        space: &mut ConfigurationSpace,
        (options, tolerances): (&DepthOptions, &Tolerances),
        known: Option<Vector>,
        cache: &mut Option<CachedMove>,
    ) -> Interval {
        let (pair, last) = (space.eroded.pair, cache.take());
        let touching = Interval { shift: Vector::zeros(), lower: 0.0, is_exact: true };
        let Some(collision) = space.collision(&Vector::zeros(), 1) else { return touching };
        if tolerances.touch > tolerances.layer
            && eroded_by(space, tolerances.touch, |space| space.is_free(&Vector::zeros()))
        {
            // Erosion takes more than `touch` off a sharp corner, so a short free move decides if there is one.
            let limit = LONGEST_INWARD * tolerances.touch;
            let Some(shift) = self.nearest_free(space, Vector::zeros(), limit) else {
                return touching;
            };
            return Interval {
                shift: self.free_whole_models(space, shift),
                lower: shift.norm(),
                is_exact: true,
            };
        }
        self.upper.restart(tolerances.touch);
        self.lower.restart(Vector::zeros());
        let warm = last.and_then(|last| Some((last, last.drift(pair)?)));
        match (known, warm) {
            (Some(shift), _) => self.upper.descend(space, shift),
            (_, Some((last, drift))) => self.upper.descend_along(
                space,
                &last.shift.normalize(),
                WARM_STRETCH * last.shift.norm() + drift,
            ),
            _ => {
                let first = (FIRST_MOVE * pair.a.tree.radius.min(pair.b.tree.radius))
                    .max(LEAST_FIRST_MOVE * space.span());
                self.upper.descend_along(space, &parting_direction(space, collision), first);
            }
        }
        let mut samples = warm.map_or(0, |(last, _)| last.samples);
        let share = if warm.is_some() { WARM_SHARE } else { 1.0 };
        if !self.prove(space, EXACT, (share * QUICK_STEPS) as u32, Effort::Quick) {
            self.upper.try_axes(space);
            let radii = pair.a.tree.radius + pair.b.tree.radius + pair.margins;
            let mut tried = 0.0;
            // The best length never grows, so neither does the number of samples that it calls for.
            while tried < share * samples_for(self.upper.length / radii) {
                self.upper.try_sample(space, samples);
                (tried, samples) = (tried + 1.0, samples.wrapping_add(1));
            }
        }
        self.upper.finish(space);
        if let Some(error) = options.relative_error {
            self.prove(space, error.max(EXACT), options.budget, Effort::Thorough);
        }
        self.decide(space, tolerances.touch, options.budget);
        self.upper.finish(space);
        if self.upper.is_short_enough() {
            return touching;
        }
        let (shift, lower) = (self.upper.best, self.lower.length().min(self.upper.length));
        *cache = Some(CachedMove { shift, b_in_a: pair.b_in_a, samples });
        let is_exact = self.upper.length <= lower * (1.0 + 2.0 * EXACT);
        Interval { shift: self.free_whole_models(space, shift), lower, is_exact }
    }

    /// Raises the lower bound until the bounds differ by the share `error` of it, and says whether
    /// they do. Each round spends one of the `steps`, so it ends.
    fn prove(
        &mut self,
        space: &mut ConfigurationSpace,
        error: f64,
        steps: u32,
        effort: Effort,
    ) -> bool {
        let mut budget = Budget::new(space, steps);
        while !self.upper.is_short_enough() && budget.spend(space) {
            // The move will grow when the erosion is undone, so the proof must go a little further.
            let spare = (2.0 * LONGEST_INWARD * space.eroded.thickness)
                .min(error * self.upper.length / 2.0);
            let limit = (self.upper.length + spare) / (1.0 + error);
            match self.lower.step(space, limit, effort) {
                Trial::Free(shift) => self.upper.accept(shift),
                Trial::Done => return self.lower.length() >= limit,
                // The moves that the proof has yet to rule out show where a shorter move could be.
                Trial::Blocked(shift) if effort == Effort::Thorough && shift != Vector::zeros() => {
                    self.upper.try_from(space, shift.normalize() * self.upper.length);
                }
                Trial::Blocked(_) => {}
            }
        }
        false
    }

    /// Raises the lower bound until both bounds are on one side of `touch`, or the `steps` are spent.
    fn decide(&mut self, space: &mut ConfigurationSpace, touch: f64, steps: u32) {
        let mut budget = Budget::new(space, steps);
        while !self.upper.is_short_enough() && self.lower.length() <= touch && budget.spend(space) {
            match self.lower.step(space, self.upper.length, Effort::Thorough) {
                Trial::Free(shift) => return self.upper.accept(shift),
                Trial::Done => return,
                Trial::Blocked(_) => {}
            }
        }
    }

    /// A move near `shift` that frees the models with no erosion. In an exact fit there is none, and
    /// the answer is `shift` itself.
    fn free_whole_models(&mut self, space: &mut ConfigurationSpace, shift: Vector) -> Vector {
        let (thickness, is_round) = (space.eroded.thickness, space.eroded.is_round());
        let limit = REGROWTH_THICKNESSES * thickness + REGROWTH_SHARE * shift.norm();
        eroded_by(space, 0.0, |space| {
            // The proof converges slowly on a round shape, whose blocked regions are only small balls.
            let nearest = (!is_round).then(|| self.nearest_free(space, shift, limit)).flatten();
            nearest.or_else(|| self.upper.extend_until_free(space, &shift, thickness))
        })
        .unwrap_or(shift)
    }

    /// The free move nearest to `centre`, if a short proof finds one within `limit` of it.
    fn nearest_free(
        &mut self,
        space: &mut ConfigurationSpace,
        centre: Vector,
        limit: f64,
    ) -> Option<Vector> {
        self.lower.restart(centre);
        for _ in 0..LOCAL_STEPS {
            match self.lower.step(space, limit, Effort::Quick) {
                Trial::Free(shift) => return Some(shift),
                Trial::Done => break,
                Trial::Blocked(_) => {}
            }
        }
        None
    }
}

/// What is left for a proof to spend. It counts pairs of faces as well as steps, because between
/// sheets that all but coincide one step can look at every face.
struct Budget {
    steps: u32,
    last_face_pair: u64,
}

impl Budget {
    fn new(space: &ConfigurationSpace, steps: u32) -> Self {
        Self {
            steps,
            last_face_pair: space.search.work.face_pairs + FACE_PAIRS_A_STEP * u64::from(steps),
        }
    }

    /// Takes one step from the budget, or returns false if none is left.
    fn spend(&mut self, space: &ConfigurationSpace) -> bool {
        let is_left = self.steps > 0 && space.search.work.face_pairs <= self.last_face_pair;
        self.steps -= u32::from(is_left);
        is_left
    }
}

/// How many moves to sample, given the best move's length as a share of the two radii.
fn samples_for(relative_length: f64) -> f64 {
    (SAMPLES[0] + SAMPLES_PER_LENGTH * relative_length).min(SAMPLES[1])
}

/// Runs `ask` with the models eroded by `thickness` in place of the usual one.
fn eroded_by<T>(
    space: &mut ConfigurationSpace,
    thickness: f64,
    ask: impl FnOnce(&mut ConfigurationSpace) -> T,
) -> T {
    let usual = space.eroded;
    space.eroded = ErodedPair::new(usual.pair, usual.is_solid, thickness);
    let answer = ask(space);
    space.eroded = usual;
    answer
}
