//! A mesh through `serde`. It comes back with the same numbering, solid and rounding.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::closing::Openings;
use super::{Mesh, MeshInput, weld};
use crate::geom::tolerance::MAX_COORDINATE;

impl MeshInput {
    fn is_sound(&self) -> bool {
        let is_vertex = |vertex: &u32| (*vertex as usize) < self.positions.len();
        !self.triangles.is_empty()
            && self.sources.len() == self.triangles.len()
            && self.triangles.as_flattened().iter().all(is_vertex)
            && self.vertex_map.iter().all(|vertex| *vertex == weld::UNUSED || is_vertex(vertex))
            && self.positions.iter().flat_map(|p| p.iter()).all(|x| x.abs() <= MAX_COORDINATE)
            && (0.0..f64::INFINITY).contains(&self.seam_width)
    }
}

impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.input().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Mesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let input = MeshInput::deserialize(deserializer)?;
        if !input.is_sound() {
            return Err(D::Error::custom("the stored mesh is damaged"));
        }
        Ok(Self::judge(input, Openings::Small))
    }
}
