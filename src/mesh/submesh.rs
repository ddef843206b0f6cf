//! Triangles as a renderer takes them: of one material, with normals and texture coordinates.

use std::collections::HashMap;
use std::sync::Arc;

use crate::geom::{Point, Vector};

/// A face is shaded smoothly into a vertex if the cosine between their normals is over this, which
/// is that of 30 degrees.
const SMOOTH: f64 = 0.866;

/// The bytes of a PNG or a JPEG file.
#[derive(Debug, PartialEq)]
pub(crate) struct Texture {
    pub bytes: Vec<u8>,
    pub is_jpeg: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Material {
    /// Red, green and blue as a screen shows them, and then the opacity. They multiply the texture.
    pub colour: [f32; 4],
    pub texture: Option<Arc<Texture>>,
    pub metallic: f32,
    pub roughness: f32,
}

impl Material {
    const GAMMA: f32 = 2.2;

    pub fn matte(colour: [f32; 4]) -> Self {
        Self { colour, texture: None, metallic: 0.0, roughness: 0.5 }
    }

    /// Takes a colour in proportion to light, as glTF and USD have it.
    pub fn of_linear([r, g, b, opacity]: [f32; 4]) -> Self {
        let [r, g, b] = [r, g, b].map(|level| level.clamp(0.0, 1.0).powf(Self::GAMMA.recip()));
        Self::matte([r, g, b, opacity.clamp(0.0, 1.0)])
    }

    pub fn linear_colour(&self) -> [f32; 4] {
        let [r, g, b, opacity] = self.colour;
        [r.powf(Self::GAMMA), g.powf(Self::GAMMA), b.powf(Self::GAMMA), opacity]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Submesh {
    pub positions: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
    /// A unit normal for each vertex, or none at all.
    pub normals: Vec<Vector>,
    /// A place in the texture for each vertex, or none at all. The origin is the lower left corner.
    pub uvs: Vec<[f32; 2]>,
    pub material: Option<Material>,
}

impl Submesh {
    pub fn plain(positions: &[Point], triangles: &[[u32; 3]]) -> Self {
        Self { positions: positions.into(), triangles: triangles.into(), ..Self::default() }
    }

    pub fn texture(&self) -> Option<&Arc<Texture>> {
        self.material.as_ref()?.texture.as_ref()
    }

    /// The texture coordinates with their origin at the upper left, as glTF and MuJoCo have it.
    pub fn uvs_from_top(&self) -> impl Iterator<Item = [f32; 2]> {
        self.uvs.iter().map(|&[u, v]| [u, 1.0 - v])
    }

    pub fn area(&self) -> f64 {
        self.triangles.iter().map(|corners| self.cross(corners).norm() / 2.0).sum()
    }

    /// Gives each vertex the mean normal of its faces. No vertex is split, so a closed mesh stays closed.
    pub fn smooth(self) -> Self {
        let mut sums = vec![Vector::zeros(); self.positions.len()];
        for corners in &self.triangles {
            corners.iter().for_each(|&vertex| sums[vertex as usize] += self.cross(corners));
        }
        Self { normals: sums.iter().map(unit_or_up).collect(), ..self }
    }

    /// Makes normals if there are none. They are smooth except at a crease, where vertices are split.
    pub fn shaded(self) -> Self {
        if !self.normals.is_empty() {
            return self;
        }
        let (whole, mut numbers) = (self.smooth(), HashMap::new());
        let mut split = Self { material: whole.material.clone(), ..Self::default() };
        for corners in &whole.triangles {
            let own = unit_or_up(&whole.cross(corners));
            let triangle = corners.map(|vertex| {
                let mean = whole.normals[vertex as usize];
                let normal = if mean.dot(&own) > SMOOTH { mean } else { own };
                *numbers.entry((vertex, normal.map(|x| (x as f32).to_bits()))).or_insert_with(
                    || {
                        split.positions.push(whole.positions[vertex as usize]);
                        split.normals.push(normal);
                        split.uvs.extend(whole.uvs.get(vertex as usize));
                        split.positions.len() as u32 - 1
                    },
                )
            });
            split.triangles.push(triangle);
        }
        split
    }

    fn cross(&self, corners: &[u32; 3]) -> Vector {
        let [a, b, c] = corners.map(|vertex| self.positions[vertex as usize]);
        (b - a).cross(&(c - a))
    }
}

/// Readers refuse a normal of no length, which a face with no area would give.
fn unit_or_up(normal: &Vector) -> Vector {
    normal.try_normalize(0.0).unwrap_or(Vector::z())
}
