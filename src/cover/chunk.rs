//! The part of a body that is in one convex cell.
//!
//! Its hull's corners are on the body's outline or are corners of the cell, so those are all it
//! keeps. No cut needs a lid, and so any soup of triangles can be cut.

use super::body::Body;
use super::crease::Crease;
use super::part::Part;
use super::wrap::corners_of;
use crate::geom::polygon::area_vector;
use crate::geom::{Bounds, Plane, Point, Polygons, Polyhedron, Vector, span};
use crate::workers::checkpoint;

/// How many faces and points are looked at to choose a cut.
const SAMPLES: usize = 48;
/// A flat side is worth cutting along if its area is this share of the chunk's size squared.
const LEAST_FLAT: f64 = 0.03;
/// A cut along a face passes this far in front of it, so that the face stays with its material.
const STANDOFF: f64 = 1e-6;
/// A middle cut is at this share of the way, since a symmetric mesh has vertices at exactly a half.
const HALFWAY: f64 = 0.498_713;

/// A crease is worth cutting along if it has this share of the chunk's size. A shorter one than the next
/// number is not kept.
const LEAST_CREASE: f64 = 0.2;
const SHORTEST_CREASE: f64 = 0.02;
/// A chunk with no more polygons than this may be cut along any of them, however small.
const FEW_POLYGONS: usize = 24;

pub(super) struct Chunk {
    cell: Polyhedron,
    outline: Polygons,
    /// The cell's corners that are in the body.
    corners: Vec<Point>,
    creases: Vec<Crease>,
    /// Whether it is only its outline, even where that lies in the material of other shells.
    is_sheet: bool,
    pub bounds: Bounds,
}

impl Chunk {
    pub fn whole(part: &Part) -> Self {
        Self { is_sheet: false, ..Self::sheet(part.body, &Vec::from_iter(part.faces())) }
    }

    /// Some triangles of the body's boundary.
    pub fn sheet(body: &Body, faces: &[u32]) -> Self {
        let mut outline = Polygons::default();
        faces.iter().for_each(|&face| outline.push(body.boundary[face as usize]));
        let creases = faces.iter().flat_map(|&face| Crease::all_of(body, face));
        let creases = creases.filter(|it| it.length() >= SHORTEST_CREASE).collect();
        let bounds = Bounds::around(outline.points().iter().copied()).grown(1e-9);
        Self {
            cell: Polyhedron::of_box(&bounds),
            outline,
            corners: Vec::new(),
            creases,
            is_sheet: true,
            bounds,
        }
    }

    /// The hull of `points`, which must have a volume.
    pub fn convex(points: &[Point]) -> Self {
        let corners = corners_of(points);
        Self {
            cell: Polyhedron::around(&corners),
            outline: Polygons::default(),
            bounds: Bounds::around(corners.iter().copied()),
            corners,
            creases: Vec::new(),
            is_sheet: false,
        }
    }

    pub fn polygon_count(&self) -> usize {
        self.outline.iter().len()
    }

    /// Points whose hull holds the chunk. Most are given several times.
    pub fn points(&self) -> impl Iterator<Item = &Point> + Clone {
        self.outline.points().iter().chain(&self.corners)
    }

    /// About `count` of those points, evenly taken, and all the cell's corners.
    pub fn sample(&self, count: usize) -> Vec<Point> {
        let points = self.outline.points();
        points
            .iter()
            .step_by(points.len().div_ceil(count).max(1))
            .chain(&self.corners)
            .copied()
            .collect()
    }

    /// The part that is behind `plane`, and the part that is in front of it.
    pub fn split(&self, part: &Part, plane: &Plane) -> [Option<Self>; 2] {
        checkpoint();
        let ([back, front], mut cut) = self.cell.split(plane);
        let is_near = self.bounds.grown(STANDOFF);
        let is_filled = self.outline.points().is_empty();
        cut.retain(|p| is_filled || !self.is_sheet && is_near.holds(p) && part.contains(p));
        let [behind, ahead] = self.outline.split(plane);
        [(back, behind, false), (front, ahead, true)].map(|(cell, outline, is_front)| {
            let own = self.corners.iter().filter(|p| (plane.height(p) > 0.0) == is_front);
            let mut half = Self {
                cell,
                outline,
                corners: own.chain(&cut).copied().collect(),
                creases: self
                    .creases
                    .iter()
                    .filter_map(|it| it.split(plane)[usize::from(is_front)])
                    .collect(),
                is_sheet: self.is_sheet,
                bounds: Bounds::EMPTY,
            };
            half.bounds = Bounds::around(half.points().copied());
            (half.bounds != Bounds::EMPTY).then_some(half)
        })
    }

