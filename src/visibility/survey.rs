//! How much more a potentially visible set keeps than can be seen.

use rayon::prelude::*;

use super::VisibleSets;
use crate::geom::Point;
use crate::model::Model;
use crate::query::Query;
use crate::random::Random;
use crate::solid::{Bsp, Location};

/// Each eye casts this many rays in random directions, to find any face that its set has left out.
const FREE_RAYS: usize = 1024;
/// Free rays seldom meet a small, far face, so this many more are aimed at each that is kept.
const AIMED_RAYS: usize = 4;
/// The search for an empty point ends after this many tries, because a solid may fill its box.
const TRIES_FOR_AN_EYE: usize = 1000;

/// What the sets keep from some eyes, beside what rays from there meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    /// The number of eyes. With none, the means are NaN.
    pub eyes: usize,
    /// The mean number of faces that an eye keeps.
    pub kept: f64,
    /// The mean number of faces that an eye's rays meet. The rays miss some faces that can be seen.
    pub seen: f64,
    /// How many faces a ray met though they were not kept, over all eyes.
    pub missed: usize,
}

impl Survey {
    /// How many times more faces are kept than are seen.
    pub fn excess(&self) -> f64 {
        self.kept / self.seen
    }
}

impl Bsp {
    /// Up to `count` points, spread evenly over the empty space in the mesh's box. There are fewer
    /// only if hardly any of it is empty.
    pub fn random_eyes(&self, count: usize, seed: u64) -> Vec<Point> {
        let (bounds, mut random) = (self.mesh().bounds(), Random::new(seed));
        let mut point = || bounds.centre() + random.in_cube().component_mul(&bounds.size()) / 2.0;
        let mut eye = || {
            let mut tried = std::iter::repeat_with(&mut point).take(TRIES_FOR_AN_EYE);
            tried.find(|eye| self.classify(eye) == Location::Outside)
        };
        (0..count).map_while(|_| eye()).collect()
    }
}

impl VisibleSets<'_> {
    /// Casts rays from each eye at the mesh itself, with no help from the tree: 1,024 in random
    /// directions, and four at random points of each face that is kept.
    pub fn survey(&self, eyes: &[Point], seed: u64) -> Survey {
        let (mesh, model) = (self.tree.mesh(), Model::new(self.tree.mesh()));
        let look = |(number, eye): (usize, &Point)| {
            let mut random = Random::new(Random::derive_seed(seed, number as u64));
            let mut kept = self.faces_seen_from(eye);
            kept.sort();
            let mut rays: Vec<_> = (0..FREE_RAYS).map(|_| random.direction()).collect();
            for [a, b, c] in kept.iter().flat_map(|&face| [mesh.corners(face); AIMED_RAYS]) {
                let (out, across) = (random.uniform().sqrt(), random.uniform());
                rays.push(a - eye + (b - a + (c - b) * across) * out);
            }
            let mut query = Query::new();
            let hits = rays.iter().filter_map(|ray| query.cast_ray(&model, eye, ray));
            let mut seen: Vec<_> = hits.map(|hit| hit.face).collect();
            seen.sort();
            seen.dedup();
            let missed = seen.iter().filter(|face| kept.binary_search(face).is_err()).count();
            [kept.len(), seen.len(), missed]
        };
        let counts: Vec<[usize; 3]> = eyes.par_iter().enumerate().map(look).collect();
        let [kept, seen, missed] = [0, 1, 2].map(|k| counts.iter().map(|eye| eye[k]).sum());
        let mean = |sum: usize| sum as f64 / eyes.len() as f64;
        Survey { eyes: eyes.len(), kept: mean(kept), seen: mean(seen), missed }
    }
}
