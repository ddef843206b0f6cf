//! The columns of a scene file, and what each row says.

use std::collections::HashMap;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::unread::UnreadColumns;
use crate::geom::Pose;
use crate::io::tables::Table;
use crate::io::tables::poses::{LAYOUTS, PoseColumns};
use crate::io::text::quoted;
use crate::io::{MeshFormat, Problem};
use crate::scene::SceneWarning;

const BODY_COLUMNS: [&str; 3] = ["body", "name", "id"];
const MODEL_COLUMNS: [&str; 2] = ["model", "mesh"];

/// Normalises the name of a body or a group, because editors store an accent in two ways.
pub fn composed(name: &str) -> String {
    name.trim().nfc().collect()
}

pub(crate) struct BodyEntry {
    pub name: String,
    /// The body's group, which any one of its rows may give.
    pub group: String,
}

pub(crate) struct SceneRow {
    pub line: usize,
    pub frame: f64,
    pub body: usize,
    /// The name of the model, which is empty if the row gives none.
    pub model: String,
    pub scale: Option<f64>,
    pub pose: Pose,
}

#[derive(Default)]
pub(crate) struct SceneRows {
    /// The bodies, in the order of their first rows.
    pub bodies: Vec<BodyEntry>,
    pub rows: Vec<SceneRow>,
    /// A body, a name that it is never tested against, and the line that says so.
    pub ignored: Vec<(usize, String, usize)>,
    pub warnings: Vec<SceneWarning>,
}

struct SceneColumns {
    body: usize,
    model: usize,
    frame: Option<usize>,
    group: Option<usize>,
    ignore: Option<usize>,
    scale: Option<usize>,
    pose: PoseColumns,
}

impl SceneRows {
    /// A scene that must be `in_metres` is refused if its header names another unit.
    pub fn read(path: &Path, in_metres: bool) -> Result<Self, Problem> {
        if path.is_file() && MeshFormat::of_path(path).is_some() {
            let cause = "this is a mesh, where a table of bodies is needed; name it in such a table's `model` column";
            return Err(Problem::unsupported(cause));
        }
        // A header with a whole pose is sought first, as a title is less likely to look like one.
        let bare = BODY_COLUMNS.map(|body| MODEL_COLUMNS.map(|model| [body, model]));
        let bare: Vec<&[&str]> = bare.as_flattened().iter().map(|names| &names[..]).collect();
        let mut table = Table::open_first_of(path, &[&LAYOUTS, &bare])?;
        let columns = SceneColumns::find(&table)?;
        table.numeric = columns.pose.columns().chain(columns.frame).collect();
        let mut table = table.in_one_unit()?;
        if let Some(unit) = table.length_unit.filter(|&unit| in_metres && unit != "m") {
            return Err(table.problem(format!(
                "the header has lengths in {unit}, but a robot's obstacles must be in metres"
            )));
        }

        let (mut file, mut numbers) = (Self::default(), HashMap::new());
        let SceneColumns { body, model, frame, group, ignore, scale, .. } = columns;
        let others = [Some(body), Some(model), frame, group, ignore, scale].into_iter().flatten();
        let read: Vec<usize> = columns.pose.columns().chain(others).collect();
        let mut unread = UnreadColumns::new(&table, &read, frame);
        while table.advance()? {
            let row = file.read_row(&table, &columns, &mut numbers)?;
            unread.check_numbers(&table)?;
            unread.check_frames(&table, row.body, &row.model)?;
            file.rows.push(row);
        }
        file.warnings = unread.warnings;
        match file.rows.is_empty() {
            true => Err(Problem::malformed("there are no bodies below the header")),
            false => Ok(file),
        }
    }

    /// Reads the table's present row, and records its body and the names that the body ignores.
    fn read_row(
        &mut self,
        table: &Table,
        columns: &SceneColumns,
        numbers: &mut HashMap<String, usize>,
    ) -> Result<SceneRow, Problem> {
        let text = |column: Option<usize>| column.map_or(Ok(""), |column| table.name(column));
        let (name, line) = (composed(table.name(columns.body)?), table.line());
        if name.is_empty() {
            return Err(table.problem("the body has no name"));
        }
        let body = *numbers.entry(name).or_insert_with_key(|name| {
            self.bodies.push(BodyEntry { name: name.clone(), group: String::new() });
            self.bodies.len() - 1
        });
        fill(&mut self.bodies[body].group, &composed(text(columns.group)?), line, "group")?;
        let others = text(columns.ignore)?.split([',', ';', '|']).map(composed);
        self.ignored.extend(others.filter(|name| !name.is_empty()).map(|name| (body, name, line)));

        let scale = table.optional_number(columns.scale)?;
        if let Some(scale) = scale.filter(|&scale| scale <= 0.0) {
            return Err(table.problem(format!("the scale must be a positive number, not {scale}")));
        }
        let frame = columns.frame.map_or(Ok(0.0), |column| table.number(column))? + 0.0;
        let (model, pose) = (table.name(columns.model)?.into(), columns.pose.read(table)?);
        Ok(SceneRow { line, frame, body, model, scale, pose })
    }
}

impl SceneColumns {
    fn find(table: &Table) -> Result<Self, Problem> {
        let required = |names: &[&str]| {
            let column = names.iter().find_map(|name| table.column(name));
            column.ok_or_else(|| table.problem(format!("the header lacks the column {}", names[0])))
        };
        let optional = |name: &str| table.column(name).or(table.column(&format!("{name}s")));
        let [frame, group, ignore, scale] = ["frame", "group", "ignore", "scale"].map(optional);
        table.check_unique(&["frame", "body", "model", "scale"])?;
        let pose = match LAYOUTS.get(table.layout) {
            Some(names) => PoseColumns::named(table, names),
            None => PoseColumns::find_some(table)?,
        };
        let (body, model) = (required(&BODY_COLUMNS)?, required(&MODEL_COLUMNS)?);
        Ok(Self { body, model, frame, group, ignore, scale, pose })
    }
}

/// Records a cell that only one of a body's rows needs to fill, and that no other may contradict.
pub(super) fn fill(
    known: &mut String,
    given: &str,
    line: usize,
    what: &str,
) -> Result<(), Problem> {
    if known.is_empty() {
        *known = given.into();
    } else if !given.is_empty() && given != known {
        return Err(changed(line, what, &quoted(known), &quoted(given)));
    }
    Ok(())
}

pub(super) fn changed(line: usize, what: &str, old: &str, new: &str) -> Problem {
    Problem::on_line(line, format!("this body's {what} was {old}, and cannot change to {new}"))
}
