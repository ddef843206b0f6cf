//! The links, joints and collision shapes of a URDF. Nothing else in it is read.

use std::collections::HashSet;

use nalgebra::UnitQuaternion;

use super::filters::apply_filter_groups;
use super::misplaced::{plain_name, refuse_misplaced};
use super::options::RobotOptions;
use super::packages::Packages;
use super::shapes::{Collision, DescribedLink, MeshFile, ShapeForm, build_links, located};
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Pose, Vector, pose_from_numbers};
use crate::io::Problem;
use crate::io::xml::{Element, Tree};
use crate::robot::{Joint, JointKind, Mimic, Robot, RobotWarning};
use crate::suggest;

const JOINT_TYPES: [(JointKind, &str); 8] = [
    (JointKind::Fixed, "fixed"),
    (JointKind::Revolute, "revolute"),
    (JointKind::Continuous, "continuous"),
    (JointKind::Prismatic, "prismatic"),
    (JointKind::Planar, "planar"),
    (JointKind::Floating, "floating"),
    (JointKind::Spherical, "spherical"),
    (JointKind::Spherical, "ball"),
];

/// Finds the `<robot>` of a URDF or an SRDF.
pub(super) fn robot_root<'a>(tree: &'a Tree) -> Result<Element<'a>, Problem> {
    let root = Element::root(tree, "robot")?;
    root.refuse_outside(belongs_to_a_robot).and_then(|()| refuse_xacro(root)).map(|()| root)
}

fn belongs_to_a_robot(element: Element) -> bool {
    let name = plain_name(element);
    ["link", "joint", "collision", "virtual_joint"].contains(&name)
        || name.ends_with("_collisions")
        || name.starts_with("xacro:")
}

/// What a URDF says. The last two fields list the links and joints that get those warnings.
pub(super) struct Urdf<'a> {
    pub root: Element<'a>,
    pub packages: Packages,
    pub links: Vec<DescribedLink<'a>>,
    joints: Vec<Joint>,
    only_visual: Vec<String>,
    no_leader: Vec<String>,
}

impl<'a> Urdf<'a> {
    pub fn read(
        root: Element<'a>,
        packages: Packages,
        options: &RobotOptions,
    ) -> Result<Self, Problem> {
        refuse_misplaced(root)?;
        let (links, joints, only_visual, no_leader) = Default::default();
        let mut read = Self { root, packages, links, joints, only_visual, no_leader };
        for link in root.all("link") {
            let (name, mut shapes) = (link.attribute("name")?, Vec::new());
            let is_visual = options.from_visual && link.first("visual").is_some();
            for holder in link.all(if is_visual { "visual" } else { "collision" }) {
                let geometry = holder.child("geometry")?;
                geometry.children().next().ok_or_else(|| geometry.problem("holds no shape"))?;
                for element in geometry.children() {
                    let ((form, source), pose) = (form(element, &read.packages)?, origin(holder)?);
                    shapes.push(Collision { element, pose, form, source, is_visual });
                }
            }
            if shapes.is_empty() && link.first("visual").is_some() {
                read.only_visual.push(name.into());
            }
            read.links.push(DescribedLink { name: name.into(), shapes });
        }
        let mut joints = root.children().filter(|&child| plain_name(child) == "joint");
        joints.try_for_each(|joint| read.add_joint(joint))?;
        let moving = read.joints.iter().filter(|joint| joint.kind != JointKind::Fixed);
        let leaders: HashSet<String> = moving.map(|joint| joint.name.clone()).collect();
        for joint in &mut read.joints {
            if joint.mimic.take_if(|mimic| !leaders.contains(&mimic.leader)).is_some() {
                read.no_leader.push(joint.name.clone());
            }
        }
        Ok(read)
    }

    pub fn build(self, options: &RobotOptions) -> Result<Robot, Problem> {
        let (root, links) = (self.root, build_links(&self.links, options)?);
        let robot = Robot::new(root.get("name").unwrap_or_default(), links, self.joints);
        let mut robot = robot.map_err(|error| located(root, &error))?;
        robot.warn(RobotWarning::OnlyVisual, self.only_visual);
        robot.warn(RobotWarning::NoLeader, self.no_leader);
        apply_filter_groups(&mut robot, root).map(|()| robot)
    }

    fn add_joint(&mut self, element: Element) -> Result<(), Problem> {
        let name = element.attribute("name")?;
        let kind = suggest::choose("joint type", element.attribute("type")?, &JOINT_TYPES)
            .map_err(|cause| Problem::on_line(element.line(), cause))?;
        let end = |side| element.child(side)?.attribute("link");
        let mut joint = Joint::new(name, kind, end("parent")?, end("child")?);
        joint.origin = origin(element)?;
        if joint.kind != JointKind::Fixed {
            let axis = element.first("axis").map_or(Ok(None), |axis| axis.numbers::<3>("xyz"))?;
            if kind == JointKind::Planar && axis.is_none() {
                return Err(element.problem(
                    r#"is planar but has no axis, which some tools take as x and others as z; for a floor, add <axis xyz="0 0 1"/>"#,
                ));
            }
            joint.axis = axis.map_or(joint.axis, Vector::from);
            let is_limited = matches!(kind, JointKind::Revolute | JointKind::Prismatic);
            if let Some(limit) = element.first("limit").filter(|_| is_limited) {
                joint.limits = limits(limit)?;
            }
            if let Some(mimic) = element.first("mimic") {
                let multiplier = number_or(mimic, "multiplier", 1.0)?;
                let (offset, leader) =
                    (number_or(mimic, "offset", 0.0)?, mimic.attribute("joint")?);
                joint.mimic = Some(Mimic { leader: leader.into(), multiplier, offset });
            }
        }
        self.joints.push(joint);
        Ok(())
    }
}

