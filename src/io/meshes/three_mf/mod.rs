//! 3MF: each mesh that the build places, in metres. Slicers keep meshes in models of their own, by the Production
//! extension, and those are followed.

mod model;
mod package;

use std::collections::HashMap;

use model::{Content, ModelFile, Placement};
use nalgebra::Matrix4;
use package::Package;

use super::check_instances;
use crate::geom::Bounds;
use crate::io::Problem;
use crate::io::text::quoted;
use crate::mesh::Soup;

/// Components nest no deeper than this, unless one holds itself.
const MAX_DEPTH: usize = 64;

/// An object in its place, in the model that has it.
struct Visit {
    model: String,
    id: String,
    place: Matrix4<f64>,
    depth: usize,
    /// The name of the outermost object that holds nothing else. CAD programs put a part's name there.
    name: Option<String>,
}

impl Visit {
    fn of(&self, placement: &Placement, name: Option<String>) -> Self {
        let model = placement.path.clone().unwrap_or(self.model.clone());
        Self {
            model,
            id: placement.id.clone(),
            place: self.place * placement.place,
            depth: self.depth + 1,
            name,
        }
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Soup, Problem> {
    let mut package = Package::open(bytes)?;
    let root = Visit {
        model: package.root_model()?,
        id: String::new(),
        place: Matrix4::identity(),
        depth: 0,
        name: None,
    };
    let mut read =
        |name: &str| ModelFile::parse(&package.text(name)?).map_err(|it| it.within(name));
    let mut models = HashMap::from([(root.model.clone(), read(&root.model)?)]);
    let mut waiting =
        Vec::from_iter(models[&root.model].build.iter().rev().map(|item| root.of(item, None)));
    let (mut meshes, mut visits, mut counts) = (Vec::new(), 0, [0, 0]);
    while let Some(visit) = waiting.pop() {
        visits += 1;
        check_instances(visits + waiting.len())?;
        if !models.contains_key(&visit.model) {
            models.insert(visit.model.clone(), read(&visit.model)?);
        }
        let fault = |what: &str| {
            Problem::malformed(format!("the object {} {what}", quoted(&visit.id)))
                .within(&visit.model)
        };
        let object = models[&visit.model]
            .objects
            .get(&visit.id)
            .ok_or_else(|| fault("is placed, but is not there"))?;
        let name = visit.name.clone().or(object.name.clone());
        match &object.content {
            _ if visit.depth > MAX_DEPTH => return Err(fault("holds itself")),
            Content::Components(all) => {
                waiting.extend(
                    all.iter()
                        .rev()
                        .map(|it| visit.of(it, name.clone().filter(|_| all.len() == 1))),
                );
            }
            Content::Mesh(mesh) => {
                counts = [counts[0] + mesh.positions.len(), counts[1] + mesh.polygon_count()];
                Soup::check_counts(counts[0], counts[1])?;
                meshes.push(Visit { name, ..visit });
            }
        }
    }
    let mut soup = Soup::default();
    for Visit { model, id, place, name, .. } in meshes {
        let Content::Mesh(mesh) = &models[&model].objects[&id].content else { continue };
        soup.begin_part(name.unwrap_or(format!("object {id}")));
        soup.add_placed(mesh, &place);
        soup.known_step =
            soup.known_step.max(mesh.known_step * place.fixed_view::<3, 3>(0, 0).amax());
    }
    // The format asks for no more than single precision, of vertices and of transforms.
    let largest = Bounds::around(soup.positions.iter().copied()).largest_coordinate();
    soup.known_step = soup.known_step.max(f64::from(f32::EPSILON) * largest);
    Ok(soup)
}
