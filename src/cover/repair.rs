//! Putting the clusters of a search to the proof, and teaching the search what it got wrong.

use std::sync::Arc;

use rayon::prelude::*;

use super::cluster::{AIM, Cluster, MOST_SLACK, Obstacles};
use super::fit::{FittedHulls, Flaw};
use super::search::CoverSearch;
use super::wrap::principal_box;
use crate::geom::{ConvexSolid, Plane, Point, span};

/// Repairs seldom take more turns than this. After twice as many, a hull that still fails is cut in two.
pub(super) const USUAL_TURNS: usize = 6;
/// Each failed proof adds this share of the error to a cluster's slack, so that the failures end.
const SLACK_A_TURN: f64 = 0.01;
/// A hull is cut along its length only if each half then has under this share of the vertices that it
/// would have after a cut across.
const FEWER_VERTICES: f64 = 0.8;

impl CoverSearch<'_> {
    /// Fits a hull to each cluster that has changed.
    pub fn check(&mut self) -> FittedHulls {
        let (Obstacles { goal, error, .. }, chunks) = (&self.obstacles, &self.chunks);
        let check = |cluster: &mut Arc<Cluster>| {
            cluster.checked.clone().unwrap_or_else(|| {
                let hull = goal.fit(&chunks.points(&cluster.members.ids()), *error);
                Arc::make_mut(cluster).checked.insert(hull.into()).clone()
            })
        };
        self.clusters.par_iter_mut().map(check).collect()
    }

    /// Turns each failed proof into balls, slack and better sketches, and ejects what then does not fit.
    /// A hull that cannot be mended so is cut in two, while there are fewer than `most`.
    pub fn repair(&mut self, turn: usize, most: usize) {
        let error = self.obstacles.error;
        let bound = |&host: &usize| {
            self.clusters[host].checked.as_ref().map_or(0.0, |hull| hull.swell.bound)
        };
        let mut worst_first: Vec<usize> = (0..self.clusters.len()).collect();
        worst_first.sort_by(|a, b| bound(b).total_cmp(&bound(a)));
        for host in worst_first {
            let CoverSearch {
                clusters,
                chunks,
                obstacles: Obstacles { balls, goal, .. },
                work,
                ..
            } = self;
            let has_spare = clusters.len() < most;
            let cluster = Arc::make_mut(&mut clusters[host]);
            let Some(hull) =
                cluster.checked.take_if(|hull| hull.swell.bound > error || !hull.is_sound())
            else {
                continue;
            };
            let own = hull
                .swell
                .peaks
                .iter()
                .filter(|_| hull.swell.bound > error)
                .map(|peak| (peak, None));
            let mut is_hopeless =
                turn >= 2 * USUAL_TURNS || matches!(hull.flaw, Some(Flaw::Cramped));
            let before = cluster.slack;
            for (peak, own_error) in
                own.chain(hull.region_peaks.iter().map(|(peak, it)| (peak, Some(*it))))
            {
                let (ball, allowed) =
                    (balls.add_at(goal.body, peak, own_error, error), own_error.unwrap_or(error));
                // This much of the peak's distance is the wrapping's doing, and not the chunks'.
                let added = peak.closest.distance - ball.clearance
                    + cluster.members.distance(&ball.centre, work);
                let slack = before.max(added - (1.0 - AIM) * allowed / 2.0)
                    + SLACK_A_TURN * allowed * turn as f64;
                is_hopeless |= slack > MOST_SLACK * allowed;
                cluster.slack = cluster.slack.max(slack.min(MOST_SLACK * allowed));
            }
            if let Some(Flaw::Enters(points)) = &hull.flaw {
                chunks.pin(points);
                cluster.fill(&cluster.members.ids(), chunks);
            }
            if is_hopeless && has_spare {
                self.halve(host);
            } else {
                self.eject_conflicts(host);
            }
        }
    }

    /// Cuts a cluster in two through its middle. Neither half may grow again.
    fn halve(&mut self, host: usize) {
        let CoverSearch { chunks, obstacles, clusters, .. } = self;
        let ids = clusters[host].members.ids();
        let sides = chunks.parted(&ids, &halving_plane(&chunks.points(&ids)), obstacles.error);
        let halves = sides.iter().filter(|side| !side.is_empty());
        let mut halves = halves.map(|side| {
            let mut half = Cluster::of(side, chunks, obstacles);
            half.is_full = true;
            Arc::new(half)
        });
        clusters[host] = halves.next().expect("a cluster has a chunk");
        clusters.extend(halves);
    }
}

pub(super) fn are_sound(hulls: &FittedHulls) -> bool {
    hulls.iter().all(|hull| hull.is_sound())
}

/// The plane across the middle of the hull of `points`, unless one along it leaves far fewer vertices
/// in each half, as it does in a prism.
fn halving_plane(points: &[Point]) -> Plane {
    let hull = ConvexSolid::around(points);
    let fitted = principal_box(&hull.positions);
    let planes = fitted.axes.map(|normal| Plane { normal, through: fitted.centre });
    let vertices = planes.map(|plane| {
        let ahead = hull.positions.iter().filter(|p| plane.height(p) > 0.0).count();
        let heights = hull.faces().map(|corners| span(corners.map(|p| plane.height(&p))));
        // Two triangles make one side, and so one new vertex.
        let crossings = heights.filter(|&(low, high)| low < 0.0 && high > 0.0).count() / 2;
        (ahead.max(hull.positions.len() - ahead) + crossings) as f64
    });
    let best = if vertices[1] <= vertices[2] { 1 } else { 2 };
    planes[if vertices[best] < FEWER_VERTICES * vertices[0] { best } else { 0 }]
}
