//! `approximate` and `verify`, for spheres.

use std::path::Path;

use serde_json::json;

use super::console::Console;
use super::{Done, refused, refused_at};
use crate::cover::{SphereCover, SphereOptions};
use crate::front::{Sheet, bound_rounded_up, bound_with_share};
use crate::{ApproximateOptions, ErrorLimit, Robot};

#[derive(clap::Args)]
#[command(next_help_heading = "Spheres")]
pub(super) struct SphereArgs {
    /// Cover with spheres in place of hulls. The default --error is then 5%
    #[arg(long, conflicts_with_all = FOR_HULLS)]
    spheres: bool,
    /// The most spheres, for all of a robot's links together. It implies --spheres, and wins over --error
    #[arg(long, value_name = "N", conflicts_with_all = FOR_HULLS)]
    max_spheres: Option<usize>,
}

const FOR_HULLS: [&str; 4] = ["max_hulls", "max_vertices", "fewest", "primitives"];

impl SphereArgs {
    /// The options, if spheres were asked for. Those that hulls have too come from theirs.
    pub fn options(&self, hulls: &ApproximateOptions) -> Option<SphereOptions> {
        let options =
            SphereOptions::default().with_error(hulls.error).with_max_spheres(self.max_spheres);
        (self.spheres || self.max_spheres.is_some())
            .then_some(options.with_seed(hulls.seed).with_surface(hulls.surface))
    }
}

pub(super) fn bound_of(cover: &SphereCover) -> String {
    bound_with_share(cover.error, cover.error / cover.error_share)
}

/// Checks the spheres in the file at `path` against each link of a robot.
pub(super) fn certify_robot(
    robot: &Path,
    path: &Path,
    limit: Option<ErrorLimit>,
    console: &Console,
) -> Done {
    let robot = Robot::load(robot)?;
    let given = robot.load_spheres(path)?;
    let allowed = match limit {
        Some(ErrorLimit::Share(_)) => return Err(refused("--error must be a length for a robot")),
        limit => limit.map(|it| it.length(1.0)),
    };
    let found = robot.certify_spheres(&given).map_err(|error| refused_at(path, error))?;
    for stray in given.iter().filter(|it| found.iter().all(|(link, _)| *link != it.link)) {
        console.warn(format!(
            "the spheres of '{}' are not judged, as no link of that name has a shape",
            stray.link
        ));
    }
    let count = |link: &str| {
        given.iter().filter(|it| it.link == link).map(|it| it.spheres.len()).sum::<usize>()
    };
    let (mut rows, mut objects) = (Vec::new(), Vec::new());
    for (link, it) in &found {
        let gap = if it.gap.is_finite() { bound_rounded_up(it.gap) } else { "no spheres".into() };
        rows.push(vec![link.to_string(), count(link).to_string(), bound_rounded_up(it.swell), gap]);
        objects.push(json!({
            "link": link, "spheres": count(link), "covers": it.uncovered.is_none(), "swell": it.swell, "gap": it.gap,
            "uncovered": it.uncovered.map(<[f64; 3]>::from),
        }));
    }
    let shown = console.show_sheets(
        objects.into(),
        &[Sheet::new("Spheres", &["Link", "Spheres", "Swell", "Gap"], rows)],
    );
    let uncovered = found.iter().filter(|(_, it)| it.uncovered.is_some()).count();
    if uncovered > 0 {
        return Err(refused_at(
            path,
            format!("the spheres do not cover {uncovered} of {} links", found.len()),
        ));
    } else if let Some((link, _)) =
        found.iter().find(|(_, it)| allowed.is_some_and(|allowed| it.error > allowed))
    {
        return Err(refused_at(
            path,
            format!("the error of {link} is not proven to be within --error"),
        ));
    }
    console.note(format!("the spheres cover all {} links", found.len()));
    shown
}
