//! Bounds for pairs of subtrees: first by their boxes, then by their hulls.

use super::lanes::Lanes;
use super::vectors::{Basis, Vectors};
use super::{Batch, Isa, LaneSurvivors, Survivors};

/// B's boxes in the coordinates of A's.
pub(super) struct BoxPairs<S: Isa> {
    pub axes_a: Basis<S>,
    pub axes_b: Basis<S>,
    pub half_a: Vectors<S>,
    pub half_b: Vectors<S>,
    pub centre: Vectors<S>,
    /// The offset between the centres, in the coordinates of B's box.
    pub centre_in_b: Vectors<S>,
}

impl<S: Isa> BoxPairs<S> {
    #[inline(always)]
    pub fn load(simd: S, Batch { frame, a, b, .. }: &Batch) -> Self {
        let [u, v, w] = &a.node.axes;
        let axes_a =
            Basis([Vectors::of_a(simd, u), Vectors::of_a(simd, v), Vectors::of_a(simd, w)]);
        let ([u, v, w], rotation) = (&b.node.axes, frame.rotation(simd));
        let axes_b = Basis([
            axes_a.resolve(rotation.compose(Vectors::of_b(simd, u))),
            axes_a.resolve(rotation.compose(Vectors::of_b(simd, v))),
            axes_a.resolve(rotation.compose(Vectors::of_b(simd, w))),
        ]);
        let centre = axes_a
            .resolve(frame.place_b(simd, &b.node.centre) - frame.place_a(simd, &a.node.centre));
        Self {
            axes_a,
            axes_b,
            half_a: Vectors::of_a(simd, &a.node.half) * frame.scale_a,
            half_b: Vectors::of_b(simd, &b.node.half) * frame.scale_b,
            centre,
            centre_in_b: axes_b.resolve(centre),
        }
    }

    /// The gaps along A's axes, and along B's.
    #[inline(always)]
    pub fn axis_gaps(&self) -> [Vectors<S>; 2] {
        let spread = self.axes_b.abs();
        [
            self.centre.abs() - self.half_a - spread.compose(self.half_b),
            self.centre_in_b.abs() - self.half_b - spread.resolve(self.half_a),
        ]
    }

    /// The better of the bounds from each box's axes, and its direction.
    #[inline(always)]
    pub fn best_of_axes(&self, [gaps_a, gaps_b]: [Vectors<S>; 2]) -> (Lanes<S>, Vectors<S>) {
        let (by_a, along_a) = combine(gaps_a, self.centre);
        let (by_b, along_b) = combine(gaps_b, self.centre_in_b);
        (by_a.max(by_b), Vectors::select(by_a.exceeds(by_b), along_a, self.axes_b.compose(along_b)))
    }

    /// The widest gap along three unit vectors, and that vector: one from each box's axes, and the
    /// line between two near points of the boxes.
    #[inline(always)]
    pub fn widest_gap(&self) -> (Lanes<S>, Vectors<S>) {
        let (by_axes, along_axes) = self.best_of_axes(self.axis_gaps());
        let on_b = self.nearest_in_b(self.centre.clamped(self.half_a));
        let across = on_b - on_b.clamped(self.half_a);
        let across = across * across.inverse_length();
        let by_points = self.gap_along(across);
        // Where the points coincide, the gap of 0 along no direction must not win.
        let is_better = by_points.exceeds(by_axes) & across.dot(across).exceeds(0.5);
        (is_better.select(by_points, by_axes), Vectors::select(is_better, across, along_axes))
    }

    /// The gap along `direction`, times its length.
    #[inline(always)]
    fn gap_along(&self, direction: Vectors<S>) -> Lanes<S> {
        self.centre.dot(direction)
            - self.half_a.dot(direction.abs())
            - self.half_b.dot(self.axes_b.resolve(direction).abs())
    }

    /// The point of B's box nearest to `p`.
    #[inline(always)]
    fn nearest_in_b(&self, p: Vectors<S>) -> Vectors<S> {
        self.centre
            + self.axes_b.compose((self.axes_b.resolve(p) - self.centre_in_b).clamped(self.half_b))
    }
}

