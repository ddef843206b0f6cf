//! Vectors and rotations, one in each lane.

use std::ops::{Add, Mul, Sub};

use super::isa::Isa;
use super::lanes::{LaneMask, Lanes, Operand};
use crate::model::Quad;

#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Isa>(pub [Lanes<S>; 3]);

impl<S: Isa> Vectors<S> {
    #[inline(always)]
    pub fn of_a(simd: S, [x, y, z]: &[Quad; 3]) -> Self {
        Self::new(simd, [simd.of_a(x), simd.of_a(y), simd.of_a(z)])
    }

    #[inline(always)]
    pub fn of_b(simd: S, [x, y, z]: &[Quad; 3]) -> Self {
        Self::new(simd, [simd.of_b(x), simd.of_b(y), simd.of_b(z)])
    }

    #[inline(always)]
    pub fn of_a_by_b(simd: S, [x, y, z]: &[Quad; 3]) -> Self {
        Self::new(simd, [simd.of_a_by_b(x), simd.of_a_by_b(y), simd.of_a_by_b(z)])
    }

    #[inline(always)]
    fn new(simd: S, [x, y, z]: [S::Floats; 3]) -> Self {
        Self([Lanes::new(simd, x), Lanes::new(simd, y), Lanes::new(simd, z)])
    }

    #[inline(always)]
    pub fn splat(simd: S, &[x, y, z]: &[f32; 3]) -> Self {
        Self([Lanes::splat(simd, x), Lanes::splat(simd, y), Lanes::splat(simd, z)])
    }

    #[inline(always)]
    pub fn dot(self, Self([u, v, w]): Self) -> Lanes<S> {
        let [x, y, z] = self.0;
        z.mul_add(w, y.mul_add(v, x * u))
    }

    #[inline(always)]
    pub fn cross(self, Self([u, v, w]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([y.mul_sub(w, z * v), z.mul_sub(u, x * w), x.mul_sub(v, y * u)])
    }

    /// `self + along * steps`.
    #[inline(always)]
    pub fn advanced(self, Self([u, v, w]): Self, steps: Lanes<S>) -> Self {
        let [x, y, z] = self.0;
        Self([u.mul_add(steps, x), v.mul_add(steps, y), w.mul_add(steps, z)])
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        let [x, y, z] = self.0;
        Self([x.abs(), y.abs(), z.abs()])
    }

    /// The nearest point of the box with these half lengths.
    #[inline(always)]
    pub fn clamped(self, Self([u, v, w]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([x.min(u).max(-u), y.min(v).max(-v), z.min(w).max(-w)])
    }

    /// One over the vector's length. The floor keeps a vanishing vector short rather than making it
    /// NaN.
    #[inline(always)]
    pub fn inverse_length(self) -> Lanes<S> {
        (self.dot(self) + 1e-30).sqrt().recip()
    }

    #[inline(always)]
    pub fn select(mask: LaneMask<S>, Self([x, y, z]): Self, Self([u, v, w]): Self) -> Self {
        Self([mask.select(x, u), mask.select(y, v), mask.select(z, w)])
    }
}

impl<S: Isa> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([u, v, w]): Self) -> Self {
        Self([self.0[0] + u, self.0[1] + v, self.0[2] + w])
    }
}

impl<S: Isa> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([u, v, w]): Self) -> Self {
        Self([self.0[0] - u, self.0[1] - v, self.0[2] - w])
    }
}

impl<S: Isa, T: Operand<S>> Mul<T> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// Three axes, which are the columns of a rotation.
#[derive(Clone, Copy)]
pub(super) struct Basis<S: Isa>(pub [Vectors<S>; 3]);

impl<S: Isa> Basis<S> {
    /// The vector with these coordinates.
    #[inline(always)]
    pub fn compose(self, Vectors([x, y, z]): Vectors<S>) -> Vectors<S> {
        (self.0[0] * x).advanced(self.0[1], y).advanced(self.0[2], z)
    }

    /// The coordinates of `vector`.
    #[inline(always)]
    pub fn resolve(self, vector: Vectors<S>) -> Vectors<S> {
        Vectors([self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector)])
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }
}
