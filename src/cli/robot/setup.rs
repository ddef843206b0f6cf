//! The robot that a command names, its surroundings and its joint values.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::Failure;
use crate::cli::console::Console;
use crate::cli::meshes::AllowDamage;
use crate::cli::scene::{parse_two_names, prepare};
use crate::cli::typed::parse_pose;
use crate::digits::significant;
use crate::io::meshes::primitives::{numbers, primitive};
use crate::io::robots::lone_link;
use crate::io::robots::tables::{JointTable, Overrun};
use crate::io::{is_table, load_model};
use crate::robot::some_of;
use crate::{
    Link, LinkRole, MeshOptions, Model, Playback, Pose, Quantity, QueryOptions, Robot, RobotError,
    RobotOptions, RobotQuery, Scene, UpAxis,
};

#[derive(Clone)]
struct Attachment {
    holder: String,
    model: PathBuf,
    pose: Pose,
}

fn parse_attachment(typed: &str) -> Result<Attachment, String> {
    let (holder, part) = typed.split_once('=').ok_or("it needs a link, '=' and a mesh")?;
    let (model, pose) = match part.rsplit_once('=').filter(|_| !Path::new(part).is_file()) {
        Some((model, pose)) => (model, parse_pose(pose)?),
        None => (part, Pose::identity()),
    };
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

/// How a URDF's meshes are found and read.
#[derive(clap::Args)]
pub(super) struct UrdfMeshArgs {
    /// A folder in which to seek package:// first; repeat it for more
    #[arg(long, value_name = "FOLDER")]
    package_path: Vec<PathBuf>,
    /// The axis that is up in the URDF's glTF meshes, y or z [default: y]
    #[arg(long, value_name = "AXIS")]
    gltf_up: Option<UpAxis>,
    #[command(flatten)]
    allow_damage: AllowDamage,
}

impl UrdfMeshArgs {
    pub fn options(&self) -> RobotOptions {
        RobotOptions::default()
            .with_package_paths(self.package_path.clone())
            .with_gltf_up(self.gltf_up.unwrap_or_default())
            .with_allow_damage(self.allow_damage.0)
    }
}

/// Where a command's joint values come from. With no table, every joint is at its origin.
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
    /// Hold a joint still, at its origin or else at these values; repeat it for more
    #[arg(long, value_name = "JOINT[=VALUE,...]", value_parser = parse_lock)]
    lock: Vec<Lock>,
    #[command(flatten)]
    meshes: UrdfMeshArgs,
}

impl Setup {
    /// Whether any flag was given but `--ignore`, which serves a scene too.
    pub fn is_for_a_robot(&self) -> bool {
        let Self { srdf, pairs, ignore: _, obstacles, attach, base, lock, meshes } = self;
        srdf.is_some()
            || pairs.is_some()
            || base.is_some()
            || meshes.gltf_up.is_some()
            || obstacles.len() + attach.len() + lock.len() + meshes.package_path.len() > 0
    }

    pub fn mesh_options(&self) -> MeshOptions {
        self.meshes.options().for_meshes()
    }

