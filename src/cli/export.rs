//! Where cells and hulls go: a table, or an export.

use std::path::Path;

use super::console::{Console, Destination};
use super::typed::above_zero;
use super::{Done, Failure, hint};
use crate::io::exports::{ExportFile, ExportFormat};
use crate::io::tables::records::{Row, row, to_csv};
use crate::io::{Problem, Remedy, stem};
use crate::{BodyOptions, ConvexSolid, LostCells, Mesh, Parts, RigidBody};

pub(super) enum Target<'a> {
    Table(Destination),
    Parts(ExportFile),
    Body(ExportFile, &'a Path),
}

impl<'a> Target<'a> {
    pub fn open(path: Option<&'a Path>, mesh: &Path, is_solid: bool) -> Result<Self, Failure> {
        let file = path.unwrap_or(Path::new(""));
        Ok(match ExportFormat::of(file)? {
            ExportFormat::Csv => Self::Table(Destination::for_mesh(path, &[mesh])?),
            format if !format.is_for_simulators() => Self::Parts(ExportFile::open(file, &[mesh])?),
            _ if is_solid => Self::Body(ExportFile::open(file, &[mesh])?, file),
            _ => {
                let cause = "simulators take convex solids, so add --solid, or use `approximate`";
                return Err(Problem::unsupported(cause).in_file(file).into());
            }
        })
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self, Self::Table(destination) if !destination.is_file())
    }

    pub fn write_cells(
        self,
        cells: &[ConvexSolid],
        (name, mesh): (&Path, &Mesh),
        body: &BodyArgs,
        console: &Console,
    ) -> Done {
        match self {
            Self::Table(destination) => {
                let rows: Vec<Row> = cells.iter().enumerate().map(cell_row).collect();
                destination.write(|out| Ok(out.write_all(&to_csv(&rows))?))
            }
            Self::Parts(file) => Ok(file.write_parts(&Parts::of_cells(cells), &stem(name))?),
            Self::Body(file, path) => {
                body.write(RigidBody::new(&stem(name), cells), mesh, (file, path), console)
            }
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "MJCF and URDF")]
pub(super) struct BodyArgs {
    /// In kilograms a cubic metre [default: 1000]
    #[arg(long, value_name = "D", value_parser = above_zero, allow_negative_numbers = true)]
    density: Option<f64>,
    /// In kilograms, in place of a density
    #[arg(long, value_name = "KG", value_parser = above_zero, allow_negative_numbers = true, conflicts_with = "density")]
    mass: Option<f64>,
    /// Give the body a joint that lets it fall
    #[arg(long)]
    free: bool,
    /// The name of the body or link [default: the mesh's, with _body after it]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    link_name: Option<String>,
    /// What a URDF puts before its meshes' paths, such as package://arm/meshes
    #[arg(long, value_name = "PREFIX")]
    mesh_prefix: Option<String>,
}

impl BodyArgs {
    /// Says so if any is given for a `format` that does not use it.
    pub fn warn_if_idle(&self, format: Option<ExportFormat>, console: &Console) {
        let is_for_body =
            self.density.or(self.mass).is_some() || self.free || self.link_name.is_some();
        if is_for_body && !format.is_some_and(ExportFormat::is_for_simulators) {
            console.warn("--density, --mass, --free and --link-name have no effect here: they are for .xml and .urdf");
        }
        if self.mesh_prefix.is_some() && format != Some(ExportFormat::Urdf) {
            console.warn("--mesh-prefix has no effect here: it is for .urdf");
        }
    }

    /// `mesh` is the body's look.
    pub fn write(
        &self,
        body: Result<RigidBody, LostCells>,
        mesh: &Mesh,
        (file, path): (ExportFile, &Path),
        console: &Console,
    ) -> Done {
        let options = BodyOptions {
            density: self.density.unwrap_or(BodyOptions::default().density),
            mass: self.mass,
            is_free: self.free,
            link_name: self.link_name.clone(),
            mesh_prefix: self.mesh_prefix.clone().unwrap_or_default(),
        };
        let refuse = |lost| Problem::unsupported(lost).remedied_by(Remedy::Metres).in_file(path);
        let body = body.map_err(refuse)?.with_visual(mesh).with_options(&options);
        body.lost_cells().inspect(|lost| console.warn(format!("{lost}, and are left out")));
        if let Some(warning) = body.mass_warning() {
            console.warn(format!("{}: {warning}{}", path.display(), hint(Some(Remedy::Metres))));
        }
        Ok(file.write_body(&body)?)
    }
}

fn cell_row((number, cell): (usize, &ConvexSolid)) -> Row {
    row! { cell: number, volume: cell.volume, vertices: cell.positions.len(), triangles: cell.triangles.len(), neighbours: cell.neighbours.len() }
}
