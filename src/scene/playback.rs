//! Named bodies that join a scene and move in it, frame by frame.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::{BodyId, PairFit, Scene, SceneError};
use crate::geom::{Point, Pose};
use crate::mesh::Instance;
use crate::model::Model;
use crate::query::{DepthOptions, FirstContact, MotionHit, MotionOptions, Proximity};
use crate::suggest;

/// A name that is neither a body's nor a group's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the scene has no body or group '{name}'.{hint}")]
pub struct UnknownBody {
    name: String,
    hint: String,
}

/// Something in a scene file that was passed over, and changes no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneWarning {
    /// A column of numbers that do not place a body, such as its mass, is not read.
    #[error("the column {0:?} is not read; a pose is tx,ty,tz,qx,qy,qz,qw and a size is scale")]
    UnreadColumn(String),
}

#[derive(Clone, Debug)]
pub(crate) struct NamedBody {
    pub name: String,
    /// The name of the body's group, or empty if it is in none.
    pub group: String,
    /// The body's shapes, of which there is at least one.
    pub shapes: Vec<Arc<Model>>,
}

/// Where a body goes.
#[derive(Clone, Debug)]
pub(crate) enum Placement {
    /// The pose of the body's first shape. The others keep their places relative to that one.
    Whole(Pose),
    /// A pose for each shape. A body of several shapes is first placed this way.
    Shapes(Vec<Pose>),
}

/// The bodies that move in one frame. Their shapes' poses stay in range.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub number: f64,
    pub moves: Vec<(usize, Placement)>,
}

/// A body by its place in the file, or a group.
#[derive(Clone, Copy, Debug)]
enum BodyOrGroup {
    Body(usize),
    Group(u32),
}

#[derive(Clone, Debug, Default)]
struct BodyState {
    /// The id of each shape, once the body has joined the scene.
    ids: Vec<BodyId>,
    /// The poses of the shapes after the first, in the first shape's frame.
    offsets: Vec<Pose>,
    /// What the body is to ignore when it joins.
    ignored: Vec<BodyOrGroup>,
}

/// A scene file, played a frame at a time. A body joins the scene in its first frame, and stays
/// where it is until a later one moves it.
///
/// A body may have several shapes, which are never tested against each other. Each pair of bodies
/// gets one answer, from its closest two shapes.
#[derive(Clone, Debug)]
pub struct Playback {
    scene: Scene,
    bodies: Vec<NamedBody>,
    frames: std::vec::IntoIter<Frame>,
    /// The state of each of `bodies`.
    states: Vec<BodyState>,
    /// The place in `bodies` of each body of the scene.
    numbers: Vec<usize>,
    numbers_by_name: HashMap<String, usize>,
    groups: HashMap<String, u32>,
    warnings: Vec<SceneWarning>,
    /// The shapes that the last frame moved, each with its pose before and the point that it turns about.
    starts: Vec<(BodyId, Pose, Point)>,
    /// How many shapes there were before the last frame.
    earlier_shapes: usize,
}

impl Playback {
    pub(crate) fn new(
        scene: Scene,
        bodies: Vec<NamedBody>,
        frames: Vec<Frame>,
        warnings: Vec<SceneWarning>,
    ) -> Self {
        let groups = bodies.iter().map(|body| body.group.clone()).zip(0..);
        Self {
            groups: groups.filter(|(name, _)| !name.is_empty()).collect(),
            numbers_by_name: bodies.iter().map(|body| body.name.clone()).zip(0..).collect(),
            states: vec![BodyState::default(); bodies.len()],
            numbers: Vec::new(),
            starts: Vec::new(),
            earlier_shapes: 0,
            frames: frames.into_iter(),
            scene,
            bodies,
            warnings,
        }
    }

    /// A playback of one frame, in which each of `parts` joins an empty `scene` where it lies.
    pub fn of_parts(scene: Scene, parts: Vec<(String, Model)>) -> Self {
        let body =
            |(name, model)| NamedBody { name, group: String::new(), shapes: vec![Arc::new(model)] };
        Self::of_placed(
            scene,
            parts.into_iter().map(|part| (body(part), Pose::identity())).collect(),
        )
    }

    /// The same for the `instances` of an assembly. `build` makes the model of each shape, on all cores. All the parts
    /// that the file calls `bolt` are the group `bolt*`.
    pub fn of_instances<E: Send>(
        scene: Scene,
        instances: &[Instance],
        build: impl Fn(&Instance) -> Result<Model, E> + Sync,
    ) -> Result<Self, E> {
        let mut shapes = HashSet::new();
        let firsts = Vec::from_iter(instances.iter().filter(|it| shapes.insert(it.shape)));
        let built: Vec<_> =
            firsts.into_par_iter().map(|it| Ok((it.shape, Arc::new(build(it)?)))).collect();
        let models: HashMap<_, _> = built.into_iter().collect::<Result<_, E>>()?;
        let body = |it: &Instance| NamedBody {
            name: it.name.clone(),
            group: format!("{}*", it.given_name),
            shapes: vec![models[&it.shape].clone()],
        };
        Ok(Self::of_placed(scene, instances.iter().map(|it| (body(it), it.pose)).collect()))
    }

