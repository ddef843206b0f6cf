//! Planes, and heights above them.

use super::polygon::sides;
use super::{Bounds, Point, Triangle, Vector};

/// A plane given by a point on it, so that heights stay accurate far from the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    /// The unit vector toward the side where heights are positive.
    pub normal: Vector,
    pub through: Point,
}

impl Plane {
    /// The plane that a counter-clockwise triangle looks out of, or None if the triangle has no area.
    pub fn of(a: &Point, b: &Point, c: &Point) -> Option<Self> {
        let normal = super::predicates::normal(a, b, c).try_normalize(0.0)?;
        Some(Self { normal, through: *a })
    }

    #[inline]
    pub fn height(&self, p: &Point) -> f64 {
        self.normal.dot(&(p - self.through))
    }

    #[inline]
    pub fn lowest(&self, [a, b, c]: &Triangle) -> f64 {
        self.height(a).min(self.height(b)).min(self.height(c))
    }

    #[inline]
    pub fn lowest_of_box(&self, bounds: &Bounds) -> f64 {
        let (low, high) = (bounds.min - self.through, bounds.max - self.through);
        (0..3).map(|k| (self.normal[k] * low[k]).min(self.normal[k] * high[k])).sum()
    }

    /// The plane that stands upright on this one along a line in it, and looks to the right of that line.
    pub fn upright_along(&self, from: &Point, to: &Point) -> Option<Self> {
        Some(Self { normal: (to - from).cross(&self.normal).try_normalize(0.0)?, through: *from })
    }

    /// The planes that stand upright on this one along the sides of a counter-clockwise triangle. They look
    /// outward.
    pub fn upright_around(self, corners: &Triangle) -> impl Iterator<Item = Self> {
        sides(corners).filter_map(move |(from, to)| self.upright_along(&from, &to))
    }

    /// The plane with this unit normal that touches the hull of `points`, and has it behind.
    pub fn supporting(normal: Vector, points: &[Point]) -> Self {
        Self { normal, through: points[super::farthest(points, &normal)] }
    }

    pub fn raised(&self, by: f64) -> Self {
        Self { normal: self.normal, through: self.through + self.normal * by }
    }

    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, through: self.through }
    }
}
