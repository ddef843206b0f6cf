//! Search and proof, toward the fewest hulls for an error or the least error for a count.
//!
//! The search settles the count in rounds, each with smaller chunks than the last, and then draws the
//! clusters in. After that come turns of proof. Wherever a proof fails, the search is given a new empty
//! ball to keep clear of, and the next turn begins.

use std::ops::Range;
use std::sync::Arc;

use super::chunk_tree::ChunkTree;
use super::cluster::{AIM, Cluster, MOST_SLACK};
use super::fit::{FittedHulls, bound_of};
use super::goal::Goal;
use super::options::ApproximateOptions;
use super::part::{Part, SolidShell};
use super::repair::{USUAL_TURNS, are_sound};
use super::search::CoverSearch;
use crate::geom::Point;

/// The size of the chunks in each round, as a share of a cluster's.
const FINENESS: [f64; 2] = [0.22, 0.11];
/// The proofs end after this many turns, whether or not the hulls have passed.
const MOST_TURNS: usize = 60;
/// Each cluster in turn is asked to do without these shares of the error.
const DRAWING_IN: [f64; 2] = [0.25, 0.5];

/// At an effort of 1, an attempt to remove a cluster is given up after this many pushes with no progress.
const PATIENCE: f64 = 14.0;
/// An attempt to draw a cluster in gets this many times less.
const DRAWING_IMPATIENCE: usize = 4;
/// Chunks that a repair has ejected get this many times as long to find a cluster.
const REINSERTION_PATIENCE: usize = 3;
/// At an effort of 1, a round may scan this many blocks in failed attempts, for each cluster.
const FAILED_WORK: f64 = 3e5;
/// That budget counts this many clusters more than there are, but at most the next number in all.
const EXTRA_BUDGETED: usize = 10;
const MOST_BUDGETED: usize = 300;
/// A smaller effort gets this one's budget, which still removes the clusters that are easy to.
const LEAST_EFFORT: f64 = 0.01;
/// A search for the least error tries many errors, so each gets only this share of the budget.
const BUDGET_OF_A_TRY: f64 = 0.5;
/// The clusters are ranked again once one in this many has been tried.
const TRIED_BETWEEN_RANKINGS: usize = 8;

/// The share by which each round first tries to lower the error, when the count is fixed.
const FIRST_STEPS: [f64; 2] = [0.2, 0.06];
/// A round stops lowering the error once its step is under the first of these. The second is the largest step.
const STEP_RANGE: [f64; 2] = [0.05, 0.7];
/// After a success, the step is multiplied by the first of these, or by the second if hulls are to spare.
const STEP_GROWTH: [f64; 2] = [1.2, 2.0];
/// After a failure, the step is divided by this.
const STEP_SHRINKAGE: f64 = 2.5;
/// A proven error within this factor of the search's own needs no more repairs.
const NEAR_ENOUGH: f64 = 1.02;
/// An error that needs too many hulls is raised by at least this share, which grows by the next factor each time.
const FIRST_RAISE: f64 = 0.02;
const RAISE_GROWTH: f64 = 1.5;
/// The error is raised by this share for each time that the count is over its limit.
const RAISE_BY_EXCESS: f64 = 0.3;

/// The balls for this error serve all smaller ones, which get the rest from failed proofs.
const LEAST_SAMPLED_ERROR: f64 = 0.002;
/// The balls are sampled again once the error leaves this range of multiples of the one they were for.
const SAMPLES_SERVE: Range<f64> = 0.6..1.6;

pub(super) struct CoverPlan<'a> {
    goal: &'a Goal<'a>,
    /// The triangles of the body's boundary that are to be covered.
    faces: Vec<u32>,
    search: CoverSearch<'a>,
    effort: f64,
    /// The error that balls were last sampled for.
    sampled_for: f64,
}

/// A first guess at the error of so many hulls, fitted to what ordinary meshes need.
pub(super) fn likely_error(hulls: usize) -> f64 {
    0.15 / (hulls as f64).powf(0.8)
}

