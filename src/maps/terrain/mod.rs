//! Height maps as meshes, within a proven error at every sample.
//!
//! `bintree` finds the coarsest mesh of right triangles that fits, `thin` removes the vertices that
//! are not needed, and `base` closes the result. `field` checks every triangle.

mod allowance;
mod base;
mod bintree;
mod fans;
mod field;
mod thin;

use fans::Fans;
use field::{Field, Sample};
use rayon::prelude::*;

use super::{CellError, Grid};
use crate::geom::tolerance::{MAX_COORDINATE, MIN_DIAGONAL};
use crate::geom::{Point, span};
use crate::mesh::{Mesh, MeshError};
use crate::options::setters;

/// The units of a height map, and what to make of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TerrainOptions {
    /// The most that the mesh may be above or below any sample, after scaling. The default is 0.
    pub error: f64,
    /// The distances between neighbouring samples along x and y. The default is what a map's file
    /// gives, or else 1.
    pub cell: Option<[f64; 2]>,
    /// The factor on every height. The default is 1, and a negative one turns depths into heights.
    pub height_scale: f64,
    /// The height, after scaling, of a flat underside that closes the mesh into a solid.
    pub base: Option<f64>,
    /// Whether to remove the vertices that the error does not need, as is done by default. If not,
    /// the mesh has only right triangles, about twice as many, and is made several times as fast.
    pub thin: bool,
    /// Whether the bound must hold once the vertices are rounded to `f32`, as in STL or GLB.
    pub single_precision: bool,
}

setters!(TerrainOptions {
    with_error => error: f64,
    with_height_scale => height_scale: f64,
    with_base => base: Option<f64>,
    with_thin => thin: bool,
    with_single_precision => single_precision: bool,
});

impl TerrainOptions {
    /// Sets a square [`cell`](Self::cell).
    #[must_use]
    pub fn with_cell(self, side: f64) -> Self {
        Self { cell: Some([side; 2]), ..self }
    }

    fn cell_sides(&self) -> [f64; 2] {
        self.cell.unwrap_or([1.0; 2])
    }
}

impl Default for TerrainOptions {
    fn default() -> Self {
        Self {
            error: 0.0,
            cell: None,
            height_scale: 1.0,
            base: None,
            thin: true,
            single_precision: false,
        }
    }
}

/// A height map's mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Terrain {
    /// The vertices. Those of the ground are samples.
    pub positions: Vec<Point>,
    /// The ground's triangles, which face up, and then those of any walls and base, which face out.
    pub triangles: Vec<[u32; 3]>,
    /// How many of the triangles are the ground's.
    pub ground_triangles: usize,
    /// A bound on the height error at every sample under the mesh, rounding included. It is at
    /// most the one that was asked for.
    pub error: f64,
    /// How many samples have no data.
    pub missing_samples: usize,
    /// How many samples have data but are left out, as too few neighbours have data for a triangle.
    pub stray_samples: usize,
}

impl Terrain {
    /// Makes a [`Mesh`] of the same triangles, ready for queries.
    pub fn mesh(&self) -> Result<Mesh, MeshError> {
        Mesh::new(&self.positions, &self.triangles)
    }
}