    /// A cut along its largest flat side that has more than `depth` of the chunk in front, or else along
    /// a long crease, or else through its middle.
    pub fn natural_cut(&self, depth: f64) -> Plane {
        self.flat_cut(depth).or_else(|| self.crease_cut()).unwrap_or_else(|| self.middle_cut())
    }

    /// Whether `plane` has some of the chunk well on each side.
    pub fn is_divided_by(&self, plane: &Plane) -> bool {
        let (low, high) = span(self.points().map(|p| plane.height(p)));
        (-low).min(high) > STANDOFF
    }

    /// The cut along a long crease that takes off the most.
    fn crease_cut(&self) -> Option<Plane> {
        let size = self.bounds.diagonal();
        let long =
            Vec::from_iter(self.creases.iter().filter(|it| it.length() >= LEAST_CREASE * size));
        let points = if long.is_empty() { Vec::new() } else { self.sample(4 * SAMPLES) };
        let sized = |crease: &&Crease| {
            let (low, high) = span(points.iter().map(|p| crease.plane.height(p)));
            let taken = (-low).min(high);
            (taken > (0.2 * (high - low)).max(4.0 * STANDOFF))
                .then_some((taken * crease.length(), crease.plane))
        };
        let cuts = long.iter().step_by(long.len().div_ceil(SAMPLES).max(1)).filter_map(sized);
        cuts.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plane)| plane)
    }

    pub fn middle_cut(&self) -> Plane {
        let size = self.bounds.size();
        Plane { normal: Vector::ith(size.imax(), 1.0), through: self.bounds.min + size * HALFWAY }
    }

    /// A cut along a flat side, if one is large enough. Such cuts part a drawing's boxes and ribs exactly.
    fn flat_cut(&self, depth: f64) -> Option<Plane> {
        let (size, points) = (self.bounds.diagonal(), self.sample(4 * SAMPLES));
        let depth = depth.min(0.2 * size).max(4.0 * STANDOFF);
        let least_face = LEAST_FLAT * size * size / SAMPLES as f64;
        let faces = self.outline.iter().map(|corners| (area_vector(corners) / 2.0, corners[0]));
        let mut large: Vec<(f64, Plane)> = faces
            .filter(|(area, _)| area.norm_squared() > least_face * least_face)
            .map(|(area, through)| (area.norm(), Plane { normal: area.normalize(), through }))
            .collect();
        large.sort_by(|a, b| b.0.total_cmp(&a.0));
        let flat_area = |plane: &Plane| {
            let is_flush = |other: &Plane| {
                other.normal.dot(&plane.normal) > 0.99999
                    && plane.height(&other.through).abs() < 10.0 * STANDOFF
            };
            large.iter().filter(|(_, other)| is_flush(other)).map(|(area, _)| area).sum::<f64>()
        };
        let divides = |plane: &&Plane| {
            points.iter().any(|p| plane.height(p) > depth)
                && points.iter().any(|p| plane.height(p) < -4.0 * STANDOFF)
        };
        let planes = large
            .iter()
            .map(|(_, plane)| plane)
            .take(4 * SAMPLES)
            .filter(divides)
            .take(SAMPLES / 4);
        let (area, plane) =
            planes.map(|plane| (flat_area(plane), plane)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (area >= LEAST_FLAT * size * size || self.polygon_count() <= FEW_POLYGONS)
            .then(|| Plane { through: plane.through + plane.normal * STANDOFF, ..*plane })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::hull::ConvexHull;

    fn assert_hull_volume(body: &Body, chunk: &Chunk, expected: f64) {
        let points: Vec<Point> = chunk.points().map(|p| body.to_world(p)).collect();
        let volume = ConvexHull::new(&points).volume();
        assert!((volume - expected).abs() < 1e-6, "{volume} should be {expected}");
    }

    #[test]
    fn each_half_has_the_hull_of_the_solid_on_its_side() {
        let body = Body::of_shape("ell");
        let split_at = |x: f64| {
            let through = body.to_local(&Point::new(x, 0.0, 0.0));
            Chunk::whole(&Part::whole(&body))
                .split(&Part::whole(&body), &Plane { normal: Vector::x(), through })
        };
        let [behind, ahead] = split_at(1.5).map(Option::unwrap);
        assert_hull_volume(&body, &behind, 2.75);
        assert_hull_volume(&body, &ahead, 0.5);
        assert!(matches!(split_at(3.0), [Some(_), None]));
    }

    #[test]
    fn cuts_that_meet_inside_the_solid_leave_a_corner_there() {
        let body = Body::of_shape("box");
        let octant = (0..3).fold(Chunk::whole(&Part::whole(&body)), |chunk, axis| {
            let plane = Plane { normal: Vector::ith(axis, 1.0), through: Point::origin() };
            let [behind, _] = chunk.split(&Part::whole(&body), &plane);
            behind.unwrap()
        });
        assert_hull_volume(&body, &octant, body.mesh.bounds().size().product() / 8.0);
    }
}
