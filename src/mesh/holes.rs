//! Spanning holes: the rim of some faces is separated into loops, and each loop is cut into triangles.

use std::collections::HashMap;

use crate::geom::Point;
use crate::geom::polygon::{self, sides};

/// A loop with more corners than this is thinned first, because triangulating a tangled loop can take cubic
/// time.
const MOST_CORNERS: usize = 2048;
/// At most this many of the rim's edges that leave one vertex are compared.
const MOST_CHOICES: usize = 16;

/// Triangles that make a closed surface of `faces`, which must be wound alike.
pub(super) fn spans(positions: &[Point], faces: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let mut spans = Vec::new();
    for mut ring in loops(positions, rim(faces)) {
        // The triangles depend on the first corner, so that corner must not depend on the file's order.
        let first = (0..ring.len()).min_by_key(|&k| bits(positions, ring[k])).unwrap_or(0);
        ring.rotate_left(first);
        while ring.len() > MOST_CORNERS {
            let ears = (1..ring.len()).step_by(2);
            spans.extend(ears.map(|k| [ring[k - 1], ring[k], ring[(k + 1) % ring.len()]]));
            ring = ring.into_iter().step_by(2).collect();
        }
        let corners: Vec<Point> = ring.iter().map(|&vertex| positions[vertex as usize]).collect();
        spans.extend(polygon::triangulate(&corners).iter().map(|ear| ear.map(|k| ring[k])));
    }
    spans
}

fn bits(positions: &[Point], vertex: u32) -> [u64; 3] {
    <[f64; 3]>::from(positions[vertex as usize]).map(f64::to_bits)
}

/// The directed edges that the missing faces must run along. As many enter a vertex as leave it.
fn rim(faces: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let edges = faces.iter().flat_map(|corners| sides(corners));
    let mut uses: Vec<_> = edges.map(|(a, b)| ([a.min(b), a.max(b)], a < b)).collect();
    uses.sort_unstable();
    let unmatched = |uses: &[([u32; 2], bool)]| {
        let ([low, high], rising) = (uses[0].0, uses.iter().filter(|(_, rises)| *rises).count());
        let edge = if 2 * rising > uses.len() { [high, low] } else { [low, high] };
        std::iter::repeat_n(edge, (2 * rising).abs_diff(uses.len()))
    };
    uses.chunk_by(|a, b| a.0 == b.0).flat_map(unmatched).collect()
}

/// The loops of `rim`, of which none passes a vertex twice. Where there is a choice, a loop takes
/// the sharpest turn, which leads it back along the other side of a crack.
fn loops(positions: &[Point], mut rim: Vec<[u32; 2]>) -> Vec<Vec<u32>> {
    rim.sort_unstable_by_key(|ends| ends.map(|vertex| bits(positions, vertex)));
    let mut onward = HashMap::<u32, Vec<u32>>::new();
    rim.iter().for_each(|&[from, to]| onward.entry(from).or_default().push(to));
    let (mut loops, mut places) = (Vec::new(), HashMap::new());
    for [start, _] in rim {
        let mut path = vec![start];
        places.insert(start, 0);
        // Each step uses up an edge. They can run out only at the start, with the path closed.
        while let Some(ends) = onward.get_mut(&path[path.len() - 1]).filter(|ends| !ends.is_empty())
        {
            let here = positions[path[path.len() - 1] as usize];
            let back = positions[path[path.len().saturating_sub(2)] as usize] - here;
            let sharpness = |k: usize| (positions[ends[k] as usize] - here).normalize().dot(&back);
            let choices = 0..ends.len().min(MOST_CHOICES);
            let choice = choices.max_by(|&j, &k| sharpness(j).total_cmp(&sharpness(k)));
            let next = ends.swap_remove(choice.unwrap_or(0));
            match places.get(&next).filter(|&&place| path.get(place) == Some(&next)) {
                Some(&place) => {
                    loops.push(path.split_off(place));
                    path.push(next);
                }
                None => {
                    places.insert(next, path.len());
                    path.push(next);
                }
            }
        }
    }
    loops
}
