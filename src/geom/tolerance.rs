//! The thresholds that concern coordinates and their rounding, each with its unit and its reason. A number
//! that steers just one algorithm is kept beside that algorithm.

/// The default modelling tolerance, as a share of the bounding box's diagonal. It is about thirty
/// times the rounding of an `f32` file near the origin.
pub const DEFAULT_TOLERANCE: f64 = 1e-6;

/// Rounding allowed on a height above a plane, as a share of the diagonal. It is added to the
/// user's tolerance, so that a tolerance of 0 still accepts exactly coplanar faces.
pub(crate) const PLANE_ROUNDING: f64 = 256.0 * f64::EPSILON;

/// The gap that counts as touching, as a share of the largest coordinate involved. Posing a vertex
/// rounds it by about this much, so a smaller gap has no known sign.
pub(crate) const CONTACT_ROUNDING: f64 = 4.0 * f64::EPSILON;

/// Padding on every `f32` bound, as a share of the two radii plus the distance between the
/// centres. A bound is about twenty roundings deep, each at most half an epsilon.
pub(crate) const BOUND_ROUNDING: f32 = 16.0 * f32::EPSILON;

/// The widest gap at which moving models may count as meeting, as a share of their two diagonals'
/// sum. A graze takes more steps the narrower this is.
pub(crate) const MOTION_GAP: f64 = 1e-7;

/// A face no higher than the tolerance and than this share of its length is a sliver: noise
/// decides its normal, so it has no side to look out of.
pub(crate) const SLIVER_ASPECT: f64 = 0.01;

/// A closed shell whose volume is below this share of area times diagonal encloses nothing. A
/// double-sided sheet is closed, but its two sides cancel.
pub(crate) const EMPTY_VOLUME: f64 = 1e-13;

/// Vertices of a boolean's result are joined within this share of the largest coordinate. Faces
/// that were flush before rounding cross in slivers that `f64` cannot hold apart.
pub(crate) const BOOLEAN_WELD: f64 = 1e-14;

/// Faces are flush within this many steps of their files' rounding. A corner is up to 0.87 steps
/// from its true plane, and the plane that is fitted to such corners is off by as much again.
pub(crate) const FLUSH_ROUNDINGS: f64 = 3.0;

/// Faces are never flush beyond this share of an operand's volume over its area, so a foil is kept.
pub(crate) const FLUSH_THICKNESS: f64 = 0.125;

/// The most rounding that a file is taken to have, as a share of the diagonal. Coarser digits are
/// more likely a drawing's exact dimensions.
pub(crate) const COARSEST_ROUNDING: f64 = 5e-5;

/// A dent of this many steps of a file's rounding leaves a shell convex. A face can be 1.7 steps below
/// the hull, and its corners three times as far below the plane that it is measured from.
pub(crate) const DENT_ROUNDINGS: f64 = 6.0;

/// Two solids touch if they overlap by up to this many steps of each file's rounding. A corner is up
/// to 0.87 steps from its true place, and a pose that was worked out from the files is off by as much.
pub(crate) const TOUCH_ROUNDINGS: f64 = 2.0;

/// Two solids also touch if they overlap by up to this share of the smaller one's size, which covers a pose
/// typed to ten digits.
pub(crate) const LEAST_TOUCH: f64 = 1e-9;

/// The largest coordinate accepted. Exact predicates multiply several and must not overflow.
pub const MAX_COORDINATE: f64 = 1e30;

/// The smallest diagonal accepted, so that exact predicates do not underflow. A single point is also
/// accepted.
pub(crate) const MIN_DIAGONAL: f64 = 1e-30;

/// Smaller coordinates are read as 0, so that products of them cannot underflow.
pub(crate) const MIN_COORDINATE: f64 = 1e-60;

/// A model this many diagonals from the origin would lose detail in `f32`, so exports store it
/// about its own middle.
pub(crate) const F32_FAR_OUT: f64 = 10.0;
