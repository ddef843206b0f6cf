//! Maps of heights and of classes, from images and from tables.

mod esri;
mod occupancy;
mod raster;
mod text_grid;
mod yaml;

use std::path::Path;

use super::{MapTags, is_extreme_f32};
use crate::io::tables::Table;
use crate::io::{FileError, Image, Problem, has_extension, read_bytes};
use crate::maps::{
    CellError, Class, ClassMap, Georeference, Grid, Terrain, TerrainError, TerrainOptions,
    landscape, terrain,
};

/// Heights that files commonly use to mean no data, from the lowest.
const USUAL_NO_DATA: [f64; 4] = [-99999.0, -32768.0, -32767.0, -9999.0];
/// Such a value is a real depth if another sample lies within this share of it.
const NEAR_DEPTH: f64 = 0.01;

/// A grid of heights from a file, for [`terrain`](Self::terrain).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeightMap {
    /// The first row is the north, and a sample with no data is NaN. A GeoTIFF's scale and offset
    /// have been applied.
    pub heights: Grid<f64>,
    /// What was skipped or assumed in the file.
    pub warnings: Vec<String>,
    /// Where its file says that it lies. A reader that finds a cell size sets this.
    georeference: Option<Georeference>,
    /// Those of its image, if it came from one.
    tags: MapTags,
}

/// What a file holds.
enum Source {
    Image(Box<Image>, Option<Georeference>),
    Numbers(Box<HeightMap>),
}

impl Source {
    /// A name such as `hills@513` that is no file is a generated map.
    fn read(path: &Path) -> Result<Self, Problem> {
        let generated = path.to_str().filter(|_| !path.is_file()).and_then(|name| {
            match name.split_once('@').map(|(kind, side)| (kind, side.parse()))? {
                ("hills", Ok(side)) => Some(landscape::hills(side)),
                ("lakes", Ok(side)) => Some(landscape::lakes(side)),
                _ => None,
            }
        });
        if let Some(heights) = generated {
            return Ok(Self::Numbers(HeightMap::new(heights?).into()));
        }
        let bytes = read_bytes(path)?;
        let Some(image) = Image::decode(&bytes) else {
            return Ok(Self::Numbers(text_grid::read(path, &bytes)?.into()));
        };
        let mut image = image?;
        raster::read_sidecars(&mut image, path)?;
        let georeference = raster::turn_north_up(&mut image)?;
        Ok(Self::Image(image.into(), georeference))
    }

    /// The numbers as they are stored.
    fn into_numbers(self) -> Result<HeightMap, Problem> {
        match self {
            Self::Numbers(map) => Ok(*map),
            Self::Image(image, _) if image.channels().len() > 1 => Err(Problem::unsupported(
                "the image is in colour, which could stand for heights in many ways; save the heights as grey",
            )),
            Self::Image(mut image, georeference) => {
                let mut heights = image.channels.remove(0);
                blank_out(&mut heights, image.missing(), f64::NAN);
                Ok(HeightMap { heights, warnings: image.warnings, georeference, tags: image.tags })
            }
        }
    }

    fn into_classes(self) -> Result<ClassMap, Problem> {
        if let Self::Image(image, georeference) = &self
            && let [red, green, blue] = image.channels()
        {
            if image.white().is_none_or(|white| white > 255.0) {
                return Err(Problem::unsupported("classes in colour must have 8 bits a channel"));
            }
            let colour = |x, y| Class::Colour([red, green, blue].map(|it| it[(x, y)] as u8));
            let mut classes = Grid::from_fn(red.width(), red.height(), colour)?;
            blank_out(&mut classes, image.missing(), Class::Unknown);
            let (cell, warnings) =
                (cell_of(red, *georeference, image.tags), image.warnings.clone());
            return Ok(ClassMap { cell, warnings, ..ClassMap::new(classes) });
        }
        let map = self.into_numbers()?;
        let (cell, numbers, warnings) = (map.cell(), map.heights, map.warnings);
        let is_class = |number: &f64| number.is_nan() || f64::from(*number as i32) == *number;
        if let Some(at) = numbers.values().iter().position(|number| !is_class(number)) {
            let (number, column, row) =
                (numbers.values()[at], at % numbers.width(), at / numbers.width());
            return Err(Problem::malformed(format!(
                "a class is a whole number of 32 bits, but column {column} of row {row} (from 0) has {number}"
            )));
        }
        let class = |&number: &f64| {
            if number.is_nan() { Class::Unknown } else { Class::Number(number as i32) }
        };
        Ok(ClassMap { cell, warnings, ..ClassMap::new(numbers.map(class)) })
    }
}

