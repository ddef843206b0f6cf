//! The finding of an experiment that counts pieces.

use super::answer::{Evidence, Finding};
use super::published::published_notes;
use super::words::{percent, with_interval, with_margin};
use crate::digits::significant;
use crate::experiment::analysis::PieceSummary;
use crate::experiment::manifest::ManifestEntry;
use crate::experiment::ratios::{Effect, Pooled};
use crate::stats::{grouped, mean};

/// The cost of evenness is given for this share of the control's deviation of sizes.
const EVEN_ENOUGH: f64 = 0.5;

pub(super) fn piece_finding(
    entry: &ManifestEntry,
    summary: &[PieceSummary],
    pooled: &[Pooled],
    effects: &[Effect],
) -> Finding {
    let Pooled { control, best, .. } = &pooled[0];
    let evidence = Evidence {
        effects: effects.iter().collect(),
        control,
        margin: entry.settings.margin,
        nouns: ["algorithm", "model"],
        directions: ["Fewer pieces", "More pieces"],
    };
    let is_sweep = pooled.len() > 1
        && summary.iter().all(|row| row.has_cutoff() != (row.condition.variant.name == *control));
    let question = match is_sweep {
        true => "Does a cutoff, which evens the pieces' sizes, change their number?",
        false => "Does the algorithm change the number of pieces?",
    };
    let mut paragraphs = vec![
        format!("{}. {}", evidence.verdict().word(), evidence.reasons()),
        [fewest(&rows_of(summary, best), pooled.len()), distances(summary, control)].concat(),
    ];
    let models = grouped(summary, |row| &row.condition.model.name);
    paragraphs.extend(models.iter().filter_map(|rows| cost_of_evenness(rows)));
    paragraphs.extend(published_notes(entry, summary));
    Finding { question: question.into(), paragraphs }
}

fn rows_of<'a>(summary: &'a [PieceSummary], variant: &str) -> Vec<&'a PieceSummary> {
    summary.iter().filter(|row| row.condition.variant.name == variant).collect()
}

fn fewest(best: &[&PieceSummary], contenders: usize) -> String {
    let mut rows = best.to_vec();
    rows.sort_by(|a, b| a.pieces.mean.total_cmp(&b.pieces.mean));
    let count = |row: &PieceSummary| {
        let mean = match row.pieces_min == row.pieces_max {
            true => row.pieces_min.to_string(),
            false => with_margin(row.pieces.mean, row.pieces.margin),
        };
        format!("{mean} on {}", row.condition.model.name)
    };
    let counts = match rows[..] {
        [least, .., most] => format!("from {} to {}", count(least), count(most)),
        _ => count(rows[0]),
    };
    let name = &rows[0].condition.variant.name;
    match contenders {
        1 => format!("Pieces by {name}: {counts}."),
        _ if rows.len() > 1 => format!(
            "As a geometric mean over the models, the fewest pieces in these trials come from {name}: {counts}."
        ),
        _ => format!("The fewest pieces in these trials come from {name}: {counts}."),
    }
}

/// The geometric mean, over the models, of one variant's pieces divided by the lower bound.
pub(super) fn ratio_to_bound(summary: &[PieceSummary], variant: &str) -> Option<f64> {
    let logs = rows_of(summary, variant).into_iter().map(|row| Some(row.ratio_to_bound()?.ln()));
    Some(mean(&logs.collect::<Option<Vec<_>>>()?).exp())
}

/// Says how far the control and the best are from the lower bound. Solid cells have no bound, so the
/// best here is the best of the others.
fn distances(summary: &[PieceSummary], control: &str) -> String {
    let variants = grouped(summary, |row| &row.condition.variant.name);
    let ratios = variants
        .iter()
        .filter_map(|own| Some((own, ratio_to_bound(summary, &own[0].condition.variant.name)?)));
    let Some((best, least)) = ratios.min_by(|a, b| a.1.total_cmp(&b.1)) else {
        return String::new();
    };
    let bound = match best[..] {
        [only] => format!("the proven lower bound of {}", only.condition.lower_bound.unwrap_or(0)),
        _ => "the proven lower bounds, as a geometric mean over the models".into(),
    };
    let distance = |ratio: f64| match ratio > 1.0 {
        true => format!("is {} above", percent(ratio - 1.0)),
        false => "is optimal".into(),
    };
    let name = &best[0].condition.variant.name;
    let of_control = ratio_to_bound(summary, control).filter(|_| name != control);
    let of_control = of_control.map(|ratio| format!(", and the control {}", distance(ratio)));
    format!(" Against {bound}, {name} {}{}.", distance(least), of_control.unwrap_or_default())
}

/// Compares the cutoffs on one model with a control that has none.
fn cost_of_evenness(rows: &[&PieceSummary]) -> Option<String> {
    let is_uncut =
        |row: &&&PieceSummary| row.condition.variant.name == row.control && !row.has_cutoff();
    let uncut = rows.iter().find(is_uncut)?.size_sd.mean;
    let cut = || rows.iter().copied().filter(|row| row.has_cutoff() && row.size_sd.mean < uncut);
    let most_even = cut().min_by(|a, b| a.size_sd.mean.total_cmp(&b.size_sd.mean))?;
    let cheapest = (cut().filter(|row| row.size_sd.mean <= EVEN_ENOUGH * uncut))
        .min_by(|a, b| a.pieces.mean.total_cmp(&b.pieces.mean))
        .filter(|row| !std::ptr::eq(*row, most_even));
    let cost = |row: &PieceSummary| {
        format!(
            "{}, brings it to {} for {} times the pieces.",
            row.condition.variant.name,
            significant(row.size_sd.mean, 2),
            with_interval(row.ratio.value(), row.ratio.interval())
        )
    };
    let halving = cheapest.map(|row| format!(" The cheapest cutoff that halves it, {}", cost(row)));
    Some(format!(
        "The cost of evenness on {}: uncut, the SD of faces in a piece is {}.{} The most even cutoff, {}",
        most_even.condition.model.name,
        significant(uncut, 2),
        halving.unwrap_or_default(),
        cost(most_even)
    ))
}
