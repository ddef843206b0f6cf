//! Where the links are for given joint values.
//!
//! Links that fixed or locked joints hold together share a *frame*, so only the moving joints cost time.

use std::collections::{BTreeMap, HashMap};

use nalgebra::UnitQuaternion;

use super::description::{BadJoints, Joint, JointKind, JointVariable, Mimic, RobotError};
use super::motion::{Motion, Movement};
use super::tree::{Edge, LinkTree};
use crate::geom::{BadPose, Pose};

/// The frame of the obstacles.
pub(super) const WORLD: usize = 0;
/// The frame that the robot stands in. The frames after it each have a [`Motion`].
pub(super) const BASE: usize = 1;

/// Which joints move, where that differs from what the robot's joints say.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Mobility {
    /// The joint between the base's frame and the root link.
    pub virtual_joint: Option<Joint>,
    /// Whether the virtual joint moves the robot.
    pub is_base_free: bool,
    /// The values of each joint that is held still, by its name.
    pub locks: BTreeMap<String, Vec<f64>>,
    /// The values that a joint has at rest, by its name, if those are not its origin's.
    pub rests: BTreeMap<String, Vec<f64>>,
}

impl Mobility {
    /// A joint's variables, with their values at rest.
    pub fn variables_of(&self, joint: &Joint) -> Vec<JointVariable> {
        let (mut variables, rest) = (joint.variables(), self.rests.get(&joint.name));
        variables
            .iter_mut()
            .zip(rest.into_iter().flatten())
            .for_each(|(it, &value)| it.neutral = value);
        variables
    }
}

/// A link's place in its frame.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Mount {
    pub frame: usize,
    #[serde(with = "crate::geom::stored")]
    pub pose: Pose,
}

#[derive(Clone, Debug)]
pub(super) struct Kinematics {
    pub base: Pose,
    /// Parents come before their children.
    pub motions: Vec<Motion>,
    /// The mount of each link.
    pub mounts: Vec<Mount>,
    /// The joints that take values, and those values, in order.
    pub independent: Vec<Joint>,
    pub variables: Vec<JointVariable>,
}

/// Where a joint's values come from.
#[derive(Clone, Copy)]
struct Drive<'a> {
    /// The joint's fixed values, if it is locked or follows a locked joint. Otherwise a query gives
    /// them.
    locked: Option<&'a [f64]>,
    /// The place of the joint's first value among a query's values.
    first: usize,
    multiplier: f64,
    offset: f64,
}

/// The tables that it takes to find each joint's [`Drive`].
struct Drives<'a> {
    moving: HashMap<&'a str, &'a Joint>,
    /// The place of each independent joint's first value.
    firsts: HashMap<&'a str, usize>,
    locks: &'a BTreeMap<String, Vec<f64>>,
    known: HashMap<&'a str, Drive<'a>>,
}

impl<'a> Drives<'a> {
    /// Follows a chain of mimics to the independent or locked joint at its end. Each is followed only once.
    fn of(&mut self, start: &'a Joint) -> Result<Drive<'a>, RobotError> {
        let (mut joint, mut followers) = (start, Vec::new());
        let mut drive = loop {
            let locked = self.locks.get(&joint.name).map(Vec::as_slice);
            let follows = locked.is_none() && joint.kind != JointKind::Fixed;
            if let Some(&known) = self.known.get(&*joint.name) {
                break known;
            }
            let Some(mimic) = joint.mimic.as_ref().filter(|_| follows) else {
                let first = self.firsts.get(&*joint.name).copied().unwrap_or(0);
                break Drive { locked, first, multiplier: 1.0, offset: 0.0 };
            };
            let refusal =
                |cause| RobotError::of_joint(joint, format!("mimics '{}', {cause}", mimic.leader));
            let next = self
                .moving
                .get(&*mimic.leader)
                .ok_or_else(|| refusal("which is no moving joint"))?;
            if [joint, next].iter().any(|it| it.variables().len() > 1) {
                return Err(refusal("but both must be joints of one value"));
            } else if followers.len() > self.moving.len() {
                return Err(RobotError::of_joint(
                    start,
                    "mimics joints that mimic each other in a cycle",
                ));
            }
            followers.push((&*joint.name, mimic));
            joint = next;
        };
        for (name, Mimic { multiplier, offset, .. }) in followers.into_iter().rev() {
            (drive.multiplier, drive.offset) =
                (multiplier * drive.multiplier, multiplier * drive.offset + offset);
            self.known.insert(name, drive);
        }
        Ok(drive)
    }
}

impl Kinematics {
    pub fn new(tree: &LinkTree, joints: &[Joint], mobility: &Mobility) -> Result<Self, RobotError> {
        let base_joint = mobility.virtual_joint.as_ref().filter(|_| mobility.is_base_free);
        let moving =
            || base_joint.into_iter().chain(joints).filter(|it| it.kind != JointKind::Fixed);
        let standing = Mount { frame: BASE, pose: Pose::identity() };
        let mut made = Self {
            base: Pose::identity(),
            motions: Vec::new(),
            mounts: vec![standing; tree.link_count()],
            independent: Vec::new(),
            variables: Vec::new(),
        };
        let (mut firsts, locks) = (HashMap::new(), &mobility.locks);
        for joint in moving().filter(|it| it.mimic.is_none() && !locks.contains_key(&it.name)) {
            firsts.insert(&*joint.name, made.variables.len());
            made.variables.extend(mobility.variables_of(joint));
            made.independent.push(joint.clone());
        }
        let moving = moving().map(|it| (&*it.name, it)).collect();
        let mut drives = Drives { moving, firsts, locks, known: HashMap::new() };
        if let Some(joint) = base_joint {
            made.mounts[tree.root] = made.add(standing, joint, &drives.of(joint)?)?;
        }
        for &Edge { joint, parent, child } in &tree.edges {
            let joint = &joints[joint];
            made.mounts[child] = made.add(made.mounts[parent], joint, &drives.of(joint)?)?;
        }
        Ok(made)
    }

