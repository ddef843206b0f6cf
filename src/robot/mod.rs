//! Jointed robots: where their links are, and whether those keep clear of each other and the world.

mod cell;
mod description;
mod envelope;
mod gradient;
mod kinematics;
mod margins;
mod motion;
mod moves;
mod pairs;
mod path;
mod plan;
mod query;
mod sample;
mod shapes;
mod spheres;
mod stored;
mod tree;
mod world;

use std::collections::{BTreeMap, HashMap, HashSet};

pub use description::{
    BadJoints, Joint, JointKind, JointVariable, Link, LinkRole, LinkShape, Mimic, Quantity,
    RobotError, RobotWarning,
};
pub(crate) use description::{PLANE, some_of};
use kinematics::{Kinematics, Mobility, normalised};
pub use margins::Margins;
use pairs::{PairRules, PairTable};
pub use path::{Breach, PathVerdict};
pub use plan::{PathEnd, PlanFailure, PlanOptions};
pub use query::{Clearance, RobotQuery};
pub use sample::{PairClass, PairSample};
use shapes::{MountedShape, ShapeId};
pub use spheres::{LinkSpheres, RobotSpheres};
use tree::LinkTree;
use world::ObstacleTree;

use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{BadPose, Pose};
use crate::model::Model;
use crate::suggest;

/// A robot lists every pair of its own links, so their number is limited. Obstacles do not count.
const MOST_LINKS: usize = 4096;

/// Where a held part or an obstacle was put.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
struct Anchor {
    /// One of the robot's own links, or None for the world.
    holder: Option<usize>,
    #[serde(with = "crate::geom::stored")]
    pose: Pose,
}

/// A tree of links, with any obstacles around it, and the pairs of them that are tested.
///
/// Links are numbered by their places in [`links`](Self::links). Joint values are in the order of
/// [`variables`](Self::variables). Ask about them with a [`RobotQuery`].
///
/// ```
/// use hullwright::{Joint, JointKind, Link, Model, Pose, Robot, RobotQuery};
///
/// let tip = Link::new("tip").with_shape(Model::sphere(0.5)?, Pose::identity());
/// let slide = Joint::new("slide", JointKind::Prismatic, "base", "tip");
/// let mut robot = Robot::new("slider", vec![Link::new("base"), tip], vec![slide])?;
/// let post = Link::new("post").with_shape(Model::cylinder(0.5, 4.0)?, Pose::translation(3.0, 0.0, 0.0));
/// robot.add_obstacles([post])?;
///
/// let mut query = RobotQuery::new();
/// let nearest = query.clearance(&robot, &[0.5])?.expect("a pair is tested");
/// assert!((nearest.distance - 1.5).abs() < 1e-12);
/// assert!(!query.path(&robot, &[0.0], &[6.0], 0.0)?.is_clear());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Robot {
    name: String,
    links: Vec<Link>,
    numbers: HashMap<String, usize>,
    joints: Vec<Joint>,
    tree: LinkTree,
    /// The anchor of each link after the robot's own.
    anchors: Vec<Anchor>,
    mobility: Mobility,
    kinematics: Kinematics,
    /// The shapes of each link.
    mounted: Vec<Vec<MountedShape>>,
    /// The shapes of the robot's own links and of its held parts.
    carried: Vec<ShapeId>,
    obstacles: ObstacleTree,
    rules: PairRules,
    pairs: PairTable,
    warnings: Vec<RobotWarning>,
}

impl Robot {
    /// A robot that tests every pair of links with shapes, except those that are rigidly joined, or
    /// parent and child. A link is solid however open its mesh is, as if that were
    /// [filled](crate::Mesh::filled).
    pub fn new(
        name: &str,
        mut links: Vec<Link>,
        mut joints: Vec<Joint>,
    ) -> Result<Self, RobotError> {
        if let Some(surplus) = links.get(MOST_LINKS) {
            return Err(RobotError::of_link(
                &surplus.name,
                format!("is past the limit of {MOST_LINKS} links"),
            ));
        }
        check_links(&links, &HashMap::new())?;
        links.iter_mut().for_each(|link| link.role = LinkRole::Own);
        let are_limits = |&mut [low, high]: &mut [f64; 2]| {
            -MAX_COORDINATE <= low && low <= high && high <= MAX_COORDINATE
        };
        joints.iter_mut().for_each(|joint| joint.limits = joint.limits.take_if(are_limits));
        let numbers = links.iter().map(|link| link.name.clone()).zip(0..).collect();
        let (tree, mobility) = (LinkTree::new(&links, &numbers, &joints)?, Mobility::default());
        let mut robot = Self {
            name: name.into(),
            kinematics: Kinematics::new(&tree, &joints, &mobility)?,
            links,
            numbers,
            joints,
            tree,
            anchors: Vec::new(),
            mobility,
            mounted: Vec::new(),
            carried: Vec::new(),
            obstacles: ObstacleTree::default(),
            rules: PairRules::default(),
            pairs: PairTable::default(),
            warnings: Vec::new(),
        };
        robot.mount_links();
        robot.pair_up(0);
        let closed_shells = |model: &Model| model.mesh().solid().closed_count();
        let is_filled = |it: &MountedShape| closed_shells(&it.solid) > closed_shells(&it.surface);
        let filled =
            robot.links.iter().zip(&robot.mounted).filter(|(_, own)| own.iter().any(is_filled));
        let names = filled.map(|(link, _)| link.name.clone()).collect();
        robot.warn(RobotWarning::Filled, names);
        Ok(robot)
    }

