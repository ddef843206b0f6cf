//! Maps of classes, and where they lie in the world.

use std::fmt;
use std::str::FromStr;

use nalgebra::{Isometry2, Point2, Vector2};

use super::rectangles::{Rectangle, cover};
use super::{CellError, Grid};
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Pose, Vector};
use crate::suggest;

/// The class of a map's pixel. It is written and parsed as `7`, `#1f78b4` or `occupied`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Class {
    /// A grey level, or a number in a table.
    Number(i32),
    /// Red, green and blue.
    Colour([u8; 3]),
    /// Ground where a robot may go.
    Free,
    /// Ground where a robot may not go.
    Occupied,
    /// Ground that a robot has not seen, or a pixel with no data.
    Unknown,
}

const NAMED: [(Class, &str); 3] =
    [(Class::Free, "free"), (Class::Occupied, "occupied"), (Class::Unknown, "unknown")];

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Colour([r, g, b]) => write!(f, "#{r:02x}{g:02x}{b:02x}"),
            _ => NAMED.iter().filter(|it| it.0 == *self).try_for_each(|it| it.1.fmt(f)),
        }
    }
}

impl FromStr for Class {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let typed = typed.trim();
        let digits = typed.strip_prefix('#').filter(|digits| digits.len() == 6);
        match digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::to_be_bytes) {
            Some([_, r, g, b]) => Ok(Self::Colour([r, g, b])),
            None => typed.parse().map(Self::Number).or_else(|_| {
                suggest::choose("class", typed, &NAMED).map_err(|message| {
                    format!("{message}, a whole number, or a colour such as #0000ff")
                })
            }),
        }
    }
}

/// A map of classes on the plane z = 0.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClassMap {
    /// Each pixel's class.
    pub classes: Grid<Class>,
    /// The sides of a pixel along x and y, or why the file gives none that can be used.
    pub cell: Result<[f64; 2], CellError>,
    /// Where the bottom left corner of the map lies.
    pub origin: [f64; 2],
    /// How far the map is turned about that corner, counter-clockwise, in radians.
    pub yaw: f64,
    /// The warnings about what was skipped or assumed in the map's file.
    pub warnings: Vec<String>,
}

/// An upright box over some pixels of a map, as [`Model::cuboid`](crate::Model::cuboid) makes one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WallBox {
    /// The lengths of the box's sides.
    pub size: Vector,
    /// The pose of the box's centre.
    pub pose: Pose,
}

impl ClassMap {
    /// Makes a map with pixels of side 1, its first column along x = 0 and its last row along y =
    /// 0.
    pub fn new(classes: Grid<Class>) -> Self {
        Self { classes, cell: Ok([1.0; 2]), origin: [0.0; 2], yaw: 0.0, warnings: Vec::new() }
    }

    fn placement(&self) -> Isometry2<f64> {
        Isometry2::new(self.origin.into(), self.yaw)
    }

    /// Gives the cell's sides, if they keep the whole map within the range of coordinates.
    fn usable_cell(&self) -> Result<Vector2<f64>, CellError> {
        let [x, y] = self.cell?;
        let sides = [x * self.classes.width() as f64, y * self.classes.height() as f64];
        let mut lengths = sides.iter().chain(&self.origin).chain([&self.yaw]);
        let is_usable = x > 0.0 && y > 0.0 && lengths.all(|it| it.abs() <= MAX_COORDINATE);
        is_usable.then_some(Vector2::new(x, y)).ok_or(CellError::OutOfRange)
    }

    /// Finds the column and row at a point, if it is in the map. A pixel owns its left and lower
    /// edges.
    pub fn pixel_at(&self, point: [f64; 2]) -> Result<Option<(usize, usize)>, CellError> {
        let local = self.placement().inverse_transform_point(&point.into());
        let local = local.coords.component_div(&self.usable_cell()?);
        let (width, height) = (self.classes.width(), self.classes.height());
        let is_inside =
            (0.0..width as f64).contains(&local.x) && (0.0..height as f64).contains(&local.y);
        Ok(is_inside.then(|| (local.x as usize, height - 1 - local.y as usize)))
    }

    /// Makes boxes from z = 0 up to `height`, which cover exactly the pixels whose class
    /// `is_solid`. They touch but do not overlap, and a straight wall is one box.
    pub fn obstacles(
        &self,
        is_solid: impl Fn(Class) -> bool,
        height: f64,
    ) -> Result<Vec<WallBox>, CellError> {
        let (placement, cell) = (self.placement(), self.usable_cell()?);
        if !(height > 0.0 && height <= MAX_COORDINATE) {
            return Err(CellError::OutOfRange);
        }
        let wall = |Rectangle { columns, rows }| {
            let [width, depth] = [columns.len(), rows.len()].map(|count| count as f64);
            let corner =
                [columns.start, self.classes.height() - rows.end].map(|count| count as f64);
            let local = Point2::new(corner[0] + width / 2.0, corner[1] + depth / 2.0);
            let centre = placement * Point2::new(local.x * cell.x, local.y * cell.y);
            WallBox {
                size: Vector::new(width * cell.x, depth * cell.y, height),
                pose: Pose::new(centre.coords.push(height / 2.0), Vector::z() * self.yaw),
            }
        };
        Ok(cover(self.classes.map(|&class| is_solid(class))).into_iter().map(wall).collect())
    }
}
