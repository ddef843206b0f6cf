//! The files that one command reads and writes, so that none is both, and none is written twice.
//!
//! Inputs are recorded where they are opened, so those that other files name count too. Only the
//! command line keeps this record, since a program may well load a file and save over it. A program
//! names the inputs of one save with [`sparing`].

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::place::FileId;
use crate::io::{FileError, Problem};

const IS_AN_INPUT: &str = "this is an input, and is never overwritten";

struct Ledger {
    inputs: BTreeSet<FileId>,
    outputs: BTreeSet<FileId>,
}

static LEDGER: Mutex<Option<Ledger>> = Mutex::new(None);

thread_local! {
    static SPARED: RefCell<Vec<FileId>> = const { RefCell::new(Vec::new()) };
}

/// Calls `save`. Within it, the library's writers fail rather than replace or remove one of the
/// `inputs`. That also holds for the files that an export puts beside the one that is named.
///
/// ```
/// use hullwright::io::sparing;
/// use hullwright::Mesh;
///
/// let spoon = Mesh::load("models/spoon.obj")?;
/// assert!(sparing(["models/spoon.obj"], || spoon.save("models/../models/spoon.obj")).is_err());
/// # Ok::<(), hullwright::FileError>(())
/// ```
pub fn sparing<T>(inputs: impl IntoIterator<Item: AsRef<Path>>, save: impl FnOnce() -> T) -> T {
    /// Dropping this takes the inputs off the list again, even if `save` is cancelled.
    struct Restore(usize);
    impl Drop for Restore {
        fn drop(&mut self) {
            SPARED.with_borrow_mut(|spared| spared.truncate(self.0));
        }
    }
    let _restore = Restore(SPARED.with_borrow(Vec::len));
    inputs.into_iter().for_each(|path| add_spared(path.as_ref()));
    save()
}

fn add_spared(path: &Path) {
    SPARED.with_borrow_mut(|spared| spared.extend(FileId::of(path).filter(|_| path.is_file())));
}

fn with_ledger<T>(act: impl FnOnce(&mut Ledger) -> T) -> Option<T> {
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(act)
}

/// Keeps a ledger for the rest of the process. Redirected standard streams are its first entries.
pub fn start() -> Result<(), FileError> {
    let (input, output) =
        (FileId::of_stream(std::io::stdin()), FileId::of_stream(std::io::stdout()));
    if input.is_some() && input == output {
        return Err(Problem::unsupported(IS_AN_INPUT).in_file(Path::new("standard output")));
    }
    let [inputs, outputs] = [input, output].map(BTreeSet::from_iter);
    *LEDGER.lock().unwrap_or_else(PoisonError::into_inner) = Some(Ledger { inputs, outputs });
    Ok(())
}

/// Records a file as an input. It fails if the file is already an output.
pub(crate) fn enter_input(path: &Path) -> Result<(), Problem> {
    let is_output = with_ledger(|ledger| {
        let Some(id) = FileId::of(path) else { return false };
        ledger.inputs.insert(id.clone());
        ledger.outputs.contains(&id)
    });
    if is_output == Some(true) {
        // The message has the path, as the error may be blamed on the file that names this one.
        let cause = format!("the output would overwrite {}, which is an input", path.display());
        return Err(Problem::unsupported(cause));
    }
    Ok(())
}

/// Forgets a temporary input that is about to be removed, as an output may then get its inode.
#[cfg(feature = "experiments")]
pub(crate) fn forget_input(path: &Path) {
    with_ledger(|ledger| FileId::of(path).map(|id| ledger.inputs.remove(&id)));
}

/// Fails if the file is an input.
pub(crate) fn spare(path: &Path) -> Result<(), FileError> {
    let is_input = FileId::of(path).is_some_and(|id| {
        SPARED.with_borrow(|spared| spared.contains(&id))
            || with_ledger(|ledger| ledger.inputs.contains(&id)) == Some(true)
    });
    if is_input { Err(Problem::unsupported(IS_AN_INPUT).in_file(path)) } else { Ok(()) }
}

/// The sole right to replace a file, until it is dropped.
pub(crate) struct Claim(Option<FileId>);

impl Claim {
    pub fn new(path: &Path) -> Result<Self, Problem> {
        let claimed = with_ledger(|ledger| match FileId::of(path) {
            Some(id) if !ledger.outputs.insert(id.clone()) => {
                Err(Problem::in_the_way("another output goes to the same file"))
            }
            id => Ok(id),
        });
        claimed.unwrap_or(Ok(None)).map(Self)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        with_ledger(|ledger| self.0.as_ref().map(|id| ledger.outputs.remove(id)));
    }
}
