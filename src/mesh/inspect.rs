//! A mesh's figures and defects, as its input had them.

use std::ops::ControlFlow::{Break, Continue};

use rayon::prelude::*;

use super::edges::{self, EdgeUse, Edges};
use super::{FaceId, FaceTree, Groups, Mesh};
use crate::geom::tolerance::PLANE_ROUNDING;
use crate::geom::{Point, Vector, polygon, predicates, triangle};

/// The search for self-intersections shares this budget among the faces, so its count is a lower bound.
/// Without a budget, faces that are all near each other would take quadratic time.
const CROSSING_TESTS: usize = 50_000_000;
const CROSSING_TESTS_A_FACE: usize = 200;

/// A way in which a mesh falls short of a clean solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DefectKind {
    /// Edges with one face: holes and cracks.
    BoundaryEdges,
    /// Edges with three faces or more.
    NonManifoldEdges,
    /// Edges whose two faces run along them the same way in the input.
    MiswoundEdges,
    /// Vertices where separate fans of faces meet.
    PinchedVertices,
    /// Faces with the vertices of an earlier face, in either winding.
    DuplicateFaces,
    /// The duplicates that are wound against the earlier face.
    DoubleSidedFaces,
    /// Faces whose corners are in line or repeated.
    ZeroAreaTriangles,
    /// Faces that another face passes through, neighbours aside. The count is a lower bound.
    SelfIntersectingFaces,
    /// Faces that were turned to look out of their material.
    FlippedFaces,
}

/// How often one kind of defect occurs, and one place where it does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Defect {
    /// The kind of defect.
    pub kind: DefectKind,
    /// How many edges, vertices or faces have it.
    pub count: usize,
    /// A face that has it and a point there, unless the count is 0.
    pub example: Option<(FaceId, Point)>,
    /// Pairs of vertices that trace every place.
    pub(crate) outline: Vec<[u32; 2]>,
}

impl Defect {
    /// Counts a defect. Each of `places` is a face, with the `N` of its vertices that have the defect.
    fn tally<const N: usize>(
        kind: DefectKind,
        mesh: &Mesh,
        places: Vec<(FaceId, [u32; N])>,
    ) -> Self {
        let middle = |vertices: &[u32; N]| {
            vertices.iter().map(|&v| mesh.positions()[v as usize].coords).sum::<Vector>() / N as f64
        };
        Self {
            kind,
            count: places.len(),
            example: places.first().map(|(face, vertices)| (*face, middle(vertices).into())),
            outline: places
                .iter()
                .flat_map(|(_, vertices)| polygon::sides(vertices).map(<[u32; 2]>::from))
                .collect(),
        }
    }
}

/// What [`Mesh::inspect`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// The number of sets of faces joined by any shared edge. Faces with a repeated vertex are left out.
    pub components: usize,
    /// The volume by the input's own winding. It means little unless the mesh is closed.
    pub signed_volume: f64,
    /// One entry for every kind, found or not.
    pub defects: Vec<Defect>,
}

impl Inspection {
    /// How often one kind of defect occurs.
    pub fn count(&self, kind: DefectKind) -> usize {
        self.defects.iter().filter(|defect| defect.kind == kind).map(|defect| defect.count).sum()
    }
}

