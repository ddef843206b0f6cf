//! Saving an export, in the format of its extension, with the files that it refers to.

use std::path::{Path, PathBuf};

use super::asset::Asset;
use super::companions::{Companions, HullFolder, material_name};
use crate::cover::{RigidBody, Simulator};
use crate::geom::ConvexSolid;
use crate::io::writing::{Staged, commit_together};
use crate::io::{FileError, InFile, Problem, stem};
use crate::mesh::UpAxis;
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
    Sdf,
    Usd,
}

impl ExportFormat {
    const EXTENSIONS: [(Self, &str); 9] = [
        (Self::Csv, "csv"),
        (Self::Obj, "obj"),
        (Self::Glb, "glb"),
        (Self::Svg, "svg"),
        (Self::Mjcf, "xml"),
        (Self::Mjcf, "mjcf"),
        (Self::Urdf, "urdf"),
        (Self::Sdf, "sdf"),
        (Self::Usd, "usda"),
    ];

    /// Chooses the format by the extension. A name with none is taken as a table's.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let extension = path.extension().map_or("csv".into(), |typed| typed.to_string_lossy());
        suggest::choose("extension", &extension, &Self::EXTENSIONS)
            .map_err(|cause| Problem::unsupported(cause).in_file(path))
    }

    /// Whether a file of this format holds a whole body for `engine`, and not just its hulls.
    pub fn holds_a_body(self, engine: Option<Simulator>) -> bool {
        matches!(self, Self::Mjcf | Self::Urdf | Self::Sdf | Self::Usd)
            || self == Self::Glb && engine.is_some_and(Simulator::takes_glb)
    }
}

impl Parts<'_> {
    /// Writes the parts as `.glb`, as `.svg`, or as `.obj` with an `.mtl` beside it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        ExportFile::open(path.as_ref(), &[])?.write_parts(self, &stem(path)).map(drop)
    }
}

impl RigidBody<'_> {
    /// Writes MJCF (`.xml` or `.mjcf`), `.urdf`, `.sdf` or `.usda`, with any meshes and textures in
    /// folders beside it. For Unreal or Godot as the [engine](crate::cover::BodyOptions::engine), it writes `.glb`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        ExportFile::open(path.as_ref(), &[])?.write_body(self).map(drop)
    }
}

/// Writes an OBJ file for each hull into `folder`, and removes those of an earlier export.
pub fn save_hulls(folder: impl AsRef<Path>, hulls: &[ConvexSolid]) -> Result<(), FileError> {
    if let Some(cause) = unwritable_vertex(hulls) {
        return Err(Problem::malformed(cause).in_file(folder.as_ref()));
    }
    HullFolder::open(folder.as_ref())?.write(hulls).map(drop)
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
            ExportFormat::Urdf | ExportFormat::Sdf => drop(HullFolder::of_body(path)?),
            _ => {}
        }
        Ok(Self { format, file, path: path.into() })
    }

    /// Writes the parts, and gives the paths of any other files that go with them.
    pub fn write_parts(self, parts: &Parts, title: &str) -> Result<Vec<PathBuf>, FileError> {
        match self.format {
            ExportFormat::Glb => self.file.fill(|out| parts.write_glb(out))?.commit()?,
            ExportFormat::Svg => self.file.with_text(&parts.to_svg(title))?.commit()?,
            ExportFormat::Obj => {
                let name = material_name(&self.path)?;
                let (path, text) = (self.path.with_file_name(&name), parts.to_mtl());
                let file = self.file.with_text(&parts.to_obj(&name))?;
                commit_together(vec![Staged::holding(&path, text.as_bytes())?, file])?;
                return Ok(vec![path]);
            }
            _ => return Err(self.unsupported("pieces are saved as .obj, .glb or .svg")),
        }
        Ok(Vec::new())
    }

    /// Writes the body, and gives the paths of any other files that go with it.
    pub fn write_body(self, body: &RigidBody) -> Result<Vec<PathBuf>, FileError> {
        if !self.format.holds_a_body(body.options.engine) {
            let cause = "a body is saved as .xml, .mjcf, .urdf, .sdf or .usda, or as .glb for the engines unreal and godot";
            return Err(self.unsupported(cause));
        }
        body.check_mass().map_err(Problem::malformed).in_file(&self.path)?;
        let is_world = body.options.link_name.as_deref() == Some("world");
        if is_world && (body.options.is_free || self.format != ExportFormat::Urdf) {
            return Err(self.unsupported("the body cannot be named 'world', which is its parent"));
        }
        if self.format == ExportFormat::Glb {
            let glb = Asset::new(body, UpAxis::Y).glb();
            return self.file.fill(|out| glb.write(out))?.commit().map(|()| Vec::new());
        }
        let (asset, mut files) =
            (Asset::new(body, UpAxis::Z), Companions::new(HullFolder::of_body(&self.path)?));
        let text = match self.format {
            ExportFormat::Urdf => asset.urdf(&mut files),
            ExportFormat::Sdf => asset.sdf(&mut files),
            ExportFormat::Usd => asset.usda(&mut files),
            _ => asset.mjcf(Some(&mut files)).in_file(&self.path)?,
        };
        files.commit(Some(self.file.with_text(&text)?))
    }

    fn unsupported(&self, cause: &str) -> FileError {
        Problem::unsupported(cause).in_file(&self.path)
    }
}
