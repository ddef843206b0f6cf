//! Empty balls outside the body, which stand for all that a hull must keep out of.
//!
//! A ball that is clear of the body by its whole radius, shrunk by the error, holds only points
//! that are too far from it. So a hull that enters one is surely wrong, and the converse is left to
//! the proof. Each point at which a proof fails becomes a new ball.

use std::collections::HashMap;

use super::body::{Body, Closest};
use super::certify::Peak;
use super::goal::Goal;
use super::region::ErrorRegion;
use crate::geom::polygon::area_vector;
use crate::geom::{Bounds, Plane, Point, Vector, triangle};
use crate::random::Random;
use crate::workers::checkpoint;

/// The radius of the largest ball, as a multiple of the error. Larger ones take longer to find and cover little more.
const LARGEST: f64 = 12.0;
/// A ball is tested against the clusters that come within this many errors of its anchor.
pub(super) const REACH: f64 = 2.0;
/// Balls are added until a hull can slip between them by only this share of the error.
const BALL_GAP: f64 = 0.04;
/// A ball is tried at this many places on each square of the boundary whose side is the error, and at
/// no more than the next number of places in all.
const SAMPLE_DENSITY: f64 = 1.0;
const MOST_SAMPLES: f64 = 8000.0;
/// The grid that finds the balls near a place has this many cells along the diagonal.
const CELLS: f64 = 24.0;

#[derive(Clone, Copy)]
pub(super) struct EmptyBall {
    pub centre: Point,
    /// The distance from the centre to the body.
    pub clearance: f64,
    /// The point near the body that it was made to rule out.
    pub anchor: Point,
    /// The error of the region that the anchor is in, if it is in one.
    pub own_error: Option<f64>,
}

#[derive(Default)]
pub(super) struct EmptyBalls {
    pub all: Vec<EmptyBall>,
    by_cell: HashMap<[i32; 3], Vec<u32>>,
}

impl EmptyBalls {
    /// Adds balls all over these `faces`, wherever a hull could swell by `error`. With a `region`, they
    /// are only within it, and for its error. Without one, they are only outside all regions.
    pub fn sample(
        &mut self,
        goal: &Goal,
        faces: &[u32],
        region: Option<&ErrorRegion>,
        error: f64,
        random: &mut Random,
    ) {
        let (body, own_error) = (goal.body, region.map(|it| it.error));
        let error = own_error.unwrap_or(error);
        let is_near = |&face: &u32| {
            region.is_none_or(|it| {
                it.may_meet(&Bounds::around(body.boundary[face as usize]).grown(error))
            })
        };
        let faces = Vec::from_iter(faces.iter().copied().filter(is_near));
        let area: f64 =
            faces.iter().map(|&face| triangle::area(&body.boundary[face as usize])).sum();
        let density = (SAMPLE_DENSITY / (error * error)).min(MOST_SAMPLES / area);
        for (p, normal, face) in boundary_samples(body, &faces, density, random) {
            checkpoint();
            let is_closed = face as usize >= body.mesh.face_count() || body.is_solid_at(face);
            for normal in [normal, -normal].into_iter().take(if is_closed { 1 } else { 2 }) {
                let anchor = p + normal * error;
                if body.reaches_past(&Plane { normal, through: anchor })
                    && goal.own_error_at(&anchor) == own_error
                    && !self.forbid(&(anchor + normal * (BALL_GAP * error)), error)
                {
                    let touched = Closest { distance: 0.0, point: p, face };
                    let (centre, clearance) = empty_ball(body, &touched, &normal, error);
                    if clearance > error && !body.contains(&centre) {
                        self.add(EmptyBall { centre, clearance, anchor, own_error });
                    }
                }
            }
        }
    }

    /// Adds the largest ball that shows a `peak` to be as far from the body as it is.
    pub fn add_at(
        &mut self,
        body: &Body,
        peak: &Peak,
        own_error: Option<f64>,
        error: f64,
    ) -> EmptyBall {
        checkpoint();
        let (Peak { point: p, closest }, error) = (peak, own_error.unwrap_or(error));
        let ball = (p - closest.point)
            .try_normalize(0.0)
            .map(|way| empty_ball(body, closest, &way, error));
        let shows_it = |(centre, clearance): &(Point, f64)| {
            clearance - (centre - p).norm() >= closest.distance - BALL_GAP * error / 8.0
        };
        let (centre, clearance) = ball.filter(shows_it).unwrap_or((*p, closest.distance));
        self.add(EmptyBall { centre, clearance, anchor: *p, own_error })
    }

    fn add(&mut self, ball: EmptyBall) -> EmptyBall {
        self.by_cell.entry(cell_of(&ball.anchor)).or_default().push(self.all.len() as u32);
        self.all.push(ball);
        ball
    }

