//! The vertex, edge or face that a closest point lies on.

use super::pair::{Pair, Witness, sorted_vertices};
use crate::geom::{Point, Triangle, triangle};
use crate::mesh::FaceId;
use crate::model::Model;

/// A vertex, an edge or a face of a mesh. Vertices are indices into
/// [`Mesh::positions`](crate::Mesh::positions).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Feature {
    /// A vertex.
    Vertex(u32),
    /// The edge between two vertices, the lower first.
    Edge(u32, u32),
    /// The inside of a face.
    Face(FaceId),
}

impl Feature {
    /// The smallest feature of `face` that is within `reach` of `p`.
    fn at(p: &Point, reach: f64, face: FaceId, vertices: [u32; 3], corners: &Triangle) -> Self {
        let is_near = |q: Point| (q - p).norm_squared() <= reach * reach;
        let is_on_edge = |&(i, j): &(usize, usize)| {
            is_near(triangle::closest_on_segment(p, &corners[i], &corners[j]))
        };
        if let Some(k) = (0..3).find(|&k| is_near(corners[k])) {
            Self::Vertex(vertices[k])
        } else if let Some((i, j)) = [(0, 1), (0, 2), (1, 2)].into_iter().find(is_on_edge) {
            Self::Edge(vertices[i], vertices[j])
        } else {
            Self::Face(face)
        }
    }

    /// The feature as a triangle, which may be degenerate.
    #[inline]
    fn corners(self, model: &Model) -> Triangle {
        let vertices = match self {
            Self::Vertex(vertex) => [vertex; 3],
            Self::Edge(from, to) => [from, to, to],
            Self::Face(face) => sorted_vertices(model, face),
        };
        vertices.map(|vertex| model.mesh().positions()[vertex as usize])
    }
}

impl Pair<'_> {
    /// Names the features of `witness` and measures again between just those. The digits then do
    /// not depend on which of the faces around them the search happened to meet first.
    pub fn settle(&self, witness: &Witness) -> (Witness, [Feature; 2]) {
        let corners = self.face_corners(witness.faces);
        let features = [(0, self.a), (1, self.b)].map(|(side, model)| {
            let (p, face) = (&witness.points[side], witness.faces[side]);
            match model.shape.cylinder() {
                Some(_) => Feature::Face(face),
                None => Feature::at(
                    p,
                    self.rounding,
                    face,
                    sorted_vertices(model, face),
                    &corners[side],
                ),
            }
        });
        let is_apart = |witness: &Witness| self.gap_at(witness.distance) > 0.0;
        let settled = (is_apart(witness) && !self.has_cylinder())
            .then(|| self.between(witness.faces, features));
        (settled.filter(is_apart).unwrap_or(*witness), features)
    }

    /// The closest points of a feature of each of `faces`.
    #[inline]
    pub fn between(&self, faces: [FaceId; 2], [of_a, of_b]: [Feature; 2]) -> Witness {
        use Feature::{Edge, Face, Vertex};
        let (a, b) = (of_a.corners(self.a), of_b.corners(self.b).map(|p| self.b_in_a.apply(&p)));
        let points = match (of_a, of_b) {
            (Vertex(_), Vertex(_)) => [a[0], b[0]],
            (Vertex(_), Edge(..)) => [a[0], triangle::closest_on_segment(&a[0], &b[0], &b[1])],
            (Edge(..), Vertex(_)) => [triangle::closest_on_segment(&b[0], &a[0], &a[1]), b[0]],
            (Vertex(_), Face(_)) => [a[0], triangle::closest_to_point(&b, &a[0])],
            (Face(_), Vertex(_)) => [triangle::closest_to_point(&a, &b[0]), b[0]],
            (Edge(..), Edge(..)) => {
                triangle::closest_between_segments(&a[0], &(a[1] - a[0]), &b[0], &(b[1] - b[0]))
            }
            _ => triangle::closest_points(&a, &b),
        };
        Witness { is_settled: true, ..Witness::new(faces, points) }
    }
}
