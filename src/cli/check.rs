//! The end of a command that looks for collisions: its summary, and its exit status.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use super::console::Console;
use super::{Done, Failure, refused};

#[derive(Clone, Copy, Default, clap::Args)]
pub(super) struct Check {
    /// Exit with status 3 if the check fails anywhere, for a pipeline
    #[arg(long)]
    pub check: bool,
}

impl Check {
    /// Returns the outcome of writing `rows`. If their reader closed the pipe, a check first works
    /// out the rest, because it must not pass on rows that it never saw.
    pub fn finish_rows(self, written: Done, rows: impl Iterator) -> Done {
        match written {
            Err(failure) if self.check && failure.is_closed_pipe() => {
                rows.for_each(drop);
                Ok(())
            }
            other => other,
        }
    }

    /// The same for rows that are written as they are found: for a check, a closed pipe goes on taking them.
    pub fn unending(self, out: &mut dyn Write) -> impl Write {
        Unending { out, is_check: self.check }
    }

    /// Ends a command that had nothing to test. That is an error for a check, and otherwise a note.
    pub fn conclude_untested(self, cause: &str, console: &Console) -> Done {
        if self.check {
            return Err(refused(format!("--check: {cause}")));
        }
        console.note(cause);
        Ok(())
    }

    pub fn conclude(self, summary: impl Display, has_failed: bool, console: &Console) -> Done {
        console.note(summary);
        if self.check && has_failed { Err(Failure::Check) } else { Ok(()) }
    }
}

struct Unending<'a> {
    out: &'a mut dyn Write,
    is_check: bool,
}

impl Write for Unending<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.out.write(bytes) {
            Err(error) if self.is_check && error.kind() == ErrorKind::BrokenPipe => Ok(bytes.len()),
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