/// The best bound from gaps along three perpendicular axes, and the unit vector that gives it.
#[inline(always)]
fn combine<S: Isa>(
    Vectors([x, y, z]): Vectors<S>,
    Vectors([u, v, w]): Vectors<S>,
) -> (Lanes<S>, Vectors<S>) {
    let widest = x.max(y).max(z);
    // Where all three overlap, lifting them leaves just the shallowest above zero.
    let lift = (widest - 1e-6).min(0.0);
    let weights = Vectors([(x - lift).max(0.0), (y - lift).max(0.0), (z - lift).max(0.0)]);
    let [p, q, r] = (weights * weights.inverse_length()).0;
    (
        Vectors([p, q, r]).dot(Vectors([x, y, z])),
        Vectors([p.copysign(u), q.copysign(v), r.copysign(w)]),
    )
}

impl Batch<'_> {
    /// Bounds that are as tight as is cheap. The hulls are measured along the boxes' widest gap.
    #[inline(always)]
    pub fn bound_subtrees<S: Isa>(&self, simd: S) -> LaneSurvivors<S> {
        let boxes = BoxPairs::load(simd, self);
        let (gaps, direction) = boxes.widest_gap();
        let survivors = self.keep(gaps);
        if survivors.lanes == 0 || !self.has_hulls() {
            return survivors;
        }
        let direction = boxes.axes_a.compose(direction);
        self.keep(survivors.bounds.max(self.hull_gaps(simd, direction)))
    }

    /// Also measures the hulls along `heading`. If that is the way between the nearest points, it
    /// separates all that curves away behind them.
    #[inline(always)]
    pub fn tighten<S: Isa>(
        &self,
        simd: S,
        found: LaneSurvivors<S>,
        heading: &[f32; 3],
    ) -> LaneSurvivors<S> {
        if found.lanes == 0 || !self.has_hulls() {
            return found;
        }
        self.keep(found.bounds.max(self.hull_gaps(simd, Vectors::splat(simd, heading))))
    }

    /// Bounds that only need to tell apart from touching: the separating axis test of two boxes,
    /// and then the hulls along the axis that came closest.
    #[inline(always)]
    pub fn separate_subtrees<S: Isa>(&self, simd: S) -> LaneSurvivors<S> {
        let boxes = BoxPairs::load(simd, self);
        let gaps @ [Vectors([a, b, c]), Vectors([d, e, f])] = boxes.axis_gaps();
        let bounds = a.max(b).max(c).max(d.max(e).max(f));
        let mut survivors = self.keep(bounds);
        if survivors.lanes == 0 {
            return survivors;
        }
        // The nine directions across an edge of each box are shorter than 1, which only weakens a
        // positive gap, and makes a negative one useless for ordering.
        let (t, half_a, half_b) = (boxes.centre.0, boxes.half_a.0, boxes.half_b.0);
        let (turn, spread) = (boxes.axes_b.0, boxes.axes_b.abs().0);
        let mut widest = bounds;
        for i in 0..3 {
            for j in 0..3 {
                let (i1, i2, j1, j2) = ((i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3);
                let apart = t[i2].mul_sub(turn[j].0[i1], t[i1] * turn[j].0[i2]).abs();
                let reach_a = half_a[i1].mul_add(spread[j].0[i2], half_a[i2] * spread[j].0[i1]);
                let reach = half_b[j1]
                    .mul_add(spread[j2].0[i], half_b[j2].mul_add(spread[j1].0[i], reach_a));
                widest = widest.max(apart - reach);
            }
        }
        survivors.lanes = self.keep(widest).lanes;
        if survivors.lanes == 0 || !self.has_hulls() {
            return survivors;
        }
        let by_hulls =
            self.keep(self.hull_gaps(simd, boxes.axes_a.compose(boxes.best_of_axes(gaps).1)));
        Survivors { lanes: survivors.lanes & by_hulls.lanes, bounds: by_hulls.bounds }
    }

    /// The gaps along one given unit vector, with B's centre `offset` along it.
    #[inline(always)]
    pub fn bound_along<S: Isa>(
        &self,
        simd: S,
        direction: &[f32; 3],
        offset: f32,
    ) -> LaneSurvivors<S> {
        let direction = Vectors::splat(simd, direction);
        let gaps = if self.has_hulls() {
            self.hull_gaps(simd, direction)
        } else {
            let boxes = BoxPairs::load(simd, self);
            boxes.gap_along(boxes.axes_a.resolve(direction))
        };
        self.keep(gaps + offset)
    }
}
