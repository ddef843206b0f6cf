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
use crate::geom::{Bounds, Plane, Point, Polyhedron, Vector, span, triangle};
use crate::workers::checkpoint;

/// A bound is good enough within this share of a distance that was met nearby.
const PRECISION: f64 = 0.01;
/// `PRECISION` is loosened by its own size again after each this many cells, so that the work always ends.
const CELLS_A_STEP: f64 = 20_000.0;
/// Once this many peaks are known, only a worse one than all of them is sought.
const MOST_PEAKS: usize = 24;
/// A cell with more facets is cut before it is shrunk.
const MOST_SHRUNK_FACETS: usize = 40;
/// A face is long if an edge of it has this many of the cell's radii, and the next number of bounds.
const LONG_IN_RADII: f64 = 0.5;
const LONG_IN_BOUNDS: f64 = 8.0;
/// A cut along a face takes off no less than this share of the bound.
const LEAST_SLICE: f64 = 0.1;

/// A point of a hull that is farther from the body than those around it.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub point: Point,
    pub closest: Closest,
}

/// How far some convex cells reach from the body.
#[derive(Clone)]
pub(super) struct Swell {
    pub cells: Arc<[Polyhedron]>,
    /// No point of them is farther from the body.
    pub bound: f64,
    /// The farthest point that was met is this far from the body.
    pub reached: f64,
    pub farthest: Option<Point>,
    /// The peaks that come near the allowed error or pass it.
    pub peaks: Vec<Peak>,
}

impl Swell {
    /// A bound under `allowed` is not tightened.
    pub fn new(body: &Body, cells: Arc<[Polyhedron]>, allowed: f64) -> Self {
        Self::prove(body, cells, (allowed, false), usize::MAX).expect("there is no limit")
    }

    /// None unless the bound is at most `allowed`, and its proof takes at most `most_cells`.
    pub fn proven_within(
        body: &Body,
        cells: Arc<[Polyhedron]>,
        allowed: f64,
        most_cells: usize,
    ) -> Option<Self> {
        Self::prove(body, cells, (allowed, true), most_cells)
    }

    fn prove(
        body: &Body,
        cells: Arc<[Polyhedron]>,
        (allowed, is_strict): (f64, bool),
        most_cells: usize,
    ) -> Option<Self> {
        let mut waiting = Vec::from_iter(cells.iter().map(|cell| (cell.clone(), 0)));
        let swell = Self { cells, bound: 0.0, reached: 0.0, farthest: None, peaks: Vec::new() };
        let mut proof = SwellProof { body, allowed, is_strict, cells: 0, swell };
        while let Some((cell, guess)) = waiting.pop() {
            checkpoint();
            if proof.cells > most_cells || is_strict && proof.swell.reached > allowed {
                return None;
            } else if let Some((plane, face)) = proof.bound_or_cut(&cell, guess) {
                let halves =
                    cell.split(&plane).0.into_iter().filter(|half| !half.points().is_empty());
                waiting.extend(halves.map(|half| (half, face)));
            }
        }
        Some(proof.swell)
    }
}

/// Brings the greatest bound down to the worst point that is known, or to `least`, for as long as no
/// proof takes more than so many cells. Returns that bound.
pub(super) fn tighten(body: &Body, swells: &mut Vec<Swell>, least: f64, most_cells: usize) -> f64 {
    let bound_of = |swells: &[Swell]| swells.iter().map(|it| it.bound).fold(0.0, f64::max);
    loop {
        let (bound, reached) =
            (bound_of(swells), swells.iter().map(|it| it.reached).fold(least, f64::max));
        let allowed = (reached * (1.0 + PRECISION)).max(bound / 4.0);
        let again = |swell: &Swell| match swell.bound > allowed {
            true => Swell::prove(body, swell.cells.clone(), (allowed, false), most_cells),
            false => Some(swell.clone()),
        };
        let is_loose = bound > allowed * (1.0 + PRECISION);
        match is_loose.then(|| swells.par_iter().map(again).collect::<Option<Vec<_>>>()).flatten() {
            Some(tighter) if bound_of(&tighter) < bound * (1.0 - PRECISION) => *swells = tighter,
            _ => return bound,
        }
    }
}

