//! Penetration depth: the shortest move of B after which the two insides are disjoint.
//!
//! Two convex models go to `convex`. Any others go to `general`, which searches B's translations (the
//! `configuration_space` of the `eroded` pair) for an `upper_bound` and a `lower_bound`. A move is
//! *free* if the eroded models share no point after it, and *blocked* otherwise. Faces count as meeting
//! within a *skin* of a few roundings, so that no answer rests on the sign of a rounding error.

mod ball;
mod compound;
mod configuration_space;
mod contact;
mod convex;
mod descent;
mod eroded;
mod general;
mod lower_bound;
mod region;
#[cfg(test)]
mod tests;
mod upper_bound;

use configuration_space::ConfigurationSpace;
pub(super) use contact::ContactDepths;
use eroded::ErodedPair;
pub(super) use general::CachedMove;
use general::Solver;
use region::BlockedRegion;

use super::goals::Nearest;
use super::normal::NormalFinder;
use super::pair::Pair;
use super::{Proximity, Query};
use crate::geom::epa::ExpandingPolytope;
use crate::geom::tolerance::{COARSEST_ROUNDING, LEAST_TOUCH, TOUCH_ROUNDINGS};
use crate::geom::{Point, Rigid, Vector};
use crate::mesh::FaceId;
use crate::model::{Model, Posed, Slot};
use crate::options::setters;

/// Two solids are eroded by at least this many roundings, which leaves room for their skins.
const LEAST_LAYER: f64 = 64.0;
/// They are eroded by this many if the tolerance allows, as a skin juts out far from a sliver's tip.
const AMPLE_LAYER: f64 = 16384.0;

/// However coarse the files are, their rounding excuses no more than this share of a solid's width.
const WIDEST_TOUCH: f64 = 0.125;

/// Whether two models' insides overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fit {
    /// There is a gap between them.
    Apart,
    /// They meet, and overlap by no more than the tolerance.
    Touching,
    /// They overlap by more.
    Overlapping,
    /// They meet, and the bounds were on either side of the tolerance when the budget ended.
    Undecided,
}

impl std::fmt::Display for Fit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(["apart", "touching", "overlapping", "undecided"][*self as usize])
    }
}

/// The answer to a depth query. Points and vectors are in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Depth {
    /// Whether the models are apart, touching or overlapping.
    pub relation: Fit,
    /// The length of `translation`: 0 if they are apart or touching.
    pub depth: f64,
    /// A move of B that frees it, and the shortest that was found.
    pub translation: Vector,
    /// No shorter move frees B.
    pub lower_bound: f64,
    /// The distance if they are apart, and otherwise minus the depth.
    pub signed_distance: f64,
    /// A's point that is closest to B, once B has moved.
    pub point_a: Point,
    /// B's point that is closest to A, once B has moved.
    pub point_b: Point,
    /// The unit vector from A toward B there.
    pub normal: Vector,
    /// The face that `point_a` is on.
    pub face_a: FaceId,
    /// The face that `point_b` is on.
    pub face_b: FaceId,
}

/// What a depth query must settle.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DepthOptions {
    /// Overlap up to this counts as touching. By default it is what the rounding of the meshes'
    /// coordinates could cause, plus their [deflections](crate::Mesh::deflection).
    pub touch: Option<f64>,
    /// The search goes on until the bounds differ by at most this share of the lower one. By default
    /// the lower bound is whatever comes cheaply.
    pub relative_error: Option<f64>,
    /// The most moves to try for `relative_error`, and again to tell touching from overlapping.
    pub budget: u32,
}

impl Default for DepthOptions {
    fn default() -> Self {
        Self { touch: None, relative_error: None, budget: 20_000 }
    }
}

setters!(DepthOptions { with_touch => touch: Option<f64>, with_relative_error => relative_error: Option<f64>, with_budget => budget: u32 });

impl DepthOptions {
    /// Panics unless `touch` and `relative_error` are numbers from 0 up.
    pub(crate) fn assert_valid(&self) {
        for (name, value) in [("touch", self.touch), ("relative_error", self.relative_error)] {
            let value = value.unwrap_or_default();
            assert!(value >= 0.0, "a depth query's `{name}` must be 0 or more, not {value}");
        }
    }
}

/// The lengths that a query of one pair goes by.
struct Tolerances {
    /// The overlap that counts as touching.
    touch: f64,
    /// The gap that counts as touching.
    gap: f64,
    /// The thickness that the search erodes the two solids by, between them.
    layer: f64,
}

