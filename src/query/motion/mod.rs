//! The first contact between two moving models.

mod advance;
mod leaf;
mod pair_motion;
mod path;
mod queue;
mod radial;
mod sweep;
#[cfg(test)]
mod tests;

use advance::Stop;
use pair_motion::PairMotion;
pub use path::Moving;
use queue::EventQueue;
use radial::RadialRanges;
use sweep::Sweep;

use super::goals::Nearest;
use super::normal::NormalFinder;
use super::pair::Pair;
use super::{Query, Relation};
use crate::geom::{Point, Vector, require};
use crate::mesh::FaceId;
use crate::options::setters;

/// The two ways round a half turn hit together, as a ball's do, if their times differ by less than
/// this.
const SAME_TIME: f64 = 1e-9;

/// What a motion is searched for, and for how long.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MotionOptions {
    /// The gap that counts as a hit. The default is 0, and so is anything less. A query panics if
    /// the gap is NaN.
    pub within: f64,
    /// Lets the models touch, slide along each other and part. They then hit only once one has gone this far past a face
    /// of the other. It does not apply if `within` is above 0. A query panics if it is NaN.
    pub touch: Option<f64>,
    /// The search gives up after looking at about this many pairs of nodes and of faces. The
    /// default of ten million takes seconds.
    pub max_steps: u64,
}

impl Default for MotionOptions {
    fn default() -> Self {
        Self { within: 0.0, touch: None, max_steps: 10_000_000 }
    }
}

impl MotionOptions {
    /// The gap that counts as a hit, finite and from 0 up.
    pub(crate) fn gap(&self) -> f64 {
        require::number("the gap to keep", self.within);
        if self.within > 0.0 { self.within.min(f64::MAX) } else { 0.0 }
    }
}

setters!(MotionOptions { with_within => within: f64, with_touch => touch: Option<f64>, with_max_steps => max_steps: u64 });

/// How a motion ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FirstContact {
    /// The models stay apart all the way.
    Clear,
    /// The models meet.
    Hit(MotionHit),
    /// The search gave up, or a half turn would hit sooner the other way round. Treat it as a hit, or go on from there.
    Undecided {
        /// The models are proven not to meet before this time.
        safe_until: f64,
    },
}

impl FirstContact {
    /// The time to stop at, from 0 to 1. It is None only if the whole motion is proven clear.
    pub fn time(&self) -> Option<f64> {
        match *self {
            Self::Clear => None,
            Self::Hit(MotionHit { time, .. }) | Self::Undecided { safe_until: time } => Some(time),
        }
    }
}

/// Where two moving models first meet. Points and the normal are in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotionHit {
    /// The time, from 0 to 1. The models do not meet before it.
    pub time: f64,
    /// The point on A at that time.
    pub point_a: Point,
    /// The point on B.
    pub point_b: Point,
    /// The unit vector from A toward B.
    pub normal: Vector,
    /// The face that `point_a` is on or, inside A's material, nearest to.
    pub face_a: FaceId,
    /// The face that `point_b` is on or, inside B's material, nearest to.
    pub face_b: FaceId,
}

/// The buffers that motion queries reuse.
#[derive(Clone, Debug, Default)]
pub(super) struct MotionMemory {
    queue: EventQueue,
    radial: RadialRanges,
    normals: NormalFinder,
}

