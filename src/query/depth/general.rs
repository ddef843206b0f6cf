//! The depth of any two models: a hunt for short moves, and a proof that there is none shorter.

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
/// The steps of a proof that only has a hair's breadth to search.
const LOCAL_STEPS: usize = 24;
/// Those that every query takes. They settle most shallow overlaps of large faces.
const QUICK_STEPS: f64 = 16.0;
/// A budget also ends once its steps have had this many each.
const FACE_PAIRS_A_STEP: u64 = 256;
/// With a recent move to start from, a query does this share of the usual work.
const WARM_SHARE: f64 = 0.25;

/// The last move of a pair, for a [`Coherence`](crate::Coherence) cache.
#[derive(Clone, Copy, Debug)]
pub(in crate::query) struct CachedMove {
    shift: Vector,
    b_in_a: Rigid,
    /// How many samples have been tried, so that the next query tries others.
    samples: u32,
}

impl CachedMove {
    /// How far any point of B has gone since, if that is little beside the move.
    fn drift(&self, pair: &Pair) -> Option<f64> {
        let (then, now, tree) = (&self.b_in_a, &pair.b_in_a, &pair.b.tree);
        let drift = (now.apply(&tree.centre) - then.apply(&tree.centre)).norm()
            + (now.rotation - then.rotation).norm() * tree.radius;
        (drift < self.shift.norm()).then_some(drift)
    }
}

/// Working memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Solver {
    upper: UpperBound,
    lower: LowerBound,
}

impl Solver {
    /// `space` is of the models less their rounding. `known` is a free move, if there is one at hand.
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
            // Shrinking takes more off a sharp corner than was allowed, so a short move has the last word.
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
                1.01 * last.shift.norm() + drift,
            ),
            _ => {
                let first =
                    (pair.a.tree.radius.min(pair.b.tree.radius) / 128.0).max(space.span() * 1e-6);
                self.upper.descend_along(space, &parting_direction(space, collision), first);
            }
        }
        let mut samples = warm.map_or(0, |(last, _)| last.samples);
        let share = if warm.is_some() { WARM_SHARE } else { 1.0 };
        if !self.prove(space, EXACT, (share * QUICK_STEPS) as u32, Effort::Quick) {
            self.upper.try_axes(space);
            let radii = pair.a.tree.radius + pair.b.tree.radius + pair.margins;
            let mut tried = 0.0;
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

    /// True if, within so many steps, the bounds come within the share `error` of the lower one.
    fn prove(
        &mut self,
        space: &mut ConfigurationSpace,
        error: f64,
        steps: u32,
        effort: Effort,
    ) -> bool {
        let mut budget = Budget::new(space, steps);
        while !self.upper.is_short_enough() && budget.spend(space) {
            // The move is yet to be lengthened by the layer.
            let spare = (2.0 * LONGEST_INWARD * space.eroded.thickness)
                .min(error * self.upper.length / 2.0);
            let limit = (self.upper.length + spare) / (1.0 + error);
            match self.lower.step(space, limit, effort) {
                Trial::Free(shift) => self.upper.accept(shift),
                Trial::Done => return self.lower.length() >= limit,
                // What is left of the proof shows where a shorter move could be.
                Trial::Blocked(shift) if effort == Effort::Thorough && shift != Vector::zeros() => {
                    self.upper.try_from(space, shift.normalize() * self.upper.length);
                }
                Trial::Blocked(_) => {}
            }
        }
        false
    }

    /// Goes on until both bounds are on one side of `touch`.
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

    /// A move beside `shift` that frees the whole models. In an exact fit there is none, and `shift` must do.
    fn free_whole_models(&mut self, space: &mut ConfigurationSpace, shift: Vector) -> Vector {
        let (layer, is_round) = (space.eroded.thickness / 2.0, space.eroded.is_round());
        let limit = 64.0 * layer + 1e-3 * shift.norm();
        eroded_by(space, 0.0, |space| {
            // A proof only creeps up on a round shape.
            let nearest = (!is_round).then(|| self.nearest_free(space, shift, limit)).flatten();
            nearest.or_else(|| self.upper.extend_until_free(space, &shift, layer))
        })
        .unwrap_or(shift)
    }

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

/// Steps of a proof. Between sheets that all but coincide, one step can look at every face.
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

    /// False if no step is left.
    fn spend(&mut self, space: &ConfigurationSpace) -> bool {
        let is_left = self.steps > 0 && space.search.work.face_pairs <= self.last_face_pair;
        self.steps -= u32::from(is_left);
        is_left
    }
}

/// How many moves to sample, by the best length over the two radii. A long move has more rivals.
fn samples_for(relative_length: f64) -> f64 {
    (16.0 + 3000.0 * relative_length).min(400.0)
}

/// Asks `space` with another thickness taken off the models.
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
