//! A priority queue whose keys are floats.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// A queue of `(key, tie, item)` that gives the least key first, by [`f64::total_cmp`], and among
/// equal keys the least `tie`. Items are never compared.
#[derive(Clone, Debug)]
pub(crate) struct MinHeap<Tie, Item = ()>(BinaryHeap<Entry<Tie, Item>>);

impl<Tie: Ord, Item> MinHeap<Tie, Item> {
    #[inline]
    pub fn push(&mut self, key: f64, tie: Tie, item: Item) {
        self.0.push(Entry::new((key, tie, item)));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(f64, Tie, Item)> {
        self.0.pop().map(|entry| (entry.key(), entry.tie, entry.item))
    }

    /// The key that `pop` would give.
    #[inline]
    pub fn least_key(&self) -> Option<f64> {
        self.0.peek().map(Entry::key)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Empties the heap, and keeps its memory.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Replaces the entries in linear time, and reuses the heap's memory.
    #[inline]
    pub fn refill(&mut self, entries: impl IntoIterator<Item = (f64, Tie, Item)>) {
        let mut unordered = std::mem::take(&mut self.0).into_vec();
        unordered.clear();
        unordered.extend(entries.into_iter().map(Entry::new));
        self.0 = unordered.into();
    }
}

impl<Tie: Ord, Item> Default for MinHeap<Tie, Item> {
    fn default() -> Self {
        Self(BinaryHeap::new())
    }
}

impl<Tie: Ord, Item> Extend<(f64, Tie, Item)> for MinHeap<Tie, Item> {
    #[inline]
    fn extend<I: IntoIterator<Item = (f64, Tie, Item)>>(&mut self, entries: I) {
        self.0.extend(entries.into_iter().map(Entry::new));
    }
}

#[derive(Clone, Debug)]
struct Entry<Tie, Item> {
    /// The key, as an integer that sorts the same way and is cheaper to compare.
    rank: i64,
    tie: Tie,
    item: Item,
}

impl<Tie, Item> Entry<Tie, Item> {
    #[inline]
    fn new((key, tie, item): (f64, Tie, Item)) -> Self {
        Self { rank: flip_if_negative(key.to_bits().cast_signed()), tie, item }
    }

    #[inline]
    fn key(&self) -> f64 {
        f64::from_bits(flip_if_negative(self.rank).cast_unsigned())
    }
}

/// The bits of negative floats sort backwards, which this mends. It is its own inverse.
#[inline]
fn flip_if_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// The order is reversed, because a `BinaryHeap` gives its greatest entry first.
impl<Tie: Ord, Item> Ord for Entry<Tie, Item> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank.cmp(&self.rank).then_with(|| other.tie.cmp(&self.tie))
    }
}

impl<Tie: Ord, Item> PartialOrd for Entry<Tie, Item> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// `BinaryHeap` sifts with `<=`, which is quicker asked directly than through an `Ordering`.
    #[inline]
    fn le(&self, other: &Self) -> bool {
        (other.rank, &other.tie) <= (self.rank, &self.tie)
    }
}

impl<Tie: Ord, Item> PartialEq for Entry<Tie, Item> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<Tie: Ord, Item> Eq for Entry<Tie, Item> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_leave_by_key_and_then_by_tie() {
        let keys = [f64::NEG_INFINITY, -2.5, -1.0, -0.0, 0.0, 1.0, 1.0, f64::INFINITY];
        let ties = [7, 6, 5, 4, 3, 1, 2, 0];
        let mut heap = MinHeap::default();
        heap.push(-9.0, 0, 99);
        heap.refill([6, 0, 4, 7].map(|k| (keys[k], ties[k], k)));
        heap.extend([2, 5, 3, 1].map(|k| (keys[k], ties[k], k)));
        for (k, (key, tie)) in keys.into_iter().zip(ties).enumerate() {
            assert_eq!(heap.least_key(), Some(key));
            assert_eq!(heap.pop(), Some((key, tie, k)));
        }
        assert_eq!(heap.pop(), None);
    }
}
