//! What a robot is made of, and what can be wrong with that.

use std::sync::Arc;

use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Pose, Vector};
use crate::model::Model;
use crate::options::setters;

/// This is the [source](LinkShape::source) of a huge box that stands for an endless plane.
pub(crate) const PLANE: &str = "plane";

/// One of a link's collision shapes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkShape {
    /// The shape's model, which several links may share.
    pub model: Arc<Model>,
    /// The shape's pose in the link's frame.
    pub pose: Pose,
    /// What a file called the shape: a mesh's path, or a primitive such as `sphere:0.1`.
    pub source: String,
}

/// What a link stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum LinkRole {
    /// One of the robot's own links.
    Own,
    /// A part that one of the robot's links holds.
    Held,
    /// A body that stands still in the world.
    Obstacle,
}

/// A rigid body with a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Link {
    /// The link's name, which is unique in its robot.
    pub name: String,
    /// The link's collision shapes. A link with none is only a frame.
    pub shapes: Vec<LinkShape>,
    /// What the link stands for. The robot sets this by how the link was added.
    pub role: LinkRole,
}

impl Link {
    /// A link with no shapes yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), shapes: Vec::new(), role: LinkRole::Own }
    }

    /// Adds a shape at `pose` in the link's frame.
    #[must_use]
    pub fn with_shape(mut self, model: impl Into<Arc<Model>>, pose: Pose) -> Self {
        self.shapes.push(LinkShape { model: model.into(), pose, source: String::new() });
        self
    }
}

/// How a joint moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum JointKind {
    /// The joint does not move.
    Fixed,
    /// The joint turns about its axis, in radians.
    Revolute,
    /// The joint turns about its axis, without limits.
    Continuous,
    /// The joint slides along its axis.
    Prismatic,
    /// The joint slides in the plane across its axis, and then turns about the axis. Its values are
    /// `x`, `y` and `theta`. With the axis z, the first two slide along x and y. With the axis x
    /// they slide along y and z, and with the axis y along z and x.
    Planar,
    /// The joint moves freely. Its values are a pose: `tx`, `ty`, `tz`, `qx`, `qy`, `qz` and `qw`.
    Floating,
    /// The joint turns freely about its origin. Its values are a quaternion: `qx`, `qy`, `qz` and
    /// `qw`.
    Spherical,
}

impl JointKind {
    /// Whether the joint has one value, which is an angle.
    pub fn turns(self) -> bool {
        matches!(self, Self::Revolute | Self::Continuous)
    }
}

/// What a joint value measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity {
    /// A length, in metres.
    Length,
    /// An angle, in radians.
    Angle,
    /// One of the four numbers of a quaternion, which may have any length but 0.
    Quaternion,
}

/// One of the numbers that say where a joint is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointVariable {
    /// The name of the value's column. It is the joint's name, with an ending such as `_x` if the
    /// joint has several values.
    pub name: String,
    /// The kind of the value's joint.
    pub kind: JointKind,
    /// What the value measures.
    pub quantity: Quantity,
    /// The least and the greatest value. Only a joint of one value has any.
    pub limits: Option<[f64; 2]>,
    /// The value at rest. It is 1 for a quaternion's w and otherwise 0, except where MJCF says otherwise.
    pub neutral: f64,
}

impl JointVariable {
    /// A value may pass its limit by this much with no warning, as limits are often a rounded pi.
    const LIMIT_SLACK: f64 = 1e-4;

    pub(crate) fn is_past_limits(&self, value: f64) -> bool {
        self.limits.is_some_and(|[low, high]| {
            value < low - Self::LIMIT_SLACK || value > high + Self::LIMIT_SLACK
        })
    }

    /// Whether `value` is an angle that is past the limits and more than a whole turn.
    pub(crate) fn may_be_in_degrees(&self, value: f64) -> bool {
        self.quantity == Quantity::Angle
            && value.abs() > std::f64::consts::TAU
            && self.is_past_limits(value)
    }
}

/// A joint's value as `multiplier` times that of its `leader`, plus `offset`.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Mimic {
    /// The name of a moving joint, which may follow another in turn.
    pub leader: String,
    /// The factor on the leader's value: 1 to move alike, and -1 to mirror.
    pub multiplier: f64,
    /// The value when the leader's is 0.
    pub offset: f64,
}

/// What joins a link to its parent.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Joint {
    /// The joint's name, which is unique in its robot.
    pub name: String,
    /// How the joint moves.
    pub kind: JointKind,
    /// The name of the link nearer the root.
    pub parent: String,
    /// The name of the link that the joint moves.
    pub child: String,
    /// The child's frame in the parent's, at a value of 0.
    #[serde(with = "crate::geom::stored")]
    pub origin: Pose,
    /// The joint's axis in the child's frame, of any length but 0. The default is x, or z for a
    /// planar joint.
    #[serde(with = "crate::geom::stored")]
    pub axis: Vector,
    /// The least and the greatest value. Queries answer for values past them too. A robot takes
    /// limits that run backwards or are infinite as none.
    pub limits: Option<[f64; 2]>,
    /// The joint that this one follows, if it has no value of its own.
    pub mimic: Option<Mimic>,
}

setters!(Joint {
    with_origin => origin: Pose,
    with_axis => axis: Vector,
    with_limits => limits: Option<[f64; 2]>,
    with_mimic => mimic: Option<Mimic>,
});

impl Joint {
    /// A joint at its parent's origin, with no limits.
    pub fn new(name: &str, kind: JointKind, parent: &str, child: &str) -> Self {
        let [name, parent, child] = [name, parent, child].map(String::from);
        let (origin, axis) =
            (Pose::identity(), if kind == JointKind::Planar { Vector::z() } else { Vector::x() });
        Self { name, kind, parent, child, origin, axis, limits: None, mimic: None }
    }

