//! A tree of axis-aligned boxes with eight children a node, built by the surface area heuristic.
//!
//! It is in a frame in which the faces lie within the cube from -1 to 1. Its boxes are `f32`, and only rule faces out.

use std::hint::select_unpredictable;

use super::flat::{FlatTriangles, greatest, least};
use crate::geom::tolerance::{BOUND_ROUNDING, CONTACT_ROUNDING};
use crate::geom::{Bounds, Point, Triangle};
use crate::workers::checkpoint;

/// A node has up to this many children, and a leaf as many faces.
pub(super) const WIDTH: usize = 8;
/// A cut is chosen among this many places.
const BINS: usize = 16;
/// Below this depth, sets are cut in the middle. That leaves 100 million faces at most nine more levels.
const DEEPEST_CHOICE: usize = 11;
/// A search has fewer than a node's children waiting at each level.
const MOST_WAITING: usize = (DEEPEST_CHOICE + 10) * (WIDTH - 1) + 1;
const LEAF: u32 = 1 << 31;

#[derive(Clone, Debug, Default)]
#[repr(align(32))]
pub(super) struct WideNode {
    /// The lowest and the highest coordinate of each child, along each axis.
    pub sides: [[[f32; WIDTH]; 2]; 3],
    children: [u32; WIDTH],
    /// A bit for each child that there is.
    present: u32,
}

#[derive(Clone, Debug)]
#[repr(align(32))]
pub(super) struct WideLeaf {
    pub flat: FlatTriangles<WIDTH>,
    pub faces: [u32; WIDTH],
    /// A bit for each face that there is.
    pub present: u32,
}

#[derive(Clone, Debug)]
pub(super) struct WideTree {
    nodes: Vec<WideNode>,
    pub leaves: Vec<WideLeaf>,
    centre: Point,
    /// The frame's unit is a power of two, so that scaling rounds nothing.
    pub unit: f64,
    /// How far rounding may move a point that is near the faces, in that frame.
    pub rounding: f64,
}

/// A box whose fourth coordinates are idle, so that each corner is one SIMD register.
#[derive(Clone, Copy)]
struct Extent([[f32; 4]; 2]);

#[derive(Clone, Copy)]
struct Item {
    extent: Extent,
    face: u32,
}

impl Extent {
    const EMPTY: Self = Self([[f32::INFINITY; 4], [f32::NEG_INFINITY; 4]]);

    #[inline(always)]
    fn union(mut self, other: Self) -> Self {
        for k in 0..4 {
            (self.0[0][k], self.0[1][k]) =
                (least(self.0[0][k], other.0[0][k]), greatest(self.0[1][k], other.0[1][k]));
        }
        self
    }

    fn around(items: &[Item]) -> Self {
        items.iter().fold(Self::EMPTY, |all, item| all.union(item.extent))
    }

    fn side(&self, axis: usize) -> f32 {
        self.0[1][axis] - self.0[0][axis]
    }

    fn area(&self) -> f32 {
        self.side(0) * self.side(1) + self.side(2) * (self.side(0) + self.side(1))
    }

    /// Twice the middle.
    #[inline(always)]
    fn place(&self, axis: usize) -> f32 {
        self.0[0][axis] + self.0[1][axis]
    }
}

type Set<'a> = (&'a mut [Item], Extent);

