//! Partition trees by watershed and waterfall.

use std::path::PathBuf;

use hullwright::io::Image;
use hullwright::segment::RegionId;
use hullwright::{self as hw};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::errors::{file_error, invalid, whole};
use crate::inputs::{Any, with_numbers};
use crate::maps::{grid, grid_array};
use crate::mesh::Mesh;
use crate::rows::{Fields, Rows};
use crate::threads::on_workers;

#[pyclass(frozen, module = "hullwright._native")]
pub struct PartitionTree(hw::PartitionTree);

impl PartitionTree {
    fn region(&self, node: i64) -> PyResult<RegionId> {
        let root = self.0.root();
        let known = u32::try_from(node).ok().map(RegionId).filter(|&region| region <= root);
        known.ok_or_else(|| invalid(format!("the tree's nodes are 0 to {root}, not {node}")))
    }
}

#[pymethods]
impl PartitionTree {
    #[staticmethod]
    fn of_graph(elements: i64, ends: PyReadonlyArray2<u32>, weights: &Any<'_>) -> PyResult<Self> {
        let (elements, ends) = (whole("elements", elements)?, ends.as_slice()?);
        let edges: Vec<_> = with_numbers("weights", weights, |_, weights| {
            Ok(ends.as_chunks().0.iter().zip(weights).map(|(&[a, b], &w)| (a, b, w)).collect())
        })?;
        let tree = || hw::PartitionTree::new(elements, edges.iter().copied());
        on_workers(weights.py(), None, tree)?.map(Self).map_err(invalid)
    }

    #[staticmethod]
    fn of_image(py: Python<'_>, channels: Vec<Any<'_>>) -> PyResult<Self> {
        let channels = channels.iter().map(|it| grid("image", it)).collect::<PyResult<Vec<_>>>()?;
        let tree = || hw::PartitionTree::of_image(&channels, None);
        on_workers(py, None, tree)?.map(Self).map_err(invalid)
    }

    #[staticmethod]
    fn of_mesh(py: Python<'_>, mesh: &Mesh) -> PyResult<Self> {
        on_workers(py, None, || hw::PartitionTree::of_mesh(&mesh.0)).map(Self)
    }

    fn identified(&self, nodes: Vec<i64>) -> PyResult<Self> {
        let mut tree = self.0.clone();
        for node in nodes {
            tree.identify(self.region(node)?);
        }
        Ok(Self(tree))
    }

    fn nodes<'py>(&self, py: Python<'py>) -> PyResult<Fields<'py>> {
        Rows::all(py, &self.0.regions().collect::<Vec<_>>())
            .index(|it| it.index())
            .index(|&it| self.0.parent(it).map(RegionId::index))
            .index(|&it| self.0.layer_of(it))
            .index(|&it| self.0.size(it))
            .number(|&it| self.0.pass(it))
            .fields()
    }

    fn labels<'py>(&self, py: Python<'py>, layer: i64) -> PyResult<Any<'py>> {
        let last = self.0.layer_count() - 1;
        let known = usize::try_from(layer)
            .ok()
            .filter(|&layer| layer <= last)
            .ok_or_else(|| invalid(format!("the tree's layers are 0 to {last}, not {layer}")))?;
        Rows::all(py, &self.0.labels(known).collect::<Vec<_>>()).index(|it| it.index()).only()
    }

    fn members<'py>(&self, py: Python<'py>, node: i64) -> PyResult<Any<'py>> {
        Rows::all(py, &self.0.members(self.region(node)?)).index(|&it| it as usize).only()
    }

    fn is_ancestor(&self, above: i64, below: i64) -> PyResult<bool> {
        Ok(self.0.is_ancestor(self.region(above)?, self.region(below)?))
    }
}

/// An image's channels, which of its pixels are missing, and its warnings.
type ImageFields<'py> = (Vec<Any<'py>>, Option<Any<'py>>, Vec<String>);

#[pyfunction]
pub fn load_image(py: Python<'_>, path: PathBuf) -> PyResult<ImageFields<'_>> {
    let image = on_workers(py, None, || Image::load(path))?.map_err(file_error)?;
    let channels = image.channels().iter().map(|channel| grid_array(py, channel.clone()));
    let missing = image.missing().map(|missing| grid_array(py, missing.clone())).transpose()?;
    Ok((channels.collect::<PyResult<_>>()?, missing, image.warnings().into()))
}
