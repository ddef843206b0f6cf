//! Maps of heights and of classes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hullwright::geom::pose_numbers;
use hullwright::maps::Class;
use hullwright::{self as hw, ClassMap, Grid, RegionQuadtree};
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;

use crate::errors::{above_zero, advised, file_error, invalid};
use crate::inputs::{Any, with_numbers, wrong_shape};
use crate::options::TerrainOptions;
use crate::rows::{Fields, Rows, point_array, triangle_array};
use crate::threads::on_workers;

pub fn grid(name: &str, given: &Any<'_>) -> PyResult<Grid<f64>> {
    with_numbers(name, given, |shape, numbers| match *shape {
        [rows, columns] => Grid::new(columns, rows, numbers.to_vec()).map_err(invalid),
        _ => Err(wrong_shape(name, "(rows, columns)", shape)),
    })
}

type TerrainFields<'py> = (Any<'py>, Any<'py>, usize, f64, usize, usize);

/// A map from a file, which knows the size of its cells.
#[pyclass(frozen, module = "hullwright._native")]
pub struct HeightMap(hw::io::HeightMap);

#[pymethods]
impl HeightMap {
    #[new]
    fn load(py: Python<'_>, path: PathBuf, no_data: Option<f64>) -> PyResult<Self> {
        on_workers(py, None, || hw::io::HeightMap::load(path, no_data))?
            .map(Self)
            .map_err(file_error)
    }

    fn heights<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        grid_array(py, self.0.heights.clone())
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }
}

/// Meshes `heights`, which is an array or a [`HeightMap`], and also returns the warnings.
#[pyfunction]
pub fn mesh_terrain<'py>(
    heights: &Any<'py>,
    name: &str,
    options: &TerrainOptions,
) -> PyResult<(TerrainFields<'py>, Vec<String>)> {
    let py = heights.py();
    let made = if let Ok(map) = heights.cast::<HeightMap>() {
        let map = &map.get().0;
        on_workers(py, None, || map.terrain(&options.0))?
    } else {
        let heights = grid("heights", heights)?;
        on_workers(py, None, || hw::terrain(&heights, &options.0))?
    };
    let it = made.map_err(invalid)?;
    let (vertices, faces) = (point_array(py, &it.positions)?, triangle_array(py, &it.triangles)?);
    let fields =
        (vertices, faces, it.ground_triangles, it.error, it.missing_samples, it.stray_samples);
    Ok((fields, advised(it.notice(name))))
}

pub fn grid_array<'py, T: Element>(py: Python<'py>, grid: Grid<T>) -> PyResult<Any<'py>> {
    let shape = [grid.height(), grid.width()];
    Ok(PyArray1::from_vec(py, grid.into_values()).reshape(shape)?.into_any())
}

/// Each pixel's index into the names of the classes, those names, the map's cell, origin and yaw, and
/// its warnings.
type ClassFields<'py> = (Any<'py>, Vec<String>, (FileCell, [f64; 2], f64), Vec<String>);

/// The sides of a cell, or why the file gives none.
#[derive(IntoPyObject)]
pub enum FileCell {
    Sides(f64, f64),
    #[pyo3(transparent)]
    Unknown(String),
}

#[pyfunction]
pub fn load_classes(py: Python<'_>, path: PathBuf) -> PyResult<ClassFields<'_>> {
    let map = on_workers(py, None, || ClassMap::load(path))?.map_err(file_error)?;
    let (labels, classes) = py.detach(|| {
        let classes = Vec::from_iter(BTreeSet::from_iter(map.classes.values().iter().copied()));
        (map.classes.map(|class| classes.partition_point(|it| it < class) as i64), classes)
    });
    let cell = map
        .cell
        .map_or_else(|why| FileCell::Unknown(why.to_string()), |[x, y]| FileCell::Sides(x, y));
    Ok((
        grid_array(py, labels)?,
        classes.iter().map(Class::to_string).collect(),
        (cell, map.origin, map.yaw),
        map.warnings,
    ))
}

fn class_map(labels: &Any<'_>, cell: [f64; 2], origin: [f64; 2], yaw: f64) -> PyResult<ClassMap> {
    if !origin.iter().chain([&yaw]).all(|x| x.is_finite()) {
        return Err(invalid("origin and yaw must be finite"));
    }
    let mut map = ClassMap::new(grid("labels", labels)?.map(|&label| Class::Number(label as i32)));
    (map.cell, map.origin, map.yaw) =
        (Ok([above_zero("cell", cell[0])?, above_zero("cell", cell[1])?]), origin, yaw);
    Ok(map)
}

#[pyfunction]
pub fn quadtree<'py>(labels: &Any<'py>, purity: f64) -> PyResult<Fields<'py>> {
    let (py, labels) = (labels.py(), grid("labels", labels)?.map(|&label| label as i64));
    let tree = on_workers(py, None, || RegionQuadtree::new(&labels, purity))?.map_err(invalid)?;
    let leaves: Vec<_> = tree.leaves().collect();
    Rows::all(py, &leaves)
        .value(|(_, label)| *label)
        .index(|(it, _)| it.rows.start)
        .index(|(it, _)| it.columns.start)
        .index(|(it, _)| it.rows.len())
        .index(|(it, _)| it.columns.len())
        .fields()
}

/// Gives the boxes that cover the pixels whose value in `solid` is 1.
#[pyfunction]
pub fn map_obstacles<'py>(
    solid: &Any<'py>,
    cell: [f64; 2],
    origin: [f64; 2],
    yaw: f64,
    height: f64,
) -> PyResult<Fields<'py>> {
    let (py, map, height) =
        (solid.py(), class_map(solid, cell, origin, yaw)?, above_zero("height", height)?);
    let boxes = on_workers(py, None, || map.obstacles(|class| class == Class::Number(1), height))?;
    let boxes = boxes.map_err(invalid)?;
    Rows::all(py, &boxes).direction(|it| it.size).vector(|it| pose_numbers(&it.pose)).fields()
}
