//! Files of points or of rays, read as a stream.

use std::io::{BufRead, BufReader};
use std::path::Path;

use super::meshes::read_soup;
use super::npy::NpyHeader;
use super::tables::{Table, open_as_utf8};
use super::text::{Word, Words, without_comment};
use super::{FileError, InFile, Problem, extension, has_extension, open_input};
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Point, Vector};
use crate::mesh::MeshWarning;

type NumberRows<const N: usize> = Box<dyn Iterator<Item = Result<[f64; N], Problem>> + Send>;

/// Reads the points of a table with the columns `x`, `y` and `z`, of an XYZ or a `.npy` file, or of a PLY or any other mesh
/// file. In XYZ and `.npy`, whatever follows the three numbers of a point is passed over.
pub fn load_points(path: impl AsRef<Path>) -> Result<Vec<Point>, FileError> {
    read_points_of(path.as_ref())?.collect()
}

/// Reads the points as they are needed. Only a mesh file, or an array that is stored by columns, is read whole.
#[doc(hidden)]
pub fn read_points_of(
    path: &Path,
) -> Result<impl Iterator<Item = Result<Point, FileError>> + Send + use<>, FileError> {
    let rows = open(path, ["x", "y", "z"]).transpose().unwrap_or_else(|| {
        let soup = read_soup(path)?;
        // A depth camera writes zeros where it saw nothing.
        let is_lost = |it: &MeshWarning| {
            it.is_damage() && !(*it == MeshWarning::ZeroedData && has_extension(path, "ply"))
        };
        match soup.warnings().into_iter().find(is_lost) {
            Some(damage) => Err(Problem::malformed(damage)),
            None => Ok(Box::new(soup.positions.into_iter().map(|p| Ok(p.into())))),
        }
    });
    Ok(checked(path, rows.in_file(path)?, |_| None).map(|row| row.map(Point::from)))
}

/// Reads rays as they are needed. Each is an origin and then a direction.
#[doc(hidden)]
pub fn read_rays(
    path: &Path,
) -> Result<impl Iterator<Item = Result<(Point, Vector), FileError>> + Send + use<>, FileError> {
    let rows = open(path, ["x", "y", "z", "dx", "dy", "dz"]).in_file(path)?;
    let rows = rows.ok_or_else(|| {
        Problem::unsupported("rays are read from .csv, .xyz or .npy").in_file(path)
    })?;
    let rows =
        checked(path, rows, |row| (row[3..] == [0.0; 3]).then_some("has a direction of zero"));
    Ok(rows
        .map(|row| row.map(|[x, y, z, dx, dy, dz]| (Point::new(x, y, z), Vector::new(dx, dy, dz)))))
}

fn checked<const N: usize>(
    path: &Path,
    rows: NumberRows<N>,
    fault: fn(&[f64; N]) -> Option<&'static str>,
) -> impl Iterator<Item = Result<[f64; N], FileError>> + Send + use<N> {
    let path = path.to_owned();
    rows.enumerate().map(move |(number, row)| {
        let row = row.in_file(&path)?;
        let fault = row
            .iter()
            .any(|x| x.is_nan() || x.abs() > MAX_COORDINATE)
            .then_some("is not finite, or is out of range")
            .or(fault(&row));
        fault.map_or(Ok(row), |fault| {
            Err(Problem::malformed(format!("row {number} (from 0) {fault}")).in_file(&path))
        })
    })
}

/// It gives None if the file is of another kind.
fn open<const N: usize>(
    path: &Path,
    columns: [&'static str; N],
) -> Result<Option<NumberRows<N>>, Problem> {
    match &*extension(path) {
        kind if path == "-" || ["csv", "tsv"].contains(&kind) => of_table(path, columns).map(Some),
        "xyz" | "txt" => of_lines(path).map(Some),
        "npy" => of_array(path).map(Some),
        _ => Ok(None),
    }
}

fn filled<const N: usize>(
    mut number: impl FnMut(usize) -> Result<f64, Problem>,
) -> Result<[f64; N], Problem> {
    let mut row = [0.0; N];
    (0..N).try_for_each(|k| number(k).map(|value| row[k] = value)).map(|()| row)
}

fn of_table<const N: usize>(
    path: &Path,
    columns: [&'static str; N],
) -> Result<NumberRows<N>, Problem> {
    let mut table = Table::open(path, &[&columns])?.in_one_unit()?;
    let mut next =
        move || table.advance()?.then(|| filled(|k| table.number(table.numeric[k]))).transpose();
    Ok(Box::new(std::iter::from_fn(move || next().transpose())))
}

fn of_lines<const N: usize>(path: &Path) -> Result<NumberRows<N>, Problem> {
    let mut is_first = true;
    let row = move |(text, line): (std::io::Result<String>, usize)| {
        let text = text?;
        let all = without_comment(&text).trim_end().trim_start_matches(' ');
        if all.is_empty()
            || std::mem::take(&mut is_first) && all.trim_start_matches('/').starts_with(['x', 'X'])
        {
            return Ok(None);
        } else if all.contains('\r') {
            return Err(Problem::on_line(
                line,
                "its lines end in a bare carriage return; save it with other line ends",
            ));
        }
        // Commas separate the numbers, unless something else does and they are decimal commas.
        let is_by_commas =
            all.contains('.') || !all.contains([' ', '\t', ';']) || all.contains(", ");
        let separators = [';', if is_by_commas { ',' } else { ';' }, '\t'];
        let separator = separators.into_iter().find(|&it| all.contains(it)).unwrap_or(';');
        // An empty cell stays as an empty word, or it would shift the columns.
        let cells = all
            .split(separator)
            .flat_map(|cell| cell.split_whitespace().chain(cell.trim().is_empty().then_some("")));
        let mut words = Words::new(cells.map(|text| Word { line, text }));
        filled(|_| words.expect("a coordinate")?.coordinate()).map(Some)
    };
    Ok(Box::new(
        BufReader::new(open_as_utf8(path)?).lines().zip(1..).map(row).filter_map(Result::transpose),
    ))
}

fn of_array<const N: usize>(path: &Path) -> Result<NumberRows<N>, Problem> {
    let mut source = BufReader::new(open_input(path)?);
    let header = NpyHeader::read(&mut source)?;
    let [count, width] = header.shape;
    // An array of three rows is likelier to have a point in each column than to have so many numbers a point.
    if !(N..=N + 13).contains(&width) {
        return Err(Problem::unsupported(format!(
            "the array has {width} columns, where a row needs {N} numbers"
        )));
    } else if header.is_by_columns {
        let all = (0..count.saturating_mul(N))
            .map(|_| header.number(&mut source))
            .collect::<Result<Vec<_>, _>>()?;
        return Ok(Box::new((0..count).map(move |row| filled(|k| Ok(all[k * count + row])))));
    }
    Ok(Box::new((0..count).map(move |_| {
        let row = filled(|_| header.number(&mut source))?;
        (N..width).try_for_each(|_| header.number(&mut source).map(drop)).map(|()| row)
    })))
}