impl<'a> CoverPlan<'a> {
    /// A plan for `part`, which has some of `shells`.
    pub fn new(
        goal: &'a Goal,
        part: Part<'a>,
        shells: &[SolidShell],
        error: f64,
        options: &ApproximateOptions,
    ) -> Self {
        let faces = Vec::from_iter(part.faces());
        let mut search =
            CoverSearch::new(goal, ChunkTree::new(goal, part, shells, error), error, options.seed);
        for region in &goal.regions {
            search.obstacles.balls.sample(goal, &faces, Some(region), error, &mut search.random);
        }
        let mut plan =
            Self { goal, faces, search, effort: options.effort, sampled_for: f64::INFINITY };
        plan.aim_at(error);
        plan
    }

    fn error(&self) -> f64 {
        self.search.obstacles.error
    }

    fn count(&self) -> usize {
        self.search.clusters.len()
    }

    fn aim_at(&mut self, error: f64) {
        self.search.obstacles.error = error;
        if !SAMPLES_SERVE.contains(&(error.max(LEAST_SAMPLED_ERROR) / self.sampled_for)) {
            let CoverSearch { obstacles, random, .. } = &mut self.search;
            obstacles.balls.sample(self.goal, &self.faces, None, AIM * error, random);
            self.sampled_for = error.max(LEAST_SAMPLED_ERROR);
        }
    }

    fn patience(&self) -> usize {
        (PATIENCE * self.effort.sqrt()) as usize
    }

    /// The fewest hulls that were found within the error. None if that takes over `most`.
    pub fn fewest_hulls(mut self, most: usize) -> Option<FittedHulls> {
        // The first clusters are made greedily, so they may be several times as many as the last.
        let room = most.saturating_mul(4).saturating_add(16);
        self.search.insert_all(room);
        self.search.is_settled().then_some(())?;
        for fineness in FINENESS {
            self.search.refine_to(fineness);
            self.reduce_count(1, 1.0);
        }
        (self.count() <= most).then(|| self.draw_in())?;
        for turn in 1..=MOST_TURNS {
            let hulls = self.search.check();
            if bound_of(&hulls) <= self.error() && are_sound(&hulls) || turn == MOST_TURNS {
                return Some(hulls).filter(|it| it.len() <= most);
            }
            self.search.repair(turn - 1, room);
            self.reinsert(room).then_some(())?;
        }
        None
    }

    /// At most `most` hulls, with the least of the `errors` that was found to do. None if none does.
    pub fn least_error(mut self, most: usize, errors: Range<f64>) -> Option<FittedHulls> {
        self.search.insert_all(usize::MAX);
        for (fineness, step) in FINENESS.into_iter().zip(FIRST_STEPS) {
            self.search.refine_to(fineness);
            self.raise_error_until(most, errors.end).then_some(())?;
            self.lower_error(most, errors.start, step);
        }
        let mut best: Option<FittedHulls> = None;
        for turn in 0..MOST_TURNS {
            let hulls = self.search.check();
            let is_near = bound_of(&hulls) <= NEAR_ENOUGH * self.error() && are_sound(&hulls);
            let is_allowed = |hulls: &FittedHulls| hulls.iter().all(|hull| hull.is_allowed);
            let candidates = best.into_iter().chain([hulls]).filter(is_allowed);
            best = candidates.min_by(|a, b| {
                are_sound(b).cmp(&are_sound(a)).then(bound_of(a).total_cmp(&bound_of(b)))
            });
            // With no cluster to spare, a hull that goes on failing cannot be cut in two.
            if is_near || turn >= USUAL_TURNS && self.count() == most && best.is_some() {
                break;
            }
            self.search.repair(0, most);
            self.reinsert(usize::MAX);
            if !self.raise_error_until(most, errors.end) {
                break;
            }
        }
        best
    }

    /// Has each cluster keep nearer to the body, as far as the others can take what it then ejects.
    fn draw_in(&mut self) {
        let mut hosts = Vec::from_iter(0..self.count());
        for share in DRAWING_IN {
            hosts.retain(|&host| {
                let before = self.search.clusters.clone();
                let slack = share * self.error();
                Arc::make_mut(&mut self.search.clusters[host]).slack = slack;
                self.search.eject_conflicts(host);
                let is_done = self.search.settle(self.patience() / DRAWING_IMPATIENCE)
                    && self.count() == before.len();
                if !is_done {
                    self.search.undo(before);
                }
                is_done
            });
        }
        // A repair may need the room again, and that is better than one more hull.
        self.search.clusters.iter_mut().for_each(|cluster| Arc::make_mut(cluster).slack = 0.0);
    }

