//! The bytes that a buffer's URI stands for.
//!
//! Any bytes can be read as vertices, so a stranger's model must not reach a user's other files.

use std::path::{Component, Path, PathBuf};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use crate::io::text::quoted;
use crate::io::{Problem, has_extension, read_bytes};

/// Reads inline data, or a file in or below the folder of the model at `path`.
pub(super) fn fetch(uri: &str, path: Option<&Path>) -> Result<Vec<u8>, Problem> {
    let inline = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
    if let Some((_, data)) = inline {
        let bytes = BASE64_STANDARD_NO_PAD.decode(data.trim_end_matches('='));
        return bytes.map_err(|it| Problem::malformed(format!("inline data is damaged: {it}")));
    }
    let cause = format!("the buffer {} is no file in or below the model's own folder", quoted(uri));
    let file = path.and_then(|model| find(&relative_path(uri)?, model));
    read_bytes(&file.ok_or_else(|| Problem::unsupported(cause))?)
}

/// Turns a URI into a path, unless it has a scheme, is absolute, or climbs above its start.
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

/// Finds a buffer's file. An installed model is often a symbolic link, and then has two folders:
/// the link's and its target's. A buffer's link may lead into either, or to a `.bin` file of its
/// name.
fn find(name: &Path, model: &Path) -> Option<PathBuf> {
    let beside_link = std::path::absolute(model).ok()?.parent()?.canonicalize().ok()?;
    let folders = [beside_link, model.canonicalize().ok()?.parent()?.to_owned()];
    let target = folders.iter().find_map(|folder| folder.join(name).canonicalize().ok())?;
    let is_own = folders.iter().any(|folder| target.starts_with(folder))
        || (has_extension(&target, "bin") && target.file_name() == name.file_name());
    (is_own && target.is_file()).then_some(target)
}