impl WideTree {
    /// There must be at least one face, and all must be within the `bounds`.
    pub fn new(count: usize, corners: impl Fn(u32) -> Triangle, bounds: &Bounds) -> Self {
        let half = bounds.size().max() / 2.0;
        let unit = if half > 0.0 { half.log2().ceil().exp2() } else { 1.0 };
        let rounding = 64.0 * CONTACT_ROUNDING * (1.0 + bounds.largest_coordinate() / unit);
        let mut tree = Self {
            nodes: Vec::new(),
            leaves: Vec::with_capacity(count / 5),
            centre: bounds.centre(),
            unit,
            rounding,
        };
        let local =
            |face: u32| corners(face).map(|p| Point::from((p - bounds.centre()) * unit.recip()));
        let padding = BOUND_ROUNDING + rounding as f32;
        let item = |face: u32| {
            let around = |p: Point| {
                Extent(
                    [-padding, padding]
                        .map(|by| [p.x as f32 + by, p.y as f32 + by, p.z as f32 + by, 0.0]),
                )
            };
            let [a, b, c] = local(face).map(around);
            Item { extent: a.union(b).union(c), face }
        };
        let mut items = Vec::from_iter((0..count as u32).map(item));
        let extent = Extent::around(&items);
        tree.add_node((&mut items, extent), 0, &local);
        tree.leaves.shrink_to_fit();
        tree
    }

    #[inline(always)]
    pub fn to_local(&self, p: &Point) -> Point {
        Point::from((p - self.centre) * self.unit.recip())
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.leaves[..])
    }

    fn add_node(&mut self, set: Set, depth: usize, corners: &impl Fn(u32) -> Triangle) -> u32 {
        checkpoint();
        let (number, mut sets) = (self.nodes.len(), Vec::with_capacity(WIDTH));
        self.nodes.push(WideNode::default());
        sets.push(set);
        while sets.len() < WIDTH {
            let size = |&at: &usize| {
                if depth < DEEPEST_CHOICE { sets[at].1.area() } else { sets[at].0.len() as f32 }
            };
            let large = (0..sets.len()).filter(|&at| sets[at].0.len() > WIDTH);
            let Some(largest) = large.max_by(|a, b| size(a).total_cmp(&size(b))) else { break };
            let halves = split(sets.swap_remove(largest), depth < DEEPEST_CHOICE);
            sets.extend(halves);
        }
        for (lane, (items, extent)) in sets.into_iter().enumerate() {
            let child = if items.len() > WIDTH {
                self.add_node((items, extent), depth + 1, corners)
            } else {
                let faces = std::array::from_fn(|k| items[k.min(items.len() - 1)].face);
                let flat = FlatTriangles::new(items.iter().map(|item| corners(item.face)));
                self.leaves.push(WideLeaf { flat, faces, present: (1 << items.len()) - 1 });
                LEAF | (self.leaves.len() - 1) as u32
            };
            let node = &mut self.nodes[number];
            (0..3).for_each(|k| {
                [node.sides[k][0][lane], node.sides[k][1][lane]] = extent.0.map(|corner| corner[k])
            });
            (node.children[lane], node.present) = (child, node.present | 1 << lane);
        }
        number as u32
    }

    /// Visits the leaves whose `keys` are at most the `limit`, roughly from the least up. Each visit gives the new limit.
    #[inline(always)]
    pub fn search(
        &self,
        mut limit: f32,
        keys: impl Fn(&WideNode) -> [f32; WIDTH],
        mut visit: impl FnMut(&WideLeaf) -> f32,
    ) {
        let (mut waiting, mut count, mut next) = ([(0.0, 0); MOST_WAITING], 0, 0);
        loop {
            if next & LEAF != 0 {
                limit = visit(&self.leaves[(next & !LEAF) as usize]);
            } else {
                let node = &self.nodes[next as usize];
                let (keys, first) = (keys(node), count);
                let mut open = node.present & lanes_where(|lane| keys[lane] <= limit);
                let [one, other] = [open, open & open.wrapping_sub(1)]
                    .map(|bits| bits.trailing_zeros() as usize % WIDTH);
                if open.is_power_of_two() {
                    next = node.children[one];
                    continue;
                } else if open.count_ones() == 2 {
                    let (near, far) =
                        select_unpredictable(keys[one] <= keys[other], (one, other), (other, one));
                    (waiting[count], count, next) =
                        ((keys[far], node.children[far]), count + 1, node.children[near]);
                    continue;
                }
                while open != 0 {
                    let (lane, mut place) = (open.trailing_zeros() as usize % WIDTH, count);
                    while place > first && waiting[place - 1].0 < keys[lane] {
                        (waiting[place], place) = (waiting[place - 1], place - 1);
                    }
                    (waiting[place], count, open) =
                        ((keys[lane], node.children[lane]), count + 1, open & (open - 1));
                }
            }
            let Some(top) = waiting[..count].iter().rposition(|entry| entry.0 <= limit) else {
                return;
            };
            (next, count) = (waiting[top].1, top);
        }
    }
}

