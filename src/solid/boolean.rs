//! Union, intersection and difference, and the volume that two solids share.

use nalgebra::Matrix3;

use super::boundary::surface;
use super::crossing::{Crossing, run_of};
use super::fill::wound;
use super::flats::Flats;
use super::outlines::{OutlineEdge, Outlines};
use super::{Bsp, Operand, SolidError, flush};
use crate::geom::{Point, Rigid, Vector};
use crate::mesh::{FaceId, Mesh};

/// A way of combining two solids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// The points that are in either solid.
    Union,
    /// The points that are in both solids.
    Intersection,
    /// The points that are in the first solid and not in the second.
    Difference,
}

impl Operation {
    /// For each solid: how often a whole face counts in the result, and how much more its part in the other solid does.
    fn counts(self) -> [[i32; 2]; 2] {
        match self {
            Self::Union => [[1, -1], [1, -1]],
            Self::Intersection => [[0, 1], [0, 1]],
            Self::Difference => [[1, -1], [0, -1]],
        }
    }
}

/// The part of a face that is inside the other solid.
pub(crate) struct InnerPart {
    /// The middle of the part's area, which lies outside a part with a hole or a bend.
    pub centroid: Point,
    /// The part's normal, as long as its area.
    pub area: Vector,
}

/// The volume within `parts`, which must be all of those of two solids.
pub(crate) fn volume_within(parts: &[InnerPart]) -> f64 {
    let cones = parts.iter().map(|part| (part.centroid - parts[0].centroid).dot(&part.area));
    (cones.sum::<f64>() / 3.0).max(0.0) + 0.0
}

impl Operand {
    /// The closed surface of the combined solid, or None if it has no volume. To place one of the two, make it from
    /// [`Mesh::moved`].
    ///
    /// Faces within [`flush_distance`](Self::flush_distance) of each other count as flush, and leave no skin. A flat side
    /// that the other solid reaches is left with no vertex but its corners, and all other faces stay as they are.
    pub fn combine(&self, operation: Operation, other: &Self) -> Result<Option<Mesh>, SolidError> {
        self.combine_within(operation, other, self.flush_distance(other))
    }

    /// Combines as [`combine`](Self::combine) does, but takes faces as flush when they are within about `distance`. With
    /// 0, they must agree to 1e-14 of the largest coordinate.
    pub fn combine_within(
        &self,
        operation: Operation,
        other: &Self,
        distance: f64,
    ) -> Result<Option<Mesh>, SolidError> {
        if !(0.0..f64::INFINITY).contains(&distance) {
            return Err(SolidError::BadFlushDistance(distance));
        }
        let meshes = [&self.mesh, &other.mesh];
        let reach = distance.max(flush::least_distance(meshes));
        let crossing = Crossing::new(meshes, None, Some(reach));
        let source = |face: u32| match face.checked_sub(crossing.second_face) {
            Some(own) => (1, FaceId(own)),
            None => (0, FaceId(face)),
        };
        let mut near =
            Vec::from_iter(crossing.near_pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]));
        near.sort_unstable();
        let neighbours = |face: u32, found: &mut Vec<u32>| {
            let (side, own) = source(face);
            let linked = meshes[side].links(own).into_iter().filter_map(|link| link.face());
            found.extend(linked.map(|it| face - own.0 + it.0));
            found.extend(run_of(&near, face, |pair| pair[0]).iter().map(|pair| pair[1]));
        };
        let seeds = near.chunk_by(|a, b| a[0] == b[0]).map(|pairs| pairs[0][0]);
        let flats = Flats::grow(
            crossing.triangles.len(),
            |face| crossing.corners(face),
            seeds,
            neighbours,
            reach,
        );

        let (mut edges, mut kept) = (Vec::new(), Vec::new());
        for (&[a, b, c], face) in crossing.triangles.iter().zip(0..) {
            let (side, own) = source(face);
            let counts @ [whole, inside] = operation.counts()[side];
            match flats.flat_of[face as usize] {
                _ if !meshes[side].solid().is_bounded_by(own) => {}
                Some(flat) => crossing.outline(face, counts, |ends, count| {
                    edges.push(OutlineEdge { flat, ends, count })
                }),
                None => kept.extend(wound([a, b, c], whole + inside * crossing.winding_about(a))),
            }
        }
        let soup = surface(Outlines::new(crossing.positions, flats.planes, edges), kept, reach);
        let mesh = (soup.polygon_count() > 0).then(|| soup.into_mesh()).transpose()?;
        Ok(mesh.map(|mesh| mesh.rounded_like(&meshes)))
    }

    /// The volume that the two solids share. No faces count as flush for it, unless they are.
    pub fn overlap_volume(&self, other: &Self) -> f64 {
        volume_within(&self.inner_parts(other, None))
    }

    /// The surface of what the two solids share, with the other one at `place`.
    pub(crate) fn inner_parts(&self, other: &Self, place: Option<&Rigid>) -> Vec<InnerPart> {
        let crossing = Crossing::new([&self.mesh, &other.mesh], place, None);
        let part = |&face: &u32| {
            // A fan about one of the part's own points keeps a small part of a large face accurate.
            let (mut apex, mut area, mut moment) = (None, Vector::zeros(), Matrix3::zeros());
            crossing.outline(face, [0, 1], |ends, count| {
                let [from, to] = ends.map(|end| crossing.positions[end as usize]);
                let apex = *apex.get_or_insert(from);
                let (from, to) = (from - apex, to - apex);
                let own = from.cross(&to) * (f64::from(count) / 2.0);
                (area, moment) = (area + own, moment + (from + to) / 3.0 * own.transpose());
            });
            let centroid = apex? + moment * area / area.norm_squared();
            (area.norm_squared() > 0.0).then_some(InnerPart { centroid, area })
        };
        crossing.involved.iter().filter_map(part).collect()
    }
}

impl Bsp {
    /// [`Operand::combine`] for the solids of two trees.
    pub fn combine(&self, operation: Operation, other: &Self) -> Result<Option<Mesh>, SolidError> {
        self.operand()?.combine(operation, &other.operand()?)
    }

    /// [`Operand::combine_within`] for the solids of two trees.
    pub fn combine_within(
        &self,
        operation: Operation,
        other: &Self,
        distance: f64,
    ) -> Result<Option<Mesh>, SolidError> {
        self.operand()?.combine_within(operation, &other.operand()?, distance)
    }

    /// [`Operand::flush_distance`] for the solids of two trees.
    pub fn flush_distance(&self, other: &Self) -> f64 {
        let meshes = [&self.mesh, &other.mesh];
        let [own, others] = meshes.map(flush::Allowance::of);
        own.beside(others).max(flush::least_distance(meshes))
    }

    /// [`Operand::overlap_volume`] for the solids of two trees.
    pub fn overlap_volume(&self, other: &Self) -> Result<f64, SolidError> {
        Ok(self.operand()?.overlap_volume(&other.operand()?))
    }

    fn operand(&self) -> Result<Operand, SolidError> {
        Operand::with_options(&self.mesh, &self.options)
    }
}
