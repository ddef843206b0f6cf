//! All overlapping pairs: each leaf is tested against itself and the leaves before it.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::leaf::{Item, LeafItems};
use super::node::OrthtreeNode;
use super::slabs::{INDEX_SIZE, SlabGrid, SlabIndex, SlabRange};
use super::{Bounds, ItemId};

/// A subtree with more items is shared among threads.
const PARALLEL_COUNT: usize = 4096;

/// The pairs that are at most `gap` apart along every axis.
pub(super) fn find<const D: usize>(root: &OrthtreeNode<D>, gap: f64) -> Vec<[ItemId; 2]> {
    let mut jobs = Vec::new();
    divide(root, Vec::new(), gap, &mut jobs);
    let search = |mut finder: Box<PairFinder<D>>, (node, earlier): PairTask<D>| {
        finder.search(node, &earlier);
        finder
    };
    let finders = jobs.into_par_iter().fold(|| Box::new(PairFinder::new(gap)), search);
    finders.map(|finder| finder.pairs).collect::<Vec<_>>().concat()
}

/// The task of finding the pairs within a node, and between it and the nodes before it.
type PairTask<'a, const D: usize> = (&'a OrthtreeNode<D>, Vec<&'a OrthtreeNode<D>>);

fn divide<'a, const D: usize>(
    node: &'a OrthtreeNode<D>,
    earlier: Vec<&'a OrthtreeNode<D>>,
    gap: f64,
    jobs: &mut Vec<PairTask<'a, D>>,
) {
    if node.count <= PARALLEL_COUNT || node.children.is_empty() {
        return jobs.push((node, earlier));
    }
    for (at, child) in node.children.iter().enumerate().filter(|(_, child)| child.count > 0) {
        divide(child, earlier_neighbours(node, at, &earlier, gap), gap, jobs);
    }
}

/// The nodes that come before a child and are close to it. The nodes from `earlier` are opened a
/// level.
fn earlier_neighbours<'a, const D: usize>(
    parent: &'a OrthtreeNode<D>,
    child: usize,
    earlier: &[&'a OrthtreeNode<D>],
    gap: f64,
) -> Vec<&'a OrthtreeNode<D>> {
    let bounds = &parent.children[child].bounds;
    let opened =
        earlier.iter().filter(|node| are_close(bounds, &node.bounds, gap)).flat_map(|&node| {
            if node.children.is_empty() { std::slice::from_ref(node) } else { &node.children }
        });
    let all = opened.chain(&parent.children[..child]);
    all.filter(|node| node.count > 0 && are_close(bounds, &node.bounds, gap)).collect()
}

/// The gap is always added to an upper end, so that every test rounds alike.
#[inline(always)]
fn are_close<const D: usize>(a: &Bounds<D>, b: &Bounds<D>, gap: f64) -> bool {
    a.stretched(gap).overlaps(&b.stretched(gap))
}

/// One nonzero 64-bit word of a set of candidates.
#[derive(Clone, Copy, Default)]
struct Candidates {
    bits: u64,
    /// The place that the lowest bit stands for.
    first: u32,
    probe: u32,
}

struct PairFinder<const D: usize> {
    gap: f64,
    level: Level,
    pairs: Vec<[ItemId; 2]>,
    /// The items of other leaves that reach the bounds of this one.
    outsiders: LeafItems<D>,
    spans: Vec<SlabRange<D>>,
    outsider_spans: Vec<SlabRange<D>>,
    candidates: Vec<Candidates>,
    index: SlabIndex<D>,
}

impl<const D: usize> PairFinder<D> {
    fn new(gap: f64) -> Self {
        Self {
            gap,
            level: Level::new(),
            pairs: Vec::new(),
            outsiders: LeafItems::default(),
            spans: Vec::new(),
            outsider_spans: Vec::new(),
            candidates: Vec::new(),
            index: SlabIndex::new(),
        }
    }

