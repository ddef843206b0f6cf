//! The one source of randomness: portable, seeded and splittable.

use std::f64::consts::TAU;

use nalgebra::{Quaternion, UnitQuaternion};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::geom::Vector;

/// The seed that is used where none is given.
pub const DEFAULT_SEED: u64 = 1;

/// A seeded generator that gives the same numbers on every platform and in every release.
///
/// Everything derives from the raw output of Xoshiro256++, because `rand`'s range sampling has
/// changed between versions.
#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// A generator that starts from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A number in `0.0..1.0`.
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// An integer in `0..count`, or 0 if `count` is 0.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// The seed of an independent stream, which has this `index` among those that `seed` names.
    pub(crate) fn derive_seed(seed: u64, index: u64) -> u64 {
        Self::new(Self::new(seed).bits() ^ index).bits()
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.uniform()
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// A point of the cube from -1 to 1.
    pub(crate) fn in_cube(&mut self) -> Vector {
        Vector::from_fn(|_, _| self.between(-1.0, 1.0))
    }

    pub(crate) fn direction(&mut self) -> Vector {
        self.rotation() * Vector::z()
    }

    /// A uniformly distributed rotation (Shoemake's method).
    pub(crate) fn rotation(&mut self) -> UnitQuaternion<f64> {
        let share = self.uniform();
        let (near, far) = ((1.0 - share).sqrt(), share.sqrt());
        let (sin_a, cos_a) = (TAU * self.uniform()).sin_cos();
        let (sin_b, cos_b) = (TAU * self.uniform()).sin_cos();
        UnitQuaternion::new_normalize(Quaternion::new(
            near * sin_a,
            near * cos_a,
            far * sin_b,
            far * cos_b,
        ))
    }
}
