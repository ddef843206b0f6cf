//! `view` of a robot or a scene file.

use std::path::{Path, PathBuf};

use super::console::Console;
use super::meshes::MeshArgs;
use super::pair::ModelSource;
use super::robot::{JointSource, Setup};
use super::scene::ignore_pairs;
use super::{Failure, fit, refused_at};
use crate::front::{Player, has_extension, is_table, stem};
use crate::scene::TreeOptions;
use crate::{ModelOptions, Playback, QueryOptions, Scene};

#[derive(clap::Args)]
#[command(next_help_heading = "Playing a robot")]
pub(super) struct PlayArgs {
    /// A table of joint values to play [default: every joint at rest]
    #[arg(long, value_name = "FILE.csv")]
    joints: Option<PathBuf>,
    /// Read the table's angles as degrees, and not as radians
    #[arg(long, requires = "joints")]
    degrees: bool,
    #[command(flatten)]
    setup: Setup,
}

fn is_robot(path: &Path) -> bool {
    ["urdf", "xacro", "xml", "mjcf"].iter().any(|ending| has_extension(path, ending))
}

impl PlayArgs {
    /// Whether `path` is a robot or a scene. It refuses the flags that do not apply to the file.
    pub fn plays(&self, path: &Path) -> Result<bool, Failure> {
        let is_idle = self.joints.is_some() || self.setup.is_for_a_robot();
        if !is_robot(path) && (is_idle || !(is_table(path) || self.setup.ignore.is_empty())) {
            return Err(refused_at(
                path,
                "this is no URDF or MJCF file, so a robot's flags do not apply",
            ));
        }
        Ok(is_robot(path) || is_table(path))
    }

    /// Reads a scene file, or the parts of a mesh file if it has several, with the pairs to ignore.
    pub fn assembly(
        &self,
        path: &Path,
        reading: MeshArgs,
        options: &QueryOptions,
        console: &Console,
    ) -> Result<Option<Playback>, Failure> {
        let build = |name: &Path, shape: ModelSource| {
            if !options.surface {
                shape.note_thin_walls(name, console);
            }
            shape.build(None, &ModelOptions::default(), 0)
        };
        let scene = Scene::with_options(options, &TreeOptions::default());
        let mut playback = match fit::format_of(path) {
            Some(_) => fit::load_assembly(path, scene, reading, &build, console)?,
            None => Some(Playback::load_with(path, scene, |name, scale| {
                let reading = MeshArgs { scale: scale * reading.scale, ..reading };
                build(name, ModelSource::load(name, None, reading, f64::INFINITY, console)?)
            })?),
        };
        if let Some(playback) = &mut playback {
            console.warn_about(path, playback.warnings());
            ignore_pairs(playback, &self.setup.ignore)?;
        }
        Ok(playback)
    }

    pub fn page(
        &self,
        path: &Path,
        reading: MeshArgs,
        options: &QueryOptions,
        up: &str,
        console: &Console,
    ) -> Result<String, Failure> {
        let player = if is_robot(path) {
            let joints = JointSource { table: self.joints.as_deref(), in_degrees: self.degrees };
            let (robot, table) = self.setup.load(path, joints, options, console)?;
            Player::of_robot(&robot, &table.rows, options)
        } else {
            let playback = self.assembly(path, reading, options, console)?;
            Player::of_scene(stem(path), playback.ok_or_else(|| fit::has_one_part(path))?)
        };
        player.and_then(|player| player.page(up)).map_err(|error| refused_at(path, error))
    }
}
