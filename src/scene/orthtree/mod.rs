//! Quadtrees and octrees of points and boxes.
//!
//! An item lives in the one leaf whose cell holds its centre, so it is reported once however large
//! it is. Each node also keeps the bounds of its items, and searches go by those.

mod leaf;
mod node;
mod pairs;
mod regroup;
mod slabs;

use leaf::Item;
use node::{AlignedBounds, OrthtreeNode, TreeState};

use crate::geom::heap::MinHeap;
use crate::geom::{Bounds, require};
use crate::options::setters;

/// When more than one item in this many moves, one pass over the tree is faster than single moves.
const BULK_SHARE: usize = 16;

/// An item of a tree. Numbers count up from 0; that of a removed item is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId(
    pub(crate) u32,
    /// How many bodies of a scene have had the number before. It is 0 outside a scene.
    pub(super) u32,
);

impl ItemId {
    pub(crate) const fn new(number: u32) -> Self {
        Self(number, 0)
    }

    /// The item's place in per-item arrays.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// When a cell splits. It changes speed, never an answer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TreeOptions {
    /// A leaf with more items splits, unless their centres coincide. The default, 256, suits the
    /// search for pairs. A smaller capacity suits single moves and searches.
    pub capacity: usize,
    /// No cell is made narrower than this. The default is 0.
    pub min_cell_size: f64,
}

setters!(TreeOptions { with_capacity => capacity: usize, with_min_cell_size => min_cell_size: f64 });

impl Default for TreeOptions {
    fn default() -> Self {
        Self { capacity: 256, min_cell_size: 0.0 }
    }
}

/// A tree of rectangles.
pub type Quadtree = Orthtree<2>;
/// A tree of boxes.
pub type Octree = Orthtree<3>;

/// A tree of boxes in `D` dimensions, which grows to wherever they are.
///
/// A search panics if its point or its radius is NaN, as finding nothing would not be safe.
///
/// ```
/// use hullwright::{Bounds, Quadtree};
///
/// let mut tree = Quadtree::default();
/// let room = tree.insert(Bounds::new([0.0, 0.0], [4.0, 3.0])?);
/// let lamp = tree.insert(Bounds::point([9.0, 1.0])?);
/// assert_eq!(tree.nearest([8.0, 1.0]).next(), Some((lamp, 1.0)));
/// tree.move_item(lamp, Bounds::point([4.0, 1.0])?);
/// assert_eq!(tree.overlapping_pairs(), [[room, lamp]]);
/// # Ok::<(), hullwright::BadBounds>(())
/// ```
#[derive(Clone, Debug)]
pub struct Orthtree<const D: usize> {
    root: OrthtreeNode<D>,
    state: TreeState,
    items: Vec<AlignedBounds<D>>,
    free: Vec<ItemId>,
}

impl<const D: usize> Default for Orthtree<D> {
    fn default() -> Self {
        Self::new(&TreeOptions::default())
    }
}

impl<const D: usize> Orthtree<D> {
    /// An empty tree.
    pub fn new(options: &TreeOptions) -> Self {
        let state = TreeState { options: *options, places: Vec::new() };
        Self { root: OrthtreeNode::new(Bounds::EMPTY), state, items: Vec::new(), free: Vec::new() }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.root.count
    }

    /// Whether the tree has no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// An item's box, if it is in the tree.
    pub fn get(&self, id: ItemId) -> Option<Bounds<D>> {
        self.items.get(id.index())?.0
    }

    /// Adds a box or a point.
    pub fn insert(&mut self, bounds: Bounds<D>) -> ItemId {
        let id = self.free.pop().unwrap_or(ItemId::new(self.items.len() as u32));
        self.items.resize(self.items.len().max(id.index() + 1), AlignedBounds(None));
        self.state.places.resize(self.items.len(), 0);
        self.items[id.index()] = AlignedBounds(Some(bounds));
        self.place(&[(bounds, id)]);
        id
    }

    /// Takes an item out, and returns its box if it was there.
    pub fn remove(&mut self, id: ItemId) -> Option<Bounds<D>> {
        let old = self.items.get_mut(id.index())?.0.take()?;
        self.root.remove(&(old, id), &mut self.state);
        self.free.push(id);
        Some(old)
    }

    /// Takes an item out, and never uses its number again.
    pub(super) fn retire(&mut self, id: ItemId) {
        self.remove(id).inspect(|_| _ = self.free.pop());
    }

    /// Gives an item a new box, and returns its old one if it was there.
    pub fn move_item(&mut self, id: ItemId, bounds: Bounds<D>) -> Option<Bounds<D>> {
        let old = self.remove(id)?;
        // The number just freed is the one that the item gets.
        self.insert(bounds);
        Some(old)
    }

    /// Moves many items at less cost than one by one. Items that are not in the tree are passed
    /// over.
    pub fn move_items(&mut self, moves: &[(ItemId, Bounds<D>)]) {
        if moves.len() * BULK_SHARE < self.len() {
            return moves.iter().for_each(|&(id, bounds)| _ = self.move_item(id, bounds));
        }
        for (id, bounds) in moves {
            if let Some(AlignedBounds(Some(old))) = self.items.get_mut(id.index()) {
                *old = *bounds;
            }
        }
        let mut strays = Vec::new();
        self.root.update(&self.items, &mut strays, &mut self.state);
        self.place(&strays);
    }