    fn search(&mut self, node: &OrthtreeNode<D>, earlier: &[&OrthtreeNode<D>]) {
        if node.children.is_empty() {
            node.items.fetch();
            self.outsiders.clear();
            earlier.iter().for_each(|other| self.gather_outsiders(other, &node.bounds));
            return dispatch!(self.level, _ => self.search_leaf(node));
        }
        for (at, child) in node.children.iter().enumerate().filter(|(_, child)| child.count > 0) {
            self.search(child, &earlier_neighbours(node, at, earlier, self.gap));
        }
    }

    fn gather_outsiders(&mut self, node: &OrthtreeNode<D>, bounds: &Bounds<D>) {
        dispatch!(self.level, simd => self.gather_from_leaf(simd, &node.items, bounds));
        for child in &node.children {
            if are_close(bounds, &child.bounds, self.gap) {
                self.gather_outsiders(child, bounds);
            }
        }
    }

    /// Neighbouring leaves overlap in a thin band, which few of their items reach.
    #[inline(always)]
    fn gather_from_leaf<S: Simd>(&mut self, simd: S, items: &LeafItems<D>, bounds: &Bounds<D>) {
        for place in items.close_to(simd, bounds, self.gap) {
            self.outsiders.push(items.get(place));
        }
    }

    #[inline(always)]
    fn search_leaf(&mut self, leaf: &OrthtreeNode<D>) {
        let Self { gap, pairs, outsiders, spans, outsider_spans, candidates, index, .. } = self;
        let grid = SlabGrid::across(&leaf.crowded_bounds().stretched(*gap));
        leaf.items.measure(&grid, *gap, spans);
        outsiders.measure(&grid, *gap, outsider_spans);
        for first in (0..spans.len()).step_by(INDEX_SIZE) {
            index.fill(&spans[first..spans.len().min(first + INDEX_SIZE)]);
            let own = overlapping(index, first, spans, first..spans.len(), true, candidates);
            confirm(own, &leaf.items, &leaf.items, *gap, pairs);
            let others =
                overlapping(index, first, outsider_spans, 0..outsiders.len(), false, candidates);
            confirm(others, outsiders, &leaf.items, *gap, pairs);
        }
    }
}

/// The candidates for each of `probes`. Most words are empty, and a branch cannot predict which. So
/// each is written, and kept without a branch.
#[inline(always)]
fn overlapping<'a, const D: usize>(
    index: &SlabIndex<D>,
    first: usize,
    spans: &[SlabRange<D>],
    probes: Range<usize>,
    only_earlier: bool,
    room: &'a mut Vec<Candidates>,
) -> &'a mut [Candidates] {
    room.resize(room.len().max(probes.len() * INDEX_SIZE / 64), Candidates::default());
    let mut kept = 0;
    for probe in probes {
        for (word, mut bits) in index.overlapping(&spans[probe]).into_iter().enumerate() {
            let first = first + 64 * word;
            if only_earlier {
                if probe <= first {
                    break;
                }
                bits &= u64::MAX >> 64usize.saturating_sub(probe - first);
            }
            room[kept] = Candidates { bits, first: first as u32, probe: probe as u32 };
            kept += usize::from(bits != 0);
        }
    }
    &mut room[..kept]
}

/// Tests the candidates' own boxes. Each round takes one bit of every word, again to spare branches.
#[inline(always)]
fn confirm<const D: usize>(
    mut candidates: &mut [Candidates],
    probes: &LeafItems<D>,
    items: &LeafItems<D>,
    gap: f64,
    pairs: &mut Vec<[ItemId; 2]>,
) {
    while !candidates.is_empty() {
        let (mut found, mut left) = (pairs.len(), 0);
        pairs.resize(found + candidates.len(), [ItemId::new(0); 2]);
        for at in 0..candidates.len() {
            let Candidates { bits, first, probe } = candidates[at];
            let (a, b): (Item<D>, Item<D>) =
                (probes.get(probe as usize), items.get((first + bits.trailing_zeros()) as usize));
            pairs[found] = [a.1.0.min(b.1.0), a.1.0.max(b.1.0)].map(ItemId::new);
            found += usize::from(are_close(&a.0, &b.0, gap));
            candidates[left] = Candidates { bits: bits & (bits - 1), first, probe };
            left += usize::from(bits & (bits - 1) != 0);
        }
        pairs.truncate(found);
        candidates = &mut candidates[..left];
    }
}
