//! The solid that hulls stand for: every triangle, and all that is inside.
//!
//! All lengths in this module are shares of the mesh's diagonal, and the origin is its middle.

use super::flats::{FlatFace, flat_faces_of};
use super::keep_out::KeepOut;
use crate::geom::tolerance::F32_FAR_OUT;
use crate::geom::{
    Bounds, BoxTree, Clipper, ConvexSolid, FaceIndex, Plane, Point, SupportTable, Triangle, Vector,
    Windings, triangle,
};
use crate::mesh::{FaceId, Mesh};

/// This share of the diagonal covers the rounding of the cuts and distances in a proof.
const LEAST_ROUNDING: f64 = 1e-7;
/// This share of the error may go into padding a body that is far from the origin.
const MOST_PADDING: f64 = 0.02;

pub(super) struct Body {
    pub mesh: Mesh,
    /// This is false if the mesh is taken as a thin wall.
    pub has_inside: bool,
    pub bounds: Bounds,
    /// The mesh's faces and then, if it has an inside, the triangles that span its holes.
    pub boundary: Vec<Triangle>,
    pub tree: BoxTree,
    /// Its convex hull.
    pub hull: ConvexSolid,
    outermost: SupportTable,
    pub flat_faces: Vec<FlatFace>,
    origin: Point,
    pub unit: f64,
    /// Hulls are padded for coordinates in `f32` up to this far from the world's origin.
    pub padded_reach: f64,
}

/// The point of the boundary that is closest to some other point.
#[derive(Clone, Copy)]
pub(super) struct Closest {
    pub distance: f64,
    pub point: Point,
    pub face: u32,
}

impl Body {
    pub fn new(mesh: &Mesh, has_inside: bool) -> Self {
        let (origin, unit) = (mesh.bounds().centre(), Self::unit_of(mesh));
        let place = |p: Point| Point::from((p - origin) / unit);
        let bounds = Bounds::around([mesh.bounds().min, mesh.bounds().max].map(place)).grown(1e-9);
        let spans = mesh.span_corners().filter(|_| has_inside);
        let faces = mesh.faces().map(|face| mesh.corners(face)).chain(spans);
        let boundary: Vec<Triangle> = faces.map(|corners| corners.map(place)).collect();
        let tree = BoxTree::new(boundary.iter().map(|&corners| Bounds::around(corners)));
        let hull = ConvexSolid::around(&Vec::from_iter(mesh.positions().iter().map(|&p| place(p))));
        let (outermost, flat_faces) = (SupportTable::new(&hull.positions).0, Vec::new());
        let body = Self {
            bounds,
            mesh: mesh.clone(),
            has_inside,
            boundary,
            tree,
            hull,
            outermost,
            flat_faces,
            origin,
            unit,
            padded_reach: (mesh.bounds().largest_coordinate() / unit).min(F32_FAR_OUT + 1.0),
        };
        Self { flat_faces: flat_faces_of(&body), ..body }
    }

    /// Most exports store a far body about its own middle, but an OBJ cannot. So the hulls are padded
    /// for the body's own coordinates too, if that takes little of the `error`.
    pub fn padded_in_place(self, error: f64) -> Self {
        let is_cheap = f64::from(f32::EPSILON) * self.reach() <= MOST_PADDING * error;
        Self { padded_reach: if is_cheap { self.reach() } else { self.padded_reach }, ..self }
    }

    /// The largest coordinate that the body has in the world.
    pub fn reach(&self) -> f64 {
        self.mesh.bounds().largest_coordinate() / self.unit
    }

    /// The length that counts as 1. It is the diagonal, unless the mesh is one point and has none.
    pub fn unit_of(mesh: &Mesh) -> f64 {
        if mesh.diagonal() > 0.0 {
            mesh.diagonal()
        } else {
            mesh.bounds().largest_coordinate().max(1.0)
        }
    }

    pub fn to_world(&self, p: &Point) -> Point {
        self.origin + p.coords * self.unit
    }

    pub fn to_local(&self, p: &Point) -> Point {
        Point::from((p - self.origin) / self.unit)
    }

