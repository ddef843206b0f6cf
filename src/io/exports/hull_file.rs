//! Saving an approximation, as its bare hulls or as a whole body.

use std::path::{Path, PathBuf};

use super::companions::HullFolder;
use super::file::{ExportFile, ExportFormat};
use crate::cover::{Approximation, BodyOptions, RigidBody};
use crate::io::{FileError, InFile, Problem, Remedy, is_folder};
use crate::mesh::{Appearance, Mesh};
use crate::notices::Notice;
use crate::patches::Parts;

enum Destination {
    Folder(HullFolder),
    File(ExportFile),
}

/// A place for hulls that is known to be writable, before the work that will fill it.
#[doc(hidden)]
pub struct HullFile<'a> {
    destination: Destination,
    path: &'a Path,
    body: &'a BodyOptions,
}

impl<'a> HullFile<'a> {
    pub fn open(
        path: &'a Path,
        body: &'a BodyOptions,
        inputs: &[&Path],
    ) -> Result<Self, FileError> {
        let cause = "hulls are saved as .obj, .glb, .svg, .xml, .urdf, .sdf or .usda, or in a folder whose name ends in /";
        let destination = match ExportFormat::of(path) {
            _ if is_folder(path) => Destination::Folder(HullFolder::open(path)?),
            Ok(ExportFormat::Csv) | Err(_) => return Err(Problem::unsupported(cause).in_file(path)),
            Ok(_) => Destination::File(ExportFile::open(path, inputs)?),
        };
        Ok(Self { destination, path, body })
    }

    pub fn holds_a_body(&self) -> bool {
        matches!(&self.destination, Destination::File(it) if it.format.holds_a_body(self.body.engine))
    }

    /// Writes the hulls of `mesh`. It gives the paths of the files that go with the one that was named,
    /// and the notices about the body.
    pub fn write(
        self,
        (name, mesh, looks): (&str, &Mesh, Option<&Appearance>),
        found: &Approximation,
    ) -> Result<(Vec<PathBuf>, Vec<Notice>), FileError> {
        let holds_a_body = self.holds_a_body();
        let others = match self.destination {
            Destination::File(file) if holds_a_body => {
                let too_small = |lost| Problem::unsupported(lost).remedied_by(Remedy::Metres);
                let body =
                    RigidBody::of_hulls(name, found).map_err(too_small).in_file(self.path)?;
                let body = looks.into_iter().fold(body, RigidBody::with_appearance);
                let body = body.with_visual(mesh).with_options(self.body);
                return Ok((file.write_body(&body)?, body.notices(&self.path.to_string_lossy())));
            }
            Destination::File(file) => {
                if file.format == ExportFormat::Obj {
                    found.check_for_obj(self.path)?;
                }
                file.write_parts(&Parts::of_cells(&found.hulls), name)?
            }
            Destination::Folder(folder) => {
                found.check_for_obj(self.path).and_then(|()| folder.write(&found.hulls))?
            }
        };
        Ok((others, Vec::new()))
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
