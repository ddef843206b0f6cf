//! Numbers in some or all of sixteen lanes. Lane `4 i + j` pairs child `i` of A's node with child `j` of B's.
//!
//! Everything here and in the kernels is inlined by force, so that it is compiled for the
//! instruction set of the search that calls it.

use std::ops::{Add, BitAnd, Mul, Neg, Sub};

use super::isa::Isa;

#[derive(Clone, Copy)]
pub(in crate::query) struct Lanes<S: Isa>(S, S::Floats);

/// Lanes, or one number for all of them.
pub(in crate::query) trait Operand<S: Isa>: Copy {
    fn floats(self, simd: S) -> S::Floats;
}

impl<S: Isa> Operand<S> for f32 {
    #[inline(always)]
    fn floats(self, simd: S) -> S::Floats {
        simd.splat(self)
    }
}

impl<S: Isa> Operand<S> for Lanes<S> {
    #[inline(always)]
    fn floats(self, _: S) -> S::Floats {
        self.1
    }
}

/// Methods that pass their operands to the [`Isa`] method of the same name.
macro_rules! forward {
    ($($name:ident($($operand:ident),*)),*) => {$(
        #[inline(always)]
        pub fn $name(self, $($operand: impl Operand<S>),*) -> Self {
            Self(self.0, self.0.$name(self.1, $($operand.floats(self.0)),*))
        }
    )*};
}

impl<S: Isa> Lanes<S> {
    forward!(abs(), sqrt(), approximate_recip(), min(other), max(other), copysign(sign));
    forward!(mul_add(factor, term), mul_sub(factor, term), by_a(), by_b());

    #[inline(always)]
    pub fn new(simd: S, floats: S::Floats) -> Self {
        Self(simd, floats)
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(simd, simd.splat(value))
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        Self(self.0, self.0.div(self.0.splat(1.0), self.1))
    }

    #[inline(always)]
    pub fn exceeds(self, other: impl Operand<S>) -> LaneMask<S> {
        LaneMask(self.0, self.0.greater(self.1, other.floats(self.0)))
    }

    #[inline(always)]
    pub fn store(self, lanes: &mut [f32; 16]) {
        self.0.store(self.1, lanes)
    }
}

macro_rules! operators {
    ($($operator:ident::$name:ident),*) => {$(
        impl<S: Isa, T: Operand<S>> $operator<T> for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: T) -> Self {
                Self(self.0, self.0.$name(self.1, other.floats(self.0)))
            }
        }
    )*};
}

operators!(Add::add, Sub::sub, Mul::mul);

impl<S: Isa> Neg for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0, self.0.neg(self.1))
    }
}

#[derive(Clone, Copy)]
pub(in crate::query) struct LaneMask<S: Isa>(S, S::Mask);

impl<S: Isa> LaneMask<S> {
    #[inline(always)]
    pub fn select(self, yes: Lanes<S>, no: Lanes<S>) -> Lanes<S> {
        Lanes(self.0, self.0.select(self.1, yes.1, no.1))
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0.bits(self.1)
    }
}

impl<S: Isa> BitAnd for LaneMask<S> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0, self.0.both(self.1, other.1))
    }
}