    /// Lowers the error, by a share of `step` at first, for as long as `most` clusters will do.
    ///
    /// It ends because each failure shrinks the step, and each success brings the error nearer to `least`.
    fn lower_error(&mut self, most: usize, least: f64, mut step: f64) {
        let [least_step, most_step] = STEP_RANGE;
        // A lower error that needs over twice the clusters is not worth an attempt to remove them.
        let room = 2 * most + 4;
        while step > least_step && self.error() > least {
            let (before, error) = (self.search.clusters.clone(), self.error());
            if self.refit((error * (1.0 - step)).max(least), room)
                && self.reduce_count(most, BUDGET_OF_A_TRY)
            {
                step = (step * STEP_GROWTH[usize::from(self.count() < most)]).min(most_step);
            } else {
                self.search.undo(before);
                self.aim_at(error);
                step /= STEP_SHRINKAGE;
            }
        }
    }

    /// Raises the error until `most` clusters will do. False if that takes it past `greatest`.
    ///
    /// It ends because the raises keep growing.
    fn raise_error_until(&mut self, most: usize, greatest: f64) -> bool {
        let mut least_raise = FIRST_RAISE;
        while !self.reduce_count(most, BUDGET_OF_A_TRY) {
            if self.error() > greatest {
                return false;
            }
            let excess = self.count() as f64 / most as f64 - 1.0;
            for cluster in &mut self.search.clusters {
                Arc::make_mut(cluster).is_full = false;
            }
            let raise = (RAISE_BY_EXCESS * excess).clamp(least_raise, least_raise.max(1.0));
            self.refit(self.error() * (1.0 + raise), usize::MAX);
            least_raise *= RAISE_GROWTH;
        }
        true
    }

    /// Changes the error, and mends the clusters to suit. False if that takes more than `room`.
    fn refit(&mut self, error: f64, room: usize) -> bool {
        self.aim_at(error);
        for host in 0..self.count() {
            let cluster = Arc::make_mut(&mut self.search.clusters[host]);
            cluster.slack = cluster.slack.min(MOST_SLACK * error);
            self.search.eject_conflicts(host);
        }
        self.reinsert(room)
    }

    /// Gives each ejected chunk a cluster, or opens one. False if that takes more than `room` clusters.
    fn reinsert(&mut self, room: usize) -> bool {
        self.search.settle(REINSERTION_PATIENCE * self.patience());
        self.search.insert_all(room);
        self.search.is_settled()
    }

    /// Removes clusters, the smallest first, until only `least` are left, and says whether it got there.
    ///
    /// It ends because each attempt removes a cluster or marks one as failed. It stops sooner once the
    /// failures have used up a `share` of the budget.
    fn reduce_count(&mut self, least: usize, share: f64) -> bool {
        let budgeted = (self.count() + EXTRA_BUDGETED).min(MOST_BUDGETED);
        let budget = share * FAILED_WORK * self.effort.max(LEAST_EFFORT) * budgeted as f64;
        // Clusters change places in the list, so each is known by the centre of its box.
        let (mut failed_work, mut failed) = (0, Vec::<Point>::new());
        while self.count() > least && (failed_work as f64) < budget {
            let targets = self.smallest_first(&failed);
            if targets.is_empty() {
                break;
            }
            for &centre in &targets[..=targets.len() / TRIED_BETWEEN_RANKINGS] {
                let mut centres = self.search.clusters.iter().map(|it| it.bounds.centre());
                let Some(target) = centres.position(|other| other == centre) else { continue };
                let (start, patience) = (self.search.work, self.patience());
                let is_wanted = self.count() > least && (failed_work as f64) < budget;
                if is_wanted && !self.search.remove_cluster(target, patience) {
                    failed_work += self.search.work - start;
                    failed.push(centre);
                }
            }
        }
        self.count() <= least
    }

    /// The centres of the clusters that may be removed and have not `failed` to be, by their area.
    fn smallest_first(&self, failed: &[Point]) -> Vec<Point> {
        let CoverSearch { clusters, chunks, .. } = &self.search;
        let area = |cluster: &Cluster| {
            cluster.members.ids().iter().map(|&id| chunks[id].size.powi(2)).sum::<f64>()
        };
        let untried =
            clusters.iter().filter(|it| !it.is_full && !failed.contains(&it.bounds.centre()));
        let mut ranked: Vec<_> = untried.map(|it| (area(it), it.bounds.centre())).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().map(|(_, centre)| centre).collect()
    }
}
