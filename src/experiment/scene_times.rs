//! Experiments that time queries on a scene of moving copies of a model.

use std::hint::black_box;
use std::sync::Arc;

use super::clock::{on_one_thread, thread_timed};
use super::job::{Inputs, Job, Round};
use super::keys::{BadKey, Keys};
use super::models::NamedMesh;
use super::moving_boxes::{BoxLayout, FRAMES, MovingBox};
use crate::geom::{Point, Pose, Vector};
use crate::io::tables::records::{Row, row};
use crate::model::Model;
use crate::random::Random;
use crate::scene::{ItemId, Scene};
use nalgebra::UnitQuaternion;

/// The name of the only contender.
pub(super) const SCENE: &str = "scene";

/// A query on all the bodies of a frame. It takes the distance that counts as near.
type SceneQuery = fn(&mut Scene, &[(ItemId, Pose)], f64);

const SCENE_QUERIES: [(SceneQuery, &str); 4] = [
    (|scene, _, _| _ = black_box(scene.intersecting_pairs()), "intersecting"),
    (|scene, _, within| _ = black_box(scene.pairs_within(within)), "within"),
    (
        |scene, bodies, _| {
            bodies.iter().for_each(|&(body, _)| _ = black_box(scene.nearest_body(body)))
        },
        "nearest",
    ),
    (
        |scene, bodies, _| {
            let ray = |pose: &Pose| {
                scene.cast_ray(&(pose * Point::new(0.0, 0.0, 1.0)), &(pose * Vector::x()))
            };
            bodies.iter().for_each(|(_, pose)| _ = black_box(ray(pose)))
        },
        "ray",
    ),
];

pub(super) struct SceneSettings {
    queries: Vec<(SceneQuery, &'static str)>,
    body_counts: Vec<usize>,
    layouts: Vec<BoxLayout>,
    repeats: usize,
    /// The distance that counts as near, as a share of the model's diagonal.
    within: f64,
}

impl SceneSettings {
    pub fn of(keys: &Keys) -> Result<Self, BadKey> {
        Ok(Self {
            queries: keys.queries("scene_queries", &SCENE_QUERIES)?,
            body_counts: keys.list("boxes"),
            layouts: keys.parsed("layouts")?,
            repeats: keys.get("repeats"),
            within: keys.get("within"),
        })
    }

    pub fn jobs<'a>(&'a self, inputs: &'a Inputs, round: &Round) -> Vec<Job<'a>> {
        let mut jobs = Vec::new();
        for NamedMesh { name, mesh } in &inputs.models {
            for &count in &self.body_counts {
                jobs.extend(round.job_per_trial(move |trial, seed| {
                    let model = Arc::new(Model::new(mesh));
                    Ok(on_one_thread(|| self.run(name, &model, count, trial, seed)))
                }));
            }
        }
        jobs
    }

    /// Each frame moves every body and queries all of them. The motions of moving boxes are scaled
    /// to the model's size.
    fn run(
        &self,
        name: &str,
        model: &Arc<Model>,
        count: usize,
        trial: usize,
        seed: u64,
    ) -> Vec<Row> {
        let (mut rows, mut random) = (Vec::new(), Random::new(seed));
        let (size, middle) = (model.mesh().diagonal(), model.mesh().bounds().centre());
        for &layout in &self.layouts {
            let motions: Vec<_> = MovingBox::scatter(count, layout, &mut random)
                .into_iter()
                .map(|motion| (motion, random.rotation()))
                .collect();
            let poses = |frame| -> Vec<(ItemId, Pose)> {
                let place = |(motion, turn): &(MovingBox, UnitQuaternion<f64>)| {
                    Pose::from_parts(
                        (motion.centre(frame) * size / 2.0 - turn * middle).into(),
                        *turn,
                    )
                };
                (0..).map(ItemId::new).zip(motions.iter().map(place)).collect()
            };
            for (ask, query) in &self.queries {
                let mut scene = Scene::default();
                let ((), building) = thread_timed(|| {
                    poses(0).into_iter().for_each(|(_, pose)| _ = scene.add(model.clone(), pose))
                });
                for repeat in 0..self.repeats {
                    let frames: Vec<_> =
                        (1..=FRAMES).map(|frame| poses(repeat * FRAMES + frame)).collect();
                    let ((), seconds) = thread_timed(|| {
                        for bodies in &frames {
                            let _ = scene.set_poses(bodies);
                            ask(&mut scene, bodies, self.within * size);
                        }
                    });
                    rows.push(row! {
                        model: format!("{count} of {name}"),
                        triangles: model.mesh().face_count(),
                        boxes: count,
                        variant: SCENE,
                        workload: layout.name(),
                        query: *query,
                        repeat: repeat,
                        mean_us: 1e6 * seconds / FRAMES as f64,
                        build_ms: 1e3 * building,
                        trial: trial,
                    });
                }
            }
        }
        rows
    }
}
