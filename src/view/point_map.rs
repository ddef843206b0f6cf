//! Points as specks, to be coloured by their signed distance from a mesh.

use rayon::prelude::*;

use crate::geom::{ConvexSolid, Point, Vector};
use crate::patches::Parts;
use crate::points::{Deviation, PointModel};

/// A page shows at most this many points, which are spread evenly through their file, and the two extremes.
const MOST_SHOWN: usize = 60_000;
/// The corners of a speck, which is a tetrahedron.
const SPECK: [[f64; 3]; 4] =
    [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];

pub(super) struct PointMap {
    pub parts: Parts<'static>,
    /// The distance of each speck's faces, from minus the greatest at 0 to the greatest at 255.
    pub heat: Vec<u8>,
    pub deviation: Deviation,
    /// The point that is farthest either way, and its distance.
    pub worst: (Point, f64),
}

/// There must be a point.
pub(super) fn point_map(model: &PointModel, points: &[Point]) -> PointMap {
    let (distances, mut deviation): (Vec<f64>, _) = (
        points.par_iter().map(|p| model.signed_distance(p).distance).collect(),
        Deviation::default(),
    );
    distances.iter().for_each(|&distance| deviation.add(distance));
    let [low, high] = deviation.extremes;
    let (most, worst) = if -low.0 > high.0 { (-low.0, low.1) } else { high };
    let shown = Vec::from_iter(
        (0..points.len()).step_by(points.len().div_ceil(MOST_SHOWN)).chain([low.1, high.1]),
    );
    // Specks of this size about fill a surface.
    let size = model.bounds().diagonal() * (0.5 / (shown.len() as f64).sqrt()).min(0.005);
    let positions = shown
        .iter()
        .flat_map(|&at| SPECK.map(|corner| points[at] + Vector::from(corner) * size))
        .collect();
    let faces = |speck: u32| {
        [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]].map(|face| face.map(|k| 4 * speck + k))
    };
    let specks = ConvexSolid {
        positions,
        triangles: (0..shown.len() as u32).flat_map(faces).collect(),
        volume: 0.0,
        neighbours: Vec::new(),
    };
    let heat = shown
        .iter()
        .flat_map(|&at| [(127.5 + 127.5 * distances[at] / most.max(f64::MIN_POSITIVE)) as u8; 4])
        .collect();
    PointMap { parts: Parts::of_cells(&[specks]), heat, deviation, worst: (points[worst], most) }
}
