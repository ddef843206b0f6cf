//! The cells of the tree, and how they split and join.

use std::array::from_fn;
use std::hint::black_box;

use super::leaf::{Item, LeafItems};
use super::{Bounds, TreeOptions};
use crate::geom::tolerance::MIN_DIAGONAL;

/// The box of an item that is in the tree. A leaf reads these at random, so each gets one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct AlignedBounds<const D: usize>(pub Option<Bounds<D>>);

/// What every change to a node needs.
#[derive(Clone, Debug)]
pub(super) struct TreeState {
    pub options: TreeOptions,
    /// Where each item is in its leaf.
    pub places: Vec<u32>,
}

/// A leaf has items and a branch has children.
#[derive(Clone, Debug)]
pub(super) struct OrthtreeNode<const D: usize> {
    /// A box around all the items below, which may reach far out of the cell.
    pub bounds: Bounds<D>,
    pub count: usize,
    pub items: LeafItems<D>,
    pub children: Vec<Self>,
    pub cell: Bounds<D>,
    /// A leaf of coincident items tries to split again only once it has doubled.
    next_try: usize,
}

impl<const D: usize> OrthtreeNode<D> {
    pub fn new(cell: Bounds<D>) -> Self {
        Self {
            bounds: Bounds::EMPTY,
            count: 0,
            items: LeafItems::default(),
            children: Vec::new(),
            cell,
            next_try: 0,
        }
    }

    /// Adds an item. The cell must own the item's anchor.
    pub fn insert(&mut self, item: Item<D>, state: &mut TreeState) {
        let (mut node, anchor) = (self, item.0.anchor());
        loop {
            (node.bounds, node.count) = (node.bounds.union(&item.0), node.count + 1);
            if node.children.is_empty() {
                break;
            }
            node = node.child_at(&anchor);
        }
        node.push(item, state);
        if node.count > state.options.capacity.max(node.next_try) {
            node.split(state);
        }
    }

    pub fn remove(&mut self, item: &Item<D>, state: &mut TreeState) {
        match self.children.is_empty() {
            true => self.take(state.places[item.1.index()] as usize, state),
            false => self.child_at(&item.0.anchor()).remove(item, state),
        }
        // An overfull leaf keeps its wider bounds, so that emptying it is not quadratic.
        if self.items.len() > state.options.capacity { self.count -= 1 } else { self.refit(state) }
    }

    /// Gives every item its bounds from `current`. Items that have left their cell go to `strays`.
    pub fn update(
        &mut self,
        current: &[AlignedBounds<D>],
        strays: &mut Vec<Item<D>>,
        state: &mut TreeState,
    ) {
        if !self.children.is_empty() {
            let first = strays.len();
            self.children.iter_mut().for_each(|child| child.update(current, strays, state));
            // Most of them have gone to a sibling, which is still in the cache.
            let cell = self.cell;
            for item in strays.extract_if(first.., |(bounds, _)| cell.owns(&bounds.anchor())) {
                self.child_at(&item.0.anchor()).insert(item, state);
            }
            return self.refit(state);
        }
        // A short loop of its own lets the cache misses overlap.
        black_box(self.items.ids().filter(|id| current[id.index()].0.is_some()).count());
        self.items.fetch();
        let mut around = Bounds::EMPTY;
        for place in (0..self.items.len()).rev() {
            let id = self.items.id(place);
            let AlignedBounds(Some(bounds)) = &current[id.index()] else { continue };
            if self.cell.owns(&bounds.anchor()) {
                self.items.set_bounds(place, bounds);
                around = around.union(bounds);
            } else {
                strays.push((*bounds, id));
                self.take(place, state);
            }
        }
        (self.bounds, self.count) = (around, self.items.len());
    }

    /// The node's bounds, less what a few huge items add to them.
    pub fn crowded_bounds(&self) -> Bounds<D> {
        let near = self.cell.grown((self.cell.max[0] - self.cell.min[0]) / 4.0);
        Bounds::between(
            from_fn(|k| self.bounds.min[k].max(near.min[k])),
            from_fn(|k| self.bounds.max[k].min(near.max[k])),
        )
    }

    #[inline]
    fn child_at(&mut self, anchor: &nalgebra::Point<f64, D>) -> &mut Self {
        let middle = self.cell.centre();
        &mut self.children[(0..D).map(|k| usize::from(anchor[k] >= middle[k]) << k).sum::<usize>()]
    }

    fn push(&mut self, item: Item<D>, state: &mut TreeState) {
        state.places[item.1.index()] = self.items.len() as u32;
        self.items.push(item);
    }

    fn take(&mut self, place: usize, state: &mut TreeState) {
        state.places[self.items.id(self.items.len() - 1).index()] = place as u32;
        self.items.swap_remove(place);
    }

    fn split(&mut self, state: &mut TreeState) {
        let [min, middle, max] = [self.cell.min, self.cell.centre(), self.cell.max];
        let least = state.options.min_cell_size.max(MIN_DIAGONAL);
        let has_room = (0..D).all(|k| (middle[k] - min[k]).min(max[k] - middle[k]) >= least);
        if !has_room
            || self.items.iter().all(|item| item.0.anchor() == self.items.bounds(0).anchor())
        {
            self.next_try = 2 * self.count;
            return;
        }
        let corner =
            |child: usize, ends: [nalgebra::Point<f64, D>; 2]| from_fn(|k| ends[child >> k & 1][k]);
        let cell =
            |child| Bounds::between(corner(child, [min, middle]), corner(child, [middle, max]));
        (self.children, self.next_try) = ((0..1 << D).map(cell).map(Self::new).collect(), 0);
        for item in std::mem::take(&mut self.items).iter() {
            self.child_at(&item.0.anchor()).insert(item, state);
        }
    }

    /// A branch becomes a leaf well below the capacity, so that it does not split and join by
    /// turns.
    fn refit(&mut self, state: &mut TreeState) {
        self.count =
            self.items.len() + self.children.iter().map(|child| child.count).sum::<usize>();
        let boxes = self
            .items
            .iter()
            .map(|item| item.0)
            .chain(self.children.iter().map(|child| child.bounds));
        self.bounds = boxes.fold(Bounds::EMPTY, |all, bounds| all.union(&bounds));
        if 2 * self.count <= state.options.capacity {
            // Each child is no fuller, and so is a leaf already.
            std::mem::take(&mut self.children)
                .iter()
                .flat_map(|child| child.items.iter())
                .for_each(|item| self.push(item, state));
        }
    }
}
