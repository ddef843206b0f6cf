//! Turns of search and proof, toward the fewest hulls for an error or the least error for a count.
//!
//! The work goes in three rounds, each with smaller chunks than the last. In a turn, the search
//! proposes clusters, and the hull of each is put to the proof. Wherever a proof fails, the search
//! is given a new empty ball to keep clear of, and the next turn begins.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::body::Body;
use super::certify::{CheckedHull, CheckedHulls, bound_of};
use super::cluster::Cluster;
use super::search::CoverSearch;
use super::wrap::{HullLimits, wrap};
use crate::geom::{Point, SupportTable, Vector};

/// The search aims at this share of the error, because it knows the body only by balls and sketches.
const AIM: f64 = 0.97;
/// The size of the chunks in each round, as a share of a cluster's.
const FINENESS: [f64; 3] = [0.2, 0.12, 0.07];
/// Repairs seldom take more turns than this. After twice as many, a hull that still fails is cut in two.
const USUAL_TURNS: usize = 6;
/// A round ends after this many turns, whether or not its hulls are proven.
const MOST_TURNS: usize = 60;
/// A hull that adds this share of the error to its chunks' own is cut in two, as no ejection would mend it.
const MOST_SLACK: f64 = 0.5;
/// Each failed proof adds this share of the error to a cluster's slack, so that the failures end.
const SLACK_A_TURN: f64 = 0.01;

/// At an effort of 1, an attempt to remove a cluster is given up after this many pushes with no progress.
const PATIENCE: f64 = 60.0;
/// Chunks that a repair has ejected get this many times as long to find a cluster.
const REINSERTION_PATIENCE: usize = 3;
/// At an effort of 1, a round may scan this many blocks in failed attempts, for each cluster.
const FAILED_WORK: f64 = 3e6;
/// That budget counts this many clusters more than there are, but at most the next number in all.
const EXTRA_BUDGETED: usize = 10;
const MOST_BUDGETED: usize = 300;
/// A smaller effort gets this one's budget, which still removes the clusters that are easy to.
const LEAST_EFFORT: f64 = 0.01;
/// A search for the least error tries many errors, so each gets only this share of the budget.
const BUDGET_OF_A_TRY: f64 = 0.3;
/// The clusters are ranked again once one in this many has been tried.
const TRIED_BETWEEN_RANKINGS: usize = 8;

/// The share by which each round first tries to lower the error, when the count is fixed.
const FIRST_STEPS: [f64; 3] = [0.2, 0.08, 0.05];
/// A round stops lowering the error once its step is under the first of these. The second is the largest step.
const STEP_RANGE: [f64; 2] = [0.015, 0.7];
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
const SAMPLES_SERVE: Range<f64> = 0.75..1.33;
/// A sheet is thickened to this share of the error, but to no more than the next share of the diagonal.
const SHEET_WIDTH: f64 = 0.05;
const MOST_SHEET_WIDTH: f64 = 1e-3;
/// A hull is at least this many paddings wide, so that it keeps its volume when it is rounded.
const LEAST_WIDTH_IN_PADDINGS: f64 = 8.0;
/// To save vertices, a hull may swell by this share of the error, counting no error above the next number.
const WRAP_TOLERANCE: f64 = 0.005;
const MOST_WRAPPED_ERROR: f64 = 0.02;
/// When a cluster is cut in two, a chunk on the cut is cut too, unless it is this many times smaller.
const CUT_FINENESS: f64 = 6.0;

pub(super) struct CoverPlan<'a> {
    body: &'a Body,
    search: CoverSearch<'a>,
    limits: HullLimits,
    effort: f64,
    /// The body's own hull, outside which no ball is needed.
    outermost: SupportTable,
    /// The error that balls were last sampled for.
    sampled_for: f64,
}

/// A first guess at the error of so many hulls, fitted to what ordinary meshes need.
pub(super) fn likely_error(hulls: usize) -> f64 {
    0.15 / (hulls as f64).powf(0.8)
}

fn is_last(fineness: f64) -> bool {
    FINENESS.ends_with(&[fineness])
}

