//! A convex set around the whole of a model, or around a part of its surface.

use super::{Model, Quad, Slot};
use crate::geom::tolerance::BOUND_ROUNDING;
use crate::geom::{
    Cylinder, OrientedBox, Point, Support, SupportTable, Triangle, Vector, farthest,
};

enum Form<'a> {
    Table(&'a SupportTable),
    Cylinder(Cylinder),
    Face(Triangle),
    /// The vertices in this lane of some rows.
    Rows(&'a [[Quad; 3]], usize),
    Box(OrientedBox),
}

pub(crate) struct ConvexBound<'a> {
    model: &'a Model,
    slot: Slot,
    form: Form<'a>,
    /// The part lies within this distance of the points that `support` gives.
    pub margin: f64,
}

impl Model {
    /// A convex set around the faces below `slot`. That of the root holds the model's material too.
    pub(crate) fn convex_bound(&self, slot: Slot) -> ConvexBound<'_> {
        let rows = self.tree.rows(self.tree.hulls(slot.node()));
        let form = match (
            self.shape.cylinder(),
            self.hull().filter(|_| slot == Slot::ROOT),
            self.tree.child(slot).face(),
        ) {
            (Some(cylinder), ..) => Form::Cylinder(cylinder),
            (_, Some(hull), _) => Form::Table(&hull.table),
            (.., Some(face)) => Form::Face(self.mesh.corners(face)),
            _ if !rows.is_empty() => Form::Rows(rows, slot.lane()),
            _ => Form::Box(self.tree.box_of(slot)),
        };
        let is_rounded = matches!(form, Form::Rows(..) | Form::Box(_));
        let rounding =
            if is_rounded { 3.0 * f64::from(BOUND_ROUNDING) * self.tree.radius } else { 0.0 };
        ConvexBound { model: self, slot, form, margin: self.shape.margin() + rounding }
    }
}

impl<'a> ConvexBound<'a> {
    /// The size of the part, if it has smaller parts. A face and a primitive have none, as they are exact.
    pub fn size_to_split(&self) -> Option<f64> {
        let node = self.model.tree.node(self.slot.node());
        let size = node.half.iter().map(|half| half[self.slot.lane()]).sum::<f32>();
        let is_leaf =
            self.model.shape.is_primitive() || self.model.tree.child(self.slot).face().is_some();
        (!is_leaf).then(|| f64::from(size) * self.model.tree.radius)
    }

    pub fn parts(&self) -> impl Iterator<Item = Self> + use<'a> {
        let model = self.model;
        let slots = model
            .tree
            .child(self.slot)
            .node()
            .into_iter()
            .flat_map(|node| model.tree.slots_of(node));
        slots.map(|slot| model.convex_bound(slot))
    }

    /// A box around the part, but for its margin, and how far rounding may have left the part outside that.
    pub fn outer_box(&self) -> (OrientedBox, f64) {
        (
            self.model.tree.box_of(self.slot),
            3.0 * f64::from(BOUND_ROUNDING) * self.model.tree.radius,
        )
    }

    pub fn is_whole(&self) -> bool {
        self.slot == Slot::ROOT
    }

    /// A point that is farthest along `direction`, which must be of unit length.
    #[inline]
    pub fn farthest(&self, direction: &Vector) -> Point {
        match &self.form {
            Form::Table(table) => table.support(direction).0,
            Form::Cylinder(cylinder) => cylinder.support(direction).0,
            Form::Face(corners) => corners[farthest(corners, direction)],
            Form::Rows(rows, lane) => {
                // No height is under -1, so these bits sort as the heights do. The margin allows for their rounding.
                let (lane, [x, y, z]) = (lane % 4, direction.cast::<f32>().into());
                let key = |(number, [xs, ys, zs]): (usize, &[Quad; 3])| {
                    u64::from((xs[lane] * x + ys[lane] * y + zs[lane] * z + 2.0).to_bits()) << 32
                        | number as u64
                };
                let best = rows.iter().enumerate().map(key).fold(0, u64::max) as u32;
                let vertex = Vector::from(rows[best as usize].map(|quad| f64::from(quad[lane])));
                self.model.tree.centre + vertex * self.model.tree.radius
            }
            Form::Box(OrientedBox { centre, axes, half }) => (0..3).fold(*centre, |corner, k| {
                corner + axes[k] * half[k].copysign(axes[k].dot(direction))
            }),
        }
    }
}
