//! Questions about two models.

// Each query takes its arguments one by one, which is the quickest way to call it from Python.
#![allow(clippy::too_many_arguments)]

use hullwright::query::{Contact, Depth, Feature, MotionHit, Proximity, Relation};
use hullwright::{self as hw, FirstContact, Pose, Posed, Query};
use pyo3::prelude::*;

use crate::errors::{from_zero_up, invalid};
use crate::inputs::{Any, Batch, poses};
use crate::model::Model;
use crate::options::{depth_options, motion_options};
use crate::rows::{Fields, Rows, numbered};
use crate::threads::{Asking, Threads};

/// Two models with their poses, and how to answer for them.
struct Pair<'a> {
    models: [&'a hw::Model; 2],
    poses: [Batch<Pose>; 2],
    asking: Asking,
}

impl<'a> Pair<'a> {
    fn new(
        [a, b]: [&'a Model; 2],
        [pose_a, pose_b]: [&Any<'_>; 2],
        surface: bool,
        threads: Threads,
    ) -> PyResult<Self> {
        let poses = [poses("pose_a", pose_a)?, poses("poses", pose_b)?];
        let asking = Asking { extent: poses[1].extent().and(&poses[0])?, surface, threads };
        Ok(Self { models: [&a.shared, &b.shared], poses, asking })
    }

    fn ask<T: Send>(
        &self,
        py: Python<'_>,
        answer: impl Fn(&mut Query, Posed<'a>, Posed<'a>) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        self.asking.models(py, |query, row| answer(query, self.posed(0, row), self.posed(1, row)))
    }

    fn ask_slowly<T: Send>(
        &self,
        py: Python<'_>,
        answer: impl Fn(&mut Query, Posed<'a>, Posed<'a>) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        self.asking
            .slow_models(py, |query, row| answer(query, self.posed(0, row), self.posed(1, row)))
    }

    fn posed(&self, side: usize, row: usize) -> Posed<'a> {
        self.models[side].at(*self.poses[side].at(row))
    }

    fn rows<'py, 'r, T>(&self, py: Python<'py>, found: &'r [T]) -> Rows<'py, 'r, T> {
        Rows::new(py, found, self.asking.extent)
    }
}

impl<'a, T> Rows<'_, 'a, T> {
    /// Adds the fields of a `Proximity`. A row with no answer stands for two models over `reach` apart.
    pub fn proximity(self, reach: f64, of: impl Fn(&'a T) -> Option<&'a Proximity>) -> Self {
        self.number(|row| of(row).map_or(f64::INFINITY, |it| it.distance))
            .number(|row| of(row).map_or(reach, |it| it.lower_bound))
            .relation(|row| of(row).map_or(Relation::Apart, |it| it.relation))
            .point(|row| of(row).map(|it| it.point_a))
            .point(|row| of(row).map(|it| it.point_b))
            .face(|row| of(row).map(|it| it.face_a))
            .face(|row| of(row).map(|it| it.face_b))
    }

    pub fn depth(self, of: impl Fn(&'a T) -> &'a Depth) -> Self {
        self.number(|row| of(row).depth)
            .number(|row| of(row).lower_bound)
            .number(|row| of(row).signed_distance)
            .word(|row| of(row).relation)
            .direction(|row| of(row).translation)
            .point(|row| of(row).point_a)
            .point(|row| of(row).point_b)
            .direction(|row| of(row).normal)
            .face(|row| of(row).face_a)
            .face(|row| of(row).face_b)
    }

    pub fn first_contact(self, of: impl Fn(&'a T) -> &'a FirstContact) -> Self {
        let hit = |row| -> Option<&MotionHit> {
            if let FirstContact::Hit(hit) = of(row) { Some(hit) } else { None }
        };
        self.value(|row| of(row).time().is_some())
            .number(|row| of(row).time())
            .value(|row| matches!(of(row), FirstContact::Undecided { .. }))
            .point(|row| hit(row).map(|it| it.point_a))
            .point(|row| hit(row).map(|it| it.point_b))
            .direction(|row| hit(row).map(|it| it.normal))
            .face(|row| hit(row).map(|it| it.face_a))
            .face(|row| hit(row).map(|it| it.face_b))
    }
}

#[pyfunction]
pub fn distance<'py>(
    py: Python<'py>,
    a: &Model,
    b: &Model,
    pose_a: &Any<'py>,
    pose_b: &Any<'py>,
    surface: bool,
    threads: Threads,
    abs_error: f64,
    rel_error: f64,
    max_distance: Option<f64>,
) -> PyResult<Fields<'py>> {
    let errors = [from_zero_up("abs_error", abs_error)?, from_zero_up("rel_error", rel_error)?];
    let cap = max_distance.map(|it| from_zero_up("max_distance", it)).transpose()?;
    if cap.is_some() && errors != [0.0; 2] {
        return Err(invalid(
            "max_distance gives exact distances, so it takes no abs_error or rel_error",
        ));
    }
    let pair = Pair::new([a, b], [pose_a, pose_b], surface, threads)?;
    let found = pair.ask(py, |query, a, b| match cap {
        Some(cap) => query.distance_within(a, b, cap),
        None => Some(query.approximate_distance(a, b, errors[0], errors[1])),
    })?;
    pair.rows(py, &found).proximity(cap.unwrap_or_default(), Option::as_ref).fields()
}

#[pyfunction]
pub fn intersects<'py>(
    py: Python<'py>,
    a: &Model,
    b: &Model,
    pose_a: &Any<'py>,
    pose_b: &Any<'py>,
    surface: bool,
    threads: Threads,
) -> PyResult<Any<'py>> {
    let pair = Pair::new([a, b], [pose_a, pose_b], surface, threads)?;
    pair.rows(py, &pair.ask(py, |query, a, b| query.intersects(a, b))?).value(|&it| it).only()
}

