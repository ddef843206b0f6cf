//! Result folders: a manifest, journals while work goes on, and CSV files at the end.

use std::path::{Path, PathBuf};

use super::analysis::Analysis;
use super::compatibility::{self, fresh_manifest};
use super::journal::{Finished, Journal};
use super::known_files::result_checksums;
use super::manifest::{Manifest, ManifestEntry, Measure};
use super::piece_counts::PieceSettings;
use super::rows::Picture;
use super::shard::{Shard, journals};
use super::study::Study;
use crate::io::tables::records::{self, Row};
use crate::io::writing::Staged;
use crate::io::writing::checksums::{Checksums, MANIFEST};
use crate::io::{FileError, Problem, read_bytes, writing};
use crate::stats::grouped;
use crate::workers::checkpoint;

/// The files for reading: a page, and its tables in Markdown and in LaTeX.
pub(crate) const PAGES: [&str; 3] = ["report.html", "tables.md", "tables.tex"];
/// How the name of a plot's file starts.
pub(crate) const PLOT: &str = "plot-";

/// One experiment's measurements.
pub(crate) struct Outcome {
    pub entry: ManifestEntry,
    /// The rows of the table of measurements.
    pub rows: Vec<Row>,
    pub pictures: Vec<Picture>,
    pub analysis: Analysis,
}

impl Outcome {
    /// If a row lacks what the analysis needs, the error gives its line in `table`.
    fn new(
        entry: &ManifestEntry,
        rows: Vec<Row>,
        pictures: Vec<Picture>,
        table: &Path,
    ) -> Result<Self, FileError> {
        let analysis = Analysis::of(entry, &rows).map_err(|problem| problem.in_file(table))?;
        Ok(Self { entry: entry.clone(), rows, pictures, analysis })
    }
}

/// The file name of one of an experiment's tables. The `trials` command's files have no prefix.
fn table_name(experiment: &str, table: &str) -> String {
    if experiment == "trials" { table.into() } else { format!("{experiment}-{table}") }
}

/// The name of every file that the results may be written to.
fn file_names(manifest: &Manifest) -> Vec<String> {
    let of_entry = |entry: &ManifestEntry| {
        let name = &entry.settings.name;
        let own = if entry.kind == Measure::Pieces { "pictures.json" } else { "predictors.csv" };
        let tables = ["summary.csv", "pooled.csv", "comparisons.csv", "growth.csv", own]
            .map(|table| table_name(name, table));
        [format!("{name}.csv")].into_iter().chain(tables)
    };
    let shared = [MANIFEST].into_iter().chain(PAGES).map(String::from);
    shared.chain(manifest.experiments.iter().flat_map(of_entry)).collect()
}

/// Which plots an experiment has depends on its results, so earlier ones are found on the list.
fn plots(checksums: &Checksums) -> Vec<String> {
    checksums
        .names()
        .filter(|name| name.starts_with(PLOT) && name.ends_with(".svg"))
        .cloned()
        .collect()
}

/// Fails if the results of `manifest` may replace a file of the user's.
fn check_room(folder: &Path, manifest: &Manifest) -> Result<(), FileError> {
    let checksums = result_checksums(folder)?;
    checksums.check([file_names(manifest), plots(&checksums)].concat())
}

/// Writes `files`, and removes the plots and the `earlier` files that they do not replace.
pub(crate) fn replace(
    folder: &Path,
    files: &[(String, Vec<u8>)],
    mut earlier: Vec<String>,
) -> Result<(), FileError> {
    let checksums = result_checksums(folder)?;
    earlier.extend(plots(&checksums));
    earlier.retain(|name| files.iter().all(|(written, _)| written != name));
    checksums.replace(files, &earlier)
}

/// What a [`Study`] measured, with its statistics and its report.
pub struct StudyResults {
    pub(crate) manifest: Manifest,
    pub(crate) outcomes: Vec<Outcome>,
}

/// A callback that takes the number of jobs done and the number in all.
pub(crate) type Progress<'a> = &'a dyn Fn(usize, usize);

impl StudyResults {
    /// Runs several studies in memory. `progress` gets the number of jobs done and the number in all.
    pub fn compute(experiments: &[Study], progress: Progress) -> Result<Self, FileError> {
        let (manifest, mut finished) = (fresh_manifest(experiments), Finished::new());
        run_jobs(experiments, &manifest, Shard::WHOLE, &mut finished, None, progress)?;
        Self::assemble(manifest, finished, Path::new(""))
    }

