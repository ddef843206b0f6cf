//! Parts as OBJ and as GLB, with an object and a colour for each.

use std::io::{self, Write};

use serde_json::json;

use super::PALETTE;
use crate::io::meshes::glb::{Glb, GlbNode};
use crate::io::obj_records;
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
        for colour in PALETTE {
            let [r, g, b] = colour.map(|level| (f64::from(level) / 255.0).powf(2.2));
            let shading = json!({ "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0 });
            glb.materials.add(json!({ "doubleSided": true, "pbrMetallicRoughness": shading }));
        }
        for (number, part) in self.parts.iter().enumerate() {
            let (name, material) = (format!("piece_{number}"), Some(part.colour));
            let (positions, triangles) = &self.standalone(part);
            glb.add_node(GlbNode { name: Some(&name), positions, triangles, origin, material });
        }
        glb.write(out)
    }
}

fn material(number: usize, colour: usize) -> String {
    let [r, g, b] = PALETTE[colour].map(|level| f32::from(level) / 255.0);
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
