//! The library's errors and notices, in Python's terms.

use std::fmt::Display;

use hullwright::io::FileErrorKind;
use hullwright::notices::Notice;
use hullwright::{FileError, MeshError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub const IN_METRES: &str = "; check that the mesh's scale gives metres";

pub fn invalid(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Turns an error of the operating system into the matching `OSError`, and any other into a `ValueError`.
pub fn file_error(error: FileError) -> PyErr {
    match error.kind() {
        FileErrorKind::Io(kind) => std::io::Error::new(*kind, error.to_string()).into(),
        FileErrorKind::Mesh(MeshError::Damaged(_)) => invalid(format!(
            "{error}. Mesh.load and Robot take what is left with allow_damage=True"
        )),
        _ => invalid(error),
    }
}

pub fn from_zero_up(name: &str, value: f64) -> PyResult<f64> {
    match (0.0..f64::INFINITY).contains(&value) {
        true => Ok(value),
        false => Err(invalid(format!("{name} must be a number from 0 up, not {value}"))),
    }
}

pub fn above_zero(name: &str, value: f64) -> PyResult<f64> {
    match value.is_finite() && value > 0.0 {
        true => Ok(value),
        false => Err(invalid(format!("{name} must be a number above 0, not {value}"))),
    }
}

/// Converts an integer argument. PyO3 itself would raise an `OverflowError` that does not name it.
pub fn whole<T: TryFrom<i128>>(name: &str, value: impl Into<i128>) -> PyResult<T> {
    let value = value.into();
    let fault = if value < 0 { "must be a whole number from 0 up" } else { "must be smaller" };
    T::try_from(value).map_err(|_| invalid(format!("{name} {fault}, not {value}")))
}

/// Parses the name of one of the library's choices, such as a split rule.
pub fn chosen<T: std::str::FromStr<Err: Display>>(name: &str) -> PyResult<T> {
    name.parse().map_err(invalid)
}

pub fn sentences(warnings: &[impl Display]) -> Vec<String> {
    warnings.iter().map(ToString::to_string).collect()
}

/// Gives each notice as a sentence, followed by the Python argument or call that helps.
pub fn advised(notices: impl IntoIterator<Item = Notice>) -> Vec<String> {
    use Notice::*;
    let advice = |notice: &Notice| match notice {
        FarFromOrigin(_, power) | FewDecimals(_, power) => format!("; tolerance=1e{power} fits"),
        ThinWall(_) | ThinWalls(..) => "; filled() makes a solid of what is wide open".into(),
        VertexLimit(..) => ", so max_vertices is lowered to that".into(),
        ErrorReached(..) => ", as max_hulls allows no less".into(),
        FlatsNotKept(_, Some(_)) => ", as max_hulls leaves too few to keep them".into(),
        FlatsNotKept(_, None) => "; a higher max_vertices may keep them".into(),
        SuspectMass(..) => IN_METRES.into(),
        RoughLeaves(..) | RoughEye(_) => "; raise budget to tighten it".into(),
        AlwaysTouches(a, b) | TouchesInEveryRow(a, b) => {
            format!("; ignore({a:?}, {b:?}) leaves them out")
        }
        CollideInEveryRow(_) => {
            ". If they are built to touch, sample_srdf() leaves them out".into()
        }
        _ => String::new(),
    };
    notices.into_iter().map(|notice| format!("{notice}{}", advice(&notice))).collect()
}