#[pyfunction]
pub fn within<'py>(
    py: Python<'py>,
    a: &Model,
    b: &Model,
    pose_a: &Any<'py>,
    pose_b: &Any<'py>,
    surface: bool,
    threads: Threads,
    reach: f64,
) -> PyResult<Any<'py>> {
    let (pair, reach) =
        (Pair::new([a, b], [pose_a, pose_b], surface, threads)?, from_zero_up("distance", reach)?);
    pair.rows(py, &pair.ask(py, |query, a, b| query.within(a, b, reach))?).value(|&it| it).only()
}

#[pyfunction]
pub fn depth<'py>(
    py: Python<'py>,
    a: &Model,
    b: &Model,
    pose_a: &Any<'py>,
    pose_b: &Any<'py>,
    surface: bool,
    threads: Threads,
    touch: Option<f64>,
    rel_error: Option<f64>,
    budget: i64,
) -> PyResult<Fields<'py>> {
    let (pair, options) = (
        Pair::new([a, b], [pose_a, pose_b], surface, threads)?,
        depth_options(touch, rel_error, budget)?,
    );
    let found = pair.ask_slowly(py, |query, a, b| query.depth_with(a, b, &options))?;
    pair.rows(py, &found).depth(|it| it).fields()
}

fn feature_name(feature: Feature) -> &'static str {
    match feature {
        Feature::Vertex(_) => "vertex",
        Feature::Edge(..) => "edge",
        Feature::Face(_) => "face",
    }
}

fn feature_ids(feature: Feature) -> [i64; 2] {
    match feature {
        Feature::Vertex(vertex) => [vertex.into(), -1],
        Feature::Edge(from, to) => [from.into(), to.into()],
        Feature::Face(face) => [face.0.into(), -1],
    }
}

#[pyfunction]
pub fn contacts<'py>(
    py: Python<'py>,
    a: &Model,
    b: &Model,
    pose_a: &Any<'py>,
    pose_b: &Any<'py>,
    surface: bool,
    threads: Threads,
    reach: f64,
) -> PyResult<Fields<'py>> {
    let (asked, reach) =
        (Pair::new([a, b], [pose_a, pose_b], surface, threads)?, from_zero_up("within", reach)?);
    let (a, b) = (a.with_pieces(py)?, b.with_pieces(py)?);
    let found: Vec<(usize, Contact)> =
        numbered(asked.ask_slowly(py, |query, a, b| query.contacts(a, b, reach).to_vec())?);
    Rows::all(py, &found)
        .index(|(row, _)| *row)
        .number(|(_, it)| it.distance)
        .number(|(_, it)| it.depth)
        .point(|(_, it)| it.point_a)
        .point(|(_, it)| it.point_b)
        .direction(|(_, it)| it.normal)
        .value(|(_, it)| it.normal_is_from_face)
        .face(|(_, it)| it.face_a)
        .face(|(_, it)| it.face_b)
        .index(|(_, it)| a.pieces().piece_of(it.face_a))
        .index(|(_, it)| b.pieces().piece_of(it.face_b))
        .text(|(_, it)| feature_name(it.feature_a))
        .text(|(_, it)| feature_name(it.feature_b))
        .vector(|(_, it)| feature_ids(it.feature_a))
        .vector(|(_, it)| feature_ids(it.feature_b))
        .fields()
}

/// `pose_a` and `pose_b` are the poses at the start. Without `end_a`, A stays where it is.
#[pyfunction]
pub fn first_contact<'py>(
    a: &Model,
    b: &Model,
    pose_a: &Any<'py>,
    pose_b: &Any<'py>,
    surface: bool,
    threads: Threads,
    end_a: Option<&Any<'py>>,
    end: &Any<'py>,
    within: f64,
    touch: Option<f64>,
    max_steps: i64,
) -> PyResult<Fields<'py>> {
    let (py, options, mut asked) = (
        end.py(),
        motion_options(within, touch, max_steps)?,
        Pair::new([a, b], [pose_a, pose_b], surface, threads)?,
    );
    let ends = [poses("end_a", end_a.unwrap_or(pose_a))?, poses("end", end)?];
    asked.asking.extent = asked.asking.extent.and(&ends[0])?.and(&ends[1])?;
    let moving = |side: usize, row| {
        asked.models[side].moving(*asked.poses[side].at(row), *ends[side].at(row))
    };
    let answer =
        |query: &mut Query, row| query.first_contact_with(moving(0, row), moving(1, row), &options);
    asked.rows(py, &asked.asking.slow_models(py, answer)?).first_contact(|it| it).fields()
}
