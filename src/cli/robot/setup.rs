//! The robot that a command names, its surroundings and its joint values.

use std::path::{Path, PathBuf};

use crate::cli::console::Console;
use crate::cli::meshes::AllowDamage;
use crate::cli::scene::parse_two_names;
use crate::cli::typed::{parse_pose, split_off_pose};
use crate::cli::{Failure, refused, refused_at};
use crate::front::{JointTable, is_table, lone_link, numbers, primitive};
use crate::io::{RobotOptions, UpAxis};
use crate::notices::Notice;
use crate::robot::{Link, Quantity, RobotError};
use crate::{FileError, Mesh, MeshOptions, Model, Playback, Pose, QueryOptions, Robot};

#[derive(Clone)]
struct Attachment {
    holder: String,
    model: PathBuf,
    pose: Pose,
}

fn parse_attachment(typed: &str) -> Result<Attachment, String> {
    let (holder, part) = typed.split_once('=').ok_or("it needs a link, '=' and a mesh")?;
    let (model, pose) = split_off_pose(part);
    let pose = pose.map_or(Ok(Pose::identity()), parse_pose)?;
    Ok(Attachment { holder: holder.into(), model: model.into(), pose })
}

#[derive(Clone)]
struct Lock {
    joint: String,
    values: Vec<f64>,
}

fn parse_lock(typed: &str) -> Result<Lock, String> {
    Ok(match typed.rsplit_once('=') {
        Some((joint, values)) => Lock { joint: joint.into(), values: numbers(values)? },
        None => Lock { joint: typed.into(), values: Vec::new() },
    })
}

/// How a robot's meshes are found and read.
#[derive(clap::Args)]
pub(super) struct RobotMeshArgs {
    /// A folder in which to seek package:// first; repeat it for more
    #[arg(long, value_name = "FOLDER")]
    package_path: Vec<PathBuf>,
    /// The axis that is up in the URDF's glTF meshes, y or z [default: y]
    #[arg(long, value_name = "AXIS")]
    gltf_up: Option<UpAxis>,
    /// Take each link's visual shapes in place of its collision shapes
    #[arg(long)]
    from_visual: bool,
    #[command(flatten)]
    allow_damage: AllowDamage,
}

impl RobotMeshArgs {
    pub fn options(&self) -> RobotOptions {
        RobotOptions::default()
            .with_package_paths(self.package_path.clone())
            .with_gltf_up(self.gltf_up.unwrap_or_default())
            .with_allow_damage(self.allow_damage.0)
            .with_from_visual(self.from_visual)
    }
}

/// Where a command's joint values come from. With no table, every joint is at rest.
#[derive(Clone, Copy, Default)]
pub(in crate::cli) struct JointSource<'a> {
    pub table: Option<&'a Path>,
    pub in_degrees: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The robot and its surroundings")]
pub(in crate::cli) struct Setup {
    /// Enable and disable pairs as this file says, and take its virtual joint if the table has its columns
    #[arg(long, value_name = "FILE.srdf")]
    srdf: Option<PathBuf>,
    /// Test exactly the pairs of links in this table, with the columns link_a and link_b
    #[arg(long, value_name = "FILE.csv")]
    pairs: Option<PathBuf>,
    /// Leave out one pair of links, held parts or obstacles; repeat it for more
    #[arg(long, value_name = "A,B", value_parser = parse_two_names)]
    pub ignore: Vec<[String; 2]>,
    /// A scene file, a mesh or a primitive that stands still around the robot; repeat it for more
    #[arg(long, value_name = "FILE")]
    obstacles: Vec<PathBuf>,
    /// A mesh or a primitive that a link holds, at its origin or else at a pose; repeat it for more
    #[arg(long, value_name = "LINK=MESH[=POSE]", value_parser = parse_attachment)]
    attach: Vec<Attachment>,
    /// The pose of the root link: tx,ty,tz, or tx,ty,tz,qx,qy,qz,qw
    #[arg(long, value_name = "POSE", value_parser = parse_pose, allow_hyphen_values = true)]
    base: Option<Pose>,
    /// Hold a joint still, at rest or else at these values; repeat it for more
    #[arg(long, value_name = "JOINT[=VALUE,...]", value_parser = parse_lock)]
    lock: Vec<Lock>,
    #[command(flatten)]
    meshes: RobotMeshArgs,
}

