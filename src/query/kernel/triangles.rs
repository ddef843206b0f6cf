//! Bounds for pairs of faces.

use super::lanes::Lanes;
use super::vectors::Vectors;
use super::{Batch, Isa, LaneSurvivors};

/// This least divisor keeps quotients finite where a face has no area.
const TINY: f32 = 1e-36;

#[derive(Clone, Copy)]
pub(super) struct Triangles<S: Isa> {
    corners: [Vectors<S>; 3],
    /// The vector from each corner to the next.
    pub edges: [Vectors<S>; 3],
}

impl<S: Isa> Triangles<S> {
    #[inline(always)]
    fn new(corners @ [a, b, c]: [Vectors<S>; 3]) -> Self {
        Self { corners, edges: [b - a, c - b, a - c] }
    }

    #[inline(always)]
    pub fn normal(&self) -> Vectors<S> {
        self.edges[0].cross(self.edges[1])
    }

    #[inline(always)]
    pub fn span(&self, direction: Vectors<S>) -> [Lanes<S>; 2] {
        let [a, b, c] = &self.corners;
        let [a, b, c] = [a.dot(direction), b.dot(direction), c.dot(direction)];
        [a.min(b).min(c), a.max(b).max(c)]
    }
}

/// The gap along `direction` or its opposite, times its length.
#[inline(always)]
fn gap<S: Isa>(a: &Triangles<S>, b: &Triangles<S>, direction: Vectors<S>) -> Lanes<S> {
    let ([low_a, high_a], [low_b, high_b]) = (a.span(direction), b.span(direction));
    (low_b - high_a).max(low_a - high_b)
}

#[inline(always)]
fn unit_gap<S: Isa>(a: &Triangles<S>, b: &Triangles<S>, direction: Vectors<S>) -> Lanes<S> {
    gap(a, b, direction) * direction.inverse_length()
}

#[inline(always)]
fn within_unit<S: Isa>(value: Lanes<S>) -> Lanes<S> {
    value.max(0.0).min(1.0)
}

/// The vector from A to B between their nearest edges.
#[inline(always)]
pub(super) fn shortest_link<S: Isa>(a: &Triangles<S>, b: &Triangles<S>) -> Vectors<S> {
    let mut link = b.corners[0] - a.corners[0];
    let mut shortest = link.dot(link);
    for i in 0..3 {
        let u = a.edges[i];
        let uu = u.dot(u);
        let over_uu = (uu + TINY).recip();
        for j in 0..3 {
            let (v, offset) = (b.edges[j], b.corners[j] - a.corners[i]);
            let (vv, uv, ou, ov) = (v.dot(v), u.dot(v), offset.dot(u), offset.dot(v));
            let s = within_unit(
                ou.mul_sub(vv, ov * uv) * uu.mul_sub(vv, uv * uv).max(TINY).approximate_recip(),
            );
            let t = within_unit(s.mul_sub(uv, ov) * (vv + TINY).recip());
            let s = within_unit(t.mul_add(uv, ou) * over_uu);
            let candidate = offset.advanced(v, t).advanced(u, -s);
            let length_sq = candidate.dot(candidate);
            link = Vectors::select(shortest.exceeds(length_sq), candidate, link);
            shortest = shortest.min(length_sq);
        }
    }
    link
}

impl Batch<'_> {
    #[inline(always)]
    pub(super) fn triangles<S: Isa>(&self, simd: S) -> [Triangles<S>; 2] {
        let (frame, a, b) = (self.frame, &self.a.rows[..3], &self.b.rows[..3]);
        [
            Triangles::new([
                frame.place_a(simd, &a[0]),
                frame.place_a(simd, &a[1]),
                frame.place_a(simd, &a[2]),
            ]),
            Triangles::new([
                frame.place_b(simd, &b[0]),
                frame.place_b(simd, &b[1]),
                frame.place_b(simd, &b[2]),
            ]),
        ]
    }

    /// The distances between the faces, up to rounding. Two triangles are nearest along a normal,
    /// or along the line between their nearest edges. `heading`, if not zero, is a cheap first try.
    #[inline(always)]
    pub fn bound_faces<S: Isa>(&self, simd: S, heading: &[f32; 3]) -> LaneSurvivors<S> {
        let [a, b] = self.triangles(simd);
        if *heading != [0.0; 3] {
            let survivors = self.keep(gap(&a, &b, Vectors::splat(simd, heading)));
            if survivors.lanes == 0 {
                return survivors;
            }
        }
        let bounds = unit_gap(&a, &b, a.normal()).max(unit_gap(&a, &b, b.normal()));
        let survivors = self.keep(bounds);
        if survivors.lanes == 0 {
            return survivors;
        }
        self.keep(bounds.max(unit_gap(&a, &b, shortest_link(&a, &b))))
    }

    /// Drops the pairs that a normal or a pair of edges separates.
    #[inline(always)]
    pub fn separate_faces<S: Isa>(&self, simd: S) -> LaneSurvivors<S> {
        let [a, b] = self.triangles(simd);
        let mut survivors =
            self.keep(unit_gap(&a, &b, a.normal()).max(unit_gap(&a, &b, b.normal())));
        if survivors.lanes == 0 {
            return survivors;
        }
        for u in a.edges {
            for v in b.edges {
                let across = u.cross(v);
                let [x, y, z] = across.abs().0;
                let is_apart = gap(&a, &b, across).exceeds((x + y + z).mul_add(self.cutoff, TINY));
                survivors.lanes &= !is_apart.bits();
            }
        }
        survivors
    }
}
