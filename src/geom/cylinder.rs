//! An exact, solid cylinder about the z axis, centred on the origin.

use std::f64::consts::TAU;

use super::gjk::{self, Limits};
use super::simplex::Simplex;
use super::{Bounds, Plane, Point, Rigid, Support, Triangle, Vector, polygon, triangle};

/// Halving a segment this often narrows it to the last bit of an `f64`.
const MOST_HALVINGS: usize = 54;
/// A convex measure has only a few peaks around a rim, and so many samples tell them apart.
const RIM_SAMPLES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cylinder {
    pub radius: f64,
    pub half_length: f64,
}

impl Support for Cylinder {
    #[inline]
    fn support(&self, direction: &Vector) -> (Point, Option<u32>) {
        let across = direction.xy().try_normalize(0.0).unwrap_or_default() * self.radius;
        (Point::new(across.x, across.y, self.half_length.copysign(direction.z)), None)
    }
}

impl Cylinder {
    pub fn bounds(&self) -> Bounds {
        let max = Point::new(self.radius, self.radius, self.half_length);
        Bounds { min: -max, max }
    }

    /// The corners of a prism that encloses the cylinder.
    pub fn prism(&self, sides: usize) -> Vec<Point> {
        let step = TAU / sides as f64;
        let wider = Self { radius: self.radius / (step / 2.0).cos(), ..*self };
        (0..sides).flat_map(|k| [-1.0, 1.0].map(|end| wider.on_rim(end, step * k as f64))).collect()
    }

    fn on_rim(&self, end: f64, angle: f64) -> Point {
        Point::new(self.radius * angle.cos(), self.radius * angle.sin(), end * self.half_length)
    }

    /// The point of the solid cylinder that is nearest to `p`.
    #[inline]
    pub fn clamp(&self, p: &Point) -> Point {
        let from_axis = p.coords.xy().norm();
        let shrink = if from_axis > self.radius { self.radius / from_axis } else { 1.0 };
        Point::new(p.x * shrink, p.y * shrink, p.z.clamp(-self.half_length, self.half_length))
    }

    /// The distance from `p` to the cylinder's surface, which is negative inside.
    pub fn signed_distance(&self, p: &Point) -> f64 {
        let (out, up) = (p.coords.xy().norm() - self.radius, p.z.abs() - self.half_length);
        out.max(0.0).hypot(up.max(0.0)) + out.max(up).min(0.0)
    }

    pub fn nearest_on_surface(&self, p: &Point) -> Point {
        let (out, up) = (p.coords.xy().norm() - self.radius, p.z.abs() - self.half_length);
        match () {
            _ if out.max(up) >= 0.0 => self.clamp(p),
            _ if up > out => Point::new(p.x, p.y, self.half_length.copysign(p.z)),
            _ => {
                let outward = p.coords.xy().try_normalize(0.0).unwrap_or(nalgebra::Vector2::x());
                (outward * self.radius).push(p.z).into()
            }
        }
    }

