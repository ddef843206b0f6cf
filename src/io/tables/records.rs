//! Rows of named values, from which CSV, JSON and every printed table are made.

use std::path::Path;

use serde_json::Value;

use super::row_format::RowFormat;
use crate::geom::Point;
use crate::io::{FileError, InFile, Problem, decode, read_bytes};

/// Cells in the order of their columns. A number that is not finite is an empty cell.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
#[doc(hidden)]
pub struct Row(serde_json::Map<String, Value>);

/// Makes a [`Row`] from `name: value` pairs.
#[doc(hidden)]
#[macro_export]
macro_rules! __row {
    ($($name:ident: $value:expr),* $(,)?) => {
        $crate::front::Row::default()$(.with(stringify!($name), $value))*
    };
}
pub use __row as row;

impl Row {
    /// Makes a row with a cell for each field of a struct.
    pub fn of(fields: &impl serde::Serialize) -> Self {
        match serde_json::to_value(fields) {
            Ok(Value::Object(cells)) => Self(cells),
            _ => unreachable!("a row is made from a struct with named fields"),
        }
    }

    /// Fills a struct from the cells that its fields name.
    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> serde_json::Result<T> {
        T::deserialize(&self.0)
    }

    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.0.insert(name.into(), value.into());
        self
    }

    /// Adds three cells, named by `prefix` and the axis.
    pub fn with_point(self, prefix: &str, point: &Point) -> Self {
        let cells = "xyz".chars().zip(point.iter());
        cells.fold(self, |row, (axis, &value)| row.with(format!("{prefix}{axis}"), value))
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn cells(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Gives the cell of this name, or null if the row has none.
    pub fn cell(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }
}

/// Reads a number for [`Row::parse`]. One that is not finite was written as an empty cell.
pub(crate) fn number_or_nan<'de, D: serde::Deserializer<'de>>(cell: D) -> Result<f64, D::Error> {
    Ok(<Option<f64> as serde::Deserialize>::deserialize(cell)?.unwrap_or(f64::NAN))
}

/// Reads a name for [`Row::parse`], even if a spreadsheet has saved it as a number.
pub(crate) fn text_of_any<'de, D: serde::Deserializer<'de>>(cell: D) -> Result<String, D::Error> {
    Ok(plain(&serde::Deserialize::deserialize(cell)?))
}

/// Makes a cell of a user's name. A plain count stays a number, which a spreadsheet cannot spoil.
pub fn name_cell(name: &str) -> Value {
    name.parse::<u32>()
        .ok()
        .filter(|count| count.to_string() == name)
        .map_or(name.into(), Value::from)
}

#[doc(hidden)]
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Lists every column that any row has, in order of first appearance.
pub(crate) fn columns(rows: &[Row]) -> Vec<&str> {
    let mut seen = std::collections::HashSet::new();
    rows.iter()
        .flat_map(|row| row.0.keys())
        .map(String::as_str)
        .filter(|name| seen.insert(*name))
        .collect()
}

#[doc(hidden)]
pub fn to_csv(rows: &[Row]) -> Vec<u8> {
    let (format, mut bytes) = (RowFormat::new(columns(rows), false), Vec::new());
    format.write_rows(&mut bytes, rows).expect("writing to memory cannot fail");
    bytes
}

/// Reads back what [`to_csv`] wrote.
pub(crate) fn read_csv(path: &Path) -> Result<Vec<Row>, FileError> {
    let bytes = read_bytes(path).in_file(path)?;
    let damaged = |error: csv::Error| {
        Problem::on_line(error.position().map_or(1, |at| at.line() as usize), error).in_file(path)
    };
    let text = decode(&bytes);
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let names = reader.headers().map_err(damaged)?.clone();
    let row = |record: csv::StringRecord| {
        Row(names.iter().map(String::from).zip(record.iter().map(cell_value)).collect())
    };
    reader.records().map(|record| record.map(row).map_err(damaged)).collect()
}

fn cell_value(cell: &str) -> Value {
    match (cell.strip_prefix('\''), serde_json::from_str(cell)) {
        (_, Ok(value @ (Value::Number(_) | Value::Bool(_)))) => value,
        _ if cell.is_empty() => Value::Null,
        (text, _) => text.unwrap_or(cell).into(),
    }
}
