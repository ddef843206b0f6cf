//! Writing binary glTF.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::geom::{Bounds, Point};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
/// The file's header and those of its two chunks take this many bytes.
const HEADER_BYTES: usize = 28;

/// One of a document's arrays of objects. They are kept as text, because a tree of values takes
/// twenty times the memory.
#[derive(Default, Serialize)]
pub(crate) struct Objects(Vec<Box<RawValue>>);

impl Objects {
    /// Adds an object without its null fields, and returns the index by which others refer to it.
    pub fn add(&mut self, object: Value) -> usize {
        self.0.push(to_raw_value(&without_nulls(object)).expect("a value is JSON"));
        self.0.len() - 1
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// A mesh, and the node that shows it.
pub(crate) struct GlbNode<'a> {
    pub name: Option<&'a str>,
    pub positions: &'a [Point],
    pub triangles: &'a [[u32; 3]],
    /// The positions are stored about this point, which becomes the node's translation.
    pub origin: Point,
    pub material: Option<usize>,
}

/// A GLB file with one scene, as it is put together. Its fields are those of its JSON.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Glb {
    asset: Value,
    scene: usize,
    #[serde(skip_serializing_if = "Objects::is_empty")]
    pub materials: Objects,
    buffer_views: Value,
    buffers: Value,
    scenes: Value,
    nodes: Objects,
    meshes: Objects,
    accessors: Objects,
    /// The bytes of the two buffer views, which hold all the positions and all the indices.
    #[serde(skip)]
    views: [Vec<u8>; 2],
}

impl Glb {
    pub fn add_node(&mut self, GlbNode { name, positions, triangles, origin, material }: GlbNode) {
        let [coordinates, corners] = &mut self.views;
        let stored = positions.iter().map(|p| (p - origin).map(|x| x as f32));
        let bounds = Bounds::around(stored.clone().map(|p| p.map(f64::from).into()));
        let position = self.accessors.add(json!({
            "bufferView": 0, "byteOffset": coordinates.len(), "count": positions.len(),
            "componentType": FLOAT, "type": "VEC3", "min": bounds.min(), "max": bounds.max(),
        }));
        let indices = self.accessors.add(json!({
            "bufferView": 1, "byteOffset": corners.len(), "count": 3 * triangles.len(),
            "componentType": UNSIGNED_INT, "type": "SCALAR",
        }));
        coordinates.extend(stored.flat_map(<[f32; 3]>::from).flat_map(f32::to_le_bytes));
        corners.extend(triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()));
        let primitive = without_nulls(json!({
            "attributes": { "POSITION": position }, "indices": indices, "material": material,
        }));
        let mesh = self.meshes.add(json!({ "name": name, "primitives": [primitive] }));
        let translation = origin.coords.as_slice();
        self.nodes.add(json!({ "name": name, "mesh": mesh, "translation": translation }));
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let [coordinates, corners] = self.views.each_ref().map(Vec::len);
        self.asset = json!({ "version": "2.0", "generator": "Hullwright" });
        self.buffer_views = json!([
            { "buffer": 0, "byteLength": coordinates, "byteStride": size_of::<[f32; 3]>() },
            { "buffer": 0, "byteOffset": coordinates, "byteLength": corners },
        ]);
        self.buffers = json!([{ "byteLength": coordinates + corners }]);
        self.scenes = json!([{ "nodes": Vec::from_iter(0..self.nodes.0.len()) }]);
        let mut text = serde_json::to_vec(&self)?;
        text.resize(text.len().next_multiple_of(4), b' ');

        let too_large = |_| io::Error::other("a GLB file cannot hold over 4 GB");
        let word = |number: usize| u32::try_from(number).map(u32::to_le_bytes).map_err(too_large);
        let size = word(HEADER_BYTES + text.len() + coordinates + corners)?;
        out.write_all([*b"glTF", word(2)?, size, word(text.len())?, *b"JSON"].as_flattened())?;
        out.write_all(&text)?;
        out.write_all([word(coordinates + corners)?, *b"BIN\0"].as_flattened())?;
        self.views.iter().try_for_each(|view| out.write_all(view))
    }
}
