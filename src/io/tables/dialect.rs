//! How a table or a grid writes its cells: the separator between them, and the marks in its numbers.

use std::io::{Chain, Read};

use super::number::Marks;
use crate::io::Problem;
use crate::workers::checkpoint;

/// Commas and spaces also occur within cells, so they are tried last.
const SEPARATORS: [u8; 5] = *b";\t|, ";
/// The decimal mark is learnt from the rows that start within this many bytes.
pub(crate) const SAMPLE_BYTES: u64 = 1 << 18;
/// This many lines are searched for a header.
pub(crate) const OPENING_LINES: usize = 100;

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    separator: u8,
    pub marks: Marks,
}

impl Dialect {
    /// Gives each way to split `line`, likeliest first. The caller takes the first that makes
    /// sense.
    pub fn guesses(line: &str) -> impl Iterator<Item = (Self, Row)> + Clone {
        let is_possible = |it: &u8| b", ".contains(it) || line.as_bytes().contains(it);
        SEPARATORS.into_iter().filter(is_possible).map(|separator| {
            let dialect = Self { separator, marks: Marks::beside(separator) };
            (dialect, dialect.split(line))
        })
    }

    /// Learns the decimal mark from the first rows of `text`.
    pub fn observe(&mut self, text: &str) {
        let (mut rows, mut row) = (self.reader(text.as_bytes(), 1), Row::default());
        while rows.csv.position().byte() < SAMPLE_BYTES && rows.read(&mut row).unwrap_or(false) {
            row.cells().for_each(|cell| self.marks.observe(cell));
        }
    }

    /// Whether cells are separated by runs of spaces and tabs, so that no cell is empty.
    pub fn is_spaced(self) -> bool {
        self.separator == b' '
    }

    /// Reads `source`, which is UTF-8 and starts on the line `first_line` of its file.
    pub fn reader<R: Read>(self, source: R, first_line: usize) -> RowReader<R> {
        let source = source.chain(&b"\n"[..]);
        let tab = if self.is_spaced() { b' ' } else { b'\t' };
        let csv = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .from_reader(PlainSpace { source, tab, is_after_cr: false });
        RowReader { csv, dialect: self, first_line }
    }

    /// Splits a text in memory into rows. Reading it cannot fail.
    pub fn rows(self, text: &str) -> impl Iterator<Item = Row> {
        let (mut rows, mut row) = (self.reader(text.as_bytes(), 1), Row::default());
        std::iter::from_fn(move || rows.read(&mut row).ok()?.then(|| row.clone()))
            .inspect(|_| checkpoint())
    }

    pub fn split(self, line: &str) -> Row {
        self.rows(line).next().unwrap_or_default()
    }

    /// Refuses an unclosed quote, which shows as a cell that holds rows of `width` cells or more.
    pub fn check_quotes(self, row: &Row, width: usize) -> Result<(), Problem> {
        let is_row = |line: &str| {
            line.split(char::from(self.separator)).count() >= width
                && line.contains(|c: char| c.is_ascii_digit())
        };
        let all = row.record.as_slice();
        if !all.contains('\n') || !row.record.iter().any(|it| it.lines().skip(1).any(is_row)) {
            return Ok(());
        }
        let line = row.line - all.strip_suffix('\n').unwrap_or(all).matches('\n').count();
        Err(Problem::on_line(line, "a quote here is not closed, and hides the rows below it"))
    }
}

/// The cells of a row, without the spaces around them.
#[derive(Clone, Default)]
pub(crate) struct Row {
    record: csv::StringRecord,
    /// The line on which the row ends.
    pub line: usize,
}

impl Row {
    pub fn len(&self) -> usize {
        self.record.len()
    }

    /// Gives one cell. A cell past the row's end is empty.
    pub fn cell(&self, column: usize) -> &str {
        self.record.get(column).unwrap_or_default().trim()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(str::trim)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub fn is_blank(&self) -> bool {
        self.filled().next().is_none()
    }
}

pub(crate) struct RowReader<R> {
    csv: csv::Reader<PlainSpace<Chain<R, &'static [u8]>>>,
    dialect: Dialect,
    first_line: usize,
}

impl<R: Read> RowReader<R> {
    /// Reads the next row into `row`. It returns false at the end.
    pub fn read(&mut self, row: &mut Row) -> std::io::Result<bool> {
        let has_row = self.csv.read_record(&mut row.record)?;
        // The reader counts from 1, and has just passed the row's line feed.
        row.line = self.first_line + self.csv.position().line() as usize - 2;
        if self.dialect.is_spaced() && row.record.iter().any(str::is_empty) {
            row.record = row.record.iter().filter(|cell| !cell.is_empty()).collect();
        }
        Ok(has_row)
    }
}

/// A reader that ends each line in LF alone, by which `csv` counts, and turns each tab to `tab`.
struct PlainSpace<R> {
    source: R,
    tab: u8,
    is_after_cr: bool,
}

impl<R: Read> Read for PlainSpace<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        loop {
            let (count, mut kept) = (self.source.read(buffer)?, 0);
            for at in 0..count {
                let byte = buffer[at];
                buffer[kept] = match byte {
                    b'\r' => b'\n',
                    b'\t' => self.tab,
                    _ => byte,
                };
                kept += usize::from(!(self.is_after_cr && byte == b'\n'));
                self.is_after_cr = byte == b'\r';
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Whether `cell` is a spreadsheet's `#N/A`, `#REF!` or `#NAME?`, in any language's capitals.
pub(crate) fn is_formula_error(cell: &str) -> bool {
    cell.starts_with('#')
        && !cell.contains(|c: char| c.is_lowercase() || c.is_whitespace())
        && (cell.ends_with(['!', '?']) || cell.starts_with("#N/") || cell == "#NV")
}
