//! Experiments that count approximate hulls at each error, beside other tools' hull files.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::clock::timed_on_all_threads;
use super::job::{Inputs, Job, Round};
use super::keys::{BadKey, FromValue, KeyValue, Keys, distinct};
use super::manifest::InputDigest;
use super::method::{path_for, short_name};
use super::models::{NamedMesh, scale_of};
use super::ratios::{Effect, Ratios, Sample, Scale, Scope};
use super::rows::ModelColumns;
use crate::cover::{ApproximateError, ApproximateOptions, ErrorLimit, approximate, certify_hulls};
use crate::geom::Point;
use crate::geom::hull::ConvexHull;
use crate::io::tables::records::text_of_any;
use crate::io::{FileError, Problem, load_hulls};
use crate::stats::{Estimate, grouped};

/// The name of Hullwright's own hulls in the tables.
const OWN: &str = "hullwright";
/// A file whose error is below this share of the diagonal holds exact cells, so Hullwright does not
/// run at that error.
const LEAST_MATCHED: f64 = 1e-4;

pub(super) struct HullSettings {
    errors: Vec<(String, ErrorLimit)>,
    /// The options for each effort, with their name in the tables.
    efforts: Vec<(String, ApproximateOptions)>,
    files: Vec<HullFile>,
}

struct HullFile {
    tool: String,
    model: String,
    hulls: Vec<Vec<Point>>,
}

/// The columns that identify a count of hulls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HullCondition {
    #[serde(flatten)]
    pub model: ModelColumns,
    #[serde(deserialize_with = "text_of_any")]
    pub variant: String,
    /// The error as it was typed, or the name of the tool whose error was matched. It is empty in
    /// the row of a hull file.
    #[serde(deserialize_with = "text_of_any")]
    pub asked: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct HullRow {
    #[serde(flatten)]
    condition: HullCondition,
    trial: usize,
    hulls: usize,
    most_vertices: usize,
    error: f64,
    error_share: f64,
    covers: bool,
    seconds: Option<f64>,
}

/// A summary of the trials of one condition.
#[derive(Serialize)]
pub(crate) struct HullSummary {
    #[serde(flatten)]
    pub condition: HullCondition,
    pub trials: usize,
    pub hulls_mean: f64,
    pub hulls_ci95: f64,
    /// The greatest error of any trial, so that it bounds them all.
    pub error_share: f64,
    pub covers: bool,
    /// The mean time of a trial, or `None` for a hull file.
    pub seconds: Option<f64>,
}

impl HullSettings {
    /// Paths are relative to `folder`.
    pub fn of(keys: &Keys, folder: &Path, inputs: &Inputs) -> Result<Self, BadKey> {
        let typed = keys.values("errors").iter().map(|value| match value {
            KeyValue::Number(length) => length.to_string(),
            text => String::from_value(text).unwrap_or_default().trim().into(),
        });
        let error = |typed: String| {
            typed.parse().map(|error| (typed, error)).map_err(|cause| BadKey::new("errors", cause))
        };
        let errors = distinct(typed.collect()).into_iter().map(error).collect::<Result<_, _>>()?;
        let at_effort = |&effort: &f64| {
            let options = ApproximateOptions {
                effort,
                max_vertices: keys.optional("max_vertices"),
                surface: keys.get("surface"),
                ..Default::default()
            };
            let key = |error| {
                if let ApproximateError::BadEffort(_) = error { "efforts" } else { "max_vertices" }
            };
            options.check().map_err(|error| BadKey::new(key(error), error))?;
            Ok((if effort == 1.0 { OWN.into() } else { format!("{OWN} effort {effort}") }, options))
        };
        let (mut files, paths) = (Vec::new(), keys.names("hulls"));
        for typed in &paths {
            let is_unique =
                paths.iter().all(|other| other == typed || short_name(other) != short_name(typed));
            let tool = Some(short_name(typed))
                .filter(|name| is_unique && !name.starts_with(OWN))
                .unwrap_or(format!("file {typed}"));
            for NamedMesh { name, .. } in &inputs.models {
                let path = path_for("hulls", typed, name, inputs.models.len() > 1)?;
                let hulls = load_hulls(folder.join(path))
                    .map_err(|error| BadKey::of_file("hulls", &error))?;
                // The hulls are in the units of the model's file, so they are scaled as the model is.
                let scale = scale_of(keys, name);
                let hulls =
                    hulls.iter().map(|points| points.iter().map(|p| p * scale).collect()).collect();
                files.push(HullFile { tool: tool.clone(), model: name.clone(), hulls });
            }
        }
        Ok(Self {
            errors,
            efforts: keys.list("efforts").iter().map(at_effort).collect::<Result<_, BadKey>>()?,
            files,
        })
    }

    pub fn digests(&self) -> impl Iterator<Item = InputDigest> {
        let digest = |file: &HullFile| {
            InputDigest::new(&file.tool, file.hulls.len(), &format!("{:?}", file.hulls))
        };
        self.files.iter().map(digest)
    }

