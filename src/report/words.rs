//! Numbers as they read in a sentence or a cell.

use crate::digits::significant;

/// A p-value below this is called significant.
pub(super) const LEVEL: f64 = 0.05;

/// Writes a count with its noun, whose plural must add an s.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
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
pub(super) fn with_interval(value: f64, [low, high]: [f64; 2]) -> String {
    // Three digits would hide the width of an interval such as 1.004 to 1.012.
    let is_narrow = (0.5..2.0).contains(&value) && high - low < 0.03;
    let shown = |x: f64| if is_narrow { format!("{x:.3}") } else { significant(x, 3) };
    match [value, low, high].map(shown) {
        [value, low, high] if low.is_empty() || high.is_empty() => value,
        [value, low, high] => format!("{value} [{low}, {high}]"),
    }
}

/// Writes a p-value. Near [`LEVEL`] it is rounded down, so that a significant one never reads as 0.050.
pub(super) fn p_value(p: f64) -> String {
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
        assert_eq!(with_interval(0.9984, [0.9971, 1.0002]), "0.998 [0.997, 1.000]");
        assert_eq!(with_interval(12.34, [f64::NAN; 2]), "12.3");
    }
}
