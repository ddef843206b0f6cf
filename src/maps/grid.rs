//! A rectangle of samples.

use std::ops::{Index, IndexMut};

/// Samples in rows, as in an image: the top row first, each from left to right. It is never empty.
///
/// ```
/// let grid = hullwright::Grid::new(3, 2, vec![1, 2, 3, 4, 5, 6])?;
/// let (column, row) = (0, 1);
/// assert_eq!(grid[(column, row)], 4);
/// # Ok::<(), hullwright::BadGrid>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    width: usize,
    height: usize,
    values: Vec<T>,
}

/// Why values make no [`Grid`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BadGrid {
    /// The grid would have no rows or no columns.
    #[error("the grid is empty")]
    Empty,
    /// The grid would have over 150 million samples.
    #[error("{width} × {height} samples is over the limit of {MAX_SAMPLES}")]
    #[allow(missing_docs)]
    TooLarge { width: usize, height: usize },
    /// The values do not fill the grid exactly.
    #[error("{count} values do not make {height} rows of {width}")]
    #[allow(missing_docs)]
    WrongCount { width: usize, height: usize, count: usize },
}

/// The most samples in a grid. It lets them, and the edges between them, be numbered in 32 bits.
pub(crate) const MAX_SAMPLES: usize = 150_000_000;

/// Counts the samples in a grid of this size, and fails if there can be no such grid.
pub(crate) fn sample_count(width: usize, height: usize) -> Result<usize, BadGrid> {
    match width.saturating_mul(height) {
        0 => Err(BadGrid::Empty),
        count if count > MAX_SAMPLES => Err(BadGrid::TooLarge { width, height }),
        count => Ok(count),
    }
}

impl<T> Grid<T> {
    /// Makes a grid from `height` rows of `width` values.
    pub fn new(width: usize, height: usize, values: Vec<T>) -> Result<Self, BadGrid> {
        if sample_count(width, height)? != values.len() {
            return Err(BadGrid::WrongCount { width, height, count: values.len() });
        }
        Ok(Self { width, height, values })
    }

    /// Makes a grid with `value(column, row)` at each sample.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut value: impl FnMut(usize, usize) -> T,
    ) -> Result<Self, BadGrid> {
        let mut values = Vec::with_capacity(sample_count(width, height)?);
        for row in 0..height {
            values.extend((0..width).map(|column| value(column, row)));
        }
        Ok(Self { width, height, values })
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Every sample, row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Every sample, row after row.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// Every sample, row after row.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// Makes a grid of the same size, with each sample converted.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Grid<U> {
        let values = self.values.iter().map(convert).collect();
        Grid { width: self.width, height: self.height, values }
    }

    fn place(&self, column: usize, row: usize) -> usize {
        assert!(column < self.width, "column {column} is outside a grid {} wide", self.width);
        row * self.width + column
    }
}

/// A grid is indexed by `(column, row)`, and panics if that is outside it.
impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;

    fn index(&self, (column, row): (usize, usize)) -> &T {
        &self.values[self.place(column, row)]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    fn index_mut(&mut self, (column, row): (usize, usize)) -> &mut T {
        let place = self.place(column, row);
        &mut self.values[place]
    }
}
