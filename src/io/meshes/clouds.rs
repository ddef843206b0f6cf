//! Files of points, and the models that are named for them: `points:0.01:scan.ply`.

use std::path::Path;

use super::read_soup;
use crate::geom::{Bounds, Point, Vector};
use crate::io::names::{has_extension, split_cloud};
use crate::io::tables::Table;
use crate::io::text::{self, Word};
use crate::io::{FileError, InFile, Problem, decode, extension, read_bytes};
use crate::mesh::{Mesh, MeshWarning};
use crate::model::Model;

/// The box around some points may have this many voxels.
const MOST_VOXELS: f64 = 2e8;

/// Reads the points of an XYZ file, of a table with the columns `x`, `y` and `z`, or of a PLY or any other mesh file.
/// An XYZ file has a point on each line, and whatever follows its three numbers is passed over.
pub fn load_points(path: impl AsRef<Path>) -> Result<Vec<Point>, FileError> {
    let path = path.as_ref();
    match &*extension(path) {
        "csv" | "tsv" => of_table(path),
        "xyz" | "txt" => read_bytes(path).and_then(|bytes| of_lines(&decode(&bytes))),
        _ => read_soup(path).and_then(|soup| {
            // A depth camera writes zeros where it saw nothing.
            let is_lost = |it: &MeshWarning| {
                it.is_damage() && !(*it == MeshWarning::ZeroedData && has_extension(path, "ply"))
            };
            soup.warnings()
                .into_iter()
                .find(is_lost)
                .map_or(Ok(soup.positions), |it| Err(Problem::malformed(it)))
        }),
    }
    .in_file(path)
}

fn of_table(path: &Path) -> Result<Vec<Point>, Problem> {
    let (mut table, mut points) =
        (Table::open(path, &[&["x", "y", "z"]])?.in_one_unit()?, Vec::new());
    while table.advance()? {
        let [x, y, z] = [0, 1, 2].map(|k| table.number(table.numeric[k]));
        points.push(Point::new(x?, y?, z?));
    }
    Ok(points)
}

fn of_lines(source: &str) -> Result<Vec<Point>, Problem> {
    let mut points = Vec::new();
    for (line, all) in
        text::lines(source).map(|(number, line)| (number, text::without_comment(line).trim()))
    {
        // Commas separate the numbers, unless something else does and they are decimal commas.
        let is_by_commas =
            all.contains('.') || !all.contains([' ', '\t', ';']) || all.contains(", ");
        let cells = all.split(|c: char| c.is_whitespace() || c == ';' || is_by_commas && c == ',');
        let is_header = points.is_empty() && all.trim_start_matches('/').starts_with(['x', 'X']);
        if !all.is_empty() && !is_header {
            let words = cells.filter(|it| !it.is_empty()).map(|text| Word { line, text });
            points.push(text::Words::new(words).point()?);
        }
    }
    Ok(points)
}

/// Makes the cloud or the voxels that `name` gives, if it gives either. The file's coordinates are multiplied by `scale`.
pub fn cloud(name: &Path, scale: f64) -> Option<Result<Model, FileError>> {
    let [kind, size, file] = split_cloud(name.to_str().filter(|_| !name.is_file())?)?;
    let usage = "give points:RADIUS:FILE for a ball about each point, or voxels:SIZE:FILE for the cubes that hold them";
    let Some(size) = size.trim().parse::<f64>().ok().filter(|_| !file.is_empty()) else {
        return Some(Err(Problem::malformed(usage).in_file(name)));
    };
    Some(load_points(file).and_then(|mut points| {
        points.iter_mut().for_each(|p| *p *= scale);
        match kind.eq_ignore_ascii_case("points") {
            true => Model::points(&points, size).in_file(name),
            false => voxels(&points, size).map(|mesh| Model::new(&mesh)).in_file(name),
        }
    }))
}

/// The cubes that hold the points, in the grid that has a corner at the origin.
fn voxels(points: &[Point], side: f64) -> Result<Mesh, Problem> {
    let cells = Vec::from_iter(points.iter().map(|p| (p / side).map(f64::floor)));
    let bounds = Bounds::around(cells.iter().copied());
    let size = bounds.size().add_scalar(1.0);
    if !(side > 0.0 && !points.is_empty() && size.product() <= MOST_VOXELS) {
        return Err(Problem::too_large(format!(
            "it needs points, and a size above 0 that leaves their box at most {MOST_VOXELS} voxels"
        )));
    }
    let mut occupied = vec![false; size.product() as usize];
    for place in cells.iter().map(|cell| cell - bounds.min) {
        occupied[((place.x * size.y + place.y) * size.z + place.z) as usize] = true;
    }
    Ok(Mesh::from_voxels(
        &occupied,
        size.map(|it| it as usize).into(),
        Vector::repeat(side),
        bounds.min * side,
    )?)
}
