//! `time`: how long queries take, for each algorithm.

use std::path::PathBuf;

use serde_json::json;

use super::console::{Console, Destination};
use super::pair::{ModelSource, PairArgs};
use super::query::ErrorArgs;
use super::typed::from_zero_up;
use super::{Done, Failure};
use crate::experiment::baseline;
use crate::experiment::timing::{QueryKind, TimeRow, TimedQuery};
use crate::experiment::workload::Workload;
use crate::geom::pose_numbers;
use crate::io::tables::poses::{Case, POSE_COLUMNS, PoseFile};
use crate::io::tables::records::{self, Row};
use crate::report::timed_sheet;
use crate::{Model, Query, QueryOptions};

/// Time queries between two models, on one thread
///
/// mean_us is the fastest of up to three passes over the poses. With --threads, batch_us is the
/// same for a batch on that many.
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
    /// How many to generate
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
        if let Some(kind) =
            self.queries.iter().find(|kind| kind.needs_within() && self.within.is_none())
        {
            return Err(Failure::Refused(format!("--query {} needs --within D", kind.name())));
        }
        if self.queries.contains(&QueryKind::Motion) && self.motions.is_none() {
            return Err(Failure::Refused("--query motion needs --motions FILE.csv".into()));
        }
        if self.save_poses.is_some() && self.save_poses == self.output {
            return Err(Failure::Refused("--save-poses and -o name the same file".into()));
        }
        let (variants, shapes) =
            (self.pair.decomposing.variants(console)?, self.pair.load(console)?);
        if self.parry.is_some()
            && shapes.iter().any(|shape| matches!(shape, ModelSource::Primitive(_)))
        {
            return Err(Failure::Refused("--parry compares meshes, not primitives".into()));
        }
        let file = self.poses.as_deref().map(|path| PoseFile::open(path)?.with_answers().collect());
        let motions = self
            .motions
            .as_deref()
            .map(|path| PoseFile::of_motions(path)?.with_answers().collect());
        let mut cases: Vec<Case> = file.or(motions).transpose()?.unwrap_or_default();
        let inputs = self.pair.inputs(self.poses.as_deref().or(self.motions.as_deref()));
        let destination = Destination::open(self.output.as_deref(), &inputs)?;
        let saved_poses = self
            .save_poses
            .as_deref()
            .map(|path| Destination::open(Some(path), &inputs))
            .transpose()?;

        let (mut rows, mut last_built, seed) = (Vec::new(), None, self.pair.decomposing.seed);
        // Saved pieces of A are a contender of their own, beside any algorithms that are named.
        let has_saved = self.pair.pieces_a.is_some();
        let unsaved = shapes.each_ref().map(|shape| match shape {
            ModelSource::Mesh(mesh, _) => ModelSource::Mesh(mesh.clone(), None),
            ModelSource::Primitive(model) => ModelSource::Primitive(model.clone()),
        });
        let saved = variants.first().filter(|_| has_saved).map(|variant| (variant, &shapes, true));
        let decomposed = variants
            .iter()
            .filter(|_| !has_saved || !self.pair.decomposing.algorithms.is_empty())
            .map(|variant| (variant, if has_saved { &unsaved } else { &shapes }, false));
        let hierarchies = self.pair.hierarchies();
        for ((variant, shapes, is_saved), options) in saved
            .into_iter()
            .chain(decomposed)
            .flat_map(|contender| hierarchies.iter().map(move |options| (contender, options)))
        {
            let chosen = self.pair.decomposing.chosen(variant);
            let ((a, build_ms), (b, _)) =
                (shapes[0].build(chosen, options, seed)?, shapes[1].build(chosen, options, seed)?);
            // Counting a default model's pieces makes them, and they are no part of its build.
            let bytes_a_triangle = Some(a.memory_bytes() / a.mesh().face_count());
            if cases.is_empty() {
                cases = self
                    .workload
                    .poses(&a, &b, self.count as usize, seed)
                    .into_iter()
                    .map(Case::at)
                    .collect();
            }
            let name = chosen.map_or("default".into(), ToString::to_string);
            let [algorithm, name] = [variant.algorithm().to_string(), name]
                .map(|name| if is_saved { "saved".into() } else { name });
            rows.extend(self.timed_queries(&a, &b).map(|timed| TimeRow {
                algorithm: algorithm.clone(),
                variant: name.clone(),
                split: Some(options.split.to_string()),
                leaves: Some(options.leaves.to_string()),
                build_ms,
                pieces: Some(a.pieces().piece_count()),
                bytes_a_triangle,
                ..timed.measure(&cases, console.threads)
            }));
            last_built = Some((a, b));
        }
        if let Some((a, b)) = &last_built {
            rows.extend(self.baseline(a, b, &cases));
            saved_poses.map_or(Ok(()), |file| {
                file.write(|out| {
                    Ok(out.write_all(&pose_table(a, b, &cases, &self.pair.options()))?)
                })
            })?;
        }
        let has_file = destination.is_file();
        if has_file || !console.json {
            let table = records::to_csv(&rows.iter().map(Row::of).collect::<Vec<_>>());
            destination.write(|out| Ok(out.write_all(&table)?))?;
        }
        if has_file || console.json {
            console.show_sheets(json!(rows), &[timed_sheet(&rows)])
        } else {
            Ok(())
        }
    }

    fn timed_queries<'a>(
        &'a self,
        a: &'a Model,
        b: &'a Model,
    ) -> impl Iterator<Item = TimedQuery<'a>> {
        self.queries.iter().map(move |&kind| TimedQuery {
            a,
            b,
            kind,
            within: self.within.unwrap_or_default(),
            errors: [self.errors.abs_error, self.errors.rel_error],
            options: self.pair.options(),
            is_coherent: !self.no_coherence,
        })
    }

    fn baseline(&self, a: &Model, b: &Model, cases: &[Case]) -> Vec<TimeRow> {
        let Some(count) = self.parry else { return Vec::new() };
        let sample: Vec<Case> =
            cases.iter().step_by(cases.len().div_ceil(count as usize)).copied().collect();
        self.timed_queries(a, b).flat_map(|timed| baseline::time_parry(&timed, &sample)).collect()
    }
}

fn pose_table(a: &Model, b: &Model, cases: &[Case], options: &QueryOptions) -> Vec<u8> {
    let mut query = Query::with_options(options);
    let row = |case: &Case| {
        let pose = POSE_COLUMNS
            .into_iter()
            .zip(pose_numbers(&case.pose))
            .fold(Row::default(), |row, (name, x)| row.with(name, x));
        pose.with("distance", query.distance(a, b.at_unchecked(case.pose)).distance)
    };
    records::to_csv(&cases.iter().map(row).collect::<Vec<_>>())
}
