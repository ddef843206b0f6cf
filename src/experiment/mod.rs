//! Randomized trials, timed queries, and whole experiments that cross them.
//!
//! A [`StudyBuilder`] collects keys, and checks them once to make a typed [`Study`]. The study's
//! jobs give rows, which a result folder stores and the analysis summarises.

// Each module imports only from those that come before it in this table.
//
// | Modules | Job |
// |---|---|
// | `keys`, `design` | The keys of an experiment file, the kind that they select, and what all kinds share |
// | `clock`, `trials`, `timing`, `workload`, `baseline`, `moving_boxes` | Measuring one decomposition or one query |
// | `rows`, `variant`, `models`, `published` | What a row of measurements says was measured, and on what |
// | `revisions`, `manifest`, `journal`, `shard`, `known_files` | What was run, what is done and what was written |
// | `ratios` | The one test of each comparison |
// | `command`, `method`, `job` | The ways to get patches, and the units of work |
// | `piece_counts`, `hull_counts`, `map_sizes`, `query_times`, `bsp_times`, `partition_times`, `scene_times`, `broad_phase_times` | One kind of study each: its settings, its jobs and the row that it writes |
// | `study`, `builder` | The typed study, and setting one up from a file or a program |
// | `pairs`, `growth`, `predictors`, `analysis` | What the measurements show |
// | `compatibility`, `folder` | Running a study into a result folder |

pub(crate) mod analysis;
pub(crate) mod baseline;
mod broad_phase_times;
mod bsp_times;
mod builder;
pub(crate) mod clock;
mod command;
mod compatibility;
pub(crate) mod design;
pub(crate) mod folder;
pub(crate) mod growth;
pub(crate) mod hull_counts;
mod job;
mod journal;
mod keys;
pub(crate) mod known_files;
pub(crate) mod manifest;
pub(crate) mod map_sizes;
mod method;
mod models;
mod moving_boxes;
mod pairs;
mod partition_times;
pub(crate) mod piece_counts;
pub(crate) mod predictors;
pub(crate) mod published;
mod query_times;
pub(crate) mod ratios;
mod revisions;
pub(crate) mod rows;
mod scene_times;
mod shard;
mod study;
pub(crate) mod timing;
mod trials;
pub(crate) mod variant;
pub(crate) mod workload;

pub use builder::{StudyBuilder, StudyError};
pub use folder::StudyResults;
pub use keys::{BadKey, KeyValue};
pub use shard::Shard;
pub use study::Study;
pub(crate) use trials::SIZE_CLASSES;
pub use trials::{DEFAULT_TRIALS, Trial, trials};