    fn of_placed(scene: Scene, parts: Vec<(NamedBody, Pose)>) -> Self {
        let moves = parts.iter().map(|part| Placement::Whole(part.1)).enumerate().collect();
        Self::new(
            scene,
            parts.into_iter().map(|part| part.0).collect(),
            vec![Frame { number: 0.0, moves }],
            Vec::new(),
        )
    }

    /// What was passed over in the file. Each mesh has [warnings](crate::Mesh::warnings) of its own.
    pub fn warnings(&self) -> &[SceneWarning] {
        &self.warnings
    }

    /// Leaves out the pairs between two bodies or groups, which may be the same group.
    pub fn ignore(&mut self, a: &str, b: &str) -> Result<(), UnknownBody> {
        if let (Some(&a), Some(&b)) = (self.groups.get(a), self.groups.get(b)) {
            self.scene.ignore_groups(a, b);
            return Ok(());
        }
        let (ones, others) = (self.named(a)?, self.named(b)?);
        for one in ones {
            others.iter().for_each(|&other| self.separate(one, other));
        }
        Ok(())
    }

    /// Leaves out the pairs between one body and the body of this `name`, or else the group.
    pub(crate) fn ignore_for(&mut self, body: usize, name: &str) -> Result<(), UnknownBody> {
        self.separate(BodyOrGroup::Body(body), self.named(name)?[0]);
        Ok(())
    }

    /// Plays the next frame and returns its number, or None after the last frame.
    pub fn advance(&mut self) -> Option<f64> {
        let (frame, mut moves) = (self.frames.next()?, Vec::new());
        self.starts.clear();
        self.earlier_shapes = self.numbers.len();
        for (number, placement) in frame.moves {
            let state = &mut self.states[number];
            // The shapes of a body that moves as a whole all turn about the first one's origin.
            let offsets =
                if matches!(placement, Placement::Whole(_)) { &state.offsets[..] } else { &[] };
            for (shape, &id) in state.ids.iter().enumerate() {
                let offset = shape.checked_sub(1).and_then(|k| offsets.get(k)).copied();
                let pivot = offset.unwrap_or_default().inverse_transform_point(&Point::origin());
                self.starts.push((id, self.scene.pose(id).expect(CHECKED), pivot));
            }
            let poses = match placement {
                Placement::Whole(first) => {
                    let others = state.offsets.iter().map(|offset| first * offset);
                    std::iter::once(first).chain(others).collect()
                }
                Placement::Shapes(poses) => {
                    state.offsets = poses[1..].iter().map(|pose| poses[0].inv_mul(pose)).collect();
                    poses
                }
            };
            match state.ids.is_empty() {
                true => self.join(number, &poses).expect(CHECKED),
                false => moves.extend(state.ids.iter().copied().zip(poses)),
            }
        }
        self.scene.set_poses(&moves).expect(CHECKED);
        Some(frame.number)
    }

    /// The scene as the last frame left it. It has a body for each shape.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The name of one of the scene's bodies. The shapes of one body share it.
    pub fn name(&self, body: BodyId) -> Option<&str> {
        self.numbers.get(body.index()).map(|&number| self.bodies[number].name.as_str())
    }

    /// The names of the bodies that share a point.
    pub fn intersecting_pairs(&mut self) -> Vec<[&str; 2]> {
        let mut pairs = self.scene.intersecting_pairs();
        pairs.sort_by_key(|&pair| self.first_shapes(pair));
        pairs.dedup_by_key(|pair| self.first_shapes(*pair));
        pairs.into_iter().map(|pair| self.names(pair)).collect()
    }

    /// The names of the bodies at most `distance` apart, with their closest points.
    pub fn pairs_within(&mut self, distance: f64) -> Vec<([&str; 2], Proximity)> {
        let mut pairs = self.scene.pairs_within(distance);
        pairs.sort_by(|(a, near_a), (b, near_b)| {
            let by_bodies = self.first_shapes(*a).cmp(&self.first_shapes(*b));
            by_bodies.then(near_a.distance.total_cmp(&near_b.distance))
        });
        pairs.dedup_by_key(|(pair, _)| self.first_shapes(*pair));
        pairs.into_iter().map(|(pair, near)| (self.names(pair), near)).collect()
    }

