//! A proven bound on how far any point of some spheres is from a body.

use super::layout::inscribed;
use super::sphere::Sphere;
use crate::cover::body::Body;
use crate::cover::gap::NEGLIGIBLE;
use crate::geom::heap::MinHeap;
use crate::geom::{Point, Vector};
use crate::workers::checkpoint;

/// The bound is good enough within this share of a distance that was met.
const PRECISION: f64 = 0.01;
/// The bound is left as it is after this many cuts.
const MOST_CUTS: usize = 200_000;

/// Each sphere starts as one cube, and the cube with the highest bound is cut into eight. No point is farther from
/// the body than another is, plus their distance. So a cube's bound is never above that of its sphere's own centre.
pub(super) fn greatest(body: &Body, spheres: &[Sphere]) -> f64 {
    let (mut cubes, mut met) = (MinHeap::<u32, (Point, f64)>::default(), 0.0f64);
    for (number, sphere) in spheres.iter().enumerate() {
        let (inner, outward) = inscribed(body, sphere.centre);
        met = met.max(-inscribed(body, sphere.centre + outward * sphere.radius).0.radius);
        cubes.push(inner.radius - sphere.radius, number as u32, (sphere.centre, sphere.radius));
    }
    for cuts in 0.. {
        checkpoint();
        let Some((key, number, (middle, half))) = cubes.pop() else { break };
        if -key <= met * (1.0 + PRECISION) + NEGLIGIBLE || cuts == MOST_CUTS {
            return met.max(-key);
        }
        let (sphere, reach) = (spheres[number as usize], half / 2.0 * 3f64.sqrt());
        for octant in 0..8 {
            let middle = middle + Vector::from_fn(|k, _| half * (f64::from(octant >> k & 1) - 0.5));
            let height = sphere.height(&middle);
            if height <= reach {
                // The sphere's nearest point to the middle is no farther than the middle from any other of its points.
                let probe = if height > 0.0 {
                    middle + (sphere.centre - middle).normalize() * height
                } else {
                    middle
                };
                let distance = -inscribed(body, probe).0.radius;
                met = met.max(distance);
                cubes.push(key.max(-(distance + reach)), number, (middle, half / 2.0));
            }
        }
    }
    met
}
