//! The viewer's page for many moving bodies: a robot's links, or a scene.

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::viewer::{Viewer, ball_around, packed, page_of, patch_layer, radius};
use crate::geom::{BadPose, Bounds, Point, Pose, Rigid};
use crate::io::exports::PALETTE;
use crate::mesh::Mesh;
use crate::model::Model;
use crate::patches::parts::EVERYDAY_COLOURS as COLOURS;
use crate::patches::{Decomposition, Surface};
use crate::query::QueryOptions;
use crate::robot::{BadJoints, Link, LinkRole, LinkShape, PLANE, Robot, RobotQuery};
use crate::scene::{BodyId, Playback, Scene};

/// More frames, or more poses of shapes in all, would make a page too large to open.
const MOST_FRAMES: usize = 100_000;
const MOST_POSES: usize = 2_000_000;
/// A short table gets frames between its rows, up to about this many, so that it plays as a motion.
const SMOOTH_FRAMES: usize = 200;
/// The palette's grey, which obstacles have.
const GREY: usize = 7;

#[derive(Debug, thiserror::Error)]
#[doc(hidden)]
pub enum Unplayable {
    #[error("a page holds at most {MOST_FRAMES} frames, and {MOST_POSES} poses of shapes in all")]
    TooLong,
    #[error("there is no pose to show")]
    NoFrames,
    #[error("there is no shape to show")]
    Empty,
    #[error(transparent)]
    Joints(#[from] BadJoints),
    #[error(transparent)]
    Pose(#[from] BadPose),
}

/// One shape of a body, and its poses through the frames.
struct Track {
    model: Arc<Model>,
    owner: usize,
    colour: usize,
    /// The frame in which the shape appears.
    first: usize,
    /// The shape's pose in each frame from `first` on. It stays at the last of them.
    poses: Vec<Pose>,
}

impl Track {
    fn move_to(&mut self, pose: Pose, frame: usize) {
        let last = self.poses.last().copied();
        if last != Some(pose) {
            self.poses.resize(frame - self.first, last.unwrap_or(pose));
            self.poses.push(pose);
        }
    }
}

/// The closest two bodies in a frame, with their closest points and their distance.
type Nearest = ([usize; 2], [Point; 2], f64);

#[derive(Default)]
#[doc(hidden)]
pub struct Player {
    pub(super) title: String,
    /// The names of the bodies.
    pub(super) bodies: Vec<String>,
    tracks: Vec<Track>,
    /// Each frame's label and closest pair.
    pub(super) frames: Vec<(String, Option<Nearest>)>,
    /// In a robot's motion, one frame in this many is a row of its table.
    frames_per_row: Option<usize>,
    /// In an assembly, the bodies from this one on are its overlaps, and each has a frame.
    pub(super) first_overlap: Option<usize>,
}

impl Player {
    /// A round primitive is shown with this many sides.
    pub const SEGMENTS: usize = 32;

    pub fn check_length(frames: usize) -> Result<(), Unplayable> {
        match frames {
            0 => Err(Unplayable::NoFrames),
            1..=MOST_FRAMES => Ok(()),
            _ => Err(Unplayable::TooLong),
        }
    }

    /// Plays a robot through `rows` of joint values, of which there must be at least one.
    pub fn of_robot(
        robot: &Robot,
        rows: &[Vec<f64>],
        options: &QueryOptions,
    ) -> Result<Self, Unplayable> {
        let steps = (SMOOTH_FRAMES / (rows.len().max(2) - 1)).max(1);
        let frames: Vec<usize> = (0..=(rows.len() - 1) * steps).take(MOST_FRAMES + 1).collect();
        let values = |frame: usize| {
            let (from, share) = (&rows[frame / steps], (frame % steps) as f64 / steps as f64);
            let to = rows.get(frame / steps + 1).unwrap_or(from);
            robot.interpolate(from, to, share)
        };
        let nearest = RobotQuery::batch(&frames, options, |query, &frame| {
            match query.clearance(robot, &values(frame)?) {
                Err(BadJoints::NothingTested) => Ok(None),
                nearest => nearest,
            }
        });

        let mut player =
            Self { title: robot.name().into(), frames_per_row: Some(steps), ..Self::default() };
        for (number, link) in robot.links().iter().enumerate() {
            player.bodies.push(link.name.clone());
            let colour = if link.role == LinkRole::Obstacle { GREY } else { number % COLOURS };
            shapes_shown(link).for_each(|shape| player.add_track(&shape.model, colour));
        }
        for (frame, nearest) in nearest.into_iter().enumerate() {
            let links = robot.links().iter().zip(robot.link_poses(&values(frame)?)?);
            let poses =
                links.flat_map(|(link, pose)| shapes_shown(link).map(move |it| pose * it.pose));
            player
                .tracks
                .iter_mut()
                .zip(poses)
                .for_each(|(track, pose)| track.move_to(pose, frame));
            let label = row_label(frame, steps);
            player.end_frame(label, nearest?.map(|it| (it.links, it.points, it.distance)))?;
        }
        Ok(player)
    }

    pub fn of_scene(title: String, mut playback: Playback) -> Result<Self, Unplayable> {
        let mut player = Self { title, ..Self::default() };
        while let Some(number) = playback.advance() {
            let (scene, frame) = (playback.scene(), player.frames.len());
            for body in scene.bodies() {
                let shape = || Some((scene.model(body).ok()?, scene.pose(body).ok()?));
                let Some(((model, pose), name)) = shape().zip(playback.name(body)) else {
                    continue;
                };
                if body.index() == player.tracks.len() {
                    // The shapes of one body join one after another.
                    if player.bodies.last().is_none_or(|last| last != name) {
                        player.bodies.push(name.into());
                    }
                    player.add_track(model, (player.bodies.len() - 1) % COLOURS);
                }
                player.tracks[body.index()].move_to(pose, frame);
            }
            let nearest = nearest_pair(scene, &|body| player.tracks[body.index()].owner);
            player.end_frame(format!("Frame {number}"), nearest)?;
        }
        Ok(player)
    }

    /// Makes one frame, of a scene as it stands.
    pub fn of_still(scene: &Scene, name: &dyn Fn(BodyId) -> String) -> Self {
        let (mut player, bodies) = (Self::default(), scene.bodies().collect::<Vec<_>>());
        for (number, &body) in bodies.iter().enumerate() {
            let (Ok(model), Ok(pose)) = (scene.model(body), scene.pose(body)) else { continue };
            player.bodies.push(name(body));
            player.add_still(model, number % COLOURS, pose);
        }
        let owner = |body: BodyId| bodies.partition_point(|other| other.index() < body.index());
        let frames = vec![("Now".into(), nearest_pair(scene, &owner))];
        Self { title: "scene".into(), frames, ..player }
    }

    /// Gives the last body a shape that never moves.
    pub(super) fn add_still(&mut self, model: &Arc<Model>, colour: usize, pose: Pose) {
        self.add_track(model, colour);
        self.tracks.last_mut().into_iter().for_each(|track| track.move_to(pose, 0));
    }

    /// Gives the last body another shape, which appears in the frame that is being made.
    fn add_track(&mut self, model: &Arc<Model>, colour: usize) {
        let (owner, first) = (self.bodies.len() - 1, self.frames.len());
        self.tracks.push(Track { model: model.clone(), owner, colour, first, poses: Vec::new() });
    }

    fn end_frame(&mut self, label: String, nearest: Option<Nearest>) -> Result<(), Unplayable> {
        self.frames.push((label, nearest));
        let poses: usize = self.tracks.iter().map(|track| track.poses.len()).sum();
        if poses > MOST_POSES {
            Err(Unplayable::TooLong)
        } else {
            Self::check_length(self.frames.len())
        }
    }

    /// Writes the page. `up` is an axis such as `z` or `-y`.
    pub fn page(&self, up: &str) -> Result<String, Unplayable> {
        // Shapes that have one model share the geometry of the first of them.
        let (mut firsts, tracks) = (HashMap::new(), self.tracks.iter().zip(0..));
        let twin =
            |(track, at): (&Track, usize)| *firsts.entry(Arc::as_ptr(&track.model)).or_insert(at);
        let twins: Vec<usize> = tracks.map(twin).collect();
        let surface = |at: usize| {
            let model = &self.tracks[at].model;
            let mesh = model.faceted(Self::SEGMENTS).unwrap_or_else(|_| model.mesh().clone());
            (at, Surface::with_default_tolerance(&mesh))
        };
        let surfaces: HashMap<usize, Surface> = firsts.into_values().map(surface).collect();
        let viewer =
            Viewer::new(surfaces.values().map(|surface| (String::new(), surface)).collect());
        let ball = |mesh: &Mesh| (mesh.bounds().centre(), radius(mesh));
        let balls: HashMap<_, _> = surfaces.iter().map(|(&at, it)| (at, ball(it.mesh()))).collect();
        let swept = self.tracks.iter().zip(&twins).flat_map(|(track, twin)| {
            let (centre, radius) = balls[twin];
            track.poses.iter().map(move |pose| (pose * centre, radius))
        });
        let swept = Some(Vec::from_iter(swept)).filter(|all| !all.is_empty());
        let (centre, reach) = ball_around(&swept.ok_or(Unplayable::Empty)?);
        let shown = |p: &Point| <[f64; 3]>::from((p - centre) / viewer.unit);

        let (mut bodies, mut layers) = (Vec::new(), Vec::new());
        for (at, (track, &twin)) in self.tracks.iter().zip(&twins).enumerate() {
            let (name, surface) = (&self.bodies[track.owner], &surfaces[&twin]);
            let (mut body, mut layer) = (json!({ "name": name }), json!({}));
            if at == twin {
                let whole = Decomposition::from_dense_labels(vec![0; surface.mesh().face_count()]);
                (body, layer) =
                    (viewer.body(name, surface), patch_layer("shape", surface.mesh(), &whole));
            }
            let numbers = track.poses.iter().flat_map(|pose| {
                let rotation = Rigid::new(pose).rotation.data.0;
                rotation.into_iter().chain([shown(&(pose * balls[&twin].0))]).flatten()
            });
            let places = packed(numbers.map(|x| (x as f32).to_bits()));
            body["track"] = json!({ "twin": twin, "owner": track.owner, "first": track.first, "places": places });
            layer["colours"] = BASE64_STANDARD.encode([track.colour as u8]).into();
            bodies.push(body);
            layers.push([layer]);
        }
        let frame = |(label, nearest): &(String, Option<Nearest>)| {
            let points: Vec<[f64; 3]> =
                nearest.iter().flat_map(|(_, points, _)| points).map(shown).collect();
            json!({ "label": label, "pair": nearest.map(|it| it.0), "points": points, "distance": nearest.map(|it| it.2) })
        };
        let upright = Bounds { min: Point::origin(), max: Point::new(1.0, 1.0, 0.0) };
        let data = json!({
            "unit": viewer.unit, "centre": [0, 0, 0], "radius": reach / viewer.unit, "up": up, "palette": PALETTE,
            "view": upright.viewpoint().to_homogeneous().as_slice(), "owners": self.bodies, "bodies": bodies,
            "framesPerRow": self.frames_per_row, "firstOverlap": self.first_overlap,
            "panels": [{ "name": self.title, "layers": layers }], "frames": self.frames.iter().map(frame).collect::<Vec<_>>(),
        });
        Ok(page_of(self.title.clone(), &data))
    }
}

/// A plane is tested but not drawn, since a robot would be a speck beside it.
fn shapes_shown(link: &Link) -> impl Iterator<Item = &LinkShape> {
    link.shapes.iter().filter(|shape| shape.source != PLANE)
}

fn nearest_pair(scene: &Scene, owner: &dyn Fn(BodyId) -> usize) -> Option<Nearest> {
    let all = scene.nearest_bodies().into_iter();
    let (pair, near) = all.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))?;
    Some((pair.map(owner), [near.point_a, near.point_b], near.distance))
}

/// A frame between two rows is our own sample, and must not read as a row of the user's table.
fn row_label(frame: usize, frames_per_row: usize) -> String {
    let (row, past) = (frame / frames_per_row, frame % frames_per_row);
    if past == 0 {
        return format!("Row {row}");
    }
    let percent = 100.0 * past as f64 / frames_per_row as f64;
    format!("Between rows {row} and {}, at {percent:.1}%", row + 1)
}
