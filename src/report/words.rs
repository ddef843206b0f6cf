//! Numbers as they read in a sentence or a cell.

use crate::digits::significant;
use crate::stats::{LEVEL, TTest};

/// This stands in place of the p-value of contenders that do not vary.
pub(super) const FIXED: &str = "Fixed";

/// Writes a count with its noun, whose plural must add an s.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn these(count: usize, noun: &str) -> String {
    format!("these {}", counted(count, noun))
}

/// Writes a sentence that lists `names` after a `heading`, or nothing if there are none.
pub(super) fn listed(heading: &str, names: &[&str]) -> String {
    let joint = if names.iter().any(|name| name.contains(',')) { "; " } else { ", " };
    if names.is_empty() { String::new() } else { format!("{heading}: {}.", names.join(joint)) }
}

/// Writes a share as a percentage, to two digits.
pub(super) fn percent(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 2).trim_end_matches(".0"))
}

/// Writes a mean to four digits, and the margin of its interval to the same decimal place.
pub(super) fn with_margin(mean: f64, margin: f64) -> String {
    let shown = significant(mean, 4);
    match shown.split_once('.').map_or(0, |(_, fraction)| fraction.len()) {
        _ if !margin.is_finite() => shown,
        _ if shown.contains('e') => format!("{shown} ± {margin:.0e}"),
        decimals => format!("{shown} ± {margin:.decimals$}"),
    }
}

/// Writes a positive value, and the ends of its interval if it has one.
pub(super) fn with_interval(value: f64, ends @ [low, high]: [f64; 2]) -> String {
    // Three digits would hide the width of an interval such as 1.004 to 1.012.
    let is_narrow = (0.5..2.0).contains(&value) && high - low < 0.03;
    let shown = |x: f64| if is_narrow { format!("{x:.3}") } else { significant(x, 3) };
    bracketed(value, ends, 1.0, shown)
}

/// Writes a value that may be negative, and the ends of its interval if it has one.
pub(super) fn with_signed_interval(value: f64, ends: [f64; 2]) -> String {
    bracketed(value, ends, 0.0, |x| format!("{x:.2}")).replace('-', "−")
}

/// An end that would round to the value of `no_effect` gets more digits, so that the interval is seen
/// to agree with its test.
fn bracketed(value: f64, ends: [f64; 2], no_effect: f64, shown: impl Fn(f64) -> String) -> String {
    if ends[0] == ends[1] || ends.iter().any(|end| end.is_nan()) {
        return shown(value);
    }
    let [low, high] = ends.map(|end| {
        let longer = (3..10).map(|decimals| format!("{end:.decimals$}"));
        let is_clear = |text: &String| text.parse() != Ok(no_effect);
        match end {
            f64::INFINITY => "∞".into(),
            _ => [shown(end)].into_iter().chain(longer).find(is_clear).unwrap_or(shown(end)),
        }
    });
    format!("{} [{low}, {high}]", shown(value))
}

/// Follows a figure in a sentence with its `test`.
pub(super) fn with_test(figure: String, test: &TTest) -> String {
    match p_value(test.p_holm()) {
        _ if test.is_fixed() => format!("{figure} each time, so there is nothing to test"),
        p if p.starts_with('<') => format!("{figure}, p {p}"),
        p => format!("{figure}, p = {p}"),
    }
}

pub(super) fn p_cell(test: &TTest) -> String {
    if test.is_fixed() { FIXED.into() } else { p_value(test.p_holm()) }
}

/// Writes a p-value. Near [`LEVEL`] it is rounded down, so that a significant one never reads as 0.050.
fn p_value(p: f64) -> String {
    match p {
        _ if p.is_nan() => String::new(),
        ..0.001 => "< 0.001".into(),
        ..LEVEL => format!("{:.3}", p.min(LEVEL - 0.001)),
        ..0.1 => format!("{p:.3}"),
        _ => format!("{p:.2}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_what_matters() {
        let shown = [0.0, 0.0021, 0.04999, 0.05, 0.314, f64::NAN].map(p_value);
        assert_eq!(shown, ["< 0.001", "0.002", "0.049", "0.050", "0.31", ""]);
        assert_eq!(with_interval(1.008, [1.004, 1.012]), "1.008 [1.004, 1.012]");
        assert_eq!(with_interval(0.9984, [0.9971, 1.0002]), "0.998 [0.997, 1.0002]");
        assert_eq!(with_signed_interval(0.2, [-0.001, 0.401]), "0.20 [−0.001, 0.40]");
        assert_eq!(with_interval(12.34, [f64::NAN; 2]), "12.3");
    }
}
