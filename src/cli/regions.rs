//! `regions`: the quadtree of a map of classes, the classes of points, and obstacles.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::console::{Console, Destination};
use super::terrain::parse_cell;
use super::typed::{above_zero, exactly};
use super::{Done, Failure, refused_at};
use crate::front::{
    Row, Sheet, check_purity, has_extension, is_table, name_cell, read_points, row, significant,
    stem,
};
use crate::maps::{CellError, Class, Rectangle, WallBox};
use crate::{ClassMap, RegionQuadtree};

/// The table lists only this many classes, since a photograph has one for nearly every pixel.
const MOST_CLASSES_SHOWN: usize = 20;
const WALLS: &str = "walls";
const WALL_COLUMNS: &str = "body,model,group,ignore,tx,ty,tz,qx,qy,qz,qw";

/// Build the quadtree of a map of classes, classify points, or turn a class into obstacles
///
/// Each grey level, colour or number is a class. A ROS map's .yaml file gives the classes free,
/// occupied and unknown, and places the map.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright regions lakes@512 --purity 0.95 -o lakes.svg
  hullwright regions land.png --cell 30 --points wells.csv
  hullwright regions office.yaml --obstacles occupied,unknown -o walls.csv")]
pub(super) struct Regions {
    /// A PNG, TIFF, BMP or PGM, a grid of numbers as CSV, a ROS map's .yaml, or lakes@SIDE
    map: PathBuf,
    /// Stop at a square where one class has this share of the pixels; 1 loses nothing
    #[arg(long, value_name = "SHARE", default_value_t = 1.0, value_parser = parse_purity, allow_negative_numbers = true)]
    purity: f64,
    /// The side of a pixel, such as 30, or 10x30 along x and y [default: the file's, or 1]
    #[arg(long, value_name = "LENGTH", value_parser = parse_cell, allow_hyphen_values = true)]
    cell: Option<[f64; 2]>,
    /// Where the bottom left corner lies [default: 0,0, or the .yaml file's]
    #[arg(long, value_name = "X,Y", value_parser = exactly::<2>, allow_hyphen_values = true)]
    origin: Option<[f64; 2]>,
    /// Give the class of each point of a table with the columns x and y
    #[arg(long, value_name = "FILE", conflicts_with = "obstacles")]
    points: Option<PathBuf>,
    /// Write a scene of boxes over these classes, such as 0, 0..89, '#0000ff' or occupied
    #[arg(long, value_name = "CLASS", value_delimiter = ',', value_parser = parse_classes, allow_hyphen_values = true)]
    obstacles: Vec<RangeInclusive<Class>>,
    /// How high the obstacles are
    #[arg(long, value_name = "LENGTH", default_value_t = 2.0, value_parser = above_zero, requires = "obstacles", allow_negative_numbers = true)]
    wall_height: f64,
    /// Where the points or the obstacles go [default: stdout]; with neither, an .svg picture or a .csv of the leaves
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn parse_purity(typed: &str) -> Result<f64, String> {
    let purity = typed.trim().parse().map_err(|_| "it must be a share, such as 0.95")?;
    check_purity(purity).map_err(|error| error.to_string())
}

fn parse_classes(typed: &str) -> Result<RangeInclusive<Class>, String> {
    let (first, last) = typed.split_once("..").unwrap_or((typed, typed));
    Ok(first.parse()?..=last.parse()?)
}

fn class_cell(class: Class) -> Value {
    if let Class::Number(number) = class { number.into() } else { class.to_string().into() }
}

impl Regions {
    pub fn run(self, console: &Console) -> Done {
        let has_rows = self.points.is_some() || !self.obstacles.is_empty();
        let is_picture = self.output.as_deref().is_some_and(|path| has_extension(path, "svg"));
        let is_usable = |path: &Path| match is_picture {
            true => !has_rows,
            false => is_table(path) || has_extension(path, "json") || path.extension().is_none(),
        };
        if let Some(path) = self.output.as_deref().filter(|path| !is_usable(path)) {
            let formats = if has_rows { "points and obstacles as .csv" } else { ".svg or .csv" };
            return Err(refused_at(path, format!("this command writes {formats}")));
        }
        let inputs: Vec<&Path> =
            [&self.map].into_iter().chain(&self.points).map(AsRef::as_ref).collect();
        let destination = Destination::open(self.output.as_deref(), &inputs)?;
        let takes_stdout = destination.is_stdout() && (has_rows || self.output.is_some());

        let mut map = ClassMap::load(&self.map)?;
        console.warn_about(&self.map, &map.warnings);
        (map.cell, map.origin) =
            (self.cell.map_or(map.cell, Ok), self.origin.unwrap_or(map.origin));
        let tree = RegionQuadtree::new(&map.classes, self.purity).expect("the purity was checked");

        if let Some(points) = &self.points {
            let rows = self.classify(points, &map, &tree, console)?;
            destination.write_rows("point,x,y,class", rows, console)?;
        } else if has_rows {
            let boxes = self.walls(&map, &tree, console)?.into_iter().enumerate().map(wall_row);
            destination.write_rows(WALL_COLUMNS, boxes, console)?;
        } else if is_picture {
            destination.write_bytes(tree.to_svg(&stem(&self.map)))?;
        } else if self.output.is_some() {
            let leaves = tree.leaves().enumerate().map(leaf_row);
            destination.write_rows("leaf,column,row,width,height,class", leaves, console)?;
        }
        if takes_stdout { Ok(()) } else { self.summarise(&tree, console) }
    }

