//! Many posed bodies. An octree of their boxes finds the close pairs, and exact queries settle them.

mod filter;
mod fit;
mod interference;
mod motion;
mod neighbours;
mod orthtree;
mod playback;

use std::sync::Arc;

use rayon::prelude::*;

use filter::{Membership, PairFilter};
pub use fit::PairFit;
pub use interference::Interference;
use neighbours::{Neighbour, Neighbours};
pub use orthtree::{ItemId, Octree, Orthtree, Quadtree, TreeOptions};
pub(crate) use playback::{Frame, NamedBody, Placement};
pub use playback::{Playback, SceneWarning, UnknownBody};

use crate::geom::{BadPose, Bounds, Point, Pose, Vector, require};
use crate::model::{Model, Posed};
use crate::query::{
    Coherence, PointProximity, Proximity, Query, QueryOptions, SurfaceHit, unit_direction,
};

/// A body of a scene. Its [`index`](ItemId::index) counts up from 0, and a removed body's index is
/// used again. The id itself is never used again, so a stale one is refused.
pub type BodyId = ItemId;

/// Why a scene refused a change. The scene then stays as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The body was never added, or has been removed.
    #[error("the scene has no body {}", .0.0)]
    NoSuchBody(BodyId),
    /// A pose is NaN, infinite or out of range.
    #[error(transparent)]
    BadPose(#[from] BadPose),
}

type PairCaches = Vec<([BodyId; 2], Coherence)>;

#[derive(Clone, Debug)]
struct SceneBody {
    model: Arc<Model>,
    pose: Pose,
    membership: Membership,
}

impl SceneBody {
    fn posed(&self) -> Posed<'_> {
        self.model.at_unchecked(self.pose)
    }
}

/// Posed instances of shared models. Pairs come in ascending order, whatever the number of threads.
///
/// A bad pose is an error. A distance, a point or a ray with a NaN panics, as it does in a [`Query`].
///
/// ```
/// use std::sync::Arc;
/// use hullwright::{Mesh, Model, Pose, Scene};
///
/// let gear = Arc::new(Model::new(&Mesh::built_in("gear").unwrap()));
/// let mut scene = Scene::default();
/// let driver = scene.add(gear.clone(), Pose::identity())?;
/// let driven = scene.add(gear, Pose::translation(3.0, 0.0, 0.0))?;
/// assert!(scene.intersecting_pairs().is_empty());
/// scene.set_poses(&[(driven, Pose::translation(2.0, 0.0, 0.0))])?;
/// assert_eq!(scene.intersecting_pairs(), [[driver, driven]]);
/// # Ok::<(), hullwright::SceneError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// An entry for each index, with the id that its body has, or that its next body will have.
    bodies: Vec<(BodyId, Option<SceneBody>)>,
    tree: Octree,
    options: QueryOptions,
    filter: PairFilter,
    /// The cache of each pair that was close last time, in ascending order.
    caches: PairCaches,
}

impl Scene {
    /// An empty scene with the given options.
    pub fn with_options(queries: &QueryOptions, tree: &TreeOptions) -> Self {
        Self { options: *queries, tree: Octree::new(tree), ..Self::default() }
    }

    /// Adds a body that is in no group.
    pub fn add(&mut self, model: Arc<Model>, pose: Pose) -> Result<BodyId, SceneError> {
        self.add_shape(model, pose, None)
    }

    /// Adds a body, or one more shape of `owner`, which must be what was added last.
    fn add_shape(
        &mut self,
        model: Arc<Model>,
        pose: Pose,
        owner: Option<BodyId>,
    ) -> Result<BodyId, SceneError> {
        let item = self.tree.insert(model.try_at(pose)?.bounds());
        self.bodies.resize(self.bodies.len().max(item.index() + 1), (item, None));
        let (id, body) = &mut self.bodies[item.index()];
        let membership = Membership { group: None, owner: owner.unwrap_or(*id) };
        *body = Some(SceneBody { model, pose, membership });
        Ok(*id)
    }

    /// Removes a body, and forgets the ignored pairs that it was in.
    pub fn remove(&mut self, body: BodyId) -> Result<(), SceneError> {
        self.body(body)?;
        match body.1.checked_add(1) {
            Some(_) => _ = self.tree.remove(ItemId::new(body.0)),
            None => self.tree.retire(ItemId::new(body.0)),
        }
        self.bodies[body.index()] = (ItemId(body.0, body.1.saturating_add(1)), None);
        self.filter.forget(body);
        Ok(())
    }

