//! Studies, from an experiment file or from keyword arguments.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hullwright::experiment::{BadKey, KeyValue, StudyBuilder, StudyError};
use pyo3::prelude::*;

use crate::errors::{advised, file_error, invalid};
use crate::inputs::Any;
use crate::mesh::Mesh;
use crate::patches::Method;
use crate::threads::{Threads, on_workers};

/// Converts a value of Python's built-in types. A `bool` is also an `int`, so the order matters.
fn key_value(value: &Any<'_>) -> PyResult<KeyValue> {
    if let Ok(entries) = value.extract::<BTreeMap<String, Any<'_>>>() {
        let entry = |(name, value)| Ok((name, key_value(&value)?));
        return entries.into_iter().map(entry).collect::<PyResult<_>>().map(KeyValue::Table);
    }
    (value.extract().map(KeyValue::Flag))
        .or_else(|_| value.extract().map(KeyValue::Whole))
        .or_else(|_| value.extract().map(KeyValue::Number))
        .or_else(|_| value.extract().map(KeyValue::Text))
        .or_else(|_| {
            let values = value.try_iter()?.map(|value| key_value(&value?));
            values.collect::<PyResult<_>>().map(KeyValue::List)
        })
}

fn study_error(error: impl Into<StudyError>) -> PyErr {
    match error.into() {
        StudyError::File(error) => file_error(error),
        StudyError::Key(bad @ BadKey { io: Some(kind), .. }) => {
            std::io::Error::new(kind, bad).into()
        }
        StudyError::Key(bad) => invalid(bad),
    }
}

/// The tables as JSON, their text, the report and the warnings.
type StudyFields = (Vec<(String, String)>, String, String, Vec<String>);

/// Runs the study that the experiment `file`, if there is one, and the `keys` describe.
#[pyfunction]
pub fn study(
    py: Python<'_>,
    file: Option<PathBuf>,
    keys: BTreeMap<String, Any<'_>>,
    meshes: Vec<(String, Py<Mesh>)>,
    methods: Vec<Method>,
    folder: Option<PathBuf>,
    threads: Threads,
) -> PyResult<StudyFields> {
    let mut builder =
        file.map_or(Ok(StudyBuilder::new()), StudyBuilder::load).map_err(file_error)?;
    for (key, value) in keys {
        builder = builder.with(&key, key_value(&value)?).map_err(study_error)?;
    }
    let builder = meshes.iter().fold(builder, |it, (name, mesh)| it.with_mesh(name, &mesh.get().0));
    let builder = methods.into_iter().fold(builder, StudyBuilder::with_strategy);
    let run = || -> Result<_, StudyError> {
        let study = builder.build()?;
        let results = study.run(folder.as_deref())?;
        let warnings = [builder.warnings(), advised(study.notices())].concat();
        Ok((results.tables(), results.text(), results.report(), warnings))
    };
    on_workers(py, threads, run)?.map_err(study_error)
}
