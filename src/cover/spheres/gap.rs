//! A proven bound on how far any point of a body is outside some spheres.
//!
//! The distance from one sphere is convex, so over a triangle or a box it is greatest at a corner. These are cut until
//! one sphere bounds each. Within the body, the distance from the nearest sphere can peak only where four are equally
//! near, since there is always a way out from three. So a box that fewer can be nearest to is passed over.

use super::sphere::Sphere;
use crate::cover::body::Body;
use crate::cover::gap::NEGLIGIBLE;
use crate::geom::{Bounds, BoxTree, Point, Vector, triangle};
use crate::workers::checkpoint;

/// A bound is good enough within this share of a distance that was met.
const PRECISION: f64 = 0.005;
/// The precision is halved after each this many cuts, so that the work ends.
const CUTS_A_STEP: f64 = 200_000.0;

/// Finds the sphere whose surface is nearest to a point, or that holds it most deeply. A radius may be negative.
pub(super) struct SphereTree<'a> {
    spheres: &'a [Sphere],
    tree: BoxTree,
}

impl<'a> SphereTree<'a> {
    pub fn new(spheres: &'a [Sphere]) -> Self {
        let bounds = |it: &Sphere| Bounds::around([it.centre]).grown(it.radius.max(0.0));
        Self { spheres, tree: BoxTree::new(spheres.iter().map(bounds)) }
    }

    /// Gives the number of that sphere and the height above it. The search is quicker if the `guess` is near.
    pub fn nearest(&self, p: &Point, guess: usize) -> (usize, f64) {
        let mut best = (guess, self.spheres[guess].height(p));
        self.tree.visit_near(p, best.1.max(0.0), |number| {
            let height = self.spheres[number as usize].height(p);
            best = if height < best.1 { (number as usize, height) } else { best };
            best.1.max(0.0)
        });
        best
    }

    fn count_within(&self, p: &Point, height: f64) -> usize {
        let mut count = 0;
        self.tree.visit_near(p, height.max(0.0), |number| {
            count += usize::from(self.spheres[number as usize].height(p) <= height);
            height.max(0.0)
        });
        count
    }
}

pub(super) struct SphereGap {
    /// No point of the body is higher above the nearest sphere.
    pub bound: f64,
    /// For each sphere, the highest point over the floor that was met of those that it is nearest to.
    pub peaks: Vec<Option<(f64, Point)>>,
    floor: f64,
    cuts: f64,
}

impl SphereGap {
    /// A bound under the `floor` is not tightened.
    pub fn of(body: &Body, spheres: &[Sphere], floor: f64) -> Self {
        let (tree, mut gap) = (
            SphereTree::new(spheres),
            Self { bound: floor, peaks: vec![None; spheres.len()], floor, cuts: 0.0 },
        );
        let (mut triangles, mut own) = (body.boundary.clone(), 0);
        while let Some(corners) = triangles.pop() {
            let middle = Point::from(corners.iter().map(|p| p.coords).sum::<Vector>() / 3.0);
            own = tree.nearest(&middle, own).0;
            let farthest = corners
                .into_iter()
                .max_by(|a, b| spheres[own].height(a).total_cmp(&spheres[own].height(b)));
            let farthest = farthest.unwrap_or(middle);
            if spheres[own].height(&farthest) > floor {
                [middle, farthest].into_iter().for_each(|p| gap.meet(p, tree.nearest(&p, own)));
            }
            if !gap.accepts(own, spheres[own].height(&farthest)) {
                triangles.extend(triangle::halves(&corners));
            }
        }
        let (mut boxes, mut face) = (Vec::from_iter(body.has_inside.then_some(body.bounds)), 0);
        while let Some(bounds) = boxes.pop() {
            let (middle, half) = (bounds.centre(), bounds.size() / 2.0);
            let nearest = tree.nearest(&middle, own);
            own = nearest.0;
            let bound = ((middle - spheres[own].centre).abs() + half).norm() - spheres[own].radius;
            if bound <= gap.bound || tree.count_within(&middle, bound + half.norm()) < 4 {
                continue;
            }
            let closest = body.closest(&middle, face);
            face = closest.face;
            if body.contains(&middle) {
                gap.meet(middle, nearest);
            } else if closest.distance > half.norm() {
                continue;
            }
            gap.meet(closest.point, tree.nearest(&closest.point, own));
            if !gap.accepts(own, bound) {
                let (axis, mut halves) = (half.imax(), [bounds; 2]);
                (halves[0].max[axis], halves[1].min[axis]) = (middle[axis], middle[axis]);
                boxes.extend(halves);
            }
        }
        gap
    }

    fn meet(&mut self, p: Point, (sphere, height): (usize, f64)) {
        if height > self.peaks[sphere].map_or(self.floor, |(highest, _)| highest) {
            self.peaks[sphere] = Some((height, p));
        }
    }

    /// Takes the `bound` that a sphere gives for some cell, unless the cell should be cut.
    fn accepts(&mut self, sphere: usize, bound: f64) -> bool {
        let met = self.peaks[sphere].map_or(self.floor, |(height, _)| height);
        let slack =
            (PRECISION * met).max(NEGLIGIBLE / 2.0) * (self.cuts / CUTS_A_STEP).floor().exp2();
        if bound > met + slack {
            checkpoint();
            self.cuts += 1.0;
            return false;
        }
        self.bound = self.bound.max(bound);
        true
    }
}