impl<'a> CoverPlan<'a> {
    pub fn new(body: &'a Body, error: f64, limits: HullLimits, effort: f64, seed: u64) -> Self {
        let search = CoverSearch::new(body, error, seed);
        let blocks = (0..search.chunks.count() as u32).flat_map(|id| &search.chunks[id].blocks);
        let points = blocks
            .flat_map(|block| (0..8).map(|k| Point::from(block.map(|axis| f64::from(axis[k])))));
        let outermost = SupportTable::new(&points.collect::<Vec<_>>()).0;
        let mut plan = Self { body, search, limits, effort, outermost, sampled_for: f64::INFINITY };
        plan.aim_at(error);
        plan
    }

    fn error(&self) -> f64 {
        self.search.error / AIM
    }

    fn count(&self) -> usize {
        self.search.clusters.len()
    }

    fn aim_at(&mut self, error: f64) {
        self.search.error = AIM * error;
        if !SAMPLES_SERVE.contains(&(error.max(LEAST_SAMPLED_ERROR) / self.sampled_for)) {
            let CoverSearch { balls, random, error: aim, .. } = &mut self.search;
            balls.sample(self.body, &self.outermost, *aim, random);
            self.sampled_for = error.max(LEAST_SAMPLED_ERROR);
        }
    }

    fn patience(&self) -> usize {
        (PATIENCE * self.effort.sqrt()) as usize
    }

    /// The fewest hulls that were found within the error. None if that takes over `most`.
    pub fn fewest_hulls(mut self, most: usize) -> Option<CheckedHulls> {
        // The first clusters are made greedily, so they may be several times as many as the last.
        let (mut best, room): (Option<CheckedHulls>, _) = (None, 4 * most + 16);
        self.search.insert_all(room);
        for fineness in FINENESS {
            if !self.search.is_settled() {
                break;
            }
            self.search.refine_to(fineness);
            self.reduce_count(1, 1.0);
            // An early round's repairs would be undone by the next round, so it has one turn.
            let turns = if is_last(fineness) { MOST_TURNS } else { 1 };
            for turn in 0..turns {
                let hulls = self.check();
                let is_proven = bound_of(&hulls) <= self.error();
                let is_better = best.as_ref().is_none_or(|best| hulls.len() <= best.len());
                if is_better && (is_proven || turn + 1 == MOST_TURNS && best.is_none()) {
                    best = Some(hulls);
                }
                // Repairs only add clusters, so a count that is past the best stays past it.
                if is_proven || turns > 1 && !is_better {
                    break;
                }
                self.repair(turn, room);
                if !self.reinsert(room) {
                    break;
                }
            }
        }
        best.filter(|best| best.len() <= most)
    }

