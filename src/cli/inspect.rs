//! `inspect`: a mesh's figures, defects and shells.

use std::path::PathBuf;

use serde_json::json;

use super::Done;
use super::console::Console;
use super::meshes::{MESH_HELP, MeshArgs};
use crate::digits::significant;
use crate::io::tables::records::{Row, plain, row};
use crate::report::Sheet;
use crate::{DEFAULT_TOLERANCE, Defect, EdgeKind, Shell, Surface};

/// The table lists this many shells. The JSON has all.
const MOST_SHELLS_SHOWN: usize = 12;

/// Show a mesh's figures, its defects, and which of its shells are solid
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hullwright inspect gripper.stl --weld 1e-6")]
pub(super) struct Inspect {
    #[arg(help = MESH_HELP)]
    mesh: PathBuf,
    /// The tolerance for reflex edges, as a share of the diagonal
    #[arg(long, value_name = "T", default_value_t = DEFAULT_TOLERANCE, allow_negative_numbers = true)]
    tolerance: f64,
    #[command(flatten)]
    reading: MeshArgs,
}

impl Inspect {
    pub fn run(self, console: &Console) -> Done {
        let mesh = self.reading.load(&self.mesh, self.tolerance, console)?;
        let (surface, found) = (Surface::new(&mesh, self.tolerance)?, mesh.inspect());
        let reflex_edges = || {
            mesh.faces().map(|face| {
                surface.edge_kinds(face).iter().filter(|&&kind| kind == EdgeKind::Reflex).count()
            })
        };
        let figures = row! {
            triangles: mesh.face_count(), vertices: mesh.positions().len(), components: found.components,
            area: mesh.area(), volume: mesh.volume(), signed_volume: found.signed_volume, diagonal: mesh.diagonal(),
            reflex_edges: surface.reflex_edge_count(),
            faces_with_three_reflex_edges: reflex_edges().filter(|&count| count == 3).count(),
            regions: surface.region_count(), welded_vertices: mesh.moved_vertices(),
        };
        if mesh.is_volume_sampled() {
            console.warn("so many faces cross that the volume is an estimate, from samples");
        }
        let sheets =
            [self.figure_sheet(&figures), defect_sheet(&found.defects), shell_sheet(mesh.shells())];

        let example = |defect: &Defect| {
            defect.example.map(|(face, point)| {
                (name_of(defect), json!({ "face": face, "point": point.coords.as_slice() }))
            })
        };
        let examples: serde_json::Map<_, _> = found.defects.iter().filter_map(example).collect();
        let counted = found
            .defects
            .iter()
            .fold(figures, |row, defect| row.with(name_of(defect), defect.count));
        console.show_sheets(
            json!(counted.with("examples", examples).with("shells", json!(mesh.shells()))),
            &sheets,
        )
    }

    fn figure_sheet(&self, figures: &Row) -> Sheet {
        let line = |(name, value): (&str, &serde_json::Value)| {
            let shown = value
                .as_f64()
                .filter(|_| value.is_f64())
                .map_or(plain(value), |x| significant(x, 7));
            vec![name.replace('_', " "), shown]
        };
        Sheet::new(self.mesh.display(), &["Figure", "Value"], figures.cells().map(line))
    }
}

fn name_of(defect: &Defect) -> String {
    plain(&json!(defect.kind))
}

fn defect_sheet(defects: &[Defect]) -> Sheet {
    let line = |defect: &Defect| {
        let place = |(face, p): (_, crate::Point)| {
            format!("face {face} at ({})", [p.x, p.y, p.z].map(|x| significant(x, 5)).join(", "))
        };
        vec![
            name_of(defect).replace('_', " "),
            defect.count.to_string(),
            defect.example.map(place).unwrap_or_default(),
        ]
    };
    Sheet::new("Defects", &["Kind", "Count", "Example"], defects.iter().map(line))
}

fn shell_sheet(shells: &[Shell]) -> Sheet {
    let line = |shell: &Shell| {
        vec![
            plain(&json!(shell.kind)),
            shell.first_face.to_string(),
            shell.faces.to_string(),
            significant(shell.volume, 7),
            significant(shell.spanned_area, 3),
        ]
    };
    let sheet = Sheet::new(
        "Shells",
        &["Kind", "First face", "Faces", "Volume", "Spanned area"],
        shells.iter().take(MOST_SHELLS_SHOWN).map(line),
    );
    let unlisted = shells
        .len()
        .checked_sub(MOST_SHELLS_SHOWN + 1)
        .map(|more| format!(" --json lists the other {}.", more + 1));
    sheet.noting(format!(
        "The solid is the material less its cavities; a surface has no inside.{}",
        unlisted.unwrap_or_default()
    ))
}