    /// Adds a joint's motions, and gives the mount of its child.
    fn add(&mut self, parent: Mount, joint: &Joint, drive: &Drive) -> Result<Mount, RobotError> {
        BadPose::check(&joint.origin)
            .map_err(|error| RobotError::of_joint(joint, format!("has a bad origin: {error}")))?;
        let mut mount = Mount { frame: parent.frame, pose: parent.pose * normalised(joint.origin) };
        for (movement, variable) in Movement::all_of(joint)?.into_iter().zip(drive.first..) {
            let motion = Motion {
                parent: mount.frame,
                depth: self.motion_of(mount.frame).map_or(0, |above| above.depth + 1),
                origin: mount.pose,
                movement,
                variable,
                multiplier: drive.multiplier,
                offset: drive.offset,
            };
            match drive.locked {
                Some(values) if motion.accepts(values) => mount.pose = motion.pose(values),
                Some(values) => {
                    return Err(RobotError::of_joint(joint, format!("is nowhere at {values:?}")));
                }
                None => {
                    self.motions.push(motion);
                    mount = Mount { frame: BASE + self.motions.len(), pose: Pose::identity() };
                }
            }
        }
        Ok(mount)
    }

    #[inline]
    pub fn motion_of(&self, frame: usize) -> Option<&Motion> {
        self.motions.get(frame.checked_sub(BASE + 1)?)
    }

    /// The moving frames from `frame` up to the base, with their motions.
    pub fn chain(&self, frame: usize) -> impl Iterator<Item = (usize, &Motion)> {
        let with_motion = |frame| Some((frame, self.motion_of(frame)?));
        std::iter::successors(with_motion(frame), move |(_, motion)| with_motion(motion.parent))
    }

    /// How many motions carry both frames.
    pub fn shared_depth(&self, [mut a, mut b]: [usize; 2]) -> usize {
        while let Some(later) = self.motion_of(a.max(b)) {
            if a == b {
                return later.depth + 1;
            }
            (a, b) = (a.min(b), later.parent);
        }
        0
    }

    pub fn check(&self, values: &[f64]) -> Result<(), BadJoints> {
        if values.len() != self.variables.len() {
            return Err(BadJoints::Count { expected: self.variables.len(), given: values.len() });
        }
        match self.motions.iter().find(|motion| !motion.accepts(values)) {
            None => Ok(()),
            Some(&Motion { movement: Movement::Ball, variable, .. }) => {
                Err(BadJoints::Rotation(variable))
            }
            Some(motion) => Err(BadJoints::Value(motion.variable)),
        }
    }

    /// Fills `values` with those at `fraction` of the way between two sets that were checked.
    pub fn interpolate(&self, ends: [&[f64]; 2], fraction: f64, values: &mut Vec<f64>) {
        let between = |(from, to): (&f64, &f64)| (1.0 - fraction) * from + fraction * to;
        values.clear();
        values.extend(ends[0].iter().zip(ends[1]).map(between));
        for ball in self.motions.iter().filter(|it| matches!(it.movement, Movement::Ball)) {
            let rotation = ball.shortest_arc(ends).at(fraction);
            values[ball.variable..][..4].copy_from_slice(rotation.coords.as_slice());
        }
    }

    /// Fills `frames` with the pose of each frame in the world, for values that were checked.
    pub fn place(&self, values: &[f64], frames: &mut Vec<Pose>) {
        frames.clear();
        frames.extend([Pose::identity(), self.base]);
        for motion in &self.motions {
            frames.push(frames[motion.parent] * motion.pose(values));
        }
    }
}

/// Queries forgive a quaternion that is not of unit length, but products of poses do not.
pub(super) fn normalised(pose: Pose) -> Pose {
    Pose::from_parts(pose.translation, UnitQuaternion::new_normalize(*pose.rotation))
}
