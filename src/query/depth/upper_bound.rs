//! The upper bound on a depth: the shortest move that descents from many free moves end at.

use std::f64::consts::TAU;

use super::configuration_space::{Collision, ConfigurationSpace};
use super::descent::{Descent, StoppingRule};
use crate::geom::half_space::HalfSpace;
use crate::geom::polygon::area_vector;
use crate::geom::{Triangle, Vector};

/// The strides of a low-discrepancy sequence in a cube. They are powers of the root of x⁴ = x + 1.
const STRIDES: [f64; 3] =
    [0.819_172_513_396_164_5, 0.671_043_606_703_789_3, 0.549_700_477_901_970_3];
/// Samples are between these shares of the best length. One that is a little longer may lead to a shorter.
const SAMPLE_SHARES: [f64; 2] = [0.4, 1.25];
/// A sample that is not free is pushed on by this share, which leads it into nearby pockets.
const PUSH_SHARE: f64 = 0.3;
/// A move along an axis is tried at this multiple of the best length.
const AXIS_SHARE: f64 = 1.05;
/// A move is extended by these multiples of the eroded thickness in turn. A glancing one needs the most.
const EXTENSIONS: [f64; 3] = [2.0, 16.0, 128.0];
/// A descent from a sample only has to show whether it is worth finishing.
const ROUGH: StoppingRule =
    StoppingRule { slides: 16, least_gain: 3e-3, to_beat: f64::INFINITY, enough: 0.0 };
/// The last descent goes on to a local minimum.
const FINE: StoppingRule = StoppingRule { slides: 64, least_gain: 1e-12, ..ROUGH };
/// A descent that starts a few layers from its end meets few constraints.
const SHORT: StoppingRule = StoppingRule { slides: 8, ..FINE };

#[derive(Clone, Debug, Default)]
pub(super) struct UpperBound {
    /// The shortest free move so far.
    pub best: Vector,
    /// The length of `best`, which is infinite until there is one.
    pub length: f64,
    /// Whether `best` is a local minimum.
    is_minimum: bool,
    /// A move this short ends the search.
    enough: f64,
    descent: Descent,
    /// The constraints that the descents ended against, one descent after another.
    constraints: Vec<HalfSpace>,
    /// For each descent, the end of its run in `constraints`.
    ends: Vec<usize>,
}

impl UpperBound {
    pub fn restart(&mut self, enough: f64) {
        (self.length, self.enough) = (f64::INFINITY, enough);
        self.constraints.clear();
        self.ends.clear();
    }

    pub fn is_short_enough(&self) -> bool {
        self.length <= self.enough
    }

    /// Takes a move that is known to be the shortest.
    pub fn accept(&mut self, shift: Vector) {
        if shift.norm() < self.length {
            (self.best, self.length, self.is_minimum) = (shift, shift.norm(), true);
        }
    }

    /// Descends from a free move.
    pub fn descend(&mut self, space: &mut ConfigurationSpace, start: Vector) {
        let rule = StoppingRule { to_beat: self.length, enough: self.enough, ..ROUGH };
        let end = self.descent.run(space, start, rule);
        let end = if end.norm() < self.length { space.unless_nested(end, start) } else { end };
        if end.norm() < self.length {
            (self.best, self.length, self.is_minimum) = (end, end.norm(), false);
        }
        if !self.descent.constraints.is_empty() {
            self.constraints.extend(&self.descent.constraints);
            self.ends.push(self.constraints.len());
        }
    }

    /// Takes the best move down to its local minimum.
    pub fn finish(&mut self, space: &mut ConfigurationSpace) {
        if !self.is_minimum {
            let rule = StoppingRule { enough: self.enough, ..FINE };
            let end = self.descent.run(space, self.best, rule);
            self.best = space.unless_nested(end, self.best);
            (self.length, self.is_minimum) = (self.best.norm(), true);
        }
    }

    /// Extends `shift`, which frees the models once they are eroded by `thickness`, until it is free in
    /// `space` too. It then descends until B touches again.
    pub fn extend_until_free(
        &mut self,
        space: &mut ConfigurationSpace,
        shift: &Vector,
        thickness: f64,
    ) -> Option<Vector> {
        let way = shift.try_normalize(0.0)?;
        let mut onward = EXTENSIONS.into_iter().map(|times| shift + way * (times * thickness));
        let free = onward.find(|onward| space.is_free(onward))?;
        Some(self.descent.run(space, free, SHORT))
    }

    /// Descends from `shift` if it is free, unless it would lead where an earlier descent did.
    /// Returns what was found in its way.
    pub fn try_from(&mut self, space: &mut ConfigurationSpace, shift: Vector) -> Option<Collision> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let mut basins = starts.zip(&self.ends).map(|(&start, &end)| &self.constraints[start..end]);
        let leads_on = |constraints: &[HalfSpace]| {
            constraints.iter().all(|constraint| constraint.height(&shift) >= 0.0)
        };
        if self.is_short_enough() || (shift.norm() >= self.length && basins.any(leads_on)) {
            return None;
        }
        space.collision(&shift, 1).or_else(|| {
            self.descend(space, shift);
            None
        })
    }

    /// Doubles a move along the unit vector `way`, from `length` on, until it is free, and descends
    /// from there. The doubling ends at the span at the latest, where every move is free.
    pub fn descend_along(&mut self, space: &mut ConfigurationSpace, way: &Vector, mut length: f64) {
        while length < space.span() && !space.is_free(&(way * length)) {
            length *= 2.0;
        }
        self.descend(space, way * length.min(space.span()));
    }

    /// Tries the axes of both models, along which parts are mostly drawn to fit.
    pub fn try_axes(&mut self, space: &mut ConfigurationSpace) {
        let turn = space.eroded.pair.b_in_a.rotation;
        for axis in (0..3).map(|k| Vector::ith(k, 1.0)) {
            for way in [axis, -axis, turn * axis, turn * -axis] {
                self.try_from(space, way * (AXIS_SHARE * self.length));
            }
        }
    }

    /// Tries the move with this number in an even spread about the best length.
    pub fn try_sample(&mut self, space: &mut ConfigurationSpace, number: u32) {
        let [height, turn, size] = STRIDES.map(|stride| (0.5 + stride * f64::from(number)).fract());
        let (z, (sin, cos)) = (2.0 * height - 1.0, (TAU * turn).sin_cos());
        let across = (1.0 - z * z).sqrt();
        let [least, most] = SAMPLE_SHARES.map(|share| share * self.length);
        let shift =
            Vector::new(across * cos, across * sin, z) * (most - (most - least) * size * size);
        if let Some(collision) = self.try_from(space, shift) {
            let pushed = shift + parting_direction(space, collision) * (PUSH_SHARE * self.length);
            self.try_from(space, pushed.cap_magnitude(most));
        }
    }
}

/// A unit vector along which the faces of `collision` part, or else one from A's centre to B's.
pub(super) fn parting_direction(space: &ConfigurationSpace, collision: Collision) -> Vector {
    let of_faces = match collision {
        Collision::Nested(_) => None,
        Collision::Faces(faces) => {
            let normal = |face: Triangle| area_vector(&face).try_normalize(0.0).unwrap_or_default();
            let [a, b] = space.eroded.corners(faces).map(normal);
            (a - b).try_normalize(1e-6)
        }
    };
    of_faces.or(space.eroded.pair.between_centres().try_normalize(0.0)).unwrap_or(Vector::z())
}
