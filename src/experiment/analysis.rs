//! Summaries, comparisons and correlations of an experiment's measurements.

use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::clock::Clock;
use super::growth::{Growth, growth};
use super::hull_counts::{HullContest, HullSummary};
use super::manifest::{ManifestEntry, Measure};
use super::map_sizes::MapSummary;
use super::pairs::{Pair, pairs};
pub(crate) use super::predictors::Predictor;
use super::predictors::predictors;
use super::ratios::{Effect, MeanTime, Pooled, Pooling, Ratio, Ratios, Sample, Scale, Scope};
pub(crate) use super::rows::{Column, numbers};
use super::rows::{ContenderName, Culling, PieceCondition, PieceRow, TimingCondition, TimingRow};
use super::trials::{SIZE_CLASSES, Trial};
use crate::io::Problem;
use crate::io::tables::records::{Row, row};
use crate::stats::{self, Estimate, grouped};

pub(crate) enum Analysis {
    Hulls {
        summary: Vec<HullSummary>,
        contests: Vec<HullContest>,
    },
    Maps {
        summary: Vec<MapSummary>,
    },
    Pieces {
        trials: Vec<PieceRow>,
        summary: Vec<PieceSummary>,
        /// These compare the variants over all models.
        pooled: Vec<Pooled>,
        effects: Vec<Effect>,
        comparisons: Vec<Row>,
    },
    Times {
        summary: Vec<TimingSummary>,
        /// Each query and contender is pooled in three ways, even with one model: over all models
        /// and workloads, over the models of each workload, and over the workloads of each model.
        pooled: Vec<Pooled>,
        effects: Vec<Effect>,
        comparisons: Vec<Row>,
        growth: Vec<Growth>,
        predictors: Vec<Predictor>,
    },
}

/// A summary of the trials of one variant on one model.
pub(crate) struct PieceSummary {
    pub condition: PieceCondition,
    pub pieces_min: usize,
    pub pieces_max: usize,
    pub pieces: Estimate,
    pub size: Estimate,
    pub size_sd: Estimate,
    pub area: Estimate,
    pub area_sd: Estimate,
    pub extent: Estimate,
    pub size_classes: [Estimate; SIZE_CLASSES.len()],
    /// The time that all the trials took together.
    pub seconds: f64,
    pub clock: Clock,
    /// The variant whose number of pieces is the denominator of `ratio`.
    pub control: String,
    pub ratio: Ratio,
}

/// A summary of the samples of one contender on one model, workload and query.
#[derive(Serialize)]
pub(crate) struct TimingSummary {
    #[serde(flatten)]
    pub condition: TimingCondition,
    pub samples: usize,
    /// The geometric mean of the times. `low_us` and `high_us` are the ends of its 95% interval.
    pub mean_us: f64,
    pub low_us: f64,
    pub high_us: f64,
    pub node_pairs: Option<f64>,
    pub face_pairs: Option<f64>,
    pub pieces: Option<f64>,
    pub build_ms: Option<f64>,
    pub bytes_a_triangle: Option<f64>,
    /// The wrong answers of all trials together. None if nothing was checked.
    pub wrong: Option<usize>,
    /// The contender whose time is the denominator of `ratio`.
    pub control: String,
    #[serde(flatten)]
    pub ratio: Ratio,
    /// Whether each sample had its own random inputs, so that the intervals cover their variation.
    /// It is false for a pose file, for a single trial, and for the first release's queries.
    pub poses_vary: bool,
    #[serde(flatten)]
    pub culling: Option<Culling>,
}

impl Analysis {
    /// Analyses `rows`. If a row lacks a figure, the error gives its line in the table.
    pub fn of(entry: &ManifestEntry, rows: &[Row]) -> Result<Self, Problem> {
        Ok(match entry.kind {
            Measure::Pieces => Self::of_pieces(entry, parse_rows(rows)?),
            Measure::Hulls => {
                let rows = parse_rows(rows)?;
                Self::Hulls {
                    summary: HullSummary::of_each(&rows),
                    contests: HullContest::all(&rows),
                }
            }
            Measure::Maps => Self::Maps { summary: MapSummary::of_each(&parse_rows(rows)?) },
            Measure::Times => Self::of_times(entry, &parse_rows(rows)?),
        })
    }

