//! Maps of heights and of classes, from images and from tables.

mod esri;
mod occupancy;
mod raster;
mod text_grid;
mod yaml;

use std::path::Path;

use super::{MapTags, is_same_f32_limit};
use crate::io::{FileError, Image, InFile, Problem, has_extension, read_bytes};
use crate::maps::landscape::{hills, lakes};
use crate::maps::{
    CellError, Class, ClassMap, Grid, Terrain, TerrainError, TerrainOptions, terrain,
};

/// Heights that files commonly use to mean no data, from the lowest.
const USUAL_NO_DATA: [f64; 4] = [-99999.0, -32768.0, -32767.0, -9999.0];
/// A usual no-data value is taken as a real depth if another sample is within this share of it.
const NEAR_DEPTH: f64 = 0.01;

/// A grid of heights from a file, for [`terrain`](Self::terrain).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeightMap {
    /// The heights, with the north in the first row and NaN where there is no data. A GeoTIFF's
    /// scale and offset have been applied.
    pub heights: Grid<f64>,
    /// What was skipped or assumed in the file.
    pub warnings: Vec<String>,
    /// What the file says about the map, beside its samples.
    tags: MapTags,
}

/// The contents of a map's file.
enum Source {
    Image(Image),
    Numbers(HeightMap),
}

impl Source {
    /// Reads a map's file. A name such as `hills@513` that is no file gives a generated map.
    fn read(path: &Path) -> Result<Self, Problem> {
        let name = path.to_str().filter(|_| !path.is_file()).and_then(|name| name.split_once('@'));
        match name.map(|(kind, side)| (kind, side.parse())) {
            Some(("hills", Ok(side))) => return Ok(Self::Numbers(HeightMap::new(hills(side)?))),
            Some(("lakes", Ok(side))) => return Ok(Self::Numbers(HeightMap::new(lakes(side)?))),
            _ => {}
        }
        let bytes = read_bytes(path)?;
        let Some(mut image) = Image::decode(&bytes).transpose()? else {
            return text_grid::read(path, &bytes).map(Self::Numbers);
        };
        raster::read_sidecars(&mut image, path)?;
        image.tags.georeference = raster::turn_north_up(&mut image)?;
        Ok(Self::Image(image))
    }

    /// Gives the numbers as they are stored.
    fn into_numbers(self) -> Result<HeightMap, Problem> {
        match self {
            Self::Numbers(map) => Ok(map),
            Self::Image(image) if image.channels().len() > 1 => Err(Problem::unsupported(
                "the image is in colour, which could stand for heights in many ways; save the heights as grey",
            )),
            Self::Image(mut image) => {
                let mut heights = image.channels.remove(0);
                blank_out(&mut heights, image.missing(), f64::NAN);
                Ok(HeightMap { heights, warnings: image.warnings, tags: image.tags })
            }
        }
    }

    fn into_classes(self) -> Result<ClassMap, Problem> {
        if let Self::Image(image) = &self
            && let [red, green, blue] = image.channels()
        {
            if image.white().is_none_or(|white| white > 255.0) {
                return Err(Problem::unsupported("classes in colour must have 8 bits a channel"));
            }
            let colour = |x, y| Class::Colour([red, green, blue].map(|it| it[(x, y)] as u8));
            let mut classes = Grid::from_fn(red.width(), red.height(), colour)?;
            blank_out(&mut classes, image.missing(), Class::Unknown);
            let (cell, warnings) = (image.tags.cell(red), image.warnings.clone());
            return Ok(ClassMap { cell, warnings, ..ClassMap::new(classes) });
        }
        let map = self.into_numbers()?;
        let (cell, numbers, warnings) = (map.cell(), map.heights, map.warnings);
        let is_class = |number: f64| number.is_nan() || f64::from(number as i32) == number;
        if let Some((at, number)) = numbers.values().iter().enumerate().find(|it| !is_class(*it.1))
        {
            let (column, row) = (at % numbers.width(), at / numbers.width());
            return Err(Problem::malformed(format!(
                "a class is a whole number of 32 bits, but column {column} of row {row} (from 0) has {number}"
            )));
        }
        let class = |&it: &f64| if it.is_nan() { Class::Unknown } else { Class::Number(it as i32) };
        Ok(ClassMap { cell, warnings, ..ClassMap::new(numbers.map(class)) })
    }
}

