//! Writing pieces, cells and hulls, as a table or as an export.

use std::fmt::Display;
use std::path::Path;

use super::console::{Console, Destination};
use super::typed::above_zero;
use super::{Done, Failure, hint, refused_at};
use crate::cover::{BodyOptions, LostCells};
use crate::front::{
    ExportFile, ExportFormat, HullFolder, Remedy, Row, has_extension, row, stem, to_csv,
    write_pieces,
};
use crate::geom::ConvexSolid;
use crate::{Decomposition, Mesh, Parts, RigidBody};

/// An output that has been opened, of the kind that its name selects.
pub(super) enum Target<'a> {
    Table(Destination),
    Folder(HullFolder),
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

    pub fn is_obj(&self) -> bool {
        matches!(self, Self::Folder(_))
            || matches!(self, Self::Parts(file) if file.format == ExportFormat::Obj)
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
            Self::Parts(file) => Ok(file.write_parts(&parts(mesh, pieces)?, &stem(name))?),
            Self::Folder(_) | Self::Body(..) => unreachable!("only convex solids go to these"),
        }
    }

    /// Writes cells or hulls. `rigid` makes the body that a simulator's file holds, given its name.
    pub fn write_solids<'b>(
        self,
        (name, mesh): (&Path, &'b Mesh),
        solids: &[ConvexSolid],
        rigid: &dyn Fn(&str) -> Result<RigidBody<'b>, LostCells>,
        (body, console): (&BodyArgs, &Console),
    ) -> Done {
        match self {
            Self::Table(table) => {
                table.write_bytes(to_csv(&Vec::from_iter(solids.iter().enumerate().map(cell_row))))
            }
            Self::Folder(folder) => Ok(folder.write(solids)?),
            Self::Parts(file) => Ok(file.write_parts(&Parts::of_cells(solids), &stem(name))?),
            Self::Body(file, path) => {
                let in_metres =
                    |cause: &dyn Display| format!("{cause}{}", hint(Some(Remedy::Metres)));
                let rigid =
                    rigid(&stem(name)).map_err(|lost| refused_at(path, in_metres(&lost)))?;
                let rigid = rigid.with_visual(mesh).with_options(&body.options());
                rigid
                    .lost_cells()
                    .inspect(|lost| console.warn(format!("{lost}, and are left out")));
                console.warn_about(path, rigid.mass_warning().map(|it| in_metres(&it)).as_slice());
                Ok(file.write_body(&rigid)?)
            }
        }
    }
}

pub(super) fn is_for_simulators(path: &Path) -> bool {
    ExportFormat::of(path).is_ok_and(ExportFormat::is_for_simulators)
}

/// Whether `path` is a folder, or ends in a slash as the name of a new one does.
pub(super) fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

#[derive(clap::Args)]
#[command(next_help_heading = "MJCF and URDF")]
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
    /// What a URDF puts before its meshes' paths, such as package://arm/meshes
    #[arg(long, value_name = "PREFIX")]
    mesh_prefix: Option<String>,
}

impl BodyArgs {
    /// Warns of any of these flags that the format of `output` does not use.
    pub fn warn_if_idle(&self, output: Option<&Path>, console: &Console) {
        let is_for_body =
            self.density.or(self.mass).is_some() || self.free || self.link_name.is_some();
        if is_for_body && !output.is_some_and(is_for_simulators) {
            console.warn("--density, --mass, --free and --link-name have no effect here: they are for .xml and .urdf");
        }
        if self.mesh_prefix.is_some() && !output.is_some_and(|path| has_extension(path, "urdf")) {
            console.warn("--mesh-prefix has no effect here: it is for .urdf");
        }
    }

    fn options(&self) -> BodyOptions {
        BodyOptions::default()
            .with_density(self.density.unwrap_or(BodyOptions::default().density))
            .with_mass(self.mass)
            .with_free(self.free)
            .with_link_name(self.link_name.clone())
            .with_mesh_prefix(self.mesh_prefix.clone().unwrap_or_default())
    }
}

fn cell_row((number, cell): (usize, &ConvexSolid)) -> Row {
    row! { cell: number, volume: cell.volume, vertices: cell.positions.len(), triangles: cell.triangles.len(), neighbours: cell.neighbours.len() }
}
