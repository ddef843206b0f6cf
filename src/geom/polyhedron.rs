//! Convex polygons and polyhedra that are cut by planes, in floating point.

use super::hull::ConvexHull;
use super::polygon::{outline, sides};
use super::{Bounds, Plane, Point, Triangle, Vector, clip_ring, tangents};

/// Convex polygons, any of which may be a segment or a point.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polygons {
    points: Vec<Point>,
    ends: Vec<u32>,
}

impl Polygons {
    pub fn push(&mut self, corners: impl IntoIterator<Item = Point>) {
        self.points.extend(corners);
        self.close();
    }

    /// Ends the polygon that is being added. Returns false if it has no corners.
    fn close(&mut self) -> bool {
        let is_begun = self.points.len() as u32 > self.ends.last().copied().unwrap_or(0);
        self.ends.extend(is_begun.then_some(self.points.len() as u32));
        is_begun
    }

    /// Each polygon's corners in turn.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Point]> + Clone {
        let start = |k: usize| k.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        (0..self.ends.len()).map(move |k| &self.points[start(k)..self.ends[k] as usize])
    }

    /// The halves of the polygons that are behind `plane`, and those that are in front of it.
    pub fn split(&self, plane: &Plane) -> [Self; 2] {
        self.split_noting(plane, |_| {}, |_, _| {})
    }

    /// Splits the polygons. `on_crossing` gets each point where a side crosses `plane`, and `on_part` gets
    /// a polygon's number with each half that it has corners in.
    fn split_noting(
        &self,
        plane: &Plane,
        mut on_crossing: impl FnMut(Point),
        mut on_part: impl FnMut(usize, usize),
    ) -> [Self; 2] {
        let mut halves = [(); 2].map(|()| Self {
            points: Vec::with_capacity(self.points.len() * 5 / 8 + 16),
            ends: Vec::with_capacity(self.ends.len() * 5 / 8 + 4),
        });
        let (height, is_above) = (|p: &Point| plane.height(p), |height: f64| height > 0.0);
        for (number, corners) in self.iter().enumerate() {
            clip_ring(corners, height, is_above, |crossing, corner, is_in_front| {
                if let Some([from, to]) = crossing {
                    // The crossing is measured from the upper end, so that neighbours agree exactly.
                    let [(high, above), (low, below)] =
                        if is_in_front { [to, from] } else { [from, to] };
                    let crossing = high + (low - high) * (above / (above - below));
                    halves.iter_mut().for_each(|half| half.points.push(crossing));
                    on_crossing(crossing);
                }
                halves[usize::from(is_in_front)].points.push(corner);
            });
            (0..2).filter(|&half| halves[half].close()).for_each(|half| on_part(number, half));
        }
        halves
    }
}

/// A convex solid, by its facets. Their corners may run either way round.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polyhedron {
    pub facets: Polygons,
    /// The plane of each facet, looking outward.
    pub planes: Vec<Plane>,
}

impl Polyhedron {
    pub fn of_box(bounds: &Bounds) -> Self {
        let (mut whole, ends) = (Self::default(), [bounds.min, bounds.max]);
        for (axis, end) in (0..6).map(|k| (k / 2, k % 2)) {
            let corner = |[u, v]: [usize; 2]| {
                Point::from(Vector::from_fn(|k, _| ends[[end, u, v][(k + 3 - axis) % 3]][k]))
            };
            whole.facets.push([[0, 0], [1, 0], [1, 1], [0, 1]].map(corner));
            whole
                .planes
                .push(Plane { normal: Vector::ith(axis, [-1.0, 1.0][end]), through: ends[end] });
        }
        whole
    }

    /// The hull of `points`, which must have a volume.
    pub fn around(points: &[Point]) -> Self {
        let mut whole = Self::default();
        for triangle in ConvexHull::new(points).triangles() {
            let corners @ [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
            if let Some(plane) = Plane::of(&a, &b, &c) {
                whole.facets.push(corners);
                whole.planes.push(plane);
            }
        }
        whole
    }

    /// The polyhedron's vertices, each repeated for every facet that has it.
    pub fn points(&self) -> &[Point] {
        self.facets.points()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.points().iter().copied())
    }

    pub fn holds(&self, p: &Point) -> bool {
        self.planes.iter().all(|plane| plane.height(p) <= 0.0)
    }

    /// The halves behind `plane` and in front of it, either of which may be empty, and the polygon between
    /// them.
    pub fn split(&self, plane: &Plane) -> ([Self; 2], Vec<Point>) {
        let mut crossings = Vec::with_capacity(16);
        let mut planes = [(); 2].map(|()| Vec::with_capacity(self.planes.len() + 1));
        let [back, front] = self.facets.split_noting(
            plane,
            |crossing| crossings.push(crossing),
            |number, half| planes[half].push(self.planes[number]),
        );
        let [u, v] = tangents(&plane.normal);
        let cut =
            outline(&crossings, |p| [u.dot(&(p - plane.through)), v.dot(&(p - plane.through))]);
        let [back_planes, front_planes] = planes;
        let mut halves = [
            Self { facets: back, planes: back_planes },
            Self { facets: front, planes: front_planes },
        ];
        for (half, lid) in
            halves.iter_mut().zip([*plane, plane.flipped()]).filter(|_| !cut.is_empty())
        {
            half.facets.push(cut.iter().copied());
            half.planes.push(lid);
        }
        (halves, cut)
    }
}

/// The triangles of a convex polygon.
pub(crate) fn fan(corners: &[Point]) -> impl Iterator<Item = Triangle> {
    sides(corners).skip(1).take(corners.len().saturating_sub(2)).map(|(b, c)| [corners[0], b, c])
}
