//! The watershed cut of a graph with weighted edges, in nearly linear time and with no sorting.
//!
//! The method is that of Cousty, Bertrand, Najman and Couprie (2009): a drop of water leaves each
//! vertex by its lowest edge, and the vertices whose drops reach one minimum form a basin. The
//! paper leaves ties open. Here a drop takes the steepest way down, crosses a plateau to its
//! nearest outlet, and otherwise goes to the lower number. So the order and direction of edges
//! never matter.

use super::buckets::Buckets;
use crate::mesh::Groups;

/// Two different vertices, and a weight that is not NaN.
pub(super) type Edge = (u32, u32, f64);

const NOWHERE: u32 = u32::MAX;

pub(super) struct Basins {
    /// Each vertex's basin. Basins are numbered in the order of their first vertices.
    pub labels: Vec<u32>,
    pub count: usize,
}

/// The weight of each vertex's lowest edge, or infinity if it has none.
pub(super) fn lowest_edges(vertices: usize, edges: impl Iterator<Item = Edge>) -> Vec<f64> {
    let mut lowest = vec![f64::INFINITY; vertices];
    edges.for_each(|(a, b, weight)| {
        for end in [a, b] {
            lowest[end as usize] = lowest[end as usize].min(weight);
        }
    });
    lowest
}

/// Finds the basin of each vertex. `lowest` must come from [`lowest_edges`].
pub(super) fn watershed(lowest: &[f64], edges: impl Iterator<Item = Edge>) -> Basins {
    let (mut drains, mut flats) = (vec![NOWHERE; lowest.len()], Vec::new());
    let level = |vertex: u32| lowest[vertex as usize];
    edges.for_each(|(a, b, weight)| {
        let (from, to) = match (level(a) == weight, level(b) == weight) {
            (true, true) => return flats.push([a, b]),
            (true, false) => (a, b),
            (false, true) => (b, a),
            (false, false) => return,
        };
        let drain = &mut drains[from as usize];
        if *drain == NOWHERE || (level(to), to) < (level(*drain), *drain) {
            *drain = to;
        }
    });
    drain_plateaus(&mut drains, &flats);

    let mut basins = Groups::new(lowest.len());
    // A plateau with no outlet is a minimum.
    for &[a, b] in flats.iter().filter(|&&[a, _]| drains[a as usize] == NOWHERE) {
        basins.join(a, b);
    }
    for (&drain, vertex) in drains.iter().zip(0..).filter(|&(&drain, _)| drain != NOWHERE) {
        basins.join(vertex, drain);
    }
    // A group's leader is its least member, so it is labelled before the others.
    let (mut labels, mut count) = (drains, 0);
    for vertex in 0..labels.len() {
        let leader = basins.leader(vertex as u32) as usize;
        labels[vertex] = if leader == vertex { count as u32 } else { labels[leader] };
        count += usize::from(leader == vertex);
    }
    Basins { labels, count }
}

/// Drains each plateau towards its outlets, breadth first. Each vertex gets a drain only once.
fn drain_plateaus(drains: &mut [u32], flats: &[[u32; 2]]) {
    let ways = flats.iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
    let ways = ways.filter(|&(_, to)| drains[to as usize] == NOWHERE);
    let is_outlet = |&from: &u32| drains[from as usize] != NOWHERE;
    let mut frontier: Vec<u32> = ways.clone().map(|(from, _)| from).filter(is_outlet).collect();
    if frontier.is_empty() {
        return;
    }
    let neighbours = Buckets::new(drains.len(), ways);
    while !frontier.is_empty() {
        frontier.sort_unstable();
        for from in std::mem::take(&mut frontier) {
            for &to in neighbours.get(from) {
                if drains[to as usize] == NOWHERE {
                    drains[to as usize] = from;
                    frontier.push(to);
                }
            }
        }
    }
}