    /// The closest points of the cylinder and of a triangle. They are equal if the two overlap.
    pub fn closest_points(&self, corners @ [a, b, c]: &Triangle) -> [Point; 2] {
        let on_edges = polygon::sides(corners).map(|(from, to)| self.closest_on_edge(&from, &to));
        let on_face = Plane::of(a, b, c).and_then(|plane| {
            // Where a whole line or disc of the cylinder is nearest to the plane, any point of it will do.
            // If that point is not over the triangle and another is, an edge passes between them.
            let [low, high] = [-plane.normal, plane.normal].map(|way| self.support(&way).0);
            let (below, above) = (plane.height(&low), plane.height(&high));
            let share = (-below / (above - below + f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            triangle::foot(corners, &(low + (high - low) * share))
        });
        let pairs = on_edges.chain(on_face).map(|p| [self.clamp(&p), p]);
        let gap_sq = |[p, q]: &[Point; 2]| (p - q).norm_squared();
        pairs.min_by(|u, v| gap_sq(u).total_cmp(&gap_sq(v))).unwrap_or([*a; 2])
    }

    /// The closest points of this cylinder and of `other`, which `place` puts in this one's frame.
    pub fn closest_to_other(&self, other: &Self, place: &Rigid, precision: f64) -> [Point; 2] {
        let (mut simplex, limits) =
            (Simplex::default(), Limits { far: f64::INFINITY, near: 0.0, precision });
        let found =
            gjk::separation((self, other), place, &place.translation, &mut simplex, &limits);
        let [p, q] = simplex.points();
        [p, if found.upper <= precision { p } else { q }]
    }

    /// The distance is convex along the edge, so this seeks where its slope changes sign.
    fn closest_on_edge(&self, from: &Point, to: &Point) -> Point {
        let along = to - from;
        let probe = |share: f64| {
            let p = from + along * share;
            (share, (p - self.clamp(&p)).dot(&along))
        };
        let (mut low, mut high) = (probe(0.0), probe(1.0));
        if low.1 >= 0.0 || high.1 <= 0.0 {
            return if low.1 >= 0.0 { *from } else { *to };
        }
        // The secant is quick where the slope is smooth, and halving is sure where it is not.
        for step in 0..2 * MOST_HALVINGS {
            let lean = if step % 2 == 0 { low.1 / (low.1 - high.1) } else { 0.5 };
            let next = probe(low.0 + (high.0 - low.0) * lean);
            if next.1 == 0.0 || high.0 - low.0 <= f64::EPSILON {
                return from + along * next.0;
            }
            *(if next.1 < 0.0 { &mut low } else { &mut high }) = next;
        }
        from + along * low.0
    }

    /// The greatest value of `measure` on the cylinder. The measure must be convex, so that it peaks on a
    /// rim.
    pub fn greatest(&self, measure: impl Fn(&Point) -> f64) -> f64 {
        let spacing = TAU / RIM_SAMPLES as f64;
        let climb = |end: f64, mut angle: f64| {
            let at = |angle: f64| measure(&self.on_rim(end, angle));
            let is_peak = at(angle) >= at(angle - spacing).max(at(angle + spacing));
            for halvings in (1..MOST_HALVINGS as i32 / 2).take_while(|_| is_peak) {
                let step = spacing * 0.5f64.powi(halvings);
                let higher = |best, next| if at(next) > at(best) { next } else { best };
                angle = [angle - step, angle + step].into_iter().fold(angle, higher);
            }
            at(angle)
        };
        let starts =
            (0..RIM_SAMPLES).flat_map(|k| [-1.0, 1.0].map(|end| (end, spacing * k as f64)));
        starts.map(|(end, angle)| climb(end, angle)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// How far along the unit vector `direction` a ray meets the cylinder's surface.
    pub fn ray_hit(&self, origin: &Point, direction: &Vector) -> Option<f64> {
        const WHOLE_LINE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        let (offset, across) = (origin.coords.xy(), direction.xy());
        let in_tube = if across.norm_squared() == 0.0 {
            (offset.norm() <= self.radius).then_some(WHOLE_LINE)
        } else {
            let middle = -offset.dot(&across) / across.norm_squared();
            let spare = self.radius.powi(2) - (offset + across * middle).norm_squared();
            let half = (spare / across.norm_squared()).sqrt();
            (spare >= 0.0).then_some([middle - half, middle + half])
        }?;
        let in_slab = if direction.z == 0.0 {
            (origin.z.abs() <= self.half_length).then_some(WHOLE_LINE)
        } else {
            let exit = self.half_length.copysign(direction.z);
            Some([-exit, exit].map(|z| (z - origin.z) / direction.z))
        }?;
        let (enters, leaves) = (in_tube[0].max(in_slab[0]), in_tube[1].min(in_slab[1]));
        [enters, leaves].into_iter().find(|&distance| enters <= leaves && distance >= 0.0)
    }
}
