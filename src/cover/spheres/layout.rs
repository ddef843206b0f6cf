//! The search for the centres of one body's spheres.
//!
//! Here a sphere's radius is the depth of its centre, which is negative outside the body. The height of a point above
//! such a sphere is then the error that it takes to cover that point. As in Lloyd's method, each sample of the body
//! goes to its nearest sphere, and each centre steps so as to lower the highest of its own samples.

use rayon::prelude::*;

use super::gap::{SphereGap, SphereTree};
use super::sphere::{Sphere, SphereCover};
use crate::cover::balls::boundary_samples;
use crate::cover::body::Body;
use crate::geom::{Point, Vector, triangle};
use crate::random::Random;
use crate::workers::checkpoint;

/// A layout has this many samples for each sphere, and for at least the next number of spheres.
const SAMPLES_EACH: usize = 24;
const LEAST_SAMPLED: usize = 30;
/// Each round has this many steps, which shrink from this share of a sphere's size. It ends with a proof, whose
/// peaks become samples.
const ROUNDS: [(usize, f64); 4] = [(40, 0.15), (20, 0.05), (15, 0.02), (10, 0.008)];
/// The last step of a round is this share of its first.
const LAST_STEP: f64 = 0.1;
/// A step keeps this share of the one before. That carries a centre along the ridge of the body's medial axis.
const MOMENTUM: f64 = 0.6;
/// Samples are handed out to threads in tasks of this many.
const TASK: usize = 1024;

pub(super) struct Layout<'a> {
    pub body: &'a Body,
    /// Every radius gains this much, for the body's facets and for rounding to `f32`.
    pub padding: f64,
    spheres: Vec<Sphere>,
    /// The spheres are proven to cover the body if their radii grow by this much.
    growth: f64,
    samples: Vec<Sample>,
    random: Random,
}

#[derive(Clone, Copy)]
struct Sample {
    point: Point,
    sphere: usize,
    height: f64,
}

impl Sample {
    fn at(point: Point) -> Self {
        Self { point, sphere: 0, height: 0.0 }
    }
}

impl<'a> Layout<'a> {
    /// Starts with one sphere.
    pub fn new(body: &'a Body, sag: f64, random: Random) -> Self {
        let rounding =
            Body::rounding_of(&body.mesh) + 2.0 * f64::from(f32::EPSILON) * body.padded_reach;
        let (spheres, padding) =
            (vec![inscribed(body, Point::origin()).0], sag / body.unit + rounding);
        let mut layout = Self { body, padding, spheres, growth: 0.0, samples: Vec::new(), random };
        layout.optimise();
        layout
    }

    pub fn count(&self) -> usize {
        self.spheres.len()
    }

    /// The proven error, as a length. The padding counts twice, since rounding may also move a sphere outward.
    pub fn error(&self) -> f64 {
        (self.growth + 2.0 * self.padding) * self.body.unit
    }

    pub fn cover(&self) -> SphereCover {
        let (body, error) = (self.body, self.error());
        let grown = |it: &Sphere| Sphere {
            centre: body.to_world(&it.centre),
            radius: (it.radius + self.growth + self.padding) * body.unit,
        };
        let mut spheres =
            Vec::from_iter(self.spheres.iter().map(grown).filter(|it| it.radius > 0.0));
        spheres.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        SphereCover { spheres, error, error_share: error / body.unit }
    }

    /// Adds up to `count` spheres, each half way from one of the worst to the highest of its samples.
    pub fn add(&mut self, count: usize) {
        let mut highest = Vec::from_iter(self.assign().into_iter().flatten());
        highest.sort_by(|a, b| b.height.total_cmp(&a.height));
        for sample in highest.iter().take(count) {
            self.spheres.push(
                inscribed(
                    self.body,
                    nalgebra::center(&sample.point, &self.spheres[sample.sphere].centre),
                )
                .0,
            );
        }
        self.optimise();
    }

    fn optimise(&mut self) {
        self.draw_samples();
        let mut best = (f64::INFINITY, Vec::new());
        for (steps, size) in ROUNDS {
            let gap = self.descend(steps, size);
            let gap = SphereGap::of(self.body, &self.spheres, gap);
            self.samples.extend(gap.peaks.iter().flatten().map(|&(_, p)| Sample::at(p)));
            if gap.bound < best.0 {
                best = (gap.bound.max(0.0), self.spheres.clone());
            }
        }
        (self.growth, self.spheres) = best;
    }

