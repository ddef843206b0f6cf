//! The second stage of a move's proof: planes between two shapes.
//!
//! A plane that is fixed to B keeps the two apart for a whole interval if, at both ends of it, A is in front by more
//! than A's points can sag. GJK finds a plane at one sample, and it then serves as many intervals as it can. Where the
//! shapes' hulls meet, their parts are taken instead. Where no plane lasts an interval, that is sampled more finely.

use std::cell::Cell;

use super::track::{ALL_INTERVALS, INTERVALS, Intervals, Stretch, Track};
use crate::geom::gjk::approach;
use crate::geom::{OrientedBox, Point, Pose, Rigid, Vector};
use crate::model::{ConvexBound, Model};
use crate::query::Query;
use crate::workers::checkpoint;

/// An interval is divided this many times at most, which leaves under a billionth of the move.
const MOST_DIVISIONS: usize = 7;
/// After this many divisions, parts are tried before any more.
const DIVISIONS_BEFORE_PARTS: usize = 1;
/// GJK stops once a plane leaves this share of the room that the best one would.
const GOOD_SHARE: f64 = 0.75;

/// Why two shapes were not proven to stay apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::robot) enum Unclear {
    /// They are within their margin at a sample.
    Breach,
    /// The budget ended, or they run too near their margin to tell.
    GaveUp,
}

/// The proof for one pair of shapes.
pub(super) struct PlaneProof<'a> {
    pub models: [&'a Model; 2],
    /// Gives A's track as B sees it, over some stretch of the move.
    pub track_of: &'a mut dyn FnMut(Stretch) -> Track,
    pub margin: f64,
    pub rounding: f64,
    /// Bounds for A's points, as B sees them.
    pub speed: f64,
    pub acceleration: f64,
    pub query: &'a mut Query,
    /// The number of planes that may still be sought.
    pub budget: &'a mut usize,
    /// The whole shapes are proven to be apart until this fraction of the move.
    pub apart_until: f64,
}

/// A stretch of the move, with A's track over it.
pub(super) struct Samples<'a> {
    pub stretch: Stretch,
    pub track: &'a Track,
    pub divisions: usize,
}

/// A unit normal in B's frame that points toward A, and how far B reaches along it.
#[derive(Clone, Copy)]
struct SeparatingPlane {
    normal: Vector,
    height: f64,
}

type Parts<'a, 'b> = [&'b ConvexBound<'a>; 2];

impl PlaneProof<'_> {
    /// Proves that two parts keep their margin in the `open` intervals. It starts in the interval `first`, and from a
    /// `guess` at the direction from B to A.
    pub fn prove(
        &mut self,
        parts: Parts,
        samples: &Samples,
        mut open: Intervals,
        (first, mut guess): (usize, Vector),
    ) -> Result<(), Unclear> {
        let touching = self.margin + parts[0].margin + parts[1].margin + self.rounding;
        let need = touching + samples.stretch.sag(self.acceleration);
        let plenty = need + self.speed * samples.stretch.step * 4.0;
        let is_whole = parts.iter().all(|it| it.is_whole());
        let mut next = Some(first).filter(|it| open >> it & 1 == 1);
        while open != 0 {
            let interval = next.take().unwrap_or_else(|| middle_of_first_run(open));
            if is_whole && samples.divisions == 0 {
                self.apart_until =
                    self.apart_until.min(samples.stretch.time_of(open.trailing_zeros() as usize));
            }
            let mut is_apart = true;
            for sample in [interval, interval + 1] {
                *self.budget = self.budget.checked_sub(1).ok_or(Unclear::GaveUp)?;
                let (plane, gap) =
                    separate(parts, &samples.track.at(sample), guess, [touching, plenty]);
                guess = plane.normal;
                is_apart = gap > touching;
                if gap > need {
                    open &= !plane.lasts(parts[0], samples.track, sample, open, need);
                } else if !is_apart && is_whole && self.is_breached(&samples.track.at(sample)) {
                    return Err(Unclear::Breach);
                }
                if !is_apart || open >> interval & 1 == 0 {
                    break;
                }
            }
            if open >> interval & 1 == 0 {
                continue;
            }
            checkpoint();
            let [a, b] = parts.map(ConvexBound::size_to_split);
            if a.or(b).is_some() && (!is_apart || samples.divisions >= DIVISIONS_BEFORE_PARTS) {
                let mut prove = |parts: Parts| self.prove(parts, samples, open, (interval, guess));
                return match a > b {
                    true => parts[0].parts().try_for_each(|part| prove([&part, parts[1]])),
                    false => parts[1].parts().try_for_each(|part| prove([parts[0], &part])),
                };
            } else if !is_apart || samples.divisions == MOST_DIVISIONS {
                let is_breached = [interval, interval + 1]
                    .iter()
                    .any(|&it| self.is_breached(&samples.track.at(it)));
                return Err(if is_breached { Unclear::Breach } else { Unclear::GaveUp });
            }
            let stretch = samples.stretch.interval(interval);
            let finer = Samples {
                stretch,
                track: &(self.track_of)(stretch),
                divisions: samples.divisions + 1,
            };
            self.prove(parts, &finer, ALL_INTERVALS, (INTERVALS / 2, guess))?;
            open &= !(1 << interval);
        }
        Ok(())
    }

    /// Asks exactly whether the shapes are within their margin. That also finds one that is inside the other, which
    /// the parts of their surfaces could not show.
    fn is_breached(&mut self, place: &Rigid) -> bool {
        let turn = nalgebra::Rotation3::from_matrix_unchecked(place.rotation);
        let a =
            self.models[0].at_unchecked(Pose::from_parts(place.translation.into(), turn.into()));
        self.query.within(a, self.models[1], self.margin)
    }
}

