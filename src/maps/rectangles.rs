//! Rectangles of pixels, and covering some of a grid's pixels with few of them.

use std::ops::Range;

use super::Grid;

/// A block of a grid's pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rectangle {
    /// The columns, counted from the left.
    pub columns: Range<usize>,
    /// The rows, counted from the top.
    pub rows: Range<usize>,
}

impl Rectangle {
    /// The number of pixels in the rectangle.
    pub fn area(&self) -> usize {
        self.columns.len() * self.rows.len()
    }
}

/// Covers exactly the pixels that are true, each once. A rectangle starts at the first pixel that
/// is left, takes the rest of its run, and goes down as far as it can.
pub(super) fn cover(mut is_left: Grid<bool>) -> Vec<Rectangle> {
    let (width, mut rectangles) = (is_left.width(), Vec::new());
    let (pixels, mut start) = (is_left.values_mut(), 0);
    while let Some(skipped) = pixels[start..].iter().position(|&is| is) {
        start += skipped;
        let (column, row) = (start % width, start / width);
        let run = pixels[start..][..width - column].iter().take_while(|&&is| is).count();
        let lines = pixels[start..].chunks_mut(width).map(|line| &mut line[..run]);
        let mut rows = row..row;
        for line in lines.take_while(|line| !line.contains(&false)) {
            line.fill(false);
            rows.end += 1;
        }
        rectangles.push(Rectangle { columns: column..column + run, rows });
    }
    rectangles
}