    /// Corners are the hardest points to cover, so they are sampled as well as faces.
    fn draw_samples(&mut self) {
        let (body, count) = (self.body, SAMPLES_EACH * self.count().max(LEAST_SAMPLED));
        let (area, faces) = (
            body.boundary.iter().map(triangle::area).sum::<f64>(),
            Vec::from_iter(0..body.boundary.len() as u32),
        );
        let on_faces = boundary_samples(body, &faces, count as f64 / area, &mut self.random);
        let vertices = body.mesh.positions();
        let corners =
            vertices.iter().step_by(vertices.len().div_ceil(count)).map(|p| body.to_local(p));
        self.samples = on_faces.into_iter().map(|it| it.0).chain(corners).map(Sample::at).collect();
    }

    /// Gives each sample to its nearest sphere, and returns the highest sample of each sphere.
    fn assign(&mut self) -> Vec<Option<Sample>> {
        let (tree, mut highest) =
            (SphereTree::new(&self.spheres), vec![None::<Sample>; self.spheres.len()]);
        self.samples
            .par_iter_mut()
            .with_min_len(TASK)
            .for_each(|it| (it.sphere, it.height) = tree.nearest(&it.point, it.sphere));
        for sample in &self.samples {
            if highest[sample.sphere].is_none_or(|it| sample.height > it.height) {
                highest[sample.sphere] = Some(*sample);
            }
        }
        highest
    }

    /// Takes some steps, and ends at the best place that it passed. It returns the highest sample's height there.
    fn descend(&mut self, steps: usize, first_size: f64) -> f64 {
        let (body, mut best) = (self.body, (f64::INFINITY, Vec::new()));
        let mut outward =
            Vec::from_iter(self.spheres.iter().map(|it| inscribed(body, it.centre).1));
        let mut velocities = vec![Vector::zeros(); self.count()];
        for step in 0..=steps {
            checkpoint();
            let highest = self.assign();
            let Some(worst) = highest.iter().flatten().max_by(|a, b| a.height.total_cmp(&b.height))
            else {
                break;
            };
            if worst.height < best.0 {
                best = (worst.height, self.spheres.clone());
            }
            // The highest sample is taken softly, so that those that one step could make the highest pull too.
            let share = first_size * LAST_STEP.powf(step as f64 / steps as f64);
            let size =
                |sphere: &Sphere| share * (sphere.radius.max(0.0) + worst.height).max(self.padding);
            let mut pulls = vec![(Vector::zeros(), 0.0); self.count()];
            for Sample { point, sphere, height } in &self.samples {
                let (own, top) =
                    (&self.spheres[*sphere], highest[*sphere].map_or(*height, |it| it.height));
                let weight = ((height - top) / (size(own) / 2.0)).exp();
                pulls[*sphere].0 +=
                    (point - own.centre).try_normalize(0.0).unwrap_or_default() * weight;
                pulls[*sphere].1 += weight;
            }
            let moved = |number: usize| {
                let (sphere, (pull, weight)) = (&self.spheres[number], pulls[number]);
                if weight == 0.0 {
                    // A sphere with no samples goes where one is most needed.
                    return (inscribed(body, worst.point), Vector::zeros());
                }
                let velocity = velocities[number] * MOMENTUM
                    + (pull / weight - outward[number]) * (1.0 - MOMENTUM);
                (inscribed(body, sphere.centre + velocity * size(sphere)), velocity)
            };
            ((self.spheres, outward), velocities) = (0..self.count()).map(moved).unzip();
        }
        self.spheres = best.1;
        best.0
    }
}

/// The sphere about a point whose radius is its depth, and the direction in which that falls fastest.
pub(super) fn inscribed(body: &Body, centre: Point) -> (Sphere, Vector) {
    let (closest, sign) =
        (body.closest(&centre, 0), if body.contains(&centre) { 1.0 } else { -1.0 });
    let outward = (closest.point - centre).try_normalize(0.0).unwrap_or_default() * sign;
    (Sphere { centre, radius: closest.distance * sign }, outward)
}
