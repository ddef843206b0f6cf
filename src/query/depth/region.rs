//! Convex sets of moves that do not free B.

use std::f64::consts::TAU;

use crate::geom::half_space::HalfSpace;
use crate::geom::{Triangle, Vector, span, tangents};

/// Faces whose normals' cross product is shorter than this need facets along their edges too.
const NEARLY_PARALLEL: f64 = 1e-3;
/// The bipyramid that stands for a ball has this many corners round its equator.
const EQUATOR_CORNERS: usize = 5;

/// A convex polytope of blocked moves.
#[derive(Clone, Debug, Default)]
pub(in crate::query) struct BlockedRegion {
    /// The half-space beyond each facet. A move is outside the region if it is in any of them.
    pub facets: Vec<HalfSpace>,
}

/// The stretch of a line that is in a blocked region.
pub(super) struct Crossing {
    pub enters: f64,
    pub leaves: f64,
    /// The facet that the line enters by.
    pub side: Option<HalfSpace>,
}

impl BlockedRegion {
    /// Becomes the moves of `b` that make it meet `a`: their Minkowski difference.
    pub fn set_to_faces(&mut self, a: &Triangle, b: &Triangle) {
        let origin = a[0];
        let (a, b) = (a.map(|p| p - origin), b.map(|p| p - origin));
        let edges = |[p, q, r]: [Vector; 3]| [q - p, r - q, p - r];
        let (edges_a, edges_b, facets) = (edges(a), edges(b), &mut self.facets);
        facets.clear();
        let mut add = |axis: Vector, [forward, backward]: [bool; 2]| {
            let normal = axis.try_normalize(0.0)?;
            let [(low_a, high_a), (low_b, high_b)] =
                [a, b].map(|corners| span(corners.map(|p| p.dot(&normal))));
            facets.extend(forward.then_some(HalfSpace { normal, offset: high_a - low_b }));
            facets
                .extend(backward.then_some(HalfSpace { normal: -normal, offset: high_b - low_a }));
            Some(normal)
        };
        let normals = [edges_a, edges_b].map(|[u, v, _]| add(u.cross(&v), [true; 2]));
        let is_flat =
            normals[0].zip(normals[1]).is_none_or(|(m, n)| m.cross(&n).norm() < NEARLY_PARALLEL);
        for i in 0..3 {
            for j in 0..3 {
                // Two edges make a side only if the third corners fall away from it.
                let axis = edges_a[i].cross(&edges_b[j]);
                let rise_a = axis.dot(&edges_a[(i + 1) % 3]);
                let rise_b = axis.dot(&edges_b[(j + 1) % 3]);
                if is_flat {
                    add(axis, [true; 2]);
                } else if (rise_a <= 0.0) == (rise_b >= 0.0) || rise_a == 0.0 || rise_b == 0.0 {
                    add(axis, [rise_a <= 0.0 && rise_b >= 0.0, rise_a >= 0.0 && rise_b <= 0.0]);
                }
            }
        }
        if is_flat {
            match normals[0].or(normals[1]) {
                Some(up) => {
                    edges_a.iter().chain(&edges_b).for_each(|u| _ = add(up.cross(u), [true; 2]))
                }
                None => (0..3).for_each(|axis| _ = add(Vector::ith(axis, 1.0), [true; 2])),
            }
        }
    }

    /// Becomes a bipyramid inscribed in a ball. Its axis runs through `held`, so it holds that point.
    pub fn set_to_ball(&mut self, centre: &Vector, radius: f64, held: &Vector) {
        let axis = (held - centre).try_normalize(0.0).unwrap_or(Vector::z());
        let ([u, v], lift) = (tangents(&axis), 0.7 * (held - centre).norm() / radius);
        let equator = (1.0 - lift * lift).sqrt() * (TAU / 2.0 / EQUATOR_CORNERS as f64).cos();
        self.facets.clear();
        for corner in 0..EQUATOR_CORNERS {
            let (sin, cos) = (TAU * corner as f64 / EQUATOR_CORNERS as f64).sin_cos();
            for tip in [1.0, -1.0] {
                let normal =
                    ((u * cos + v * sin) * (1.0 - tip * lift) + axis * (tip * equator)).normalize();
                let offset = normal.dot(&(centre + axis * (tip * radius)));
                self.facets.push(HalfSpace { normal, offset });
            }
        }
    }

    /// How far inside `shift` is. It is negative outside.
    pub fn depth_of(&self, shift: &Vector) -> f64 {
        -self.facets.iter().map(|way| way.height(shift)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Where the line through `start` is in the region, once that is grown by `skin`.
    pub(super) fn crossing(&self, start: &Vector, along: &Vector, skin: f64) -> Option<Crossing> {
        let mut found = Crossing { enters: f64::NEG_INFINITY, leaves: f64::INFINITY, side: None };
        for way in &self.facets {
            let (height, rate) = (way.height(start) - skin, way.normal.dot(along));
            if rate > 0.0 {
                found.leaves = found.leaves.min(-height / rate);
            } else if rate < 0.0 && -height / rate > found.enters {
                (found.enters, found.side) = (-height / rate, Some(*way));
            } else if rate == 0.0 && height > 0.0 {
                return None;
            }
        }
        (found.enters <= found.leaves).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::triangle;
    use crate::random::Random;

    #[test]
    fn the_region_of_two_faces_holds_just_the_moves_at_which_they_cross() {
        let (mut random, mut region, mut crossings) = (Random::new(1), BlockedRegion::default(), 0);
        for _ in 0..500 {
            let [a, b]: [Triangle; 2] =
                [(); 2].map(|()| [(); 3].map(|()| random.direction().into()));
            let shift = random.direction() * random.uniform();
            region.set_to_faces(&a, &b);
            let do_cross = triangle::piercing(&a, &b.map(|p| p + shift)).is_some();
            assert_eq!(region.depth_of(&shift) > 0.0, do_cross);
            crossings += usize::from(do_cross);
        }
        assert!((50..450).contains(&crossings), "{crossings}");
    }

    #[test]
    fn the_region_of_a_ball_holds_its_point_and_stays_in_the_ball() {
        let (mut random, mut region) = (Random::new(2), BlockedRegion::default());
        for _ in 0..200 {
            let (centre, way) = (random.direction(), random.direction());
            let held = centre + random.direction() * 2.0 * random.uniform();
            region.set_to_ball(&centre, 2.0, &held);
            assert!(region.depth_of(&held) > 0.0);
            let chord = region.crossing(&held, &way, 0.0).unwrap();
            for end in [chord.enters, chord.leaves].map(|along| held + way * along) {
                assert!(region.depth_of(&end).abs() < 1e-12 && (end - centre).norm() < 2.0 + 1e-12);
            }
        }
    }
}
