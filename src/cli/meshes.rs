//! Reading the meshes that a command names, and saying what was changed in them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::console::{Console, Destination};
use super::{Done, Failure};
use crate::io::{MeshWriter, load_model};
use crate::{DEFAULT_TOLERANCE, FileError, Mesh, MeshOptions, ShellKind, Surface};

pub(super) const MESH_HELP: &str =
    "A mesh file, a built-in model (spoon, cup, torus, gear, bracket), or SHAPE@DETAIL";

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Reading meshes")]
pub(super) struct MeshArgs {
    /// Multiply every coordinate of a mesh, for one in other units
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, allow_negative_numbers = true)]
    pub scale: f64,
    /// Join vertices at most this far apart, after scaling
    #[arg(long, value_name = "DISTANCE", default_value_t = 0.0, allow_negative_numbers = true)]
    pub weld: f64,
    /// Close every hole with new faces, so that a wide-open mesh such as a bin is solid
    #[arg(long)]
    pub fill: bool,
    #[command(flatten)]
    pub allow_damage: AllowDamage,
}

/// The flag `--allow-damage`. Both meshes and robots have it and `view` reads both, but clap's
/// derived code would define it twice there.
#[derive(Clone, Copy)]
pub(super) struct AllowDamage(pub bool);

impl AllowDamage {
    const NAME: &str = "allow-damage";
}

impl clap::Args for AllowDamage {
    fn augment_args(command: clap::Command) -> clap::Command {
        if command.get_arguments().any(|known| known.get_id() == Self::NAME) {
            return command;
        }
        let flag = clap::Arg::new(Self::NAME).long(Self::NAME).action(clap::ArgAction::SetTrue);
        command
            .arg(flag.help("Take the faces that are left in a damaged mesh file, with a warning"))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for AllowDamage {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.get_flag(Self::NAME)))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl MeshArgs {
    /// `tolerance` is the one that the mesh will be judged by.
    pub fn load(self, path: &Path, tolerance: f64, console: &Console) -> Result<Mesh, FileError> {
        Ok(self.finish(load_model(path, &self.options())?, path.display(), tolerance, console))
    }

    pub fn options(self) -> MeshOptions {
        MeshOptions { scale: self.scale, weld: self.weld, allow_damage: self.allow_damage.0 }
    }

    /// Fills a mesh that has just been read, if that was asked for, and reports on it.
    pub fn finish(self, mesh: Mesh, name: impl Display, tolerance: f64, console: &Console) -> Mesh {
        let mesh = if self.fill { mesh.filled() } else { mesh };
        report_on(&mesh, name, tolerance, console);
        mesh
    }
}

pub(super) fn report_on(mesh: &Mesh, name: impl Display, tolerance: f64, console: &Console) {
    mesh.warnings().iter().for_each(|warning| console.warn(format!("{name}: {warning}")));
    if let Some(first) = mesh.flipped_faces().next() {
        let count = mesh.flipped_faces().count();
        console
            .warn(format!("{name}: faces turned to look outward: {count}, such as face {first}"));
    }
    if mesh.moved_vertices() > 0 {
        console.warn(format!("{name}: vertices welded onto a near one: {}", mesh.moved_vertices()));
    }
    let is_coarse = |noise: f64| noise > tolerance.max(DEFAULT_TOLERANCE);
    let (cause, noise) = if is_coarse(mesh.f32_noise()) {
        ("it lies so far from the origin that its f32 rounding exceeds", mesh.f32_noise())
    } else if is_coarse(mesh.decimal_noise()) && is_dented(mesh, tolerance, mesh.decimal_noise()) {
        ("it has so few decimals that their rounding exceeds", mesh.decimal_noise())
    } else {
        return;
    };
    let fitting = (2.0 * noise).log10().ceil().min(0.0);
    console.warn(format!(
        "{name}: {cause} the tolerance, which may shatter flat faces; --tolerance 1e{fitting} fits"
    ));
}

/// Says which of a mesh is left out of its solid, where a command goes by that.
pub(super) fn note_surfaces(mesh: &Mesh, name: &Path, console: &Console) {
    let surfaces = || mesh.shells().iter().filter(|shell| shell.kind == ShellKind::Surface);
    let Some(first) = surfaces().next().map(|shell| shell.first_face) else { return };
    let what = match mesh.solid().is_empty() {
        true => "is a thin wall".into(),
        false => format!("has {} thin wall(s), such as that of face {first},", surfaces().count()),
    };
    console.note(format!(
        "note: {} {what} with no inside; --fill makes a solid of what is wide open",
        name.display()
    ));
}

/// Whether many of its reflex edges are no deeper than `noise`. A curved model has few such.
fn is_dented(mesh: &Mesh, tolerance: f64, noise: f64) -> bool {
    let reflex = |tolerance| Surface::new(mesh, tolerance).map_or(0, |s| s.reflex_edge_count());
    4 * reflex(noise.min(1.0)) < 3 * reflex(tolerance)
}

/// Write a mesh as it is read: triangles in their order, welded and oriented
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hullwright convert part.stl --weld 1e-5 -o part.obj")]
pub(super) struct Convert {
    #[arg(help = MESH_HELP)]
    mesh: PathBuf,
    /// An .obj, .stl or .glb file [default: OBJ on stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: MeshArgs,
}

impl Convert {
    pub fn run(self, console: &Console) -> Done {
        let mesh = self.reading.load(&self.mesh, f64::INFINITY, console)?;
        MeshDestination::open(self.output.as_deref(), &[&self.mesh])?.write(&mesh)
    }
}

/// Where a mesh will go, and in which format. It is opened before the work.
pub(super) struct MeshDestination<'a> {
    path: &'a Path,
    writer: MeshWriter,
    destination: Destination,
}

impl<'a> MeshDestination<'a> {
    /// The file at `path`, which must be none of the `inputs`, or else OBJ on stdout.
    pub fn open(path: Option<&'a Path>, inputs: &[&Path]) -> Result<Self, Failure> {
        let path = path.unwrap_or(Path::new("-"));
        let writer = MeshWriter::for_path(path)?;
        Ok(Self { path, writer, destination: Destination::for_mesh(Some(path), inputs)? })
    }

    pub fn write(self, mesh: &Mesh) -> Done {
        self.writer.check(mesh, self.path)?;
        self.destination.write(|out| Ok(self.writer.write(mesh, out)?))
    }
}