    fn of_pieces(entry: &ManifestEntry, trials: Vec<PieceRow>) -> Self {
        let name = |row: &PieceRow| ContenderName::named(&row.condition.variant.name);
        let control = control_among(&Vec::from_iter(trials.iter().map(name)), entry);
        let sample = |row: &PieceRow, figure| Sample {
            scope: Scope { model: Some(row.condition.model.name.clone()), ..Scope::default() },
            contender: row.condition.variant.name.clone(),
            trial: row.trial,
            figure,
        };
        let compare = |figure: fn(&Trial) -> f64, scale| {
            let samples = trials.iter().map(|row| sample(row, figure(&row.figures)));
            Ratios::of(&Vec::from_iter(samples), control.clone(), scale)
        };
        let counts = compare(|trial| trial.pieces as f64, Scale::Logarithmic);
        // A deviation may be 0, which has no logarithm.
        let deviations = compare(|trial| trial.size_sd, Scale::Linear);

        let groups =
            grouped(&trials, |row| (&row.condition.model.name, &row.condition.variant.name));
        let summarise = |own: &Vec<&PieceRow>| {
            PieceSummary::of(own, &control, counts.find(&sample(own[0], f64::NAN)).1)
        };
        let summary: Vec<_> = groups.iter().map(summarise).collect();
        let pieces: HashMap<_, _> = (summary.iter())
            .map(|it| ((&*it.condition.model.name, &*it.condition.variant.name), it.pieces))
            .collect();
        let of_counts =
            pairs(&counts).map(|pair| pair.row_of_counts(|model, name| pieces[&(model, name)]));
        let comparisons =
            of_counts.chain(pairs(&deviations).map(Pair::row_of_deviations)).collect();
        let (pooled, effects) = (counts.pooled(Pooling::BOTH), counts.effects());
        Self::Pieces { trials, summary, pooled, effects, comparisons }
    }

    fn of_times(entry: &ManifestEntry, passes: &[TimingRow]) -> Self {
        let rows = timing_samples(passes);
        let names: Vec<_> = (rows.iter().map(|row| &row.condition))
            .map(|it| ContenderName { name: it.contender(), variant: it.variant.name.clone() })
            .collect();
        let samples: Vec<_> = rows.iter().map(timing_sample).collect();
        // Times have relative errors, so it is their logarithms that are averaged.
        let ratios = Ratios::of(&samples, control_among(&names, entry), Scale::Logarithmic);
        let summarise = |passes: Vec<&TimingRow>| {
            let (contender, ratio) = ratios.find(&timing_sample(passes[0]));
            TimingSummary::of(entry, &passes, &contender.estimate, &ratios.control, ratio)
        };
        let poolings = [Pooling::BOTH, Pooling::MODELS, Pooling::WORKLOADS];
        Self::Times {
            summary: grouped(passes, series_of).into_iter().map(summarise).collect(),
            pooled: poolings.into_iter().flat_map(|pooling| ratios.pooled(pooling)).collect(),
            effects: ratios.effects(),
            comparisons: pairs(&ratios).map(Pair::row_of_times).collect(),
            growth: growth(&rows),
            predictors: predictors(&rows),
        }
    }

    pub fn summary_rows(&self) -> Vec<Row> {
        match self {
            Self::Pieces { summary, .. } => summary.iter().map(PieceSummary::row).collect(),
            Self::Hulls { summary, .. } => summary.iter().map(Row::of).collect(),
            Self::Maps { summary } => summary.iter().map(Row::of).collect(),
            Self::Times { summary, .. } => summary.iter().map(Row::of).collect(),
        }
    }

