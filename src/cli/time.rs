//! `time`: how long queries take, for each algorithm.

use std::path::PathBuf;

use serde_json::json;

use super::console::{Console, Destination};
use super::pair::{ModelSource, PairArgs};
use super::query::ErrorArgs;
use super::typed::from_zero_up;
use super::{Done, refused};
use crate::Model;
use crate::front::{
    Case, PoseFile, QueryKind, Row, TimeRow, TimedQuery, Variant, Workload, time_parry, timed,
    timed_sheet, to_csv,
};

/// Time queries between two models, on one thread
///
/// mean_us comes from the fastest of up to three passes over the poses. With --threads, batch_us is
/// measured in the same way for a batch on that many threads.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright time cup spoon -a compact,triangles -o times.csv
  hullwright time a.stl b.stl --poses poses.csv --query distance,tolerance --within 0.01")]
pub(super) struct Time {
    /// A table of B's poses. Answers are checked against its distance column, if it has one
    #[arg(long, value_name = "FILE.csv")]
    poses: Option<PathBuf>,
    /// A table of B's motions, for --query motion. Answers are checked against its time column, if it has one
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["poses", "workload", "count", "save_poses"])]
    motions: Option<PathBuf>,
    /// The poses to generate instead: far, near, mixed or path
    #[arg(long, value_name = "KIND", default_value = "near", conflicts_with = "poses")]
    workload: Workload,
    /// How many poses to generate
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1000, conflicts_with = "poses", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    count: u32,
    /// Also write the poses, with their distances
    #[arg(long, value_name = "FILE.csv")]
    save_poses: Option<PathBuf>,
    /// Any of distance, intersect, tolerance, contacts, depth and motion
    #[arg(
        long = "query",
        value_name = "KIND",
        value_delimiter = ',',
        default_value = "distance,intersect",
        default_value_if("motions", clap::builder::ArgPredicate::IsPresent, "motion")
    )]
    queries: Vec<QueryKind>,
    /// The distance for tolerance, contacts and motion
    #[arg(long, value_name = "D", value_parser = from_zero_up, allow_negative_numbers = true)]
    within: Option<f64>,
    /// Do not start each query from the last one's answer
    #[arg(long)]
    no_coherence: bool,
    /// Also time parry, on this many of the poses: its TriMesh, and its ConvexPolyhedron if both models are convex
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    parry: Option<u32>,
    /// Where to write the rows; a table is then printed [default: CSV on stdout]
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    errors: ErrorArgs,
    #[command(flatten)]
    pair: PairArgs,
}

impl Time {
    pub fn run(self, console: &Console) -> Done {
        self.check_flags()?;
        let (decomposing, seed) = (&self.pair.decomposing, self.pair.decomposing.seed);
        let (variants, shapes) = (decomposing.variants(console)?, self.pair.load(console)?);
        if self.parry.is_some() && shapes.iter().any(ModelSource::is_primitive) {
            return Err(refused("--parry compares meshes, not primitives"));
        }
        let (poses, motions) = (self.poses.as_deref(), self.motions.as_deref());
        let file = poses.map(|path| PoseFile::open(path)?.with_answers().collect());
        let file =
            file.or(motions.map(|path| PoseFile::of_motions(path)?.with_answers().collect()));
        let mut cases: Vec<Case> = file.transpose()?.unwrap_or_default();
        let inputs = self.pair.inputs(poses.or(motions));
        let open = |path| Destination::open(path, &inputs);
        let destination = open(self.output.as_deref())?;
        let saved_poses = self.save_poses.as_deref().map(|path| open(Some(path))).transpose()?;

        // Saved pieces of A are a contender of their own, beside any algorithms that are named.
        let has_saved = self.pair.pieces_a.is_some();
        let unsaved = shapes.clone().map(|shape| match shape {
            ModelSource::Mesh(mesh, _) if has_saved => ModelSource::Mesh(mesh, None),
            other => other,
        });
        let saved = variants.first().filter(|_| has_saved).map(|variant| (variant, &shapes, true));
        let named = variants.iter().filter(|_| !has_saved || decomposing.names_algorithms());
        let (mut rows, mut last_built) = (Vec::new(), None);
        for (variant, shapes, is_saved) in
            saved.into_iter().chain(named.map(|it| (it, &unsaved, false)))
        {
            let chosen = decomposing.chosen(variant);
            let names = [
                variant.algorithm().to_string(),
                chosen.map_or("default".into(), Variant::to_string),
            ];
            let [algorithm, name] = names.map(|name| if is_saved { "saved".into() } else { name });
            for options in self.pair.hierarchies() {
                let (a, seconds) = timed(|| shapes[0].build(chosen, &options, seed));
                let (a, b) = (a?, shapes[1].build(chosen, &options, seed)?);
                // The memory is read first, because counting a default model's pieces makes them.
                let bytes_a_triangle = Some(a.memory_bytes() / a.mesh().face_count());
                if cases.is_empty() {
                    let poses = self.workload.poses(&a, &b, self.count as usize, seed);
                    cases.extend(poses.into_iter().map(Case::at));
                }
                rows.extend(self.timed_queries(&a, &b).map(|timed| TimeRow {
                    algorithm: algorithm.clone(),
                    variant: name.clone(),
                    split: Some(options.split.to_string()),
                    leaves: Some(options.leaves.to_string()),
                    build_ms: 1e3 * seconds,
                    pieces: Some(a.pieces().piece_count()),
                    bytes_a_triangle,
                    ..timed.measure(&cases, console.threads)
                }));
                last_built = Some((a, b));
            }
        }
        let last = Vec::from_iter(last_built.iter().flat_map(|(a, b)| self.timed_queries(a, b)));
        if let Some(count) = self.parry {
            rows.extend(last.iter().flat_map(|timed| time_parry(timed, &cases, count as usize)));
        }
        if let Some((file, timed)) = saved_poses.zip(last.first()) {
            file.write_bytes(to_csv(&timed.pose_rows(&cases)))?;
        }
        let is_stdout = destination.is_stdout();
        if !(is_stdout && console.json) {
            destination.write_bytes(to_csv(&Vec::from_iter(rows.iter().map(Row::of))))?;
        }
        if console.json || !is_stdout {
            console.show_sheets(json!(rows), &[timed_sheet(&rows)])?;
        }
        Ok(())
    }

    fn check_flags(&self) -> Done {
        match self.queries.iter().find(|kind| kind.needs_within()) {
            Some(kind) if self.within.is_none() => {
                Err(refused(format!("--query {kind} needs --within D")))
            }
            _ if self.queries.contains(&QueryKind::Motion) && self.motions.is_none() => {
                Err(refused("--query motion needs --motions FILE.csv"))
            }
            _ if self.save_poses.is_some() && self.save_poses == self.output => {
                Err(refused("--save-poses and -o name the same file"))
            }
            _ => Ok(()),
        }
    }

    fn timed_queries<'a>(
        &'a self,
        a: &'a Model,
        b: &'a Model,
    ) -> impl Iterator<Item = TimedQuery<'a>> {
        let (within, options) = (self.within.unwrap_or_default(), self.pair.options());
        let (errors, is_coherent) =
            ([self.errors.abs_error, self.errors.rel_error], !self.no_coherence);
        self.queries.iter().map(move |&kind| TimedQuery {
            a,
            b,
            kind,
            within,
            errors,
            options,
            is_coherent,
        })
    }
}
