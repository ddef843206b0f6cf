//! `run`, `trials`, `merge` and `report`: the commands that end in a result folder.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::console::Console;
use super::decomposing::DecomposeArgs;
use super::meshes::{MESH_HELP, MeshArgs};
use super::solids::SolidArgs;
use super::{Done, Failure, refused};
use crate::experiment::{DEFAULT_TRIALS, Shard, StudyBuilder, StudyError, StudyResults};
use crate::{Algorithm, Study};

impl From<StudyError> for Failure {
    fn from(error: StudyError) -> Self {
        match error {
            StudyError::Key(error) => error.into(),
            StudyError::File(error) => error.into(),
        }
    }
}

/// Run an experiment file or, with none, the main job
///
/// The main job is four experiments on built-in models. With -o, work is saved as it goes, and the same command resumes it.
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
        let (start, studies) = (Instant::now(), self.prepare(console)?);
        console.tell(studies.iter().flat_map(Study::notices));
        let results = match &self.output {
            Some(folder) => {
                StudyResults::run_into(&studies, folder, self.shard, &console.progress())?
            }
            None => Some(StudyResults::compute(&studies, &console.progress())?),
        };
        match results {
            Some(results) => show(&results, self.output.as_deref(), console)?,
            None => console.note("This shard is finished. When all are, run `hullwright merge`."),
        }
        console.note(format!("Time taken: {:.1} s", start.elapsed().as_secs_f64()));
        Ok(())
    }

    fn prepare(&self, console: &Console) -> Result<Vec<Study>, Failure> {
        let Some(path) = &self.file else {
            return StudyBuilder::main_job().iter().map(|builder| Ok(builder.build()?)).collect();
        };
        let mut builder = StudyBuilder::load(path)?;
        builder.warnings().into_iter().for_each(|warning| console.warn(warning));
        for (key, value) in [("scale", self.scale), ("weld", self.weld)] {
            builder = value.into_iter().try_fold(builder, |it, value| it.with(key, value))?;
        }
        Ok(vec![builder.build()?])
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
    #[arg(short = 'n', long, value_name = "N", default_value_t = DEFAULT_TRIALS)]
    trials: usize,
    /// The result folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Prove a tighter lower bound, which takes about as long as `fewest`. That algorithm always does
    #[arg(long)]
    tight_bound: bool,
    #[command(flatten)]
    decomposing: DecomposeArgs,
    #[command(flatten)]
    solids: SolidArgs,
    #[command(flatten)]
    reading: MeshArgs,
}

impl Trials {
    pub fn run(self, console: &Console) -> Done {
        let MeshArgs { scale, weld, deflection, fill, allow_damage } = self.reading;
        let flags = [
            ("--fill", fill),
            ("--allow-damage", allow_damage.0),
            ("--deflection", deflection.is_some()),
        ];
        if let Some((flag, _)) = flags.into_iter().find(|(_, is_given)| *is_given) {
            let cause =
                format!("an experiment takes its meshes as they are: run `convert {flag}` first");
            return Err(refused(cause));
        }
        let usual = Algorithm::studied().filter(|_| !self.solids.solid);
        let builder = self.solids.add_to(self.decomposing.builder(usual, console)?)?;
        let builder = builder.with("models", self.meshes)?.with("trials", self.trials)?;
        let mut builder = builder.with("scale", scale)?.with("weld", weld)?;
        if self.tight_bound {
            builder = builder.with("bound", "tight")?;
        }
        let (start, study, folder) = (Instant::now(), builder.build()?, self.output.as_deref());
        console.tell(study.notices());
        folder.map_or(Ok(()), |folder| study.check_replaceable(folder))?;
        let results = StudyResults::compute(&[study], &console.progress())?;
        // The results are saved before they are printed, so that a closed pipe loses nothing.
        folder.map_or(Ok(()), |folder| results.save(folder))?;
        show(&results, folder, console)?;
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
            _ => return Err(refused("give -o DIR for the merged results")),
        };
        show(&StudyResults::merge(&self.folders, target)?, Some(target), console)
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
        show(&StudyResults::remake(&self.folder)?, Some(&self.folder), console)
    }
}

fn show(results: &StudyResults, folder: Option<&Path>, console: &Console) -> Done {
    console.show(results.summaries(), results.text())?;
    folder.inspect(|folder| {
        console.note(format!("\nThe report is {}", folder.join(StudyResults::REPORT).display()))
    });
    Ok(())
}
