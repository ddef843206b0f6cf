//! Exact proximity queries between posed models.

mod batch;
mod coherence;
mod contacts;
mod crossing;
mod depth;
mod feature;
mod goals;
mod holes;
mod hulls;
mod instructions;
mod kernel;
mod motion;
mod nesting;
mod normal;
mod pair;
mod point;
mod queue;
mod ray;
mod search;

pub use batch::{batch, batch_distance, batch_intersects};
pub use coherence::Coherence;
use coherence::{CachedFaces, CachedSimplex};
pub use contacts::Contact;
use contacts::NearPatches;
use depth::DepthMemory;
pub use depth::{Depth, DepthOptions, Fit};
pub use feature::Feature;
use goals::{AnyWithin, Nearest};
use hulls::HullOutcome;
pub(crate) use instructions::Engine;
pub use instructions::InstructionSet;
use motion::MotionMemory;
pub use motion::{FirstContact, MotionHit, MotionOptions, Moving};
use pair::{Pair, Witness};
pub use ray::SurfaceHit;
pub(crate) use ray::unit_direction;
use search::{Goal, Search};

use crate::geom::simplex::Simplex;
use crate::geom::{Point, Rigid, Vector, Windings, require};
use crate::mesh::FaceId;
use crate::model::{Model, Posed};
use crate::options::setters;

/// How two models lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relation {
    /// The models share no point.
    Apart,
    /// Their surfaces touch or cross.
    Intersecting,
    /// A, or a connected component of it, is wholly inside B's material.
    AInsideB,
    /// B, or a connected component of it, is wholly inside A's material.
    BInsideA,
}

impl Relation {
    /// The name that the command line and Python give it, such as `a_inside_b`.
    pub fn as_str(self) -> &'static str {
        ["apart", "intersecting", "a_inside_b", "b_inside_a"][self as usize]
    }
}

/// The relation of nested models, indexed by the side of the inner one.
const NESTED: [Relation; 2] = [Relation::AInsideB, Relation::BInsideA];

/// The answer to a distance query. Points are in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proximity {
    /// How the models lie. It is exact even where the distance is not.
    pub relation: Relation,
    /// The distance between the two points: 0 unless the models are apart.
    pub distance: f64,
    /// A proven lower bound on the true distance. It equals `distance` unless an error was allowed.
    pub lower_bound: f64,
    /// A's closest point. Unless the models are apart, it is a point that both share.
    pub point_a: Point,
    /// B's closest point.
    pub point_b: Point,
    /// The face that `point_a` is on or, inside A's material, nearest to.
    pub face_a: FaceId,
    /// The face that `point_b` is on or, inside B's material, nearest to.
    pub face_b: FaceId,
}

/// The answer to a point query. The point is in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointProximity {
    /// The distance to the model: 0 in its material.
    pub distance: f64,
    /// The nearest point of the model's surface, also from inside.
    pub point: Point,
    /// The face that `point` is on.
    pub face: FaceId,
}

/// What queries have cost, in steps that do not depend on the machine's speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// The number of pairs of nodes opened. Each bounds up to sixteen pairs of children.
    pub node_pairs: u64,
    /// The number of pairs of faces looked at in full precision.
    pub face_pairs: u64,
    /// The number of steps of GJK between convex hulls. Each finds a farthest point of both.
    pub hull_steps: u64,
}

/// How queries are answered.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct QueryOptions {
    /// Treats meshes as surfaces with no inside. Primitives stay solid.
    pub surface: bool,
    /// The widest instructions to use. Queries take the best that the CPU has, up to these.
    pub simd: Option<InstructionSet>,
}

setters!(QueryOptions { with_surface => surface: bool, with_simd => simd: Option<InstructionSet> });

/// The working memory for queries. Keep one for each thread: once warm, it allocates nothing.
///
/// Touching counts as intersecting, and a closed mesh is solid.
///
/// # Panics
///
/// A query panics if a distance is NaN, or a point is NaN or beyond ±1e30. No answer would be safe.
///
/// ```
/// use hullwright::{Mesh, Model, Pose, Query};
///
/// let torus = Model::new(&Mesh::built_in("torus").unwrap());
/// let ball = Model::sphere(0.25)?;
/// let mut query = Query::new();
/// assert!(!query.intersects(&torus, &ball));
/// let nearest = query.distance(&torus, ball.at(Pose::translation(2.0, 0.0, 0.0)));
/// assert!((nearest.distance - 0.4).abs() < 1e-12);
/// # Ok::<(), hullwright::MeshError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Query {
    search: Search,
    windings: Windings,
    near_patches: NearPatches,
    depths: DepthMemory,
    motion: MotionMemory,
    surface: bool,
    /// The faces to try first. Only `with_cache` keeps them from one query to the next.
    hint: Option<Coherence>,
}

impl Default for Query {
    fn default() -> Self {
        Self::new()
    }
}

impl Query {
    /// A query with the default options.
    pub fn new() -> Self {
        Self::with_options(&QueryOptions::default())
    }

