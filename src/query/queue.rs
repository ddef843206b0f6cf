//! The pairs that a search has yet to look at, and their order.
//!
//! Pairs that overlap come first, depth first, because one contact ends the search. The rest come
//! nearest first, so that nothing is opened that the answer would have ruled out. Pairs stay in
//! the batches of sixteen that they were bounded in, and only batches are sorted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};

use super::kernel::Survivors;
use crate::geom::tolerance::BOUND_ROUNDING;
use crate::model::Slot;

/// With this many batches waiting, the search goes depth first, so its memory is bounded.
const SORTED_BATCHES: usize = 1024;
/// This many batches are room for a dive through two trees, each of which is far shallower than
/// this.
const DIVE_BATCHES: usize = 256;

/// An integer that sorts as a bound does, with the bound's lane in its lowest four bits.
type Key = i32;
const TAKEN: Key = Key::MAX;
const LANE_BITS: Key = 15;
const LANES: [Key; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[derive(Clone, Copy, Debug)]
struct QueuedBatch {
    keys: [Key; 16],
    nodes: [u32; 2],
}

impl QueuedBatch {
    /// Removes the pair with the least key, and returns it with the next key.
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, least: Key) -> ([Slot; 2], Key) {
        let keys = i32x16::load_array_ref(simd, &self.keys);
        let rest = keys.simd_eq(least).select(i32x16::splat(simd, TAKEN), keys);
        rest.store_array(&mut self.keys);
        let lane = (least & LANE_BITS) as usize;
        (
            [Slot::new(self.nodes[0], lane / 4), Slot::new(self.nodes[1], lane % 4)],
            rest.reduce_min(),
        )
    }
}

/// The greatest key of a bound within `cutoff`.
#[inline(always)]
fn limit_for(cutoff: f32) -> Key {
    flip_negative(cutoff.to_bits() as Key) | LANE_BITS
}

/// Turns a float's bits into an integer that sorts as it does, and back.
#[inline(always)]
fn flip_negative(bits: Key) -> Key {
    bits ^ (bits >> 31 & Key::MAX)
}

#[derive(Debug)]
pub(super) struct PairQueue {
    /// The batches on the way down, each with its least key.
    dive: Vec<(Key, QueuedBatch)>,
    sorted: Vec<QueuedBatch>,
    /// The places in `sorted` of batches that are used up.
    vacant: Vec<u32>,
    /// An entry for each sorted batch, with its least key in the high half and its number in the
    /// low half.
    order: BinaryHeap<Reverse<i64>>,
    always_dives: bool,
    /// The least key that was beyond the cutoff when its turn came.
    dropped: Key,
}

impl Clone for PairQueue {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl PairQueue {
    pub fn new() -> Self {
        Self {
            dive: Vec::with_capacity(DIVE_BATCHES),
            sorted: Vec::with_capacity(SORTED_BATCHES),
            vacant: Vec::with_capacity(SORTED_BATCHES),
            order: BinaryHeap::with_capacity(SORTED_BATCHES),
            always_dives: false,
            dropped: TAKEN,
        }
    }

    /// With `always_dives`, each pair taken is followed down to its faces before the next.
    pub fn restart(&mut self, always_dives: bool) {
        self.always_dives = always_dives;
        self.dropped = TAKEN;
        self.dive.clear();
        self.sorted.clear();
        self.vacant.clear();
        self.order.clear();
    }

    /// Adds the pairs of the children of `nodes`, and returns the next pair within `cutoff`.
    #[inline(always)]
    pub fn add_and_next<S: Simd>(
        &mut self,
        simd: S,
        found: Survivors<[f32; 16]>,
        nodes: [u32; 2],
        are_faces: bool,
        cutoff: f32,
    ) -> Option<[Slot; 2]> {
        if found.lanes == 0 {
            return self.next(simd, cutoff);
        }
        let bits: i32x16<S> = f32x16::load_array(simd, found.bounds).bitcast();
        let keys =
            ((bits ^ (bits >> 31 & Key::MAX)) & !LANE_BITS) | i32x16::load_array(simd, LANES);
        let keys = mask32x16::from_bitmask(simd, found.lanes.into())
            .select(keys, i32x16::splat(simd, TAKEN));
        let (mut batch, least) = (QueuedBatch { keys: keys.to_array(), nodes }, keys.reduce_min());
        // The best pair of faces is taken at once, as it lowers the cutoff for every later batch.
        if are_faces || self.always_dives || self.is_urgent(least) {
            let (pair, next) = batch.take(simd, least);
            self.enqueue(batch, next, cutoff);
            return Some(pair);
        }
        self.enqueue(batch, least, cutoff);
        self.next(simd, cutoff)
    }

    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, cutoff: f32) -> Option<[Slot; 2]> {
        let limit = limit_for(cutoff);
        while let Some((least, mut batch)) = self.dive.pop() {
            if least <= limit {
                let (pair, next) = batch.take(simd, least);
                self.enqueue(batch, next, cutoff);
                return Some(pair);
            }
            self.dropped = self.dropped.min(least);
        }
        let mut first = self.order.peek_mut()?;
        let (least, number) = ((first.0 >> 32) as Key, first.0 as u32);
        if least > limit {
            self.dropped = self.dropped.min(least);
            return None;
        }
        let (pair, next) = self.sorted[number as usize].take(simd, least);
        if next <= limit {
            first.0 = rank(next, number);
        } else {
            self.dropped = self.dropped.min(next);
            PeekMut::pop(first);
            self.vacant.push(number);
        }
        Some(pair)
    }

    /// A lower bound on every pair that the queue was given and did not return. The queue must have
    /// run out.
    pub fn least_dropped(&self) -> f32 {
        let key = self.dropped & !LANE_BITS;
        if self.dropped == TAKEN {
            f32::INFINITY
        } else {
            f32::from_bits(flip_negative(key) as u32)
        }
    }

    #[inline(always)]
    fn is_urgent(&self, key: Key) -> bool {
        key <= limit_for(2.0 * BOUND_ROUNDING) || self.order.len() == SORTED_BATCHES
    }

    #[inline(always)]
    fn enqueue(&mut self, batch: QueuedBatch, least: Key, cutoff: f32) {
        if least > limit_for(cutoff) {
            self.dropped = self.dropped.min(least);
            return;
        }
        if self.is_urgent(least) {
            self.dive.push((least, batch));
        } else if let Some(number) = self.vacant.pop() {
            self.order.push(Reverse(rank(least, number)));
            self.sorted[number as usize] = batch;
        } else {
            self.order.push(Reverse(rank(least, self.sorted.len() as u32)));
            self.sorted.push(batch);
        }
    }
}

#[inline(always)]
fn rank(key: Key, number: u32) -> i64 {
    i64::from(key) << 32 | i64::from(number)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn a_long_search_stays_nearest_first() {
        let mut queue = PairQueue::new();
        for _ in 0..2 * SORTED_BATCHES {
            for (node, bound) in [(1, 0.25f32), (2, 0.5)] {
                let mut keys = [TAKEN; 16];
                keys[0] = bound.to_bits() as Key;
                queue.enqueue(QueuedBatch { keys, nodes: [node; 2] }, keys[0], 1.0);
            }
            let mut next = || {
                dispatch!(Level::baseline(), simd => queue.next(simd, 1.0)).map(|[a, _]| a.node())
            };
            assert_eq!([next(), next(), next()], [Some(1), Some(2), None]);
        }
    }
}
