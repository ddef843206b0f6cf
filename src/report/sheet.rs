//! A table that is ready to show, and the ways of writing it.

use comfy_table::{CellAlignment, Table, presets};

use super::words::FIXED;

/// A table that is wider than this is printed in blocks of columns.
const TERMINAL_WIDTH: usize = 110;
/// These two words may appear in a column that otherwise holds numbers.
pub(super) const NOT_CHECKED: &str = "Not checked";
pub(super) const CONTROL: &str = "Control";

/// A heading or a name, and a line that explains it.
pub(crate) type Term = (String, String);

#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Sheet {
    pub title: String,
    pub note: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The rows to set in bold.
    pub best: Vec<usize>,
    /// The rows that start a new group.
    pub breaks: Vec<usize>,
    /// What the table's headings and marks mean. A terminal shows the note, but not this key.
    pub key: Vec<Term>,
}

impl Sheet {
    pub fn new(
        title: impl ToString,
        header: &[impl ToString],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.iter().map(ToString::to_string).collect();
        Self {
            title: title.to_string(),
            header,
            rows: rows.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn noting(self, note: impl ToString) -> Self {
        Self { note: note.to_string(), ..self }
    }

    /// Adds a line to the key, which says what a heading or a mark means.
    pub(super) fn explain(&mut self, term: &str, meaning: &str) {
        self.key.push((term.into(), meaning.into()));
    }

    /// Whether a column holds numbers, which line up on the right.
    pub fn is_numeric(&self, column: usize) -> bool {
        let is_number = |cell: &str| {
            cell == NOT_CHECKED
                || cell == CONTROL
                || cell == FIXED
                || cell.chars().next().is_none_or(|c| c.is_ascii_digit() || "-−<".contains(c))
        };
        column > 0 && self.rows.iter().all(|row| is_number(&row[column]))
    }

    pub fn is_best(&self, row: usize) -> bool {
        self.best.contains(&row)
    }

    pub fn starts_group(&self, row: usize) -> bool {
        self.breaks.contains(&row)
    }

    /// Drops the columns that are blank all the way down, and their lines of the key.
    pub(super) fn without_blank_columns(mut self) -> Self {
        for column in (1..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                let heading = self.header.remove(column);
                self.key.retain(|(term, _)| *term != heading);
                self.rows.iter_mut().for_each(|row| _ = row.remove(column));
            }
        }
        self
    }

    pub fn plain(&self) -> String {
        let width = |column: usize| {
            self.rows
                .iter()
                .chain([&self.header])
                .map(|row| row[column].chars().count() + 2)
                .max()
                .unwrap_or(0)
        };
        let mut blocks = vec![vec![0]];
        for column in 1..self.header.len() {
            match blocks.last_mut() {
                Some(block)
                    if block.len() == 1
                        || block.iter().map(|&c| width(c)).sum::<usize>() + width(column)
                            <= TERMINAL_WIDTH =>
                {
                    block.push(column)
                }
                _ => blocks.push(vec![0, column]),
            }
        }
        let blocks: Vec<String> = blocks.iter().map(|columns| self.block(columns)).collect();
        let note: Vec<_> = self.note.lines().map(printable).collect();
        format!("{}\n{}\n{}", printable(&self.title), blocks.join("\n\n"), note.join("\n"))
            .trim_end()
            .into()
    }

    pub fn markdown(&self) -> String {
        let line = |row: &Vec<String>, is_bold: bool| {
            let cell = |cell: &String| match markdown_text(cell) {
                text if is_bold && !text.trim().is_empty() => format!("**{}**", text.trim()),
                text => text,
            };
            format!("| {} |\n", row.iter().map(cell).collect::<Vec<_>>().join(" | "))
        };
        let rule: String = (0..self.header.len())
            .map(|column| if self.is_numeric(column) { "--:|" } else { "---|" })
            .collect();
        let rows: String =
            self.rows.iter().enumerate().map(|(at, row)| line(row, self.is_best(at))).collect();
        format!(
            "### {}\n\n{}|{rule}\n{rows}\n{}\n{}",
            markdown_text(&self.title),
            line(&self.header, false),
            markdown_text(&self.note),
            markdown_terms(&self.key)
        )
    }

    fn block(&self, columns: &[usize]) -> String {
        let cells = |row: &Vec<String>| {
            columns.iter().map(|&column| printable(&row[column])).collect::<Vec<_>>()
        };
        let mut table = Table::new();
        table
            .load_style(presets::NOTHING)
            .set_header(cells(&self.header))
            .add_rows(self.rows.iter().map(cells));
        for (shown, &column) in table.column_iter_mut().zip(columns) {
            shown.set_padding((2, 0));
            shown.set_cell_alignment(if self.is_numeric(column) {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            });
        }
        table.trim_fmt()
    }
}

pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub(super) fn markdown_text(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>|&$~#".contains(c).then_some('\\').into_iter().chain([c]);
    printable(text).chars().flat_map(escape).collect()
}

pub(super) fn markdown_terms(terms: &[Term]) -> String {
    let line = |(term, meaning): &Term| {
        format!("- **{}:** {}\n", markdown_text(term), markdown_text(meaning))
    };
    if terms.is_empty() {
        String::new()
    } else {
        "\n".to_owned() + &terms.iter().map(line).collect::<String>()
    }
}
