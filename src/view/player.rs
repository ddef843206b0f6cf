//! The viewer's page for many moving bodies: a robot's links, or a scene.

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::viewer::{Viewer, packed, page_of, patch_layer, radius};
use crate::geom::{BadPose, Bounds, Point, Pose, Rigid, Vector};
use crate::io::exports::PALETTE;
use crate::model::Model;
use crate::patches::{Decomposition, Surface};
use crate::query::QueryOptions;
use crate::robot::{BadJoints, LinkRole, Robot, RobotQuery};
use crate::scene::{BodyId, Playback, Scene};

/// More frames, or more poses of shapes in all, would make a page too large to open.
const MOST_FRAMES: usize = 100_000;
const MOST_PLACES: usize = 2_000_000;
/// A short table gets frames between its rows, up to about this many, so that it plays as a motion.
const SMOOTH_FRAMES: usize = 200;
/// Places in the palette: those for bodies that move, and the grey for obstacles.
const COLOURS: usize = 7;
const GREY: usize = 7;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unplayable {
    #[error("a page holds at most {MOST_FRAMES} frames, and {MOST_PLACES} poses of shapes in all")]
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

/// One shape of a body.
struct Actor {
    model: Arc<Model>,
    owner: usize,
    colour: usize,
    /// The frame in which it appears.
    first: usize,
    /// From that frame on. It stays at the last.
    poses: Vec<Pose>,
}

impl Actor {
    fn move_to(&mut self, pose: Pose, frame: usize) {
        let last = self.poses.last().copied();
        if last != Some(pose) {
            self.poses.resize(frame - self.first, last.unwrap_or(pose));
            self.poses.push(pose);
        }
    }
}

struct Moment {
    label: String,
    /// The closest two bodies, with their points and their distance.
    nearest: Option<([usize; 2], [Point; 2], f64)>,
}

#[derive(Default)]
pub(crate) struct Player {
    title: String,
    owners: Vec<String>,
    actors: Vec<Actor>,
    moments: Vec<Moment>,
}

impl Player {
    /// The sides of a round primitive.
    pub const SEGMENTS: usize = 32;

    pub fn check_length(frames: usize) -> Result<(), Unplayable> {
        match frames {
            0 => Err(Unplayable::NoFrames),
            1..=MOST_FRAMES => Ok(()),
            _ => Err(Unplayable::TooLong),
        }
    }

    /// `rows` has joint values, and at least one set.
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

        let mut player = Self { title: robot.name().into(), ..Self::default() };
        let shapes = || {
            robot
                .links()
                .iter()
                .enumerate()
                .flat_map(|(at, link)| link.shapes.iter().map(move |shape| (at, shape)))
        };
        player.owners.extend(robot.links().iter().map(|link| link.name.clone()));
        player.actors.extend(shapes().map(|(owner, shape)| {
            let colour = if robot.links()[owner].role == LinkRole::Obstacle {
                GREY
            } else {
                owner % COLOURS
            };
            Actor { model: shape.model.clone(), owner, colour, first: 0, poses: Vec::new() }
        }));
        for (frame, nearest) in nearest.into_iter().enumerate() {
            let poses = robot.link_poses(&values(frame)?)?;
            for (actor, (link, shape)) in player.actors.iter_mut().zip(shapes()) {
                actor.move_to(poses[link] * shape.pose, frame);
            }
            let label =
                format!("Row {:.*}", if steps > 1 { 2 } else { 0 }, frame as f64 / steps as f64);
            player.end_frame(Moment {
                label,
                nearest: nearest?.map(|it| (it.links, it.points, it.distance)),
            })?;
        }
        Ok(player)
    }

    pub fn of_scene(title: String, mut playback: Playback) -> Result<Self, Unplayable> {
        let mut player = Self { title, ..Self::default() };
        while let Some(number) = playback.advance() {
            let (scene, frame) = (playback.scene(), player.moments.len());
            for body in scene.bodies() {
                let (Ok(model), Ok(pose), Some(name)) =
                    (scene.model(body), scene.pose(body), playback.name(body))
                else {
                    continue;
                };
                if body.index() == player.actors.len() {
                    // The shapes of one body join one after another.
                    if player.owners.last().is_none_or(|last| last != name) {
                        player.owners.push(name.into());
                    }
                    let (model, owner) = (model.clone(), player.owners.len() - 1);
                    player.actors.push(Actor {
                        model,
                        owner,
                        colour: owner % COLOURS,
                        first: frame,
                        poses: Vec::new(),
                    });
                }
                player.actors[body.index()].move_to(pose, frame);
            }
            let nearest = nearest_pair(scene, |body| player.actors[body.index()].owner);
            player.end_frame(Moment { label: format!("Frame {number}"), nearest })?;
        }
        Ok(player)
    }

    /// One frame, of a scene as it stands.
    pub fn of_still(scene: &Scene, name: impl Fn(BodyId) -> String) -> Self {
        let (mut player, bodies) = (Self::default(), scene.bodies().collect::<Vec<_>>());
        for (owner, &body) in bodies.iter().enumerate() {
            let (Ok(model), Ok(pose)) = (scene.model(body), scene.pose(body)) else { continue };
            let (model, colour) = (model.clone(), owner % COLOURS);
            player.owners.push(name(body));
            player.actors.push(Actor { model, owner, colour, first: 0, poses: vec![pose] });
        }
        let owner = |body: BodyId| bodies.partition_point(|other| other.index() < body.index());
        let moment = Moment { label: "Now".into(), nearest: nearest_pair(scene, owner) };
        Self { title: "scene".into(), moments: vec![moment], ..player }
    }

    fn end_frame(&mut self, moment: Moment) -> Result<(), Unplayable> {
        self.moments.push(moment);
        let places: usize = self.actors.iter().map(|actor| actor.poses.len()).sum();
        if places > MOST_PLACES || self.moments.len() > MOST_FRAMES {
            Err(Unplayable::TooLong)
        } else {
            Ok(())
        }
    }

    /// `up` is an axis such as `z` or `-y`.
    pub fn page(&self, up: &str) -> Result<String, Unplayable> {
        // Actors of one model share the geometry of the first of them.
        let mut firsts = HashMap::new();
        let twins = self
            .actors
            .iter()
            .enumerate()
            .map(|(at, actor)| *firsts.entry(Arc::as_ptr(&actor.model)).or_insert(at));
        let twins: Vec<usize> = twins.collect();
        let surface = |at: usize| {
            let model = &self.actors[at].model;
            let mesh = model.faceted(Self::SEGMENTS).unwrap_or_else(|_| model.mesh().clone());
            (at, Surface::with_default_tolerance(&mesh))
        };
        let surfaces: HashMap<usize, Surface> = firsts.into_values().map(surface).collect();
        let viewer =
            Viewer::new(surfaces.values().map(|surface| (String::new(), surface)).collect());
        let balls: HashMap<usize, (Point, f64)> = surfaces
            .iter()
            .map(|(&at, it)| (at, (it.mesh().bounds().centre(), radius(it.mesh()))))
            .collect();
        let (centre, reach) = self.extent(|at| balls[&twins[at]]).ok_or(Unplayable::Empty)?;
        let shown = |p: &Point| <[f64; 3]>::from((p - centre) / viewer.unit);

        let (mut bodies, mut layers) = (Vec::new(), Vec::new());
        for (at, (actor, &twin)) in self.actors.iter().zip(&twins).enumerate() {
            let (name, surface) = (&self.owners[actor.owner], &surfaces[&twin]);
            let (mut body, mut layer) = (json!({ "name": name }), json!({}));
            if at == twin {
                let whole = Decomposition::from_dense_labels(vec![0; surface.mesh().face_count()]);
                (body, layer) =
                    (viewer.body(name, surface), patch_layer("shape", surface.mesh(), &whole));
            }
            let numbers = actor.poses.iter().flat_map(|pose| {
                let rotation = Rigid::new(pose).rotation.data.0;
                rotation.into_iter().chain([shown(&(pose * balls[&twin].0))]).flatten()
            });
            let places = packed(numbers.map(|x| (x as f32).to_bits()));
            body["track"] = json!({ "twin": twin, "owner": actor.owner, "first": actor.first, "places": places });
            layer["colours"] = BASE64_STANDARD.encode([actor.colour as u8]).into();
            bodies.push(body);
            layers.push([layer]);
        }
        let frame = |Moment { label, nearest }: &Moment| -> Value {
            let points: Vec<[f64; 3]> =
                nearest.iter().flat_map(|(_, points, _)| points).map(shown).collect();
            json!({ "label": label, "pair": nearest.map(|it| it.0), "points": points, "distance": nearest.map(|it| it.2) })
        };
        let upright = Bounds { min: Point::origin(), max: Point::new(1.0, 1.0, 0.0) };
        let data = json!({
            "unit": viewer.unit, "centre": [0, 0, 0], "radius": reach / viewer.unit, "up": up, "palette": PALETTE,
            "view": upright.viewpoint().to_homogeneous().as_slice(), "owners": self.owners, "bodies": bodies,
            "panels": [{ "name": self.title, "layers": layers }], "frames": self.moments.iter().map(frame).collect::<Vec<_>>(),
        });
        Ok(page_of(self.title.clone(), &data))
    }

    /// A ball that holds the whole motion, given one around each actor's shape.
    fn extent(&self, ball_of: impl Fn(usize) -> (Point, f64)) -> Option<(Point, f64)> {
        let balls = || {
            self.actors.iter().enumerate().flat_map(|(at, actor)| {
                let (centre, radius) = ball_of(at);
                actor.poses.iter().map(move |pose| (pose * centre, radius))
            })
        };
        let corners = balls()
            .flat_map(|(centre, radius)| [-radius, radius].map(|r| centre + Vector::repeat(r)));
        let middle = balls().next().map(|_| Bounds::around(corners).centre())?;
        Some((
            middle,
            balls().map(|(centre, radius)| (centre - middle).norm() + radius).fold(1e-30, f64::max),
        ))
    }
}

/// For a [`Moment`].
fn nearest_pair(
    scene: &Scene,
    owner: impl Fn(BodyId) -> usize,
) -> Option<([usize; 2], [Point; 2], f64)> {
    let all = scene.nearest_bodies().into_iter();
    let (pair, near) = all.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))?;
    Some((pair.map(owner), [near.point_a, near.point_b], near.distance))
}
