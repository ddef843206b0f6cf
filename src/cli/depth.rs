//! The flags and columns of `query depth` and `scene --fit`.

use serde_json::Value;

use super::query::coordinates;
use super::typed::from_zero_up;
use crate::DepthOptions;
use crate::query::Depth;

pub(super) const COLUMNS: &str = "relation,depth,move_x,move_y,move_z,depth_lower_bound,signed_distance,\
    ax,ay,az,bx,by,bz,nx,ny,nz,face_a,face_b";

#[derive(Clone, Copy, clap::Args)]
pub(super) struct DepthArgs {
    /// Overlap up to this counts as touching [default: what the files' rounding and deflection could cause]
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
