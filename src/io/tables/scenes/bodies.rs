//! Turning a scene file's rows into its bodies' shapes and their moves.
//!
//! A body has a shape for each of its rows in its first frame. In a later frame it has as many rows
//! again, or one that moves it whole.

use std::collections::HashMap;

use super::rows::{BodyEntry, SceneRow, changed, fill};
use crate::geom::Pose;
use crate::geom::tolerance::MAX_COORDINATE;
use crate::io::Problem;
use crate::io::text::quoted;
use crate::scene::{Frame, Placement};
use crate::suggest;

/// A shape within this distance stays in range, however its whole body is moved.
const MAX_SHAPE_TRANSLATION: f64 = MAX_COORDINATE / 8.0;

pub(crate) struct ShapeEntry {
    pub model: String,
    pub scale: Option<f64>,
    /// The line that names the shape's model.
    pub line: usize,
}

impl ShapeEntry {
    fn new(row: &SceneRow) -> Self {
        Self { model: row.model.clone(), scale: row.scale, line: row.line }
    }

    fn update(&mut self, row: &SceneRow) -> Result<(), Problem> {
        if self.model.is_empty() && !row.model.is_empty() {
            self.line = row.line;
        }
        fill(&mut self.model, &row.model, row.line, "model")?;
        self.scale = self.scale.or(row.scale);
        match self.scale.zip(row.scale).filter(|(old, new)| old != new) {
            Some((old, new)) => Err(changed(row.line, "scale", &old.to_string(), &new.to_string())),
            None => Ok(()),
        }
    }
}

/// Finds the shapes of each body, and the frames in ascending order.
pub(crate) fn shapes_and_frames(
    bodies: &[BodyEntry],
    mut rows: Vec<SceneRow>,
) -> Result<(Vec<Vec<ShapeEntry>>, Vec<Frame>), Problem> {
    rows.sort_by(|a, b| a.body.cmp(&b.body).then(a.frame.total_cmp(&b.frame)));
    let (mut shapes, mut moves) = (Vec::new(), Vec::new());
    for (body, rows) in bodies.iter().zip(rows.chunk_by(|a, b| a.body == b.body)) {
        let mut own = Vec::new();
        for rows in rows.chunk_by(|a, b| a.frame == b.frame) {
            if own.is_empty() {
                own.extend(rows.iter().map(ShapeEntry::new));
            }
            moves.push((&rows[0], placement(&body.name, &mut own, rows)?));
        }
        shapes.push(own);
    }
    check_models(bodies, &shapes)?;

    moves.sort_by(|(a, _), (b, _)| a.frame.total_cmp(&b.frame).then(a.line.cmp(&b.line)));
    let mut frames: Vec<Frame> = Vec::new();
    for (&SceneRow { frame: number, body, .. }, placement) in moves {
        match frames.last_mut().filter(|frame| frame.number == number) {
            Some(frame) => frame.moves.push((body, placement)),
            None => frames.push(Frame { number, moves: vec![(body, placement)] }),
        }
    }
    Ok((shapes, frames))
}

/// Reads where the rows of one body in one frame put it.
fn placement(
    name: &str,
    shapes: &mut [ShapeEntry],
    rows: &[SceneRow],
) -> Result<Placement, Problem> {
    let (frame, count) = (rows[0].frame, shapes.len());
    let is_far = |row: &&SceneRow| row.pose.translation.vector.amax() > MAX_SHAPE_TRANSLATION;
    let (row, fault) = match (&mut *shapes, rows, rows.iter().find(is_far)) {
        ([shape], [row], _) => return shape.update(row).map(|()| Placement::Whole(row.pose)),
        ([_, _, ..], _, Some(far)) => {
            (far, format!("has several shapes, and must stay within ±{MAX_SHAPE_TRANSLATION:e}"))
        }
        (all, [_, second, ..], _) if count == 1 || all.iter().any(|it| it.model.is_empty()) => {
            let advice = "to give it several shapes, name a model for each in its first frame";
            (second, format!("has two rows in frame {frame}; {advice}"))
        }
        (_, [row], _) if row.model.is_empty() && row.scale.is_none() => {
            return Ok(Placement::Whole(row.pose));
        }
        _ if rows.len() == count => return shape_poses(shapes, rows).map(Placement::Shapes),
        _ => {
            let needs = "a row for each, or one with no model and no scale to move them all";
            (&rows[0], format!("has {count} shapes, so frame {frame} needs {needs}"))
        }
    };
    Err(Problem::on_line(row.line, format!("body {} {fault}", quoted(name))))
}

/// Matches rows to shapes. A row that names a model gets its next shape; the rest go in order.
fn shape_poses(shapes: &mut [ShapeEntry], rows: &[SceneRow]) -> Result<Vec<Pose>, Problem> {
    let mut waiting: HashMap<&str, Vec<usize>> = HashMap::new();
    for (number, shape) in shapes.iter().enumerate().rev() {
        waiting.entry(&shape.model).or_default().push(number);
    }
    let (mut named, mut others) = (vec![None; shapes.len()], Vec::new());
    for row in rows {
        match waiting.get_mut(row.model.as_str()).and_then(Vec::pop) {
            Some(number) => named[number] = Some(row),
            None => others.push(row),
        }
    }
    let mut others = others.into_iter();
    let matched = named.into_iter().filter_map(|row| row.or_else(|| others.next()));
    let pose = |(shape, row): (&mut ShapeEntry, &SceneRow)| shape.update(row).map(|()| row.pose);
    shapes.iter_mut().zip(matched).map(pose).collect()
}

fn check_models(bodies: &[BodyEntry], shapes: &[Vec<ShapeEntry>]) -> Result<(), Problem> {
    let all = || bodies.iter().zip(shapes).map(|(body, shapes)| (body.name.as_str(), &shapes[0]));
    let Some((name, shape)) = all().find(|(_, shape)| shape.model.is_empty()) else {
        return Ok(());
    };
    let complete = all().filter(|(_, shape)| !shape.model.is_empty());
    let hint = suggest::hint(name, complete.map(|(name, _)| name));
    Err(Problem::on_line(shape.line, format!("body {} has no model.{hint}", quoted(name))))
}
