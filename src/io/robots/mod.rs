//! Robots from URDF and MJCF files, and the files that go with them.

mod columns;
mod copy;
mod description;
mod filters;
mod misplaced;
mod mjcf;
mod options;
mod packages;
mod shapes;
mod srdf;
mod stand_ins;
pub(crate) mod tables;
mod urdf;
mod urdf_copy;

use std::path::Path;

pub use columns::JointColumn;
pub use copy::{approximate_urdf, approximate_urdf_spheres};
use description::{Description, with_description};
pub use options::RobotOptions;
pub use stand_ins::CoveredMesh;

use crate::geom::Pose;
use crate::io::FileError;
use crate::io::names::split_cloud;
use crate::model::Model;
use crate::robot::{Link, LinkShape, Robot};
use crate::suggest;

impl Robot {
    /// Reads a URDF or an MJCF file, and builds its collision shapes on all cores. `package://` is sought
    /// in the folders above the file, and then in those of `ROS_PACKAGE_PATH` and `AMENT_PREFIX_PATH`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::load_with(path, &RobotOptions::default())
    }

    /// Reads a robot as [`load`](Self::load) does, with options of your choice.
    pub fn load_with(path: impl AsRef<Path>, options: &RobotOptions) -> Result<Self, FileError> {
        with_description(path.as_ref(), options, |description, _| match description {
            Description::Urdf(urdf) => urdf.build(options),
            Description::Mjcf(mjcf) => mjcf.build(options),
        })
    }
}

/// Makes a link of one shape, named after its file or primitive, and numbered if the name is taken.
pub fn lone_link(robot: &Robot, source: &Path, model: Model, pose: Pose) -> Link {
    let source = source.to_string_lossy();
    let source = split_cloud(&source).map_or(&*source, |[.., file]| file).to_owned();
    let stem = match source.split_once(':').filter(|_| model.shape.is_primitive()) {
        Some((kind, _)) => kind.into(),
        None => crate::io::stem(&source),
    };
    let mut names = suggest::numbered(&stem);
    let mut link = Link::new(names.find(|name| robot.link(name).is_err()).unwrap_or_default());
    link.shapes.push(LinkShape { model: model.into(), pose, source });
    link
}
