//! The lines that pass through two convex polygons, bounded by the planes that separate them.
//!
//! All arithmetic here is in `f64`, in units of the mesh's diagonal. Each corner stands for an exact point
//! of its portal, and every cut is moved outward by what rounding can add, so no line is lost.

use crate::geom::half_space::HalfSpace;
use crate::geom::polygon::sides;
use crate::geom::{Vector, clip_ring, span};

/// Clips convex polygons with a margin for rounding, so that it never removes too much.
pub(super) struct ConservativeClipper {
    /// A bound on the error of a corner's height along a unit vector.
    noise: f64,
    spare: Vec<Vector>,
}

impl ConservativeClipper {
    pub fn new(noise: f64) -> Self {
        Self { noise, spare: Vec::new() }
    }

    /// Clips `ring` to all of `cuts`, and returns whether anything is left. A cut's normal must be at most
    /// a unit long, and its offset may be off by the noise.
    pub fn keep(
        &mut self,
        ring: &mut Vec<Vector>,
        cuts: impl IntoIterator<Item = HalfSpace>,
    ) -> bool {
        for cut in cuts {
            let height = |p: &Vector| cut.height(p) + 2.0 * self.noise;
            let is_inside = |height: f64| height >= 0.0;
            if ring.iter().all(|p| is_inside(height(p))) {
                continue;
            }
            self.spare.clear();
            clip_ring(&ring[..], height, is_inside, |crossing, corner, is_kept| {
                if let Some([(from, here), (to, there)]) = crossing {
                    self.spare.push(from + (to - from) * (here / (here - there)));
                }
                if is_kept {
                    self.spare.push(corner);
                }
            });
            // The closing side's crossing goes last, as the first corner seeds the separators.
            if is_inside(height(&ring[0])) != is_inside(height(&ring[ring.len() - 1])) {
                self.spare.rotate_left(1);
            }
            std::mem::swap(ring, &mut self.spare);
        }
        !ring.is_empty()
    }
}

/// What is known of the lines through a near polygon and then a far one.
#[derive(Default)]
pub(super) struct Separators {
    /// The half-spaces that hold each line once it is past the far polygon.
    pub beyond: Vec<HalfSpace>,
    /// The half-spaces that hold each line before it reaches the near polygon.
    pub before: Vec<HalfSpace>,
}

impl Separators {
    /// Finds the separators of two polygons. Both must wind counter-clockwise about their `normals`, which
    /// point along the lines.
    ///
    /// The planes are only guessed from the corners. What each proves is then measured, so a poor
    /// guess weakens a cut but cannot break it.
    pub fn find(&mut self, [near, far]: [&[Vector]; 2], normals: [Vector; 2], noise: f64) {
        self.beyond.clear();
        self.before.clear();
        let heights = |normal: &Vector| {
            let along = |ring: &[Vector]| span(ring.iter().map(|p| normal.dot(p)));
            (along(near).1 + noise, along(far).0 - noise)
        };
        let gap_along = |normal: &Vector| {
            let (near_top, far_bottom) = heights(normal);
            far_bottom - near_top
        };
        let onward = (middle(far) - middle(near)).try_normalize(0.0).unwrap_or_default();
        let gap = [onward, normals[0], normals[1]].iter().map(gap_along).fold(0.0, f64::max);
        // Where the two may touch, a line through both can turn any way.
        if gap == 0.0 {
            return;
        }
        let on_near = sides(near).filter_map(|edge| tangent(edge, far, -1.0));
        for normal in on_near.chain(sides(far).filter_map(|edge| tangent(edge, near, 1.0))) {
            let (near_top, far_bottom) = heights(&normal);
            // A line sinks by at most the overlap over each gap's length, and the box is 1 across.
            let drift = (near_top - far_bottom).max(0.0) / gap;
            self.beyond.push(HalfSpace { normal, offset: far_bottom - drift });
            self.before.push(HalfSpace { normal, offset: near_top + drift }.opposite());
        }
    }
}

pub(super) fn middle(ring: &[Vector]) -> Vector {
    ring.iter().sum::<Vector>() / ring.len() as f64
}

/// The normal of the plane through an edge that touches `other`, with none of it on the side of `sign`.
fn tangent((from, to): (Vector, Vector), other: &[Vector], sign: f64) -> Option<Vector> {
    let through = |corner: &Vector| (to - from).cross(&(corner - from));
    let turn = |normal: Vector, corner: &Vector| {
        if sign * normal.dot(&(corner - from)) > 0.0 { through(corner) } else { normal }
    };
    // Shorter normals lose their length to underflow, and would not come out as units.
    other[1..].iter().fold(through(&other[0]), turn).try_normalize(1e-100)
}
