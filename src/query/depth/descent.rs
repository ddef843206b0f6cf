//! Shortening a free move, after PolyDepth (Je, Tang, Lee, Lee and Kim, 2012).
//!
//! B slides toward the shortest move that the walls met so far allow. Each contact adds a wall, and
//! a wall is dropped once B has slid off its faces. B never leaves free space, and the move never grows.

use super::space::Space;
use crate::geom::Vector;
use crate::geom::half_space::{HalfSpace, nearest_in_all};
use crate::mesh::FaceId;

/// Walls that keep a move this many times as long as its rival seldom give way.
const HOPELESS_RATIO: f64 = 1.05;

/// When to stop short of a local minimum.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub slides: usize,
    /// A round must gain this share of the length.
    pub least_gain: f64,
    /// It must be on course to beat this length.
    pub rival: f64,
    /// No move need be shorter than this.
    pub enough: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Descent {
    /// Those that the last descent ended against.
    pub walls: Vec<HalfSpace>,
    faces: Vec<[FaceId; 2]>,
}

impl Descent {
    /// A free move no longer than `at`, which is free.
    pub fn run(&mut self, space: &mut Space, mut at: Vector, patience: Patience) -> Vector {
        self.walls.clear();
        self.faces.clear();
        let (skin, mut last) = (space.shrunk.skin, at.norm());
        for _ in 0..patience.slides {
            let Some(target) = nearest_in_all(&self.walls, &Vector::zeros(), skin / 4.0) else {
                break;
            };
            // The two walls of an exact fit are all but parallel, and may meet anywhere.
            let longest = (at.norm() + 8.0 * skin).min(patience.rival * HOPELESS_RATIO);
            if target.norm() > longest || at.norm() <= patience.enough {
                break;
            }
            if let Some(stop) = space.slide(&at, &target) {
                at += (target - at).normalize() * stop.travel;
                self.walls.insert(0, stop.wall);
                self.faces.insert(0, stop.faces);
                continue;
            }
            at = target;
            let gain = std::mem::replace(&mut last, at.norm()) - last;
            let is_hopeless = last - 2.0 * gain > patience.rival;
            if gain <= patience.least_gain * last || is_hopeless || !self.drop_walls(space, &at) {
                break;
            }
        }
        at
    }

    /// Keeps the walls whose faces touch at `at`. True if one that held B back was dropped.
    fn drop_walls(&mut self, space: &mut Space, at: &Vector) -> bool {
        let (near, mut is_released) = (8.0 * space.shrunk.skin, false);
        for k in (0..self.walls.len()).rev() {
            let is_tight = self.walls[k].height(at) <= near;
            // A round shape leaves a face by the square of how far it slides, so touching shows little.
            let may_stay = is_tight && !space.shrunk.is_round();
            if !may_stay || self.has_slid_off(k, space, at, near) {
                is_released |= is_tight;
                self.walls.remove(k);
                self.faces.remove(k);
            }
        }
        is_released
    }

    /// Whether B is at or past the edge of a wall, so that another side of its obstacle holds too.
    fn has_slid_off(&self, wall: usize, space: &mut Space, at: &Vector, near: f64) -> bool {
        space.shrunk.overlap(self.faces[wall], at, space.obstacle);
        let is_other = |way: &&HalfSpace| way.normal.dot(&self.walls[wall].normal) < 1.0 - 1e-12;
        space.obstacle.ways_out.iter().filter(is_other).any(|way| way.height(at) > -near)
    }
}