    /// Runs the jobs that `folder` lacks, and saves each as it ends. A shard has no results of its own.
    pub(crate) fn resume(
        experiments: &[Study],
        folder: &Path,
        shard: Option<Shard>,
        progress: Progress,
    ) -> Result<Option<Self>, FileError> {
        let manifest =
            write_manifest(folder, compatibility::manifest_for(experiments, folder)?, shard)?;
        let part = shard.unwrap_or(Shard::WHOLE);
        let (mut journal, mut finished) =
            Journal::open(&folder.join(part.journal()), &manifest.fingerprint)?;
        for (path, _) in
            journals(folder)?.into_iter().filter(|&(_, other)| shard.is_none() && other != part)
        {
            finished.extend(Journal::read(&path, &manifest.fingerprint)?);
        }
        run_jobs(experiments, &manifest, part, &mut finished, Some(&mut journal), progress)?;
        shard.is_none().then(|| Self::assemble(manifest, finished, folder)).transpose()
    }

    /// Joins the shards in `folders`, of which there is at least one, into `target`.
    pub(crate) fn join(folders: &[PathBuf], target: &Path) -> Result<Self, FileError> {
        let manifests =
            folders.iter().map(|folder| Manifest::read(folder)).collect::<Result<Vec<_>, _>>()?;
        let manifest = compatibility::merged_manifest(&manifests).clone();
        let (mut finished, mut shard_count) = (Finished::new(), 1);
        for (folder, own) in folders.iter().zip(&manifests) {
            if own.fingerprint != manifest.fingerprint {
                return Err(Problem::malformed("this is a foreign shard: its experiment, models or release differ from the others'").in_file(folder));
            }
            compatibility::check_part_of(&manifest, own, folder)?;
            for (path, shard) in journals(folder)? {
                finished.extend(Journal::read(&path, &manifest.fingerprint)?);
                shard_count = shard_count.max(shard.count);
            }
        }
        let lacking = (0..manifest.job_count()).filter(|job| !finished.contains_key(job));
        let missing: std::collections::BTreeSet<usize> =
            lacking.map(|job| Shard::holding(job, shard_count).index).collect();
        if !missing.is_empty() {
            let names: Vec<String> =
                missing.iter().map(|index| format!("{index}/{shard_count}")).collect();
            return Err(Problem::malformed(format!(
                "shards are missing or unfinished: {}",
                names.join(", ")
            ))
            .in_file(target));
        }
        let manifest = write_manifest(target, manifest, None)?;
        let (mut journal, present) =
            Journal::open(&target.join(Shard::WHOLE.journal()), &manifest.fingerprint)?;
        finished
            .iter()
            .filter(|(job, _)| !present.contains_key(job))
            .try_for_each(|(&job, rows)| journal.record(job, rows))?;
        Self::assemble(manifest, finished, target)
    }

    /// Reads a finished folder's manifest and measurements.
    pub(crate) fn read(folder: &Path) -> Result<Self, FileError> {
        let manifest = Manifest::read(folder)?;
        let unfinished = || {
            let cause = "it is unfinished: repeat `run` to resume it, or `merge` its shards";
            Problem::malformed(cause).in_file(folder)
        };
        let outcome = |(entry, measured): (&ManifestEntry, usize)| {
            let name = &entry.settings.name;
            let table = folder.join(format!("{name}.csv"));
            if !table.exists() && !journals(folder)?.is_empty() {
                return Err(unfinished());
            }
            let path = folder.join(table_name(name, "pictures.json"));
            let pictures =
                read_bytes(&path).map_or(Ok(Vec::new()), |bytes| serde_json::from_slice(&bytes));
            let pictures =
                pictures.map_err(|error| Problem::on_line(error.line(), error).in_file(&path))?;
            let rows = records::read_csv(&table)?;
            let is_earlier = |row: &Row, trials| row.cell("trial").as_f64() < Some(trials as f64);
            if entry
                .raised_from
                .last()
                .is_some_and(|&had| rows.iter().all(|it| is_earlier(it, had)))
            {
                return Err(unfinished());
            }
            check_measurements(&rows, measured).map_err(|problem| problem.in_file(&table))?;
            Outcome::new(entry, rows, pictures, &table)
        };
        let counted = manifest.experiments.iter().zip(measurement_counts(folder, &manifest)?);
        Ok(Self { outcomes: counted.map(outcome).collect::<Result<_, _>>()?, manifest })
    }

