//! Regrouping items that cubic cells group badly, along the axes that tell them apart.
//!
//! Thin plates in a stack have centres that scatter sideways by more than their spacing. Cells then
//! divide them sideways, and the bounds of every leaf overlap those of every other.

use super::Bounds;
use super::leaf::Item;
use super::node::OrthtreeNode;
use super::slabs::INDEX_SIZE;

/// The number of items that are sampled to choose an axis.
const SAMPLE_SIZE: usize = 64;
/// A leaf is oversized if its bounds are this many times as wide as its cell.
const OVERSIZE_RATIO: f64 = 4.0;
/// About how many pairs of boxes are tested in the time that one item is regrouped.
const TESTS_AN_ITEM: f64 = 2048.0;

/// Splits two or more items in half, along the axis on which the fewest reach across the middle.
fn halve<const D: usize>(items: &mut [Item<D>]) -> [&mut [Item<D>]; 2] {
    let step = items.len().div_ceil(SAMPLE_SIZE);
    let sample = || items.iter().step_by(step).map(|(bounds, _)| bounds);
    let judge = |k: usize| {
        let mut centres: Vec<f64> = sample().map(|bounds| bounds.anchor()[k]).collect();
        centres.sort_unstable_by(f64::total_cmp);
        let middle = centres[centres.len() / 2];
        let across = sample().filter(|b| (b.min[k]..=b.max[k]).contains(&middle)).count();
        // The share is in eighths, so that the widest axis wins among those that are about as good.
        (k, 8 * across / centres.len(), centres[centres.len() - 1] - centres[0])
    };
    let best = (0..D).map(judge).min_by(|a, b| a.1.cmp(&b.1).then(b.2.total_cmp(&a.2)));
    let (axis, half) = (best.map_or(0, |(k, ..)| k), items.len() / 2);
    items.select_nth_unstable_by(half, |a, b| a.0.anchor()[axis].total_cmp(&b.0.anchor()[axis]));
    items.split_at_mut(half).into()
}

/// A better tree for finding pairs, if so many leaves are oversized that making one pays.
pub(super) fn regrouped<const D: usize>(root: &OrthtreeNode<D>) -> Option<OrthtreeNode<D>> {
    let oversized: usize =
        leaves(root).filter(|leaf| is_oversized(leaf)).map(|leaf| leaf.count).sum();
    ((oversized as f64).powi(2) > TESTS_AN_ITEM * root.count as f64)
        .then(|| build(&mut Vec::from_iter(leaves(root).flat_map(|leaf| leaf.items.iter()))))
}

fn leaves<const D: usize>(root: &OrthtreeNode<D>) -> impl Iterator<Item = &OrthtreeNode<D>> {
    let mut waiting = vec![root];
    let nodes = std::iter::from_fn(move || waiting.pop().inspect(|n| waiting.extend(&n.children)));
    nodes.filter(|node| node.children.is_empty())
}

fn is_oversized<const D: usize>(leaf: &OrthtreeNode<D>) -> bool {
    let (bounds, cell) = (leaf.bounds.size(), leaf.cell.size());
    (0..D).any(|k| bounds[k] > OVERSIZE_RATIO * cell[k])
}

fn build<const D: usize>(items: &mut [Item<D>]) -> OrthtreeNode<D> {
    let mut node = OrthtreeNode::new(Bounds::EMPTY);
    node.count = items.len();
    if items.len() <= INDEX_SIZE {
        items.iter().for_each(|&item| node.items.push(item));
        node.bounds = items.iter().fold(Bounds::EMPTY, |all, (bounds, _)| all.union(bounds));
    } else {
        let [low, high] = halve(items);
        let (low, high) = rayon::join(|| build(low), || build(high));
        (node.bounds, node.children) = (low.bounds.union(&high.bounds), vec![low, high]);
    }
    node.cell = node.bounds;
    node
}
