//! Esri ASCII grids: a header of keys and values, and then the samples, wherever their lines end.

use std::collections::HashMap;
use std::path::Path;

use super::HeightMap;
use crate::io::tables::dialect::OPENING_LINES;
use crate::io::text::{Word, check_promise, lines, without_comment, words};
use crate::io::{Problem, decode, read_bytes};
use crate::maps::{Georeference, Grid, sample_count};

#[rustfmt::skip]
const KEYS: [&str; 10] = [
    "ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy",
    "nodata_value",
];
const DEFAULT_NO_DATA: f64 = -9999.0;

pub(super) fn has_header(text: &str) -> bool {
    lines(text).take(OPENING_LINES).any(|line| starts_with_any(line, &["ncols", "nrows"]))
}

fn starts_with_any(line: (usize, &str), keys: &[&str]) -> bool {
    words([line]).next().is_some_and(|word| keys.iter().any(|key| word.is(key)))
}

pub(super) fn read(path: &Path, text: &str) -> Result<HeightMap, Problem> {
    let below_titles = lines(text).skip_while(|&line| !starts_with_any(line, &KEYS));
    let mut words = words(below_titles.map(|(number, line)| (number, without_comment(line))));
    let mut header = HashMap::new();
    while let Some(key) = words.next_if(|word| KEYS.iter().any(|key| word.is(key))) {
        if header.insert(key.text.to_lowercase(), words.expect("the key's value")?).is_some() {
            return Err(Problem::on_line(key.line, format!("{} is given twice", key.text)));
        }
    }
    let lacks = |key| Problem::malformed(format!("the header lacks {key}"));
    let count = |key| header.get(key).ok_or_else(|| lacks(key))?.count();
    let (width, height) = (count("ncols")?, count("nrows")?);
    check_promise(width.saturating_mul(height), "values", "0 ".len(), text.len())?;
    let promised = sample_count(width, height)?;

    let no_data = header.get("nodata_value").map_or(Ok(DEFAULT_NO_DATA), sample)?;
    let finite = |word: Word| match sample(&word)? {
        value if value.is_infinite() && value != no_data => Err(word.is_not("a finite number")),
        value => Ok(value),
    };
    let values = words.by_ref().map(finite).collect::<Result<Vec<_>, _>>()?;
    if values.len() != promised {
        let promise = format!("the header promises {height} rows of {width} values");
        let cause = format!("{promise}, but there are {} values", values.len());
        return Err(Problem::on_line(words.line(), cause));
    }
    let mut map = HeightMap::new(Grid::new(width, height, values)?);
    map.mark_no_data(no_data);
    map.tags.no_data = Some(no_data);

    let number = |key| header.get(key).map(Word::coordinate).transpose();
    let side = number("cellsize")?;
    let cell = match [number("dx")?.or(side), number("dy")?.or(side)] {
        [Some(x), Some(y)] => [x, y],
        [None, None] => return Ok(map),
        [x, _] => return Err(lacks(if x.is_none() { "dx" } else { "dy" })),
    };
    let edge = |corner, center, side: f64| -> Result<f64, Problem> {
        Ok(number(corner)?.or(number(center)?.map(|it| it - side / 2.0)).unwrap_or(0.0))
    };
    let corner =
        [edge("xllcorner", "xllcenter", cell[0])?, edge("yllcorner", "yllcenter", cell[1])?];
    map.tags.georeference = Some(Georeference { cell, corner, is_in_degrees: is_in_degrees(path) });
    Ok(map)
}

/// Reads one sample. As in GDAL, `null` means no data.
fn sample(word: &Word) -> Result<f64, Problem> {
    if word.is("null") { Ok(f64::NAN) } else { word.number() }
}

/// The grid names no unit, but a `.prj` file beside it may name its coordinate system.
fn is_in_degrees(grid: &Path) -> Option<bool> {
    let bytes = ["prj", "PRJ"].iter().find_map(|it| read_bytes(&grid.with_extension(it)).ok())?;
    let system = decode(&bytes).to_lowercase();
    match system.split('[').next()?.trim() {
        "geogcs" | "geogcrs" if system.contains("\"degree\"") => Some(true),
        "projcs" | "projcrs" => Some(false),
        _ => None,
    }
}
