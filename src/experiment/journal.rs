//! The record of finished jobs, from which a run resumes and shards merge.
//!
//! A journal has one line of JSON for each job, which is appended and synced as the job ends. A
//! kill or a full disk can only leave the last line incomplete, and that line is then dropped.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::io::tables::records::Row;
use crate::io::{FileError, InFile, Problem};

/// The rows of each finished job, by its number.
pub(super) type Finished = BTreeMap<usize, Vec<Row>>;

#[derive(Serialize, Deserialize)]
struct JournalLine {
    fingerprint: String,
    job: usize,
    rows: Vec<Row>,
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    fingerprint: String,
}

impl Journal {
    /// Opens or starts the journal at `path`, which no other run may then use.
    pub fn open(path: &Path, fingerprint: &str) -> Result<(Self, Finished), FileError> {
        let open = || {
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            // Some network file systems cannot lock, which is no reason to stop.
            if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
                return Err(Problem::from(std::io::Error::other("another run is writing to it")));
            }
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            let (finished, whole_bytes) = parse(&bytes, fingerprint)?;
            file.set_len(whole_bytes as u64)?;
            Ok((Self { path: path.to_owned(), file, fingerprint: fingerprint.into() }, finished))
        };
        open().map_err(|problem| problem.in_file(path))
    }

    pub fn read(path: &Path, fingerprint: &str) -> Result<Finished, FileError> {
        let parsed = crate::io::read_own(path).and_then(|bytes| parse(&bytes, fingerprint));
        Ok(parsed.map_err(|problem| problem.in_file(path))?.0)
    }

    pub fn record(&mut self, job: usize, rows: &[Row]) -> Result<(), FileError> {
        let line = JournalLine { fingerprint: self.fingerprint.clone(), job, rows: rows.to_vec() };
        let mut append = || {
            self.file.write_all((serde_json::to_string(&line)? + "\n").as_bytes())?;
            self.file.sync_data()
        };
        append().in_file(&self.path)
    }
}

/// Returns the jobs on the complete lines, and the number of bytes in those lines.
fn parse(bytes: &[u8], fingerprint: &str) -> Result<(Finished, usize), Problem> {
    let whole = &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)];
    // An incomplete first line will be cut off, so it must be a journal's and not a user's text.
    let opening = format!(r#"{{"fingerprint":"{fingerprint}""#);
    let is_torn = |(&found, expected): (&u8, u8)| found == expected || found == 0;
    if whole.is_empty() && !bytes.iter().zip(opening.bytes()).all(is_torn) {
        return Err(Problem::in_the_way(
            "the run would replace this file, which is not its journal; choose another folder",
        ));
    }
    let entry = |(text, number): (&[u8], usize)| match serde_json::from_slice::<JournalLine>(text) {
        Ok(line) if line.fingerprint == fingerprint => Ok((line.job, line.rows)),
        Ok(_) => Err(Problem::on_line(number, "this is a foreign job, of a different experiment")),
        Err(error) => Err(Problem::on_line(
            number,
            format!("the line is damaged ({error}); delete it to redo its job"),
        )),
    };
    Ok((
        whole
            .split_inclusive(|&byte| byte == b'\n')
            .zip(1..)
            .map(entry)
            .collect::<Result<_, _>>()?,
        whole.len(),
    ))
}
