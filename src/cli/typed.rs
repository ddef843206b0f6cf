//! Numbers, points and poses as they are typed in flags.

use std::path::Path;

use super::hint;
use crate::front::{Problem, numbers};
use crate::{Point, Pose, Vector, pose_from_numbers};

pub(super) fn exactly<const N: usize>(typed: &str) -> Result<[f64; N], String> {
    let given = numbers(typed)?;
    given[..].try_into().map_err(|_| format!("it needs {N} numbers, but has {}", given.len()))
}

pub(super) fn parse_pose(typed: &str) -> Result<Pose, String> {
    pose_from_numbers(&numbers(typed)?)
        .map_err(Problem::from)
        .map_err(|problem| format!("{problem}{}", hint(problem.remedy)))
}

/// Splits `SHAPE=POSE`, unless the whole is the name of a file.
pub(super) fn split_off_pose(typed: &str) -> (&str, Option<&str>) {
    let parts = typed.rsplit_once('=').filter(|_| !Path::new(typed).is_file());
    parts.map_or((typed, None), |(shape, pose)| (shape, Some(pose)))
}

pub(super) fn parse_point(typed: &str) -> Result<Point, String> {
    exactly(typed).map(Point::from)
}

pub(super) fn parse_direction(typed: &str) -> Result<Vector, String> {
    let direction = Vector::from(exactly(typed)?);
    let unit = (direction.amax() > 0.0).then(|| (direction / direction.amax()).normalize());
    unit.ok_or("a direction cannot be zero".into())
}

/// Parses a finite number that is not negative, such as a length or a share.
pub(super) fn from_zero_up(typed: &str) -> Result<f64, String> {
    let value = typed.trim().parse().ok().filter(|value| (0.0..f64::INFINITY).contains(value));
    value.ok_or_else(|| "it must be a number from 0 up, such as 0.5 or 1e-3".into())
}

pub(super) fn above_zero(typed: &str) -> Result<f64, String> {
    let value = from_zero_up(typed).ok().filter(|&value| value > 0.0);
    value.ok_or("it must be a number above 0, such as 0.5 or 1e3".into())
}