    /// The robot and its joint values. It warns of what is odd in either.
    pub fn load(
        &self,
        urdf: &Path,
        joints: JointSource,
        options: &QueryOptions,
        console: &Console,
    ) -> Result<(Robot, JointTable), Failure> {
        let refused = |flag: &'static str| {
            move |error: RobotError| Failure::Refused(format!("--{flag}: {error}"))
        };
        let mut robot = Robot::load_with(urdf, &self.meshes.options())?;
        let reading = self.mesh_options();
        robot.set_base(self.base.unwrap_or_default())?;
        for Attachment { holder, model, pose } in &self.attach {
            let part = lone_link(&robot, model, load_shape(model, &reading)?, *pose);
            robot.attach(holder, part).map_err(refused("attach"))?;
        }
        for path in &self.obstacles {
            let bodies = match is_table(path) {
                true => still_bodies(path, &reading, console)?,
                false => {
                    vec![lone_link(&robot, path, load_shape(path, &reading)?, Pose::identity())]
                }
            };
            robot.add_obstacles(bodies).map_err(refused("obstacles"))?;
        }
        self.srdf.iter().try_for_each(|path| robot.apply_srdf(path))?;
        self.pairs.iter().try_for_each(|path| robot.apply_pair_table(path))?;
        robot.ignore(self.ignore.iter().map(|[a, b]| [&**a, b])).map_err(refused("ignore"))?;
        self.lock
            .iter()
            .try_for_each(|lock| lock.apply(&mut robot, joints))
            .map_err(refused("lock"))?;
        robot.warnings().iter().for_each(|it| console.warn(format!("{}: {it}", urdf.display())));
        report_on_meshes(&robot, options, console);
        let table = read_joints(&mut robot, joints, console)?;
        report_on_held_parts(&robot, console);
        report_on_pairs(&robot, &table.rows, joints.table.is_some(), options, console)?;
        Ok((robot, table))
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

fn load_shape(name: &Path, reading: &MeshOptions) -> Result<Model, Failure> {
    let mesh = || load_model(name, reading).map(|mesh| Model::new(&mesh));
    Ok(primitive(name).unwrap_or_else(mesh)?)
}

fn still_bodies(
    path: &Path,
    reading: &MeshOptions,
    console: &Console,
) -> Result<Vec<Link>, Failure> {
    let build = |name: &Path, scale| {
        load_model(name, &reading.with_scale(scale)).map(|mesh| Model::new(&mesh))
    };
    let mut playback = Playback::load_with(path, Scene::default(), build)?;
    prepare(&mut playback, path, &[], console)?;
    playback.into_obstacles().ok_or_else(|| {
        let cause = "obstacles stand still, but this has several frames";
        Failure::Refused(format!("{}: {cause}", path.display()))
    })
}

fn report_on_meshes(robot: &Robot, options: &QueryOptions, console: &Console) {
    let (mut seen, mut open) = (HashSet::new(), Vec::new());
    for link in robot.links() {
        let meshes = link.shapes.iter().filter(|shape| !shape.model.shape.is_primitive());
        for shape in meshes.filter(|shape| seen.insert(Arc::as_ptr(&shape.model))) {
            let (mesh, name) = (
                shape.model.mesh(),
                if shape.source.is_empty() { &link.name } else { &shape.source },
            );
            mesh.warnings().iter().for_each(|warning| console.warn(format!("{name}: {warning}")));
            let is_wall = link.role != LinkRole::Own && mesh.solid().has_surfaces();
            open.extend(is_wall.then_some(&link.name));
        }
    }
    if let Some(first) = open.first().filter(|_| !options.surface) {
        console.note(format!(
            "note: obstacles and held parts with thin walls, which have no inside: {}, such as {first}",
            open.len()
        ));
    }
}

/// Names the moving links that each held part is not tested against.
fn report_on_held_parts(robot: &Robot, console: &Console) {
    for (part, at) in robot.links().iter().zip(0..).filter(|(it, _)| it.role == LinkRole::Held) {
        let is_left_out = |&link: &usize| {
            let pair = [link, at];
            robot.have_shapes(pair)
                && robot.is_exempt(pair)
                && !robot.are_rigid(pair)
                && !robot.pairs().iter().any(|&[a, b]| [a, b] == pair || [b, a] == pair)
        };
        let below = (0..robot.own_links().len()).filter(is_left_out);
        let below: Vec<String> = below.map(|link| robot.links()[link].name.clone()).collect();
        if !below.is_empty() {
            console.note(format!(
                "note: {} is not tested against the links below its holder: {}",
                part.name,
                some_of(&below)
            ));
        }
    }
}

/// Says what would make every answer the same.
fn report_on_pairs(
    robot: &Robot,
    rows: &[Vec<f64>],
    has_table: bool,
    options: &QueryOptions,
    console: &Console,
) -> Result<(), Failure> {
    if robot.pairs().is_empty() {
        console.warn("no pair of links is tested");
        return Ok(());
    }
    let mut own = Vec::new();
    for pair in RobotQuery::with_options(options).constant_collisions(robot, rows)? {
        let [a, b] = robot.names_of(pair);
        if robot.are_rigid(pair) {
            console.warn(format!("{a} always touches {b}, as no joint moves one against the other; --ignore {a},{b} leaves them out"));
        } else if pair.iter().all(|&link| link < robot.own_links().len()) {
            own.push(format!("{a} with {b}"));
        } else if rows.len() > 1 {
            console.warn(format!(
                "{a} touches {b} in every row; if it is meant to, --ignore {a},{b} leaves them out"
            ));
        }
    }
    if !own.is_empty() && has_table {
        console.warn(format!(
            "these links collide in every row: {}. If they are built to touch, `hullwright robot pairs` writes an SRDF that leaves them out",
            some_of(&own)
        ));
    }
    Ok(())
}

/// Reads the table, if there is one, and warns of values past their limits.
fn read_joints(
    robot: &mut Robot,
    JointSource { table, in_degrees }: JointSource,
    console: &Console,
) -> Result<JointTable, Failure> {
    let Some(path) = table else {
        return Ok(JointTable { rows: vec![robot.neutral_values()], columns: Vec::new() });
    };
    let table = robot.adopt_joint_table(path, in_degrees)?;
    for Overrun { name, limits: [low, high], rows, first: (row, value) } in robot.overruns(&table) {
        let [low, high, value] = [low, high, value].map(|it| significant(it, 4));
        console.warn(format!(
            "{}: {name} is past its limits of {low} to {high} in {rows} row(s), such as {value} in row {row}",
            path.display(),
        ));
    }
    Ok(table)
}