    /// The scene's bodies, in ascending order.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + Clone {
        self.bodies.iter().filter(|(_, body)| body.is_some()).map(|&(id, _)| id)
    }

    /// A body's model.
    pub fn model(&self, body: BodyId) -> Result<&Arc<Model>, SceneError> {
        Ok(&self.body(body)?.model)
    }

    /// A body's model in its place, for any [`Query`].
    pub fn posed(&self, body: BodyId) -> Result<Posed<'_>, SceneError> {
        Ok(self.body(body)?.posed())
    }

    /// Where a body is.
    pub fn pose(&self, body: BodyId) -> Result<Pose, SceneError> {
        Ok(self.body(body)?.pose)
    }

    /// Moves any of the bodies. One call for a whole frame costs least.
    pub fn set_poses(&mut self, poses: &[(BodyId, Pose)]) -> Result<(), SceneError> {
        let moves = poses.iter().map(|(id, pose)| {
            Ok((ItemId::new(id.0), self.body(*id)?.model.try_at(*pose)?.bounds()))
        });
        self.tree.move_items(&moves.collect::<Result<Vec<_>, SceneError>>()?);
        for (id, pose) in poses {
            self.bodies[id.index()].1.iter_mut().for_each(|body| body.pose = *pose);
        }
        Ok(())
    }

    /// Puts a body in a group, for [`ignore_groups`](Self::ignore_groups), or in none.
    pub fn set_group(&mut self, body: BodyId, group: Option<u32>) -> Result<(), SceneError> {
        self.body(body)?;
        self.bodies[body.index()].1.iter_mut().for_each(|body| body.membership.group = group);
        Ok(())
    }

    /// Leaves one pair out of every answer, such as two links of a robot that share a joint.
    pub fn ignore_pair(&mut self, a: BodyId, b: BodyId) -> Result<(), SceneError> {
        self.filter.ignore_pair(self.body(a)?.membership.owner, self.body(b)?.membership.owner);
        Ok(())
    }

    /// Leaves out every pair with a body in each group. The two may be the same.
    pub fn ignore_groups(&mut self, a: u32, b: u32) {
        self.filter.ignore_groups(a, b);
    }

    /// Whether any pair of bodies is tested. If none is, an empty answer proves nothing.
    pub fn tests_any_pair(&self) -> bool {
        let bodies = self.bodies.iter().filter_map(|(_, body)| body.as_ref());
        let mut members: Vec<Membership> = bodies.map(|body| body.membership).collect();
        members.sort_unstable();
        members.dedup();
        members.iter().any(|&own| self.filter.tests_any(own, &members))
    }

    /// The pairs that share a point. It uses all cores, and remembers each close pair's faces,
    /// which speeds up the next frame.
    pub fn intersecting_pairs(&mut self) -> Vec<[BodyId; 2]> {
        let found;
        (self.caches, found) = self.ask_intersecting();
        found
    }

    /// The pairs at most `distance` apart, with their closest points. It uses all cores, and
    /// remembers each close pair's faces for the next frame.
    pub fn pairs_within(&mut self, distance: f64) -> Vec<([BodyId; 2], Proximity)> {
        let found;
        (self.caches, found) = self.ask_within(distance);
        found
    }

    /// [`intersecting_pairs`](Self::intersecting_pairs) for a shared scene. It remembers nothing.
    pub fn find_intersecting_pairs(&self) -> Vec<[BodyId; 2]> {
        self.ask_intersecting().1
    }

    /// [`pairs_within`](Self::pairs_within) for a shared scene. It remembers nothing.
    pub fn find_pairs_within(&self, distance: f64) -> Vec<([BodyId; 2], Proximity)> {
        self.ask_within(distance).1
    }

    /// The other body nearest to `body`, which is A in the answer. Ignored pairs do not count.
    pub fn nearest_body(&self, body: BodyId) -> Result<Option<(BodyId, Proximity)>, SceneError> {
        let own = self.posed(body)?;
        let bounds = own.bounds();
        let mut query = Query::with_options(&self.options);
        Ok(self.least(self.ranked(|other| Some(other.distance(&bounds))), |id, other| {
            let found = self.is_tested([body, id]).then(|| query.distance(own, other.posed()))?;
            Some((found.distance, found))
        }))
    }

    /// Each body that has a [`nearest_body`](Self::nearest_body), with that body. It uses all
    /// cores, and unlike single searches it loses no time on the bodies that are ignored.
    pub fn nearest_bodies(&self) -> Vec<([BodyId; 2], Proximity)> {
        let entry = |id: BodyId| {
            Some((self.tree.get(ItemId::new(id.0))?, (id, self.body(id).ok()?.membership)))
        };
        let bodies: Vec<_> = self.bodies().filter_map(entry).collect();
        let neighbours = Neighbours::new(&bodies);
        let nearest = |shapes: &[Neighbour]| {
            let mut query = Query::with_options(&self.options);
            let mut best: Option<([BodyId; 2], Proximity)> = None;
            for &(bounds, (id, membership)) in shapes {
                let (own, least) = (self.posed(id).ok()?, best.map(|(_, near)| near.distance));
                let is_nearer = |distance: f64| least.is_none_or(|least| distance < least);
                let ranked = neighbours.ranked(bounds, membership, &self.filter);
                let found = self.least(ranked.take_while(|&(_, at)| is_nearer(at)), |_, other| {
                    let found = query.distance(own, other.posed());
                    is_nearer(found.distance).then_some((found.distance, found))
                });
                best = found.map(|(other, near)| ([id, other], near)).or(best);
            }
            best
        };
        let owner = |(_, (_, membership)): &Neighbour| membership.owner;
        bodies.par_chunk_by(|a, b| owner(a) == owner(b)).filter_map(nearest).collect()
    }

    /// The body nearest to `point`.
    pub fn nearest_to_point(&self, point: &Point) -> Option<(BodyId, PointProximity)> {
        require::in_range("a point", &point.coords);
        let (place, mut query) =
            (Bounds::point((*point).into()).ok()?, Query::with_options(&self.options));
        self.least(self.ranked(|bounds| Some(bounds.distance(&place))), |_, body| {
            let found = query.point_distance(body.posed(), point);
            Some((found.distance, found))
        })
    }

    /// The first body along a ray, and the point on it. A ray that starts inside a body may hit
    /// that body.
    pub fn cast_ray(&self, origin: &Point, direction: &Vector) -> Option<(BodyId, SurfaceHit)> {
        require::ray(&origin.coords, direction);
        let direction = unit_direction(origin, direction)?;
        self.least(self.ranked(|bounds| bounds.ray_entry(origin, &direction)), |_, body| {
            body.posed().first_hit(origin, &direction).map(|hit| (hit.distance, hit))
        })
    }

    fn body(&self, id: BodyId) -> Result<&SceneBody, SceneError> {
        let place = self.bodies.get(id.index()).filter(|(current, _)| *current == id);
        place.and_then(|(_, body)| body.as_ref()).ok_or(SceneError::NoSuchBody(id))
    }

    /// The body that an item of the tree stands for.
    fn id_of(&self, item: ItemId) -> BodyId {
        self.bodies[item.index()].0
    }

    fn is_tested(&self, [a, b]: [BodyId; 2]) -> bool {
        let [a, b] = [a, b].map(|id| self.body(id).map(|body| body.membership));
        matches!((a, b), (Ok(a), Ok(b)) if self.filter.tests(a, b))
    }

    fn ranked(
        &self,
        bound: impl Fn(&Bounds) -> Option<f64>,
    ) -> impl Iterator<Item = (BodyId, f64)> {
        self.tree.ranked(bound).map(|(item, bound)| (self.id_of(item), bound))
    }

    /// The body with the least `measure`. No body's measure may be below the bound that it is
    /// `ranked` by.
    fn least<T>(
        &self,
        ranked: impl Iterator<Item = (BodyId, f64)>,
        mut measure: impl FnMut(BodyId, &SceneBody) -> Option<(f64, T)>,
    ) -> Option<(BodyId, T)> {
        let (mut least, mut best) = (f64::INFINITY, None);
        for (id, bound) in ranked {
            if bound >= least {
                break;
            }
            if let Some((value, answer)) =
                measure(id, self.body(id).ok()?).filter(|(value, _)| *value < least)
            {
                (least, best) = (value, Some((id, answer)));
            }
        }
        best
    }

    fn ask_intersecting(&self) -> (PairCaches, Vec<[BodyId; 2]>) {
        self.ask_close_pairs(0.0, |query, pair, a, b| query.intersects(a, b).then_some(pair))
    }

    fn ask_within(&self, distance: f64) -> (PairCaches, Vec<([BodyId; 2], Proximity)>) {
        require::number("a distance", distance);
        self.ask_close_pairs(distance, |query, pair, a, b| {
            Some((pair, query.distance_within(a, b, distance)?))
        })
    }

    fn ask_close_pairs<T: Send>(
        &self,
        gap: f64,
        ask: impl Fn(&mut Query, [BodyId; 2], Posed, Posed) -> Option<T> + Sync,
    ) -> (PairCaches, Vec<T>) {
        let mut pairs = self.tree.pairs_within(gap.clamp(0.0, f64::MAX));
        pairs.retain_mut(|pair| {
            *pair = pair.map(|item| self.id_of(item));
            self.is_tested(*pair)
        });
        pairs.par_sort_unstable();
        let answer = |query: &mut Query, pair: [BodyId; 2]| {
            let known = self.caches.binary_search_by_key(&pair, |&(pair, _)| pair);
            let mut cache = known.map_or(Coherence::default(), |place| self.caches[place].1);
            let [a, b] = pair.map(|id| self.body(id).expect("the tree holds only bodies").posed());
            let found = query.with_cache(&mut cache, |query| ask(query, pair, a, b));
            ((pair, cache), found)
        };
        let (caches, found): (_, Vec<_>) =
            pairs.into_par_iter().map_init(|| Query::with_options(&self.options), answer).unzip();
        (caches, found.into_iter().flatten().collect())
    }
}
