//! The tables of an experiment that times queries.

use super::culling::culling_sheet;
use super::glossary::{query_words, term, timed_unit};
use super::growth::growth_sheet;
use super::sheet::{NOT_CHECKED, Sheet};
use super::tables::{RATIO, Tables, ratio_cells, ratio_key};
use super::words::{counted, with_interval};
use crate::digits::significant;
use crate::experiment::analysis::{Column, Predictor, TimingSummary, numbers};
use crate::experiment::design::{Design, Kind};
use crate::experiment::growth::Growth;
use crate::experiment::ratios::{MeanTime, Pooled, Ratio};
use crate::experiment::rows::contender_name;
use crate::experiment::timing::TimeRow;
use crate::stats::{grouped, mean};

const TIME: &str = "Time (µs)";
const WRONG: &str = "Wrong answers";

/// A predictor's code name, its plain name and its meaning.
const PROPERTIES: [(&str, &str, &str); 5] = [
    ("pieces", "Pieces", "The number of pieces, or of a BSP tree's leaves."),
    ("size_sd", "SD of faces", "How much the number of triangles varies from piece to piece."),
    ("area_sd", "SD of area", "How much the area varies from piece to piece."),
    ("extent", "Extent", "How far a typical patch spreads, as a share of the model's diagonal."),
    ("node_pairs", "Node pairs", "How many pairs of nodes of the two hierarchies a query opens."),
];

pub(super) fn geometric_mean(rows: &[&TimingSummary], column: Column<TimingSummary>) -> f64 {
    mean(&numbers(rows, column).iter().map(|x| x.ln()).collect::<Vec<_>>()).exp()
}

/// The column that says how large a row's model is, and its heading.
pub(super) fn size_column(row: &TimingSummary) -> (Column<TimingSummary>, &'static str) {
    let boxes: Column<TimingSummary> = |row| Some(row.condition.model.boxes? as f64);
    match (row.condition.model.boxes, row.condition.model.triangles) {
        (Some(_), Some(_)) => (boxes, "Bodies"),
        (Some(_), None) => (boxes, "Boxes"),
        (None, _) => (|row| Some(row.condition.model.triangles? as f64), "Triangles"),
    }
}

fn by_contender<'a>(rows: &[&'a TimingSummary]) -> Vec<Vec<&'a TimingSummary>> {
    grouped(rows.iter().copied(), |row| row.condition.contender())
}

fn by_workload<'a>(rows: &[&'a TimingSummary]) -> Vec<Vec<&'a TimingSummary>> {
    grouped(rows.iter().copied(), |row| &row.condition.workload)
}

/// One contender's time. A model or a workload that is `None` stands for all of them.
pub(super) struct Timing<'a> {
    pub contender: String,
    pub model: Option<&'a str>,
    pub workload: Option<&'a str>,
    pub time: MeanTime,
    pub ratio: Ratio,
}

/// All the times of one query.
pub(super) struct QueryTimes<'a> {
    design: &'a Design,
    /// The query's name as the report shows it.
    pub name: String,
    meaning: String,
    pub summary: Vec<&'a TimingSummary>,
    pub models: Vec<&'a str>,
    timings: Vec<Timing<'a>>,
}

