//! Turns of search and proof, toward the fewest hulls for an error or the least error for a count.
//!
//! Chunks get finer from turn to turn. Wherever a proof fails, the search is given a new ball.

use std::sync::Arc;

use rayon::prelude::*;

use super::body::Body;
use super::certify::{CheckedHull, CheckedHulls, bound_of};
use super::cluster::Cluster;
use super::search::CoverSearch;
use super::wrap::{HullLimits, wrap};
use crate::geom::{Point, SupportTable, Vector};

/// The search aims this far under the error, as it knows the body only by balls and sketches.
const AIM: f64 = 0.97;
/// A hull that adds this share of the error to its chunks' own needs fewer chunks, not other ones.
const MOST_SLACK: f64 = 0.5;
/// Each failed proof takes this much more of the error as slack than the one before.
const CAUTION: f64 = 0.01;
/// At an effort of 1: the pushes that an attempt may make with no progress, and the work that a
/// round may spend on failed attempts, for each cluster up to so many.
const PATIENCE: f64 = 60.0;
const FAILED_WORK: f64 = 3e6;
const MOST_BUDGETED_CLUSTERS: usize = 300;
/// Mending seldom takes more turns. After twice as many, a hull that still fails is cut in two.
const GENTLE_TURNS: usize = 6;
const MOST_TURNS: usize = 60;
/// The size of the chunks in each round, as a share of a cluster's.
const FINENESS: [f64; 3] = [0.2, 0.12, 0.07];
/// EmptyBalls for this error serve all smaller ones, which rely on the proofs for more.
const LEAST_SAMPLED_ERROR: f64 = 0.002;
/// A sheet is thickened to this share of the error, but to no more than the next of the diagonal.
const WIDTH: f64 = 0.05;
const MOST_WIDTH: f64 = 1e-3;

pub(super) struct CoverPlan<'a> {
    body: &'a Body,
    search: CoverSearch<'a>,
    limits: HullLimits,
    effort: f64,
    outermost: SupportTable,
    /// The error that balls were last sampled for.
    sampled_for: f64,
}

