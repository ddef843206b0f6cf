//! Two posed models, seen from the first one's frame.

use crate::geom::tolerance::CONTACT_ROUNDING;
use crate::geom::{Point, Rigid, Triangle, Vector, triangle};
use crate::mesh::FaceId;
use crate::model::{Model, Posed};

pub(super) struct Pair<'a> {
    pub a: &'a Model,
    pub b: &'a Model,
    pub a_in_world: Rigid,
    pub b_in_a: Rigid,
    /// Lengths that differ by no more than this cannot be told apart.
    pub rounding: f64,
    /// How far apart the meshes are when the shapes touch.
    pub margins: f64,
}

/// The nearest points of two faces, in A's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Witness {
    pub faces: [FaceId; 2],
    pub points: [Point; 2],
    pub distance: f64,
    /// Whether the distance was measured between just the features that the points are on.
    pub is_settled: bool,
}

impl Witness {
    pub fn new(faces: [FaceId; 2], points: [Point; 2]) -> Self {
        Self { faces, points, distance: (points[1] - points[0]).norm(), is_settled: false }
    }

    /// The unit vector from A to B, unless the points coincide.
    pub fn heading(&self) -> Option<Vector> {
        (self.distance > 0.0).then(|| (self.points[1] - self.points[0]) / self.distance)
    }
}

impl<'a> Pair<'a> {
    #[inline]
    pub fn new(a: Posed<'a>, b: Posed<'a>) -> Self {
        let (a_in_world, b_in_world) = (Rigid::new(&a.pose), Rigid::new(&b.pose));
        let b_in_a = a_in_world.view_of(&b_in_world);
        let moved = a_in_world.translation.amax().max(b_in_world.translation.amax());
        let largest = a.model.largest_coordinate.max(b.model.largest_coordinate).max(moved);
        let (rounding, margins) =
            (CONTACT_ROUNDING * largest, a.model.shape.margin() + b.model.shape.margin());
        Self { a: a.model, b: b.model, a_in_world, b_in_a, rounding, margins }
    }

    #[inline]
    pub fn between_centres(&self) -> Vector {
        self.b_in_a.apply(&self.b.tree.centre) - self.a.tree.centre
    }

    /// Whether the bounding spheres leave room for the meshes to be within `reach`.
    #[inline]
    pub fn may_be_within(&self, reach: f64) -> bool {
        let limit =
            (self.a.tree.radius + self.b.tree.radius + reach + self.rounding) * (1.0 + 1e-12);
        self.between_centres().norm_squared() <= limit * limit
    }

    /// The distance between the meshes at which the shapes count as `gap` apart.
    #[inline]
    pub fn reach_for(&self, gap: f64) -> f64 {
        gap + self.margins + self.rounding
    }

    /// The distance between the shapes when the meshes are `distance` apart.
    pub fn gap_at(&self, distance: f64) -> f64 {
        if distance <= self.reach_for(0.0) { 0.0 } else { distance - self.margins }
    }

    #[inline]
    pub fn has_cylinder(&self) -> bool {
        self.a.shape.cylinder().is_some() || self.b.shape.cylinder().is_some()
    }

    /// Two triangles that are as far apart as `faces`. A cylinder has no corners, so with one they
    /// are just the closest points.
    #[inline]
    pub fn corners(&self, faces: [FaceId; 2]) -> [Triangle; 2] {
        if self.has_cylinder() {
            return self.closest_to_cylinder(faces).map(|p| [p; 3]);
        }
        self.face_corners(faces)
    }

    fn closest_to_cylinder(&self, faces: [FaceId; 2]) -> [Point; 2] {
        let [a, b] = self.face_corners(faces);
        match (self.a.shape.cylinder(), self.b.shape.cylinder()) {
            (Some(a), Some(b)) => a.closest_to_other(&b, &self.b_in_a, self.rounding),
            (Some(a), None) => a.closest_points(&b),
            (None, Some(b)) => {
                let [on_b, on_a] = b.closest_points(&a.map(|p| self.b_in_a.undo(&p)));
                [on_a, on_b].map(|p| self.b_in_a.apply(&p))
            }
            (None, None) => triangle::closest_points(&a, &b),
        }
    }

    /// The corners of two faces, in A's frame. They come in the order of their vertex numbers, so
    /// that faces which share a corner or an edge compute the same digits for it.
    #[inline]
    pub fn face_corners(&self, [face_a, face_b]: [FaceId; 2]) -> [Triangle; 2] {
        let of = |model: &Model, face| {
            sorted_vertices(model, face).map(|v| model.mesh().positions()[v as usize])
        };
        [of(self.a, face_a), of(self.b, face_b).map(|p| self.b_in_a.apply(&p))]
    }

    pub fn measure(&self, faces: [FaceId; 2], [a, b]: &[Triangle; 2]) -> Witness {
        let nearest = Witness::new(faces, triangle::closest_points(a, b));
        let is_apart =
            nearest.heading().is_some_and(|heading| gap_along(&heading, a, b) > self.rounding);
        let crossing = if is_apart { None } else { triangle::piercing(a, b) };
        crossing.map_or(nearest, |point| Witness::new(faces, [point; 2]))
    }

    /// The points of the shapes themselves, margins included, in the world.
    pub fn surface_points(&self, witness: &Witness) -> [Point; 2] {
        let ([on_a, on_b], heading) = (witness.points, witness.heading().unwrap_or_default());
        let points = if self.gap_at(witness.distance) > 0.0 {
            [on_a + heading * self.a.shape.margin(), on_b - heading * self.b.shape.margin()]
        } else if self.margins > 0.0 {
            [on_a + (on_b - on_a) * (self.a.shape.margin() / self.margins); 2]
        } else {
            [on_a; 2]
        };
        points.map(|p| self.a_in_world.apply(&p))
    }
}

#[inline]
pub(super) fn sorted_vertices(model: &Model, face: FaceId) -> [u32; 3] {
    let [a, b, c] = model.mesh().vertices_of(face);
    [a.min(b).min(c), a.min(b).max(a.max(b).min(c)), a.max(b).max(c)]
}

/// A lower bound on the distance between two triangles, from any unit vector.
#[inline]
pub(super) fn gap_along(heading: &Vector, a: &Triangle, b: &Triangle) -> f64 {
    let [[a0, a1, a2], [b0, b1, b2]] =
        [a, b].map(|corners| corners.map(|p| heading.dot(&(p - a[0]))));
    b0.min(b1).min(b2) - a0.max(a1).max(a2)
}