    /// The names of the bodies that meet on the way from the frame before to this one, with their
    /// first contacts. A body that has just joined is there only at time 1.
    pub fn first_contacts(&self, options: &MotionOptions) -> Vec<([&str; 2], FirstContact)> {
        let motion = |&(id, start, pivot): &(BodyId, Pose, Point)| {
            let body = self.scene.body(id).expect(CHECKED);
            (id, body.model.moving(start, body.pose).about(pivot))
        };
        let motions = self.starts.iter().map(motion).collect();
        let mut pairs = self.scene.sweep(motions, options, |query, pair, [a, b]| {
            if pair.iter().all(|shape| shape.index() < self.earlier_shapes) {
                return query.first_contact_with(a, b, options);
            }
            let [a, b] = pair.map(|shape| self.scene.posed(shape).expect(CHECKED));
            match query.first_contact_with(a, b, options) {
                FirstContact::Clear => FirstContact::Clear,
                FirstContact::Hit(hit) => FirstContact::Hit(MotionHit { time: 1.0, ..hit }),
                FirstContact::Undecided { .. } => FirstContact::Undecided { safe_until: 1.0 },
            }
        });
        // Times are not negative, so their bits sort as they do.
        pairs.sort_by_key(|(pair, found)| {
            (self.first_shapes(*pair), found.time().map(f64::to_bits))
        });
        pairs.dedup_by_key(|(pair, _)| self.first_shapes(*pair));
        pairs.into_iter().map(|(pair, found)| (self.names(pair), found)).collect()
    }

    /// [`Scene::fits`], by name. The move frees all the shapes of a body, and the volume counts
    /// their overlaps once.
    pub fn fits(&self, within: Option<f64>, options: &DepthOptions) -> Vec<([&str; 2], PairFit)> {
        self.ranked_fits(within, options, &|_, _| ()).collect()
    }

    /// Ranks the pairs as [`fits`](Self::fits) does, and tells `progress` how many of how many are ranked. The moves that
    /// free them take longest, and are found as the answers are asked for.
    pub fn ranked_fits(
        &self,
        within: Option<f64>,
        options: &DepthOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> impl ExactSizeIterator<Item = ([&str; 2], PairFit)> + use<'_> {
        let shapes_of = |shape: BodyId| self.states[self.numbers[shape.index()]].ids.clone();
        self.scene
            .ranked_fits(within, options, shapes_of, progress)
            .map(|(pair, fit)| (self.names(pair), fit))
    }

    /// Each body with the nearest other that it is tested against.
    pub fn nearest_bodies(&self) -> Vec<([&str; 2], Proximity)> {
        let nearest = self.scene.nearest_bodies().into_iter();
        nearest.map(|(pair, near)| (self.names(pair), near)).collect()
    }

    fn names(&self, pair: [BodyId; 2]) -> [&str; 2] {
        pair.map(|body| self.name(body).unwrap_or_default())
    }

    /// The first shape of each body. The shapes of a body join one after another, so these are in
    /// the order of the pair.
    fn first_shapes(&self, pair: [BodyId; 2]) -> [BodyId; 2] {
        pair.map(|shape| self.states[self.numbers[shape.index()]].ids[0])
    }

    fn join(&mut self, number: usize, poses: &[Pose]) -> Result<(), SceneError> {
        let (body, ids) = (&self.bodies[number], &mut self.states[number].ids);
        for (model, &pose) in body.shapes.iter().zip(poses) {
            let id = self.scene.add_shape(model.clone(), pose, ids.first().copied())?;
            self.scene.set_group(id, self.groups.get(&body.group).copied())?;
            ids.push(id);
            self.numbers.push(number);
        }
        for other in std::mem::take(&mut self.states[number].ignored) {
            self.separate(BodyOrGroup::Body(number), other);
        }
        Ok(())
    }

    /// Leaves out the pairs between `a` and `b`. If a body has yet to join, the rule is kept until
    /// it does.
    fn separate(&mut self, a: BodyOrGroup, b: BodyOrGroup) {
        let (number, other) = match (a, b) {
            (BodyOrGroup::Group(a), BodyOrGroup::Group(b)) => {
                return self.scene.ignore_groups(a, b);
            }
            (BodyOrGroup::Body(number), other) | (other, BodyOrGroup::Body(number)) => {
                (number, other)
            }
        };
        let Some(&id) = self.states[number].ids.first() else {
            return self.states[number].ignored.push(other);
        };
        match other {
            BodyOrGroup::Group(group) => self.scene.filter.ignore_body_and_group(id, group),
            BodyOrGroup::Body(other) => match self.states[other].ids.first() {
                Some(&other) => self.scene.filter.ignore_pair(id, other),
                None => self.states[other].ignored.push(BodyOrGroup::Body(number)),
            },
        }
    }

    /// The body of this name and then the group of this name. It is an error if there is neither.
    fn named(&self, name: &str) -> Result<Vec<BodyOrGroup>, UnknownBody> {
        let body = self.numbers_by_name.get(name).copied().map(BodyOrGroup::Body);
        let group = self.groups.get(name).copied().map(BodyOrGroup::Group);
        if body.or(group).is_some() {
            return Ok(body.into_iter().chain(group).collect());
        }
        let known = self.bodies.iter().flat_map(|body| [body.name.as_str(), &body.group]);
        let hint = suggest::hint(name, known.filter(|name| !name.is_empty()));
        Err(UnknownBody { name: name.into(), hint })
    }
}

const CHECKED: &str = "the poses are in range, and no body is ever removed";
