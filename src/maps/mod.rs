//! Maps on a grid: terrain from heights, and region quadtrees of classes.

mod cell;
mod class_map;
mod georeference;
mod grid;
pub(crate) mod landscape;
pub(crate) mod quadtree;
mod rectangles;
mod terrain;

pub use cell::CellError;
pub use class_map::{Class, ClassMap, WallBox};
pub(crate) use georeference::Georeference;
pub use grid::{BadGrid, Grid};
pub(crate) use grid::{MAX_SAMPLES, sample_count};
pub(crate) use quadtree::check_purity;
pub use quadtree::{BadPurity, RegionQuadtree};
pub use rectangles::Rectangle;
pub use terrain::{Terrain, TerrainError, TerrainOptions, terrain};
