//! Exact signed distances on a grid.
//!
//! The grid is halved down to small bricks, and each half keeps only the faces that can be nearest somewhere in it.
//! The distance from a face is convex, so it lies above its tangent at the brick's middle. The distance from the face
//! that is nearest there lies below that from one of its points. A face goes if the one is above the other all over the brick.

use std::ops::Range;

use rayon::prelude::*;

use super::faces::Faces;
use super::flat::{FlatTriangles, least};
use super::model::{Form, PointModel, TooManyCrossings};
use crate::geom::{Bounds, BoxTree, Point, Pose, Vector};
use crate::options::setters;
use crate::workers::{cancellable, checkpoint};

/// A field may have this many values, which take 8 GiB.
const MOST_VALUES: usize = 1 << 30;
/// A brick has up to this many places along each side.
const BRICK: usize = 4;
const PLACES: usize = BRICK * BRICK * BRICK;
/// One task fills this many planes of the grid.
const SLAB: usize = 4 * BRICK;

/// The grid of a distance field.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FieldOptions {
    /// The number of values along the longest side.
    pub size: usize,
    /// The grid reaches this far past the model's box, as a share of that box's longest side.
    pub padding: f64,
    /// Values are clamped to within this distance of 0, which saves the work for all that are farther.
    pub band: f64,
}

setters!(FieldOptions { with_size => size: usize, with_padding => padding: f64, with_band => band: f64 });

impl Default for FieldOptions {
    fn default() -> Self {
        Self { size: 256, padding: 0.05, band: f64::INFINITY }
    }
}

/// Signed distances on a grid of cubes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DistanceField {
    /// The value at `origin + cell * (i, j, k)` is at `(i * counts[1] + j) * counts[2] + k`, as in a NumPy array.
    pub values: Vec<f64>,
    /// The number of values along each axis.
    pub counts: [usize; 3],
    /// The place of the first value.
    pub origin: Point,
    /// The distance between neighbouring values.
    pub cell: f64,
}

/// Why a field was not made.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// The size is under 2, or would give too many values.
    #[error("the size must be at least 2, and give at most {MOST_VALUES} values")]
    BadSize,
    /// The padding or the band is out of range.
    #[error("the padding must be from 0 to 100, and the band above 0")]
    BadReach,
    /// The model is one point, which gives a grid no size.
    #[error("the model is a single point")]
    NoExtent,
    /// The model's inner walls could not be found.
    #[error(transparent)]
    Crossings(#[from] TooManyCrossings),
}

#[derive(Clone, Copy)]
struct Grid {
    counts: [usize; 3],
    origin: Point,
    cell: f64,
}

type Brick = [Range<usize>; 3];

impl Grid {
    fn around(
        bounds: &Bounds,
        &FieldOptions { size, padding, band }: &FieldOptions,
    ) -> Result<Self, FieldError> {
        if !((0.0..=100.0).contains(&padding) && band > 0.0) {
            return Err(FieldError::BadReach);
        } else if bounds.min == bounds.max {
            return Err(FieldError::NoExtent);
        }
        let sides = bounds.size().add_scalar(2.0 * padding * bounds.size().max());
        let cell = sides.max() / (size as f64 - 1.0);
        let steps = sides.map(|side| (side / cell).ceil().min(size as f64 - 1.0));
        if size < 2 || steps.add_scalar(1.0).product() > MOST_VALUES as f64 {
            return Err(FieldError::BadSize);
        }
        Ok(Self {
            counts: steps.map(|it| it as usize + 1).into(),
            origin: bounds.centre() - steps * cell / 2.0,
            cell,
        })
    }

    fn at(&self, place: [usize; 3]) -> Point {
        self.origin + Vector::from(place.map(|it| it as f64)) * self.cell
    }
}

