//! The plots of an experiment that counts pieces.

use super::chart::{Axis, Chart, Figure, series_colour};
use crate::digits::significant;
use crate::experiment::SIZE_CLASSES;
use crate::experiment::analysis::{Column, PieceSummary, numbers};
use crate::experiment::rows::{CutoffChoice, PieceRow};
use crate::geom::span;
use crate::stats::{grouped, mean};

/// The height that a plot gains for each cutoff, so that every tag has room.
const HEIGHT_A_TAG: f64 = 10.0;
const MOST_BINS: f64 = 60.0;
/// Colours from the viridis scale, one for each class of size.
const SIZE_COLOURS: [&str; SIZE_CLASSES.len()] =
    ["#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725"];

pub(super) fn piece_plots(trials: &[PieceRow], summary: &[PieceSummary]) -> Vec<Figure> {
    let trials = grouped(trials, |row| &row.condition.model.name);
    let means = grouped(summary, |row| &row.condition.model.name);
    let of_model = |(trials, means): (&Vec<_>, &Vec<_>)| {
        [piece_counts(trials), piece_sizes(means)].into_iter().chain(cutoff_trade_off(means))
    };
    trials.iter().zip(&means).flat_map(of_model).collect()
}

/// Draws a histogram of the piece counts for each variant.
fn piece_counts(trials: &[&PieceRow]) -> Figure {
    let pieces: Column<PieceRow> = |row| Some(row.figures.pieces as f64);
    let variants = grouped(trials.iter().copied(), |row| &row.condition.variant.name);
    let (least, most) = span(numbers(trials, pieces));
    let width = ((most - least + 1.0) / MOST_BINS).ceil();
    let names = variants.iter().map(|rows| {
        let shown = significant(mean(&numbers(rows, pieces)), 3);
        format!(
            "{} ({})",
            rows[0].condition.variant.name,
            shown.trim_end_matches(".00").trim_end_matches(".0")
        )
    });
    let mut chart = Chart::new(
        Axis::counting("Pieces", (least - width - 1.0).max(0.0), most + width + 1.0),
        Axis::rows(names),
    );
    for (rows, y) in variants.iter().zip((0..).map(f64::from)) {
        let (counts, mut bins) = (numbers(rows, pieces), [0.0; MOST_BINS as usize]);
        counts
            .iter()
            .for_each(|count| bins[((count - least) / width) as usize % bins.len()] += 1.0);
        let tallest = span(bins).1;
        for (bin, height) in bins.iter().enumerate().filter(|(_, height)| **height > 0.0) {
            let from = (least - 0.5 + bin as f64 * width).max(0.0);
            chart.bar(
                [from, from + width],
                [y + 0.16, y + 0.12 - 0.54 * height / tallest],
                "#56b4e9",
            );
        }
        chart.point([mean(&counts), y + 0.3], 0);
    }
    let title = format!("Piece count on {}", trials[0].condition.model.name);
    chart.figure(
        title,
        "A histogram of each algorithm's trials. The mean is in brackets, and at the dot.",
    )
}

fn piece_sizes(means: &[&PieceSummary]) -> Figure {
    let names = means.iter().map(|row| row.condition.variant.name.clone());
    let mut chart =
        Chart::new(Axis::linear("Share of the pieces (%)", [0.0, 100.0]), Axis::rows(names));
    for (row, y) in means.iter().zip((0..).map(f64::from)) {
        let mut from = 0.0;
        for (class, colour) in row.size_classes.iter().zip(SIZE_COLOURS) {
            let to = from + 100.0 * class.mean / row.pieces.mean;
            chart.bar([from, to], [y - 0.36, y + 0.36], colour);
            from = to;
        }
    }
    for ((class, _), colour) in SIZE_CLASSES.iter().zip(SIZE_COLOURS) {
        chart.name_colour(
            colour,
            &class.replace("size_", "").replace("_to_", "–").replace("_up", "+ faces"),
        );
    }
    let title = format!("Piece size on {}", means[0].condition.model.name);
    chart.figure(title, "Pieces by their number of faces, over all trials.")
}

fn cutoff(row: &PieceSummary) -> Option<&CutoffChoice> {
    row.condition.variant.parameters.as_ref()?.cutoff.as_ref()
}

fn cutoff_trade_off(means: &[&PieceSummary]) -> Option<Figure> {
    let is_refined =
        |row: &PieceSummary| row.condition.variant.parameters.as_ref().is_some_and(|p| p.refined);
    let swept: Vec<_> = means.iter().copied().filter(|row| cutoff(row).is_some()).collect();
    let sweeps = grouped(swept.iter().copied(), |row| {
        let variant = &row.condition.variant;
        (&variant.algorithm, variant.tolerance.map(f64::to_bits), is_refined(row))
    });
    if swept.len() == sweeps.len() {
        return None;
    }
    let uncut =
        means.iter().find(|row| row.condition.variant.name == row.control && !row.has_cutoff());
    let x = Axis::linear("Pieces", swept.iter().chain(uncut).map(|row| row.pieces.mean));
    let y = Axis::linear(
        "SD of faces in a piece",
        swept.iter().chain(uncut).map(|row| row.size_sd.mean),
    );
    let mut chart = Chart::new(x, y).at_least(HEIGHT_A_TAG * swept.len() as f64);
    let has_tolerances =
        grouped(swept.iter().copied(), |row| row.condition.variant.tolerance.map(f64::to_bits))
            .len()
            > 1;
    let mut tags = Vec::new();
    let place = |row: &&PieceSummary| [row.pieces.mean, row.size_sd.mean];
    // The cutoffs `auto` and `default` come last, and are not on the line.
    let number = |row: &PieceSummary| match cutoff(row) {
        Some(CutoffChoice::At(value)) => *value,
        _ => f64::INFINITY,
    };
    if let Some(row) = uncut {
        chart.point(place(row), sweeps.len());
        chart.name_series(sweeps.len(), &format!("{} (uncut)", row.control));
    }
    for (series, mut rows) in sweeps.into_iter().enumerate() {
        rows.sort_by(|a, b| number(a).total_cmp(&number(b)));
        let numbered = rows.iter().filter(|row| number(row).is_finite());
        chart.line(&numbered.map(place).collect::<Vec<_>>(), &series_colour(series));
        for row in &rows {
            let label = match cutoff(row) {
                Some(CutoffChoice::Named(name)) => name.clone(),
                _ => number(row).to_string(),
            };
            chart.point(place(row), series);
            tags.push((place(row), series_colour(series), label));
        }
        let variant = &rows[0].condition.variant;
        let name = [
            variant.algorithm.clone(),
            is_refined(rows[0]).then(|| "refined".into()),
            variant.tolerance.filter(|_| has_tolerances).map(|share| format!("t={share:e}")),
        ];
        chart.name_series(series, &name.into_iter().flatten().collect::<Vec<_>>().join(" "));
    }
    tags.iter().for_each(|(place, colour, label)| chart.tag(*place, colour, label));
    let title = format!("Piece count against evenness on {}", means[0].condition.model.name);
    Some(chart.figure(title, "Each point is a mean, marked with its cutoff. Lower left is better."))
}
