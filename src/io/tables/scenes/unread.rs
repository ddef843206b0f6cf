//! The columns of a scene file that are not read, and whether the scene is the same without them.

use std::collections::HashMap;

use crate::io::Problem;
use crate::io::tables::Table;
use crate::io::tables::poses::LAYOUTS;
use crate::scene::SceneWarning;

/// A column whose name starts with one of these words neither places a body nor counts frames. A
/// column with no name is a data frame's index.
#[rustfmt::skip]
const REMARKS: [&str; 26] = [
    "", "color", "colour", "comment", "cost", "count", "density", "description", "friction", "id",
    "index", "label", "layer", "mass", "material", "name", "note", "number", "part", "price",
    "quantity", "remark", "row", "serial", "shape", "weight",
];

/// In a table that has a column of frames, columns with these names only label the frames.
const TIME_WORDS: [&str; 4] = ["t", "time", "timestamp", "step"];

const ADVICE: &str = "Rename it, or start its name with 'note' if it is a remark";

fn starts_with_any(name: &str, words: &[&str]) -> bool {
    let first = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let singular = first.strip_suffix('s').filter(|rest| !rest.is_empty());
    words.contains(&first) || singular.is_some_and(|word| words.contains(&word))
}

#[derive(Default)]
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
    /// Watches the columns of `table` that are not `read`. `frame` is its column of frames.
    pub fn new(table: &Table, read: &[usize], frame: Option<usize>) -> Self {
        let (names, has_frames) = (table.names(), frame.is_some());
        let unread = (0..names.len()).filter(|at| !read.contains(at));
        let is_scale = |name: &str| name.contains("scale") || ["sx", "sy", "sz"].contains(&name);
        let has_whole_pose = table.layout < LAYOUTS.len();
        let placing =
            unread.clone().filter(|&at| !has_whole_pose || is_scale(&names[at])).collect();
        let timing = unread.filter(|&at| !has_frames && !starts_with_any(&names[at], &REMARKS));
        Self { placing, timing: timing.collect(), has_frames, ..Self::default() }
    }

    /// Checks the table's present row for numbers that may be meant as a pose or a size.
    pub fn check_numbers(&mut self, table: &Table) -> Result<(), Problem> {
        for column in self.placing.extract_if(.., |column| table.number(*column).is_ok()) {
            let name = &table.names()[column];
            let is_time = self.has_frames && starts_with_any(name, &TIME_WORDS);
            if !is_time && !starts_with_any(name, &REMARKS) {
                return Err(table.problem(format!(
                    "the column '{name}' is not read; a pose is tx,ty,tz,qx,qy,qz,qw, a size is scale and a time is frame. {ADVICE}"
                )));
            }
            self.warnings.push(SceneWarning::UnreadColumn(name.clone()));
        }
        Ok(())
    }

    /// Checks that the table's present row is not a body's next frame, which would be taken for
    /// one more of its shapes. Such a row repeats the body's model, or names none.
    pub fn check_frames(&mut self, table: &Table, body: usize, model: &str) -> Result<(), Problem> {
        if self.timing.is_empty() {
            return Ok(());
        }
        let cells: Vec<String> = self.timing.iter().map(|&at| table.text(at).into()).collect();
        self.first_cells.entry((body, String::new())).or_insert_with(|| cells.clone());
        let first = self.first_cells.entry((body, model.into())).or_insert(cells);
        match self.timing.iter().zip(first).find(|(at, first)| table.text(**at) != **first) {
            None => Ok(()),
            Some((&at, _)) => Err(table.problem(format!(
                "the column '{}' seems to count this body's frames, but only one named 'frame' does. {ADVICE}",
                table.names()[at]
            ))),
        }
    }
}
