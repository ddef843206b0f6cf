//! `rooms`: a seeded floor plan, as a mesh or as a scene.

use std::path::PathBuf;

use super::console::{Console, Destination};
use super::meshes::MeshDestination;
use super::typed::{exactly, from_zero_up};
use super::{Done, Failure};
use crate::Point;
use crate::geom::cut::{DEFAULT_RATIO, DEFAULT_RETRIES};
use crate::io::tables::records::{Row, row};
use crate::random::DEFAULT_SEED;
use crate::shapes::rooms::{FloorPlan, LEAST_SIDE, RoomOptions, WALL_HEIGHT};

const LONGEST_SIDE: usize = 1000;
/// A capsule that fits a corridor, with its foot just above the floor.
const WALKER: &str = "capsule:0.3 1";
const WALKER_HEIGHT: f64 = 0.9;

/// Make rooms and corridors from random splits of a rectangle
///
/// An .obj file gets one closed mesh. A .csv file gets a scene: the walls as boxes, and a walker
/// that goes along each corridor.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright rooms --seed 7 -o level.obj
  hullwright rooms --size 80,50 --splits 5 --frames 20 -o level.csv")]
pub(super) struct Rooms {
    /// The rectangle, in squares as wide as a corridor
    #[arg(long, value_name = "X,Y", default_value = "48,48", value_parser = parse_size)]
    size: [usize; 2],
    /// Levels of splitting; each can double the rooms
    #[arg(long, value_name = "N", default_value_t = 4)]
    splits: usize,
    /// Refuse a split that leaves a part thinner than this share of its length
    #[arg(long, value_name = "R", default_value_t = DEFAULT_RATIO, value_parser = from_zero_up, allow_negative_numbers = true)]
    min_ratio: f64,
    /// After this many refused splits, the part becomes a room
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RETRIES as u16)]
    retries: u16,
    /// The same seed gives the same plan
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// The frames of a scene
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    frames: u16,
    /// An .obj or .csv file [default: OBJ on stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn parse_size(typed: &str) -> Result<[usize; 2], String> {
    let size = exactly(&typed.replace(['x', '×'], ","))?;
    let fits =
        |side: &f64| side.fract() == 0.0 && (LEAST_SIDE..=LONGEST_SIDE).contains(&(*side as usize));
    let whole = size.iter().all(fits).then(|| size.map(|side| side as usize));
    whole.ok_or(format!("each side is a whole number from {LEAST_SIDE} to {LONGEST_SIDE}"))
}

impl Rooms {
    pub fn run(self, console: &Console) -> Done {
        let Self { size, splits, seed, .. } = self;
        let plan = FloorPlan::new(&RoomOptions {
            size,
            splits,
            least_ratio: self.min_ratio,
            retries: self.retries.into(),
            seed,
        });
        let path = self.output.as_deref();
        if path
            .and_then(|path| path.extension())
            .is_some_and(|typed| typed.eq_ignore_ascii_case("csv"))
        {
            let columns = "frame,body,model,group,tx,ty,tz,qx,qy,qz,qw";
            Destination::open(path, &[])?.write_rows(
                columns,
                walls(&plan).chain(walkers(&plan, self.frames)),
                console,
            )?;
        } else if let Some(path) =
            path.filter(|path| crate::io::MeshWriter::for_path(path).is_err())
        {
            return Err(Failure::Refused(format!(
                "{}: this command writes .obj, .stl, .glb or .csv",
                path.display()
            )));
        } else {
            let mesh =
                plan.soup().into_mesh().map_err(|error| Failure::Refused(error.to_string()))?;
            MeshDestination::open(path, &[])?.write(&mesh)?;
        }
        console.note(format!(
            "{} room(s) and {} corridor(s)",
            plan.rooms.len(),
            plan.corridors.len()
        ));
        Ok(())
    }
}

fn body(frame: u16, name: String, model: &str, group: &str, at: Point) -> Row {
    row! { frame: frame, body: name, model: model, group: group, qx: 0, qy: 0, qz: 0, qw: 1 }
        .with_point("t", &at)
}

fn walls(plan: &FloorPlan) -> impl Iterator<Item = Row> {
    let block = |name, [min, max]: [[usize; 2]; 2], [bottom, top]: [f64; 2]| {
        let [low, high] =
            [(min, bottom), (max, top)].map(|([x, y], z)| Point::new(x as f64, y as f64, z));
        let size = high - low;
        body(0, name, &format!("box:{} {} {}", size.x, size.y, size.z), "walls", low + size / 2.0)
    };
    let numbered = plan.walls().into_iter().enumerate();
    let walls = numbered.map(move |(number, wall)| {
        block(format!("wall_{number}"), [wall.min, wall.max], [0.0, WALL_HEIGHT])
    });
    [block("floor".into(), [[0; 2], plan.size], [-1.0, 0.0])].into_iter().chain(walls)
}

fn walkers(plan: &FloorPlan, frames: u16) -> impl Iterator<Item = Row> {
    let walker = move |frame: u16, (number, squares): (usize, &[[usize; 2]; 3])| {
        let [from, bend, to] =
            squares.map(|[x, y]| Point::new(x as f64 + 0.5, y as f64 + 0.5, WALKER_HEIGHT));
        let (first, second) = ((bend - from).norm(), (to - bend).norm());
        let gone = (first + second) * f64::from(frame) / f64::from(frames.max(2) - 1);
        let at = if gone < first {
            from.lerp(&bend, gone / first)
        } else {
            bend.lerp(&to, (gone - first) / second.max(1.0))
        };
        body(frame, format!("walker_{number}"), WALKER, "walkers", at)
    };
    (0..frames).flat_map(move |frame| {
        plan.corridors.iter().enumerate().map(move |corridor| walker(frame, corridor))
    })
}
