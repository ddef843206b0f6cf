//! How much of the error that is allowed must be set aside for rounding.

use super::field::Field;

/// A height over a triangle gathers about ten roundings, each of the range of heights times the
/// triangle's length over its width. This count leaves a margin.
const ARITHMETIC_ROUNDINGS: f64 = 32.0;

/// A triangle is over a sixth of a cell wide, so moving its corners this far cannot turn it over.
const FARTHEST_SHIFT: f64 = 0.03;

/// Bounds what rounding can add to a measured error, both in measuring and in storing the vertices.
/// It is 0 for whole numbers in whole cells, and infinite if a triangle could turn over.
///
/// `range` holds every height, and the base.
pub(super) fn allowance(
    field: &Field,
    [low, high]: [f64; 2],
    cell: [f64; 2],
    is_single_precision: bool,
) -> f64 {
    let (width, height) = (field.width as f64, field.height as f64);
    let heights = field.heights.iter().chain([&low]).filter(|height| !height.is_nan());
    let step = heights.fold(f64::INFINITY, |step, &height| step.min(lowest_bit(height)));
    // Multiples of `step` up to `most` are exact, even when they are stored about their middle.
    let rounding = |most: f64, step: f64, epsilon: f64| {
        if 2.0 * most * epsilon < step { 0.0 } else { most * epsilon }
    };
    let arithmetic = match rounding(8.0 * (high - low) * width * height, step, f64::EPSILON) {
        0.0 => 0.0,
        _ => ARITHMETIC_ROUNDINGS * f64::EPSILON * (high - low) * (width + height + 8.0),
    };
    let epsilon = if is_single_precision { f32::EPSILON.into() } else { f64::EPSILON };
    let lift = if is_single_precision { rounding(high.max(-low), step, epsilon) } else { 0.0 };
    let shift_in_cells =
        |side| rounding(width.max(height) * side, lowest_bit(side), epsilon) / side;
    let shift = shift_in_cells(cell[0]).max(shift_in_cells(cell[1]));
    if shift > FARTHEST_SHIFT { f64::INFINITY } else { arithmetic + lift + shift * field.steepest }
}

/// The largest power of two that divides `value`.
fn lowest_bit(value: f64) -> f64 {
    let bits = value.abs().to_bits();
    match bits {
        0 => f64::INFINITY,
        _ if bits.trailing_zeros() >= f64::MANTISSA_DIGITS - 1 => value.abs(),
        _ => value.abs() - f64::from_bits(bits & (bits - 1)),
    }
}
