//! How long sixteen moving pairs surely stay apart, by the bound of `motion::pair_motion`.
//!
//! In place of a distance, each lane gives that time. It is negated where the pair is so close that
//! it is better opened than bounded again.

use super::boxes::BoxPairs;
use super::lanes::Lanes;
use super::triangles::{Triangles, shortest_link};
use super::vectors::Vectors;
use super::{Batch, Isa, LaneSurvivors, Survivors};
use crate::geom::tolerance::BOUND_ROUNDING;
use crate::model::Quad;

/// B's motion as seen from A, in a unit of time that keeps speeds and accelerations within about 1.
#[derive(Clone, Copy, Debug)]
pub(in crate::query) struct RelativeMotion {
    /// The velocity of B's point at A's centre.
    pub velocity: [f32; 3],
    pub spin: [f32; 3],
    /// The length of `spin`.
    pub turn_rate: f32,
    /// The angle turned in the whole motion, which lasts many of the kernel's units of time.
    pub turn_in_all: f32,
    /// The bounds for a plane that is fixed to A, and for one fixed to B.
    pub accelerations: [AccelerationBound; 2],
    /// Later times are of no interest.
    pub horizon: f32,
}

/// What bounds the acceleration toward a plane.
#[derive(Clone, Copy, Debug)]
pub(in crate::query) struct AccelerationBound {
    pub host_spin: [f32; 3],
    /// The factors of how fast the normal swings, and of how fast the mover tilts against it.
    pub by_swing: f32,
    pub by_tilt: f32,
}

/// How the gaps along some directions change, for a plane fixed to A and for one fixed to B.
struct Trend<S: Isa> {
    rises: [Lanes<S>; 2],
    bends: [Lanes<S>; 2],
}

#[inline(always)]
fn length<S: Isa>(vector: Vectors<S>) -> Lanes<S> {
    vector.dot(vector).sqrt()
}

impl RelativeMotion {
    /// A point `p` of B moves along `direction` at the first result, plus `p` dotted with the second.
    #[inline(always)]
    fn along<S: Isa>(&self, simd: S, direction: Vectors<S>) -> (Lanes<S>, Vectors<S>) {
        (
            Vectors::splat(simd, &self.velocity).dot(direction),
            direction.cross(Vectors::splat(simd, &self.spin)),
        )
    }

    #[inline(always)]
    fn bend<S: Isa>(
        &self,
        simd: S,
        host: usize,
        direction: Vectors<S>,
        tilt: Lanes<S>,
    ) -> Lanes<S> {
        let AccelerationBound { host_spin, by_swing, by_tilt } = &self.accelerations[host];
        let swing = length(direction.cross(Vectors::splat(simd, host_spin)));
        let top_tilt = swing.mul_add(self.turn_in_all, tilt).min(self.turn_rate);
        swing.mul_add(*by_swing, top_tilt.mul_add(*by_tilt, BOUND_ROUNDING))
    }

    #[inline(always)]
    fn trend<S: Isa>(
        &self,
        simd: S,
        direction: Vectors<S>,
        lever: Vectors<S>,
        rises: [Lanes<S>; 2],
    ) -> Trend<S> {
        let tilt = length(lever);
        Trend {
            rises: [rises[0] - BOUND_ROUNDING, rises[1] - BOUND_ROUNDING],
            bends: [self.bend(simd, 0, direction, tilt), self.bend(simd, 1, direction, tilt)],
        }
    }
}

impl<S: Isa> Trend<S> {
    /// When a gap that is `spare` too wide can first have closed.
    #[inline(always)]
    fn time_to_close(&self, simd: S, spare: Lanes<S>) -> Lanes<S> {
        let time = self.time_to_fall(0, spare).max(self.time_to_fall(1, spare));
        spare.exceeds(0.0).select(time * (1.0 - BOUND_ROUNDING), Lanes::splat(simd, 0.0))
    }

