//! Grids of numbers as spreadsheets, NumPy, pandas, R and GIS programs save them.

use std::borrow::Cow;

use super::HeightMap;
use crate::io::number::{Marks, Unreadable};
use crate::io::table::is_formula_error;
use crate::io::text::{lines, quoted};
use crate::io::{Problem, decode};
use crate::regions::{Grid, sample_count};

/// The first of these in the last two rows parts the cells. With none, spaces do.
const SEPARATORS: [char; 4] = [';', '\t', '|', ','];
const NO_DATA: [&str; 8] = ["", "nan", "-nan", "na", "n/a", "null", "none", "nodata"];
const ESRI_KEYS: [&str; 8] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "nodata_value",
];
/// The evidence for the decimal mark is sought in this many cells.
const OPENING_CELLS: usize = 50_000;

/// A line's number and its text.
type NumberedLine<'a> = (usize, &'a str);

/// How a file writes its cells.
struct Dialect {
    separator: Option<char>,
    marks: Marks,
}

impl Dialect {
    fn of(rows: &[NumberedLine]) -> Self {
        let last = &rows[rows.len().saturating_sub(2)..];
        let separator = SEPARATORS
            .into_iter()
            .find(|&separator| last.iter().any(|row| row.1.contains(separator)));
        let (plain, mut marks) = (Self { separator, marks: Marks::default() }, Marks::default());
        let cells = rows.iter().flat_map(|row| plain.cells(row.1));
        cells.take(OPENING_CELLS).for_each(|cell| marks.observe(&cell));
        Self { marks, ..plain }
    }

    fn cells<'a>(&self, line: &'a str) -> Vec<Cow<'a, str>> {
        match self.separator {
            None => line.split_whitespace().map(|cell| cell.trim_matches('"').into()).collect(),
            Some(separator) if line.contains('"') => {
                let mut reader = csv::ReaderBuilder::new();
                let mut reader = reader.delimiter(separator as u8).from_reader(line.as_bytes());
                let cells = reader.headers().into_iter().flatten();
                cells.map(|cell| cell.trim().to_owned().into()).collect()
            }
            Some(separator) => line.split(separator).map(|cell| cell.trim().into()).collect(),
        }
    }

    /// NaN for no data.
    fn value(&self, cell: &str) -> Result<f64, Unreadable> {
        let is_no_data = || NO_DATA.iter().any(|word| cell.eq_ignore_ascii_case(word));
        match self.marks.read(cell, self.separator == Some(';')) {
            Ok(value) if value.is_finite() => Ok(value),
            _ if is_no_data() || (cell.starts_with('#') && is_formula_error(cell)) => Ok(f64::NAN),
            other => other.and(Err(Unreadable::NoNumber)),
        }
    }

    fn is_text(&self, cell: &str) -> bool {
        self.value(cell) == Err(Unreadable::NoNumber)
    }

    /// Whether it is a title, a header or a remark: it has words, and starts with one or has no number.
    fn is_prose(&self, line: &str, width: usize) -> bool {
        let cells = self.cells(line);
        let filled = || cells.iter().filter(|cell| !cell.is_empty());
        let is_short = cells.len() != width && self.is_text(&cells[0]);
        filled().next().is_some() && (is_short || filled().all(|cell| self.is_text(cell)))
    }

    /// Whether the cells are numbers that rise or fall in equal steps, as labels do.
    fn is_axis(&self, cells: &[Cow<str>]) -> bool {
        let values: Vec<f64> =
            cells.iter().map(|cell| self.value(cell).unwrap_or(f64::NAN)).collect();
        let [first, second, ..] = values[..] else { return false };
        let step = second - first;
        values.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < 0.01 * step.abs())
    }
}

