//! The table of an experiment on potentially visible sets.

use super::glossary::term;
use super::sheet::Sheet;
use super::words::counted;
use crate::digits::significant;
use crate::experiment::analysis::TimingSummary;
use crate::experiment::design::Design;
use crate::stats::grouped;

const FIGURES: [(&str, &str); 5] = [
    ("Sets (ms)", "Milliseconds to work out what every leaf may see, once the tree is built."),
    ("Rough leaves", "Those that went past the budget, and fell back to a larger set."),
    ("Kept (%)", "The share of the faces that a random eye keeps."),
    ("Seen (%)", "The share that its rays meet."),
    ("Excess", "How many times more faces are kept than are seen."),
];

/// The table of what the visible sets cull, or `None` if no sets were measured.
pub(super) fn culling_sheet(design: &Design, summary: &[TimingSummary]) -> Option<Sheet> {
    let line = |row: &TimingSummary| {
        let it = row.culling?;
        let [kept, seen] = [it.kept_share, it.seen_share].map(|share| 100.0 * share);
        let figures =
            [(it.sets_ms, 3), (it.rough_leaves, 1), (kept, 3), (seen, 3), (kept / seen, 3)];
        let names = [row.condition.contender(), row.condition.model.name.clone()];
        Some(names.into_iter().chain(figures.map(|(x, digits)| significant(x, digits))).collect())
    };
    let header = [&["Algorithm", "Model"][..], &FIGURES.map(|(name, _)| name)].concat();
    let mut sheet = Sheet::new("What the visible sets cull", &header, [])
        .noting(format!("Means of {}.", counted(design.trials, "trial")));
    sheet.key = FIGURES.map(|(name, meaning)| term(name, meaning)).into();
    for rows in grouped(summary, |row| &row.condition.model.name) {
        sheet.add_group(rows.into_iter().filter_map(line));
    }
    (!sheet.rows.is_empty()).then_some(sheet)
}
