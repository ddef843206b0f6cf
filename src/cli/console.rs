//! Results go to stdout or a file; notes, warnings and progress go to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

use super::{Done, Failure};
use crate::io::is_part_of_a_mesh;
use crate::io::tables::records::Row;
use crate::io::tables::row_format::RowFormat;
use crate::io::writing::Staged;
use crate::report::Sheet;

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub(super) struct Console {
    /// Print JSON instead of a table
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress, notes or warnings
    #[arg(short, long, global = true)]
    quiet: bool,
    /// The number of threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl Console {
    pub fn start_threads(&self) -> Done {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into());
        pool.build_global()
            .map_err(|error| Failure::Refused(format!("threads could not start: {error}")))
    }

    pub fn note(&self, text: impl Display) {
        if !self.quiet {
            let _ = writeln!(io::stderr(), "{text}");
        }
    }

    pub fn warn(&self, text: impl Display) {
        self.note(format_args!("warning: {text}"));
    }

    /// A bar that shows only on a terminal, and goes when it is dropped.
    pub fn progress(&self) -> impl Fn(usize, usize) + use<> {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} jobs, {elapsed}")
            .expect("the template is valid");
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(1) };
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        move |done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        }
    }

    /// `header` names the columns, with commas between them.
    pub fn row_format<'a>(&self, header: &'a str) -> RowFormat<'a> {
        RowFormat::new(header.split(','), self.json)
    }

    /// Prints one result, as `json` if that was asked for and else as `text`.
    pub fn show(&self, json: Value, text: impl Display) -> Done {
        Ok(if self.json {
            writeln!(io::stdout(), "{json:#}")
        } else {
            writeln!(io::stdout(), "{text}")
        }?)
    }

    pub fn show_sheets(&self, json: Value, sheets: &[Sheet]) -> Done {
        self.show(json, sheets.iter().map(Sheet::plain).collect::<Vec<_>>().join("\n\n"))
    }
}

/// Where a result will go. It is opened before the work, so that a bad path fails at once.
pub(super) struct Destination(Option<Staged>);

impl Destination {
    /// For a table or a page. A mesh's name here is a slip that would destroy the mesh.
    pub fn open(path: Option<&Path>, inputs: &[&Path]) -> Result<Self, Failure> {
        match path.filter(|path| is_part_of_a_mesh(path)) {
            Some(path) => Err(Failure::Refused(format!(
                "{}: this command writes no mesh; choose another extension",
                path.display()
            ))),
            None => Self::for_mesh(path, inputs),
        }
    }

    /// The file at `path`, which must be none of the `inputs`, or else stdout.
    pub fn for_mesh(path: Option<&Path>, inputs: &[&Path]) -> Result<Self, Failure> {
        let path = path.filter(|&path| path != "-");
        Ok(Self(path.map(|path| Staged::sparing(path, inputs)).transpose()?))
    }

    pub fn is_file(&self) -> bool {
        self.0.is_some()
    }

    pub fn write_rows(
        self,
        header: &str,
        rows: impl IntoIterator<Item = Row>,
        console: &Console,
    ) -> Done {
        self.write(|out| Ok(console.row_format(header).write_rows(out, rows)?))
    }

    /// A file is replaced only if `write` succeeds.
    pub fn write(self, write: impl FnOnce(&mut dyn Write) -> Done) -> Done {
        let Some(file) = self.0 else {
            let mut out = BufWriter::new(io::stdout().lock());
            return write(&mut out).and(out.flush().map_err(Failure::from));
        };
        let mut done = Ok(());
        let filled = file.fill(|out| match write(out) {
            Err(Failure::Output(error)) => Err(error),
            other => {
                done = other;
                Ok(())
            }
        })?;
        done.and_then(|()| Ok(filled.commit()?))
    }
}
