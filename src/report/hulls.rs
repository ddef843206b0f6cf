//! Counts of approximate hulls against their error: the sentences, the table and the plots.

use super::answer::{Evidence, Finding, Verdict};
use super::chart::{Axis, Chart, Figure};
use super::glossary::clock_words;
use super::sheet::Sheet;
use super::words::{counted, with_margin};
use crate::digits::{bound_rounded_up, significant};
use crate::experiment::clock::Clock;
use crate::experiment::design::Design;
use crate::experiment::hull_counts::{HullContest, HullSummary};
use crate::stats::grouped;

const KEY: [(&str, &str); 4] = [
    ("Error asked", "A length, a share of the diagonal, or the tool whose error was matched."),
    ("Hulls", "The mean over trials, with its 95% interval."),
    (
        "Error, %",
        "A proven bound on the distance between the hulls and the solid, as a share of the diagonal.",
    ),
    ("Covers", "Whether no point of the solid was found outside the hulls."),
];

fn by_model(summary: &[HullSummary]) -> Vec<Vec<&HullSummary>> {
    grouped(summary, |row| &row.condition.model.name)
}

fn percent(row: &HullSummary) -> String {
    bound_rounded_up(100.0 * row.error_share)
}

fn count(row: &HullSummary) -> String {
    if row.hulls_ci95 > 0.0 {
        with_margin(row.hulls_mean, row.hulls_ci95)
    } else {
        row.hulls_mean.to_string()
    }
}

/// Compares Hullwright with each other tool or, if there is none, the errors with each other.
pub(super) fn hull_finding(
    design: &Design,
    summary: &[HullSummary],
    contests: &[HullContest],
) -> Finding {
    let answer = |contest: &HullContest| {
        let evidence = Evidence {
            effects: contest.effects.iter().filter(|it| it.ratio.value().is_finite()).collect(),
            control: &contest.control,
            margin: design.margin,
            nouns: [if contest.is_of_tool { "method" } else { "setting" }, "model"],
            directions: ["Fewer hulls", "More hulls"],
        };
        (evidence.verdict(), evidence.reasons())
    };
    let (verdicts, reasons): (Vec<_>, Vec<_>) = contests.iter().map(answer).unzip();
    let verdict = verdicts.into_iter().max().unwrap_or(Verdict::CannotTell);
    let question = match contests.iter().any(|it| it.is_of_tool) {
        true => {
            "At the same error, does Hullwright take another number of hulls than the other tools?"
        }
        false => "Does the error or the effort change the number of hulls?",
    };
    let answer = format!("{}. {}", verdict.word(), reasons.join(" "));
    Finding {
        question: question.into(),
        paragraphs: [answer].into_iter().chain(notes(summary)).collect(),
    }
}

/// Says whether each other tool's hulls cover the solid, and gives the counts on the first model.
fn notes(summary: &[HullSummary]) -> Vec<String> {
    let own = || summary.iter().filter(|row| !row.is_of_file());
    let of_tool = |files: Vec<&HullSummary>| {
        format!(
            "The hulls of {} leave part of the solid bare on {} of {}.",
            files[0].condition.variant,
            files.iter().filter(|file| !file.covers).count(),
            counted(files.len(), "model")
        )
    };
    let of_sweep = |rows: Vec<&HullSummary>| {
        let by_error = |a: &&HullSummary, b: &&HullSummary| a.error_share.total_cmp(&b.error_share);
        let (coarse, fine) =
            (rows.iter().copied().max_by(by_error)?, rows.iter().copied().min_by(by_error)?);
        let (model, [at_coarse, at_fine]) =
            (&coarse.condition.model.name, [coarse, fine].map(count));
        let mut text = format!(
            "The count of hulls for {model} is {at_coarse} at an error of {}%",
            percent(coarse)
        );
        if rows.len() > 1 {
            text += &format!(", and {at_fine} at {}%", percent(fine));
        }
        Some(text + ".")
    };
    let tools =
        grouped(summary.iter().filter(|row| row.is_of_file()), |row| &row.condition.variant);
    let sweeps =
        grouped(own(), |row| &row.condition.model.name).into_iter().take(1).filter_map(of_sweep);
    tools.into_iter().map(of_tool).chain(sweeps).collect()
}

pub(super) fn hull_sheet(summary: &[HullSummary], clock: Clock) -> Sheet {
    let header = ["Model", "Made by", "Error asked", "Hulls", "Error, %", "Covers", "Seconds"];
    let mut sheet = Sheet::new("Hulls against error", &header, []);
    let line = |row: &HullSummary| {
        let (it, covers) = (&row.condition, if row.covers { "yes" } else { "no" });
        let seconds = row.seconds.map_or(String::new(), |seconds| significant(seconds, 2));
        let names = [&it.model.name, &it.variant, &it.asked].map(String::clone);
        [&names[..], &[count(row), percent(row), covers.into(), seconds]].concat()
    };
    by_model(summary).into_iter().for_each(|rows| sheet.add_group(rows.into_iter().map(line)));
    KEY.iter().for_each(|(term, meaning)| sheet.explain(term, meaning));
    let seconds = format!("The mean {} of a trial, which uses all threads.", clock_words(clock));
    sheet.explain("Seconds", &seconds);
    sheet.without_blank_columns()
}

pub(super) fn hull_plots(summary: &[HullSummary]) -> Vec<Figure> {
    let place = |row: &&HullSummary| [100.0 * row.error_share, row.hulls_mean];
    let plot = |rows: Vec<&HullSummary>| {
        let [x, y] = [("Error, % of the diagonal", 0), ("Hulls", 1)]
            .map(|(label, k)| Axis::logarithmic(label, rows.iter().map(|row| place(row)[k])));
        let series = grouped(rows.iter().copied(), |row| &row.condition.variant).into_iter();
        let series =
            series.map(|own| (own[0].condition.variant.clone(), own.iter().map(place).collect()));
        let title = format!("Hulls against error on {}", rows[0].condition.model.name);
        let note = "Each point is a mean count at a proven error. Lower left is better.";
        Chart::new(x, y).with_series(series).figure(title, note)
    };
    by_model(summary).into_iter().map(plot).collect()
}
