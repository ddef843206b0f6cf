//! The end of a command that looks for collisions: its summary, and its exit status.

use std::fmt::Display;

use super::console::Console;
use super::{Done, Failure};

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Check {
    /// Exit with status 3 if the check fails anywhere, for a pipeline
    #[arg(long)]
    check: bool,
}

impl Check {
    /// Passes on how the writing of `rows` went. If only their reader has left, the rest are still
    /// worked out for a check, which must not pass on rows that it never saw.
    pub fn see_through(self, written: Done, rows: impl Iterator) -> Done {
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
            return Err(Failure::Refused(format!("--check: {cause}")));
        }
        console.note(cause);
        Ok(())
    }

    pub fn conclude(self, summary: impl Display, has_failed: bool, console: &Console) -> Done {
        console.note(summary);
        if self.check && has_failed { Err(Failure::Check) } else { Ok(()) }
    }
}
