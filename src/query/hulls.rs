//! Settling a pair of subtrees by their convex hulls.
//!
//! The distance between two hulls is a lower bound for the faces in them. If the hulls' closest
//! points lie on faces, it is their distance. Otherwise the search goes on, so nothing here needs
//! a mesh to be convex or GJK to succeed.

use super::Work;
use super::crossing::crossing_faces;
use super::feature::Feature;
use super::pair::{Pair, Witness};
use super::search::Goal;
use crate::geom::gjk::{self, Ending, Limits};
use crate::geom::simplex::{Simplex, SupportPair};
use crate::geom::tolerance::PLANE_ROUNDING;
use crate::geom::{Point, triangle};
use crate::mesh::FaceId;
use crate::model::{Hull, MeshCorner, Model};

/// GJK's bounds are sums of posed coordinates, and off by up to this many of their roundings.
const ROUNDINGS: f64 = 3.0;
/// A vertex with more faces than this is the hub of a fan, where a walk is quicker than a turn.
const MOST_FAN_FACES: usize = 12;
/// Models count as far apart once their centres are this share of their two radii apart.
const FAR_RADII: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HullOutcome {
    /// The goal has seen enough.
    Finished,
    /// The hulls are apart, and their faces have nothing more for the goal.
    Settled,
    /// The hulls are apart, but their faces must be searched.
    Apart,
    /// The hulls may meet.
    Open,
}

/// Whether two models' whole hulls are likely to settle a query that has no simplex to start from.
/// They seldom do when the models are near each other and not convex.
#[inline]
pub(super) fn are_worth_comparing(pair: &Pair, [a, b]: [&Hull; 2], goal: &impl Goal) -> bool {
    let are_far =
        || pair.between_centres().norm() > FAR_RADII * (pair.a.tree.radius + pair.b.tree.radius);
    (a.inner.is_some() && b.inner.is_some()) || (goal.seeks_nearest() && are_far())
}

/// Compares two hulls by GJK. It starts from `simplex`, which may be empty, and leaves its last
/// simplex there.
#[inline]
pub(super) fn compare(
    pair: &Pair,
    hulls @ [a, b]: [&Hull; 2],
    simplex: &mut Simplex,
    goal: &mut (impl Goal + ?Sized),
    work: &mut Work,
) -> HullOutcome {
    let noise = ROUNDINGS * pair.rounding;
    // Solids that are this much nearer than the goal asks are near enough even if they are dented.
    let dents = a.inner.zip(b.inner).map(|(a, b)| a.dent + b.dent + noise);
    let near = dents.filter(|_| goal.accepts_solids()).map(|dents| goal.reach() - dents);
    let limits = Limits { far: goal.reach() + noise, near: near.unwrap_or(-1.0), precision: noise };
    let guess = pair.b_in_a.apply(&b.centre) - a.centre;
    let found = gjk::separation((&a.table, &b.table), &pair.b_in_a, &guess, simplex, &limits);
    work.hull_steps += u64::from(found.steps);
    let is_apart = found.lower > pair.reach_for(0.0) + noise;
    match found.ending {
        Ending::Far => {
            goal.note_skipped(found.lower - noise);
            return HullOutcome::Settled;
        }
        Ending::Overlapping if !near.is_some_and(|near| simplex.depth() >= -near) => {
            let crossing = (dents.is_some() && goal.seeks_nearest())
                .then(|| crossing_faces(pair, hulls, simplex.points()[0]));
            let is_done =
                crossing.flatten().is_some_and(|found| goal.take(pair, &found).is_break());
            return if is_done { HullOutcome::Finished } else { HullOutcome::Open };
        }
        Ending::Near | Ending::Overlapping => {
            goal.accept_solids();
            return HullOutcome::Finished;
        }
        Ending::Converged | Ending::Stalled => {}
    }
    let Some(witness) = on_faces(pair, hulls, simplex) else {
        let start =
            (is_apart && goal.seeks_nearest()).then(|| nearest_corners(pair, hulls, simplex));
        if start.flatten().is_some_and(|start| goal.take(pair, &start).is_break()) {
            return HullOutcome::Finished;
        }
        return if is_apart { HullOutcome::Apart } else { HullOutcome::Open };
    };
    // A thin simplex has a rough normal, which weakens the lower bound by more than `noise`.
    let radii = pair.a.tree.radius + pair.b.tree.radius;
    let doubt = noise + (PLANE_ROUNDING * radii).min(1e-9 * witness.distance);
    if goal.take(pair, &witness).is_break() {
        HullOutcome::Finished
    } else if !is_apart {
        HullOutcome::Open
    } else if witness.distance - found.lower <= doubt && goal.seeks_nearest() {
        HullOutcome::Settled
    } else {
        HullOutcome::Apart
    }
}