impl<'a> QueryTimes<'a> {
    pub fn all(
        design: &'a Design,
        summary: &'a [TimingSummary],
        pooled: &'a [Pooled],
    ) -> Vec<Self> {
        let single = |row: &&'a TimingSummary| Timing {
            contender: row.condition.contender(),
            model: Some(&row.condition.model.name),
            workload: Some(&row.condition.workload),
            time: MeanTime { mean_us: row.mean_us, low_us: row.low_us, high_us: row.high_us },
            ratio: row.ratio,
        };
        let several = |row: &'a Pooled| {
            let (model, workload) = (row.scope.model.as_deref(), row.scope.workload.as_deref());
            let contender = row.contender.clone();
            Some(Timing { contender, model, workload, time: row.time?, ratio: row.ratio })
        };
        let of_query = |summary: Vec<&'a TimingSummary>| {
            let query = &summary[0].condition.query;
            let own = pooled.iter().filter(|row| row.scope.query.as_ref() == Some(query));
            let timings = summary.iter().map(single).chain(own.filter_map(several)).collect();
            let models = grouped(summary.iter().copied(), |row| &row.condition.model.name);
            let models = models.iter().map(|rows| &rows[0].condition.model.name[..]).collect();
            let (name, meaning) = query_words(design, query);
            Self { design, name, meaning, summary, models, timings }
        };
        grouped(summary, |row| &row.condition.query).into_iter().map(of_query).collect()
    }

    pub fn is_comparison(&self) -> bool {
        self.summary.iter().any(|row| row.condition.contender() != row.control)
    }

    pub fn timings(&self, is_wanted: impl Fn(&Timing) -> bool) -> Vec<&Timing<'a>> {
        self.timings.iter().filter(|timing| is_wanted(timing)).collect()
    }

    pub fn model_noun(&self) -> &'static str {
        if self.summary[0].condition.model.boxes.is_some() { "scene" } else { "model" }
    }

    /// The query's name, with the models that it was timed on.
    pub fn title(&self) -> String {
        match self.models[..] {
            [model] => format!("{} on {model}", self.name),
            _ => format!("{} over {}", self.name, counted(self.models.len(), self.model_noun())),
        }
    }

    fn add_sheets(&self, tables: &mut Tables) {
        if !self.is_comparison() {
            let rows = self.timings(|it| it.model.is_some() && it.workload.is_some());
            return tables.main.push(self.sheet(self.title(), &rows, true));
        }
        let has_workloads = by_workload(&self.summary).len() > 1;
        let overall = self.timings(|it| it.model.is_none() && it.workload.is_none());
        tables.main.push(self.sheet(self.title(), &overall, false));
        if has_workloads {
            let rows = self.timings(|it| it.model.is_none() && it.workload.is_some());
            tables.details.push(self.sheet(self.title() + ", by workload", &rows, true));
        }
        for &model in self.models.iter().filter(|_| self.models.len() > 1) {
            let rows = self
                .timings(|it| it.model == Some(model) && (has_workloads || it.workload.is_some()));
            let sheet = self.sheet(format!("{} on {model}", self.name), &rows, has_workloads);
            // A finding rests on each model's ratios, so a terminal shows them if they are few.
            if has_workloads { &mut tables.details } else { &mut tables.main }.push(sheet);
        }
    }

    /// Makes a table with a group of contenders for each workload. If there is only one contender,
    /// the rows are the models.
    fn sheet(&self, title: String, rows: &[&Timing], names_workloads: bool) -> Sheet {
        let (is_comparison, first) = (self.is_comparison(), self.summary[0]);
        let wrong = |timing: &Timing| self.wrong(timing);
        // The main table says that nothing was checked, which the others need not repeat.
        let shows_wrong =
            !(is_comparison && names_workloads) || rows.iter().any(|it| wrong(it) != NOT_CHECKED);
        let cells = |timing: &Timing| {
            let MeanTime { mean_us, low_us, high_us } = timing.time;
            let name =
                if is_comparison { &timing.contender } else { timing.model.unwrap_or_default() };
            let ratio = ratio_cells(&timing.ratio, timing.contender == first.control);
            let [ratio, p] = ratio.map(|cell| if is_comparison { cell } else { String::new() });
            let workload = if names_workloads { timing.workload.unwrap_or("(all)") } else { "" };
            let wrong = if shows_wrong { wrong(timing) } else { String::new() };
            let time = with_interval(mean_us, [low_us, high_us]);
            vec![name.into(), workload.into(), time, ratio, p, wrong]
        };
        let subject = if is_comparison { "Algorithm" } else { "Model" };
        let header = [subject, "Workload", TIME, RATIO, "p", WRONG];
        let workloads: Vec<_> =
            by_workload(&self.summary).iter().map(|it| &it[0].condition.workload[..]).collect();
        let note = format!(
            "{} {}; {}: {}.",
            self.meaning,
            counted(self.design.trials, "trial"),
            if workloads.len() == 1 { "workload" } else { "workloads" },
            workloads.join(", ")
        );
        let mut sheet = Sheet::new(title, &header, []).noting(note.trim_start());
        let unit = timed_unit(self.design);
        let meaning = "on one thread: a geometric mean with its 95% interval.";
        sheet.explain(TIME, &format!("Microseconds a {unit} {meaning}"));
        sheet.key.extend(ratio_key("time", &first.control).into_iter().filter(|_| is_comparison));
        sheet.explain(
            WRONG,
            "How many differed from a known answer or else from the control's, in all trials. Not \
             checked means that there was none to compare with.",
        );
        for group in grouped(rows.iter().copied(), |timing| timing.workload) {
            if is_comparison {
                sheet.add_contenders(
                    group.iter().map(|timing| (timing.time.mean_us, cells(timing))),
                );
            } else {
                sheet.add_group(group.iter().map(|timing| cells(timing)));
            }
        }
        sheet.without_blank_columns()
    }

    fn wrong(&self, timing: &Timing) -> String {
        let is_part = |row: &&&TimingSummary| {
            timing.model.is_none_or(|name| name == row.condition.model.name)
                && timing.workload.is_none_or(|name| name == row.condition.workload)
                && timing.contender == row.condition.contender()
        };
        let counts: Vec<_> = self.summary.iter().filter(is_part).map(|row| row.wrong).collect();
        match counts.iter().flatten().copied().reduce(|sum, count| sum + count) {
            Some(count) if counts.contains(&None) => format!("{count} (some checked)"),
            count => count_or_unchecked(count),
        }
    }
}

fn count_or_unchecked(wrong: Option<usize>) -> String {
    wrong.map_or(NOT_CHECKED.into(), |count| count.to_string())
}