pub(super) fn read(bytes: &[u8]) -> Result<HeightMap, Problem> {
    let text = decode(bytes);
    if text.contains('\0') {
        return Err(Problem::unsupported(
            "this is no PNG, TIFF, JPEG, PBM, PGM or PPM image, and no grid of numbers as text",
        ));
    }
    // A remark starts with #, but so does a spreadsheet's error.
    let is_remark = |line: &str| {
        line.starts_with('#') && !line.split(SEPARATORS).next().is_some_and(is_formula_error)
    };
    // Tabs alone are a row of blank cells, unless they end the file.
    let is_row = |(_, line): &NumberedLine| !line.trim_matches(' ').is_empty() && !is_remark(line);
    let mut rows: Vec<NumberedLine> = lines(&text).filter(is_row).collect();
    while rows.pop_if(|row| row.1.trim().is_empty()).is_some() {}
    let dialect = Dialect::of(&rows);
    let width = rows.last().map_or(0, |row| dialect.cells(row.1).len());
    let is_title =
        |row: &&NumberedLine| esri_entry(row.1).is_some() || dialect.is_prose(row.1, width);
    let (titles, mut rows) = rows.split_at(rows.iter().take_while(is_title).count());
    if rows.is_empty() {
        return Err(Problem::malformed("it has no rows of numbers"));
    }
    check_is_grid(titles, &dialect)?;

    let mut warnings = Vec::from_iter(titles.last().map(|(line, _)| {
        format!("the text down to line {line} is taken as a header, and skipped")
    }));
    let labels = GridLabels::find(titles, rows, &dialect);
    if labels.in_first_row {
        warnings.push(format!("line {} is taken as the columns' labels, and skipped", rows[0].0));
        rows = &rows[1..];
    } else if titles.is_empty() && counts_columns(&dialect.cells(rows[0].1)) {
        let line = rows[0].0;
        warnings
            .push(format!("line {line} is taken as data; if it numbers the columns, remove it"));
    }
    if labels.in_first_column {
        warnings.push("the first column is taken as the rows' labels, and skipped".into());
    }
    let numbers = numbers(rows, usize::from(labels.in_first_column), &dialect, &mut warnings)?;
    if looks_like_points(&numbers) {
        warnings
            .push("it is taken as a grid three columns wide, though it may list x, y and z".into());
    }
    let mut map = HeightMap { warnings, ..HeightMap::new(numbers) };
    for (line, (key, value)) in titles.iter().filter_map(|it| Some((it.0, esri_entry(it.1)?))) {
        let count = if key == "ncols" { map.heights.width() } else { map.heights.height() };
        match key {
            "ncols" | "nrows" if value != count as f64 => {
                let cause = format!("{key} is {value}, but the grid has {count}; is it cut short?");
                return Err(Problem::on_line(line, cause));
            }
            "nodata_value" => map.mark_no_data(value),
            _ => {}
        }
    }
    Ok(map)
}

/// A list of points would pass for a grid three columns wide.
fn check_is_grid(titles: &[NumberedLine], dialect: &Dialect) -> Result<(), Problem> {
    let is_of_points = |title: &&NumberedLine| match &dialect.cells(&title.1.to_lowercase())[..] {
        [x, y, _] => [["x", "y"], ["lon", "lat"], ["lat", "lon"]].contains(&[x, y]),
        _ => false,
    };
    let cause = "this is a list of points; a grid has a row of values for each row of the map";
    titles.iter().find(is_of_points).map_or(Ok(()), |title| Err(Problem::on_line(title.0, cause)))
}

/// Three columns are suspect if they are long, or if the first two rows share just an x or a y.
fn looks_like_points(grid: &Grid<f64>) -> bool {
    let repeats = |column| grid[(column, 0)] == grid[(column, 1)];
    grid.width() == 3 && grid.height() > 3 && (repeats(0) != repeats(1) || grid.height() > 100)
}

/// A line of the header of an Esri ASCII grid.
fn esri_entry(line: &str) -> Option<(&'static str, f64)> {
    let (word, value) = line.trim().split_once(char::is_whitespace)?;
    let key = ESRI_KEYS.into_iter().find(|key| word.eq_ignore_ascii_case(key))?;
    Some((key, value.trim().parse().ok()?))
}

/// Whether they read 0, 1, 2 and so on, as the header of pandas does.
fn counts_columns(cells: &[Cow<str>]) -> bool {
    cells.iter().enumerate().all(|(column, cell)| *cell == column.to_string())
}