    /// A query with the given options.
    pub fn with_options(options: &QueryOptions) -> Self {
        Self {
            search: Search::new(Engine::new(options.simd)),
            windings: Windings::default(),
            near_patches: NearPatches::default(),
            depths: DepthMemory::default(),
            motion: MotionMemory::default(),
            surface: options.surface,
            hint: None,
        }
    }

    /// The exact distance, with the closest points and their faces.
    pub fn distance<'a>(&mut self, a: impl Into<Posed<'a>>, b: impl Into<Posed<'a>>) -> Proximity {
        self.approximate_distance(a, b, 0.0, 0.0)
    }

    /// Bounds on the distance that differ by at most `absolute_error`, or by at most
    /// `relative_error` times the lower one, whichever allows more.
    pub fn approximate_distance<'a>(
        &mut self,
        a: impl Into<Posed<'a>>,
        b: impl Into<Posed<'a>>,
        absolute_error: f64,
        relative_error: f64,
    ) -> Proximity {
        self.nearest(
            &Pair::new(a.into(), b.into()),
            Nearest::new(absolute_error.max(0.0), relative_error.max(0.0)),
        )
    }

    /// The exact distance if it is at most `cap`. Nothing farther off is searched, so a small cap
    /// is quick.
    #[track_caller]
    pub fn distance_within<'a>(
        &mut self,
        a: impl Into<Posed<'a>>,
        b: impl Into<Posed<'a>>,
        cap: f64,
    ) -> Option<Proximity> {
        require::number("the cap on a distance", cap);
        let pair = Pair::new(a.into(), b.into());
        let reach = pair.reach_for(cap);
        let found = (cap >= 0.0 && pair.may_be_within(reach))
            .then(|| self.nearest(&pair, Nearest::capped(reach)));
        found.filter(|found| found.distance + pair.margins <= reach)
    }

    /// Whether the models share a point.
    pub fn intersects<'a>(&mut self, a: impl Into<Posed<'a>>, b: impl Into<Posed<'a>>) -> bool {
        self.within(a, b, 0.0)
    }

    /// Whether the models are at most `distance` apart. It stops as soon as it knows.
    #[track_caller]
    pub fn within<'a>(
        &mut self,
        a: impl Into<Posed<'a>>,
        b: impl Into<Posed<'a>>,
        distance: f64,
    ) -> bool {
        require::number("a distance", distance);
        let pair = Pair::new(a.into(), b.into());
        distance >= 0.0
            && pair.may_be_within(pair.reach_for(distance))
            && self.is_within(&pair, distance)
    }

    /// The closest features of each pair of patches that are at most `distance` apart, nearest
    /// first. A contact that neighbouring patches share appears once. Contacts are between
    /// surfaces, so a model deep inside another has none. A model that has no
    /// [decomposition](Model::pieces) yet gets the default one, which takes time on the first call.
    #[track_caller]
    pub fn contacts<'a>(
        &mut self,
        a: impl Into<Posed<'a>>,
        b: impl Into<Posed<'a>>,
        distance: f64,
    ) -> &[Contact] {
        require::number("a distance", distance);
        let pair = Pair::new(a.into(), b.into());
        self.near_patches.reach = pair.reach_for(distance);
        if distance >= 0.0 && pair.may_be_within(self.near_patches.reach) {
            self.search.run(&pair, &mut self.near_patches);
        }
        let is_solid = [pair.a, pair.b].map(|model| self.is_solid(model));
        self.near_patches.take_contacts(&pair, is_solid)
    }

    /// Runs queries of one pair of models, starting from what `cache` remembers, and updates it.
    ///
    /// ```
    /// # use hullwright::{Coherence, Mesh, Model, Pose, Query};
    /// let gear = Model::new(&Mesh::built_in("gear").unwrap());
    /// let (mut query, mut cache) = (Query::new(), Coherence::default());
    /// for step in 0..10 {
    ///     let moved = gear.at(Pose::translation(3.0 + 0.01 * f64::from(step), 0.0, 0.0));
    ///     let nearest = query.with_cache(&mut cache, |query| query.distance(&gear, moved));
    ///     assert_eq!(nearest.distance, query.distance(&gear, moved).distance);
    /// }
    /// ```
    pub fn with_cache<T>(&mut self, cache: &mut Coherence, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.hint.replace(*cache);
        let answer = run(self);
        *cache = std::mem::replace(&mut self.hint, outer).unwrap_or_default();
        answer
    }

    /// Whether `point` is on the model or in its material.
    #[track_caller]
    pub fn contains<'a>(&mut self, model: impl Into<Posed<'a>>, point: &Point) -> bool {
        self.point_distance(model, point).distance == 0.0
    }

    /// The distance from `point` to the model, and the nearest point of its surface.
    #[track_caller]
    pub fn point_distance<'a>(
        &mut self,
        model: impl Into<Posed<'a>>,
        point: &Point,
    ) -> PointProximity {
        require::in_range("a point", &point.coords);
        let Posed { model, pose } = model.into();
        let place = Rigid::new(&pose);
        let local = place.undo(point);
        let (nearest, face) = model.nearest_to(&local);
        let gap = (local - nearest).norm() - model.shape.margin();
        let is_inside = gap <= model.rounding_at(point)
            || (self.is_solid(model) && model.encloses(&local, &mut self.windings));
        let outward = (local - nearest).try_normalize(0.0).unwrap_or(Vector::x());
        PointProximity {
            distance: if is_inside { 0.0 } else { gap },
            point: place.apply(&(nearest + outward * model.shape.margin())),
            face,
        }
    }

    /// The work done by all queries between two models so far.
    pub fn work(&self) -> Work {
        self.search.work
    }

    pub(crate) fn engine(&self) -> Engine {
        self.search.engine
    }

    fn is_solid(&self, model: &Model) -> bool {
        !self.surface || model.shape.is_primitive()
    }

    fn find_nested(&mut self, pair: &Pair) -> Option<nesting::Nested> {
        let is_solid = [pair.a, pair.b].map(|model| self.is_solid(model));
        pair.find_nested(is_solid, &mut self.windings)
    }

    /// Tries the models' hulls, then the remembered faces, and then the search, until one of them
    /// satisfies `goal`. Returns false if the hulls show that neither model can be inside the
    /// other.
    #[inline]
    fn run_goal(&mut self, pair: &Pair, cached: Option<CachedFaces>, goal: &mut impl Goal) -> bool {
        let outcome = self.compare_hulls(pair, goal);
        if matches!(outcome, HullOutcome::Apart | HullOutcome::Open) {
            let remembered = cached.and_then(|cached| cached.faces_to_try(pair));
            if remembered.is_none_or(|faces| goal.examine(pair, faces).is_continue()) {
                self.search.run(pair, goal);
            }
        }
        outcome == HullOutcome::Open
    }

    #[inline]
    fn compare_hulls(&mut self, pair: &Pair, goal: &mut impl Goal) -> HullOutcome {
        let Some(hulls) = pair.a.hull().zip(pair.b.hull()).map(Into::into) else {
            return HullOutcome::Open;
        };
        if self.hint.is_none() && !hulls::are_worth_comparing(pair, hulls, goal) {
            return HullOutcome::Open;
        }
        let mut simplex = Simplex::default();
        self.hint.as_ref().and_then(|hint| hint.simplex.restore(pair, hulls, &mut simplex));
        let outcome = hulls::compare(pair, hulls, &mut simplex, goal, &mut self.search.work);
        if let Some(hint) = &mut self.hint {
            hint.simplex = CachedSimplex::new(&simplex);
        }
        outcome
    }

    fn is_within(&mut self, pair: &Pair, distance: f64) -> bool {
        let are_solids = self.is_solid(pair.a) && self.is_solid(pair.b);
        let mut goal = AnyWithin::new(pair.reach_for(distance), are_solids);
        let cached = self.hint.as_ref().and_then(|hint| hint.within.or(hint.nearest));
        let may_nest = self.run_goal(pair, cached, &mut goal);
        if let Some(hint) = &mut self.hint {
            hint.within = goal.faces.map(|faces| CachedFaces::new(pair, faces));
        }
        goal.is_found
            || may_nest
                && (self.meeting_in_hole(pair).is_some() || self.find_nested(pair).is_some())
    }

    fn nearest(&mut self, pair: &Pair, mut goal: Nearest) -> Proximity {
        let may_nest =
            self.run_goal(pair, self.hint.as_ref().and_then(|hint| hint.nearest), &mut goal);
        if let Some(hint) = &mut self.hint {
            hint.nearest = goal.best.map(|best| CachedFaces::new(pair, best.faces));
            hint.within = None;
        }
        // Only a capped search can end with no witness, and its caller then drops the answer.
        let beyond_cap = || Witness {
            distance: f64::INFINITY,
            ..Witness::new(Default::default(), [Point::origin(); 2])
        };
        let settled = |best: Witness| if best.is_settled { best } else { pair.settle(&best).0 };
        let mut witness = goal.best.map_or_else(beyond_cap, settled);
        let mut relation = if pair.gap_at(witness.distance) == 0.0 {
            pair.inside_round(&witness).map_or(Relation::Intersecting, |inner| NESTED[inner])
        } else {
            Relation::Apart
        };
        if let Some(met) =
            (relation == Relation::Apart && may_nest).then(|| self.meeting_in_hole(pair)).flatten()
        {
            (witness, relation) = (met, Relation::Intersecting);
        }
        if let Some(nested) =
            (relation == Relation::Apart && may_nest).then(|| self.find_nested(pair)).flatten()
        {
            (witness, relation) = (pair.witness_of(&nested), NESTED[nested.inner]);
        }
        let (distance, [point_a, point_b]) =
            (pair.gap_at(witness.distance), pair.surface_points(&witness));
        let [face_a, face_b] = witness.faces;
        Proximity {
            relation,
            distance,
            lower_bound: goal.lower_bound(pair, distance),
            point_a,
            point_b,
            face_a,
            face_b,
        }
    }
}
