//! Solids: the BSP tree, booleans, visibility and convex cells.

mod bsp;
mod faceted;
mod survey;

pub use bsp::{
    Bsp, BspOptions, CellOptions, Impact, Location, Operation, Portal, SolidCells, SolidError,
    Span, Splitter, Transition, VisibilityOptions, VisibleSets, solid_cells,
};
pub(crate) use bsp::{
    DEFAULT_BUDGET, DEFAULT_MOST_CELLS, LeafSet, Sight, check_closed, painting_order,
};
pub(crate) use faceted::DEFAULT_SEGMENTS;
pub use survey::Survey;
