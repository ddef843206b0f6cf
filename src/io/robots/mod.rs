//! Robots from URDF files, and the files that go with them.

mod columns;
mod filters;
mod hulls;
mod misplaced;
mod packages;
mod srdf;
pub(crate) mod tables;
mod urdf;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::geom::Pose;
use crate::io::xml::{Element, Tree};
use crate::io::{FileError, InFile, Problem, decode, read_bytes};
use crate::mesh::MeshOptions;
use crate::model::Model;
use crate::options::setters;
use crate::robot::{Link, LinkShape, Robot, RobotError, RobotWarning};
use crate::suggest::names;
pub use columns::JointColumn;
pub use hulls::{CoveredMesh, approximate_urdf};
use packages::Packages;
use urdf::{Description, MeshFile, ShapeForm};

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpAxis {
    /// Y is up, as in the glTF standard. The mesh is turned so that its y lies along the link's z.
    #[default]
    Y,
    /// Z is up, as in a URDF. The mesh is taken as it is.
    Z,
}

names!(UpAxis, "up axis", { Y => "y", Z => "z" });

/// How a robot's files are found and read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RobotOptions {
    /// The folders in which `package://` is sought first. Each is a package, or holds packages.
    pub package_paths: Vec<PathBuf>,
    /// The axis that is up in the robot's glTF meshes. The default is y, as in Drake and RViz.
    pub gltf_up: UpAxis,
    /// Whether to take the faces that are left in a damaged mesh, as in [`MeshOptions`].
    pub allow_damage: bool,
}

setters!(RobotOptions { with_package_paths => package_paths: Vec<PathBuf>, with_gltf_up => gltf_up: UpAxis, with_allow_damage => allow_damage: bool });

impl RobotOptions {
    pub(crate) fn for_meshes(&self) -> MeshOptions {
        MeshOptions::default().with_allow_damage(self.allow_damage)
    }
}

impl Robot {
    /// Reads a URDF file, and builds its collision shapes on all cores. `package://` is sought in
    /// the folders above the file, and then in those of `ROS_PACKAGE_PATH` and `AMENT_PREFIX_PATH`.
    pub fn load(urdf: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::load_with(urdf, &RobotOptions::default())
    }

    /// Reads a URDF as [`load`](Self::load) does, with options of your choice.
    pub fn load_with(urdf: impl AsRef<Path>, options: &RobotOptions) -> Result<Self, FileError> {
        let packages = Packages::new(urdf.as_ref(), options);
        read_xml(urdf.as_ref(), |root, _| build(root, &packages, options))
    }
}

/// Gives `read` the `<robot>` of a URDF or an SRDF, and the file's text.
fn read_xml<T>(
    path: &Path,
    read: impl FnOnce(Element, &str) -> Result<T, Problem>,
) -> Result<T, FileError> {
    let bytes = read_bytes(path).in_file(path)?;
    let text = decode(&bytes);
    let tree = Tree::parse(&text).in_file(path)?;
    let root = Element::root(&tree, "robot").in_file(path)?;
    root.refuse_outside(belongs_to_a_robot)
        .and_then(|()| urdf::refuse_xacro(root))
        .in_file(path)?;
    read(root, &text).in_file(path)
}

fn belongs_to_a_robot(element: Element) -> bool {
    let name = misplaced::plain_name(element);
    ["link", "joint", "collision", "virtual_joint"].contains(&name)
        || name.ends_with("_collisions")
        || name.starts_with("xacro:")
}

fn build(root: Element, packages: &Packages, options: &RobotOptions) -> Result<Robot, Problem> {
    let Description { links, joints, only_visual, no_leader } = Description::read(root, packages)?;
    let meshes = links.iter().flat_map(|(_, shapes)| shapes).filter_map(|shape| shape.form.mesh());
    let load = |file: &MeshFile| file.load(options).map(|mesh| Arc::new(Model::new(&mesh)));
    let files: HashMap<_, _> = meshes.map(|file| (file.key(), file)).collect();
    let models: HashMap<_, _> =
        files.into_par_iter().map(|(key, file)| (key, load(file))).collect();

    let mut built = Vec::new();
    for (name, shapes) in &links {
        let mut link = Link::new(*name);
        for shape in shapes {
            let model = match &shape.form {
                ShapeForm::Primitive(model) => Ok(model.clone()),
                ShapeForm::Mesh(file) => models[&file.key()].clone(),
            };
            let model = model.map_err(|error| error.cited_on(shape.element.line()))?;
            link.shapes.push(LinkShape { model, pose: shape.pose, source: shape.source.clone() });
        }
        built.push(link);
    }
    let mut robot = Robot::new(root.get("name").unwrap_or_default(), built, joints)
        .map_err(|error| located(root, &error))?;
    robot.warn(RobotWarning::OnlyVisual, only_visual);
    robot.warn(RobotWarning::NoLeader, no_leader);
    filters::apply_filter_groups(&mut robot, root)?;
    Ok(robot)
}

/// Gives an error the line of the link or the joint that it names.
fn located(root: Element, error: &RobotError) -> Problem {
    let named =
        |kind, name: &str| root.all(kind).rfind(|element| element.get("name") == Some(name));
    let culprit = match error {
        RobotError::BadLink { name, .. } => named("link", name),
        RobotError::BadJoint { name, .. } => named("joint", name),
        _ => None,
    };
    Problem::on_line(culprit.unwrap_or(root).line(), error)
}

/// Makes a link of one shape, named after its file or primitive, and numbered if the name is taken.
pub fn lone_link(robot: &Robot, source: &Path, model: Model, pose: Pose) -> Link {
    let source = source.to_string_lossy().into_owned();
    let stem = match source.split_once(':').filter(|_| model.shape.is_primitive()) {
        Some((kind, _)) => kind.into(),
        None => crate::io::stem(&source),
    };
    let mut names =
        [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    let mut link = Link::new(names.find(|name| robot.link(name).is_err()).unwrap_or_default());
    link.shapes.push(LinkShape { model: model.into(), pose, source });
    link
}
