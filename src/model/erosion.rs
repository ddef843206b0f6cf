//! A mesh's surface as its solid is eroded by a thin layer.
//!
//! Most vertices have one step that takes them behind all their faces. Where solids share a vertex,
//! round a twisted saddle and along a seam there is none. Each face then draws its own corner in,
//! which leaves hairline cracks in the eroded surface but keeps all of it in the material.

use std::collections::HashMap;

use crate::geom::half_space::{HalfSpace, nearest_in_all};
use crate::geom::polygon::area_vector;
use crate::geom::{Bounds, BoxTree, Point, Triangle, Vector, triangle};
use crate::mesh::{EdgeLink, FaceId, Groups, Mesh};

/// No point of an eroded face is more than this many layers from the face itself.
pub(crate) const LONGEST_INWARD: f64 = 4.0;
/// A longer step than this, in layers, exists only because rounding has tilted opposite faces.
const LONGEST_TRUE_STEP: f64 = 32.0;
/// A face lower than this share of its length has no normal to speak of.
const FLATTEST_FACE: f64 = 1e-6;
/// A corner is drawn in by at most this share of the way across its face, which is to the centroid.
const DEEPEST_INSET: f64 = 2.0 / 3.0;

/// A set of faces that stays connected as it is eroded. If no face of another model meets it, it is
/// wholly inside that model or wholly outside.
#[derive(Clone, Debug)]
pub(crate) struct Component {
    /// The centroid of its widest face, and then the outermost centroids along three axes.
    pub landmarks: [Point; 7],
    /// The unit vector into the material at the first landmark. It is zero on an open sheet.
    pub inward: Vector,
}

#[derive(Clone, Debug)]
pub(crate) struct Erosion {
    /// Each vertex's step for a layer of 1, if its faces share one. It is zero on an open sheet.
    steps: Vec<Option<Vector>>,
    /// The face of a closed shell that each duplicate repeats, where a corner has no step.
    originals: HashMap<FaceId, FaceId>,
    pub components: Vec<Component>,
    /// A tree over the first landmark of each component.
    pub component_tree: BoxTree,
}

impl Erosion {
    /// The landmarks are taken along `axes`.
    pub(super) fn new(mesh: &Mesh, axes: &[Vector; 3]) -> Self {
        let steps = vertex_steps(mesh);
        let components: Vec<_> = connected_faces(mesh, &steps)
            .iter()
            .map(|set| Component::new(mesh, set, axes))
            .collect();
        let component_tree =
            BoxTree::new(components.iter().map(|it| Bounds::around([it.landmarks[0]])));
        Self { originals: originals(mesh, &steps), steps, components, component_tree }
    }

    /// The corners of `face` once `layer` is taken off the solid.
    #[inline]
    pub fn corners(&self, mesh: &Mesh, face: FaceId, layer: f64) -> Triangle {
        mesh.vertices_of(face).map(|vertex| self.corner(mesh, face, vertex, layer))
    }

    /// One of those corners.
    #[inline]
    pub(super) fn corner(&self, mesh: &Mesh, face: FaceId, vertex: u32, layer: f64) -> Point {
        match self.steps[vertex as usize] {
            Some(step) => mesh.positions()[vertex as usize] + step * layer,
            None => inset_corner(mesh, *self.originals.get(&face).unwrap_or(&face), vertex, layer),
        }
    }

    /// For each vertex, how many layers its step takes it behind the face that it leaves farthest. That is 1 unless
    /// more faces meet there than one step can suit.
    pub(super) fn deepest_steps(&self, mesh: &Mesh) -> Vec<f64> {
        let mut deepest = vec![1.0f64; self.steps.len()];
        for (face, inward) in
            mesh.faces().filter_map(|face| Some((face, inward_normal(mesh, face)?)))
        {
            for vertex in mesh.vertices_of(face).map(|vertex| vertex as usize) {
                deepest[vertex] =
                    deepest[vertex].max(self.steps[vertex].map_or(0.0, |step| step.dot(&inward)));
            }
        }
        deepest
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.steps[..])
            + self.originals.capacity() * size_of::<[FaceId; 2]>()
            + size_of_val(&self.components[..])
            + self.component_tree.heap_bytes()
    }
}

