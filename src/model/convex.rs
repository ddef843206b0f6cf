//! Recognising a mesh that is made of convex solids.
//!
//! Files round their coordinates, so few meshes are exactly convex. A solid is therefore known by
//! two hulls: its own, which holds it, and that hull shrunk a little, which it holds.

use std::collections::HashMap;

use super::Hull;
use crate::geom::polygon::area_vector;
use crate::geom::tolerance::PLANE_ROUNDING;
use crate::geom::{Point, SupportTable, Vector, span};
use crate::mesh::{FaceId, Mesh, ShellKind};

/// A solid counts as convex if it holds its hull shrunk to this share. Any share would give right
/// answers, and this one takes in files rounded to three digits.
const LEAST_FULLNESS: f64 = 0.98;
/// Shrinking a hull by this share more than it needs allows for rounding.
const MARGIN: f64 = 1e3 * PLANE_ROUNDING;
/// The test gives up once it has read this many points, plus `MOST_READ_A_FACE` for each face. Only
/// a rim of many thousand corners needs so many, and each step of GJK would be slow on it too.
const MOST_READ: usize = 400_000_000;
const MOST_READ_A_FACE: usize = 2_000;

/// A hull, shrunk until it is all material.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InnerHull {
    /// The hull is shrunk about `middle`, to the share `fullness` of its size.
    pub middle: Point,
    pub fullness: f64,
    /// No point of the outer hull is farther from the inner hull than this.
    pub dent: f64,
}

/// The faces and the hull of each closed shell. The result is None unless those shells make up
/// `mesh` and all are convex.
pub(super) fn convex_solids(mesh: &Mesh) -> Option<(Vec<Vec<FaceId>>, Vec<Hull>)> {
    let solid = mesh.solid();
    let is_all_material = solid.spans().is_empty()
        && mesh.shells().iter().all(|shell| shell.kind == ShellKind::Material)
        && mesh.faces().all(|face| solid.is_bounded_by(face));
    let shells = is_all_material.then(|| solid.faces_by_shell())?;
    let convex_hull = |faces: &Vec<FaceId>| {
        let hull = may_be_convex(mesh, faces).then(|| Hull::of_faces(mesh, faces))?;
        Some(Hull { inner: Some(InnerHull::within(mesh, faces, &hull)?), ..hull })
    };
    let hulls = shells.iter().map(convex_hull).collect::<Option<_>>()?;
    Some((shells, hulls))
}

/// A quick test that spares most meshes the cost of a hull: a shell is not convex if much of it
/// lies in front of one of a few sampled faces.
fn may_be_convex(mesh: &Mesh, faces: &[FaceId]) -> bool {
    let area = |face: &&FaceId| area_vector(&mesh.corners(**face)).norm_squared();
    let sample = || faces.iter().step_by(faces.len().div_ceil(64));
    faces.chunks(faces.len().div_ceil(16)).all(|some| {
        let largest = some.iter().take(8).max_by(|a, b| area(a).total_cmp(&area(b)));
        let corners = mesh.corners(*largest.unwrap_or(&some[0]));
        let normal = area_vector(&corners);
        let (low, high) = span(sample().map(|&f| normal.dot(&(mesh.corners(f)[0] - corners[0]))));
        high <= 0.05 * (high - low) + 1e-3 * normal.norm() * mesh.diagonal()
    })
}

impl InnerHull {
    /// The core of a sphere or a capsule is its own hull.
    pub(super) fn whole(hull: &Hull) -> Self {
        Self { middle: hull.centre, fullness: 1.0, dent: 0.0 }
    }

