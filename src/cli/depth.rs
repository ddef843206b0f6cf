//! What `query depth` and `scene --fit` add to their commands.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Failure;
use super::console::Console;
use super::meshes::MeshArgs;
use super::pair::ModelSource;
use super::typed::from_zero_up;
use crate::io::stem;
use crate::{Depth, DepthOptions, Mesh, MeshFormat, PairFit};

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
        DepthOptions { touch: self.touch, relative_error: self.rel_error, budget: self.budget }
    }
}

/// In the order of [`COLUMNS`].
pub(super) fn cells(found: &Depth) -> Vec<Value> {
    let lengths = [found.depth].into_iter().chain(found.translation.iter().copied());
    let places = [found.point_a.coords, found.point_b.coords, found.normal].map(<[f64; 3]>::from);
    let numbers = lengths
        .chain([found.lower_bound, found.signed_distance])
        .chain(places.into_iter().flatten());
    let faces = [found.face_a, found.face_b].map(|face| face.0.into());
    [found.relation.to_string().into()]
        .into_iter()
        .chain(numbers.map(Value::from))
        .chain(faces)
        .collect()
}

/// Those of [`FIT_COLUMNS`] that are about the fit, by name.
pub(super) fn fit_cells(fit: &PairFit) -> impl Iterator<Item = (&'static str, Value)> {
    COLUMNS.split(',').zip(cells(&fit.depth)).chain([("overlap_volume", fit.overlap_volume.into())])
}

/// Whether `files` are parts, and not a table of bodies.
pub(super) fn are_parts(files: &[PathBuf]) -> bool {
    let is_mesh = |file: &Path| MeshFormat::from_extension(file.extension()?.to_str()?);
    files.len() > 1 || is_mesh(&files[0]).is_some()
}

/// A part for each of several files, or the named parts of one.
pub(super) fn load_parts(
    files: &[PathBuf],
    reading: MeshArgs,
    console: &Console,
) -> Result<Vec<(String, ModelSource)>, Failure> {
    // Nothing is decomposed, so no rounding is too coarse.
    let tolerance = f64::INFINITY;
    let [file] = files else {
        let load = |(place, file): (usize, &PathBuf)| {
            if files[..place].contains(file) {
                return Err(Failure::Refused(format!("{} is given twice", file.display())));
            }
            let shape = ModelSource::load(file, None, reading, tolerance, console)?;
            let is_clear = file.is_file()
                && files.iter().filter(|other| stem(other) == stem(file)).count() == 1;
            Ok((if is_clear { stem(file) } else { file.display().to_string() }, shape))
        };
        return files.iter().enumerate().map(load).collect();
    };
    let parts = Mesh::load_parts(file, &reading.options())?;
    if parts.len() < 2 {
        return Err(Failure::Refused(format!(
            "{} has one part; give several files, or an OBJ or GLB with named parts",
            file.display()
        )));
    }
    let reported = |(name, mesh): (String, Mesh)| {
        let label = format!("{}, part {name:?}", file.display());
        let mesh = reading.finish(mesh, label, tolerance, console);
        (name, ModelSource::Mesh(mesh, None))
    };
    Ok(parts.into_iter().map(reported).collect())
}