impl Component {
    fn new(mesh: &Mesh, faces: &[u32], axes: &[Vector; 3]) -> Self {
        let centroid = |face: FaceId| triangle::centroid(&mesh.corners(face));
        let greatest = |measure: &dyn Fn(FaceId) -> f64| {
            let measured = faces.iter().map(|&face| (measure(FaceId(face)), FaceId(face)));
            measured.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a component has a face").1
        };
        let widest = greatest(&|face| {
            let corners @ [a, b, c] = mesh.corners(face);
            let perimeter = (b - a).norm() + (c - b).norm() + (a - c).norm();
            inward_normal(mesh, face).map_or(0.0, |_| triangle::area(&corners) / perimeter)
        });
        let mut landmarks = [centroid(widest); 7];
        for (landmark, way) in landmarks[1..].iter_mut().zip(axes.iter().flat_map(|&u| [u, -u])) {
            *landmark = centroid(greatest(&|face| centroid(face).coords.dot(&way)));
        }
        Self { landmarks, inward: inward_normal(mesh, widest).unwrap_or_default() }
    }
}

/// The unit vector from `face` into its material. None for a sliver, or a face of an open sheet.
fn inward_normal(mesh: &Mesh, face: FaceId) -> Option<Vector> {
    let corners @ [a, b, c] = mesh.corners(face);
    let (area, length_sq) =
        (area_vector(&corners), (b - a).norm_squared().max((c - a).norm_squared()));
    (mesh.solid().is_bounded_by(face) && area.norm() > FLATTEST_FACE * length_sq)
        .then(|| -area.normalize())
}

/// For each vertex, the shortest step that takes it a unit behind all its faces, if there is one.
fn vertex_steps(mesh: &Mesh) -> Vec<Option<Vector>> {
    let mut uses = Vec::with_capacity(3 * mesh.face_count());
    for face in mesh.faces() {
        if let Some(normal) = inward_normal(mesh, face) {
            let behind = HalfSpace { normal, offset: 1.0 };
            uses.extend(mesh.vertices_of(face).map(|vertex| (vertex, behind)));
        }
    }
    uses.sort_by_key(|&(vertex, _)| vertex);
    let (mut steps, mut halves) = (vec![Some(Vector::zeros()); mesh.positions().len()], Vec::new());
    for fan in uses.chunk_by(|a, b| a.0 == b.0) {
        halves.clear();
        halves.extend(fan.iter().map(|&(_, half)| half));
        steps[fan[0].0 as usize] = nearest_in_all(&halves, &Vector::zeros(), 1e-3)
            .filter(|step| step.norm() <= LONGEST_TRUE_STEP)
            .map(|step| step.cap_magnitude(LONGEST_INWARD));
    }
    // A vertex on a seam has only some of the faces that are about it.
    for face in mesh.faces().filter(|&face| mesh.solid().is_bounded_by(face)) {
        let (vertices, links) = (mesh.vertices_of(face), mesh.links(face));
        for edge in (0..3).filter(|&edge| links[edge] == EdgeLink::BOUNDARY) {
            [edge, (edge + 1) % 3].into_iter().for_each(|end| steps[vertices[end] as usize] = None);
        }
    }
    steps
}

