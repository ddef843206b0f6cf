//! `inspect`: a mesh's figures, defects and shells.

use std::path::PathBuf;

use serde_json::json;

use super::Done;
use super::console::Console;
use super::meshes::{MESH_HELP, MeshArgs};
use crate::front::{Row, Sheet, plain, row, significant};
use crate::mesh::{Defect, FaceId, Shell};
use crate::notices::Notice;
use crate::patches::EdgeKind;
use crate::{DEFAULT_TOLERANCE, Point, Surface};

/// The table lists this many shells. The JSON lists them all.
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
        let mesh = self.reading.load_for(self.tolerance, &self.mesh, console)?;
        let (surface, found) = (Surface::new(&mesh, self.tolerance)?, mesh.inspect());
        let is_all_reflex = |&face: &FaceId| surface.edge_kinds(face) == [EdgeKind::Reflex; 3];
        let figures = row! {
            triangles: mesh.face_count(), vertices: mesh.positions().len(), components: found.components,
            area: mesh.area(), volume: mesh.volume(), signed_volume: found.signed_volume, diagonal: mesh.diagonal(),
            reflex_edges: surface.reflex_edge_count(),
            faces_with_three_reflex_edges: mesh.faces().filter(is_all_reflex).count(),
            regions: surface.region_count(), welded_vertices: mesh.moved_vertices(),
        };
        console.tell(mesh.is_volume_sampled().then_some(Notice::SampledVolume));
        let sheets =
            [self.figure_sheet(&figures), defect_sheet(&found.defects), shell_sheet(mesh.shells())];

        let (mut counted, mut examples) = (figures, serde_json::Map::new());
        for defect in &found.defects {
            counted = counted.with(name_of(defect), defect.count);
            let example = |(face, at): (FaceId, Point)| json!({ "face": face, "point": at.coords.as_slice() });
            examples.extend(defect.example.map(|it| (name_of(defect), example(it))));
        }
        let all = counted.with("examples", examples).with("shells", json!(mesh.shells()));
        console.show_sheets(json!(all), &sheets)
    }

    fn figure_sheet(&self, figures: &Row) -> Sheet {
        let line = |(name, value): (&str, &serde_json::Value)| {
            let real = value.as_f64().filter(|_| value.is_f64());
            vec![name.replace('_', " "), real.map_or(plain(value), |x| significant(x, 7))]
        };
        Sheet::new(self.mesh.display(), &["Figure", "Value"], figures.cells().map(line))
    }
}

fn name_of(defect: &Defect) -> String {
    plain(&json!(defect.kind))
}

fn defect_sheet(defects: &[Defect]) -> Sheet {
    let line = |defect: &Defect| {
        let place = |(face, p): (FaceId, Point)| {
            format!("face {face} at ({})", [p.x, p.y, p.z].map(|x| significant(x, 5)).join(", "))
        };
        let example = defect.example.map(place).unwrap_or_default();
        vec![name_of(defect).replace('_', " "), defect.count.to_string(), example]
    };
    Sheet::new("Defects", &["Kind", "Count", "Example"], defects.iter().map(line))
}

fn shell_sheet(shells: &[Shell]) -> Sheet {
    let line = |shell: &Shell| {
        let (first, faces) = (shell.first_face.to_string(), shell.faces.to_string());
        let (volume, area) = (significant(shell.volume, 7), significant(shell.spanned_area, 3));
        vec![plain(&json!(shell.kind)), first, faces, volume, area]
    };
    let mut note =
        "The solid is the material less its cavities; a surface has no inside.".to_owned();
    if shells.len() > MOST_SHELLS_SHOWN {
        note += &format!(" --json lists the other {}.", shells.len() - MOST_SHELLS_SHOWN);
    }
    let header = ["Kind", "First face", "Faces", "Volume", "Spanned area"];
    Sheet::new("Shells", &header, shells.iter().take(MOST_SHELLS_SHOWN).map(line)).noting(note)
}
