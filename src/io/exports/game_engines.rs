//! A rigid body as a GLB, whose names tell Unreal or Godot which meshes are its hulls.

use super::asset::Asset;
use crate::cover::Simulator;
use crate::io::meshes::glb::{Glb, GlbNode};
use crate::mesh::Submesh;

impl Asset<'_> {
    pub(super) fn glb(&self) -> Glb {
        let (mut glb, origin) = (Glb::default(), self.origin);
        let shown: Vec<Submesh> = match self.visuals.is_empty() {
            true => self.colliders.iter().map(|collider| collider.hull.clone()).collect(),
            false => self.visuals.iter().map(|(_, visual)| visual.clone().shaded()).collect(),
        };
        let parts =
            shown.iter().map(|it| (it, it.material.as_ref().map(|it| glb.add_material(it))));
        let parts: Vec<_> = parts.collect();
        // Godot would read an ending such as `-col` in the body's own name as an order.
        let name = self.name.replace(|c: char| !c.is_alphanumeric(), "_");
        glb.add_node(GlbNode { name: Some(&name), parts: &parts, origin });
        for (number, collider) in self.colliders.iter().enumerate() {
            let name = match self.options.engine {
                Some(Simulator::Godot) => format!("{name}_{number:02}-convcolonly"),
                _ => format!("UCX_{name}_{number:02}"),
            };
            glb.add_node(GlbNode { name: Some(&name), parts: &[(&collider.hull, None)], origin });
        }
        glb
    }
}