impl Setup {
    /// Whether any of these flags was given, other than `--ignore`, which also applies to a scene.
    pub fn is_for_a_robot(&self) -> bool {
        let Self { srdf, pairs, ignore: _, obstacles, attach, base, lock, meshes } = self;
        let listed = obstacles.len() + attach.len() + lock.len() + meshes.package_path.len();
        listed > 0
            || srdf.is_some()
            || pairs.is_some()
            || base.is_some()
            || meshes.gltf_up.is_some()
            || meshes.from_visual
    }

    /// Reads the robot and its joint values, and prints the notices about both.
    pub fn load(
        &self,
        file: &Path,
        joints: JointSource,
        options: &QueryOptions,
        console: &Console,
    ) -> Result<(Robot, JointTable), Failure> {
        let in_flag = |flag| move |error: RobotError| refused(format!("--{flag}: {error}"));
        let mut robot = Robot::load_with(file, &self.meshes.options())?;
        robot.set_base(self.base.unwrap_or_default())?;
        for Attachment { holder, model, pose } in &self.attach {
            let part = lone_link(&robot, model, self.load_model(model, 1.0)?, *pose);
            robot.attach(holder, part).map_err(in_flag("attach"))?;
        }
        for path in &self.obstacles {
            let bodies = if is_table(path) {
                self.load_obstacles(path, console)?
            } else {
                vec![lone_link(&robot, path, self.load_model(path, 1.0)?, Pose::identity())]
            };
            robot.add_obstacles(bodies).map_err(in_flag("obstacles"))?;
        }
        self.srdf.iter().try_for_each(|path| robot.apply_srdf(path))?;
        self.pairs.iter().try_for_each(|path| robot.apply_pair_table(path))?;
        robot.ignore(self.ignore.iter().map(|[a, b]| [&**a, b])).map_err(in_flag("ignore"))?;
        for lock in &self.lock {
            lock.apply(&mut robot, joints).map_err(in_flag("lock"))?;
        }
        console.warn_about(file, robot.warnings());
        console.tell(robot.notices(options));
        let mut table = JointTable { rows: vec![robot.neutral_values()], columns: Vec::new() };
        if let Some(path) = joints.table {
            table = robot.adopt_joint_table(path, joints.in_degrees)?;
            console.tell(robot.limit_notices(&path.to_string_lossy(), &table.rows, &table.columns));
        }
        // With no table there is only the pose at rest, and "every row" would mislead.
        let applies =
            |it: &Notice| joints.table.is_some() || !matches!(it, Notice::CollideInEveryRow(_));
        console.tell(robot.row_notices(&table.rows, options)?.into_iter().filter(applies));
        Ok((robot, table))
    }

    /// Reads the bodies of a scene file, and prints its warnings.
    fn load_obstacles(&self, path: &Path, console: &Console) -> Result<Vec<Link>, Failure> {
        let build = |name: &Path, scale| self.load_model(name, scale);
        let playback = Playback::load_in_metres(path, build)?;
        console.warn_about(path, playback.warnings());
        let cause = "obstacles stand still, but this has several frames";
        playback.into_obstacles().ok_or(refused_at(path, cause))
    }

    fn load_model(&self, name: &Path, scale: f64) -> Result<Model, FileError> {
        let reading = MeshOptions::default().with_allow_damage(self.meshes.allow_damage.0);
        let mesh = || Mesh::named(name, &reading.with_scale(scale)).map(|mesh| Model::new(&mesh));
        primitive(name).unwrap_or_else(mesh)
    }
}

impl Lock {
    fn apply(&self, robot: &mut Robot, joints: JointSource) -> Result<(), RobotError> {
        let mut values = self.values.clone();
        for (value, variable) in values.iter_mut().zip(robot.joint(&self.joint)?.variables()) {
            if joints.in_degrees && variable.quantity == Quantity::Angle {
                *value = value.to_radians();
            }
        }
        robot.lock(&self.joint, &values)
    }
}
