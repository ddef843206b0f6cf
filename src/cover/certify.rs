//! A proven bound on how far any point of a hull, on it or inside it, is from the body.
//!
//! The hull is cut into convex cells until each is bounded by one of these:
//!
//! - The distance from one triangle is convex, so over a cell it is greatest at a corner.
//! - If a cell, shrunk about a point in the body, meets none of the body's boundary, then it is in
//!   the body, and no point of the cell has moved far.

use std::sync::Arc;

use rayon::prelude::*;

use super::body::{Body, Closest};
use crate::geom::{Bounds, Plane, Point, Polyhedron, Vector, span};
use crate::workers::checkpoint;

/// A bound is good enough within this share of a distance that was met nearby.
const PRECISION: f64 = 0.01;
/// `PRECISION` is loosened by its own size again after each this many cells, so that the work always ends.
const CELLS_A_STEP: f64 = 20_000.0;
/// Once this many peaks are known, only a worse one than all of them is sought.
const MOST_PEAKS: usize = 24;
/// A cell with more facets is cut before it is shrunk.
const MOST_SHRUNK_FACETS: usize = 40;
/// A cut along a wall takes off no less than this share of the bound.
const LEAST_SLICE: f64 = 0.1;

/// A point of a hull that is farther from the body than those around it.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub point: Point,
    pub closest: Closest,
}

pub(super) struct CheckedHull {
    pub points: Vec<Point>,
    /// No point of it is farther from the body.
    pub bound: f64,
    /// Some point of it is this far from the body.
    pub reached: f64,
    /// The peaks that come near the allowed error or pass it.
    pub peaks: Vec<Peak>,
}

impl CheckedHull {
    /// The hull of `points`, which must have a volume. A bound under `allowed` is not tightened.
    pub fn new(body: &Body, points: Vec<Point>, allowed: f64) -> Self {
        Self::within_budget(body, points, allowed, usize::MAX).expect("there is no limit")
    }

    /// As [`new`](Self::new), but None if the proof takes more than `most_cells`.
    pub fn within_budget(
        body: &Body,
        points: Vec<Point>,
        allowed: f64,
        most_cells: usize,
    ) -> Option<Self> {
        Self::check(body, points, (allowed, false), most_cells)
    }

    /// As [`within_budget`](Self::within_budget), but also None unless the bound is at most `allowed`.
    pub fn proven_within(
        body: &Body,
        points: Vec<Point>,
        allowed: f64,
        most_cells: usize,
    ) -> Option<Self> {
        Self::check(body, points, (allowed, true), most_cells)
    }

    fn check(
        body: &Body,
        points: Vec<Point>,
        (allowed, is_strict): (f64, bool),
        most_cells: usize,
    ) -> Option<Self> {
        let whole = Polyhedron::around(&points);
        let mut check = SwellProof {
            body,
            allowed,
            is_strict,
            cells: 0,
            hull: Self { points, bound: 0.0, reached: 0.0, peaks: Vec::new() },
        };
        let mut waiting = vec![(whole, 0)];
        while let Some((cell, guess)) = waiting.pop() {
            checkpoint();
            if check.cells > most_cells || is_strict && check.hull.reached > allowed {
                return None;
            } else if let Some((plane, face)) = check.bound_or_cut(&cell, guess) {
                let halves =
                    cell.split(&plane).0.into_iter().filter(|half| !half.points().is_empty());
                waiting.extend(halves.map(|half| (half, face)));
            }
        }
        Some(check.hull)
    }
}

pub(super) type CheckedHulls = Vec<Arc<CheckedHull>>;

pub(super) fn bound_of(hulls: &CheckedHulls) -> f64 {
    hulls.iter().map(|hull| hull.bound).fold(0.0, f64::max)
}

