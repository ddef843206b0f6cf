//! Many bodies, by name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hullwright::geom::pose_numbers;
use hullwright::query::Proximity;
use hullwright::scene::{BodyId, PairFit, TreeOptions};
use hullwright::{
    self as hw, Bounds, DepthOptions, FirstContact, MeshOptions, Orthtree, Pose, QueryOptions, View,
};
use pyo3::prelude::*;

use crate::errors::{advised, file_error, from_zero_up, invalid};
use crate::inputs::{Any, Rays, one_pose, points, poses, with_numbers, wrong_shape};
use crate::model::Model;
use crate::options::{depth_options, motion_options};
use crate::rows::{Fields, Rows};
use crate::threads::{each_row, on_workers};

/// Two bodies, and what was found between them.
type Named<'a, T> = ([&'a str; 2], T);

fn pair_rows<'py, 'a, T>(
    py: Python<'py>,
    pairs: &'a [Named<'a, T>],
) -> Rows<'py, 'a, Named<'a, T>> {
    Rows::all(py, pairs).text(|(names, _)| names[0]).text(|(names, _)| names[1])
}

fn near_fields<'py>(py: Python<'py>, pairs: &[Named<'_, Proximity>]) -> PyResult<Fields<'py>> {
    pair_rows(py, pairs).proximity(0.0, |(_, it)| Some(it)).fields()
}

fn fit_fields<'py>(py: Python<'py>, pairs: &[Named<'_, PairFit>]) -> PyResult<Fields<'py>> {
    pair_rows(py, pairs)
        .depth(|(_, it)| &it.depth)
        .number(|(_, it)| it.overlap_volume)
        .number(|(_, it)| it.interference.map(|it| it.thickness).or(it.overlap_volume.map(|_| 0.0)))
        .point(|(_, it)| it.interference.map(|it| it.place))
        .fields()
}

fn hit_fields<'py>(py: Python<'py>, pairs: &[Named<'_, FirstContact>]) -> PyResult<Fields<'py>> {
    pair_rows(py, pairs).first_contact(|(_, it)| it).fields()
}

fn reach(within: Option<f64>) -> PyResult<Option<f64>> {
    within.map(|it| from_zero_up("within", it)).transpose()
}

#[pyclass(module = "hullwright._native")]
pub struct Scene {
    scene: hw::Scene,
    ids: HashMap<String, BodyId>,
    names: HashMap<BodyId, String>,
}

impl Scene {
    fn id(&self, name: &str) -> PyResult<BodyId> {
        self.ids
            .get(name)
            .copied()
            .ok_or_else(|| invalid(format!("the scene has no body '{name}'")))
    }

    fn named<T>(&self, pairs: Vec<([BodyId; 2], T)>) -> Vec<Named<'_, T>> {
        pairs.into_iter().map(|(pair, it)| (pair.map(|id| &*self.names[&id]), it)).collect()
    }

    fn placed(&self, names: &[String], given: &Any<'_>) -> PyResult<Vec<(BodyId, Pose)>> {
        let poses = poses("poses", given)?.into_vec();
        if poses.len() != names.len() {
            return Err(invalid(format!(
                "there are {} poses for {} bodies",
                poses.len(),
                names.len()
            )));
        }
        names.iter().zip(poses).map(|(name, pose)| Ok((self.id(name)?, pose))).collect()
    }
}

#[pymethods]
impl Scene {
    #[staticmethod]
    fn empty(surface: bool) -> Self {
        let options = QueryOptions::default().with_surface(surface);
        let scene = hw::Scene::with_options(&options, &TreeOptions::default());
        Self { scene, ids: HashMap::new(), names: HashMap::new() }
    }

    fn add(
        &mut self,
        name: String,
        model: &Model,
        pose: &Any<'_>,
        group: Option<u32>,
    ) -> PyResult<()> {
        if self.ids.contains_key(&name) {
            return Err(invalid(format!("the scene has a body '{name}' already")));
        }
        let id = self.scene.add(model.shared.clone(), one_pose("pose", pose)?).map_err(invalid)?;
        self.ids.insert(name.clone(), id);
        self.names.insert(id, name);
        self.scene.set_group(id, group).map_err(invalid)
    }

    fn remove(&mut self, name: &str) -> PyResult<()> {
        let id = self.id(name)?;
        self.ids.remove(name);
        self.names.remove(&id);
        self.scene.remove(id).map_err(invalid)
    }

    fn set_poses(&mut self, names: Vec<String>, given: &Any<'_>) -> PyResult<()> {
        let moves = self.placed(&names, given)?;
        on_workers(given.py(), None, || self.scene.set_poses(&moves))?.map_err(invalid)
    }

    fn poses<'py>(&self, py: Python<'py>, names: Vec<String>) -> PyResult<Any<'py>> {
        let pose = |name: &String| self.scene.pose(self.id(name)?).map_err(invalid);
        Rows::all(py, &names.iter().map(pose).collect::<PyResult<Vec<_>>>()?)
            .vector(pose_numbers)
            .only()
    }

    fn ignore_pair(&mut self, a: &str, b: &str) -> PyResult<()> {
        self.scene.ignore_pair(self.id(a)?, self.id(b)?).map_err(invalid)
    }

    fn ignore_groups(&mut self, a: u32, b: u32) {
        self.scene.ignore_groups(a, b);
    }

    fn intersecting_pairs(&mut self, py: Python<'_>) -> PyResult<Vec<(&str, &str)>> {
        let pairs = on_workers(py, None, || self.scene.intersecting_pairs())?;
        Ok(pairs.iter().map(|[a, b]| (&*self.names[a], &*self.names[b])).collect())
    }

    fn pairs_within<'py>(&mut self, py: Python<'py>, distance: f64) -> PyResult<Fields<'py>> {
        let distance = from_zero_up("distance", distance)?;
        let pairs = on_workers(py, None, || self.scene.pairs_within(distance))?;
        near_fields(py, &self.named(pairs))
    }

    fn nearest_bodies<'py>(&self, py: Python<'py>) -> PyResult<Fields<'py>> {
        near_fields(py, &self.named(on_workers(py, None, || self.scene.nearest_bodies())?))
    }

    fn fits<'py>(
        &self,
        py: Python<'py>,
        within: Option<f64>,
        touch: Option<f64>,
        rel_error: Option<f64>,
        budget: i64,
    ) -> PyResult<Fields<'py>> {
        let (within, options) = (reach(within)?, depth_options(touch, rel_error, budget)?);
        fit_fields(py, &self.named(on_workers(py, None, || self.scene.fits(within, &options))?))
    }

    fn first_contacts<'py>(
        &self,
        names: Vec<String>,
        ends: &Any<'py>,
        within: f64,
        touch: Option<f64>,
        max_steps: i64,
    ) -> PyResult<Fields<'py>> {
        let (py, options) = (ends.py(), motion_options(within, touch, max_steps)?);
        let ends = self.placed(&names, ends)?;
        let pairs = on_workers(py, None, || self.scene.first_contacts(&ends, &options))?;
        hit_fields(py, &self.named(pairs.map_err(invalid)?))
    }

    fn closest_point<'py>(&self, given: &Any<'py>) -> PyResult<Fields<'py>> {
        let (py, points) = (given.py(), points("points", given)?);
        let found =
            each_row(py, points.extent(), |row| self.scene.nearest_to_point(points.at(row)))?;
        Rows::new(py, &found, points.extent())
            .number(|found| found.map_or(f64::INFINITY, |(_, it)| it.distance))
            .point(|found| found.map(|(_, it)| it.point))
            .face(|found| found.map(|(_, it)| it.face))
            .text(|found| found.map(|(id, _)| &*self.names[&id]))
            .fields()
    }

    fn cast_ray<'py>(&self, origins: &Any<'py>, directions: &Any<'py>) -> PyResult<Fields<'py>> {
        let (py, rays) = (origins.py(), Rays::new(origins, directions)?);
        let cast = |row| self.scene.cast_ray(rays.at(row).0, rays.at(row).1);
        Rows::new(py, &each_row(py, rays.extent, cast)?, rays.extent)
            .number(|hit| hit.map_or(f64::INFINITY, |(_, it)| it.distance))
            .point(|hit| hit.map(|(_, it)| it.point))
            .face(|hit| hit.map(|(_, it)| it.face))
            .text(|hit| hit.map(|(id, _)| &*self.names[&id]))
            .fields()
    }

    fn view_overlaps(&self, py: Python<'_>, touch: Option<f64>) -> PyResult<String> {
        let options = DepthOptions::default()
            .with_touch(touch.map(|it| from_zero_up("touch", it)).transpose()?);
        let view = || View::of_overlaps(&self.scene, |id| self.names[&id].clone(), &options);
        Ok(on_workers(py, None, view)?.map_err(invalid)?.html)
    }

    fn view(&self, py: Python<'_>) -> PyResult<String> {
        let view = || View::of_scene(&self.scene, |id| self.names[&id].clone());
        Ok(on_workers(py, None, view)?.map_err(invalid)?.html)
    }
}

