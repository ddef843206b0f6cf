//! Bounds for a peg that spins in a bore, or a ball in a socket.
//!
//! There every face passes close to many others, and planes must separate each such pair. But a
//! turn keeps a point's distance from its axis and from its pivot. So two subtrees whose ranges of
//! either distance do not overlap stay apart until the pivots drift, however far they turn.

use super::pair_motion::PairMotion;
use crate::geom::{Point, Rigid, Vector, triangle};
use crate::mesh::FaceId;
use crate::model::{Model, Slot};

/// The least and the greatest distance from the axis, and then from the pivot.
type Ranges = [[f64; 2]; 2];

#[derive(Clone, Debug, Default)]
pub(super) struct RadialRanges {
    /// The ranges of each model's slots.
    ranges: [Vec<Ranges>; 2],
    /// The gap that two ranges need at the start, and how fast that need grows, for each kind of
    /// distance.
    needs: [[f64; 2]; 2],
}

impl RadialRanges {
    /// Measures every face's ranges. Returns false if neither model turns.
    #[inline(never)]
    pub fn measure(&mut self, pair_motion: &PairMotion) -> bool {
        let [a, b] = &pair_motion.models;
        let faster = if a.spin.norm() > b.spin.norm() { a.spin } else { b.spin };
        let Some(axis) = faster.try_normalize(1e-100) else { return false };
        let mut wobble = 0.0;
        for ((moving, pivot), ranges) in
            pair_motion.models.iter().zip(&pair_motion.pivots).zip(&mut self.ranges)
        {
            let own_axis = Rigid::new(&moving.start).rotation.tr_mul(&axis);
            fill(ranges, moving.model, pivot, &own_axis);
            wobble += moving.spin.cross(&axis).norm() * ranges[Slot::ROOT.0 as usize][1][1];
        }
        let (room, velocity) = (pair_motion.reach + pair_motion.fine_gap, b.velocity - a.velocity);
        self.needs = [
            [room + axis.cross(&pair_motion.between).norm(), axis.cross(&velocity).norm() + wobble],
            [room + pair_motion.between.norm(), velocity.norm()],
        ];
        true
    }

    /// A time until which two subtrees stay apart, from the start. It may be negative.
    #[inline]
    pub fn time_apart(&self, slots: [Slot; 2]) -> f64 {
        let [a, b] = [0, 1].map(|side| self.ranges[side][slots[side].0 as usize]);
        let by = |kind: usize| {
            let ([low_a, high_a], [low_b, high_b], [room, growth]) =
                (a[kind], b[kind], self.needs[kind]);
            ((low_a - high_b).max(low_b - high_a) - room) / (growth + f64::MIN_POSITIVE)
        };
        by(0).max(by(1))
    }
}

fn fill(ranges: &mut Vec<Ranges>, model: &Model, pivot: &Point, axis: &Vector) {
    let tree = &model.tree;
    let joined =
        |a: Ranges, b: Ranges| [0, 1].map(|k| [a[k][0].min(b[k][0]), a[k][1].max(b[k][1])]);
    let nothing = [[f64::INFINITY, 0.0]; 2];
    ranges.clear();
    ranges.resize(tree.slot_count(), nothing);
    // A node is stored before those below it.
    for slot in (0..tree.slot_count() as u32 / 4).rev().flat_map(|node| tree.slots_of(node)) {
        let below = tree.child(slot).node().into_iter().flat_map(|node| tree.slots_of(node));
        ranges[slot.0 as usize] = match tree.child(slot).face() {
            Some(face) => ranges_of(model, face, pivot, axis),
            None => below.map(|slot| ranges[slot.0 as usize]).fold(nothing, joined),
        };
    }
}

fn ranges_of(model: &Model, face: FaceId, pivot: &Point, axis: &Vector) -> Ranges {
    let arms = model.mesh().corners(face).map(|corner| corner - pivot);
    // A cylinder's face is its axis.
    let radius = model.shape.cylinder().map_or(0.0, |cylinder| cylinder.radius);
    [arms.map(|arm| arm - axis * arm.dot(axis)), arms].map(|arms| {
        let nearest = triangle::closest_to_point(&arms.map(Point::from), &Point::origin());
        let farthest_sq = arms.iter().map(Vector::norm_squared).fold(0.0, f64::max);
        [nearest.coords.norm() - radius, farthest_sq.sqrt() + radius]
    })
}
