//! COLLADA: the triangles of the scene, in metres.
//!
//! `<up_axis>` is ignored, as it is in ROS: a robot's joints are placed for the coordinates as written.

mod geometry;
mod scene;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use nalgebra::Matrix4;

use crate::io::Problem;
use crate::io::text::quoted;
use crate::io::xml::{Element, Tree};
use crate::mesh::Soup;

pub(super) fn parse(text: &str) -> Result<Soup, Problem> {
    let tree = Tree::parse(text)?;
    let root = Element::root(&tree, "COLLADA")?;
    root.refuse_outside(|it| it.descendants().any(|it| ["geometry", "node"].contains(&it.name())))?;
    let ids = Ids::new(root);
    let instances = scene::instances(root, &ids, Matrix4::new_scaling(metres_a_unit(root)?))?;
    let (mut geometries, mut vertices, mut triangles) = (HashMap::new(), 0, 0);
    for (element, _) in &instances {
        if let Entry::Vacant(place) = geometries.entry(element.number()) {
            let geometry = geometry::read(*element, &ids)?;
            // A polygon of under three corners counts as one triangle.
            let count: usize = geometry.polygons().map(|corners| corners.len().max(3) - 2).sum();
            place.insert((geometry, count));
        }
        let (geometry, count) = &geometries[&element.number()];
        (vertices, triangles) = (vertices + geometry.positions.len(), triangles + count);
        Soup::check_counts(vertices, triangles)?;
    }
    let mut soup = Soup::default();
    for (element, place) in &instances {
        soup.add_placed(&geometries[&element.number()].0, place);
    }
    Ok(soup)
}

/// The elements by their kind and id. Exporters often give one id to elements of different kinds.
struct Ids<'a>(HashMap<(&'a str, &'a str), Element<'a>>);

impl<'a> Ids<'a> {
    fn new(root: Element<'a>) -> Self {
        let mut ids = HashMap::new();
        for (id, element) in root.descendants().filter_map(|it| Some((it.get("id")?, it))) {
            ids.entry((element.name(), id)).or_insert(element);
        }
        Self(ids)
    }

    /// Finds the element of this `kind` that an attribute of `from` refers to.
    fn follow(
        &self,
        from: Element<'a>,
        attribute: &str,
        kind: &'a str,
    ) -> Result<Element<'a>, Problem> {
        let url = from.attribute(attribute)?;
        let id = url.strip_prefix('#').unwrap_or(url);
        let decoded = percent_encoding::percent_decode_str(id).decode_utf8_lossy();
        let ids: &HashMap<(&str, &str), Element<'a>> = &self.0;
        ids.get(&(kind, id)).or_else(|| ids.get(&(kind, &decoded))).copied().ok_or_else(|| {
            from.problem(format!("refers to {}, but this file has no such <{kind}>", quoted(url)))
        })
    }
}

fn metres_a_unit(root: Element) -> Result<f64, Problem> {
    let read = |unit: Element| match unit.numbers("meter")? {
        Some([metres]) if metres <= 0.0 => Err(unit.problem("needs a 'meter' above 0")),
        given => Ok(given.map_or(1.0, |[metres]| metres)),
    };
    let metres = root.first("asset").and_then(|asset| asset.first("unit")).map_or(Ok(1.0), read)?;
    let shapes = ["library_geometries", "library_nodes", "library_visual_scenes"];
    let inner =
        root.children().filter(|it| shapes.contains(&it.name())).flat_map(Element::descendants);
    for unit in inner.filter(|element| element.name() == "unit") {
        if read(unit)? != metres {
            return Err(unit.unsupported("export the model with one unit for the whole file"));
        }
    }
    Ok(metres)
}
