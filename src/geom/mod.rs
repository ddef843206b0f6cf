//! Geometry that knows nothing of meshes: predicates, hulls, boxes and triangles.

mod bounds;
mod box_tree;
mod clip;
mod congruence;
mod convex_solid;
pub(crate) mod cut;
mod cylinder;
pub(crate) mod epa;
pub(crate) mod gjk;
pub(crate) mod half_space;
pub(crate) mod heap;
pub(crate) mod hull;
mod mass;
mod oriented_box;
mod plane;
pub(crate) mod polygon;
mod polyhedron;
mod pose;
pub(crate) mod predicates;
pub(crate) mod require;
mod rigid;
pub(crate) mod simplex;
pub(crate) mod stored;
mod support;
pub(crate) mod tolerance;
pub(crate) mod triangle;
mod winding;

pub use bounds::{BadBounds, Bounds};
pub(crate) use box_tree::{BoxTree, Subtree};
pub(crate) use clip::{Clipper, clip_ring};
pub(crate) use congruence::Congruence;
pub use convex_solid::ConvexSolid;
pub(crate) use cylinder::Cylinder;
pub use hull::ConvexHull;
pub(crate) use mass::{MassProperties, even_sample};
pub(crate) use oriented_box::{OrientedBox, frame};
pub(crate) use plane::Plane;
pub(crate) use polyhedron::{Polygons, Polyhedron, fan};
pub use pose::{pose_from_numbers, pose_numbers};
pub use rigid::BadPose;
pub(crate) use rigid::Rigid;
pub(crate) use support::{Support, SupportTable};
pub use tolerance::{DEFAULT_TOLERANCE, MAX_COORDINATE};
pub(crate) use winding::{FaceIndex, Windings, facing_along_x};

/// A position in space.
pub type Point = nalgebra::Point3<f64>;
/// A direction or an offset.
pub type Vector = nalgebra::Vector3<f64>;
/// A rigid motion: a point `p` moves to `R p + t`.
pub type Pose = nalgebra::Isometry3<f64>;

pub(crate) type Triangle = [Point; 3];

/// Two unit vectors that make a right-handed frame with the unit vector `normal`.
pub(crate) fn tangents(normal: &Vector) -> [Vector; 2] {
    let first = normal.cross(&Vector::ith(normal.iamin(), 1.0)).normalize();
    [first, normal.cross(&first)]
}

/// The least and the greatest of some numbers, or `(inf, -inf)` if there are none.
pub(crate) fn span(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let empty = (f64::INFINITY, f64::NEG_INFINITY);
    values.into_iter().fold(empty, |(low, high), value| (low.min(value), high.max(value)))
}

/// The index of the first of `points` that is farthest along `direction`.
#[inline]
pub(crate) fn farthest(points: &[Point], direction: &Vector) -> usize {
    let reaches = points.iter().map(|p| p.coords.dot(direction)).enumerate();
    reaches.fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
}
