//! Files of convex hulls, as any tool writes them.

use std::path::{Path, PathBuf};

use super::{MeshFormat, read_soup};
use crate::geom::Point;
use crate::io::{FileError, InFile, Problem, is_hidden};

/// Reads the points of each hull in a mesh file, or in a folder that has a file for each.
///
/// In one file, a hull is an OBJ's `o` or `g`, or a glTF's primitive. Failing those, it is a
/// connected set of faces.
pub fn load_hulls(path: impl AsRef<Path>) -> Result<Vec<Vec<Point>>, FileError> {
    let objects = |path: &Path| read_soup(path).in_file(path)?.objects(1.0).in_file(path);
    match path.as_ref() {
        file if !file.is_dir() => objects(file),
        folder => meshes_in(folder)?.iter().map(|file| Ok(objects(file)?.concat())).collect(),
    }
}

/// Lists the mesh files directly in `folder`, in order of name. A folder with none is an error.
fn meshes_in(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let mut files = Vec::new();
    for entry in folder.read_dir().in_file(folder)? {
        let file = entry.in_file(folder)?.path();
        // macOS leaves a `._` file beside each one that it copies to a foreign disk.
        if file.is_file() && !is_hidden(&file) && MeshFormat::of_path(&file).is_some() {
            files.push(file);
        }
    }
    files.sort();
    let none = || Problem::unsupported("this folder holds no mesh file").in_file(folder);
    if files.is_empty() { Err(none()) } else { Ok(files) }
}