fn middle_of_first_run(open: Intervals) -> usize {
    (open.trailing_zeros() + (open >> open.trailing_zeros()).trailing_ones() / 2) as usize
}

/// Finds a plane between two parts, with A at `place`, and the gap across it. The search ends once the gap is
/// `plenty` or nearly the widest, or once it is sure that the parts are `touching`.
#[inline]
fn separate(
    [a, b]: Parts,
    place: &Rigid,
    guess: Vector,
    [touching, plenty]: [f64; 2],
) -> (SeparatingPlane, f64) {
    let best = Cell::new((SeparatingPlane { normal: guess, height: 0.0 }, f64::NEG_INFINITY));
    let farthest = |normal: &Vector| {
        let (on_a, on_b) =
            (place.apply(&a.farthest(&-place.rotation.tr_mul(normal))), b.farthest(normal));
        let gap = (on_a - on_b).dot(normal);
        if gap > best.get().1 {
            best.set((SeparatingPlane { normal: *normal, height: on_b.coords.dot(normal) }, gap));
        }
        (Point::from(on_b - on_a), 0)
    };
    let are_enough = |lower: f64, upper: f64| {
        lower > plenty || upper <= touching || lower - touching > GOOD_SHARE * (upper - touching)
    };
    approach(&Point::origin(), guess, farthest, are_enough);
    best.get()
}

impl SeparatingPlane {
    /// The `open` intervals around a `sample` in which A stays over `need` in front, as it does at that sample.
    #[inline]
    fn lasts(
        &self,
        a: &ConvexBound,
        track: &Track,
        sample: usize,
        open: Intervals,
        need: f64,
    ) -> Intervals {
        let (OrientedBox { centre, axes, half }, rounding) = a.outer_box();
        let is_in_front = |&sample: &usize| {
            let place = track.at(sample);
            let inward = -place.rotation.tr_mul(&self.normal);
            let room = place.translation.dot(&self.normal) - self.height - need;
            let by_box = centre.coords.dot(&inward)
                + (0..3).map(|k| half[k] * axes[k].dot(&inward).abs()).sum::<f64>();
            by_box + rounding < room || a.farthest(&inward).coords.dot(&inward) < room
        };
        let (earliest, latest) = (open.trailing_zeros() as usize, open.ilog2() as usize + 1);
        let later = (sample + 1..=latest).take_while(is_in_front).count();
        let earlier = (earliest..sample).rev().take_while(is_in_front).count();
        ((1 << (earlier + later)) - 1) << (sample - earlier)
    }
}
