//! Sorting the faces of two solids into flats: sets that are in one plane but for rounding,
//! whichever way they look.

use std::collections::HashMap;

use nalgebra::{Matrix2, Vector2};
use rayon::prelude::*;

use super::exact::{ExactPlane, PlaneKey, homogeneous};
use crate::geom::{Bounds, Plane, Point, Vector, tangents};
use crate::mesh::{FaceId, Mesh};

/// The flats, by number.
pub(super) struct Flats {
    pub planes: Vec<Plane>,
    reach: f64,
    /// The flat of each exact plane that a face is in.
    numbers: HashMap<PlaneKey, u32>,
    /// The flats that were made for polygons that lie on no face.
    extra: HashMap<PlaneKey, u32>,
}

/// Faces, and a plane near all their corners.
#[derive(Clone)]
struct FaceSet {
    plane: Plane,
    /// The faces, each with the number of its mesh.
    faces: Vec<(usize, FaceId)>,
    corners: Vec<Point>,
    bounds: Bounds,
    area: f64,
}

impl FaceSet {
    fn new(plane: Plane) -> Self {
        Self { plane, faces: Vec::new(), corners: Vec::new(), bounds: Bounds::EMPTY, area: 0.0 }
    }

    /// Takes in `other` if some plane is within `reach` of both.
    fn absorb(&mut self, other: &Self, reach: f64) -> bool {
        let is_near =
            |plane: &Plane, set: &Self| set.corners.iter().all(|p| plane.height(p).abs() <= reach);
        if !is_near(&self.plane, other) {
            // A narrow set's own plane says little about what lies beside it.
            let most_tilt = |set: &Self| 4.0 * reach * set.bounds.diagonal() / set.area;
            if self.plane.normal.cross(&other.plane.normal).norm()
                > most_tilt(self) + most_tilt(other)
            {
                return false;
            }
            match refitted(&self.plane, self.corners.iter().chain(&other.corners)) {
                Some(plane) if is_near(&plane, other) && is_near(&plane, self) => {
                    self.plane = plane
                }
                _ => return false,
            }
        }
        self.faces.extend(&other.faces);
        self.corners.extend(&other.corners);
        (self.bounds, self.area) = (self.bounds.union(&other.bounds), self.area + other.area);
        true
    }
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
    /// Finds the flats. Each grows from its largest faces, over edges and to the faces of other shells
    /// nearby.
    pub fn new(meshes: [&Mesh; 2], reach: f64) -> Self {
        let (sets, keys, set_of) = exactly_coplanar(meshes);
        let trees = meshes.map(Mesh::face_boxes);
        let mut order: Vec<usize> = (0..sets.len()).collect();
        order.sort_by(|&a, &b| sets[b].area.total_cmp(&sets[a].area));
        let (mut flat_of, mut last_asked) = (vec![None; sets.len()], vec![None; sets.len()]);
        let mut planes = Vec::new();
        for seed in order {
            if flat_of[seed].is_some() {
                continue;
            }
            let (number, mut flat, mut done) = (Some(planes.len() as u32), sets[seed].clone(), 0);
            flat_of[seed] = number;
            while let Some(&(own, face)) = flat.faces.get(done) {
                done += 1;
                let mut ask = |mesh: usize, face: FaceId| {
                    let Some(set) = set_of[mesh][face.index()] else { return };
                    if flat_of[set].is_none()
                        && std::mem::replace(&mut last_asked[set], number) != number
                        && flat.absorb(&sets[set], reach)
                    {
                        flat_of[set] = number;
                    }
                };
                let linked = meshes[own].links(face).map(|link| link.face());
                linked.into_iter().flatten().for_each(|other| ask(own, other));
                let is_alone = meshes[own].shells().len() == 1 && !linked.contains(&None);
                let around = Bounds::around(meshes[own].corners(face)).grown(2.0 * reach);
                for mesh in (0..2).filter(|&mesh| mesh != own || !is_alone) {
                    trees[mesh].for_each(|b| b.overlaps(&around), |other| ask(mesh, FaceId(other)));
                }
            }
            planes.push(flat.plane);
        }
        let numbers = keys.into_iter().filter_map(|(key, set)| Some((key, flat_of[set]?)));
        Self { planes, reach, numbers: numbers.collect(), extra: HashMap::new() }
    }

    /// The flat of a polygon in `plane`.
    pub fn number_of(&mut self, plane: &ExactPlane, corners: &[Point]) -> u32 {
        let holds = |&&flat: &&u32| {
            corners.iter().all(|p| self.planes[flat as usize].height(p).abs() <= 2.0 * self.reach)
        };
        if let Some(&flat) = self.numbers.get(&plane.key()).filter(holds) {
            return flat;
        }
        *self.extra.entry(plane.key()).or_insert_with(|| {
            self.planes.push(Plane { normal: plane.normal.normalize(), through: corners[0] });
            self.planes.len() as u32 - 1
        })
    }
}

/// For both meshes, the number of the set that each face is in. A face with no area is in none.
type SetNumbers = [Vec<Option<usize>>; 2];

fn exactly_coplanar(meshes: [&Mesh; 2]) -> (Vec<FaceSet>, HashMap<PlaneKey, usize>, SetNumbers) {
    let (mut sets, mut keys) = (Vec::new(), HashMap::new());
    let set_of = [0, 1].map(|number| {
        let mesh = meshes[number];
        let plane_of = |face: u32| {
            let corners = mesh.corners(FaceId(face)).map(|p| homogeneous(&p.coords, 1.0));
            ExactPlane::through(corners.each_ref()).map(|plane| (plane.key(), plane.normal))
        };
        let planes: Vec<_> = (0..mesh.face_count() as u32).into_par_iter().map(plane_of).collect();
        let place = |(face, plane): (FaceId, Option<(PlaneKey, Vector)>)| {
            let ((key, normal), corners) = (plane?, mesh.corners(face));
            let place = *keys.entry(key).or_insert_with(|| {
                sets.push(FaceSet::new(Plane { normal: normal.normalize(), through: corners[0] }));
                sets.len() - 1
            });
            let set = &mut sets[place];
            set.faces.push((number, face));
            set.corners.extend(corners);
            set.bounds = set.bounds.union(&Bounds::around(corners));
            set.area += mesh.face_area(face);
            Some(place)
        };
        mesh.faces().zip(planes).map(place).collect()
    });
    (sets, keys, set_of)
}
