//! The links, joints and collision shapes of a URDF. Nothing else in it is read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::{Matrix3, UnitQuaternion};

use super::misplaced::{plain_name, refuse_misplaced};
use super::packages::Packages;
use super::{RobotOptions, UpAxis};
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Pose, Vector, pose_from_numbers};
use crate::io::meshes::{MeshFormat, read_soup};
use crate::io::text::quoted;
use crate::io::xml::Element;
use crate::io::{FileError, InFile, Problem};
use crate::mesh::Mesh;
use crate::model::Model;
use crate::robot::{Joint, JointKind, Mimic};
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

pub(super) struct MeshFile {
    pub path: PathBuf,
    pub scale: Vector,
}

impl MeshFile {
    /// A key that is equal for files that give the same mesh.
    pub fn key(&self) -> (&Path, [u64; 3]) {
        (&self.path, self.scale.map(f64::to_bits).into())
    }

    /// Reads the mesh into its shape's frame, where z is up. The scale applies in that frame.
    pub fn load(&self, options: &RobotOptions) -> Result<Mesh, FileError> {
        let is_gltf = MeshFormat::of_path(&self.path) == Some(MeshFormat::Gltf);
        let turn = match is_gltf && options.gltf_up == UpAxis::Y {
            true => Matrix3::from_columns(&[Vector::x(), Vector::z(), -Vector::y()]),
            false => Matrix3::identity(),
        };
        let mut soup = read_soup(&self.path).in_file(&self.path)?;
        // The largest factor is applied last, so that the file's digits still show its rounding.
        let largest = self.scale.amax();
        let factors = self.scale / largest;
        soup.positions
            .iter_mut()
            .for_each(|p| p.coords = (turn * p.coords).component_mul(&factors));
        if self.scale.product() < 0.0 {
            soup.reverse_from(0);
        }
        Mesh::from_soup(soup, &options.for_meshes().with_scale(largest)).in_file(&self.path)
    }
}

pub(super) enum ShapeForm {
    Primitive(Arc<Model>),
    Mesh(MeshFile),
}

impl ShapeForm {
    pub fn mesh(&self) -> Option<&MeshFile> {
        match self {
            Self::Mesh(file) => Some(file),
            Self::Primitive(_) => None,
        }
    }
}

pub(super) struct Collision<'a> {
    pub collision: Element<'a>,
    /// The shape's own element, such as a `<mesh>` or a `<box>`.
    pub element: Element<'a>,
    pub pose: Pose,
    pub form: ShapeForm,
    pub source: String,
}

/// What a URDF says. The last two fields list the links and joints that get those warnings.
#[derive(Default)]
pub(super) struct Description<'a> {
    pub links: Vec<(&'a str, Vec<Collision<'a>>)>,
    pub joints: Vec<Joint>,
    pub only_visual: Vec<String>,
    pub no_leader: Vec<String>,
}

impl<'a> Description<'a> {
    pub fn read(root: Element<'a>, packages: &Packages) -> Result<Self, Problem> {
        refuse_misplaced(root)?;
        let mut read = Self::default();
        for link in root.all("link") {
            let (name, mut shapes) = (link.attribute("name")?, Vec::new());
            for collision in link.all("collision") {
                let geometry = collision.child("geometry")?;
                geometry.children().next().ok_or_else(|| geometry.problem("holds no shape"))?;
                for element in geometry.children() {
                    let ((form, source), pose) = (form(element, packages)?, origin(collision)?);
                    shapes.push(Collision { collision, element, pose, form, source });
                }
            }
            if shapes.is_empty() && link.first("visual").is_some() {
                read.only_visual.push(name.into());
            }
            read.links.push((name, shapes));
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
pub(super) fn refuse_xacro(root: Element) -> Result<(), Problem> {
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
    let advice = "a shape is a box, a cylinder, a capsule, a sphere or a mesh";
    let model = Model::of_kind(kind, &sizes).ok_or_else(|| element.unsupported(advice))?;
    let model = model.map_err(|error| Problem::from(error).at_line(element.line()))?;
    let sizes: Vec<String> = sizes.iter().map(f64::to_string).collect();
    Ok((ShapeForm::Primitive(model.into()), format!("{kind}:{}", sizes.join(","))))
}

fn mesh(element: Element, packages: &Packages) -> Result<(ShapeForm, String), Problem> {
    let name = element.attribute("filename")?.trim();
    let even = element.get("scale").and_then(|text| text.trim().parse::<f64>().ok());
    let scale = match even {
        Some(factor) => Vector::repeat(factor),
        None => element.numbers("scale")?.unwrap_or([1.0; 3]).into(),
    };
    if !(scale.amax().is_normal() && scale.iter().all(|it| it.is_finite())) {
        return Err(element.problem(format!("scales {} to nothing", quoted(name))));
    }
    let path = packages.find(name).map_err(|problem| problem.at_line(element.line()))?;
    let source = path.to_string_lossy().into_owned();
    Ok((ShapeForm::Mesh(MeshFile { path, scale }), source))
}
