//! Timing parry on the same work: queries on its shapes, and its broad phase.

use std::time::Instant;

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry3d_f64::shape::SharedShape;
use parry3d_f64::{math, query};

use super::timing::{QueryKind, TimeRow, TimedQuery, fastest, mean_microseconds};
use crate::geom::Bounds;
use crate::io::tables::poses::Case;
use crate::model::Model;
use crate::parry::{parry_mesh, parry_pose, vector};
use crate::scene::ItemId;

/// Gives a row for parry's `TriMesh`, and one for its `ConvexPolyhedron` if both models are convex.
/// It times about `count` evenly spaced cases, and gives no rows for a kind of query that parry lacks.
pub fn time_parry(timed: &TimedQuery, cases: &[Case], count: usize) -> Vec<TimeRow> {
    let cases = &Vec::from_iter(cases.iter().step_by(cases.len().div_ceil(count)).copied());
    let triangles = |model: &Model| Some(SharedShape::new(parry_mesh(model.mesh())));
    let polyhedron = |model: &Model| {
        let corners = || model.mesh().positions().iter().map(vector).collect::<Vec<_>>();
        model.is_convex().then(|| SharedShape::convex_hull(&corners()))?
    };
    let rows = [
        time_shapes(timed, cases, "parry", triangles),
        time_shapes(timed, cases, "parry convex", polyhedron),
    ];
    rows.into_iter().flatten().collect()
}

fn time_shapes(
    timed: &TimedQuery,
    cases: &[Case],
    name: &str,
    shape_of: impl Fn(&Model) -> Option<SharedShape>,
) -> Option<TimeRow> {
    if !matches!(timed.kind, QueryKind::Distance | QueryKind::Intersect) {
        return None;
    }
    let start = Instant::now();
    let a = shape_of(timed.a)?;
    let build_ms = 1e3 * start.elapsed().as_secs_f64();
    let (b, origin) = (shape_of(timed.b)?, math::Pose::IDENTITY);
    let ask = |case: &Case| {
        let pose = parry_pose(&case.pose);
        let distance = match timed.kind {
            QueryKind::Distance => {
                query::distance(&origin, &*a, &pose, &*b).map(|found| found.distance)
            }
            _ => query::intersection_test(&origin, &*a, &pose, &*b)
                .map(|found| if found.intersecting { 0.0 } else { f64::INFINITY }),
        };
        distance.unwrap_or(f64::NAN)
    };
    let mut answers = Vec::new();
    let mean_us =
        fastest(|| mean_microseconds(cases, || answers = cases.iter().map(ask).collect()));
    let is_wrong = |(case, &answer): (&Case, &f64)| {
        Some(usize::from(!timed.is_right([answer; 2], case.distance?)))
    };
    let wrong = cases.iter().zip(&answers).filter_map(is_wrong).reduce(|sum, one| sum + one);
    Some(TimeRow {
        algorithm: "parry".into(),
        variant: name.into(),
        query: timed.kind.name(),
        poses: cases.len(),
        mean_us,
        wrong,
        build_ms,
        ..TimeRow::default()
    })
}

/// Updates parry's tree in the way that parry documents for many moving leaves.
pub(super) fn parry_broad_phase(
    boxes: &[(ItemId, Bounds)],
) -> impl FnMut(&[(ItemId, Bounds)]) -> Vec<[ItemId; 2]> + use<> {
    let aabb = |bounds: &Bounds| Aabb::new(bounds.min().into(), bounds.max().into());
    let leaves: Vec<Aabb> = boxes.iter().map(|(_, bounds)| aabb(bounds)).collect();
    let (mut tree, mut workspace) =
        (Bvh::from_leaves(BvhBuildStrategy::default(), &leaves), BvhWorkspace::default());
    move |boxes| {
        boxes
            .iter()
            .for_each(|(id, bounds)| _ = tree.insert_or_update_partially(aabb(bounds), id.0, 0.0));
        tree.refit(&mut workspace);
        tree.optimize_incremental(&mut workspace);
        let mut pairs = Vec::new();
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| {
            pairs.push([a.min(b), a.max(b)].map(ItemId::new))
        });
        pairs
    }
}