    /// The numbers that say where the joint is, in order.
    pub fn variables(&self) -> Vec<JointVariable> {
        use Quantity::{Angle, Length, Quaternion};
        let shift = ["_tx", "_ty", "_tz"].map(|ending| (ending, Length));
        let rotation = ["_qx", "_qy", "_qz", "_qw"].map(|ending| (ending, Quaternion));
        let quantities: &[(&str, Quantity)] = match self.kind {
            JointKind::Fixed => &[],
            JointKind::Revolute | JointKind::Continuous => &[("", Angle)],
            JointKind::Prismatic => &[("", Length)],
            JointKind::Planar => &[("_x", Length), ("_y", Length), ("_theta", Angle)],
            JointKind::Floating => &[&shift[..], &rotation].concat(),
            JointKind::Spherical => &rotation,
        };
        let variable = |&(ending, quantity): &(&str, Quantity)| JointVariable {
            name: format!("{}{ending}", self.name),
            kind: self.kind,
            quantity,
            limits: self.limits.filter(|_| quantities.len() == 1),
            neutral: f64::from(ending == "_qw"),
        };
        quantities.iter().map(variable).collect()
    }
}

/// Why links and joints make no robot, or a robot cannot be changed as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RobotError {
    /// There are no links.
    #[error("the robot has no links")]
    Empty,
    /// No link has the given name.
    #[error("the robot has no link '{name}'.{hint}")]
    #[non_exhaustive]
    UnknownLink {
        /// The name as it was given.
        name: String,
        /// A sentence that offers a similar name, or nothing.
        hint: String,
    },
    /// No joint has the given name.
    #[error("the robot has no joint '{name}'.{hint}")]
    #[non_exhaustive]
    UnknownJoint {
        /// The name as it was given.
        name: String,
        /// A sentence that offers a similar name, or nothing.
        hint: String,
    },
    /// The base was to be freed, but nothing says how it moves.
    #[error("no SRDF gives the robot a planar or floating virtual joint")]
    NoVirtualJoint,
    /// A link cannot be used.
    #[error("link '{name}' {fault}")]
    #[non_exhaustive]
    BadLink {
        /// The link's name.
        name: String,
        /// What is wrong, in words.
        fault: String,
    },
    /// A joint cannot be used.
    #[error("joint '{name}' {fault}")]
    #[non_exhaustive]
    BadJoint {
        /// The joint's name.
        name: String,
        /// What is wrong, in words.
        fault: String,
    },
}

impl RobotError {
    pub(super) fn of_link(name: &str, fault: impl Into<String>) -> Self {
        Self::BadLink { name: name.into(), fault: fault.into() }
    }

    pub(super) fn of_joint(joint: &Joint, fault: impl Into<String>) -> Self {
        Self::BadJoint { name: joint.name.clone(), fault: fault.into() }
    }
}

/// Why a question about a robot has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadJoints {
    /// There is not one value for each of the robot's [variables](crate::Robot::variables).
    #[error("the robot needs {expected} joint values, but has {given}")]
    #[non_exhaustive]
    Count {
        /// How many variables there are.
        expected: usize,
        /// How many values were given.
        given: usize,
    },
    /// The value at this place is NaN, infinite or out of range.
    #[error(
        "joint value {0} (from 0) must be finite, and keep its joints within ±{MAX_COORDINATE:e}"
    )]
    Value(usize),
    /// The quaternion that starts at this place is zero, or not finite.
    #[error(
        "the four joint values from {0} on (from 0) must be a finite quaternion that is not zero; 0,0,0,1 is no turn"
    )]
    Rotation(usize),
    /// A path's margin is NaN or negative.
    #[error("the margin must be a number from 0 up")]
    Margin,
    /// The robot tests no pair, so "free" would mean nothing.
    #[error("no pair of links is tested, so nothing can be called clear")]
    NothingTested,
}

/// Something in a robot's files that was passed over, or read in a way that may not have been meant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum RobotWarning {
    /// These links can be seen, but nothing can hit them.
    #[error("links with a visual shape but no collision shape are not tested: {}", some_of(.0))]
    OnlyVisual(Vec<String>),
    /// These joints mimic a name that is no moving joint's, and so have values of their own.
    #[error("joints that mimic no moving joint are taken as independent: {}", some_of(.0))]
    NoLeader(Vec<String>),
    /// These joints were floating or planar in the URDF, but the stored robot has them as fixed.
    #[error("floating and planar joints are held still: {}", some_of(.0))]
    HeldStill(Vec<String>),
    /// An SRDF names these links, which the robot lacks.
    #[error("the SRDF names links that the robot lacks: {}", some_of(.0))]
    UnknownLinks(Vec<String>),
    /// These links are in pairs that an SRDF enables, but have no shape to test.
    #[error("links in the chosen pairs have no collision shape: {}", some_of(.0))]
    Shapeless(Vec<String>),
    /// Collision filter groups name these links or groups, which the robot lacks.
    #[error("collision filter groups name links or groups that the robot lacks: {}", some_of(.0))]
    UnknownMembers(Vec<String>),
    /// These links have wide-open meshes, which are solid all the same unless a query asks about surfaces.
    #[error("holes were spanned to make solids of links with wide-open meshes: {}", some_of(.0))]
    Filled(Vec<String>),
}

pub(crate) fn some_of(names: &[String]) -> String {
    match names.split_at_checked(5) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
