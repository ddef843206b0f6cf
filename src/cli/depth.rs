//! The flags, columns and inputs of `query depth` and `scene --fit`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::console::Console;
use super::meshes::MeshArgs;
use super::pair::ModelSource;
use super::query::coordinates;
use super::typed::from_zero_up;
use super::{Failure, refused};
use crate::front::stem;
use crate::query::Depth;
use crate::{DepthOptions, Mesh, MeshFormat};

pub(super) const COLUMNS: &str = "relation,depth,move_x,move_y,move_z,depth_lower_bound,signed_distance,\
    ax,ay,az,bx,by,bz,nx,ny,nz,face_a,face_b";
pub(super) const FIT_COLUMNS: &str = "frame,a,b,relation,signed_distance,overlap_volume,\
    depth,move_x,move_y,move_z,depth_lower_bound,ax,ay,az,bx,by,bz,nx,ny,nz,face_a,face_b";

#[derive(Clone, Copy, clap::Args)]
pub(super) struct DepthArgs {
    /// Overlap up to this counts as touching [default: what the files' rounding could cause]
    #[arg(long, value_name = "D", value_parser = from_zero_up, allow_negative_numbers = true)]
    touch: Option<f64>,
    /// Go on until the depth's bounds differ by at most this share of the lower one
    #[arg(long, value_name = "R", value_parser = from_zero_up, allow_negative_numbers = true)]
    rel_error: Option<f64>,
    /// The most moves to try for --rel-error, and again to tell touching from overlapping
    #[arg(long, value_name = "N", default_value_t = DepthOptions::default().budget)]
    budget: u32,
}

impl DepthArgs {
    pub fn options(self) -> DepthOptions {
        let options = DepthOptions::default().with_touch(self.touch).with_budget(self.budget);
        options.with_relative_error(self.rel_error)
    }
}

/// Gives the cells of a depth, in the order of [`COLUMNS`].
pub(super) fn cells(found: &Depth) -> Vec<Value> {
    let mut cells = vec![found.relation.to_string().into(), found.depth.into()];
    cells.extend(coordinates([found.translation.into()]));
    cells.extend([found.lower_bound, found.signed_distance].map(Value::from));
    cells.extend(coordinates([found.point_a, found.point_b, found.normal.into()]));
    cells.extend([found.face_a.0, found.face_b.0].map(Value::from));
    cells
}

/// Whether `files` are parts, and not a table of bodies.
pub(super) fn are_parts(files: &[PathBuf]) -> bool {
    let is_mesh = |file: &Path| MeshFormat::from_extension(file.extension()?.to_str()?);
    files.len() > 1 || is_mesh(&files[0]).is_some()
}

/// Reads a part from each of several files, or the named parts of a single file.
pub(super) fn load_parts(
    files: &[PathBuf],
    reading: MeshArgs,
    console: &Console,
) -> Result<Vec<(String, ModelSource)>, Failure> {
    let [file] = files else {
        let load = |(place, file): (usize, &PathBuf)| {
            if files[..place].contains(file) {
                return Err(refused(format!("{} is given twice", file.display())));
            }
            // Nothing is decomposed, so no rounding is too coarse.
            let shape = ModelSource::load(file, None, reading, f64::INFINITY, console)?;
            let is_unique = file.is_file()
                && files.iter().filter(|other| stem(other) == stem(file)).count() == 1;
            Ok((if is_unique { stem(file) } else { file.display().to_string() }, shape))
        };
        return files.iter().enumerate().map(load).collect();
    };
    let parts = Mesh::load_parts(file, &reading.options())?;
    if parts.len() < 2 {
        let advice = "give several files, or an OBJ or GLB with named parts";
        return Err(refused(format!("{} has one part; {advice}", file.display())));
    }
    let reported = |(name, mesh): (String, Mesh)| {
        let mesh = reading.finish(mesh, &format!("{}, part {name:?}", file.display()), console);
        (name, ModelSource::Mesh(mesh, None))
    };
    Ok(parts.into_iter().map(reported).collect())
}
