//! The library's errors as Python's.

use std::fmt::Display;

use hullwright::{FileError, FileErrorKind, MeshError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub fn invalid(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// The system's own trouble becomes the fitting `OSError`, and bad contents a `ValueError`.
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

/// PyO3's own refusal would be an `OverflowError` with no name.
pub fn whole<T: TryFrom<i128>>(name: &str, value: impl Into<i128>) -> PyResult<T> {
    let value = value.into();
    let fault = if value < 0 { "must be a whole number from 0 up" } else { "must be smaller" };
    T::try_from(value).map_err(|_| invalid(format!("{name} {fault}, not {value}")))
}

/// One of the library's named choices.
pub fn chosen<T: std::str::FromStr<Err: Display>>(name: &str) -> PyResult<T> {
    name.parse().map_err(invalid)
}

pub fn sentences(warnings: &[impl Display]) -> Vec<String> {
    warnings.iter().map(ToString::to_string).collect()
}
