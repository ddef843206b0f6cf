//! Which closed shells a point is inside, by the faces that a ray from it along +x crosses.

use super::predicates::{seen_along, side, turn};
use super::{Bounds, BoxTree, Point, Triangle};

/// A spatial index of faces.
pub(crate) trait FaceIndex {
    /// Visits, once each, at least the faces that the ray from `p` along +x meets.
    fn along_x(&self, p: &Point, visit: impl FnMut(u32));
}

impl FaceIndex for BoxTree {
    fn along_x(&self, p: &Point, visit: impl FnMut(u32)) {
        let ray = Bounds { min: *p, max: Point::new(f64::INFINITY, p.y, p.z) };
        self.for_each(|bounds| bounds.overlaps(&ray), visit);
    }
}

/// The shells that the last ray crossed, and in which direction. The list is kept to reuse its memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Windings(Vec<(u32, i32)>);

impl Windings {
    /// The shells about which `p` has a winding number other than 0, ascending, each with that number.
    /// `locate` gives a face's shell and corners, if the face is in a shell. A shell that `p` lies on may
    /// be listed or not.
    pub fn shells_around(
        &mut self,
        p: &Point,
        faces: &impl FaceIndex,
        locate: impl Fn(u32) -> Option<(u32, Triangle)>,
    ) -> &mut [(u32, i32)] {
        self.0.clear();
        faces.along_x(p, |face| {
            let crossing = locate(face).map(|(shell, corners)| (shell, winding_step(&corners, p)));
            self.0.extend(crossing.filter(|&(_, step)| step != 0));
        });
        self.0.sort_unstable();
        self.0.dedup_by(|(shell, step), (kept, sum)| {
            *sum += if shell == kept { *step } else { 0 };
            shell == kept
        });
        self.0.retain(|&(_, winding)| winding != 0);
        &mut self.0
    }
}

/// What a triangle adds to the winding number of `p`: 1 or -1 if the ray from `p` along +x leaves
/// or enters through it. The ray is nudged symbolically, so it never hits an edge.
fn winding_step(triangle: &Triangle, p: &Point) -> i32 {
    let facing = facing_along_x(triangle, p, 1);
    let is_ahead = || f64::from(facing) * side(&triangle[0], &triangle[1], &triangle[2], p) < 0.0;
    if facing != 0 && is_ahead() { facing } else { 0 }
}

/// 1 or -1 if the line through `p` along x passes through a triangle that looks along it or against it, and otherwise 0.
/// The line is moved by `nudge` times ε along y and ε² along z.
#[inline]
pub(crate) fn facing_along_x(triangle: &Triangle, p: &Point, nudge: i32) -> i32 {
    let [a, b, c] = triangle.map(|corner| seen_along(0, &corner));
    let (at, nudge) = (seen_along(0, p), f64::from(nudge));
    let hand = |from: [f64; 2], to: [f64; 2]| {
        let terms = [turn(from, to, at), nudge * (from[1] - to[1]), nudge * (to[0] - from[0])];
        terms.into_iter().find(|&term| term != 0.0).map_or(0, |term| term.signum() as i32)
    };
    let facing = hand(a, b);
    if facing == hand(b, c) && facing == hand(c, a) { facing } else { 0 }
}