    /// The tables that have rows, with their file names.
    pub fn tables(&self) -> impl Iterator<Item = (&'static str, Vec<Row>)> {
        let (pooled, comparisons, growth, predictors): (&[_], &[_], &[_], &[_]) = match self {
            Self::Hulls { .. } | Self::Maps { .. } => Default::default(),
            Self::Pieces { pooled, comparisons, .. } => (pooled, comparisons, &[], &[]),
            Self::Times { pooled, comparisons, growth, predictors, .. } => {
                (pooled, comparisons, growth, predictors)
            }
        };
        let all = [
            ("summary.csv", self.summary_rows()),
            ("pooled.csv", pooled.iter().map(Row::of).collect()),
            ("comparisons.csv", comparisons.to_vec()),
            ("growth.csv", growth.iter().map(Row::of).collect()),
            ("predictors.csv", predictors.iter().map(Row::of).collect()),
        ];
        all.into_iter().filter(|(_, rows)| !rows.is_empty())
    }
}

fn parse_rows<R: DeserializeOwned>(rows: &[Row]) -> Result<Vec<R>, Problem> {
    let parse = |(row, line): (&Row, _)| row.parse().map_err(|error| Problem::on_line(line, error));
    rows.iter().zip(2..).map(parse).collect()
}

fn control_among(names: &[ContenderName], entry: &ManifestEntry) -> String {
    let control = names.get(ContenderName::control(names, entry.settings.control.as_deref()));
    control.map(|it| it.name.clone()).unwrap_or_default()
}

impl PieceSummary {
    pub fn has_cutoff(&self) -> bool {
        self.condition.variant.parameters.as_ref().is_some_and(|it| it.cutoff.is_some())
    }

    /// The mean number of pieces divided by the lower bound. Solid cells have no bound.
    pub fn ratio_to_bound(&self) -> Option<f64> {
        Some(self.pieces.mean / self.condition.lower_bound? as f64)
    }

    fn of(trials: &[&PieceRow], control: &str, ratio: Ratio) -> Self {
        let figures = || trials.iter().map(|row| &row.figures);
        let estimate = |figure: &dyn Fn(&Trial) -> f64| Estimate::of(figures().map(figure));
        // A folder that was added to may hold bounds of several releases, all of them true.
        let lower_bound = trials.iter().filter_map(|row| row.condition.lower_bound).max();
        Self {
            condition: PieceCondition { lower_bound, ..trials[0].condition.clone() },
            pieces_min: figures().map(|trial| trial.pieces).min().unwrap_or_default(),
            pieces_max: figures().map(|trial| trial.pieces).max().unwrap_or_default(),
            pieces: estimate(&|trial| trial.pieces as f64),
            size: estimate(&|trial| trial.size_mean),
            size_sd: estimate(&|trial| trial.size_sd),
            area: estimate(&|trial| trial.area_mean),
            area_sd: estimate(&|trial| trial.area_sd),
            extent: estimate(&|trial| trial.extent),
            size_classes: std::array::from_fn(|at| {
                estimate(&|trial| trial.size_classes.0[at] as f64)
            }),
            seconds: figures().map(|trial| trial.seconds).sum(),
            clock: trials[0].clock.unwrap_or(Clock::Wall),
            control: control.into(),
            ratio,
        }
    }

    /// The summary as a row, in which each estimate takes two columns: its mean and its margin.
    fn row(&self) -> Row {
        let estimates = [
            ("pieces", self.pieces),
            ("size", self.size),
            ("size_sd", self.size_sd),
            ("area", self.area),
            ("area_sd", self.area_sd),
            ("extent", self.extent),
        ];
        let classes = SIZE_CLASSES.iter().map(|&(name, _)| name).zip(self.size_classes);
        let mut row = Row::of(&self.condition)
            .with("trials", self.pieces.count)
            .with("pieces_min", self.pieces_min)
            .with("pieces_max", self.pieces_max);
        for (name, Estimate { mean, margin, .. }) in estimates.into_iter().chain(classes) {
            row = row.with(format!("{name}_mean"), mean).with(format!("{name}_ci95"), margin);
        }
        let row = row.with("seconds", self.seconds).with("control", self.control.as_str());
        let (ratio_to_bound, clock) = (self.ratio_to_bound(), serde_json::json!(self.clock));
        row.and(Row::of(&self.ratio)).and(row! { ratio_to_bound: ratio_to_bound, clock: clock })
    }
}

