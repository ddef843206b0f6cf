//! The columns of a scene file that are not read, and whether the scene is the same without them.

use std::collections::HashMap;

use super::rows::SceneRow;
use crate::io::Problem;
use crate::io::tables::Table;
use crate::scene::SceneWarning;

/// A column whose name starts with one of these words neither places a body nor counts frames. A
/// column with no name is a data frame's index.
#[rustfmt::skip]
const REMARKS: [&str; 26] = [
    "", "color", "colour", "comment", "cost", "count", "density", "description", "friction", "id",
    "index", "label", "layer", "mass", "material", "name", "note", "number", "part", "price",
    "quantity", "remark", "row", "serial", "shape", "weight",
];

/// Beside a column of frames, these only label the frames.
const CLOCKS: [&str; 4] = ["t", "time", "timestamp", "step"];

const WAY_OUT: &str = "Rename it, or start its name with 'note' if it is a remark";

fn starts_with_any(name: &str, words: &[&str]) -> bool {
    let first = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let singular = first.strip_suffix('s').filter(|rest| !rest.is_empty());
    words.contains(&first) || singular.is_some_and(|word| words.contains(&word))
}

pub(crate) struct UnreadColumns {
    /// The columns in which a number may be meant to place or to size a body.
    placing: Vec<usize>,
    /// The columns that may count frames, in a table that has no column `frame`.
    timing: Vec<usize>,
    has_frames: bool,
    /// The `timing` cells in the first row of each body with each model.
    first_cells: HashMap<(usize, String), Vec<String>>,
    pub warnings: Vec<SceneWarning>,
}

impl UnreadColumns {
    /// `placing` is some of `unread`.
    pub fn new(table: &Table, unread: &[usize], placing: Vec<usize>, frame: Option<usize>) -> Self {
        let may_count =
            |&at: &usize| frame.is_none() && !starts_with_any(&table.names()[at], &REMARKS);
        Self {
            placing,
            timing: unread.iter().copied().filter(may_count).collect(),
            has_frames: frame.is_some(),
            first_cells: HashMap::new(),
            warnings: Vec::new(),
        }
    }

    /// Checks the table's present row for numbers that may be meant as a pose or a size.
    pub fn check_numbers(&mut self, table: &Table) -> Result<(), Problem> {
        for column in self.placing.extract_if(.., |column| table.number(*column).is_ok()) {
            let name = &table.names()[column];
            let is_clock = self.has_frames && starts_with_any(name, &CLOCKS);
            if !is_clock && !starts_with_any(name, &REMARKS) {
                return Err(table.problem(format!(
                    "the column '{name}' is not read; a pose is tx,ty,tz,qx,qy,qz,qw, a size is scale and a time is frame. {WAY_OUT}"
                )));
            }
            self.warnings.push(SceneWarning::UnreadColumn(name.clone()));
        }
        Ok(())
    }

    /// Checks that the table's present `row` is not a body's next frame, which would be taken for
    /// one more of its shapes. Such a row repeats the body's model, or names none.
    pub fn check_frames(&mut self, table: &Table, row: &SceneRow) -> Result<(), Problem> {
        if self.timing.is_empty() {
            return Ok(());
        }
        let cells: Vec<String> = self.timing.iter().map(|&at| table.text(at).into()).collect();
        self.first_cells.entry((row.body, String::new())).or_insert_with(|| cells.clone());
        let first = self.first_cells.entry((row.body, row.model.clone())).or_insert(cells);
        match self.timing.iter().zip(first).find(|(at, first)| table.text(**at) != **first) {
            None => Ok(()),
            Some((&at, _)) => Err(table.problem(format!(
                "the column '{}' seems to count this body's frames, but only one named 'frame' does. {WAY_OUT}",
                table.names()[at]
            ))),
        }
    }
}
