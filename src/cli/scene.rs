//! `scene`: many bodies, frame by frame.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::boxes::TreeArgs;
use super::check::Check;
use super::console::{Console, Destination};
use super::decomposing::DecomposeArgs;
use super::depth::DepthArgs;
use super::meshes::MeshArgs;
use super::pair::ModelSource;
use super::scene_rows::{UNTESTED, frame_cell, named_cells};
use super::typed::{from_zero_up, parse_direction, parse_point};
use super::{Done, Failure, fit, motion, refused};
use crate::front::{Row, composed, name_cell, row, significant};
use crate::query::Proximity;
use crate::{ModelOptions, MotionOptions, Playback, Point, QueryOptions, Scene, Vector};

/// Find the bodies of a scene that intersect, frame by frame
///
/// The table has the columns body and model, and may have frame, group, ignore, scale and any of
/// tx,ty,tz,qx,qy,qz,qw. A body has a row for each of its shapes, and stays where it is until a later
/// frame moves it.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("contact").args(["fit", "continuous"]))]
#[command(mut_arg("touch", |flag| flag.requires("contact")))]
#[command(mut_arg("rel_error", |flag| flag.requires("fit")), mut_arg("budget", |flag| flag.requires("fit")))]
#[command(after_help = "Examples:
  hullwright scene level.csv --ignore walls,walls
  hullwright scene robot.csv --within 0.05
  hullwright scene --fit gearbox.step --scale 1000
  hullwright scene --fit housing.stl shaft.stl lid.stl
  hullwright scene level.csv --from=5,5,1 --direction=1,0,0")]
pub(super) struct SceneCommand {
    /// The bodies and their poses. Model files are found from its folder. Or parts as they lie: one STEP, 3MF, OBJ or GLB file or, for --fit, several meshes
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Report each close pair's relation, signed distance and overlap, the thickest overlap first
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
    let quoted = typed.strip_prefix('"').and_then(|rest| rest.split_once("\","));
    let (a, b) =
        quoted.or(typed.split_once(',')).ok_or("it needs two names with a comma between them")?;
    let b = b.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(b);
    Ok([a, b].map(composed))
}

pub(super) fn ignore_pairs(playback: &mut Playback, pairs: &[[String; 2]]) -> Done {
    let ignored = pairs.iter().try_for_each(|[a, b]| playback.ignore(a, b));
    ignored.map_err(|error| refused(format!("--ignore: {error}")))
}

/// One answer in a frame: its row, and the facts that the summary and `--check` go by.
struct Finding {
    row: Row,
    /// The words that name the bodies, such as "between a and b".
    bodies: String,
    /// The distance, which a bare intersection and a first contact lack.
    distance: Option<f64>,
    /// Whether bodies intersect or, for a point or a ray, whether one was found.
    counts: bool,
}

impl Finding {
    fn of_pair([a, b]: [&str; 2], row: Row, distance: Option<f64>, counts: bool) -> Self {
        let row = row! { a: name_cell(a), b: name_cell(b) }.and(row);
        Self { row, bodies: format!("between {a} and {b}"), distance, counts }
    }
}

/// The summary of the frames that have been played.
#[derive(Default)]
struct FrameTally {
    frames: usize,
    /// The number of frames with a finding that counts.
    colliding: usize,
    /// The first of the findings with the least distance, and the number of its frame.
    nearest: Option<(Finding, Value)>,
}

impl FrameTally {
    fn enter(&mut self, frame: &Value, findings: Vec<Finding>) {
        self.frames += 1;
        self.colliding += usize::from(findings.iter().any(|it| it.counts));
        let distance = |(it, _): &(Finding, Value)| it.distance.unwrap_or(0.0);
        let all = self
            .nearest
            .take()
            .into_iter()
            .chain(findings.into_iter().map(|it| (it, frame.clone())));
        self.nearest = all.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    }

    fn summary(&self, what: &str) -> String {
        let detail = self.nearest.as_ref().map(|(Finding { bodies, distance, .. }, frame)| {
            match distance.map(|least| significant(least, 4)) {
                Some(least) => {
                    format!("; the least distance is {least} in frame {frame}, {bodies}")
                }
                None => format!("; the first is frame {frame}, {bodies}"),
            }
        });
        format!(
            "{what} in {} of {} frames{}",
            self.colliding,
            self.frames,
            detail.unwrap_or_default()
        )
    }
}

