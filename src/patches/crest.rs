//! How far each face is from an edge that stops growth.

use super::Surface;
use crate::mesh::FaceId;

/// Each face's distance from such an edge in steps across edges, as SWIFT++ counts them.
pub(super) fn edge_steps(surface: &Surface) -> Vec<u32> {
    steps_from_creases(surface, |face, reach| surface.neighbours(face).for_each(reach))
}

/// Each face's distance from such an edge in steps between faces that share a vertex.
pub(super) fn vertex_steps(surface: &Surface) -> Vec<u32> {
    let mesh = surface.mesh();
    // Each vertex heads a list of the corners at it. A list is followed once and then dropped.
    let mut heads = vec![None; mesh.positions().len()];
    let corners = mesh.triangles().as_flattened().iter().zip(0u32..);
    let next: Vec<_> =
        corners.map(|(&vertex, corner)| heads[vertex as usize].replace(corner)).collect();
    steps_from_creases(surface, |face, reach| {
        for vertex in mesh.vertices_of(face) {
            let corners =
                std::iter::successors(heads[vertex as usize].take(), |&c| next[c as usize]);
            corners.for_each(|corner| reach(FaceId(corner / 3)));
        }
    })
}

fn steps_from_creases(
    surface: &Surface,
    mut step: impl FnMut(FaceId, &mut dyn FnMut(FaceId)),
) -> Vec<u32> {
    let is_at_crease =
        |&face: &FaceId| surface.edge_kinds(face).iter().any(|kind| !kind.is_passable());
    let mut order: Vec<FaceId> = surface.mesh().faces().filter(is_at_crease).collect();
    let mut steps = vec![u32::MAX; surface.mesh().face_count()];
    order.iter().for_each(|face| steps[face.index()] = 0);
    let mut done = 0;
    while let Some(&face) = order.get(done) {
        done += 1;
        let farther = steps[face.index()] + 1;
        step(face, &mut |next| {
            if steps[next.index()] == u32::MAX {
                steps[next.index()] = farther;
                order.push(next);
            }
        });
    }
    steps
}
