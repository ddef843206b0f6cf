//! OBJ with an object and a material for each piece, at full precision.

use std::fmt::Write;

use super::PALETTE;
use crate::patches::Parts;

impl Parts<'_> {
    /// OBJ with an object for each piece. `materials` is the name under which you save
    /// [`to_mtl`](Self::to_mtl).
    pub fn to_obj(&self, materials: &str) -> String {
        let (mut text, mut first) = (format!("mtllib {materials}\n"), 1);
        for (piece, part) in self.parts.iter().enumerate() {
            let (positions, triangles) = self.standalone(part);
            let _ = writeln!(text, "o piece_{piece}\nusemtl piece_{piece}");
            text.extend(crate::io::obj_records(&positions, &triangles, first));
            first += positions.len();
        }
        text
    }

    /// A material for each piece, because many readers group faces by material.
    pub fn to_mtl(&self) -> String {
        self.parts.iter().enumerate().map(|(piece, part)| material(piece, part.colour)).collect()
    }
}

fn material(piece: usize, colour: usize) -> String {
    let [r, g, b] = PALETTE[colour].map(|level| f32::from(level) / 255.0);
    format!("newmtl piece_{piece}\nKd {r:.3} {g:.3} {b:.3}\n")
}

/// Whether [`Parts::to_mtl`] could have written exactly this.
pub(super) fn is_our_mtl(mut text: &str) -> bool {
    for piece in 0.. {
        match (0..PALETTE.len()).find_map(|colour| text.strip_prefix(&material(piece, colour))) {
            Some("") => return true,
            Some(rest) => text = rest,
            None => break,
        }
    }
    false
}
