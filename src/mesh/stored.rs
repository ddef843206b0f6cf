//! A mesh through `serde`. It comes back with the same numbering, solid and rounding.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::closing::Openings;
use super::rounding::Rounding;
use super::{Mesh, MeshInput, MeshWarning, weld};
use crate::geom::Point;
use crate::geom::tolerance::MAX_COORDINATE;

/// The data from which a mesh's solid and links are worked out.
#[derive(Serialize, Deserialize)]
struct StoredMesh {
    positions: Vec<[f64; 3]>,
    /// The triangles, wound as in the input.
    triangles: Vec<[u32; 3]>,
    sources: Vec<u32>,
    vertex_map: Vec<u32>,
    moved_vertices: usize,
    rounding: Rounding,
    seam_width: f64,
    warnings: Vec<MeshWarning>,
}

impl StoredMesh {
    fn is_sound(&self) -> bool {
        let is_vertex = |vertex: &u32| (*vertex as usize) < self.positions.len();
        !self.triangles.is_empty()
            && self.sources.len() == self.triangles.len()
            && self.triangles.as_flattened().iter().all(is_vertex)
            && self.vertex_map.iter().all(|vertex| *vertex == weld::UNUSED || is_vertex(vertex))
            && self.positions.as_flattened().iter().all(|x| x.abs() <= MAX_COORDINATE)
            && (0.0..f64::INFINITY).contains(&self.seam_width)
    }
}

impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let input = self.input();
        let stored = StoredMesh {
            positions: input.positions.into_iter().map(Into::into).collect(),
            triangles: input.triangles,
            sources: input.sources,
            vertex_map: input.vertex_map,
            moved_vertices: input.moved_vertices,
            rounding: input.rounding,
            seam_width: input.seam_width,
            warnings: input.warnings,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Mesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredMesh::deserialize(deserializer)?;
        if !stored.is_sound() {
            return Err(D::Error::custom("the stored mesh is damaged"));
        }
        let input = MeshInput {
            positions: stored.positions.into_iter().map(Point::from).collect(),
            triangles: stored.triangles,
            sources: stored.sources,
            vertex_map: stored.vertex_map,
            moved_vertices: stored.moved_vertices,
            rounding: stored.rounding,
            seam_width: stored.seam_width,
            warnings: stored.warnings,
        };
        Ok(Self::judge(input, Openings::Small))
    }
}
