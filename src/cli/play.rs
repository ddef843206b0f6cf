//! `view` of a robot or a scene file.

use std::path::{Path, PathBuf};

use super::Failure;
use super::console::Console;
use super::robot::{JointSource, Setup};
use crate::io::{is_table, load_model, stem};
use crate::view::Player;
use crate::{Model, Playback, QueryOptions, Scene, TreeOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Playing a robot")]
pub(super) struct PlayArgs {
    /// A table of joint values to play [default: every joint at 0]
    #[arg(long, value_name = "FILE.csv")]
    joints: Option<PathBuf>,
    /// Its angles are in degrees, and not in radians
    #[arg(long, requires = "joints")]
    degrees: bool,
    #[command(flatten)]
    setup: Setup,
}

fn is_robot(path: &Path) -> bool {
    let is = |ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    ["urdf", "xacro"].into_iter().any(is)
}

impl PlayArgs {
    /// Whether `path` is a robot or a scene. The flags that it has no use for are refused.
    pub fn plays(&self, path: &Path) -> Result<bool, Failure> {
        let is_idle = self.joints.is_some() || self.setup.is_for_a_robot();
        if !is_robot(path) && (is_idle || !(is_table(path) || self.setup.ignore.is_empty())) {
            return Err(Failure::Refused(format!(
                "{}: this is no URDF file, so a robot's flags do not apply",
                path.display()
            )));
        }
        Ok(is_robot(path) || is_table(path))
    }

    pub fn page(
        &self,
        path: &Path,
        options: &QueryOptions,
        up: &str,
        console: &Console,
    ) -> Result<String, Failure> {
        let player = if is_robot(path) {
            let joints = JointSource { table: self.joints.as_deref(), in_degrees: self.degrees };
            let (robot, table) = self.setup.load(path, joints, options, console)?;
            Player::of_robot(&robot, &table.rows, options)
        } else {
            Player::of_scene(stem(path), self.load_scene(path, options, console)?)
        };
        player
            .and_then(|player| player.page(up))
            .map_err(|error| Failure::Refused(format!("{}: {error}", path.display())))
    }

    fn load_scene(
        &self,
        path: &Path,
        options: &QueryOptions,
        console: &Console,
    ) -> Result<Playback, Failure> {
        let build = |name: &Path, scale| {
            load_model(name, &self.setup.mesh_options().with_scale(scale))
                .map(|mesh| Model::new(&mesh))
        };
        let mut playback = Playback::load_with(
            path,
            Scene::with_options(options, &TreeOptions::default()),
            build,
        )?;
        super::scene::prepare(&mut playback, path, &self.setup.ignore, console).map(|()| playback)
    }
}
