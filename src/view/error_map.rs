//! Approximate hulls, cut finely enough to be coloured by their distance from the solid.

use rayon::prelude::*;

use crate::cover::{Approximation, SwellGauge};
use crate::geom::{ConvexSolid, Point, Triangle, span, triangle};
use crate::mesh::Mesh;
use crate::patches::Parts;

/// A triangle with a side longer than this share of the diagonal is always cut.
const COARSEST: f64 = 0.06;
/// A triangle with no side longer than this share of the diagonal is never cut.
const FINEST: f64 = 0.008;
/// Any other triangle is cut while its distance varies by more than this share of the greatest.
const STEP: f64 = 0.12;

pub(super) struct ErrorMap {
    /// The hulls, cut finely.
    pub parts: Parts<'static>,
    /// Each triangle's distance from the solid, scaled so that the greatest error is 255.
    pub heat: Vec<u8>,
    /// Each hull's own proven error.
    pub errors: Vec<f64>,
    /// The farthest point from the solid that was met, and its hull.
    pub worst: Option<(Point, usize)>,
}

/// `most` is the error that gets the greatest heat.
pub(super) fn error_map(mesh: &Mesh, found: &Approximation, most: f64, surface: bool) -> ErrorMap {
    let gauge = SwellGauge::new(mesh, surface);
    let heat = |p: &Point| gauge.at(p) / most;
    let cut = |hull: &ConvexSolid| {
        let (mut waiting, mut done): (Vec<Triangle>, _) = (hull.faces().collect(), Vec::new());
        while let Some(corners) = waiting.pop() {
            let size = triangle::longest_edge(&corners) / mesh.diagonal();
            let middle = heat(&triangle::centroid(&corners));
            let (low, high) = span(corners.iter().map(heat).chain([middle]));
            if size > COARSEST || (size > FINEST && high - low > STEP) {
                waiting.extend(triangle::halves(&corners));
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
    let swells: Vec<_> =
        found.hulls.par_iter().map(|hull| gauge.of_hull(&hull.positions)).collect();
    let farthest = swells.iter().zip(0..).filter_map(|(&(_, point), hull)| Some((point?, hull)));
    ErrorMap {
        parts: Parts::of_cells(&cells),
        heat: heats.concat(),
        errors: swells.iter().map(|(bound, _)| bound.min(found.error)).collect(),
        worst: farthest.max_by(|a, b| gauge.at(&a.0).total_cmp(&gauge.at(&b.0))),
    }
}
