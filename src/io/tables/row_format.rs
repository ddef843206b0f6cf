//! Writing rows as they come, in CSV or as a JSON array.

use std::borrow::Borrow;
use std::io::{self, Write};

use serde_json::Value;

use super::records::{Row, plain};

#[doc(hidden)]
pub struct RowFormat<'a> {
    columns: Vec<&'a str>,
    is_json: bool,
}

/// Some rows as text. Many threads can encode rows while one writes them.
pub struct EncodedRows(Vec<u8>);

impl<'a> RowFormat<'a> {
    pub fn new(columns: impl IntoIterator<Item = &'a str>, is_json: bool) -> Self {
        Self { columns: columns.into_iter().collect(), is_json }
    }

    /// Encodes `rows`, each of which has its cells in the order of the columns.
    pub fn encode(
        &self,
        rows: impl IntoIterator<Item: IntoIterator<Item: Borrow<Value>>>,
    ) -> EncodedRows {
        let mut text = Vec::new();
        if self.is_json {
            for cells in rows {
                let named = self.columns.iter().zip(cells);
                let object = named.map(|(&name, cell)| (name.to_owned(), cell.borrow().clone()));
                let _ = write!(text, ",\n  {}", Value::Object(object.collect()));
            }
        } else {
            let mut writer = csv::WriterBuilder::new().buffer_capacity(512).from_writer(&mut text);
            for cells in rows {
                let record = cells.into_iter().map(|cell| csv_cell(cell.borrow()));
                writer.write_record(record).expect("every row has a cell for each column");
            }
        }
        EncodedRows(text)
    }

    pub fn encode_rows(&self, rows: &[impl Borrow<Row>]) -> EncodedRows {
        self.encode(rows.iter().map(|row| self.columns.iter().map(|name| row.borrow().cell(name))))
    }

    /// Writes the whole table, and stops at the first error.
    pub fn write<E: From<io::Error>>(
        &self,
        out: &mut dyn Write,
        blocks: impl IntoIterator<Item = Result<EncodedRows, E>>,
    ) -> Result<(), E> {
        let mut table = self.begin(out)?;
        for block in blocks {
            table.add(block?)?;
        }
        Ok(table.end()?)
    }

    /// Writes the start of a table, for a caller that adds the rows itself.
    pub fn begin<'w>(&self, out: &'w mut dyn Write) -> io::Result<OpenTable<'w>> {
        if self.is_json { write!(out, "[") } else { out.write_all(&self.header()) }?;
        Ok(OpenTable { out, is_json: self.is_json, is_empty: true })
    }

    /// A column may be named after something of the user's, and so need quotes.
    fn header(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(&self.columns).expect("writing to memory cannot fail");
        writer.into_inner().unwrap_or_default()
    }

    pub fn write_rows(
        &self,
        out: &mut dyn Write,
        rows: impl IntoIterator<Item: Borrow<Row>>,
    ) -> io::Result<()> {
        let mut blocks = rows.into_iter().map(|row| Ok(self.encode_rows(&[row.borrow()])));
        // Behind `dyn`, the many callers share one copy of `write`.
        self.write(out, &mut blocks as &mut dyn Iterator<Item = io::Result<EncodedRows>>)
    }
}

/// A table that is being written.
pub struct OpenTable<'w> {
    out: &'w mut dyn Write,
    is_json: bool,
    is_empty: bool,
}

impl OpenTable<'_> {
    pub fn add(&mut self, EncodedRows(text): EncodedRows) -> io::Result<()> {
        let has_stray_comma =
            !text.is_empty() && std::mem::take(&mut self.is_empty) && self.is_json;
        self.out.write_all(&text[usize::from(has_stray_comma)..])
    }

    pub fn end(self) -> io::Result<()> {
        self.out.write_all(if self.is_json { b"\n]\n" } else { b"" })
    }
}

/// Text that a spreadsheet would take for a formula, a number, a date or a truth value gets the
/// apostrophe that marks it as text.
fn csv_cell(value: &Value) -> String {
    let is_at_risk = |text: &str| {
        text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\''])
            || (text.starts_with(|c: char| c.is_ascii_digit() || c == '.')
                && text.chars().all(|c| c.is_ascii_digit() || "eE.,-+/:% ".contains(c)))
            || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
    };
    match value {
        Value::String(text) if is_at_risk(text) => format!("'{text}"),
        other => plain(other),
    }
}
