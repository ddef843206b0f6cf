//! The chunks that will be one hull, with the planes that keep it clear of the obstacles.
//!
//! Each obstacle nearby has a separator: a plane that touches it and has the whole cluster behind it. A chunk
//! that is behind them all can join at no cost. Otherwise GJK turns the planes that are in its way,
//! or finds up to four chunks that cannot all stay.

use std::sync::Arc;

use fearless_simd::Level;

use super::balls::{EmptyBall, EmptyBalls, REACH};
use super::chunk_tree::{ChunkId, ChunkNode, ChunkTree};
use super::fit::FittedHull;
use super::goal::Goal;
use super::sketch::{Block, farthest, reach};
use crate::geom::gjk::approach;
use crate::geom::{Bounds, Point, Vector};

/// The search aims at this share of an error, because it knows the body only by balls and sketches.
pub(super) const AIM: f64 = 0.96;
/// A cluster's slack takes no more than this share of an error.
pub(super) const MOST_SLACK: f64 = 0.5;
/// Sketches are `f32`, so GJK gets no nearer than this.
const PRECISION: f64 = 1e-6;

/// The sketches of some chunks, end to end.
#[derive(Clone, Default)]
pub(super) struct Members {
    blocks: Vec<Block>,
    /// The chunk that each block is from.
    owners: Vec<ChunkId>,
}

impl Members {
    pub fn add(&mut self, id: ChunkId, chunk: &ChunkNode) {
        self.blocks.extend(&chunk.blocks);
        self.owners.resize(self.blocks.len(), id);
    }

    pub fn remove(&mut self, id: ChunkId) {
        let start = self.owners.iter().rposition(|&owner| owner == id).map_or(0, |last| last + 1);
        let count = self.owners[..start].iter().rev().take_while(|&&owner| owner == id).count();
        self.blocks.drain(start - count..start);
        self.owners.drain(start - count..start);
    }

    pub fn ids(&self) -> Vec<ChunkId> {
        self.owners.chunk_by(|a, b| a == b).map(|same| same[0]).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.owners.is_empty()
    }

    /// A function that gives their farthest point in a direction, with its chunk. It adds the blocks
    /// that it scans to `work`.
    #[inline]
    fn support(&self, work: &mut u64) -> impl FnMut(&Vector) -> (Point, ChunkId) {
        let level = Level::new();
        move |way| {
            *work += self.blocks.len() as u64 + 64;
            let (point, place) = farthest(level, &self.blocks, way);
            (point, self.owners[place])
        }
    }

    /// The distance of their hull from `p`.
    pub fn distance(&self, p: &Point, work: &mut u64) -> f64 {
        approach(p, Vector::x(), self.support(work), |lower, upper| upper - lower < PRECISION).upper
    }
}

/// All that the hulls of clusters must stay clear of.
pub(super) struct Obstacles<'a> {
    pub goal: &'a Goal<'a>,
    pub balls: EmptyBalls,
    /// How far a hull may be from the body, outside the regions.
    pub error: f64,
}

/// An obstacle, by its number among those of its kind.
#[derive(Clone, Copy)]
enum Obstacle {
    Ball(u32),
    KeepOut(u32),
}

impl Obstacles<'_> {
    /// Unproven separators for the obstacles that are in `bounds`, but not in `known`.
    fn separators(&self, bounds: Bounds, known: Bounds) -> impl Iterator<Item = Separator> {
        let unproven = |obstacle, way: Vector| {
            let normal = way.try_normalize(0.0).unwrap_or(Vector::x()).cast::<f32>().into();
            Separator { normal, limit: f32::NEG_INFINITY, obstacle }
        };
        let keep_outs = self.goal.keep_outs.numbers_in(&bounds).into_iter().filter_map(move |id| {
            let keep_out = &self.goal.keep_outs.all[id as usize];
            let way =
                keep_out.flat.map_or(keep_out.bounds.centre() - bounds.centre(), |it| it.normal);
            (!keep_out.bounds.overlaps(&known)).then(|| unproven(Obstacle::KeepOut(id), way))
        });
        keep_outs.chain(self.balls.within(bounds).filter_map(move |id| {
            let EmptyBall { centre, anchor, .. } = &self.balls.all[id as usize];
            (!known.holds(anchor)).then(|| unproven(Obstacle::Ball(id), centre - anchor))
        }))
    }
}

/// A plane between a cluster and one obstacle.
#[derive(Clone, Copy)]
pub(super) struct Separator {
    /// The cluster reaches no farther along the normal than the limit. Until that is known to be
    /// so, the limit is minus infinity.
    normal: [f32; 3],
    limit: f32,
    obstacle: Obstacle,
}

impl Separator {
    pub fn is_of_a_ball(&self) -> bool {
        matches!(self.obstacle, Obstacle::Ball(_))
    }

