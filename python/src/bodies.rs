//! Rigid bodies for a simulator, from hulls of any origin.

use std::path::PathBuf;

use hullwright::geom::ConvexSolid;
use hullwright::mesh::Appearance;
use hullwright::{self as hw, MeshOptions, RigidBody};
use pyo3::prelude::*;

use crate::errors::{IN_METRES, advised, chosen, file_error, invalid};
use crate::inputs::{Any, points};
use crate::mesh::Mesh;
use crate::options::BodyOptions;
use crate::solids::Solids;
use crate::threads::on_workers;

enum Shapes {
    Found(Py<Solids>),
    Given(Vec<ConvexSolid>),
}

#[pyclass(frozen, module = "hullwright._native")]
pub struct Body {
    name: String,
    shapes: Shapes,
    visual: Option<hw::Mesh>,
}

/// The file that a visual was read from, the scale that it was read with, and its number if it is a part.
type Source = (PathBuf, f64, Option<usize>);

impl Body {
    /// Makes the rigid body with the looks of `source`, and calls `then` on it.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        options: &BodyOptions,
        source: Option<Source>,
        then: impl FnOnce(&RigidBody<'_>) -> T + Send,
    ) -> PyResult<T> {
        let looks = |(path, scale, part): Source| {
            let reading = MeshOptions::default().with_scale(scale);
            match part {
                Some(part) => {
                    Appearance::load_parts(path, &reading).map(|all| all.into_iter().nth(part))
                }
                None => Appearance::load(path, &reading).map(Some),
            }
        };
        let looks =
            on_workers(py, None, || source.map(looks).transpose())?.map_err(file_error)?.flatten();
        let done = on_workers(py, None, || {
            let body = match &self.shapes {
                Shapes::Found(solids) => solids.get().body(&self.name),
                Shapes::Given(hulls) => RigidBody::of_any_hulls(&self.name, hulls),
            };
            let body = body.map_err(|lost| format!("{lost}{IN_METRES}"))?.with_options(&options.0);
            let body = looks.iter().fold(
                self.visual.iter().fold(body, RigidBody::with_visual),
                RigidBody::with_appearance,
            );
            body.check_mass().map_err(|error| error.to_string()).map(|()| then(&body))
        })?;
        done.map_err(|cause: String| invalid(cause))
    }
}

#[pymethods]
impl Body {
    /// `shapes` are some `Solids`, or a list with the points of each hull.
    #[new]
    fn new(py: Python<'_>, name: String, shapes: Any<'_>, visual: Option<&Mesh>) -> PyResult<Self> {
        let hull = |(number, given): (usize, Any<'_>)| {
            let fault = |cause| invalid(format!("hull {number}: {cause}"));
            let all = points("vertices", &given)
                .map_err(|error| fault(error.value(py).to_string()))?
                .into_vec();
            if all.is_empty() {
                Err(fault("it has no vertices".into()))
            } else {
                Ok(ConvexSolid::around(&all))
            }
        };
        let shapes = match shapes.extract() {
            Ok(solids) => Shapes::Found(solids),
            Err(_) => Shapes::Given(
                shapes
                    .extract::<Vec<_>>()?
                    .into_iter()
                    .enumerate()
                    .map(hull)
                    .collect::<PyResult<_>>()?,
            ),
        };
        Ok(Self { name, shapes, visual: visual.map(|mesh| mesh.0.clone()) })
    }

    /// Gives the mass, the centre and the inertia.
    fn weigh(
        &self,
        py: Python<'_>,
        options: &BodyOptions,
    ) -> PyResult<(f64, [f64; 3], [[f64; 3]; 3])> {
        self.with(py, options, None, |body| {
            (body.mass(), body.centre().into(), body.inertia().into())
        })
    }

    /// Writes the body, and gives the warnings about it.
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        inputs: Vec<PathBuf>,
        options: &BodyOptions,
        source: Option<Source>,
    ) -> PyResult<Vec<String>> {
        let save = |body: &RigidBody<'_>| {
            hw::io::sparing(inputs, || body.save(&path))
                .map(|()| advised(body.notices(&path.to_string_lossy())))
        };
        self.with(py, options, source, save)?.map_err(file_error)
    }

    fn to_mjcf(
        &self,
        py: Python<'_>,
        options: &BodyOptions,
        source: Option<Source>,
    ) -> PyResult<(String, Vec<String>)> {
        self.with(py, options, source, |body| (body.to_mjcf(), advised(body.notices(&self.name))))
    }
}

#[pyfunction]
pub fn holds_a_body(path: PathBuf, engine: Option<&str>) -> PyResult<bool> {
    let engine = engine.map(chosen).transpose()?;
    Ok(hw::front::ExportFormat::of(&path).is_ok_and(|format| format.holds_a_body(engine)))
}
