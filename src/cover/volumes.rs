//! How much the hulls add to a solid, and the solid's own mass properties.

use rayon::prelude::*;

use super::body::Body;
use crate::geom::{BoxTree, ConvexSolid, MassProperties, Point, Polyhedron, even_sample};

/// This many evenly spread samples give a volume to within a few thousandths of the hulls' own.
const SAMPLES: usize = 16_384;
/// A mesh with thin walls, whose solid has under this share of its hulls' volume, weighs what they do.
const LEAST_FILL: f64 = 0.01;

pub(super) struct Volumes {
    pub solid: f64,
    pub added: f64,
    pub mass: MassProperties,
}

struct VolumeSample {
    point: Point,
    volume: f64,
    is_shared: bool,
}

impl Volumes {
    /// `hulls` are in the world's frame, and cover the body.
    pub fn of(body: &Body, hulls: &[ConvexSolid]) -> Self {
        let (samples, mesh) = (samples(hulls), &body.mesh);
        let points = samples.iter().map(|sample| (sample.point, sample.volume));
        let union = MassProperties::of_samples(points, &mesh.bounds().centre());
        let solid = (body.has_inside && !mesh.solid().is_empty()).then(|| mesh.mass_properties());
        let is_sheet = |solid: &MassProperties| {
            mesh.solid().has_surfaces() && solid.volume < LEAST_FILL * union.volume
        };
        let is_outside = |sample: &&VolumeSample| !body.contains(&body.to_local(&sample.point));
        let outside: Vec<_> = samples.par_iter().filter(is_outside).collect();
        Self {
            solid: solid.map_or(0.0, |solid| solid.volume),
            added: outside.iter().fold(0.0, |sum, sample| sum + sample.volume),
            mass: solid.filter(|solid| !is_sheet(solid)).unwrap_or(union),
        }
    }
}

/// The mass properties of the union of `hulls`, unless no two were found to overlap.
pub(super) fn mass_of_union(hulls: &[ConvexSolid]) -> Option<MassProperties> {
    let samples = samples(hulls);
    let points = samples.iter().map(|sample| (sample.point, sample.volume));
    let is_shared = samples.iter().any(|sample| sample.is_shared);
    is_shared.then(|| MassProperties::of_samples(points, &hulls[0].positions[0]))
}

/// Samples of the hulls' union. Each stands for its share of a hull, divided among the hulls that hold it.
fn samples(hulls: &[ConvexSolid]) -> Vec<VolumeSample> {
    let (mut cones, mut total) = (Vec::new(), 0.0);
    for (number, hull) in hulls.iter().enumerate() {
        for face @ [a, b, c] in hull.faces() {
            total += MassProperties::volume_of([face], &hull.positions[0]).abs();
            cones.push((total, number, [hull.positions[0], a, b, c]));
        }
    }
    let solids: Vec<Polyhedron> =
        hulls.iter().map(|hull| Polyhedron::around(&hull.positions)).collect();
    let boxes = BoxTree::new(hulls.iter().map(ConvexSolid::bounds));
    let sample = |k: usize| {
        let volume = total / SAMPLES as f64;
        let place = cones.partition_point(|cone| cone.0 < (k as f64 + 0.5) * volume);
        let (_, own, [apex, a, b, c]) = cones[place.min(cones.len() - 1)];
        let [u, v, w] = even_sample(k);
        let point = apex + ((a - apex) + ((b - a) + (c - b) * w) * v.sqrt()) * u.cbrt();
        let mut holders = 1.0;
        boxes.for_each(
            |bounds| bounds.holds(&point),
            |other| {
                holders += f64::from(other as usize != own && solids[other as usize].holds(&point))
            },
        );
        VolumeSample { point, volume: volume / holders, is_shared: holders > 1.0 }
    };
    (0..SAMPLES).into_par_iter().map(sample).collect()
}
