//! Maps of heights and of classes, from images and from tables.

mod georeference;
mod occupancy;
mod picture;
mod text_grid;

use std::path::Path;

use super::table::Table;
use super::{FileError, Image, Problem, has_extension, read_bytes};
use crate::regions::{
    CellError, Class, ClassMap, Grid, Terrain, TerrainError, TerrainOptions, landscape, terrain,
};
use georeference::Georeference;

/// Heights that files commonly use to mean no data.
const USUAL_NO_DATA: [f64; 4] = [-9999.0, -32767.0, -32768.0, -99999.0];

/// A grid of heights from a file, for [`terrain`](Self::terrain).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeightMap {
    /// As they are stored, with NaN where there is no data.
    pub heights: Grid<f64>,
    /// What was skipped or assumed in the file.
    pub warnings: Vec<String>,
    /// Where its file says that it lies. A reader that finds a cell size sets this.
    georeference: Option<Georeference>,
}

/// What a file holds.
enum Source {
    Image(Image),
    Numbers(HeightMap),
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
            return Ok(Self::Numbers(HeightMap::new(heights?)));
        }
        let bytes = read_bytes(path)?;
        match Image::decode(&bytes) {
            Some(image) => image.map(Self::Image),
            None => text_grid::read(&bytes).map(Self::Numbers),
        }
    }

    fn into_numbers(self) -> Result<HeightMap, Problem> {
        match self {
            Self::Numbers(map) => Ok(map),
            Self::Image(image) if image.channels().len() > 1 => Err(Problem::unsupported(
                "the image is in colour, which could stand for heights in many ways; save the heights as grey",
            )),
            Self::Image(image) => {
                let missing = image.missing().cloned();
                let mut heights = image.into_grey();
                blank_out(&mut heights, missing.as_ref(), f64::NAN);
                Ok(HeightMap::new(heights))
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
            return Ok(ClassMap::new(classes));
        }
        let HeightMap { heights: numbers, warnings, .. } = self.into_numbers()?;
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
        Ok(ClassMap { warnings, ..ClassMap::new(numbers.map(class)) })
    }
}

fn blank_out<T: Copy>(grid: &mut Grid<T>, missing: Option<&Grid<bool>>, blank: T) {
    let pixels = grid.values_mut().iter_mut().zip(missing.map_or(&[][..], Grid::values));
    pixels.filter(|(_, is_missing)| **is_missing).for_each(|(value, _)| *value = blank);
}

impl HeightMap {
    fn new(heights: Grid<f64>) -> Self {
        Self { heights, warnings: Vec::new(), georeference: None }
    }

    /// The distances between samples along x and y that its file gives, or else 1. Degrees of
    /// longitude and latitude become metres, at the middle of the map.
    pub fn cell(&self) -> Result<[f64; 2], CellError> {
        self.georeference.map_or(Ok([1.0; 2]), |it| it.cell_on_ground(&self.heights))
    }

    /// Its [`terrain`](crate::terrain), with its own [`cell`](Self::cell) unless `options` has one.
    pub fn terrain(&self, options: &TerrainOptions) -> Result<Terrain, TerrainError> {
        let cell = options.cell.map_or_else(|| self.cell(), Ok)?;
        terrain(&self.heights, &TerrainOptions { cell: Some(cell), ..*options })
    }

    /// Reads a grey [`Image`], or a grid of numbers as text. `hills@SIDE` is a generated map.
    ///
    /// A sample has no data if it is [missing](Image::missing) from the image, is empty or NaN in
    /// the text, or equals `no_data`.
    pub fn load(path: impl AsRef<Path>, no_data: Option<f64>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let map = Source::read(path).and_then(Source::into_numbers);
        let mut map = map.map_err(|problem| problem.in_file(path))?;
        if let Some(value) = no_data {
            map.mark_no_data(value);
        }
        let lowest = map.heights.values().iter().copied().fold(f64::INFINITY, f64::min);
        if USUAL_NO_DATA.contains(&lowest) {
            map.warnings
                .push(format!("{lowest} is taken as a height, though it often means no data"));
        }
        Ok(map)
    }

    /// The file may hold the nearest `f32` to what was typed.
    fn mark_no_data(&mut self, value: f64) {
        let spellings = [value, f64::from(value as f32)];
        let marked = self.heights.values_mut().iter_mut().filter(|it| spellings.contains(it));
        marked.for_each(|height| *height = f64::NAN);
    }
}

impl ClassMap {
    /// Reads an [`Image`], a grid of whole numbers as text, or the `.yaml` file of a ROS occupancy
    /// map. Each grey level, colour or number is a class. `lakes@SIDE` is a generated map.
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
