//! Exact convex hulls of any dimension, which keep the ids of their points.

mod polytope;

pub(crate) use polytope::{Facet, Polytope};

use super::predicates::{collinear, normal, seen_along, side};
use super::{Point, polygon};

/// The smallest flat that holds a set of points, by points that span it.
pub(crate) enum AffineSpan {
    Empty,
    Point(u32),
    Line([u32; 2]),
    Plane([u32; 3]),
    Space([u32; 4]),
}

impl AffineSpan {
    /// Floating point proposes well-spread points, and exact predicates decide whether they span more.
    pub fn of(points: &[Point], ids: &[u32]) -> Self {
        let at = |id: u32| &points[id as usize];
        let pick = |score: &dyn Fn(&Point) -> f64, is_new: &dyn Fn(&Point) -> bool| {
            let scored = ids.iter().map(|&id| (score(at(id)), id));
            let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id);
            best.into_iter().chain(ids.iter().copied()).find(|&id| is_new(at(id)))
        };
        let Some(&any) = ids.first() else { return Self::Empty };
        let farthest_from = |o: u32| pick(&|p| (p - at(o)).norm_squared(), &|p| p != at(o));
        let Some((a, b)) = farthest_from(any).and_then(|a| Some((a, farthest_from(a)?))) else {
            return Self::Point(any);
        };
        let along = at(b) - at(a);
        let off_line = |p: &Point| (p - at(a)).cross(&along).norm_squared();
        let Some(c) = pick(&off_line, &|p| !collinear(at(a), at(b), p)) else {
            let key = |&id: &u32| at(id)[along.iamax()];
            let order = |i: &u32, j: &u32| key(i).total_cmp(&key(j));
            let ends = [ids.iter().copied().min_by(order), ids.iter().copied().max_by(order)];
            return Self::Line(ends.map(|end| end.unwrap_or(a)));
        };
        let up = normal(at(a), at(b), at(c));
        match pick(&|p| up.dot(&(p - at(a))).abs(), &|p| side(at(a), at(b), at(c), p) != 0.0) {
            Some(d) => Self::Space([a, b, c, d]),
            None => Self::Plane([a, b, c]),
        }
    }
}

/// The exact convex hull of a set of points. It may be solid, flat, a segment or a point.
#[derive(Clone, Debug)]
pub struct ConvexHull {
    dimension: usize,
    vertices: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    volume: f64,
}

impl ConvexHull {
    /// The hull of `points`, in expected O(n log n) time. Points that are not finite are left out.
    ///
    /// ```
    /// use hullwright::{ConvexHull, Point};
    ///
    /// let points = [[0., 0., 0.], [1., 0., 0.], [0.2, 0.2, 0.], [0., 1., 0.]].map(Point::from);
    /// let hull = ConvexHull::new(&points);
    /// assert_eq!((hull.dimension(), hull.vertices()), (2, &[0, 1, 3][..]));
    /// ```
    pub fn new(points: &[Point]) -> Self {
        let is_finite = |&id: &u32| points[id as usize].iter().all(|x| x.is_finite());
        let ids: Vec<u32> = (0..points.len() as u32).filter(is_finite).collect();
        Self::of(points, &ids, &mut Polytope::default())
    }

