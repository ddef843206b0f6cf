//! How `serde` stores a robot, with its held parts, its obstacles and its pairs. Loading it needs
//! none of the robot's files.

use std::collections::HashMap;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::kinematics::{Mobility, Mount, WORLD};
use super::pairs::{PairRules, in_order};
use super::{Anchor, Joint, Link, LinkRole, LinkShape, Robot, RobotWarning, check_links};
use crate::geom::{BadPose, Pose, stored};
use crate::model::Model;

#[derive(Serialize, Deserialize)]
struct StoredRobot<M> {
    name: String,
    /// Each model once, however many shapes share it.
    models: Vec<M>,
    links: Vec<StoredLink>,
    joints: Vec<Joint>,
    #[serde(with = "stored")]
    base: Pose,
    pairs: Vec<[usize; 2]>,
    #[serde(alias = "warnings")]
    notes: Vec<Note>,
}

/// A warning, or the setup. A stored robot has either one setup or, in the older form, a list of
/// warnings. Both are lists of notes, because a list can take new kinds of entry where a struct
/// cannot take new fields. The order of the variants must stay.
#[derive(Serialize, Deserialize)]
enum Note {
    OnlyVisual(Vec<String>),
    NoLeader(Vec<String>),
    HeldStill(Vec<String>),
    UnknownLinks(Vec<String>),
    Shapeless(Vec<String>),
    Setup(Box<Setup>),
}

#[derive(Serialize, Deserialize)]
struct Setup {
    anchors: Vec<Anchor>,
    mobility: Mobility,
    rules: PairRules,
    warnings: Vec<RobotWarning>,
}

#[derive(Serialize, Deserialize)]
struct StoredLink {
    name: String,
    role: LinkRole,
    mount: Mount,
    shapes: Vec<StoredShape>,
}

#[derive(Serialize, Deserialize)]
struct StoredShape {
    model: usize,
    #[serde(with = "stored")]
    pose: Pose,
    source: String,
}

impl Serialize for Robot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut models, mut numbers, mut links) = (Vec::new(), HashMap::new(), Vec::new());
        for (link, &mount) in self.links.iter().zip(&self.kinematics.mounts) {
            let mut shapes = Vec::new();
            for LinkShape { model, pose, source } in &link.shapes {
                let model = *numbers.entry(Arc::as_ptr(model)).or_insert_with(|| {
                    models.push(&**model);
                    models.len() - 1
                });
                shapes.push(StoredShape { model, pose: *pose, source: source.clone() });
            }
            links.push(StoredLink { name: link.name.clone(), role: link.role, mount, shapes });
        }
        let setup = Setup {
            anchors: self.anchors.clone(),
            mobility: self.mobility.clone(),
            rules: self.rules.clone(),
            warnings: self.warnings.clone(),
        };
        let stored = StoredRobot {
            name: self.name.clone(),
            models,
            links,
            joints: self.joints.clone(),
            base: self.kinematics.base,
            pairs: self.pairs().into(),
            notes: vec![Note::Setup(setup.into())],
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Robot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let robot = StoredRobot::<Model>::deserialize(deserializer)?.restore();
        robot.ok_or_else(|| D::Error::custom("the stored robot is damaged"))
    }
}

