//! `decompose` and `verify`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::certify::CertifyArgs;
use super::console::Console;
use super::decomposing::DecomposeArgs;
use super::export::{BodyArgs, Target};
use super::meshes::{MESH_HELP, MeshArgs, note_surfaces};
use super::solids::SolidArgs;
use super::{Done, Failure};
use crate::experiment::Variant;
use crate::io::exports::ExportFormat;
use crate::io::tables::pieces;
use crate::io::{is_part_of_a_mesh, stem};
use crate::patches::Parts;
use crate::{
    DEFAULT_TOLERANCE, Decomposition, Fault, Mesh, SolidCells, Surface, decompose, validate,
};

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
        if self.solids.solid && !self.decomposing.algorithms.is_empty() {
            console.warn("-a has no effect with --solid: --splitter chooses how cells are cut");
        }
        let variant = self.decomposing.only_variant(console)?;
        let mesh = self.reading.load(&self.mesh, variant.tolerance, console)?;
        let export = Target::open(self.output.as_deref(), &self.mesh, self.solids.solid)?;
        if self.hulls && matches!(export, Target::Table(_)) {
            console.warn("--hulls has no effect on a table: give -o an .obj, .glb or .svg file");
        }
        self.body.warn_if_idle(
            self.output.as_deref().and_then(|path| ExportFormat::of(path).ok()),
            console,
        );
        let is_stdout_free = !export.is_stdout();
        let (figures, text) = match self.solids.splitters() {
            [] => self.cut_surface(&mesh, &variant, export)?,
            &[splitter] => {
                let SolidCells { cells, error } =
                    self.solids.cells(&mesh, &self.mesh, splitter, &self.decomposing)?;
                note_surfaces(&mesh, &self.mesh, console);
                export.write_cells(&cells, (&self.mesh, &mesh), &self.body, console)?;
                let (count, volume) =
                    (cells.len(), cells.iter().map(|cell| cell.volume).sum::<f64>());
                let figures = json!({ "algorithm": "solid", "triangles": mesh.face_count(), "pieces": count, "volume": volume, "error": error });
                // A twentieth more, so that two digits never round the bound down.
                let within =
                    format!("they are within a distance of {:.1e} of the solid", 1.05 * error);
                (figures, format!("solid: {count} cells with a volume of {volume}\n{within}"))
            }
            _ => {
                return Err(Failure::Refused(
                    "decompose takes one splitter; `trials` compares several".into(),
                ));
            }
        };
        if is_stdout_free {
            return console.show(figures, text);
        }
        console.note(text);
        Ok(())
    }

    /// Returns what to say of the result, as JSON and as text.
    fn cut_surface(
        &self,
        mesh: &Mesh,
        variant: &Variant,
        export: Target,
    ) -> Result<(Value, String), Failure> {
        let surface = Surface::new(mesh, variant.tolerance)?;
        let pieces = decompose(&surface, &variant.decomposer, self.decomposing.seed);
        match export {
            Target::Table(table) => table.write(|out| Ok(pieces::write(out, &pieces, mesh)?))?,
            Target::Parts(file) | Target::Body(file, _) => {
                let parts = if self.hulls { Parts::of_hulls } else { Parts::of_patches };
                file.write_parts(&parts(mesh, &pieces)?, &stem(&self.mesh))?
            }
        }
        let (faces, count, least) =
            (mesh.face_count(), pieces.piece_count(), surface.lower_bound());
        Ok((
            json!({ "algorithm": variant.to_string(), "triangles": faces, "pieces": count, "lower_bound": least }),
            format!("{variant}: {faces} faces in {count} pieces (the lower bound is {least})"),
        ))
    }
}

/// Check a piece file against the three rules, or certify any tool's hulls; exit with 0 only if they are valid
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hullwright verify spoon pieces.csv\n  hullwright verify mug.stl hulls.obj --error 2%"
)]
pub(super) struct Verify {
    #[arg(help = MESH_HELP)]
    mesh: PathBuf,
    /// A table with the columns face and piece, or convex hulls: a mesh file with an object for each, or a folder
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
        if self.pieces.is_dir() || is_part_of_a_mesh(&self.pieces) {
            let mesh = self.reading.load(&self.mesh, f64::INFINITY, console)?;
            return self.hulls.certify((&self.mesh, &mesh), &self.pieces, console);
        }
        self.hulls.warn_if_given(console);
        let mesh = self.reading.load(&self.mesh, self.tolerance, console)?;
        let labels = pieces::read_labels(&self.pieces, &mesh)?;
        let pieces = Decomposition::from_labels(labels.iter().copied());
        let faults = validate(&mesh, &pieces, self.tolerance)?;
        let label = |fault: &Fault| labels[pieces.patch(fault.piece)[0].index()];
        let described: Vec<_> = faults
            .iter()
            .map(|f| json!({ "piece": label(f), "face": f.face, "cause": f.cause() }))
            .collect();
        let count = pieces.piece_count();
        let verdict = json!({ "valid": faults.is_empty(), "pieces": count, "faults": described });
        if faults.is_empty() {
            return console
                .show(verdict, format!("valid: {} faces in {count} pieces", mesh.face_count()));
        }
        if console.json {
            // A reader that has gone must not turn this verdict into a success.
            let _ = console.show(verdict, "");
        }
        let lines: String = faults
            .iter()
            .take(MOST_FAULTS_SHOWN)
            .map(|f| format!("\n  piece {} {}", label(f), f.cause()))
            .collect();
        Err(Failure::Refused(format!(
            "{}: invalid pieces: {} of {count}{lines}",
            self.pieces.display(),
            faults.len()
        )))
    }
}
