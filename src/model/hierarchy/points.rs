//! A hierarchy of plain boxes over a cloud of points, built in the time that it takes to sort them.

use super::{Child, Hierarchy, Hulls, Node};
use crate::geom::{Bounds, Point};

/// Each coordinate gives this many bits to a point's place along the Z-order curve.
const BITS: u32 = 21;

/// A point's place along the curve, and its number.
type Sorted = (u64, u32);

impl Hierarchy {
    /// The `points` must all be within `bounds`, and there must be at least one.
    pub fn of_points(points: &[Point], bounds: &Bounds) -> Self {
        let cells = f64::from((1 << BITS) - 1) / bounds.size().max().max(f64::MIN_POSITIVE);
        let place = |p: &Point| {
            (0..3).fold(0, |code, k| code << 1 | spread(((p[k] - bounds.min[k]) * cells) as u64))
        };
        let mut sorted: Vec<Sorted> = points.iter().map(place).zip(0..).collect();
        sorted.sort_unstable_by_key(|&(code, _)| code);
        let centre = bounds.centre();
        let radius = points.iter().map(|p| (p - centre).norm_squared()).fold(0.0, f64::max).sqrt();
        let (nodes, hulls) =
            (Vec::with_capacity(points.len() / 2 + 2), Vec::with_capacity(points.len() / 2 + 2));
        let mut hierarchy = Self { centre, radius, nodes, hulls, vertices: Vec::new() };
        hierarchy.add_node(points, &[&sorted]);
        hierarchy
    }

    /// Adds a node with a child for each of up to four `sets`, and gives the box around them all.
    fn add_node(&mut self, points: &[Point], sets: &[&[Sorted]]) -> Bounds {
        let (number, unit) = (self.nodes.len(), 1.0 / self.radius.max(f64::MIN_POSITIVE));
        let axes = [0, 1, 2].map(|axis| [0, 1, 2].map(|k| [f32::from(k == axis); 4]));
        self.nodes.push(Node {
            children: [Child(Child::FACE); 4],
            centre: Default::default(),
            axes,
            half: Default::default(),
        });
        self.hulls.push(Hulls {
            first: 0,
            rows: 0,
            lanes: (1 << sets.len()) - 1,
            is_all_faces: false,
        });
        let mut all = Bounds::EMPTY;
        for (lane, &set) in sets.iter().enumerate() {
            let (child, bounds) = match *set {
                [(_, point)] => (Child::FACE | point, Bounds::around([points[point as usize]])),
                _ => {
                    let (quarters, count) = quarters(set);
                    (self.nodes.len() as u32, self.add_node(points, &quarters[..count]))
                }
            };
            let (node, centre, half) =
                (&mut self.nodes[number], bounds.centre() - self.centre, bounds.size() / 2.0);
            node.children[lane] = Child(child);
            for k in 0..3 {
                // Unused lanes repeat the last child, so that they hold no stray numbers.
                node.centre[k][lane..].fill((centre[k] * unit) as f32);
                node.half[k][lane..].fill((half[k] * unit) as f32);
            }
            all = all.union(&bounds);
        }
        all
    }
}

/// Cuts two or more points into up to four sets, and gives their number too. The largest set is cut each time.
fn quarters(set: &[Sorted]) -> ([&[Sorted]; 4], usize) {
    let (mut sets, count) = ([set, &[], &[], &[]], set.len().min(4));
    for new in 1..count {
        let largest = (0..new).max_by_key(|&it| sets[it].len()).unwrap_or(0);
        let (own, first) = (sets[largest], sets[largest][0].0);
        // A cut where the curve makes its longest jump leaves two compact sets.
        let middle = match (first ^ own[own.len() - 1].0).checked_ilog2() {
            Some(bit) => own.partition_point(|(code, _)| (code ^ first) >> bit == 0),
            None => own.len() / 2,
        };
        (sets[largest], sets[new]) = own.split_at(middle);
    }
    (sets, count)
}

/// Puts two zeros after each of a coordinate's bits.
fn spread(bits: u64) -> u64 {
    let steps = [
        (32, 0x1f_0000_0000_ffff),
        (16, 0x1f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    steps.into_iter().fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}
