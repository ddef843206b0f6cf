//! Bounds on how fast a shape's points move, and on how far they stray from a straight line.

use crate::geom::{Point, Vector};
use crate::robot::kinematics::{BASE, Kinematics};
use crate::robot::motion::Sweep;

/// Bounds for the points of a ball, in the frame of some motion above it. The whole move takes a time of 1.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::robot) struct Travel {
    pub speed: f64,
    pub acceleration: f64,
    /// The sum of the joints' rates of turn.
    pub turning: f64,
}

impl Travel {
    /// Goes up the chain from `frame`, through the motions that are at least this deep, with a ball that holds the
    /// first wherever the joints below can put it. A turn moves no point faster than that ball's far side, and it
    /// also turns each velocity that comes from below.
    pub fn of(
        kinematics: &Kinematics,
        sweeps: &[Sweep],
        (frame, depth): (usize, usize),
        (mut centre, mut radius): (Point, f64),
    ) -> Self {
        let mut travel = Self::default();
        for (frame, _) in kinematics.chain(frame).take_while(|(_, motion)| motion.depth >= depth) {
            let Sweep { is_turn, axis, extent, middle } = &sweeps[frame - BASE - 1];
            let change = extent.abs();
            if *is_turn {
                let on_axis: Vector = axis * axis.dot(&centre.coords);
                let arm = (centre.coords - on_axis).norm();
                let speed = change * (arm + radius);
                travel.acceleration += change * (speed + 2.0 * travel.speed);
                (travel.speed, travel.turning) = (travel.speed + speed, travel.turning + change);
                // The arc of its centre lies within half its length of its middle, and within `arm` of the axis.
                if change > 2.0 {
                    centre = on_axis.into();
                }
                radius += arm * if change > 2.0 { 1.0 } else { change / 2.0 };
            } else {
                (travel.speed, radius) = (travel.speed + change, radius + change / 2.0);
            }
            centre = middle.apply(&centre);
        }
        travel
    }

    /// The acceleration of this shape's points as an `other` shape sees them. Both travels are in the frame that
    /// carries the two, and no two of their points are ever farther apart than `span`.
    pub fn acceleration_from(&self, other: &Self, span: f64) -> f64 {
        self.acceleration + 2.0 * other.turning * (self.speed + other.speed + other.turning * span)
    }
}
