//! Polygons: convex outlines in a plane, and triangulation of faces.

use super::predicates::{seen_along, turn};
use super::{Point, Vector};

/// The corners of the convex hull of `items`, counter-clockwise (Andrew's monotone chain).
/// Points in line give their two ends, and equal points give one.
pub(crate) fn outline<T: Copy>(items: &[T], place: impl Fn(T) -> [f64; 2]) -> Vec<T> {
    // Adding zero turns -0 into 0, which `total_cmp` would sort apart.
    let mut sorted: Vec<_> =
        items.iter().map(|&item| (place(item).map(|x| x + 0.0), item)).collect();
    sorted.sort_by(|(a, _), (b, _)| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    sorted.dedup_by_key(|(at, _)| *at);
    if sorted.len() > 2 {
        let mut ring = left_turning_chain(sorted.iter().copied());
        ring.extend(left_turning_chain(sorted.iter().rev().copied()));
        sorted = ring;
    }
    sorted.into_iter().map(|(_, item)| item).collect()
}

/// One side of the hull, without its last point.
fn left_turning_chain<T>(points: impl Iterator<Item = ([f64; 2], T)>) -> Vec<([f64; 2], T)> {
    let mut chain: Vec<([f64; 2], T)> = Vec::new();
    for point in points {
        while matches!(&chain[..], [.., a, b] if turn(a.0, b.0, point.0) <= 0.0) {
            chain.pop();
        }
        chain.push(point);
    }
    chain.pop();
    chain
}

/// Each item of a ring with the one after it.
pub(crate) fn sides<T: Copy>(ring: &[T]) -> impl Iterator<Item = (T, T)> + '_ {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// Twice the vector area of a polygon.
pub(crate) fn area_vector(corners: &[Point]) -> Vector {
    sides(corners).map(|(from, to)| (from - corners[0]).cross(&(to - corners[0]))).sum()
}

/// Cuts a polygon of n corners into exactly n - 2 triangles of corner numbers, wound as it is.
/// The polygon may be concave, a keyhole, bent or degenerate.
pub(crate) fn triangulate(corners: &[Point]) -> Vec<[usize; 3]> {
    let normal = area_vector(corners);
    let last = corners.len() - 1;
    let faces_forward = |i: usize| {
        (corners[i] - corners[0]).cross(&(corners[i + 1] - corners[0])).dot(&normal) > 0.0
    };
    if last <= 3 && (1..last).all(faces_forward) {
        return (1..last).map(|i| [0, i, i + 1]).collect();
    }
    let axis = normal.iamax();
    let mut ears: Vec<usize> = Vec::new();
    let flat = corners.iter().map(|p| seen_along(axis, &(p - corners[0].coords)));
    earcut::Earcut::new().earcut(flat, &[], &mut ears);

    // Earcut drops corners that are in line or repeated. Its chords are kept, and the gaps
    // between them filled, so that every side of the polygon is an edge of some triangle.
    let chord = |(a, b): (usize, usize)| (a.min(b), a.max(b));
    let mut chords: Vec<_> = ears.chunks_exact(3).flat_map(sides).map(chord).collect();
    chords.extend((0..last).map(|i| (i, i + 1)));
    chords.sort_unstable();
    let mut triangles = Vec::with_capacity(last - 1);
    let mut open = vec![(0, last)];
    while let Some((from, to)) = open.pop() {
        if to - from >= 2 {
            let (_, apex) = chords[chords.partition_point(|&chord| chord < (from, to)) - 1];
            triangles.push([from, apex, to]);
            open.extend([(apex, to), (from, apex)]);
        }
    }
    triangles
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_covers(ring: &[[f64; 2]], area: f64) {
        for start in 0..ring.len() {
            for mirror in [1.0, -1.0] {
                let turned = ring.iter().cycle().skip(start).take(ring.len());
                let corners: Vec<_> =
                    turned.map(|&[x, y]| Point::new(mirror * x, 0.0, y)).collect();
                let triangles = triangulate(&corners);
                assert_eq!(triangles.len(), ring.len() - 2);
                let areas =
                    triangles.iter().map(|t| area_vector(&t.map(|i| corners[i])).norm() / 2.0);
                assert_eq!(areas.sum::<f64>(), area, "from corner {start}, mirror {mirror}");
            }
        }
    }

    #[test]
    fn concave_polygons_are_covered_once() {
        assert_covers(&[[0., 0.], [4., 0.], [1., 1.], [0., 4.]], 4.0);
        assert_covers(&[[0., 0.], [1., 0.], [2., 0.], [2., 1.], [1., 1.], [1., 2.], [0., 2.]], 3.0);
    }

    #[test]
    fn a_keyhole_keeps_its_hole() {
        let outer = [[0., 0.], [3., 0.], [3., 3.], [0., 3.], [0., 0.]];
        let inner = [[1., 1.], [1., 2.], [2., 2.], [2., 1.], [1., 1.]];
        assert_covers(&[outer, inner].concat(), 8.0);
    }

    #[test]
    fn degenerate_polygons_keep_their_count() {
        assert_covers(&[[0., 0.], [1., 0.], [2., 0.], [3., 0.], [1., 0.]], 0.0);
        assert_covers(&[[0., 0.], [2., 0.], [2., 0.], [2., 2.], [0., 2.]], 4.0);
    }
}