/// Refuses macros in what is read. Expanded files often keep some elsewhere, as in `<gazebo>`.
fn refuse_xacro(root: Element) -> Result<(), Problem> {
    const READ: [&str; 7] = ["collision", "origin", "axis", "limit", "mimic", "parent", "child"];
    const UNREAD_ATTRIBUTES: [&str; 2] = ["effort", "velocity"];
    let is_macro = |element: &Element| element.name().starts_with("xacro:");
    let has_formula = |element: &Element| {
        let mut read = element.attributes().filter(|(name, _)| !UNREAD_ATTRIBUTES.contains(name));
        read.any(|(_, value)| value.contains("${") || value.contains("$("))
    };
    let links_and_joints =
        || root.children().filter(|&it| ["link", "joint"].contains(&plain_name(it)));
    let children = || links_and_joints().flat_map(Element::children);
    let inner = || children().filter(|it| READ.contains(&it.name())).flat_map(Element::descendants);
    let macros = root.children().chain(children()).chain(inner()).filter(is_macro);
    macros.chain(links_and_joints().chain(inner()).filter(has_formula)).next().map_or(Ok(()), |element| {
        let advice = "this is a xacro file. Expand it first, with ROS's `xacro FILE > robot.urdf`, or without ROS \
                      with `pip install xacrodoc` and `xacrodoc FILE > robot.urdf`";
        Err(Problem::unsupported(advice).at_line(element.line()))
    })
}

/// Reads a joint's limits. It has none if neither end is given, or if either is infinite.
fn limits(limit: Element) -> Result<Option<[f64; 2]>, Problem> {
    let ends = [limit.get("lower"), limit.get("upper")];
    let is_endless = |end: &str| end.trim().parse().is_ok_and(|it: f64| it.abs() > MAX_COORDINATE);
    if ends == [None; 2] || ends.into_iter().flatten().any(is_endless) {
        return Ok(None);
    }
    Ok(Some([number_or(limit, "lower", 0.0)?, number_or(limit, "upper", 0.0)?]))
}

fn number_or(element: Element, attribute: &str, default: f64) -> Result<f64, Problem> {
    Ok(element.numbers(attribute)?.map_or(default, |[number]| number))
}

fn origin(parent: Element) -> Result<Pose, Problem> {
    let Some(origin) = parent.first("origin") else { return Ok(Pose::identity()) };
    let shift = origin.numbers::<3>("xyz")?.unwrap_or_default();
    if let Some(quaternion) = origin.numbers::<4>("quat_xyzw")? {
        if origin.numbers::<3>("rpy")?.is_some_and(|angles| angles != [0.0; 3]) {
            return Err(origin.problem("has both 'rpy' and 'quat_xyzw'; keep one"));
        }
        let pose = pose_from_numbers(&[&shift[..], &quaternion].concat());
        return pose.map_err(|error| Problem::on_line(origin.line(), error));
    }
    let [roll, pitch, yaw] = origin.numbers("rpy")?.unwrap_or_default();
    Ok(Pose::from_parts(shift.into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw)))
}

/// Reads a shape, and gives it with the text that names it: a path, or one such as `sphere:0.5`.
fn form(element: Element, packages: &Packages) -> Result<(ShapeForm, String), Problem> {
    let size = |name| element.attribute(name).and_then(|_| number_or(element, name, 0.0));
    let sides = || element.attribute("size").and_then(|_| element.numbers::<3>("size"));
    let kind = plain_name(element);
    let sizes = match kind {
        "mesh" => return mesh(element, packages),
        "sphere" => vec![size("radius")?],
        "cylinder" | "capsule" => vec![size("radius")?, size("length")?],
        "box" => sides()?.unwrap_or_default().into(),
        _ => Vec::new(),
    };
    ShapeForm::primitive(element, kind, &sizes)
}

fn mesh(element: Element, packages: &Packages) -> Result<(ShapeForm, String), Problem> {
    let name = element.attribute("filename")?.trim();
    let even = element.get("scale").and_then(|text| text.trim().parse::<f64>().ok());
    let scale = match even {
        Some(factor) => Vector::repeat(factor),
        None => element.numbers("scale")?.unwrap_or([1.0; 3]).into(),
    };
    let path = packages.find(name).map_err(|problem| problem.at_line(element.line()))?;
    ShapeForm::of_file(element, MeshFile { path, scale, given: None })
}
