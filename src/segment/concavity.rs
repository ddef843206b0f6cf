//! A mesh's dual graph, weighted so that borders follow its concave creases.

use std::collections::HashMap;

use rayon::prelude::*;

use super::PartitionTree;
use super::watershed::Edge;
use crate::geom::polygon::sides;
use crate::geom::{Vector, predicates};
use crate::mesh::{EdgeLink, FaceId, Mesh};

/// Angles are rounded to this many steps a degree. Otherwise noise would break the ties among a
/// drawing's flat sides and equal corners, and would break them differently once it is turned.
const STEPS_A_DEGREE: f64 = 100.0;
/// The weight where faces meet with no one angle between them.
const DEEPEST_FOLD: f64 = 180.0;
/// The usual layer has at most this many parts, which is about as many as a person would name.
const USUAL_PARTS: usize = 32;

impl PartitionTree {
    /// Finds the natural parts of a mesh, such as legs, ears and handles. The elements are its
    /// faces.
    ///
    /// The weight between two faces is the angle between their normals in degrees, to two decimals:
    /// positive at a concave edge and negative at a convex one. At a non-manifold or miswound edge
    /// it is 180. A face that is doubled, or has a repeated vertex, goes with a sound one.
    pub fn of_mesh(mesh: &Mesh) -> Self {
        let (sound, mut edges) = sound_faces(mesh);
        // Doubled faces hide which way a shell is wound, so it is found anew without them.
        let triangles: Vec<_> = sound.iter().map(|&face| mesh.vertices_of(face)).collect();
        let mended = (!edges.is_empty()).then(|| Mesh::new(mesh.positions(), &triangles).ok());
        let original = |(a, b, weight): Edge| (sound[a as usize].0, sound[b as usize].0, weight);
        match mended.flatten() {
            Some(mended) => edges.extend(dual_graph(&mended).into_iter().map(original)),
            None => edges.extend(dual_graph(mesh)),
        }
        Self::of_sound_graph(mesh.face_count(), edges.iter().copied())
    }

    /// The layer to take if none is asked for. It is the root's only if there is no other.
    pub fn usual_layer(&self) -> usize {
        self.finest_layer_within(USUAL_PARTS).min(self.layer_count().saturating_sub(2))
    }
}

fn dual_graph(mesh: &Mesh) -> Vec<Edge> {
    let faces = (0..mesh.face_count() as u32).into_par_iter().map(FaceId);
    let normal = |face| {
        let [a, b, c] = mesh.corners(face);
        predicates::normal(&a, &b, &c).try_normalize(0.0).unwrap_or_default()
    };
    let normals: &[Vector] = &faces.clone().map(normal).collect::<Vec<_>>();
    let edges_of = |face: FaceId| {
        let corners = mesh.corners(face);
        mesh.links(face).into_iter().enumerate().filter_map(move |(corner, link)| {
            let other = link.face().filter(|&other| face < other)?;
            let along = corners[(corner + 1) % 3] - corners[corner];
            let [own, others] = [face, other].map(|face| &normals[face.index()]);
            Some((face.0, other.0, concavity(own, others, &along)))
        })
    };
    let mut edges: Vec<Edge> = faces.flat_map_iter(edges_of).collect();

    let mut first_users = HashMap::new();
    for face in mesh.faces() {
        for ((from, to), link) in sides(&mesh.vertices_of(face)).zip(mesh.links(face)) {
            if matches!(link, EdgeLink::NON_MANIFOLD | EdgeLink::MISWOUND) {
                let first = *first_users.entry([from.min(to), from.max(to)]).or_insert(face);
                edges.extend((first != face).then_some((first.0, face.0, DEEPEST_FOLD)));
            }
        }
    }
    edges
}

/// The signed angle between two faces' normals. `along` is their edge, as the first runs through
/// it. A face with no area has a normal of zero, and so lies flat with all its neighbours.
fn concavity(own: &Vector, others: &Vector, along: &Vector) -> f64 {
    let sine = others.cross(own).dot(&along.try_normalize(0.0).unwrap_or_default());
    // Adding 0 turns a cosine of -0, which would give half a turn, into +0.
    let angle = sine.atan2(own.dot(others) + 0.0).to_degrees();
    (angle * STEPS_A_DEGREE).round() / STEPS_A_DEGREE
}

/// Lists the faces with three different vertices, without repeats. Every other face is joined to
/// one of those that it touches, by an edge whose weight is too high to affect anything else.
fn sound_faces(mesh: &Mesh) -> (Vec<FaceId>, Vec<Edge>) {
    let (mut sound, mut joins, mut collapsed) = (Vec::new(), Vec::new(), Vec::new());
    let (mut originals, mut faces_at) = (HashMap::new(), vec![None; mesh.positions().len()]);
    for face in mesh.faces() {
        let mut vertices = mesh.vertices_of(face);
        vertices.sort_unstable();
        if vertices[0] == vertices[1] || vertices[1] == vertices[2] {
            collapsed.push(face);
            continue;
        }
        let original = *originals.entry(vertices).or_insert(face);
        if original == face {
            sound.push(face);
            vertices.into_iter().for_each(|vertex| faces_at[vertex as usize] = Some(face));
        } else {
            joins.push((face.0, original.0, f64::INFINITY));
        }
    }
    for face in collapsed {
        let face_at =
            mesh.vertices_of(face).into_iter().find_map(|vertex| faces_at[vertex as usize]);
        joins.extend(face_at.map(|face_at| (face.0, face_at.0, f64::INFINITY)));
    }
    (sound, joins)
}
