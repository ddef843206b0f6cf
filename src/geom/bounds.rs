//! Axis-aligned boxes in any dimension.

use std::array::from_fn;

use nalgebra::{Matrix3, Point, Rotation3, SVector, Vector3};

use super::tolerance::MAX_COORDINATE;

/// Why two corners make no box.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("a box cannot run from {min} to {max}: its ends must be numbers, the lower first")]
#[non_exhaustive]
pub struct BadBounds {
    /// The lower end along the axis at fault.
    pub min: f64,
    /// The upper end.
    pub max: f64,
}

/// A closed axis-aligned box. It may be flat, a point, or infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds<const D: usize = 3> {
    pub(crate) min: Point<f64, D>,
    pub(crate) max: Point<f64, D>,
}

impl<const D: usize> Bounds<D> {
    /// The box around no points, whose `min` is above its `max`.
    pub(crate) const EMPTY: Self = Self::between([f64::INFINITY; D], [f64::NEG_INFINITY; D]);

    /// The box between two corners.
    pub fn new(min: [f64; D], max: [f64; D]) -> Result<Self, BadBounds> {
        let is_bad = |&k: &usize| min[k].is_nan() || max[k].is_nan() || min[k] > max[k];
        (0..D)
            .find(is_bad)
            .map_or(Ok(Self::between(min, max)), |k| Err(BadBounds { min: min[k], max: max[k] }))
    }

    /// The box that is only this point.
    pub fn point(at: [f64; D]) -> Result<Self, BadBounds> {
        Self::new(at, at)
    }

    /// The corner with the least coordinates.
    pub fn min(&self) -> [f64; D] {
        self.min.coords.data.0[0]
    }

    /// The corner with the greatest coordinates.
    pub fn max(&self) -> [f64; D] {
        self.max.coords.data.0[0]
    }

    /// Whether the boxes share a point. Touching counts.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..D).fold(true, |all, k| {
            all & (self.min[k] <= other.max[k]) & (other.min[k] <= self.max[k])
        })
    }

    /// The length of the shortest way from one box to the other.
    pub fn distance(&self, other: &Self) -> f64 {
        let gap = |k: usize| (self.min[k] - other.max[k]).max(other.min[k] - self.max[k]).max(0.0);
        (0..D).map(|k| gap(k) * gap(k)).sum::<f64>().sqrt()
    }

    /// The box between two corners, which are not checked.
    #[inline(always)]
    pub(crate) const fn between(min: [f64; D], max: [f64; D]) -> Self {
        let (min, max) = (nalgebra::ArrayStorage([min]), nalgebra::ArrayStorage([max]));
        Self {
            min: Point { coords: SVector::from_array_storage(min) },
            max: Point { coords: SVector::from_array_storage(max) },
        }
    }

    pub(crate) fn around(points: impl IntoIterator<Item = Point<f64, D>>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, p| bounds.union(&Self { min: p, max: p }))
    }

    #[inline]
    pub(crate) fn union(&self, other: &Self) -> Self {
        // Plain comparisons compile to one instruction; `f64::min` also has to handle NaN.
        Self::between(
            from_fn(|k| if other.min[k] < self.min[k] { other.min[k] } else { self.min[k] }),
            from_fn(|k| if other.max[k] > self.max[k] { other.max[k] } else { self.max[k] }),
        )
    }

    #[inline]
    pub(crate) fn grown(&self, margin: f64) -> Self {
        Self::between(from_fn(|k| self.min[k] - margin), from_fn(|k| self.max[k] + margin))
    }

    /// The box with its upper ends moved out by `gap`, and its lower ends as they are.
    #[inline(always)]
    pub(crate) fn stretched(&self, gap: f64) -> Self {
        Self::between(self.min(), from_fn(|k| self.max[k] + gap))
    }

    /// The middle of the box.
    #[inline]
    pub fn centre(&self) -> Point<f64, D> {
        from_fn(|k| 0.5 * (self.min[k] + self.max[k])).into()
    }

    /// The centre of the box, kept finite where the box is infinite.
    #[inline]
    pub(crate) fn anchor(&self) -> Point<f64, D> {
        let finite = |x: f64| x.clamp(-MAX_COORDINATE, MAX_COORDINATE);
        from_fn(|k| 0.5 * (finite(self.min[k]) + finite(self.max[k]))).into()
    }

    /// The lengths of the box's sides.
    pub fn size(&self) -> SVector<f64, D> {
        self.max - self.min
    }

    pub(crate) fn diagonal(&self) -> f64 {
        self.size().norm()
    }

    pub(crate) fn largest_coordinate(&self) -> f64 {
        self.min.coords.amax().max(self.max.coords.amax())
    }

    pub(crate) fn holds(&self, p: &Point<f64, D>) -> bool {
        self.overlaps(&Self { min: *p, max: *p })
    }

    /// Whether `p` is in the box as a cell of a grid, which has its lower sides but not its upper ones.
    #[inline]
    pub(crate) fn owns(&self, p: &Point<f64, D>) -> bool {
        (0..D).fold(true, |all, k| all & (self.min[k] <= p[k]) & (p[k] < self.max[k]))
    }

    /// How many steps of `direction` lead from `origin` into the box.
    pub(crate) fn ray_entry(
        &self,
        origin: &Point<f64, D>,
        direction: &SVector<f64, D>,
    ) -> Option<f64> {
        let (mut enters, mut leaves) = (0.0f64, f64::INFINITY);
        for k in 0..D {
            if direction[k] != 0.0 {
                let [a, b] = [self.min[k], self.max[k]].map(|end| (end - origin[k]) / direction[k]);
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            } else if !(self.min[k]..=self.max[k]).contains(&origin[k]) {
                return None;
            }
        }
        (enters <= leaves * (1.0 + 4.0 * f64::EPSILON)).then_some(enters)
    }
}

impl Bounds {
    /// The rotation that gives a three-quarter view of the box's broadest side, with x to the right
    /// and z toward the eye.
    pub(crate) fn viewpoint(&self) -> Matrix3<f64> {
        let (size, up) = (self.size(), self.size().imin());
        let right = if size[(up + 1) % 3] >= size[(up + 2) % 3] { up + 1 } else { up + 2 };
        let (up, right) = (Vector3::ith(up, 1.0), Vector3::ith(right % 3, 1.0));
        let lying = Matrix3::from_columns(&[right, up.cross(&right), up]).transpose();
        Rotation3::new(Vector3::x() * -0.85) * Rotation3::new(Vector3::z() * 0.45) * lying
    }
}
