//! Meshes and their defects.

use std::path::PathBuf;

use hullwright::geom::pose_numbers;
use hullwright::notices::Notice;
use hullwright::{self as hw, ConvexHull, MeshFormat, Point, Surface};
use numpy::{PyReadonlyArray1, PyReadonlyArray3};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::errors::{advised, file_error, invalid};
use crate::inputs::{Any, one_point, one_pose, points};
use crate::options::MeshOptions;
use crate::rows::{Fields, Rows, point_array, triangle_array};
use crate::stored::{Reduced, reduce, restore};
use crate::threads::on_workers;

type Instance = (String, usize, Mesh, [f64; 7]);

#[pyclass(frozen, module = "hullwright._native")]
pub struct Mesh(pub hw::Mesh);

#[pymethods]
impl Mesh {
    /// Makes a mesh of polygons. `corners` lists their corners in turn, and `sizes` how many each has.
    #[staticmethod]
    fn of_polygons(
        vertices: &Any<'_>,
        corners: PyReadonlyArray1<'_, u32>,
        sizes: PyReadonlyArray1<'_, u32>,
        options: &MeshOptions,
    ) -> PyResult<Self> {
        let positions = points("vertices", vertices)?.into_vec();
        let corners = corners.as_slice()?.to_vec();
        let mut rest = &corners[..];
        let next = |&size: &u32| rest.split_off(..size as usize);
        let polygons: Vec<&[u32]> = sizes.as_slice()?.iter().map_while(next).collect();
        let make = || hw::Mesh::from_polygons(&positions, &polygons, &options.0);
        on_workers(vertices.py(), None, make)?.map(Self).map_err(invalid)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, options: &MeshOptions) -> PyResult<Self> {
        let load = || hw::Mesh::named(path, &options.0);
        on_workers(py, None, load)?.map(Self).map_err(file_error)
    }

    #[staticmethod]
    fn load_parts(
        py: Python<'_>,
        path: PathBuf,
        options: &MeshOptions,
    ) -> PyResult<Vec<(String, Self)>> {
        let parts = on_workers(py, None, || hw::Mesh::load_parts(path, &options.0))?;
        Ok(parts.map_err(file_error)?.into_iter().map(|(name, mesh)| (name, Self(mesh))).collect())
    }

    /// Gives each part's name, the number of its shape, that shape's mesh, and its pose.
    #[staticmethod]
    fn load_instances(
        py: Python<'_>,
        path: PathBuf,
        options: &MeshOptions,
    ) -> PyResult<Vec<Instance>> {
        let parts = on_workers(py, None, || hw::Mesh::load_instances(path, &options.0))?
            .map_err(file_error)?;
        Ok(parts
            .into_iter()
            .map(|it| (it.name, it.shape, Self(it.mesh), pose_numbers(&it.pose)))
            .collect())
    }

    fn deflection(&self) -> f64 {
        self.0.deflection()
    }

    #[staticmethod]
    fn parse(py: Python<'_>, data: &[u8], ending: &str, options: &MeshOptions) -> PyResult<Self> {
        let format = MeshFormat::from_extension(ending)
            .ok_or_else(|| invalid(format!("'{ending}' is not the extension of a mesh format")))?;
        let parse = || hw::Mesh::from_bytes(data, format, &options.0);
        on_workers(py, None, parse)?.map(Self).map_err(file_error)
    }

    #[staticmethod]
    fn of_voxels(
        occupied: PyReadonlyArray3<'_, bool>,
        cell: &Any<'_>,
        origin: &Any<'_>,
    ) -> PyResult<Self> {
        let (counts, flags) = (occupied.as_array().dim().into(), occupied.as_slice()?.to_vec());
        let (sides, corner) = (one_point("cell", cell)?.coords, one_point("origin", origin)?);
        on_workers(cell.py(), None, || hw::Mesh::from_voxels(&flags, counts, sides, corner))?
            .map(Self)
            .map_err(invalid)
    }

    #[classmethod]
    fn from_bytes(class: &Bound<'_, PyType>, data: &[u8]) -> PyResult<Self> {
        restore(class.py(), data).map(Self)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        reduce(this, &this.get().0)
    }

    /// Gives a number that is equal for two meshes that share their data.
    fn address(&self) -> usize {
        self.0.positions().as_ptr().addr()
    }

