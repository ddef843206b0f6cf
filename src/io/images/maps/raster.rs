//! Making a map of an image: turning it north up, and reading the GIS files beside it.

use std::path::Path;

use crate::io::images::Transform;
use crate::io::{Image, Problem, decode, extension, read_bytes};
use crate::maps::{CellError, Georeference, Grid};

/// A grid counts as upright if that moves no sample by more than this share of a cell.
const MOST_SKEW: f64 = 0.01;

/// Applies the world file and the mask file of the image at `path`, if it has them.
pub(super) fn read_sidecars(image: &mut Image, path: &Path) -> Result<(), Problem> {
    let within = |path: &Path, problem: Problem| Problem::malformed(problem.in_file(path));
    // The world file of `map.tif` is `map.tfw`, `map.tifw` or `map.wld`.
    let extension = extension(path);
    let ends: String = extension.chars().take(1).chain(extension.chars().last()).collect();
    let names = [ends + "w", extension + "w", "wld".into()].map(|it| [it.to_uppercase(), it]);
    let mut worlds = names.as_flattened().iter().map(|name| path.with_extension(name));
    if let Some(world) = worlds.find(|it| image.tags.transform.is_none() && it.is_file()) {
        image.tags.transform = Some(read_world(&world).map_err(|it| within(&world, it))?);
    }
    let mask_path = path.with_added_extension("msk");
    if mask_path.is_file() {
        let mask = Image::load(&mask_path).map_err(Problem::malformed)?.into_grey();
        let first = &image.channels()[0];
        if (mask.width(), mask.height()) != (first.width(), first.height()) {
            return Err(within(&mask_path, Problem::malformed("the mask is of another size")));
        }
        image.mark_missing(|at| mask.values()[at] == 0.0);
    }
    Ok(())
}

fn read_world(path: &Path) -> Result<Transform, Problem> {
    let text = decode(&read_bytes(path)?).replace(',', ".");
    let numbers: Result<Vec<f64>, _> = text.split_whitespace().map(str::parse).collect();
    match numbers.as_deref() {
        // The last two numbers are the middle of the first pixel.
        Ok(&[a, d, b, e, x, y]) => Ok([[a, b, x - (a + b) / 2.0], [d, e, y - (d + e) / 2.0]]),
        _ => Err(Problem::malformed("a world file must be six numbers")),
    }
}

/// Mirrors the image so that its rows run east and the first is the north. Returns where it lies.
pub(super) fn turn_north_up(image: &mut Image) -> Result<Option<Georeference>, Problem> {
    if let Some(turn) = image.tags.orientation {
        return Err(Problem::unsupported(format!(
            "its Orientation tag is {turn}, which viewers obey and GIS programs ignore; save it without one"
        )));
    }
    let Some([[a, b, x], [d, e, y]]) = image.tags.transform else { return Ok(None) };
    let first = &image.channels()[0];
    let (width, height) = (first.width() as f64, first.height() as f64);
    if (b * height).abs() > MOST_SKEW * a.abs() || (d * width).abs() > MOST_SKEW * e.abs() {
        image.tags.cell_error = Some(CellError::Rotated);
        // No rotation undoes a mirror image, so the rows are put in the order that is not mirrored.
        mirror(image, [false, a * e > b * d]);
        return Ok(None);
    }
    mirror(image, [a < 0.0, e > 0.0]);
    Ok(Some(Georeference {
        cell: [a.abs(), e.abs()],
        corner: [x.min(x + a * width), y.min(y + e * height)],
        is_in_degrees: image.tags.is_in_degrees,
    }))
}

/// Mirrors the image along x, along y, along both or along neither.
fn mirror(image: &mut Image, axes: [bool; 2]) {
    fn mirror_grid<T>(grid: &mut Grid<T>, [along_x, along_y]: [bool; 2]) {
        let width = grid.width();
        // Reversing all the values mirrors both axes, and reversing each row mirrors x alone.
        if along_y {
            grid.values_mut().reverse();
        }
        if along_x != along_y {
            grid.values_mut().chunks_mut(width).for_each(<[T]>::reverse);
        }
    }
    image.channels.iter_mut().for_each(|grid| mirror_grid(grid, axes));
    image.missing.iter_mut().chain(&mut image.translucent).for_each(|it| mirror_grid(it, axes));
}
