//! `robot`: a whole robot, from its URDF or MJCF file.

mod hulls;
mod inspect;
mod plan;
mod rows;
mod setup;

use std::path::PathBuf;

use super::check::Check;
use super::console::{Console, Destination};
use super::{Done, Failure};
use crate::front::{JointTable, robot_times, row};
use crate::robot::{PairClass, PairSample, PlanOptions};
use crate::{DEFAULT_SEED, QueryOptions, Robot};
use plan::MarginArgs;
use rows::Answers;
pub(super) use setup::{JointSource, Setup};

#[derive(clap::Subcommand)]
pub(super) enum RobotCommand {
    /// List the joints, their limits, the links, their shapes and the pairs that are tested
    #[command(after_help = "Example:\n  hullwright robot inspect arm.urdf --srdf arm.srdf")]
    Inspect {
        /// With --json, give the links' poses for the first row of this table, in radians [default: every joint at rest]
        #[arg(long, value_name = "FILE.csv")]
        joints: Option<PathBuf>,
        #[command(flatten)]
        robot: RobotArgs,
    },
    /// Say for each row whether the robot collides, and which links do
    #[command(
        after_help = "Example:\n  hullwright robot collide arm.urdf --joints path.csv --check"
    )]
    Collide {
        /// Write a row for every pair that collides, and not just the first
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        check: Check,
        #[command(flatten)]
        motion: JointArgs,
    },
    /// Give each row's least distance between links, with the closest points
    #[command(
        after_help = "Example:\n  hullwright robot clearance arm.urdf --joints path.csv --obstacles cell.csv"
    )]
    Clearance {
        /// In a collision, give minus the depth of the deepest pair in place of 0
        #[arg(long)]
        signed: bool,
        /// Add the clearance's derivative by each joint value, in the columns d_NAME
        #[arg(long)]
        gradient: bool,
        #[command(flatten)]
        check: Check,
        #[command(flatten)]
        motion: JointArgs,
    },
    /// Prove that the motion from each row to the next keeps a margin, or find where it first does not
    #[command(
        after_help = "Example:\n  hullwright robot path arm.urdf --joints path.csv --margin 0.01 --check"
    )]
    Path {
        #[command(flatten)]
        margins: MarginArgs,
        #[command(flatten)]
        check: Check,
        #[command(flatten)]
        motion: JointArgs,
    },
    /// Plan a path from each row to the next, whose every move is proven
    #[command(
        after_help = "Example:\n  hullwright robot plan arm.urdf --obstacles cell.csv --joints ends.csv --margin 0.01 -o path.csv"
    )]
    Plan {
        #[command(flatten)]
        margins: MarginArgs,
        /// The same seed gives the same path
        #[arg(long, default_value_t = DEFAULT_SEED)]
        seed: u64,
        /// Give up after trying this many moves
        #[arg(long, value_name = "N", default_value_t = PlanOptions::default().budget)]
        budget: usize,
        #[command(flatten)]
        motion: JointArgs,
    },
    /// Write an SRDF of the pairs that collide at rest, nearly always or never in a random sample
    #[command(
        after_help = "Example:\n  hullwright robot pairs arm.urdf --samples 100000 -o arm.srdf"
    )]
    Pairs {
        /// How many configurations to draw
        #[arg(short = 'n', long, value_name = "N", default_value_t = PairSample::DEFAULT_SIZE, value_parser = clap::value_parser!(u32).range(1..))]
        samples: u32,
        /// The same seed gives the same sample
        #[arg(long, default_value_t = DEFAULT_SEED)]
        seed: u64,
        /// Where to write the SRDF [default: stdout]
        #[arg(short, long, value_name = "FILE.srdf")]
        output: Option<PathBuf>,
        #[command(flatten)]
        robot: RobotArgs,
    },
    /// Write a copy of the robot with a few convex hulls for each collision mesh, or spheres for each link, whose error is proven
    #[command(
        after_help = "Example:\n  hullwright robot approximate arm.urdf --error 0.002 -o simple/arm.urdf"
    )]
    Approximate(hulls::ApproximateArgs),
    /// Time collide and clearance on one thread, kinematics included
    #[command(after_help = "Example:\n  hullwright robot time arm.urdf --joints path.csv")]
    Time(JointArgs),
}

