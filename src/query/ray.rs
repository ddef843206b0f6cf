//! Where a ray first meets a model's surface.

use super::Query;
use crate::geom::{Point, Rigid, Vector, require, triangle};
use crate::mesh::FaceId;
use crate::model::{Model, Posed, Slot};

/// Where a ray first meets a model's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceHit {
    /// The distance from the ray's origin, whatever the length of the ray's direction.
    pub distance: f64,
    /// The point that is hit, in the world's frame.
    pub point: Point,
    /// The face that `point` is on.
    pub face: FaceId,
}

impl Query {
    /// The first point of the model's surface along a ray, from outside or inside. A ray whose
    /// direction is zero meets nothing. Every face counts, even an inner wall. For many rays, a
    /// [`PointModel`](crate::PointModel) is quicker.
    #[track_caller]
    pub fn cast_ray<'a>(
        &mut self,
        model: impl Into<Posed<'a>>,
        origin: &Point,
        direction: &Vector,
    ) -> Option<SurfaceHit> {
        require::ray(&origin.coords, direction);
        model.into().first_hit(origin, &unit_direction(origin, direction)?)
    }
}

/// The ray's unit direction. The result is None if the direction is zero or a number is not finite.
pub(crate) fn unit_direction(origin: &Point, direction: &Vector) -> Option<Vector> {
    let direction = (direction / direction.amax()).normalize();
    origin.iter().chain(&direction).all(|x| x.is_finite()).then_some(direction)
}

impl Posed<'_> {
    /// The first hit along the unit vector `direction`, in the world's frame.
    pub(crate) fn first_hit(&self, origin: &Point, direction: &Vector) -> Option<SurfaceHit> {
        let place = Rigid::new(&self.pose);
        let (distance, face) =
            self.model.first_hit(&place.undo(origin), &place.rotation.tr_mul(direction))?;
        Some(SurfaceHit { distance, point: origin + direction * distance, face })
    }
}

impl Model {
    /// The distance along the unit vector `direction`, and the face there.
    pub(crate) fn first_hit(&self, origin: &Point, direction: &Vector) -> Option<(f64, FaceId)> {
        if let Some(cylinder) = self.shape.cylinder() {
            return cylinder.ray_hit(origin, direction).map(|distance| (distance, FaceId(0)));
        } else if self.shape.has_margin() && !self.shape.is_cloud() {
            let half_length = self.mesh().bounds().max.z;
            return capsule_hit(self.shape.margin(), half_length, origin, direction, false)
                .map(|distance| (distance, FaceId(0)));
        }
        let (rounding, radius) = (4.0 * self.rounding_at(origin), self.shape.margin());
        let is_inside = radius > 0.0 && (self.nearest_to(origin).0 - origin).norm() < radius;
        let mut first = (f64::INFINITY, FaceId(0));
        let entry = |slot| self.tree.box_of(slot).ray_entry(origin, direction, rounding + radius);
        self.visit(Slot::ROOT, &entry, &mut { f64::INFINITY }, &mut |face| {
            let corners = self.mesh().corners(face);
            let hit = match self.shape.has_margin() {
                true => {
                    capsule_hit(radius, 0.0, &(origin - corners[0].coords), direction, is_inside)
                }
                false => triangle::ray_hit(&corners, origin, direction, rounding),
            };
            // A ball's surface is no wall where it is inside another.
            let is_bare = |steps: f64| {
                let p = origin + direction * steps;
                !is_inside || (self.nearest_to(&p).0 - p).norm() >= radius - 16.0 * rounding
            };
            first = hit
                .filter(|&steps| steps < first.0 && is_bare(steps))
                .map_or(first, |steps| (steps, face));
            first.0
        });
        first.0.is_finite().then_some(first)
    }
}

/// A capsule is convex, so the ray is in it from its first entry into a cap or the tube to its last
/// exit. The entry counts too, unless only `exits` are wanted.
fn capsule_hit(
    radius: f64,
    half_length: f64,
    origin: &Point,
    direction: &Vector,
    exits: bool,
) -> Option<f64> {
    let within_radius = |offset: Vector, direction: Vector| {
        let middle = -offset.dot(&direction) / direction.norm_squared();
        let spare = radius * radius - (offset + direction * middle).norm_squared();
        [-1.0, 1.0].map(|side| middle + side * (spare / direction.norm_squared()).sqrt())
    };
    let caps = [-half_length, half_length]
        .map(|z| within_radius(origin - Point::new(0.0, 0.0, z), *direction));
    let tube = within_radius(origin.xy().coords.push(0.0), direction.xy().push(0.0));
    let on_tube = tube
        .into_iter()
        .filter(|distance| (origin.z + distance * direction.z).abs() <= half_length);
    // A cap or a tube that the ray misses gives NaN, which `span` passes over.
    let (enters, leaves) = crate::geom::span(caps.into_iter().flatten().chain(on_tube));
    [enters, leaves]
        .into_iter()
        .skip(exits.into())
        .find(|distance| (0.0..f64::INFINITY).contains(distance))
}
