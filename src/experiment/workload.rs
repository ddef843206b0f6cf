//! Seeded poses of one model around another.

use nalgebra::UnitQuaternion;

use crate::geom::{Pose, Vector};
use crate::model::Model;
use crate::query::{Query, QueryOptions};
use crate::random::Random;
use crate::suggest::names;

/// The most steps that `approach` takes. Each step moves by the whole of the remaining excess gap.
const APPROACH_STEPS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Workload {
    /// Random orientations, with the bounding spheres apart.
    Far,
    /// Random orientations, with a gap of 0.1% to 3% of the two radii.
    Near,
    /// Random orientations, with the bounding spheres overlapping.
    Mixed,
    /// Smooth motion close to contact.
    Path,
}

names!(Workload, "workload", { Far => "far", Near => "near", Mixed => "mixed", Path => "path" });

impl Workload {
    /// Generates `count` poses of `b`, while `a` stays where it is.
    pub fn poses(self, a: &Model, b: &Model, count: usize, seed: u64) -> Vec<Pose> {
        let radii = a.tree.radius + a.shape.margin() + b.tree.radius + b.shape.margin();
        let mut sampler = PoseSampler {
            a,
            b,
            radii,
            query: Query::with_options(&QueryOptions { surface: true, ..Default::default() }),
        };
        let random = &mut Random::new(Random::derive_seed(seed, self as u64));
        let mut scattered = |sampler: &mut PoseSampler| {
            let (turn, direction) = (random.rotation(), random.direction());
            let apart = match self {
                Self::Far => radii * random.between(1.05, 2.0),
                Self::Mixed => radii * random.between(0.0, 0.8),
                _ => {
                    sampler.approach(turn, &direction, radii * 0.001 * 30f64.powf(random.uniform()))
                }
            };
            sampler.place(turn, direction * apart)
        };
        match self {
            Self::Path => sampler.orbit_path(count, random),
            _ => (0..count).map(|_| scattered(&mut sampler)).collect(),
        }
    }
}

struct PoseSampler<'a> {
    a: &'a Model,
    b: &'a Model,
    radii: f64,
    query: Query,
}

impl PoseSampler<'_> {
    /// The pose that turns B about its centre, and puts that centre at `offset` from A's.
    fn place(&self, turn: UnitQuaternion<f64>, offset: Vector) -> Pose {
        Pose::from_parts((self.a.tree.centre + offset - turn * self.b.tree.centre).into(), turn)
    }

    fn gap(&mut self, turn: UnitQuaternion<f64>, offset: Vector) -> f64 {
        self.query.distance(self.a, self.b.at_unchecked(self.place(turn, offset))).distance
    }

    /// The distance between the centres, along `direction`, at which the gap first closes to `wanted`.
    fn approach(&mut self, turn: UnitQuaternion<f64>, direction: &Vector, wanted: f64) -> f64 {
        let mut apart = self.radii + wanted;
        for _ in 0..APPROACH_STEPS {
            let spare = self.gap(turn, direction * apart) - wanted;
            if spare < 0.01 * wanted || apart < 0.0 {
                break;
            }
            apart -= spare;
        }
        apart
    }

    /// B spins and orbits slowly, and steers toward a gap of 1% of the radii.
    fn orbit_path(&mut self, count: usize, random: &mut Random) -> Vec<Pose> {
        let (mut turn, mut direction, wanted) =
            (random.rotation(), random.direction(), 0.01 * self.radii);
        let spin = UnitQuaternion::new(random.direction() * 0.01);
        let orbit = UnitQuaternion::new(crate::geom::tangents(&direction)[0] * 0.006);
        let mut apart = self.approach(turn, &direction, wanted);
        let step = |_| {
            (turn, direction) = (UnitQuaternion::new_normalize(*(spin * turn)), orbit * direction);
            apart += (wanted - self.gap(turn, direction * apart)).max(-wanted);
            self.place(turn, direction * apart)
        };
        (0..count).map(step).collect()
    }
}
