//! Points and rays against one model, fields, and the Hausdorff distance.

use std::sync::OnceLock;

use hullwright as hw;
use hullwright::points::{FieldOptions, HausdorffOptions, TooManyCrossings};
use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::prelude::*;

use crate::errors::{from_zero_up, invalid, whole};
use crate::inputs::{Any, Extent, Rays, points, poses};
use crate::mesh::Mesh;
use crate::model::Model;
use crate::rows::{Fields, Rows};
use crate::threads::{Threads, on_workers, quick_rows};

#[pyclass(frozen, module = "hullwright._native")]
pub struct PointModel {
    model: hw::PointModel,
    inner_walls: OnceLock<Result<(), TooManyCrossings>>,
}

/// The model's pose or poses, whether it is a surface, and the threads.
type Setting<'py> = (Any<'py>, bool, Threads);

impl PointModel {
    fn build(py: Python<'_>, build: impl FnOnce() -> hw::PointModel + Send) -> PyResult<Self> {
        Ok(Self { model: on_workers(py, Some(1), build)?, inner_walls: OnceLock::new() })
    }

    /// Finding the inner walls is parallel work, so it runs on the workers, and not within an answer.
    fn prepare_inside(&self, (pose, surface, _): &Setting) -> PyResult<()> {
        if !surface && self.inner_walls.get().is_none() {
            let _ =
                self.inner_walls.set(on_workers(pose.py(), None, || self.model.prepare_inside())?);
        }
        self.inner_walls.get().filter(|_| !surface).map_or(Ok(()), |found| found.map_err(invalid))
    }

    /// Answers for the model in each of its poses, which are broadcast against the other arguments.
    fn ask<T: Send>(
        &self,
        extent: Extent,
        (pose, surface, threads): &Setting,
        answer: impl Fn(&hw::PointModel, usize) -> T + Sync,
    ) -> PyResult<(Vec<T>, Extent)> {
        let (poses, model) = (poses("pose", pose)?, self.model.with_surface(*surface));
        let (extent, only) =
            (extent.and(&poses)?, poses.extent().is_single.then(|| model.at(*poses.at(0))));
        let found = quick_rows(pose.py(), extent.count, *threads, |row| match &only {
            Some(model) => answer(model, row),
            None => answer(&model.at(*poses.at(row)), row),
        });
        Ok((found?, extent))
    }
}

#[pymethods]
impl PointModel {
    #[staticmethod]
    fn of_mesh(py: Python<'_>, mesh: &Mesh) -> PyResult<Self> {
        Self::build(py, || hw::PointModel::new(&mesh.0))
    }

    #[staticmethod]
    fn of_model(py: Python<'_>, model: &Model) -> PyResult<Self> {
        Self::build(py, || hw::PointModel::of(&model.shared))
    }

    fn contains<'py>(&self, given: &Any<'py>, setting: Setting<'py>) -> PyResult<Any<'py>> {
        let points = points("points", given)?;
        let (found, extent) =
            self.ask(points.extent(), &setting, |it, row| it.contains(points.at(row)))?;
        Rows::new(given.py(), &found, extent).value(|&it| it).only()
    }

    fn signed_distance<'py>(
        &self,
        given: &Any<'py>,
        setting: Setting<'py>,
    ) -> PyResult<Fields<'py>> {
        let points = points("points", given)?;
        self.prepare_inside(&setting)?;
        let (found, extent) =
            self.ask(points.extent(), &setting, |it, row| it.signed_distance(points.at(row)))?;
        let rows = Rows::new(given.py(), &found, extent).number(|it| it.distance);
        rows.point(|it| it.point).face(|it| it.face).direction(|it| it.gradient).fields()
    }

    fn cast_ray<'py>(
        &self,
        origins: &Any<'py>,
        directions: &Any<'py>,
        setting: Setting<'py>,
    ) -> PyResult<Fields<'py>> {
        let rays = Rays::new(origins, directions)?;
        self.prepare_inside(&setting)?;
        let (found, extent) = self.ask(rays.extent, &setting, |it, row| {
            let (origin, direction) = rays.at(row);
            it.cast_ray(origin, direction)
        })?;
        Rows::new(origins.py(), &found, extent)
            .number(|hit| hit.map_or(f64::INFINITY, |it| it.distance))
            .point(|hit| hit.map(|it| it.point))
            .face(|hit| hit.map(|it| it.face))
            .fields()
    }

    /// Gives the values, the origin and the cell.
    fn distance_field<'py>(
        &self,
        py: Python<'py>,
        grid: (i64, f64, Option<f64>),
        surface: bool,
        threads: Threads,
    ) -> PyResult<(Any<'py>, [f64; 3], f64)> {
        let options =
            FieldOptions::default().with_size(whole("size", grid.0)?).with_padding(grid.1);
        let (options, model) =
            (options.with_band(grid.2.unwrap_or(options.band)), self.model.with_surface(surface));
        let field = on_workers(py, threads, || model.distance_field(&options))?.map_err(invalid)?;
        Ok((
            PyArray1::from_vec(py, field.values).reshape(field.counts)?.into_any(),
            field.origin.into(),
            field.cell,
        ))
    }
}

#[pyfunction]
pub fn hausdorff<'py>(
    py: Python<'py>,
    a: &Mesh,
    b: &Mesh,
    one_way: bool,
    rel_error: f64,
    threads: Threads,
) -> PyResult<Fields<'py>> {
    let options = HausdorffOptions::default()
        .with_one_way(one_way)
        .with_rel_error(from_zero_up("rel_error", rel_error)?);
    let found = [on_workers(py, threads, || hw::points::hausdorff(&a.0, &b.0, &options))?];
    Rows::new(py, &found, Extent::SINGLE)
        .number(|it| it.lower_bound)
        .number(|it| it.upper_bound)
        .text(|it| if it.is_from_first { "a" } else { "b" })
        .point(|it| it.points[0])
        .point(|it| it.points[1])
        .face(|it| it.faces[0])
        .face(|it| it.faces[1])
        .fields()
}
