//! Where a search stops going down the hierarchy.

use crate::suggest::names;

/// Which convex hulls may settle a query before it reaches the triangles. Two hulls settle it when
/// their closest points lie on the meshes themselves, so answers are exact in each case.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum Leaves {
    /// A query may stop at the hull of the whole model, and of each solid if all are convex. This
    /// is the fastest.
    #[default]
    Auto,
    /// A query may stop at the hull of the whole model, and at every piece, as in SWIFT++. Both
    /// models must ask for it.
    Pieces,
    /// Every query goes down to the triangles.
    Triangles,
}

names!(Leaves, "kind of leaf", { Auto => "auto", Pieces => "pieces", Triangles => "triangles" });
