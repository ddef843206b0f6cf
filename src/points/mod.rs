//! Points and rays against one model: containment, signed distances, fields, and the Hausdorff distance.
//!
//! Hulls bound well between two meshes, but a plain, wide tree of boxes is far better for one point or one ray.

mod cells;
mod deviation;
mod faces;
mod field;
mod flat;
mod hausdorff;
mod model;
mod wide_tree;

pub use deviation::Deviation;
pub use field::{DistanceField, FieldError, FieldOptions};
pub use hausdorff::{Hausdorff, HausdorffOptions, hausdorff};
pub use model::{PointModel, SignedDistance, TooManyCrossings};
