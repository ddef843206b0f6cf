//! `decompose` and `verify`.

use std::path::PathBuf;

use serde_json::json;

use super::certify::CertifyArgs;
use super::console::Console;
use super::decomposing::DecomposeArgs;
use super::export::{BodyArgs, Target, is_for_simulators};
use super::meshes::{MESH_HELP, MeshArgs, note_thin_walls};
use super::solids::SolidArgs;
use super::spheres::certify_robot;
use super::{Done, refused, refused_at, solid_failure};
use crate::front::{holds_spheres, is_part_of_a_mesh, is_robot_file, read_labels};
use crate::patches::Fault;
use crate::{DEFAULT_TOLERANCE, Decomposition, SolidCells, Surface, decompose, validate};

/// `verify` lists this many faults.
const MOST_FAULTS_SHOWN: usize = 10;

/// Cut a mesh into convex patches, or its solid into convex cells
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright decompose spoon -a fewest -o pieces.csv
  hullwright decompose bracket --hulls -o hulls.glb
  hullwright decompose gear --solid -o gear.urdf")]
pub(super) struct Decompose {
    #[arg(help = MESH_HELP)]
    mesh: PathBuf,
    /// A .csv, .obj, .glb or .svg file or, with --solid, MJCF (.xml) or .urdf [default: CSV on stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Export each piece's convex hull in place of its own faces
    #[arg(long)]
    hulls: bool,
    /// Prove a tighter lower bound, which takes about as long as `fewest`. That algorithm always does
    #[arg(long, conflicts_with = "solid")]
    tight_bound: bool,
    #[command(flatten)]
    decomposing: DecomposeArgs,
    #[command(flatten)]
    solids: SolidArgs,
    #[command(flatten)]
    body: BodyArgs,
    #[command(flatten)]
    reading: MeshArgs,
}

impl Decompose {
    pub fn run(self, console: &Console) -> Done {
        if self.solids.solid && self.decomposing.names_algorithms() {
            console.warn("-a has no effect with --solid: --splitter chooses how cells are cut");
        }
        let variant = self.decomposing.only_variant(console)?;
        let (name, output) = (&*self.mesh, self.output.as_deref());
        let mesh = self.reading.load_for(variant.tolerance, name, console)?;
        if let Some(path) = output.filter(|path| is_for_simulators(path) && !self.solids.solid) {
            let cause = "simulators take convex solids, so add --solid, or use `approximate`";
            return Err(refused_at(path, cause));
        }
        let target = Target::open(output, &[name])?;
        if self.hulls && matches!(target, Target::Table(_)) {
            console.warn("--hulls has no effect on a table: give -o an .obj, .glb or .svg file");
        }
        self.body.warn_if_idle(output, None, console);
        let (is_stdout, faces) = (target.is_stdout(), mesh.face_count());
        match *self.solids.splitters() {
            [] => {
                let surface = Surface::new(&mesh, variant.tolerance)?;
                let pieces = decompose(&surface, &variant.decomposer, self.decomposing.seed);
                target.write_pieces((name, &mesh), &pieces, self.hulls)?;
                let is_tight = self.tight_bound || variant.decomposer.algorithm().has_tight_bound();
                let least =
                    if is_tight { surface.tight_lower_bound() } else { surface.lower_bound() };
                let count = pieces.piece_count();
                let figures = json!({ "algorithm": variant.to_string(), "triangles": faces, "pieces": count, "lower_bound": least });
                let text = format!(
                    "{variant}: {faces} faces in {count} pieces (the lower bound is {least})"
                );
                console.summarise(is_stdout, figures, text)
            }
            [splitter] => {
                let found =
                    SolidCells::new(&mesh, &self.solids.options(splitter, &self.decomposing));
                let SolidCells { cells, error, .. } = found.map_err(solid_failure(name))?;
                note_thin_walls(&mesh, name, console);
                target.write_cells(
                    (name, &mesh, &self.reading.options()),
                    &cells,
                    &self.body,
                    console,
                )?;
                let (count, volume) = (cells.len(), cells.iter().map(|it| it.volume).sum::<f64>());
                let figures = json!({ "algorithm": "solid", "triangles": faces, "pieces": count, "volume": volume, "error": error });
                // The bound is raised by 5%, so that two digits never round it down.
                let within =
                    format!("they are within a distance of {:.1e} of the solid", 1.05 * error);
                let text = format!("solid: {count} cells with a volume of {volume}\n{within}");
                console.summarise(is_stdout, figures, text)
            }
            _ => Err(refused("decompose takes one splitter; `trials` compares several")),
        }
    }
}

/// Check a piece file, or certify any tool's hulls
///
/// A piece file is checked against the three rules. The exit status is 0 only if no fault is found.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hullwright verify spoon pieces.csv\n  hullwright verify mug.stl hulls.obj --error 2%\n  hullwright verify arm.urdf spheres.yml"
)]
pub(super) struct Verify {
    #[arg(help = MESH_HELP)]
    mesh: PathBuf,
    /// A table with the columns face and piece, or convex hulls: a mesh file with an object for each, or a folder. Spheres are a
    /// table, a URDF, an MJCF file or cuRobo's YAML, and MESH may then be a robot
    #[arg(value_name = "FILE")]
    pieces: PathBuf,
    #[command(flatten)]
    hulls: CertifyArgs,
    /// How far from convex a patch may be, as a share of the diagonal; 0 is exact
    #[arg(long, value_name = "T", default_value_t = DEFAULT_TOLERANCE, allow_negative_numbers = true)]
    tolerance: f64,
    #[command(flatten)]
    reading: MeshArgs,
}

impl Verify {
    pub fn run(self, console: &Console) -> Done {
        if is_robot_file(&self.mesh) {
            return certify_robot(&self.mesh, &self.pieces, self.hulls.error, console);
        } else if self.pieces.is_dir()
            || is_part_of_a_mesh(&self.pieces)
            || holds_spheres(&self.pieces)
        {
            let mesh = self.reading.load(&self.mesh, console)?;
            return self.hulls.certify((&self.mesh, &mesh), &self.pieces, console);
        }
        self.hulls.warn_if_given(console);
        let mesh = self.reading.load_for(self.tolerance, &self.mesh, console)?;
        let labels = read_labels(&self.pieces, &mesh)?;
        let pieces = Decomposition::from_labels(labels.iter().copied());
        let faults = validate(&mesh, &pieces, self.tolerance)?;
        let label = |fault: &Fault| labels[pieces.patch(fault.piece)[0].index()];
        let describe = |f: &Fault| json!({ "piece": label(f), "face": f.face, "cause": f.cause() });
        let described = Vec::from_iter(faults.iter().map(describe));
        let count = pieces.piece_count();
        let verdict = json!({ "valid": faults.is_empty(), "pieces": count, "faults": described });
        if faults.is_empty() {
            return console
                .show(verdict, format!("valid: {} faces in {count} pieces", mesh.face_count()));
        }
        if console.json {
            // A closed pipe must not turn this verdict into a success.
            let _ = console.show(verdict, "");
        }
        let line = |fault: &Fault| format!("\n  piece {} {}", label(fault), fault.cause());
        let lines: String = faults.iter().take(MOST_FAULTS_SHOWN).map(line).collect();
        Err(refused_at(&self.pieces, format!("invalid pieces: {} of {count}{lines}", faults.len())))
    }
}