fn blank_out<T: Copy>(grid: &mut Grid<T>, missing: Option<&Grid<bool>>, blank: T) {
    let pixels = grid.values_mut().iter_mut().zip(missing.map_or(&[][..], Grid::values));
    pixels.filter(|(_, is_missing)| **is_missing).for_each(|(value, _)| *value = blank);
}

impl HeightMap {
    fn new(heights: Grid<f64>) -> Self {
        Self { heights, warnings: Vec::new(), tags: MapTags::default() }
    }

    /// The distances between samples along x and y, as the file gives them, or else 1. Degrees of
    /// longitude and latitude become metres, as measured at the middle of the map.
    pub fn cell(&self) -> Result<[f64; 2], CellError> {
        self.tags.cell(&self.heights)
    }

    /// Calls [`terrain()`] with the map's own [`cell`](Self::cell), unless `options` has one.
    pub fn terrain(&self, options: &TerrainOptions) -> Result<Terrain, TerrainError> {
        let cell = options.cell.map_or_else(|| self.cell(), Ok)?;
        terrain(&self.heights, &TerrainOptions { cell: Some(cell), ..*options })
    }

    /// Reads a grey [`Image`], or a grid of numbers as text. `hills@SIDE` is a generated map.
    ///
    /// A sample has no data if it is [missing](Image::missing) from the image, is empty or NaN in
    /// the text, or is stored as `no_data`. If neither the caller nor the file names a no-data
    /// value, a usual one such as -9999 is assumed where it lies far below all other heights, with
    /// a warning.
    pub fn load(path: impl AsRef<Path>, no_data: Option<f64>) -> Result<Self, FileError> {
        Self::read(path.as_ref(), no_data).in_file(path.as_ref())
    }

    fn read(path: &Path, no_data: Option<f64>) -> Result<Self, Problem> {
        let mut map = Source::read(path)?.into_numbers()?;
        match no_data {
            Some(value) => map.mark_no_data(value),
            None if map.tags.no_data.is_some() => {}
            None => map.mark_usual_no_data(),
        }
        let (scale, offset) = (map.tags.scale.unwrap_or(1.0), map.tags.offset.unwrap_or(0.0));
        map.heights.values_mut().iter_mut().for_each(|it| *it = *it * scale + offset);
        Ok(map)
    }

    /// Turns each sample of this `value` into NaN. The file may hold the nearest `f32` to it.
    fn mark_no_data(&mut self, value: f64) {
        let spellings = [value, f64::from(value as f32)];
        let heights = self.heights.values_mut().iter_mut();
        let marked = heights.filter(|it| spellings.contains(it) || is_same_f32_limit(value, **it));
        marked.for_each(|height| *height = f64::NAN);
    }

    fn mark_usual_no_data(&mut self) {
        let heights = || self.heights.values().iter().copied();
        let is_usual = |height: &f64| USUAL_NO_DATA.contains(height);
        let lowest_other = heights().filter(|it| !is_usual(it)).fold(f64::INFINITY, f64::min);
        let is_blank = |&value: &f64| {
            value * (1.0 - NEAR_DEPTH) < lowest_other && heights().any(|height| height == value)
        };
        for value in Vec::from_iter(USUAL_NO_DATA.into_iter().filter(is_blank)) {
            self.mark_no_data(value);
            self.warnings.push(format!(
                "{value} is taken to mean no data; to keep it as a height, give nan as the no-data value"
            ));
        }
    }
}

impl ClassMap {
    /// Reads an [`Image`], a grid of whole numbers as text, or the `.yaml` file of a ROS occupancy
    /// map. Each grey level, colour or number is a class. `lakes@SIDE` is a generated map.
    ///
    /// A GeoTIFF or an Esri grid gives the cell, as for [`HeightMap::cell`], but not the origin.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        match has_extension(path, "yaml") || has_extension(path, "yml") {
            true => occupancy::read(path).in_file(path),
            false => Source::read(path).and_then(Source::into_classes).in_file(path),
        }
    }
}
