//! Reading the looks of a mesh file.

use std::path::Path;

use super::{MeshFormat, gltf, mtl};
use crate::io::{FileError, InFile, Problem, decode, read_bytes, stem};
use crate::mesh::{Appearance, MeshOptions, UpAxis};

impl Appearance {
    /// Reads the looks of the mesh that [`Mesh::named`](crate::Mesh::named) gives for these arguments.
    /// Only OBJ and glTF files have any. A texture or a material that cannot be read is a
    /// [warning](Self::warnings).
    pub fn load(path: impl AsRef<Path>, options: &MeshOptions) -> Result<Self, FileError> {
        let mut all = read(path.as_ref(), options, false).in_file(path.as_ref())?;
        Ok(all.pop().unwrap_or(Self::PLAIN))
    }

    /// Reads the looks of each mesh that [`Mesh::load_parts`](crate::Mesh::load_parts) gives, in its order.
    pub fn load_parts(
        path: impl AsRef<Path>,
        options: &MeshOptions,
    ) -> Result<Vec<Self>, FileError> {
        read(path.as_ref(), options, true).in_file(path.as_ref())
    }
}

fn read(path: &Path, options: &MeshOptions, in_parts: bool) -> Result<Vec<Appearance>, Problem> {
    let ((soup, paint), up) = match MeshFormat::of_path(path) {
        Some(MeshFormat::Obj) => {
            (mtl::parse_painted(&decode(&read_bytes(path)?), path)?, UpAxis::Z)
        }
        Some(MeshFormat::Gltf) => (gltf::parse_painted(&read_bytes(path)?, path)?, UpAxis::Y),
        _ => return Ok(vec![Appearance::PLAIN]),
    };
    let parts = match in_parts {
        true => soup.parts(&stem(path))?.1,
        false => vec![(0..soup.polygon_count()).collect()],
    };
    Ok(paint.appearances(soup, &parts, options.scale, up)?)
}