    /// Shrinks `hull` until it fits in the closed shell `faces`. The result is None if the shell is
    /// not nearly convex.
    fn within(mesh: &Mesh, faces: &[FaceId], hull: &Hull) -> Option<Self> {
        let points = hull.table.points();
        let offsets: Vector = points.iter().map(|p| p - hull.centre).sum();
        let middle = hull.centre + offsets / points.len() as f64;
        let rounding = 16.0 * f64::EPSILON * mesh.bounds().largest_coordinate();
        let normal = |face| area_vector(&mesh.corners(face)).try_normalize(0.0);
        let mut reaches = Reaches::new(&hull.table, middle);
        let (mut fullness, mut cones, mut unsigned_cones) = (1.0 - MARGIN, 0.0, 0.0);
        for &face in faces {
            let corners = mesh.corners(face).map(|corner| corner - middle);
            // The hull, shrunk to this share, stays behind a plane that the face is not behind.
            let mut clears = |normal: Vector| {
                let lowest = corners.iter().map(|c| c.dot(&normal)).fold(f64::INFINITY, f64::min);
                let share = |reach: f64| (lowest - rounding) / (reach + rounding);
                share(reaches.along(&normal, |reach| share(reach) >= fullness))
            };
            let mut share = normal(face).map_or(0.0, &mut clears);
            if share < fullness {
                // Rounding tilts a sliver, but not the faces beside it.
                let beside = mesh.links(face).into_iter().filter_map(|link| normal(link.face()?));
                share = beside.map(clears).fold(share, f64::max);
            }
            fullness = fullness.min(share);
            if fullness < LEAST_FULLNESS
                || reaches.read > MOST_READ + MOST_READ_A_FACE * faces.len()
            {
                return None;
            }
            let cone = corners[0].cross(&corners[1]).dot(&corners[2]);
            (cones, unsigned_cones) = (cones + cone, unsigned_cones + cone.abs());
        }
        // No face enters the inner hull, so that is all material unless the shell is a thin bowl.
        let fullness = fullness - MARGIN;
        (cones > unsigned_cones / 2.0).then_some(Self {
            middle,
            fullness,
            dent: (1.0 - fullness) * reaches.radius,
        })
    }
}

/// How far a hull reaches from its middle. Along a flat side's normal the table scans the side's
/// whole rim, so the side's many faces share one answer.
struct Reaches<'a> {
    table: &'a SupportTable,
    middle: Point,
    radius: f64,
    /// The latest direction and its reach, for each set of directions that round to the same key.
    known: HashMap<[i8; 3], (Vector, f64)>,
    /// The number of points that the table has scanned.
    read: usize,
}

impl<'a> Reaches<'a> {
    fn new(table: &'a SupportTable, middle: Point) -> Self {
        let radius = table.points().iter().map(|p| (p - middle).norm()).fold(0.0, f64::max);
        Self { table, middle, radius, known: HashMap::new(), read: 0 }
    }

    /// The reach along a unit vector, or an upper bound on it that passes `will_do`.
    fn along(&mut self, direction: &Vector, will_do: impl Fn(f64) -> bool) -> f64 {
        let unknown = (Vector::zeros(), f64::INFINITY);
        let key = direction.map(|x| (16.0 * x) as i8).into();
        let (near, reach) = self.known.entry(key).or_insert(unknown);
        let bound = *reach + (direction - *near).norm() * self.radius;
        if will_do(bound) {
            return bound;
        }
        self.read += self.table.scan_length(direction);
        let top = self.table.points()[self.table.farthest(direction) as usize];
        (*near, *reach) = (*direction, (top - self.middle).dot(direction).abs());
        *reach
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_faces_of_a_flat_side_share_a_reach_that_is_never_too_short() {
        let mut random = Random::new(1);
        let turn = random.rotation();
        let on_rim = |k: usize| random.direction().xy().normalize().push((k % 2) as f64 - 0.5);
        let points: Vec<Point> = (0..400).map(on_rim).map(|p| (turn * p).into()).collect();
        let table = SupportTable::new(&points).0;
        let mut reaches = Reaches::new(&table, Point::origin());
        for k in 0..200 {
            let axis = Vector::z() * if k % 2 == 0 { 1.0 } else { -1.0 };
            let normal = turn * (axis + 1e-7 * random.direction()).normalize();
            let reach = reaches.along(&normal, |bound| bound < 0.5 + 1e-6);
            let farthest = span(points.iter().map(|p| p.coords.dot(&normal))).1;
            assert!((farthest - 1e-15..0.5 + 1e-6).contains(&reach), "{reach} for {farthest}");
        }
        assert!(reaches.read <= 2 * points.len(), "{} points were read", reaches.read);
    }
}
