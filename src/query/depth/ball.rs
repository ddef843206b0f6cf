//! A ball in the overlap, which rules out far more moves than two small faces do.
//!
//! If a point is `r` inside A and `s` inside B, the two still overlap after any move shorter than `r + s`.

use super::configuration_space::{Collision, ConfigurationSpace};
use crate::geom::polygon::area_vector;
use crate::geom::{Point, Vector};

/// The gradient ascent toward the deepest point of the overlap takes this many steps.
const CLIMBING_STEPS: usize = 8;

impl ConfigurationSpace<'_> {
    /// The radius of a ball about `shift` that has no free move. The search for it starts with steps of `step`.
    pub fn blocked_radius(&mut self, shift: &Vector, collision: Collision, step: f64) -> f64 {
        let corners = match collision {
            Collision::Nested(point) => return self.climb(point, Vector::zeros(), shift, step),
            Collision::Faces(faces) => self.eroded.corners(faces),
        };
        let [a, b] = corners.map(|face| area_vector(&face).try_normalize(0.0).unwrap_or_default());
        let radius = self.climb(self.eroded.closest(&corners, shift)[0], -a - b, shift, step);
        // Flush faces may meet by a hair in one place, while a whole component is buried in another.
        let is_small = radius <= self.eroded.thickness;
        let buried = is_small.then(|| self.eroded.nested_point(shift, self.windings)).flatten();
        buried.map_or(radius, |point| self.climb(point, Vector::zeros(), shift, step).max(radius))
    }

    /// The radius that an ascent from `point` reaches. With no `uphill` to go by, it takes the gradient.
    fn climb(
        &mut self,
        mut point: Point,
        mut uphill: Vector,
        shift: &Vector,
        mut step: f64,
    ) -> f64 {
        let mut radius = 0.0;
        if uphill == Vector::zeros() {
            (radius, uphill) = self.summed_depth(&point, shift);
        }
        for _ in 0..CLIMBING_STEPS {
            let Some(way) = uphill.try_normalize(0.0) else { break };
            let next = point + way * step;
            let (depth, slope) = self.summed_depth(&next, shift);
            if depth > radius {
                (point, radius, uphill, step) = (next, depth, slope, 1.5 * step);
            } else {
                // Over a ridge, the mean of the two slopes runs along it.
                (uphill, step) = ((uphill + slope * 0.5) / 1.5, 0.4 * step);
            }
        }
        radius - self.eroded.thickness - 2.0 * self.eroded.skin
    }

    /// The sum of how far `point` is inside each, and its gradient.
    fn summed_depth(&mut self, point: &Point, shift: &Vector) -> (f64, Vector) {
        let place = self.eroded.place_of_b(shift);
        let ((in_a, slope_a), (in_b, slope_b)) =
            (self.depth_in(0, point), self.depth_in(1, &place.undo(point)));
        (in_a + in_b, slope_a + place.rotation * slope_b)
    }

    /// How far `point` is inside one model, and the gradient of that, both in the model's frame.
    fn depth_in(&mut self, side: usize, point: &Point) -> (f64, Vector) {
        let model = self.eroded.model(side);
        let away = point - model.nearest_to(point).0;
        let is_inside = self.eroded.is_solid[side] && model.encloses(point, self.windings);
        let sign = if is_inside { 1.0 } else { -1.0 };
        (
            sign * away.norm() + model.shape.margin(),
            away.try_normalize(0.0).unwrap_or_default() * sign,
        )
    }
}
