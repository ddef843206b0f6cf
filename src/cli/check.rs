//! The end of a command that looks for collisions: its summary, and its exit status.

use std::fmt::Display;

use super::console::Console;
use super::{Done, Failure, refused};

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Check {
    /// Exit with status 3 if the check fails anywhere, for a pipeline
    #[arg(long)]
    check: bool,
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
