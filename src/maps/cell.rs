//! The size of a map's cells on the ground.

use crate::geom::tolerance::MAX_COORDINATE;

/// Why a map has no cell size that can be used. The remedy is to give one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CellError {
    /// The file names no unit, and its coordinates look like longitudes and latitudes.
    #[error("its cell size may be in degrees, as it names no unit; give the size on the ground")]
    MaybeDegrees,
    /// The map's coordinates are angles, but not degrees on the Earth.
    #[error(
        "its cell size is an angle, and not in degrees on the Earth; give the size on the ground"
    )]
    UnknownAngle,
    /// The map's rows do not run along x, or its columns do not run along y.
    #[error(
        "its grid is rotated, sheared or warped; resample it to north up, or give a cell size to take its rows as they are"
    )]
    Rotated,
    /// The file has heights in feet and cells in metres, or the reverse.
    #[error("its heights and its cells have different units; give the cell size in the heights'")]
    MixedUnits,
    /// A size is not positive, or the map would reach beyond the range of coordinates.
    #[error("sizes must be above 0, and must keep the map within ±{MAX_COORDINATE:e}")]
    OutOfRange,
}
