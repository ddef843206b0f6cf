//! Motions from tables: a start pose and an end pose in each row.

use std::path::{Path, PathBuf};

use super::Table;
use super::poses::{Case, LAYOUTS, PoseColumns, PoseFile};
use crate::io::{FileError, Problem};

/// Begins the names of the end pose's columns.
const END: &str = "end_";

/// The rows of a motion file, read as they are needed. A file with none is an error.
pub(crate) struct MotionFile {
    path: PathBuf,
    table: Table,
    columns: [PoseColumns; 2],
    time: Option<usize>,
    has_begun: bool,
}

impl MotionFile {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let ends = LAYOUTS
            .map(|names| names.iter().map(|name| format!("{END}{name}")).collect::<Vec<_>>());
        let both = |k: usize| {
            LAYOUTS[k].iter().copied().chain(ends[k].iter().map(String::as_str)).collect()
        };
        let layouts: [Vec<&str>; LAYOUTS.len()] = std::array::from_fn(both);
        let (table, layout) = Table::open(path, &layouts.each_ref().map(Vec::as_slice))
            .map_err(|problem| problem.in_file(path))?;
        let columns =
            [PoseColumns::find(&table, layout), PoseColumns::named(&table, &ends[layout])];
        Ok(Self { path: path.to_owned(), table, columns, time: None, has_begun: false })
    }

    /// Also reads the `time` column, if there is one.
    pub fn with_times(self) -> Self {
        Self { time: self.table.column("time"), ..self }
    }

    fn read_case(&mut self) -> Result<Option<Case>, Problem> {
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        match self.table.advance()? {
            false if has_begun => return Ok(None),
            false => return Err(Problem::malformed("there are no motions below the header")),
            true => {}
        }
        let (table, [start, end]) = (&self.table, &self.columns);
        let time = |column| match table.text(column) {
            "" => Ok(f64::INFINITY),
            _ => table.number(column),
        };
        let (pose, end, time) =
            (start.read(table)?, end.read(table)?, self.time.map(time).transpose()?);
        Ok(Some(Case { end, time, ..Case::at(pose) }))
    }
}

impl Iterator for MotionFile {
    type Item = Result<Case, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_case().map_err(|problem| problem.in_file(&self.path)).transpose()
    }
}

/// The motion from each row of a pose file to the next. A file with one row is an error.
pub(crate) fn between_poses(
    path: &Path,
) -> Result<impl Iterator<Item = Result<Case, FileError>> + use<>, FileError> {
    let mut cases = PoseFile::open(path)?.without_ends()?.peekable();
    let first = cases.next().transpose()?.filter(|_| cases.peek().is_some());
    let lone = || Problem::malformed("a motion needs two poses, and there is one").in_file(path);
    let mut last = first.ok_or_else(lone)?.pose;
    Ok(cases.map(move |case| {
        let end = case?.pose;
        Ok(Case { end, ..Case::at(std::mem::replace(&mut last, end)) })
    }))
}