    /// The separator, turned until `members` are behind it with `slack` to spare. If none can be, the
    /// error lists the chunks at fault.
    pub fn turned(
        &self,
        members: &Members,
        obstacles: &Obstacles,
        slack: f64,
        work: &mut u64,
    ) -> Result<Self, Vec<ChunkId>> {
        if members.is_empty() {
            return Ok(Self { limit: f32::NEG_INFINITY, ..*self });
        }
        let (guess, support) = (Vector::from(self.normal.map(f64::from)), members.support(work));
        let decides =
            |gap: f64| move |lower, upper| lower >= gap || upper < gap || upper - lower < PRECISION;
        let (gap, limit, found);
        match self.obstacle {
            Obstacle::Ball(id) => {
                let ball = &obstacles.balls.all[id as usize];
                let error = ball.own_error.unwrap_or(obstacles.error);
                gap = ball.clearance - AIM * error + slack.min(MOST_SLACK * error);
                if gap <= 0.0 {
                    return Ok(Self { limit: f32::INFINITY, ..*self });
                }
                found = approach(&ball.centre, guess, support, decides(gap));
                limit = found.heading.dot(&ball.centre.coords) - gap;
            }
            Obstacle::KeepOut(id) => {
                let keep_out = &obstacles.goal.keep_outs.all[id as usize];
                gap = obstacles.goal.search_gap();
                found = keep_out.approach(guess, support, decides(gap));
                limit =
                    found.heading.dot(&keep_out.plane_before(found.heading, gap).through.coords);
            }
        }
        if found.upper < gap {
            return Err(found.numbers().collect());
        }
        Ok(Self { normal: found.heading.cast::<f32>().into(), limit: limit as f32, ..*self })
    }
}

#[derive(Clone)]
pub(super) struct Cluster {
    pub members: Members,
    /// A box around its chunks, and perhaps around some that have left.
    pub bounds: Bounds,
    pub separators: Vec<Separator>,
    /// It has a separator for each ball that is anchored in here, and each keep-out that reaches in.
    separated: Bounds,
    /// How much error its hull has been seen to add to that of its sketches.
    pub slack: f64,
    /// Whether it must not grow, as its hull would need too many vertices.
    pub is_full: bool,
    /// Its hull with the proof, unless the cluster has changed since that was made.
    pub checked: Option<Arc<FittedHull>>,
}

impl Cluster {
    /// A cluster of these chunks, whose separators have yet to be turned into place.
    pub fn of(ids: &[ChunkId], chunks: &ChunkTree, obstacles: &Obstacles) -> Self {
        let mut cluster = Self {
            members: Members::default(),
            bounds: Bounds::EMPTY,
            separators: Vec::new(),
            separated: Bounds::EMPTY,
            slack: 0.0,
            is_full: false,
            checked: None,
        };
        cluster.fill(ids, chunks);
        cluster.reset_separators(obstacles);
        cluster
    }

    pub fn fill(&mut self, ids: &[ChunkId], chunks: &ChunkTree) {
        self.members = Members::default();
        ids.iter().for_each(|&id| self.members.add(id, &chunks[id]));
        self.bounds = ids.iter().fold(Bounds::EMPTY, |all, &id| all.union(&chunks[id].bounds));
    }

    /// Starts again with unproven separators, for when the balls or the error have changed.
    pub fn reset_separators(&mut self, obstacles: &Obstacles) {
        self.separated = self.bounds.grown(REACH * obstacles.error);
        self.separators = obstacles.separators(self.separated, Bounds::EMPTY).collect();
    }

    /// Adds unproven separators for the obstacles that a hull with `chunk` would come near.
    pub fn add_separators_for(&mut self, chunk: &ChunkNode, obstacles: &Obstacles) {
        let widened =
            |reach: f64| self.separated.union(&chunk.bounds.grown(reach * obstacles.error));
        if widened(REACH / 2.0) != self.separated {
            let wider = widened(REACH);
            self.separators.extend(obstacles.separators(wider, self.separated));
            self.separated = wider;
        }
    }

    /// The places of the separators that `chunk` is not behind, from `start` on.
    pub fn separators_crossed_by<'a>(
        &'a self,
        chunk: &'a ChunkNode,
        start: usize,
    ) -> impl Iterator<Item = usize> {
        let (centre, radius) = (chunk.bounds.centre().cast::<f32>(), chunk.size as f32 / 2.0);
        (start..self.separators.len()).filter(move |&place| {
            let Separator { normal: normal @ [u, v, w], limit, .. } = self.separators[place];
            centre.x * u + centre.y * v + centre.z * w + radius > limit
                && chunk.blocks.iter().any(|block| reach(block, normal) > limit)
        })
    }

    /// Puts whole chunks in the place of their halves, which makes scans shorter.
    pub fn merge_halves(&mut self, chunks: &ChunkTree) {
        let mut ids: std::collections::BTreeSet<ChunkId> = self.members.ids().into_iter().collect();
        let mut kept = Vec::new();
        // A chunk is numbered after its parent, so its twin is whole by the time that it is reached.
        while let Some(id) = ids.pop_last() {
            let has_all = |&parent: &ChunkId| {
                chunks.cut_halves(parent).iter().all(|half| *half == id || ids.contains(half))
            };
            if let Some(parent) = chunks[id].parent.filter(has_all) {
                chunks.cut_halves(parent).iter().for_each(|half| _ = ids.remove(half));
                ids.insert(parent);
            } else {
                kept.push(id);
            }
        }
        self.fill(&kept, chunks);
    }
}