    #[inline(always)]
    fn time_to_fall(&self, host: usize, height: Lanes<S>) -> Lanes<S> {
        let (rise, bend, twice) = (self.rises[host], self.bends[host], height + height);
        let sum = rise.mul_add(rise, bend * twice).sqrt() + rise.abs();
        let is_rising = rise.exceeds(0.0);
        is_rising.select(sum, twice) * is_rising.select(bend, sum).recip()
    }
}

impl Batch<'_> {
    /// Bounds how long subtrees stay apart. `opening_gaps` has, for each child of A and of B, the
    /// gap below which it counts as close.
    #[inline(always)]
    pub fn sweep_subtrees<S: Isa>(
        &self,
        simd: S,
        motion: &RelativeMotion,
        opening_gaps: [&Quad; 2],
    ) -> LaneSurvivors<S> {
        let boxes = BoxPairs::load(simd, self);
        let (mut gaps, direction) = boxes.widest_gap();
        let direction = boxes.axes_a.compose(direction);
        let (rise, lever) = motion.along(simd, direction);
        let rise = rise + self.frame.place_a(simd, &self.a.node.centre).dot(lever);
        let in_a = boxes.axes_a.resolve(lever);
        let rises = [
            rise + boxes.centre.dot(in_a) - boxes.half_b.dot(boxes.axes_b.resolve(in_a).abs()),
            rise - boxes.half_a.dot(in_a.abs()),
        ];
        let trend = motion.trend(simd, direction, lever, rises);
        let mut times = trend.time_to_close(simd, gaps - self.cutoff);
        if self.has_hulls() && self.lanes & !times.exceeds(motion.horizon).bits() != 0 {
            gaps = gaps.max(self.hull_gaps(simd, direction));
            times = trend.time_to_close(simd, gaps - self.cutoff);
        }
        let [of_a, of_b] = [simd.of_a(opening_gaps[0]), simd.of_b(opening_gaps[1])];
        self.keep_soon(motion, times, gaps - Lanes::new(simd, of_a).max(Lanes::new(simd, of_b)))
    }

    /// Bounds how long faces stay apart. They are measured along the best of their normals and the
    /// line between their nearest edges.
    #[inline(always)]
    pub fn sweep_faces<S: Isa>(&self, simd: S, motion: &RelativeMotion) -> LaneSurvivors<S> {
        let [a, b] = self.triangles(simd);
        let (mut gaps, mut direction) = separation_along(&a, &b, shortest_link(&a, &b));
        for normal in [a.normal(), b.normal()] {
            let (gap, way) = separation_along(&a, &b, normal);
            direction = Vectors::select(gap.exceeds(gaps), way, direction);
            gaps = gaps.max(gap);
        }
        let (rise, lever) = motion.along(simd, direction);
        let rises = [rise + b.span(lever)[0], rise + a.span(lever)[0]];
        let trend = motion.trend(simd, direction, lever, rises);
        self.keep_soon(motion, trend.time_to_close(simd, gaps - self.cutoff), gaps)
    }

    #[inline(always)]
    fn keep_soon<S: Isa>(
        &self,
        motion: &RelativeMotion,
        times: Lanes<S>,
        room: Lanes<S>,
    ) -> LaneSurvivors<S> {
        Survivors {
            lanes: self.lanes & !times.exceeds(motion.horizon).bits(),
            bounds: times.copysign(room - (self.cutoff + 4.0 * BOUND_ROUNDING)),
        }
    }
}

/// The gap along `line`, and the unit vector from A to B that gives it.
#[inline(always)]
fn separation_along<S: Isa>(
    a: &Triangles<S>,
    b: &Triangles<S>,
    line: Vectors<S>,
) -> (Lanes<S>, Vectors<S>) {
    let ([low_a, high_a], [low_b, high_b]) = (a.span(line), b.span(line));
    let (ahead, behind, scale) = (low_b - high_a, low_a - high_b, line.inverse_length());
    (ahead.max(behind) * scale, line * scale.copysign(ahead - behind))
}
