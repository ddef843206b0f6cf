//! What the name of a file says about it.

use std::path::{Path, PathBuf};

/// A file's name without its folder and its extension.
pub fn stem(path: impl AsRef<Path>) -> String {
    path.as_ref().file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A file's extension in lower case. It is empty if the name has none.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether `path` has this extension, in any letter case.
pub fn has_extension(path: &Path, lower_case: &str) -> bool {
    extension(path) == lower_case
}

/// Whether `path` is a folder, or ends in a slash as the name of a new one does.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether `path` is named as a table is. Some commands take either a table or a model.
pub fn is_table(path: &Path) -> bool {
    let is_cloud = path.to_str().and_then(split_cloud).is_some();
    path == "-" || !is_cloud && ["csv", "tsv", "txt"].contains(&&*extension(path))
}

/// Splits `points:RADIUS:FILE` or `voxels:SIZE:FILE` into its three parts.
pub(crate) fn split_cloud(typed: &str) -> Option<[&str; 3]> {
    let (kind, rest) = typed.split_once(':')?;
    let (size, file) = rest.split_once(':').unwrap_or((rest, ""));
    ["points", "voxels"]
        .iter()
        .any(|it| kind.eq_ignore_ascii_case(it))
        .then_some([kind, size, file])
}

/// Resolves a model that a file in `folder` names: a path from there, a built-in or a primitive.
pub(crate) fn model_path(folder: &Path, typed: &str) -> PathBuf {
    if let Some([kind, size, file]) = split_cloud(typed) {
        return format!("{kind}:{size}:{}", folder.join(file).display()).into();
    }
    let path = folder.join(typed);
    let is_file_name = extension(&path).starts_with(char::is_alphabetic);
    if path.is_file() || is_file_name { path } else { typed.into() }
}
