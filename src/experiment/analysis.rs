//! Summaries, comparisons and correlations of an experiment's measurements.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::hull_counts::HullSummary;
use super::manifest::{ManifestEntry, Measure};
use super::map_sizes::MapSummary;
pub(crate) use super::predictors::Predictor;
use super::predictors::predictors;
use super::ratios::{self, Contender, LogSeries, MeanTime, Pooled, Ratio, Scope, choose_control};
pub(crate) use super::rows::{Column, numbers};
use super::rows::{ContenderName, Culling, PieceCondition, PieceRow, TimingCondition, TimingRow};
use super::trials::{SIZE_CLASSES, Trial};
use crate::io::Problem;
use crate::io::tables::records::Row;
use crate::stats::{self, Difference, Estimate, grouped};

pub(crate) enum Analysis {
    Hulls {
        summary: Vec<HullSummary>,
    },
    Maps {
        summary: Vec<MapSummary>,
    },
    Pieces {
        trials: Vec<PieceRow>,
        summary: Vec<PieceSummary>,
        /// These compare the variants over all models.
        pooled: Vec<Pooled>,
        comparisons: Vec<Comparison>,
    },
    Times {
        summary: Vec<TimingSummary>,
        /// Each query and contender is pooled in three ways, even with one model: over all models
        /// and workloads, over the models of each workload, and over the workloads of each model.
        pooled: Vec<Pooled>,
        comparisons: Vec<Comparison>,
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

/// A test of contender `a` against `b`.
#[derive(Serialize)]
pub(crate) struct Comparison {
    #[serde(flatten)]
    scope: ComparisonScope,
    a: String,
    b: String,
    #[serde(flatten)]
    effect: Effect,
    low: f64,
    high: f64,
    hedges_g: f64,
    p: f64,
    p_holm: f64,
}

/// What two contenders have in common when they are compared.
#[derive(Serialize)]
struct ComparisonScope {
    model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workload: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<String>,
    figure: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Effect {
    Difference(f64),
    Ratio(f64),
}

impl Analysis {
    /// Analyses `rows`. If a row lacks a figure, the error gives its line in the table.
    pub fn of(entry: &ManifestEntry, rows: &[Row]) -> Result<Self, Problem> {
        Ok(match entry.kind {
            Measure::Pieces => Self::of_pieces(entry, parse_rows(rows)?),
            Measure::Hulls => Self::Hulls { summary: HullSummary::of_each(&parse_rows(rows)?) },
            Measure::Maps => Self::Maps { summary: MapSummary::of_each(&parse_rows(rows)?) },
            Measure::Times => Self::of_times(entry, &parse_rows(rows)?),
        })
    }

    fn of_pieces(entry: &ManifestEntry, trials: Vec<PieceRow>) -> Self {
        let name = |row: &PieceRow| ContenderName::named(&row.condition.variant.name);
        let variants: Vec<_> = trials.iter().map(name).collect();
        let control = choose_control(&variants, entry.settings.control.as_deref());
        let by_variant = |is_pooled: bool| {
            let model = |row: &PieceRow| (!is_pooled).then(|| row.condition.model.name.clone());
            let groups = grouped(&trials, |row| (model(row), &row.condition.variant.name));
            let contender = |rows: &Vec<&PieceRow>| Contender {
                scope: Scope { model: model(rows[0]), query: None, workload: None },
                name: rows[0].condition.variant.name.clone(),
                series: LogSeries::of(rows.iter().map(|it| (it.trial, it.figures.pieces as f64))),
            };
            (groups.iter().map(contender).collect::<Vec<_>>(), groups)
        };
        let (contenders, groups) = by_variant(false);
        let summary: Vec<_> = (groups.iter().zip(ratios::to_control(&contenders, &control)))
            .map(|(trials, ratio)| PieceSummary::of(trials, &control, ratio))
            .collect();
        let pooled = ratios::pool(&by_variant(true).0, &control);

        // Each figure is a family of tests of its own.
        let family = |figure, estimate: fn(&PieceSummary) -> Estimate| {
            let samples = contenders.iter().zip(summary.iter().map(estimate));
            compare(&samples.collect::<Vec<_>>(), figure, Measure::Pieces, Difference::between)
        };
        let mut comparisons = family("pieces", |row| row.pieces);
        comparisons.extend(family("size_sd", |row| row.size_sd));
        Self::Pieces { trials, summary, pooled, comparisons }
    }

    fn of_times(entry: &ManifestEntry, passes: &[TimingRow]) -> Self {
        let samples = timing_samples(passes);
        let conditions = samples.iter().map(|row| &row.condition);
        let names: Vec<_> = conditions
            .map(|it| ContenderName { name: it.contender(), variant: it.variant.name.clone() })
            .collect();
        let control = choose_control(&names, entry.settings.control.as_deref());
        let contenders = timed_contenders(&samples, true, true);
        let key = |row: &TimingRow| (scope_of(row, true, true), row.condition.contender());
        let groups = grouped(passes, key).into_iter().zip(&contenders);
        let summary = groups.zip(ratios::to_control(&contenders, &control)).map(
            |((passes, contender), ratio)| {
                TimingSummary::of(entry, &passes, &contender.series, &control, ratio)
            },
        );
        // Each way of pooling is a family of tests of its own.
        let pooled = [(false, false), (false, true), (true, false)].into_iter().flat_map(
            |(by_model, by_workload)| {
                ratios::pool(&timed_contenders(&samples, by_model, by_workload), &control)
            },
        );
        let series: Vec<_> =
            contenders.iter().map(|contender| (contender, &contender.series)).collect();
        Self::Times {
            summary: summary.collect(),
            pooled: pooled.collect(),
            comparisons: compare(&series, "mean_us", Measure::Times, |a, b| a.minus(b)),
            predictors: predictors(&samples),
        }
    }

    pub fn summary_rows(&self) -> Vec<Row> {
        match self {
            Self::Pieces { summary, .. } => summary.iter().map(PieceSummary::row).collect(),
            Self::Hulls { summary } => summary.iter().map(Row::of).collect(),
            Self::Maps { summary } => summary.iter().map(Row::of).collect(),
            Self::Times { summary, .. } => summary.iter().map(Row::of).collect(),
        }
    }

    /// The tables that have rows, with their file names.
    pub fn tables(&self) -> impl Iterator<Item = (&'static str, Vec<Row>)> {
        let (pooled, comparisons, predictors): (&[_], &[_], &[_]) = match self {
            Self::Hulls { .. } | Self::Maps { .. } => Default::default(),
            Self::Pieces { pooled, comparisons, .. } => (pooled, comparisons, &[]),
            Self::Times { pooled, comparisons, predictors, .. } => {
                (pooled, comparisons, predictors)
            }
        };
        let all = [
            ("summary.csv", self.summary_rows()),
            ("pooled.csv", pooled.iter().map(Row::of).collect()),
            ("comparisons.csv", comparisons.iter().map(Row::of).collect()),
            ("predictors.csv", predictors.iter().map(Row::of).collect()),
        ];
        all.into_iter().filter(|(_, rows)| !rows.is_empty())
    }
}

fn parse_rows<R: DeserializeOwned>(rows: &[Row]) -> Result<Vec<R>, Problem> {
    let parse = |(row, line): (&Row, _)| row.parse().map_err(|error| Problem::on_line(line, error));
    rows.iter().zip(2..).map(parse).collect()
}

impl PieceSummary {
    fn of(trials: &[&PieceRow], control: &str, ratio: Ratio) -> Self {
        let figures = || trials.iter().map(|row| &row.figures);
        let estimate = |figure: &dyn Fn(&Trial) -> f64| Estimate::of(figures().map(figure));
        Self {
            condition: trials[0].condition.clone(),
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
        row.and(Row::of(&self.ratio))
    }
}

impl TimingSummary {
    fn of(
        entry: &ManifestEntry,
        passes: &[&TimingRow],
        times: &LogSeries,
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
            samples: times.estimate().count,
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

fn scope_of(row: &TimingRow, by_model: bool, by_workload: bool) -> Scope {
    Scope {
        model: by_model.then(|| row.condition.model.name.clone()),
        query: Some(row.condition.query.clone()),
        workload: by_workload.then(|| row.condition.workload.clone()),
    }
}

/// Times have relative errors, so it is their logarithms that are averaged.
fn timed_contenders(samples: &[TimingRow], by_model: bool, by_workload: bool) -> Vec<Contender> {
    let key = |row: &TimingRow| (scope_of(row, by_model, by_workload), row.condition.contender());
    let contender = |rows: Vec<&TimingRow>| {
        let (scope, name) = key(rows[0]);
        Contender {
            scope,
            name,
            series: LogSeries::of(rows.iter().map(|it| (it.trial, it.mean_us))),
        }
    };
    grouped(samples, key).into_iter().map(contender).collect()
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
    let key = |row: &TimingRow| (scope_of(row, true, true), row.condition.contender(), row.trial);
    grouped(passes, key).into_iter().map(sample).collect()
}

/// Applies `test` to every pair of contenders that have the same scope, and corrects all the tests
/// as one family. Samples of times are logarithms, so their differences give ratios.
fn compare<S>(
    contenders: &[(&Contender, S)],
    figure: &'static str,
    measure: Measure,
    test: impl Fn(&S, &S) -> Difference,
) -> Vec<Comparison> {
    let mut comparisons = Vec::new();
    for group in grouped(contenders, |(contender, _)| &contender.scope) {
        for (at, (a, of_a)) in group.iter().enumerate() {
            for (b, of_b) in &group[at + 1..] {
                let Difference { value, margin, p, hedges_g } = test(of_a, of_b);
                let ends = [value - margin, value + margin];
                let (effect, [low, high]) = match measure {
                    Measure::Times => (Effect::Ratio(value.exp()), ends.map(f64::exp)),
                    _ => (Effect::Difference(value), ends),
                };
                let Scope { model, query, workload } = a.scope.clone();
                comparisons.push(Comparison {
                    scope: ComparisonScope { model, workload, query, figure },
                    a: a.name.clone(),
                    b: b.name.clone(),
                    effect,
                    low,
                    high,
                    hedges_g,
                    p,
                    p_holm: p,
                });
            }
        }
    }
    let adjusted = stats::holm(&comparisons.iter().map(|test| test.p).collect::<Vec<_>>());
    comparisons.iter_mut().zip(adjusted).for_each(|(test, p_holm)| test.p_holm = p_holm);
    comparisons
}
