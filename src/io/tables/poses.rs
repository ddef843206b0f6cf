//! Tables of poses, and of motions from a start pose to an end pose.

use std::path::{Path, PathBuf};

use super::Table;
use crate::geom::{BadPose, Pose, pose_from_numbers, pose_numbers};
use crate::io::{FileError, InFile, Problem, Remedy};

pub(crate) const POSE_COLUMNS: [&str; 7] = ["tx", "ty", "tz", "qx", "qy", "qz", "qw"];

/// The ways in which a table may give a pose: by quaternion, or by a matrix's rows from 0 or 1.
#[rustfmt::skip]
pub(crate) const LAYOUTS: [&[&str]; 3] = [
    &POSE_COLUMNS,
    &["m00", "m01", "m02", "m03", "m10", "m11", "m12", "m13", "m20", "m21", "m22", "m23", "m30", "m31", "m32", "m33"],
    &["m11", "m12", "m13", "m14", "m21", "m22", "m23", "m24", "m31", "m32", "m33", "m34", "m41", "m42", "m43", "m44"],
];

/// The names of an end pose's columns begin with this.
const END: &str = "end_";

/// A pose, and the distance that its file expects there.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Case {
    pub pose: Pose,
    pub distance: Option<f64>,
    /// Where a motion from `pose` ends.
    pub end: Pose,
    /// The time of first contact that the file expects. It is infinite if there should be none.
    pub time: Option<f64>,
}

impl Case {
    /// Makes a case that stays at `pose`, with no expected answer.
    pub fn at(pose: Pose) -> Self {
        Self { pose, distance: None, end: pose, time: None }
    }
}

/// Reads the poses of a table with the columns `tx` to `qw`, or `m00` to `m33`.
pub fn load_poses(path: impl AsRef<Path>) -> Result<Vec<Pose>, FileError> {
    PoseFile::open(path.as_ref())?.map(|case| Ok(case?.pose)).collect()
}

impl From<BadPose> for Problem {
    fn from(error: BadPose) -> Self {
        let problem = Self::malformed(&error);
        if error.is_scaled() { problem.remedied_by(Remedy::Scale) } else { problem }
    }
}

/// The columns of a table's poses. A number with no column takes its value from the identity.
pub(crate) struct PoseColumns(Vec<Option<usize>>);

impl PoseColumns {
    pub fn named(table: &Table, names: &[&str]) -> Self {
        Self(names.iter().map(|name| table.column(name)).collect())
    }

    /// Finds the columns of a table that may omit those that it does not use. Columns that give a
    /// pose under other names are refused, as everything would be left unmoved or unturned.
    pub fn find_some(table: &Table) -> Result<Self, Problem> {
        table.check_unique(&POSE_COLUMNS)?;
        if let Some(name) = table.names().iter().find(|name| is_foreign_pose_column(name)) {
            return Err(table.problem(format!(
                "the column '{name}' is not read; a pose is some of {}, or a whole matrix",
                POSE_COLUMNS.join(",")
            )));
        }
        let columns = Self::named(table, &POSE_COLUMNS);
        if columns.0[3..6].iter().any(Option::is_some) && columns.0[6].is_none() {
            return Err(table.problem("the header lacks the column qw"));
        }
        Ok(columns)
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flatten().copied()
    }

    pub fn read(&self, table: &Table) -> Result<Pose, Problem> {
        let mut numbers = [0.0; 16];
        numbers[..7].copy_from_slice(&pose_numbers(&Pose::identity()));
        for (number, column) in numbers.iter_mut().zip(&self.0) {
            *number = column.map_or(Ok(*number), |column| table.number(column))?;
        }
        let pose = pose_from_numbers(&numbers[..self.0.len()]);
        pose.map_err(|error| Problem::from(error).at_line(table.line()))
    }
}