/// The closest points of the faces that hold the simplex's points, if any do.
#[inline]
fn on_faces(pair: &Pair, hulls: [&Hull; 2], simplex: &Simplex) -> Option<Witness> {
    let corners = |side: usize| {
        let (known, last) = (simplex.corners(), simplex.corners().len().checked_sub(1)?);
        let at = |k: usize| Some(hulls[side].corners[known[k.min(last)].numbers?[side] as usize]);
        Some([at(0)?, at(1)?, at(2)?])
    };
    let (corners_a, corners_b) = (corners(0)?, corners(1)?);
    let (on_a, on_b) = (feature_of(pair.a, corners_a), feature_of(pair.b, corners_b));
    if let (Some((face_a, feature_a)), Some((face_b, feature_b))) = (on_a, on_b) {
        return Some(pair.between([face_a, face_b], [feature_a, feature_b]));
    }
    let [p, q] = simplex.points();
    let face_a =
        on_a.map(|(face, _)| face).or_else(|| face_under(pair.a, hulls[0], corners_a, &p))?;
    let face_b = on_b
        .map(|(face, _)| face)
        .or_else(|| face_under(pair.b, hulls[1], corners_b, &pair.b_in_a.undo(&q)))?;
    let [a, b] = pair.corners([face_a, face_b]);
    Some(Witness::new([face_a, face_b], triangle::closest_points(&a, &b)))
}

/// The vertex, edge or face that has just these corners, which may repeat, and a face of it.
#[inline]
fn feature_of(model: &Model, corners: [MeshCorner; 3]) -> Option<(FaceId, Feature)> {
    let ([u, v, w], start) = (corners.map(|corner| corner.vertex), corners[0].face);
    let (low, high) = (u.min(v).min(w), u.max(v).max(w));
    if low == high {
        return Some((start, Feature::Vertex(u)));
    }
    let mut face = start;
    for _ in 0..MOST_FAN_FACES {
        let [x, y, z] = model.mesh().vertices_of(face);
        let has = |vertex| (x == vertex) | (y == vertex) | (z == vertex);
        if has(v) & has(w) {
            let is_edge = (u == v) | (v == w) | (w == u);
            return Some((
                face,
                if is_edge { Feature::Edge(low, high) } else { Feature::Face(face) },
            ));
        }
        let leaving = usize::from(y == u) | usize::from(z == u) << 1;
        face = model
            .leaves
            .links(model.mesh(), face)
            .get(leaving)?
            .face()
            .filter(|&next| next != start)?;
    }
    None
}

/// The face under the hull's point `p`. It is needed where the mesh and the simplex cut a flat side
/// into different triangles.
fn face_under(model: &Model, hull: &Hull, corners: [MeshCorner; 3], p: &Point) -> Option<FaceId> {
    match hull.inner {
        Some(inner) => model.leaves.face_toward(model.mesh(), &inner.middle, p, corners[0].face),
        None => model.face_at(p),
    }
}

/// The simplex's nearest pair of vertices, which gives a search something to beat.
fn nearest_corners(pair: &Pair, [a, b]: [&Hull; 2], simplex: &Simplex) -> Option<Witness> {
    let length_sq = |corner: &&SupportPair| corner.link.norm_squared();
    let nearest = simplex.corners().iter().min_by(|p, q| length_sq(p).total_cmp(&length_sq(q)))?;
    let [i, j] = nearest.numbers?;
    let corners = [a.corners[i as usize], b.corners[j as usize]];
    Some(pair.between(corners.map(|c| c.face), corners.map(|c| Feature::Vertex(c.vertex))))
}
