//! The study's published figures, beside ours.

use super::sheet::Sheet;
use super::words::{counted, percent, with_margin};
use crate::digits::significant;
use crate::experiment::analysis::PieceSummary;
use crate::experiment::manifest::ManifestEntry;
use crate::experiment::published::{PUBLISHED, Published, SPOON_TRIANGLES};
use crate::stats::grouped;

const SOURCE: &str = "The published figures are means of 1000 trials, from the project report on \
    convex decompositions for collision detection that Hullwright continues. Its floods cannot be \
    reproduced from its description.";

type Match<'a> = (&'a PieceSummary, &'static Published);

/// For each model, the rows of the study's algorithms, with what it published of them.
fn matches(summary: &[PieceSummary]) -> impl Iterator<Item = Vec<Match<'_>>> {
    let published =
        |row: &PieceSummary| PUBLISHED.iter().find(|it| it.algorithm == row.condition.variant.name);
    let models = grouped(summary, |row| &row.condition.model.name).into_iter();
    models
        .map(move |rows| {
            Vec::from_iter(rows.into_iter().filter_map(|row| Some((row, published(row)?))))
        })
        .filter(|rows| !rows.is_empty())
}

/// Compares the counts on the study's spoon with the published ones. If the study's table was run on
/// another spoon, it says so.
pub(super) fn published_notes(entry: &ManifestEntry, summary: &[PieceSummary]) -> Vec<String> {
    let note = |mut rows: Vec<Match>| {
        let model = &rows[0].0.condition.model;
        if !entry.studys_spoons.contains(&model.name) {
            let is_spoon = rows.len() == PUBLISHED.len() && model.name.contains("spoon");
            let triangles =
                model.triangles.filter(|&count| is_spoon && count != SPOON_TRIANGLES)?;
            return Some(format!(
                "The model {} is not the study's spoon: it has {}, and that has {SPOON_TRIANGLES}. So \
                 these counts cannot be compared with the published ones.",
                model.name,
                counted(triangles, "triangle")
            ));
        }
        let excess = |(ours, theirs): &Match| ours.pieces.mean / theirs.means[0] - 1.0;
        rows.sort_by(|a, b| excess(a).abs().total_cmp(&excess(b).abs()));
        let shown = |it: &Match| {
            let side = if excess(it) < 0.0 { "below" } else { "above" };
            format!("{} {side} for {}", percent(excess(it).abs()), it.1.algorithm)
        };
        let range = match &rows[..] {
            [nearest, .., farthest] => format!("from {} to {}", shown(nearest), shown(farthest)),
            _ => shown(&rows[0]),
        };
        Some(format!(
            "The model {} is the study's spoon. Against its published mean counts, ours are {range}.",
            model.name
        ))
    };
    matches(summary).filter_map(note).collect()
}

pub(super) fn published_sheets(entry: &ManifestEntry, summary: &[PieceSummary]) -> Vec<Sheet> {
    let header = [
        "Algorithm",
        "Source",
        "Pieces",
        "Range",
        "Faces a piece",
        "SD of faces",
        "One-face pieces",
        "Two-face pieces",
    ];
    let sheet = |rows: Vec<Match>| {
        let title = format!("Published figures and ours on {}", rows[0].0.condition.model.name);
        let mut sheet = Sheet::new(title, &header, []).noting(SOURCE);
        for (ours, theirs) in rows {
            let line = |source: &str, [least, most]: [usize; 2], figures: [String; 5]| {
                let mut cells = Vec::from_iter(
                    [theirs.algorithm.into(), source.into()].into_iter().chain(figures),
                );
                cells.insert(3, format!("{least}–{most}"));
                cells
            };
            let [ones, twos, ..] = ours.size_classes;
            let means = [ours.pieces, ours.size, ours.size_sd, ones, twos];
            sheet.add_group([
                line("Published", theirs.range, theirs.means.map(|mean| significant(mean, 4))),
                line(
                    "Ours",
                    [ours.pieces_min, ours.pieces_max],
                    means.map(|it| with_margin(it.mean, it.margin)),
                ),
            ]);
        }
        sheet
    };
    let is_studys =
        |rows: &Vec<Match>| entry.studys_spoons.contains(&rows[0].0.condition.model.name);
    matches(summary).filter(is_studys).map(sheet).collect()
}
