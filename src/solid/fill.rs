//! Triangles that fill an outline, with no vertex but its own.

use std::collections::HashMap;

use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

use super::outlines::{OutlineEdge, PlanarOutline, cancel};
use crate::geom::polygon::sides;
use crate::mesh::Groups;

/// Triangles whose edges add up to exactly the outline.
pub(super) fn fill(outline: &PlanarOutline) -> Vec<[u32; 3]> {
    if let (&[a, b, c], [first, _, _]) = (&outline.vertices[..], outline.edges) {
        return wound([a, b, c], first.count).collect();
    }
    let mut triangles = delaunay(outline);
    // An outline that still touches itself leaves some loops unfilled. A fan of triangles fills each.
    let (mut left, flat) = (outline.edges.to_vec(), outline.edges[0].flat);
    let covered = triangles.iter().flat_map(|corners| sides(corners));
    left.extend(covered.map(|ends| OutlineEdge { flat, ends: ends.into(), count: -1 }));
    cancel(&mut left);
    let index = |vertex: u32| outline.index_of(vertex) as u32;
    let mut loops = Groups::new(outline.vertices.len());
    left.iter().for_each(|edge| loops.join(index(edge.ends[0]), index(edge.ends[1])));
    for OutlineEdge { ends: [from, to], count, .. } in left {
        let apex = outline.vertices[loops.leader(index(from)) as usize];
        if apex != from {
            triangles.extend(wound([apex, from, to], count));
        }
    }
    triangles
}

/// A triangle `winding` times over, reversed if that is negative.
pub(super) fn wound([a, b, c]: [u32; 3], winding: i32) -> impl Iterator<Item = [u32; 3]> {
    std::iter::repeat_n(
        if winding > 0 { [a, b, c] } else { [a, c, b] },
        winding.unsigned_abs() as _,
    )
}

/// Fills the outline with Delaunay triangles. They are as far from slivers as it allows, so they survive
/// `f32`.
fn delaunay(outline: &PlanarOutline) -> Vec<[u32; 3]> {
    let mut cdt = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let inserted = outline.places.iter().map(|p| cdt.insert(mitigate_underflow([p.x, p.y].into())));
    let Ok(handles) = inserted.collect::<Result<Vec<FixedVertexHandle>, _>>() else {
        return Vec::new();
    };
    let mut vertex_of = vec![0; cdt.num_vertices()];
    handles.iter().zip(&outline.vertices).for_each(|(handle, &v)| vertex_of[handle.index()] = v);
    // Each step is how much the winding number grows from the right of an edge to its left.
    let mut steps = HashMap::new();
    for edge in outline.edges {
        let [from, to] = edge.ends.map(|end| handles[outline.index_of(end)]);
        if from != to {
            for run in cdt.try_add_constraint(from, to) {
                *steps.entry(run).or_insert(0) += edge.count;
                *steps.entry(run.rev()).or_insert(0) -= edge.count;
            }
        }
    }
    let (mut triangles, mut is_seen) = (Vec::new(), vec![false; cdt.num_all_faces()]);
    let mut waiting: Vec<_> = cdt.convex_hull().map(|edge| (edge.rev(), 0)).collect();
    while let Some((edge, on_right)) = waiting.pop() {
        let Some(face) = edge.face().as_inner() else { continue };
        if !std::mem::replace(&mut is_seen[face.index()], true) {
            let winding = on_right + steps.get(&edge.fix()).unwrap_or(&0);
            triangles.extend(wound(face.vertices().map(|v| vertex_of[v.index()]), winding));
            waiting.extend([edge.next(), edge.prev()].map(|edge| (edge.rev(), winding)));
        }
    }
    triangles
}
