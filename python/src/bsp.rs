//! A solid's partition tree, and booleans.

use hullwright::{self as hw, Operation, VisibilityOptions, VisibleSets};
use pyo3::prelude::*;

use crate::errors::{advised, from_zero_up, invalid, whole};
use crate::inputs::{Any, Rays, one_point, points};
use crate::mesh::Mesh;
use crate::options::BspOptions;
use crate::rows::{Fields, Rows, numbered, point_array};
use crate::threads::{Threads, each_row, on_workers};

#[pyclass(frozen, module = "hullwright._native")]
pub struct Bsp(hw::Bsp);

#[pymethods]
impl Bsp {
    #[staticmethod]
    fn of_mesh(
        py: Python<'_>,
        mesh: &Mesh,
        options: &BspOptions,
        threads: Threads,
    ) -> PyResult<Self> {
        on_workers(py, threads, || hw::Bsp::with_options(&mesh.0, &options.0))?
            .map(Self)
            .map_err(invalid)
    }

    fn leaf_count(&self) -> usize {
        self.0.leaf_count()
    }

    fn depth(&self) -> usize {
        self.0.depth()
    }

    fn volume(&self, py: Python<'_>) -> PyResult<f64> {
        on_workers(py, None, || self.0.volume())
    }

    fn classify<'py>(&self, given: &Any<'py>) -> PyResult<Any<'py>> {
        let (py, points) = (given.py(), points("points", given)?);
        let found = each_row(py, points.extent(), |row| self.0.classify(points.at(row)))?;
        Rows::new(py, &found, points.extent()).word(|&it| it).only()
    }

    fn line_of_sight<'py>(&self, starts: &Any<'py>, ends: &Any<'py>) -> PyResult<Any<'py>> {
        let (py, from, to) = (ends.py(), points("starts", starts)?, points("ends", ends)?);
        let extent = from.extent().and(&to)?;
        let found = each_row(py, extent, |row| self.0.has_line_of_sight(from.at(row), to.at(row)))?;
        Rows::new(py, &found, extent).value(|&it| it).only()
    }

    fn cast_ray<'py>(&self, origins: &Any<'py>, directions: &Any<'py>) -> PyResult<Fields<'py>> {
        let (py, rays) = (origins.py(), Rays::new(origins, directions)?);
        let first = |row| self.0.first_transition(rays.at(row).0, rays.at(row).1);
        Rows::new(py, &each_row(py, rays.extent, first)?, rays.extent)
            .number(|found| found.map_or(f64::INFINITY, |it| it.steps))
            .point(|found| found.map(|it| it.point))
            .value(|found| found.is_some_and(|it| it.is_entering))
            .fields()
    }

    fn stab<'py>(&self, origins: &Any<'py>, directions: &Any<'py>) -> PyResult<Fields<'py>> {
        let (py, rays) = (origins.py(), Rays::new(origins, directions)?);
        let spans = each_row(py, rays.extent, |row| self.0.stab(rays.at(row).0, rays.at(row).1))?;
        Rows::all(py, &numbered(spans))
            .index(|(row, _)| *row)
            .index(|(_, it)| it.leaf)
            .value(|(_, it)| self.0.is_solid(it.leaf))
            .number(|(_, it)| it.from)
            .number(|(_, it)| it.to)
            .fields()
    }

    fn sweep_box<'py>(
        &self,
        size: &Any<'py>,
        starts: &Any<'py>,
        ends: &Any<'py>,
    ) -> PyResult<Fields<'py>> {
        let (py, size) = (size.py(), one_point("size", size)?.coords);
        from_zero_up("size", size.min())?;
        let (from, to) = (points("starts", starts)?, points("ends", ends)?);
        let extent = from.extent().and(&to)?;
        let found = each_row(py, extent, |row| self.0.sweep_box(&size, from.at(row), to.at(row)))?;
        Rows::new(py, &found, extent)
            .value(Option::is_some)
            .number(|found| found.map_or(1.0, |it| it.share))
            .direction(|found| found.map(|it| it.normal))
            .fields()
    }

    fn back_to_front<'py>(&self, eye: &Any<'py>) -> PyResult<Vec<(usize, Any<'py>)>> {
        let (py, eye) = (eye.py(), one_point("eye", eye)?);
        let polygons = on_workers(py, None, || self.0.back_to_front(&eye))?;
        polygons
            .iter()
            .map(|(face, corners)| Ok((face.index(), point_array(py, corners)?)))
            .collect()
    }

    fn portals<'py>(&self, py: Python<'py>) -> PyResult<Fields<'py>> {
        Rows::all(py, &on_workers(py, None, || self.0.portals())?)
            .index(|it| it.leaves[0])
            .index(|it| it.leaves[1])
            .number(|it| it.area())
            .point(|it| it.middle())
            .direction(|it| it.normal)
            .fields()
    }

    fn visible<'py>(&self, eyes: &Any<'py>, budget: i64) -> PyResult<(Fields<'py>, Vec<String>)> {
        let (py, eyes) = (eyes.py(), points("eyes", eyes)?);
        let options = VisibilityOptions::default().with_budget(whole("budget", budget)?);
        let sets = on_workers(py, None, || VisibleSets::on_demand(&self.0, &options))?;
        let look = |row| (sets.faces_seen_from(eyes.at(row)), sets.eye_notice(eyes.at(row)));
        let (faces, notices): (Vec<_>, Vec<_>) =
            each_row(py, eyes.extent(), look)?.into_iter().unzip();
        let fields = Rows::all(py, &numbered(faces))
            .index(|(row, _)| *row)
            .face(|(_, face)| *face)
            .fields()?;
        Ok((fields, advised(notices.into_iter().flatten().filter(|it| !it.is_note()))))
    }
}

#[pyclass(frozen, module = "hullwright._native")]
pub struct Operand(hw::Operand);

#[pymethods]
impl Operand {
    #[staticmethod]
    fn of_mesh(py: Python<'_>, mesh: &Mesh) -> PyResult<Self> {
        on_workers(py, None, || hw::Operand::new(&mesh.0))?.map(Self).map_err(invalid)
    }

    fn combine(
        &self,
        py: Python<'_>,
        operation: &str,
        other: &Self,
        flush: Option<f64>,
    ) -> PyResult<Option<Mesh>> {
        let operation = match operation {
            "union" => Operation::Union,
            "intersection" => Operation::Intersection,
            "difference" => Operation::Difference,
            _ => return Err(invalid(format!("'{operation}' is no operation"))),
        };
        let flush = || flush.unwrap_or_else(|| self.0.flush_distance(&other.0));
        let made = on_workers(py, None, || self.0.combine_within(operation, &other.0, flush()))?;
        Ok(made.map_err(invalid)?.map(Mesh))
    }

    fn overlap_volume(&self, py: Python<'_>, other: &Self) -> PyResult<f64> {
        on_workers(py, None, || self.0.overlap_volume(&other.0))
    }
}
