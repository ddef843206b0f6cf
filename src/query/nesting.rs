//! One model inside another's material, where their surfaces do not meet.

use super::pair::{Pair, Witness};
use crate::geom::{Bounds, BoxTree, OrientedBox, Point, Windings, triangle};
use crate::mesh::FaceId;
use crate::model::{Model, Slot};

/// A vertex of one model that is in the other's material, in A's frame.
pub(super) struct Nested {
    /// 0 if A is the inner one, 1 if B is.
    pub inner: usize,
    pub point: Point,
    face: FaceId,
}

impl Pair<'_> {
    /// A vertex of one model in the other's material. The surfaces must be known to be apart.
    /// `is_solid` says which models have an inside.
    #[inline]
    pub fn find_nested(&self, is_solid: [bool; 2], windings: &mut Windings) -> Option<Nested> {
        if !self.may_be_within(0.0) {
            return None;
        }
        let b_in_a = || island_within(self.b, self.a, |p| self.b_in_a.apply(p), windings);
        if let Some((point, face)) = is_solid[0].then(b_in_a).flatten() {
            return Some(Nested { inner: 1, point: self.b_in_a.apply(&point), face });
        }
        let a_in_b = || island_within(self.a, self.b, |p| self.b_in_a.undo(p), windings);
        is_solid[1].then(a_in_b).flatten().map(|(point, face)| Nested { inner: 0, point, face })
    }

    /// The shared point, with its own face and the outer model's nearest.
    pub fn witness_of(&self, nested: &Nested) -> Witness {
        let faces = match nested.inner {
            0 => [nested.face, self.b.nearest_to(&self.b_in_a.undo(&nested.point)).1],
            _ => [self.a.nearest_to(&nested.point).1, nested.face],
        };
        Witness::new(faces, [nested.point; 2])
    }
}

/// The box of a solid that may hold islands of another model. Points are in that inner model's frame.
pub(super) struct OuterBox<F> {
    bounds: OrientedBox,
    to_outer: F,
    /// A point this near the box counts as in it.
    slack: f64,
}

impl<F: Fn(&Point) -> Point> OuterBox<F> {
    pub fn new(outer: &Model, to_outer: F, slack: f64) -> Self {
        Self { bounds: outer.tree.box_of(Slot::ROOT), to_outer, slack }
    }

    /// Whether the ball of `radius` about `p` reaches the box.
    pub fn meets(&self, p: &Point, radius: f64) -> bool {
        self.bounds.distance_to(&(self.to_outer)(p)) <= radius + self.slack
    }

    /// The first island that `is_inside` the solid. `anchors` has each island's first landmark.
    /// That test casts a ray, which costs as much as a whole query, so an island is spared it if
    /// any of its `landmarks` is outside the box.
    pub fn find_island<L: Iterator<Item = Point>>(
        &self,
        anchors: &BoxTree,
        landmarks: impl Fn(u32) -> L,
        mut is_inside: impl FnMut(u32) -> bool,
    ) -> Option<u32> {
        anchors.find(
            |near: &Bounds| self.meets(&near.centre(), near.diagonal() / 2.0),
            |island| landmarks(island).all(|p| self.meets(&p, 0.0)) && is_inside(island),
        )
    }
}

/// A vertex of `inner`, and its face, that `to_outer` takes into the material of `outer`.
fn island_within(
    inner: &Model,
    outer: &Model,
    to_outer: impl Fn(&Point) -> Point,
    windings: &mut Windings,
) -> Option<(Point, FaceId)> {
    if outer.mesh().solid().is_empty() {
        return None;
    }
    let at = |vertex: u32| inner.mesh().positions()[vertex as usize];
    let outer_box = OuterBox::new(outer, &to_outer, outer.rounding_at(&Point::origin()));
    if inner.shape.is_cloud() {
        let (mut found, mut limit) = (None, 1.0);
        let may_hold = |slot| {
            Some(inner.tree.box_of(slot))
                .filter(|it| outer_box.meets(&it.centre, it.half.norm()))
                .map(|_| 0.0)
        };
        // One such point lowers the limit, which ends the visit.
        inner.visit(Slot::ROOT, &may_hold, &mut limit, &mut |face| {
            found = outer.encloses(&to_outer(&at(face.0)), windings).then_some((at(face.0), face));
            if found.is_some() { 0.0 } else { 1.0 }
        });
        return found;
    }
    let landmarks = |island: u32| inner.islands[island as usize].landmarks.into_iter().map(at);
    let is_inside = |island: u32| {
        outer.encloses(&to_outer(&at(inner.islands[island as usize].landmarks[0])), windings)
    };
    let found = outer_box.find_island(&inner.island_tree, landmarks, is_inside)?;
    let island = &inner.islands[found as usize];
    Some((at(island.landmarks[0]), island.face))
}

impl Pair<'_> {
    /// The side (0 for A) of a model that is inside a round primitive without reaching its surface.
    /// The two models must be known to meet.
    pub fn inside_round(&self, witness: &Witness) -> Option<usize> {
        (0..2).find(|&inner| self.is_inside_round(inner, witness))
    }

    fn is_inside_round(&self, inner: usize, witness: &Witness) -> bool {
        let (model, outer) = if inner == 0 { (self.a, self.b) } else { (self.b, self.a) };
        if !outer.shape.is_round() || outer.shape.is_cloud() {
            return false;
        }
        let [from, to, _] = outer.mesh().corners(FaceId(0));
        let height_in_a = |p: &Point| {
            let p = if inner == 0 { self.b_in_a.undo(p) } else { *p };
            let from_axis = || (p - triangle::closest_on_segment(&p, &from, &to)).norm();
            let outside = outer.shape.cylinder().map(|cylinder| cylinder.signed_distance(&p));
            outside.unwrap_or_else(|| from_axis() - outer.shape.margin())
                + model.shape.margin()
                + self.rounding
        };
        // This is how far the inner model stands out of the outer, at a point of its own mesh.
        let height = |p: &Point| height_in_a(&if inner == 0 { *p } else { self.b_in_a.apply(p) });
        if height_in_a(&witness.points[inner]) >= 0.0 {
            return false;
        } else if let Some(cylinder) = model.shape.cylinder() {
            return cylinder.greatest(height) < 0.0;
        }
        let may_meet_surface = |slot| {
            let bounds = model.tree.box_of(slot);
            let (centre, radius) = (height(&bounds.centre), bounds.half.norm() + self.rounding);
            (centre + radius >= 0.0
                && centre - radius <= 2.0 * (model.shape.margin() + self.rounding))
                .then_some(0.0)
        };
        let meets_surface = |face| {
            let faces = if inner == 0 { [face, FaceId(0)] } else { [FaceId(0), face] };
            model.mesh().corners(face).iter().any(|p| height(p) >= 0.0)
                && self.measure(faces, &self.corners(faces)).distance <= self.reach_for(0.0)
        };
        // One such face lowers the limit, which ends the visit.
        let mut limit = 1.0;
        model.visit(Slot::ROOT, &may_meet_surface, &mut limit, &mut |face| {
            if meets_surface(face) { 0.0 } else { 1.0 }
        });
        limit > 0.0
    }
}
