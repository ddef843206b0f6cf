//! What an experiment found, in sentences written from its data.

use super::answer::Finding;
use super::hulls::hull_finding;
use super::maps::map_finding;
use super::piece_findings::piece_finding;
use super::time_findings::time_finding;
use crate::experiment::analysis::Analysis;
use crate::experiment::folder::Outcome;

pub(super) const HOW_TESTED: &str = "Yes means that a paired t test gives p < 0.05, or that two \
    contenders differ and never vary. No means that every interval lies within the stated margin. \
    Sentences, tables and CSV files share one test for each comparison, and its interval and its \
    p-value share Holm's correction for many tests. On one model the samples are the trials, and \
    over several they are the models.";

pub(super) fn finding(Outcome { entry, analysis, .. }: &Outcome) -> Finding {
    match analysis {
        Analysis::Pieces { summary, pooled, effects, .. } => {
            piece_finding(entry, summary, pooled, effects)
        }
        Analysis::Maps { summary } => map_finding(summary),
        Analysis::Hulls { summary, contests } => hull_finding(&entry.settings, summary, contests),
        Analysis::Times { summary, pooled, effects, growth, .. } => {
            time_finding(&entry.settings, summary, pooled, effects, growth)
        }
    }
}
