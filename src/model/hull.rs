//! The convex hull of some faces, which knows where on the mesh its corners are.

use super::convex::InnerHull;
use crate::geom::{Bounds, Point, SupportTable};
use crate::mesh::{FaceId, Mesh};

/// A vertex of the mesh, with one of the hull's faces that has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshCorner {
    pub vertex: u32,
    pub face: FaceId,
}

#[derive(Clone, Debug)]
pub(crate) struct Hull {
    pub table: SupportTable,
    /// The mesh's corner at each point of the table.
    pub corners: Vec<MeshCorner>,
    /// The centre of the hull's bounding box.
    pub centre: Point,
    /// The hull shrunk into the material, if the faces bound a convex solid.
    pub inner: Option<InnerHull>,
}

impl Hull {
    pub fn of_faces(mesh: &Mesh, faces: &[FaceId]) -> Self {
        let corners_of = |&face| mesh.vertices_of(face).map(|vertex| MeshCorner { vertex, face });
        let mut corners: Vec<_> = faces.iter().flat_map(corners_of).collect();
        corners.sort_unstable_by_key(|corner| corner.vertex);
        corners.dedup_by_key(|corner| corner.vertex);
        Self::of_corners(mesh, &corners)
    }

    pub fn of_corners(mesh: &Mesh, corners: &[MeshCorner]) -> Self {
        let points: Vec<Point> =
            corners.iter().map(|corner| mesh.positions()[corner.vertex as usize]).collect();
        let (table, kept) = SupportTable::new(&points);
        let centre = Bounds::around(table.points().iter().copied()).centre();
        let corners = kept.iter().map(|&place| corners[place as usize]).collect();
        Self { table, corners, centre, inner: None }
    }

    pub fn heap_bytes(&self) -> usize {
        self.table.heap_bytes() + size_of_val(&self.corners[..])
    }
}