/// Reads a scene file, and also returns the warnings about it and about its meshes.
pub fn load_playback(
    py: Python<'_>,
    path: &Path,
    in_metres: bool,
) -> PyResult<(hw::Playback, Vec<String>)> {
    let mut warnings = Vec::new();
    let build = |name: &Path, scale| {
        let mesh = hw::Mesh::named(name, &MeshOptions::default().with_scale(scale));
        let mesh = mesh.inspect(|it| warnings.extend(advised(it.notices(&name.to_string_lossy()))));
        mesh.map(|mesh| hw::Model::new(&mesh))
    };
    let playback = on_workers(py, None, || match in_metres {
        true => hw::Playback::load_in_metres(path, build),
        false => hw::Playback::load_with(path, hw::Scene::default(), build),
    })?;
    let playback = playback.map_err(file_error)?;
    warnings.extend(playback.warnings().iter().map(|it| format!("{}: {it}", path.display())));
    Ok((playback, warnings))
}

#[pyclass(module = "hullwright._native")]
pub struct Playback(hw::Playback);

#[pymethods]
impl Playback {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<(Self, Vec<String>)> {
        load_playback(py, &path, false).map(|(playback, warnings)| (Self(playback), warnings))
    }

    #[staticmethod]
    fn view(
        py: Python<'_>,
        path: PathBuf,
        name: &str,
        ignored: Vec<[String; 2]>,
    ) -> PyResult<String> {
        let (mut playback, _) = Self::load(py, path)?;
        ignored.iter().try_for_each(|[a, b]| playback.ignore(a, b))?;
        Ok(on_workers(py, None, || View::of_playback(name, playback.0))?.map_err(invalid)?.html)
    }

