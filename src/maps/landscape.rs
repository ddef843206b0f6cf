//! Made-up maps, for trying things out and for experiments.

use super::{BadGrid, Grid};
use crate::random::Random;

/// The greatest height that a hill can have, with the lowest ground at 0.
const HIGHEST: f64 = 10_000.0;
/// Each octave has twice the detail of the one before, and this share of its height.
const PERSISTENCE: f64 = 0.45;
const OCTAVES: i32 = 9;
/// The heights at which water becomes land, and land becomes rock, as shares of the greatest.
const SHORE_AND_TREE_LINE: [f64; 2] = [0.42, 0.62];

/// Makes fractal hills of whole heights. A longer side samples the same land more finely.
pub(crate) fn hills(side: usize) -> Result<Grid<f64>, BadGrid> {
    let mut heights = Grid::from_fn(side, side, |_, _| 0.0)?;
    let mut random = Random::new(1);
    for octave in 0..OCTAVES {
        // An odd number of cells keeps the octaves from lining up with each other, or with a tree.
        let cells = (2 << octave) + 1;
        let amplitude = HIGHEST * (1.0 - PERSISTENCE) * PERSISTENCE.powi(octave);
        let knots = Grid::from_fn(cells + 1, cells + 1, |_, _| amplitude * random.uniform())?;
        let between_knots = |at: usize| {
            let along = (at as f64 + 0.5) * cells as f64 / side as f64;
            (along as usize, along.fract().powi(2) * (3.0 - 2.0 * along.fract()))
        };
        let places: Vec<_> = (0..side).map(between_knots).collect();
        let blend = |a: f64, b: f64, share: f64| a + (b - a) * share;
        for (line, &(row, down)) in heights.values_mut().chunks_mut(side).zip(&places) {
            let knot = |column| blend(knots[(column, row)], knots[(column, row + 1)], down);
            let across: Vec<f64> = (0..=cells).map(knot).collect();
            for (height, &(column, share)) in line.iter_mut().zip(&places) {
                *height += blend(across[column], across[column + 1], share);
            }
        }
    }
    heights.values_mut().iter_mut().for_each(|height| *height = height.round());
    Ok(heights)
}

/// Makes the land of [`hills`] as classes: 0 is water, 1 is land and 2 is rock.
pub(crate) fn lakes(side: usize) -> Result<Grid<f64>, BadGrid> {
    let class = |height: &f64| SHORE_AND_TREE_LINE.partition_point(|line| line * HIGHEST < *height);
    Ok(hills(side)?.map(|height| class(height) as f64))
}
