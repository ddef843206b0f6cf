//! How a mesh looks. No query depends on it, and exports pass it on to a simulator's renderer.

use std::collections::{BTreeMap, HashMap, HashSet};

use nalgebra::Matrix3;

use super::{Material, MeshError, Soup, Submesh};
use crate::geom::Vector;
use crate::suggest::names;

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpAxis {
    /// Y is up, as in the glTF standard.
    #[default]
    Y,
    /// Z is up, as in robots' files and in most simulators.
    Z,
}

names!(UpAxis, "up axis", { Y => "y", Z => "z" });

impl UpAxis {
    /// The rotation that stands a model upright where `other` is up. It rounds no coordinate.
    pub(crate) fn turned_to(self, other: Self) -> Matrix3<f64> {
        let y_to_z = Matrix3::from_columns(&[Vector::x(), Vector::z(), -Vector::y()]);
        match (self, other) {
            (Self::Y, Self::Z) => y_to_z,
            (Self::Z, Self::Y) => y_to_z.transpose(),
            _ => Matrix3::identity(),
        }
    }
}

/// A part of a file's looks that an export will lack. The shape and its hulls are not affected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AppearanceWarning {
    /// The file of materials, or the texture, of this name is left out for this reason.
    #[error("the visual lacks {0}: {1}")]
    Unread(String, String),
    /// A material has a map other than that of its colour, such as a normal map.
    #[error("the visual keeps each material's colour and its texture, but not its other maps")]
    OtherMaps,
}

/// The materials, textures and texture coordinates that a file gives to its mesh.
#[derive(Clone, Debug)]
pub struct Appearance {
    /// The faces of each material. There are none if the file says nothing of its looks.
    pub(crate) submeshes: Vec<Submesh>,
    pub(crate) up: UpAxis,
    pub(crate) warnings: Vec<AppearanceWarning>,
}

impl Appearance {
    pub(crate) const PLAIN: Self =
        Self { submeshes: Vec::new(), up: UpAxis::Z, warnings: Vec::new() };

    /// What could not be read.
    pub fn warnings(&self) -> &[AppearanceWarning] {
        &self.warnings
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Corner {
    pub uv: Option<[f32; 2]>,
    pub normal: Option<[f32; 3]>,
}

/// What a file says about the looks of each polygon of a [`Soup`].
#[derive(Default)]
pub(crate) struct Paint {
    pub materials: Vec<Material>,
    /// For each polygon, the number of its material and the place of its first corner.
    polygons: Vec<(Option<usize>, usize)>,
    corners: Vec<Corner>,
    /// The polygons that the file has only for collisions, and that no visual shows.
    pub hidden: HashSet<usize>,
    pub warnings: Vec<AppearanceWarning>,
}

impl Paint {
    pub fn add_polygon(&mut self, material: Option<usize>, corners: impl Iterator<Item = Corner>) {
        self.polygons.push((material, self.corners.len()));
        self.corners.extend(corners);
    }

    pub fn warn(&mut self, warning: AppearanceWarning) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The appearance of each of some `parts` of the `soup`, which are lists of its polygons. The
    /// first has the warnings of the whole.
    pub fn appearances(
        mut self,
        mut soup: Soup,
        parts: &[Vec<usize>],
        scale: f64,
        up: UpAxis,
    ) -> Result<Vec<Appearance>, MeshError> {
        soup.check_and_scale(scale)?;
        let is_painted = !self.materials.is_empty()
            || !self.hidden.is_empty()
            || self.corners.iter().any(|it| it.uv.is_some());
        let mut warnings = std::mem::take(&mut self.warnings);
        let appearance = |part: &Vec<usize>| {
            let mut by_material = BTreeMap::<_, Vec<usize>>::new();
            let is_shown =
                |&&it: &&usize| soup.polygon(it).len() >= 3 && !self.hidden.contains(&it);
            for &polygon in part.iter().filter(|_| is_painted).filter(is_shown) {
                by_material.entry(self.polygons[polygon].0).or_default().push(polygon);
            }
            let submesh =
                |(material, polygons): (_, Vec<_>)| self.submesh(&soup, material, &polygons);
            let submeshes = by_material.into_iter().map(submesh).collect();
            Appearance { submeshes, up, warnings: std::mem::take(&mut warnings) }
        };
        Ok(parts.iter().map(appearance).collect())
    }

    /// A vertex is repeated for each normal and each place in the texture that it has.
    fn submesh(&self, soup: &Soup, material: Option<usize>, polygons: &[usize]) -> Submesh {
        let (mut own, mut corners, mut numbers) = (Soup::default(), Vec::new(), HashMap::new());
        for &polygon in polygons {
            let painted =
                soup.polygon(polygon).iter().zip(&self.corners[self.polygons[polygon].1..]);
            let number = |(&vertex, corner): (&u32, &Corner)| {
                let uv = corner.uv.map(|it| it.map(f32::to_bits));
                let key = (vertex, uv, corner.normal.map(|it| it.map(f32::to_bits)));
                *numbers.entry(key).or_insert_with(|| {
                    own.positions.push(soup.positions[vertex as usize]);
                    corners.push(*corner);
                    corners.len() as u32 - 1
                })
            };
            let ring: Vec<u32> = painted.map(number).collect();
            own.add_polygon(ring);
        }
        let normal = |corner: &Corner| {
            let normal = Vector::from(corner.normal?.map(f64::from));
            normal.try_normalize(0.0).filter(|it| it.norm().is_finite())
        };
        let uv = |it: &Corner| it.uv.filter(|[u, v]| (u + v).is_finite()).unwrap_or_default();
        let has_uvs = corners.iter().any(|corner| corner.uv.is_some());
        let mut material = material.map(|number| self.materials[number].clone());
        material.iter_mut().filter(|_| !has_uvs).for_each(|it| it.texture = None);
        Submesh {
            triangles: own.triangulate().0,
            positions: own.positions,
            normals: corners.iter().map(normal).collect::<Option<_>>().unwrap_or_default(),
            uvs: corners.iter().filter(|_| has_uvs).map(uv).collect(),
            material,
        }
    }
}
