//! What a pair of models remembers from one query to the next.

use super::depth::CachedMove;
use super::pair::Pair;
use crate::geom::simplex::{Simplex, SupportPair};
use crate::geom::{Point, Vector};
use crate::mesh::FaceId;
use crate::model::Hull;

/// After a step longer than this share of the two radii, the last answer misleads more than it
/// helps.
const LONGEST_STEP: f64 = 0.1;

/// What one pair of models did last time. Keep one for each pair that moves smoothly, and pass it
/// to [`Query::with_cache`](super::Query::with_cache). It changes speed only, even if it is of
/// another pair, except that a depth query may find another move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coherence {
    /// `nearest` is from the last distance query, and `within` from the last query that only needed
    /// a verdict.
    pub(super) nearest: Option<CachedFaces>,
    pub(super) within: Option<CachedFaces>,
    pub(super) simplex: CachedSimplex,
    pub(super) last_move: Option<CachedMove>,
}

/// The points of the two models' hulls that GJK ended with.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CachedSimplex {
    numbers: [[u32; 2]; 4],
    count: usize,
    /// The vector from A's first point to B's when the simplex was cached.
    link: Vector,
}

impl CachedSimplex {
    #[inline]
    pub fn new(simplex: &Simplex) -> Self {
        let corners = simplex.corners();
        Self {
            numbers: std::array::from_fn(|k| {
                corners.get(k).and_then(|c| c.numbers).unwrap_or_default()
            }),
            count: corners.len(),
            link: corners.first().map(|corner| corner.link).unwrap_or_default(),
        }
    }

    /// Puts the cached points in an empty `simplex`, if `hulls` have them and have not jumped
    /// since.
    #[inline]
    pub fn restore(&self, pair: &Pair, [a, b]: [&Hull; 2], simplex: &mut Simplex) -> Option<()> {
        for &numbers @ [i, j] in &self.numbers[..self.count] {
            let on_a = *a.table.points().get(i as usize)?;
            let link = pair.b_in_a.apply(b.table.points().get(j as usize)?) - on_a;
            if simplex.corners().is_empty() && !is_short(pair, &(link - self.link)) {
                return None;
            }
            simplex.push(SupportPair { on_a, link, numbers: Some(numbers) });
        }
        Some(())
    }
}

#[inline]
fn is_short(pair: &Pair, step: &Vector) -> bool {
    step.norm_squared() <= (LONGEST_STEP * (pair.a.tree.radius + pair.b.tree.radius)).powi(2)
}

/// Two faces that settled a query.
#[derive(Clone, Copy, Debug)]
pub(super) struct CachedFaces {
    faces: [FaceId; 2],
    /// Where a corner of B's face was when it was cached, in A's frame.
    place: Point,
}

impl CachedFaces {
    pub fn new(pair: &Pair, faces: [FaceId; 2]) -> Self {
        Self { faces, place: pair.b_in_a.apply(&pair.b.mesh().corners(faces[1])[0]) }
    }

    /// The cached faces, if `pair` has them and has not jumped since.
    pub fn faces_to_try(self, pair: &Pair) -> Option<[FaceId; 2]> {
        let [a, b] = self.faces;
        let is_fresh = a.index() < pair.a.mesh().face_count()
            && b.index() < pair.b.mesh().face_count()
            && is_short(pair, &(Self::new(pair, self.faces).place - self.place));
        is_fresh.then_some(self.faces)
    }
}