fn cell_of(
    values: &Grid<f64>,
    georeference: Option<Georeference>,
    tags: MapTags,
) -> Result<[f64; 2], CellError> {
    let cell = || georeference.map_or(Ok([1.0; 2]), |it| it.cell_on_ground(values));
    tags.cell_error.map_or_else(cell, Err)
}

fn blank_out<T: Copy>(grid: &mut Grid<T>, missing: Option<&Grid<bool>>, blank: T) {
    let pixels = grid.values_mut().iter_mut().zip(missing.map_or(&[][..], Grid::values));
    pixels.filter(|(_, is_missing)| **is_missing).for_each(|(value, _)| *value = blank);
}

impl HeightMap {
    fn new(heights: Grid<f64>) -> Self {
        Self { heights, warnings: Vec::new(), georeference: None, tags: MapTags::default() }
    }

    /// The distances between samples along x and y that its file gives, or else 1. Degrees of
    /// longitude and latitude become metres, at the middle of the map.
    pub fn cell(&self) -> Result<[f64; 2], CellError> {
        cell_of(&self.heights, self.georeference, self.tags)
    }

    /// Its [`terrain`](crate::terrain), with its own [`cell`](Self::cell) unless `options` has one.
    pub fn terrain(&self, options: &TerrainOptions) -> Result<Terrain, TerrainError> {
        let cell = options.cell.map_or_else(|| self.cell(), Ok)?;
        terrain(&self.heights, &TerrainOptions { cell: Some(cell), ..*options })
    }

    /// Reads a grey [`Image`], or a grid of numbers as text. `hills@SIDE` is a generated map.
    ///
    /// A sample has no data if it is [missing](Image::missing) from the image, is empty or NaN in
    /// the text, or is stored as `no_data`. If neither the caller nor the file names such a value,
    /// one like -9999 that lies far below all other heights is taken as that, with a warning.
    pub fn load(path: impl AsRef<Path>, no_data: Option<f64>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let source = Source::read(path).map_err(|problem| problem.in_file(path))?;
        let mut map = source.into_numbers().map_err(|problem| problem.in_file(path))?;
        match no_data {
            Some(value) => map.mark_no_data(value),
            None if map.tags.no_data.is_some() => {}
            None => map.mark_usual_no_data(),
        }
        let (scale, offset) = (map.tags.scale.unwrap_or(1.0), map.tags.offset.unwrap_or(0.0));
        map.heights.values_mut().iter_mut().for_each(|it| *it = *it * scale + offset);
        Ok(map)
    }

    /// The file may hold the nearest `f32` to what was typed.
    fn mark_no_data(&mut self, value: f64) {
        let spellings = [value, f64::from(value as f32)];
        let is_same_extreme =
            |it: f64| is_extreme_f32(value) && is_extreme_f32(it) && it * value > 0.0;
        let heights = self.heights.values_mut().iter_mut();
        let marked = heights.filter(|it| spellings.contains(it) || is_same_extreme(**it));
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
        let map = match has_extension(path, "yaml") || has_extension(path, "yml") {
            true => occupancy::read(path),
            false => Source::read(path).and_then(Source::into_classes),
        };
        map.map_err(|problem| problem.in_file(path))
    }
}

/// Each row's name, which is its number from 0 if there is no column of names, and its x and y.
pub(crate) fn read_points(path: &Path) -> Result<Vec<(String, [f64; 2])>, FileError> {
    let read = || {
        let (mut table, mut points) = (Table::open(path, &[&["x", "y"]])?.0, Vec::new());
        let [x, y] = ["x", "y"].map(|name| table.column(name).expect("the header has it"));
        let name = ["point", "name", "id"].into_iter().find_map(|name| table.column(name));
        while table.advance()? {
            let name = name.map(|column| table.name(column)).transpose()?;
            let name = name.map_or(points.len().to_string(), String::from);
            points.push((name, [table.number(x)?, table.number(y)?]));
        }
        Ok(points)
    };
    read().map_err(|problem: Problem| problem.in_file(path))
}
