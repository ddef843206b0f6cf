//! `query motion`: the first contact along each motion.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::Value;

use super::Done;
use super::check::Check;
use super::console::Console;
use super::query::{Cases, QueryArgs, coordinates};
use super::typed::{from_zero_up, parse_pose};
use crate::front::{Case, PoseFile, between_poses};
use crate::{FileError, FirstContact, MotionOptions, Pose};

pub(super) const COLUMNS: &str = "hits,time,undecided,ax,ay,az,bx,by,bz,nx,ny,nz,face_a,face_b";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("way").required(true).args(["motions", "poses", "end_pose"]))]
pub(super) struct MotionArgs {
    /// A table of B's motions, with the columns tx to qw and end_tx to end_qw. With --poses instead, each row moves to the next
    #[arg(long, value_name = "FILE.csv", conflicts_with = "pose")]
    motions: Option<PathBuf>,
    /// Where a single motion from --pose ends
    #[arg(long, value_name = "POSE", value_parser = parse_pose, allow_hyphen_values = true)]
    end_pose: Option<Pose>,
    /// Find when the gap first falls to this
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = from_zero_up, allow_negative_numbers = true)]
    within: f64,
    /// Let B slide along A or leave it, and find when it first goes in by more than this
    #[arg(long, value_name = "D", value_parser = from_zero_up, allow_negative_numbers = true, conflicts_with = "within")]
    touch: Option<f64>,
    /// Give up on a motion after about this many steps, with the time that is proven safe
    #[arg(long, value_name = "N", default_value_t = MotionOptions::default().max_steps)]
    max_steps: u64,
    #[command(flatten)]
    check: Check,
    #[command(flatten)]
    setup: QueryArgs,
}

impl MotionArgs {
    pub fn run(self, console: &Console) -> Done {
        let options = MotionOptions::default()
            .with_within(self.within)
            .with_touch(self.touch)
            .with_max_steps(self.max_steps);
        let (file, [all, hits]) =
            (self.motions.as_deref().or(self.setup.poses.as_deref()), [0, 0].map(AtomicUsize::new));
        self.setup.answer_each(
            console,
            (COLUMNS, self.check),
            (file, &|| self.motions()),
            &|query, a, b, case| {
                let found =
                    query.first_contact_with(a, b.try_moving(case.pose, case.end)?, &options);
                all.fetch_add(1, Relaxed);
                hits.fetch_add(usize::from(found != FirstContact::Clear), Relaxed);
                Ok(vec![cells(&found)])
            },
        )?;
        match (all.into_inner(), hits.into_inner()) {
            _ if !self.check.check => Ok(()),
            (0, _) => self.check.conclude_untested("there is no motion", console),
            (all, hits) => {
                self.check.conclude(format!("{hits} of {all} motions hit"), hits > 0, console)
            }
        }
    }

    fn motions(&self) -> Result<Cases, FileError> {
        Ok(match (&self.motions, &self.setup.poses) {
            (Some(path), _) => Box::new(PoseFile::of_motions(path)?),
            (_, Some(path)) => Box::new(between_poses(path)?),
            _ => {
                let (start, end) =
                    (self.setup.pose.unwrap_or_default(), self.end_pose.unwrap_or_default());
                Box::new(std::iter::once(Ok(Case { end, ..Case::at(start) })))
            }
        })
    }
}

/// Gives a cell for each of [`COLUMNS`]. A motion that is not proven clear counts as a hit.
pub(super) fn cells(found: &FirstContact) -> Vec<Value> {
    let is_undecided = matches!(found, FirstContact::Undecided { .. });
    let mut cells = vec![found.time().is_some().into(), found.time().into(), is_undecided.into()];
    if let FirstContact::Hit(hit) = found {
        cells.extend(coordinates([hit.point_a, hit.point_b, hit.normal.into()]));
        cells.extend([hit.face_a.0, hit.face_b.0].map(Value::from));
    }
    cells.resize(COLUMNS.split(',').count(), Value::Null);
    cells
}
