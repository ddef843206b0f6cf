//! Writing parts, rigid bodies and pictures in the formats that other tools take.

mod asset;
pub(crate) mod companions;
pub(crate) mod file;
mod game_engines;
pub(crate) mod hull_file;
mod meshes;
pub(super) mod mjcf;
mod sdf;
mod svg;
pub(super) mod urdf;
mod usd;

pub(crate) use companions::HullFolder;
pub use file::save_hulls;

use crate::patches::parts::COLOURS;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then three of Tol's.
pub(crate) const PALETTE: [[u8; 3]; COLOURS] = [
    [0x00, 0x72, 0xb2],
    [0xe6, 0x9f, 0x00],
    [0x00, 0x9e, 0x73],
    [0xcc, 0x79, 0xa7],
    [0x56, 0xb4, 0xe9],
    [0xd5, 0x5e, 0x00],
    [0xf0, 0xe4, 0x42],
    [0x99, 0x99, 0x99],
    [0x88, 0x22, 0x55],
    [0x33, 0x22, 0x88],
];

/// A colour of the palette, with its levels from 0 to 1 and its opacity.
fn rgba(colour: usize) -> [f32; 4] {
    let [r, g, b] = PALETTE[colour].map(|level| f32::from(level) / 255.0);
    [r, g, b, 1.0]
}

pub(crate) fn hex([r, g, b]: [u8; 3]) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}
