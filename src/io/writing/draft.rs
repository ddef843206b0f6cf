//! Hidden files that are being written. All are listed, so that an interrupt can remove them.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::io::{FileError, InFile};

static DRAFTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn drafts() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The next contents of `target`. A draft holds no file open, and is removed unless it is placed.
pub(crate) struct Draft {
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// Makes a draft with the permissions of the file that it will replace, or else the usual ones.
    pub fn beside(target: &Path) -> io::Result<(Self, File)> {
        let folder = target.parent().unwrap_or(target);
        std::fs::create_dir_all(folder)?;
        let mut drafts = drafts();
        // The file is opened here, because `tempfile` would make it private.
        let create = |draft: &Path| File::create_new(draft);
        let made = tempfile::Builder::new().prefix(".hullwright-").make_in(folder, create)?;
        let (file, path) = made.keep()?;
        drafts.insert(path.clone());
        if let Ok(earlier) = target.metadata() {
            inherit_access(&file, &earlier);
        }
        Ok((Self { path, target: target.into() }, file))
    }

    /// Puts each draft in place of its target. An interrupt waits until all are there.
    pub fn place_all(all: &[Self]) -> Result<(), FileError> {
        let mut drafts = drafts();
        all.iter().try_for_each(|Self { path, target }| {
            std::fs::rename(path, target).in_file(target)?;
            drafts.remove(path);
            Ok(())
        })
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let mut drafts = drafts();
        if drafts.remove(&self.path) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

/// Copies the owner and mode where it can. Only root may give a file away, and FAT has no modes.
fn inherit_access(file: &File, earlier: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, None, Some(earlier.gid()));
        let _ = fchown(file, Some(earlier.uid()), None);
    }
    let _ = file.set_permissions(earlier.permissions());
}

/// Removes every draft, and lets no other be made or placed while `end` ends the process.
#[cfg(all(unix, feature = "cli"))]
pub fn abandon_all(end: impl FnOnce()) {
    let drafts = drafts();
    drafts.iter().for_each(|path| _ = std::fs::remove_file(path));
    end();
}