    fn failure(&self, error: CellError) -> Failure {
        let hint = if error == CellError::OutOfRange { "" } else { " (--cell)" };
        refused_at(&self.map, format!("{error}{hint}"))
    }

    fn classify(
        &self,
        path: &Path,
        map: &ClassMap,
        tree: &RegionQuadtree<Class>,
        console: &Console,
    ) -> Result<impl Iterator<Item = Row>, Failure> {
        let points = read_points(path)?;
        let pixels = points.iter().map(|(_, point)| map.pixel_at(*point));
        let pixels = pixels.collect::<Result<Vec<_>, _>>().map_err(|it| self.failure(it))?;
        let outside = pixels.iter().filter(|pixel| pixel.is_none()).count();
        if outside > 0 {
            console
                .warn_about(path, &[format!("points outside the map, with no class: {outside}")]);
        }
        Ok(points.into_iter().zip(pixels).map(|((name, [x, y]), pixel)| {
            let class = pixel.and_then(|(column, row)| tree.class_at(column, row));
            row! { point: name_cell(&name), x: x, y: y, class: class.map(class_cell) }
        }))
    }

    fn walls(
        &self,
        map: &ClassMap,
        tree: &RegionQuadtree<Class>,
        console: &Console,
    ) -> Result<Vec<WallBox>, Failure> {
        let is_solid = |class| self.obstacles.iter().any(|range| range.contains(&class));
        let boxes = map.obstacles(is_solid, self.wall_height).map_err(|it| self.failure(it))?;
        if boxes.is_empty() {
            let known = tree.classes().iter().take(MOST_CLASSES_SHOWN).map(|it| it.0.to_string());
            let more = if tree.classes().len() > MOST_CLASSES_SHOWN { " and more" } else { "" };
            let known = Vec::from_iter(known).join(", ");
            return Err(refused_at(
                &self.map,
                format!("no pixel has such a class; it has {known}{more}"),
            ));
        }
        let aside =
            (self.purity < 1.0).then_some(", whatever the purity, so that no thin wall is lost");
        console.note(format!(
            "{} box(es) cover those pixels exactly{}",
            boxes.len(),
            aside.unwrap_or("")
        ));
        Ok(boxes)
    }

    fn summarise(&self, tree: &RegionQuadtree<Class>, console: &Console) -> Done {
        let mut leaves = BTreeMap::new();
        tree.leaves().for_each(|(_, class)| *leaves.entry(class).or_insert(0usize) += 1);
        let with_leaves = |&(class, pixels)| (class, pixels, *leaves.get(&class).unwrap_or(&0));
        let counts = || tree.classes().iter().map(with_leaves);
        let ([width, height], classes) = (tree.size(), tree.classes().len());
        let percent =
            |part: usize, whole: usize| significant(100.0 * part as f64 / whole as f64, 3);
        let lines = counts().take(MOST_CLASSES_SHOWN).map(|(class, pixels, leaves)| {
            vec![class.to_string(), pixels.to_string(), leaves.to_string()]
        });
        let mut title =
            format!("{}: {width} × {height} pixels in {classes} class(es)", self.map.display());
        if classes > MOST_CLASSES_SHOWN {
            title += &format!("; the first {MOST_CLASSES_SHOWN}");
        }
        let sheet = Sheet::new(title, &["Class", "Pixels", "Leaves"], lines).noting(format!(
            "{} leaves, {} levels deep, in {} bytes: {}% of the image's {}.\n{} pixels ({}%) are in a leaf of another class.",
            tree.leaf_count(),
            tree.depth(),
            tree.bytes(),
            percent(tree.bytes(), tree.image_bytes()),
            tree.image_bytes(),
            tree.misclassified(),
            percent(tree.misclassified(), width * height),
        ));
        let of_class = |(class, pixels, leaves)| row! { class: class_cell(class), pixels: pixels, leaves: leaves };
        let figures = json!({
            "width": width, "height": height, "purity": self.purity, "leaves": tree.leaf_count(),
            "depth": tree.depth(), "bytes": tree.bytes(), "image_bytes": tree.image_bytes(),
            "misclassified": tree.misclassified(),
            "classes": console.json.then(|| Vec::from_iter(counts().map(of_class))),
        });
        console.show_sheets(figures, &[sheet])
    }
}

fn leaf_row((leaf, (Rectangle { columns, rows, .. }, class)): (usize, (Rectangle, Class))) -> Row {
    row! {
        leaf: leaf, column: columns.start, row: rows.start, width: columns.len(), height: rows.len(),
        class: class_cell(class),
    }
}

/// Gives a wall's row of the scene. Walls ignore each other, since they are meant to touch.
fn wall_row((number, WallBox { size, pose, .. }): (usize, WallBox)) -> Row {
    let (model, turn) = (format!("box:{} {} {}", size.x, size.y, size.z), pose.rotation);
    row! { body: format!("wall_{number}"), model: model, group: WALLS, ignore: WALLS }
        .with_point("t", &pose.translation.vector.into())
        .and(row! { qx: turn.i, qy: turn.j, qz: turn.k, qw: turn.w })
}
