//! The chunks that will be one hull, with the planes that keep it clear of the balls.
//!
//! Each ball nearby has a separator: a plane that touches it and has the whole cluster behind it. A chunk
//! that is behind them all can join at no cost. Otherwise GJK turns the planes that are in its way,
//! or finds up to four chunks that cannot all stay.

use std::sync::Arc;

use fearless_simd::Level;

use super::balls::{EmptyBall, EmptyBalls, REACH};
use super::certify::CheckedHull;
use super::chunk_tree::{ChunkId, ChunkNode, ChunkTree};
use super::sketch::{Block, farthest, reach};
use crate::geom::gjk::{Approach, approach};
use crate::geom::{Bounds, Point, Vector};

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

    /// Narrows the bounds on their hull's distance from `p`, and adds the blocks scanned to `work`.
    #[inline]
    pub fn approach(
        &self,
        p: &Point,
        heading: Vector,
        work: &mut u64,
        are_enough: impl Fn(f64, f64) -> bool,
    ) -> Approach {
        let level = Level::new();
        let farthest = |way: &Vector| {
            *work += self.blocks.len() as u64 + 64;
            let (point, place) = farthest(level, &self.blocks, way);
            (point, self.owners[place])
        };
        approach(p, heading, farthest, |lower, upper| {
            upper - lower < PRECISION || are_enough(lower, upper)
        })
    }
}

/// A plane between a cluster and one empty ball.
#[derive(Clone, Copy)]
pub(super) struct Separator {
    /// The cluster reaches no farther along the normal than the limit. Until that is known to be
    /// so, the limit is minus infinity.
    normal: [f32; 3],
    limit: f32,
    ball: u32,
}

impl Separator {
    fn unproven(ball: u32, balls: &EmptyBalls) -> Self {
        let EmptyBall { centre, anchor, .. } = &balls.all[ball as usize];
        let normal = (centre - anchor).try_normalize(0.0).unwrap_or(Vector::x());
        Self { normal: normal.cast::<f32>().into(), limit: f32::NEG_INFINITY, ball }
    }

    /// The separator, turned until `members` are behind it. If none can be, the error lists the chunks at fault.
    pub fn turned(
        &self,
        members: &Members,
        balls: &EmptyBalls,
        error: f64,
        work: &mut u64,
    ) -> Result<Self, Vec<ChunkId>> {
        let ball = &balls.all[self.ball as usize];
        let radius = ball.clearance - error;
        if radius <= 0.0 || members.is_empty() {
            return Ok(Self {
                limit: if radius <= 0.0 { f32::INFINITY } else { f32::NEG_INFINITY },
                ..*self
            });
        }
        let guess = Vector::from(self.normal.map(f64::from));
        let found = members
            .approach(&ball.centre, guess, work, |lower, upper| lower >= radius || upper < radius);
        if found.upper < radius {
            return Err(found
                .simplex
                .corners()
                .iter()
                .filter_map(|corner| Some(corner.numbers?[0]))
                .collect());
        }
        let limit = (found.heading.dot(&ball.centre.coords) - radius) as f32;
        Ok(Self { normal: found.heading.cast::<f32>().into(), limit, ..*self })
    }
}

#[derive(Clone)]
pub(super) struct Cluster {
    pub members: Members,
    /// A box around its chunks, and perhaps around some that have left.
    pub bounds: Bounds,
    pub separators: Vec<Separator>,
    /// It has a separator for each ball that is anchored in here.
    separated: Bounds,
    /// How much error its hull has been seen to add to that of its sketches.
    pub slack: f64,
    /// Whether it must not grow, as its hull would need too many vertices.
    pub is_full: bool,
    /// Its hull with the proof, unless the cluster has changed since that was made.
    pub checked: Option<Arc<CheckedHull>>,
}

impl Cluster {
    /// A cluster of these chunks, whose separators have yet to be turned into place.
    pub fn of(ids: &[ChunkId], chunks: &ChunkTree, balls: &EmptyBalls, error: f64) -> Self {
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
        cluster.reset_separators(balls, error);
        cluster
    }

    fn fill(&mut self, ids: &[ChunkId], chunks: &ChunkTree) {
        self.members = Members::default();
        ids.iter().for_each(|&id| self.members.add(id, &chunks[id]));
        self.bounds = ids.iter().fold(Bounds::EMPTY, |all, &id| all.union(&chunks[id].bounds));
    }

    /// Starts again with unproven separators, for when the balls or the error have changed.
    pub fn reset_separators(&mut self, balls: &EmptyBalls, error: f64) {
        self.separated = self.bounds.grown(REACH * error);
        self.separators =
            balls.within(self.separated).map(|id| Separator::unproven(id, balls)).collect();
    }

    /// Adds unproven separators for the balls that a hull with `chunk` would come near.
    pub fn add_separators_for(&mut self, chunk: &ChunkNode, balls: &EmptyBalls, error: f64) {
        let needed = self.separated.union(&chunk.bounds.grown(REACH * error / 2.0));
        if needed != self.separated {
            let wider = self.separated.union(&chunk.bounds.grown(REACH * error));
            let is_new = |&id: &u32| !self.separated.holds(&balls.all[id as usize].anchor);
            self.separators.extend(
                balls.within(wider).filter(is_new).map(|id| Separator::unproven(id, balls)),
            );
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