    /// The name that the robot was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The robot's own links as they were given, then the held parts and the obstacles as they were
    /// added.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The number of the link of this name.
    pub fn link(&self, name: &str) -> Result<usize, RobotError> {
        self.numbers.get(name).copied().ok_or_else(|| RobotError::UnknownLink {
            name: name.into(),
            hint: suggest::hint(name, self.links.iter().map(|link| link.name.as_str())),
        })
    }

    /// All of the robot's joints, as they were given.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The joints that take values: those that move, mimic no other and are not locked.
    pub fn independent_joints(&self) -> impl ExactSizeIterator<Item = &Joint> + Clone {
        self.kinematics.independent.iter()
    }

    /// A description of each joint value. A planar, floating or spherical joint has several.
    pub fn variables(&self) -> &[JointVariable] {
        &self.kinematics.variables
    }

    /// The joint values at rest. They leave each joint at its origin or, from MJCF, as the file has it.
    pub fn neutral_values(&self) -> Vec<f64> {
        self.variables().iter().map(|variable| variable.neutral).collect()
    }

    /// The joint values at `fraction` of the [path](RobotQuery::path) from one set to another.
    pub fn interpolate(
        &self,
        from: &[f64],
        to: &[f64],
        fraction: f64,
    ) -> Result<Vec<f64>, BadJoints> {
        [from, to].iter().try_for_each(|values| self.kinematics.check(values))?;
        let mut values = Vec::new();
        self.kinematics.interpolate([from, to], fraction, &mut values);
        self.kinematics.check(&values).map(|()| values)
    }

    /// What was passed over in the robot's files. Each mesh has [warnings](crate::Mesh::warnings)
    /// of its own.
    pub fn warnings(&self) -> &[RobotWarning] {
        &self.warnings
    }

    /// Where each link is in the world. A held part or an obstacle is where its first shape is.
    pub fn link_poses(&self, values: &[f64]) -> Result<Vec<Pose>, BadJoints> {
        self.kinematics.check(values)?;
        let mut frames = Vec::new();
        self.kinematics.place(values, &mut frames);
        Ok(self.kinematics.mounts.iter().map(|mount| frames[mount.frame] * mount.pose).collect())
    }

    /// Puts the root link at `pose` in the world, or, if the base is [free](Self::free_base), the
    /// frame that it moves in. Obstacles stay where they are.
    pub fn set_base(&mut self, pose: Pose) -> Result<(), BadPose> {
        BadPose::check(&pose).map(|()| self.kinematics.base = normalised(pose))
    }

    /// The planar or floating joint by which an SRDF lets the root link move. It counts only once
    /// the base is [free](Self::free_base).
    pub fn virtual_joint(&self) -> Option<&Joint> {
        self.mobility.virtual_joint.as_ref()
    }

    /// Lets the [virtual joint](Self::virtual_joint) move the robot. Its values come before all others.
    pub fn free_base(&mut self) -> Result<(), RobotError> {
        self.virtual_joint().ok_or(RobotError::NoVirtualJoint)?;
        self.set_mobility(Mobility { is_base_free: true, ..self.mobility.clone() })
    }

    /// Holds a joint still at `values`, or with none at rest. It then takes no value in a
    /// query, and its mimics stand still too. The same pairs are tested as before.
    pub fn lock(&mut self, joint: &str, values: &[f64]) -> Result<(), RobotError> {
        let (joint, mut mobility) = (self.joint(joint)?, self.mobility.clone());
        let neutral: Vec<f64> = mobility.variables_of(joint).iter().map(|it| it.neutral).collect();
        if !values.is_empty() && values.len() != neutral.len() {
            let fault = format!("takes {} value(s), but was given {}", neutral.len(), values.len());
            return Err(RobotError::of_joint(joint, fault));
        }
        let mut given = joint.variables().into_iter().zip(values);
        if let Some((_, value)) =
            given.find(|(variable, value)| variable.may_be_in_degrees(**value))
        {
            let fault = format!(
                "cannot be locked at {value} radians, which is past its limits and more than a turn"
            );
            return Err(RobotError::of_joint(joint, fault));
        }
        mobility
            .locks
            .insert(joint.name.clone(), if values.is_empty() { neutral } else { values.into() });
        mobility.is_base_free |= self.virtual_joint().is_some_and(|it| it.name == joint.name);
        self.set_mobility(mobility)
    }

