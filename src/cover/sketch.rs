//! A few points of a chunk whose hull is nearly the chunk's, packed for quick scans.
//!
//! The search goes by sketches alone. It only proposes, so they need not bound anything.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u32x8};

use super::chunk::Chunk;
use crate::geom::gjk::approach_hull;
use crate::geom::{Point, Vector};

/// A chunk with at most this many points has them all in its sketch.
const FEW: usize = 16;
/// This many of a chunk's points are checked against its sketch.
const MOST_CHECKED: usize = 96;

/// The x, y and z of eight points.
pub(super) type Block = [[f32; 8]; 3];

/// A sketch that has the points in `kept`.
pub(super) fn sketch(chunk: &Chunk, mut kept: Vec<Point>, tolerance: f64) -> Vec<Block> {
    let mut checked = chunk.sample(MOST_CHECKED);
    let key = |p: &Point| [p.x, p.y, p.z].map(|x| (x as f32).to_bits());
    checked.sort_unstable_by_key(key);
    checked.dedup_by_key(|p| key(p));
    if checked.len() <= FEW {
        return blocks(&checked);
    }
    let (all, level) = (blocks(&chunk.points().copied().collect::<Vec<_>>()), Level::new());
    let diagonals =
        (0..8).map(|k| Vector::from_fn(|axis, _| if k >> axis & 1 == 0 { 1.0 } else { -1.0 }));
    for corner in diagonals.map(|way| farthest(level, &all, &way).0) {
        kept.extend((!kept.contains(&corner)).then_some(corner));
    }
    for p in &checked {
        loop {
            let found =
                approach_hull(p, &kept, |lower, upper| upper <= tolerance || lower > 0.5 * upper);
            let corner = (found.upper > tolerance).then(|| farthest(level, &all, &found.heading).0);
            let Some(corner) = corner.filter(|corner| !kept.contains(corner)) else { break };
            kept.push(corner);
        }
    }
    blocks(&kept)
}

/// Packs points into blocks. The last block is filled up by repeating the last point.
pub(super) fn blocks(points: &[Point]) -> Vec<Block> {
    let block = |few: &[Point]| {
        [0, 1, 2].map(|axis| std::array::from_fn(|k| few[k.min(few.len() - 1)][axis] as f32))
    };
    points.chunks(8).map(block).collect()
}

/// How far a block reaches along `direction`.
#[inline(always)]
pub(super) fn reach([x, y, z]: &Block, [u, v, w]: [f32; 3]) -> f32 {
    let along: [f32; 8] = std::array::from_fn(|k| x[k] * u + y[k] * v + z[k] * w);
    along.into_iter().fold(f32::MIN, |most, next| if next > most { next } else { most })
}

/// The point that is farthest along `direction`, and the place of its block. Nothing is fused, so
/// every CPU picks the same one.
#[inline]
pub(super) fn farthest(level: Level, blocks: &[Block], direction: &Vector) -> (Point, usize) {
    #[inline(always)]
    fn scan<S: Simd>(simd: S, blocks: &[Block], [u, v, w]: [f32; 3]) -> (usize, usize) {
        let (mut most, mut places) = (f32x8::splat(simd, f32::MIN), u32x8::splat(simd, 0));
        let mut place = places;
        for [x, y, z] in blocks {
            let along = f32x8::load_array_ref(simd, x) * u
                + f32x8::load_array_ref(simd, y) * v
                + f32x8::load_array_ref(simd, z) * w;
            places = along.simd_gt(most).select(place, places);
            (most, place) = (most.max(along), place + 1);
        }
        let lane = most.simd_eq(most.reduce_max()).to_bitmask().trailing_zeros() as usize % 8;
        (places.to_array()[lane] as usize, lane)
    }
    let way = direction.cast::<f32>().into();
    let (place, lane) = dispatch!(level, simd => scan(simd, blocks, way));
    (blocks[place].map(|axis| f64::from(axis[lane])).into(), place)
}
