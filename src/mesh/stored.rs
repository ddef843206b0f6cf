//! A mesh through `serde`. It comes back with the same numbering, solid and rounding.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::rounding::Rounding;
use super::{Mesh, MeshData, MeshWarning, edges, shell_search, weld};
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Bounds, Point};

/// What its solid and its links are worked out from.
#[derive(Serialize, Deserialize)]
struct StoredMesh {
    positions: Vec<[f64; 3]>,
    /// Wound as in the input.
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
        let data = &*self.0;
        let mut triangles = data.triangles.clone();
        self.flipped_faces().for_each(|face| triangles[face.index()].swap(1, 2));
        let stored = StoredMesh {
            positions: data.positions.iter().map(|&p| p.into()).collect(),
            triangles,
            sources: data.sources.clone(),
            vertex_map: data.vertex_map.clone(),
            moved_vertices: data.moved_vertices,
            rounding: data.rounding,
            seam_width: data.seam_width,
            warnings: data.warnings.clone(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Mesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut stored = StoredMesh::deserialize(deserializer)?;
        if !stored.is_sound() {
            return Err(D::Error::custom("the stored mesh is damaged"));
        }
        let positions: Vec<Point> = stored.positions.into_iter().map(Point::from).collect();
        let (solid, flipped) = shell_search::orient(&positions, &mut stored.triangles, stored.seam_width);
        Ok(Self(Arc::new(MeshData {
            bounds: Bounds::around(positions.iter().copied()),
            links: edges::links(&stored.triangles),
            positions,
            triangles: stored.triangles,
            sources: stored.sources,
            vertex_map: stored.vertex_map,
            flipped,
            moved_vertices: stored.moved_vertices,
            rounding: stored.rounding,
            seam_width: stored.seam_width,
            solid,
            warnings: stored.warnings,
        })))
    }
}
