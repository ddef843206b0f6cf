//! Grids of numbers as spreadsheets, NumPy, pandas and R save them.

use std::path::Path;

use super::{HeightMap, esri};
use crate::io::images::NO_IMAGE;
use crate::io::tables::dialect::{Dialect, OPENING_LINES, Row, is_formula_error};
use crate::io::tables::number::Unreadable;
use crate::io::{Problem, decode};
use crate::maps::{Grid, sample_count};

const NO_DATA: [&str; 8] = ["", "nan", "-nan", "na", "n/a", "null", "none", "nodata"];

pub(super) fn read(path: &Path, bytes: &[u8]) -> Result<HeightMap, Problem> {
    let text = decode(bytes);
    if text.contains('\0') {
        return Err(Problem::unsupported(format!("{NO_IMAGE}, and no grid of numbers as text")));
    } else if esri::has_header(&text) {
        return esri::read(path, &text);
    }
    let no_rows = || Problem::malformed("it has no rows of numbers");
    let mut style = GridFormat::guess(&text).ok_or_else(no_rows)?;
    style.dialect.observe(&text);
    let mut rows = style.dialect.rows(&text).filter(|row| !style.is_skipped(row)).peekable();
    let titles = std::iter::from_fn(|| rows.next_if(|row| style.is_title(row)));
    let titles: Vec<Row> = titles.take(OPENING_LINES).collect();
    titles.iter().try_for_each(|title| style.check_title(title))?;
    let opening: Vec<Row> = rows.by_ref().take(OPENING_LINES).collect();
    let (first, below) = opening.split_first().ok_or_else(no_rows)?;

    let header = titles.iter().rfind(|title| !title.is_blank());
    let mut warnings = Vec::from_iter(header.map(|Row { line, .. }| {
        format!("the text down to line {line} is taken as a header, and skipped")
    }));
    let [has_top_labels, has_left_labels] = style.labels(header, first, below);
    let (line, width) = (first.line, first.len());
    if has_top_labels {
        warnings.push(format!("line {line} is taken as the columns' labels, and skipped"));
    } else if header.is_none() && counts_up(first.cells()) {
        warnings
            .push(format!("line {line} is taken as data; if it numbers the columns, remove it"));
    }
    if has_left_labels {
        warnings.push("the first column is taken as the rows' labels, and skipped".into());
    } else if below.len() > 1
        && counts_up(opening.iter().filter(|row| !row.is_blank()).map(|row| row.cell(0)))
    {
        warnings
            .push("the first column is taken as data; if it numbers the rows, remove it".into());
    }
    let rows = opening.into_iter().chain(rows).skip(has_top_labels.into());
    let heights =
        GridFormat { width, ..style }.values(rows, has_left_labels.into(), &mut warnings)?;
    if looks_like_points(&heights) {
        warnings
            .push("it is taken as a grid three columns wide, though it may list x, y and z".into());
    }
    Ok(HeightMap { warnings, ..HeightMap::new(heights) })
}

/// How a file writes its grid.
#[derive(Clone, Copy)]
struct GridFormat {
    dialect: Dialect,
    /// How many cells a row has, with its label.
    width: usize,
}

impl GridFormat {
    /// Guesses the format from the last line that splits into values, as the first may be titles.
    fn guess(text: &str) -> Option<Self> {
        let lines = text.rsplit(['\n', '\r']).filter(|line| !line.trim().is_empty());
        let guesses = lines.take(OPENING_LINES).flat_map(Dialect::guesses);
        let mut guesses = guesses.map(|(dialect, row)| (Self { dialect, width: row.len() }, row));
        let best = guesses.clone().find(|(style, row)| !is_marked(row) && style.has_values(row));
        Some(best.or_else(|| guesses.find(|(_, row)| !is_marked(row)))?.0)
    }

    /// Reads a cell. One with no data gives NaN.
    fn value(self, cell: &str) -> Result<f64, Unreadable> {
        let is_no_data = || NO_DATA.iter().any(|word| cell.eq_ignore_ascii_case(word));
        let value = self.dialect.marks.read(cell);
        value.or_else(|why| (is_no_data() || is_formula_error(cell)).then_some(f64::NAN).ok_or(why))
    }

    fn is_text(self, cell: &str) -> bool {
        self.value(cell) == Err(Unreadable::NoNumber)
    }

    /// Whether the row has values after its first cell. That cell may be a label, but not several
    /// numbers. A cell that ends in a comma shows that the tab or space after it is only padding.
    fn has_values(self, row: &Row) -> bool {
        let is_numbers = |cell: &str| cell.split(' ').all(|word| !self.is_text(word));
        let is_padded = || row.cells().any(|cell| cell.ends_with(','));
        let starts_with_numbers = || self.is_text(row.cell(0)) && is_numbers(row.cell(0));
        row.len() > 1
            && !starts_with_numbers()
            && !is_padded()
            && row.cells().skip(1).all(|cell| !self.is_text(cell))
    }

    /// A blank line or a comment is skipped only if it cannot be a row.
    fn is_skipped(self, row: &Row) -> bool {
        let width = row.len() - usize::from(self.dialect.is_spaced() && row.cell(0) == "#");
        let fits = || width == self.width && self.has_values(row);
        let is_comment = is_marked(row) && self.dialect.check_quotes(row, 1).is_ok();
        (row.is_blank() && !fits()) || (is_comment && !(fits() && row.filled().count() > 1))
    }

