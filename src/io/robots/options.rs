//! How a robot's files are found and read.

use std::path::PathBuf;

use crate::mesh::{MeshOptions, UpAxis};
use crate::options::setters;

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
    /// Whether a link's visual shapes take the place of its collision shapes, if it has any.
    pub from_visual: bool,
    /// The URL of the folder of a [copy](crate::approximate_urdf) of a URDF, such as `package://arm/urdf`.
    /// By default a copy inside a ROS package has that package's URL, if the original has such URLs.
    /// An empty text gives plain paths.
    pub mesh_prefix: Option<String>,
}

setters!(RobotOptions {
    with_package_paths => package_paths: Vec<PathBuf>,
    with_gltf_up => gltf_up: UpAxis,
    with_allow_damage => allow_damage: bool,
    with_from_visual => from_visual: bool,
    with_mesh_prefix => mesh_prefix: Option<String>,
});

impl RobotOptions {
    pub(crate) fn for_meshes(&self) -> MeshOptions {
        MeshOptions::default().with_allow_damage(self.allow_damage)
    }
}
