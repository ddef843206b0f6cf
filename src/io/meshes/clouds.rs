//! The models that are named for files of points: `points:0.01:scan.ply`.

use std::path::Path;

use crate::geom::{Bounds, Point, Vector};
use crate::io::names::split_cloud;
use crate::io::points::load_points;
use crate::io::{FileError, InFile, Problem};
use crate::mesh::Mesh;
use crate::model::Model;

/// The box around some points may have this many voxels.
const MOST_VOXELS: f64 = 2e8;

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
