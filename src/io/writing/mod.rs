//! Writing files so that a failure leaves the earlier ones whole.

pub(crate) mod checksums;
pub(crate) mod draft;
pub(crate) mod ledger;
pub(crate) mod place;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::io::{FileError, InFile, Problem};
use draft::Draft;
use ledger::Claim;
use place::resolve;

/// Paths that start with these are streams, even where they lead to an ordinary file.
const STREAMS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

type Contents<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

/// A file that is written as a draft, and takes its place only on [`commit`](Self::commit).
#[doc(hidden)]
pub struct Staged {
    path: PathBuf,
    /// A device or a pipe has no claim, as it cannot be replaced and is written directly.
    claim: Option<Claim>,
    draft: Option<Draft>,
}

impl Staged {
    /// Fails now, before any long work, if `path` cannot be written.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let staged = Self::claim(path)?;
        if staged.claim.is_some() {
            Draft::beside(&resolve(path)).in_file(path)?;
        }
        Ok(staged)
    }

    /// Opens `path` unless it is one of the `inputs`, which need not have been read yet.
    pub fn sparing(path: &Path, inputs: &[&Path]) -> Result<Self, FileError> {
        ledger::sparing(inputs, || Self::open(path))
    }

    /// Fills a file that needs no early check.
    pub fn holding(path: &Path, bytes: &[u8]) -> Result<Self, FileError> {
        Self::claim(path)?.fill(|out| out.write_all(bytes))
    }

    fn claim(path: &Path) -> Result<Self, FileError> {
        ledger::spare(path)?;
        Ok(Self { path: path.into(), claim: claim_to(path).in_file(path)?, draft: None })
    }

    pub fn fill(
        mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, FileError> {
        self.draft = self.write_draft(Box::new(write)).in_file(&self.path)?;
        Ok(self)
    }

    pub fn with_text(self, text: &str) -> Result<Self, FileError> {
        self.fill(|out| out.write_all(text.as_bytes()))
    }

    fn write_draft(&self, write: Contents) -> io::Result<Option<Draft>> {
        let (draft, file) = match self.claim {
            Some(_) => Draft::beside(&resolve(&self.path)).map(|(it, file)| (Some(it), file))?,
            None => (None, File::options().append(true).open(&self.path)?),
        };
        let mut out = BufWriter::new(&file);
        write(&mut out)?;
        out.flush()?;
        if draft.is_some() {
            file.sync_all()?;
        }
        Ok(draft)
    }

    pub fn commit(self) -> Result<(), FileError> {
        commit_together(vec![self])
    }
}

/// Checks that `path` may be written, and claims it unless it is a device or a pipe.
fn claim_to(path: &Path) -> Result<Option<Claim>, Problem> {
    let is_stream = STREAMS.iter().any(|stream| path.starts_with(stream));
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
}

/// Puts filled files in their places, in order.
pub(crate) fn commit_together(files: Vec<Staged>) -> Result<(), FileError> {
    Draft::place_all(&Vec::from_iter(files.into_iter().filter_map(|file| file.draft)))
}

pub(crate) fn write_with(
    path: &Path,
    write: &dyn Fn(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    Staged::claim(path)?.fill(write)?.commit()
}

/// Writes a page's `html`. An earlier file is replaced only once the new one is whole.
pub fn save_page(path: impl AsRef<Path>, html: &str) -> Result<(), FileError> {
    let path = path.as_ref();
    if crate::io::meshes::is_part_of_a_mesh(path) || crate::io::names::is_table(path) {
        return Err(Problem::unsupported("a page is saved as .html").in_file(path));
    }
    Staged::holding(path, html.as_bytes())?.commit()
}

/// Reads the text file at `path`, if there is one, without the CR that Git may put in line ends.
pub(super) fn earlier_text(path: &Path) -> Option<String> {
    let place = Some(resolve(path)).filter(|place| place.is_file())?;
    Some(std::fs::read_to_string(place).ok()?.replace("\r\n", "\n"))
}

/// Checks a file that the user did not name. It may be written only if it is new, or `is_ours`.
pub(super) fn check_replaceable(path: &Path, is_ours: bool) -> Result<(), FileError> {
    let cause = "the output would replace this file, which is not as Hullwright wrote it; \
                 move it away, or write somewhere else";
    ledger::spare(path)?;
    let is_foreign = !is_ours && (path.is_symlink() || resolve(path).exists());
    if is_foreign { Err(Problem::in_the_way(cause).in_file(path)) } else { Ok(()) }
}

/// Removes a file of an earlier output, unless it is now an input.
pub(super) fn remove_outdated(path: &Path) {
    if ledger::spare(path).is_ok() {
        let _ = std::fs::remove_file(path);
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn create_folder(folder: &Path) -> Result<(), FileError> {
    std::fs::create_dir_all(folder).in_file(folder)
}
