//! A glTF's base colours, their textures, and the normals and texture coordinates of its vertices.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use nalgebra::{Matrix3, Point2, Rotation2, Vector2};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use super::buffers::{Buffers, RowType, VEC2, VEC3};
use super::instances::Instance;
use super::schema::{Root, Whole};
use super::uri::fetch;
use crate::geom::Vector;
use crate::io::Problem;
use crate::io::meshes::textures;
use crate::mesh::{AppearanceWarning, Corner, Material, Paint, Texture};

const OTHER_MAPS: [&str; 3] = ["normalTexture", "occlusionTexture", "emissiveTexture"];

/// How a material is laid on a primitive.
#[derive(Clone, Copy)]
struct Mapping {
    material: Option<usize>,
    /// The number of the set of texture coordinates, and the transform of those.
    set: u64,
    transform: Matrix3<f64>,
}

/// A painter gives each polygon its looks. What it cannot read becomes a warning.
pub(super) struct Painter<'a> {
    pub paint: Paint,
    model: &'a Path,
    /// The document's materials, textures and images.
    objects: OnceCell<[Value; 3]>,
    mappings: HashMap<Option<usize>, Mapping>,
    images: HashMap<usize, Arc<Texture>>,
}

impl<'a> Painter<'a> {
    pub fn new(model: &'a Path) -> Self {
        let (paint, objects, mappings, images) = Default::default();
        Self { paint, model, objects, mappings, images }
    }