/// Why a height map gives no terrain.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TerrainError {
    /// The error is negative or not a number.
    #[error("the error must be a number from 0 up, not {0}")]
    BadError(f64),
    /// The cell is not positive, or makes the map too large or too small for a mesh.
    #[error(
        "the cell must be at least {MIN_DIAGONAL:e}, and keep the map within {MAX_COORDINATE:e}, not {0:e}"
    )]
    BadCell(f64),
    /// No cell was given, and the file's cannot be used.
    #[error(transparent)]
    UnknownCell(#[from] CellError),
    /// The height scale is zero or not a number.
    #[error("the height scale must be a number other than 0, not {0}")]
    BadHeightScale(f64),
    /// A height is infinite or out of range.
    #[error(
        "the height in column {column} of row {row} (from 0) is {value:e}; it must be within ±{MAX_COORDINATE:e}, or be marked as no data"
    )]
    #[non_exhaustive]
    BadHeight {
        /// The sample's column.
        column: usize,
        /// The sample's row, from the top.
        row: usize,
        /// The height, after scaling.
        value: f64,
    },
    /// The base is not below all of the ground.
    #[error("the base must lie below the lowest height, {lowest}, and not at {base}")]
    #[non_exhaustive]
    BadBase {
        /// The height that was asked for.
        base: f64,
        /// The lowest sample, after scaling.
        lowest: f64,
    },
    /// No three samples with data are corners of one cell.
    #[error(
        "there is no ground: it takes two rows and two columns, and three neighbours with data"
    )]
    NoGround,
    /// Rounding to `f32` alone could break the bound.
    #[error(
        "rounding to f32 could alone move the ground by {0:.1e}; allow more error, or keep f64 as OBJ does"
    )]
    TooFineForF32(f64),
    /// Rounding to `f32` could turn triangles over, whatever the error.
    #[error("the map has too many cells along one side for f32; keep f64 as OBJ does")]
    TooLongForF32,
}

/// Meshes a height map with no cracks, and within [`TerrainOptions::error`] of every sample.
///
/// The first column lies along x = 0 and the last row along y = 0, and heights go up z. A NaN is a
/// sample with no data, and makes a hole: the mesh covers each half of a cell whose three corners
/// have data. Time and memory grow with the number of samples.
///
/// ```
/// use hullwright::{Grid, TerrainOptions, terrain};
///
/// let valley = Grid::from_fn(101, 60, |column, _| (column as f64 - 30.0).abs())?;
/// let ground = terrain(&valley, &TerrainOptions::default().with_base(Some(-1.0)))?;
/// assert_eq!(ground.error, 0.0);
/// assert!(ground.ground_triangles < 10);
/// assert!((ground.mesh()?.volume() - 59.0 * 3000.0).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn terrain(heights: &Grid<f64>, options: &TerrainOptions) -> Result<Terrain, TerrainError> {
    let field = Field::new(heights.width(), scaled(heights, options)?);
    let (lowest, highest) = span(field.heights.iter().copied());
    let stored = |z: f64| if options.single_precision { f64::from(z as f32) } else { z };
    if let Some(base) = options.base
        && !(base >= -MAX_COORDINATE && stored(base) < stored(lowest))
    {
        return Err(TerrainError::BadBase { base, lowest });
    }
    let range = [options.base.filter(|_| options.single_precision).unwrap_or(lowest), highest];
    let allowance =
        allowance::allowance(&field, range, options.cell_sides(), options.single_precision);
    if options.single_precision && allowance > options.error {
        return Err(match allowance.is_finite() {
            true => TerrainError::TooFineForF32(allowance),
            false => TerrainError::TooLongForF32,
        });
    }
    let tolerance = options.error - allowance;
    let field =
        field.with_tolerance(if allowance > 0.0 { tolerance.next_down() } else { tolerance });

    let mut fans = Fans::new(bintree::triangulate(&field), field.heights.len());
    if options.thin {
        thin::thin(&field, &mut fans);
    }
    let border = if options.base.is_some() { fans.border() } else { Vec::new() };
    let triangles = fans.into_triangles();
    let errors = triangles.par_iter().map(|corners| field.error(corners.map(|at| field.place(at))));
    let measured = errors.reduce_with(f64::max).ok_or(TerrainError::NoGround)?;
    let error = if allowance > 0.0 { (measured + allowance).next_up() } else { measured };

    let ground_triangles = triangles.len();
    let (positions, triangles) = assemble(&field, triangles, &border, options);
    let missing_samples = field.heights.iter().filter(|height| height.is_nan()).count();
    Ok(Terrain {
        positions,
        triangles,
        ground_triangles,
        error: error.min(options.error),
        missing_samples,
        stray_samples: if missing_samples > 0 { stray_samples(&field) } else { 0 },
    })
}

