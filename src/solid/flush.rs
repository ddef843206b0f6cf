//! How near two faces must be for a boolean to take them as flush.

use crate::geom::tolerance::{
    BOOLEAN_WELD, COARSEST_ROUNDING, DEFAULT_TOLERANCE, FLUSH_ROUNDINGS, FLUSH_THICKNESS,
};
use crate::geom::{Plane, Triangle};
use crate::mesh::{FaceId, Mesh};

/// A mesh has flat sides if at least one edge in this many is flat.
const FLAT_EDGES: usize = 8;

/// What one mesh brings to a flush distance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    noise: f64,
    thickness: f64,
}

impl Allowance {
    pub fn of(mesh: &Mesh) -> Self {
        Self { noise: noise(mesh), thickness: mesh.summed_mass_properties().volume / mesh.area() }
    }

    /// The gap that the two meshes' files explain.
    pub fn beside(self, other: Self) -> f64 {
        (FLUSH_ROUNDINGS * (self.noise + other.noise))
            .min(FLUSH_THICKNESS * self.thickness.min(other.thickness))
    }
}

/// The gap below which `f64` itself cannot hold two faces apart.
pub(super) fn least_distance([a, b]: [&Mesh; 2]) -> f64 {
    BOOLEAN_WELD * a.bounds().union(b.bounds()).largest_coordinate()
}

/// About how far rounding has moved the vertices.
pub(super) fn noise(mesh: &Mesh) -> f64 {
    mesh.rounding_step().min(COARSEST_ROUNDING * mesh.diagonal()).max(roughness(mesh))
}

/// How uneven the flat sides are. It shows rounding that the digits hide, as when a rounded mesh
/// was turned and then saved at full precision.
fn roughness(mesh: &Mesh) -> f64 {
    let rise = |[a, b, c]: &Triangle, other: &Triangle| {
        Plane::of(a, b, c)
            .map_or(0.0, |plane| other.iter().map(|p| plane.height(p).abs()).fold(0.0, f64::max))
    };
    let bends = |face: FaceId| {
        let later = mesh.links(face).into_iter().filter_map(|link| link.face());
        later.filter(move |&other| face < other).map(move |other| {
            let [one, other] = [face, other].map(|face| mesh.corners(face));
            rise(&one, &other).min(rise(&other, &one))
        })
    };
    let flat = mesh.faces().flat_map(bends).filter(|&b| b <= DEFAULT_TOLERANCE * mesh.diagonal());
    let (count, most) = flat.fold((0, 0.0), |(count, most), bend| (count + 1, bend.max(most)));
    if FLAT_EDGES * count >= mesh.face_count() * 3 / 2 { most } else { 0.0 }
}
