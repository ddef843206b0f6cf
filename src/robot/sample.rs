//! How often each pair collides in random configurations.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use rayon::prelude::*;

use super::motion::{Motion, Movement};
use super::{BadJoints, JointVariable, Quantity, Robot, RobotQuery};
use crate::query::QueryOptions;
use crate::random::Random;
use crate::workers::cancellable;

/// A pair that collides in this share of a sample leaves hardly a pose free. It is MoveIt's figure.
const NEARLY_ALWAYS: f64 = 0.95;

/// What a sample says of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PairClass {
    /// The pair collided in at least 95% of the configurations.
    Always,
    /// The pair collided less often, but it does collide with the robot at rest: with each joint at
    /// 0, or in the middle of limits that leave 0 out.
    AtRest,
    /// The pair collided in none of the configurations.
    Never,
    /// The pair must be tested: it collided in some configurations, or no sample covers the joints
    /// between its links.
    Sometimes,
}

/// Counts from a sample. A pair that never collided in it may still be able to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairSample {
    /// How many configurations were drawn.
    pub configurations: usize,
    /// The seed that they were drawn from.
    pub seed: u64,
    /// The number of configurations in which each of the robot's [pairs](Robot::pairs) collided.
    pub collisions: Vec<usize>,
    /// The class of each of those pairs.
    pub classes: Vec<PairClass>,
}

impl PairSample {
    /// How many configurations the command line and Python draw by default.
    pub const DEFAULT_SIZE: u32 = 10_000;
}

impl Robot {
    /// Joint values that are uniform within their limits. With no limits, an angle takes a whole
    /// turn, a quaternion any rotation, and a length stays at rest.
    pub fn random_values(&self, random: &mut Random) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.variables().len());
        while let Some(JointVariable { quantity, limits, neutral, .. }) =
            self.variables().get(values.len())
        {
            let [low, high] = match quantity {
                Quantity::Length => limits.unwrap_or([*neutral; 2]),
                Quantity::Angle => limits.unwrap_or([-PI, PI]),
                Quantity::Quaternion => {
                    values.extend(random_rotation(random));
                    continue;
                }
            };
            values.push(random.between(low, high));
        }
        values
    }

    /// Tests every pair in this many [random](Self::random_values) configurations, on all cores.
    pub fn sample_pairs(
        &self,
        configurations: usize,
        seed: u64,
        options: &QueryOptions,
    ) -> Result<PairSample, BadJoints> {
        let places: HashMap<[usize; 2], usize> = self.pairs().iter().copied().zip(0..).collect();
        if places.is_empty() {
            return Ok(PairSample { configurations, seed, collisions: vec![], classes: vec![] });
        }
        let none = || vec![0; self.pairs().len()];
        let count = |(mut query, mut counts): (RobotQuery, Vec<usize>), draw: usize| {
            let values =
                self.random_values(&mut Random::new(Random::derive_seed(seed, draw as u64)));
            query.collisions(self, &values)?.iter().for_each(|pair| counts[places[pair]] += 1);
            Ok((query, counts))
        };
        let collisions = cancellable((0..configurations).into_par_iter())
            .try_fold(|| (RobotQuery::with_options(options), none()), count)
            .map(|counted| counted.map(|(_, counts)| counts))
            .try_reduce(none, |a, b| Ok(a.iter().zip(b).map(|(a, b)| a + b).collect()))?;
        let mut query = RobotQuery::with_options(options);
        let at_rest = query.collisions(self, &self.rest_values())?;
        let class = |(pair, &count): (&[usize; 2], &usize)| match count {
            _ if configurations == 0 || !self.sample_covers(*pair) => PairClass::Sometimes,
            _ if count as f64 >= NEARLY_ALWAYS * configurations as f64 => PairClass::Always,
            _ if at_rest.contains(pair) => PairClass::AtRest,
            0 => PairClass::Never,
            _ => PairClass::Sometimes,
        };
        let classes = self.pairs().iter().zip(&collisions).map(class).collect();
        Ok(PairSample { configurations, seed, collisions, classes })
    }

    fn rest_values(&self) -> Vec<f64> {
        let rest = |variable: &JointVariable| match variable.limits {
            Some([low, high]) if !(low..=high).contains(&variable.neutral) => (low + high) / 2.0,
            _ => variable.neutral,
        };
        self.variables().iter().map(rest).collect()
    }

    /// Whether random values reach all that the joints between two links can do. They do not for a
    /// slide with no limits, or for a mimic that is geared to a joint with no limits.
    fn sample_covers(&self, pair: [usize; 2]) -> bool {
        let (kinematics, frames) = (&self.kinematics, self.frames_of(pair));
        let shared = kinematics.shared_depth(frames);
        let is_covered = |motion: &Motion| {
            let JointVariable { quantity, limits, .. } = &kinematics.variables[motion.variable];
            let repeats = *quantity != Quantity::Length
                && !matches!(motion.movement, Movement::Slide(_))
                && motion.multiplier.fract() == 0.0;
            limits.is_some() || repeats
        };
        let mut motions = frames.into_iter().flat_map(|frame| kinematics.chain(frame));
        motions.all(|(_, motion)| motion.depth < shared || is_covered(motion))
    }
}

/// A unit quaternion that is uniform over all rotations, after Shoemake.
fn random_rotation(random: &mut Random) -> [f64; 4] {
    let share = random.uniform();
    let [[x, y], [z, w]] = [share, 1.0 - share].map(|part| {
        let (sin, cos) = (TAU * random.uniform()).sin_cos();
        [sin, cos].map(|it| it * part.sqrt())
    });
    [x, y, z, w]
}
