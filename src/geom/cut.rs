//! Random cuts of a box that leave neither half thin.

use crate::random::Random;

pub(crate) const DEFAULT_RATIO: f64 = 0.45;
pub(crate) const DEFAULT_RETRIES: usize = 32;

/// An axis, and how far along it to cut a box of this `size`. A cut is refused if a half's thickness is
/// less than `least_ratio` of its greatest other side. Returns None if every try is refused.
pub(crate) fn random_cut(
    size: &[f64],
    least_ratio: f64,
    retries: usize,
    random: &mut Random,
) -> Option<(usize, f64)> {
    (0..=retries).find_map(|_| {
        let axis = random.below(size.len());
        let offset = random.between(0.0, size[axis]);
        let width = (0..size.len()).filter(|&k| k != axis).map(|k| size[k]).fold(0.0, f64::max);
        (offset.min(size[axis] - offset) > least_ratio * width).then_some((axis, offset))
    })
}
