//! A tree of ever smaller chunks, which grows where the search needs it to.

use super::chunk::Chunk;
use super::goal::Goal;
use super::part::{Part, SolidShell};
use super::sketch::{Block, blocks, sketch};
use crate::geom::{Bounds, Plane, Point};

/// The largest chunk that has more than the next number of polygons. Larger ones are slow to sketch and
/// seldom stay whole.
const LARGEST: f64 = 0.25;
const MANY_POLYGONS: usize = 64;
/// A chunk's sketch may fall short of the chunk by this share of the error.
const SKETCH_TOLERANCE: f64 = 0.02;

pub(super) type ChunkId = u32;

pub(super) struct ChunkNode {
    pub bounds: Bounds,
    pub size: f64,
    pub blocks: Vec<Block>,
    pub parent: Option<ChunkId>,
    content: NodeContent,
}

enum NodeContent {
    Whole(Box<Chunk>),
    Cut(Vec<ChunkId>),
}

pub(super) struct ChunkTree<'a> {
    goal: &'a Goal<'a>,
    /// The shells that decide what is inside the chunks that have an outline.
    part: Part<'a>,
    chunks: Vec<ChunkNode>,
    /// Points that a sketch once missed, to the cost of a proof. Every sketch of their chunks has them.
    pinned: Vec<Point>,
}

impl std::ops::Index<ChunkId> for ChunkTree<'_> {
    type Output = ChunkNode;

    fn index(&self, id: ChunkId) -> &ChunkNode {
        &self.chunks[id as usize]
    }
}

impl<'a> ChunkTree<'a> {
    /// Cuts a part into its first chunks. Those that are neighbours get numbers that are close.
    pub fn new(goal: &'a Goal, mut part: Part<'a>, shells: &[SolidShell], error: f64) -> Self {
        let mut waiting = part.take_chunks(shells);
        waiting.reverse();
        let mut chunks = Self { goal, part, chunks: Vec::new(), pinned: Vec::new() };
        while let Some(chunk) = waiting.pop() {
            if chunk.bounds.diagonal() > LARGEST && chunk.polygon_count() > MANY_POLYGONS {
                waiting.extend(chunks.halves_of(&chunk, error));
            } else {
                chunks.add(chunk, None, error);
            }
        }
        chunks
    }

    /// Cuts a chunk just above a large flat face that it rises from, or else as its own shape suggests.
    fn halves_of(&self, chunk: &Chunk, error: f64) -> Vec<Chunk> {
        let mut near = self.goal.keep_outs.within(&chunk.bounds.grown(self.goal.search_gap()));
        // Beside one of the user's keep-outs, even the shallowest hollow may matter.
        let is_tight = near.clone().any(|it| it.flat.is_none());
        let depth = if is_tight { 0.0 } else { self.goal.least_error_in(&chunk.bounds, error) };
        let flat = near.find_map(|it| it.flat.filter(|plane| chunk.is_divided_by(plane)));
        let cut = flat.unwrap_or_else(|| chunk.natural_cut(depth));
        chunk.split(&self.part, &cut).into_iter().flatten().collect()
    }

    pub fn count(&self) -> usize {
        self.chunks.len()
    }

    fn add(&mut self, chunk: Chunk, parent: Option<ChunkId>, error: f64) -> ChunkId {
        let (bounds, error) = (chunk.bounds, self.goal.least_error_in(&chunk.bounds, error));
        let is_own = |p: &&Point| bounds.holds(p) && chunk.points().any(|own| own == *p);
        let mut pinned = Vec::from_iter(self.pinned.iter().filter(is_own).copied());
        // However little a chunk rises above a flat face, that decides which clusters it can join.
        let mut flats = Vec::from_iter(
            self.goal.keep_outs.within(&bounds.grown(error)).filter_map(|it| it.flat),
        );
        flats.dedup_by_key(|plane| plane.normal);
        for plane in flats {
            let highest = chunk.points().max_by(|a, b| plane.height(a).total_cmp(&plane.height(b)));
            pinned.extend(highest.filter(|p| plane.height(p) > 0.0 && !pinned.contains(p)));
        }
        let blocks = sketch(&chunk, pinned, SKETCH_TOLERANCE * error);
        self.chunks.push(ChunkNode {
            bounds,
            size: bounds.diagonal(),
            blocks,
            parent,
            content: NodeContent::Whole(chunk.into()),
        });
        self.chunks.len() as ChunkId - 1
    }

    /// The halves of a chunk, which is cut when they are first asked for.
    pub fn halves(&mut self, id: ChunkId, error: f64) -> Vec<ChunkId> {
        if let NodeContent::Whole(chunk) = &self[id].content {
            let halves = self.halves_of(chunk, error).into_iter();
            let halves = halves.map(|half| self.add(half, Some(id), error)).collect();
            self.chunks[id as usize].content = NodeContent::Cut(halves);
        }
        self.cut_halves(id).to_vec()
    }

    /// The halves of a chunk that has been cut, and nothing for any other.
    pub fn cut_halves(&self, id: ChunkId) -> &[ChunkId] {
        match &self[id].content {
            NodeContent::Whole(_) => &[],
            NodeContent::Cut(halves) => halves,
        }
    }

    /// Shares out `ids` between the back of `plane` and its front. Those that it crosses are cut by it.
    pub fn parted(&mut self, ids: &[ChunkId], plane: &Plane, error: f64) -> [Vec<ChunkId>; 2] {
        let (mut sides, mut waiting) = ([Vec::new(), Vec::new()], ids.to_vec());
        while let Some(id) = waiting.pop() {
            let ChunkNode { bounds, content, .. } = &self[id];
            match content {
                _ if plane.lowest_of_box(bounds) >= 0.0 => sides[1].push(id),
                _ if plane.flipped().lowest_of_box(bounds) >= 0.0 => sides[0].push(id),
                NodeContent::Cut(halves) => waiting.extend(halves),
                NodeContent::Whole(chunk) => {
                    for (side, half) in sides.iter_mut().zip(chunk.split(&self.part, plane)) {
                        side.extend(half.map(|half| self.add(half, None, error)));
                    }
                }
            }
        }
        sides
    }

    /// Adds each of `points` to the sketches of all the chunks that have it, now and from now on.
    pub fn pin(&mut self, points: &[Point]) {
        for id in 0..self.count() as ChunkId {
            if points.iter().any(|p| self[id].bounds.holds(p)) {
                let own = self.points(&[id]);
                let missed = Vec::from_iter(points.iter().copied().filter(|p| own.contains(p)));
                self.chunks[id as usize].blocks.extend(blocks(&missed));
            }
        }
        self.pinned.extend(points);
    }

    /// Points whose hull holds all of `ids`.
    pub fn points(&self, ids: &[ChunkId]) -> Vec<Point> {
        let (mut points, mut waiting) = (Vec::new(), ids.to_vec());
        while let Some(id) = waiting.pop() {
            match &self[id].content {
                NodeContent::Whole(chunk) => points.extend(chunk.points()),
                NodeContent::Cut(halves) => waiting.extend(halves),
            }
        }
        points
    }
}
