//! Tables as people save them: any common separator, titles above the header, blank rows, and
//! columns in any order or letter case.

use std::io::Read;
use std::path::Path;

use super::number::{Marks, Unreadable};
use super::text::quoted;
use super::{Problem, decode};

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// The header, and the evidence for the decimal mark, are sought in this much of the file.
const OPENING_BYTES: u64 = 1 << 18;

/// A table that is read a row at a time, in bounded memory.
pub(crate) struct Table {
    reader: csv::Reader<Box<dyn Read + Send>>,
    separator: u8,
    names: Vec<String>,
    /// How many columns every row needs.
    least_cells: usize,
    /// The columns that hold numbers.
    numeric: Vec<usize>,
    marks: Marks,
    row: Record,
}

/// What a line that starts with `#` is.
enum HashLine {
    Remark,
    /// It may be a row that is commented out, or one whose first cell starts with the mark.
    Doubtful,
    /// It starts with a name such as `#2`, or with a spreadsheet's error.
    Row,
}

/// The cells of one row, trimmed.
#[derive(Clone, Debug, Default)]
struct Record {
    record: csv::StringRecord,
    line: usize,
}

impl Record {
    fn read(
        &mut self,
        reader: &mut csv::Reader<impl Read>,
        separator: u8,
    ) -> Result<bool, Problem> {
        let has_row = reader
            .read_record(&mut self.record)
            .map_err(|error| Problem::from(std::io::Error::from(error)))?;
        // Every line ends in one LF, which the reader has just passed.
        self.line = reader.position().line() as usize - 1;
        if separator == b' ' {
            self.record = self.record.iter().filter(|cell| !cell.is_empty()).collect();
        }
        Ok(has_row)
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(str::trim)
    }

    /// Between spaces, a header's comment mark is no column.
    fn as_names(&self, separator: u8) -> Vec<String> {
        self.cells().filter(|&cell| separator != b' ' || cell != "#").map(column_name).collect()
    }
}

/// Ends each line in LF alone, as the CSV reader counts lines by nothing else.
struct LineFeeds<R> {
    source: R,
    is_after_cr: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        loop {
            let (count, mut kept) = (self.source.read(buffer)?, 0);
            for at in 0..count {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.is_after_cr && byte == b'\n'));
                self.is_after_cr = byte == b'\r';
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Lower case, without a comment mark, quotes or a unit in brackets.
pub(super) fn column_name(cell: &str) -> String {
    let name = cell.split(['(', '[']).next().unwrap_or_default();
    name.trim_matches(|c: char| c.is_whitespace() || "#\"'".contains(c))
        .to_lowercase()
        .replace([' ', '-'], "_")
}

/// `#N/A`, `#REF!` or `#NAME?`, in any language's capitals.
pub(super) fn is_formula_error(cell: &str) -> bool {
    let is_capitals = !cell.contains(|c: char| c.is_lowercase() || c.is_whitespace());
    is_capitals && (cell.ends_with(['!', '?']) || cell.starts_with("#N/") || cell == "#NV")
}

fn reader<R: Read>(source: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(source)
}

impl Table {
    /// Finds the first row that names every column of one of `layouts`, and says which it was.
    pub fn open(path: &Path, layouts: &[&[&str]]) -> Result<(Self, usize), Problem> {
        Self::open_first_of(path, &[layouts])
    }

    /// [`open`](Self::open) with the first of several sets of layouts that fits any row. Layouts are
    /// numbered through all the sets.
    pub fn open_first_of(path: &Path, sets: &[&[&[&str]]]) -> Result<(Self, usize), Problem> {
        let file: Box<dyn Read + Send> = if path == "-" {
            Box::new(std::io::stdin())
        } else {
            Box::new(super::open_input(path)?)
        };
        let mut source = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(file);
        let mut opening = Vec::new();
        source.by_ref().take(OPENING_BYTES).read_to_end(&mut opening)?;
        if opening.starts_with(b"PK\x03\x04") {
            return Err(Problem::unsupported(
                "this is a workbook or an archive; save the table as CSV",
            ));
        }
        let (text, layouts) = (decode(&opening), sets.concat());
        let find = |set: usize| {
            let header = Header::find(&text, sets[set])?;
            Ok::<_, Problem>(Header {
                layout: sets[..set].concat().len() + header.layout,
                ..header
            })
        };
        let Header { separator, line, offset, layout, marks } =
            (1..sets.len()).fold(find(0), |found, set| found.or_else(|_| find(set)))?;
        // Titles give way to blank lines, so that a stray quote in one cannot swallow the table.
        let titles = text[..offset].to_owned();
        opening.splice(..offset, std::iter::repeat_n(b'\n', line - 1));
        let source = std::io::Cursor::new(opening).chain(source).chain(&b"\n"[..]);
        let source: Box<dyn Read + Send> = Box::new(LineFeeds { source, is_after_cr: false });
        let mut table = Self {
            reader: reader(source, separator),
            separator,
            names: Vec::new(),
            least_cells: layouts[layout].len(),
            numeric: Vec::new(),
            marks,
            row: Record::default(),
        };
        table.row.read(&mut table.reader, separator)?;
        (table.names, table.row.line) = (table.row.as_names(separator), line);
        table.check_unique(layouts[layout])?;
        table.numeric = layouts[layout].iter().filter_map(|name| table.column(name)).collect();
        table.check_titles(&titles)?;
        Ok((table, layout))
    }

