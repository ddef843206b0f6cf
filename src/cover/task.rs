//! The plans that one call makes, and which of their results it takes.

use super::Approximation;
use super::body::Body;
use super::fit::{FittedHulls, bound_of};
use super::goal::{Goal, least_error};
use super::instances::cover_instances;
use super::local_limits::LocalLimits;
use super::options::{ApproximateError, ApproximateOptions, MOST_ERROR, MOST_HULLS, Simulator};
use super::part::{Part, SolidShell};
use super::plan::{CoverPlan, likely_error};
use super::repair::are_sound;
use crate::geom::{Bounds, BoxTree, Point};

/// No error is sought under this many times the least that may be asked for.
const LEAST_SOUGHT: f64 = 5.0;
/// With a fixed count, flat faces are kept unless that takes over this many times the error.
const DEAREST_FLATNESS: f64 = 3.0;
/// A nearly convex body keeps this many of its vertices for MuJoCo, which climbs a hull and scans none.
const MOST_OWN_VERTICES: usize = 1000;

pub(super) struct Task<'a> {
    body: &'a Body,
    shells: Vec<SolidShell>,
    local: &'a LocalLimits<'a>,
}

/// None if no hulls were found within the limits.
type Outcome = Result<Option<Approximation>, ApproximateError>;

impl<'a> Task<'a> {
    pub fn new(body: &'a Body, local: &'a LocalLimits) -> Self {
        Self { body, shells: SolidShell::all_of(body), local }
    }

    pub fn fewest_hulls(&self, error: f64, options: &ApproximateOptions) -> Outcome {
        if let Some(only) = self.own_hull(error, options)? {
            return Ok(Some(only));
        }
        let goal = Goal::new(self.body, options, self.local, error)?;
        let mut rest = Part::whole(self.body);
        // Copies never share a hull, which a limit on the count may need them to.
        let copied = if options.max_hulls.is_none() { &self.shells[..] } else { &[] };
        let mut hulls = cover_instances(&goal, copied, &mut rest, error, options);
        if rest.faces().next().is_some() {
            let plan = CoverPlan::new(&goal, rest, &self.shells, error, options);
            let Some(others) = plan.fewest_hulls(options.max_hulls.unwrap_or(MOST_HULLS)) else {
                return Ok(None);
            };
            hulls.extend(others);
        }
        let is_allowed = hulls.iter().all(|hull| hull.is_allowed);
        Ok(is_allowed.then(|| Approximation::new(&goal, &hulls, options.keep_flat)))
    }

    /// MuJoCo takes a hull of any size, and lets a body sink less the more hulls touch the ground. So a
    /// body whose own convex hull is within the error gets that, and rests exactly as its mesh would.
    fn own_hull(&self, error: f64, options: &ApproximateOptions) -> Outcome {
        if options.engine != Some(Simulator::MuJoCo) || options.max_vertices.is_some() {
            return Ok(None);
        }
        let usual = Goal::new(self.body, options, self.local, error)?;
        let goal = Goal { most_vertices: MOST_OWN_VERTICES, wrap_tolerance: 1e-6, ..usual };
        let mut only = goal.fit(&self.body.hull.positions, error);
        if !(only.is_sound() && only.swell.bound <= error) {
            return Ok(None);
        }
        // MuJoCo breaks ties between contacts by the order of the vertices, so that is the file's.
        let mesh = &self.body.mesh;
        let in_file = mesh
            .vertex_map()
            .flatten()
            .map(|it| self.body.to_local(&mesh.positions()[it as usize]));
        let in_file: Vec<Point> = in_file.collect();
        let tree = BoxTree::new(in_file.iter().map(|&p| Bounds::around([p])));
        only.points.sort_by_cached_key(|p| {
            let near = Bounds::around([*p]).grown(8.0 * goal.padding);
            tree.find(
                |bounds| bounds.overlaps(&near),
                |vertex| near.holds(&in_file[vertex as usize]),
            )
        });
        Ok(Some(Approximation::new(&goal, &vec![only.into()], options.keep_flat)))
    }

    /// The slivers of flat faces are sized by the error, which is not yet known. So the first plan has
    /// slivers so wide that only the outermost faces count, and a second is made if any other is crossed.
    pub fn least_error(&self, most: usize, options: &ApproximateOptions) -> Outcome {
        let least = LEAST_SOUGHT * least_error(self.body);
        let within = |goal: &Goal, guess: f64, greatest: f64| -> Option<FittedHulls> {
            if most == 1 {
                let only = goal.fit(&self.body.hull.positions, guess);
                return only.is_allowed.then(|| vec![only.into()]);
            }
            CoverPlan::new(goal, Part::whole(self.body), &self.shells, guess, options)
                .least_error(most, least..greatest)
        };
        let loose = Goal::new(self.body, options, self.local, MOST_ERROR)?;
        let Some(first) = within(&loose, likely_error(most), MOST_ERROR) else { return Ok(None) };
        let error = bound_of(&first).max(least);
        let goal = Goal::new(self.body, options, self.local, error)?;
        let is_flat = first.iter().all(|hull| goal.is_clear(&hull.points, |_| true));
        let second = (!is_flat).then(|| within(&goal, error, DEAREST_FLATNESS * error)).flatten();
        Ok(Some(match second.filter(are_sound) {
            Some(second) => Approximation::new(&goal, &second, true),
            None => Approximation::new(&loose, &first, is_flat && options.keep_flat),
        }))
    }
}
