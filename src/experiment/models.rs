//! The meshes that a study names, loaded at their scales.

use std::collections::BTreeMap;
use std::path::Path;

use super::keys::{BadKey, KeyValue, Keys};
use super::rows::ModelColumns;
use crate::io::{FileError, Problem, load_model, model_path, stem};
use crate::mesh::{Mesh, MeshError, MeshOptions};
use crate::solid::{SolidError, check_closed};
use crate::suggest;

pub(super) struct NamedMesh {
    pub name: String,
    pub mesh: Mesh,
}

impl NamedMesh {
    /// Loads the model that `key` gives as `typed`, unless it is one of the meshes `in_memory`.
    pub fn load(
        keys: &Keys,
        key: &'static str,
        typed: &str,
        folder: &Path,
        in_memory: &BTreeMap<String, Mesh>,
    ) -> Result<Self, BadKey> {
        let options =
            MeshOptions::default().with_scale(scale_of(keys, typed)).with_weld(keys.get("weld"));
        let given = in_memory.get(typed);
        if given.is_some() && (options.scale, options.weld) != (1.0, 0.0) {
            let cause = format!("{typed} is a mesh already, which scale and weld do not change");
            return Err(BadKey::new(key, cause));
        }
        let read = || load_model(&model_path(folder, typed), &options);
        let mesh =
            given.cloned().map_or_else(read, Ok).map_err(|error| BadKey::of_file(key, &error))?;
        if keys.get("solid") || keys.has("tree_queries") {
            check_closed(&mesh).map_err(|error| {
                BadKey::of_file(key, &Problem::from(error).in_file(Path::new(typed)))
            })?;
        }
        let name = given.map_or_else(|| name_among(typed, &keys.list("models")), |_| typed.into());
        Ok(Self { name, mesh })
    }

    pub fn columns(&self) -> ModelColumns {
        ModelColumns {
            name: self.name.clone(),
            boxes: None,
            triangles: Some(self.mesh.face_count()),
        }
    }

    pub fn blame(&self, error: SolidError) -> FileError {
        Problem::from(error).in_file(Path::new(&self.name))
    }
}

/// An input is named by its file's stem, or by its whole path if another of `paths` has that stem.
pub(super) fn name_among(typed: &str, paths: &[String]) -> String {
    let is_unique = paths.iter().all(|other| other == typed || stem(other) != stem(typed));
    if is_unique { stem(typed) } else { typed.into() }
}

/// The factor for a model's coordinates. A table of factors gives it by the model's path or name.
pub(super) fn scale_of(keys: &Keys, typed: &str) -> f64 {
    if let [KeyValue::Number(factor)] = keys.values("scale") {
        return *factor;
    }
    let factors = BTreeMap::from_iter(keys.table("scale"));
    *factors.get(&typed.to_owned()).or(factors.get(&stem(typed))).unwrap_or(&1.0)
}

pub(super) fn check_scale(keys: &Keys) -> Result<(), BadKey> {
    let check = |factor: f64| match factor > 0.0 && factor.is_finite() {
        true => Ok(()),
        false => Err(BadKey::new("scale", MeshError::BadScale(factor))),
    };
    if let [KeyValue::Number(factor)] = keys.values("scale") {
        return check(*factor);
    }
    let models: Vec<String> = [keys.list("models"), keys.list("partner")].concat();
    keys.table("scale").into_iter().try_for_each(|(name, factor)| {
        if !models.iter().any(|typed| typed == name || stem(typed) == *name) {
            let known = models.iter().map(String::as_str);
            return Err(BadKey::new("scale", suggest::unknown("model", name, known)));
        }
        check(factor)
    })
}
