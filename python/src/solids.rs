//! Convex solids: exact cells and approximate hulls, with their exports.

use std::path::{Path, PathBuf};

use hullwright::cover::{Approximation, LocalLimits, LostCells, approximate_with};
use hullwright::front::FirstApproximation;
use hullwright::geom::ConvexSolid;
use hullwright::{self as hw, ApproximateOptions, CellOptions, Parts, RigidBody, SolidCells, View};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::errors::{advised, file_error, invalid};
use crate::inputs::{Any, one_pose, points, pose_matrix, poses};
use crate::mesh::Mesh;
use crate::model::Model;
use crate::options::{BspOptions, ErrorChoice, HullOptions};
use crate::rows::{point_array, triangle_array};
use crate::stored::{Reduced, reduce, restore};
use crate::threads::{Threads, on_workers};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(from = "StoredCover", into = "StoredCover")]
enum Cover {
    Cells(SolidCells),
    Hulls { found: Approximation, surface: bool },
}

/// A cover as a pickle holds it. A variant is known by its place, so new ones go last.
#[derive(serde::Serialize, serde::Deserialize)]
enum StoredCover {
    Cells(SolidCells),
    FirstHulls { found: FirstApproximation, surface: bool },
    Hulls { found: Approximation, surface: bool },
}

impl From<StoredCover> for Cover {
    fn from(stored: StoredCover) -> Self {
        match stored {
            StoredCover::Cells(found) => Self::Cells(found),
            StoredCover::FirstHulls { found, surface } => {
                Self::Hulls { found: found.into(), surface }
            }
            StoredCover::Hulls { found, surface } => Self::Hulls { found, surface },
        }
    }
}

impl From<Cover> for StoredCover {
    fn from(cover: Cover) -> Self {
        match cover {
            Cover::Cells(found) => Self::Cells(found),
            Cover::Hulls { found, surface } => Self::Hulls { found, surface },
        }
    }
}

#[pyclass(frozen, module = "hullwright._native")]
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Solids {
    mesh: hw::Mesh,
    cover: Cover,
}

/// A primitive's kind, sizes and pose.
type PrimitiveFields = (&'static str, Vec<f64>, [[f64; 4]; 4]);
/// A cell's vertices, faces, volume and neighbours.
type CellFields<'py> = (Any<'py>, Any<'py>, f64, Vec<usize>);

impl Solids {
    pub fn of_hulls(mesh: hw::Mesh, found: Approximation, options: &ApproximateOptions) -> Self {
        Self { mesh, cover: Cover::Hulls { found, surface: options.surface } }
    }

    fn approximation(&self) -> PyResult<&Approximation> {
        match &self.cover {
            Cover::Cells(_) => Err(invalid("these are cells")),
            Cover::Hulls { found, .. } => Ok(found),
        }
    }

    fn all(&self) -> &[ConvexSolid] {
        match &self.cover {
            Cover::Cells(found) => &found.cells,
            Cover::Hulls { found, .. } => &found.hulls,
        }
    }

    /// The solids as a rigid body, which shows no mesh yet.
    pub fn body(&self, name: &str) -> Result<RigidBody<'_>, LostCells> {
        match &self.cover {
            Cover::Cells(found) => RigidBody::new(name, &found.cells),
            Cover::Hulls { found, .. } => RigidBody::of_hulls(name, found),
        }
    }

    /// Fails if these are hulls that are too far from the origin to be written to `path` as OBJ.
    fn check_for_obj(&self, path: &Path) -> PyResult<()> {
        self.approximation().map_or(Ok(()), |found| found.check_for_obj(path).map_err(file_error))
    }
}

