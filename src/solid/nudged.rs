//! Exact tests between two meshes, of which one is nudged by an infinitely small step.
//!
//! The step is (ε³, ε, ε²) times a `nudge` of 1 or -1. After it no vertex lies on a face of the other mesh, and no edge
//! meets an edge, so flush faces need no case of their own (Edelsbrunner and Mücke, "Simulation of Simplicity", 1990).

use super::exact::edge_through_plane;
use crate::geom::predicates::{seen_along, side, turn};
use crate::geom::{Bounds, Point, Triangle, facing_along_x};

/// The axes, from the one along which the step is longest.
const AXES: [usize; 3] = [1, 2, 0];

/// The sign of `value`, or else of its change under the step, given its slope along each axis.
#[inline]
fn sign(value: f64, nudge: i32, slope: impl Fn(usize) -> f64) -> i32 {
    match value != 0.0 {
        true => value.signum() as i32,
        false => AXES
            .into_iter()
            .map(slope)
            .find(|&it| it != 0.0)
            .map_or(0, |it| nudge * it.signum() as i32),
    }
}

/// 1 if the nudged `p` is in front of a face, and -1 if it is behind. It is 0 only if the face has no area.
#[inline]
pub(super) fn side_of([a, b, c]: &Triangle, p: &Point, nudge: i32) -> i32 {
    sign(side(a, b, c, p), nudge, |k| turn(seen_along(k, a), seen_along(k, b), seen_along(k, c)))
}

/// Whether the line through a nudged edge passes through a face. The edge must not be parallel to it.
pub(super) fn passes_through([from, to]: [&Point; 2], [a, b, c]: &Triangle, nudge: i32) -> bool {
    let hand = |p: &Point, q: &Point| {
        // Two lines in parallel planes span a volume that is the cross product of their directions.
        sign(side(from, to, p, q), nudge, |k| {
            let lifted = |point, level| {
                let [x, y] = seen_along(k, point);
                Point::new(x, y, level)
            };
            -side(&lifted(from, 0.0), &lifted(to, 0.0), &lifted(p, 1.0), &lifted(q, 1.0))
        })
    };
    let first = hand(a, b);
    first == hand(b, c) && first == hand(c, a)
}

/// What a face adds to the winding number of the nudged `p`, by a ray along x.
pub(super) fn winding_step(face: &Triangle, p: &Point, nudge: i32) -> i32 {
    let facing = facing_along_x(face, p, nudge);
    if facing != 0 && facing * side_of(face, p, nudge) < 0 { facing } else { 0 }
}

/// Where an edge that passes through a face does so, to within a few roundings of the coordinates.
pub(super) fn meeting([from, to]: [&Point; 2], face @ [a, b, c]: &Triangle) -> Point {
    let [start, end] = [from, to].map(|p| side(a, b, c, p));
    if start == 0.0 || end == 0.0 {
        return if start == 0.0 { *from } else { *to };
    }
    let reach = (from - a).norm().max((to - a).norm());
    let doubt = (b - a).norm() * (c - a).norm() * reach * (to - from).norm() / (start - end).abs();
    if doubt > 2.0 * from.coords.amax().max(to.coords.amax()) {
        return edge_through_plane([from, to], face);
    }
    // Clamping keeps a point exactly on a face that lies across an axis.
    let Bounds { min, max } = Bounds::around(*face);
    (from + (to - from) * (start / (start - end))).sup(&min).inf(&max)
}
