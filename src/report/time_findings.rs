//! The finding of an experiment that times queries.

use super::answer::{Evidence, Finding, Verdict};
use super::glossary::timed_unit;
use super::growth::{growth_answer, growth_note};
use super::time_tables::{QueryTimes, size_column};
use super::words::{counted, with_interval};
use crate::experiment::analysis::TimingSummary;
use crate::experiment::design::{Design, Kind};
use crate::experiment::growth::Growth;
use crate::experiment::ratios::{Effect, Pooled};
use crate::stats::grouped;

/// If there is only one contender, the question is how its time grows.
pub(super) fn time_finding(
    design: &Design,
    summary: &[TimingSummary],
    pooled: &[Pooled],
    effects: &[Effect],
    growth: &[Growth],
) -> Finding {
    let queries = QueryTimes::all(design, summary, pooled);
    let unit = size_column(&summary[0]).1.to_lowercase();
    let (cause, mut paragraphs) = if effects.is_empty() {
        let mut paragraphs = growth_answer(design, growth, &unit);
        paragraphs.extend(queries.iter().filter(|_| growth.is_empty()).map(least_time));
        (format!("number of {unit}"), paragraphs)
    } else {
        let mut paragraphs = comparison(design, &queries, effects);
        paragraphs.extend(growth_note(design, growth, &unit));
        (what_varies(design, summary).into(), paragraphs)
    };
    paragraphs.extend(caveats(design, summary));
    let question = format!("Does the {cause} change the time of a {}?", timed_unit(design));
    Finding { question, paragraphs }
}

fn what_varies(design: &Design, summary: &[TimingSummary]) -> &'static str {
    let variants = grouped(summary, |row| &row.condition.variant.name).len();
    match design.kind {
        Kind::Bsp => "choice of planes",
        Kind::BroadPhase => "broad phase",
        _ if variants == 1 => "hierarchy",
        _ if variants < grouped(summary, |row| row.condition.contender()).len() => {
            "decomposition or the hierarchy"
        }
        _ => "decomposition",
    }
}

/// Writes a paragraph for each query. If there are several, their verdicts come first.
fn comparison(design: &Design, queries: &[QueryTimes], effects: &[Effect]) -> Vec<String> {
    let answer = |query: &QueryTimes| {
        let first = query.summary[0];
        let is_own = |it: &&Effect| it.scope.query.as_ref() == Some(&first.condition.query);
        let evidence = Evidence {
            effects: effects.iter().filter(is_own).collect(),
            control: &first.control,
            margin: design.margin,
            nouns: ["contender", query.model_noun()],
            directions: ["Faster", "Slower"],
        };
        let reasons = format!("{} {}", evidence.reasons(), least_time(query));
        (evidence.verdict(), query.name.clone(), reasons)
    };
    let mut answers: Vec<(Verdict, String, String)> = queries.iter().map(answer).collect();
    if let [(verdict, _, reasons)] = &answers[..] {
        return vec![format!("{}. {reasons}", verdict.word())];
    }
    answers.sort_by_key(|it| std::cmp::Reverse(it.0));
    let sentence = |same: Vec<&(Verdict, String, String)>| {
        let names = Vec::from_iter(same.iter().map(|it| it.1.to_lowercase()));
        format!("{}, for {}.", same[0].0.word(), names.join(" and "))
    };
    let verdicts = Vec::from_iter(grouped(&answers, |it| it.0).into_iter().map(sentence));
    let details = answers.iter().map(|(_, name, reasons)| format!("{name}: {reasons}"));
    [verdicts.join(" ")].into_iter().chain(details).collect()
}

fn least_time(query: &QueryTimes) -> String {
    let overall = query.timings(|it| it.model.is_none() && it.workload.is_none());
    let least = overall.iter().min_by(|a, b| a.time.mean_us.total_cmp(&b.time.mean_us));
    least.map_or(String::new(), |it| {
        let time = with_interval(it.time.mean_us, [it.time.low_us, it.time.high_us]);
        match query.is_comparison() {
            true => format!("The least mean time is {time} µs, by {}.", it.contender),
            false => format!("{} take {time} µs.", query.title()),
        }
    })
}

fn caveats(design: &Design, summary: &[TimingSummary]) -> Vec<String> {
    let has_intervals = summary.iter().any(|row| row.samples > 1);
    let mut fixed = summary.iter().filter(|row| !row.poses_vary);
    let repeated = if design.trials == 1 {
        Some("There was one trial, so the intervals and tests cover only the noise of timing.")
    } else if fixed.clone().count() == summary.len() {
        Some(
            "Every trial had the same poses, so the intervals and tests hold for those poses only.",
        )
    } else {
        fixed.next().map(
            |_| "A pose file is the same in every trial, so its intervals hold for its poses only.",
        )
    };
    let wrong = summary.iter().filter_map(|row| row.wrong).reduce(|sum, count| sum + count);
    let wrong = wrong.map(|count| match count {
        0 => "The checks found no wrong answer.".into(),
        _ => format!("The checks found {}.", counted(count, "wrong answer")),
    });
    wrong.into_iter().chain(repeated.filter(|_| has_intervals).map(String::from)).collect()
}
