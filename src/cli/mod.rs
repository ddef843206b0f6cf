//! The command line. Each command reads its inputs, calls the library and prints what comes back.

mod approximate;
mod boxes;
mod bsp;
mod catalogue;
mod certify;
mod check;
mod console;
mod decompose;
mod decomposing;
mod depth;
mod export;
mod fit;
mod inspect;
#[cfg(unix)]
mod interrupt;
mod local_limits;
mod meshes;
mod motion;
mod pair;
mod play;
mod points;
mod query;
mod regions;
mod robot;
mod rooms;
mod scene;
mod scene_rows;
mod segment;
mod solids;
mod spheres;
mod study;
mod terrain;
mod time;
mod typed;
mod view;
mod visibility;

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::experiment::BadKey;
use crate::front::{Problem, Remedy, start_ledger};
use crate::geom::BadPose;
use crate::io::FileErrorKind;
use crate::robot::BadJoints;
use crate::{DecomposeError, FileError, SolidError};
use console::Console;

/// The headings of `--help`, each with its commands.
const JOBS: [(&str, &str); 4] = [
    ("Study decompositions", "run trials decompose verify segment merge report algorithms"),
    ("Make collision shapes", "approximate bsp terrain regions"),
    ("Check proximity", "query field scene robot boxes time"),
    ("Files and tools", "inspect view convert generate rooms completions"),
];

/// Study convex decompositions, make collision shapes and check proximity
#[derive(Parser)]
#[command(name = "hullwright", version, after_help = "Example:\n  hullwright run -o results")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    console: Console,
}

impl Cli {
    /// The parser, with a help that lists the commands by job. clap itself has one heading for all.
    fn parser() -> clap::Command {
        let parser = Self::command();
        let (heading, literal) =
            (parser.get_styles().get_header(), parser.get_styles().get_literal());
        let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
        for (job, names) in JOBS {
            template += &format!("\n{heading}{job}:{heading:#}\n");
            for command in names.split(' ').filter_map(|name| parser.find_subcommand(name)) {
                let (name, about) =
                    (command.get_name(), command.get_about().cloned().unwrap_or_default());
                template += &format!("  {literal}{name:12}{literal:#} {about}\n");
            }
        }
        template += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
        parser.help_template(template)
    }
}

