//! Closing seams and cracks: slivers join each open edge to the open edges that run beside it.
//!
//! The narrowest cracks are closed first, so that the two sides of a thin plate are not joined to
//! each other in place of their own neighbours.

use rayon::prelude::*;

use super::edges::is_proper;
use super::weld::join_near;
use crate::geom::polygon::sides;
use crate::geom::{Bounds, BoxTree, Point, triangle};
use crate::workers::checkpoint;

/// The widths of crack that are tried in turn after the file's rounding, as shares of the diagonal.
const CRACK_WIDTHS: [f64; 3] = [1e-4, 1e-3, 1e-2];
/// A crack is no wider than this share of the edge beside it. That is the gap between a circle and
/// an octagon in it, as where two faces of a drawing were meshed apart.
const CRACK_ASPECT: f64 = 0.1;
/// The limit on slivers for each open edge. Edges that overlap along one line could need a quadratic
/// number, but no real seam does.
const MOST_SLIVERS_AN_EDGE: usize = 4;

type Edge = [u32; 2];

/// The slivers that close the cracks along `rim`, the edges that have one face. They are wound
/// either way. `rounding` is the width of crack that the file's digits can cause.
pub(super) fn slivers(positions: &[Point], mut rim: Vec<Edge>, rounding: f64) -> Vec<[u32; 3]> {
    let diagonal = Bounds::around(positions.iter().copied()).diagonal();
    let wider = CRACK_WIDTHS.iter().map(|share| share * diagonal).filter(|&width| width > rounding);
    let mut slivers = Vec::new();
    for width in std::iter::once(rounding).chain(wider) {
        checkpoint();
        let joints = between_near_vertices(positions, &rim, width, rounding);
        let joined = rim_with(rim, &joints);
        let junctions = at_t_junctions(positions, &joined, width);
        rim = rim_with(joined, &junctions);
        slivers.extend(joints.into_iter().chain(junctions));
    }
    // Two edges that are led the same way get the same sliver, and are joined without it.
    slivers.iter_mut().for_each(|corners| corners.sort_unstable());
    unpaired(slivers)
}

/// The edges that still lack a second face once `slivers` are added.
fn rim_with(mut rim: Vec<Edge>, slivers: &[[u32; 3]]) -> Vec<Edge> {
    rim.extend(slivers.iter().flat_map(|s| sides(s)).map(|(a, b)| [a.min(b), a.max(b)]));
    unpaired(rim)
}

/// The items that occur an odd number of times, once each.
fn unpaired<const N: usize>(mut items: Vec<[u32; N]>) -> Vec<[u32; N]> {
    items.par_sort_unstable();
    items
        .chunk_by(|a, b| a == b)
        .filter(|equal| equal.len() % 2 == 1)
        .map(|equal| equal[0])
        .collect()
}

/// The distinct ends of the `edges`, ascending.
fn ends_of(edges: &[Edge]) -> Vec<u32> {
    let mut vertices = edges.as_flattened().to_vec();
    vertices.par_sort_unstable();
    vertices.dedup();
    vertices
}

/// Picks one of each cluster of rim vertices, and gives the slivers that lead the rim through those.
fn between_near_vertices(
    positions: &[Point],
    rim: &[Edge],
    width: f64,
    rounding: f64,
) -> Vec<[u32; 3]> {
    let at = |vertex: u32| positions[vertex as usize];
    // The clusters depend on the order, so that order must not come from the file.
    let mut vertices = ends_of(rim);
    vertices.par_sort_unstable_by_key(|&vertex| at(vertex).coords.map(f64::to_bits).data.0);
    let (_, clusters) = join_near(&Vec::from_iter(vertices.iter().map(|&v| at(v))), width);

    let mut reach = vec![rounding; positions.len()];
    for &[a, b] in rim {
        let widest = CRACK_ASPECT * (at(a) - at(b)).norm();
        [a, b].into_iter().for_each(|end| reach[end as usize] = widest.max(reach[end as usize]));
    }
    let (mut picks, mut targets) = (Vec::new(), Vec::from_iter(0..positions.len() as u32));
    for (vertex, cluster) in vertices.into_iter().zip(clusters) {
        match picks.get(cluster as usize) {
            None => picks.push(vertex),
            Some(&pick) if (at(pick) - at(vertex)).norm() <= reach[vertex as usize] => {
                targets[vertex as usize] = pick;
            }
            Some(_) => {}
        }
    }
    let strip = |&[a, b]: &Edge| {
        let [to_a, to_b] = [a, b].map(|end| targets[end as usize]);
        [[b, a, to_a], [b, to_a, to_b]]
    };
    rim.iter().flat_map(strip).filter(is_proper).collect()
}

/// The slivers between each edge of the rim and the rim's vertices that lie along it.
fn at_t_junctions(positions: &[Point], rim: &[Edge], width: f64) -> Vec<[u32; 3]> {
    let (at, vertices) = (|vertex: u32| positions[vertex as usize], ends_of(rim));
    let tree = BoxTree::new(vertices.iter().map(|&vertex| Bounds::around([at(vertex)])));
    let fan = |&[first, last]: &Edge| {
        let (from, to) = (at(first), at(last));
        let reach = width.min(CRACK_ASPECT * (to - from).norm());
        let extent = Bounds::around([from, to]).grown(reach);
        let is_near = |b: &Bounds| {
            b.overlaps(&extent) && b.grown(reach).ray_entry(&from, &(to - from)).is_some()
        };
        let mut stops = Vec::new();
        tree.for_each(is_near, |item| {
            let p = at(vertices[item as usize]);
            let is_between = (p - from).norm().min((p - to).norm()) > 2.0 * reach;
            if is_between && (p - triangle::closest_on_segment(&p, &from, &to)).norm() <= reach {
                stops.push(vertices[item as usize]);
            }
        });
        let progress = |&vertex: &u32| (at(vertex) - from).dot(&(to - from));
        stops.sort_by(|a, b| progress(a).total_cmp(&progress(b)));
        let ends = stops.iter().skip(1).chain([&last]);
        Vec::from_iter(stops.iter().zip(ends).map(|(&stop, &next)| [first, stop, next]))
    };
    let most = MOST_SLIVERS_AN_EDGE * rim.len();
    let mut slivers: Vec<_> = rim.par_iter().flat_map_iter(fan).take_any(most + 1).collect();
    slivers.sort_unstable();
    if slivers.len() > most { Vec::new() } else { slivers }
}