impl TimingSummary {
    fn of(
        entry: &ManifestEntry,
        passes: &[&TimingRow],
        times: &Estimate,
        control: &str,
        ratio: Ratio,
    ) -> Self {
        let condition = passes[0].condition.clone();
        let trials = grouped(passes.iter().copied(), |row| row.trial);
        let builds: Vec<&TimingRow> = trials.iter().map(|repeats| repeats[0]).collect();
        let average = |column| Some(stats::mean(&numbers(&builds, column))).filter(|x| !x.is_nan());
        // Repeats of a query use the same poses, so only the first counts. Repeats of moving boxes
        // use new frames, so they all count.
        let checks = if condition.poses.is_some() { &builds[..] } else { passes };
        let wrong = checks.iter().filter_map(|row| row.wrong).reduce(|sum, count| sum + count);
        let is_from_file = entry.is_pose_file(&condition.workload);
        let MeanTime { mean_us, low_us, high_us } = MeanTime::of(times);
        let culling = || {
            Some(Culling {
                sets_ms: average(|row| Some(row.culling?.sets_ms))?,
                rough_leaves: average(|row| Some(row.culling?.rough_leaves))?,
                kept_share: average(|row| Some(row.culling?.kept_share))?,
                seen_share: average(|row| Some(row.culling?.seen_share))?,
            })
        };
        Self {
            culling: culling(),
            samples: times.count,
            mean_us,
            low_us,
            high_us,
            node_pairs: average(|row| row.node_pairs),
            face_pairs: average(|row| row.face_pairs),
            pieces: average(|row| row.pieces),
            build_ms: average(|row| row.build_ms),
            bytes_a_triangle: average(|row| row.bytes_a_triangle),
            wrong: wrong
                .filter(|&count| count > 0.0 || was_checked(entry, &condition))
                .map(|count| count as usize),
            control: control.into(),
            ratio,
            poses_vary: trials.len() > 1 && !is_from_file && !entry.trials_shared_poses(),
            condition,
        }
    }
}

/// The first release wrote 0 wrong answers even where it had no independent ones. Its folders do
/// not tell whether a pose file had distances, so only its broad phases are known to be checked.
fn was_checked(entry: &ManifestEntry, condition: &TimingCondition) -> bool {
    let is_all_pairs = |name: &String| name == "all-pairs";
    !entry.has_first_releases_timings()
        || entry.settings.keys.names("broad_phases").iter().any(is_all_pairs)
            && !is_all_pairs(&condition.variant.name)
}

fn timing_sample(row: &TimingRow) -> Sample {
    let TimingCondition { model, query, workload, .. } = &row.condition;
    let [model, query, workload] = [&model.name, query, workload].map(|name| Some(name.clone()));
    let (contender, trial) = (row.condition.contender(), row.trial);
    Sample { scope: Scope { model, query, workload }, contender, trial, figure: row.mean_us }
}

/// What the passes of one contender on one model, workload and query have in common.
fn series_of(row: &TimingRow) -> (Scope, String) {
    let Sample { scope, contender, .. } = timing_sample(row);
    (scope, contender)
}

/// Repeats of one build are not independent of each other, so each trial gives one sample: their
/// median. With a single trial, the repeats are all that there is, and stand in for trials.
fn timing_samples(passes: &[TimingRow]) -> Vec<TimingRow> {
    if passes.iter().all(|row| row.trial == passes[0].trial) {
        return passes.iter().map(|row| TimingRow { trial: row.repeat, ..row.clone() }).collect();
    }
    let sample = |repeats: Vec<&TimingRow>| TimingRow {
        mean_us: stats::median(repeats.iter().map(|row| row.mean_us).collect()),
        ..repeats[0].clone()
    };
    grouped(passes, |row| (series_of(row), row.trial)).into_iter().map(sample).collect()
}