/// Checks the options and the heights, and scales the heights.
fn scaled(heights: &Grid<f64>, options: &TerrainOptions) -> Result<Vec<f64>, TerrainError> {
    let &TerrainOptions { error, height_scale, .. } = options;
    let (width, side) = (heights.width(), heights.width().max(heights.height()));
    if !(0.0..f64::INFINITY).contains(&error) {
        return Err(TerrainError::BadError(error));
    }
    let is_usable = |cell: &f64| (MIN_DIAGONAL..=MAX_COORDINATE / side as f64).contains(cell);
    if let Some(cell) = options.cell_sides().into_iter().find(|cell| !is_usable(cell)) {
        return Err(TerrainError::BadCell(cell));
    }
    if !height_scale.is_normal() {
        return Err(TerrainError::BadHeightScale(height_scale));
    }
    if width.min(heights.height()) < 2 || heights.values().iter().all(|height| height.is_nan()) {
        return Err(TerrainError::NoGround);
    }
    // Adding zero turns -0 into 0.
    let scaled = heights.map(|height| height * height_scale + 0.0).into_values();
    let Some(at) = scaled.iter().position(|it| it.abs() > MAX_COORDINATE) else {
        return Ok(scaled);
    };
    Err(TerrainError::BadHeight { column: at % width, row: at / width, value: scaled[at] })
}

/// Numbers the vertices, and adds the walls and the underside if there is a base.
fn assemble(
    field: &Field,
    mut triangles: Vec<[Sample; 3]>,
    border: &[[Sample; 2]],
    options: &TerrainOptions,
) -> (Vec<Point>, Vec<[u32; 3]>) {
    // The point of the base under a sample is numbered after all the samples.
    let (count, cell) = (field.heights.len(), options.cell_sides());
    let under = |sample: Sample| sample + count as Sample;
    if !border.is_empty() {
        let wall = |&[a, b]: &[Sample; 2]| [[b, a, under(a)], [b, under(a), under(b)]];
        let underside = base::underside(field, border).into_iter();
        let underside = underside.map(|[a, b, c]| [a, c, b].map(under));
        triangles.extend(border.iter().flat_map(wall).chain(underside));
    }
    let (mut positions, mut numbers_from_1) = (Vec::new(), vec![0; 2 * count]);
    for triangle in &mut triangles {
        // Rows run down the map and y runs up, which turns every triangle over.
        triangle.swap(1, 2);
        for corner in triangle {
            let (at, number) = (*corner as usize, &mut numbers_from_1[*corner as usize]);
            if *number == 0 {
                let [column, row] = field.place((at % count) as Sample);
                let [x, y] =
                    [column as f64 * cell[0], (field.height as i64 - 1 - row) as f64 * cell[1]];
                let z = options.base.filter(|_| at >= count).unwrap_or_else(|| field.heights[at]);
                positions.push(Point::new(x, y, z));
                *number = positions.len() as u32;
            }
            *corner = *number - 1;
        }
    }
    (positions, triangles)
}

fn stray_samples(field: &Field) -> usize {
    let has_data = |place| field.contains(place) && !field.at(place).is_nan();
    let is_stray = |&[x, y]: &[i64; 2]| {
        let has_ground = |[dx, dy]: [i64; 2]| {
            let others = [[x + dx, y], [x, y + dy], [x + dx, y + dy]];
            others.into_iter().filter(|&place| has_data(place)).count() >= 2
        };
        has_data([x, y]) && ![[1, 1], [-1, 1], [1, -1], [-1, -1]].into_iter().any(has_ground)
    };
    (0..field.heights.len() as Sample).map(|sample| field.place(sample)).filter(is_stray).count()
}
