//! What an experiment found, in sentences written from its data.

use super::hulls::hull_findings;
use super::maps::map_findings;
use super::time_tables::{QueryTimes, size_column};
use super::words::{LEVEL, counted, p_value, with_interval, with_margin};
use crate::digits::significant;
use crate::experiment::analysis::{Analysis, PieceSummary, TimingSummary};
use crate::experiment::folder::Outcome;
use crate::experiment::ratios::Pooled;
use crate::stats::grouped;

/// Means that differ by less than this share differ only by the rounding of their logarithms.
pub(super) const TIE: f64 = 1e-12;

pub(super) const HOW_TESTED: &str = "Significant means p < 0.05 in a paired t test over trials. The \
    best is picked from the data, so these p-values are corrected for all pairs by Holm's method, \
    and may differ from the tables'. They speak of these models, not of models at large. Times \
    here are geometric means over the workloads.";

/// How to say that one figure is larger than another.
struct Excess {
    verb: &'static str,
    more: &'static str,
    as_much: &'static str,
}

const PIECES: Excess = Excess { verb: "gives", more: "more", as_much: "as many" };
const TIME: Excess = Excess { verb: "takes", more: "longer", as_much: "as long" };

/// Writes a paragraph for the piece counts or for each query, and then one for each caveat.
pub(super) fn findings(outcome: &Outcome) -> Vec<String> {
    match &outcome.analysis {
        Analysis::Pieces { summary, pooled, .. } => vec![of_pieces(summary, pooled)],
        Analysis::Maps { summary } => map_findings(summary),
        Analysis::Hulls { summary } => hull_findings(summary),
        Analysis::Times { summary, pooled, .. } => {
            let queries = QueryTimes::all(&outcome.entry.settings, summary, pooled);
            let of_query = |query| of_times(query, pooled);
            queries.iter().map(of_query).chain(caveats(outcome, summary)).collect()
        }
    }
}

fn of_pieces(summary: &[PieceSummary], pooled: &[Pooled]) -> String {
    let ranked = ranked(pooled);
    let Some(name) = ranked.first().map(|best| &best.contender) else { return String::new() };
    let mut own: Vec<_> =
        summary.iter().filter(|row| row.condition.variant.name == *name).collect();
    own.sort_by(|a, b| a.pieces.mean.total_cmp(&b.pieces.mean));
    let count = |row: &PieceSummary| {
        let mean = match row.pieces_min == row.pieces_max {
            true => row.pieces_min.to_string(),
            false => with_margin(row.pieces.mean, row.pieces.margin),
        };
        format!("{mean} on {}", row.condition.model.name)
    };
    let counts = match own[..] {
        [least, .., most] => format!("from {} to {}", count(least), count(most)),
        _ => own.iter().map(|row| count(row)).collect(),
    };
    if ranked.len() == 1 {
        return format!(
            "Pieces by {name}: {counts}. No other algorithm was run to compare with it."
        );
    }
    let over = if own.len() > 1 { format!(" over {} models", own.len()) } else { String::new() };
    format!("The fewest pieces{over} come from {name}: {counts}. {}", leads(&ranked, &PIECES))
}

fn of_times(query: &QueryTimes, pooled: &[Pooled]) -> String {
    let (QueryTimes { name: queries, summary, .. }, title) = (query, query.title());
    let is_own = |row: &&Pooled| row.scope.query.as_ref() == Some(&summary[0].condition.query);
    let pooled: Vec<_> =
        pooled.iter().filter(is_own).filter(|row| row.scope.workload.is_none()).collect();
    let models = grouped(summary.iter().copied(), |row| &row.condition.model.name);
    let ranked = ranked(pooled.iter().copied().filter(|row| row.scope.model.is_none()));
    let mean = |row: &Pooled| row.time.map_or(f64::NAN, |time| time.mean_us);
    let (size, unit) = size_column(summary[0]);
    let of_model = |rows: &Vec<&TimingSummary>| {
        let name = &rows[0].condition.model.name;
        let row = pooled.iter().find(|row| row.scope.model.as_ref() == Some(name))?;
        Some((size(rows[0])?, mean(row), name.clone()))
    };
    let mut sizes: Vec<_> = models.iter().filter_map(of_model).collect();
    sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let shown = |x| significant(x, 3);
    match (&ranked[..], &sizes[..]) {
        ([], _) => String::new(),
        ([best, _, ..], _) => format!(
            "{title} are fastest with {}, at {} µs. {}",
            best.contender,
            shown(mean(best)),
            leads(&ranked, &TIME)
        ),
        (_, [(least, first, small), .., (most, last, large)]) => format!(
            "{queries} take {} µs on {small} and {} µs on {large}: {} times as long for {} times the {}.",
            shown(*first),
            shown(*last),
            shown(last / first),
            shown(most / least),
            unit.to_lowercase()
        ),
        ([only], _) => {
            let time = only.time.map(|it| with_interval(it.mean_us, [it.low_us, it.high_us]));
            format!(
                "{title} take {} µs. Nothing else was timed to compare.",
                time.unwrap_or_default()
            )
        }
    }
}

