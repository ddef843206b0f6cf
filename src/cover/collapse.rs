//! Taking vertices from a hull by collapsing its edges outward, after Sander and others (2000).
//!
//! Both ends of an edge give way to one vertex that is in front of all their facets. Each direction in
//! which an end was farthest is a blend of its facets' normals, so the new hull holds the old.

use super::wrap::true_corners;
use crate::geom::gjk::approach;
use crate::geom::polygon::sides;
use crate::geom::{ConvexSolid, Plane, Point, SupportTable, Vector};
use crate::workers::checkpoint;

/// A round collapses an edge for at most each this many vertices.
const VERTICES_A_COLLAPSE: usize = 6;
/// It chooses each from this many of the shortest edges.
const TRIED_A_COLLAPSE: usize = 8;
/// A point this near a plane counts as behind it.
const ROUNDING: f64 = 1e-12;

/// At most `most` corners of a hull that holds that of `points`, and is behind `planes` as that one is.
/// The edges go first whose new vertices are nearest to the hull of `inner`. None if too few can go.
pub(super) fn collapsed(
    mut points: Vec<Point>,
    most: usize,
    planes: &[Plane],
    inner: &[Point],
) -> Option<Vec<Point>> {
    let inner = std::cell::LazyCell::new(|| SupportTable::new(inner).0);
    while points.len() > most {
        checkpoint();
        let hull = ConvexSolid::around(&points);
        let (at, count) = (|vertex: u32| hull.positions[vertex as usize], hull.positions.len());
        let (mut facets, mut neighbours) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for corners @ &[a, b, c] in &hull.triangles {
            for (from, to) in sides(corners) {
                facets[from as usize]
                    .extend(Plane::of(&at(a), &at(b), &at(c)).map(|it| it.flipped()));
                neighbours[from as usize].push(to);
            }
        }
        let collapse = |(a, b): (u32, u32)| {
            let limits = [&facets[a as usize][..], &facets[b as usize], planes].concat();
            let vertex = nearest_behind(nalgebra::center(&at(a), &at(b)), &[], &limits)?;
            let corner = |way: &Vector| (inner.points()[inner.farthest(way) as usize], 0);
            let guess = -limits.first()?.normal;
            let swell = approach(&vertex, guess, corner, |lower, upper| lower >= 0.8 * upper).upper;
            Some((swell, [a, b].map(|end| end as usize), vertex))
        };
        let edges = hull.triangles.iter().flat_map(|corners| sides(corners)).filter(|(a, b)| a < b);
        let wanted = count.saturating_sub(most).min(count.div_ceil(VERTICES_A_COLLAPSE));
        let mut edges = Vec::from_iter(edges);
        edges.sort_by_cached_key(|&(a, b)| (at(a) - at(b)).norm_squared().to_bits());
        let mut collapses =
            Vec::from_iter(edges.into_iter().filter_map(collapse).take(TRIED_A_COLLAPSE * wanted));
        collapses.sort_by(|a, b| a.0.total_cmp(&b.0));
        // A round takes only from its best edges, and none beside another, whose cost would be out of date.
        collapses.truncate(2 * wanted);
        let mut kept = Vec::from_iter(hull.positions.iter().copied().map(Some));
        let (mut is_stale, mut done) = (vec![false; count], 0);
        for (_, [a, b], vertex) in collapses {
            if done < wanted && !is_stale[a] && !is_stale[b] {
                neighbours[a]
                    .iter()
                    .chain(&neighbours[b])
                    .for_each(|&other| is_stale[other as usize] = true);
                (kept[a], kept[b], done) = (Some(vertex), None, done + 1);
            }
        }
        let fewer = true_corners(&Vec::from_iter(kept.into_iter().flatten()));
        points = (fewer.len() < points.len()).then_some(fewer)?;
    }
    Some(points)
}

/// The point nearest to `p` that is behind all of `planes`, if it may not move along the orthonormal
/// directions that are `fixed`.
///
/// If the nearest point for the earlier planes is in front of the next, then the nearest for them all is
/// on that plane. This is Seidel's method (1991), which fixes one direction more at each level.
fn nearest_behind(p: Point, fixed: &[Vector], planes: &[Plane]) -> Option<Point> {
    let mut nearest = p;
    for (count, plane) in planes.iter().enumerate() {
        if plane.height(&nearest) > ROUNDING {
            let free = fixed.iter().fold(plane.normal, |left, way| left - way * way.dot(&left));
            let way = free.try_normalize(1e-9).filter(|_| fixed.len() < 3)?;
            let on_plane = p - way * (plane.height(&p) / way.dot(&plane.normal));
            nearest = nearest_behind(on_plane, &[fixed, &[way]].concat(), &planes[..count])?;
        }
    }
    // Planes that are nearly parallel can meet so far away that rounding loses an earlier one.
    Some(nearest)
        .filter(|p| !fixed.is_empty() || planes.iter().all(|it| it.height(p) <= 1e3 * ROUNDING))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_point_of_a_corner_is_on_a_side_an_edge_or_the_tip() {
        let planes = [0, 1, 2]
            .map(|axis| Plane { normal: Vector::ith(axis, 1.0), through: Point::origin() });
        for p in [[1.0, -2.0, -3.0], [1.0, 2.0, -3.0], [1.0, 2.0, 3.0]].map(Point::from) {
            assert_eq!(nearest_behind(p, &[], &planes), Some(p.map(|x| x.min(0.0))));
        }
        assert_eq!(
            nearest_behind(Point::origin(), &[], &[planes[0], planes[0].flipped().raised(-1.0)]),
            None
        );
    }
}
