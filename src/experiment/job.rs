//! Jobs, and the inputs that every kind of experiment makes them from.
//!
//! Each job's rows depend only on the experiment, timings aside, so jobs can be run in any order,
//! on any machine. Journals know a job by its place in the list, so that order is part of the
//! result folder's format. Raising `trials` adds a [`Round`] of jobs at the end, and moves none.

use std::ops::Range;

use serde::Serialize;

use super::method::Method;
use super::models::NamedMesh;
use super::trials::trial_seed;
use crate::io::FileError;
use crate::io::tables::records::Row;

/// A unit of work, whose rows are saved together.
pub(super) type Job<'a> = Box<dyn Fn() -> Result<Vec<Row>, FileError> + 'a>;

/// The inputs that all kinds of experiment share.
pub(super) struct Inputs {
    pub models: Vec<NamedMesh>,
    pub partner: Option<NamedMesh>,
    pub methods: Vec<Method>,
}

/// The trials that were asked for at one time.
pub(super) struct Round {
    /// The experiment's seed, from which each trial's seed derives.
    pub seed: u64,
    pub trials: Range<usize>,
}

impl Round {
    /// Makes a job for each trial. `run` takes the trial's number and its seed.
    pub fn job_per_trial<'a, R: Serialize>(
        &self,
        run: impl Fn(usize, u64) -> Result<Vec<R>, FileError> + Copy + 'a,
    ) -> Vec<Job<'a>> {
        let job = |trial| -> Job<'a> {
            let seed = trial_seed(self.seed, trial);
            Box::new(move || Ok(run(trial, seed)?.iter().map(Row::of).collect()))
        };
        self.trials.clone().map(job).collect()
    }
}
