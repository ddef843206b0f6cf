//! Files of convex hulls, as any tool writes them.

use std::path::{Path, PathBuf};

use super::{MeshFormat, extension, parse};
use crate::geom::Point;
use crate::io::{FileError, Problem, read_bytes};

/// The points of each hull in a mesh file, or in a folder that has a file for each.
///
/// In one file, a hull is an OBJ's `o` or `g`, or a glTF's primitive. Failing those, it is a
/// connected set of faces.
pub fn load_hulls(path: impl AsRef<Path>) -> Result<Vec<Vec<Point>>, FileError> {
    let objects = |path: &Path| {
        let format = MeshFormat::from_extension(&extension(path));
        let soup = read_bytes(path).and_then(|bytes| parse(&bytes, format, Some(path)));
        soup.and_then(|soup| Ok(soup.objects(1.0)?)).map_err(|problem| problem.in_file(path))
    };
    match path.as_ref() {
        folder if folder.is_dir() => {
            meshes_in(folder)?.iter().map(|file| Ok(objects(file)?.concat())).collect()
        }
        file => objects(file),
    }
}

/// The mesh files directly in `folder`, in order of name. There is at least one.
pub(crate) fn meshes_in(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let listing =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = listing.map_err(|error| Problem::from(error).in_file(folder))?;
    // macOS leaves a `._` file beside each one that it copies to a foreign disk.
    let is_hidden = |file: &Path| {
        file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    files.retain(|file| {
        file.is_file() && !is_hidden(file) && MeshFormat::from_extension(&extension(file)).is_some()
    });
    files.sort();
    if files.is_empty() {
        Err(Problem::unsupported("this folder holds no mesh file").in_file(folder))
    } else {
        Ok(files)
    }
}
