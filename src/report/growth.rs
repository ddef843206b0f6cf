//! How times grow with the size of the model: the sentences and the table.

use super::answer::{Verdict, rounded_up};
use super::glossary::{query_words, term};
use super::sheet::Sheet;
use super::words::{counted, p_cell, percent, these, with_signed_interval, with_test};
use crate::experiment::design::Design;
use crate::experiment::growth::Growth;
use crate::stats::grouped;

fn shown(growth: &Growth) -> String {
    with_signed_interval(growth.exponent.value, growth.exponent.interval())
}

/// The plain name of what was timed, and its workload if it has one.
fn task<'a>(design: &Design, growth: &'a Growth) -> (String, &'a str) {
    match &growth.task {
        Some([query, workload]) => (query_words(design, query).0, workload),
        None => ("Building".into(), ""),
    }
}

/// Answers whether the size, in `unit`s, changes the times of the only contender.
pub(super) fn growth_answer(design: &Design, growth: &[Growth], unit: &str) -> Vec<String> {
    let tests: Vec<_> =
        growth.iter().filter(|it| it.task.is_some()).map(|it| it.exponent).collect();
    let Some(models) = tests.first().map(|test| test.count) else {
        return vec![format!(
            "Can't tell. That takes three models or more, which differ in their {unit}."
        )];
    };
    // At this exponent, twice the size changes the time by the margin.
    let (margin, scope) = ((1.0 + design.margin).log2(), these(models, "size"));
    let verdict = Verdict::of(tests.iter().copied(), margin);
    let open = || tests.iter().filter(|test| !test.is_within(margin));
    let reasons = match (verdict, open().filter_map(|it| it.count_for_reach(margin / 2.0)).max()) {
        (Verdict::Yes, _) => format!(
            "Over {scope}, the exponent of growth differs from 0 in {} of {}.",
            tests.iter().filter(|test| test.differs()).count(),
            counted(tests.len(), "case")
        ),
        (Verdict::No, _) => format!(
            "Over {scope}, twice the {unit} change each time by less than {}.",
            percent(design.margin)
        ),
        (Verdict::CannotTell, None) => {
            format!("An exponent of growth over {scope} has no interval, so add a third.")
        }
        (Verdict::CannotTell, Some(needed)) => {
            // More trials shrink the noise of each point, but add no degrees of freedom.
            let reach = open().map(|it| it.interval()[1] - it.value).fold(0.0, f64::max);
            let trials = design.trials as f64 * (reach / (margin / 2.0)).powi(2);
            format!(
                "Over {scope}, no exponent of growth is shown to differ from 0. About {} sizes in this \
                 range would tell, or about {} trials if the times follow a power law exactly.",
                rounded_up(needed),
                rounded_up(trials.min(f64::from(u32::MAX)).ceil() as usize)
            )
        }
    };
    let sentence = |own: Vec<&Growth>| {
        let exponent = |it: &&Growth| match task(design, it).1 {
            "" => shown(it),
            workload => format!("{} in the workload {workload}", shown(it)),
        };
        let exponents = Vec::from_iter(own.iter().map(exponent)).join(", and ");
        format!("{}: {exponents}.", task(design, own[0]).0)
    };
    let by_query = grouped(growth, |it| it.task.as_ref().map(|[query, _]| query));
    let exponents = Vec::from_iter(by_query.into_iter().map(sentence)).join(" ");
    vec![
        format!("{}. {reasons}", verdict.word()),
        format!("Time goes as the number of {unit} to these powers. {exponents}"),
    ]
}

/// Sums up the table of growth, in an experiment that is about something else.
pub(super) fn growth_note(design: &Design, growth: &[Growth], unit: &str) -> Option<String> {
    let differing = || growth.iter().filter(|it| it.exponent.differs());
    let steepest =
        differing().max_by(|a, b| a.exponent.value.abs().total_cmp(&b.exponent.value.abs()))?;
    Some(format!(
        "Time also changes with the number of {unit}, in {} of {}. The largest exponent is that of {} by {}: {}.",
        differing().count(),
        counted(growth.len(), "case"),
        task(design, steepest).0.to_lowercase(),
        steepest.contender,
        with_test(shown(steepest), &steepest.exponent)
    ))
}

pub(super) fn growth_sheet(design: &Design, growth: &[Growth], unit: &str) -> Option<Sheet> {
    let (unit, models) = (unit.to_lowercase(), growth.first()?.exponent.count);
    let has_contenders = growth.iter().any(|it| it.contender != growth[0].contender);
    let line = |it: &Growth| {
        let (name, workload) = task(design, it);
        let contender = if has_contenders { it.contender.clone() } else { String::new() };
        vec![name, workload.into(), contender, shown(it), p_cell(&it.exponent)]
    };
    let header = ["Timed", "Workload", "Algorithm", "Exponent", "p"];
    let note = format!("Power laws that are fitted to {}.", counted(models, "size"));
    let mut sheet =
        Sheet::new(format!("Growth with the number of {unit}"), &header, growth.iter().map(line))
            .noting(note);
    sheet.key = vec![
        term(
            "Exponent",
            format!(
                "Time goes as the number of {unit} to this power: 0 is no growth, and 1 is in proportion. \
                 Each size is one point of the fit, so an interval takes three."
            ),
        ),
        term(
            "p",
            "A t test of the exponent against 0. It and the interval have Holm's correction.",
        ),
    ];
    Some(sheet.without_blank_columns())
}
