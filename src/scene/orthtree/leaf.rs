//! The items of a leaf, stored so that eight boxes are handled at once.

use std::array::from_fn;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::slabs::{SlabGrid, SlabRange};
use super::{Bounds, ItemId};

pub(super) type Item<const D: usize> = (Bounds<D>, ItemId);

const LANES: usize = 8;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct BoxBlock<const D: usize> {
    min: [[f64; LANES]; D],
    max: [[f64; LANES]; D],
    ids: [u32; LANES],
}

#[derive(Clone, Debug, Default)]
pub(super) struct LeafItems<const D: usize> {
    /// Lanes beyond the last item hold stale numbers.
    blocks: Vec<BoxBlock<D>>,
    len: usize,
}

impl<const D: usize> LeafItems<D> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn id(&self, place: usize) -> ItemId {
        ItemId::new(self.blocks[place / LANES].ids[place % LANES])
    }

    pub fn ids(&self) -> impl Iterator<Item = ItemId> {
        self.blocks.iter().flat_map(|block| block.ids).take(self.len).map(ItemId::new)
    }

    #[inline(always)]
    pub fn bounds(&self, place: usize) -> Bounds<D> {
        let (block, lane) = (&self.blocks[place / LANES], place % LANES);
        Bounds::between(from_fn(|k| block.min[k][lane]), from_fn(|k| block.max[k][lane]))
    }

    #[inline(always)]
    pub fn set_bounds(&mut self, place: usize, bounds: &Bounds<D>) {
        let (block, lane) = (&mut self.blocks[place / LANES], place % LANES);
        for k in 0..D {
            (block.min[k][lane], block.max[k][lane]) = (bounds.min[k], bounds.max[k]);
        }
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> Item<D> {
        (self.bounds(place), self.id(place))
    }

    /// Reads a number from each cache line, so that their misses overlap.
    pub fn fetch(&self) {
        let lines = self.blocks.iter().flat_map(|block| block.min.iter().chain(&block.max));
        std::hint::black_box(lines.fold(0, |all, line| all ^ line[0].to_bits()));
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn iter(&self) -> impl Iterator<Item = Item<D>> {
        (0..self.len()).map(|place| self.get(place))
    }

    #[inline(always)]
    pub fn push(&mut self, (bounds, id): Item<D>) {
        if self.len() == LANES * self.blocks.len() {
            self.blocks.push(BoxBlock {
                min: [[0.0; LANES]; D],
                max: [[0.0; LANES]; D],
                ids: [0; LANES],
            });
        }
        self.len += 1;
        self.set(self.len - 1, (bounds, id));
    }

    /// Removes an item. The last item takes its place.
    pub fn swap_remove(&mut self, place: usize) {
        self.len -= 1;
        self.set(place, self.get(self.len));
    }

    #[inline(always)]
    fn set(&mut self, place: usize, (bounds, id): Item<D>) {
        self.set_bounds(place, &bounds);
        self.blocks[place / LANES].ids[place % LANES] = id.0;
    }

    /// Replaces `spans` with the items' slab ranges, each stretched by `gap`.
    #[inline(always)]
    pub fn measure(&self, grid: &SlabGrid<D>, gap: f64, spans: &mut Vec<SlabRange<D>>) {
        spans.resize(self.len.next_multiple_of(LANES), [[0; D]; 2]);
        for (block, spans) in self.blocks.iter().zip(spans.chunks_exact_mut(LANES)) {
            for (k, (min, max)) in block.min.iter().zip(&block.max).enumerate() {
                let first: [u8; LANES] = from_fn(|lane| grid.slab(k, min[lane]));
                let last: [u8; LANES] = from_fn(|lane| grid.slab(k, max[lane] + gap));
                for lane in 0..LANES {
                    (spans[lane][0][k], spans[lane][1][k]) = (first[lane], last[lane]);
                }
            }
        }
        spans.truncate(self.len);
    }

    /// The places of the items that are at most `gap` from `bounds` along every axis.
    #[inline(always)]
    pub fn close_to<S: Simd>(&self, simd: S, bounds: &Bounds<D>, gap: f64) -> Hits<'_, S, D> {
        Hits { simd, reach: bounds.stretched(gap), gap, items: self, first: 0, next: 0, bits: 0 }
    }
}

/// An iterator over the items near a box. Closures would be compiled without the instructions of
/// `S`, so this is a type of its own.
pub(super) struct Hits<'a, S, const D: usize> {
    simd: S,
    reach: Bounds<D>,
    gap: f64,
    items: &'a LeafItems<D>,
    /// A bit for each hit from place `first`. Places from `next` are untested.
    bits: u64,
    first: usize,
    next: usize,
}

impl<S: Simd, const D: usize> Iterator for Hits<'_, S, D> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            let count = self.items.len.checked_sub(self.next).filter(|&left| left > 0)?.min(64);
            (self.first, self.next) = (self.next, self.next + count);
            for block in
                self.items.blocks[self.first / LANES..self.next.div_ceil(LANES)].iter().rev()
            {
                let mut hits = u64::MAX;
                for k in 0..D {
                    let min = f64x8::load_array_ref(self.simd, &block.min[k]);
                    let max = f64x8::load_array_ref(self.simd, &block.max[k]) + self.gap;
                    hits &= (min.simd_le(self.reach.max[k]) & max.simd_ge(self.reach.min[k]))
                        .to_bitmask();
                }
                self.bits = self.bits << LANES | hits;
            }
            self.bits &= u64::MAX >> (64 - count);
        }
        let place = self.first + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(place)
    }
}