    /// Paints the `polygons` of an instance, whose corners are in this range of `vertices`.
    pub fn add<'p>(
        &mut self,
        instance: &Instance,
        vertices: Range<usize>,
        polygons: impl Iterator<Item = &'p [u32]>,
        buffers: &mut Buffers,
    ) {
        let number = index(&instance.primitive.material);
        if !self.mappings.contains_key(&number) {
            let mapping = self.mapping(number, buffers);
            self.mappings.insert(number, mapping);
        }
        let Mapping { material, set, transform } = self.mappings[&number];
        let mut read = |name: &str, row: RowType| {
            let Some(accessor) = instance.primitive.attributes.get(name)? else { return Ok(None) };
            buffers.attribute(instance, (name, accessor), row, Some(vertices.len())).map(Some)
        };
        let uvs = self.or_warn("texture coordinates", read(&format!("TEXCOORD_{set}"), VEC2));
        // A skin or a morph would turn the normals too, so those are left to be made afresh.
        let is_rigid = instance.skin.is_none() && instance.weights.iter().all(|&it| it == 0.0);
        let normals =
            self.or_warn("normals", if is_rigid { read("NORMAL", VEC3) } else { Ok(None) });
        let turn = instance.place.fixed_view::<3, 3>(0, 0).try_inverse().map(|it| it.transpose());
        let corner = |&vertex: &u32| {
            let at = vertex as usize - vertices.start;
            let uv = |all: &Vec<f64>| {
                transform.transform_point(&Point2::from_slice(&all[2 * at..][..2]))
            };
            let normal =
                |all: &Vec<f64>| Some(turn? * Vector::from_column_slice(&all[3 * at..][..3]));
            Corner {
                uv: uvs.as_ref().map(uv).map(|uv| [uv.x as f32, 1.0 - uv.y as f32]),
                normal: normals.as_ref().and_then(normal).map(|it| it.normalize().cast().into()),
            }
        };
        polygons.for_each(|polygon| self.paint.add_polygon(material, polygon.iter().map(corner)));
    }

    fn or_warn<T>(&mut self, what: &str, read: Result<Option<T>, Problem>) -> Option<T> {
        let unread = |cause: Problem| AppearanceWarning::Unread(what.into(), cause.to_string());
        read.map_err(|cause| self.paint.warn(unread(cause))).ok()?
    }

    fn objects(&self, root: &Root) -> &[Value; 3] {
        self.objects.get_or_init(|| {
            let lists = [&root.materials, &root.textures, &root.images];
            lists.map(|it| it.iter().flat_map(|text| text.get().parse()).next().unwrap_or_default())
        })
    }

    fn mapping(&mut self, number: Option<usize>, buffers: &mut Buffers) -> Mapping {
        let Some(own) = number.and_then(|it| self.objects(buffers.root)[0].get(it)).cloned() else {
            return Mapping { material: None, set: 0, transform: Matrix3::identity() };
        };
        let (pbr, older) = (
            &own["pbrMetallicRoughness"],
            &own["extensions"]["KHR_materials_pbrSpecularGlossiness"],
        );
        let (factor, map) = match older.is_object() {
            true => (&older["diffuseFactor"], &older["diffuseTexture"]),
            false => (&pbr["baseColorFactor"], &pbr["baseColorTexture"]),
        };
        let mut material =
            Material::of_linear(Deserialize::deserialize(factor).unwrap_or([1.0; 4]));
        if own["alphaMode"] != "BLEND" {
            material.colour[3] = 1.0;
        }
        // With a map of their own, these two factors say nothing by themselves.
        let has_finish_map = pbr["metallicRoughnessTexture"].is_object();
        if pbr.is_object() && !has_finish_map {
            let factor = |name: &str| pbr[name].as_f64().unwrap_or(1.0).clamp(0.0, 1.0) as f32;
            (material.metallic, material.roughness) =
                (factor("metallicFactor"), factor("roughnessFactor"));
        }
        if has_finish_map || OTHER_MAPS.iter().any(|name| own[name].is_object()) {
            self.paint.warn(AppearanceWarning::OtherMaps);
        }
        let texture = index(&map["index"]).map(|it| self.texture(it, buffers)).transpose();
        material.texture = self.or_warn("a texture", texture);
        self.paint.materials.push(material);

        let moved = &map["extensions"]["KHR_texture_transform"];
        let pair = |name: &str, default| {
            Vector2::from(<[f64; 2]>::deserialize(&moved[name]).unwrap_or(default))
        };
        let turn = Rotation2::new(-moved["rotation"].as_f64().unwrap_or(0.0)).to_homogeneous();
        Mapping {
            material: Some(self.paint.materials.len() - 1),
            set: moved["texCoord"].as_u64().or(map["texCoord"].as_u64()).unwrap_or(0),
            transform: Matrix3::new_translation(&pair("offset", [0.0; 2]))
                * turn
                * Matrix3::new_nonuniform_scaling(&pair("scale", [1.0; 2])),
        }
    }

    fn texture(&mut self, number: usize, buffers: &mut Buffers) -> Result<Arc<Texture>, Problem> {
        let [_, textures, images] = self.objects(buffers.root);
        let missing = || Problem::unsupported(format!("texture {number} has no PNG or JPEG image"));
        let source = index(&textures[number]["source"]).ok_or_else(missing)?;
        if let Some(known) = self.images.get(&source) {
            return Ok(known.clone());
        }
        let texture = match (images[source]["uri"].as_str(), index(&images[source]["bufferView"])) {
            (Some(uri), _) if uri.starts_with("data:") => Texture::new(fetch(uri, None)?, None)?,
            (Some(uri), _) => {
                let name = percent_decode_str(uri).decode_utf8_lossy();
                let file = textures::find(&name, &self.model.with_file_name(""), self.model);
                let texture = file.and_then(|file| Texture::load(&file));
                texture.map_err(|cause| Problem::unsupported(format!("{name}: {cause}")))?
            }
            (None, view) => {
                Texture::new(buffers.view(Whole(view.ok_or_else(missing)?))?.into(), None)?
            }
        };
        Ok(self.images.entry(source).or_insert(texture.into()).clone())
    }
}

fn index(value: &Value) -> Option<usize> {
    Whole::deserialize(value).ok().map(|it| it.0)
}