/// Brings the bound down to the worst point that is known, or to `least`, for as long as no hull
/// takes more than so many cells.
pub(super) fn tightened(
    body: &Body,
    mut hulls: CheckedHulls,
    least: f64,
    most_cells: usize,
) -> CheckedHulls {
    loop {
        let (bound, reached) =
            (bound_of(&hulls), hulls.iter().map(|hull| hull.reached).fold(least, f64::max));
        let allowed = (reached * (1.0 + PRECISION)).max(bound / 4.0);
        let check = |hull: &Arc<CheckedHull>| match hull.bound > allowed {
            true => CheckedHull::within_budget(body, hull.points.clone(), allowed, most_cells)
                .map(Arc::new),
            false => Some(hull.clone()),
        };
        let is_loose = bound > allowed * (1.0 + PRECISION);
        match is_loose
            .then(|| hulls.par_iter().map(check).collect::<Option<CheckedHulls>>())
            .flatten()
        {
            Some(tighter) if bound_of(&tighter) < bound * (1.0 - PRECISION) => hulls = tighter,
            _ => return hulls,
        }
    }
}

struct SwellProof<'a> {
    body: &'a Body,
    allowed: f64,
    /// Whether no peak excuses a bound over `allowed`.
    is_strict: bool,
    cells: usize,
    hull: CheckedHull,
}

impl SwellProof<'_> {
    /// None if the cell is bounded well enough. Otherwise it gives a cut, and a face nearby.
    fn bound_or_cut(&mut self, cell: &Polyhedron, guess: u32) -> Option<(Plane, u32)> {
        self.cells += 1;
        let (points, bounds) = (cell.points(), cell.bounds());
        let centre =
            Point::from(points.iter().map(|p| p.coords).sum::<Vector>() / points.len() as f64);
        let radius = points.iter().map(|p| (p - centre).norm_squared()).fold(0.0, f64::max).sqrt();
        let closest = self.body.closest(&centre, guess);
        let enough = self.enough(&centre, radius);
        let (worst, by_face) = self.worst_corner(points, &closest, enough);
        if by_face <= enough {
            return self.accept(by_face);
        }
        let size = bounds.size();
        let mut cut = Plane { normal: Vector::ith(size.imax(), 1.0), through: bounds.centre() };
        if self.body.contains(&centre) {
            if radius <= enough
                || self.is_inside_shrunk(cell, &centre, 1.0 - enough / radius, &closest)
            {
                return self.accept(enough.min(radius));
            }
        } else if closest.distance > 0.25 * enough || radius <= enough {
            let other = self.body.closest(&worst, closest.face);
            self.note(Peak { point: centre, closest });
            if other.distance > self.hull.reached.min(self.least_peak())
                && !self.body.contains(&worst)
            {
                self.note(Peak { point: worst, closest: other });
            }
            if by_face <= self.enough(&centre, radius) {
                return self.accept(by_face);
            }
            cut = ridge([(centre, closest), (worst, other)], points).unwrap_or(cut);
        }
        Some((self.buried_wall(&closest, points, radius, enough).unwrap_or(cut), closest.face))
    }

    /// The plane of the face at `closest`, if it is a wall across the cell with material on both sides,
    /// as where shells overlap. Halving would else go on until the cells on it are as small as the error.
    fn buried_wall(
        &self,
        closest: &Closest,
        points: &[Point],
        radius: f64,
        enough: f64,
    ) -> Option<Plane> {
        let corners @ [a, b, c] = self.body.boundary[closest.face as usize];
        let wall = Plane { normal: (b - a).cross(&(c - a)).try_normalize(0.0)?, through: a };
        let (low, high) = span(points.iter().map(|p| wall.height(p)));
        let step = LEAST_SLICE * enough;
        (self.body.mesh.shells().len() > 1
            && Bounds::around(corners).diagonal() >= radius
            && (-low).min(high) > step
            && [-step, step]
                .iter()
                .all(|&by| self.body.contains(&(closest.point + wall.normal * by))))
        .then_some(wall)
    }

    /// The corner that is farthest from the face of `closest`, and a bound on how far.
    fn worst_corner(&self, points: &[Point], closest: &Closest, enough: f64) -> (Point, f64) {
        let mut worst = (points[0], 0.0);
        for (place, p) in points.iter().enumerate() {
            let rough = (p - closest.point).norm();
            if rough > worst.1 && (points.len() > 64 || !points[..place].contains(p)) {
                let distance = if rough <= 0.5 * enough {
                    rough
                } else {
                    self.body.closest_on(closest.face, p).distance
                };
                worst = if distance > worst.1 { (*p, distance) } else { worst };
            }
        }
        worst
    }

    fn is_inside_shrunk(
        &self,
        cell: &Polyhedron,
        centre: &Point,
        share: f64,
        closest: &Closest,
    ) -> bool {
        if cell.planes.len() > MOST_SHRUNK_FACETS {
            return false;
        }
        let (shrink, Bounds { min, max }) =
            (|p: &Point| centre + (p - centre) * share, cell.bounds());
        // Moved out a little, so that rounding loses no face.
        let shrunk = |plane: &Plane| Plane {
            through: shrink(&plane.through) + plane.normal * 1e-13,
            ..*plane
        };
        let planes: Vec<Plane> = cell.planes.iter().map(shrunk).collect();
        planes.iter().any(|plane| plane.height(&closest.point) > 0.0)
            && !self
                .body
                .may_cross(&Bounds { min: shrink(&min), max: shrink(&max) }.grown(1e-13), &planes)
    }

    fn accept(&mut self, bound: f64) -> Option<(Plane, u32)> {
        self.hull.bound = self.hull.bound.max(bound);
        None
    }

    fn margin(&self) -> f64 {
        1.0 + PRECISION * (1.0 + self.cells as f64 / CELLS_A_STEP)
    }

    fn least_peak(&self) -> f64 {
        self.allowed / self.margin()
    }

    /// A cell whose bound is at most this is not cut further.
    fn enough(&self, centre: &Point, radius: f64) -> f64 {
        let is_near = |peak: &&Peak| {
            self.hull.peaks.len() >= MOST_PEAKS
                || (peak.point - centre).norm() <= radius + peak.closest.distance
        };
        let near = self.hull.peaks.iter().filter(|_| !self.is_strict).filter(is_near);
        near.map(|peak| peak.closest.distance * self.margin()).fold(self.allowed, f64::max)
    }

    fn note(&mut self, peak: Peak) {
        let distance = peak.closest.distance;
        self.hull.reached = self.hull.reached.max(distance);
        let is_near = |other: &Peak| {
            (other.point - peak.point).norm() <= distance.min(other.closest.distance)
        };
        let is_outdone = self
            .hull
            .peaks
            .iter()
            .any(|other| is_near(other) && other.closest.distance >= distance);
        let has_room = self.hull.peaks.len() < MOST_PEAKS || distance == self.hull.reached;
        if distance >= self.least_peak() && !is_outdone && has_room {
            self.hull.peaks.retain(|other| !is_near(other));
            self.hull.peaks.push(peak);
        }
    }
}