impl Tolerances {
    fn new(pair: &Pair, options: &DepthOptions) -> Self {
        let size = |model: &Model| 2.0 * (model.tree.radius + model.shape.margin());
        let step = |model: &Model| {
            let coarsest = (COARSEST_ROUNDING * size(model))
                .max(f64::from(f32::EPSILON) * model.largest_coordinate);
            if model.shape.is_primitive() {
                0.0
            } else {
                model.mesh().rounding_step().min(coarsest)
            }
        };
        let least = LEAST_LAYER * pair.rounding;
        let width = |model: &Model| {
            let is_thick = model.shape.is_round() || !model.mesh().solid().is_empty();
            let half = model.tree.box_of(Slot::ROOT).half;
            2.0 * (model.shape.margin() + if is_thick { half.min() } else { f64::INFINITY })
        };
        let thinnest = WIDEST_TOUCH * width(pair.a).min(width(pair.b));
        let of_files = (TOUCH_ROUNDINGS * (step(pair.a) + step(pair.b))).min(thinnest);
        let of_facets = pair.a.mesh().deflection() + pair.b.mesh().deflection();
        let usual = (of_files + of_facets)
            .min(thinnest)
            .max(LEAST_TOUCH * size(pair.a).min(size(pair.b)))
            .max(least);
        let touch = options.touch.map_or(usual, |touch| touch.max(least));
        Self {
            touch,
            gap: touch.min(usual),
            layer: touch.min(of_files.max(AMPLE_LAYER * pair.rounding)),
        }
    }
}

/// A free move in A's frame, and a length that no free move is shorter than.
struct Interval {
    shift: Vector,
    lower: f64,
    /// Whether the two bounds differ only by rounding.
    is_exact: bool,
}

/// The buffers that depth queries reuse, so that a warm query allocates nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct DepthMemory {
    polytope: ExpandingPolytope,
    solver: Solver,
    region: BlockedRegion,
    normals: NormalFinder,
}

impl Query {
    /// Whether the models are apart, touching or overlapping, and the shortest move of B that was
    /// found to free it. It is exact for two convex models. For others it comes with a lower bound.
    ///
    /// ```
    /// use hullwright::{Fit, Model, Pose, Query, Vector};
    ///
    /// let block = Model::cuboid(Vector::new(2.0, 2.0, 1.0))?;
    /// let mut query = Query::new();
    /// let sunk = query.depth(&block, block.at(Pose::translation(0.5, 0.0, 0.75)));
    /// assert!((sunk.translation - Vector::new(0.0, 0.0, 0.25)).norm() < 1e-12);
    /// let resting = query.depth(&block, block.at(Pose::translation(0.5, 0.0, 1.0)));
    /// assert_eq!(resting.relation, Fit::Touching);
    /// # Ok::<(), hullwright::MeshError>(())
    /// ```
    pub fn depth<'a>(&mut self, a: impl Into<Posed<'a>>, b: impl Into<Posed<'a>>) -> Depth {
        self.depth_with(a, b, &DepthOptions::default())
    }

    /// [`depth`](Self::depth) with options of your choice.
    ///
    /// # Panics
    ///
    /// If `touch` or `relative_error` is NaN or negative.
    pub fn depth_with<'a>(
        &mut self,
        a: impl Into<Posed<'a>>,
        b: impl Into<Posed<'a>>,
        options: &DepthOptions,
    ) -> Depth {
        options.assert_valid();
        let own = Pair::new(a.into(), b.into());
        let closed = Pair { a: self.closed(own.a), b: self.closed(own.b), ..own };
        let found = self.depth_of(&closed, options);
        Depth {
            face_a: own.a.own_face(found.face_a),
            face_b: own.b.own_face(found.face_b),
            ..found
        }
    }

    /// Whether two models still meet once the overlap that counts as touching is taken off them. If they do not, their
    /// depth is quick to find.
    pub(crate) fn meet_beyond_touch(&mut self, a: Posed, b: Posed, options: &DepthOptions) -> bool {
        let own = Pair::new(a, b);
        let pair = Pair { a: self.closed(own.a), b: self.closed(own.b), ..own };
        let is_solid = [pair.a, pair.b].map(|model| self.is_solid(model));
        self.intersects(a, b)
            && !ConfigurationSpace {
                eroded: ErodedPair::new(&pair, is_solid, Tolerances::new(&pair, options).touch),
                search: &mut self.search,
                windings: &mut self.windings,
                region: &mut self.depths.region,
            }
            .is_free(&Vector::zeros())
    }

    fn depth_of(&mut self, pair: &Pair, options: &DepthOptions) -> Depth {
        let tolerances = Tolerances::new(pair, options);
        let dent = |model| convex::dent_of(model).filter(|_| self.is_solid(model));
        let dents = dent(pair.a).zip(dent(pair.b)).map(|(a, b)| a + b);
        let mut known = None;
        if let Some(dents) = dents {
            let hulls = convex::hull_depth(pair, &mut self.depths.polytope);
            self.search.work.hull_steps += u64::from(hulls.steps);
            let (shift, lower) = (hulls.normal * hulls.upper, (hulls.lower - dents).max(0.0));
            if hulls.upper <= tolerances.touch {
                return self.where_closest(pair, &tolerances);
            }
            let radii = pair.a.tree.radius + pair.b.tree.radius;
            let allowed =
                options.relative_error.map_or(COARSEST_ROUNDING * radii, |error| error * lower);
            if dents == 0.0 || (dents <= allowed.max(tolerances.touch) && lower > tolerances.touch)
            {
                return self.freed_along(pair, &hulls.normal, hulls.upper, lower);
            }
            // The move that parts the hulls is free, once it is lengthened past any rounding.
            known = Some(shift * (1.0 + 1e-6) + hulls.normal * tolerances.layer);
        }
        let near = self.nearest(pair, Nearest::new(0.0, 0.0));
        if near.distance > tolerances.gap {
            return self.at_rest(pair, &near, &tolerances);
        }
        let is_solid = [pair.a, pair.b].map(|model| self.is_solid(model));
        let mut space = ConfigurationSpace {
            eroded: ErodedPair::new(pair, is_solid, tolerances.layer),
            search: &mut self.search,
            windings: &mut self.windings,
            region: &mut self.depths.region,
        };
        let mut uncached = None;
        let cache = self.hint.as_mut().map_or(&mut uncached, |hint| &mut hint.last_move);
        let Interval { shift, lower, is_exact } =
            self.depths.solver.solve(&mut space, (options, &tolerances), known, cache);
        if shift.norm() <= tolerances.touch {
            return self.at_rest(pair, &near, &tolerances);
        }
        let is_sure = is_exact || lower > tolerances.touch;
        let relation = if is_sure { Fit::Overlapping } else { Fit::Undecided };
        // The proof rules out a skin about each blocked region, which the true depth need not clear.
        let lower = lower - 4.0 * space.eroded.skin;
        self.where_closest(&moved(pair, &shift), &tolerances).after(relation, pair, &shift, lower)
    }

    /// Finds the closest points of models that need no move, and answers with them.
    fn where_closest(&mut self, pair: &Pair, tolerances: &Tolerances) -> Depth {
        let near = self.nearest(pair, Nearest::new(0.0, 0.0));
        self.at_rest(pair, &near, tolerances)
    }

    /// The answer for models that need no move, and whose closest points are `near`.
    fn at_rest(&mut self, pair: &Pair, near: &Proximity, tolerances: &Tolerances) -> Depth {
        let normal = if near.distance > tolerances.gap {
            (near.point_b - near.point_a).normalize()
        } else {
            let (faces, is_solid) =
                ([near.face_a, near.face_b], [pair.a, pair.b].map(|m| self.is_solid(m)));
            let witness = pair.measure(faces, &pair.corners(faces));
            pair.a_in_world.rotation * self.depths.normals.normal(pair, &witness, is_solid)
        };
        Depth::unmoved(near, normal, near.distance <= tolerances.gap)
    }

    /// The answer for convex models that a move of `depth` along `normal` frees.
    fn freed_along(&mut self, pair: &Pair, normal: &Vector, depth: f64, lower: f64) -> Depth {
        // Farther along the normal the same points are closest, and quicker to find.
        let beyond = (pair.a.tree.radius + pair.b.tree.radius + pair.margins) / 1024.0;
        let near = self.nearest(&moved(pair, &(normal * (depth + beyond))), Nearest::new(0.0, 0.0));
        let way = pair.a_in_world.rotation * normal;
        let near = Proximity { point_b: near.point_b - way * beyond, ..near };
        Depth::unmoved(&near, way, true).after(Fit::Overlapping, pair, &(normal * depth), lower)
    }
}

