//! Checks on the arguments of calls that return no error.
//!
//! Every comparison with a NaN is false, so one that got into a search would read as "apart". Such
//! an argument is the caller's bug, and it panics at the caller's line.

use super::rigid::is_in_range;
use super::tolerance::MAX_COORDINATE;
use super::{BadPose, Pose, Vector};

/// Panics if `value` is NaN. An infinite one is allowed.
#[inline]
#[track_caller]
pub(crate) fn number(what: &str, value: f64) {
    assert!(!value.is_nan(), "{what} must be a number, not NaN");
}

/// Panics unless each of the `coordinates` is within the limit on a mesh's coordinates.
#[inline]
#[track_caller]
pub(crate) fn in_range(what: &str, coordinates: &Vector) {
    let [x, y, z] = coordinates.data.0[0];
    assert!(
        is_in_range(coordinates),
        "{what} needs finite numbers within ±{MAX_COORDINATE:e}, not ({x:?}, {y:?}, {z:?})"
    );
}

/// Panics unless these make a ray, whose direction may have any finite length.
#[inline]
#[track_caller]
pub(crate) fn ray(origin: &Vector, direction: &Vector) {
    in_range("a ray's origin", origin);
    assert!(direction.iter().all(|x| x.is_finite()), "a ray's direction needs finite numbers");
}

/// Panics with the message of a [`BadPose`].
#[inline]
#[track_caller]
pub(crate) fn pose(pose: &Pose) {
    if let Err(error) = BadPose::check(pose) {
        panic!("{error}, but this one is {pose:?}");
    }
}