struct SwellProof<'a> {
    body: &'a Body,
    allowed: f64,
    /// Whether no peak excuses a bound over `allowed`.
    is_strict: bool,
    cells: usize,
    swell: Swell,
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
            if other.distance > self.swell.reached.min(self.least_peak())
                && !self.body.contains(&worst)
            {
                self.note(Peak { point: worst, closest: other });
            }
            if by_face <= self.enough(&centre, radius) {
                return self.accept(by_face);
            }
            cut = ridge([(centre, closest), (worst, other)], points).unwrap_or(cut);
        }
        Some((self.cut_along_face(&closest, points, radius, enough).unwrap_or(cut), closest.face))
    }

    /// The plane of the face at `closest` or, if the cell is in front of that, one that stands on an edge
    /// of it. The face must be long, and the plane must cut the cell. Halving would else go on until the
    /// cells along the face are as small as the bound.
    fn cut_along_face(
        &self,
        closest: &Closest,
        points: &[Point],
        radius: f64,
        enough: f64,
    ) -> Option<Plane> {
        let corners @ [a, b, c] = &self.body.boundary[closest.face as usize];
        let is_long = triangle::longest_edge(corners)
            >= (LONG_IN_RADII * radius).max(LONG_IN_BOUNDS * enough);
        let face = is_long.then(|| Plane::of(a, b, c))??;
        let (step, heights) =
            (LEAST_SLICE * enough, |plane: &Plane| span(points.iter().map(|p| plane.height(p))));
        let (low, high) = heights(&face);
        if low < -step && high > step {
            return Some(face);
        }
        let edges = face.upright_around(corners).map(|plane| (heights(&plane), plane));
        let cutting = edges.filter(|((low, high), _)| *low < -step && *high > step);
        cutting.max_by(|a, b| a.0.1.total_cmp(&b.0.1)).map(|(_, plane)| plane)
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
        self.swell.bound = self.swell.bound.max(bound);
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
            self.swell.peaks.len() >= MOST_PEAKS
                || (peak.point - centre).norm() <= radius + peak.closest.distance
        };
        let near = self.swell.peaks.iter().filter(|_| !self.is_strict).filter(is_near);
        near.map(|peak| peak.closest.distance * self.margin()).fold(self.allowed, f64::max)
    }

    fn note(&mut self, peak: Peak) {
        let distance = peak.closest.distance;
        if distance > self.swell.reached {
            (self.swell.reached, self.swell.farthest) = (distance, Some(peak.point));
        }
        let is_near = |other: &Peak| {
            (other.point - peak.point).norm() <= distance.min(other.closest.distance)
        };
        let is_outdone = self
            .swell
            .peaks
            .iter()
            .any(|other| is_near(other) && other.closest.distance >= distance);
        let has_room = self.swell.peaks.len() < MOST_PEAKS || distance == self.swell.reached;
        if distance >= self.least_peak() && !is_outdone && has_room {
            self.swell.peaks.retain(|other| !is_near(other));
            self.swell.peaks.push(peak);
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
        let (corners, swell) =
            (|| [Polyhedron::around(&body.boundary.concat())].into(), 0.5 / body.unit);
        let hull = Swell::new(&body, corners(), 0.5 * swell);
        assert!(hull.reached <= swell + 1e-9, "{} was reached", hull.reached);
        assert!((swell - 1e-9..1.05 * swell).contains(&hull.bound), "{} was proven", hull.bound);

        let is_proven =
            |allowed| Swell::proven_within(&body, corners(), allowed, 100_000).is_some();
        assert!(is_proven(1.1 * swell) && !is_proven(0.9 * swell));
    }
}
