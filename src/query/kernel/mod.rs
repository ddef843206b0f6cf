//! Lower bounds on the distances of sixteen pairs at once, in `f32`.
//!
//! Every bound is the gap between two sets along some direction. The directions are only guesses,
//! so rounding in choosing them can weaken a bound but not break it. A negative bound is how deep
//! the sets overlap along the direction, which still serves to order the search.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod boxes;
mod isa;
mod lanes;
mod slide;
mod sweep;
mod triangles;
mod vectors;

#[cfg(target_arch = "x86_64")]
pub(super) use avx512::Avx512;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
pub(super) use isa::{EightLanes, FourLanes, Isa};
use lanes::Lanes;
pub(super) use sweep::{AccelerationBound, RelativeMotion};
use vectors::{Basis, Vectors};

use crate::model::{Node, Quad};

/// B's frame as seen from A's, in a unit that keeps every coordinate within about 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RelativePose {
    pub columns: [[f32; 3]; 3],
    pub translation: [f32; 3],
    /// Each hierarchy's own unit in the common one.
    pub scale_a: f32,
    pub scale_b: f32,
}

impl RelativePose {
    #[inline(always)]
    fn rotation<S: Isa>(&self, simd: S) -> Basis<S> {
        let [x, y, z] = &self.columns;
        Basis([Vectors::splat(simd, x), Vectors::splat(simd, y), Vectors::splat(simd, z)])
    }

    #[inline(always)]
    fn place_a<S: Isa>(&self, simd: S, points: &[Quad; 3]) -> Vectors<S> {
        Vectors::of_a(simd, points) * self.scale_a
    }

    #[inline(always)]
    fn place_b<S: Isa>(&self, simd: S, points: &[Quad; 3]) -> Vectors<S> {
        let turned = self.rotation(simd).compose(Vectors::of_b(simd, points));
        Vectors::splat(simd, &self.translation).advanced(turned, Lanes::splat(simd, self.scale_b))
    }
}

/// The children of one node: their boxes, and their hulls' vertices if they have few.
#[derive(Clone, Copy)]
pub(super) struct NodeView<'a> {
    pub node: &'a Node,
    pub rows: &'a [[Quad; 3]],
}

/// Sixteen pairs to bound.
pub(super) struct Batch<'a> {
    pub frame: &'a RelativePose,
    pub a: NodeView<'a>,
    pub b: NodeView<'a>,
    /// A bit for each lane that matters.
    pub lanes: u32,
    /// Pairs whose bound is above this are of no interest.
    pub cutoff: f32,
}

/// The lanes still in question, and their bounds.
pub(super) struct Survivors<Bounds> {
    pub lanes: u32,
    pub bounds: Bounds,
}

/// The survivors among the lanes of one register.
pub(super) type LaneSurvivors<S> = Survivors<Lanes<S>>;

impl Survivors<[f32; 16]> {
    /// The least bound of some lanes, which may be ones that did not survive.
    #[inline(always)]
    pub fn least_of<T: Simd>(&self, simd: T, lanes: u32) -> f32 {
        mask32x16::from_bitmask(simd, lanes.into())
            .select(f32x16::load_array(simd, self.bounds), f32x16::splat(simd, f32::INFINITY))
            .reduce_min()
    }
}

impl Batch<'_> {
    /// Runs `kernel`, which must be inlined by force, on each register's worth of lanes in use.
    #[inline(always)]
    pub fn by_register<S: Isa>(
        &self,
        isa: S,
        kernel: impl Fn(&Self, S) -> LaneSurvivors<S>,
    ) -> Survivors<[f32; 16]> {
        let (mut all, mut waiting) = (Survivors { lanes: 0, bounds: [0.0; 16] }, self.lanes);
        loop {
            let first = (waiting.trailing_zeros() as usize / 4) & (4 - S::CHILDREN);
            let lanes = waiting & ((1 << (4 * S::CHILDREN)) - 1) << (4 * first);
            let found = kernel(&Self { lanes, ..*self }, isa.starting_at(first));
            all.lanes |= found.lanes;
            found.bounds.store(&mut all.bounds);
            waiting ^= lanes;
            if S::CHILDREN == 4 || waiting == 0 {
                return all;
            }
        }
    }

    /// Asks for the first of the hulls' vertices, which then arrive while the boxes are compared.
    #[inline(always)]
    pub fn prefetch_hulls(&self) {
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code, reason = "the standard library has no safe prefetch")]
        for line in 0..8 {
            let (rows, line) = (if line < 4 { self.a.rows } else { self.b.rows }, line % 4);
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 CPU has SSE, and a prefetch of any address is only a hint.
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(rows.as_ptr().cast::<i8>().wrapping_add(64 * line))
            }
        }
    }

    #[inline(always)]
    fn keep<S: Isa>(&self, bounds: Lanes<S>) -> LaneSurvivors<S> {
        Survivors { lanes: self.lanes & !bounds.exceeds(self.cutoff).bits(), bounds }
    }

    /// The gaps between the hulls along `direction`, times its length.
    #[inline(always)]
    fn hull_gaps<S: Isa>(&self, simd: S, direction: Vectors<S>) -> Lanes<S> {
        let toward_a = self.frame.rotation(simd).resolve(direction) * -1.0;
        let Vectors([x, y, z]) = direction;
        let toward_b = Vectors([x.by_b(), y.by_b(), z.by_b()]);
        let reach_a = support::<S, true>(simd, self.a.rows, toward_b).by_a();
        let reach_b = support::<S, false>(simd, self.b.rows, toward_a);
        let between = Vectors::splat(simd, &self.frame.translation).dot(direction);
        reach_b.mul_add(-self.frame.scale_b, reach_a.mul_add(-self.frame.scale_a, between))
    }

    #[inline(always)]
    fn has_hulls(&self) -> bool {
        !self.a.rows.is_empty() && !self.b.rows.is_empty()
    }
}

/// How far each hull reaches along `direction`. For A's hulls, the lanes are in order of B's
/// children.
#[inline(always)]
fn support<S: Isa, const IS_A: bool>(
    simd: S,
    rows: &[[Quad; 3]],
    direction: Vectors<S>,
) -> Lanes<S> {
    #[inline(always)]
    fn reach<S: Isa>(simd: S, is_a: bool, row: &[Quad; 3], direction: Vectors<S>) -> Lanes<S> {
        if is_a { Vectors::of_a_by_b(simd, row) } else { Vectors::of_b(simd, row) }.dot(direction)
    }
    let mut farthest = reach(simd, IS_A, &rows[rows.len() - 1], direction);
    for [first, second] in rows.as_chunks().0 {
        farthest = farthest
            .max(reach(simd, IS_A, first, direction).max(reach(simd, IS_A, second, direction)));
    }
    farthest
}
