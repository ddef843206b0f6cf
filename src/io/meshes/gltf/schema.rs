//! The objects in glTF's JSON that say where triangles are, and how they look.
//!
//! An object is parsed when it is first used, so a fault in one that is not needed spoils nothing.
//! The `gltf` crate is not used, as it would parse everything and round transforms to `f32`.

use std::cell::OnceCell;
use std::collections::HashMap;

use nalgebra::{Matrix4, Quaternion, UnitQuaternion};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::io::Problem;

/// An index, a count or a code. The format lets it be written as `8.0`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        match value >= 0.0 && value.fract() == 0.0 {
            true => Ok(Self(value as usize)),
            false => Err(format!("expected a whole number from 0 up, found {value}")),
        }
    }
}

/// One of the document's arrays of objects.
pub(super) struct Objects<T>(Vec<(Box<RawValue>, OnceCell<Box<T>>)>);

impl<T> Default for Objects<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T> Deserialize<'de> for Objects<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let texts = Option::<Vec<Box<RawValue>>>::deserialize(source)?.unwrap_or_default();
        Ok(Self(texts.into_iter().map(|text| (text, OnceCell::new())).collect()))
    }
}

impl<T: DeserializeOwned> Objects<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, Whole(index): Whole, what: &str) -> Result<&T, Problem> {
        let missing = || Problem::malformed(format!("{what} {index} is used but does not exist"));
        let (text, parsed) = self.0.get(index).ok_or_else(missing)?;
        if let Some(object) = parsed.get() {
            return Ok(object);
        }
        let object = serde_json::from_str(text.get())
            .map_err(|error| Problem::malformed(format!("{what} {index}: {error} of its text")))?;
        Ok(parsed.get_or_init(|| object))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Root {
    pub extensions_required: Option<Vec<String>>,
    pub extensions_used: Option<Vec<String>>,
    pub scene: Option<Whole>,
    pub scenes: Objects<GltfScene>,
    pub nodes: Objects<GltfNode>,
    pub meshes: Objects<GltfMesh>,
    pub skins: Objects<Skin>,
    pub accessors: Objects<Accessor>,
    pub buffer_views: Objects<BufferView>,
    pub buffers: Objects<Buffer>,
    /// The last three are only for looks, so a fault in them must not stop the geometry.
    pub materials: Option<Box<RawValue>>,
    pub textures: Option<Box<RawValue>>,
    pub images: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
pub(super) struct GltfScene {
    pub nodes: Option<Vec<Whole>>,
}

#[derive(Deserialize)]
pub(super) struct GltfNode {
    /// The name is left unparsed, so that a bad one spoils nothing.
    pub name: Option<Box<RawValue>>,
    pub children: Option<Vec<Whole>>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub weights: Option<Vec<f64>>,
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
}

impl GltfNode {
    /// The transform from the node's frame to its parent's.
    pub fn transform(&self) -> Matrix4<f64> {
        if let Some(columns) = &self.matrix {
            return Matrix4::from_column_slice(columns);
        }
        let rotation = self.rotation.map_or(Quaternion::identity(), Quaternion::from);
        Matrix4::new_translation(&self.translation.unwrap_or_default().into())
            * UnitQuaternion::new_normalize(rotation).to_homogeneous()
            * Matrix4::new_nonuniform_scaling(&self.scale.unwrap_or([1.0; 3]).into())
    }
}

#[derive(Deserialize)]
pub(super) struct GltfMesh {
    #[serde(default)]
    pub primitives: Vec<GltfPrimitive>,
    pub weights: Option<Vec<f64>>,
}

/// A primitive's accessors, by their names. A value that is not needed may be anything.
#[derive(Default, Deserialize)]
pub(super) struct Attributes(HashMap<String, serde_json::Value>);

impl Attributes {
    pub fn get(&self, name: &str) -> Result<Option<Whole>, Problem> {
        let index = self.0.get(name).map(Whole::deserialize).transpose();
        index.map_err(|error| Problem::malformed(format!("attribute {name}: {error}")))
    }
}

#[derive(Deserialize)]
pub(super) struct GltfPrimitive {
    #[serde(default)]
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub mode: Option<Whole>,
    #[serde(default)]
    pub material: serde_json::Value,
    pub targets: Option<Vec<Attributes>>,
    pub extensions: Option<PrimitiveExtensions>,
}

#[derive(Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub buffer_view: Whole,
    /// The numbers that the attributes have in the compressed data.
    pub attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    pub byte_offset: Option<Whole>,
    pub component_type: Whole,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: String,
    pub normalized: Option<bool>,
    pub sparse: Option<Sparse>,
    /// The bounds only help to notice damage, so they may be anything.
    #[serde(default)]
    min: serde_json::Value,
    #[serde(default)]
    max: serde_json::Value,
}

impl Accessor {
    /// Whether the accessor's stated bounds leave out the origin.
    pub fn avoids_origin(&self) -> bool {
        (0..3).any(|k| match (self.min[k].as_f64(), self.max[k].as_f64()) {
            (Some(min), Some(max)) => min <= max && (min > 0.0 || max < 0.0),
            _ => false,
        })
    }
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparseRows,
    pub values: SparseRows,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseRows {
    pub buffer_view: Whole,
    pub byte_offset: Option<Whole>,
    /// Only the indices have a type of their own. The values have the accessor's.
    pub component_type: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    pub buffer: Whole,
    pub byte_offset: Option<Whole>,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
    pub extensions: Option<ViewExtensions>,
}

#[derive(Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "KHR_meshopt_compression", alias = "EXT_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

/// Where the compressed form of a buffer view is, and how it was made.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: Whole,
    pub byte_offset: Option<Whole>,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}
