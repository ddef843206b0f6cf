//! A rigid body as MuJoCo's MJCF.
//!
//! The file has no default classes and no compiler settings, and leaves nothing that matters to those
//! of another model. So any scene can include it.

use super::asset::Asset;
use super::companions::{Companions, SIGNATURE};
use crate::cover::{PrimitiveShape, RigidBody};
use crate::io::Problem;
use crate::io::xml::writer::{Xml, spaced, xml};
use crate::mesh::{Submesh, UpAxis};

/// MuJoCo's viewer shows the geoms of the first of these groups, and hides those of the second.
const VISUAL_GROUP: usize = 2;
pub(in crate::io) const HIDDEN_GROUP: usize = 3;

impl RigidBody<'_> {
    /// Writes the body as MJCF, with its meshes in the same text. A texture needs a file of its own, so
    /// only [`save`](Self::save) keeps those.
    ///
    /// # Panics
    ///
    /// Panics if [`check_mass`](Self::check_mass) fails. [`save`](Self::save) returns an error.
    pub fn to_mjcf(&self) -> String {
        self.check_mass().unwrap_or_else(|error| panic!("{error}"));
        Asset::new(self, UpAxis::Z).mjcf(None).expect("only a texture can fail")
    }
}

impl Asset<'_> {
    pub(super) fn mjcf(&self, mut files: Option<&mut Companions>) -> Result<String, Problem> {
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = self.inertia.data.0;
        let (centre, inertia) =
            (spaced(&(self.centre - self.origin)), spaced([xx, yy, zz, xy, xz, yz]));
        let mut contents = Vec::from_iter(self.options.is_free.then(|| xml! { freejoint }));
        contents.push(xml! { inertial, pos: centre, mass: self.mass, fullinertia: inertia });
        let (mut materials, mut meshes, mut textures) = (Vec::new(), Vec::new(), Vec::new());
        for (number, (name, visual)) in self.visuals.iter().enumerate() {
            // An open or flat mesh has no volume, which MuJoCo would otherwise ask of it.
            let mesh = mesh_asset(name).with("inertia", &"shell");
            meshes.push(match files.as_mut().filter(|_| self.options.has_mesh_files) {
                Some(files) => mesh.with("file", &files.add_visual(number, visual)),
                None => with_looks(with_faces(mesh, visual), visual),
            });
            let mut geom = xml! { geom, name: name, type: "mesh", mesh: name, contype: 0, conaffinity: 0, group: VISUAL_GROUP };
            if let Some((texture, files)) = visual.texture().zip(files.as_mut()) {
                let known = textures.iter().find(|(other, _)| *other == texture);
                let owner = known.map_or(name, |&(_, owner)| owner);
                if owner == name {
                    materials.push(
                        xml! { texture, name: name, type: "2d", file: files.add_png(texture)? },
                    );
                    textures.push((texture, name));
                }
                materials.push(xml! { material, name: name, texture: owner });
                geom = geom.with("material", name);
            }
            contents.push(
                visual.material.iter().fold(geom, |geom, it| geom.with("rgba", &spaced(it.colour))),
            );
        }
        for collider in &self.colliders {
            let (name, geom) = (&collider.name, xml! { geom, name: collider.name });
            let geom = if let Some(primitive) = collider.primitive {
                let (turn, place) = (
                    primitive.pose.rotation,
                    primitive.pose.translation.vector - self.origin.coords,
                );
                let geom = with_shape(geom, primitive.shape).with("pos", &spaced(&place));
                geom.with("quat", &spaced([turn.w, turn.i, turn.j, turn.k]))
            } else {
                meshes.push(match files.as_mut().filter(|_| self.options.has_mesh_files) {
                    Some(files) => mesh_asset(name)
                        .with("file", &files.add_hull(collider.number, &collider.hull)),
                    None => with_faces(mesh_asset(name), &collider.hull),
                });
                geom.with("type", &"mesh").with("mesh", name)
            };
            let group = if self.visuals.is_empty() { 0 } else { HIDDEN_GROUP };
            let geom = geom.with("contype", &1).with("conaffinity", &1).with("group", &group);
            contents.push(geom.with("rgba", &spaced(collider.colour())));
        }
        let body = xml! { body, name: self.link, pos: spaced(&self.origin.coords) };
        let sections = [
            Xml::verbatim(SIGNATURE),
            xml! { asset }.listing(materials.into_iter().chain(meshes)),
            xml! { worldbody }.listing([body.listing(contents)]),
        ];
        Ok(format!("{}\n", xml! { mujoco, model: self.name }.listing(sections)))
    }
}

/// A `<mesh>` with no vertices yet. A model's defaults often scale every mesh, which this one undoes.
pub(in crate::io) fn mesh_asset(name: &str) -> Xml {
    xml! { mesh, name: name, scale: "1 1 1" }
}

/// Gives a `geom` a primitive's type and its half sizes.
pub(in crate::io) fn with_shape(geom: Xml, shape: PrimitiveShape) -> Xml {
    let (kind, mut sizes) = shape.kind_and_sizes();
    // All but a radius are halved.
    sizes.iter_mut().skip(usize::from(kind != "box")).for_each(|size| *size /= 2.0);
    geom.with("type", &kind).with("size", &spaced(sizes))
}

fn with_faces(mesh: Xml, own: &Submesh) -> Xml {
    let vertices = spaced(own.positions.iter().flat_map(|p| p.iter()));
    mesh.with("vertex", &vertices).with("face", &spaced(own.triangles.as_flattened()))
}

fn with_looks(mesh: Xml, own: &Submesh) -> Xml {
    let normals = spaced(own.normals.iter().flatten().map(|&x| x as f32));
    let given = [("normal", normals), ("texcoord", spaced(own.uvs_from_top().flatten()))];
    given
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .fold(mesh, |mesh, (key, text)| mesh.with(key, text))
}
