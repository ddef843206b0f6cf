//! Running a study, and giving its results with their report.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::page::files;
use super::sheet::Sheet;
use super::tables::sheets;
use crate::experiment::folder::{Outcome, PAGES, Progress, replace};
use crate::experiment::{Shard, Study, StudyBuilder, StudyResults};
use crate::io::FileError;

/// What [`run_experiment`] has to tell, beyond the files that it wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FinishedExperiment {
    /// The report's page. The CSV files are beside it.
    pub report: PathBuf,
    /// A sentence for each key of the experiment file that had no effect.
    pub warnings: Vec<String>,
}

/// Runs the experiment that the TOML `file` describes, and writes its measurements, statistics and
/// report into `folder`. `docs/experiments.md` describes both.
///
/// Work is saved as it goes, so the same call resumes a run that was cut short. The file and its
/// models are checked before any work starts, and a folder that holds a different experiment is
/// refused. So is one where the results would replace a file that is not as Hullwright wrote it.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let (file, results) = (folder.path().join("study.toml"), folder.path().join("results"));
/// std::fs::write(&file, "models = 'spoon'\nalgorithms = ['swift-bfs', 'compact']\ntrials = 5")?;
///
/// let finished = hullwright::run_experiment(&file, &results)?;
/// assert!(finished.report.exists() && finished.warnings.is_empty());
/// let summary = std::fs::read_to_string(results.join("study-summary.csv"))?;
/// assert_eq!(summary.lines().count(), 3); // A header, and a row for each algorithm.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run_experiment(
    file: impl AsRef<Path>,
    folder: impl AsRef<Path>,
) -> Result<FinishedExperiment, FileError> {
    let (builder, folder) = (StudyBuilder::load(&file)?, folder.as_ref());
    builder.build_as(file.as_ref())?.run(Some(folder))?;
    Ok(FinishedExperiment {
        report: folder.join(StudyResults::REPORT),
        warnings: builder.warnings(),
    })
}

impl Study {
    /// Runs the study on all cores. With a `folder`, it saves and resumes as [`run_experiment`] does.
    /// A strategy counts as changed since an earlier run if it gives other pieces for one of eight
    /// seeds on some model.
    pub fn run(&self, folder: Option<&Path>) -> Result<StudyResults, FileError> {
        let (studies, progress) = (std::slice::from_ref(self), &|_, _| {});
        let Some(folder) = folder else { return StudyResults::compute(studies, progress) };
        let results = StudyResults::run_into(studies, folder, None, progress)?;
        Ok(results.expect("only a shard has no results"))
    }
}

impl StudyResults {
    /// The tables as the command line prints them.
    pub fn text(&self) -> String {
        let sheets: Vec<_> = self.outcomes.iter().flat_map(sheets).collect();
        sheets.iter().map(Sheet::plain).collect::<Vec<_>>().join("\n\n")
    }

    /// Each table's name, and its rows as a JSON array of objects. `trials` has the measurements.
    /// `summary`, `pooled`, `comparisons`, `growth` and `predictors` follow if they have rows.
    pub fn tables(&self) -> Vec<(String, String)> {
        let Outcome { rows, analysis, .. } = &self.outcomes[0];
        let analysed = analysis.tables().map(|(file, rows)| (file, json!(rows)));
        let all = [("trials", json!(rows))].into_iter().chain(analysed);
        all.map(|(file, rows)| (file.trim_end_matches(".csv").into(), rows.to_string())).collect()
    }

    /// The name of the report in a result folder.
    pub const REPORT: &str = PAGES[0];

    /// The rows of each study's summary, by the study's name.
    pub fn summaries(&self) -> Value {
        let summary =
            |it: &Outcome| (it.entry.settings.name.clone(), json!(it.analysis.summary_rows()));
        self.outcomes.iter().map(summary).collect()
    }

    /// Runs the jobs that `folder` lacks, and saves the results. A shard has no results of its own.
    pub fn run_into(
        studies: &[Study],
        folder: &Path,
        shard: Option<Shard>,
        progress: Progress,
    ) -> Result<Option<Self>, FileError> {
        let results = Self::resume(studies, folder, shard, progress)?;
        results.iter().try_for_each(|results| results.save(folder))?;
        Ok(results)
    }

    /// Joins the shards in `folders`, of which there is at least one, and saves them in `target`.
    pub fn merge(folders: &[PathBuf], target: &Path) -> Result<Self, FileError> {
        let results = Self::join(folders, target)?;
        results.save(target).map(|()| results)
    }

    /// Writes the measurements, their analysis and the report.
    pub fn save(&self, folder: &Path) -> Result<(), FileError> {
        self.write(folder, files(self))
    }

    /// Writes the report of the measurements that `folder` holds.
    pub fn remake(folder: &Path) -> Result<Self, FileError> {
        let results = Self::read(folder)?;
        replace(folder, &files(&results), Vec::new())?;
        Ok(results)
    }
}
