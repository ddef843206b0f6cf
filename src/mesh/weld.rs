//! Joining vertices.

use std::collections::HashMap;

use rayon::prelude::*;

use super::Soup;
use crate::geom::{Bounds, Point};

/// The entry in a vertex map for a vertex that no face uses.
pub(super) const UNUSED: u32 = u32::MAX;

pub(super) struct Welded {
    pub positions: Vec<Point>,
    /// For each of the soup's vertices, its place in `positions`.
    pub vertex_map: Vec<u32>,
    /// How many distinct positions were moved onto another.
    pub moved: usize,
}

/// Renumbers the soup's `triangles` onto the positions that they use, joined within `reach`.
pub(super) fn weld(soup: &Soup, triangles: &mut [[u32; 3]], reach: f64) -> Welded {
    let mut welded = join_equal(&soup.positions, &soup.used_vertices(triangles));
    if reach > 0.0 {
        let (survivors, renamed) = join_near(&welded.positions, reach);
        let used = welded.vertex_map.iter_mut().filter(|vertex| **vertex != UNUSED);
        used.for_each(|vertex| *vertex = renamed[*vertex as usize]);
        welded.moved = welded.positions.len() - survivors.len();
        welded.positions = survivors;
    }
    triangles.as_flattened_mut().iter_mut().for_each(|v| *v = welded.vertex_map[*v as usize]);
    welded
}

fn join_equal(positions: &[Point], used: &[u32]) -> Welded {
    let bits = |vertex: u32| <[f64; 3]>::from(positions[vertex as usize]).map(f64::to_bits);
    let mut sorted: Vec<_> = used.iter().map(|&vertex| bits(vertex)).zip(0..).collect();
    sorted.par_sort_unstable();
    let mut first_equal = vec![0; used.len()];
    for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|&(_, place): &(_, usize)| first_equal[place] = used[equal[0].1]);
    }
    let (mut distinct, mut vertex_map) = (Vec::new(), vec![UNUSED; positions.len()]);
    for (&vertex, first) in used.iter().zip(first_equal) {
        vertex_map[vertex as usize] = if first == vertex {
            distinct.push(positions[vertex as usize]);
            distinct.len() as u32 - 1
        } else {
            vertex_map[first as usize]
        };
    }
    distinct.shrink_to_fit();
    Welded { positions: distinct, vertex_map, moved: 0 }
}

/// Moves each vertex onto the nearest earlier survivor within `reach`. Returns the survivors, and the index
/// of each vertex's survivor. Joins do not chain, so no vertex moves farther than `reach`.
pub(super) fn join_near(positions: &[Point], reach: f64) -> (Vec<Point>, Vec<u32>) {
    let bounds = Bounds::around(positions.iter().copied());
    // Cells are twice the reach, so a ball meets eight. The floor keeps their numbers in range.
    let cell_size = (2.0 * reach).max(1e-12 * bounds.diagonal());
    let mut cells: HashMap<[i64; 3], Vec<u32>> = HashMap::new();
    let mut survivors: Vec<Point> = Vec::new();
    let mut place = |p: &Point| {
        let scaled: [f64; 3] = ((p - bounds.min) / cell_size).into();
        let first = scaled.map(|x| (x - 0.5).floor() as i64);
        let around = (0..8).map(|bits: i64| std::array::from_fn(|k| first[k] + (bits >> k & 1)));
        let near = around.filter_map(|cell: [i64; 3]| cells.get(&cell)).flatten();
        let gaps = near.map(|&survivor| ((survivors[survivor as usize] - p).norm(), survivor));
        match gaps.filter(|&(gap, _)| gap <= reach).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, survivor)) => survivor,
            None => {
                cells.entry(scaled.map(|x| x as i64)).or_default().push(survivors.len() as u32);
                survivors.push(*p);
                survivors.len() as u32 - 1
            }
        }
    };
    let renamed: Vec<u32> = positions.iter().map(&mut place).collect();
    (survivors, renamed)
}
