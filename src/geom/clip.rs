//! Clipping a convex polygon by a plane in floating point, after Sutherland and Hodgman (1974).

use super::{Plane, Point, Triangle, Vector};

/// Walks round `ring`, and calls `visit(crossing, corner, is_kept)` for each corner. `crossing`
/// holds the ends of the side that leads to the corner, with their heights, if just one is kept.
///
/// The caller works out the crossing point. Its rounding decides which pieces and which hulls a
/// seed gives, so each caller has its own formula and must keep it.
#[inline(always)]
pub(crate) fn clip_ring<P: Copy>(
    ring: &[P],
    height: impl Fn(&P) -> f64,
    keeps: impl Fn(f64) -> bool,
    mut visit: impl FnMut(Option<[(P, f64); 2]>, P, bool),
) {
    let Some(last) = ring.last() else { return };
    let mut from = (*last, height(last));
    for corner in ring {
        let to = (*corner, height(corner));
        visit((keeps(from.1) != keeps(to.1)).then_some([from, to]), *corner, keeps(to.1));
        from = to;
    }
}

/// What is left of a triangle as planes cut it down.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clipper {
    /// The triangle's first corner. The others are offsets from it, which keeps their precision.
    origin: Point,
    corners: Vec<Vector>,
    spare: Vec<Vector>,
}

impl Clipper {
    /// Starts again with `triangle`, moved by `shift`.
    pub fn reset(&mut self, triangle: &Triangle, shift: &Vector) {
        self.origin = triangle[0];
        self.corners.clear();
        self.corners.extend(triangle.map(|corner| corner - self.origin + shift));
    }

    /// Keeps what lies more than `depth` below `plane`. Returns whether anything is left.
    pub fn keep_below(&mut self, plane: &Plane, depth: f64) -> bool {
        let base = plane.height(&self.origin) + depth;
        let height = |corner: &Vector| plane.normal.dot(corner) + base;
        let is_below = |height: f64| height < 0.0;
        self.spare.clear();
        clip_ring(&self.corners, height, is_below, |crossing, corner, is_kept| {
            if let Some([(from, here), (to, there)]) = crossing {
                self.spare.push(from.lerp(&to, here / (here - there)));
            }
            if is_kept {
                self.spare.push(corner);
            }
        });
        std::mem::swap(&mut self.corners, &mut self.spare);
        !self.corners.is_empty()
    }
}