    /// How far a point can move by the rounding on its way to the world and back.
    pub fn rounding_of(mesh: &Mesh) -> f64 {
        LEAST_ROUNDING
            + 8.0 * f64::EPSILON * mesh.bounds().largest_coordinate() / Self::unit_of(mesh)
    }

    /// Whether `p` is in the solid. For a point on the boundary, either answer may come.
    pub fn contains(&self, p: &Point) -> bool {
        self.has_inside && self.mesh.encloses(&self.to_world(p), self, &mut Windings::default())
    }

    /// Whether some of the body is in front of `plane`.
    pub fn reaches_past(&self, plane: &Plane) -> bool {
        plane.height(&self.outermost.points()[self.outermost.farthest(&plane.normal) as usize])
            > 0.0
    }

    /// Whether a face of the mesh has material behind it.
    pub fn is_solid_at(&self, face: u32) -> bool {
        self.has_inside && self.mesh.solid().is_bounded_by(FaceId(face))
    }

    /// The closest point of one face. Its distance is a convex function of `p`.
    #[inline]
    pub fn closest_on(&self, face: u32, p: &Point) -> Closest {
        let point = triangle::closest_to_point(&self.boundary[face as usize], p);
        Closest { distance: (point - p).norm(), point, face }
    }

    /// The closest point of the boundary. `guess` may be any face, and a near one makes the search quicker.
    pub fn closest(&self, p: &Point, guess: u32) -> Closest {
        let mut best = self.closest_on(guess, p);
        self.tree.visit_near(p, best.distance, |face| {
            let [a, b, c] = &self.boundary[face as usize];
            let normal: Vector = (b - a).cross(&(c - a));
            if normal.dot(&(p - a)).powi(2) <= best.distance.powi(2) * normal.norm_squared() {
                let closest = self.closest_on(face, p);
                best = if closest.distance < best.distance { closest } else { best };
            }
            best.distance
        });
        best
    }

    /// A point of the boundary that is about as near to `keep_out` as `gap`, or nearer.
    pub fn point_near(&self, keep_out: &KeepOut, gap: f64) -> Option<Point> {
        let (near, corners) =
            (keep_out.bounds.grown(gap), |face: u32| &self.boundary[face as usize]);
        let face = self.tree.find(
            |it| it.overlaps(&near),
            |face| keep_out.separation(corners(face), gap).is_err(),
        )?;
        // The face is halved until the half that is too near is a speck.
        let mut part = *corners(face);
        while triangle::longest_edge(&part) > gap {
            let [first, second] = triangle::halves(&part);
            part = if keep_out.separation(&first, gap).is_err() { first } else { second };
        }
        Some(part[0])
    }

    /// False only if none of the solid's boundary is within `bounds` and behind all of `planes`.
    pub fn may_cross(&self, bounds: &Bounds, planes: &[Plane]) -> bool {
        let is_near = |other: &Bounds| {
            other.overlaps(bounds) && planes.iter().all(|plane| plane.lowest_of_box(other) < 0.0)
        };
        let mut clipper = Clipper::default();
        let enters = |face: u32| {
            let corners = &self.boundary[face as usize];
            clipper.reset(corners, &Vector::zeros());
            planes.iter().all(|plane| plane.lowest(corners) < 0.0)
                && planes.iter().all(|plane| clipper.keep_below(plane, 0.0))
        };
        self.tree.find(is_near, enters).is_some()
    }
}

impl FaceIndex for Body {
    fn along_x(&self, p: &Point, mut visit: impl FnMut(u32)) {
        let from = self.to_local(p);
        let ray = Bounds { min: from, max: Point::new(f64::INFINITY, from.y, from.z) };
        let (ray, faces) =
            (ray.grown(Self::rounding_of(&self.mesh)), self.mesh.face_count() as u32);
        self.tree.for_each(
            |bounds| bounds.overlaps(&ray),
            |face| {
                if face < faces {
                    visit(face)
                }
            },
        );
    }
}

#[cfg(test)]
impl Body {
    /// The solid of a built-in shape. The "ell" is a block of 2 by 2 by 1, less the quarter beyond (1, 1).
    pub fn of_shape(name: &str) -> Self {
        Self::new(&crate::shapes::by_name(name, 1).unwrap().into_mesh().unwrap(), true)
    }
}
