//! AVX-512 as every CPU since Skylake has it. `fearless_simd` asks for the later extensions of Ice
//! Lake, and would give the older servers half the width and half the registers.
#![allow(unsafe_code, reason = "the compiler cannot see that an `Avx512` proves the instructions")]

use std::arch::x86_64::*;

use fearless_simd::Avx2;

use super::isa::Isa;
use crate::model::Quad;

/// Proof that the CPU has AVX-512. Only [`Avx512::detect`] makes one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(Avx2);

impl Avx512 {
    pub fn detect(avx2: Avx2) -> Option<Self> {
        let is_present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        is_present.then_some(Self(avx2))
    }

    /// Runs `work`, which must be inlined by force, compiled for these instructions.
    pub fn vectorize<T>(self, work: impl FnOnce(Avx2) -> T) -> T {
        #[target_feature(enable = "avx512f,avx512dq,avx512vl")]
        #[target_feature(enable = "avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,lzcnt,movbe,popcnt,xsave")]
        fn compiled<T>(avx2: Avx2, work: impl FnOnce(Avx2) -> T) -> T {
            work(avx2)
        }
        // SAFETY: `detect` found the first set of features, and an `Avx2` proves the second.
        unsafe { compiled(self.0, work) }
    }
}

macro_rules! intrinsics {
    ($($name:ident($($arg:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($arg: $type),*) -> $result {
            // SAFETY: `self` proves the instructions. A load or a store touches just the array
            // that it is given.
            unsafe { $body }
        }
    )*};
}

impl Isa for Avx512 {
    type Floats = __m512;
    type Mask = __mmask16;
    const CHILDREN: usize = 4;

    #[inline(always)]
    fn starting_at(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    fn of_a_by_b(self, quad: &Quad) -> __m512 {
        self.of_b(quad)
    }

    #[inline(always)]
    fn by_a(self, a: __m512) -> __m512 {
        self.by_b(a)
    }

    intrinsics! {
        store(a: __m512, lanes: &mut [f32; 16]) -> () = _mm512_storeu_ps(lanes.as_mut_ptr(), a);
        splat(value: f32) -> __m512 = _mm512_set1_ps(value);
        of_a(quad: &Quad) -> __m512 = _mm512_permutexvar_ps(
            _mm512_setr_epi32(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3),
            _mm512_castps128_ps512(_mm_loadu_ps(quad.as_ptr())),
        );
        of_b(quad: &Quad) -> __m512 = _mm512_broadcast_f32x4(_mm_loadu_ps(quad.as_ptr()));
        by_b(a: __m512) -> __m512 = _mm512_permutexvar_ps(
            _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
            a,
        );
        neg(a: __m512) -> __m512 = _mm512_xor_ps(a, _mm512_set1_ps(-0.0));
        abs(a: __m512) -> __m512 = _mm512_abs_ps(a);
        sqrt(a: __m512) -> __m512 = _mm512_sqrt_ps(a);
        approximate_recip(a: __m512) -> __m512 = _mm512_rcp14_ps(a);
        add(a: __m512, b: __m512) -> __m512 = _mm512_add_ps(a, b);
        sub(a: __m512, b: __m512) -> __m512 = _mm512_sub_ps(a, b);
        mul(a: __m512, b: __m512) -> __m512 = _mm512_mul_ps(a, b);
        div(a: __m512, b: __m512) -> __m512 = _mm512_div_ps(a, b);
        min(a: __m512, b: __m512) -> __m512 = _mm512_min_ps(a, b);
        max(a: __m512, b: __m512) -> __m512 = _mm512_max_ps(a, b);
        copysign(a: __m512, sign: __m512) -> __m512 =
            _mm512_or_ps(_mm512_abs_ps(a), _mm512_and_ps(sign, _mm512_set1_ps(-0.0)));
        mul_add(a: __m512, b: __m512, c: __m512) -> __m512 = _mm512_fmadd_ps(a, b, c);
        mul_sub(a: __m512, b: __m512, c: __m512) -> __m512 = _mm512_fmsub_ps(a, b, c);
        greater(a: __m512, b: __m512) -> __mmask16 = _mm512_cmp_ps_mask::<_CMP_GT_OQ>(a, b);
        both(a: __mmask16, b: __mmask16) -> __mmask16 = _kand_mask16(a, b);
        select(mask: __mmask16, yes: __m512, no: __m512) -> __m512 = _mm512_mask_blend_ps(mask, no, yes);
        bits(mask: __mmask16) -> u32 = _cvtmask16_u32(mask);
    }
}