/// A bit for each lane in which something holds.
#[inline(always)]
pub(super) fn lanes_where(holds: impl Fn(usize) -> bool) -> u32 {
    let mut bytes = [0; WIDTH];
    for (lane, byte) in bytes.iter_mut().enumerate() {
        *byte = u8::from(holds(lane));
    }
    // The product gathers the low bit of each byte in the top one.
    (u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
}

/// Cuts a set across its longest side: where that costs least if it `may_choose`, and otherwise in the middle.
fn split((items, extent): Set, may_choose: bool) -> [Set; 2] {
    let axis = (0..3).max_by(|&a, &b| extent.side(a).total_cmp(&extent.side(b))).unwrap_or(0);
    // A small set is cut so that its leaves are full.
    if let Some((count, [low, high])) = (may_choose && items.len() > 4 * WIDTH)
        .then(|| cheapest_cut(items, &extent, axis))
        .flatten()
    {
        let (below, above) = items.split_at_mut(count);
        return [(below, low), (above, high)];
    }
    // Long faces may all have one middle along the longest side.
    let spread = |axis: usize| {
        let (low, high) = items
            .iter()
            .map(|it| it.extent.place(axis))
            .fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), x| {
                (least(low, x), greatest(high, x))
            });
        high - low
    };
    let spreads = [0, 1, 2].map(spread);
    let (axis, count) = (
        (0..3).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0),
        items.len().div_ceil(2 * WIDTH) * WIDTH,
    );
    items.select_nth_unstable_by(count, |a, b| {
        a.extent.place(axis).total_cmp(&b.extent.place(axis))
    });
    <[_; 2]>::from(items.split_at_mut(count)).map(|half| {
        let extent = Extent::around(half);
        (half, extent)
    })
}

/// Sorts the items to the two sides of the cheapest cut, and gives the count below it and the two boxes. It gives
/// None if no cut costs much less than the whole.
fn cheapest_cut(items: &mut [Item], extent: &Extent, axis: usize) -> Option<(usize, [Extent; 2])> {
    let (start, scale) = (2.0 * extent.0[0][axis], BINS as f32 / (2.0 * extent.side(axis)));
    let bin_of = |item: &Item| {
        (((item.extent.place(axis) - start) * scale) as i32).clamp(0, BINS as i32 - 1) as usize
    };
    let mut bins = [(0usize, Extent::EMPTY); BINS];
    for item in &*items {
        let bin = &mut bins[bin_of(item)];
        *bin = (bin.0 + 1, bin.1.union(item.extent));
    }
    let (mut below, mut above) = (bins, bins);
    for k in 1..BINS {
        below[k] = (below[k - 1].0 + bins[k].0, below[k - 1].1.union(bins[k].1));
        above[BINS - 1 - k] = (
            above[BINS - k].0 + bins[BINS - 1 - k].0,
            above[BINS - k].1.union(bins[BINS - 1 - k].1),
        );
    }
    let cost = |(count, extent): (usize, Extent)| count as f32 * extent.area();
    let cuts = (1..BINS)
        .filter(|&k| below[k - 1].0 > 0 && above[k].0 > 0)
        .map(|k| (cost(below[k - 1]) + cost(above[k]), k));
    let (_, cut) =
        cuts.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 < 0.9 * cost(above[0]))?;
    let mut count = 0;
    for k in 0..items.len() {
        let is_below = bin_of(&items[k]) < cut;
        items.swap(k, count);
        count += usize::from(is_below);
    }
    Some((count, [below[cut - 1].1, above[cut].1]))
}
