//! Shells that are copies of one another, and so need only one search between them.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::fit::{FittedHulls, bound_of};
use super::goal::Goal;
use super::options::ApproximateOptions;
use super::part::{Part, SolidShell};
use super::plan::CoverPlan;
use crate::geom::{Congruence, Point, Vector};

/// A shell that is smaller than this many errors may well share a hull with others, so it is left to the
/// search of the whole.
const LEAST_SIZE: f64 = 4.0;
/// The first shell keeps to this share of the error, as a copy's hulls are wrapped and proven a little differently.
const FIRST_SHARE: f64 = 0.98;
/// The corners of a copy may be this far from where the first shell has them, as a file rounds each anew.
const MOST_MISMATCH: f64 = 2e-6;

/// Covers the `shells` that have copies, and takes them out of `rest`.
///
/// The first of a kind is searched for where it stands. Each copy gets the same clusters, whose hulls are
/// proven again in their own place. A copy for which that fails is the first of those that are left.
pub(super) fn cover_instances(
    goal: &Goal,
    shells: &[SolidShell],
    rest: &mut Part,
    error: f64,
    options: &ApproximateOptions,
) -> FittedHulls {
    let (body, mut all) = (goal.body, Vec::new());
    let mut by_count = BTreeMap::<usize, Vec<(&SolidShell, Vec<Point>)>>::new();
    for shell in
        shells.iter().filter(|it| !it.is_convex && it.bounds.diagonal() >= LEAST_SIZE * error)
    {
        by_count.entry(shell.faces.len()).or_default().push((shell, shell.points(body)));
    }
    for mut waiting in by_count.into_values() {
        while let Some((first, points)) = waiting.pop() {
            let motions = Vec::from_iter(
                waiting.iter().map(|(_, copy)| Congruence::between(&points, copy, MOST_MISMATCH)),
            );
            let plan = || {
                CoverPlan::new(goal, Part::of_shell(body, first), &[], FIRST_SHARE * error, options)
            };
            let found = motions
                .iter()
                .any(Option::is_some)
                .then(|| plan().fewest_hulls(usize::MAX))
                .flatten();
            let Some(hulls) = found else { continue };
            let copy = |motion: &Option<Congruence>| {
                let motion = motion.as_ref()?;
                let fitted =
                    hulls.iter().map(|hull| goal.fit(&copied(motion, &hull.corners), error).into());
                let copies: FittedHulls = fitted.collect();
                (bound_of(&copies) <= error && copies.iter().all(|it| it.is_sound()))
                    .then_some(copies)
            };
            let mut copies = motions.par_iter().map(copy).collect::<Vec<_>>().into_iter();
            waiting.retain(|(shell, _)| {
                let own = copies.next().flatten().inspect(|_| rest.remove(&shell.faces));
                own.map(|own| all.extend(own)).is_none()
            });
            rest.remove(&first.faces);
            all.extend(hulls);
        }
    }
    all
}

/// Points whose hull holds that part of a copy which the hull of `points` holds of the first shell.
fn copied(copy: &Congruence, points: &[Point]) -> Vec<Point> {
    // A tetrahedron with these corners holds the ball of radius 1. A mismatch that is only a
    // rounding is covered by the padding.
    let corners = [[1., 1., 1.], [1., -1., -1.], [-1., 1., -1.], [-1., -1., 1.]]
        .map(|it| Vector::from(it) * 3f64.sqrt());
    let steps = if copy.mismatch > 1e-12 { &corners[..] } else { &[Vector::zeros()] };
    let moved = points.iter().map(|p| copy.motion.apply(p));
    moved.flat_map(|p| steps.iter().map(move |step| p + step * copy.mismatch)).collect()
}
