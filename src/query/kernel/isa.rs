//! What the kernels need from an instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f64x4, mask32x4, mask32x8};

use crate::model::Quad;

/// Arithmetic on as many of the sixteen lanes as fill a register. Wider vectors would spill, and
/// could not skip the lanes that are not in use. A value is proof that the CPU has the instructions.
pub(in crate::query) trait Isa: Copy {
    type Floats: Copy;
    type Mask: Copy;
    /// How many of A's children one register pairs with B's four.
    const CHILDREN: usize;

    /// The instruction set, working on the register whose lanes start at A's child number `child`.
    fn starting_at(self, child: usize) -> Self;
    /// Writes this register's lanes to their places among the sixteen.
    fn store(self, a: Self::Floats, lanes: &mut [f32; 16]);
    /// The mask as bits, in the places of this register's lanes among the sixteen.
    fn bits(self, mask: Self::Mask) -> u32;

    fn splat(self, value: f32) -> Self::Floats;
    fn of_a(self, quad: &Quad) -> Self::Floats;
    fn of_b(self, quad: &Quad) -> Self::Floats;
    /// Puts the lanes in order of B's child and then A's, in which A's numbers load with no shuffle.
    fn by_b(self, a: Self::Floats) -> Self::Floats;
    fn of_a_by_b(self, quad: &Quad) -> Self::Floats;
    /// Undoes `by_b`.
    fn by_a(self, a: Self::Floats) -> Self::Floats;

    fn neg(self, a: Self::Floats) -> Self::Floats;
    fn abs(self, a: Self::Floats) -> Self::Floats;
    fn sqrt(self, a: Self::Floats) -> Self::Floats;
    fn approximate_recip(self, a: Self::Floats) -> Self::Floats;

    fn add(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn sub(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn div(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn min(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn max(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn copysign(self, a: Self::Floats, sign: Self::Floats) -> Self::Floats;
    fn mul_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;
    fn mul_sub(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;

    fn greater(self, a: Self::Floats, b: Self::Floats) -> Self::Mask;
    fn both(self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn select(self, mask: Self::Mask, yes: Self::Floats, no: Self::Floats) -> Self::Floats;
}

/// Implements methods of [`Isa`] that are one expression each.
macro_rules! operations {
    ($($name:ident($this:ident $(, $arg:ident: $type:ty)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($this $(, $arg: $type)*) -> $result {
            $body
        }
    )*};
}

/// Implements the methods of [`Isa`] that read the same at any width.
macro_rules! arithmetic {
    ($floats:ty) => {
        operations! {
            starting_at(self, child: usize) -> Self = Self { first: child, ..self };
            store(self, a: $floats, lanes: &mut [f32; 16]) -> () =
                a.store_slice(&mut lanes[4 * self.first..][..4 * Self::CHILDREN]);
            bits(self, mask: Self::Mask) -> u32 = (mask.to_bitmask() as u32) << (4 * self.first);
            splat(self, value: f32) -> $floats = <$floats>::splat(self.simd, value);
            of_b(self, quad: &Quad) -> $floats =
                <$floats>::block_splat(f32x4::load_array_ref(self.simd, quad));
            neg(self, a: $floats) -> $floats = -a;
            abs(self, a: $floats) -> $floats = a.abs();
            sqrt(self, a: $floats) -> $floats = a.sqrt();
            approximate_recip(self, a: $floats) -> $floats = a.approximate_recip();
            add(self, a: $floats, b: $floats) -> $floats = a + b;
            sub(self, a: $floats, b: $floats) -> $floats = a - b;
            mul(self, a: $floats, b: $floats) -> $floats = a * b;
            div(self, a: $floats, b: $floats) -> $floats = a / b;
            min(self, a: $floats, b: $floats) -> $floats = a.min(b);
            max(self, a: $floats, b: $floats) -> $floats = a.max(b);
            copysign(self, a: $floats, sign: $floats) -> $floats = a.copysign(sign);
            mul_add(self, a: $floats, b: $floats, c: $floats) -> $floats = a.mul_add(b, c);
            mul_sub(self, a: $floats, b: $floats, c: $floats) -> $floats = a.mul_sub(b, c);
            greater(self, a: $floats, b: $floats) -> Self::Mask = a.simd_gt(b);
            both(self, a: Self::Mask, b: Self::Mask) -> Self::Mask = a & b;
            select(self, mask: Self::Mask, yes: $floats, no: $floats) -> $floats = mask.select(yes, no);
        }
    };
}

/// Registers of four lanes, for SSE2 and NEON.
#[derive(Clone, Copy)]
pub(in crate::query) struct FourLanes<S> {
    simd: S,
    first: usize,
}

impl<S> FourLanes<S> {
    pub fn new(simd: S) -> Self {
        Self { simd, first: 0 }
    }
}

impl<S: Simd> Isa for FourLanes<S> {
    type Floats = f32x4<S>;
    type Mask = mask32x4<S>;
    const CHILDREN: usize = 1;

    arithmetic!(f32x4<S>);
    operations! {
        of_a(self, quad: &Quad) -> f32x4<S> = self.splat(quad[self.first % 4]);
        by_b(self, a: f32x4<S>) -> f32x4<S> = a;
        of_a_by_b(self, quad: &Quad) -> f32x4<S> = self.of_a(quad);
        by_a(self, a: f32x4<S>) -> f32x4<S> = a;
    }
}

/// Registers of eight lanes, for AVX2.
#[derive(Clone, Copy)]
pub(in crate::query) struct EightLanes<S> {
    simd: S,
    first: usize,
}

impl<S: Simd> EightLanes<S> {
    pub fn new(simd: S) -> Self {
        Self { simd, first: 0 }
    }

    #[inline(always)]
    fn shuffled(self, a: f32x8<S>, [i, j, k, l, m, n, o, p]: [usize; 8]) -> f32x8<S> {
        let v = a.to_array();
        f32x8::load_array(self.simd, [v[i], v[j], v[k], v[l], v[m], v[n], v[o], v[p]])
    }
}

impl<S: Simd> Isa for EightLanes<S> {
    type Floats = f32x8<S>;
    type Mask = mask32x8<S>;
    const CHILDREN: usize = 2;

    arithmetic!(f32x8<S>);
    operations! {
        of_a(self, quad: &Quad) -> f32x8<S> =
            self.shuffled(self.of_a_by_b(quad), [0, 0, 0, 0, 5, 5, 5, 5]);
        by_b(self, a: f32x8<S>) -> f32x8<S> = self.shuffled(a, [0, 4, 1, 5, 2, 6, 3, 7]);
        by_a(self, a: f32x8<S>) -> f32x8<S> = self.shuffled(a, [0, 2, 4, 6, 1, 3, 5, 7]);
    }

    #[inline(always)]
    fn of_a_by_b(self, quad: &Quad) -> f32x8<S> {
        let (low, high) = (quad[self.first & 2].to_bits(), quad[(self.first & 2) + 1].to_bits());
        f64x4::splat(self.simd, f64::from_bits(u64::from(high) << 32 | u64::from(low))).bitcast()
    }
}
