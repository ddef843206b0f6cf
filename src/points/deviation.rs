//! A summary of many signed distances, in constant memory.

use std::fmt;

use crate::digits::significant;

/// How far some points are from a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deviation {
    /// The number of points.
    pub count: usize,
    /// How many of them are in the material.
    pub inside: usize,
    /// The least and the greatest distance, each with the number of its first point.
    pub extremes: [(f64, usize); 2],
    sums: [f64; 2],
}

impl Deviation {
    /// Enters the next point's distance.
    pub fn add(&mut self, distance: f64) {
        for (extreme, sign) in self.extremes.iter_mut().zip([-1.0, 1.0]) {
            if self.count == 0 || sign * distance > sign * extreme.0 {
                *extreme = (distance, self.count);
            }
        }
        self.sums = [self.sums[0] + distance, self.sums[1] + distance * distance];
        (self.count, self.inside) = (self.count + 1, self.inside + usize::from(distance < 0.0));
    }

    /// The mean of the signed distances.
    pub fn mean(&self) -> f64 {
        self.sums[0] / self.count as f64
    }

    /// The root of the mean of their squares.
    pub fn rms(&self) -> f64 {
        (self.sums[1] / self.count as f64).sqrt()
    }
}

impl fmt::Display for Deviation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { count, inside, extremes: [(least, at_least), (most, at_most)], .. } = *self;
        let [mean, rms, least, most] =
            [self.mean(), self.rms(), least, most].map(|it| significant(it, 4));
        write!(
            out,
            "{count} points, {inside} inside; mean {mean}, RMS {rms}; from {least} at point {at_least} to {most} at point {at_most}"
        )
    }
}
