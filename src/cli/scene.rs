//! `scene`: many bodies, frame by frame.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::boxes::TreeArgs;
use super::check::Check;
use super::console::{Console, Destination};
use super::decomposing::DecomposeArgs;
use super::depth::{self, DepthArgs};
use super::meshes::MeshArgs;
use super::pair::ModelSource;
use super::typed::{from_zero_up, parse_direction, parse_point};
use super::{Done, Failure, motion};
use crate::digits::significant;
use crate::io::tables::records::{Row, name_cell, plain, row};
use crate::io::tables::scenes::composed;
use crate::{
    BodyId, FaceId, ModelOptions, MotionOptions, Playback, Point, Proximity, QueryOptions, Scene,
    Vector,
};

/// Find the bodies of a scene that intersect, frame by frame
///
/// The table has the columns body and model, and may have frame, group, ignore, scale and any of
/// tx,ty,tz,qx,qy,qz,qw. A body has a row for each of its shapes, and stays where it is until a later
/// frame moves it.
#[derive(clap::Args)]
#[command(mut_group("DepthArgs", |group| group.requires("fit")))]
#[command(after_help = "Examples:
  hullwright scene level.csv --ignore walls,walls
  hullwright scene robot.csv --within 0.05
  hullwright scene --fit housing.stl shaft.stl lid.stl
  hullwright scene level.csv --from=5,5,1 --direction=1,0,0")]
pub(super) struct SceneCommand {
    /// The bodies and their poses. Model files are found from its folder. --fit also takes parts as they lie: several meshes, or one OBJ or GLB
    #[arg(value_name = "FILE.csv", required = true)]
    files: Vec<PathBuf>,
    /// Report each close pair's relation, signed distance and overlap volume, worst first
    #[arg(long, conflicts_with_all = ["nearest", "from", "continuous"])]
    fit: bool,
    /// List the pairs at most this far apart, with their closest points
    #[arg(long, value_name = "D", value_parser = from_zero_up, allow_negative_numbers = true, group = "question")]
    within: Option<f64>,
    /// Also look between frames, and list each pair's first contact on the way from the frame before
    #[arg(long, conflicts_with_all = ["nearest", "from"])]
    continuous: bool,
    /// List the nearest other body of each body
    #[arg(long, group = "question")]
    nearest: bool,
    /// Find the body nearest to this point or, with --direction, the first along a ray from it
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true, group = "question", conflicts_with = "check")]
    from: Option<Point>,
    /// The ray's direction
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_direction, allow_hyphen_values = true, requires = "from")]
    direction: Option<Vector>,
    /// Leave out the pairs between two bodies or groups, which may be the same group; repeat it for more
    #[arg(long, value_name = "A,B", value_parser = parse_two_names)]
    ignore: Vec<[String; 2]>,
    /// Ask about surfaces only: a closed mesh has no inside
    #[arg(long)]
    surface: bool,
    /// Where to write the answers [default: stdout]
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    settling: DepthArgs,
    #[command(flatten)]
    check: Check,
    #[command(flatten)]
    cells: TreeArgs,
    #[command(flatten)]
    decomposing: DecomposeArgs,
    #[command(flatten)]
    reading: MeshArgs,
}

pub(super) fn parse_two_names(typed: &str) -> Result<[String; 2], String> {
    let (a, b) = typed.split_once(',').ok_or("it needs two names with a comma between them")?;
    Ok([a, b].map(composed))
}

/// Warns of what was passed over in the file, and leaves out the `ignored` pairs.
pub(super) fn prepare(
    playback: &mut Playback,
    file: &Path,
    ignored: &[[String; 2]],
    console: &Console,
) -> Done {
    playback.warnings().iter().for_each(|it| console.warn(format!("{}: {it}", file.display())));
    let ignore = |[a, b]: &[String; 2]| playback.ignore(a, b);
    ignored
        .iter()
        .try_for_each(ignore)
        .map_err(|error| Failure::Refused(format!("--ignore: {error}")))
}

/// What the frames so far have held.
#[derive(Default)]
struct FrameTally {
    frames: usize,
    /// The frames in which bodies intersect or, for a point or a ray, in which one is found.
    colliding: usize,
    /// The first of the rows with the least distance. An intersection has none.
    nearest: Option<Row>,
}

fn distance_in(row: &Row) -> Option<f64> {
    row.cell("distance").as_f64().or(row.cell("signed_distance").as_f64())
}

impl FrameTally {
    fn enter(&mut self, rows: &[Row], counts_any: bool) {
        let distance = |row: &Row| distance_in(row).unwrap_or(0.0);
        // Parts that fit together touch, so only their overlap counts.
        let collides = |row: &Row| {
            row.cell("depth").as_f64().map_or(distance(row) <= 0.0, |depth| depth > 0.0)
        };
        self.frames += 1;
        self.colliding += usize::from(rows.iter().any(|row| counts_any || collides(row)));
        let least =
            self.nearest.iter().chain(rows).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        self.nearest = least.cloned();
    }

    fn summary(&self, is_of_a_point: bool) -> String {
        let Self { frames, colliding, nearest } = self;
        let what = if is_of_a_point { "a body is found" } else { "bodies intersect" };
        let detail = nearest.as_ref().map(|row| {
            let [frame, a, b, body] = ["frame", "a", "b", "body"].map(|name| plain(row.cell(name)));
            let bodies =
                if is_of_a_point { format!("to {body}") } else { format!("between {a} and {b}") };
            match distance_in(row) {
                Some(least) => format!(
                    "; the least distance is {} in frame {frame}, {bodies}",
                    significant(least, 4)
                ),
                None => format!("; the first is frame {frame}, {bodies}"),
            }
        });
        format!("{what} in {colliding} of {frames} frames{}", detail.unwrap_or_default())
    }
}

