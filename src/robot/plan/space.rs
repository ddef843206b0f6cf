//! The joint values that a planner may use, and the distances between them.

use std::f64::consts::PI;

use crate::random::Random;
use crate::robot::{Quantity, Robot};

pub(super) struct JointSpace<'a> {
    robot: &'a Robot,
    /// The range from which each value is drawn.
    ranges: Vec<[f64; 2]>,
    /// The place of each quaternion's first value.
    quaternions: Vec<usize>,
}

impl<'a> JointSpace<'a> {
    /// An angle with no limits may go half a turn past either of the `ends`. A length with none may go as far past
    /// them as they are apart, and the robot's own size more.
    pub fn new(robot: &'a Robot, ends: [&[f64]; 2]) -> Self {
        let (variables, shapes) =
            (robot.variables(), robot.carried.iter().map(|&id| &robot.shape(id).envelope));
        let offsets =
            robot.kinematics.motions.iter().map(|motion| motion.origin.translation.vector.norm());
        let size = 2.0 * shapes.map(|it| it.centre.coords.norm() + it.radius).fold(0.0, f64::max)
            + offsets.sum::<f64>();
        let lengths = (0..variables.len()).filter(|&k| variables[k].quantity == Quantity::Length);
        let apart = lengths.map(|k| (ends[0][k] - ends[1][k]).powi(2)).sum::<f64>().sqrt();
        let range = |k: usize| {
            let beyond = if variables[k].quantity == Quantity::Length { apart + size } else { PI };
            variables[k].limits.unwrap_or([
                ends[0][k].min(ends[1][k]) - beyond,
                ends[0][k].max(ends[1][k]) + beyond,
            ])
        };
        let of_quaternions =
            (0..variables.len()).filter(|&k| variables[k].quantity == Quantity::Quaternion);
        Self {
            robot,
            ranges: (0..variables.len()).map(range).collect(),
            quaternions: of_quaternions.step_by(4).collect(),
        }
    }

    pub fn width(&self) -> usize {
        self.ranges.len()
    }

    /// The distance between two opposite corners.
    pub fn diagonal(&self) -> f64 {
        let sides = self.ranges.iter().zip(self.robot.variables());
        let plain = sides.filter(|(_, it)| it.quantity != Quantity::Quaternion);
        (plain.map(|([low, high], _)| (high - low).powi(2)).sum::<f64>()
            + PI * PI * self.quaternions.len() as f64)
            .sqrt()
    }

    pub fn draw(&self, random: &mut Random, values: &mut Vec<f64>) {
        values.clear();
        values.extend(self.ranges.iter().map(|&[low, high]| random.between(low, high)));
        for &first in &self.quaternions {
            values[first..][..4].copy_from_slice(random.rotation().coords.as_slice());
        }
    }

    /// The square of the distance between two sets of values. A quaternion counts by its angle of turn.
    #[inline]
    pub fn distance_sq(&self, a: &[f64], b: &[f64]) -> f64 {
        let between =
            |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
        let (mut sum, mut done) = (0.0, 0);
        for &first in &self.quaternions {
            let [p, q] = [a, b].map(|values| {
                nalgebra::Vector4::from_column_slice(&values[first..][..4]).normalize()
            });
            sum += between(&a[done..first], &b[done..first])
                + (2.0 * p.dot(&q).abs().min(1.0).acos()).powi(2);
            done = first + 4;
        }
        sum + between(&a[done..], &b[done..])
    }

    pub fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        self.distance_sq(a, b).sqrt()
    }

    pub fn between(&self, from: &[f64], to: &[f64], fraction: f64) -> Vec<f64> {
        let mut values = Vec::with_capacity(from.len());
        self.robot.kinematics.interpolate([from, to], fraction, &mut values);
        values
    }
}