impl StoredRobot<Model> {
    fn restore(self) -> Option<Robot> {
        let models: Vec<Arc<Model>> = self.models.into_iter().map(Arc::new).collect();
        let shape = |StoredShape { model, pose, source }| {
            Some(LinkShape { model: Arc::clone(models.get(model)?), pose, source })
        };
        let has_setup = matches!(self.notes[..], [Note::Setup(_)]);
        let Setup { anchors, mobility, rules, warnings } = setup_from(self.notes, &self.links)?;
        let (mut own, mut added) = (Vec::new(), Vec::new());
        for StoredLink { name, role, shapes, .. } in self.links {
            let shapes = shapes.into_iter().map(shape).collect::<Option<_>>()?;
            if role == LinkRole::Own { &mut own } else { &mut added }.push(Link {
                name,
                shapes,
                role,
            });
        }
        let mut robot = Robot::new(&self.name, own, self.joints).ok()?;
        check_links(&added, &robot.numbers).ok()?;
        (added.len() == anchors.len()).then_some(())?;
        for (link, anchor) in added.into_iter().zip(anchors) {
            BadPose::check(&anchor.pose).ok()?;
            anchor.holder.is_none_or(|holder| holder < robot.tree.link_count()).then_some(())?;
            robot.admit(link, anchor);
        }
        for (joint, values) in &mobility.locks {
            let mut all = robot.joints.iter().chain(&mobility.virtual_joint);
            (all.find(|it| it.name == *joint)?.variables().len() == values.len()).then_some(())?;
        }
        robot.set_mobility(mobility).ok()?;
        BadPose::check(&self.base).ok()?;
        self.pairs.as_flattened().iter().all(|&link| link < robot.links.len()).then_some(())?;
        (robot.kinematics.base, robot.rules, robot.warnings) = (self.base, rules, warnings);
        let missing = if has_setup { Vec::new() } else { pairs_left_out(&robot, &self.pairs) };
        robot.set_pairs([self.pairs, missing].concat());
        Some(robot)
    }
}

/// The stored setup, or else one that is worked out from the warnings and the links' mounts.
fn setup_from(notes: Vec<Note>, links: &[StoredLink]) -> Option<Setup> {
    let mut warnings = Vec::new();
    for note in notes {
        warnings.push(match note {
            Note::Setup(setup) => return Some(*setup),
            Note::OnlyVisual(names) => RobotWarning::OnlyVisual(names),
            Note::NoLeader(names) => RobotWarning::NoLeader(names),
            Note::HeldStill(names) => RobotWarning::HeldStill(names),
            Note::UnknownLinks(names) => RobotWarning::UnknownLinks(names),
            Note::Shapeless(names) => RobotWarning::Shapeless(names),
        });
    }
    let (own, added) = links.split_at(links.partition_point(|link| link.role == LinkRole::Own));
    // A held part was given the mount of its holder.
    let anchor = |StoredLink { mount, .. }: &StoredLink| {
        let is_holder =
            |it: &StoredLink| (it.mount.frame, it.mount.pose) == (mount.frame, mount.pose);
        let holder =
            if mount.frame == WORLD { None } else { Some(own.iter().rposition(is_holder)?) };
        Some(Anchor { holder, pose: Pose::identity() })
    };
    let anchors = added.iter().map(anchor).collect::<Option<_>>()?;
    Some(Setup { anchors, mobility: Mobility::default(), rules: PairRules::default(), warnings })
}

/// A robot that was stored with no setup left out every pair with one moving joint between its
/// links. This gives those of the pairs that must be tested, unless its `pairs` show that they were
/// chosen by hand.
fn pairs_left_out(robot: &Robot, pairs: &[[usize; 2]]) -> Vec<[usize; 2]> {
    let was_left_out = |pair: [usize; 2]| {
        let [a, b] = in_order(robot.frames_of(pair));
        a == b || robot.kinematics.motion_of(b).is_some_and(|later| later.parent == a)
    };
    if pairs.iter().copied().any(was_left_out) {
        return Vec::new();
    }
    let count = robot.links.len();
    let all = (0..robot.tree.link_count()).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
    let held: Vec<usize> =
        (0..count).filter(|&at| robot.links[at].role == LinkRole::Held).collect();
    let between_held = held.iter().flat_map(|&a| held.iter().map(move |&b| in_order([a, b])));
    let is_missing =
        |&pair: &_| was_left_out(pair) && robot.have_shapes(pair) && !robot.is_exempt(pair);
    all.chain(between_held).filter(is_missing).collect()
}
