//! Tables as people save them: titles above the header, blank rows, comments, and columns in any
//! order or letter case.

pub(crate) mod boxes;
pub(crate) mod columns;
pub(crate) mod dialect;
pub(crate) mod number;
pub(crate) mod pieces;
pub(crate) mod poses;
pub(crate) mod records;
pub(crate) mod row_format;
pub(crate) mod scenes;

use std::cell::Cell;
use std::io::{Cursor, Read};
use std::path::Path;

use crate::io::text::{lines, quoted};
use crate::io::{Problem, open_input};
use dialect::{Dialect, OPENING_LINES, Row, RowReader, SAMPLE_BYTES, is_formula_error};
use number::Unreadable;

/// The labels that spreadsheets give to a row of sums.
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];
/// A row of sums may differ from the true sums by this share, as it is often rounded.
const TOTAL_ROUNDING: f64 = 0.01;

/// A table that is read a row at a time, in bounded memory.
pub(crate) struct Table {
    reader: RowReader<Box<dyn Read + Send>>,
    dialect: Dialect,
    names: Vec<String>,
    /// How many columns every row needs.
    least_cells: usize,
    /// The number of the layout that the header has.
    pub layout: usize,
    /// The columns that hold numbers. At first they are those of the layout, in its order.
    pub numeric: Vec<usize>,
    /// The sum of the numbers that have been read from each column.
    sums: Vec<Cell<f64>>,
    /// The unit of length that the header gives in brackets, if it does.
    pub length_unit: Option<&'static str>,
    row: Row,
}

impl Table {
    /// Finds the first row that names every column of one of `layouts`.
    pub fn open(path: &Path, layouts: &[&[&str]]) -> Result<Self, Problem> {
        Self::open_first_of(path, &[layouts])
    }

    /// Opens a table with the first of several sets of layouts that fits any row. The layouts are
    /// numbered through all the sets.
    pub fn open_first_of(path: &Path, sets: &[&[&[&str]]]) -> Result<Self, Problem> {
        let (mut source, mut opening) = (open_as_utf8(path)?, Vec::new());
        // The row that straddles the end of the sample must be whole too.
        source.by_ref().take(2 * SAMPLE_BYTES).read_to_end(&mut opening)?;
        if opening.starts_with(b"PK\x03\x04") {
            let cause = "this is a workbook or an archive; save the table as CSV";
            return Err(Problem::unsupported(cause));
        }
        let text = String::from_utf8_lossy(&opening);
        let find = |set: usize| Header::find(&text, sets[set], sets[..set].concat().len());
        let Header { mut dialect, line, offset, layout } =
            (1..sets.len()).fold(find(0), |found, set| found.or_else(|_| find(set)))?;
        dialect.observe(&text[offset..]);

        // The reader starts at the header, so that a stray quote in a title cannot swallow the table.
        let source = Box::new(Cursor::new(opening[offset..].to_vec()).chain(source));
        let (mut reader, mut row) = (dialect.reader(source as Box<_>, line), Row::default());
        reader.read(&mut row)?;
        let (names, wanted) = (names_in(&row, dialect), sets.concat()[layout]);
        let numeric = wanted.iter().filter_map(|it| names.iter().position(|n| n == it)).collect();
        let sums = vec![Cell::new(0.0); names.len()];
        let least_cells = wanted.len();
        let table = Self {
            reader,
            dialect,
            names,
            least_cells,
            layout,
            numeric,
            sums,
            length_unit: None,
            row,
        };
        table.check_unique(wanted)?;
        table.check_titles(&text[..offset])?;
        Ok(table)
    }

    /// Finds the [`length_unit`](Self::length_unit) of the numeric columns, before the first row is read.
    pub fn in_one_unit(mut self) -> Result<Self, Problem> {
        let headers = self.headers();
        let unit = columns::common_length_unit(self.numeric.iter().map(|&at| &*headers[at]));
        self.length_unit = unit.map_err(|error| self.problem(error))?;
        Ok(self)
    }

    /// Gives the header's cells as they were written, before the first row is read. Where spaces
    /// separate the cells, a leading `#` is no column, and a unit has a cell of its own after its name.
    pub fn headers(&self) -> Vec<String> {
        let skipped =
            usize::from(self.names.first().is_some_and(|it| *it != column_name(self.text(0))));
        let header = |at: usize| match [at, at + 1].map(|at| self.text(at + skipped)) {
            [name, unit] if unit.starts_with(['(', '[']) => format!("{name} {unit}"),
            [name, _] => name.into(),
        };
        (0..self.names.len()).map(header).collect()
    }

