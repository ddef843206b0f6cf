//! Poses as lists of numbers.

use nalgebra::{Matrix3, Matrix4, Quaternion, Rotation3, UnitQuaternion};

use super::tolerance::MAX_COORDINATE;
use super::{BadPose, Pose, Vector};

/// How far a matrix may be from rigid. It allows entries rounded to four decimals.
const RIGID_WITHIN: f64 = 4e-4;
const SCALED: &str = "the matrix is not rigid: it scales or shears";

impl BadPose {
    fn because(cause: &str) -> Self {
        Self { index: None, cause: Some(cause.into()) }
    }

    /// Whether the pose was given as a matrix that scales or shears.
    pub(crate) fn is_scaled(&self) -> bool {
        self.cause.as_deref() == Some(SCALED)
    }
}

/// A pose from `tx,ty,tz`, from `tx,ty,tz,qx,qy,qz,qw`, or from the 16 entries of a rigid matrix,
/// row by row. It is checked and normalised as one in a pose file is.
///
/// ```
/// let pose = hullwright::pose_from_numbers(&[1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 2.0])?;
/// assert_eq!(pose, hullwright::Pose::translation(1.0, 2.0, 3.0));
/// assert!(hullwright::pose_from_numbers(&[0.0; 16]).is_err());
/// # Ok::<(), hullwright::geom::BadPose>(())
/// ```
pub fn pose_from_numbers(numbers: &[f64]) -> Result<Pose, BadPose> {
    if let Some(value) = numbers.iter().find(|x| x.is_nan() || x.abs() > MAX_COORDINATE) {
        let cause =
            format!("a pose needs finite numbers within ±{MAX_COORDINATE:e}, not {value:e}");
        return Err(BadPose::because(&cause));
    }
    let (translation, quaternion) = match *numbers {
        [tx, ty, tz] => (Vector::new(tx, ty, tz), Quaternion::identity()),
        [tx, ty, tz, x, y, z, w] => (Vector::new(tx, ty, tz), Quaternion::new(w, x, y, z)),
        _ if numbers.len() == 16 => split_matrix(&Matrix4::from_row_slice(numbers))?,
        _ => {
            return Err(BadPose::because(&format!(
                "a pose is tx,ty,tz, or tx,ty,tz,qx,qy,qz,qw, or the 16 entries of a matrix, but this has {} numbers",
                numbers.len()
            )));
        }
    };
    let largest = quaternion.coords.amax();
    if largest == 0.0 {
        let cause = "the quaternion is zero, which is no rotation; 0,0,0,1 leaves a model unturned";
        return Err(BadPose::because(cause));
    }
    // Only a quaternion whose squares would underflow is rescaled, as that rounds it.
    let quaternion = if largest < 1e-100 { quaternion / largest } else { quaternion };
    Ok(Pose::from_parts(translation.into(), UnitQuaternion::new_normalize(quaternion)))
}

fn split_matrix(matrix: &Matrix4<f64>) -> Result<(Vector, Quaternion<f64>), BadPose> {
    let rotation: Matrix3<f64> = matrix.fixed_view::<3, 3>(0, 0).into();
    let cause = if (matrix.row(3) - Matrix4::identity().row(3)).amax() > RIGID_WITHIN {
        "the matrix is not rigid: its last row is not 0,0,0,1 (entries go row by row, with the translation in the last column)"
    } else if (rotation.tr_mul(&rotation) - Matrix3::identity()).amax() > RIGID_WITHIN {
        SCALED
    } else if rotation.determinant() < 0.0 {
        "the matrix is not rigid: it mirrors"
    } else {
        let rotation = Rotation3::from_matrix_unchecked(rotation);
        return Ok((matrix.column(3).xyz(), *UnitQuaternion::from_rotation_matrix(&rotation)));
    };
    Err(BadPose::because(cause))
}

/// A pose as `tx,ty,tz,qx,qy,qz,qw`, which [`pose_from_numbers`] reads back.
pub fn pose_numbers(pose: &Pose) -> [f64; 7] {
    let (t, q) = (pose.translation.vector, pose.rotation.coords);
    [t.x, t.y, t.z, q.x, q.y, q.z, q.w]
}
