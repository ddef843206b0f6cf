//! What the tables of `scene` and of `scene --fit` share.

use serde_json::Value;

use crate::front::Row;

pub(super) const UNTESTED: &str =
    "nothing was tested, as the scene has one body or ignores every pair";

/// A frame's number, with no decimals if it is whole.
pub(super) fn frame_cell(frame: f64) -> Value {
    if frame.fract() == 0.0 && frame.abs() < 1e15 { (frame as i64).into() } else { frame.into() }
}

pub(super) fn named_cells(columns: &str, cells: Vec<Value>) -> Row {
    columns.split(',').zip(cells).fold(Row::default(), |row, (name, cell)| row.with(name, cell))
}
