//! Finding the size of a map's cells on the ground from its file's coordinates.

use super::{CellError, Grid};
use crate::geom::span;

/// The equatorial radius of WGS 84, in metres.
const EARTH_RADIUS: f64 = 6_378_137.0;
/// The square of the eccentricity of WGS 84.
const ECCENTRICITY_SQ: f64 = 6.694_379_990_14e-3;
/// A cell this small looks like degrees, in which it is about 100 m.
const FINE_CELL: f64 = 0.001;
/// A cell up to this size, about 30 km in degrees, looks like degrees if the map would be steep.
const COARSE_CELL: f64 = 0.25;
/// No ground is this many times as high as it is wide.
const ABSURD_RELIEF: f64 = 10.0;

/// Where a grid lies, in its file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Georeference {
    /// The sides of a cell along x and y.
    pub cell: [f64; 2],
    /// The corner with the least x and y.
    pub corner: [f64; 2],
    /// Whether the coordinates are degrees, if the file says.
    pub is_in_degrees: Option<bool>,
}

impl Georeference {
    /// Finds a cell's sides. Degrees become metres, at the latitude of the grid's middle.
    pub fn cell_on_ground(self, values: &Grid<f64>) -> Result<[f64; 2], CellError> {
        let Self { cell: [x, y], corner, is_in_degrees } = self;
        let size = [x * values.width() as f64, y * values.height() as f64];
        let latitude = corner[1] + size[1] / 2.0;
        match is_in_degrees {
            _ if !size.iter().all(|side| side.is_finite() && *side > 0.0) => {
                Err(CellError::OutOfRange)
            }
            Some(true) if latitude.abs() < 90.0 => {
                let (sine, cosine) = latitude.to_radians().sin_cos();
                let flattening = 1.0 - ECCENTRICITY_SQ * sine * sine;
                let across = EARTH_RADIUS / flattening.sqrt();
                let along = across * (1.0 - ECCENTRICITY_SQ) / flattening;
                Ok([x.to_radians() * across * cosine, y.to_radians() * along])
            }
            Some(true) => Err(CellError::OutOfRange),
            None if self.looks_like_degrees(size, values) => Err(CellError::MaybeDegrees),
            _ => Ok([x, y]),
        }
    }

    /// Whether the grid fits on the globe, and would be tiny or absurdly steep if taken as it is.
    fn looks_like_degrees(self, size: [f64; 2], values: &Grid<f64>) -> bool {
        let Self { cell: [cell, _], corner, .. } = self;
        let middle = [0, 1].map(|axis| corner[axis] + size[axis] / 2.0);
        let fits = (-180.0..360.0).contains(&middle[0]) && middle[1].abs() < 90.0;
        let is_steep = || {
            let (low, high) = span(values.values().iter().copied());
            high - low > ABSURD_RELIEF * size[0].max(size[1])
        };
        fits && (cell < FINE_CELL || (cell <= COARSE_CELL && corner != [0.0; 2] && is_steep()))
    }
}