    /// The joint of this name, which may be the virtual one.
    pub fn joint(&self, name: &str) -> Result<&Joint, RobotError> {
        let all = || self.joints.iter().chain(self.virtual_joint());
        all().find(|joint| joint.name == name).ok_or_else(|| RobotError::UnknownJoint {
            name: name.into(),
            hint: suggest::hint(name, all().map(|joint| joint.name.as_str())),
        })
    }

    /// The robot's own links, without held parts and obstacles.
    pub fn own_links(&self) -> &[Link] {
        &self.links[..self.tree.link_count()]
    }

    pub(crate) fn root_link(&self) -> &Link {
        &self.links[self.tree.root]
    }

    /// Declares the [virtual joint](Self::virtual_joint), in place of any other.
    pub(crate) fn set_virtual_joint(&mut self, joint: Joint) -> Result<(), RobotError> {
        if self.joints.iter().any(|own| own.name == joint.name) {
            return Err(RobotError::of_joint(&joint, "is named twice"));
        }
        let mut mobility = self.mobility.clone();
        if let Some(old) =
            mobility.virtual_joint.take_if(|old| (&old.name, old.kind) != (&joint.name, joint.kind))
        {
            mobility.locks.remove(&old.name);
        }
        self.set_mobility(Mobility { virtual_joint: Some(joint), ..mobility })
    }

    /// Gives some joints, by their names, values at rest other than those of their origins.
    pub(crate) fn set_rests(
        &mut self,
        rests: BTreeMap<String, Vec<f64>>,
    ) -> Result<(), RobotError> {
        self.set_mobility(Mobility { rests, ..self.mobility.clone() })
    }

    /// The virtual joint, if it is declared and does not count yet.
    pub(crate) fn idle_virtual_joint(&self) -> Option<&Joint> {
        self.virtual_joint().filter(|_| !self.mobility.is_base_free)
    }

    /// The joints that are held still, with their values.
    pub fn locks(&self) -> impl Iterator<Item = (&Joint, &[f64])> {
        let locks = self.mobility.locks.iter();
        locks.filter_map(|(name, values)| Some((self.joint(name).ok()?, &values[..])))
    }

    pub(crate) fn check_values(&self, values: &[f64]) -> Result<(), BadJoints> {
        self.kinematics.check(values)
    }

    /// Adds a warning of this kind, unless there are no `names`.
    pub(crate) fn warn(&mut self, kind: fn(Vec<String>) -> RobotWarning, names: Vec<String>) {
        self.warnings.extend((!names.is_empty()).then(|| kind(names)));
    }

    fn frames_of(&self, pair: [usize; 2]) -> [usize; 2] {
        pair.map(|link| self.kinematics.mounts[link].frame)
    }

    fn anchor_of(&self, link: usize) -> Anchor {
        let own = Anchor { holder: Some(link), pose: Pose::identity() };
        link.checked_sub(self.tree.link_count()).map_or(own, |added| self.anchors[added])
    }

    /// The robot's own link that is this body or holds it. The result is None for an obstacle.
    fn carrier(&self, link: usize) -> Option<usize> {
        self.anchor_of(link).holder
    }

    /// Changes which joints move. On an error, the robot stays as it was.
    fn set_mobility(&mut self, mobility: Mobility) -> Result<(), RobotError> {
        let kinematics = Kinematics::new(&self.tree, &self.joints, &mobility)?;
        self.kinematics = Kinematics { base: self.kinematics.base, ..kinematics };
        self.mobility = mobility;
        (self.mounted, self.carried, self.obstacles) = Default::default();
        self.mount_links();
        Ok(())
    }
}

fn check_links(links: &[Link], known: &HashMap<String, usize>) -> Result<(), RobotError> {
    let mut names = HashSet::new();
    for Link { name, shapes, .. } in links {
        if known.contains_key(name) || !names.insert(name) {
            return Err(RobotError::of_link(name, "is named twice"));
        }
        let placed = shapes.iter().try_for_each(|shape| BadPose::check(&shape.pose));
        placed.map_err(|error| {
            RobotError::of_link(name, format!("has a shape that is nowhere: {error}"))
        })?;
    }
    Ok(())
}