/// The corner of `face` at `vertex`, moved `layer` behind the face and at least that far from its
/// two edges. It keeps farther from a sharp edge, so as to be behind the face beyond that too.
#[cold]
fn inset_corner(mesh: &Mesh, face: FaceId, vertex: u32, layer: f64) -> Point {
    let own = mesh.vertices_of(face).iter().position(|&v| v == vertex).unwrap_or_default();
    let (corners, inward) = (mesh.corners(face), inward_normal(mesh, face));
    let [to_next, to_last] = [1, 2].map(|k| corners[(own + k) % 3] - corners[own]);
    let inset = |edge: usize| {
        let beyond = mesh.links(face)[edge].face().and_then(|next| inward_normal(mesh, next));
        // This is the cotangent of half the angle between the faces.
        let sharpness =
            |(m, n): (Vector, Vector)| (m - n).norm() / (m + n).norm().max(FLATTEST_FACE);
        layer * inward.zip(beyond).map_or(1.0, sharpness).max(1.0)
    };
    // A move along one edge leads away from the other. These shares are yet to be divided by the area.
    let shares = [inset((own + 2) % 3) * to_last.norm(), inset(own) * to_next.norm()];
    let area = to_next.cross(&to_last).norm().max((shares[0] + shares[1]) / DEEPEST_INSET);
    let across = (to_next * shares[0] + to_last * shares[1]) / area.max(f64::MIN_POSITIVE);
    corners[own] + across + inward.unwrap_or_default() * layer
}

/// The sets of faces that are joined by edges, or by vertices at which they share a step.
fn connected_faces(mesh: &Mesh, steps: &[Option<Vector>]) -> Vec<Vec<u32>> {
    let (mut groups, mut first_faces) = (Groups::new(mesh.face_count()), vec![None; steps.len()]);
    for face in mesh.faces() {
        for (vertex, link) in mesh.vertices_of(face).into_iter().zip(mesh.links(face)) {
            let joined = match steps[vertex as usize] {
                Some(_) => Some(*first_faces[vertex as usize].get_or_insert(face)),
                None => link.face(),
            };
            groups.join(face.0, joined.unwrap_or(face).0);
        }
    }
    groups.gather(0..mesh.face_count() as u32)
}

/// See [`Erosion::originals`].
fn originals(mesh: &Mesh, steps: &[Option<Vector>]) -> HashMap<FaceId, FaceId> {
    let vertex_set = |face: FaceId| {
        let mut vertices = mesh.vertices_of(face);
        vertices.sort_unstable();
        vertices
    };
    let is_inset =
        |&face: &FaceId| mesh.vertices_of(face).iter().any(|&v| steps[v as usize].is_none());
    let (closed, others): (Vec<_>, Vec<_>) =
        mesh.faces().filter(is_inset).partition(|&face| mesh.solid().is_bounded_by(face));
    let closed: HashMap<_, _> = closed.into_iter().map(|face| (vertex_set(face), face)).collect();
    others.into_iter().filter_map(|face| Some((face, *closed.get(&vertex_set(face))?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cubes_that_share_an_edge_are_each_eroded_by_the_whole_layer() {
        let cube = crate::shapes::cuboid(Vector::repeat(2.0), 1).into_mesh().unwrap();
        let centres = [Vector::zeros(), Vector::new(2.0, 2.0, 0.0)];
        let corners =
            centres.iter().flat_map(|centre| cube.positions().iter().map(move |p| p + centre));
        let faces = [0, 8].map(|first| cube.triangles().iter().map(move |t| t.map(|v| v + first)));
        let faces: Vec<[u32; 3]> = faces.into_iter().flatten().collect();
        let mesh = Mesh::new(&corners.collect::<Vec<_>>(), &faces).unwrap();
        let erosion = Erosion::new(&mesh, &[Vector::x(), Vector::y(), Vector::z()]);
        assert_eq!(erosion.components.len(), 2);
        for face in mesh.faces() {
            for corner in erosion.corners(&mesh, face, 0.01) {
                let from_centre = (corner - centres[face.index() / 12]).coords.amax();
                assert!((from_centre - 0.99).abs() < 1e-4, "{corner}");
            }
        }
    }
}
