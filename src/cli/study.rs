//! `run`, `trials`, `merge` and `report`: the commands that end in a result folder.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::json;

use super::console::Console;
use super::decomposing::DecomposeArgs;
use super::meshes::{MESH_HELP, MeshArgs, note_surfaces, report_on};
use super::solids::SolidArgs;
use super::{Done, Failure};
use crate::experiment::folder::{Results, Shard, check_replaceable};
use crate::experiment::spec::{Choices, Scale, Spec};
use crate::experiment::{Experiment, SpecFile, main_job};
use crate::{Algorithm, report};

/// Run an experiment file or, with none, the main job: four experiments on built-in models
///
/// With -o, work is saved as it goes, and the same command resumes it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright run -o results
  hullwright run study.toml -o results --shard 2/8")]
pub(super) struct Run {
    /// The experiment file
    #[arg(value_name = "FILE.toml")]
    file: Option<PathBuf>,
    /// The result folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Run only part I of N, counted from 1; `merge` joins the parts
    #[arg(long, value_name = "I/N", requires = "output")]
    shard: Option<Shard>,
    /// Multiply every coordinate, in place of the file's `scale`
    #[arg(long, value_name = "FACTOR", requires = "file", allow_negative_numbers = true)]
    scale: Option<f64>,
    /// Join vertices at most this far apart, in place of the file's `weld`
    #[arg(long, value_name = "DISTANCE", requires = "file", allow_negative_numbers = true)]
    weld: Option<f64>,
}

impl Run {
    pub fn run(self, console: &Console) -> Done {
        let (start, experiments) = (Instant::now(), self.prepare(console)?);
        experiments.iter().for_each(|experiment| report_on_meshes(experiment, console));
        let results = match &self.output {
            Some(folder) => {
                report::run_into(&experiments, folder, self.shard, &console.progress())?
            }
            None => Some(Results::compute(&experiments, &console.progress())?),
        };
        match results {
            Some(results) => show(&results, self.output.as_deref(), console)?,
            None => console.note("This shard is finished. When all are, run `hullwright merge`."),
        }
        console.note(format!("Time taken: {:.1} s", start.elapsed().as_secs_f64()));
        Ok(())
    }

    fn prepare(&self, console: &Console) -> Result<Vec<Experiment>, Failure> {
        let Some(path) = &self.file else {
            return Ok(main_job()
                .map(|spec| Experiment::prepare(spec, Path::new("")))
                .collect::<Result<_, _>>()?);
        };
        let mut file = SpecFile::read(path)?;
        file.warnings().into_iter().for_each(|warning| console.warn(warning));
        file.spec.scale = self.scale.map(Scale::All).unwrap_or(file.spec.scale);
        file.spec.weld = self.weld.unwrap_or(file.spec.weld);
        Ok(vec![Experiment::of_file(&file)?])
    }
}

/// Decompose meshes many times, and tabulate the pieces
///
/// Without -a or --solid, it runs the study's nine algorithms.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright trials spoon cup -a swift-bfs,swift-cresting -n 1000 -o results
  hullwright trials spoon -a face-cutoff --cutoff 4,8,16,auto")]
pub(super) struct Trials {
    #[arg(help = MESH_HELP, value_name = "MESH", required = true)]
    meshes: Vec<String>,
    /// Trials for each mesh and algorithm
    #[arg(short = 'n', long, value_name = "N", default_value_t = 100)]
    trials: usize,
    /// The result folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    decomposing: DecomposeArgs,
    #[command(flatten)]
    solids: SolidArgs,
    #[command(flatten)]
    reading: MeshArgs,
}

impl Trials {
    pub fn run(self, console: &Console) -> Done {
        let MeshArgs { scale, weld, fill, allow_damage } = self.reading;
        if fill || allow_damage.0 {
            let flag = if fill { "--fill" } else { "--allow-damage" };
            let cause =
                format!("an experiment takes its meshes as they are: run `convert {flag}` first");
            return Err(Failure::Refused(cause));
        }
        let usual = Algorithm::studied().filter(|_| !self.solids.solid);
        let spec = self.solids.add_to(self.decomposing.spec(usual, console)?);
        let (models, scale) = (Choices::Many(self.meshes), Scale::All(scale));
        let spec = Spec { models, trials: self.trials, scale, weld, ..spec };
        let (start, experiment) = (Instant::now(), Experiment::prepare(spec, Path::new(""))?);
        report_on_meshes(&experiment, console);
        self.output.as_deref().map(|folder| check_replaceable(folder, &experiment)).transpose()?;
        let results = Results::compute(&[experiment], &console.progress())?;
        present(&results, self.output.as_deref(), console)?;
        console.note(format!("Time taken: {:.1} s", start.elapsed().as_secs_f64()));
        Ok(())
    }
}

/// Join the shards of one experiment
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hullwright merge shards/1 shards/2 -o results")]
pub(super) struct Merge {
    /// The folders that `run --shard` wrote
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The result folder [default: the only one given]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Merge {
    pub fn run(self, console: &Console) -> Done {
        let target = match (&self.output, &self.folders[..]) {
            (Some(target), _) | (None, [target]) => target,
            _ => return Err(Failure::Refused("give -o DIR for the merged results".into())),
        };
        present(&Results::merge(&self.folders, target)?, Some(target), console)
    }
}

/// Remake a result folder's report.html, tables.md and tables.tex from its CSV files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hullwright report results")]
pub(super) struct Report {
    /// The folder that `run`, `trials` or `merge` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Report {
    pub fn run(self, console: &Console) -> Done {
        show(&report::remake(&self.folder)?, Some(&self.folder), console)
    }
}

fn report_on_meshes(experiment: &Experiment, console: &Console) {
    for (name, mesh) in experiment.meshes() {
        report_on(mesh, name, experiment.least_tolerance(), console);
        if experiment.uses_solids() {
            note_surfaces(mesh, Path::new(name), console);
        }
    }
}

/// Saves first, so that a closed pipe loses nothing.
fn present(results: &Results, folder: Option<&Path>, console: &Console) -> Done {
    if let Some(folder) = folder {
        report::save(results, folder)?;
    }
    show(results, folder, console)
}

fn show(results: &Results, folder: Option<&Path>, console: &Console) -> Done {
    let summaries = results.outcomes.iter().map(|outcome| {
        (outcome.entry.settings.name.clone(), json!(outcome.analysis.summary_rows()))
    });
    let sheets: Vec<_> = results.outcomes.iter().flat_map(report::sheets).collect();
    console.show_sheets(summaries.collect(), &sheets)?;
    folder.inspect(|folder| {
        console.note(format!("\nThe report is {}", folder.join(report::REPORT).display()))
    });
    Ok(())
}
