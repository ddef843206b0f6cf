//! Exact signs, from Shewchuk's adaptive predicates in the `robust` crate.

use robust::{Coord, Coord3D};

use super::{Point, Vector};

/// A number that is positive when `p` is above the counter-clockwise triangle `a b c`, and zero when `p` is
/// in its plane.
pub(crate) fn side(a: &Point, b: &Point, c: &Point, p: &Point) -> f64 {
    // The exact path costs a hundred times the filter, and CAD faces would take it constantly.
    if (0..3).any(|k| a[k] == p[k] && b[k] == p[k] && c[k] == p[k]) {
        return 0.0;
    }
    let coord = |p: &Point| Coord3D { x: p.x, y: p.y, z: p.z };
    -robust::orient3d(coord(a), coord(b), coord(c), coord(p))
}

/// A number that is positive when `a b c` turns left, and zero when the three are in line.
pub(crate) fn turn(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    let coord = |[x, y]: [f64; 2]| Coord { x, y };
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// `p` seen from the positive end of a coordinate axis.
pub(crate) fn seen_along(axis: usize, p: &Point) -> [f64; 2] {
    [p[(axis + 1) % 3], p[(axis + 2) % 3]]
}

pub(crate) fn collinear(a: &Point, b: &Point, c: &Point) -> bool {
    (0..3).all(|axis| turn(seen_along(axis, a), seen_along(axis, b), seen_along(axis, c)) == 0.0)
}

/// A bound on the error of [`normal`], relative to its length.
pub(crate) const NORMAL_ERROR: f64 = 2e-13;

/// `(b - a) x (c - a)`, accurate even for a needle, where the plain formula cancels to noise.
pub(crate) fn normal(a: &Point, b: &Point, c: &Point) -> Vector {
    let (u, v) = (b - a, c - a);
    let plain = u.cross(&v);
    if plain.norm_squared() > 1e-4 * u.norm_squared() * v.norm_squared() {
        return plain;
    }
    Vector::from_fn(|axis, _| {
        let [[ax, ay], [bx, by], [cx, cy]] = [a, b, c].map(|p| seen_along(axis, p));
        sum_of_products([(ax, by), (-ay, bx), (bx, cy), (-by, cx), (cx, ay), (-cy, ax)])
    })
}

/// A dot product in fourfold precision (Ogita, Rump and Oishi's DotK).
fn sum_of_products(factors: [(f64, f64); 6]) -> f64 {
    let mut terms = [0.0; 12];
    for (i, (x, y)) in factors.into_iter().enumerate() {
        terms[6 + i] = x * y;
        terms[i] = x.mul_add(y, -terms[6 + i]);
    }
    for _ in 0..3 {
        for i in 1..terms.len() {
            let (x, y) = (terms[i], terms[i - 1]);
            let sum = x + y;
            let from_y = sum - x;
            (terms[i], terms[i - 1]) = (sum, (x - (sum - from_y)) + (y - from_y));
        }
    }
    terms.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn above_a_counter_clockwise_triangle_is_positive() {
        let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].map(Point::from);
        assert!(side(&a, &b, &c, &Point::new(5.0, 5.0, 1e-40)) > 0.0);
        assert_eq!(side(&a, &b, &c, &Point::new(5.0, 5.0, 0.0)), 0.0);
    }

    #[test]
    fn a_needle_keeps_its_normal() {
        let step = f64::EPSILON;
        let [a, b, c] = [[0.0; 3], [1.0 + step, 1.0, 0.0], [1.0, 1.0 - step, 0.0]].map(Point::from);
        assert_eq!(normal(&a, &b, &c), Vector::new(0.0, 0.0, -step * step));
    }
}