impl PointModel {
    /// The [signed distance](Self::signed_distance) at each place of a grid around the model, in its own frame. It is
    /// worked out on all cores, in little more memory than the values take.
    pub fn distance_field(&self, options: &FieldOptions) -> Result<DistanceField, FieldError> {
        let grid @ Grid { counts, origin, cell } = Grid::around(&self.bounds(), options)?;
        self.prepare_inside()?;
        let (mut values, plane, band) =
            (vec![0.0; counts.iter().product()], counts[1] * counts[2], options.band);
        let slabs = cancellable(values.par_chunks_mut(SLAB * plane).enumerate());
        if let Form::Mesh { faces, .. } = &*self.form {
            let (outer, inner) = (
                Bricks::new(faces, grid, band),
                self.skin().map(|skin| Bricks::new(skin, grid, band)),
            );
            let holes = BoxTree::new(faces.mesh.span_corners().map(Bounds::around));
            slabs.for_each(|(number, slab)| {
                outer.fill(SLAB * number, slab, |_, distance| distance);
                for (row, values) in
                    slab.chunks_mut(counts[2]).enumerate().filter(|_| !self.is_surface)
                {
                    sign_row(
                        self,
                        faces,
                        &holes,
                        &grid,
                        [SLAB * number + row / counts[1], row % counts[1]],
                        values,
                    );
                }
                if let Some(inner) = &inner {
                    inner.fill(SLAB * number, slab, |old, distance| {
                        if old.is_sign_negative() { -distance } else { old }
                    });
                }
                slab.iter_mut().for_each(|value| *value = value.clamp(-band, band));
            });
        } else {
            let own = self.at(Pose::identity());
            slabs.for_each(|(number, slab)| {
                for (at, value) in slab.iter_mut().enumerate() {
                    let place =
                        [SLAB * number + at / plane, at % plane / counts[2], at % counts[2]];
                    *value = own.signed_distance(&grid.at(place)).distance.clamp(-band, band);
                }
            });
        }
        Ok(DistanceField { values, counts, origin, cell })
    }
}

/// Gives the distances of one row their signs. Two neighbours are on one side if no face fits between them, and no hole is
/// there. So only a few need an exact test.
fn sign_row(
    model: &PointModel,
    faces: &Faces,
    holes: &BoxTree,
    grid: &Grid,
    [i, j]: [usize; 2],
    values: &mut [f64],
) {
    let rounding = 16.0 * faces.tree.rounding * faces.tree.unit;
    let meets_hole = |[from, to]: [usize; 2]| {
        let stretch = Bounds::around([grid.at([i, j, from]), grid.at([i, j, to])]).grown(rounding);
        holes.find(|bounds| bounds.overlaps(&stretch), |_| true).is_some()
    };
    let (has_holes, mut before) = (meets_hole([0, values.len()]), f64::NEG_INFINITY);
    let mut is_inside = false;
    for (k, value) in values.iter_mut().enumerate() {
        if before + *value <= grid.cell * (1.0 + 1e-9) + rounding
            || has_holes && meets_hole([k - 1, k])
        {
            is_inside = model.is_in_material(faces, &grid.at([i, j, k]), rounding / 1024.0);
        }
        (before, *value) = (
            if *value > rounding { *value } else { f64::NEG_INFINITY },
            if is_inside { -*value } else { *value },
        );
    }
}

/// The distances from some faces over a grid, all in the frame of their tree.
struct Bricks<'a> {
    faces: &'a Faces,
    flat: Vec<FlatTriangles<1>>,
    grid: Grid,
    /// A greater distance is given as this. It is at least a cell, which the signs need.
    band: f64,
}

/// One task's working memory.
struct Slab<'a, F> {
    first_plane: usize,
    values: &'a mut [f64],
    combine: F,
    /// The faces of each brick that is being halved, end to end.
    lists: Vec<u32>,
    offsets: Vec<Vector>,
}

impl<'a> Bricks<'a> {
    fn new(faces: &'a Faces, grid: Grid, band: f64) -> Self {
        let (tree, cell) = (&faces.tree, grid.cell / faces.tree.unit);
        let flat = (0..faces.count() as u32).map(|number| {
            FlatTriangles::new([faces.triangle(number).0.map(|p| tree.to_local(&p))])
        });
        Self {
            faces,
            flat: flat.collect(),
            grid: Grid { origin: tree.to_local(&grid.origin), cell, ..grid },
            band: (band / tree.unit).max(cell),
        }
    }

