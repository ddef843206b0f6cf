//! Second moments: how a set of faces is spread in space.

use std::iter::Sum;
use std::ops::{Add, Sub};

use nalgebra::Matrix3;

use crate::geom::{Point, Triangle, Vector, frame};

/// Sums over the corners of some faces, which add up when sets are joined.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    pub faces: f64,
    first: Vector,
    /// `squares` sums xx, yy and zz, and `products` sums yz, zx and xy.
    squares: Vector,
    products: Vector,
}

impl Moments {
    /// The moments of one face. Moments that are added together must share their `origin` and
    /// `unit`.
    pub fn of(corners: &Triangle, origin: &Point, unit: f64) -> Self {
        let third = |p: &Point| {
            let v = (p - origin) * unit;
            let products = Vector::new(v.y * v.z, v.z * v.x, v.x * v.y);
            Self {
                faces: 0.0,
                first: v / 3.0,
                squares: v.component_mul(&v) / 3.0,
                products: products / 3.0,
            }
        };
        Self { faces: 1.0, ..corners.iter().map(third).sum() }
    }

    pub fn mean(&self) -> Vector {
        self.first * self.faces.recip()
    }

    /// The variances along the axes, and the covariances in the order of `products`.
    #[inline]
    fn covariance(&self) -> [Vector; 2] {
        let (share, m) = (self.faces.recip(), self.mean());
        [
            self.squares * share - m.component_mul(&m),
            self.products * share - Vector::new(m.y * m.z, m.z * m.x, m.x * m.y),
        ]
    }

    /// The approximate principal axes, the longest first.
    pub fn axes(&self) -> [Vector; 3] {
        let [v, c] = self.covariance();
        let matrix = Matrix3::new(v.x, c.z, c.y, c.z, v.y, c.x, c.y, c.x, v.z);
        let longest = dominant(matrix);
        let across = Matrix3::identity() - longest * longest.transpose();
        frame(&longest, &longest.cross(&dominant(across * matrix * across)))
    }

    /// How likely a search is to open the set, up to a factor: the area of its ellipsoid, with
    /// more for being long or thick.
    #[inline]
    pub fn opening_cost(&self) -> f64 {
        let [v, c] = self.covariance();
        let length_sq = v.sum();
        let area_sq = v.y * v.z + v.z * v.x + v.x * v.y - c.norm_squared();
        let volume_sq = v.product() + 2.0 * c.product() - v.dot(&c.component_mul(&c));
        let thickness_sq = volume_sq / (area_sq + 1e-9 * length_sq * length_sq + f64::MIN_POSITIVE);
        area_sq.max(0.0).sqrt() + 0.2 * length_sq + (thickness_sq * length_sq).max(0.0).sqrt()
    }
}

/// Squaring a symmetric matrix again and again leaves only its principal axis.
fn dominant(mut matrix: Matrix3<f64>) -> Vector {
    for _ in 0..4 {
        matrix *= matrix.trace().abs().max(1e-100).recip();
        matrix *= matrix;
    }
    let axis = matrix.column(matrix.diagonal().imax()).try_normalize(0.0);
    axis.filter(|axis| axis.norm_squared().is_finite()).unwrap_or(Vector::x())
}

impl Add for Moments {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            faces: self.faces + other.faces,
            first: self.first + other.first,
            squares: self.squares + other.squares,
            products: self.products + other.products,
        }
    }
}

impl Sub for Moments {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self {
            faces: self.faces - other.faces,
            first: self.first - other.first,
            squares: self.squares - other.squares,
            products: self.products - other.products,
        }
    }
}

impl Sum for Moments {
    fn sum<I: Iterator<Item = Self>>(spreads: I) -> Self {
        spreads.fold(Self::default(), Self::add)
    }
}
