//! The way in which B leaves A at a contact, in A's frame.
//!
//! Between points that are apart, the normal is the line between them. Where faces touch or cross,
//! the two alone cannot say: the sides of two stacked boxes cross too. So a small convex patch is
//! grown about the contact on each model, and the normal is the separating axis along which the
//! patches overlap least. For a shallow overlap, that is the normal just before contact.

use nalgebra::Matrix3;

use super::pair::{Pair, Witness};
use crate::geom::polygon::{area_vector, sides};
use crate::geom::tolerance::DEFAULT_TOLERANCE;
use crate::geom::{
    Cylinder, Plane, Point, Rigid, Support, Triangle, Vector, Windings, tangents, triangle,
};
use crate::mesh::{FaceId, Mesh};
use crate::model::Model;

/// The line between two points means little unless they are this many roundings apart.
const SURE_ROUNDINGS: f64 = 1024.0;
/// The number of faces in a patch, which is enough to reach round a corner, or some way along a row
/// of slivers.
const PATCH_FACES: usize = 24;
/// Only the edges of this many of the nearest faces give axes, as each pair of edges costs a scan.
const EDGE_FACES: usize = 4;
/// A patch cannot be met from a direction if all its faces look away from it by more than this
/// cosine.
const LEAST_COSINE: f64 = 1e-3;

/// The buffers that finding a normal reuses.
#[derive(Clone, Debug, Default)]
pub(super) struct NormalFinder {
    patches: [LocalPatch; 2],
    windings: Windings,
}

impl NormalFinder {
    /// The unit normal at `witness`. `is_solid` says which models have an inside.
    pub fn normal(&mut self, pair: &Pair, witness: &Witness, is_solid: [bool; 2]) -> Vector {
        match witness.heading().filter(|heading| is_sure(pair, witness, heading)) {
            None => self.least_overlap(pair, witness),
            Some(heading) => match self.way_out(pair, witness, is_solid) {
                // The mirror image continues the normal that there was just outside.
                Some(out) => heading - out * (2.0 * heading.dot(&out).min(0.0)),
                None => heading,
            },
        }
    }

    /// B's shortest way out, if a sphere's centre or a capsule's axis is in the other model's
    /// material.
    fn way_out(&mut self, pair: &Pair, witness: &Witness, is_solid: [bool; 2]) -> Option<Vector> {
        let (host, core, is_a) = match () {
            _ if pair.b.shape.has_margin() && is_solid[0] => (pair.a, witness.points[1], true),
            _ if pair.a.shape.has_margin() && is_solid[1] => {
                (pair.b, pair.b_in_a.undo(&witness.points[0]), false)
            }
            _ => return None,
        };
        let is_inside = host.encloses(&core, &mut self.windings);
        let out = is_inside.then(|| host.nearest_to(&core).0 - core)?.try_normalize(0.0)?;
        Some(if is_a { out } else { -(pair.b_in_a.rotation * out) })
    }

    fn least_overlap(&mut self, pair: &Pair, witness: &Witness) -> Vector {
        let ([a, b], at) = (&mut self.patches, witness.points[0]);
        let place_a = Rigid { rotation: Matrix3::identity(), translation: -at.coords };
        let place_b = Rigid { translation: pair.b_in_a.translation - at.coords, ..pair.b_in_a };
        a.grow(pair.a.mesh(), witness.faces[0], pair.rounding, |p| Point::from(p - at));
        b.grow(pair.b.mesh(), witness.faces[1], pair.rounding, |p| {
            Point::from(pair.b_in_a.apply(p) - at)
        });
        (a.cylinder, b.cylinder) = (
            pair.a.shape.cylinder().zip(Some(place_a)),
            pair.b.shape.cylinder().zip(Some(place_b)),
        );
        let (a, b) = (&*a, &*b);
        let of_faces = a.normals().chain(b.normals().map(|normal| -normal));
        let across =
            a.edges().flat_map(|u| b.edges().filter_map(move |v| u.cross(&v).try_normalize(1e-9)));
        // Spheres and parallel capsules have no faces and no crossing edges to give an axis.
        let last_resort = tangents(&a.edges().chain(b.edges()).next().unwrap_or(Vector::z()))[0];

        let (mut best, mut least) = (a.normals().next().unwrap_or(last_resort), f64::INFINITY);
        for axis in of_faces.chain(across).chain([last_resort]).flat_map(|axis| [axis, -axis]) {
            if a.may_face(&axis) && b.may_face(&-axis) {
                let overlap = a.reach(&axis) + b.reach(&-axis);
                if overlap < least - 2.0 * pair.rounding {
                    (best, least) = (axis, overlap);
                }
                if least <= 2.0 * pair.rounding {
                    break;
                }
            }
        }
        best.add_scalar(0.0)
    }
}

