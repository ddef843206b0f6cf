//! The figures that the study published, and how its spoon is known. `docs/sources.md` describes the
//! study.

use crate::geom::tolerance::DEFAULT_TOLERANCE;
use crate::mesh::Mesh;
use crate::patches::{EdgeKind, Surface};

pub(crate) const SPOON_TRIANGLES: usize = 336;
const SPOON_VERTICES: usize = 170;
/// The number of the spoon's triangles whose three edges are all reflex.
const SPOON_ISOLATED_TRIANGLES: usize = 17;

/// One algorithm's figures in 1000 trials on the study's spoon.
pub(crate) struct Published {
    pub algorithm: &'static str,
    /// The fewest and the most pieces in any trial.
    pub range: [usize; 2],
    /// The means of the pieces, their faces, the deviation of that, and the pieces of one face and
    /// of two.
    pub means: [f64; 5],
}

const fn row(algorithm: &'static str, range: [usize; 2], means: [f64; 5]) -> Published {
    Published { algorithm, range, means }
}

pub(crate) const PUBLISHED: [Published; 9] = [
    row("swift-dfs", [76, 86], [80.602, 4.1702, 5.9494, 19.175, 31.684]),
    row("swift-bfs", [76, 84], [78.991, 4.2548, 6.3408, 18.694, 31.106]),
    row("swift-cresting", [76, 81], [77.834, 4.3174, 6.2917, 18.136, 28.086]),
    row("forward-cresting", [76, 83], [78.352, 4.2895, 6.1725, 18.07, 29.64]),
    row("reverse-cresting", [75, 81], [78.131, 4.3011, 5.9158, 18.758, 29.896]),
    row("forward-face-flood", [81, 95], [86.004, 3.9088, 5.7004, 26.577, 29.563]),
    row("reverse-face-flood", [79, 88], [81.232, 4.1377, 5.3596, 19.873, 31.364]),
    row("forward-area-flood", [76, 96], [84.405, 3.9874, 5.6359, 23.7, 31.428]),
    row("reverse-area-flood", [77, 97], [84.454, 3.9842, 5.6305, 23.769, 31.367]),
];

/// Whether `mesh` has the three counts by which the study describes its spoon. They hold under any
/// name, scale or format.
pub(super) fn is_studys_spoon(mesh: &Mesh) -> bool {
    let isolated = |surface: Surface| {
        mesh.faces().filter(|&face| surface.edge_kinds(face) == [EdgeKind::Reflex; 3]).count()
    };
    (mesh.face_count(), mesh.positions().len()) == (SPOON_TRIANGLES, SPOON_VERTICES)
        && Surface::new(mesh, DEFAULT_TOLERANCE).map(isolated).ok()
            == Some(SPOON_ISOLATED_TRIANGLES)
}
