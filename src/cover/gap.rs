//! A proven bound on how far any point of a body is from some hulls.
//!
//! The distance from one hull is convex, so over a chunk it is greatest at one of its points. The
//! body is cut until one hull bounds each chunk. Cuts follow the hulls' own sides, so that hulls
//! which only just meet are still seen to cover it.

use super::body::Body;
use super::chunk::Chunk;
use super::part::Part;
use crate::geom::gjk::approach_hull;
use crate::geom::{Bounds, Plane, Point, Polyhedron, span};
use crate::workers::checkpoint;

/// A smaller gap is taken for the rounding of a file.
pub(super) const NEGLIGIBLE: f64 = 1e-6;
/// A bound is good enough within this share of a gap that was met.
const PRECISION: f64 = 0.01;
/// After each this many chunks, the precision is loosened and the negligible gap doubled, so that the work ends.
const CHUNKS_A_STEP: f64 = 100_000.0;
/// A chunk with more points is halved before they are looked at.
const MOST_POINTS: usize = 200;

pub(super) struct Gap {
    pub bound: f64,
    /// The worst point that is surely the body's and surely uncovered.
    pub uncovered: Option<(f64, Point)>,
}

struct Cover<'a> {
    points: &'a [Point],
    bounds: Bounds,
    planes: Vec<Plane>,
}

/// A hull, and those of its planes that a chunk may be in front of.
type Near<'a> = (&'a Cover<'a>, Vec<Plane>);

struct GapSurvey<'a> {
    body: &'a Body,
    gap: Gap,
    /// The greatest distance from the hulls of any chunk's point so far.
    met: f64,
    chunks: f64,
}

impl Gap {
    /// Each of `hulls` must have a volume.
    pub fn of(body: &Body, hulls: &[&[Point]]) -> Self {
        let cover = |&points| Cover {
            points,
            bounds: Bounds::around(points.iter().copied()),
            planes: Polyhedron::around(points).planes,
        };
        let covers: Vec<Cover> = hulls.iter().map(cover).collect();
        let mut survey =
            GapSurvey { body, gap: Self { bound: 0.0, uncovered: None }, met: 0.0, chunks: 0.0 };
        let all: Vec<Near> = covers.iter().map(|cover| (cover, cover.planes.clone())).collect();
        let part = Part::whole(body);
        let mut waiting = vec![(Chunk::whole(&part), all, 0)];
        while let Some((chunk, mut near, depth)) = waiting.pop() {
            checkpoint();
            survey.narrow(&chunk, &mut near);
            if let Some(cut) = survey.bound_or_cut(&chunk, &near, &covers, depth) {
                waiting.extend(
                    chunk
                        .split(&part, &cut)
                        .into_iter()
                        .flatten()
                        .map(|half| (half, near.clone(), depth + 1)),
                );
            }
        }
        survey.gap
    }
}

impl Cover<'_> {
    /// An upper bound, which is tight unless the distance is over `limit`.
    fn distance(&self, p: &Point, planes: &[Plane], limit: f64) -> f64 {
        match planes.iter().map(|plane| plane.height(p)).fold(0.0, f64::max) {
            0.0 => 0.0,
            least if least > limit => f64::INFINITY,
            _ => {
                approach_hull(p, self.points, |lower, upper| {
                    lower > limit || lower >= 0.999 * upper
                })
                .upper
            }
        }
    }
}

impl GapSurvey<'_> {
    fn enough(&self) -> f64 {
        let steps = self.chunks / CHUNKS_A_STEP;
        (self.met * (1.0 + PRECISION * (1.0 + steps))).max(NEGLIGIBLE / 2.0 * steps.floor().exp2())
    }

    fn narrow(&self, chunk: &Chunk, near: &mut Vec<Near>) {
        let bounds = &chunk.bounds;
        near.retain(|(cover, _)| cover.bounds.distance(bounds) <= self.enough());
        for (_, planes) in near {
            planes.retain(|plane| plane.flipped().lowest_of_box(bounds) < 0.0);
        }
    }

    /// The plane to cut the chunk by, or None if it is bounded well enough.
    fn bound_or_cut(
        &mut self,
        chunk: &Chunk,
        near: &[Near],
        covers: &[Cover],
        depth: usize,
    ) -> Option<Plane> {
        self.chunks += 1.0;
        if near.iter().any(|(_, planes)| planes.is_empty()) {
            return None;
        } else if chunk.points().count() > MOST_POINTS && chunk.bounds.diagonal() > self.enough() {
            return Some(chunk.middle_cut());
        }
        let mut points: Vec<Point> = chunk.points().copied().collect();
        points.sort_unstable_by_key(|p| p.coords.map(f64::to_bits).data.0);
        points.dedup();
        let (enough, mut is_held, mut best) = (self.enough(), vec![false; points.len()], (0, None));
        for (cover, planes) in near {
            let distances: Vec<f64> =
                points.iter().map(|p| cover.distance(p, planes, enough)).collect();
            let held = distances.iter().filter(|&&distance| distance <= enough).count();
            if held == points.len() {
                return self.accept(span(distances).1);
            }
            is_held
                .iter_mut()
                .zip(distances)
                .for_each(|(is_held, distance)| *is_held |= distance <= enough);
            best = if held > best.0 { (held, Some(planes)) } else { best };
        }
        for (p, _) in points.iter().zip(is_held).filter(|(_, is_held)| !is_held) {
            // A hull that was too far to keep in view may be near enough by now.
            let (cover, distance) = nearest(covers, p);
            self.note(p, distance);
            let bound =
                span(points.iter().map(|p| cover.distance(p, &cover.planes, self.enough()))).1;
            if bound <= self.enough() {
                return self.accept(bound);
            }
        }
        // Chunks that straddle a ridge between two hulls end here.
        let by_size = nearest(covers, &points[0]).1 + chunk.bounds.diagonal();
        if by_size <= self.enough() * (1.0 + PRECISION) {
            return self.accept(by_size);
        }
        let cuts =
            best.1.filter(|_| !depth.is_multiple_of(4)).into_iter().flatten().filter_map(|plane| {
                let cut =
                    Plane { through: plane.through + plane.normal * (enough / 4.0), ..*plane };
                let (low, high) = span(points.iter().map(|p| cut.height(p)));
                (low < -enough / 8.0 && high > enough / 8.0).then_some((high, cut))
            });
        Some(cuts.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(chunk.middle_cut(), |(_, cut)| cut))
    }

    fn accept(&mut self, bound: f64) -> Option<Plane> {
        self.gap.bound = self.gap.bound.max(bound);
        None
    }

    fn note(&mut self, p: &Point, distance: f64) {
        self.met = self.met.max(distance);
        let is_of_body = || self.body.closest(p, 0).distance < 1e-9 || self.body.contains(p);
        if distance > self.gap.uncovered.map_or(NEGLIGIBLE, |(worst, _)| worst) && is_of_body() {
            self.gap.uncovered = Some((distance, *p));
        }
    }
}

fn nearest<'a>(covers: &'a [Cover<'a>], p: &Point) -> (&'a Cover<'a>, f64) {
    covers.iter().fold((&covers[0], f64::INFINITY), |best, cover| {
        let is_near = cover.bounds.distance(&Bounds::around([*p])) < best.1;
        let distance =
            if is_near { cover.distance(p, &cover.planes, best.1) } else { f64::INFINITY };
        if distance < best.1 { (cover, distance) } else { best }
    })
}
