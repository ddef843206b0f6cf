//! Conversions to and from the shapes of `parry3d-f64`.

use parry3d_f64::math;
use parry3d_f64::shape::{Compound, SharedShape, TriMesh};

use crate::geom::{Point, Pose};
use crate::mesh::{Mesh, MeshError};
use crate::patches::{DecomposeError, Decomposition};

/// parry's own hull code treats a set thinner than this share of its size as flat.
const THINNEST: f64 = 1e-3;

pub(crate) fn vector(p: &Point) -> math::Vector {
    math::Vector::new(p.x, p.y, p.z)
}

pub(crate) fn parry_pose(pose: &Pose) -> math::Pose {
    let [x, y, z, w] = pose.rotation.coords.into();
    math::Pose::from_parts(
        vector(&pose.translation.vector.into()),
        math::Rotation::from_xyzw(x, y, z, w),
    )
}

pub(crate) fn parry_mesh(mesh: &Mesh) -> TriMesh {
    TriMesh::new(mesh.positions().iter().map(vector).collect(), mesh.triangles().to_vec())
        .expect("a mesh has a face")
}

impl TryFrom<&TriMesh> for Mesh {
    type Error = MeshError;

    fn try_from(mesh: &TriMesh) -> Result<Self, MeshError> {
        let positions: Vec<Point> =
            mesh.vertices().iter().map(|v| Point::new(v.x, v.y, v.z)).collect();
        Self::new(&positions, mesh.indices())
    }
}

impl Decomposition {
    /// The pieces as a parry shape, in order. A piece that is too thin to be one of parry's
    /// polyhedra is given as its triangles, so no part of the surface is lost.
    pub fn to_parry_compound(&self, mesh: &Mesh) -> Result<Compound, DecomposeError> {
        self.check_covers(mesh)?;
        let mut shapes = Vec::new();
        for (piece, faces) in self.patches().enumerate() {
            let hull = self.hull(mesh, piece);
            let corners: Vec<Point> =
                hull.vertices().iter().map(|&vertex| mesh.positions()[vertex as usize]).collect();
            let area: f64 = faces.iter().map(|&face| mesh.face_area(face)).sum();
            let is_thick = hull.volume()
                > THINNEST * area * crate::geom::Bounds::around(corners.iter().copied()).diagonal();
            let local =
                |vertex: u32| hull.vertices().partition_point(|&other| other < vertex) as u32;
            let triangles: Vec<[u32; 3]> =
                hull.triangles().iter().map(|triangle| triangle.map(local)).collect();
            let polyhedron = is_thick.then(|| {
                SharedShape::convex_mesh(corners.iter().map(vector).collect(), &triangles)
            });
            match polyhedron.flatten() {
                Some(polyhedron) => shapes.push(polyhedron),
                None => shapes.extend(faces.iter().map(|&face| {
                    let [a, b, c] = mesh.corners(face).each_ref().map(vector);
                    SharedShape::triangle(a, b, c)
                })),
            }
        }
        Ok(Compound::new(shapes.into_iter().map(|shape| (math::Pose::IDENTITY, shape)).collect()))
    }
}
