//! The commands that read nothing: `generate`, `algorithms` and `completions`.

use std::path::PathBuf;

use clap::CommandFactory;
use serde_json::json;

use super::console::{Console, Destination};
use super::meshes::MeshDestination;
use super::{Cli, Done, refused};
use crate::front::Sheet;
use crate::{Algorithm, shapes};

/// Write one of the project's own shapes as a mesh
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hullwright generate gear --detail 2 -o gear.obj")]
pub(super) struct Generate {
    #[arg(help = shapes::names().collect::<Vec<_>>().join(", "))]
    shape: String,
    /// How finely to divide it; 1 gives the built-in model of the same name
    #[arg(long, value_name = "N", default_value_t = 1)]
    detail: usize,
    /// An .obj, .stl or .glb file [default: OBJ on stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Generate {
    pub fn run(self) -> Done {
        let mesh = shapes::generate(&self.shape, self.detail).map_err(refused)?;
        MeshDestination::open(self.output.as_deref(), &[])?.write(&mesh)
    }
}

pub(super) fn list_algorithms(console: &Console) -> Done {
    let entry = |a: Algorithm| json!({ "name": a.to_string(), "summary": a.summary(), "default": a == Algorithm::default() });
    let lines =
        Algorithm::all().map(|algorithm| vec![algorithm.to_string(), algorithm.summary().into()]);
    let sheet = Sheet::new("Algorithms", &["Name", "What it does"], lines)
        .noting(format!("The default is {}.", Algorithm::default()));
    console.show_sheets(Algorithm::all().map(entry).collect(), &[sheet])
}

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hullwright completions bash > ~/.local/share/bash-completion/completions/hullwright"
)]
pub(super) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Done {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "hullwright", &mut script);
        Destination::open(None, &[])?.write_bytes(script)
    }
}
