//! SRDF files, for the pairs that they enable or disable and for their virtual joint.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::urdf::robot_root;
use crate::io::xml::writer::{DECLARATION, Xml, xml};
use crate::io::xml::{Element, Tree, decode_xml};
use crate::io::{FileError, InFile, Problem, read_bytes};
use crate::robot::{Joint, JointKind, PairClass, PairSample, Robot, RobotWarning};
use crate::suggest;

const DISABLE: &str = "disable_collisions";
const ENABLE: &str = "enable_collisions";
const VIRTUAL_JOINTS: [(JointKind, &str); 3] =
    [(JointKind::Fixed, "fixed"), (JointKind::Planar, "planar"), (JointKind::Floating, "floating")];

impl Robot {
    /// Applies an SRDF file's rules for pairs, and notes its [virtual joint](Self::virtual_joint).
    /// A pair that it enables is tested whatever else holds. Links that the robot lacks become a
    /// [warning](Self::warnings), as one SRDF often serves several variants of a robot.
    pub fn apply_srdf(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        read_srdf(path.as_ref(), |root| {
            if let Some(joint) = root.first("joint").filter(|joint| joint.first("parent").is_some())
            {
                return Err(joint.problem("belongs in a URDF, and this should be an SRDF"));
            }
            let (disabled, enabled) = (pairs(root, DISABLE)?, pairs(root, ENABLE)?);
            let off_by_default =
                root.all("disable_default_collisions").map(|it| it.attribute("link"));
            let off_by_default = off_by_default.collect::<Result<Vec<_>, _>>()?;
            self.read_virtual_joint(root)?;

            // Only the robot's own links count, as an obstacle may be named like a link of another
            // variant.
            let own = |name: &str| self.link(name).ok().filter(|&at| at < self.own_links().len());
            let numbered = disabled.iter().filter_map(|&[a, b]| Some([own(a)?, own(b)?]));
            let off: HashSet<[usize; 2]> = numbered.flat_map(|[a, b]| [[a, b], [b, a]]).collect();
            let links: Vec<usize> = off_by_default.iter().filter_map(|name| own(name)).collect();
            self.disable(|_, pair| off.contains(&pair));
            self.disable_by_default(links);
            self.enable(&enabled);

            let named = disabled.iter().chain(&enabled).flatten().chain(&off_by_default);
            let unknown = distinct(named.filter(|name| self.link(name).is_err()));
            let is_bare =
                |name: &&&str| self.link(name).is_ok_and(|at| self.links()[at].shapes.is_empty());
            let bare = distinct(enabled.iter().flatten().filter(is_bare));
            self.warn(RobotWarning::UnknownLinks, unknown);
            self.warn(RobotWarning::Shapeless, bare);
            Ok(())
        })
    }

    /// Writes an SRDF. It disables the pairs of the robot's own links that are not tested, and
    /// those that the `sample` shows to collide at rest, nearly always or never. Each pair has its
    /// reason.
    pub fn to_srdf(&self, sample: &PairSample) -> String {
        let PairSample { configurations, seed, classes, .. } = sample;
        let locked = match self.locks().count() {
            0 => String::new(),
            count => format!("\n     They hold only while the same {count} joint(s) are locked."),
        };
        let comment = format!(
            "<!-- Pairs marked as sampled were tested in {configurations} random configurations, from seed {seed}.\n     \
             That is no proof: one that never collided may still be able to.{locked} -->"
        );
        let mut rules = Vec::from_iter(self.virtual_joint().map(|joint| {
            let Joint { name, kind, parent, child, .. } = joint;
            let kind = if *kind == JointKind::Planar { "planar" } else { "floating" };
            xml! { virtual_joint, name: name, type: kind, parent_frame: parent, child_link: child }
        }));
        let tested = self.pairs().iter().zip(classes);
        let classes: HashMap<_, _> =
            tested.flat_map(|(&[a, b], &class)| [([a, b], class), ([b, a], class)]).collect();
        let own = self.own_links().len();
        let all = (0..own).flat_map(|a| (a + 1..own).map(move |b| [a, b]));
        for pair in all.filter(|&pair| self.have_shapes(pair)) {
            let (rule, reason) = match classes.get(&pair) {
                Some(_) if self.is_exempt(pair) => (ENABLE, "User"),
                None if self.are_adjacent(pair) => (DISABLE, "Adjacent"),
                None if self.is_exempt(pair) => (DISABLE, "Rigid"),
                None => (DISABLE, "User"),
                Some(PairClass::Always) => (DISABLE, "Always (sampled)"),
                Some(PairClass::AtRest) => (DISABLE, "Default"),
                Some(PairClass::Never) => (DISABLE, "Never (sampled)"),
                Some(PairClass::Sometimes) => continue,
            };
            let ([a, b], rule) = (self.names_of(pair), Xml::element(rule));
            rules.push(rule.with("link1", &a).with("link2", &b).with("reason", &reason));
        }
        format!("{DECLARATION}\n{comment}\n{}\n", xml! { robot, name: self.name() }.listing(rules))
    }

    /// Reads the virtual joint of the root link. Any other cannot move the robot, and is skipped.
    fn read_virtual_joint(&mut self, root: Element) -> Result<(), Problem> {
        let mut moving = Vec::new();
        for element in root.all("virtual_joint") {
            let kind = suggest::choose("joint type", element.attribute("type")?, &VIRTUAL_JOINTS)
                .map_err(|cause| Problem::on_line(element.line(), cause))?;
            let child = element.attribute("child_link")?;
            if kind != JointKind::Fixed && child == self.root_link().name {
                let (name, parent) = (element.attribute("name")?, element.get("parent_frame"));
                moving.push((element, Joint::new(name, kind, parent.unwrap_or("world"), child)));
            }
        }
        if let Some((second, _)) = moving.get(1) {
            return Err(second.problem("is the second that moves the root link"));
        }
        let Some((element, joint)) = moving.pop() else { return Ok(()) };
        self.set_virtual_joint(joint).map_err(|error| Problem::on_line(element.line(), error))
    }
}

fn pairs<'a>(root: Element<'a>, kind: &'a str) -> Result<Vec<[&'a str; 2]>, Problem> {
    root.all(kind).map(|pair| Ok([pair.attribute("link1")?, pair.attribute("link2")?])).collect()
}

fn distinct<'a>(names: impl Iterator<Item = &'a &'a str>) -> Vec<String> {
    names.collect::<BTreeSet<_>>().into_iter().map(|name| name.to_string()).collect()
}

fn read_srdf(
    path: &Path,
    read: impl FnOnce(Element) -> Result<(), Problem>,
) -> Result<(), FileError> {
    let bytes = read_bytes(path).in_file(path)?;
    Tree::parse(&decode_xml(&bytes)).and_then(|tree| read(robot_root(&tree)?)).in_file(path)
}
