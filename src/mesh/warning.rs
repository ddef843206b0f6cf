//! What was odd about the input of a mesh that could still be made.

/// Something odd in a mesh's input. One that [is damage](Self::is_damage) comes as an error, unless
/// the options [allow damage](super::MeshOptions::allow_damage).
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
    /// The file ends in the middle of a face.
    #[error("it ends in the middle of a face: it may be cut short, and faces lost")]
    CutShort,
    /// An OBJ file has free-form surfaces, or a STEP file has surfaces that bound no solid. They give no face.
    #[error("its free-form surfaces are not read; export them as polygons")]
    UnreadSurfaces,
    /// A few bytes follow the last face.
    #[error("{count} bytes after the last face were not read, but are too few for another")]
    #[non_exhaustive]
    StrayBytes {
        /// How many.
        count: usize,
    },
    /// A STEP file could not be cut into triangles at the default deflection, so a greater one was used.
    #[error(
        "its curved faces are cut to within {micrometres} µm, as {cause} at the usual deflection"
    )]
    #[non_exhaustive]
    Coarsened {
        /// The deflection that was used, before any scaling.
        micrometres: u32,
        /// What went wrong.
        cause: String,
    },
}

impl MeshWarning {
    /// Whether faces may have been lost.
    pub fn is_damage(&self) -> bool {
        match self {
            Self::ZeroedData | Self::UnreadBytes { .. } | Self::CutShort | Self::UnreadSurfaces => {
                true
            }
            Self::SkippedPolygons { .. }
            | Self::SpannedHoles { .. }
            | Self::StrayBytes { .. }
            | Self::Coarsened { .. } => false,
        }
    }
}

fn place(polygon: usize, line: Option<usize>) -> String {
    line.map_or(format!("polygon {polygon} (from 0)"), |line| format!("the one on line {line}"))
}
