//! Reading and writing files. The algorithms open none themselves.

mod data_sets;
pub(crate) mod error;
pub(crate) mod exports;
pub(crate) mod images;
pub(crate) mod meshes;
pub(crate) mod names;
pub(crate) mod npy;
pub(crate) mod points;
pub(crate) mod robots;
pub(crate) mod spheres;
pub(crate) mod tables;
mod text;
mod visible_sets;
pub(crate) mod writing;
pub(crate) mod xml;

use std::path::Path;

pub use crate::mesh::UpAxis;
pub use data_sets::{CoveredObject, DataSetOptions, HullFigures, ObjectError, approximate_all};
pub use error::{FileError, FileErrorKind};
pub(crate) use error::{InFile, Problem, Remedy};
pub use exports::save_hulls;
pub use images::Image;
pub use images::maps::HeightMap;
pub use meshes::{MeshFormat, load_hulls};
pub(crate) use meshes::{load_model, obj_records};
use names::{extension, file_name, is_hidden};
pub(crate) use names::{has_extension, is_folder, model_path, stem};
pub use points::load_points;
pub use robots::{
    CoveredMesh, JointColumn, RobotOptions, approximate_urdf, approximate_urdf_spheres,
};
pub use spheres::load_body_spheres;
pub use tables::poses::load_poses;
pub(crate) use text::decode;
use writing::ledger;
pub use writing::ledger::sparing;

/// The largest file that is read, in bytes. An ASCII STL of 50 million triangles takes 14 GB.
const MAX_FILE_BYTES: u64 = 32 << 30;

/// Opens an input, which the command may then not overwrite.
pub(crate) fn open_input(path: &Path) -> Result<std::fs::File, Problem> {
    let file = std::fs::File::open(path)?;
    ledger::enter_input(path).map(|()| file)
}

/// Reads an input, which the command may then not overwrite.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let bytes = read_own(path)?;
    ledger::enter_input(path).map(|()| bytes)
}

/// Reads a file that Hullwright keeps up to date.
pub(crate) fn read_own(path: &Path) -> Result<Vec<u8>, Problem> {
    let size = std::fs::metadata(path)?.len();
    if size > MAX_FILE_BYTES {
        return Err(Problem::too_large(format!(
            "{size} bytes is over the limit of {MAX_FILE_BYTES}"
        )));
    }
    Ok(std::fs::read(path)?)
}
