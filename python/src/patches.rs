//! Decompositions, and heuristics that are written in Python.

use std::path::PathBuf;
use std::sync::Arc;

use hullwright::patches::{Cutoff, Decomposer, Growth, Setting};
use hullwright::{self as hw, Algorithm, Decomposition, Parts, Plan, Random, Strategy, Surface};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::errors::{chosen, file_error, from_zero_up, invalid, whole};
use crate::inputs::{Any, Extent, vectors};
use crate::mesh::{HullFields, Mesh, hull_fields};
use crate::rows::{Fields, Rows};
use crate::stored::{Reduced, reduce, restore};
use crate::threads::{Threads, each_row, on_workers, raise_from_worker};

/// A strategy whose seed order comes from Python.
struct Heuristic {
    name: String,
    /// A function that takes a mesh and a seed, and gives a priority for each face.
    priorities: Py<PyAny>,
    growth: Growth,
    most_faces: Option<usize>,
    is_refined: bool,
    effort: f64,
}

impl Strategy for Heuristic {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn plan<'a>(&'a self, surface: &'a Surface, random: &mut Random) -> Plan<'a> {
        let (mesh, seed) = (surface.mesh(), random.below(u32::MAX as usize));
        let ask = |py: Python<'_>| {
            let given = self.priorities.bind(py).call1((Mesh(mesh.clone()), seed))?;
            let rows = vectors("priorities", &given, mesh.face_count(), |row| Ok(row.to_vec()))?;
            rows.into_vec().pop().ok_or_else(|| invalid("there are no priorities"))
        };
        let priorities = Python::attach(ask).unwrap_or_else(|error| raise_from_worker(error));
        let mut plan = Plan::seeded_by(move |face| priorities[face.index()])
            .growing(self.growth)
            .searching(self.effort);
        if let Some(most) = self.most_faces {
            plan = plan.admitting(move |patch, _| patch.faces().len() < most);
        }
        if self.is_refined { plan.refined() } else { plan }
    }
}

/// A built-in algorithm with its settings, or a [`Heuristic`].
#[pyclass(frozen, from_py_object, module = "hullwright._native")]
#[derive(Clone)]
pub struct Method(Arc<dyn Strategy + Send>);

impl Strategy for Method {
    fn name(&self) -> String {
        self.0.name()
    }

    fn plan<'a>(&'a self, surface: &'a Surface, random: &mut Random) -> Plan<'a> {
        self.0.plan(surface, random)
    }
}

#[derive(FromPyObject)]
enum CutoffChoice {
    At(f64),
    Named(String),
}

#[pymethods]
impl Method {
    /// Also returns a warning for each setting that the algorithm does not take.
    #[staticmethod]
    fn built_in(
        name: &str,
        cutoff: Option<CutoffChoice>,
        random_flood: bool,
        refine: bool,
        effort: f64,
    ) -> PyResult<(Self, Vec<String>)> {
        let settings = [
            ("cutoff", Setting::Cutoff, cutoff.is_some()),
            ("random_flood", Setting::RandomFlood, random_flood),
            ("effort", Setting::Effort, effort != Decomposer::DEFAULT_EFFORT),
        ];
        let cutoff = match cutoff {
            None => Cutoff::default(),
            Some(CutoffChoice::At(limit)) => Cutoff::At(limit),
            Some(CutoffChoice::Named(name)) if name == "auto" => Cutoff::Auto,
            Some(CutoffChoice::Named(name)) => {
                return Err(invalid(format!("cutoff must be a number or 'auto', not '{name}'")));
            }
        };
        let algorithm: Algorithm = chosen(name)?;
        let idle = settings
            .iter()
            .filter(|&&(_, setting, is_given)| is_given && !algorithm.takes(setting));
        let warnings =
            idle.map(|(key, ..)| format!("{key} has no effect on '{algorithm}'")).collect();
        let made = Decomposer::new(algorithm).with_random_flood(random_flood);
        let made = made.with_refinement(refine).with_cutoff(cutoff).map_err(invalid)?;
        Ok((Self(Arc::new(made.with_effort(effort).map_err(invalid)?)), warnings))
    }

    #[staticmethod]
    fn heuristic(
        name: String,
        priorities: Py<PyAny>,
        growth: &str,
        max_faces: Option<i64>,
        refine: bool,
        effort: f64,
    ) -> PyResult<Self> {
        let growth = match growth {
            "breadth-first" => Growth::BreadthFirst,
            "depth-first" => Growth::DepthFirst,
            "smallest-first" => Growth::SmallestFirst,
            _ => {
                let choices = "breadth-first, depth-first or smallest-first";
                return Err(invalid(format!("growth must be {choices}, not '{growth}'")));
            }
        };
        if let Some(most @ ..=0) = max_faces {
            return Err(invalid(format!("max_faces must be a whole number from 1 up, not {most}")));
        }
        let most_faces = max_faces.map(|most| whole("max_faces", most)).transpose()?;
        let (effort, is_refined) = (from_zero_up("effort", effort)?, refine);
        Ok(Self(Arc::new(Heuristic { name, priorities, growth, most_faces, is_refined, effort })))
    }

