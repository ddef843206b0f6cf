//! The bytes that a buffer's URI stands for.
//!
//! Any bytes pass for vertices, so a model from a stranger must not lead to a user's other files.

use std::path::{Component, Path, PathBuf};

use base64::Engine;

use crate::io::{Problem, has_extension, read_bytes, text};

/// Inline data, or a file in or below the folder of the model at `path`.
pub(super) fn fetch(uri: &str, path: Option<&Path>) -> Result<Vec<u8>, Problem> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"))
    {
        let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
        return engine
            .decode(data.trim_end_matches('='))
            .map_err(|error| Problem::malformed(format!("inline data is damaged: {error}")));
    }
    let file = path.and_then(|model| find(&relative_path(uri)?, model)).ok_or_else(|| {
        Problem::unsupported(format!(
            "the buffer {} is no file in or below the model's own folder",
            text::quoted(uri)
        ))
    })?;
    read_bytes(&file)
}

/// None if it has a scheme, is absolute, or climbs above where it starts.
fn relative_path(uri: &str) -> Option<PathBuf> {
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let mut path = PathBuf::new();
    for component in Path::new(&name).components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return None,
        }
    }
    (!uri.contains(':')).then_some(path)
}

/// An installed model is often a symbolic link, and then has two folders: the link's and its
/// target's. A buffer's link may lead into either, or to a `.bin` file of the same name.
fn find(name: &Path, model: &Path) -> Option<PathBuf> {
    let beside_link = std::path::absolute(model).ok()?.parent()?.canonicalize().ok()?;
    let folders = [beside_link, model.canonicalize().ok()?.parent()?.to_owned()];
    let target = folders.iter().find_map(|folder| folder.join(name).canonicalize().ok())?;
    let is_own = folders.iter().any(|folder| target.starts_with(folder))
        || (has_extension(&target, "bin") && target.file_name() == name.file_name());
    (is_own && target.is_file()).then_some(target)
}
