//! How `serde` stores a model. What it was made from is stored, and its hierarchy is built again.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Leaves, Model, ModelOptions, Shape, SplitRule};
use crate::geom::Vector;
use crate::mesh::Mesh;
use crate::patches::Decomposition;

#[derive(Serialize, Deserialize)]
enum StoredModel {
    Mesh { mesh: Mesh, pieces: Option<Vec<u64>>, split: SplitRule, leaves: Leaves },
    Capsule { radius: f64, length: f64 },
    Cylinder { radius: f64, length: f64 },
    Cuboid([f64; 3]),
    Points { points: Vec<[f64; 3]>, radius: f64 },
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ModelOptions { split, leaves } = self.options;
        let labels = || self.mesh.faces().map(|face| self.pieces().piece_of(face) as u64).collect();
        let recipe = match self.shape {
            Shape::Mesh => {
                let pieces = self.is_over_pieces.then(labels);
                StoredModel::Mesh { mesh: self.mesh.clone(), pieces, split, leaves }
            }
            Shape::Points { radius } => StoredModel::Points {
                points: self.mesh.positions().iter().map(|&p| p.into()).collect(),
                radius,
            },
            Shape::Box => StoredModel::Cuboid(self.mesh.bounds().size().into()),
            Shape::Sphere { radius } => StoredModel::Capsule { radius, length: 0.0 },
            Shape::Capsule { radius, length } => StoredModel::Capsule { radius, length },
            Shape::Cylinder(it) => {
                StoredModel::Cylinder { radius: it.radius, length: 2.0 * it.half_length }
            }
        };
        recipe.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let primitive = match StoredModel::deserialize(deserializer)? {
            StoredModel::Mesh { mesh, pieces, split, leaves } => {
                let options = ModelOptions { split, leaves };
                return match pieces.map(Decomposition::from_labels) {
                    Some(pieces) => Self::with_pieces(&mesh, &pieces, &options),
                    None => Ok(Self::with_options(&mesh, &options)),
                }
                .map_err(D::Error::custom);
            }
            StoredModel::Capsule { radius, length } => Self::capsule(radius, length),
            StoredModel::Cylinder { radius, length } => Self::cylinder(radius, length),
            StoredModel::Points { points, radius } => {
                Self::points(&Vec::from_iter(points.into_iter().map(Into::into)), radius)
            }
            StoredModel::Cuboid(size) => Self::cuboid(Vector::from(size)),
        };
        primitive.map_err(D::Error::custom)
    }
}