impl SceneCommand {
    pub fn run(self, console: &Console) -> Done {
        if self.files.len() > 1 && !self.fit {
            return Err(refused("only --fit takes several files"));
        } else if self.continuous
            && self.within.is_some()
            && self.settling.options().touch.is_some()
        {
            return Err(refused(
                "--within keeps bodies apart and --touch lets them meet; give one of the two",
            ));
        }
        let inputs: Vec<&Path> = self.files.iter().map(PathBuf::as_path).collect();
        let destination = Destination::open(self.output.as_deref(), &inputs)?;
        let mut playback = self.load(console)?;
        console.warn_about(&self.files[0], playback.warnings());
        ignore_pairs(&mut playback, &self.ignore)?;
        if self.fit {
            return fit::report(
                playback,
                (self.within, self.settling.options()),
                destination,
                self.check,
                console,
            );
        }
        let continuous = motion::COLUMNS.replacen("hits", "frame,a,b", 1);
        let format = console.row_format(match self.from {
            _ if self.continuous => &continuous,
            Some(_) => "frame,body,distance,x,y,z,face",
            _ if self.nearest || self.within.is_some() => {
                "frame,a,b,distance,ax,ay,az,bx,by,bz,face_a,face_b"
            }
            _ => "frame,a,b",
        });
        let mut tally = FrameTally::default();
        let mut frames = std::iter::from_fn(|| {
            let number = frame_cell(playback.advance()?);
            let mut findings = self.findings(&mut playback);
            let numbered =
                |it: &mut Finding| std::mem::take(&mut it.row).with("frame", number.clone());
            let rows: Vec<Row> = findings.iter_mut().map(numbered).collect();
            tally.enter(&number, findings);
            Some(Ok(format.encode_rows(&rows)))
        });
        let written = destination.write(&mut |out| format.write(out, &mut frames));
        self.check.finish_rows(written, frames)?;
        if self.from.is_none() && !playback.scene().tests_any_pair() {
            return self.check.conclude_untested(UNTESTED, console);
        }
        let what = if self.from.is_some() { "a body is found" } else { "bodies intersect" };
        self.check.conclude(tally.summary(what), tally.colliding > 0, console)
    }

    fn load(&self, console: &Console) -> Result<Playback, Failure> {
        let variant = self.decomposing.only_variant(console)?;
        let build = |name: &Path, shape: ModelSource| {
            if !self.surface {
                shape.note_thin_walls(name, console);
            }
            let chosen = self.decomposing.chosen(&variant);
            shape.build(chosen, &ModelOptions::default(), self.decomposing.seed)
        };
        let options = QueryOptions::default().with_surface(self.surface);
        let scene = Scene::with_options(&options, &self.cells.options());
        let first = &self.files[0];
        if self.files.len() > 1 {
            return fit::load_files(&self.files, scene, self.reading, &build, console);
        } else if fit::format_of(first).is_some() {
            let assembly = fit::load_assembly(first, scene, self.reading, &build, console)?;
            return assembly.ok_or_else(|| fit::has_one_part(first));
        }
        Ok(Playback::load_with(first, scene, |name, scale| {
            let reading = MeshArgs { scale: scale * self.reading.scale, ..self.reading };
            build(name, ModelSource::load(name, None, reading, variant.tolerance, console)?)
        })?)
    }

    fn findings(&self, playback: &mut Playback) -> Vec<Finding> {
        if let Some(from) = &self.from {
            return self.body_from(from, playback).into_iter().collect();
        }
        if self.continuous {
            let options = MotionOptions::default()
                .with_within(self.within.unwrap_or_default())
                .with_touch(self.settling.options().touch);
            let of_contact = |(names, found)| {
                let row = named_cells(motion::COLUMNS, motion::cells(&found));
                Finding::of_pair(names, row, None, true)
            };
            return playback.first_contacts(&options).into_iter().map(of_contact).collect();
        }
        let measured = |(names, near): (_, Proximity)| {
            let row =
                row! { distance: near.distance, face_a: near.face_a.0, face_b: near.face_b.0 };
            let row = row.with_point("a", &near.point_a).with_point("b", &near.point_b);
            Finding::of_pair(names, row, Some(near.distance), near.distance <= 0.0)
        };
        let intersecting = |names| Finding::of_pair(names, Row::default(), None, true);
        match self.within {
            _ if self.nearest => playback.nearest_bodies().into_iter().map(measured).collect(),
            Some(distance) => playback.pairs_within(distance).into_iter().map(measured).collect(),
            None => playback.intersecting_pairs().into_iter().map(intersecting).collect(),
        }
    }

    /// Finds the body that is nearest to a point, or first along a ray from it.
    fn body_from(&self, from: &Point, playback: &Playback) -> Option<Finding> {
        let scene = playback.scene();
        let (body, distance, point, face) = match &self.direction {
            Some(way) => {
                scene.cast_ray(from, way).map(|(id, it)| (id, it.distance, it.point, it.face))
            }
            None => {
                scene.nearest_to_point(from).map(|(id, it)| (id, it.distance, it.point, it.face))
            }
        }?;
        let name = playback.name(body)?;
        let row =
            row! { body: name_cell(name), distance: distance, face: face.0 }.with_point("", &point);
        Some(Finding { row, bodies: format!("to {name}"), distance: Some(distance), counts: true })
    }
}
