//! Tables of boxes or points, in two or three dimensions.

use std::path::Path;

use super::Table;
use crate::geom::Bounds;
use crate::io::{FileError, Problem};

/// Boxes and then points, each with three dimensions before two.
const LAYOUTS: [&[&str]; 4] = [
    &["min_x", "min_y", "min_z", "max_x", "max_y", "max_z"],
    &["min_x", "min_y", "max_x", "max_y"],
    &["x", "y", "z"],
    &["x", "y"],
];

/// A table whose header has been read.
pub(crate) struct BoxFile<'a> {
    path: &'a Path,
    table: Table,
    columns: Vec<usize>,
    pub dimensions: usize,
}

impl<'a> BoxFile<'a> {
    pub fn open(path: &'a Path) -> Result<Self, FileError> {
        let (table, layout) =
            Table::open(path, &LAYOUTS).map_err(|problem| problem.in_file(path))?;
        if layout == 1 && table.column("min_z").or(table.column("max_z")).is_some() {
            return Err(table
                .problem("the header needs both min_z and max_z, or neither")
                .in_file(path));
        }
        let columns = LAYOUTS[layout].iter().filter_map(|name| table.column(name)).collect();
        Ok(Self { path, table, columns, dimensions: 3 - layout % 2 })
    }

    /// Each row's box and name, which is its number from 0 if there is no column of names. `D` is
    /// [`dimensions`](Self::dimensions).
    pub fn read<const D: usize>(&mut self) -> Result<Vec<(Bounds<D>, String)>, FileError> {
        let (mut items, name) = (Vec::new(), self.table.column("name").or(self.table.column("id")));
        let mut read = || {
            while self.table.advance()? {
                let numbers = self
                    .columns
                    .iter()
                    .map(|&column| self.table.number(column))
                    .collect::<Result<Vec<_>, _>>()?;
                let [min, max] =
                    [0, numbers.len() - D].map(|first| std::array::from_fn(|k| numbers[first + k]));
                let bounds = Bounds::new(min, max).map_err(|error| self.table.problem(error))?;
                let name = name.map(|column| self.table.name(column)).transpose()?;
                items.push((bounds, name.map_or(items.len().to_string(), String::from)));
            }
            Ok(())
        };
        read().map_err(|problem: Problem| problem.in_file(self.path))?;
        Ok(items)
    }
}
