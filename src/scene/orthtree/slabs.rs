//! Finds which of 256 boxes may overlap another, with two table lookups an axis.

use std::array::from_fn;

use super::Bounds;

const WORDS: usize = 4;
/// How many boxes an index takes.
pub(super) const INDEX_SIZE: usize = 64 * WORDS;
const SLABS: usize = 64;

/// A bit for each box.
pub(super) type Set = [u64; WORDS];
/// The slabs in which a box starts and ends, along each axis.
pub(super) type SlabRange<const D: usize> = [[u8; D]; 2];

/// Cuts each axis into slabs. A greater coordinate never gets a lesser slab, so boxes that overlap
/// have spans that do.
#[derive(Clone, Copy)]
pub(super) struct SlabGrid<const D: usize> {
    start: [f64; D],
    scale: [f64; D],
}

impl<const D: usize> SlabGrid<D> {
    /// The end slabs also take whatever lies beyond `range`.
    pub fn across(range: &Bounds<D>) -> Self {
        let scale = from_fn(|k| SLABS as f64 / (range.max[k] - range.min[k]).max(0.0));
        Self { start: range.min(), scale }
    }

    #[inline(always)]
    pub fn slab(&self, axis: usize, x: f64) -> u8 {
        /// Adding this leaves the nearest whole number in the low bits. Unlike a cast, it vectorises.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        const LAST: f64 = (SLABS - 1) as f64;
        let along = (x - self.start[axis]) * self.scale[axis];
        // The test is written so that the NaN of an empty or infinite range becomes 0.
        let along = if along > 0.0 { along } else { 0.0 };
        (if along < LAST { along } else { LAST } + ROUNDER).to_bits() as u8
    }
}

#[repr(align(64))]
pub(super) struct SlabIndex<const D: usize> {
    /// The boxes that start in each slab or before it, for each axis.
    started: [[Set; SLABS]; D],
    /// The boxes that end in each slab or after it, for each axis.
    unfinished: [[Set; SLABS]; D],
}

impl<const D: usize> SlabIndex<D> {
    pub fn new() -> Self {
        let empty = [[[0; WORDS]; SLABS]; D];
        Self { started: empty, unfinished: empty }
    }

    /// Replaces the boxes in the index.
    #[inline(always)]
    pub fn fill(&mut self, spans: &[SlabRange<D>]) {
        self.started.as_flattened_mut().fill([0; WORDS]);
        self.unfinished.as_flattened_mut().fill([0; WORDS]);
        for (place, [first, last]) in spans.iter().enumerate() {
            let (word, bit) = (place / 64 % WORDS, 1 << (place % 64));
            for k in 0..D {
                self.started[k][first[k] as usize % SLABS][word] |= bit;
                self.unfinished[k][last[k] as usize % SLABS][word] |= bit;
            }
        }
        for k in 0..D {
            accumulate(self.started[k].iter_mut());
            accumulate(self.unfinished[k].iter_mut().rev());
        }
    }

    /// The boxes whose spans overlap this one.
    #[inline(always)]
    pub fn overlapping(&self, [first, last]: &SlabRange<D>) -> Set {
        let mut kept = [u64::MAX; WORDS];
        for k in 0..D {
            let started = &self.started[k][last[k] as usize % SLABS];
            let unfinished = &self.unfinished[k][first[k] as usize % SLABS];
            kept = from_fn(|word| kept[word] & started[word] & unfinished[word]);
        }
        kept
    }
}

#[inline(always)]
fn accumulate<'a>(sets: impl Iterator<Item = &'a mut Set>) {
    let mut all = [0; WORDS];
    for set in sets {
        all = from_fn(|word| all[word] | set[word]);
        *set = all;
    }
}