/// Sorts the contenders from best to worst. The one that is named as best comes first, even in a tie.
fn ranked<'a>(rows: impl IntoIterator<Item = &'a Pooled>) -> Vec<&'a Pooled> {
    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by(|a, b| {
        let is_other = |row: &Pooled| row.contender != row.best;
        is_other(a).cmp(&is_other(b)).then(a.ratio_to_best.total_cmp(&b.ratio_to_best))
    });
    rows
}

/// Says how far the best contender is ahead of the next and of the control. There must be at least two.
fn leads(ranked: &[&Pooled], excess: &Excess) -> String {
    let (next, rest) = (ranked[1], &ranked[2..]);
    let is_control = |row: &Pooled| row.contender == row.control;
    let role = if is_control(next) { "control" } else { "next best" };
    let mut text = format!("The {role}, {}", gap(next, excess));
    if let Some(control) = rest.iter().find(|row| is_control(row)) {
        text += &format!(", and the control, {}", gap(control, excess));
    }
    // A noisy contender may have a worse mean than the next best, and yet not be significantly
    // worse than the best.
    let unsure = rest.iter().filter(|row| !is_control(row) && row.best_p_holm >= LEVEL);
    match unsure.collect::<Vec<_>>()[..] {
        [] => text + ".",
        [row] => format!("{text}. The lead over {} is not significant.", row.contender),
        ref rows => format!("{text}. The lead over {} others is not significant.", rows.len()),
    }
}

fn gap(row: &Pooled, Excess { verb, more, as_much }: &Excess) -> String {
    let amount = match row.ratio_to_best {
        ratio if ratio < 1.0 + TIE => return format!("{}, {verb} just {as_much}", row.contender),
        ratio if ratio < 2.0 => format!("{}% {more}", significant(100.0 * (ratio - 1.0), 2)),
        ratio => format!("{} times {as_much}", significant(ratio, 2)),
    };
    let p = p_value(row.best_p_holm);
    let p = if p.starts_with('<') { p } else { format!("= {p}") };
    let verdict = match row.best_p_holm {
        ..LEVEL => format!("significant, p {p}"),
        LEVEL.. => format!("not significant, p {p}"),
        _ => "too few trials for a test".into(),
    };
    format!("{}, {verb} {amount} ({verdict})", row.contender)
}

fn caveats(outcome: &Outcome, summary: &[TimingSummary]) -> Vec<String> {
    let wrong: usize = summary.iter().filter_map(|row| row.wrong).sum();
    let has_intervals = summary.iter().any(|row| row.samples > 1);
    let mut fixed = summary.iter().filter(|row| !row.poses_vary);
    let repeated = if outcome.entry.settings.trials == 1 {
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
    let wrong =
        (wrong > 0).then(|| format!("The checks found {}.", counted(wrong, "wrong answer")));
    wrong.into_iter().chain(repeated.filter(|_| has_intervals).map(String::from)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::ratios::{Ratio, Scope};

    /// Each row is a name, its ratio to `a`, and the p-value of that. The control is `c`.
    fn sentence(others: &[(&str, f64, f64)]) -> String {
        let row = |&(name, ratio_to_best, best_p_holm): &(&str, f64, f64)| Pooled {
            scope: Scope { model: None, query: None, workload: None },
            contender: name.into(),
            control: "c".into(),
            ratio: Ratio { value: 1.0, low: 1.0, high: 1.0, p: 1.0, p_holm: 1.0 },
            best: "a".into(),
            ratio_to_best,
            best_p_holm,
            time: None,
        };
        let rows: Vec<_> = others.iter().chain(&[("a", 1.0, f64::NAN)]).map(row).collect();
        leads(&ranked(&rows), &TIME)
    }

    #[test]
    fn a_lead_is_called_significant_only_if_its_test_says_so() {
        assert_eq!(
            sentence(&[("c", 2.5, 1e-5), ("b", 1.042, 0.31)]),
            "The next best, b, takes 4.2% longer (not significant, p = 0.31), \
             and the control, c, takes 2.5 times as long (significant, p < 0.001)."
        );
        assert_eq!(
            sentence(&[("c", 1.1, 0.01), ("b", 1.5, 0.2)]),
            "The control, c, takes 10% longer (significant, p = 0.010). \
             The lead over b is not significant."
        );
        assert_eq!(sentence(&[("c", 1.0, 1.0)]), "The control, c, takes just as long.");
        assert_eq!(
            sentence(&[("c", 1.3, f64::NAN)]),
            "The control, c, takes 30% longer (too few trials for a test)."
        );
    }
}
