//! Parts as OBJ and as GLB, with an object and a colour for each, and a body's meshes as OBJ.

use std::io::{self, Write};

use super::{PALETTE, rgba};
use crate::io::meshes::glb::{Glb, GlbNode};
use crate::io::obj_records;
use crate::mesh::{Material, Submesh};
use crate::patches::Parts;

impl Parts<'_> {
    /// Writes OBJ at full precision, with an object for each part. `materials` is the name of the
    /// file in which you save [`to_mtl`](Self::to_mtl).
    pub fn to_obj(&self, materials: &str) -> String {
        let (mut text, mut first) = (format!("mtllib {materials}\n"), 1);
        for (number, part) in self.parts.iter().enumerate() {
            let (positions, triangles) = self.standalone(part);
            text += &format!("o piece_{number}\nusemtl piece_{number}\n");
            text.extend(obj_records(&positions, &triangles, first));
            first += positions.len();
        }
        text
    }

    /// Writes a material for each part, because many readers group faces by material.
    pub fn to_mtl(&self) -> String {
        self.parts.iter().enumerate().map(|(number, part)| material(number, part.colour)).collect()
    }

    /// Writes binary glTF, with a mesh for each part. It fails only past the format's 4 GB.
    pub fn to_glb(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_glb(&mut bytes).map(|()| bytes)
    }

    pub(super) fn write_glb(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut glb, origin) = (Glb::default(), self.f32_origin());
        (0..PALETTE.len()).for_each(|colour| _ = glb.add_material(&Material::matte(rgba(colour))));
        for (number, part) in self.parts.iter().enumerate() {
            let (name, (positions, triangles)) = (format!("piece_{number}"), self.standalone(part));
            let own = Submesh { positions, triangles, ..Submesh::default() };
            glb.add_node(GlbNode {
                name: Some(&name),
                parts: &[(&own, Some(part.colour))],
                origin,
            });
        }
        glb.write(out)
    }
}

fn material(number: usize, colour: usize) -> String {
    let [r, g, b, _] = rgba(colour);
    format!("newmtl piece_{number}\nKd {r:.3} {g:.3} {b:.3}\n")
}

/// Whether [`Parts::to_mtl`] could have written exactly this text.
pub(super) fn is_our_mtl(mut text: &str) -> bool {
    for number in 0.. {
        match (0..PALETTE.len()).find_map(|colour| text.strip_prefix(&material(number, colour))) {
            Some("") => return true,
            Some(rest) => text = rest,
            None => break,
        }
    }
    false
}

/// Writes a mesh that has normals as OBJ.
pub(super) fn submesh_to_obj(mesh: &Submesh) -> String {
    let mut text: String = obj_records(&mesh.positions, &[], 1).collect();
    text.extend(mesh.uvs.iter().map(|[u, v]| format!("vt {u} {v}\n")));
    text.extend(mesh.normals.iter().map(|n| format!("vn {:.6} {:.6} {:.6}\n", n.x, n.y, n.z)));
    let corner = |vertex: u32| match mesh.uvs.is_empty() {
        true => format!("{0}//{0}", vertex + 1),
        false => format!("{0}/{0}/{0}", vertex + 1),
    };
    text.extend(mesh.triangles.iter().map(|it| format!("f {}\n", it.map(corner).join(" "))));
    text
}

pub(super) fn material_to_mtl(name: &str, material: &Material, texture: Option<String>) -> String {
    let ([r, g, b, opacity], map) = (material.colour, texture.map(|it| format!("map_Kd {it}\n")));
    format!(
        "newmtl {name}\nKa {r} {g} {b}\nKd {r} {g} {b}\nd {opacity}\n{}",
        map.unwrap_or_default()
    )
}