    /// Writes the results and their `pages` into `folder`, in place of its earlier results.
    pub(crate) fn write(
        &self,
        folder: &Path,
        pages: Vec<(String, Vec<u8>)>,
    ) -> Result<(), FileError> {
        let (mut files, outdated) = (self.files(), file_names(&self.manifest));
        files.extend(pages);
        replace(folder, &files, outdated)
    }

    /// The name and contents of each file that records the results.
    fn files(&self) -> Vec<(String, Vec<u8>)> {
        let mut files = vec![(MANIFEST.into(), self.manifest.bytes())];
        for Outcome { entry, rows, pictures, analysis } in &self.outcomes {
            let name = &entry.settings.name;
            files.push((format!("{name}.csv"), records::to_csv(rows)));
            files.extend(
                analysis
                    .tables()
                    .map(|(table, rows)| (table_name(name, table), records::to_csv(&rows))),
            );
            if entry.kind == Measure::Pieces {
                files.push((
                    table_name(name, "pictures.json"),
                    serde_json::json!(pictures).to_string().into_bytes(),
                ));
            }
        }
        files
    }

    fn assemble(manifest: Manifest, finished: Finished, folder: &Path) -> Result<Self, FileError> {
        let mut jobs = finished.into_values();
        let outcome = |entry: &ManifestEntry| {
            let (mut rows, mut pictures) = (Vec::new(), Vec::new());
            for row in jobs.by_ref().take(entry.jobs).flatten() {
                match row.parse::<Picture>() {
                    Ok(picture) => pictures.push(picture),
                    Err(_) => rows.push(row),
                }
            }
            if entry.kind == Measure::Pieces {
                rows = without_mixed_clocks(rows);
            }
            if !entry.raised_from.is_empty() {
                rows = in_order_of_one_run(entry, &rows).map_err(|it| it.in_file(folder))?;
            }
            Outcome::new(
                entry,
                rows,
                pictures,
                &folder.join(format!("{}.csv", entry.settings.name)),
            )
        };
        let outcomes = manifest.experiments.iter().map(outcome).collect::<Result<_, _>>()?;
        Ok(Self { outcomes, manifest })
    }
}

/// Empties the wall times among counts of pieces that also have CPU times, so that no sum mixes
/// them. The journal keeps them. An outside command has only wall times, which stay.
fn without_mixed_clocks(rows: Vec<Row>) -> Vec<Row> {
    let is_cpu = |row: &Row| row.cell("clock") == "cpu";
    if !rows.iter().any(is_cpu) {
        return rows;
    }
    let unmixed = |row: Row| match row.cell("algorithm") == "command" {
        true => row.with("clock", "wall"),
        false if is_cpu(&row) => row,
        false => row.with("seconds", f64::NAN).with("clock", "cpu"),
    };
    rows.into_iter().map(unmixed).collect()
}

/// Puts the rows of later rounds where one run of all the trials would have had them.
fn in_order_of_one_run(entry: &ManifestEntry, rows: &[Row]) -> Result<Vec<Row>, Problem> {
    let series = grouped(rows, |row| {
        (row.cell("model"), (entry.kind == Measure::Pieces).then(|| row.cell("variant")))
    });
    let is_whole = |rows: &Vec<&Row>| {
        let mut trials: Vec<_> = rows.iter().map(|row| row.cell("trial").as_u64()).collect();
        trials.dedup();
        trials.into_iter().eq((0..entry.settings.trials as u64).map(Some))
    };
    if !series.iter().all(is_whole) {
        return Err(Problem::malformed("its journals do not hold each trial once"));
    }
    Ok(series.into_iter().flatten().cloned().collect())
}

fn run_jobs(
    experiments: &[Study],
    manifest: &Manifest,
    shard: Shard,
    finished: &mut Finished,
    mut journal: Option<&mut Journal>,
    progress: Progress,
) -> Result<(), FileError> {
    let all = (experiments.iter().zip(&manifest.experiments))
        .flat_map(|(experiment, entry)| experiment.jobs(&entry.raised_from));
    let own: Vec<_> = all
        .enumerate()
        .filter(|(number, _)| Shard::holding(*number, shard.count) == shard)
        .collect();
    for (done, (number, job)) in own.iter().enumerate() {
        progress(done, own.len());
        checkpoint();
        if !finished.contains_key(number) {
            let rows = job()?;
            journal.as_mut().map_or(Ok(()), |journal| journal.record(*number, &rows))?;
            finished.insert(*number, rows);
        }
    }
    Ok(())
}

