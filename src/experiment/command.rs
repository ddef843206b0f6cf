//! Running a researcher's own program, which writes a piece file for a mesh and a seed.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::models::NamedMesh;
use crate::io::writing::{ledger, sha256};
use crate::io::{FileError, read_bytes};
use crate::patches::Decomposition;
use crate::workers::{checkpoint, must_stop};

const OUTPUT: &str = "{output}";
const PLACEHOLDERS: [&str; 5] = ["{mesh}", OUTPUT, "{seed}", "{tolerance}", "{model}"];
/// How much of the end of what a failed program printed is shown.
const SHOWN_BYTES: u64 = 1500;

pub(super) struct OutsideCommand {
    /// The program and then its arguments, which no shell interprets.
    words: Vec<String>,
    /// The program's working folder.
    folder: PathBuf,
    most_seconds: f64,
}

/// Why a command gave no pieces. Each message is written to follow the command's name.
#[derive(Debug, thiserror::Error)]
pub(super) enum CommandError {
    #[error("needs a program, and {OUTPUT} in an argument, for the piece file to write")]
    NoOutput,
    #[error("could not start {0}: {1}")]
    NotStarted(String, io::Error),
    #[error("failed ({0}){1}")]
    Failed(ExitStatus, String),
    #[error("was stopped after its timeout of {0} s")]
    TimedOut(f64),
    #[error("wrote nothing to {OUTPUT}{0}")]
    NothingWritten(String),
    #[error("wrote a bad piece file: {0}")]
    BadFile(String),
    #[error("could not be run: {0}")]
    Io(#[from] io::Error),
}

impl OutsideCommand {
    pub fn new(words: &[String], folder: &Path, most_seconds: f64) -> Result<Self, CommandError> {
        if !words.iter().skip(1).any(|word| word.contains(OUTPUT)) {
            return Err(CommandError::NoOutput);
        }
        let folder = std::path::absolute(Path::new(".").join(folder))?;
        Ok(Self { words: words.into(), folder, most_seconds })
    }

    /// Hashes the command's words, and the contents of any file that is named before the first
    /// placeholder, such as a program or a script.
    pub fn digest(&self) -> Result<String, FileError> {
        let is_fixed = |word: &&String| PLACEHOLDERS.iter().all(|name| !word.contains(name));
        let paths = self.words.iter().take_while(is_fixed).map(|word| self.folder.join(word));
        let sum = |path: PathBuf| Ok(sha256(&read_bytes(&path).map_err(|it| it.in_file(&path))?));
        let sums: Vec<_> =
            paths.filter(|path| path.is_file()).map(sum).collect::<Result<_, FileError>>()?;
        Ok(sha256(serde_json::json!([self.words, sums]).to_string().as_bytes()))
    }

    /// Runs the command, and returns its pieces and the seconds that it took.
    pub fn run(
        &self,
        model: &NamedMesh,
        seed: u64,
        tolerance: f64,
    ) -> Result<(Decomposition, f64), CommandError> {
        let scratch = tempfile::tempdir()?;
        let [mesh, output] = ["mesh.obj", "pieces.csv"].map(|name| scratch.path().join(name));
        std::fs::write(&mesh, model.mesh.to_obj())?;
        let values: [OsString; 5] = [
            mesh.into(),
            output.clone().into(),
            seed.to_string().into(),
            tolerance.to_string().into(),
            model.name.clone().into(),
        ];
        // The output goes to a file, since a pipe that nobody reads would fill up and stall the
        // program.
        let mut log = tempfile::tempfile()?;
        let mut command = Command::new(self.program());
        command.args(self.words[1..].iter().map(|word| fill(word, &values)));
        command.current_dir(&self.folder).stdin(Stdio::null());
        command.stdout(log.try_clone()?).stderr(log.try_clone()?);

        let start = Instant::now();
        let child =
            command.spawn().map_err(|it| CommandError::NotStarted(self.words[0].clone(), it));
        let status = self.wait(child?, start)?;
        let seconds = start.elapsed().as_secs_f64();
        if !status.success() {
            return Err(CommandError::Failed(status, log_tail(&mut log)?));
        }
        if !output.is_file() {
            return Err(CommandError::NothingWritten(log_tail(&mut log)?));
        }
        let pieces = Decomposition::load(&output, &model.mesh);
        ledger::forget_input(&output);
        // The temporary file is about to be deleted, so the message leaves out its path.
        let pathless =
            |it: FileError| it.to_string().replace(&format!("{}: ", output.display()), "");
        Ok((pieces.map_err(|error| CommandError::BadFile(pathless(error)))?, seconds))
    }

    /// The program's path. A name with no folder is looked up in the system's `PATH`.
    fn program(&self) -> PathBuf {
        let typed = Path::new(&self.words[0]);
        if typed.components().count() > 1 { self.folder.join(typed) } else { typed.into() }
    }

    fn wait(&self, mut child: Child, start: Instant) -> Result<ExitStatus, CommandError> {
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            if start.elapsed().as_secs_f64() > self.most_seconds {
                child.kill().and_then(|()| child.wait())?;
                return Err(CommandError::TimedOut(self.most_seconds));
            }
            if must_stop() {
                child.kill().and_then(|()| child.wait())?;
                checkpoint();
            }
            // Each sleep is a hundredth of the time so far, so the time is measured to within 1%.
            std::thread::sleep((start.elapsed() / 100).min(Duration::from_millis(100)));
        }
    }
}

/// Replaces the [`PLACEHOLDERS`] in `word` by their `values`. Other braces are left as they are,
/// and so is a placeholder inside a value.
fn fill(word: &str, values: &[OsString]) -> OsString {
    let mut filled = OsString::new();
    for part in word.split_inclusive('}') {
        let mut known = PLACEHOLDERS.iter().zip(values);
        match known.find_map(|(name, value)| Some((part.strip_suffix(name)?, value))) {
            Some((before, value)) => filled.extend([before.as_ref(), value.as_os_str()]),
            None => filled.push(part),
        }
    }
    filled
}

fn log_tail(log: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(SHOWN_BYTES)))?;
    log.take(SHOWN_BYTES).read_to_end(&mut bytes)?;
    Ok(match String::from_utf8_lossy(&bytes).trim() {
        "" => String::new(),
        text => format!(". It printed:\n{text}"),
    })
}
