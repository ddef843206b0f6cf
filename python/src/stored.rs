//! The native part of a pickle: a byte for its format, and then the value as `postcard` writes it.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::errors::invalid;
use crate::inputs::Any;
use crate::threads::on_workers;

/// The format of every pickle, in Rust and in Python. Raise it with any change to what a pickle holds,
/// and keep reading the earlier formats.
pub const FORMAT: u8 = 1;

pub type Reduced<'py> = (Any<'py>, (Bound<'py, PyBytes>,));

/// The `__reduce__` of a class whose `from_bytes` calls [`restore`].
pub fn reduce<'py>(owner: &Any<'py>, value: &(impl Serialize + Sync)) -> PyResult<Reduced<'py>> {
    let py = owner.py();
    let bytes = py.detach(|| postcard::to_extend(value, vec![FORMAT])).map_err(invalid)?;
    Ok((owner.get_type().getattr("from_bytes")?, (PyBytes::new(py, &bytes),)))
}

pub fn restore<T: DeserializeOwned + Send>(py: Python<'_>, bytes: &[u8]) -> PyResult<T> {
    match bytes {
        [FORMAT, value @ ..] => on_workers(py, None, || postcard::from_bytes(value))?
            .map_err(|_| invalid("this pickle is damaged")),
        [format, ..] => Err(invalid(format!(
            "this pickle has format {format}, but this release of Hullwright reads format {FORMAT}"
        ))),
        [] => Err(invalid("this pickle is empty")),
    }
}
