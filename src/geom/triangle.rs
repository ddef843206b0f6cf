//! Closest points and crossings of triangles, any of which may be a segment or a point.
//!
//! Every point returned lies on its triangle, so a distance is never too small, and the formulas
//! avoid the cancellation that slivers and near-parallel edges cause in the usual ones.

use super::predicates::side;
use super::{Point, Triangle, Vector};

pub(crate) fn area([a, b, c]: &Triangle) -> f64 {
    (b - a).cross(&(c - a)).norm() / 2.0
}

pub(crate) fn centroid([a, b, c]: &Triangle) -> Point {
    a + ((b - a) + (c - a)) / 3.0
}

/// The two halves on either side of the middle of the longest edge, wound as the whole is.
pub(crate) fn halves(corners: &Triangle) -> [Triangle; 2] {
    let side = |k: usize| (corners[(k + 1) % 3] - corners[k]).norm_squared();
    let longest = (0..3).max_by(|&i, &j| side(i).total_cmp(&side(j))).unwrap_or(0);
    let [a, b, c] = [0, 1, 2].map(|k| corners[(longest + k) % 3]);
    let middle = nalgebra::center(&a, &b);
    [[a, middle, c], [middle, b, c]]
}

pub(crate) fn longest_edge([a, b, c]: &Triangle) -> f64 {
    (b - a).norm_squared().max((c - b).norm_squared()).max((a - c).norm_squared()).sqrt()
}

