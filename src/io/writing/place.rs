//! Which file a path means, however it is spelled.

use std::fs::Metadata;
use std::path::{Component, Path, PathBuf};

/// Linux follows this many links before it calls them a loop.
const MOST_LINKS: usize = 40;

/// Finds where `path` leads once links are followed and folders are made. It need not exist.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    fn walk(place: &mut PathBuf, path: &Path, links: &mut usize) {
        for step in path.components().filter(|&step| step != Component::CurDir) {
            if step == Component::ParentDir {
                place.pop();
                continue;
            }
            place.push(step);
            if let Ok(target) = place.read_link()
                && *links < MOST_LINKS
            {
                *links += 1;
                place.pop();
                walk(place, &target, links);
            }
        }
    }
    let mut place = PathBuf::new();
    walk(&mut place, &std::path::absolute(path).unwrap_or_else(|_| path.into()), &mut 0);
    place
}

/// Finds the way to `path` from the folder of the file `from`, with `/` between its steps. The last step
/// is kept even if it is a link, since a reader may go by its name.
pub(crate) fn relative(path: &Path, from: &Path) -> String {
    let folder = resolve(&from.with_file_name("."));
    let path = match path.parent().zip(path.file_name()) {
        Some((above, name)) => resolve(&above.join(".")).join(name),
        None => resolve(path),
    };
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A key that is equal for all the names of one ordinary file. Devices, pipes and folders have
/// none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FileId {
    /// A device and an inode, which hard links and open streams share.
    #[cfg(unix)]
    Node(u64, u64),
    /// The resolved path stands for a file that is yet to be made, and on systems with no inodes.
    Place(PathBuf),
}

impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        match path.metadata().or_else(|_| resolve(path).metadata()) {
            Ok(found) if !found.is_file() => None,
            found => found.ok().and_then(Self::of_node).or_else(|| Some(Self::of_place(path))),
        }
    }

    /// The file that a standard stream was redirected to.
    #[cfg(unix)]
    pub fn of_stream(stream: impl std::os::fd::AsFd) -> Option<Self> {
        let file = std::fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
        file.metadata().ok().filter(Metadata::is_file).and_then(Self::of_node)
    }

    #[cfg(not(unix))]
    pub fn of_stream<S>(_: S) -> Option<Self> {
        None
    }

    #[cfg(unix)]
    fn of_node(found: Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self::Node(found.dev(), found.ino()))
    }

    #[cfg(not(unix))]
    fn of_node(_: Metadata) -> Option<Self> {
        None
    }

    fn of_place(path: &Path) -> Self {
        let (place, ignores_case) = (resolve(path), cfg!(any(windows, target_os = "macos")));
        Self::Place(if ignores_case {
            place.as_os_str().to_ascii_lowercase().into()
        } else {
            place
        })
    }
}
