//! The figures that sum up one mesh's hulls.

use crate::cover::Approximation;
use crate::mesh::Mesh;

/// What `approximate --json` prints about one mesh. The fields are those of [`Approximation`].
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct HullFigures {
    /// The number of the mesh's faces.
    pub triangles: usize,
    /// The number of hulls.
    pub hulls: usize,
    /// The most vertices that a hull has.
    pub most_vertices: usize,
    /// The proven error, as a length.
    pub error: f64,
    /// The error as a share of the mesh's diagonal.
    pub error_share: f64,
    /// The solid's own volume.
    pub volume: f64,
    /// The volume that the hulls have outside the solid.
    pub added_volume: f64,
    /// The added volume as a share of the solid's. It is None if the solid has no volume.
    pub added_share: Option<f64>,
    /// Whether holes in the mesh were spanned.
    pub spans_holes: bool,
    /// Whether flat faces and resting planes are kept.
    pub keeps_flat: bool,
    /// The number of the hulls that simulators get as primitives.
    pub primitives: usize,
    /// The time that it took to find the hulls.
    pub seconds: f64,
}

impl HullFigures {
    /// Sums up the hulls that were `found` for `mesh` in so many `seconds`.
    pub fn new(mesh: &Mesh, found: &Approximation, seconds: f64) -> Self {
        Self {
            triangles: mesh.face_count(),
            hulls: found.hulls.len(),
            most_vertices: found.hulls.iter().map(|hull| hull.positions.len()).max().unwrap_or(0),
            error: found.error,
            error_share: found.error_share,
            volume: found.solid_volume,
            added_volume: found.added_volume,
            added_share: (found.solid_volume > 0.0)
                .then(|| found.added_volume / found.solid_volume),
            spans_holes: found.spans_holes,
            keeps_flat: found.keeps_flat,
            primitives: found.primitives.iter().flatten().count(),
            seconds,
        }
    }
}
