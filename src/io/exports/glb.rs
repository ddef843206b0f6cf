//! Binary glTF with a mesh for each piece.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::PALETTE;
use crate::geom::{Bounds, Point};
use crate::patches::Parts;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;

/// The items of a JSON array, kept as text: as a tree of values they take twenty times the memory.
#[derive(Default)]
struct JsonItems(Vec<u8>);

impl JsonItems {
    fn push(&mut self, item: Value) {
        let comma = if self.0.is_empty() { "" } else { "," };
        let _ = write!(self.0, "{comma}{item}");
    }
}

impl Parts<'_> {
    /// Binary glTF, with a mesh for each piece. It fails only past the format's limit of 4 GB.
    pub fn to_glb(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_glb(&mut bytes).map(|()| bytes)
    }

    pub(super) fn write_glb(&self, out: &mut dyn Write) -> io::Result<()> {
        let origin = self.f32_origin();
        let (mut coordinates, mut indices) = (Vec::new(), Vec::new());
        let [mut accessors, mut meshes, mut nodes, mut roots]: [JsonItems; 4] = Default::default();
        for (piece, part) in self.parts.iter().enumerate() {
            let (positions, triangles) = self.standalone(part);
            let positions: Vec<Point> = positions
                .iter()
                .map(|p| (p - origin).map(|x| f64::from(x as f32)).into())
                .collect();
            let Bounds { min, max } = Bounds::around(positions.iter().copied());
            accessors.push(json!({
            "bufferView": 0, "byteOffset": coordinates.len(), "count": positions.len(), "componentType": FLOAT, "type": "VEC3",
            "min": min.coords.as_slice(), "max": max.coords.as_slice(),
        }));
            accessors.push(json!({
            "bufferView": 1, "byteOffset": indices.len(), "count": 3 * triangles.len(), "componentType": UNSIGNED_INT, "type": "SCALAR",
        }));
            coordinates.extend(
                positions.iter().flat_map(|p| p.iter()).flat_map(|&x| (x as f32).to_le_bytes()),
            );
            indices.extend(triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()));
            let primitive = json!({ "attributes": { "POSITION": 2 * piece }, "indices": 2 * piece + 1, "material": part.colour });
            meshes.push(json!({ "name": format!("piece_{piece}"), "primitives": [primitive] }));
            nodes.push(json!({ "name": format!("piece_{piece}"), "mesh": piece, "translation": origin.coords.as_slice() }));
            roots.push(piece.into());
        }
        let rest = json!({
            "asset": { "version": "2.0", "generator": "Hullwright" },
            "scene": 0,
            "materials": PALETTE.map(material),
            "bufferViews": [
                { "buffer": 0, "byteLength": coordinates.len(), "byteStride": 12 },
                { "buffer": 0, "byteOffset": coordinates.len(), "byteLength": indices.len() },
            ],
            "buffers": [{ "byteLength": coordinates.len() + indices.len() }],
        })
        .to_string();
        let document = [
            rest.trim_end_matches('}').as_bytes(),
            br#","scenes":[{"nodes":["#,
            &roots.0,
            br#"]}],"nodes":["#,
            &nodes.0,
            br#"],"meshes":["#,
            &meshes.0,
            br#"],"accessors":["#,
            &accessors.0,
            b"]}",
        ];
        write_container(out, &document, &[&coordinates, &indices])
    }
}

/// Each chunk comes in parts, which are not joined in memory. `data` is a whole number of words.
fn write_container(out: &mut dyn Write, document: &[&[u8]], data: &[&[u8]]) -> io::Result<()> {
    let [text_bytes, data_bytes] =
        [document, data].map(|parts| parts.iter().map(|part| part.len()).sum::<usize>());
    let padded = text_bytes.next_multiple_of(4);
    let word = |number: usize| {
        let too_large = |_| io::Error::other("a GLB file cannot hold over 4 GB");
        u32::try_from(number).map(u32::to_le_bytes).map_err(too_large)
    };
    let headers = [*b"glTF", word(2)?, word(28 + padded + data_bytes)?, word(padded)?, *b"JSON"];
    out.write_all(headers.as_flattened())?;
    document.iter().try_for_each(|part| out.write_all(part))?;
    out.write_all(&b"   "[..padded - text_bytes])?;
    out.write_all([word(data_bytes)?, *b"BIN\0"].as_flattened())?;
    data.iter().try_for_each(|part| out.write_all(part))
}

fn material(colour: [u8; 3]) -> Value {
    let [r, g, b] = colour.map(|level| (f64::from(level) / 255.0).powf(2.2));
    json!({ "doubleSided": true, "pbrMetallicRoughness": { "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0 } })
}
