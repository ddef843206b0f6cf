//! Poses from tables and from the command line.

use std::path::{Path, PathBuf};

use super::Table;
use crate::geom::{BadPose, Pose, pose_from_numbers, pose_numbers};
use crate::io::{FileError, Problem, Remedy};

pub(crate) const POSE_COLUMNS: [&str; 7] = ["tx", "ty", "tz", "qx", "qy", "qz", "qw"];

/// The ways in which a table may give a pose: by quaternion, or by a matrix's rows from 0 or 1.
#[rustfmt::skip]
pub(crate) const LAYOUTS: [&[&str]; 3] = [
    &POSE_COLUMNS,
    &["m00", "m01", "m02", "m03", "m10", "m11", "m12", "m13", "m20", "m21", "m22", "m23", "m30", "m31", "m32", "m33"],
    &["m11", "m12", "m13", "m14", "m21", "m22", "m23", "m24", "m31", "m32", "m33", "m34", "m41", "m42", "m43", "m44"],
];

/// A pose, and the distance that its file expects there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub pose: Pose,
    pub distance: Option<f64>,
    /// Where a motion from `pose` ends.
    pub end: Pose,
    /// When its file expects that motion's first contact. It is infinite for none.
    pub time: Option<f64>,
}

impl Case {
    /// It stays at `pose`, and nothing is expected.
    pub fn at(pose: Pose) -> Self {
        Self { pose, distance: None, end: pose, time: None }
    }
}

/// The poses of a table with the columns `tx` to `qw`, or `m00` to `m33`.
pub fn load_poses(path: impl AsRef<Path>) -> Result<Vec<Pose>, FileError> {
    PoseFile::open(path.as_ref())?.map(|case| Ok(case?.pose)).collect()
}

impl From<BadPose> for Problem {
    fn from(error: BadPose) -> Self {
        let problem = Self::malformed(&error);
        if error.is_scaled() { problem.remedied_by(Remedy::Scale) } else { problem }
    }
}

/// Where a table keeps its poses. A number without a column is that of the identity.
pub(crate) struct PoseColumns(Vec<Option<usize>>);

impl PoseColumns {
    pub fn find(table: &Table, layout: usize) -> Self {
        Self::named(table, LAYOUTS[layout])
    }

    pub fn named(table: &Table, names: &[impl AsRef<str>]) -> Self {
        Self(names.iter().map(|name| table.column(name.as_ref())).collect())
    }

    /// For a table that may leave out the columns that it does not use. It may not give the missing
    /// numbers under other names, which would leave everything unmoved or unturned.
    pub fn find_some(table: &Table) -> Result<Self, Problem> {
        table.check_unique(&POSE_COLUMNS)?;
        if let Some(name) = table.names().iter().find(|name| is_foreign_pose_column(name)) {
            return Err(table.problem(format!(
                "the column '{name}' is not read; a pose is some of {}, or a whole matrix",
                POSE_COLUMNS.join(",")
            )));
        }
        let columns = Self::find(table, 0);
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

/// The rows of a pose file, read as they are needed. A file with none is an error.
pub(crate) struct PoseFile {
    path: PathBuf,
    table: Table,
    columns: PoseColumns,
    distance: Option<usize>,
    has_begun: bool,
}

impl PoseFile {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let (table, layout) =
            Table::open(path, &LAYOUTS).map_err(|problem| problem.in_file(path))?;
        Ok(Self {
            path: path.to_owned(),
            columns: PoseColumns::find(&table, layout),
            table,
            distance: None,
            has_begun: false,
        })
    }

    /// Refuses a table of motions, whose ends would be passed over.
    pub(crate) fn without_ends(self) -> Result<Self, FileError> {
        let is_end =
            |name: &str| LAYOUTS.iter().any(|layout| name.strip_prefix("end_") == Some(layout[0]));
        if self.table.names().iter().any(|name| is_end(name)) {
            let cause = "this table has a motion in each row, not a pose; read it as motions";
            return Err(self.table.problem(cause).in_file(&self.path));
        }
        Ok(self)
    }

    /// Also reads the `distance` column, if there is one.
    pub fn with_distances(self) -> Self {
        Self { distance: self.table.column("distance"), ..self }
    }

    fn read_case(&mut self) -> Result<Option<Case>, Problem> {
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        if !self.table.advance()? {
            return if has_begun {
                Ok(None)
            } else {
                Err(Problem::malformed("there are no poses below the header"))
            };
        }
        let distance = self.distance.filter(|&column| !self.table.text(column).is_empty());
        let distance = distance.map(|column| self.table.number(column)).transpose()?;
        Ok(Some(Case { distance, ..Case::at(self.columns.read(&self.table)?) }))
    }
}

impl Iterator for PoseFile {
    type Item = Result<Case, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_case().map_err(|problem| problem.in_file(&self.path)).transpose()
    }
}