/// A guess to start from, by what ordinary meshes need.
pub(super) fn likely_error(hulls: usize) -> f64 {
    0.15 / (hulls as f64).powf(0.8)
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
        if !(0.75..1.33).contains(&(error.max(LEAST_SAMPLED_ERROR) / self.sampled_for)) {
            let CoverSearch { balls, random, error: aim, .. } = &mut self.search;
            balls.sample(self.body, &self.outermost, *aim, random);
            self.sampled_for = error.max(LEAST_SAMPLED_ERROR);
        }
    }

    fn patience(&self) -> usize {
        (PATIENCE * self.effort.sqrt()) as usize
    }

    /// None if it takes over `most` hulls.
    pub fn fewest_hulls(mut self, most: usize) -> Option<CheckedHulls> {
        let (mut best, room): (Option<CheckedHulls>, _) = (None, 4 * most + 16);
        self.search.insert_all(room);
        for fineness in FINENESS {
            if !self.search.is_settled() {
                break;
            }
            self.search.refine_to(fineness);
            self.reduce_count(1, 1.0);
            let turns = if FINENESS.ends_with(&[fineness]) { MOST_TURNS } else { 1 };
            for turn in 0..turns {
                let hulls = self.check();
                let is_proven = bound_of(&hulls) <= self.error();
                let is_better = best.as_ref().is_none_or(|best| hulls.len() <= best.len());
                if is_better && (is_proven || turn + 1 == MOST_TURNS && best.is_none()) {
                    best = Some(hulls);
                }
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

    /// At most `most` hulls. It does not try for an error under `least`.
    pub fn least_error(mut self, most: usize, least: f64) -> CheckedHulls {
        self.search.insert_all(usize::MAX);
        let mut best: Option<CheckedHulls> = None;
        for (fineness, mut step) in FINENESS.into_iter().zip([0.2, 0.08, 0.05]) {
            self.search.refine_to(fineness);
            self.raise_error_until(most);
            while step > 0.015 && self.error() > least {
                let (before, error) = (self.search.clusters.clone(), self.error());
                if self.refit((error * (1.0 - step)).max(least), 2 * most + 4)
                    && self.reduce_count(most, 0.3)
                {
                    step = (step * if self.count() < most { 2.0 } else { 1.2 }).min(0.7);
                } else {
                    self.search.undo(before);
                    self.aim_at(error);
                    step /= 2.5;
                }
            }
            for turn in 0.. {
                let hulls = self.check();
                let is_near = bound_of(&hulls) <= 1.02 * self.error();
                best = best
                    .into_iter()
                    .chain([hulls])
                    .min_by(|a, b| bound_of(a).total_cmp(&bound_of(b)));
                if is_near || turn >= GENTLE_TURNS && (self.count() == most || turn == MOST_TURNS) {
                    break;
                }
                self.repair(0, most);
                self.reinsert(usize::MAX);
                self.raise_error_until(most);
                if !FINENESS.ends_with(&[fineness]) {
                    break;
                }
            }
        }
        best.expect("each round checks its hulls")
    }

    /// Raises the error until `most` clusters will do.
    fn raise_error_until(&mut self, most: usize) {
        let mut growth = 0.02;
        while !self.reduce_count(most, 0.3) {
            let excess = self.count() as f64 / most as f64 - 1.0;
            self.search
                .clusters
                .iter_mut()
                .for_each(|cluster| Arc::make_mut(cluster).is_full = false);
            self.refit(
                self.error() * (1.0 + (0.3 * excess).clamp(growth, growth.max(1.0))),
                usize::MAX,
            );
            growth *= 1.5;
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

    /// Finds the ejected chunks a cluster, or opens one. False if that takes more than `room`.
    fn reinsert(&mut self, room: usize) -> bool {
        self.search.settle(3 * self.patience());
        self.search.insert_all(room);
        self.search.is_settled()
    }

    /// Dissolves clusters, the smallest first, until a `share` of the effort is wasted. True once
    /// only `least` are left.
    fn reduce_count(&mut self, least: usize, share: f64) -> bool {
        let budget = share
            * FAILED_WORK
            * self.effort.max(0.01)
            * (self.count() + 10).min(MOST_BUDGETED_CLUSTERS) as f64;
        let (mut wasted, mut failed) = (0, Vec::<Point>::new());
        while self.count() > least && (wasted as f64) < budget {
            let chunks = &self.search.chunks;
            let bulk = |cluster: &Cluster| {
                cluster.members.ids().iter().map(|&id| chunks[id].size.powi(2)).sum::<f64>()
            };
            let is_untried =
                |cluster: &Cluster| !cluster.is_full && !failed.contains(&cluster.bounds.centre());
            let untried = self.search.clusters.iter().filter(|cluster| is_untried(cluster));
            let mut targets: Vec<(f64, Point)> =
                untried.map(|cluster| (bulk(cluster), cluster.bounds.centre())).collect();
            targets.sort_by(|a, b| a.0.total_cmp(&b.0));
            if targets.is_empty() {
                break;
            }
            for &(_, centre) in targets.iter().take(1 + targets.len() / 8) {
                let target = self
                    .search
                    .clusters
                    .iter()
                    .position(|cluster| cluster.bounds.centre() == centre);
                let (start, patience) = (self.search.work, self.patience());
                let is_worth_it = self.count() > least && (wasted as f64) < budget;
                if target
                    .filter(|_| is_worth_it)
                    .is_some_and(|target| !self.search.remove_cluster(target, patience))
                {
                    wasted += self.search.work - start;
                    failed.push(centre);
                }
            }
        }
        self.count() <= least
    }

    /// Wraps and certifies each cluster that has changed.
    fn check(&mut self) -> CheckedHulls {
        let (error, chunks) = (self.error(), &self.search.chunks);
        let limits = HullLimits {
            tolerance: 0.005 * error.min(0.02),
            least_width: (WIDTH * error)
                .clamp(8.0 * self.limits.padding, MOST_WIDTH.max(8.0 * self.limits.padding)),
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
                + CAUTION * error * turn as f64;
            if (slack > MOST_SLACK * error || turn >= 2 * GENTLE_TURNS) && self.count() < most {
                self.halve(host);
            } else {
                Arc::make_mut(&mut self.search.clusters[host]).slack =
                    slack.min(MOST_SLACK * error);
                self.search.eject_conflicts(host);
            }
        }
    }

    fn halve(&mut self, host: usize) {
        let CoverSearch { chunks, balls, clusters, error, .. } = &mut self.search;
        let (bounds, mut ids) = (clusters[host].bounds, clusters[host].members.ids());
        let axis = bounds.size().imax();
        let mut sides = [Vec::new(), Vec::new()];
        while let Some(id) = ids.pop() {
            let (chunk, middle) = (&chunks[id], bounds.centre()[axis]);
            if (chunk.bounds.min[axis]..chunk.bounds.max[axis]).contains(&middle)
                && chunk.size > bounds.diagonal() / 6.0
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