/// How many rows each experiment's table should have. Counts of pieces follow from the keys. Other
/// kinds are counted in the journal, and without a journal it is only known that each job gave a
/// row.
fn measurement_counts(folder: &Path, manifest: &Manifest) -> Result<Vec<usize>, FileError> {
    let mut finished = Finished::new();
    if manifest.experiments.iter().any(|entry| entry.kind != Measure::Pieces) {
        for (path, _) in journals(folder)? {
            finished.extend(Journal::read(&path, &manifest.fingerprint).unwrap_or_default());
        }
    }
    let mut first = 0usize;
    let count = |entry: &ManifestEntry| {
        let (design, jobs) = (&entry.settings, first..first.saturating_add(entry.jobs));
        first = jobs.end;
        match entry.kind {
            Measure::Times | Measure::Hulls | Measure::Maps => {
                entry.jobs.max(finished.range(jobs).map(|(_, rows)| rows.len()).sum())
            }
            Measure::Pieces => PieceSettings::rows_a_trial(&design.keys).map_or(0, |rows| {
                let models = entry.models.len().saturating_sub(design.keys.values("partner").len());
                (rows * models).saturating_mul(design.trials)
            }),
        }
    };
    Ok(manifest.experiments.iter().map(count).collect())
}

/// Refuses a table that has lost rows or times, whose report would pass for the whole experiment's.
fn check_measurements(rows: &[Row], measured: usize) -> Result<(), Problem> {
    if rows.len() < measured.max(1) {
        let found = rows.len();
        return Err(Problem::malformed(format!(
            "rows are missing: it has {found} of the experiment's {measured} measurements"
        )));
    }
    let is_no_time = |(name, cell): (&str, &serde_json::Value)| {
        name == "mean_us" && !cell.as_f64().is_some_and(|time| time >= 0.0)
    };
    match rows.iter().position(|row| row.cells().any(is_no_time)) {
        Some(at) => Err(Problem::on_line(at + 2, "mean_us must be a time, from 0 up")),
        None => Ok(()),
    }
}

/// Writes the experiment's manifest into `folder`, and returns the manifest that is then there. It
/// fails if the folder holds another experiment, or if the results would replace a user's file. A
/// shard writes no results, so it is spared the second check.
fn write_manifest(
    folder: &Path,
    manifest: Manifest,
    shard: Option<Shard>,
) -> Result<Manifest, FileError> {
    writing::create_folder(folder)?;
    let stored = Manifest::read_any(folder)?;
    stored.iter().try_for_each(|stored| compatibility::check_part_of(&manifest, stored, folder))?;
    if shard.is_none() {
        check_room(folder, &manifest)?;
    }
    let manifest = match stored {
        Some(stored) if stored.bytes() == manifest.bytes() => return Ok(stored),
        Some(stored) => Manifest { experiments: manifest.experiments, ..stored },
        None => {
            for (journal, _) in journals(folder)? {
                Journal::read(&journal, &manifest.fingerprint)?;
            }
            manifest
        }
    };
    Staged::holding(&folder.join(MANIFEST), &manifest.bytes())?.commit()?;
    // Another run may have written its manifest at the same moment.
    let stored = Manifest::read(folder)?;
    if stored.fingerprint != manifest.fingerprint || stored.job_count() != manifest.job_count() {
        return Err(Problem::in_the_way("another run is writing to it").in_file(folder));
    }
    Ok(stored)
}

impl Study {
    /// Fails unless saving into `folder` would replace only earlier results of the `trials` command.
    pub fn check_replaceable(&self, folder: &Path) -> Result<(), FileError> {
        writing::create_folder(folder)?;
        let manifest = fresh_manifest(std::slice::from_ref(self));
        let names = file_names(&manifest);
        let is_a_runs = Manifest::read(folder).is_ok_and(|stored| file_names(&stored) != names);
        if is_a_runs || !journals(folder)?.is_empty() {
            let cause = "it holds the results of `run`; choose another folder";
            return Err(Problem::malformed(cause).in_file(folder));
        }
        check_room(folder, &manifest)?;
        Staged::open(&folder.join(MANIFEST)).map(drop)
    }
}
