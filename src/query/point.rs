//! Queries of one model by a point, in the model's own frame.

use crate::geom::{FaceIndex, Point, Vector, Windings, triangle};
use crate::mesh::FaceId;
use crate::model::{Model, Slot};

impl FaceIndex for Model {
    fn along_x(&self, p: &Point, mut visit: impl FnMut(u32)) {
        let rounding = self.rounding_at(p);
        let entry = |slot| self.tree.box_of(slot).ray_entry(p, &Vector::x(), rounding);
        self.visit(Slot::ROOT, &entry, &mut { f64::INFINITY }, &mut |face| {
            visit(face.0);
            f64::INFINITY
        });
    }
}

impl Model {
    /// The point of the mesh nearest to `p`, and its face.
    pub(crate) fn nearest_to(&self, p: &Point) -> (Point, FaceId) {
        if let Some(cylinder) = self.shape.cylinder() {
            return (cylinder.nearest_on_surface(p), FaceId(0));
        }
        let rounding = self.rounding_at(p);
        let mut nearest = (f64::INFINITY, *p, FaceId(0));
        let bound = |slot| Some(self.tree.box_of(slot).distance_to(p) - rounding);
        self.visit(Slot::ROOT, &bound, &mut { f64::INFINITY }, &mut |face| {
            let point = triangle::closest_to_point(&self.mesh().corners(face), p);
            if (point - p).norm() < nearest.0 {
                nearest = ((point - p).norm(), point, face);
            }
            nearest.0
        });
        (nearest.1, nearest.2)
    }

    /// A face that `p` is on, up to the rounding of a blend of its corners.
    pub(super) fn face_at(&self, p: &Point) -> Option<FaceId> {
        let (reach, mut found) = (4.0 * self.rounding_at(p), None);
        let bound = |slot| (self.tree.box_of(slot).distance_to(p) <= reach).then_some(0.0);
        self.visit(Slot::ROOT, &bound, &mut { 1.0 }, &mut |face| {
            let nearest = triangle::closest_to_point(&self.mesh().corners(face), p);
            found = ((nearest - p).norm() <= reach).then_some(face);
            if found.is_some() { 0.0 } else { 1.0 }
        });
        found
    }

    /// Whether `p`, which is not on the mesh, is in its material.
    pub(crate) fn encloses(&self, p: &Point, windings: &mut Windings) -> bool {
        if let Some(cylinder) = self.shape.cylinder() {
            return cylinder.signed_distance(p) < 0.0;
        }
        let is_held = (!self.shape.has_margin())
            .then(|| self.leaves.hold(self.mesh(), &self.tree, Slot::ROOT, p));
        is_held.flatten().unwrap_or_else(|| self.mesh().encloses(p, self, windings))
    }

    pub(super) fn rounding_at(&self, p: &Point) -> f64 {
        crate::geom::tolerance::CONTACT_ROUNDING * self.largest_coordinate.max(p.coords.amax())
    }

    /// Visits the faces whose subtrees have a `bound` below `limit`, the lowest first. Each visit
    /// returns the new limit.
    pub(super) fn visit(
        &self,
        slot: Slot,
        bound: &impl Fn(Slot) -> Option<f64>,
        limit: &mut f64,
        on_face: &mut impl FnMut(FaceId) -> f64,
    ) {
        let child = self.tree.child(slot);
        if let Some(face) = child.face() {
            *limit = on_face(face);
        }
        let Some(node) = child.node() else { return };
        let mut order = [(f64::INFINITY, Slot::ROOT); 4];
        for (place, slot) in order.iter_mut().zip(self.tree.slots_of(node)) {
            *place = (bound(slot).unwrap_or(f64::INFINITY), slot);
        }
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (least, slot) in order {
            if least < *limit {
                self.visit(slot, bound, limit, on_face);
            }
        }
    }
}