    /// Whether the row is a title: it has only words, or it starts with a word and is not as wide
    /// as the grid. NumPy starts its header with `# `. A row of values with another separator is no
    /// title.
    fn is_title(self, row: &Row) -> bool {
        let is_short = row.len() != self.width && self.is_text(row.cell(0));
        let is_prose = is_short || row.filled().all(|cell| self.is_text(cell));
        let is_row = |(_, row): (_, Row)| self.has_values(&row) && !self.is_text(row.cell(0));
        row.cell(0).starts_with("# ") || (is_prose && !Dialect::guesses(row.cell(0)).any(is_row))
    }

    fn check_title(self, title: &Row) -> Result<(), Problem> {
        let names = [0, 1].map(|at| title.cell(at).to_lowercase()).join(",");
        if title.len() == 3 && ["x,y", "lon,lat", "lat,lon"].contains(&names.as_str()) {
            let cause =
                "this is a list of points; a grid has a row of values for each row of the map";
            return Err(Problem::on_line(title.line, cause));
        }
        self.dialect.check_quotes(title, 1)
    }

    /// Finds whether the `first` row is labels, and whether the first column is.
    fn labels(self, header: Option<&Row>, first: &Row, below: &[Row]) -> [bool; 2] {
        let below: Vec<&Row> = below.iter().filter(|row| !row.is_blank()).collect();
        let (corner, column) = (first.cell(0), below.iter().map(|row| row.cell(0)));
        let is_named = !below.is_empty() && column.clone().all(|cell| self.is_text(cell));
        let is_labelled = is_named || self.is_axis(column);
        let has_corner = corner.is_empty() || self.is_text(corner);
        let has_axes = has_corner && is_labelled && self.is_axis(first.cells().skip(1));
        let has_blank_corner = header.is_some_and(|it| {
            // R's header has no cell at all over the rows' labels.
            let is_one_short = it.len() + 1 == first.len() && it.cells().all(|it| self.is_text(it));
            (is_one_short && corner == "1") || (it.cell(0).is_empty() && !it.cell(1).is_empty())
        });
        // A first row that counts the columns is taken as labels if all the other rows have
        // decimals.
        let has_decimals = below.iter().all(|row| row.filled().all(|it| it.contains(['.', ','])));
        let is_counted = counts_up(first.cells()) && !below.is_empty() && has_decimals;
        let has_top = is_counted || (has_axes && (corner.is_empty() || !is_named));
        [has_top, has_axes || is_named || (has_blank_corner && is_labelled)]
    }

    /// Whether the cells are numbers that rise or fall in equal steps, as labels do.
    fn is_axis<'a>(self, cells: impl Iterator<Item = &'a str>) -> bool {
        let values: Vec<f64> = cells.map(|cell| self.value(cell).unwrap_or(f64::NAN)).collect();
        let [first, second, ..] = values[..] else { return false };
        let step = second - first;
        values.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < 0.01 * step.abs())
    }

    /// Reads the rows, without the first `skipped` columns or the blank margin of a spreadsheet.
    fn values(
        self,
        rows: impl Iterator<Item = Row>,
        skipped: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Grid<f64>, Problem> {
        let (mut values, mut low, mut high) = (Vec::new(), [usize::MAX; 2], [0; 2]);
        let (width, mut first_blank) = (self.width, None);
        for (y, row) in rows.enumerate() {
            self.dialect.check_quotes(&row, 1)?;
            sample_count(width - skipped, y + 1)?;
            if row.len() != width {
                let cause = format!("the row has {} cells, but the first has {width}", row.len());
                return Err(Problem::on_line(row.line, cause));
            } else if row.is_blank() {
                first_blank.get_or_insert((y, row.line));
            }
            for (x, cell) in row.cells().enumerate() {
                let value = if x < skipped { Ok(f64::NAN) } else { self.value(cell) };
                values.push(value.map_err(|why| {
                    let place = format!("cell {}", x + 1);
                    Problem::on_line(row.line, why.explain(cell, &place, "a finite number or nan"))
                })?);
                if x >= skipped && !cell.is_empty() {
                    (low, high) = ([low[0].min(x), low[1].min(y)], [high[0].max(x + 1), y + 1]);
                }
            }
        }
        if let Some((_, line)) = first_blank.filter(|(y, _)| (low[1]..high[1]).contains(y)) {
            warnings.push(format!("line {line} is taken as a row with no data"));
        }
        if low[0] > skipped || high[1] * width < values.len() {
            let cause = "blank columns on the left and blank rows below are skipped; write nan to keep them";
            warnings.push(cause.into());
        }
        let [columns, rows] = [0, 1].map(|axis| high[axis].saturating_sub(low[axis]));
        Ok(Grid::from_fn(columns, rows, |x, y| values[(low[1] + y) * width + low[0] + x])?)
    }
}

/// Whether the row starts with a comment mark, and not with a spreadsheet's error.
fn is_marked(row: &Row) -> bool {
    row.cell(0).starts_with('#') && !is_formula_error(row.cell(0))
}

/// Whether a grid of three columns may list points: it is long, or two rows share just x or y.
fn looks_like_points(grid: &Grid<f64>) -> bool {
    let repeats = |column| grid[(column, 0)] == grid[(column, 1)];
    grid.width() == 3 && grid.height() > 3 && (repeats(0) != repeats(1) || grid.height() > 100)
}

/// Whether the cells read 0, 1, 2 and so on, as the header and the index of pandas do.
fn counts_up<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    cells.enumerate().all(|(place, cell)| cell == place.to_string())
}
