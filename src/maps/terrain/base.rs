//! The flat underside of a solid terrain.

use std::collections::HashSet;

use spade::{ConstrainedDelaunayTriangulation, HierarchyHintGenerator, Point2, Triangulation};

use super::field::{Field, Sample};
use crate::random::Random;
use crate::workers::checkpoint;

type Delaunay =
    ConstrainedDelaunayTriangulation<Point2<f64>, (), (), (), HierarchyHintGenerator<f64>>;

/// Fills the inside of `border` with triangles of positive area, and adds no vertex.
pub(super) fn underside(field: &Field, border: &[[Sample; 2]]) -> Vec<[Sample; 3]> {
    let mut corners: Vec<Sample> = border.iter().map(|edge| edge[0]).collect();
    corners.sort_unstable();
    corners.dedup();
    // In a random order each corner flips a few edges. A sweep along a strip would flip nearly all.
    let mut order: Vec<usize> = (0..corners.len()).collect();
    Random::new(0).shuffle(&mut order);
    let (mut delaunay, mut handles) = (Delaunay::new(), vec![None; corners.len()]);
    for at in order {
        checkpoint();
        handles[at] = delaunay.insert(field.place(corners[at]).map(|x| x as f64).into()).ok();
    }
    let handle = |corner: Sample| {
        let at = corners.partition_point(|&other| other < corner);
        handles[at].expect("the corners are small whole numbers")
    };
    for &[from, to] in border {
        delaunay.add_constraint(handle(from), handle(to));
    }
    let sample = |point: Point2<f64>| field.sample([point.x as i64, point.y as i64]);

    // The inside lies to the left of the border, and is flooded from there. No face is taken twice.
    let border: HashSet<_> = border.iter().collect();
    let mut entrances: Vec<_> = delaunay
        .directed_edges()
        .filter(|edge| border.contains(&edge.positions().map(sample)))
        .collect();
    let (mut triangles, mut is_reached) = (Vec::new(), vec![false; delaunay.num_all_faces()]);
    while let Some(edge) = entrances.pop() {
        let Some(face) = edge.face().as_inner() else { continue };
        if !std::mem::replace(&mut is_reached[face.index()], true) {
            triangles.push(face.positions().map(sample));
            let open = face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
            entrances.extend(open.map(|edge| edge.rev()));
        }
    }
    triangles
}