    /// The items that hold `point`, ascending.
    pub fn at_point(&self, point: [f64; D]) -> Vec<ItemId> {
        self.in_box(&searched_point(point))
    }

    /// The items that share a point with `range`, ascending.
    pub fn in_box(&self, range: &Bounds<D>) -> Vec<ItemId> {
        self.select(|bounds| bounds.overlaps(range))
    }

    /// The items at most `radius` from `centre`, ascending.
    pub fn in_ball(&self, centre: [f64; D], radius: f64) -> Vec<ItemId> {
        require::number("a radius", radius);
        let centre = searched_point(centre);
        self.select(|bounds| bounds.distance(&centre) <= radius)
    }

    /// Every item with its distance from `point`, nearest first. Each is found as it is asked for.
    pub fn nearest(&self, point: [f64; D]) -> impl Iterator<Item = (ItemId, f64)> {
        let point = searched_point(point);
        self.ranked(move |bounds| Some(bounds.distance(&point)))
    }

    /// Each pair of items that share a point, once, with the lower number first. It uses all cores.
    pub fn overlapping_pairs(&self) -> Vec<[ItemId; 2]> {
        self.pairs_within(0.0)
    }

    /// The pairs that are at most `gap` apart along every axis.
    pub(crate) fn pairs_within(&self, gap: f64) -> Vec<[ItemId; 2]> {
        pairs::find(regroup::regrouped(&self.root).as_ref().unwrap_or(&self.root), gap)
    }

    /// The items that have a `rank`, the lowest first. A rank is from 0 up, and no box may rank
    /// below one around it.
    pub(crate) fn ranked(
        &self,
        rank: impl Fn(&Bounds<D>) -> Option<f64>,
    ) -> impl Iterator<Item = (ItemId, f64)> {
        // Nodes sort before items, so items of equal rank come in the order of their numbers.
        let (mut nodes, mut queue) = (vec![&self.root], MinHeap::default());
        queue.push(0.0, (false, 0), ());
        std::iter::from_fn(move || {
            loop {
                let (key, (is_item, number), ()) = queue.pop()?;
                if is_item {
                    return Some((ItemId::new(number as u32), key));
                }
                let entry = |bounds: Bounds<D>, is_item, number| {
                    Some((rank(&bounds)?.abs(), (is_item, number), ()))
                };
                let node = nodes[number];
                queue.extend(
                    node.items.iter().filter_map(|(bounds, id)| entry(bounds, true, id.index())),
                );
                for child in node.children.iter().filter(|child| child.count > 0) {
                    queue.extend(entry(child.bounds, false, nodes.len()));
                    nodes.push(child);
                }
            }
        })
    }

    /// Visits the items whose boxes are wanted. Every box around a wanted one must be wanted too.
    pub(crate) fn for_each(
        &self,
        is_wanted: &impl Fn(&Bounds<D>) -> bool,
        visit: &mut impl FnMut(ItemId),
    ) {
        fn descend<const D: usize>(
            node: &OrthtreeNode<D>,
            is_wanted: &impl Fn(&Bounds<D>) -> bool,
            visit: &mut impl FnMut(ItemId),
        ) {
            node.items.iter().filter(|(bounds, _)| is_wanted(bounds)).for_each(|(_, id)| visit(id));
            for child in node.children.iter().filter(|child| is_wanted(&child.bounds)) {
                descend(child, is_wanted, visit);
            }
        }
        descend(&self.root, is_wanted, visit);
    }

    fn select(&self, is_wanted: impl Fn(&Bounds<D>) -> bool) -> Vec<ItemId> {
        let mut found = Vec::new();
        self.for_each(&is_wanted, &mut |id| found.push(id));
        found.sort_unstable();
        found
    }

    /// Puts items that are in the table into the tree. If one lies outside, the tree is rebuilt
    /// with room to spare, so that this is rare.
    fn place(&mut self, items: &[Item<D>]) {
        if items.iter().all(|(bounds, _)| self.root.cell.owns(&bounds.anchor())) {
            return items.iter().for_each(|&item| self.root.insert(item, &mut self.state));
        }
        let all =
            self.items.iter().zip(0..).filter_map(|(slot, id)| Some((slot.0?, ItemId::new(id))));
        let spread = Bounds::around(all.clone().map(|(bounds, _)| bounds.anchor()));
        let middle = spread.centre();
        let reach = (0..D)
            .map(|k| (spread.max[k] - spread.min[k]).max(1e-9 * middle[k].abs()))
            .fold(1e-30, f64::max);
        self.root = OrthtreeNode::new(Bounds { min: middle, max: middle }.grown(reach));
        all.for_each(|item| self.root.insert(item, &mut self.state));
    }
}

fn searched_point<const D: usize>(point: [f64; D]) -> Bounds<D> {
    point.into_iter().for_each(|x| require::number("a point's coordinate", x));
    Bounds::between(point, point)
}
