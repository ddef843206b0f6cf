//! What was odd about the input of a mesh that could still be made.

/// A sign that a mesh may hold less than its author meant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum MeshWarning {
    /// Some polygons have under three corners, and so gave no face.
    #[error("faces skipped for having under 3 corners: {count}, such as {}", place(*first, *line))]
    #[non_exhaustive]
    SkippedPolygons {
        /// How many.
        count: usize,
        /// The first of them, from 0.
        first: usize,
        /// Its line, from 1, in a text file.
        line: Option<usize>,
    },
    /// The file has zero bytes where faces should be, as an interrupted write or copy leaves.
    #[error("it has zero bytes where faces should be: it may be damaged, and faces lost")]
    ZeroedData,
    /// The file goes on after the last face that its header counts.
    #[error("{count} bytes after the last face were not read: faces may be lost")]
    #[non_exhaustive]
    UnreadBytes {
        /// How many.
        count: usize,
    },
    /// Some shells are open, by more than the file's rounding, and count as solid all the same.
    #[error(
        "holes or cracks were spanned in {shells} shell(s), such as that of face {face}, to give them an inside"
    )]
    #[non_exhaustive]
    SpannedHoles {
        /// How many shells.
        shells: usize,
        /// A face of the largest.
        face: usize,
    },
}

fn place(polygon: usize, line: Option<usize>) -> String {
    line.map_or(format!("polygon {polygon} (from 0)"), |line| format!("the one on line {line}"))
}
