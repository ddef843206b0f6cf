//! Finding two faces that cross, in convex solids that overlap.
//!
//! GJK only knows a point in both solids. Newton's method moves it to the curve on which their
//! surfaces meet: each step goes to the line that the planes of the two faces over it share.

use super::pair::{Pair, Witness};
use crate::geom::{Point, Vector, triangle};
use crate::mesh::FaceId;
use crate::model::{Hull, Model};

/// About one overlap in a hundred has not settled after this many steps, and the trees are searched
/// for it.
const MOST_STEPS: usize = 12;
/// The longest step, as a share of the smaller radius. Planes that are nearly parallel meet far
/// from either solid.
const LONGEST_STEP: f64 = 0.25;

/// Two faces that cross, found by steps from `p`. The result is None if the steps do not settle, as
/// when one solid is inside the other.
pub(super) fn crossing_faces(pair: &Pair, [a, b]: [&Hull; 2], mut p: Point) -> Option<Witness> {
    let longest = LONGEST_STEP * pair.a.tree.radius.min(pair.b.tree.radius);
    let mut last: Option<[FaceId; 2]> = None;
    for _ in 0..MOST_STEPS {
        let q = pair.b_in_a.undo(&p);
        let faces = [
            face_over(pair.a, a, &p, last.map(|faces| faces[0]))?,
            face_over(pair.b, b, &q, last.map(|faces| faces[1]))?,
        ];
        if last.replace(faces) == Some(faces) {
            let [a, b] = pair.face_corners(faces);
            if let Some(point) = triangle::piercing(&a, &b) {
                return Some(Witness::new(faces, [point; 2]));
            }
        }
        let ((m, over_a), (n, over_b)) = (plane(pair.a, faces[0], &p), plane(pair.b, faces[1], &q));
        let n = pair.b_in_a.rotation * n;
        let along = m.cross(&n);
        let step = (n * over_a - m * over_b).cross(&along) / -along.norm_squared();
        if !step.norm_squared().is_finite() {
            return None;
        }
        p += step.cap_magnitude(longest);
    }
    None
}

/// The face that `p` is under, or over, as seen from the solid's middle.
#[inline]
fn face_over(model: &Model, hull: &Hull, p: &Point, near: Option<FaceId>) -> Option<FaceId> {
    let middle = hull.inner?.middle;
    let farthest = || hull.corners[hull.table.farthest(&(p - middle)) as usize].face;
    model.leaves.face_toward(model.mesh(), &middle, p, near.unwrap_or_else(farthest))
}

/// A face's normal, of any length, and the height of `p` along it.
#[inline]
fn plane(model: &Model, face: FaceId, p: &Point) -> (Vector, f64) {
    let [a, b, c] = model.mesh().corners(face);
    let normal = (b - a).cross(&(c - a));
    (normal, normal.dot(&(p - a)))
}
