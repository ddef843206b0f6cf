//! `approximate`'s flags for places: `--keep-out` and `--region`.

use std::path::{Path, PathBuf};

use super::console::Console;
use super::meshes::{MeshArgs, note_thin_walls};
use super::typed::{parse_pose, split_off_pose};
use super::{Failure, refused_at};
use crate::cover::LocalLimits;
use crate::front::{is_table, primitive};
use crate::io::load_poses;
use crate::{ErrorLimit, Model, Pose};

#[derive(clap::Args)]
#[command(next_help_heading = "Fine where it matters")]
pub(super) struct LocalArgs {
    /// A mesh or a primitive that no hull may enter: where it lies, at a pose, or all along a pose file; repeat it for more
    #[arg(long, value_name = "SHAPE[=POSE]", value_parser = parse_keep_out)]
    keep_out: Vec<(PathBuf, Place)>,
    /// Another error within the convex hull of a mesh or a primitive; repeat it for more
    #[arg(long, value_name = "SHAPE[=POSE]=ERROR", value_parser = parse_region)]
    region: Vec<(PathBuf, Pose, ErrorLimit)>,
}

#[derive(Clone)]
enum Place {
    At(Pose),
    Along(PathBuf),
}

fn parse_keep_out(typed: &str) -> Result<(PathBuf, Place), String> {
    let (shape, place) = split_off_pose(typed);
    let place = match place {
        Some(file) if is_table(Path::new(file)) || Path::new(file).is_file() => {
            Place::Along(file.into())
        }
        _ => Place::At(place.map_or(Ok(Pose::identity()), parse_pose)?),
    };
    Ok((shape.into(), place))
}

fn parse_region(typed: &str) -> Result<(PathBuf, Pose, ErrorLimit), String> {
    let (placed, error) = typed.rsplit_once('=').ok_or("it needs a shape, '=' and an error")?;
    let error = error.parse().map_err(|cause| format!("it must end in an error, and {cause}"))?;
    let (shape, pose) = split_off_pose(placed);
    Ok((shape.into(), pose.map_or(Ok(Pose::identity()), parse_pose)?, error))
}

/// The shapes and the poses that the flags name.
pub(super) struct LocalShapes {
    keep_outs: Vec<(Model, Vec<Pose>)>,
    regions: Vec<(Model, Pose, ErrorLimit)>,
}

impl LocalArgs {
    /// Meshes are read as the main one is.
    pub fn load(&self, reading: MeshArgs, console: &Console) -> Result<LocalShapes, Failure> {
        let model = |name: &Path| {
            primitive(name)
                .unwrap_or_else(|| reading.load(name, console).map(|mesh| Model::new(&mesh)))
        };
        let keep_out = |(name, place): &(PathBuf, Place)| {
            let shape = model(name)?;
            if !shape.is_primitive() {
                note_thin_walls(shape.mesh(), name, console);
            }
            let poses = match place {
                Place::At(pose) => vec![*pose],
                Place::Along(file) => Some(load_poses(file)?)
                    .filter(|it| !it.is_empty())
                    .ok_or(refused_at(file, "it has no pose"))?,
            };
            Ok((shape, poses))
        };
        let region =
            |(name, pose, error): &(PathBuf, Pose, ErrorLimit)| Ok((model(name)?, *pose, *error));
        Ok(LocalShapes {
            keep_outs: self.keep_out.iter().map(keep_out).collect::<Result<_, Failure>>()?,
            regions: self.region.iter().map(region).collect::<Result<_, Failure>>()?,
        })
    }
}

impl LocalShapes {
    pub fn limits(&self) -> LocalLimits<'_> {
        let limits = LocalLimits::default();
        let limits = self
            .keep_outs
            .iter()
            .fold(limits, |all, (shape, poses)| all.with_keep_out(shape, poses));
        self.regions
            .iter()
            .fold(limits, |all, (shape, pose, error)| all.with_region(shape, *pose, *error))
    }
}
