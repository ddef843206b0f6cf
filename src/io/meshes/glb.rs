//! Writing binary glTF.

use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::geom::{Bounds, Point};
use crate::mesh::{Material, Submesh, Texture};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
/// The file's header and those of its two chunks take this many bytes.
const HEADER_BYTES: usize = 28;

/// One of a document's arrays of objects. They are kept as text, because a tree of values takes
/// twenty times the memory.
#[derive(Default, Serialize)]
struct Objects(Vec<Box<RawValue>>);

impl Objects {
    /// Adds an object without its null fields, and returns the index by which others refer to it.
    fn add(&mut self, object: Value) -> usize {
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
    /// Each part of the mesh, with the number of its material in the file.
    pub parts: &'a [(&'a Submesh, Option<usize>)],
    /// The positions are stored about this point, which becomes the node's translation.
    pub origin: Point,
}

/// A GLB file with one scene, as it is put together. Its fields are those of its JSON.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Glb {
    asset: Value,
    scene: usize,
    #[serde(skip_serializing_if = "Objects::is_empty")]
    materials: Objects,
    #[serde(skip_serializing_if = "Objects::is_empty")]
    textures: Objects,
    #[serde(skip_serializing_if = "Objects::is_empty")]
    images: Objects,
    buffer_views: Objects,
    buffers: Value,
    scenes: Value,
    nodes: Objects,
    meshes: Objects,
    accessors: Objects,
    /// The bytes of the first two buffer views, which hold all the vectors and all the indices.
    #[serde(skip)]
    shared_views: [Vec<u8>; 2],
    /// The bytes of the other views, each of which is an image or one array of texture coordinates.
    #[serde(skip)]
    own_views: Vec<Vec<u8>>,
    #[serde(skip)]
    embedded: Vec<Arc<Texture>>,
}

impl Glb {
    pub fn add_node(&mut self, GlbNode { name, parts, origin }: GlbNode) {
        let primitives =
            parts.iter().map(|&(part, material)| self.primitive(part, material, &origin));
        let primitives: Vec<Value> = primitives.collect();
        let mesh = self.meshes.add(json!({ "name": name, "primitives": primitives }));
        let translation = origin.coords.as_slice();
        self.nodes.add(json!({ "name": name, "mesh": mesh, "translation": translation }));
    }

    pub fn add_material(&mut self, material: &Material) -> usize {
        let texture = material.texture.as_ref().map(|it| json!({ "index": self.embed(it) }));
        let shading = without_nulls(json!({
            "baseColorFactor": material.linear_colour(), "baseColorTexture": texture,
            "metallicFactor": material.metallic, "roughnessFactor": material.roughness,
        }));
        let blending = (material.colour[3] < 1.0).then_some("BLEND");
        self.materials.add(
            json!({ "doubleSided": true, "alphaMode": blending, "pbrMetallicRoughness": shading }),
        )
    }

    /// Gives the number of a texture, which is stored only once.
    fn embed(&mut self, texture: &Arc<Texture>) -> usize {
        self.embedded.iter().position(|known| Arc::ptr_eq(known, texture)).unwrap_or_else(|| {
            let (view, kind) = (
                self.add_view(texture.bytes.clone()),
                if texture.is_jpeg { "image/jpeg" } else { "image/png" },
            );
            let source = self.images.add(json!({ "bufferView": view, "mimeType": kind }));
            self.embedded.push(texture.clone());
            self.textures.add(json!({ "source": source }))
        })
    }

    fn add_view(&mut self, bytes: Vec<u8>) -> usize {
        self.own_views.push(bytes);
        self.shared_views.len() + self.own_views.len() - 1
    }

    fn primitive(&mut self, part: &Submesh, material: Option<usize>, origin: &Point) -> Value {
        let position = self.vectors(part.positions.iter().map(|p| (p - origin).cast().into()));
        let corners = &mut self.shared_views[1];
        let indices = self.accessors.add(json!({
            "bufferView": 1, "byteOffset": corners.len(), "count": 3 * part.triangles.len(),
            "componentType": UNSIGNED_INT, "type": "SCALAR",
        }));
        corners.extend(part.triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()));
        let normals = part.normals.iter().map(|normal| normal.cast().into());
        let normal = (!part.normals.is_empty()).then(|| self.vectors(normals));
        let uv = (!part.uvs.is_empty()).then(|| {
            let view = self.add_view(part.uvs_from_top().flatten().flat_map(f32::to_le_bytes).collect());
            self.accessors.add(json!({ "bufferView": view, "count": part.uvs.len(), "componentType": FLOAT, "type": "VEC2" }))
        });
        let attributes =
            without_nulls(json!({ "POSITION": position, "NORMAL": normal, "TEXCOORD_0": uv }));
        without_nulls(json!({ "attributes": attributes, "indices": indices, "material": material }))
    }

    /// Stores some vectors, and gives the number of their accessor.
    fn vectors(&mut self, vectors: impl ExactSizeIterator<Item = [f32; 3]> + Clone) -> usize {
        let bounds = Bounds::around(vectors.clone().map(|it| it.map(f64::from).into()));
        let accessor = self.accessors.add(json!({
            "bufferView": 0, "byteOffset": self.shared_views[0].len(), "count": vectors.len(),
            "componentType": FLOAT, "type": "VEC3", "min": bounds.min(), "max": bounds.max(),
        }));
        self.shared_views[0].extend(vectors.flatten().flat_map(f32::to_le_bytes));
        accessor
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut length = 0;
        for (number, view) in self.shared_views.iter_mut().chain(&mut self.own_views).enumerate() {
            let stride = (number == 0).then_some(size_of::<[f32; 3]>());
            self.buffer_views.add(json!({ "buffer": 0, "byteOffset": length, "byteLength": view.len(), "byteStride": stride }));
            view.resize(view.len().next_multiple_of(4), 0);
            length += view.len();
        }
        self.asset = json!({ "version": "2.0", "generator": "Hullwright" });
        self.buffers = json!([{ "byteLength": length }]);
        self.scenes = json!([{ "nodes": Vec::from_iter(0..self.nodes.0.len()) }]);
        let mut text = serde_json::to_vec(&self)?;
        text.resize(text.len().next_multiple_of(4), b' ');

        let too_large = |_| io::Error::other("a GLB file cannot hold over 4 GB");
        let word = |number: usize| u32::try_from(number).map(u32::to_le_bytes).map_err(too_large);
        let size = word(HEADER_BYTES + text.len() + length)?;
        out.write_all([*b"glTF", word(2)?, size, word(text.len())?, *b"JSON"].as_flattened())?;
        out.write_all(&text)?;
        out.write_all([word(length)?, *b"BIN\0"].as_flattened())?;
        self.shared_views.iter().chain(&self.own_views).try_for_each(|view| out.write_all(view))
    }
}
