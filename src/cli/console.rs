//! Results go to stdout or a file; notes, warnings and progress go to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

use super::{Done, Failure, hint, refused, refused_at};
use crate::front::{Remedy, Row, RowFormat, Sheet, Staged, is_part_of_a_mesh};
use crate::notices::Notice;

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
        pool.build_global().map_err(|error| refused(format!("threads could not start: {error}")))
    }

    pub fn note(&self, text: impl Display) {
        if !self.quiet {
            let _ = writeln!(io::stderr(), "{text}");
        }
    }

    pub fn warn(&self, text: impl Display) {
        self.note(format_args!("warning: {text}"));
    }

    pub fn warn_about(&self, file: &Path, warnings: &[impl Display]) {
        warnings.iter().for_each(|warning| self.warn(format!("{}: {warning}", file.display())));
    }

    /// Prints the library's notices, each with the flag that helps.
    pub fn tell(&self, notices: impl IntoIterator<Item = Notice>) {
        for notice in notices {
            let kind = if notice.is_note() { "note" } else { "warning" };
            self.note(format!("{kind}: {notice}{}", advice(&notice)));
        }
    }

    /// Returns a callback that draws a progress bar on a terminal. Dropping it clears the bar.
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

    /// The format of rows whose columns `header` names, with commas between them.
    pub fn row_format<'a>(&self, header: &'a str) -> RowFormat<'a> {
        RowFormat::new(header.split(','), self.json)
    }

    /// Prints one result, as `json` if that was asked for and else as `text`.
    pub fn show(&self, json: Value, text: impl Display) -> Done {
        let shown = if self.json { format!("{json:#}") } else { text.to_string() };
        Ok(writeln!(io::stdout(), "{shown}")?)
    }

    /// Prints the summary of a result. It becomes a note if the result itself went to stdout.
    pub fn summarise(&self, is_stdout_taken: bool, json: Value, text: String) -> Done {
        if !is_stdout_taken {
            return self.show(json, text);
        }
        self.note(text);
        Ok(())
    }

    pub fn show_sheets(&self, json: Value, sheets: &[Sheet]) -> Done {
        self.show(json, sheets.iter().map(Sheet::plain).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The words that name a flag, to follow the library's notice.
fn advice(notice: &Notice) -> String {
    use Notice::*;
    match notice {
        FarFromOrigin(_, power) | FewDecimals(_, power) => format!("; --tolerance 1e{power} fits"),
        ThinWall(_) | ThinWalls(..) => "; --fill makes a solid of what is wide open".into(),
        VertexLimit(..) => ", so --max-vertices is lowered to that".into(),
        ErrorReached(.., most) => format!(", as no less was found with --max-hulls {most}"),
        FlatsNotKept(_, Some(most)) => format!(", as --max-hulls {most} leaves too few to keep them"),
        FlatsNotKept(_, None) => "; a higher --max-vertices may keep them".into(),
        SuspectMass(..) => hint(Some(Remedy::Metres)).into(),
        RoughLeaves(..) | RoughEye(_) => "; raise --budget to tighten it".into(),
        AlwaysTouches(a, b) => format!("; --ignore {a},{b} leaves them out"),
        TouchesInEveryRow(a, b) => format!("; if it is meant to, --ignore {a},{b} leaves them out"),
        CollideInEveryRow(_) => ". If they are built to touch, `hullwright robot pairs` writes an SRDF that leaves them out".into(),
        _ => String::new(),
    }
}

/// A file or stdout. It is opened before the work, so that a bad path fails at once.
pub(super) struct Destination(Option<Staged>);

impl Destination {
    /// Opens a table or a page. It refuses a mesh's extension, since that slip would destroy a mesh.
    pub fn open(path: Option<&Path>, inputs: &[&Path]) -> Result<Self, Failure> {
        if let Some(path) = path.filter(|path| is_part_of_a_mesh(path)) {
            return Err(refused_at(path, "this command writes no mesh; choose another extension"));
        }
        Self::for_mesh(path, inputs)
    }

    /// Opens the file at `path`, which must be none of the `inputs`, or else stdout.
    pub fn for_mesh(path: Option<&Path>, inputs: &[&Path]) -> Result<Self, Failure> {
        let path = path.filter(|&path| path != "-");
        Ok(Self(path.map(|path| Staged::sparing(path, inputs)).transpose()?))
    }

    pub fn is_stdout(&self) -> bool {
        self.0.is_none()
    }

    pub fn write_bytes(self, bytes: impl AsRef<[u8]>) -> Done {
        self.write(&mut |out| Ok(out.write_all(bytes.as_ref())?))
    }

    pub fn write_rows(
        self,
        header: &str,
        rows: impl IntoIterator<Item = Row>,
        console: &Console,
    ) -> Done {
        let rows: &mut dyn Iterator<Item = Row> = &mut rows.into_iter();
        self.write(&mut |out| Ok(console.row_format(header).write_rows(out, &mut *rows)?))
    }

    /// Does what [`write`](Self::write) does, but shows each line on stdout as soon as it is written.
    pub fn write_live(self, write: &mut dyn FnMut(&mut dyn Write) -> Done) -> Done {
        if self.is_stdout() { write(&mut io::stdout().lock()) } else { self.write(write) }
    }

    /// Calls `write` once. A file is replaced only if it succeeds.
    pub fn write(self, write: &mut dyn FnMut(&mut dyn Write) -> Done) -> Done {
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