    /// At most `most` hulls, with the least error that was found. It tries no error under `least`.
    pub fn least_error(mut self, most: usize, least: f64) -> CheckedHulls {
        self.search.insert_all(usize::MAX);
        let mut best: Option<CheckedHulls> = None;
        for (fineness, step) in FINENESS.into_iter().zip(FIRST_STEPS) {
            self.search.refine_to(fineness);
            self.raise_error_until(most);
            self.lower_error(most, least, step);
            for turn in 0..=MOST_TURNS {
                let hulls = self.check();
                let is_near = bound_of(&hulls) <= NEAR_ENOUGH * self.error();
                let candidates = best.into_iter().chain([hulls]);
                best = candidates.min_by(|a, b| bound_of(a).total_cmp(&bound_of(b)));
                // With no cluster to spare, a hull that goes on failing cannot be cut in two.
                let is_stuck = turn >= USUAL_TURNS && self.count() == most;
                if is_near || is_stuck || turn == MOST_TURNS {
                    break;
                }
                self.repair(0, most);
                self.reinsert(usize::MAX);
                self.raise_error_until(most);
                if !is_last(fineness) {
                    break;
                }
            }
        }
        best.expect("each round checks its hulls")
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

    /// Raises the error until `most` clusters will do.
    ///
    /// It ends because the raises keep growing, and one cluster is within any error past the diagonal.
    fn raise_error_until(&mut self, most: usize) {
        let mut least_raise = FIRST_RAISE;
        while !self.reduce_count(most, BUDGET_OF_A_TRY) {
            let excess = self.count() as f64 / most as f64 - 1.0;
            for cluster in &mut self.search.clusters {
                Arc::make_mut(cluster).is_full = false;
            }
            let raise = (RAISE_BY_EXCESS * excess).clamp(least_raise, least_raise.max(1.0));
            self.refit(self.error() * (1.0 + raise), usize::MAX);
            least_raise *= RAISE_GROWTH;
        }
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

    /// Wraps and certifies each cluster that has changed.
    fn check(&mut self) -> CheckedHulls {
        let (error, chunks) = (self.error(), &self.search.chunks);
        let thinnest = LEAST_WIDTH_IN_PADDINGS * self.limits.padding;
        let limits = HullLimits {
            tolerance: WRAP_TOLERANCE * error.min(MOST_WRAPPED_ERROR),
            least_width: (SHEET_WIDTH * error).clamp(thinnest, MOST_SHEET_WIDTH.max(thinnest)),
            ..self.limits
        };
        let check = |cluster: &mut Arc<Cluster>| {
            cluster.checked.clone().unwrap_or_else(|| {
                let points = wrap(&chunks.points(&cluster.members.ids()), &limits);
                Arc::make_mut(cluster)
                    .checked
                    .insert(CheckedHull::new(self.body, points, error).into())
                    .clone()
            })
        };
        self.search.clusters.par_iter_mut().map(check).collect()
    }

    /// Turns each failed proof into balls and slack, and ejects what then does not fit. A hull
    /// that cannot be mended so is cut in two, while there are fewer than `most`.
    fn repair(&mut self, turn: usize, most: usize) {
        let error = self.error();
        let bound = |&host: &usize| {
            self.search.clusters[host].checked.as_ref().map_or(0.0, |hull| hull.bound)
        };
        let mut worst_first: Vec<usize> = (0..self.count()).collect();
        worst_first.sort_by(|a, b| bound(b).total_cmp(&bound(a)));
        for host in worst_first {
            let cluster = Arc::make_mut(&mut self.search.clusters[host]);
            let Some(hull) = cluster.checked.take_if(|hull| hull.bound > error) else { continue };
            let mut added = 0.0f64;
            for peak in &hull.peaks {
                let ball = self.search.balls.add_at(self.body, &peak.point, &peak.closest, error);
                let gap = cluster
                    .members
                    .approach(&ball.centre, Vector::x(), &mut self.search.work, |_, _| false)
                    .upper;
                added = added.max(peak.closest.distance - (ball.clearance - gap));
            }
            let slack = cluster.slack.max(added - (error - self.search.error) / 2.0)
                + SLACK_A_TURN * error * turn as f64;
            if (slack > MOST_SLACK * error || turn >= 2 * USUAL_TURNS) && self.count() < most {
                self.halve(host);
            } else {
                Arc::make_mut(&mut self.search.clusters[host]).slack =
                    slack.min(MOST_SLACK * error);
                self.search.eject_conflicts(host);
            }
        }
    }

    /// Cuts a cluster in two across its longest side. Neither half may grow again.
    fn halve(&mut self, host: usize) {
        let CoverSearch { chunks, balls, clusters, error, .. } = &mut self.search;
        let (bounds, mut ids) = (clusters[host].bounds, clusters[host].members.ids());
        let axis = bounds.size().imax();
        let mut sides = [Vec::new(), Vec::new()];
        while let Some(id) = ids.pop() {
            let (chunk, middle) = (&chunks[id], bounds.centre()[axis]);
            if (chunk.bounds.min[axis]..chunk.bounds.max[axis]).contains(&middle)
                && chunk.size > bounds.diagonal() / CUT_FINENESS
            {
                ids.extend(chunks.halves(id, *error));
            } else {
                sides[usize::from(chunk.bounds.centre()[axis] > middle)].push(id);
            }
        }
        let halves = sides.iter().filter(|side| !side.is_empty());
        let mut halves = halves.map(|side| {
            let mut half = Cluster::of(side, chunks, balls, *error);
            half.is_full = true;
            Arc::new(half)
        });
        clusters[host] = halves.next().expect("a cluster has a chunk");
        clusters.extend(halves);
    }
}