impl SceneCommand {
    pub fn run(self, console: &Console) -> Done {
        if self.files.len() > 1 && !self.fit {
            return Err(Failure::Refused("only --fit takes several files".into()));
        }
        let inputs: Vec<&Path> = self.files.iter().map(PathBuf::as_path).collect();
        let destination = Destination::open(self.output.as_deref(), &inputs)?;
        let mut playback = self.load(console)?;
        prepare(&mut playback, &self.files[0], &self.ignore, console)?;
        let continuous = motion::COLUMNS.replacen("hits", "frame,a,b", 1);
        let format = console.row_format(match self.from {
            _ if self.continuous => &continuous,
            _ if self.fit => depth::FIT_COLUMNS,
            Some(_) => "frame,body,distance,x,y,z,face",
            _ if self.nearest || self.within.is_some() => {
                "frame,a,b,distance,ax,ay,az,bx,by,bz,face_a,face_b"
            }
            _ => "frame,a,b",
        });
        let mut tally = FrameTally::default();
        let mut frames = std::iter::from_fn(|| {
            let frame = playback.advance()?;
            let is_whole = frame.fract() == 0.0 && frame.abs() < 1e15;
            let number: Value = if is_whole { (frame as i64).into() } else { frame.into() };
            let rows = self.answers(&mut playback).into_iter();
            let rows: Vec<Row> = rows.map(|row| row.with("frame", number.clone())).collect();
            tally.enter(&rows, self.from.is_some());
            Some(Ok(format.encode_rows(&rows)))
        });
        let written = destination.write(|out| format.write(out, &mut frames));
        self.check.see_through(written, frames)?;
        if self.from.is_none() && !playback.scene().tests_any_pair() {
            let cause = "nothing was tested, as the scene has one body or ignores every pair";
            return self.check.conclude_untested(cause, console);
        }
        self.check.conclude(tally.summary(self.from.is_some()), tally.colliding > 0, console)
    }

    fn load(&self, console: &Console) -> Result<Playback, Failure> {
        let variant = self.decomposing.only_variant(console)?;
        let build = |name: &Path, shape: ModelSource| {
            if !self.surface {
                shape.note_surfaces(name, console);
            }
            let chosen = self.decomposing.chosen(&variant);
            Ok::<_, Failure>(
                shape.build(chosen, &ModelOptions::default(), self.decomposing.seed)?.0,
            )
        };
        let options = QueryOptions::default().with_surface(self.surface);
        let scene = Scene::with_options(&options, &self.cells.options());
        if self.fit && depth::are_parts(&self.files) {
            let parts = depth::load_parts(&self.files, self.reading, console)?.into_iter();
            let built =
                parts.map(|(name, shape)| build(name.as_ref(), shape).map(|model| (name, model)));
            return Ok(Playback::of_parts(scene, built.collect::<Result<_, _>>()?));
        }
        Ok(Playback::load_with(&self.files[0], scene, |name, scale| {
            let reading = MeshArgs { scale: scale * self.reading.scale, ..self.reading };
            build(name, ModelSource::load(name, None, reading, variant.tolerance, console)?)
        })?)
    }

    fn answers(&self, playback: &mut Playback) -> Vec<Row> {
        if let Some(from) = &self.from {
            let scene = playback.scene();
            let found = match &self.direction {
                Some(direction) => scene
                    .cast_ray(from, direction)
                    .map(|(body, hit)| (body, hit.distance, hit.point, hit.face)),
                None => scene
                    .nearest_to_point(from)
                    .map(|(body, near)| (body, near.distance, near.point, near.face)),
            };
            let row = |(body, distance, point, face): (BodyId, f64, Point, FaceId)| {
                row! { body: playback.name(body).map(name_cell), distance: distance, face: face.0 }
                    .with_point("", &point)
            };
            return found.map(row).into_iter().collect();
        }
        let named = |[a, b]: [&str; 2]| row! { a: name_cell(a), b: name_cell(b) };
        if self.fit {
            let row = |(names, fit)| {
                depth::fit_cells(&fit).fold(named(names), |row, (name, cell)| row.with(name, cell))
            };
            return playback
                .fits(self.within, &self.settling.options())
                .into_iter()
                .map(row)
                .collect();
        }
        if self.continuous {
            let options = MotionOptions::default().with_within(self.within.unwrap_or_default());
            let row = |(names, found)| {
                let cells = motion::COLUMNS.split(',').zip(motion::cells(&found)).skip(1);
                cells.fold(named(names), |row, (name, cell)| row.with(name, cell))
            };
            return playback.first_contacts(&options).into_iter().map(row).collect();
        }
        let measured = |(names, near): ([&str; 2], Proximity)| {
            let row =
                row! { distance: near.distance, face_a: near.face_a.0, face_b: near.face_b.0 };
            named(names).and(row).with_point("a", &near.point_a).with_point("b", &near.point_b)
        };
        match self.within {
            _ if self.nearest => playback.nearest_bodies().into_iter().map(measured).collect(),
            Some(distance) => playback.pairs_within(distance).into_iter().map(measured).collect(),
            None => playback.intersecting_pairs().into_iter().map(named).collect(),
        }
    }
}
