//! The upper bound: descents from many free moves.

use std::f64::consts::TAU;

use super::descent::{Descent, Patience};
use super::space::{Blocker, Space};
use crate::geom::half_space::HalfSpace;
use crate::geom::polygon::area_vector;
use crate::geom::{Triangle, Vector};

/// The steps of a sequence that fills a cube evenly: powers of the root of x⁴ = x + 1.
const STRIDES: [f64; 3] =
    [0.819_172_513_396_164_5, 0.671_043_606_703_789_3, 0.549_700_477_901_970_3];
/// Samples are between these shares of the best length. One that is a little longer may lead to a shorter.
const SAMPLE_SHARES: [f64; 2] = [0.4, 1.25];
/// A sample that is not free is pushed on by this share, which leads it into nearby pockets.
const PUSH_SHARE: f64 = 0.3;

#[derive(Clone, Debug, Default)]
pub(super) struct Hunt {
    /// The shortest free move so far, and its length.
    pub best: Vector,
    pub length: f64,
    is_minimum: bool,
    /// A move this short ends the hunt.
    enough: f64,
    descent: Descent,
    /// The walls that each descent ended against, and where each one's end.
    walls: Vec<HalfSpace>,
    ends: Vec<usize>,
}

impl Hunt {
    pub fn restart(&mut self, enough: f64) {
        (self.length, self.enough) = (f64::INFINITY, enough);
        self.walls.clear();
        self.ends.clear();
    }

    pub fn is_over(&self) -> bool {
        self.length <= self.enough
    }

    /// Takes a move that is known to be the shortest.
    pub fn accept(&mut self, shift: Vector) {
        if shift.norm() < self.length {
            (self.best, self.length, self.is_minimum) = (shift, shift.norm(), true);
        }
    }

    /// Descends from a free move.
    pub fn descend(&mut self, space: &mut Space, start: Vector) {
        let patience =
            Patience { slides: 16, least_gain: 3e-3, rival: self.length, enough: self.enough };
        let end = self.descent.run(space, start, patience);
        let end = if end.norm() < self.length { space.unless_nested(end, start) } else { end };
        if end.norm() < self.length {
            (self.best, self.length, self.is_minimum) = (end, end.norm(), false);
        }
        if !self.descent.walls.is_empty() {
            self.walls.extend(&self.descent.walls);
            self.ends.push(self.walls.len());
        }
    }

    /// Takes the best move down to its local minimum.
    pub fn finish(&mut self, space: &mut Space) {
        if !self.is_minimum {
            let patience = Patience {
                slides: 64,
                least_gain: 1e-12,
                rival: f64::INFINITY,
                enough: self.enough,
            };
            let end = self.descent.run(space, self.best, patience);
            self.best = space.unless_nested(end, self.best);
            (self.length, self.is_minimum) = (self.best.norm(), true);
        }
    }

    /// Goes on along a move that frees the models less `layer` until it frees them whole, and settles
    /// it against them.
    pub fn outgrow(&mut self, space: &mut Space, shift: &Vector, layer: f64) -> Option<Vector> {
        let way = shift.try_normalize(0.0)?;
        let mut onward =
            [4.0, 32.0, 256.0].into_iter().map(|layers| shift + way * (layers * layer));
        let free = onward.find(|onward| space.is_free(onward))?;
        let patience = Patience { slides: 8, least_gain: 1e-12, rival: f64::INFINITY, enough: 0.0 };
        Some(self.descent.run(space, free, patience))
    }

    /// Descends from `shift` if it is free, unless it would lead where an earlier descent did.
    /// Returns what was found in its way.
    pub fn try_from(&mut self, space: &mut Space, shift: Vector) -> Option<Blocker> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let mut basins = starts.zip(&self.ends).map(|(&start, &end)| &self.walls[start..end]);
        let leads_on = |walls: &[HalfSpace]| walls.iter().all(|wall| wall.height(&shift) >= 0.0);
        if self.is_over() || (shift.norm() >= self.length && basins.any(leads_on)) {
            return None;
        }
        space.blocker(&shift, 1).or_else(|| {
            self.descend(space, shift);
            None
        })
    }

    /// Doubles a move along the unit vector `way`, from `length` on, until it is free.
    pub fn escape(&mut self, space: &mut Space, way: &Vector, mut length: f64) {
        while length < space.span() && !space.is_free(&(way * length)) {
            length *= 2.0;
        }
        self.descend(space, way * length.min(space.span()));
    }

    /// Tries the axes of both models, along which parts are mostly drawn to fit.
    pub fn try_axes(&mut self, space: &mut Space) {
        let turn = space.shrunk.pair.b_in_a.rotation;
        for axis in (0..3).map(|k| Vector::ith(k, 1.0)) {
            for way in [axis, -axis, turn * axis, turn * -axis] {
                self.try_from(space, way * (1.05 * self.length));
            }
        }
    }

    /// Tries the move with this number in an even spread about the best length.
    pub fn try_sample(&mut self, space: &mut Space, number: u32) {
        let [height, turn, size] = STRIDES.map(|stride| (0.5 + stride * f64::from(number)).fract());
        let (z, (sin, cos)) = (2.0 * height - 1.0, (TAU * turn).sin_cos());
        let across = (1.0 - z * z).sqrt();
        let [least, most] = SAMPLE_SHARES.map(|share| share * self.length);
        let shift =
            Vector::new(across * cos, across * sin, z) * (most - (most - least) * size * size);
        if let Some(blocker) = self.try_from(space, shift) {
            let pushed = shift + way_out(space, blocker) * (PUSH_SHARE * self.length);
            self.try_from(space, pushed.cap_magnitude(most));
        }
    }
}

/// A unit vector along which the faces of `blocker` part.
pub(super) fn way_out(space: &Space, blocker: Blocker) -> Vector {
    let of_faces = match blocker {
        Blocker::Nested(_) => None,
        Blocker::Faces(faces) => {
            let normal = |face: Triangle| area_vector(&face).try_normalize(0.0).unwrap_or_default();
            let [a, b] = space.shrunk.corners(faces).map(normal);
            (a - b).try_normalize(1e-6)
        }
    };
    of_faces.or(space.shrunk.pair.between_centres().try_normalize(0.0)).unwrap_or(Vector::z())
}
