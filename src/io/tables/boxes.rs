//! Tables of boxes or points, in two or three dimensions.

use std::array::from_fn;
use std::path::Path;

use super::Table;
use crate::geom::Bounds;
use crate::io::{FileError, InFile, Problem};

/// The columns of boxes in three and in two dimensions, and then those of points.
const LAYOUTS: [&[&str]; 4] = [
    &["min_x", "min_y", "min_z", "max_x", "max_y", "max_z"],
    &["min_x", "min_y", "max_x", "max_y"],
    &["x", "y", "z"],
    &["x", "y"],
];

/// A table whose header has been read.
#[doc(hidden)]
pub struct BoxFile<'a> {
    path: &'a Path,
    table: Table,
    pub dimensions: usize,
}

impl<'a> BoxFile<'a> {
    pub fn open(path: &'a Path) -> Result<Self, FileError> {
        let table = Table::open(path, &LAYOUTS).and_then(Table::in_one_unit).in_file(path)?;
        // A third dimension under other names would be left out, and boxes at different heights would meet.
        let is_of_z = |name: &&String| {
            let rest = ["min", "max", "pos", "lo", "hi"]
                .iter()
                .fold(name.to_string(), |rest, word| rest.replace(word, ""));
            rest.trim_matches(|c: char| !c.is_alphabetic()) == "z"
        };
        if let Some(name) = table.names().iter().find(is_of_z).filter(|_| table.layout % 2 == 1) {
            let wanted = if table.layout == 1 { "both min_z and max_z, or neither" } else { "z" };
            return Err(table
                .problem(format!("the column '{name}' is not read; the header needs {wanted}"))
                .in_file(path));
        }
        Ok(Self { path, dimensions: 3 - table.layout % 2, table })
    }

    /// Reads each row's box and name. `D` must be [`dimensions`](Self::dimensions).
    pub fn read<const D: usize>(&mut self) -> Result<Vec<(Bounds<D>, String)>, FileError> {
        let bounds = |numbers: &[f64]| {
            let [min, max] = [0, numbers.len() - D].map(|at| from_fn(|k| numbers[at + k]));
            Bounds::new(min, max).map_err(Problem::malformed)
        };
        named_rows(&mut self.table, &["name", "id"], bounds).in_file(self.path)
    }
}

/// Reads each row's name, and its x and y.
pub fn read_points(path: &Path) -> Result<Vec<(String, [f64; 2])>, FileError> {
    let mut table = Table::open(path, &LAYOUTS[3..]).and_then(Table::in_one_unit).in_file(path)?;
    let rows = named_rows(&mut table, &["point", "name", "id"], |xy| Ok([xy[0], xy[1]]));
    Ok(rows.in_file(path)?.into_iter().map(|(point, name)| (name, point)).collect())
}

/// Makes an item of each row's numbers. Its name is in the first of `name_columns` that the table
/// has, or else is the row's number from 0.
fn named_rows<T>(
    table: &mut Table,
    name_columns: &[&str],
    item: fn(&[f64]) -> Result<T, Problem>,
) -> Result<Vec<(T, String)>, Problem> {
    let (mut rows, names) = (Vec::new(), name_columns.iter().find_map(|it| table.column(it)));
    while table.advance()? {
        let numbers: Result<Vec<f64>, _> =
            table.numeric.iter().map(|&at| table.number(at)).collect();
        let item = item(&numbers?).map_err(|problem| problem.at_line(table.line()))?;
        let name = names.map(|column| table.name(column)).transpose()?;
        rows.push((item, name.map_or(rows.len().to_string(), String::from)));
    }
    Ok(rows)
}
