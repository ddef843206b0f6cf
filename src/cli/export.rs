//! Writing pieces, cells and hulls, as a table or as an export.

use std::path::Path;

use super::console::{Console, Destination};
use super::typed::above_zero;
use super::{Done, Failure};
use crate::cover::{BodyOptions, Simulator};
use crate::front::{
    ExportFile, ExportFormat, Problem, Remedy, Row, row, stem, to_csv, write_pieces,
};
use crate::geom::ConvexSolid;
use crate::mesh::{Appearance, UpAxis};
use crate::{Decomposition, Mesh, MeshOptions, Parts, RigidBody};

/// An output that has been opened, of the kind that its name selects.
pub(super) enum Target<'a> {
    Table(Destination),
    Parts(ExportFile),
    Body(ExportFile, &'a Path),
}

impl<'a> Target<'a> {
    /// Opens the file at `path`, which must be none of the `inputs`, or else stdout for a table.
    pub fn open(path: Option<&'a Path>, inputs: &[&Path]) -> Result<Self, Failure> {
        let file = path.unwrap_or(Path::new(""));
        Ok(match ExportFormat::of(file)? {
            ExportFormat::Csv => Self::Table(Destination::for_mesh(path, inputs)?),
            _ if is_for_simulators(file) => Self::Body(ExportFile::open(file, inputs)?, file),
            _ => Self::Parts(ExportFile::open(file, inputs)?),
        })
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self, Self::Table(destination) if destination.is_stdout())
    }

    /// Writes each piece's faces or, in an export, its hull if `as_hulls` is set.
    pub fn write_pieces(
        self,
        (name, mesh): (&Path, &Mesh),
        pieces: &Decomposition,
        as_hulls: bool,
    ) -> Done {
        let parts = if as_hulls { Parts::of_hulls } else { Parts::of_patches };
        match self {
            Self::Table(table) => table.write(&mut |out| Ok(write_pieces(out, pieces, mesh)?)),
            Self::Parts(file) => {
                Ok(file.write_parts(&parts(mesh, pieces)?, &stem(name)).map(drop)?)
            }
            Self::Body(..) => unreachable!("only convex solids make a body"),
        }
    }

    /// Writes the cells of the mesh that was read from `name` with these options.
    pub fn write_cells(
        self,
        (name, mesh, reading): (&Path, &Mesh, &MeshOptions),
        cells: &[ConvexSolid],
        body: &BodyArgs,
        console: &Console,
    ) -> Done {
        match self {
            Self::Table(table) => {
                table.write_bytes(to_csv(&Vec::from_iter(cells.iter().enumerate().map(cell_row))))
            }
            Self::Parts(file) => {
                Ok(file.write_parts(&Parts::of_cells(cells), &stem(name)).map(drop)?)
            }
            Self::Body(file, path) => {
                let too_small =
                    |lost| Problem::unsupported(lost).remedied_by(Remedy::Metres).in_file(path);
                let looks = Appearance::load(name, reading)?;
                let rigid =
                    RigidBody::new(&stem(name), cells).map_err(too_small)?.with_visual(mesh);
                let rigid = rigid.with_appearance(&looks).with_options(&body.options());
                console.tell(rigid.notices(&path.to_string_lossy()));
                Ok(file.write_body(&rigid).map(drop)?)
            }
        }
    }
}

pub(super) fn is_for_simulators(path: &Path) -> bool {
    ExportFormat::of(path).is_ok_and(|format| format.holds_a_body(None))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Bodies for a simulator")]
pub(super) struct BodyArgs {
    /// The density, in kilograms per cubic metre [default: 1000]
    #[arg(long, value_name = "D", value_parser = above_zero, allow_negative_numbers = true)]
    density: Option<f64>,
    /// The mass in kilograms, in place of a density
    #[arg(long, value_name = "KG", value_parser = above_zero, allow_negative_numbers = true, conflicts_with = "density")]
    mass: Option<f64>,
    /// Give the body a joint that lets it fall
    #[arg(long)]
    free: bool,
    /// The name of the body or link [default: the mesh's, with _body after it]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    link_name: Option<String>,
    /// What URDF and SDF put before their meshes' paths, such as package://arm/meshes
    #[arg(long, value_name = "PREFIX")]
    mesh_prefix: Option<String>,
    /// Give MJCF a file for each mesh, as Drake needs, in place of vertices in its own text
    #[arg(long)]
    mesh_files: bool,
    /// The axis that is up in the mesh, y or z. The body is turned to stand upright [default: y for glTF, and otherwise z]
    #[arg(long, value_name = "AXIS")]
    up: Option<UpAxis>,
}

impl BodyArgs {
    /// Warns of any of these flags that the format of `output` does not use.
    pub fn warn_if_idle(
        &self,
        output: Option<&Path>,
        engine: Option<Simulator>,
        console: &Console,
    ) {
        use ExportFormat::{Mjcf, Sdf, Urdf};
        let format = output.and_then(|path| ExportFormat::of(path).ok());
        let is_for_body =
            self.density.or(self.mass).is_some() || self.free || self.link_name.is_some();
        let flags = [
            (
                is_for_body && !output.is_some_and(is_for_simulators),
                "--density, --mass, --free and --link-name have no effect here: they are for .xml, .urdf, .sdf and .usda",
            ),
            (
                self.mesh_prefix.is_some() && !matches!(format, Some(Urdf | Sdf)),
                "--mesh-prefix has no effect here: it is for .urdf and .sdf",
            ),
            (
                self.mesh_files && format != Some(Mjcf),
                "--mesh-files has no effect here: it is for .xml",
            ),
            (
                self.up.is_some() && !format.is_some_and(|it| it.holds_a_body(engine)),
                "--up has no effect here: bare hulls stay in the mesh's frame",
            ),
        ];
        flags.iter().filter(|(is_idle, _)| *is_idle).for_each(|(_, text)| console.warn(text));
    }

    pub fn options(&self) -> BodyOptions {
        BodyOptions::default()
            .with_density(self.density.unwrap_or(BodyOptions::default().density))
            .with_mass(self.mass)
            .with_free(self.free)
            .with_mesh_files(self.mesh_files)
            .with_up(self.up)
            .with_link_name(self.link_name.clone())
            .with_mesh_prefix(self.mesh_prefix.clone().unwrap_or_default())
    }
}

fn cell_row((number, cell): (usize, &ConvexSolid)) -> Row {
    row! { cell: number, volume: cell.volume, vertices: cell.positions.len(), triangles: cell.triangles.len(), neighbours: cell.neighbours.len() }
}