    pub fn jobs<'a>(&'a self, inputs: &'a Inputs, round: &Round) -> Vec<Job<'a>> {
        let of_model = |model| round.job_per_trial(move |trial, seed| self.run(model, trial, seed));
        inputs.models.iter().flat_map(of_model).collect()
    }

    /// Certifies each hull file. Then it makes hulls at each of the errors, and at each file's error.
    fn run(&self, model: &NamedMesh, trial: usize, seed: u64) -> Result<Vec<HullRow>, FileError> {
        let blame =
            |error: ApproximateError| Problem::unsupported(error).in_file(Path::new(&model.name));
        let row =
            |[variant, asked]: [&str; 2], sizes: Vec<usize>, error: f64, covers, seconds| HullRow {
                condition: HullCondition {
                    model: model.columns(),
                    variant: variant.into(),
                    asked: asked.into(),
                },
                trial,
                hulls: sizes.len(),
                most_vertices: sizes.into_iter().max().unwrap_or(0),
                error,
                error_share: error / model.mesh.diagonal(),
                covers,
                seconds,
            };
        let (mut rows, mut errors) = (Vec::new(), self.errors.clone());
        for HullFile { tool, hulls, .. } in
            self.files.iter().filter(|file| file.model == model.name)
        {
            let found =
                certify_hulls(&model.mesh, hulls, self.efforts[0].1.surface).map_err(blame)?;
            let sizes = hulls.iter().map(|points| ConvexHull::new(points).vertices().len());
            let covers = found.uncovered.is_none();
            rows.push(row([tool, ""], sizes.collect(), found.error, covers, None));
            let least = LEAST_MATCHED * model.mesh.diagonal();
            errors.extend(
                (found.error >= least).then(|| (tool.clone(), ErrorLimit::Length(found.error))),
            );
        }
        for (name, options) in &self.efforts {
            for (asked, error) in &errors {
                let options = ApproximateOptions { error: Some(*error), seed, ..*options };
                let (found, seconds) = timed_on_all_threads(|| approximate(&model.mesh, &options));
                let found = found.map_err(blame)?;
                let sizes = found.hulls.iter().map(|hull| hull.positions.len()).collect();
                rows.push(row([name, asked], sizes, found.error, true, Some(seconds)));
            }
        }
        Ok(rows)
    }
}

/// Counts of hulls that are compared with a control: another tool's file, or the first error.
pub(crate) struct HullContest {
    pub control: String,
    pub is_of_tool: bool,
    pub effects: Vec<Effect>,
}

impl HullContest {
    /// Gives a contest for each other tool or, if there is none, one among the errors and efforts.
    pub(super) fn all(rows: &[HullRow]) -> Vec<Self> {
        let sample = |row: &HullRow, contender| Sample {
            scope: Scope { model: Some(row.condition.model.name.clone()), ..Scope::default() },
            contender,
            trial: row.trial,
            figure: row.hulls as f64,
        };
        let contest = |samples: Vec<Sample>, control: String, is_of_tool| {
            let effects = Ratios::of(&samples, control.clone(), Scale::Logarithmic).effects();
            Self { control, is_of_tool, effects }
        };
        let of_tool = |files: Vec<&HullRow>| {
            let tool = files[0].condition.variant.clone();
            let matched = rows.iter().filter(|row| row.condition.asked == tool);
            let samples =
                matched.chain(files).map(|row| sample(row, row.condition.variant.clone()));
            contest(samples.collect(), tool.clone(), true)
        };
        let tools =
            grouped(rows.iter().filter(|it| it.seconds.is_none()), |it| &it.condition.variant);
        let name = |row: &HullRow| format!("{} at {}", row.condition.variant, row.condition.asked);
        match rows.first() {
            Some(first) if tools.is_empty() => {
                let samples = rows.iter().map(|row| sample(row, name(row)));
                vec![contest(samples.collect(), name(first), false)]
            }
            _ => tools.into_iter().map(of_tool).collect(),
        }
    }
}

impl HullSummary {
    pub(super) fn of_each(rows: &[HullRow]) -> Vec<Self> {
        let summary = |trials: Vec<&HullRow>| {
            let hulls = Estimate::of(trials.iter().map(|row| row.hulls as f64));
            Self {
                condition: trials[0].condition.clone(),
                trials: trials.len(),
                hulls_mean: hulls.mean,
                hulls_ci95: hulls.margin,
                error_share: trials.iter().map(|row| row.error_share).fold(0.0, f64::max),
                covers: trials.iter().all(|row| row.covers),
                seconds: trials.iter().map(|row| Some(row.seconds? / trials.len() as f64)).sum(),
            }
        };
        let groups = grouped(rows, |HullRow { condition, .. }| {
            (&condition.model.name, &condition.variant, &condition.asked)
        });
        groups.into_iter().map(summary).collect()
    }

    pub fn is_of_file(&self) -> bool {
        self.seconds.is_none()
    }
}
