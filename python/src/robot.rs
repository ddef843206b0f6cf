//! Robots, in poses and along paths.

use std::cell::RefCell;
use std::path::PathBuf;

use hullwright::front::{BadColumns, find_columns};
use hullwright::io::JointColumn;
use hullwright::notices::Notice;
use hullwright::robot::{BadJoints, Margins, PlanFailure, PlanOptions};
use hullwright::{self as hw, Link, QueryOptions, Random, RobotQuery, View};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyType};

use crate::columns::picked;
use crate::errors::{advised, file_error, from_zero_up, invalid, sentences, whole};
use crate::inputs::{Any, Batch, Extent, one_pose, pose_matrix, vectors, with_numbers};
use crate::model::Model;
use crate::options::{HullOptions, RobotOptions};
use crate::rows::{Fields, Rows, numbered};
use crate::scene::load_playback;
use crate::solids::Solids;
use crate::stored::{Reduced, reduce, restore};
use crate::threads::{Asking, Threads, on_workers};

#[pyclass(module = "hullwright._native")]
pub struct Robot {
    robot: hw::Robot,
    surface: bool,
}

/// The most random rows that one call draws. Far more would run the process out of memory.
const MOST_DRAWS: u32 = 10_000_000;

/// A plan's waypoints, and why it failed.
type PlanFields<'py> = (Any<'py>, Option<String>);
type Values = Batch<Vec<f64>>;

fn as_names(pairs: &[[String; 2]]) -> impl Iterator<Item = [&str; 2]> {
    pairs.iter().map(|[a, b]| [&**a, b])
}

/// The margin, the robot's own if that differs, and the touch.
type MarginFields = (f64, Option<f64>, f64);

fn margins((margin, own, touch): MarginFields) -> PyResult<Margins> {
    let margins =
        Margins::from(from_zero_up("margin", margin)?).with_touch(from_zero_up("touch", touch)?);
    Ok(margins.with_own(from_zero_up("self_margin", own.unwrap_or(margin))?))
}

fn lone_link(name: String, model: &Model, pose: &Any<'_>) -> PyResult<Link> {
    Ok(Link::new(name).with_shape(model.shared.clone(), one_pose("pose", pose)?))
}

impl Robot {
    fn width(&self) -> usize {
        self.robot.variables().len()
    }

    fn options(&self) -> QueryOptions {
        QueryOptions::default().with_surface(self.surface)
    }

    fn values(&self, name: &'static str, given: &Any<'_>) -> PyResult<Values> {
        let (ordered, columns) = self.in_order(name, given)?;
        let values = vectors(name, &ordered, self.width(), |row| Ok(row.to_vec()))?;
        for row in 0..values.extent().count {
            let columns = columns.get(row).or(columns.first()).map_or(&[][..], Vec::as_slice);
            let checked = self.robot.refuse_degrees(values.at(row), columns);
            checked
                .map_err(|error| invalid(format!("{name}, row {row}: {error}, or give radians")))?;
        }
        Ok(values)
    }

    /// Puts named columns in the order of the robot's variables, and in radians and metres. It also gives
    /// the columns of each header: a table has one, and a list of named rows has one for each row.
    fn in_order<'py>(
        &self,
        name: &str,
        given: &Any<'py>,
    ) -> PyResult<(Any<'py>, Vec<Vec<JointColumn>>)> {
        let headers = RefCell::new(Vec::new());
        let ordered = picked(name, given, &|header| {
            let columns = self.robot.joint_columns(header)?;
            headers.borrow_mut().push(columns.clone());
            Ok(columns.iter().map(|column| column.index).collect())
        })?;
        let (headers, multiply) =
            (headers.into_inner(), || given.py().import("numpy")?.getattr("multiply"));
        let scales = Vec::from_iter(
            headers.iter().map(|it| Vec::from_iter(it.iter().map(|column| column.scale))),
        );
        let scaled = match ordered.cast::<PyList>() {
            _ if scales.iter().flatten().all(|&scale| scale == 1.0) => Ok(ordered),
            Ok(rows) if rows.len() == scales.len() => multiply()?.call1((rows, scales)),
            Ok(_) => Err(invalid(format!("{name} gives units in some of its rows only"))),
            Err(_) => multiply()?.call1((&ordered, &scales[0])),
        };
        Ok((scaled?, headers))
    }

    fn one_row(&self, joints: &Any<'_>) -> PyResult<Vec<f64>> {
        let rows = <[_; 1]>::try_from(self.values("joints", joints)?.into_vec());
        rows.map(|[only]| only).map_err(|_| invalid("joints must be one row of values"))
    }

    fn link_name(&self, pair: Option<[usize; 2]>, side: usize) -> Option<&str> {
        pair.map(|pair| &*self.robot.links()[pair[side]].name)
    }

    fn ask<T: Send>(
        &self,
        py: Python<'_>,
        (extent, threads): (Extent, Threads),
        answer: impl Fn(&mut RobotQuery, usize) -> Result<T, BadJoints> + Sync,
    ) -> PyResult<Vec<T>> {
        let found = Asking { extent, surface: self.surface, threads }.robots(py, answer)?;
        let checked = |(row, answer): (usize, Result<T, _>)| match answer {
            Err(error @ BadJoints::NothingTested) => Err(invalid(error)),
            answer => answer.map_err(|error| invalid(format!("row {row}: {error}"))),
        };
        found.into_iter().enumerate().map(checked).collect()
    }

    fn table<'py>(&self, py: Python<'py>, rows: &[Vec<f64>]) -> PyResult<Any<'py>> {
        Rows::all(py, rows).block(rows.concat(), &[self.width()]).only()
    }
}