    pub fn check_unique(&self, names: &[&str]) -> Result<(), Problem> {
        let repeated =
            names.iter().find(|name| self.names.iter().filter(|n| n == name).count() > 1);
        repeated.map_or(Ok(()), |name| Err(self.problem(format!("two columns are named '{name}'"))))
    }

    /// In place of the layout's own columns.
    pub fn expect_numbers_in(&mut self, columns: Vec<usize>) {
        self.numeric = columns;
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// Moves to the next row with data. False at the end.
    pub fn advance(&mut self) -> Result<bool, Problem> {
        while self.row.read(&mut self.reader, self.separator)? {
            self.check_quotes()?;
            let Some(column) = self.row.cells().position(|cell| !cell.is_empty()) else { continue };
            let first = self.text(column);
            if first.trim_start_matches(['#', ' ']).starts_with(char::is_alphabetic)
                && self.row.as_names(self.separator) == self.names
            {
                continue;
            }
            match first.starts_with('#').then(|| self.judge_hash(column)) {
                None | Some(HashLine::Row) => {}
                Some(HashLine::Remark) => continue,
                Some(HashLine::Doubtful) => {
                    return Err(self.problem(format!(
                        "the line that starts with {} could be a row or a comment; delete it, or take away the '#'",
                        quoted(first)
                    )));
                }
            }
            if self.row.cells().skip(self.names.len()).any(|cell| !cell.is_empty()) {
                let (cells, names) = (self.row.record.len(), self.names.len());
                return Err(self.problem(format!("the row has {cells} cells but the header has {names}; decimal commas need semicolons between cells")));
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Judges a line whose first filled cell, in `column`, starts with `#`.
    fn judge_hash(&self, column: usize) -> HashLine {
        let (first, width) = (self.text(column), self.names.len());
        let mut cells: Vec<&str> = self.row.cells().collect();
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        // A spreadsheet shows a number that is too wide for its column as a run of these marks.
        let is_hidden = |cell: &&str| cell.len() > 1 && cell.bytes().all(|byte| byte == b'#');
        if is_formula_error(first) || (filled == width && cells.iter().all(is_hidden)) {
            return HashLine::Row;
        }
        cells[column] = first.trim_start_matches('#').trim_start();
        // Between spaces, a mark that stands alone may be a cell or may come before the first one.
        let is_lone_mark = self.separator == b' ' && cells[column].is_empty();
        let could_be_row =
            self.could_be_row(&cells) || (is_lone_mark && self.could_be_row(&cells[1..]));
        let could_be_name = !self.numeric.contains(&column) && !is_lone_mark;
        let is_attached = first[1..].starts_with(|c: char| !c.is_whitespace());
        let has_number = self.numeric.iter().any(|&at| self.is_number(self.text(at)));
        let is_named_row = match is_attached {
            true => could_be_row || has_number || (filled > 1 && cells.len() == width),
            false => could_be_row && filled == width,
        };
        match could_be_row {
            _ if could_be_name && is_named_row => HashLine::Row,
            true => HashLine::Doubtful,
            false => HashLine::Remark,
        }
    }

    /// Whether `cells` fit under the header, with numbers in at least half of the numeric columns
    /// and words in fewer. Where no column is numeric, any two cells could be a row.
    fn could_be_row(&self, cells: &[&str]) -> bool {
        if cells.iter().skip(self.names.len()).any(|cell| !cell.is_empty()) {
            return false;
        } else if self.numeric.is_empty() {
            return cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
        }
        let given = self.numeric.iter().filter_map(|&at| cells.get(at)).filter(|it| !it.is_empty());
        let numbers = given.clone().filter(|it| self.is_number(it) || is_formula_error(it)).count();
        2 * numbers >= self.numeric.len() && 2 * numbers > given.count()
    }

    fn is_number(&self, cell: &str) -> bool {
        self.marks.read(cell, true) != Err(Unreadable::NoNumber)
    }

    /// Refuses a row among the `titles`, as sorting a sheet together with its header leaves one.
    fn check_titles(&self, titles: &str) -> Result<(), Problem> {
        let mut row = Record::default();
        for (line, text) in super::text::lines(titles) {
            row.read(&mut reader(text.as_bytes(), self.separator), self.separator)?;
            let has_number = |&at: &usize| row.cells().nth(at).is_some_and(|it| self.is_number(it));
            if !self.numeric.is_empty() && self.numeric.iter().all(has_number) {
                let cause = "this row is above the header; move it below, or delete it";
                return Err(Problem::on_line(line, cause));
            }
        }
        Ok(())
    }

    /// A quote that is left open takes the rows below it into its cell.
    fn check_quotes(&self) -> Result<(), Problem> {
        let all = self.row.record.as_slice();
        if !all.contains('\n') {
            return Ok(());
        }
        let is_row = |line: &str| {
            line.split(char::from(self.separator)).count() >= self.least_cells
                && line.contains(|c: char| c.is_ascii_digit())
        };
        if !self.row.record.iter().flat_map(|cell| cell.lines().skip(1)).any(is_row) {
            return Ok(());
        }
        let line = self.row.line - all.strip_suffix('\n').unwrap_or(all).matches('\n').count();
        Err(Problem::on_line(line, "a quote here is not closed, and hides the rows below it"))
    }

    pub fn problem(&self, cause: impl ToString) -> Problem {
        Problem::on_line(self.row.line, cause)
    }

    pub fn line(&self) -> usize {
        self.row.line
    }

    /// Text without the apostrophe that marks it as such for a spreadsheet.
    pub fn name(&self, column: usize) -> Result<&str, Problem> {
        let text = self.text(column);
        // Names that differ only in such letters would become one.
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self
                .problem(format!("{} is not in UTF-8; save the file as CSV UTF-8", quoted(text))));
        }
        Ok(text.strip_prefix('\'').unwrap_or(text))
    }

    pub fn text(&self, column: usize) -> &str {
        self.row.record.get(column).unwrap_or_default().trim()
    }

    pub fn number(&self, column: usize) -> Result<f64, Problem> {
        let value = self.marks.read(self.text(column), self.separator == b';');
        let finite =
            value.and_then(
                |value| if value.is_finite() { Ok(value) } else { Err(Unreadable::NoNumber) },
            );
        finite.map_err(|why| self.unreadable(column, why, "a finite number"))
    }

    pub fn whole_number(&self, column: usize) -> Result<u64, Problem> {
        self.marks
            .read_whole(self.text(column))
            .map_err(|why| self.unreadable(column, why, "a whole number from 0 up"))
    }

    fn unreadable(&self, column: usize, why: Unreadable, expected: &str) -> Problem {
        let (name, cell) = (&self.names[column], quoted(self.text(column)));
        self.problem(match why {
            _ if self.text(column).is_empty() => format!("column '{name}' is empty"),
            Unreadable::NoNumber => format!("column '{name}' needs {expected}, not {cell}"),
            Unreadable::Ambiguous => format!("{cell} in column '{name}' could be a fraction or thousands; use one decimal mark and no thousands separators"),
            Unreadable::Spaced => format!("{cell} in column '{name}' could be one number or two; write it with no spaces"),
        })
    }
}

struct Header {
    separator: u8,
    line: usize,
    /// Where it starts in the text.
    offset: usize,
    layout: usize,
    marks: Marks,
}

impl Header {
    fn find(opening: &str, layouts: &[&[&str]]) -> Result<Self, Problem> {
        let mut row = Record::default();
        let mut nearest = (
            0,
            Problem::malformed(format!(
                "no row names the columns {}; add that header",
                layouts[0].join(",")
            )),
        );
        for (line, text) in super::text::lines(opening).take(100) {
            for separator in SEPARATORS {
                row.read(&mut reader(text.as_bytes(), separator), separator)?;
                let names = row.as_names(separator);
                for (layout, wanted) in layouts.iter().enumerate() {
                    let missing: Vec<&str> = wanted
                        .iter()
                        .copied()
                        .filter(|name| !names.iter().any(|n| n == name))
                        .collect();
                    // A title that happens to use the words is no header: spaces must give just them.
                    let is_prose = separator == b' ' && names.len() > wanted.len() + 1;
                    if missing.is_empty() && !is_prose {
                        let offset = text.as_ptr().addr() - opening.as_ptr().addr();
                        return Ok(Self {
                            separator,
                            line,
                            offset,
                            layout,
                            marks: marks_in(&opening[offset..], separator),
                        });
                    }
                    if !is_prose && wanted.len() - missing.len() > nearest.0 {
                        let cause = format!("the header lacks the column {}", missing.join(", "));
                        nearest = (wanted.len() - missing.len(), Problem::on_line(line, cause));
                    }
                }
            }
        }
        Err(nearest.1)
    }
}

fn marks_in(text: &str, separator: u8) -> Marks {
    let mut marks = Marks::default();
    for record in reader(text.as_bytes(), separator).records().flatten() {
        record.iter().for_each(|cell| marks.observe(cell.trim()));
    }
    marks
}
