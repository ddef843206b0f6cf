//! Seeded sets of moving boxes, and the ways of finding their overlapping pairs.

use crate::geom::{Bounds, Point, Vector};
use crate::random::Random;
use crate::scene::{ItemId, Orthtree};
use crate::suggest::names;

/// A pass over moving boxes or bodies takes this many frames.
pub(super) const FRAMES: usize = 10;
/// The volume of space for each box. Sides are from 0.5 to 1.5, so a box overlaps about one other.
const VOLUME_PER_BOX: f64 = 8.0;
/// The farthest that a box moves along an axis in a frame.
const SPEED: f64 = 0.1;
const BOXES_A_CLUSTER: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BoxLayout {
    Uniform,
    /// The boxes are in clusters that are dense in the middle, in a cube of 27 times the volume.
    Clustered,
}

names!(BoxLayout, "layout", { Uniform => "uniform", Clustered => "clustered" });

/// A box that moves in a straight line.
pub(super) struct MovingBox {
    start: Point,
    velocity: Vector,
    half: Vector,
}

impl MovingBox {
    pub fn scatter(count: usize, layout: BoxLayout, random: &mut Random) -> Vec<Self> {
        let reach = |boxes: usize| (VOLUME_PER_BOX * boxes as f64).cbrt() / 2.0;
        let clusters = count.div_ceil(BOXES_A_CLUSTER);
        let middles: Vec<Vector> =
            (0..clusters).map(|_| random.in_cube() * 3.0 * reach(count)).collect();
        let moving_box = |_| {
            let start = match layout {
                BoxLayout::Uniform => random.in_cube() * reach(count),
                BoxLayout::Clustered => {
                    let bell: Vector = (0..3).map(|_| random.in_cube()).sum();
                    middles[random.below(clusters)] + bell * reach(count / clusters) / 3.0
                }
            };
            let velocity = random.in_cube() * SPEED;
            Self { start: start.into(), velocity, half: random.in_cube().map(|x| 0.5 + 0.25 * x) }
        };
        (0..count).map(moving_box).collect()
    }

    pub fn centre(&self, frame: usize) -> Point {
        self.start + self.velocity * frame as f64
    }

    pub fn bounds(&self, frame: usize) -> Bounds {
        Bounds { min: self.centre(frame) - self.half, max: self.centre(frame) + self.half }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BroadPhase {
    Octree,
    /// The tree divides x and y, and z is checked afterwards.
    Quadtree,
    Parry,
    AllPairs,
}

names!(BroadPhase, "broad phase", {
    Octree => "octree",
    Quadtree => "quadtree",
    Parry => "parry",
    AllPairs => "all-pairs",
});

/// Takes every box's new place, and gives the overlapping pairs, each with its lower number first.
pub(super) type PairUpdate = Box<dyn FnMut(&[(ItemId, Bounds)]) -> Vec<[ItemId; 2]>>;

impl BroadPhase {
    pub fn start(self, boxes: &[(ItemId, Bounds)]) -> PairUpdate {
        match self {
            Self::Octree => {
                let mut tree = tree_of(boxes);
                Box::new(move |boxes| {
                    tree.move_items(boxes);
                    tree.overlapping_pairs()
                })
            }
            Self::Quadtree => {
                let mut tree = tree_of(&projected_to_xy(boxes));
                Box::new(move |boxes| {
                    tree.move_items(&projected_to_xy(boxes));
                    let pairs = tree.overlapping_pairs().into_iter();
                    pairs
                        .filter(|[a, b]| boxes[a.index()].1.overlaps(&boxes[b.index()].1))
                        .collect()
                })
            }
            Self::Parry => Box::new(super::baseline::parry_broad_phase(boxes)),
            Self::AllPairs => Box::new(|boxes| {
                let mut pairs = Vec::new();
                for (at, (id, bounds)) in boxes.iter().enumerate() {
                    let met = boxes[..at].iter().filter(|(_, other)| bounds.overlaps(other));
                    pairs.extend(met.map(|(other, _)| [*other, *id]));
                }
                pairs
            }),
        }
    }
}

fn tree_of<const D: usize>(boxes: &[(ItemId, Bounds<D>)]) -> Orthtree<D> {
    let mut tree = Orthtree::default();
    boxes.iter().for_each(|&(_, bounds)| _ = tree.insert(bounds));
    tree
}

fn projected_to_xy(boxes: &[(ItemId, Bounds)]) -> Vec<(ItemId, Bounds<2>)> {
    let flat = |[x, y, _]: [f64; 3]| [x, y];
    boxes
        .iter()
        .map(|&(id, bounds)| (id, Bounds::between(flat(bounds.min()), flat(bounds.max()))))
        .collect()
}
