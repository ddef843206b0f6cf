//! Approximate hulls, cut finely enough to be coloured by their distance from the solid.

use rayon::prelude::*;

use crate::cover::{Approximation, swell_at};
use crate::geom::{ConvexSolid, Point, Triangle, span, triangle};
use crate::mesh::Mesh;
use crate::patches::Parts;

/// A triangle with a side longer than this share of the diagonal is always cut.
const COARSEST: f64 = 0.06;
/// A triangle with no side longer than this share of the diagonal is never cut.
const FINEST: f64 = 0.008;
/// Any other triangle is cut while its distance varies by more than this share of the greatest.
const STEP: f64 = 0.12;

/// Cuts the hulls, and gives each triangle's distance from the solid, scaled so that `most` is 255.
pub(super) fn error_map(
    mesh: &Mesh,
    found: &Approximation,
    most: f64,
    surface: bool,
) -> (Parts<'static>, Vec<u8>) {
    let swell = swell_at(mesh, surface);
    let heat = |p: &Point| swell(p) / most;
    let cut = |hull: &ConvexSolid| {
        let (mut waiting, mut done): (Vec<Triangle>, _) = (hull.faces().collect(), Vec::new());
        while let Some(mut corners) = waiting.pop() {
            let size = triangle::longest_edge(&corners) / mesh.diagonal();
            let middle = heat(&triangle::centroid(&corners));
            let (low, high) = span(corners.iter().map(heat).chain([middle]));
            if size > COARSEST || (size > FINEST && high - low > STEP) {
                let side = |k: usize| (corners[(k + 1) % 3] - corners[k]).norm_squared();
                let longest = (0..3).max_by(|&i, &j| side(i).total_cmp(&side(j))).unwrap_or(0);
                corners.rotate_left(longest);
                let ([a, b, c], half) = (corners, nalgebra::center(&corners[0], &corners[1]));
                waiting.extend([[a, half, c], [half, b, c]]);
            } else {
                done.push((corners, (255.0 * middle) as u8));
            }
        }
        let (faces, heats): (Vec<Triangle>, Vec<u8>) = done.into_iter().unzip();
        let triangles =
            (0..faces.len() as u32).map(|face| [0, 1, 2].map(|k| 3 * face + k)).collect();
        (ConvexSolid { positions: faces.concat(), triangles, ..hull.clone() }, heats)
    };
    let (cells, heats): (Vec<ConvexSolid>, Vec<Vec<u8>>) = found.hulls.par_iter().map(cut).unzip();
    (Parts::of_cells(&cells), heats.concat())
}