pub(super) fn time_sheets(
    design: &Design,
    summary: &[TimingSummary],
    pooled: &[Pooled],
    growth: &[Growth],
    predictors: &[Predictor],
) -> Tables {
    let mut tables = Tables { main: Vec::new(), details: Vec::new() };
    let queries = QueryTimes::all(design, summary, pooled);
    let growth = summary.first().and_then(|row| growth_sheet(design, growth, size_column(row).1));
    // With one contender the question is about growth, so that table comes first.
    let is_comparison = queries.iter().any(QueryTimes::is_comparison);
    if is_comparison { &mut tables.details } else { &mut tables.main }.extend(growth);
    queries.iter().for_each(|query| query.add_sheets(&mut tables));
    tables.main.extend(summary.first().map(|first| builds(design, summary, size_column(first))));
    tables.main.extend(culling_sheet(design, summary));
    tables.details.extend((!predictors.is_empty()).then(|| predictor_sheet(design, predictors)));
    tables
}

fn builds(
    design: &Design,
    summary: &[TimingSummary],
    (size, unit): (Column<TimingSummary>, &str),
) -> Sheet {
    let (pieces, meaning) = match design.kind {
        Kind::Partition => ("Basins", "The number of regions in the finest layer."),
        Kind::Bsp => ("Leaves", "The number of the tree's leaves."),
        _ => ("Pieces", "The number of convex pieces."),
    };
    let header = ["Algorithm", "Model", unit, pieces, "Build time (ms)", "Bytes a triangle"];
    let mut sheet = Sheet::new("What was built before the queries", &header, [])
        .noting(format!("Means of {}.", counted(design.trials, "trial")));
    sheet.explain(pieces, meaning);
    sheet.explain(header[4], "Milliseconds to make what the queries search, decomposing included.");
    sheet.explain(header[5], "The memory of the built model, divided by its triangles.");
    let models = grouped(summary, |row| &row.condition.model.name);
    for rows in &models {
        let line = |rows: Vec<&TimingSummary>| {
            let figure = |column, digits| significant(geometric_mean(&rows, column), digits);
            let is_whole = rows[0].pieces.is_some_and(|count| count.fract() == 0.0);
            vec![
                rows[0].condition.contender(),
                rows[0].condition.model.name.clone(),
                significant(size(rows[0]).unwrap_or(f64::NAN), 1),
                significant(rows[0].pieces.unwrap_or(f64::NAN), if is_whole { 1 } else { 3 }),
                figure(|row| row.build_ms, 3),
                figure(|row| row.bytes_a_triangle, 1),
            ]
        };
        sheet.add_group(by_contender(rows).into_iter().map(line));
    }
    if sheet.rows.len() == models.len() {
        sheet.breaks.clear();
    }
    sheet.without_blank_columns()
}

fn predictor_sheet(design: &Design, predictors: &[Predictor]) -> Sheet {
    let header = ["Property", "Query", "Rank correlation", "Models"];
    let mut sheet = Sheet::new("What predicts query time", &header, [])
        .noting("Whether the algorithms rank by a property as they do by time.");
    let words = |row: &Predictor| PROPERTIES.into_iter().find(|entry| entry.0 == row.property);
    let line = |row: &Predictor| {
        let [mean, low, high] = [row.spearman_mean, row.spearman_low, row.spearman_high]
            .map(|rho| format!("{rho:.2}").replace('-', "−"));
        vec![
            words(row).map_or(row.property, |entry| entry.1).into(),
            query_words(design, &row.query).0,
            if row.spearman_low.is_finite() { format!("{mean} [{low}, {high}]") } else { mean },
            row.models.to_string(),
        ]
    };
    for rows in grouped(predictors, |row| &row.query) {
        sheet.add_group(rows.into_iter().map(line));
    }
    sheet.explain(
        header[2],
        "Spearman's, as a mean over models, with its 95% interval if they differ. At 1, more \
         of the property always goes with more time.",
    );
    let used = grouped(predictors, |row| row.property).into_iter().filter_map(|it| words(it[0]));
    sheet.key.extend(used.map(|(_, name, meaning)| term(name, meaning)));
    sheet
}

/// The table that the `time` command prints.
pub fn timed_sheet(rows: &[TimeRow]) -> Sheet {
    let columns: [(&str, Column<TimeRow>); 7] = [
        ("Mean", |row| Some(row.mean_us)),
        ("Median", |row| Some(row.profile?.p50_us)),
        ("99%", |row| Some(row.profile?.p99_us)),
        ("Batch", |row| row.batch?.batch_us),
        ("Node pairs", |row| Some(row.profile?.node_pairs)),
        ("Face pairs", |row| Some(row.profile?.face_pairs)),
        ("Build ms", |row| Some(row.build_ms)),
    ];
    let line = |row: &TimeRow| {
        let name = contender_name(&row.variant, row.split.as_deref(), row.leaves.as_deref());
        let figures = columns.map(|(_, column)| significant(column(row).unwrap_or(f64::NAN), 3));
        [&[name, row.query.into()][..], &figures, &[count_or_unchecked(row.wrong)]].concat()
    };
    let header = [&["Algorithm", "Query"][..], &columns.map(|(name, _)| name), &["Wrong"]].concat();
    Sheet::new("Microseconds a query", &header, rows.iter().map(line)).without_blank_columns()
}
