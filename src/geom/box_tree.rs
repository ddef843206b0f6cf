//! A static tree of boxes, for finding the items near a place.

use std::ops::ControlFlow;

use nalgebra::Point;

use super::Bounds;

const LEAF_SIZE: usize = 4;
const PARALLEL_SIZE: usize = 4096;

/// A node's number, and the items below it.
pub(crate) type Subtree<'a, const D: usize = 3> = (usize, &'a [(Bounds<D>, u32)]);

/// A balanced binary tree in heap order: node `i` has the children `2i + 1` and `2i + 2`, and
/// each takes half of its items.
#[derive(Clone, Debug)]
pub(crate) struct BoxTree<const D: usize = 3> {
    nodes: Vec<Bounds<D>>,
    items: Vec<(Bounds<D>, u32)>,
}

impl<const D: usize> BoxTree<D> {
    /// Items are numbered in the order given.
    pub fn new(boxes: impl IntoIterator<Item = Bounds<D>>) -> Self {
        Self::with_split_axis(boxes, |items| {
            Bounds::around(items.iter().map(|(bounds, _)| bounds.centre())).size().imax()
        })
    }

    /// A tree in which `axis_of` chooses the axis along which each set of items is halved.
    pub fn with_split_axis(
        boxes: impl IntoIterator<Item = Bounds<D>>,
        axis_of: impl Fn(&[(Bounds<D>, u32)]) -> usize + Sync,
    ) -> Self {
        let mut items: Vec<(Bounds<D>, u32)> = boxes.into_iter().zip(0..).collect();
        sort_by_halves(&mut items, &axis_of);
        let leaves = items.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut nodes = vec![Bounds::EMPTY; 2 * leaves - 1];
        fit(&mut nodes, 0, &items);
        Self { nodes, items }
    }

    /// Visits each item whose box passes `wanted`, which must also pass every box around it.
    pub fn search<B>(
        &self,
        wanted: impl Fn(&Bounds<D>) -> bool,
        visit: impl FnMut(u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.search_subtrees(wanted, |_, _| true, visit)
    }

    /// Searches as [`search`](Self::search) does, but enters a subtree only if `opens` accepts its number
    /// and its items.
    pub fn search_subtrees<B>(
        &self,
        wanted: impl Fn(&Bounds<D>) -> bool,
        opens: impl Fn(usize, &[(Bounds<D>, u32)]) -> bool,
        mut visit: impl FnMut(u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.descend(0, &self.items, &wanted, &opens, &mut visit)
    }

    pub fn for_each(&self, wanted: impl Fn(&Bounds<D>) -> bool, mut visit: impl FnMut(u32)) {
        let _ = self.search(wanted, |item| {
            visit(item);
            ControlFlow::<()>::Continue(())
        });
    }

    /// The first item whose box passes `wanted` and which passes `test`.
    pub fn find(
        &self,
        wanted: impl Fn(&Bounds<D>) -> bool,
        mut test: impl FnMut(u32) -> bool,
    ) -> Option<u32> {
        let stop_at =
            |item| if test(item) { ControlFlow::Break(item) } else { ControlFlow::Continue(()) };
        self.search(wanted, stop_at).break_value()
    }

    /// Visits the items whose boxes are within `reach` of `p`, roughly nearest first. Each visit
    /// returns the new reach.
    pub fn visit_near(&self, p: &Point<f64, D>, mut reach: f64, mut visit: impl FnMut(u32) -> f64) {
        let gap_sq = |bounds: &Bounds<D>| {
            let positive = |x: f64| if x > 0.0 { x } else { 0.0 };
            let gap = |k: usize| positive(bounds.min[k] - p[k]) + positive(p[k] - bounds.max[k]);
            (0..D).map(|k| gap(k) * gap(k)).sum::<f64>()
        };
        // At most one half waits at each level, and 32-bit item numbers allow no more than 32 levels.
        let (mut waiting, mut count) = ([(0.0, 0, &self.items[..]); 33], 1);
        while count > 0 {
            count -= 1;
            let (least_sq, node, items) = waiting[count];
            if least_sq > reach * reach {
                continue;
            } else if items.len() <= LEAF_SIZE {
                for (bounds, item) in items {
                    if gap_sq(bounds) <= reach * reach {
                        reach = visit(*item);
                    }
                }
                continue;
            }
            let [low, high] = Self::children((node, items))
                .map(|(child, half)| (gap_sq(&self.nodes[child]), child, half));
            let is_low_nearer = usize::from(low.0 < high.0);
            (waiting[count + is_low_nearer], waiting[count + 1 - is_low_nearer]) = (low, high);
            count += 2;
        }
    }

    pub fn root(&self) -> Subtree<'_, D> {
        (0, &self.items)
    }

    /// The two halves of a subtree that has more items than a leaf.
    #[inline(always)]
    pub fn children((node, items): Subtree<'_, D>) -> [Subtree<'_, D>; 2] {
        let (low, high) = items.split_at(items.len() / 2);
        [(2 * node + 1, low), (2 * node + 2, high)]
    }

    /// The box of each node, by its number.
    pub fn node_boxes(&self) -> &[Bounds<D>] {
        &self.nodes
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.items[..])
    }

    fn descend<B>(
        &self,
        node: usize,
        items: &[(Bounds<D>, u32)],
        wanted: &impl Fn(&Bounds<D>) -> bool,
        opens: &impl Fn(usize, &[(Bounds<D>, u32)]) -> bool,
        visit: &mut impl FnMut(u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if items.len() <= LEAF_SIZE {
            let mut found = items.iter().filter(|(bounds, _)| wanted(bounds));
            return found.try_for_each(|&(_, item)| visit(item));
        }
        for (child, half) in Self::children((node, items)) {
            if wanted(&self.nodes[child]) && opens(child, half) {
                self.descend(child, half, wanted, opens, visit)?;
            }
        }
        ControlFlow::Continue(())
    }
}

fn sort_by_halves<const D: usize>(
    items: &mut [(Bounds<D>, u32)],
    axis_of: &(impl Fn(&[(Bounds<D>, u32)]) -> usize + Sync),
) {
    if items.len() <= LEAF_SIZE {
        return;
    }
    let axis = axis_of(items);
    let key = |(bounds, _): &(Bounds<D>, u32)| bounds.min[axis] + bounds.max[axis];
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
    let (low, high) = items.split_at_mut(middle);
    if middle >= PARALLEL_SIZE {
        rayon::join(|| sort_by_halves(low, axis_of), || sort_by_halves(high, axis_of));
    } else {
        sort_by_halves(low, axis_of);
        sort_by_halves(high, axis_of);
    }
}

fn fit<const D: usize>(
    nodes: &mut [Bounds<D>],
    node: usize,
    items: &[(Bounds<D>, u32)],
) -> Bounds<D> {
    nodes[node] = if items.len() <= LEAF_SIZE {
        items.iter().fold(Bounds::EMPTY, |all, (bounds, _)| all.union(bounds))
    } else {
        let (low, high) = items.split_at(items.len() / 2);
        fit(nodes, 2 * node + 1, low).union(&fit(nodes, 2 * node + 2, high))
    };
    nodes[node]
}
