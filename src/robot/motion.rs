//! The slides and rotations that joints are made of.
//!
//! A planar joint is two slides and a turn, and a floating joint is three slides and a ball. So
//! placing, gradients and the proof of a path know only these three movements.

use nalgebra::{Quaternion, UnitQuaternion, Vector4};

use super::description::{Joint, JointKind, RobotError};
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Point, Pose, Rigid, Vector};
use crate::query::unit_direction;

/// One slide or rotation. Its axis is of unit length.
#[derive(Clone, Copy, Debug)]
pub(super) enum Movement {
    Slide(Vector),
    Turn(Vector),
    /// Any rotation. It takes four values: a quaternion's x, y, z and w.
    Ball,
}

impl Movement {
    /// What a joint does from its parent to its child, in the order of its values.
    pub fn all_of(joint: &Joint) -> Result<Vec<Self>, RobotError> {
        let axis = || {
            unit_direction(&Point::origin(), &joint.axis)
                .ok_or_else(|| RobotError::of_joint(joint, "needs an axis that is not zero"))
        };
        let slide_along = |k| Self::Slide(Vector::ith(k, 1.0));
        Ok(match joint.kind {
            JointKind::Fixed => Vec::new(),
            JointKind::Revolute | JointKind::Continuous => vec![Self::Turn(axis()?)],
            JointKind::Prismatic => vec![Self::Slide(axis()?)],
            JointKind::Planar => {
                let normal = axis()?;
                let next = Vector::ith((normal.iamax() + 1) % 3, 1.0);
                let first = (next - normal * normal.dot(&next)).normalize();
                vec![Self::Slide(first), Self::Slide(normal.cross(&first)), Self::Turn(normal)]
            }
            JointKind::Floating => vec![slide_along(0), slide_along(1), slide_along(2), Self::Ball],
            JointKind::Spherical => vec![Self::Ball],
        })
    }
}

/// A movement between two frames, and the joint value that drives it.
#[derive(Clone, Debug)]
pub(super) struct Motion {
    pub parent: usize,
    /// How many motions lie above it.
    pub depth: usize,
    pub origin: Pose,
    pub movement: Movement,
    /// The place among the joint values of the one that drives it, or of the first of a ball's four.
    pub variable: usize,
    pub multiplier: f64,
    pub offset: f64,
}

/// What a motion does between two sets of joint values, at a steady rate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep {
    pub is_turn: bool,
    /// The axis that the motion turns about or slides along, in its own frame.
    pub axis: Vector,
    /// The angle or the length that the motion covers. It is negative if that runs against the axis.
    pub extent: f64,
    /// The motion's frame in its parent's, half way between the two sets of values.
    pub middle: Rigid,
}

impl Motion {
    #[inline]
    fn value(&self, values: &[f64]) -> f64 {
        self.multiplier * values[self.variable] + self.offset
    }

    /// A ball's values, which need not be of unit length.
    pub fn quaternion(&self, values: &[f64]) -> Quaternion<f64> {
        Vector4::from_column_slice(&values[self.variable..][..4]).into()
    }

    /// Whether `values` give the motion a pose that is finite and in range.
    #[inline]
    pub fn accepts(&self, values: &[f64]) -> bool {
        let is_in_range = |value: &f64| value.abs() <= MAX_COORDINATE;
        let Movement::Ball = self.movement else { return is_in_range(&self.value(values)) };
        let quaternion = self.quaternion(values);
        quaternion.coords.iter().all(is_in_range) && quaternion.norm_squared().is_normal()
    }

    /// The motion's frame in its parent's.
    #[inline]
    pub fn pose(&self, values: &[f64]) -> Pose {
        match self.movement {
            Movement::Slide(axis) => self.slid(axis * self.value(values)),
            Movement::Turn(axis) => self.turned(rotation_about(&axis, self.value(values))),
            Movement::Ball => self.turned(UnitQuaternion::new_normalize(self.quaternion(values))),
        }
    }

    #[inline]
    pub fn sweep(&self, ends: [&[f64]; 2]) -> Sweep {
        let [from, to] = ends.map(|values| self.value(values));
        let (extent, half) = (to - from, (from + to) / 2.0);
        let (is_turn, axis, extent, middle) = match self.movement {
            Movement::Slide(axis) => (false, axis, extent, self.slid(axis * half)),
            Movement::Turn(axis) => (true, axis, extent, self.turned(rotation_about(&axis, half))),
            Movement::Ball => {
                let arc = self.shortest_arc(ends);
                (true, arc.axis, arc.angle, self.turned(arc.at(0.5)))
            }
        };
        Sweep { is_turn, axis, extent, middle: Rigid::new(&middle) }
    }

    /// The way that a ball takes from one set of values to another.
    pub fn shortest_arc(&self, ends: [&[f64]; 2]) -> Slerp {
        let [start, end] = ends.map(|it| UnitQuaternion::new_normalize(self.quaternion(it)));
        let change = start.inverse() * end;
        let (sine, cosine) = (change.imag() * change.w.signum(), change.w.abs());
        let axis = unit_direction(&Point::origin(), &sine).unwrap_or_else(Vector::x);
        Slerp { start, axis, angle: 2.0 * sine.norm().atan2(cosine) }
    }

    #[inline]
    fn slid(&self, shift: Vector) -> Pose {
        let Pose { translation, rotation } = self.origin;
        Pose::from_parts((translation.vector + rotation * shift).into(), rotation)
    }

    #[inline]
    fn turned(&self, turn: UnitQuaternion<f64>) -> Pose {
        Pose::from_parts(self.origin.translation, self.origin.rotation * turn)
    }
}

/// A steady turn from `start` about one axis of the turning frame.
pub(super) struct Slerp {
    start: UnitQuaternion<f64>,
    axis: Vector,
    angle: f64,
}

impl Slerp {
    pub fn at(&self, fraction: f64) -> UnitQuaternion<f64> {
        self.start * rotation_about(&self.axis, fraction * self.angle)
    }
}

#[inline]
fn rotation_about(axis: &Vector, angle: f64) -> UnitQuaternion<f64> {
    let (sin, cos) = (0.5 * angle).sin_cos();
    UnitQuaternion::new_unchecked(Quaternion::from_parts(cos, axis * sin))
}