/// Whether the line between the points can be trusted. It cannot where it is mostly rounding, or
/// where rounding has pushed flush faces past each other.
fn is_sure(pair: &Pair, witness: &Witness, heading: &Vector) -> bool {
    let outward = |model: &Model, face| area_vector(&model.mesh().corners(face));
    let have_passed = || {
        outward(pair.a, witness.faces[0]).dot(heading) < 0.0
            || (pair.b_in_a.rotation * outward(pair.b, witness.faces[1])).dot(heading) > 0.0
    };
    let flush = DEFAULT_TOLERANCE * pair.a.mesh().diagonal().max(pair.b.mesh().diagonal());
    witness.distance > SURE_ROUNDINGS * pair.rounding
        && (witness.distance > flush || !have_passed())
}

#[derive(Clone, Copy, Debug)]
struct LocalFace {
    id: FaceId,
    /// The corners, with the contact as their origin.
    corners: Triangle,
    plane: Option<Plane>,
    distance: f64,
}

/// The faces nearest to a contact that are convex together.
#[derive(Clone, Debug, Default)]
struct LocalPatch {
    faces: Vec<LocalFace>,
    frontier: Vec<LocalFace>,
    /// Whether the patch bounds material, and so has a back that nothing can touch.
    is_one_sided: bool,
    /// The cylinder that the faces stand for, if any, and its pose with the contact as the origin.
    cylinder: Option<(Cylinder, Rigid)>,
}

impl LocalPatch {
    /// `place` takes the mesh's points to A's frame, with the contact at the origin.
    fn grow(&mut self, mesh: &Mesh, seed: FaceId, rounding: f64, place: impl Fn(&Point) -> Point) {
        let slack = DEFAULT_TOLERANCE * mesh.diagonal() + rounding;
        let local = |id: FaceId| {
            let corners @ [a, b, c] = mesh.corners(id).map(|p| place(&p));
            let distance = triangle::closest_to_point(&corners, &Point::origin()).coords.norm();
            LocalFace { id, corners, plane: Plane::of(&a, &b, &c), distance }
        };
        let is_behind = |face: &LocalFace, base: &LocalFace| {
            base.plane.is_none_or(|plane| face.corners.iter().all(|p| plane.height(p) <= slack))
        };
        let Self { faces, frontier, is_one_sided, .. } = self;
        *is_one_sided = mesh.solid().is_bounded_by(seed);
        faces.clear();
        frontier.clear();
        frontier.push(local(seed));
        while faces.len() < PATCH_FACES {
            let by_distance =
                |&i: &usize, &j: &usize| frontier[i].distance.total_cmp(&frontier[j].distance);
            let Some(nearest) = (0..frontier.len()).min_by(by_distance) else { break };
            let next = frontier.swap_remove(nearest);
            if faces.iter().all(|face| is_behind(face, &next) && is_behind(&next, face)) {
                faces.push(next);
                for id in mesh.links(next.id).into_iter().filter_map(|link| link.face()) {
                    if faces.iter().chain(&*frontier).all(|face| face.id != id) {
                        frontier.push(local(id));
                    }
                }
            }
        }
    }

    fn normals(&self) -> impl Iterator<Item = Vector> {
        let round = self.round_frame().into_iter().flat_map(|[out, _, axis]| [out, axis]);
        self.faces.iter().filter_map(|face| Some(face.plane?.normal)).chain(round)
    }

    fn edges(&self) -> impl Iterator<Item = Vector> {
        let ends = self.faces.iter().take(EDGE_FACES).flat_map(|face| sides(&face.corners));
        let rim = self.round_frame().map(|[_, along, _]| along);
        ends.filter_map(|(from, to)| (to - from).try_normalize(0.0)).chain(rim)
    }

    /// The radial, tangential and axial directions at the contact, if the model is a cylinder.
    fn round_frame(&self) -> Option<[Vector; 3]> {
        let (_, place) = self.cylinder?;
        let out = place.undo(&Point::origin()).coords.xy().push(0.0);
        let out = out.try_normalize(0.0).unwrap_or(Vector::x());
        Some([out, Vector::z().cross(&out), Vector::z()].map(|way| place.rotation * way))
    }

    /// Whether the other model can be met along `direction` from outside the material.
    fn may_face(&self, direction: &Vector) -> bool {
        !self.is_one_sided || self.normals().any(|normal| normal.dot(direction) > -LEAST_COSINE)
    }

    fn reach(&self, direction: &Vector) -> f64 {
        if let Some((cylinder, place)) = &self.cylinder {
            let farthest = cylinder.support(&place.rotation.tr_mul(direction)).0;
            return place.apply(&farthest).coords.dot(direction);
        }
        let corners = self.faces.iter().flat_map(|face| &face.corners);
        corners.map(|p| p.coords.dot(direction)).fold(f64::NEG_INFINITY, f64::max)
    }
}