    fn decompose(
        &self,
        py: Python<'_>,
        mesh: &Mesh,
        tolerance: f64,
        seed: i128,
        threads: Threads,
    ) -> PyResult<Patches> {
        let seed = whole("seed", seed)?;
        let cut = || Surface::new(&mesh.0, tolerance).map(|it| hw::decompose(&it, self, seed));
        Ok(Patches {
            mesh: mesh.0.clone(),
            pieces: on_workers(py, threads, cut)?.map_err(invalid)?,
        })
    }
}

#[pyfunction]
pub fn algorithms() -> Vec<String> {
    Algorithm::all().map(|algorithm| algorithm.to_string()).collect()
}

/// A decomposition, and the mesh that it covers.
#[pyclass(frozen, module = "hullwright._native")]
pub struct Patches {
    pub mesh: hw::Mesh,
    pub pieces: Decomposition,
}

impl Patches {
    fn labelled(mesh: hw::Mesh, labels: Vec<u64>) -> PyResult<Self> {
        let (given, faces) = (labels.len(), mesh.face_count());
        if given != faces {
            return Err(invalid(format!(
                "there are {given} labels, but the mesh has {faces} faces"
            )));
        }
        Ok(Self { mesh, pieces: Decomposition::from_labels(labels) })
    }
}

#[pymethods]
impl Patches {
    #[staticmethod]
    fn of_labels(mesh: &Mesh, labels: PyReadonlyArray1<'_, u32>) -> PyResult<Self> {
        Self::labelled(mesh.0.clone(), labels.as_slice()?.iter().map(|&it| it.into()).collect())
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, mesh: &Mesh) -> PyResult<Self> {
        let pieces = on_workers(py, None, || Decomposition::load(path, &mesh.0))?;
        Ok(Self { mesh: mesh.0.clone(), pieces: pieces.map_err(file_error)? })
    }

    #[classmethod]
    fn from_bytes(class: &Bound<'_, PyType>, data: &[u8]) -> PyResult<Self> {
        restore(class.py(), data).and_then(|(mesh, labels)| Self::labelled(mesh, labels))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        let Self { mesh, pieces } = this.get();
        let labels: Vec<u64> = mesh.faces().map(|face| pieces.piece_of(face) as u64).collect();
        reduce(this, &(mesh, labels))
    }

    fn mesh(&self) -> Mesh {
        Mesh(self.mesh.clone())
    }

    fn count(&self) -> usize {
        self.pieces.piece_count()
    }

    fn labels<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let faces: Vec<_> = self.mesh.faces().collect();
        Rows::all(py, &faces).index(|&face| self.pieces.piece_of(face)).only()
    }

    fn hulls<'py>(&self, py: Python<'py>) -> PyResult<Vec<HullFields<'py>>> {
        let hull_of = |piece| self.pieces.hull(&self.mesh, piece);
        let hulls = each_row(py, Extent::of(self.count()), hull_of)?;
        hulls.iter().map(|hull| hull_fields(py, hull, self.mesh.positions())).collect()
    }

    fn faults<'py>(&self, py: Python<'py>, tolerance: f64) -> PyResult<Fields<'py>> {
        let faults = on_workers(py, None, || hw::validate(&self.mesh, &self.pieces, tolerance))?;
        let faults = faults.map_err(invalid)?;
        Rows::all(py, &faults).index(|it| it.piece).face(|it| it.face).word(|it| it.rule).fields()
    }

    fn save_table(&self, py: Python<'_>, path: PathBuf, input: Option<PathBuf>) -> PyResult<()> {
        on_workers(py, None, || hw::io::sparing(input, || self.pieces.save(path, &self.mesh)))?
            .map_err(file_error)
    }

    fn save_parts(
        &self,
        py: Python<'_>,
        path: PathBuf,
        input: Option<PathBuf>,
        as_hulls: bool,
    ) -> PyResult<()> {
        let parts = if as_hulls { Parts::of_hulls } else { Parts::of_patches };
        let save = || {
            parts(&self.mesh, &self.pieces).map(|parts| hw::io::sparing(input, || parts.save(path)))
        };
        on_workers(py, None, save)?.map_err(invalid)?.map_err(file_error)
    }
}