    /// Sets each of the values, which start at a plane, to what `combine` makes of it and its distance.
    fn fill(&self, first_plane: usize, values: &mut [f64], combine: impl Fn(f64, f64) -> f64) {
        let ([_, rows, columns], lists) =
            (self.grid.counts, Vec::from_iter(0..self.flat.len() as u32));
        let whole =
            [first_plane..first_plane + values.len() / (rows * columns), 0..rows, 0..columns];
        let (mut waiting, mut slab) = (
            vec![(whole, 0..lists.len())],
            Slab { first_plane, values, combine, lists, offsets: Vec::new() },
        );
        self.faces.engine.compiled(
            #[inline(always)]
            || {
                while let Some((brick, inherited)) = waiting.pop() {
                    let own = self.narrow(&brick, inherited, &mut slab);
                    let axis = (0..3).max_by_key(|&k| brick[k].len()).unwrap_or(0);
                    if brick[axis].len() <= BRICK {
                        self.measure(&brick, own, &mut slab);
                        continue;
                    }
                    checkpoint();
                    let (middle, mut halves) = (
                        brick[axis].start + brick[axis].len().div_ceil(2 * BRICK) * BRICK,
                        [brick.clone(), brick],
                    );
                    (halves[0][axis].start, halves[1][axis].end) = (middle, middle);
                    waiting.extend(halves.map(|half| (half, own.clone())));
                }
            },
        );
    }

    /// Lists those of the `inherited` faces that may be nearest somewhere in a brick, and gives their places in the lists.
    #[inline(always)]
    fn narrow<F>(
        &self,
        brick: &Brick,
        inherited: Range<usize>,
        Slab { lists, offsets, .. }: &mut Slab<F>,
    ) -> Range<usize> {
        let [low, high] =
            [brick.each_ref().map(|it| it.start), brick.each_ref().map(|it| it.end - 1)]
                .map(|it| self.grid.at(it));
        let (middle, half) = (nalgebra::center(&low, &high).into(), (high - low) / 2.0);
        let mut nearest = (f64::INFINITY, Vector::zeros());
        lists.truncate(inherited.end);
        offsets.clear();
        for &face in &lists[inherited.clone()] {
            let offset = self.flat[face as usize].offset(0, middle);
            nearest = if offset.norm_squared() < nearest.0 {
                (offset.norm_squared(), offset)
            } else {
                nearest
            };
            offsets.push(offset);
        }
        // The distance from a point at `nearest` is below (d² + s²) / 2s for any s, which is linear but for its square term.
        let (radius, rounding) = (half.norm(), self.faces.tree.rounding);
        let scale = nearest.0.sqrt().max(radius).max(rounding);
        let (level, slope) = (
            (nearest.0 + radius * radius + scale * scale) / (2.0 * scale) + rounding,
            nearest.1 / scale,
        );
        for (at, offset) in inherited.clone().zip(&*offsets) {
            let distance = offset.norm();
            let lead = (offset - slope * distance).abs().dot(&half);
            if distance * (distance - level) <= lead + rounding && distance - radius <= self.band {
                lists.push(lists[at]);
            }
        }
        inherited.end..lists.len()
    }

    #[inline(always)]
    fn measure<F: Fn(f64, f64) -> f64>(
        &self,
        [planes, rows, columns]: &Brick,
        own: Range<usize>,
        slab: &mut Slab<F>,
    ) {
        let (corner, mut places) =
            (self.grid.at([planes.start, rows.start, columns.start]), [[0.0; PLACES]; 3]);
        for (axis, stride) in [BRICK * BRICK, BRICK, 1].into_iter().enumerate() {
            for (at, place) in places[axis].iter_mut().enumerate() {
                *place = corner[axis] + (at / stride % BRICK) as f64 * self.grid.cell;
            }
        }
        let mut distances = [self.band * self.band; PLACES];
        for &face in &slab.lists[own] {
            let flat = self.flat[face as usize].clone();
            for at in 0..PLACES {
                distances[at] = least(
                    distances[at],
                    flat.distance_sq(0, [places[0][at], places[1][at], places[2][at]]),
                );
            }
        }
        distances.iter_mut().for_each(|it| *it = it.sqrt() * self.faces.tree.unit);
        for (plane, distances) in planes.clone().zip(distances.chunks(BRICK * BRICK)) {
            for (row, distances) in rows.clone().zip(distances.chunks(BRICK)) {
                let first =
                    ((plane - slab.first_plane) * self.grid.counts[1] + row) * self.grid.counts[2];
                for (value, &distance) in
                    slab.values[first..][columns.clone()].iter_mut().zip(distances)
                {
                    *value = (slab.combine)(*value, distance);
                }
            }
        }
    }
}