fn is_foreign_pose_column(name: &str) -> bool {
    let vectors = ["", "p", "pos", "position", "translation", "r", "rot", "rotation", "quat"];
    let vector = name.strip_suffix(['x', 'y', 'z']).map(|start| start.trim_end_matches(['_', '.']));
    vector.is_some_and(|start| vectors.contains(&start))
        || ["roll", "pitch", "yaw"].contains(&name)
        || LAYOUTS[1..].iter().any(|matrix| matrix.contains(&name))
}

/// The rows of a pose file or a motion file, read as they are needed. A file with none is an error.
#[doc(hidden)]
pub struct PoseFile {
    path: PathBuf,
    table: Table,
    start: PoseColumns,
    /// The columns of the end pose, in a motion file.
    end: Option<PoseColumns>,
    /// The column of the expected answers, if they were asked for.
    expected: Option<usize>,
    has_begun: bool,
}

impl PoseFile {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::with_layouts(path, &LAYOUTS)
    }

    /// Opens a table with a start pose and an end pose in each row.
    pub fn of_motions(path: &Path) -> Result<Self, FileError> {
        let ends = LAYOUTS.map(|names| Vec::from_iter(names.iter().map(|it| format!("{END}{it}"))));
        let ends = ends.each_ref().map(|names| Vec::from_iter(names.iter().map(String::as_str)));
        let both = [0, 1, 2].map(|layout| [LAYOUTS[layout], &ends[layout]].concat());
        let file = Self::with_layouts(path, &both.each_ref().map(Vec::as_slice))?;
        Ok(Self { end: Some(PoseColumns::named(&file.table, &ends[file.table.layout])), ..file })
    }

    fn with_layouts(path: &Path, layouts: &[&[&str]]) -> Result<Self, FileError> {
        let table = Table::open(path, layouts).and_then(Table::in_one_unit).in_file(path)?;
        let (path, start) = (path.to_owned(), PoseColumns::named(&table, LAYOUTS[table.layout]));
        Ok(Self { path, table, start, end: None, expected: None, has_begun: false })
    }

    /// Also reads a pose's `distance` or a motion's `time`, if the table has that column.
    pub fn with_answers(self) -> Self {
        let name = if self.end.is_some() { "time" } else { "distance" };
        Self { expected: self.table.column(name), ..self }
    }

    fn read_case(&mut self) -> Result<Option<Case>, Problem> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if !self.table.advance()? {
            let rows = if self.end.is_some() { "motions" } else { "poses" };
            let cause = format!("there are no {rows} below the header");
            return if is_first { Err(Problem::malformed(cause)) } else { Ok(None) };
        }
        let case = Case::at(self.start.read(&self.table)?);
        let end = self.end.as_ref().map(|end| end.read(&self.table)).transpose()?;
        let answer = self.table.optional_number(self.expected)?;
        let time = self.expected.map(|_| answer.unwrap_or(f64::INFINITY));
        Ok(Some(end.map_or(Case { distance: answer, ..case }, |end| Case { end, time, ..case })))
    }
}

impl Iterator for PoseFile {
    type Item = Result<Case, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_case().in_file(&self.path).transpose()
    }
}

/// Reads the motion from each row of a pose file to the next. A file with one row is an error, and
/// so is a table of motions, whose ends would be passed over.
pub fn between_poses(
    path: &Path,
) -> Result<impl Iterator<Item = Result<Case, FileError>> + use<>, FileError> {
    let file = PoseFile::open(path)?;
    if LAYOUTS.iter().any(|layout| file.table.column(&format!("{END}{}", layout[0])).is_some()) {
        let cause = "this table has a motion in each row, not a pose; read it as motions";
        return Err(file.table.problem(cause).in_file(path));
    }
    let mut cases = file.peekable();
    let first = cases.next().transpose()?.filter(|_| cases.peek().is_some());
    let lone = || Problem::malformed("a motion needs two poses, and there is one").in_file(path);
    let mut last = first.ok_or_else(lone)?.pose;
    Ok(cases.map(move |case| {
        let end = case?.pose;
        Ok(Case { end, ..Case::at(std::mem::replace(&mut last, end)) })
    }))
}
