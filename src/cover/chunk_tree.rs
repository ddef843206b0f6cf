//! A tree of ever smaller chunks, which grows where the search needs it to.

use super::body::Body;
use super::chunk::Chunk;
use super::sketch::{Block, sketch};
use crate::geom::{Bounds, Point};

/// The largest chunk, as a share of the diagonal. Larger ones are slow to sketch and seldom stay whole.
const LARGEST: f64 = 0.25;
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
    body: &'a Body,
    chunks: Vec<ChunkNode>,
}

impl std::ops::Index<ChunkId> for ChunkTree<'_> {
    type Output = ChunkNode;

    fn index(&self, id: ChunkId) -> &ChunkNode {
        &self.chunks[id as usize]
    }
}

impl<'a> ChunkTree<'a> {
    /// Cuts the body into its first chunks. Those that are neighbours get numbers that are close.
    pub fn new(body: &'a Body, error: f64) -> Self {
        let (mut chunks, mut waiting) =
            (Self { body, chunks: Vec::new() }, vec![Chunk::whole(body)]);
        while let Some(chunk) = waiting.pop() {
            if chunk.bounds.diagonal() > LARGEST {
                waiting.extend(chunk.split(body, &chunk.natural_cut(error)).into_iter().flatten());
            } else {
                chunks.add(chunk, None, error);
            }
        }
        chunks
    }

    pub fn count(&self) -> usize {
        self.chunks.len()
    }

    fn add(&mut self, chunk: Chunk, parent: Option<ChunkId>, error: f64) -> ChunkId {
        let (bounds, blocks) = (chunk.bounds, sketch(&chunk, SKETCH_TOLERANCE * error));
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
            let halves = chunk.split(self.body, &chunk.natural_cut(error)).into_iter().flatten();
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
