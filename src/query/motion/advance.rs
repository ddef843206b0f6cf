//! Conservative advancement in `f64`, of two faces or of two whole hulls.

use super::leaf::LeafPair;
use super::pair_motion::{Ball, PairMotion};
use crate::geom::gjk::{self, Limits};
use crate::geom::simplex::Simplex;
use crate::geom::{Point, Support, Vector};
use crate::mesh::FaceId;
use crate::query::Work;
use crate::query::pair::Witness;

/// The number of steps for which a gap may stay below the coarse one before it counts as a hit.
const MOST_NEAR_STEPS: u32 = 8;
/// A direction is refined if it loses more than this share of the gap.
const REFINED_LOSS: f64 = 0.01;
/// Directions with a greater cosine than this give the same planes.
const SAME_COSINE: f64 = 1.0 - f64::EPSILON;
/// Two faces go back in the queue after this many steps, as others may meet first.
const FACE_ADVANCES: usize = 64;
/// Hulls only serve to skip ahead, so they are not followed for long.
const HULL_ADVANCES: usize = 8;

/// Where an advance came to rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    pub time: f64,
    /// The closest points and the normal, in A's frame. It is None if the advance gave up short of
    /// a contact.
    pub contact: Option<(Witness, Vector)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum AdvanceState {
    /// The faces are apart until this time.
    Until(f64),
    Stopped(Stop),
}

impl PairMotion<'_> {
    /// Follows two faces from `time` toward `end`.
    #[inline(never)]
    pub fn advance_faces(
        &self,
        faces: [FaceId; 2],
        [mut time, end]: [f64; 2],
        work: &mut Work,
    ) -> AdvanceState {
        let mut near_steps = 0;
        for _ in 0..FACE_ADVANCES {
            work.face_pairs += 1;
            let instant = self.at(time);
            let witness = instant.pair.measure(faces, &instant.pair.corners(faces));
            let (leaves, gap) = (LeafPair::new(&instant, faces), witness.distance - self.reach);
            let velocity = instant.velocities[0].velocity_at(&witness.points[1]);
            let oncoming = || -velocity.try_normalize(0.0).unwrap_or(Vector::x());
            let mut normal = witness.heading().unwrap_or_else(oncoming);
            if gap <= self.coarse_gap
                || witness.distance - leaves.gap_along(&normal) > REFINED_LOSS * gap
            {
                normal = leaves.refined(normal);
            }
            let level = self.reach + self.noise.max(gap.min(self.fine_gap) / 2.0);
            let left = end - time;
            let mut step = leaves.time_apart(&normal, level, left);
            // The shortest link leans where an edge slides by another, and a flat side does not.
            for flat in leaves.flat_normals(normal) {
                if step < left && flat.dot(&normal) < SAME_COSINE {
                    step = step.max(leaves.time_apart(&flat, level, left));
                }
            }
            if step >= left {
                return AdvanceState::Until(end);
            }
            let is_stuck = time + step == time;
            near_steps += u32::from(gap <= self.coarse_gap);
            let is_hit = (gap <= self.fine_gap && normal.dot(&velocity) < 0.0)
                || (gap <= self.coarse_gap && (is_stuck || near_steps > MOST_NEAR_STEPS));
            if is_hit || is_stuck {
                return AdvanceState::Stopped(Stop {
                    time,
                    contact: is_hit.then_some((witness, normal)),
                });
            }
            time += step;
        }
        AdvanceState::Until(time)
    }

    /// A time, from `time` on, until which the models' hulls are apart. It separates flat sides
    /// that slide too closely for `f32`, however many faces they have.
    #[inline(never)]
    pub fn advance_hulls(&self, [mut time, end]: [f64; 2], work: &mut Work) -> f64 {
        let [Some(a), Some(b)] = self.models.map(|moving| moving.model.hull()) else { return time };
        let level = self.reach + self.fine_gap;
        let limits = Limits { far: f64::INFINITY, near: level, precision: self.noise };
        for _ in 0..HULL_ADVANCES {
            let (instant, mut simplex) = (self.at(time), Simplex::default());
            let (place, guess) = (&instant.pair.b_in_a, instant.pair.between_centres());
            let found = gjk::separation((&a.table, &b.table), place, &guess, &mut simplex, &limits);
            work.hull_steps += u64::from(found.steps);
            let normal = (found.lower > level).then(|| simplex.reduce().try_normalize(0.0));
            let Some(normal) = normal.flatten() else { break };
            let top_a = a.table.support(&normal).0;
            let top_b = place.apply(&b.table.support(&-place.rotation.tr_mul(&normal)).0);
            let of_a = a.table.points().iter().copied().map(Ball::point);
            let of_b = b.table.points().iter().map(|p: &Point| Ball::point(place.apply(p)));
            let [on_a, on_b] = &instant.velocities;
            time += (on_a.time_in_front(&normal, (&top_a, level), of_b)).max(on_b.time_in_front(
                &-normal,
                (&top_b, level),
                of_a,
            ));
            if time >= end {
                break;
            }
        }
        time
    }
}
