//! Poses from tables and from the command line.

use std::path::{Path, PathBuf};

use nalgebra::{Matrix3, Matrix4, Quaternion, Rotation3, UnitQuaternion};

use super::Table;
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{BadPose, Pose, Vector};
use crate::io::{FileError, Problem, Remedy};

pub(crate) const POSE_COLUMNS: [&str; 7] = ["tx", "ty", "tz", "qx", "qy", "qz", "qw"];

/// The ways in which a table may give a pose: by quaternion, or by a matrix's rows from 0 or 1.
#[rustfmt::skip]
pub(crate) const LAYOUTS: [&[&str]; 3] = [
    &POSE_COLUMNS,
    &["m00", "m01", "m02", "m03", "m10", "m11", "m12", "m13", "m20", "m21", "m22", "m23", "m30", "m31", "m32", "m33"],
    &["m11", "m12", "m13", "m14", "m21", "m22", "m23", "m24", "m31", "m32", "m33", "m34", "m41", "m42", "m43", "m44"],
];

/// How far a matrix may be from rigid. It allows entries rounded to four decimals.
const RIGID_WITHIN: f64 = 4e-4;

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

/// A pose from `tx,ty,tz`, from `tx,ty,tz,qx,qy,qz,qw`, or from the 16 entries of a rigid matrix,
/// row by row. It is checked and normalised as one in a pose file is.
///
/// ```
/// let pose = hullwright::pose_from_numbers(&[1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 2.0])?;
/// assert_eq!(pose, hullwright::Pose::translation(1.0, 2.0, 3.0));
/// assert!(hullwright::pose_from_numbers(&[0.0; 16]).is_err());
/// # Ok::<(), hullwright::BadPose>(())
/// ```
pub fn pose_from_numbers(numbers: &[f64]) -> Result<Pose, BadPose> {
    pose_from(numbers)
        .map_err(|problem| BadPose { index: None, cause: Some(problem.to_string().into()) })
}

/// The poses of a table with the columns `tx` to `qw`, or `m00` to `m33`.
pub fn load_poses(path: impl AsRef<Path>) -> Result<Vec<Pose>, FileError> {
    PoseFile::open(path.as_ref())?.map(|case| Ok(case?.pose)).collect()
}

/// A pose from 3 numbers (a translation), 7 (with a quaternion) or 16 (a matrix, row by row).
pub(crate) fn pose_from(numbers: &[f64]) -> Result<Pose, Problem> {
    if let Some(value) = numbers.iter().find(|x| x.is_nan() || x.abs() > MAX_COORDINATE) {
        return Err(Problem::malformed(format!(
            "a pose needs finite numbers within ±{MAX_COORDINATE:e}, not {value:e}"
        )));
    }
    let (translation, quaternion) = match *numbers {
        [tx, ty, tz] => (Vector::new(tx, ty, tz), Quaternion::identity()),
        [tx, ty, tz, x, y, z, w] => (Vector::new(tx, ty, tz), Quaternion::new(w, x, y, z)),
        _ if numbers.len() == 16 => split_matrix(&Matrix4::from_row_slice(numbers))?,
        _ => {
            return Err(Problem::malformed(format!(
                "a pose is tx,ty,tz, or tx,ty,tz,qx,qy,qz,qw, or the 16 entries of a matrix, but this has {} numbers",
                numbers.len()
            )));
        }
    };
    let largest = quaternion.coords.amax();
    if largest == 0.0 {
        return Err(Problem::malformed(
            "the quaternion is zero, which is no rotation; 0,0,0,1 leaves a model unturned",
        ));
    }
    // Only a quaternion whose squares would underflow is rescaled, as that rounds it.
    let quaternion = if largest < 1e-100 { quaternion / largest } else { quaternion };
    Ok(Pose::from_parts(translation.into(), UnitQuaternion::new_normalize(quaternion)))
}

fn split_matrix(matrix: &Matrix4<f64>) -> Result<(Vector, Quaternion<f64>), Problem> {
    let rotation: Matrix3<f64> = matrix.fixed_view::<3, 3>(0, 0).into();
    let not_rigid = |fault| Problem::malformed(format!("the matrix is not rigid: {fault}"));
    let fault = if (matrix.row(3) - Matrix4::identity().row(3)).amax() > RIGID_WITHIN {
        "its last row is not 0,0,0,1 (entries go row by row, with the translation in the last column)"
    } else if (rotation.tr_mul(&rotation) - Matrix3::identity()).amax() > RIGID_WITHIN {
        return Err(not_rigid("it scales or shears").remedied_by(Remedy::Scale));
    } else if rotation.determinant() < 0.0 {
        "it mirrors"
    } else {
        let turn =
            UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(rotation));
        return Ok((matrix.column(3).xyz(), turn.into_inner()));
    };
    Err(not_rigid(fault))
}

pub(crate) fn pose_numbers(pose: &Pose) -> [f64; 7] {
    let (t, q) = (pose.translation.vector, pose.rotation.coords);
    [t.x, t.y, t.z, q.x, q.y, q.z, q.w]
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
        pose_from(&numbers[..self.0.len()]).map_err(|problem| problem.at_line(table.line()))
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