    pub fn check_unique(&self, names: &[&str]) -> Result<(), Problem> {
        let repeated =
            names.iter().find(|name| self.names.iter().filter(|n| n == name).count() > 1);
        repeated.map_or(Ok(()), |name| Err(self.problem(format!("two columns are named '{name}'"))))
    }

    /// Refuses a row of data among the `titles`. Sorting a sheet with its header leaves one there.
    fn check_titles(&self, titles: &str) -> Result<(), Problem> {
        let is_row = |row: Row| self.numeric.iter().all(|&at| self.is_number(row.cell(at)));
        let row =
            lines(titles).find(|it| !self.numeric.is_empty() && is_row(self.dialect.split(it.1)));
        let cause = "this row is above the header; move it below, or delete it";
        row.map_or(Ok(()), |(line, _)| Err(Problem::on_line(line, cause)))
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// Moves to the next row with data. It returns false at the end.
    pub fn advance(&mut self) -> Result<bool, Problem> {
        while self.reader.read(&mut self.row)? {
            self.dialect.check_quotes(&self.row, self.least_cells)?;
            let Some(first) = self.row.cells().position(|cell| !cell.is_empty()) else { continue };
            if self.repeats_header(first) || self.is_comment(first)? {
                continue;
            }
            if self.is_too_wide(self.row.cells()) {
                let (cells, names) = (self.row.len(), self.names.len());
                return Err(self.problem(format!("the row has {cells} cells but the header has {names}; decimal commas need semicolons between cells")));
            } else if self.is_total(first) {
                return Err(self.problem("this row holds the sums of those above it; delete it"));
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Whether the row repeats the header, as in joined tables. `first` is its first filled column.
    fn repeats_header(&self, first: usize) -> bool {
        self.text(first).trim_start_matches(['#', ' ']).starts_with(char::is_alphabetic)
            && names_in(&self.row, self.dialect) == self.names
    }

    /// Whether the row is a total. An item may be named `total`, so its numbers must be the sums
    /// too.
    fn is_total(&self, first: usize) -> bool {
        let is_sum = |&at: &usize| {
            let (value, sum) = (self.dialect.marks.read(self.text(at)), self.sums[at].get());
            value.is_ok_and(|value| (value - sum).abs() <= TOTAL_ROUNDING * sum.abs())
        };
        TOTALS.iter().any(|label| self.text(first).eq_ignore_ascii_case(label))
            && self.numeric.iter().any(|&at| self.sums[at].get() != 0.0)
            && self.numeric.iter().all(is_sum)
    }

    /// Whether the row is a comment: its column `first` starts with `#`, and it cannot be data.
    fn is_comment(&self, first: usize) -> Result<bool, Problem> {
        let Some(rest) = self.text(first).strip_prefix('#') else { return Ok(false) };
        let mut cells: Vec<&str> = self.row.cells().collect();
        let (filled, width) = (self.row.filled().count(), self.names.len());
        // A spreadsheet shows a number that is too wide for its column as a run of these marks.
        let is_hidden = |cell: &&str| cell.len() > 1 && cell.bytes().all(|byte| byte == b'#');
        if is_formula_error(cells[first]) || (filled == width && cells.iter().all(is_hidden)) {
            return Ok(false);
        }
        cells[first] = rest.trim_start_matches('#').trim_start();
        // Where spaces separate cells, a lone `#` may be a cell, or may come before the first one.
        let is_lone_mark = self.dialect.is_spaced() && cells[first].is_empty();
        let could_be_row =
            self.could_be_row(&cells) || (is_lone_mark && self.could_be_row(&cells[1..]));
        let has_number = self.numeric.iter().any(|&at| self.is_number(self.text(at)));
        // `#2` is likelier to be a name than `# 2` is.
        let is_named_row = match rest.starts_with(|c: char| !c.is_whitespace()) {
            true => could_be_row || has_number || (filled > 1 && cells.len() == width),
            false => could_be_row && filled == width,
        };
        if is_named_row && !is_lone_mark && !self.numeric.contains(&first) {
            Ok(false)
        } else if could_be_row {
            let start = quoted(self.text(first));
            Err(self.problem(format!("the line that starts with {start} could be a row or a comment; delete it, or take away the '#'")))
        } else {
            Ok(true)
        }
    }

    /// Whether `cells` fit under the header, with numbers in at least half of the numeric columns
    /// and words in fewer. Where no column is numeric, any two cells could be a row.
    fn could_be_row(&self, cells: &[&str]) -> bool {
        let given = self.numeric.iter().filter_map(|&at| cells.get(at)).filter(|it| !it.is_empty());
        let numbers = given.clone().filter(|it| self.is_number(it) || is_formula_error(it)).count();
        let has_data = match self.numeric.len() {
            0 => cells.iter().filter(|cell| !cell.is_empty()).count() > 1,
            wanted => 2 * numbers >= wanted && 2 * numbers > given.count(),
        };
        has_data && !self.is_too_wide(cells.iter().copied())
    }

    fn is_too_wide<'a>(&self, cells: impl Iterator<Item = &'a str>) -> bool {
        cells.skip(self.names.len()).any(|cell| !cell.is_empty())
    }

    fn is_number(&self, cell: &str) -> bool {
        self.dialect.marks.is_number(cell)
    }

    pub fn problem(&self, cause: impl ToString) -> Problem {
        Problem::on_line(self.row.line, cause)
    }

    pub fn line(&self) -> usize {
        self.row.line
    }

    pub fn text(&self, column: usize) -> &str {
        self.row.cell(column)
    }

    /// Reads a cell as a name, without the apostrophe that marks it as text for a spreadsheet.
    pub fn name(&self, column: usize) -> Result<&str, Problem> {
        let text = self.text(column);
        // Names that differ only in letters that could not be decoded would become one.
        if text.contains(char::REPLACEMENT_CHARACTER) {
            let cause = format!("{} is not in UTF-8; save the file as CSV UTF-8", quoted(text));
            return Err(self.problem(cause));
        }
        Ok(text.strip_prefix('\'').unwrap_or(text))
    }

    pub fn number(&self, column: usize) -> Result<f64, Problem> {
        let value = self.dialect.marks.read(self.text(column));
        let value = value.map_err(|why| self.unreadable(column, why, "a finite number"))?;
        self.sums[column].update(|sum| sum + value);
        Ok(value)
    }

    /// Reads a number, unless there is no such column or its cell is empty.
    pub fn optional_number(&self, column: Option<usize>) -> Result<Option<f64>, Problem> {
        column.filter(|&at| !self.text(at).is_empty()).map(|at| self.number(at)).transpose()
    }

    pub fn whole_number(&self, column: usize) -> Result<u64, Problem> {
        let value = self.dialect.marks.read_whole(self.text(column));
        value.map_err(|why| self.unreadable(column, why, "a whole number from 0 up"))
    }

    fn unreadable(&self, column: usize, why: Unreadable, expected: &str) -> Problem {
        let place = format!("column '{}'", self.names[column]);
        self.problem(why.explain(self.text(column), &place, expected))
    }
}

/// Opens a file, or standard input if the path is `-`, and decodes it.
pub(super) fn open_as_utf8(path: &Path) -> Result<impl Read + Send + use<>, Problem> {
    let file: Box<dyn Read + Send> =
        if path == "-" { Box::new(std::io::stdin()) } else { Box::new(open_input(path)?) };
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    Ok(decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(file))
}

struct Header {
    dialect: Dialect,
    line: usize,
    /// Where its line starts in the text.
    offset: usize,
    layout: usize,
}

impl Header {
    /// Finds the first line that names all the columns of a layout. Layouts count from `first`.
    fn find(text: &str, layouts: &[&[&str]], first: usize) -> Result<Self, Problem> {
        let cause = format!("no row names the columns {}; add that header", layouts[0].join(","));
        let (mut most_found, mut problem) = (0, Problem::malformed(cause));
        for (line, cells) in lines(text).take(OPENING_LINES) {
            for (dialect, row) in Dialect::guesses(cells) {
                let names = names_in(&row, dialect);
                for (layout, wanted) in (first..).zip(layouts) {
                    let (found, missing): (Vec<&str>, Vec<&str>) =
                        wanted.iter().partition(|name| names.iter().any(|n| n == *name));
                    if dialect.is_spaced() && names.len() > wanted.len() + 1 {
                        // This is a title that happens to use the words.
                    } else if missing.is_empty() {
                        let offset = cells.as_ptr().addr() - text.as_ptr().addr();
                        return Ok(Self { dialect, line, offset, layout });
                    } else if found.len() > most_found {
                        let cause = format!("the header lacks the column {}", missing.join(", "));
                        (most_found, problem) = (found.len(), Problem::on_line(line, cause));
                    }
                }
            }
        }
        Err(problem)
    }
}

/// Lists a header's names. Where spaces separate the cells, a lone `#` is no column.
fn names_in(header: &Row, dialect: Dialect) -> Vec<String> {
    header.cells().filter(|&cell| !dialect.is_spaced() || cell != "#").map(column_name).collect()
}

/// Gives a header cell in lower case, without a comment mark, quotes or a unit in brackets.
pub(crate) fn column_name(cell: &str) -> String {
    let name = cell.split(['(', '[']).next().unwrap_or_default();
    name.trim_matches(|c: char| c.is_whitespace() || "#\"'".contains(c))
        .to_lowercase()
        .replace([' ', '-'], "_")
}
