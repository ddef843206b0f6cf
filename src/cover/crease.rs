//! The edges at which a body is not convex. A cut through one mends that exactly, as in a bore.

use super::body::Body;
use crate::geom::polygon::sides;
use crate::geom::{Plane, Point};
use crate::mesh::FaceId;

/// An edge is reflex if each face rises above the other's plane by this much.
const LEAST_RISE: f64 = 2e-5;
/// An end this near a cutting plane counts as on it.
const ROUNDING: f64 = 1e-9;

/// A reflex edge of a solid, or an edge at which a sheet bends or ends.
#[derive(Clone, Copy)]
pub(super) struct Crease {
    pub ends: [Point; 2],
    /// The plane through it that halves its angle, or stands upright on its one face.
    pub plane: Plane,
    pub is_reflex: bool,
}

impl Crease {
    /// The creases of a triangle of the body's boundary. One that two faces share comes with the first.
    pub fn all_of(body: &Body, face: u32) -> impl Iterator<Item = Self> {
        let corners = |face: u32| &body.boundary[face as usize];
        let plane =
            move |face: u32| Plane::of(&corners(face)[0], &corners(face)[1], &corners(face)[2]);
        let links =
            ((face as usize) < body.mesh.face_count()).then(|| body.mesh.links(FaceId(face)));
        sides(corners(face)).zip(links.into_iter().flatten()).filter_map(
            move |((from, to), link)| {
                let is_sheet = !body.is_solid_at(face);
                let Some(FaceId(other)) = link.face() else {
                    let plane = plane(face).filter(|_| is_sheet)?.upright_along(&from, &to)?;
                    return Some(Self { ends: [from, to], plane, is_reflex: false });
                };
                let [own, beyond] =
                    [Some(face).filter(|_| face < other).and_then(plane)?, plane(other)?];
                let rise = |plane: &Plane, face| {
                    corners(face).iter().map(|p| plane.height(p)).sum::<f64>()
                };
                let rises = [rise(&own, other), rise(&beyond, face)];
                let is_reflex = rises.iter().all(|&rise| rise > LEAST_RISE);
                let is_bent = is_sheet && rises.iter().all(|&rise| rise < -LEAST_RISE);
                let normal = (is_reflex || is_bent)
                    .then(|| own.normal - beyond.normal)?
                    .try_normalize(0.0)?;
                Some(Self { ends: [from, to], plane: Plane { normal, through: from }, is_reflex })
            },
        )
    }

    pub fn length(&self) -> f64 {
        (self.ends[1] - self.ends[0]).norm()
    }

    /// Its parts behind `plane` and in front. One that lies in the plane is mended, and has neither.
    pub fn split(&self, plane: &Plane) -> [Option<Self>; 2] {
        let [from, to] = self.ends;
        let [first, second] = self.ends.map(|p| plane.height(&p));
        let crossing = || from.lerp(&to, first / (first - second));
        [-1.0, 1.0].map(|side| {
            let ends = match [first, second].map(|height| side * height) {
                [a, b] if a.max(b) <= ROUNDING => return None,
                [a, _] if a < 0.0 => [crossing(), to],
                [_, b] if b < 0.0 => [from, crossing()],
                _ => self.ends,
            };
            Some(Self { ends, ..*self })
        })
    }
}