impl Query {
    /// When two models first meet, as either or both move.
    ///
    /// The answer is never late and misses nothing: the models do not meet before a hit's time, and
    /// are then at most 1e-7 of their two diagonals apart. Models that meet at the start give time
    /// 0, unless the options [let them touch](MotionOptions::touch).
    ///
    /// ```
    /// use hullwright::{Model, Pose, Query, Vector};
    ///
    /// let (wall, bullet) = (Model::cuboid(Vector::new(0.002, 9.0, 9.0))?, Model::sphere(0.009)?);
    /// let shot = bullet.moving(Pose::translation(-1.0, 0.0, 0.0), Pose::translation(9.0, 0.0, 0.0));
    /// let time = Query::new().first_contact(&wall, shot).time().unwrap();
    /// assert!(0.099 - 1e-9 < time && time <= 0.099);
    /// # Ok::<(), hullwright::MeshError>(())
    /// ```
    pub fn first_contact<'a>(
        &mut self,
        a: impl Into<Moving<'a>>,
        b: impl Into<Moving<'a>>,
    ) -> FirstContact {
        self.first_contact_with(a, b, &MotionOptions::default())
    }

    /// [`first_contact`](Self::first_contact) with the given options, such as a gap to keep.
    pub fn first_contact_with<'a>(
        &mut self,
        a: impl Into<Moving<'a>>,
        b: impl Into<Moving<'a>>,
        options: &MotionOptions,
    ) -> FirstContact {
        let (mut a, mut b) = (a.into(), b.into());
        let own = [a.model, b.model];
        (a.model, b.model) = (self.closed(a.model), self.closed(b.model));
        let mut found = match options.touch.filter(|_| options.gap() == 0.0) {
            Some(depth) => self.first_entry(a, b, depth, options),
            None => self.sweep_both_ways_round(a, b, options),
        };
        if let FirstContact::Hit(hit) = &mut found {
            (hit.face_a, hit.face_b) = (own[0].own_face(hit.face_a), own[1].own_face(hit.face_b));
        }
        found
    }

    /// When either model first meets what is left of the other once `depth` is shaved off that.
    fn first_entry(
        &mut self,
        a: Moving,
        b: Moving,
        depth: f64,
        options: &MotionOptions,
    ) -> FirstContact {
        require::number("the depth of a touch", depth);
        let shaved =
            [a, b].map(|it| self.is_solid(it.model).then(|| it.model.shaved(depth)).flatten());
        let [core_a, core_b] =
            shaved.each_ref().map(|model| model.as_deref().map(|it| self.closed(it)));
        let pairs = [
            core_a.map(|model| (a.with_model(model), b)),
            core_b.map(|model| (a, b.with_model(model))),
        ];
        let found =
            pairs.into_iter().flatten().map(|(a, b)| self.sweep_both_ways_round(a, b, options));
        let time = |it: &FirstContact| it.time().unwrap_or(f64::INFINITY);
        let first = found.min_by(|p, q| time(p).total_cmp(&time(q)));
        // Two thin walls have no depth to go into, so they may not meet at all.
        first.unwrap_or_else(|| self.sweep_both_ways_round(a, b, options))
    }

    /// Rounding picks the way round of a half turn, so it is safe only as far as both ways are.
    fn sweep_both_ways_round(
        &mut self,
        a: Moving,
        b: Moving,
        options: &MotionOptions,
    ) -> FirstContact {
        let mut found = self.sweep(a, b, options);
        let (other_a, other_b) = (a.other_way_round(), b.other_way_round());
        for ways in [other_a.zip(Some(b)), Some(a).zip(other_b), other_a.zip(other_b)] {
            let time = ways.and_then(|(a, b)| self.sweep(a, b, options).time());
            let is_sooner = |&time: &f64| found.time().is_none_or(|own| time < own - SAME_TIME);
            if let Some(safe_until) = time.filter(is_sooner) {
                found = FirstContact::Undecided { safe_until };
            }
        }
        found
    }

    fn sweep(&mut self, a: Moving, b: Moving, options: &MotionOptions) -> FirstContact {
        let within = options.gap();
        let [start_a, start_b] = [a, b].map(|moving| moving.at_unchecked(0.0));
        if self.within(start_a, start_b, within) {
            return FirstContact::Hit(self.hit_at_start(&Pair::new(start_a, start_b)));
        }
        // Neither model is in the other, so their surfaces meet first.
        let (pair_motion, mut stop) = (PairMotion::new(a, b, within), None);
        self.search.engine.run(Sweep {
            pair_motion: &pair_motion,
            queue: &mut self.motion.queue,
            radial: &mut self.motion.radial,
            work: &mut self.search.work,
            budget: options.max_steps,
            stop: &mut stop,
        });
        match stop {
            None => FirstContact::Clear,
            Some(Stop { time, contact: None }) => FirstContact::Undecided { safe_until: time },
            Some(Stop { time, contact: Some((witness, normal)) }) => {
                let pair = pair_motion.at(time).pair;
                let ([point_a, point_b], [face_a, face_b]) =
                    (pair.surface_points(&witness), witness.faces);
                let normal = (pair.a_in_world.rotation * normal).add_scalar(0.0);
                FirstContact::Hit(MotionHit { time, point_a, point_b, normal, face_a, face_b })
            }
        }
    }

    fn hit_at_start(&mut self, pair: &Pair) -> MotionHit {
        let found = self.nearest(pair, Nearest::new(0.0, 0.0));
        let faces @ [face_a, face_b] = [found.face_a, found.face_b];
        let witness = pair.measure(faces, &pair.corners(faces));
        let is_buried = found.relation != Relation::Apart && pair.gap_at(witness.distance) > 0.0;
        let is_solid = [pair.a, pair.b].map(|model| self.is_solid(model));
        let normal = match witness.heading().filter(|_| is_buried) {
            Some(inward) => -inward,
            None => self.motion.normals.normal(pair, &witness, is_solid),
        };
        let normal = (pair.a_in_world.rotation * normal).add_scalar(0.0);
        MotionHit {
            time: 0.0,
            point_a: found.point_a,
            point_b: found.point_b,
            normal,
            face_a,
            face_b,
        }
    }
}
