//! Results as people read them.

mod chart;
mod culling;
mod findings;
mod glossary;
mod hulls;
mod latex;
mod lettering;
mod maps;
mod page;
mod piece_plots;
mod piece_tables;
mod run;
mod sheet;
mod study;
mod tables;
mod time_plots;
mod time_tables;
mod words;

pub(crate) use page::REPORT;
pub use run::{FinishedExperiment, run_experiment};
pub(crate) use run::{remake, run_into, save};
pub(crate) use sheet::Sheet;
pub use study::{Study, StudyResults};
pub(crate) use tables::sheets;
pub(crate) use time_tables::timed_sheet;
