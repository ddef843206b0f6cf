//! A pose in the form that is quick to apply.

use std::fmt;

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};

use super::tolerance::MAX_COORDINATE;
use super::{Point, Pose, Vector};

/// A pose that is NaN, infinite or out of range, has a zero quaternion, or was given as numbers
/// that make no pose.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct BadPose {
    /// The index of the pose, if it came in a batch.
    pub index: Option<usize>,
    /// A message to give in place of the general one.
    pub(crate) cause: Option<Box<str>>,
}

impl fmt::Display for BadPose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.cause, self.index) {
            (Some(cause), _) => return f.write_str(cause),
            (None, Some(index)) => write!(f, "pose {index} (from 0)")?,
            (None, None) => f.write_str("a pose")?,
        }
        write!(
            f,
            " needs finite numbers within ±{MAX_COORDINATE:e}, and a quaternion that is not zero"
        )
    }
}

impl BadPose {
    #[inline]
    pub(crate) fn check(pose: &Pose) -> Result<(), Self> {
        let usable = f64::MIN_POSITIVE..=MAX_COORDINATE * MAX_COORDINATE;
        let is_good = is_in_range(&pose.translation.vector)
            & usable.contains(&pose.rotation.coords.norm_squared());
        if is_good { Ok(()) } else { Err(Self { index: None, cause: None }) }
    }
}

/// Whether no coordinate is NaN or past the limit. It has no branch, as every query runs it.
#[inline]
pub(super) fn is_in_range(coordinates: &Vector) -> bool {
    let [x, y, z] = coordinates.data.0[0].map(|x| x.abs() <= MAX_COORDINATE);
    x & y & z
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rigid {
    pub rotation: Matrix3<f64>,
    pub translation: Vector,
}

impl Rigid {
    #[inline]
    pub fn new(pose: &Pose) -> Self {
        let [x, y, z, w]: [f64; 4] = pose.rotation.coords.into();
        // With 1 - s(..) on the diagonal, a turn about an axis leaves that coordinate exact.
        // Dividing by the norm absorbs the drift of a quaternion that was multiplied many times.
        let s = 2.0 / (x * x + y * y + z * z + w * w);
        #[rustfmt::skip]
        let rotation = Matrix3::new(
            1.0 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w),
            s * (x * y + z * w), 1.0 - s * (x * x + z * z), s * (y * z - x * w),
            s * (x * z - y * w), s * (y * z + x * w), 1.0 - s * (x * x + y * y),
        );
        Self { rotation, translation: pose.translation.vector }
    }

    pub fn to_pose(self) -> Pose {
        let rotation =
            UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(self.rotation));
        Pose::from_parts(self.translation.into(), UnitQuaternion::new_normalize(*rotation))
    }

    #[inline]
    pub fn apply(&self, p: &Point) -> Point {
        self.rotation * p + self.translation
    }

    #[inline]
    pub fn undo(&self, p: &Point) -> Point {
        self.rotation.tr_mul(&(p.coords - self.translation)).into()
    }

    /// `other`, as seen from this frame.
    #[inline]
    pub fn view_of(&self, other: &Self) -> Self {
        Self {
            rotation: self.rotation.tr_mul(&other.rotation),
            translation: self.rotation.tr_mul(&(other.translation - self.translation)),
        }
    }
}
