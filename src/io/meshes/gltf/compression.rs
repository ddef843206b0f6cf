//! Draco and meshopt, which compress a whole primitive and a buffer view.

use std::fmt::Display;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use draco_gltf::meshopt::{MeshoptFilter, MeshoptMode, decode_buffer_view};

use super::schema::{Meshopt, Whole};
use crate::io::{Problem, text};

/// At best, meshopt spends two bits on 256 bytes.
const MAX_MESHOPT_RATIO: usize = 1024;
/// The most bytes of attributes for one corner, so that a damaged count allocates little.
const MAX_CORNER_BYTES: u64 = 1024;
/// A run of so many zeros is damage. Draco has no checksum, but its coder writes no such run.
const ZEROED_BYTES: usize = 256;

fn damaged(method: &str, cause: impl Display) -> Problem {
    Problem::malformed(format!("its {method} data is damaged: {cause}"))
}

pub(super) fn expand_meshopt(view: &Meshopt, source: &[u8]) -> Result<Vec<u8>, Problem> {
    let (count, stride) = (view.count.0, view.byte_stride.0);
    let size = count.saturating_mul(stride);
    if size / MAX_MESHOPT_RATIO > source.len() {
        return Err(damaged("meshopt", format!("{} bytes cannot hold {count} rows", source.len())));
    }
    let unknown =
        |name: &str| Problem::unsupported(format!("meshopt's {} is not read", text::quoted(name)));
    let mode = MeshoptMode::from_name(&view.mode).map_err(|_| unknown(&view.mode))?;
    let filter = view.filter.as_deref().unwrap_or("NONE");
    let filter = MeshoptFilter::from_name(filter).map_err(|_| unknown(filter))?;
    let mut bytes = vec![0; size];
    decode_buffer_view(&mut bytes, source, mode, filter, count, stride)
        .map_err(|error| damaged("meshopt", error))?;
    Ok(bytes)
}

pub(super) struct DracoMesh(draco_core::Mesh);

impl DracoMesh {
    /// The data may hold fewer `triangles` than the document counts, as Draco drops degenerate ones.
    pub fn decode(source: &[u8], triangles: usize) -> Result<Self, Problem> {
        if source.split(|&byte| byte != 0).any(|zeros| zeros.len() >= ZEROED_BYTES) {
            return Err(damaged("Draco", "it has zero bytes where faces should be"));
        }
        let limits = DecodeLimits::default()
            .with_max_faces(triangles as u64)
            .with_max_decoded_bytes(3 * triangles as u64 * MAX_CORNER_BYTES);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(source).with_limits(limits), &mut mesh)
            .map_err(|error| damaged("Draco", error))?;
        Ok(Self(mesh))
    }

    /// Refuses more triangles than the document counts, as the limits were checked against that.
    pub fn check_count(&self, triangles: usize) -> Result<(), Problem> {
        let held = self.0.num_faces();
        let too_many = || damaged("Draco", format!("it holds {held} triangles, not {triangles}"));
        if held > triangles { Err(too_many()) } else { Ok(()) }
    }

    pub fn corners(&self) -> Vec<f64> {
        self.0.faces().iter().flatten().map(|corner| corner.0.into()).collect()
    }

    pub fn attribute(&self, Whole(id): Whole, columns: usize) -> Result<Vec<f64>, Problem> {
        let found = u32::try_from(id).ok().and_then(|id| self.0.attribute_by_unique_id(id));
        let found = found.filter(|it| usize::from(it.num_components()) == columns && it.size() > 0);
        let missing = || damaged("Draco", format!("it has no attribute {id} of {columns} numbers"));
        let attribute = found.ok_or_else(missing)?;
        Ok(attribute.read_f32s(self.0.num_points(), columns).into_iter().map(f64::from).collect())
    }
}