#[pymethods]
impl Robot {
    #[staticmethod]
    fn load(
        py: Python<'_>,
        urdf: PathBuf,
        options: &RobotOptions,
        surface: bool,
    ) -> PyResult<Self> {
        let robot = on_workers(py, None, || hw::Robot::load_with(urdf, &options.0))?;
        Ok(Self { robot: robot.map_err(file_error)?, surface })
    }

    #[classmethod]
    fn from_bytes(class: &Bound<'_, PyType>, data: &[u8]) -> PyResult<Self> {
        restore(class.py(), data).map(|(robot, surface)| Self { robot, surface })
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        let own = this.try_borrow()?;
        reduce(this, &(&own.robot, own.surface))
    }

    fn name(&self) -> &str {
        self.robot.name()
    }

    fn links(&self) -> Vec<&str> {
        self.robot.links().iter().map(|link| &*link.name).collect()
    }

    /// Gives the name, the kind and the limits of each joint value.
    fn joints<'py>(&self, py: Python<'py>) -> PyResult<Fields<'py>> {
        let rows = Rows::all(py, self.robot.variables()).text(|it| &*it.name).word(|it| it.kind);
        rows.vector(|it| it.limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY])).fields()
    }

    fn neutral_joints(&self) -> Vec<f64> {
        self.robot.neutral_values()
    }

    /// Returns the warnings about the locks.
    fn lock(&mut self, joint: &str, values: &Any<'_>) -> PyResult<Vec<String>> {
        let variables = self.robot.joint(joint).map_err(invalid)?.variables();
        let values = picked("values", values, &|header| {
            let wanted = Vec::from_iter(variables.iter().map(|it| &*it.name));
            let places = find_columns(header, &wanted)?;
            let has_unit = places
                .iter()
                .zip(&wanted)
                .any(|(&at, name)| !header[at].eq_ignore_ascii_case(name));
            let cause = "a lock's values are in radians and metres, with no unit in their names";
            if has_unit { Err(BadColumns::Unusable(cause.into())) } else { Ok(places) }
        })?;
        let values = with_numbers("values", &values, |_, numbers| Ok(numbers.to_vec()))?;
        self.robot.lock(joint, &values).map_err(invalid)?;
        Ok(advised(self.robot.lock_notices()))
    }

    fn free_base(&mut self) -> PyResult<()> {
        self.robot.free_base().map_err(invalid)
    }

    /// Names the pairs that collide in every row of `joints`.
    fn row_notices(&self, joints: &Any<'_>) -> PyResult<Vec<String>> {
        let rows = self.values("joints", joints)?.into_vec();
        let notices = joints.py().detach(|| self.robot.row_notices(&rows, &self.options()));
        notices.map(advised).map_err(invalid)
    }

    fn pairs(&self) -> Vec<(&str, &str)> {
        let name = |link: usize| &*self.robot.links()[link].name;
        self.robot.pairs().iter().map(|&[a, b]| (name(a), name(b))).collect()
    }

    fn face_count(&self) -> usize {
        let shapes = self.robot.links().iter().flat_map(|link| &link.shapes);
        shapes.map(|shape| shape.model.mesh().face_count()).sum()
    }

    fn warnings(&self) -> Vec<String> {
        sentences(self.robot.warnings())
    }

    /// Gives the warnings about the robot's meshes.
    fn notices(&self) -> Vec<String> {
        advised(self.robot.notices(&self.options()).into_iter().filter(|it| !it.is_note()))
    }

    fn apply_srdf(&mut self, path: PathBuf) -> PyResult<()> {
        self.robot.apply_srdf(path).map_err(file_error)
    }

    fn ignore(&mut self, pairs: Vec<[String; 2]>) -> PyResult<()> {
        self.robot.ignore(as_names(&pairs)).map_err(invalid)
    }

    fn test_only(&mut self, pairs: Vec<[String; 2]>) -> PyResult<()> {
        self.robot.test_only(as_names(&pairs)).map_err(invalid)
    }

    fn set_base(&mut self, pose: &Any<'_>) -> PyResult<()> {
        self.robot.set_base(one_pose("pose", pose)?).map_err(invalid)
    }

    fn add_obstacle(&mut self, name: String, model: &Model, pose: &Any<'_>) -> PyResult<()> {
        self.robot.add_obstacles([lone_link(name, model, pose)?]).map_err(invalid)
    }

    /// Returns the file's warnings.
    fn load_obstacles(&mut self, py: Python<'_>, path: PathBuf) -> PyResult<Vec<String>> {
        let (playback, warnings) = load_playback(py, &path, true)?;
        let bodies = on_workers(py, None, || playback.into_obstacles())?.ok_or_else(|| {
            invalid(format!(
                "{}: obstacles stand still, but this has several frames",
                path.display()
            ))
        })?;
        self.robot.add_obstacles(bodies).map(|()| warnings).map_err(invalid)
    }

    fn attach(
        &mut self,
        holder: &str,
        name: String,
        model: &Model,
        pose: &Any<'_>,
    ) -> PyResult<()> {
        self.robot.attach(holder, lone_link(name, model, pose)?).map_err(invalid)
    }

    fn move_body(&mut self, name: &str, pose: &Any<'_>) -> PyResult<()> {
        self.robot.move_body(name, one_pose("pose", pose)?).map_err(invalid)
    }

    fn remove(&mut self, name: &str) -> PyResult<()> {
        self.robot.remove(name).map(drop).map_err(invalid)
    }

    fn pick_up(&mut self, holder: &str, name: &str, joints: &Any<'_>) -> PyResult<()> {
        self.robot.pick_up(holder, name, &self.one_row(joints)?).map_err(invalid)
    }

    fn release(&mut self, name: &str, joints: &Any<'_>) -> PyResult<()> {
        self.robot.release(name, &self.one_row(joints)?).map_err(invalid)
    }

    #[staticmethod]
    fn cell(robots: Vec<(String, PyRef<'_, Self>)>) -> PyResult<Self> {
        let named = Vec::from_iter(robots.iter().map(|(name, it)| (&**name, &it.robot)));
        Ok(Self {
            robot: hw::Robot::cell(&named).map_err(invalid)?,
            surface: robots.iter().all(|(_, it)| it.surface),
        })
    }

    fn load_joints<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        degrees: bool,
    ) -> PyResult<(Any<'py>, Vec<String>)> {
        let rows = py.detach(|| self.robot.read_joint_table(&path, degrees)).map_err(file_error)?;
        let notices = self.robot.limit_notices(&path.to_string_lossy(), &rows, &[]);
        Ok((self.table(py, &rows)?, advised(notices)))
    }

    fn random_joints<'py>(&self, py: Python<'py>, count: i64, seed: i128) -> PyResult<Any<'py>> {
        let (count, mut random) =
            (whole::<u32>("count", count)?, Random::new(whole("seed", seed)?));
        if count > MOST_DRAWS {
            return Err(invalid(format!("count must be at most {MOST_DRAWS}, not {count}")));
        }
        let draw = |_| self.robot.random_values(&mut random);
        self.table(py, &py.detach(|| (0..count).map(draw).collect::<Vec<_>>()))
    }

    fn link_poses<'py>(&self, joints: &Any<'py>) -> PyResult<Any<'py>> {
        let (py, values) = (joints.py(), self.values("joints", joints)?);
        let found =
            self.ask(py, (values.extent(), None), |_, row| self.robot.link_poses(values.at(row)))?;
        let numbers = found.iter().flatten().flat_map(pose_matrix).flatten().collect();
        Rows::new(py, &found, values.extent())
            .block(numbers, &[self.robot.links().len(), 4, 4])
            .only()
    }

    fn collides<'py>(&self, joints: &Any<'py>, threads: Threads) -> PyResult<Any<'py>> {
        let (py, values) = (joints.py(), self.values("joints", joints)?);
        let found = self.ask(py, (values.extent(), threads), |query, row| {
            query.collision(&self.robot, values.at(row))
        })?;
        Rows::new(py, &found, values.extent()).value(Option::is_some).only()
    }

    fn collisions<'py>(&self, joints: &Any<'py>, threads: Threads) -> PyResult<Fields<'py>> {
        let (py, values) = (joints.py(), self.values("joints", joints)?);
        let found = self.ask(py, (values.extent(), threads), |query, row| {
            query.collisions(&self.robot, values.at(row)).map(<[_]>::to_vec)
        })?;
        Rows::all(py, &numbered(found))
            .index(|(row, _)| *row)
            .text(|(_, pair)| self.link_name(Some(*pair), 0))
            .text(|(_, pair)| self.link_name(Some(*pair), 1))
            .fields()
    }

    fn clearance<'py>(
        &self,
        joints: &Any<'py>,
        signed: bool,
        threads: Threads,
    ) -> PyResult<Fields<'py>> {
        let (py, values) = (joints.py(), self.values("joints", joints)?);
        let measure = if signed { RobotQuery::signed_clearance } else { RobotQuery::clearance };
        let found = self.ask(py, (values.extent(), threads), |query, row| {
            let nearest = measure(query, &self.robot, values.at(row))?;
            let slopes = match &nearest {
                Some(nearest) => query.gradient(&self.robot, values.at(row), nearest)?.to_vec(),
                None => vec![0.0; self.width()],
            };
            Ok((nearest, slopes))
        })?;
        Rows::new(py, &found, values.extent())
            .number(|(near, _)| near.map_or(f64::INFINITY, |it| it.distance))
            .text(|(near, _)| self.link_name(near.map(|it| it.links), 0))
            .text(|(near, _)| self.link_name(near.map(|it| it.links), 1))
            .point(|(near, _)| near.map(|it| it.points[0]))
            .point(|(near, _)| near.map(|it| it.points[1]))
            .direction(|(near, _)| near.map(|it| it.normal))
            .block(found.iter().flat_map(|(_, slopes)| slopes).copied().collect(), &[self.width()])
            .fields()
    }

    fn path<'py>(
        &self,
        start: &Any<'py>,
        end: &Any<'py>,
        given: MarginFields,
        threads: Threads,
    ) -> PyResult<Fields<'py>> {
        let (py, from, to) = (end.py(), self.values("start", start)?, self.values("end", end)?);
        let (extent, margin) = (from.extent().and(&to)?, margins(given)?);
        let found = self.ask(py, (extent, threads), |query, row| {
            let found = query.path(&self.robot, from.at(row), to.at(row), margin)?;
            Ok((found.name(), found.breach()))
        })?;
        Rows::new(py, &found, extent)
            .value(|(_, breach)| breach.is_none())
            .text(|(verdict, _)| *verdict)
            .number(|(_, breach)| breach.map(|it| it.fraction))
            .text(|(_, breach)| self.link_name(breach.map(|it| it.clearance.links), 0))
            .text(|(_, breach)| self.link_name(breach.map(|it| it.clearance.links), 1))
            .number(|(_, breach)| breach.map(|it| it.clearance.distance))
            .fields()
    }

    fn path_is_clear<'py>(
        &self,
        starts: &Any<'py>,
        ends: &Any<'py>,
        given: MarginFields,
        threads: Threads,
    ) -> PyResult<Any<'py>> {
        let (py, from, to) =
            (ends.py(), self.values("starts", starts)?, self.values("ends", ends)?);
        let (extent, margins) = (from.extent().and(&to)?, margins(given)?);
        let found = self.ask(py, (extent, threads), |query, row| {
            query.path_is_clear(&self.robot, from.at(row), to.at(row), margins)
        })?;
        Rows::new(py, &found, extent).value(|it| *it).only()
    }

    /// Gives whether there was a single problem, and then the waypoints of each and why it failed.
    fn plan<'py>(
        &self,
        start: &Any<'py>,
        goal: &Any<'py>,
        given: MarginFields,
        search: (i128, i64),
        threads: Threads,
    ) -> PyResult<(bool, Vec<PlanFields<'py>>)> {
        let (py, from, to) = (goal.py(), self.values("start", start)?, self.values("goal", goal)?);
        let options = PlanOptions::default()
            .with_margins(margins(given)?)
            .with_seed(whole("seed", search.0)?);
        let (extent, options) =
            (from.extent().and(&to)?, options.with_budget(whole("budget", search.1)?));
        let found = self.ask(py, (extent, threads), |query, row| {
            match query.plan(&self.robot, from.at(row), to.at(row), &options) {
                Err(PlanFailure::Joints(error)) => Err(error),
                outcome => Ok(outcome),
            }
        })?;
        let fields = |plan: &Result<Vec<_>, PlanFailure>| {
            Ok((
                self.table(py, plan.as_deref().unwrap_or_default())?,
                plan.as_ref().err().map(ToString::to_string),
            ))
        };
        Ok((extent.is_single, found.iter().map(fields).collect::<PyResult<_>>()?))
    }

    fn pairs_within<'py>(
        &self,
        joints: &Any<'py>,
        margin: f64,
        signed: bool,
        threads: Threads,
    ) -> PyResult<Fields<'py>> {
        let (py, values, margin) =
            (joints.py(), self.values("joints", joints)?, from_zero_up("margin", margin)?);
        let found = numbered(self.ask(py, (values.extent(), threads), |query, row| {
            let near = query.pairs_within(&self.robot, values.at(row), margin, signed)?.to_vec();
            near.into_iter()
                .map(|it| Ok((it, query.gradient(&self.robot, values.at(row), &it)?.to_vec())))
                .collect()
        })?);
        Rows::all(py, &found)
            .index(|(row, _)| *row)
            .number(|(_, (near, _))| near.distance)
            .text(|(_, (near, _))| self.link_name(Some(near.links), 0))
            .text(|(_, (near, _))| self.link_name(Some(near.links), 1))
            .point(|(_, (near, _))| near.points[0])
            .point(|(_, (near, _))| near.points[1])
            .direction(|(_, (near, _))| near.normal)
            .block(
                found.iter().flat_map(|(_, (_, slopes))| slopes).copied().collect(),
                &[self.width()],
            )
            .fields()
    }

    fn link_jacobians<'py>(&self, joints: &Any<'py>) -> PyResult<Any<'py>> {
        let (py, values) = (joints.py(), self.values("joints", joints)?);
        let found = self
            .ask(py, (values.extent(), None), |_, row| self.robot.link_jacobians(values.at(row)))?;
        let numbers =
            found.iter().flatten().flat_map(|it| Vec::from(it.transpose().data)).collect();
        Rows::new(py, &found, values.extent())
            .block(numbers, &[self.robot.links().len(), 6, self.width()])
            .only()
    }

    fn sample_srdf(
        &self,
        py: Python<'_>,
        samples: i64,
        seed: i128,
    ) -> PyResult<(String, Vec<String>)> {
        let (samples, seed) = (whole("samples", samples)?, whole("seed", seed)?);
        let sample =
            on_workers(py, None, || self.robot.sample_pairs(samples, seed, &self.options()))?;
        let sample = sample.map_err(invalid)?;
        Ok((self.robot.to_srdf(&sample), advised(self.robot.sample_notices(&sample))))
    }

    fn view(&self, joints: &Any<'_>) -> PyResult<String> {
        let rows = self.values("joints", joints)?.into_vec();
        let view = || View::of_robot(&self.robot, &rows, &self.options());
        Ok(on_workers(joints.py(), None, view)?.map_err(invalid)?.html)
    }
}

/// Gives each mesh's path, its hulls and the warnings about both.
#[pyfunction]
pub fn approximate_urdf(
    py: Python<'_>,
    urdf: PathBuf,
    copy: PathBuf,
    reading: &RobotOptions,
    options: &HullOptions,
    threads: Threads,
) -> PyResult<Vec<(PathBuf, Solids, Vec<String>)>> {
    let options = &options.0;
    let covered =
        on_workers(py, threads, || hw::approximate_urdf(urdf, copy, &reading.0, options))?;
    let fields = |hw::io::CoveredMesh { path, mesh, approximation, .. }| {
        let name = path.to_string_lossy();
        let read = mesh.warnings().iter().map(|it| Notice::Input(name.to_string(), it.clone()));
        let notices =
            read.chain(options.notice()).chain(approximation.notices(&name, &mesh, options));
        let warnings = advised(notices);
        (path, Solids::of_hulls(mesh, approximation, options), warnings)
    };
    Ok(covered.map_err(file_error)?.into_iter().map(fields).collect())
}
