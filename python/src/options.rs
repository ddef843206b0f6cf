//! The library's options as classes that take keywords, and the library's defaults.

use std::path::PathBuf;

use hullwright::experiment::DEFAULT_TRIALS;
use hullwright::io::UpAxis;
use hullwright::model::{DEFAULT_SEGMENTS, Leaves, SplitRule};
use hullwright::patches::Decomposer;
use hullwright::robot::PairSample;
use hullwright::{
    self as hw, Algorithm, ApproximateOptions, CellOptions, DEFAULT_SEED, DEFAULT_TOLERANCE,
    DepthOptions, ErrorLimit, MotionOptions, VisibilityOptions,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{above_zero, chosen, from_zero_up, invalid, whole};

/// Gives the default of each setting, by the name that `_native.pyi` declares for it.
#[pyfunction]
pub fn defaults(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let (mesh, tree) = (hw::MeshOptions::default(), hw::solid::BspOptions::default());
    let (terrain, all) = (hw::TerrainOptions::default(), PyDict::new(py));
    all.set_item("seed", DEFAULT_SEED)?;
    all.set_item("tolerance", DEFAULT_TOLERANCE)?;
    all.set_item("scale", mesh.scale)?;
    all.set_item("weld", mesh.weld)?;
    all.set_item("algorithm", Algorithm::default().to_string())?;
    all.set_item("patch_effort", Decomposer::DEFAULT_EFFORT)?;
    all.set_item("trials", DEFAULT_TRIALS)?;
    all.set_item("split", SplitRule::default().to_string())?;
    all.set_item("leaves", Leaves::default().to_string())?;
    all.set_item("segments", DEFAULT_SEGMENTS)?;
    all.set_item("depth_budget", DepthOptions::default().budget)?;
    all.set_item("max_steps", MotionOptions::default().max_steps)?;
    all.set_item("hull_effort", ApproximateOptions::default().effort)?;
    all.set_item("density", hw::cover::BodyOptions::default().density)?;
    all.set_item("splitter", tree.splitter.to_string())?;
    all.set_item("cell_splitter", CellOptions::default().tree.splitter.to_string())?;
    all.set_item("max_cells", tree.max_cells)?;
    all.set_item("portal_budget", VisibilityOptions::default().budget)?;
    all.set_item("gltf_up", UpAxis::default().to_string())?;
    all.set_item("plan_budget", hw::robot::PlanOptions::default().budget)?;
    all.set_item("field_size", hw::points::FieldOptions::default().size)?;
    all.set_item("field_padding", hw::points::FieldOptions::default().padding)?;
    all.set_item("hausdorff_error", hw::points::HausdorffOptions::default().rel_error)?;
    all.set_item("samples", PairSample::DEFAULT_SIZE)?;
    all.set_item("height_scale", terrain.height_scale)?;
    all.set_item("thin", terrain.thin)?;
    Ok(all)
}

#[pyclass(frozen, module = "hullwright._native")]
pub struct MeshOptions(pub hw::MeshOptions);

#[pymethods]
impl MeshOptions {
    #[new]
    #[pyo3(signature = (*, scale, weld, allow_damage, deflection=None))]
    fn new(scale: f64, weld: f64, allow_damage: bool, deflection: Option<f64>) -> Self {
        let options = hw::MeshOptions::default().with_scale(scale).with_weld(weld);
        Self(options.with_allow_damage(allow_damage).with_deflection(deflection))
    }
}

#[pyclass(frozen, module = "hullwright._native")]
pub struct BspOptions(pub hw::solid::BspOptions);

#[pymethods]
impl BspOptions {
    #[new]
    #[pyo3(signature = (*, splitter, seed, max_cells))]
    fn new(splitter: &str, seed: i128, max_cells: i64) -> PyResult<Self> {
        let options = hw::solid::BspOptions::default().with_splitter(chosen(splitter)?);
        Ok(Self(
            options.with_seed(whole("seed", seed)?).with_max_cells(whole("max_cells", max_cells)?),
        ))
    }
}

#[derive(FromPyObject)]
pub enum ErrorChoice {
    Length(f64),
    Typed(String),
}

impl ErrorChoice {
    pub fn limit(&self) -> PyResult<ErrorLimit> {
        match self {
            Self::Length(length) => Ok(ErrorLimit::Length(*length)),
            Self::Typed(text) => text.parse().map_err(|it| invalid(format!("error: {it}"))),
        }
    }
}

#[pyclass(frozen, module = "hullwright._native")]
pub struct HullOptions(pub ApproximateOptions);

#[pymethods]
impl HullOptions {
    #[new]
    #[pyo3(signature = (*, error, max_hulls, max_vertices, engine, effort, seed, surface, keep_flat, primitives))]
    #[expect(clippy::too_many_arguments, reason = "Python names each of them")]
    fn new(
        error: Option<ErrorChoice>,
        max_hulls: Option<i64>,
        max_vertices: Option<i64>,
        engine: Option<String>,
        effort: f64,
        seed: i128,
        surface: bool,
        keep_flat: bool,
        primitives: bool,
    ) -> PyResult<Self> {
        let options = ApproximateOptions::default()
            .with_keep_flat(keep_flat)
            .with_primitives(primitives)
            .with_error(error.as_ref().map(ErrorChoice::limit).transpose()?)
            .with_max_hulls(max_hulls.map(|it| whole("max_hulls", it)).transpose()?)
            .with_max_vertices(max_vertices.map(|it| whole("max_vertices", it)).transpose()?)
            .with_engine(engine.as_deref().map(chosen).transpose()?);
        Ok(Self(options.with_effort(effort).with_seed(whole("seed", seed)?).with_surface(surface)))
    }
}

#[pyclass(frozen, module = "hullwright._native")]
pub struct BodyOptions(pub hw::cover::BodyOptions);

#[pymethods]
impl BodyOptions {
    #[new]
    #[pyo3(signature = (*, density, mass, centre, inertia, free, link_name, mesh_prefix, mesh_files, up, engine))]
    #[expect(clippy::too_many_arguments, reason = "Python names each of them")]
    fn new(
        density: f64,
        mass: Option<f64>,
        centre: Option<[f64; 3]>,
        inertia: Option<[[f64; 3]; 3]>,
        free: bool,
        link_name: Option<String>,
        mesh_prefix: String,
        mesh_files: bool,
        up: Option<String>,
        engine: Option<String>,
    ) -> PyResult<Self> {
        let options = hw::cover::BodyOptions::default()
            .with_density(above_zero("density", density)?)
            .with_mass(mass.map(|it| above_zero("mass", it)).transpose()?)
            .with_centre(centre.map(Into::into))
            .with_inertia(inertia.map(Into::into))
            .with_mesh_files(mesh_files)
            .with_up(up.as_deref().map(chosen).transpose()?)
            .with_engine(engine.as_deref().map(chosen).transpose()?);
        Ok(Self(options.with_free(free).with_link_name(link_name).with_mesh_prefix(mesh_prefix)))
    }
}

#[pyclass(frozen, module = "hullwright._native")]
pub struct RobotOptions(pub hw::io::RobotOptions);

#[pymethods]
impl RobotOptions {
    #[new]
    #[pyo3(signature = (*, package_paths, gltf_up, allow_damage, from_visual, mesh_prefix=None))]
    fn new(
        package_paths: Vec<PathBuf>,
        gltf_up: &str,
        allow_damage: bool,
        from_visual: bool,
        mesh_prefix: Option<String>,
    ) -> PyResult<Self> {
        let options = hw::io::RobotOptions::default()
            .with_package_paths(package_paths)
            .with_from_visual(from_visual)
            .with_mesh_prefix(mesh_prefix);
        Ok(Self(options.with_gltf_up(chosen(gltf_up)?).with_allow_damage(allow_damage)))
    }
}

#[pyclass(frozen, module = "hullwright._native")]
pub struct TerrainOptions(pub hw::TerrainOptions);

#[pymethods]
impl TerrainOptions {
    #[new]
    #[pyo3(signature = (*, error, cell, height_scale, base, thin, single_precision))]
    fn new(
        error: f64,
        cell: Option<[f64; 2]>,
        height_scale: f64,
        base: Option<f64>,
        thin: bool,
        single_precision: bool,
    ) -> Self {
        let mut options = hw::TerrainOptions::default().with_error(error).with_base(base);
        (options.cell, options.height_scale) = (cell, height_scale);
        Self(options.with_thin(thin).with_single_precision(single_precision))
    }
}

// Queries take their settings as plain arguments, because making an object would slow a single call.

pub fn depth_options(
    touch: Option<f64>,
    rel_error: Option<f64>,
    budget: i64,
) -> PyResult<DepthOptions> {
    Ok(DepthOptions::default()
        .with_touch(touch.map(|it| from_zero_up("touch", it)).transpose()?)
        .with_relative_error(rel_error.map(|it| from_zero_up("rel_error", it)).transpose()?)
        .with_budget(whole("budget", budget)?))
}

pub fn motion_options(within: f64, touch: Option<f64>, max_steps: i64) -> PyResult<MotionOptions> {
    if within > 0.0 && touch.is_some() {
        return Err(invalid(
            "within keeps models apart and touch lets them meet; give one of the two",
        ));
    }
    let options = MotionOptions::default().with_within(from_zero_up("within", within)?);
    let options = options.with_touch(touch.map(|it| from_zero_up("touch", it)).transpose()?);
    Ok(options.with_max_steps(whole("max_steps", max_steps)?))
}