    /// Whether a ball already rules out `p`.
    fn forbid(&self, p: &Point, error: f64) -> bool {
        let holds = |ball: &EmptyBall| (ball.centre - p).norm() <= ball.clearance - error;
        self.within(Bounds::around([*p]).grown(REACH * error))
            .any(|id| holds(&self.all[id as usize]))
    }

    /// The balls whose anchors are in `bounds`.
    pub fn within(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        let (low, high) = (cell_of(&bounds.min), cell_of(&bounds.max));
        let along = move |axis: usize| low[axis]..=high[axis];
        let cells = along(0)
            .flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])));
        let ids = cells.filter_map(|cell| self.by_cell.get(&cell)).flatten().copied();
        ids.filter(move |&id| bounds.holds(&self.all[id as usize].anchor))
    }
}

fn cell_of(p: &Point) -> [i32; 3] {
    [p.x, p.y, p.z].map(|x| (x.clamp(-0.5, 0.5) * CELLS).floor() as i32)
}

/// Points on the boundary in random order, each with its normal and its face.
pub(super) fn boundary_samples(
    body: &Body,
    faces: &[u32],
    density: f64,
    random: &mut Random,
) -> Vec<(Point, Vector, u32)> {
    let (mut samples, mut due) = (Vec::new(), 0.5);
    for &face in faces {
        let corners @ [a, b, c] = &body.boundary[face as usize];
        let normal = area_vector(corners);
        due += density * normal.norm() / 2.0;
        while due >= 1.0 {
            let (across, along) = (random.uniform().sqrt(), random.uniform());
            samples.push((a + ((b - a) + (c - b) * along) * across, normal.normalize(), face));
            due -= 1.0;
        }
    }
    random.shuffle(&mut samples);
    samples
}

/// The centre and clearance of about the largest empty ball that touches the boundary at `closest`, by the
/// shrinking method of Ma, Bae and Choi (2012).
fn empty_ball(body: &Body, closest: &Closest, normal: &Vector, error: f64) -> (Point, f64) {
    let (mut radius, mut face) = (largest_radius(error), closest.face);
    loop {
        let centre = closest.point + normal * radius;
        let other = body.closest(&centre, face);
        let chord = other.point - closest.point;
        let smaller = chord.norm_squared() / (2.0 * normal.dot(&chord));
        if other.distance >= radius - BALL_GAP * error / 8.0
            || radius <= error
            || !(0.0..radius).contains(&smaller)
        {
            return (centre, other.distance);
        }
        (radius, face) = (smaller, other.face);
    }
}

/// Roughly how many hulls `error` takes. Over a hollow of radius r, a hull spans about 8 r errors
/// of area, and it is seldom much smaller than a face.
pub(super) fn likely_hulls(body: &Body, error: f64) -> f64 {
    const SAMPLES: f64 = 256.0;
    let area: f64 = body.boundary.iter().map(triangle::area).sum();
    let share = |(p, normal, face): (Point, Vector, u32)| {
        let radius = empty_ball(body, &Closest { distance: 0.0, point: p, face }, &normal, error).1;
        let is_hollow = radius > error && radius < 0.9 * largest_radius(error);
        if is_hollow {
            (8.0 * radius * error).max(triangle::area(&body.boundary[face as usize])).recip()
        } else {
            0.0
        }
    };
    let faces = Vec::from_iter(0..body.boundary.len() as u32);
    boundary_samples(body, &faces, SAMPLES / area, &mut Random::new(0))
        .into_iter()
        .map(share)
        .sum::<f64>()
        * area
        / SAMPLES
}

fn largest_radius(error: f64) -> f64 {
    (LARGEST * error).clamp(0.15, 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_ball_is_as_far_from_an_ell_as_its_clearance_says() {
        let (body, error) = (Body::of_shape("ell"), 0.03);
        let goal = Goal::new(&body, &Default::default(), &Default::default(), error).unwrap();
        let (mut balls, faces) =
            (EmptyBalls::default(), Vec::from_iter(0..body.boundary.len() as u32));
        balls.sample(&goal, &faces, None, error, &mut Random::new(1));
        assert!(!balls.all.is_empty());

        let in_notch = body.to_local(&Point::new(1.5, 1.3, 0.5));
        balls.add_at(
            &body,
            &Peak { point: in_notch, closest: body.closest(&in_notch, 0) },
            None,
            error,
        );
        assert!(balls.forbid(&in_notch, error));

        let arms = [[2.0, 1.0, 1.0], [1.0, 2.0, 1.0]].map(|max| Bounds::between([0.0; 3], max));
        for ball in &balls.all {
            let centre = Bounds::around([body.to_world(&ball.centre)]);
            let distance = arms[0].distance(&centre).min(arms[1].distance(&centre)) / body.unit;
            assert!(distance > error && (distance - ball.clearance).abs() < 1e-9);
        }
    }
}