#[pymethods]
impl Solids {
    /// Covers the mesh with hulls, and also returns the warnings.
    #[staticmethod]
    fn approximate(
        py: Python<'_>,
        mesh: &Mesh,
        name: &str,
        options: &HullOptions,
        keep_outs: Vec<(Py<Model>, Any<'_>)>,
        regions: Vec<(Py<Model>, Any<'_>, ErrorChoice)>,
        threads: Threads,
    ) -> PyResult<(Self, Vec<String>)> {
        let (mesh, options, mut local) = (&mesh.0, &options.0, LocalLimits::default());
        for (shape, places) in &keep_outs {
            local =
                local.with_keep_out(&shape.get().shared, &poses("keep_out", places)?.into_vec());
        }
        for (shape, pose, error) in &regions {
            local =
                local.with_region(&shape.get().shared, one_pose("regions", pose)?, error.limit()?);
        }
        let found = on_workers(py, threads, || approximate_with(mesh, options, &local))?
            .map_err(invalid)?;
        let walls = mesh.thin_wall_notice(name).filter(|_| !options.surface);
        let notices =
            options.notice().into_iter().chain(walls).chain(found.notices(name, mesh, options));
        Ok((Self::of_hulls(mesh.clone(), found, options), advised(notices)))
    }

    #[staticmethod]
    fn cut(
        py: Python<'_>,
        mesh: &Mesh,
        tolerance: f64,
        tree: &BspOptions,
        threads: Threads,
    ) -> PyResult<Self> {
        let options = CellOptions::default().with_tolerance(tolerance).with_tree(tree.0);
        let found = on_workers(py, threads, || SolidCells::new(&mesh.0, &options))?;
        Ok(Self { mesh: mesh.0.clone(), cover: Cover::Cells(found.map_err(invalid)?) })
    }

    #[classmethod]
    fn from_bytes(class: &Bound<'_, PyType>, data: &[u8]) -> PyResult<Self> {
        restore(class.py(), data)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        reduce(this, this.get())
    }

    fn mesh(&self) -> Mesh {
        Mesh(self.mesh.clone())
    }

    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Vec<CellFields<'py>>> {
        let fields = |cell: &ConvexSolid| {
            let faces = triangle_array(py, &cell.triangles)?;
            Ok((point_array(py, &cell.positions)?, faces, cell.volume, cell.neighbours.clone()))
        };
        self.all().iter().map(fields).collect()
    }

    fn error(&self) -> f64 {
        match &self.cover {
            Cover::Cells(found) => found.error,
            Cover::Hulls { found, .. } => found.error,
        }
    }

    /// Gives the hulls' error as a share, the solid's volume, the volume that they add, whether holes were
    /// spanned, and whether flat faces were kept.
    fn figures(&self) -> PyResult<(f64, f64, f64, bool, bool)> {
        let found = self.approximation()?;
        Ok((
            found.error_share,
            found.solid_volume,
            found.added_volume,
            found.spans_holes,
            found.keeps_flat,
        ))
    }

    fn primitives(&self) -> PyResult<Vec<Option<PrimitiveFields>>> {
        let fields = |it: hw::cover::Primitive| {
            let (kind, sizes) = it.shape.kind_and_sizes();
            (kind, sizes, pose_matrix(&it.pose))
        };
        Ok(self.approximation()?.primitives.iter().map(|it| it.map(fields)).collect())
    }

    fn to_mesh(&self, py: Python<'_>) -> PyResult<Mesh> {
        let found = self.approximation()?;
        on_workers(py, None, || found.to_mesh())?.map(Mesh).map_err(invalid)
    }

    fn save_parts(&self, py: Python<'_>, path: PathBuf, input: Option<PathBuf>) -> PyResult<()> {
        if hw::front::has_extension(&path, "obj") {
            self.check_for_obj(&path)?;
        }
        on_workers(py, None, || hw::io::sparing(input, || Parts::of_cells(self.all()).save(path)))?
            .map_err(file_error)
    }

    fn save_folder(&self, py: Python<'_>, path: PathBuf, input: Option<PathBuf>) -> PyResult<()> {
        self.check_for_obj(&path)?;
        on_workers(py, None, || hw::io::sparing(input, || hw::io::save_hulls(path, self.all())))?
            .map_err(file_error)
    }

    fn view(&self, py: Python<'_>, name: &str) -> PyResult<String> {
        on_workers(py, None, || match &self.cover {
            Cover::Cells(found) => View::of_cells(name, &self.mesh, &found.cells).html,
            Cover::Hulls { found, surface } => {
                View::of_hulls(name, &self.mesh, found, *surface).html
            }
        })
    }
}

pub type CertificateFields = (f64, f64, f64, Option<[f64; 3]>);

#[pyfunction]
pub fn certify_hulls(
    py: Python<'_>,
    mesh: &Mesh,
    hulls: Vec<Any<'_>>,
    surface: bool,
    threads: Threads,
) -> PyResult<CertificateFields> {
    let read = |(number, hull): (usize, &Any<'_>)| {
        let points = points("vertices", hull).map(|batch| batch.into_vec());
        points.map_err(|error| invalid(format!("hull {number}: {}", error.value(py))))
    };
    let hulls = hulls.iter().enumerate().map(read).collect::<PyResult<Vec<_>>>()?;
    let found = on_workers(py, threads, || hw::certify_hulls(&mesh.0, &hulls, surface))?;
    let it = found.map_err(invalid)?;
    Ok((it.error, it.swell, it.gap, it.uncovered.map(Into::into)))
}

#[pyfunction]
pub fn load_hulls(py: Python<'_>, path: PathBuf) -> PyResult<Vec<Any<'_>>> {
    let hulls = on_workers(py, None, || hw::io::load_hulls(path))?.map_err(file_error)?;
    hulls.iter().map(|points| point_array(py, points)).collect()
}