    fn ignore(&mut self, a: &str, b: &str) -> PyResult<()> {
        self.0.ignore(a, b).map_err(invalid)
    }

    fn advance(&mut self, py: Python<'_>) -> PyResult<Option<f64>> {
        on_workers(py, None, || self.0.advance())
    }

    fn intersecting_pairs(&mut self, py: Python<'_>) -> PyResult<Vec<(&str, &str)>> {
        let pairs = on_workers(py, None, || self.0.intersecting_pairs())?;
        Ok(pairs.into_iter().map(Into::into).collect())
    }

    fn pairs_within<'py>(&mut self, py: Python<'py>, distance: f64) -> PyResult<Fields<'py>> {
        let distance = from_zero_up("distance", distance)?;
        near_fields(py, &on_workers(py, None, || self.0.pairs_within(distance))?)
    }

    fn nearest_bodies<'py>(&self, py: Python<'py>) -> PyResult<Fields<'py>> {
        near_fields(py, &on_workers(py, None, || self.0.nearest_bodies())?)
    }

    fn fits<'py>(
        &self,
        py: Python<'py>,
        within: Option<f64>,
        touch: Option<f64>,
        rel_error: Option<f64>,
        budget: i64,
    ) -> PyResult<Fields<'py>> {
        let (within, options) = (reach(within)?, depth_options(touch, rel_error, budget)?);
        fit_fields(py, &on_workers(py, None, || self.0.fits(within, &options))?)
    }

    fn first_contacts<'py>(
        &self,
        py: Python<'py>,
        within: f64,
        touch: Option<f64>,
        max_steps: i64,
    ) -> PyResult<Fields<'py>> {
        let options = motion_options(within, touch, max_steps)?;
        hit_fields(py, &on_workers(py, None, || self.0.first_contacts(&options))?)
    }
}

fn overlapping<'py, const D: usize>(py: Python<'py>, numbers: &[f64]) -> PyResult<Any<'py>> {
    let read = |(row, &[min, max]): (usize, &[[f64; D]; 2])| {
        Bounds::new(min, max).map_err(|error| invalid(format!("boxes, row {row}: {error}")))
    };
    let corners = numbers.as_chunks::<D>().0.as_chunks::<2>().0;
    let boxes = corners.iter().enumerate().map(read).collect::<PyResult<Vec<_>>>()?;
    let pairs = on_workers(py, None, || {
        let mut tree = Orthtree::<D>::default();
        boxes.into_iter().for_each(|bounds| _ = tree.insert(bounds));
        let mut pairs = tree.overlapping_pairs();
        pairs.sort_unstable();
        pairs
    })?;
    Rows::all(py, &pairs).vector(|pair| pair.map(|id| id.index() as i64)).only()
}

#[pyfunction]
pub fn overlapping_boxes<'py>(boxes: &Any<'py>) -> PyResult<Any<'py>> {
    with_numbers("boxes", boxes, |shape, numbers| match shape {
        [_, 2, 2] => overlapping::<2>(boxes.py(), numbers),
        [_, 2, 3] | [0] => overlapping::<3>(boxes.py(), numbers),
        _ => Err(wrong_shape("boxes", "(n, 2, 3) or (n, 2, 2)", shape)),
    })
}
