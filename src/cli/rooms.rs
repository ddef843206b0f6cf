//! `rooms`: a seeded floor plan, as a mesh or as a scene.

use std::path::PathBuf;

use super::console::{Console, Destination};
use super::meshes::MeshDestination;
use super::typed::{exactly, from_zero_up};
use super::{Done, refused, refused_at};
use crate::front::{MeshWriter, Row, has_extension, row};
use crate::shapes::{FloorPlan, LEAST_SIDE, RoomOptions};
use crate::{DEFAULT_SEED, Point};

const LONGEST_SIDE: usize = 1000;
/// A walker is a capsule that fits a corridor. At this height, its foot is just above the floor.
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
    #[arg(long, value_name = "N", default_value_t = RoomOptions::default().splits)]
    splits: usize,
    /// Refuse a split that leaves a part thinner than this share of its length
    #[arg(long, value_name = "R", default_value_t = RoomOptions::default().least_ratio, value_parser = from_zero_up, allow_negative_numbers = true)]
    min_ratio: f64,
    /// After this many refused splits, the part becomes a room
    #[arg(long, value_name = "N", default_value_t = RoomOptions::default().retries as u16)]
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
        let options = RoomOptions::default().with_size(self.size).with_splits(self.splits);
        let options = options.with_least_ratio(self.min_ratio).with_retries(self.retries.into());
        let plan = FloorPlan::new(&options.with_seed(self.seed));
        match self.output.as_deref() {
            Some(path) if has_extension(path, "csv") => {
                let columns = "frame,body,model,group,tx,ty,tz,qx,qy,qz,qw";
                let rows = scene_rows(&plan, self.frames);
                Destination::open(Some(path), &[])?.write_rows(columns, rows, console)?;
            }
            Some(path) if MeshWriter::for_path(path).is_err() => {
                return Err(refused_at(path, "this command writes .obj, .stl, .glb or .csv"));
            }
            path => MeshDestination::open(path, &[])?.write(&plan.to_mesh().map_err(refused)?)?,
        }
        let rooms = plan.room_count();
        console.note(format!("{rooms} room(s) and {} corridor(s)", rooms - 1));
        Ok(())
    }
}

/// Gives the rows of the floor and the walls, and then those of the walkers in each frame.
fn scene_rows(plan: &FloorPlan, frames: u16) -> impl Iterator<Item = Row> {
    let body = |frame: u16, name: String, model: &str, group: &str, at: Point| {
        row! { frame: frame, body: name, model: model, group: group, qx: 0, qy: 0, qz: 0, qw: 1 }
            .with_point("t", &at)
    };
    let names = ["floor".into()].into_iter().chain((0..).map(|number| format!("wall_{number}")));
    let walls = plan.boxes().zip(names).map(move |((size, at), name)| {
        body(0, name, &format!("box:{} {} {}", size.x, size.y, size.z), "walls", at)
    });
    walls.chain((0..frames).flat_map(move |frame| {
        let places = plan.along_corridors(frame, frames - 1, WALKER_HEIGHT).enumerate();
        places
            .map(move |(number, at)| body(frame, format!("walker_{number}"), WALKER, "walkers", at))
    }))
}
