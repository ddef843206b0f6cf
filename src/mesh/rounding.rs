//! How coarsely a file stored its coordinates.

use crate::geom::tolerance::F32_FAR_OUT;
use crate::geom::{Bounds, Point};

/// Fewer decimals are taken as exact, as in a drawing, and more are finer than any tolerance.
const ROUNDED_DECIMALS: std::ops::RangeInclusive<i32> = 4..=9;

/// A box has six different coordinates. With more long ones than that, they were hardly typed.
const MOST_TYPED: usize = 6;

/// What a mesh's coordinates are. In a pickle, the first two kinds have the bytes of `false` and `true`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
enum Coordinates {
    Doubles,
    /// They are all `f32` values: exact, to nine digits, or at their shortest.
    Singles,
    /// They are samples of curved faces, from which the triangles stray by up to the `deflection`.
    Samples {
        deflection: f64,
    },
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Rounding {
    kind: Coordinates,
    /// The unit of the last decimal that any of them has, after scaling, or else 0.
    decimal_step: f64,
    /// The step that the digits show them to be rounded to, after scaling. It is 0 for full
    /// precision, and for round numbers, which are taken as exact.
    pub step: f64,
}

impl Rounding {
    /// The height that `f32` rounding can give a flat face of a mesh within `bounds`.
    pub fn f32_noise(&self, bounds: &Bounds) -> f64 {
        if self.kind == Coordinates::Singles {
            2.0 * f64::from(f32::EPSILON) * bounds.largest_coordinate()
        } else {
            0.0
        }
    }

    /// The same for the rounding to a fixed number of decimals.
    pub fn decimal_noise(&self) -> f64 {
        2.0 * self.decimal_step
    }

    pub fn noise(&self, bounds: &Bounds) -> f64 {
        self.f32_noise(bounds).max(self.decimal_noise())
    }

    pub fn deflection(&self) -> f64 {
        if let Coordinates::Samples { deflection } = self.kind { deflection } else { 0.0 }
    }

    pub fn set_deflection(&mut self, deflection: f64) {
        if deflection > 0.0 {
            self.kind = Coordinates::Samples { deflection };
        }
    }

    /// Judged from a sample of the positions, before they are scaled.
    pub fn of(positions: &[Point], scale: f64) -> Self {
        let sample =
            || positions.iter().step_by(1 + positions.len() / 500).flat_map(|p| p.iter().copied());
        let is_f32 = |x: f64| {
            (x - f64::from(x as f32)).abs() <= 5e-9 * x.abs()
                || (x as f32).to_string().parse() == Ok(x)
        };
        let suffices = |&decimals: &i32| {
            let unit = 10f64.powi(decimals);
            sample().all(|x| (x * unit).round() / unit == x)
        };
        let decimals = (0..=*ROUNDED_DECIMALS.end()).find(suffices);
        let decimals = decimals.filter(|decimals| ROUNDED_DECIMALS.contains(decimals));
        let is_f32 = sample().all(is_f32);
        // A map coordinate such as 4500000.5 owes its many digits to its place, and not to rounding.
        let far_out = F32_FAR_OUT * Bounds::around(positions.iter().copied()).diagonal();
        let is_round = |x: f64| [8.0, 100.0].iter().any(|unit| (x * unit).round() / unit == x);
        let telling = sample().filter(|&x| x.abs() <= far_out || !is_round(x));
        Self {
            kind: if is_f32 { Coordinates::Singles } else { Coordinates::Doubles },
            step: scale * step_of(telling, is_f32),
            decimal_step: decimals.map_or(0.0, |decimals| scale * 10f64.powi(-decimals)),
        }
    }
}

fn step_of(values: impl Iterator<Item = f64>, is_f32: bool) -> f64 {
    let mut sizes: Vec<f64> = values.map(f64::abs).filter(|x| x.is_normal()).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    sizes.dedup();
    let digits: Vec<i32> = sizes.iter().map(|&x| significant_digits(x)).collect();
    let with_digits =
        |least: i32| sizes.iter().zip(&digits).filter(move |(_, n)| **n >= least).map(|(&x, _)| x);

    // One value that fills an `f32` is evidence, even among others at full precision.
    let fills_f32 =
        |&x: &f64| (is_f32 || f64::from(x as f32) == x) && (x as f32).to_bits() & 0xff != 0;
    let binary = with_digits(8).find(fills_f32).map_or(0.0, |x| x * f64::from(f32::EPSILON));

    let most = digits.iter().copied().max().unwrap_or(0);
    let Some(largest) = with_digits(most).next() else { return 0.0 };
    let decimals = most - 1 - largest.log10().floor() as i32;
    let is_long = most >= 6 || (most >= 4 && most + decimals >= 8);
    // Even a few values show rounding if they are like 0.333333, and not a hair off a round number.
    let is_ragged = |x: f64| (10.0..=990.0).contains(&((x * 10f64.powi(decimals)).round() % 1e3));
    let is_computed = with_digits(most - 1).count() > MOST_TYPED
        || (most >= 6 && decimals >= 5 && with_digits(most).any(is_ragged));
    let is_rounded = is_long && is_computed && most < f64::DIGITS as i32;
    binary.max(if is_rounded { 10f64.powi(-decimals) } else { 0.0 })
}

/// Of the shortest decimal that reads back as `x`.
fn significant_digits(x: f64) -> i32 {
    format!("{x:e}").bytes().take_while(|&c| c != b'e').filter(u8::is_ascii_digit).count() as i32
}