    fn counts(&self) -> (usize, usize) {
        (self.0.positions().len(), self.0.face_count())
    }

    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        point_array(py, self.0.positions())
    }

    fn faces<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        triangle_array(py, self.0.triangles())
    }

    fn vertex_map<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let map: Vec<_> = self.0.vertex_map().collect();
        Rows::all(py, &map).index(|vertex| vertex.map(|it| it as usize)).only()
    }

    fn source_faces<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let faces: Vec<_> = self.0.faces().collect();
        Rows::all(py, &faces).index(|&face| self.0.source_face(face)).only()
    }

    fn face_areas<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let faces: Vec<_> = self.0.faces().collect();
        Rows::all(py, &faces).number(|&face| self.0.face_area(face)).only()
    }

    fn area(&self) -> f64 {
        self.0.area()
    }

    fn volume(&self, py: Python<'_>) -> PyResult<(f64, Vec<String>)> {
        let volume = on_workers(py, None, || self.0.volume())?;
        Ok((volume, advised(self.0.is_volume_sampled().then_some(Notice::SampledVolume))))
    }

    fn diagonal(&self) -> f64 {
        self.0.diagonal()
    }

    fn bounds(&self) -> [[f64; 3]; 2] {
        [self.0.bounds().min(), self.0.bounds().max()]
    }

    fn notices(&self, name: &str) -> Vec<String> {
        advised(self.0.notices(name))
    }

    fn thin_wall_notices(&self, name: &str) -> Vec<String> {
        advised(self.0.thin_wall_notice(name))
    }

    fn rounding_notices(
        &self,
        py: Python<'_>,
        name: &str,
        tolerance: f64,
    ) -> PyResult<Vec<String>> {
        on_workers(py, None, || advised(self.0.rounding_notice(name, tolerance)))
    }

    fn shells<'py>(&self, py: Python<'py>) -> PyResult<Fields<'py>> {
        let rows = Rows::all(py, self.0.shells()).word(|it| it.kind).face(|it| it.first_face);
        rows.index(|it| it.faces).number(|it| it.volume).fields()
    }

    fn defects<'py>(&self, py: Python<'py>) -> PyResult<Fields<'py>> {
        let found = on_workers(py, None, || self.0.inspect())?;
        Rows::all(py, &found.defects)
            .word(|it| it.kind)
            .index(|it| it.count)
            .face(|it| it.example.map(|(face, _)| face))
            .point(|it| it.example.map(|(_, point)| point))
            .fields()
    }

    /// Gives the kind of each face's three edges, and the face beyond each edge that a patch may cross.
    fn edges<'py>(&self, py: Python<'py>, tolerance: f64) -> PyResult<Fields<'py>> {
        let surface =
            on_workers(py, None, || Surface::new(&self.0, tolerance))?.map_err(invalid)?;
        let of_face = |face| {
            let mut beyond = surface.neighbours(face);
            surface
                .edge_kinds(face)
                .map(|it| (it, it.is_passable().then(|| beyond.next()).flatten()))
        };
        let edges: Vec<_> = self.0.faces().flat_map(of_face).collect();
        Rows::all(py, &edges).word(|it| it.0).face(|it| it.1).fields()
    }

    fn fewest_possible(&self, py: Python<'_>, tolerance: f64, tight: bool) -> PyResult<usize> {
        let prove = if tight { Surface::tight_lower_bound } else { Surface::lower_bound };
        let bound = || Surface::new(&self.0, tolerance).map(|surface| prove(&surface));
        on_workers(py, None, bound)?.map_err(invalid)
    }

    fn filled(&self, py: Python<'_>) -> PyResult<Self> {
        on_workers(py, None, || self.0.filled()).map(Self)
    }

    fn moved(&self, pose: &Any<'_>) -> PyResult<Self> {
        let (py, pose) = (pose.py(), one_pose("pose", pose)?);
        on_workers(py, None, || self.0.moved(&pose))?.map(Self).map_err(invalid)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        on_workers(py, None, || self.0.save(path))?.map_err(file_error)
    }
}

/// A hull's own vertices, its faces and its volume.
pub type HullFields<'py> = (Any<'py>, Any<'py>, f64);

pub fn hull_fields<'py>(
    py: Python<'py>,
    hull: &ConvexHull,
    positions: &[Point],
) -> PyResult<HullFields<'py>> {
    let used = hull.vertices();
    let own = |vertex: u32| used.partition_point(|&other| other < vertex) as i64;
    let vertices = Rows::all(py, used).point(|&vertex| positions[vertex as usize]).only()?;
    let faces = Rows::all(py, hull.triangles()).vector(|corners| corners.map(own)).only()?;
    Ok((vertices, faces, hull.volume()))
}

#[pyfunction]
pub fn convex_hull<'py>(given: &Any<'py>) -> PyResult<HullFields<'py>> {
    let (py, positions) = (given.py(), points("points", given)?.into_vec());
    hull_fields(py, &on_workers(py, None, || ConvexHull::new(&positions))?, &positions)
}
