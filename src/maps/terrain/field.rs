//! The heights, and how far a triangle over them is from its samples.
//!
//! Triangles have their corners on samples, so their x and y are whole numbers, and are exact.

use std::ops::Range;

/// A sample, by its place in the grid's values.
pub(super) type Sample = u32;

/// A sample's column and row.
pub(super) type Place = [i64; 2];

/// No triangle is steeper than this many times the largest step between neighbouring samples.
/// The bintree's are at most twice as steep.
const STEEPEST_STEPS: f64 = 4.0;

/// Twice the signed area of a triangle.
pub(super) fn doubled_area([a, b, c]: [Place; 3]) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

pub(super) struct Field {
    pub width: usize,
    pub height: usize,
    /// The heights, row after row, with NaN where there is no data.
    pub heights: Vec<f64>,
    /// The most that a triangle may rise over one column and one row together.
    pub steepest: f64,
    /// The most that a triangle may miss a sample by. It has few bits, so times an area it is
    /// exact.
    tolerance: f64,
}

/// A triangle's plane. Heights over it are multiplied by `area`, which spares a division.
struct TrianglePlane {
    corners: [Place; 3],
    first_height: f64,
    area: f64,
    rise: [f64; 2],
}

impl Field {
    pub fn new(width: usize, heights: Vec<f64>) -> Self {
        let largest_step = |row: &[f64], next: &[f64]| {
            row.iter().zip(next).fold(0.0, |most: f64, (a, b)| most.max((a - b).abs()))
        };
        let across = heights.chunks(width).map(|row| largest_step(row, &row[1..]));
        let step = across.fold(largest_step(&heights, &heights[width..]), f64::max);
        let steepest = STEEPEST_STEPS * step;
        Self { width, height: heights.len() / width, heights, steepest, tolerance: 0.0 }
    }

    /// Sets the tolerance. If it is below zero, only triangles that rounding cannot touch will fit.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        // An area takes at most 29 bits, which leaves 24.
        Self { tolerance: f64::from_bits(tolerance.to_bits() & (u64::MAX << 29)), ..self }
    }

    pub fn place(&self, sample: Sample) -> Place {
        let width = self.width as u32;
        [(sample % width).into(), (sample / width).into()]
    }

    pub fn sample(&self, [x, y]: Place) -> Sample {
        (y * self.width as i64 + x) as Sample
    }

    pub fn contains(&self, [x, y]: Place) -> bool {
        (0..self.width as i64).contains(&x) && (0..self.height as i64).contains(&y)
    }

    pub fn at(&self, place: Place) -> f64 {
        self.heights[self.sample(place) as usize]
    }

    /// Whether every sample in or on a triangle of positive area has data, and is within tolerance.
    pub fn fits(&self, corners: [Place; 3]) -> bool {
        let plane = self.plane(corners);
        let rise = plane.rise[0].abs() + plane.rise[1].abs();
        if rise.is_nan() || rise > self.steepest * plane.area {
            return false;
        }
        // By Pick's theorem, the smallest triangles hold no samples but their corners.
        let limit = plane.area * if rise == 0.0 { self.tolerance.max(0.0) } else { self.tolerance };
        plane.area == 1.0 || self.all_residuals(&plane, |residual| residual <= limit)
    }

    /// The greatest distance of a triangle from one of its samples, with the last division rounded
    /// up.
    pub fn error(&self, corners: [Place; 3]) -> f64 {
        let (plane, mut most) = (self.plane(corners), 0.0f64);
        self.all_residuals(&plane, |residual| {
            most = most.max(residual);
            true
        });
        let error = most / plane.area;
        if error.mul_add(plane.area, -most) < 0.0 { error.next_up() } else { error }
    }

    /// Whether no sample in or on a triangle has data.
    pub fn has_no_data(&self, corners: [Place; 3]) -> bool {
        spans(corners).all(|(y, xs)| self.row(y, xs).iter().all(|height| height.is_nan()))
    }

    fn plane(&self, corners: [Place; 3]) -> TrianglePlane {
        let first_height = self.at(corners[0]);
        let [b, c] = [corners[1], corners[2]].map(|corner| {
            let [x, y] = [0, 1].map(|axis| (corner[axis] - corners[0][axis]) as f64);
            [x, y, self.at(corner) - first_height]
        });
        let rise = [b[2] * c[1] - c[2] * b[1], c[2] * b[0] - b[2] * c[0]];
        TrianglePlane { corners, first_height, area: doubled_area(corners) as f64, rise }
    }

    /// Whether `accept` holds for each sample's distance from the plane, times the plane's `area`.
    fn all_residuals(&self, plane: &TrianglePlane, mut accept: impl FnMut(f64) -> bool) -> bool {
        let &TrianglePlane { corners, first_height, area, rise } = plane;
        spans(corners).all(|(y, xs)| {
            let along = rise[1] * (y - corners[0][1]) as f64;
            (xs.start - corners[0][0]..).zip(self.row(y, xs)).all(|(x, height)| {
                accept(((height - first_height) * area - (along + rise[0] * x as f64)).abs())
            })
        })
    }

    fn row(&self, y: i64, xs: Range<i64>) -> &[f64] {
        let start = self.sample([xs.start, y]) as usize;
        &self.heights[start..start + (xs.end - xs.start) as usize]
    }
}

/// Lists each row that a triangle reaches, with the columns that are in or on the triangle.
fn spans(mut corners: [Place; 3]) -> impl Iterator<Item = (i64, Range<i64>)> {
    corners.sort_unstable_by_key(|corner| corner[1]);
    let [top, middle, bottom] = corners;
    let slope = |a: Place, b: Place| (b[0] - a[0]) as f64 / (b[1] - a[1]).max(1) as f64;
    let [long, upper, lower] = [slope(top, bottom), slope(top, middle), slope(middle, bottom)];
    // An edge meets a row either on a column or twice this far from one. Rounding is far less.
    let nudge = 0.5 / (bottom[1] - top[1]) as f64;
    (top[1]..bottom[1] + 1).map(move |y| {
        let a = top[0] as f64 + long * (y - top[1]) as f64;
        let b =
            middle[0] as f64 + if y < middle[1] { upper } else { lower } * (y - middle[1]) as f64;
        let (left, right) = if a < b { (a, b) } else { (b, a) };
        (y, (left + 1.0 - nudge) as i64..(right + nudge) as i64 + 1)
    })
}