    pub(crate) fn of(points: &[Point], ids: &[u32], scratch: &mut Polytope) -> Self {
        let at = |id: u32| &points[id as usize];
        let (dimension, mut vertices, triangles) = match AffineSpan::of(points, ids) {
            AffineSpan::Empty => (0, Vec::new(), Vec::new()),
            AffineSpan::Point(id) => (0, vec![id], Vec::new()),
            AffineSpan::Line(ends) => (1, ends.to_vec(), Vec::new()),
            AffineSpan::Plane([a, b, c]) => {
                let axis = normal(at(a), at(b), at(c)).iamax();
                let ring = polygon::outline(ids, |id| seen_along(axis, at(id)));
                let both_sides = |w: &[u32]| [[ring[0], w[0], w[1]], [ring[0], w[1], w[0]]];
                let triangles = ring[1..].windows(2).flat_map(both_sides).collect();
                (2, ring, triangles)
            }
            AffineSpan::Space(simplex) => {
                scratch.rebuild(points, simplex, ids);
                let triangles: Vec<_> = scratch.facets().map(|facet| facet.corners).collect();
                (3, triangles.as_flattened().to_vec(), triangles)
            }
        };
        vertices.sort_unstable();
        vertices.dedup();
        let cone_volume = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|id| at(id) - at(vertices[0]));
            a.cross(&b).dot(&c) / 6.0
        };
        let volume = if dimension == 3 { triangles.iter().map(cone_volume).sum() } else { 0.0 };
        Self { dimension, vertices, triangles, volume }
    }

    /// The hull's dimension: 3 for a solid, 2 for a polygon, 1 for a segment, and 0 for one point or none.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The indices of the hull's points, ascending. They include every corner, and may include a point on a
    /// flat side.
    pub fn vertices(&self) -> &[u32] {
        &self.vertices
    }

    /// The hull's boundary, counter-clockwise from outside. A flat hull has both sides.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The volume that it encloses.
    pub fn volume(&self) -> f64 {
        self.volume
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::geom::Vector;
    use crate::random::Random;

    fn assert_is_hull(points: &[Point], hull: &ConvexHull) {
        let edges: HashSet<_> = hull.triangles().iter().flat_map(|t| polygon::sides(t)).collect();
        assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))), "not closed");
        for triangle in hull.triangles() {
            let [a, b, c] = triangle.map(|id| points[id as usize]);
            assert!(!collinear(&a, &b, &c));
            assert!(points.iter().all(|p| side(&a, &b, &c, p) <= 0.0), "a point is outside");
        }
    }

    #[test]
    fn thin_rotated_and_distant_grids_lose_no_point() {
        for seed in 0..120 {
            let mut random = Random::new(seed);
            let squash = Vector::new(
                1.0,
                [1.0, 1e-9][random.below(2)],
                [1.0, 1e-3, 1e-14, 0.0][random.below(4)],
            );
            let turn = if seed % 3 == 0 { Default::default() } else { random.rotation() };
            let offset = Point::from(Vector::repeat([0.0, 1e9][random.below(2)]));
            let mut cell = || Vector::from_fn(|_, _| random.below(5) as f64).component_mul(&squash);
            let points: Vec<_> = (0..80).map(|_| offset + turn * cell()).collect();
            assert_is_hull(&points, &ConvexHull::new(&points));
        }
    }

    #[cfg(feature = "parry")]
    #[test]
    fn volume_matches_parry_on_thick_sets() {
        use parry3d_f64::{math, shape::ConvexPolyhedron, shape::Shape};
        for seed in 0..20 {
            let mut random = Random::new(seed);
            let points: Vec<Point> = (0..200).map(|_| random.in_cube().into()).collect();
            let theirs: Vec<_> = points.iter().map(|p| math::Vector::new(p.x, p.y, p.z)).collect();
            let volume =
                ConvexPolyhedron::from_convex_hull(&theirs).unwrap().mass_properties(1.0).mass();
            assert!((ConvexHull::new(&points).volume() - volume).abs() < 1e-9);
        }
    }

    #[test]
    fn adding_points_singly_gives_the_same_hull() {
        let mut random = Random::new(1);
        let points: Vec<Point> =
            (0..500).map(|i| (random.direction() * [1.0, 0.9][i % 2]).into()).collect();
        let mut grown = Polytope::default();
        grown.rebuild(&points, [0, 1, 2, 3], &[]);
        for id in 4..500 {
            if grown.survey(&points, id) {
                grown.commit();
            }
        }
        let corners: HashSet<u32> = grown.facets().flat_map(|facet| facet.corners).collect();
        assert_eq!(corners, ConvexHull::new(&points).vertices().iter().copied().collect());
    }

    #[test]
    fn segments_points_and_nothing_are_hulls() {
        let line = [1.0, 3.0, -2.0, 0.0].map(|x| Point::new(x, 2.0 * x, 0.0));
        assert_eq!(ConvexHull::new(&line).vertices(), [1, 2]);
        assert_eq!(ConvexHull::new(&[line[0]; 3]).vertices(), [0]);
        assert!(ConvexHull::new(&[]).vertices().is_empty());
    }
}
