//! The tables of an experiment that counts pieces.

use super::glossary::term;
use super::piece_findings::ratio_to_bound;
use super::published::published_sheets;
use super::sheet::Sheet;
use super::tables::{RATIO, ratio_cells, ratio_key};
use super::words::{counted, percent, with_margin};
use crate::digits::significant;
use crate::experiment::analysis::PieceSummary;
use crate::experiment::clock::Clock;
use crate::experiment::manifest::ManifestEntry;
use crate::experiment::ratios::Pooled;
use crate::stats::{Estimate, grouped};

const FIGURE: &str = "number of pieces";

const ABOVE_BOUND: (&str, &str) = (
    "Above bound",
    "How far the mean is above the proven lower bound. The optimum lies between the two. With the algorithm fewest, or the setting bound = \"tight\", the bound is much nearer to it.",
);

const COUNTS: [(&str, &str); 4] = [
    ("Pieces", "The mean number of convex pieces."),
    ("Range", "The fewest and the most pieces in any trial."),
    ("Lower bound", "No valid decomposition of the surface has fewer pieces."),
    ABOVE_BOUND,
];

const SIZES: [(&str, &str); 7] = [
    ("Faces a piece", "The mean number of triangles in a piece."),
    (
        "SD of faces",
        "The standard deviation of that number from piece to piece. Less is more even.",
    ),
    ("One-face pieces", "How many pieces are a single triangle."),
    ("Two-face pieces", "How many pieces have two triangles."),
    ("Area a piece", "The mean surface area of a piece, in the model's units."),
    ("SD of area", "The standard deviation of that area from piece to piece."),
    (
        "Total time (s)",
        "The CPU time of all the trials together, or their wall time where it says so.",
    ),
];

pub(super) fn piece_sheets(
    entry: &ManifestEntry,
    summary: &[PieceSummary],
    pooled: &[Pooled],
) -> Vec<Sheet> {
    let models = grouped(summary, |row| &row.condition.model.name);
    let overall =
        (models.len() > 1 && pooled.len() > 1).then(|| over_models(summary, pooled, models.len()));
    let of_models = models.iter().flat_map(|rows| [counts(rows), sizes(rows)]);
    overall.into_iter().chain(of_models).chain(published_sheets(entry, summary)).collect()
}

fn above_bound(ratio: Option<f64>) -> String {
    ratio.map_or(String::new(), |ratio| percent(ratio - 1.0))
}

fn over_models(summary: &[PieceSummary], pooled: &[Pooled], models: usize) -> Sheet {
    let mut sheet =
        Sheet::new("Piece counts over all models", &["Algorithm", ABOVE_BOUND.0, RATIO, "p"], [])
            .noting(format!(
                "Ratios over {models} models, as a mean count of unlike models would say nothing."
            ));
    sheet.key.push(term(ABOVE_BOUND.0, ABOVE_BOUND.1));
    sheet.key.extend(ratio_key(FIGURE, &pooled[0].control));
    sheet.add_contenders(pooled.iter().map(|row| {
        let [ratio, p] = ratio_cells(&row.ratio, row.contender == row.control);
        let above = above_bound(ratio_to_bound(summary, &row.contender));
        (row.ratio_to_best, vec![row.contender.clone(), above, ratio, p])
    }));
    sheet.without_blank_columns()
}

/// A sheet with no rows yet, about the model of `row`.
fn of_model(subject: &str, row: &PieceSummary, columns: &[(&str, &str)]) -> Sheet {
    let (model, trials) = (&row.condition.model, row.pieces.count);
    let header: Vec<_> = ["Algorithm"].into_iter().chain(columns.iter().map(|it| it.0)).collect();
    let size = model.triangles.map(|count| format!(" ({})", counted(count, "triangle")));
    let note = match trials {
        1 => "1 trial, so there are no intervals".into(),
        _ => format!("Means of {trials} trials, with 95% intervals"),
    };
    let note = format!("{note}, on {}{}.", model.name, size.unwrap_or_default());
    let key = columns.iter().map(|(name, meaning)| term(name, meaning)).collect();
    Sheet { key, ..Sheet::new(format!("{subject} on {}", model.name), &header, []).noting(note) }
}

fn shown(estimate: Estimate) -> String {
    with_margin(estimate.mean, estimate.margin)
}

fn counts(rows: &[&PieceSummary]) -> Sheet {
    let (mut sheet, is_comparison) = (of_model("Piece counts", rows[0], &COUNTS), rows.len() > 1);
    if is_comparison {
        sheet.header.extend([RATIO, "p"].map(String::from));
        sheet.key.extend(ratio_key(FIGURE, &rows[0].control));
    }
    sheet.add_contenders(rows.iter().map(|row| {
        let name = &row.condition.variant.name;
        let mut cells = vec![
            name.clone(),
            shown(row.pieces),
            format!("{}–{}", row.pieces_min, row.pieces_max),
            row.condition.lower_bound.map(|bound| bound.to_string()).unwrap_or_default(),
            above_bound(row.ratio_to_bound()),
        ];
        if is_comparison {
            cells.extend(ratio_cells(&row.ratio, *name == row.control));
        }
        (row.ratio.value(), cells)
    }));
    sheet.without_blank_columns()
}

fn sizes(rows: &[&PieceSummary]) -> Sheet {
    let mut sheet = of_model("Piece sizes", rows[0], &SIZES);
    sheet.add_group(rows.iter().map(|row| {
        let [ones, twos, ..] = row.size_classes;
        let figures = [row.size, row.size_sd, ones, twos, row.area, row.area_sd].map(shown);
        let name = row.condition.variant.name.clone();
        let mark = if row.clock == Clock::Wall && row.seconds.is_finite() { " wall" } else { "" };
        [name].into_iter().chain(figures).chain([significant(row.seconds, 2) + mark]).collect()
    }));
    sheet.without_blank_columns()
}
