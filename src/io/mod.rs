//! Reading and writing files. Nothing below this layer opens one.

mod error;
pub(crate) mod exports;
pub(crate) mod images;
pub(crate) mod meshes;
pub(crate) mod robots;
pub(crate) mod tables;
mod text;
mod visible_sets;
pub(crate) mod writing;
pub(crate) mod xml;

use std::path::{Path, PathBuf};

pub use error::{FileError, FileErrorKind};
pub(crate) use error::{InFile, Problem, Remedy};
pub use images::Image;
pub use images::maps::HeightMap;
pub use meshes::{MeshFormat, load_hulls};
pub(crate) use meshes::{MeshWriter, is_part_of_a_mesh, load_model, meshes_in, obj_records};
pub(crate) use text::decode;
use writing::ledger;
pub use writing::ledger::sparing;
pub use writing::save_page;

/// The largest file that is read, in bytes. An ASCII STL of 50 million triangles takes 14 GB.
const MAX_FILE_BYTES: u64 = 32 << 30;

/// Opens an input, which the command may then not overwrite.
pub(crate) fn open_input(path: &Path) -> Result<std::fs::File, Problem> {
    let file = std::fs::File::open(path)?;
    ledger::enter_input(path).map(|()| file)
}

/// Reads an input, which the command may then not overwrite.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let bytes = read_own(path)?;
    ledger::enter_input(path).map(|()| bytes)
}

/// Reads a file that Hullwright keeps up to date.
pub(crate) fn read_own(path: &Path) -> Result<Vec<u8>, Problem> {
    let size = std::fs::metadata(path)?.len();
    if size > MAX_FILE_BYTES {
        return Err(Problem::too_large(format!(
            "{size} bytes is over the limit of {MAX_FILE_BYTES}"
        )));
    }
    Ok(std::fs::read(path)?)
}

/// A file's name without its folder and its extension.
pub(crate) fn stem(path: impl AsRef<Path>) -> String {
    path.as_ref().file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A file's extension in lower case. It is empty if the name has none.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn has_extension(path: &Path, lower_case: &str) -> bool {
    extension(path) == lower_case
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether `path` is named as a table is. Some commands take either a table or a model.
pub(crate) fn is_table(path: &Path) -> bool {
    path == "-" || ["csv", "tsv", "txt"].contains(&&*extension(path))
}

/// Resolves a model that a file in `folder` names: a path from there, a built-in or a primitive.
pub(crate) fn model_path(folder: &Path, typed: &str) -> PathBuf {
    let path = folder.join(typed);
    let is_file_name = extension(&path).starts_with(char::is_alphabetic);
    if path.is_file() || is_file_name { path } else { typed.into() }
}
