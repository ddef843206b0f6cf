//! Solids: the BSP tree, booleans, visibility, convex cells and approximate hulls.

mod approximate;
mod bsp;
mod faceted;
mod survey;

pub(crate) use approximate::swell_at;
pub use approximate::{
    ApproximateError, ApproximateOptions, Approximation, ErrorLimit, HullCertificate, Simulator,
    approximate, certify_hulls, certify_hulls_within,
};
pub use bsp::{
    Bsp, BspOptions, CellOptions, Impact, Location, Operation, Portal, SolidCells, SolidError,
    Span, Splitter, Transition, VisibilityOptions, VisibleSets, solid_cells,
};
pub(crate) use bsp::{
    DEFAULT_BUDGET, DEFAULT_MOST_CELLS, LeafSet, Sight, check_closed, painting_order,
};
pub(crate) use faceted::DEFAULT_SEGMENTS;
pub use survey::Survey;