impl Mesh {
    /// Counts the mesh's defects. The search for self-intersections takes most of the time.
    pub fn inspect(&self) -> Inspection {
        use DefectKind::*;
        let triangles = self.triangles();
        let proper = edges::proper_faces(triangles);
        let edges = Edges::of(triangles, proper.clone());
        let was_flipped = |face: u32| self.0.flipped[face as usize];
        let rose = |edge_use: &EdgeUse| edge_use.rising != was_flipped(edge_use.face);

        let on_edges = |kind, has_it: &dyn Fn(&[EdgeUse]) -> bool| {
            let place = |uses: &[EdgeUse]| (FaceId(uses[0].face), uses[0].ends);
            Defect::tally(kind, self, edges.iter().filter(|uses| has_it(uses)).map(place).collect())
        };
        let on_faces = |kind, faces: Vec<FaceId>| {
            Defect::tally(
                kind,
                self,
                faces.into_iter().map(|face| (face, self.vertices_of(face))).collect(),
            )
        };
        let has_no_area = |&face: &FaceId| {
            let [a, b, c] = self.corners(face);
            predicates::collinear(&a, &b, &c)
        };
        let stored_hand = |face: u32| {
            let [a, b, c] = triangles[face as usize];
            (a < b) ^ (b < c) ^ (c < a) ^ was_flipped(face)
        };
        let (mut duplicates, mut double_sided) = (Vec::new(), Vec::new());
        for equal in edges::by_vertex_set(triangles, proper.clone()).chunk_by(|a, b| a.0 == b.0) {
            for &(_, face) in &equal[1..] {
                duplicates.push(FaceId(face));
                double_sided
                    .extend((stored_hand(face) != stored_hand(equal[0].1)).then_some(FaceId(face)));
            }
        }
        let cone_volume = |face: FaceId| {
            let [a, b, c] = self.corners(face).map(|p| p - self.bounds().centre());
            a.cross(&b).dot(&c) / if was_flipped(face.0) { -6.0 } else { 6.0 }
        };
        Inspection {
            components: edges.groups(triangles.len(), |_| true).gather(proper).len(),
            signed_volume: self.faces().map(cone_volume).sum(),
            defects: vec![
                on_edges(BoundaryEdges, &|uses| uses.len() == 1),
                on_edges(NonManifoldEdges, &|uses| uses.len() > 2),
                on_edges(MiswoundEdges, &|uses| matches!(uses, [a, b] if rose(a) == rose(b))),
                Defect::tally(PinchedVertices, self, self.pinched_vertices(&edges)),
                on_faces(DuplicateFaces, duplicates),
                on_faces(DoubleSidedFaces, double_sided),
                on_faces(ZeroAreaTriangles, self.faces().filter(has_no_area).collect()),
                on_faces(SelfIntersectingFaces, self.crossed_faces()),
                on_faces(FlippedFaces, self.flipped_faces().collect()),
            ],
        }
    }

    fn pinched_vertices(&self, edges: &Edges) -> Vec<(FaceId, [u32; 1])> {
        let corner_at = |edge_use: &EdgeUse, end: usize| {
            3 * edge_use.face
                + (u32::from(edge_use.corner) + u32::from(edge_use.rising == (end == 1))) % 3
        };
        let mut fans = Groups::new(3 * self.face_count());
        for uses in edges.iter() {
            for (other, end) in uses[1..].iter().flat_map(|other| [(other, 0), (other, 1)]) {
                fans.join(corner_at(&uses[0], end), corner_at(other, end));
            }
        }
        let mut fan_counts = vec![0u32; self.positions().len()];
        let mut pinched = Vec::new();
        for corner in edges::proper_faces(self.triangles()).flat_map(|face| 3 * face..3 * face + 3)
        {
            if fans.leader(corner) == corner {
                let vertex = self.triangles().as_flattened()[corner as usize] as usize;
                fan_counts[vertex] += 1;
                if fan_counts[vertex] == 2 {
                    pinched.push((FaceId(corner / 3), [vertex as u32]));
                }
            }
        }
        pinched
    }

    /// Faces that a face with no vertex in common passes through.
    fn crossed_faces(&self) -> Vec<FaceId> {
        let tree = FaceTree::new(self);
        let rounding = PLANE_ROUNDING * self.bounds().largest_coordinate();
        let allowance = (CROSSING_TESTS / self.face_count()).max(CROSSING_TESTS_A_FACE);
        let is_crossed = |&face: &FaceId| {
            let (corners, vertices) = (self.corners(face), self.vertices_of(face));
            let mut tests = 0;
            let test = |other: FaceId| {
                tests += 1;
                let crosses = !self.vertices_of(other).iter().any(|v| vertices.contains(v))
                    && triangle::cross_properly(&corners, &self.corners(other));
                if crosses || tests > allowance { Break(crosses) } else { Continue(()) }
            };
            tree.search_near(&corners, rounding, &vertices, test) == Break(true)
        };
        (0..self.face_count() as u32).into_par_iter().map(FaceId).filter(is_crossed).collect()
    }
}
