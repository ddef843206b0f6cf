//! Writing files so that a failure leaves the earlier ones whole.

pub(crate) mod checksums;
pub(crate) mod draft;
pub(crate) mod ledger;
pub(crate) mod place;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::io::{FileError, Problem};
use draft::Draft;
use ledger::Claim;
use place::{FileId, resolve};

/// A file that is written beside its place, and takes that place only on [`commit`](Self::commit).
pub(crate) struct Staged {
    path: PathBuf,
    /// None for a device or a pipe, which cannot be replaced and is written directly.
    claim: Option<Claim>,
    draft: Option<Draft>,
}

impl Staged {
    /// Fails now, before any long work, if `path` cannot be written.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let staged = Self::claim(path)?;
        if staged.claim.is_some() {
            Draft::beside(&resolve(path)).map_err(|error| failure(path, error))?;
        }
        Ok(staged)
    }

    /// [`open`](Self::open), unless `path` is one of the `inputs`, which need not have been read yet.
    pub fn sparing(path: &Path, inputs: &[&Path]) -> Result<Self, FileError> {
        let target = FileId::of(path);
        if target.is_some() && inputs.iter().any(|it| it.is_file() && FileId::of(it) == target) {
            return Err(ledger::input_in_the_way().in_file(path));
        }
        Self::open(path)
    }

    /// Fills a file that needs no early check.
    pub fn holding(path: &Path, bytes: &[u8]) -> Result<Self, FileError> {
        Self::claim(path)?.fill(|out| out.write_all(bytes))
    }

    fn claim(path: &Path) -> Result<Self, FileError> {
        ledger::spare(path)?;
        let claim = || -> Result<_, Problem> {
            let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
                .iter()
                .any(|stream| path.starts_with(stream));
            // A link is followed, so that the file behind it is replaced and not the link.
            let target = resolve(path);
            if target.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
            }
            match path.metadata().or_else(|_| target.metadata()) {
                Ok(found) if is_stream || !found.is_file() => return Ok(None),
                // Renaming would get round a file's write protection.
                Ok(_) => drop(File::options().append(true).open(&target)?),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error.into()),
            }
            Claim::new(path).map(Some)
        };
        let claim = claim().map_err(|problem| problem.in_file(path))?;
        Ok(Self { path: path.into(), claim, draft: None })
    }

    pub fn fill(
        mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, FileError> {
        let filled = || {
            let (draft, file) = match self.claim {
                Some(_) => {
                    Draft::beside(&resolve(&self.path)).map(|(it, file)| (Some(it), file))?
                }
                None => (None, File::options().append(true).open(&self.path)?),
            };
            let mut out = BufWriter::new(&file);
            write(&mut out)?;
            out.flush()?;
            if draft.is_some() {
                file.sync_all()?;
            }
            Ok(draft)
        };
        self.draft = filled().map_err(|error| failure(&self.path, error))?;
        Ok(self)
    }

    pub fn commit(self) -> Result<(), FileError> {
        commit_together([self])
    }
}

/// Puts filled files in their places, in order.
pub(crate) fn commit_together(files: impl IntoIterator<Item = Staged>) -> Result<(), FileError> {
    let drafts: Vec<Draft> = files.into_iter().filter_map(|file| file.draft).collect();
    Draft::place_all(&drafts).map_err(|(path, error)| failure(path, error))
}

pub(crate) fn write_with(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    Staged::claim(path)?.fill(write)?.commit()
}

/// Writes a page's `html`. An earlier file is replaced only once the new one is whole.
pub fn save_page(path: impl AsRef<Path>, html: &str) -> Result<(), FileError> {
    Staged::holding(path.as_ref(), html.as_bytes())?.commit()
}

/// What stands where a file that the user did not name is to go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Occupant {
    Nothing,
    Ours,
    Foreign,
}

impl Occupant {
    /// `is_ours` judges a file by its contents, whose line endings Git may have changed.
    pub fn of(path: &Path, is_ours: impl FnOnce(&str) -> bool) -> Self {
        let place = resolve(path);
        if !path.is_symlink() && !place.exists() {
            return Self::Nothing;
        }
        let text = place.is_file().then(|| std::fs::read_to_string(&place).ok()).flatten();
        match text.is_some_and(|text| is_ours(&text.replace("\r\n", "\n"))) {
            true => Self::Ours,
            false => Self::Foreign,
        }
    }

    /// Fails unless `path`, where it stands, may be written.
    pub fn give_way(self, path: &Path) -> Result<(), FileError> {
        let cause = "the output would replace this file, which is not as Hullwright wrote it; \
                     move it away, or write somewhere else";
        ledger::spare(path)?;
        match self {
            Self::Foreign => Err(Problem::in_the_way(cause).in_file(path)),
            _ => Ok(()),
        }
    }

    /// Removes what an earlier output left at `path`, and nothing else.
    pub fn remove_if_ours(self, path: &Path) {
        if self == Self::Ours && !ledger::is_input(path) {
            let _ = std::fs::remove_file(path);
        }
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn create_folder(folder: &Path) -> Result<(), FileError> {
    std::fs::create_dir_all(folder).map_err(|error| failure(folder, error))
}

pub(crate) fn failure(path: &Path, error: io::Error) -> FileError {
    Problem::from(error).in_file(path)
}
