//! Numbers with as many digits as a reader wants.

/// Writes `bound` with three digits, rounded up so that it is still an upper bound.
pub fn bound_rounded_up(bound: f64) -> String {
    let step = 10f64.powf(bound.log10().floor() - 2.0);
    let bound = if step.is_normal() { (bound / step).ceil() * step } else { bound };
    if bound < 1e-4 { format!("{bound:.2e}") } else { significant(bound, 3) }
}

/// Writes a bound on a length, and the same as a share of a mesh's `diagonal`, both rounded up.
pub fn bound_with_share(length: f64, diagonal: f64) -> String {
    let in_words = bound_rounded_up(length);
    match 100.0 * length / diagonal {
        // A mesh that is one point has no diagonal.
        percent if !percent.is_finite() => in_words,
        percent => format!("{in_words} ({}% of the diagonal)", bound_rounded_up(percent)),
    }
}

/// Writes `value` to so many significant digits, or to a whole number if that has more. NaN is blank.
pub fn significant(value: f64, digits: usize) -> String {
    // Rounding may carry, as from 0.99999 to 1.000.
    let magnitude = (value.abs() / (1.0 - 0.5 * 0.1f64.powi(digits as i32))).log10().floor();
    match () {
        _ if !value.is_finite() => String::new(),
        _ if value == 0.0 => "0".into(),
        _ if !(-4.0..9.0).contains(&magnitude) => format!("{value:.*e}", digits - 1),
        _ => format!("{value:.*}", (digits as f64 - 1.0 - magnitude).max(0.0) as usize),
    }
}
