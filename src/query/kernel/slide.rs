//! Bounds on how far B can slide along a line before two subtrees or faces meet.
//!
//! Along any axis, two sets overlap for one stretch of the line. They can meet only where all the
//! stretches do.

use super::boxes::BoxPairs;
use super::lanes::Lanes;
use super::vectors::Vectors;
use super::{Batch, Isa, LaneSurvivors, Survivors};

/// This least rate keeps quotients finite where the line is square to an axis.
const SLOWEST: f32 = 1e-18;

struct SlideInterval<S: Isa> {
    start: Lanes<S>,
    end: Lanes<S>,
}

impl<S: Isa> SlideInterval<S> {
    #[inline(always)]
    fn up_to(simd: S, end: f32) -> Self {
        Self { start: Lanes::splat(simd, 0.0), end: Lanes::splat(simd, end) }
    }

    /// Keeps the stretch in which `apart`, which changes at `rate`, is within `reach` of zero.
    #[inline(always)]
    fn clip(&mut self, apart: Lanes<S>, rate: Lanes<S>, reach: Lanes<S>) {
        let slowness = rate.abs().max(SLOWEST).recip();
        let (middle, half) = (-apart * slowness.copysign(rate), reach * slowness);
        (self.start, self.end) = (self.start.max(middle - half), self.end.min(middle + half));
    }

    #[inline(always)]
    fn among(&self, lanes: u32) -> LaneSurvivors<S> {
        Survivors { lanes: lanes & !self.start.exceeds(self.end).bits(), bounds: self.start }
    }
}

impl Batch<'_> {
    /// Bounds how far B can slide along the unit vector `way` before two subtrees come within
    /// `pad`.
    #[inline(always)]
    pub fn slide_subtrees<S: Isa>(&self, simd: S, way: &[f32; 3], pad: f32) -> LaneSurvivors<S> {
        let (mut boxes, world_way) = (BoxPairs::load(simd, self), Vectors::splat(simd, way));
        let (way, spread) = (boxes.axes_a.resolve(world_way), boxes.axes_b.abs());
        let way_in_b = boxes.axes_b.resolve(way);
        let reach_a = boxes.half_a + spread.compose(boxes.half_b);
        let reach_b = boxes.half_b + spread.resolve(boxes.half_a);
        let mut stretch = SlideInterval::up_to(simd, self.cutoff);
        for i in 0..3 {
            stretch.clip(boxes.centre.0[i], way.0[i], reach_a.0[i] + pad);
            stretch.clip(boxes.centre_in_b.0[i], way_in_b.0[i], reach_b.0[i] + pad);
        }
        let survivors = stretch.among(self.lanes);
        if survivors.lanes == 0 {
            return survivors;
        }
        let (t, v, half_a, half_b) = (boxes.centre.0, way.0, boxes.half_a.0, boxes.half_b.0);
        let (turn, spread) = (boxes.axes_b.0, spread.0);
        for i in 0..3 {
            for j in 0..3 {
                let (i1, i2, j1, j2) = ((i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3);
                let reach_a =
                    half_a[i1].mul_add(spread[j].0[i2], half_a[i2].mul_add(spread[j].0[i1], pad));
                stretch.clip(
                    t[i2].mul_sub(turn[j].0[i1], t[i1] * turn[j].0[i2]),
                    v[i2].mul_sub(turn[j].0[i1], v[i1] * turn[j].0[i2]),
                    half_b[j1]
                        .mul_add(spread[j2].0[i], half_b[j2].mul_add(spread[j1].0[i], reach_a)),
                );
            }
        }
        let survivors = stretch.among(self.lanes);
        if survivors.lanes == 0 || !self.has_hulls() {
            return survivors;
        }
        // The hulls are measured along the axis that best separates the boxes where they first
        // meet.
        boxes.centre = boxes.centre.advanced(way, stretch.start);
        boxes.centre_in_b = boxes.centre_in_b.advanced(way_in_b, stretch.start);
        let axis = boxes.axes_a.compose(boxes.best_of_axes(boxes.axis_gaps()).1);
        let (gap, rate) = (self.hull_gaps(simd, axis) - pad, axis.dot(world_way));
        let closes_at = -gap * rate.abs().max(SLOWEST).copysign(rate).recip();
        let opens = Lanes::splat(simd, 1.0).copysign(rate).exceeds(0.0);
        stretch.start = opens.select(stretch.start, stretch.start.max(closes_at));
        stretch.end = opens.select(stretch.end.min(closes_at), stretch.end);
        stretch.among(survivors.lanes)
    }

    /// Bounds how far B can slide along the unit vector `way` before two faces come within `pad`.
    #[inline(always)]
    pub fn slide_faces<S: Isa>(&self, simd: S, way: &[f32; 3], pad: f32) -> LaneSurvivors<S> {
        let ([a, b], way) = (self.triangles(simd), Vectors::splat(simd, way));
        let mut stretch = SlideInterval::up_to(simd, self.cutoff);
        macro_rules! clip_along {
            ($axis:expr) => {
                let axis = $axis;
                let ([low_a, high_a], [low_b, high_b]) = (a.span(axis), b.span(axis));
                let (low, high, [x, y, z]) = (low_b - high_a, high_b - low_a, axis.abs().0);
                let reach = (x + y + z).mul_add(pad, (high - low).mul_add(0.5, 4.0 * SLOWEST));
                stretch.clip((low + high) * 0.5, axis.dot(way), reach);
            };
        }
        clip_along!(a.normal());
        clip_along!(b.normal());
        for u in a.edges {
            if stretch.among(self.lanes).lanes == 0 {
                break;
            }
            for v in b.edges {
                clip_along!(u.cross(v));
            }
        }
        stretch.among(self.lanes)
    }
}