impl Depth {
    /// The answer for the same two models, after both have made a `motion`.
    pub(crate) fn moved(self, motion: &Rigid) -> Self {
        let [translation, normal] =
            [self.translation, self.normal].map(|it| (motion.rotation * it).add_scalar(0.0));
        Self {
            translation,
            normal,
            point_a: motion.apply(&self.point_a),
            point_b: motion.apply(&self.point_b),
            ..self
        }
    }

    fn unmoved(near: &Proximity, normal: Vector, is_touching: bool) -> Self {
        Self {
            relation: if is_touching { Fit::Touching } else { Fit::Apart },
            depth: 0.0,
            translation: Vector::zeros(),
            lower_bound: 0.0,
            signed_distance: if is_touching { 0.0 } else { near.distance },
            point_a: near.point_a,
            point_b: near.point_b,
            normal: normal.add_scalar(0.0),
            face_a: near.face_a,
            face_b: near.face_b,
        }
    }

    /// Takes this contact as the one that B has after the move `shift`.
    fn after(self, relation: Fit, pair: &Pair, shift: &Vector, lower: f64) -> Self {
        let (depth, translation) =
            (shift.norm(), (pair.a_in_world.rotation * shift).add_scalar(0.0));
        let lower_bound = lower.min(depth).max(0.0);
        Self { relation, depth, translation, lower_bound, signed_distance: -depth, ..self }
    }
}

fn moved<'a>(pair: &Pair<'a>, shift: &Vector) -> Pair<'a> {
    Pair { b_in_a: Rigid { translation: pair.b_in_a.translation + shift, ..pair.b_in_a }, ..*pair }
}
