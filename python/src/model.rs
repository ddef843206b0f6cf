//! Meshes and primitives, ready for queries.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hullwright::{self as hw, MeshError, ModelOptions, QueryOptions, View};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::errors::{chosen, invalid, whole};
use crate::inputs::{Any, one_point, points, poses};
use crate::mesh::Mesh;
use crate::patches::Patches;
use crate::stored::{Reduced, reduce, restore};
use crate::threads::{Threads, on_workers};

#[pyclass(frozen, module = "hullwright._native")]
pub struct Model {
    pub shared: Arc<hw::Model>,
    has_pieces: AtomicBool,
}

impl From<hw::Model> for Model {
    fn from(model: hw::Model) -> Self {
        Self { shared: model.into(), has_pieces: false.into() }
    }
}

impl Model {
    /// Returns the model with its pieces made. Making them is parallel work, so it runs on the workers.
    pub fn with_pieces(&self, py: Python<'_>) -> PyResult<&hw::Model> {
        if !self.has_pieces.load(Ordering::Acquire) {
            on_workers(py, None, || self.shared.pieces())?;
            self.has_pieces.store(true, Ordering::Release);
        }
        Ok(&self.shared)
    }

    fn primitive(
        py: Python<'_>,
        make: impl FnOnce() -> Result<hw::Model, MeshError> + Send,
    ) -> PyResult<Self> {
        on_workers(py, Some(1), make)?.map(Self::from).map_err(invalid)
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn of_mesh(
        py: Python<'_>,
        mesh: &Mesh,
        patches: Option<&Patches>,
        split: &str,
        leaves: &str,
        threads: Threads,
    ) -> PyResult<Self> {
        let options =
            ModelOptions::default().with_split(chosen(split)?).with_leaves(chosen(leaves)?);
        let build = || match patches {
            Some(patches) => hw::Model::with_pieces(&mesh.0, &patches.pieces, &options),
            None => Ok(hw::Model::with_options(&mesh.0, &options)),
        };
        on_workers(py, threads, build)?.map(Self::from).map_err(invalid)
    }

    #[staticmethod]
    fn capsule(py: Python<'_>, radius: f64, length: f64) -> PyResult<Self> {
        Self::primitive(py, || hw::Model::capsule(radius, length))
    }

    #[staticmethod]
    fn cylinder(py: Python<'_>, radius: f64, length: f64) -> PyResult<Self> {
        Self::primitive(py, || hw::Model::cylinder(radius, length))
    }

    #[staticmethod]
    fn cuboid(size: &Any<'_>) -> PyResult<Self> {
        let sides = one_point("size", size)?.coords;
        Self::primitive(size.py(), || hw::Model::cuboid(sides))
    }

    #[staticmethod]
    fn points(given: &Any<'_>, radius: f64) -> PyResult<Self> {
        let all = points("points", given)?.into_vec();
        on_workers(given.py(), None, || hw::Model::points(&all, radius))?
            .map(Self::from)
            .map_err(invalid)
    }

    #[classmethod]
    fn from_bytes(class: &Bound<'_, PyType>, data: &[u8]) -> PyResult<Self> {
        restore::<hw::Model>(class.py(), data).map(Self::from)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        reduce(this, &*this.get().shared)
    }

    fn mesh(&self) -> Mesh {
        Mesh(self.shared.mesh().clone())
    }

    fn patches(&self, py: Python<'_>) -> PyResult<Patches> {
        let model = self.with_pieces(py)?;
        Ok(Patches { mesh: model.mesh().clone(), pieces: model.pieces().clone() })
    }

    fn bounds(&self) -> [[f64; 3]; 2] {
        [self.shared.bounds().min(), self.shared.bounds().max()]
    }

    fn memory_bytes(&self) -> usize {
        self.shared.memory_bytes()
    }

    fn faceted(&self, py: Python<'_>, segments: i64) -> PyResult<Mesh> {
        let segments = whole("segments", segments)?;
        on_workers(py, None, || self.shared.faceted(segments))?.map(Mesh).map_err(invalid)
    }

    fn view(&self, py: Python<'_>, name: &str) -> PyResult<String> {
        on_workers(py, None, || View::of_model(name, &self.shared).html)
    }

    fn view_with(
        &self,
        other: &Self,
        names: [String; 2],
        places: &Any<'_>,
        surface: bool,
    ) -> PyResult<String> {
        let (py, places) = (places.py(), poses("poses", places)?.into_vec());
        let bodies = [(&*names[0], &*self.shared), (&*names[1], &*other.shared)];
        let options = QueryOptions::default().with_surface(surface);
        Ok(on_workers(py, None, || View::of_pair(bodies, &places, &options))?
            .map_err(invalid)?
            .html)
    }
}