/// Where the grid has labels that are not data.
struct GridLabels {
    in_first_row: bool,
    in_first_column: bool,
}

impl GridLabels {
    fn find(titles: &[NumberedLine], rows: &[NumberedLine], dialect: &Dialect) -> Self {
        let first_row = dialect.cells(rows[0].1);
        let below: Vec<_> = rows[1..].iter().take(100).map(|row| dialect.cells(row.1)).collect();
        let first_column: Vec<_> = below.iter().map(|cells| cells[0].clone()).collect();
        let is_named = !below.is_empty() && first_column.iter().all(|cell| dialect.is_text(cell));
        let is_labelled = is_named || dialect.is_axis(&first_column);
        let has_corner = first_row[0].is_empty() || dialect.is_text(&first_row[0]);
        let has_axes = has_corner && is_labelled && dialect.is_axis(&first_row[1..]);
        let header = titles.last().map(|title| dialect.cells(title.1));
        // R's header has no cell at all over the rows' labels.
        let has_blank_corner = header.is_some_and(|cells| {
            let is_one_short = cells.len() + 1 == first_row.len()
                && cells.iter().all(|cell| dialect.is_text(cell));
            (is_one_short && first_row[0] == "1") || (cells[0].is_empty() && !cells[1].is_empty())
        });
        // Whole numbers that count the columns are no data where all the data has decimals.
        let has_decimals = |cell: &Cow<str>| cell.is_empty() || cell.contains(['.', ',']);
        let is_counted = counts_columns(&first_row)
            && !below.is_empty()
            && below.iter().flatten().all(has_decimals);
        Self {
            in_first_row: is_counted || (has_axes && (first_row[0].is_empty() || !is_named)),
            in_first_column: has_axes || is_named || (has_blank_corner && is_labelled),
        }
    }
}

/// Without the first `skipped` columns, and without a margin of blank cells, which spreadsheets leave.
fn numbers(
    rows: &[NumberedLine],
    skipped: usize,
    dialect: &Dialect,
    warnings: &mut Vec<String>,
) -> Result<Grid<f64>, Problem> {
    let width = rows.first().map_or(skipped, |row| dialect.cells(row.1).len());
    sample_count(width - skipped, rows.len())?;
    let (mut values, mut low, mut high) = (Vec::new(), [usize::MAX; 2], [0; 2]);
    for (row, &(line, text)) in rows.iter().enumerate() {
        let cells = dialect.cells(text);
        if cells.len() != width {
            let (count, first) = (cells.len(), rows[0].0);
            let cause = format!("the row has {count} cells, but that on line {first} has {width}");
            return Err(Problem::on_line(line, cause));
        }
        for (column, cell) in cells.iter().enumerate() {
            let value = if column < skipped { Ok(f64::NAN) } else { dialect.value(cell) };
            values.push(value.map_err(|why| unreadable(cell, column, why).at_line(line))?);
            if column >= skipped && !cell.is_empty() {
                low = [low[0].min(column), low[1].min(row)];
                high = [high[0].max(column + 1), row + 1];
            }
        }
    }
    if low[0] > skipped || high[1] < rows.len() {
        let cause =
            "blank columns on the left and blank rows below are skipped; write nan to keep them";
        warnings.push(cause.into());
    }
    let [columns, rows] = [0, 1].map(|axis| high[axis].saturating_sub(low[axis]));
    Ok(Grid::from_fn(columns, rows, |x, y| values[(low[1] + y) * width + low[0] + x])?)
}

fn unreadable(cell: &str, column: usize, why: Unreadable) -> Problem {
    let (cell, column) = (quoted(cell), column + 1);
    Problem::malformed(match why {
        Unreadable::NoNumber => format!("cell {column} needs a finite number or nan, not {cell}"),
        Unreadable::Spaced => {
            format!("{cell} in cell {column} could be one number or two; write it with no spaces")
        }
        Unreadable::Ambiguous => format!(
            "{cell} in cell {column} could be a fraction or thousands; use one decimal mark and no thousands separators"
        ),
    })
}
