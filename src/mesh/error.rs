//! Why some positions and polygons are no mesh.

use super::{MAX_ELEMENTS, MeshWarning};
use crate::geom::tolerance::{MAX_COORDINATE, MIN_DIAGONAL};

/// Why a mesh could not be made. Faces and vertices count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// No polygon has three corners.
    #[error("the mesh is empty: it has no faces")]
    Empty,
    /// A cloud has no point, or a grid no solid voxel.
    #[error("there is no point or voxel, and a model cannot be empty; leave it out")]
    NoPoints,
    /// A polygon names a vertex that does not exist.
    #[error("face {face} uses vertex {vertex} (from 0), but there are only {count}")]
    #[non_exhaustive]
    VertexOutOfRange {
        /// The polygon.
        face: usize,
        /// The index that it gives.
        vertex: usize,
        /// How many vertices there are.
        count: usize,
    },
    /// A coordinate is NaN, infinite or out of range.
    #[error(
        "vertex {vertex} (from 0) has the coordinate {value:e}; it must be a number within ±{MAX_COORDINATE:e}"
    )]
    #[non_exhaustive]
    BadCoordinate {
        /// The vertex.
        vertex: usize,
        /// Its coordinate, after scaling.
        value: f64,
    },
    /// There are too many triangles or vertices.
    #[error("{count} triangles or vertices is over the limit of {MAX_ELEMENTS}")]
    #[non_exhaustive]
    TooLarge {
        /// How many there are.
        count: usize,
    },
    /// The whole mesh is too small for exact arithmetic.
    #[error("the mesh is only {diagonal:e} across; scale it to at least {MIN_DIAGONAL:e}")]
    #[non_exhaustive]
    TooSmall {
        /// The diagonal of its bounding box.
        diagonal: f64,
    },
    /// The scale is not a positive number.
    #[error("the scale must be a positive number, not {0}")]
    BadScale(f64),
    /// The welding distance is negative or not a number.
    #[error("the weld distance must be a number from 0 up, not {0}")]
    BadWeld(f64),
    /// The deflection is not a positive number.
    #[error("the deflection must be a positive number, not {0}")]
    BadDeflection(f64),
    /// A size of a primitive is negative, too large or not a number.
    #[error("a size must be a number from 0 to {MAX_COORDINATE:e}, not {0}")]
    BadSize(f64),
    /// The length of a flat array is no multiple of three.
    #[error("{coordinates} coordinates and {indices} indices do not both come in threes")]
    #[non_exhaustive]
    NotTriples {
        /// How many coordinates there are.
        coordinates: usize,
        /// How many indices there are.
        indices: usize,
    },
    /// Faces of the file may be lost, and the options do not
    /// [allow damage](super::MeshOptions::allow_damage).
    #[error("{0}")]
    Damaged(MeshWarning),
}
