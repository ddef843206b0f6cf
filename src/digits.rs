//! Numbers with as many digits as a reader wants.

/// Three digits that are still an upper bound.
pub(crate) fn bound_rounded_up(bound: f64) -> String {
    let step = 10f64.powf(bound.log10().floor() - 2.0);
    let bound = if step.is_normal() { (bound / step).ceil() * step } else { bound };
    if bound < 1e-4 { format!("{bound:.2e}") } else { significant(bound, 3) }
}

/// `value` to so many significant digits, or to a whole number if that has more. NaN is blank.
pub(crate) fn significant(value: f64, digits: usize) -> String {
    let magnitude = value.abs().log10().floor();
    match () {
        _ if !value.is_finite() => String::new(),
        _ if value == 0.0 => "0".into(),
        _ if !(-4.0..9.0).contains(&magnitude) => format!("{value:.*e}", digits - 1),
        _ => format!("{value:.*}", (digits as f64 - 1.0 - magnitude).max(0.0) as usize),
    }
}
