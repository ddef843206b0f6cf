//! The sizes of terrains and of region quadtrees: the sentences, the table and the plots.

use super::answer::{Finding, Verdict};
use super::chart::{Axis, Chart, Figure};
use super::glossary::clock_words;
use super::sheet::Sheet;
use super::words::{counted, with_margin};
use crate::digits::{bound_rounded_up, significant};
use crate::experiment::clock::Clock;
use crate::experiment::map_sizes::MapSummary;
use crate::stats::grouped;

/// The headings of the table's columns, which differ between terrains and quadtrees.
struct Wording {
    asked: &'static str,
    count: &'static str,
    error: &'static str,
    meaning: &'static str,
    shown_error: fn(f64) -> String,
}

const TERRAIN: Wording = Wording {
    asked: "Error asked",
    count: "Triangles",
    error: "Error",
    meaning: "A proven bound on the height error at every sample.",
    shown_error: |bound| if bound == 0.0 { "0".into() } else { bound_rounded_up(bound) },
};
const QUADTREE: Wording = Wording {
    asked: "Purity",
    count: "Leaves",
    error: "Wrong, %",
    meaning: "The share of the pixels that are in a leaf of another class.",
    shown_error: |share| significant(100.0 * share, 3),
};

fn wording(summary: &[MapSummary]) -> Wording {
    if summary.iter().any(MapSummary::is_of_quadtree) { QUADTREE } else { TERRAIN }
}

fn by_map(summary: &[MapSummary]) -> Vec<Vec<&MapSummary>> {
    grouped(summary, |row| &row.condition.map)
}

/// Every trial gives the same counts, so the answer needs no test.
pub(super) fn map_finding(summary: &[MapSummary]) -> Finding {
    let Wording { asked, count, .. } = wording(summary);
    let [asked, count] = [asked, count].map(str::to_lowercase);
    let varies = |rows: &&Vec<&MapSummary>| {
        let methods = grouped(rows.iter().copied(), |row| &row.condition.variant);
        methods
            .iter()
            .any(|own| own.iter().any(|row| row.condition.count != own[0].condition.count))
    };
    let maps = by_map(summary);
    let changed = maps.iter().filter(varies).count();
    let answer = match grouped(summary, |row| row.condition.asked.to_bits()).len() {
        1 => format!("{}. Only one value was tried.", Verdict::CannotTell.word()),
        values => format!(
            "{}. Over these {values} values, the count changes on {changed} of {}. It is the same in \
             every trial, so there is nothing to test.",
            if changed > 0 { Verdict::Yes } else { Verdict::No }.word(),
            counted(maps.len(), "map")
        ),
    };
    Finding {
        question: format!("Does the {asked} change the number of {count}?"),
        paragraphs: [answer].into_iter().chain(counts(summary, &count)).collect(),
    }
}

/// Writes a sentence for each way of building, on the first map.
fn counts(summary: &[MapSummary], count: &str) -> Vec<String> {
    let sentence = |rows: Vec<&MapSummary>| {
        let asked = if rows[0].is_of_quadtree() { "a purity" } else { "an error" };
        let mut ends = vec![&rows[0].condition, &rows[rows.len() - 1].condition];
        ends.truncate(rows.len());
        let sizes = ends.iter().map(|it| format!("{} at {asked} of {}", it.count, it.asked));
        let sizes = Vec::from_iter(sizes).join(", and ");
        format!("The count of {count} for {} ({}) is {sizes}.", ends[0].map, ends[0].variant)
    };
    let first = by_map(summary).into_iter().take(1).flatten();
    grouped(first, |row| &row.condition.variant).into_iter().map(sentence).collect()
}

pub(super) fn map_sheet(summary: &[MapSummary], clock: Clock) -> Sheet {
    let Wording { asked, count, error, meaning, shown_error } = wording(summary);
    let header = ["Map", "Samples", "Method", asked, count, error, "Build ms"];
    let mut sheet = Sheet::new(format!("{count} for each map"), &header, []);
    let line = |row: &MapSummary| {
        let it = &row.condition;
        vec![
            it.map.clone(),
            it.samples.to_string(),
            it.variant.clone(),
            it.asked.to_string(),
            it.count.to_string(),
            shown_error(it.error),
            with_margin(row.build_ms_mean, row.build_ms_ci95),
        ]
    };
    by_map(summary).into_iter().for_each(|rows| sheet.add_group(rows.into_iter().map(line)));
    sheet.explain(error, meaning);
    let build = format!("The mean {} on one thread, with its 95% interval.", clock_words(clock));
    sheet.explain("Build ms", &build);
    sheet
}

pub(super) fn map_plots(summary: &[MapSummary]) -> Vec<Figure> {
    let Wording { asked, count, .. } = wording(summary);
    let place = |row: &&MapSummary| [row.condition.asked, row.condition.count as f64];
    let plot = |rows: Vec<&MapSummary>| {
        let along = |axis: usize| rows.iter().map(move |row| place(row)[axis]);
        let is_spread = along(0).all(|level| level > 0.0) && !rows[0].is_of_quadtree();
        let x = if is_spread { Axis::logarithmic } else { Axis::linear };
        let chart = Chart::new(x(asked, along(0)), Axis::logarithmic(count, along(1)));
        let series = grouped(rows.iter().copied(), |row| &row.condition.variant).into_iter();
        let series =
            series.map(|own| (own[0].condition.variant.clone(), own.iter().map(place).collect()));
        let title = format!("{count} on {}", rows[0].condition.map);
        chart.with_series(series).figure(title, "Every trial gives the same count.")
    };
    by_map(summary).into_iter().map(plot).collect()
}
