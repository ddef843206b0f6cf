//! Results as people read them.

mod answer;
mod chart;
mod culling;
mod findings;
mod glossary;
mod growth;
mod hulls;
mod latex;
mod lettering;
mod maps;
mod page;
mod piece_findings;
mod piece_plots;
mod piece_tables;
mod published;
mod run;
pub(crate) mod sheet;
mod tables;
mod time_findings;
mod time_plots;
pub(crate) mod time_tables;
mod words;

pub use run::{FinishedExperiment, run_experiment};
