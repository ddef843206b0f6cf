//! What the tables of counts and of times share.

use super::findings::finding;
use super::glossary::term;
use super::hulls::hull_sheet;
use super::maps::map_sheet;
use super::piece_tables::piece_sheets;
use super::sheet::{CONTROL, Sheet, Term};
use super::time_tables::time_sheets;
use super::words::{FIXED, p_cell, with_interval};
use crate::experiment::analysis::Analysis;
use crate::experiment::folder::Outcome;
use crate::experiment::ratios::Ratio;
use crate::stats::ROUNDING;

pub(super) const RATIO: &str = "Ratio to control";

/// An experiment's tables. The main ones answer its question, and the details are for look-up.
pub(super) struct Tables {
    pub main: Vec<Sheet>,
    pub details: Vec<Sheet>,
}

impl Tables {
    pub fn of(outcome: &Outcome) -> Self {
        let entry = &outcome.entry;
        let main = match &outcome.analysis {
            Analysis::Pieces { summary, pooled, .. } => piece_sheets(entry, summary, pooled),
            Analysis::Maps { summary } => vec![map_sheet(summary, entry.clock())],
            Analysis::Hulls { summary, .. } => vec![hull_sheet(summary, entry.clock())],
            Analysis::Times { summary, pooled, growth, predictors, .. } => {
                return time_sheets(&entry.settings, summary, pooled, growth, predictors);
            }
        };
        Self { main, details: Vec::new() }
    }
}

/// The main tables, for a terminal. The findings follow the last.
pub(super) fn sheets(outcome: &Outcome) -> Vec<Sheet> {
    let mut sheets = Tables::of(outcome).main;
    for sheet in &mut sheets {
        sheet.title = format!("{}: {}", outcome.entry.settings.name, sheet.title);
    }
    if let Some(last) = sheets.last_mut() {
        let finding = finding(outcome);
        last.note += &format!("\n\n{}\n{}", finding.question, finding.paragraphs.join("\n"));
    }
    sheets
}

/// The cells of one row in the columns [`RATIO`] and "p".
pub(super) fn ratio_cells(ratio: &Ratio, is_control: bool) -> [String; 2] {
    if is_control {
        return [CONTROL.into(), String::new()];
    }
    [with_interval(ratio.value(), ratio.interval()), p_cell(&ratio.0)]
}

/// Explains the ratio, its p-value and the bold rows, for a `figure` such as "time".
pub(super) fn ratio_key(figure: &str, control: &str) -> [Term; 3] {
    let ratio = format!(
        "The {figure} divided by that of {control} in the same trial: a geometric mean with its \
         interval. Over several models, each model is one sample. Below 1 is better."
    );
    let test = format!(
        "A paired t test of that ratio against 1. It and the 95% interval have Holm's correction for \
         many tests. {FIXED} means that the ratio never varied."
    );
    let bold = format!("The least {figure} of its group, whether or not its lead is significant.");
    [term(RATIO, ratio), term("p", test), term("Bold", bold)]
}

impl Sheet {
    /// Adds rows that compete with each other, and marks those with the least figure.
    pub(super) fn add_contenders(
        &mut self,
        contenders: impl IntoIterator<Item = (f64, Vec<String>)>,
    ) {
        let (figures, rows): (Vec<f64>, Vec<_>) = contenders.into_iter().unzip();
        let (first, least) = (self.rows.len(), figures.iter().copied().fold(f64::NAN, f64::min));
        let is_best = |&at: &usize| figures.len() > 1 && figures[at] <= least * (1.0 + ROUNDING);
        self.best.extend((0..figures.len()).filter(is_best).map(|at| first + at));
        self.add_group(rows);
    }

    pub(super) fn add_group(&mut self, rows: impl IntoIterator<Item = Vec<String>>) {
        self.breaks.extend(Some(self.rows.len()).filter(|&first| first > 0));
        self.rows.extend(rows);
    }
}
