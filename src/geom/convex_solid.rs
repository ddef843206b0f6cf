//! A convex solid with vertices of its own.

use super::hull::ConvexHull;
use super::tolerance::{CONTACT_ROUNDING, MAX_COORDINATE};
use super::{Bounds, Point, Triangle, Vector, triangle};

/// A convex solid, such as a cell of an exact partition or a hull of an approximate cover.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "StoredSolid")]
#[non_exhaustive]
pub struct ConvexSolid {
    /// The solid's vertices.
    #[serde(with = "crate::geom::stored")]
    pub positions: Vec<Point>,
    /// The solid's boundary, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// The volume that it encloses.
    pub volume: f64,
    /// The indices of the solid's neighbours, in the list of solids that it came with.
    pub neighbours: Vec<usize>,
}

/// A solid as it is read, before it is checked.
#[derive(serde::Deserialize)]
struct StoredSolid {
    #[serde(with = "crate::geom::stored")]
    positions: Vec<Point>,
    triangles: Vec<[u32; 3]>,
    volume: f64,
    neighbours: Vec<usize>,
}

impl TryFrom<StoredSolid> for ConvexSolid {
    type Error = &'static str;

    fn try_from(stored: StoredSolid) -> Result<Self, Self::Error> {
        let StoredSolid { positions, triangles, volume, neighbours } = stored;
        let is_sound = !positions.is_empty()
            && positions.iter().all(|p| p.iter().all(|x| x.abs() <= 2.0 * MAX_COORDINATE))
            && triangles.as_flattened().iter().all(|&vertex| (vertex as usize) < positions.len())
            && volume.is_finite();
        let solid = Self { positions, triangles, volume, neighbours };
        is_sound.then_some(solid).ok_or("the stored solid is damaged")
    }
}

impl ConvexSolid {
    /// The convex hull of `points`, which must be finite. There must be at least one.
    pub fn around(points: &[Point]) -> Self {
        Self::of_hull(points, &ConvexHull::new(points))
    }

    pub(crate) fn of_hull(points: &[Point], hull: &ConvexHull) -> Self {
        let local = |vertex: u32| hull.vertices().partition_point(|&other| other < vertex) as u32;
        Self {
            positions: hull.vertices().iter().map(|&vertex| points[vertex as usize]).collect(),
            triangles: hull.triangles().iter().map(|corners| corners.map(local)).collect(),
            volume: hull.volume(),
            neighbours: Vec::new(),
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.positions.iter().copied())
    }

    /// The solid's volume over its area, which is from a sixth to a half of its least width.
    pub(crate) fn thickness(&self) -> f64 {
        self.volume / self.area().max(f64::MIN_POSITIVE)
    }

    pub(crate) fn area(&self) -> f64 {
        self.faces().map(|corners| triangle::area(&corners)).sum()
    }

    pub(crate) fn face(&self, number: usize) -> Triangle {
        self.triangles[number].map(|vertex| self.positions[vertex as usize])
    }

    pub(crate) fn faces(&self) -> impl Iterator<Item = Triangle> {
        (0..self.triangles.len()).map(|number| self.face(number))
    }

    /// The centre of mass of the solid, which must have a volume.
    pub(crate) fn centre(&self) -> Point {
        let first = self.positions[0];
        let moment = |corners: Triangle| {
            let [a, b, c] = corners.map(|p| p - first);
            (a + b + c) * a.cross(&b).dot(&c)
        };
        first + self.faces().map(moment).sum::<Vector>() / (24.0 * self.volume)
    }

    /// The volume that rounding its vertices can add or take.
    pub(crate) fn rounding(&self) -> f64 {
        CONTACT_ROUNDING * self.bounds().largest_coordinate() * self.area()
    }
}
