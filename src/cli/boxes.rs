//! `boxes`: the quadtree and the octree.

use std::path::PathBuf;

use super::console::{Console, Destination};
use super::typed::from_zero_up;
use super::{Done, refused};
use crate::front::{BoxFile, name_cell, numbers, row};
use crate::scene::{ItemId, TreeOptions};
use crate::{Bounds, Orthtree};

#[derive(clap::Args)]
#[command(next_help_heading = "The tree of boxes")]
pub(super) struct TreeArgs {
    /// A cell with more items splits
    #[arg(long, value_name = "N", default_value_t = TreeOptions::default().capacity)]
    capacity: usize,
    /// No cell is made narrower than this
    #[arg(long, value_name = "LENGTH", default_value_t = TreeOptions::default().min_cell_size, value_parser = from_zero_up, allow_negative_numbers = true)]
    min_cell_size: f64,
}

impl TreeArgs {
    pub fn options(&self) -> TreeOptions {
        TreeOptions::default().with_capacity(self.capacity).with_min_cell_size(self.min_cell_size)
    }
}

/// Search boxes or points with a quadtree or an octree
///
/// By default it lists the pairs that overlap. The table has the columns min_x,min_y,max_x,max_y or x,y. With z as well, it has three
/// dimensions. Items are named by the column `name`, or else by their row from 0.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright boxes crates.csv
  hullwright boxes towns.csv --nearest=12.5,41.9 --count 3")]
pub(super) struct Boxes {
    /// The boxes or points
    #[arg(value_name = "FILE.csv")]
    file: PathBuf,
    /// List the items that hold this point
    #[arg(long, value_name = "POINT", allow_hyphen_values = true, group = "question")]
    at: Option<String>,
    /// List the items that meet this box: its lowest corner, then its highest
    #[arg(long, value_name = "MIN,MAX", allow_hyphen_values = true, group = "question")]
    in_box: Option<String>,
    /// List the items that meet this ball
    #[arg(long, value_name = "CENTRE,RADIUS", allow_hyphen_values = true, group = "question")]
    in_ball: Option<String>,
    /// List the items nearest to this point
    #[arg(long, value_name = "POINT", allow_hyphen_values = true, group = "question")]
    nearest: Option<String>,
    /// How many of the nearest items to list
    #[arg(long, value_name = "N", default_value_t = 1, requires = "nearest")]
    count: usize,
    /// Where to write the answers [default: stdout]
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    cells: TreeArgs,
}

impl Boxes {
    pub fn run(self, console: &Console) -> Done {
        let file = BoxFile::open(&self.file)?;
        let search = if file.dimensions == 2 { Self::search::<2> } else { Self::search::<3> };
        search(&self, file, console)
    }

    fn search<const D: usize>(&self, mut file: BoxFile, console: &Console) -> Done {
        let (items, mut tree) = (file.read()?, Orthtree::<D>::new(&self.cells.options()));
        items.iter().for_each(|&(bounds, _)| _ = tree.insert(bounds));
        let destination = Destination::open(self.output.as_deref(), &[&self.file])?;
        let name = |id: ItemId| name_cell(&items[id.index()].1);
        let given = |flag: &str, typed: &Option<String>, count: usize| {
            let parse = |typed| match numbers(typed)? {
                given if given.len() == count => Ok(given),
                given => Err(format!(
                    "in {D} dimensions it needs {count} numbers, but has {}",
                    given.len()
                )),
            };
            typed
                .as_deref()
                .map(parse)
                .transpose()
                .map_err(|cause| refused(format!("{flag}: {cause}")))
        };
        let point = |numbers: &[f64]| std::array::from_fn(|k| numbers[k]);

        let found = if let Some(at) = given("--at", &self.at, D)? {
            tree.at_point(point(&at))
        } else if let Some(corners) = given("--in-box", &self.in_box, 2 * D)? {
            let range = Bounds::new(point(&corners), point(&corners[D..]));
            tree.in_box(&range.map_err(|error| refused(format!("--in-box: {error}")))?)
        } else if let Some(ball) = given("--in-ball", &self.in_ball, D + 1)? {
            tree.in_ball(point(&ball), ball[D])
        } else if let Some(from) = given("--nearest", &self.nearest, D)? {
            let nearest = tree.nearest(point(&from)).take(self.count);
            let rows = nearest.map(|(id, distance)| row! { item: name(id), distance: distance });
            return destination.write_rows("item,distance", rows, console);
        } else {
            let mut pairs = tree.overlapping_pairs();
            pairs.sort_unstable();
            let rows = pairs.into_iter().map(|[a, b]| row! { a: name(a), b: name(b) });
            return destination.write_rows("a,b", rows, console);
        };
        destination.write_rows("item", found.into_iter().map(|id| row! { item: name(id) }), console)
    }
}
