//! Which SIMD instructions a search uses.

use fearless_simd::Level;
use fearless_simd::prelude::*;

#[cfg(target_arch = "x86_64")]
use super::kernel::{Avx512, EightLanes};
use super::kernel::{FourLanes, Isa};
use crate::suggest::names;

/// The SIMD instructions that queries may use. All give the same distances and verdicts. Where
/// closest pairs tie, they may choose different ones, and a time of first contact may differ within
/// its tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// Four lanes at a time, with what every CPU of its family has: SSE2 or NEON.
    Portable,
    /// Eight lanes, on x86-64.
    Avx2,
    /// Sixteen lanes, on x86-64.
    Avx512,
}

names!(InstructionSet, "instruction set", { Portable => "portable", Avx2 => "avx2", Avx512 => "avx512" });

impl InstructionSet {
    /// The instruction sets that this CPU has, the fastest last.
    pub fn available() -> Vec<Self> {
        let all = Self::NAMES.iter().map(|&(set, _)| set);
        all.filter(|&set| Engine::new(Some(set)).set() == set).collect()
    }
}

/// Code that is compiled once for each instruction set.
pub(super) trait Vectorized {
    /// An implementation must be `#[inline(always)]`. `simd` serves for whole batches, and `isa`
    /// for the kernels.
    fn run(self, simd: impl Simd, isa: impl Isa);
}

/// An instruction set that the CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Engine {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl Engine {
    /// The fastest engine that is no wider than `widest`.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn new(widest: Option<InstructionSet>) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Level::new().as_avx2() {
            return match widest.unwrap_or(InstructionSet::Avx512) {
                InstructionSet::Portable => Self::Portable,
                InstructionSet::Avx2 => Self::Avx2(avx2),
                InstructionSet::Avx512 => {
                    Avx512::detect(avx2).map_or(Self::Avx2(avx2), Self::Avx512)
                }
            };
        }
        Self::Portable
    }

    pub fn set(self) -> InstructionSet {
        match self {
            Self::Portable => InstructionSet::Portable,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => InstructionSet::Avx2,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => InstructionSet::Avx512,
        }
    }

    /// Runs plain `work`, which must be inlined by force, compiled for these instructions.
    #[inline(always)]
    pub fn compiled<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Portable => work(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.vectorize(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(isa) => isa.vectorize(
                #[inline(always)]
                |_| work(),
            ),
        }
    }

    #[inline(always)]
    pub(super) fn run(self, work: impl Vectorized) {
        match self {
            Self::Portable => run_portably(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.vectorize(
                #[inline(always)]
                || work.run(simd, EightLanes::new(simd)),
            ),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(isa) => isa.vectorize(
                #[inline(always)]
                |simd| work.run(simd, isa),
            ),
        }
    }
}

#[inline(never)]
fn run_portably(work: impl Vectorized) {
    // The baseline of a build for the native CPU is that CPU's best, so SSE2 is asked for by name.
    #[cfg(target_arch = "x86_64")]
    {
        let simd = Level::baseline().as_sse2().expect("every x86-64 CPU has SSE2");
        work.run(simd, FourLanes::new(simd));
    }
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::dispatch!(Level::baseline(), simd => work.run(simd, FourLanes::new(simd)));
}
