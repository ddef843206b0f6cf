//! Reading the meshes that a command names, and writing one: `convert`.

use std::path::{Path, PathBuf};

use super::console::{Console, Destination};
use super::{Done, Failure};
use crate::front::MeshWriter;
use crate::{FileError, Mesh, MeshOptions};

pub(super) const MESH_HELP: &str =
    "A mesh file, a built-in model (spoon, cup, torus, gear, bracket), or SHAPE@DETAIL";

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Reading meshes")]
pub(super) struct MeshArgs {
    /// Multiply every coordinate of a mesh, for one in other units
    #[arg(long, value_name = "FACTOR", default_value_t = MeshOptions::default().scale, allow_negative_numbers = true)]
    pub scale: f64,
    /// Join vertices at most this far apart, after scaling
    #[arg(long, value_name = "DISTANCE", default_value_t = MeshOptions::default().weld, allow_negative_numbers = true)]
    pub weld: f64,
    /// Cut the curved faces of a STEP file to within this, after scaling [default: 0.01 mm]
    #[arg(long, value_name = "DISTANCE", allow_negative_numbers = true)]
    pub deflection: Option<f64>,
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
    /// Reads a mesh, and prints the notices about it.
    pub fn load(self, path: &Path, console: &Console) -> Result<Mesh, FileError> {
        Ok(self.finish(Mesh::named(path, &self.options())?, &path.to_string_lossy(), console))
    }

    /// Reads a mesh that will be judged by `tolerance`, and also warns if its rounding exceeds that.
    pub fn load_for(
        self,
        tolerance: f64,
        path: &Path,
        console: &Console,
    ) -> Result<Mesh, FileError> {
        let mesh = self.load(path, console)?;
        console.tell(mesh.rounding_notice(&path.to_string_lossy(), tolerance));
        Ok(mesh)
    }

    pub fn options(self) -> MeshOptions {
        let options = MeshOptions::default().with_scale(self.scale).with_weld(self.weld);
        options.with_allow_damage(self.allow_damage.0).with_deflection(self.deflection)
    }

    /// Whether `--scale` or `--weld` would move a vertex.
    pub fn moves_vertices(self) -> bool {
        (self.scale, self.weld) != (1.0, 0.0)
    }

    /// Fills a mesh that has just been read, if that was asked for, and prints the notices about it.
    pub fn finish(self, mesh: Mesh, name: &str, console: &Console) -> Mesh {
        let mesh = if self.fill { mesh.filled() } else { mesh };
        console.tell(mesh.notices(name));
        mesh
    }
}

/// Names the shells that have no inside, for a command that depends on the mesh's solid.
pub(super) fn note_thin_walls(mesh: &Mesh, name: &Path, console: &Console) {
    console.tell(mesh.thin_wall_notice(&name.to_string_lossy()));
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
        let mesh = self.reading.load(&self.mesh, console)?;
        MeshDestination::open(self.output.as_deref(), &[&self.mesh])?.write(&mesh)
    }
}

/// A destination for a mesh, with the format that its extension selects.
pub(super) struct MeshDestination<'a> {
    path: &'a Path,
    writer: MeshWriter,
    destination: Destination,
}

impl<'a> MeshDestination<'a> {
    /// Opens the file at `path`, which must be none of the `inputs`, or else stdout for OBJ.
    pub fn open(path: Option<&'a Path>, inputs: &[&Path]) -> Result<Self, Failure> {
        let path = path.unwrap_or(Path::new("-"));
        let writer = MeshWriter::for_path(path)?;
        Ok(Self { path, writer, destination: Destination::for_mesh(Some(path), inputs)? })
    }

    pub fn write(self, mesh: &Mesh) -> Done {
        self.writer.check(mesh, self.path)?;
        self.destination.write(&mut |out| Ok(self.writer.write(mesh, out)?))
    }
}