/// Between two walls the distance has a ridge, which no one face can bound. This is the plane of
/// that ridge, if two points lie on either side of one and it cuts the hull of `points` fairly.
fn ridge(sides: [(Point, Closest); 2], points: &[Point]) -> Option<Plane> {
    let [first, second] = sides.map(|(p, closest)| {
        Some(Plane { normal: (p - closest.point).try_normalize(1e-12)?, through: closest.point })
    });
    let (first, second, start) = (first?, second?, sides[0].0);
    let across = Some(first.normal - second.normal).filter(|across| across.norm() > 0.7)?;
    let through =
        start + across * ((second.height(&start) - first.height(&start)) / across.norm_squared());
    let plane = Plane { normal: across.normalize(), through };
    let (low, high) = span(points.iter().map(|p| plane.height(p)));
    ((-low).min(high) > 0.15 * (high - low)
        && high - low > 0.1 * Bounds::around(points.iter().copied()).diagonal())
    .then_some(plane)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hull_of_an_ell_swells_by_half_the_side_of_its_notch() {
        // The farthest points are over (1.5, 1.5), which is 0.5 from both walls of the notch.
        let body = Body::of_shape("ell");
        let (corners, swell) = (|| body.boundary.concat(), 0.5 / body.unit);
        let hull = CheckedHull::new(&body, corners(), 0.5 * swell);
        assert!(hull.reached <= swell + 1e-9, "{} was reached", hull.reached);
        assert!((swell - 1e-9..1.05 * swell).contains(&hull.bound), "{} was proven", hull.bound);

        let is_proven =
            |allowed| CheckedHull::proven_within(&body, corners(), allowed, 100_000).is_some();
        assert!(is_proven(1.1 * swell) && !is_proven(0.9 * swell));
    }
}
