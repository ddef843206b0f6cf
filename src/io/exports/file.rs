//! Saving an export, in the format of its extension, with the files that it refers to.

use std::path::{Path, PathBuf};

use super::companions::{HullFolder, material_name};
use crate::cover::{Approximation, RigidBody};
use crate::geom::ConvexSolid;
use crate::io::writing::{Staged, commit_together};
use crate::io::{FileError, Problem, stem};
use crate::patches::parts::{Parts, unwritable_vertex};
use crate::suggest;

#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum ExportFormat {
    Csv,
    Obj,
    Glb,
    Svg,
    Mjcf,
    Urdf,
}

impl ExportFormat {
    const EXTENSIONS: [(Self, &str); 7] = [
        (Self::Csv, "csv"),
        (Self::Obj, "obj"),
        (Self::Glb, "glb"),
        (Self::Svg, "svg"),
        (Self::Mjcf, "xml"),
        (Self::Mjcf, "mjcf"),
        (Self::Urdf, "urdf"),
    ];

    /// Chooses the format by the extension. A name with none is taken as a table's.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let extension = path.extension().map_or("csv".into(), |typed| typed.to_string_lossy());
        suggest::choose("extension", &extension, &Self::EXTENSIONS)
            .map_err(|cause| Problem::unsupported(cause).in_file(path))
    }

    pub fn is_for_simulators(self) -> bool {
        matches!(self, Self::Mjcf | Self::Urdf)
    }
}

impl Parts<'_> {
    /// Writes the parts as `.glb`, as `.svg`, or as `.obj` with an `.mtl` beside it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        ExportFile::open(path.as_ref(), &[])?.write_parts(self, &stem(path))
    }
}

impl RigidBody<'_> {
    /// Writes MJCF (`.xml` or `.mjcf`), or `.urdf` with a folder of meshes beside it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        ExportFile::open(path.as_ref(), &[])?.write_body(self)
    }
}

impl Approximation {
    /// Fails if the hulls are too far from the origin to be written to `path` as OBJ.
    #[doc(hidden)]
    pub fn check_for_obj(&self, path: &Path) -> Result<(), FileError> {
        let cause = "the mesh is too far from the origin for a simulator to read its hulls from \
                     OBJ, as f32 would uncover it; move it nearer, or write .glb or a body";
        if self.is_near_origin { Ok(()) } else { Err(Problem::unsupported(cause).in_file(path)) }
    }
}

/// Writes an OBJ file for each hull into `folder`, and removes those of an earlier export.
pub fn save_hulls(folder: impl AsRef<Path>, hulls: &[ConvexSolid]) -> Result<(), FileError> {
    if let Some(cause) = unwritable_vertex(hulls) {
        return Err(Problem::malformed(cause).in_file(folder.as_ref()));
    }
    HullFolder::open(folder.as_ref())?.write(hulls)
}

/// An export that is known to be writable, before the work that will fill it.
#[doc(hidden)]
pub struct ExportFile {
    pub format: ExportFormat,
    file: Staged,
    path: PathBuf,
}

impl ExportFile {
    /// Checks that the export can be written, and that it will replace none of the `inputs`.
    pub fn open(path: &Path, inputs: &[&Path]) -> Result<Self, FileError> {
        let (format, file) = (ExportFormat::of(path)?, Staged::sparing(path, inputs)?);
        match format {
            ExportFormat::Obj => drop(material_name(path)?),
            ExportFormat::Urdf => drop(HullFolder::of_body(path)?),
            _ => {}
        }
        Ok(Self { format, file, path: path.into() })
    }

    pub fn write_parts(self, parts: &Parts, title: &str) -> Result<(), FileError> {
        match self.format {
            ExportFormat::Glb => self.file.fill(|out| parts.write_glb(out))?.commit(),
            ExportFormat::Svg => self.file.with_text(&parts.to_svg(title))?.commit(),
            ExportFormat::Obj => {
                let name = material_name(&self.path)?;
                let (path, text) = (self.path.with_file_name(&name), parts.to_mtl());
                let file = self.file.with_text(&parts.to_obj(&name))?;
                commit_together(vec![Staged::holding(&path, text.as_bytes())?, file])
            }
            _ => Err(self.unsupported("pieces are saved as .obj, .glb or .svg")),
        }
    }

    pub fn write_body(self, body: &RigidBody) -> Result<(), FileError> {
        body.check_mass().map_err(|error| Problem::malformed(error).in_file(&self.path))?;
        let is_world = body.options.link_name.as_deref() == Some("world");
        if is_world && (body.options.is_free || self.format == ExportFormat::Mjcf) {
            return Err(self.unsupported("the body cannot be named 'world', which is its parent"));
        }
        match self.format {
            ExportFormat::Mjcf => self.file.with_text(&body.to_mjcf())?.commit(),
            ExportFormat::Urdf => {
                let folder = HullFolder::of_body(&self.path)?;
                let visual = body.visual.map(|mesh| body.obj(mesh.positions(), mesh.triangles()));
                let visual = visual.map(|text| folder.stage_visual(&text)).transpose()?;
                let urdf = self.file.with_text(&body.urdf(&folder))?;
                let obj = |cell: &ConvexSolid| body.obj(&cell.positions, &cell.triangles);
                let cells = body.cells.iter().filter(|it| body.primitive(it.0).is_none());
                let cells = cells.map(|&(number, cell, _)| (number, obj(cell)));
                folder.commit(cells.collect(), visual.into_iter().chain([urdf]).collect())
            }
            _ => Err(self.unsupported("a body is saved as .xml, .mjcf or .urdf")),
        }
    }

    fn unsupported(&self, cause: &str) -> FileError {
        Problem::unsupported(cause).in_file(&self.path)
    }
}