#[derive(clap::Args)]
pub(super) struct RobotArgs {
    /// The robot, as URDF or MJCF
    #[arg(value_name = "ROBOT")]
    path: PathBuf,
    /// Ask about surfaces only: a closed mesh has no inside
    #[arg(long)]
    surface: bool,
    #[command(flatten)]
    setup: Setup,
}

impl RobotArgs {
    fn options(&self) -> QueryOptions {
        QueryOptions::default().with_surface(self.surface)
    }

    fn load(&self, joints: JointSource, console: &Console) -> Result<(Robot, JointTable), Failure> {
        self.setup.load(&self.path, joints, &self.options(), console)
    }
}

#[derive(clap::Args)]
pub(super) struct JointArgs {
    /// A table with a column for each joint value, by name; - reads stdin
    #[arg(long, value_name = "FILE.csv")]
    joints: PathBuf,
    /// Read the table's angles as degrees, and not as radians
    #[arg(long)]
    degrees: bool,
    /// Where to write the answers [default: stdout]
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    robot: RobotArgs,
}

impl JointArgs {
    fn open(self, console: &Console) -> Result<(Answers<'_>, Destination), Failure> {
        let joints = JointSource { table: Some(&self.joints), in_degrees: self.degrees };
        let (robot, JointTable { rows, columns }) = self.robot.load(joints, console)?;
        let destination = Destination::open(self.output.as_deref(), &[])?;
        Ok((Answers { robot, rows, columns, options: self.robot.options(), console }, destination))
    }
}

impl RobotCommand {
    pub fn run(self, console: &Console) -> Done {
        match self {
            Self::Inspect { joints, robot } => {
                let joints = JointSource { table: joints.as_deref(), in_degrees: false };
                let (robot, table) = robot.load(joints, console)?;
                inspect::show(&robot, &table.rows[0], console)
            }
            Self::Collide { all, check, motion } => {
                motion.open(console).and_then(|(answers, out)| answers.collide(all, check, out))
            }
            Self::Clearance { signed, gradient, check, motion } => {
                let (answers, out) = motion.open(console)?;
                answers.clearance(signed, gradient, check, out)
            }
            Self::Path { margins, check, motion } => {
                let (answers, out) = motion.open(console)?;
                answers.path(margins.margins(), check, out)
            }
            Self::Plan { margins, seed, budget, motion } => {
                let options = PlanOptions::default()
                    .with_margins(margins.margins())
                    .with_seed(seed)
                    .with_budget(budget);
                let (in_degrees, (answers, out)) = (motion.degrees, motion.open(console)?);
                answers.plan(&options, in_degrees, out)
            }
            Self::Pairs { samples, seed, output, robot: given } => {
                let (robot, _) = given.load(JointSource::default(), console)?;
                let destination = Destination::open(output.as_deref(), &[])?;
                let sample = robot.sample_pairs(samples as usize, seed, &given.options())?;
                destination.write_bytes(robot.to_srdf(&sample))?;
                console.tell(robot.sample_notices(&sample));
                console.note(summary_of(&sample));
                Ok(())
            }
            Self::Approximate(command) => command.run(console),
            Self::Time(motion) => {
                motion.open(console).and_then(|(answers, out)| time(&answers, out))
            }
        }
    }
}

fn summary_of(PairSample { configurations, classes, .. }: &PairSample) -> String {
    let [always, at_rest, never] = [PairClass::Always, PairClass::AtRest, PairClass::Never]
        .map(|class| classes.iter().filter(|&&it| it == class).count());
    format!(
        "of {} pairs in {configurations} samples, {always} nearly always collided, {at_rest} more did at rest, and {never} never did",
        classes.len()
    )
}

fn time(Answers { robot, rows, options, console, .. }: &Answers, destination: Destination) -> Done {
    let [collide, clearance] = robot_times(robot, rows, options)?;
    let row =
        |name, us| row! { query: name, rows: rows.len(), pairs: robot.pairs().len(), mean_us: us };
    let table = [row("collide", collide), row("clearance", clearance)];
    destination.write_rows("query,rows,pairs,mean_us", table, console)?;
    console.note(format!("collide takes {collide:.2} µs a row, and clearance {clearance:.2} µs"));
    Ok(())
}
