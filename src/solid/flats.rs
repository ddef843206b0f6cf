//! Sorting faces into flats: sets that are in one plane but for rounding, whichever way they look.

use nalgebra::{Matrix2, Vector2};

use crate::geom::polygon::sides;
use crate::geom::{Bounds, Plane, Point, Triangle, Vector, tangents, triangle};

pub(super) struct Flats {
    pub planes: Vec<Plane>,
    /// The number of each face's flat, if it is in one.
    pub flat_of: Vec<Option<u32>>,
}

/// Faces, and a plane near all their corners.
struct Flat {
    plane: Plane,
    corners: Vec<Point>,
    bounds: Bounds,
    area: f64,
}

impl Flat {
    fn of(face: &Triangle) -> Self {
        Self {
            plane: plane_through(face),
            corners: face.to_vec(),
            bounds: Bounds::around(*face),
            area: triangle::area(face),
        }
    }

    /// Takes in a face, if some plane is within `reach` of it and of the flat.
    fn absorb(&mut self, face: &Triangle, reach: f64) -> bool {
        let is_near = |plane: &Plane, corners: &[Point]| {
            corners.iter().all(|p| plane.height(p).abs() <= reach)
        };
        let (bounds, area) = (Bounds::around(*face), triangle::area(face));
        if !is_near(&self.plane, face) {
            // A narrow flat's own plane says little about what lies beside it.
            let most_tilt =
                4.0 * reach * (self.bounds.diagonal() / self.area + bounds.diagonal() / area);
            if self.plane.normal.cross(&plane_through(face).normal).norm() > most_tilt {
                return false;
            }
            match refitted(&self.plane, self.corners.iter().chain(face)) {
                Some(plane) if is_near(&plane, face) && is_near(&plane, &self.corners) => {
                    self.plane = plane
                }
                _ => return false,
            }
        }
        self.corners.extend(face);
        (self.bounds, self.area) = (self.bounds.union(&bounds), self.area + area);
        true
    }
}

/// The plane of a face, or any that holds a face with no area.
fn plane_through(face @ [a, b, c]: &Triangle) -> Plane {
    Plane::of(a, b, c).unwrap_or_else(|| {
        let along = sides(face).find_map(|(from, to)| (to - from).try_normalize(0.0));
        Plane { normal: tangents(&along.unwrap_or(Vector::x()))[0], through: *a }
    })
}

/// The least-squares plane, found as a correction to `guess` so that no precision is lost.
fn refitted<'a>(guess: &Plane, points: impl Iterator<Item = &'a Point> + Clone) -> Option<Plane> {
    let offsets = points.map(|p| p - guess.through);
    let mean = offsets.clone().sum::<Vector>() / offsets.clone().count() as f64;
    let [u, v] = tangents(&guess.normal);
    let (mut spread, mut rise) = (Matrix2::zeros(), Vector2::zeros());
    for offset in offsets.map(|offset| offset - mean) {
        let place = Vector2::new(u.dot(&offset), v.dot(&offset));
        spread += place * place.transpose();
        rise += place * guess.normal.dot(&offset);
    }
    let slope = spread.try_inverse()? * rise;
    let normal = (guess.normal - u * slope.x - v * slope.y).try_normalize(0.0)?;
    Some(Plane { normal, through: guess.through + mean })
}

impl Flats {
    /// Finds the flats that hold the `seeds`, among so many faces. Each grows from its largest seed, to the faces that
    /// `neighbours` adds to its list.
    pub fn grow(
        face_count: usize,
        corners: impl Fn(u32) -> Triangle,
        seeds: impl Iterator<Item = u32>,
        neighbours: impl Fn(u32, &mut Vec<u32>),
        reach: f64,
    ) -> Self {
        let mut seeds = Vec::from_iter(seeds.map(|face| (triangle::area(&corners(face)), face)));
        seeds.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut flat_of, mut last_asked) = (vec![None; face_count], vec![None; face_count]);
        let (mut planes, mut waiting) = (Vec::new(), Vec::new());
        for (_, seed) in seeds {
            if flat_of[seed as usize].is_some() {
                continue;
            }
            let (number, mut flat, mut done) =
                (Some(planes.len() as u32), Flat::of(&corners(seed)), 0);
            flat_of[seed as usize] = number;
            waiting.clear();
            neighbours(seed, &mut waiting);
            while let Some(&face) = waiting.get(done) {
                done += 1;
                if flat_of[face as usize].is_none()
                    && std::mem::replace(&mut last_asked[face as usize], number) != number
                    && flat.absorb(&corners(face), reach)
                {
                    flat_of[face as usize] = number;
                    neighbours(face, &mut waiting);
                }
            }
            planes.push(flat.plane);
        }
        Self { planes, flat_of }
    }
}