#[derive(Subcommand)]
enum Command {
    Run(study::Run),
    Inspect(inspect::Inspect),
    Approximate(approximate::Approximate),
    Decompose(decompose::Decompose),
    Verify(decompose::Verify),
    Segment(segment::Segment),
    Trials(study::Trials),
    /// Ask about two models in one pose or many, or about points and rays
    #[command(
        subcommand,
        after_help = "Example:\n  hullwright query distance cup spoon --pose=0,0,1.5,0,0,0,1"
    )]
    Query(query::QueryCommand),
    Field(points::Field),
    Time(time::Time),
    Scene(scene::SceneCommand),
    /// Check a robot from its URDF file, in poses or along a path
    #[command(
        subcommand,
        after_help = "Example:\n  hullwright robot clearance arm.urdf --joints path.csv"
    )]
    Robot(Box<robot::RobotCommand>),
    Boxes(boxes::Boxes),
    /// Ask the BSP tree of a solid, or combine two solids
    #[command(subcommand, after_help = "Example:\n  hullwright bsp overlap gear torus")]
    Bsp(bsp::BspCommand),
    Terrain(terrain::TerrainCommand),
    Regions(regions::Regions),
    Merge(study::Merge),
    Report(study::Report),
    View(Box<view::ViewArgs>),
    Convert(meshes::Convert),
    Generate(catalogue::Generate),
    Rooms(rooms::Rooms),
    /// List the decomposition algorithms
    #[command(after_help = "Example:\n  hullwright algorithms --json")]
    Algorithms,
    Completions(catalogue::Completions),
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{}{}", .0, hint(.0.remedy()))]
    File(#[from] FileError),
    #[error(transparent)]
    Decompose(#[from] DecomposeError),
    #[error(transparent)]
    Pose(#[from] BadPose),
    #[error(transparent)]
    Joints(#[from] BadJoints),
    #[error("{}{}", .0.cause, hint(.0.remedy))]
    Setting(#[from] BadKey),
    #[error("the output could not be written: {0}")]
    Output(#[from] std::io::Error),
    #[error("{0}")]
    Refused(String),
    /// `--check` found a collision, which the summary has already reported.
    #[error("the check failed")]
    Check,
}

/// The exit status of a failed `--check`. An error gives 1, and a mistyped command 2.
const CHECK_FAILED: u8 = 3;

type Done = Result<(), Failure>;

fn refused(cause: impl ToString) -> Failure {
    Failure::Refused(cause.to_string())
}

/// A failure whose message starts with the file at fault.
fn refused_at(path: &Path, cause: impl Display) -> Failure {
    Failure::Refused(format!("{}: {cause}", path.display()))
}

/// Turns an error about the solid of the mesh at `path` into a failure that names its remedy.
fn solid_failure(path: &Path) -> impl Fn(SolidError) -> Failure {
    move |error| Problem::from(error).in_file(path).into()
}

/// The words that name a remedy's flag, to follow the library's message.
fn hint(remedy: Option<Remedy>) -> &'static str {
    remedy.map_or("", |remedy| match remedy {
        Remedy::Scale => " (use --scale for units)",
        Remedy::Metres => "; check that --scale gives metres",
        Remedy::Fill => " (--fill), and `hullwright view` shows every gap",
        Remedy::Inspect => "; `inspect` lists its shells",
        Remedy::MaxCells => " (--max-cells)",
        Remedy::AllowDamage => "\n--allow-damage takes the faces that are left, and `convert --allow-damage` saves them",
        Remedy::Deflection => "; another --deflection may help",
        Remedy::PackagePath => "\nGive the folder that holds its package with --package-path",
    })
}

impl Failure {
    fn is_closed_pipe(&self) -> bool {
        match self {
            Self::Output(error) => error.kind() == ErrorKind::BrokenPipe,
            Self::File(error) => *error.kind() == FileErrorKind::Io(ErrorKind::BrokenPipe),
            _ => false,
        }
    }
}

/// Runs the `hullwright` command, for the binary and for Python, and returns its exit status.
pub fn command_line(arguments: Vec<std::ffi::OsString>) -> u8 {
    let parsed = Cli::from_arg_matches_mut(&mut Cli::parser().get_matches_from(arguments));
    let Cli { command, console } = parsed.unwrap_or_else(|error| error.exit());
    #[cfg(unix)]
    interrupt::remove_drafts_on_signals();
    let started = start_ledger().map_err(Failure::from).and_then(|()| console.start_threads());
    match started.and_then(|()| command.run(&console)) {
        Err(Failure::Check) => CHECK_FAILED,
        Err(failure) if !failure.is_closed_pipe() => {
            let _ = writeln!(std::io::stderr(), "error: {failure}");
            1
        }
        _ => 0,
    }
}

impl Command {
    fn run(self, console: &Console) -> Done {
        match self {
            Self::Run(command) => command.run(console),
            Self::Field(command) => command.run(console),
            Self::Inspect(command) => command.run(console),
            Self::Approximate(command) => command.run(console),
            Self::Decompose(command) => command.run(console),
            Self::Verify(command) => command.run(console),
            Self::Segment(command) => command.run(console),
            Self::Trials(command) => command.run(console),
            Self::Query(command) => command.run(console),
            Self::Time(command) => command.run(console),
            Self::Scene(command) => command.run(console),
            Self::Robot(command) => command.run(console),
            Self::Boxes(command) => command.run(console),
            Self::Bsp(command) => command.run(console),
            Self::Rooms(command) => command.run(console),
            Self::Terrain(command) => command.run(console),
            Self::Regions(command) => command.run(console),
            Self::Merge(command) => command.run(console),
            Self::Report(command) => command.run(console),
            Self::View(command) => command.run(console),
            Self::Convert(command) => command.run(console),
            Self::Generate(command) => command.run(),
            Self::Algorithms => catalogue::list_algorithms(console),
            Self::Completions(command) => command.run(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_lists_every_command_once() {
        let help = Cli::parser().render_help().to_string();
        for command in Cli::command().get_subcommands() {
            let entry = format!("\n  {} ", command.get_name());
            assert_eq!(help.matches(&entry).count(), 1, "{entry} in {help}");
        }
    }

    #[test]
    fn every_command_has_an_example_that_parses() {
        let mut commands = vec![Cli::command()];
        while let Some(command) = commands.pop() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<&str> =
                help.lines().filter(|line| line.starts_with("  hullwright")).collect();
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                let words = example.split_whitespace().take_while(|&word| word != ">");
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