/// `numerator / denominator` within 0 to 1, and 0 for 0 / 0.
#[inline]
fn share(numerator: f64, denominator: f64) -> f64 {
    (numerator / (denominator + f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

pub(crate) fn closest_on_segment(p: &Point, from: &Point, to: &Point) -> Point {
    let along = to - from;
    from + along * share((p - from).dot(&along), along.norm_squared())
}

#[inline]
pub(crate) fn closest_between_segments(
    a: &Point,
    along_a: &Vector,
    b: &Point,
    along_b: &Vector,
) -> [Point; 2] {
    let (offset, across) = (b - a, along_a.cross(along_b));
    let s = share(offset.cross(along_b).dot(&across), across.norm_squared());
    let t = share((along_a * s - offset).dot(along_b), along_b.norm_squared());
    let s = share((along_b * t + offset).dot(along_a), along_a.norm_squared());
    [a + along_a * s, b + along_b * t]
}

/// A triangle in orthogonal coordinates: its longest edge runs from (0, 0) to (1, 0), and its
/// third corner is at (`apex`, 1).
struct TriangleFrame {
    origin: Point,
    base: Vector,
    up: Vector,
    apex: f64,
}

impl TriangleFrame {
    fn of(triangle: &Triangle) -> Option<Self> {
        let length_sq = |k: usize| (triangle[(k + 1) % 3] - triangle[k]).norm_squared();
        let first = (1..3).fold(0, |best, k| if length_sq(k) > length_sq(best) { k } else { best });
        let origin = triangle[first];
        let base = triangle[(first + 1) % 3] - origin;
        let rising = triangle[(first + 2) % 3] - origin;
        let apex = rising.dot(&base) / base.norm_squared();
        // A sliver's height is mostly rounding after one projection, so project twice.
        let up = rising - base * apex;
        let up = up - base * (up.dot(&base) / base.norm_squared());
        (up.norm_squared() > 0.0).then_some(Self { origin, base, up, apex })
    }

    /// The foot of the perpendicular from `p`, if it is within the triangle.
    #[inline]
    fn foot(&self, p: &Point) -> Option<Point> {
        let offset = p - self.origin;
        let x = offset.dot(&self.base) / self.base.norm_squared();
        let y = offset.dot(&self.up) / self.up.norm_squared();
        let inside = y >= 0.0 && x >= self.apex * y && 1.0 - x >= (1.0 - self.apex) * y;
        inside.then(|| self.origin + (self.base * x + self.up * y))
    }
}

/// The foot of the perpendicular from `p`, if it is within the triangle.
pub(crate) fn foot(triangle: &Triangle, p: &Point) -> Option<Point> {
    TriangleFrame::of(triangle)?.foot(p)
}

pub(crate) fn closest_to_point(triangle: &Triangle, p: &Point) -> Point {
    foot(triangle, p).unwrap_or_else(|| {
        let on_edge = |k: usize| closest_on_segment(p, &triangle[k], &triangle[(k + 1) % 3]);
        let nearer = |a: Point, b: Point| {
            if (b - p).norm_squared() < (a - p).norm_squared() { b } else { a }
        };
        nearer(nearer(on_edge(0), on_edge(1)), on_edge(2))
    })
}

/// The closest points of two triangles, if neither passes through the other: see [`piercing`].
pub(crate) fn closest_points(a: &Triangle, b: &Triangle) -> [Point; 2] {
    let edges = |t: &Triangle| [t[1] - t[0], t[2] - t[1], t[0] - t[2]];
    let (edges_a, edges_b) = (edges(a), edges(b));
    let between =
        |k: usize| closest_between_segments(&a[k / 3], &edges_a[k / 3], &b[k % 3], &edges_b[k % 3]);
    // With no branch among them, the nine pairs of edges are worked on at once.
    let (mut pairs, mut nearest, mut best_sq) = ([[a[0], b[0]]; 9], 0, f64::INFINITY);
    for (k, pair) in pairs.iter_mut().enumerate() {
        *pair = between(k);
        let distance_sq = (pair[1] - pair[0]).norm_squared();
        nearest = std::hint::select_unpredictable(distance_sq < best_sq, k, nearest);
        best_sq = best_sq.min(distance_sq);
    }
    let mut best = pairs[nearest];
    let mut offer = |pair: [Point; 2]| {
        let distance_sq = (pair[1] - pair[0]).norm_squared();
        if distance_sq < best_sq {
            (best, best_sq) = (pair, distance_sq);
        }
    };
    if let Some(frame) = TriangleFrame::of(a) {
        b.iter().filter_map(|p| Some([frame.foot(p)?, *p])).for_each(&mut offer);
    }
    if let Some(frame) = TriangleFrame::of(b) {
        a.iter().filter_map(|p| Some([*p, frame.foot(p)?])).for_each(&mut offer);
    }
    best
}

/// A point where an edge of one triangle passes from one side of the other to its other side,
/// decided exactly. Triangles that meet in any other way have closest points that coincide.
pub(crate) fn piercing(a: &Triangle, b: &Triangle) -> Option<Point> {
    let point = |edges: &Triangle, sheet: &Triangle| {
        let (from, to) = piercing_edge(edges, sheet, false)?;
        let normal = super::predicates::normal(&sheet[0], &sheet[1], &sheet[2]);
        let [above, below] = [from, to].map(|p| normal.dot(&(p - sheet[0])).abs());
        Some(from + (to - from) * share(above, above + below))
    };
    point(a, b).or_else(|| point(b, a))
}

/// Whether an edge of one passes through the inside of the other, rather than touching it.
pub(crate) fn cross_properly(a: &Triangle, b: &Triangle) -> bool {
    piercing_edge(a, b, true).or_else(|| piercing_edge(b, a, true)).is_some()
}

fn piercing_edge(edges: &Triangle, [a, b, c]: &Triangle, strictly: bool) -> Option<(Point, Point)> {
    let heights = edges.map(|p| if [a, b, c].contains(&&p) { 0.0 } else { side(a, b, c, &p) });
    (0..3).find_map(|k| {
        let (high, low) = if heights[k] > 0.0 { (k, (k + 1) % 3) } else { ((k + 1) % 3, k) };
        let (from, to) = (edges[high], edges[low]);
        let passes_inside = |(p, q): (&Point, &Point)| {
            let volume = side(&to, &from, p, q);
            volume > 0.0 || (volume == 0.0 && !strictly)
        };
        let spans = heights[high] > 0.0 && heights[low] < 0.0;
        (spans && [(a, b), (b, c), (c, a)].into_iter().all(passes_inside)).then_some((from, to))
    })
}

/// How far along the unit vector `direction` a ray meets the triangle's plane.
#[inline]
pub(crate) fn ray_to_plane([a, b, c]: &Triangle, origin: &Point, direction: &Vector) -> f64 {
    let normal = super::predicates::normal(a, b, c);
    normal.dot(&(a - origin)) / normal.dot(direction)
}

/// How far along the unit vector `direction` a ray comes within `slack` of the triangle. A ray
/// through an edge hits each of its triangles, but one that stays within `slack` of a triangle's
/// plane misses it: only rounding would decide where.
pub(crate) fn ray_hit(
    triangle: &Triangle,
    origin: &Point,
    direction: &Vector,
    slack: f64,
) -> Option<f64> {
    let edges = || super::polygon::sides(triangle).map(|(from, to)| (from, to - from));
    let (mut passes_left, mut passes_right) = (false, false);
    for (from, along) in edges() {
        let volume = (from - origin).cross(&along).dot(direction);
        let doubt = slack * along.norm();
        (passes_left, passes_right) =
            (passes_left | (volume > doubt), passes_right | (volume < -doubt));
    }
    if passes_left == passes_right {
        return None;
    }
    let is_near = |&distance: &f64| {
        let p = origin + direction * distance;
        (closest_to_point(triangle, &p) - p).norm() <= 4.0 * slack
    };
    let in_plane = ray_to_plane(triangle, origin, direction);
    // At a shallow angle, the place where it meets the plane may be far from where it grazes.
    let by_edges = edges().map(|(from, along)| {
        let across = along - direction * along.dot(direction);
        (from + along * share((origin - from).dot(&across), across.norm_squared()) - origin)
            .dot(direction)
    });
    let hit = Some(in_plane).filter(is_near).or_else(|| by_edges.filter(is_near).reduce(f64::min));
    hit.filter(|&distance| distance >= -slack).map(|distance| distance.max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn distance(a: &Triangle, b: &Triangle) -> f64 {
        let [p, q] = piercing(a, b).map_or_else(|| closest_points(a, b), |point| [point; 2]);
        (p - q).norm()
    }

    #[cfg(feature = "parry")]
    #[test]
    fn distances_match_parry() {
        use parry3d_f64::{math, query, shape};
        let mut random = Random::new(0);
        let theirs = |t: &Triangle| {
            let [a, b, c] = t.map(|p| math::Vector::new(p.x, p.y, p.z));
            shape::Triangle::new(a, b, c)
        };
        for _ in 0..3000 {
            let [a, b] = [(); 2].map(|_| [(); 3].map(|_| Point::from(random.in_cube())));
            let origin = math::Pose::IDENTITY;
            let expected = query::distance(&origin, &theirs(&a), &origin, &theirs(&b)).unwrap();
            assert!((distance(&a, &b) - expected.distance).abs() < 1e-7, "{a:?} {b:?}");
        }
    }

    #[test]
    fn slivers_and_near_parallel_edges_keep_full_precision() {
        let mut random = Random::new(1);
        for power in 0..400 {
            let (turn, width) = (random.rotation(), 10f64.powi(-(power % 20)));
            let place = |t: [[f64; 3]; 3]| t.map(|p| turn * Point::from(p));
            let sliver = place([[0.0, -width, 0.0], [0.0, width, 0.0], [1.0, 0.0, 0.0]]);
            let spike = place([[0.4, 0.0, 1e-12], [0.0, 1.0, 1.0], [1.0, 1.0, 1.0]]);
            assert!((distance(&sliver, &spike) - 1e-12).abs() < 1e-15, "width {width}");
            let blade = place([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.5, 0.0, -1.0]]);
            let skew = place([[0.0, -width, 1e-12], [1.0, width, 1e-12], [0.5, 0.0, 1.0]]);
            assert!((distance(&blade, &skew) - 1e-12).abs() < 1e-15, "angle {width}");
        }
    }

    #[test]
    fn a_triangle_may_be_a_point_or_a_segment() {
        let sheet = [[0., 0., 0.], [4., 0., 0.], [0., 4., 0.]].map(Point::from);
        assert_eq!(distance(&sheet, &[Point::new(1.0, 1.0, 2.0); 3]), 2.0);
        let pin = [[1., 1., 1.], [1., 1., -1.], [1., 1., 1.]].map(Point::from);
        assert_eq!(piercing(&sheet, &pin), Some(Point::new(1.0, 1.0, 0.0)));
    }
}
