//! A table of each object's mass, density, scale and up axis.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::cover::BodyOptions;
use crate::io::tables::Table;
use crate::io::tables::columns::in_brackets;
use crate::io::text::quoted;
use crate::io::{FileError, InFile, Problem};
use crate::mesh::UpAxis;
use crate::suggest;

/// Each column, and the units that its header may name with their sizes.
const COLUMNS: [(&str, &[(&str, f64)]); 3] = [
    ("mass", &[("kg", 1.0), ("g", 1e-3)]),
    ("density", &[("kg/m3", 1.0), ("kg/m³", 1.0), ("kg/m^3", 1.0), ("g/cm3", 1e3), ("g/cm³", 1e3)]),
    ("scale", &[]),
];

#[derive(Clone, Copy)]
struct ObjectRow {
    line: usize,
    mass: Option<f64>,
    density: Option<f64>,
    scale: Option<f64>,
    up: Option<UpAxis>,
}

#[derive(Default)]
pub(super) struct ObjectTable {
    path: PathBuf,
    rows: HashMap<String, ObjectRow>,
}

impl ObjectTable {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Ok(Self { path: path.into(), rows: read_rows(path).in_file(path)? })
    }

    /// Fails if a row's name is none of `keys`. A slip in it would leave an object with the wrong mass.
    pub fn check_names(&self, keys: impl Iterator<Item = String>) -> Result<(), FileError> {
        let keys: HashSet<String> = keys.collect();
        let unknown = self.rows.iter().filter(|(name, _)| !keys.contains(*name));
        let Some((name, row)) = unknown.min_by_key(|(_, row)| row.line) else { return Ok(()) };
        let hint = suggest::hint(name, keys.iter().map(String::as_str));
        Err(self.error(row, format!("no mesh or part is named {}.{hint}", quoted(name))))
    }

    /// Fails if the rows for a file of several `parts` cannot be honoured.
    pub fn check_parts<'a>(
        &self,
        keys: &[String],
        parts: impl Iterator<Item = &'a String>,
    ) -> Result<(), FileError> {
        if let Some(row) = self.rows_of(keys).find(|row| row.mass.is_some()) {
            return Err(self.error(
                row,
                "this file has several parts; give it a density, or give each part a mass",
            ));
        }
        let mut of_parts =
            parts.filter(|part| !keys.contains(part)).filter_map(|part| self.rows.get(part));
        let scaled = of_parts.find(|row| row.scale.is_some());
        scaled.map_or(Ok(()), |row| {
            Err(self.error(row, "a scale is for a whole file, and not for one of its parts"))
        })
    }

    pub fn scale(&self, keys: &[String]) -> Option<f64> {
        self.rows_of(keys).find_map(|row| row.scale)
    }

    /// The `usual` options, with the mass or the density of the first of `keys` that has either, and the first up axis.
    pub fn body(&self, keys: &[String], usual: &BodyOptions) -> BodyOptions {
        let body = usual.clone().with_up(self.rows_of(keys).find_map(|row| row.up).or(usual.up));
        match self.rows_of(keys).find(|row| row.mass.or(row.density).is_some()) {
            Some(row) => {
                body.with_mass(row.mass).with_density(row.density.unwrap_or(usual.density))
            }
            None => body,
        }
    }

    fn rows_of<'a>(&'a self, keys: &'a [String]) -> impl Iterator<Item = &'a ObjectRow> {
        keys.iter().filter_map(|key| self.rows.get(key))
    }

    fn error(&self, row: &ObjectRow, cause: impl ToString) -> FileError {
        Problem::on_line(row.line, cause).in_file(&self.path)
    }
}

/// Other columns are ignored, but one such as `mass_g` or `weight` is surely meant to count.
fn check_lookalikes(table: &Table) -> Result<(), Problem> {
    for (word, meant) in
        [("mass", "mass"), ("weight", "mass"), ("density", "density"), ("scale", "scale")]
    {
        let lookalike = table.names().iter().find(|name| name.contains(word));
        if let Some(name) = lookalike.filter(|_| table.column(meant).is_none()) {
            let cause = format!(
                "the column {} would be ignored; name it '{meant}', with any unit in brackets",
                quoted(name)
            );
            return Err(table.problem(cause));
        }
    }
    Ok(())
}

fn read_rows(path: &Path) -> Result<HashMap<String, ObjectRow>, Problem> {
    let mut table = Table::open(
        path,
        &[&["name", "mass"], &["name", "density"], &["name", "scale"], &["name", "up"]],
    )?;
    table.check_unique(&["mass", "density", "scale", "up"])?;
    check_lookalikes(&table)?;
    let up_column = table.column("up");
    let (name, columns) = (table.numeric[0], COLUMNS.map(|(name, _)| table.column(name)));
    table.numeric = columns.into_iter().flatten().collect();
    let mut units = [1.0; 3];
    for (k, column) in columns.into_iter().enumerate() {
        let Some(typed) = column.and_then(|at| in_brackets(&table.headers()[at]).pop()) else {
            continue;
        };
        let (heading, known) = COLUMNS[k];
        let unknown = || table.problem(format!("the {heading} cannot be in {}", quoted(&typed)));
        units[k] = known.iter().find(|(unit, _)| *unit == typed).ok_or_else(unknown)?.1;
    }
    let mut rows = HashMap::new();
    while table.advance()? {
        let [mass, density, scale] =
            [0, 1, 2].map(|k| match table.optional_number(columns[k])? {
                Some(value) if value <= 0.0 => {
                    Err(table.problem(format!("the {} must be above 0", COLUMNS[k].0)))
                }
                value => Ok(value.map(|it| it * units[k])),
            });
        let up = up_column.map(|at| table.text(at).trim()).filter(|typed| !typed.is_empty());
        let up = up.map(str::parse).transpose().map_err(|cause| table.problem(cause))?;
        let row =
            ObjectRow { line: table.line(), mass: mass?, density: density?, scale: scale?, up };
        let key = table
            .name(name)?
            .replace('\\', "/")
            .trim_start_matches("./")
            .trim_end_matches('/')
            .to_owned();
        if let Some(earlier) = rows.insert(key, row) {
            return Err(table.problem(format!("line {} already has this name", earlier.line)));
        }
    }
    Ok(rows)
}
