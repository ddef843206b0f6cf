//! The farthest of a set of points in any direction, in constant time.
//!
//! Directions are sorted into the cells of a cube map, and each cell lists the few points that can
//! be farthest for it. Climbing along a hull's edges is no quicker, and can stop short where
//! rounding leaves a vertex in the middle of a flat side or a straight edge.

use std::hint::select_unpredictable;

use super::{Point, Vector};

/// The number of points in a row, which is scanned without a branch.
const ROW: usize = 8;
/// Cells are halved until their lists are this short on average, so that most are one row.
const SHORT_LIST: usize = 5;
/// Halving also stops once the lists hold each point this many times, because a cylinder's rim is in every
/// cell near its axis.
const MOST_COPIES: usize = 8;
/// In a list this short, every point is tried against every other.
const THOROUGH_LIST: usize = 24;

/// A convex set, known by how far it reaches.
pub(crate) trait Support {
    /// A point that is farthest along `direction`, and its number if it has one.
    fn support(&self, direction: &Vector) -> (Point, Option<u32>);
}

/// The convex hull of some points.
#[derive(Clone, Debug)]
pub(crate) struct SupportTable {
    points: Vec<Point>,
    /// The cells along an edge of the cube, or 0 if one list serves all directions.
    side: usize,
    /// The index of each cell's first row, followed by the number of rows.
    starts: Vec<u32>,
    /// The cells' lists of points. A short row is filled by repeating its last point.
    rows: Vec<[u32; ROW]>,
}

impl SupportTable {
    /// Builds the table of `points`, which must not be empty. Also returns the index in `points` of each
    /// point that the table keeps.
    pub fn new(points: &[Point]) -> (Self, Vec<u32>) {
        let offsets: Vec<Vector> = points.iter().map(|p| p - points[0]).collect();
        let mut map = CubeMap { side: 0, ends: vec![points.len()], ids: Vec::new() };
        map.ids.extend(0..points.len() as u32);
        while points.len() > 2 * ROW
            && (SHORT_LIST * map.ends.len()..MOST_COPIES * points.len()).contains(&map.ids.len())
        {
            map = map.refined(&offsets);
        }
        let (mut kept, mut numbers) = (Vec::new(), vec![u32::MAX; points.len()]);
        for id in &mut map.ids {
            let number = &mut numbers[*id as usize];
            if *number == u32::MAX {
                *number = kept.len() as u32;
                kept.push(*id);
            }
            *id = *number;
        }
        let (mut starts, mut rows) = (vec![0], Vec::new());
        for cell in 0..map.ends.len() {
            let padded = |row: &[u32]| std::array::from_fn(|k| row[k.min(row.len() - 1)]);
            rows.extend(map.list(cell).chunks(ROW).map(padded));
            starts.push(rows.len() as u32);
        }
        starts.shrink_to_fit();
        rows.shrink_to_fit();
        let points = kept.iter().map(|&id| points[id as usize]).collect();
        (Self { points, side: map.side, starts, rows }, kept)
    }

    /// The points that the table keeps, which include every corner of the hull.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The number of a point that is farthest along `direction`.
    #[inline(always)]
    pub fn farthest(&self, direction: &Vector) -> u32 {
        let farther = |a: (f64, u32), b: (f64, u32)| {
            (if b.0 > a.0 { b.0 } else { a.0 }, select_unpredictable(b.0 > a.0, b.1, a.1))
        };
        let mut best = (f64::NEG_INFINITY, 0);
        for row in self.rows_for(direction) {
            let at = |k: usize| (self.points[row[k] as usize].coords.dot(direction), row[k]);
            let low = farther(farther(at(0), at(1)), farther(at(2), at(3)));
            let high = farther(farther(at(4), at(5)), farther(at(6), at(7)));
            best = farther(best, farther(low, high));
        }
        best.1
    }

    /// How many points `farthest` reads for `direction`.
    pub fn scan_length(&self, direction: &Vector) -> usize {
        ROW * self.rows_for(direction).len()
    }

    #[inline(always)]
    fn rows_for(&self, direction: &Vector) -> &[[u32; ROW]] {
        let cell = if self.side == 0 { 0 } else { self.cell_of(direction) };
        &self.rows[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }

    #[inline(always)]
    fn cell_of(&self, direction: &Vector) -> usize {
        let (&[x, y, z], size) = (direction.as_ref(), direction.abs());
        let axis = select_unpredictable(
            (size.z > size.x) & (size.z > size.y),
            2,
            (size.y > size.x).into(),
        );
        let cycle = [x, y, z, x, y];
        let (main, half) = (cycle[axis], 0.5 * self.side as f64);
        let step = |across: f64| {
            ((across * (half / main.abs()) + half) as u32 as usize).min(self.side - 1)
        };
        let face = 2 * axis + usize::from(main < 0.0);
        (face * self.side + step(cycle[axis + 1])) * self.side + step(cycle[axis + 2])
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.points[..]) + size_of_val(&self.starts[..]) + size_of_val(&self.rows[..])
    }
}

impl Support for SupportTable {
    #[inline(always)]
    fn support(&self, direction: &Vector) -> (Point, Option<u32>) {
        let number = self.farthest(direction);
        (self.points[number as usize], Some(number))
    }
}

/// The lists of all cells, end to end.
struct CubeMap {
    side: usize,
    ends: Vec<usize>,
    ids: Vec<u32>,
}

impl CubeMap {
    fn list(&self, cell: usize) -> &[u32] {
        &self.ids[cell.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[cell]]
    }

    fn refined(&self, offsets: &[Vector]) -> Self {
        let side = (2 * self.side).max(1);
        let mut finer = Self { side, ends: Vec::new(), ids: Vec::new() };
        let mut reaches = Vec::new();
        for cell in 0..6 * side * side {
            let (face, i, j) = (cell / (side * side), cell / side % side, cell % side);
            let parent = (face * self.side + i / 2) * self.side + j / 2;
            let (axis, sign) = (face / 2, if face % 2 == 0 { 1.0 } else { -1.0 });
            let [u0, u1, v0, v1] = [i, i + 1, j, j + 1].map(|k| (2 * k) as f64 / side as f64 - 1.0);
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            reaches.clear();
            reaches.extend(self.list(parent).iter().map(|&id| {
                let p = &offsets[id as usize];
                let (low, high) = (sign * p[axis] + u0 * p[next], sign * p[axis] + u1 * p[next]);
                let (near, far) = (v0 * p[last], v1 * p[last]);
                CornerReach { id, at_corners: [low + near, low + far, high + near, high + far] }
            }));
            drop_outreached(&mut reaches);
            finer.ids.extend(reaches.iter().map(|reach| reach.id));
            finer.ends.push(finer.ids.len());
        }
        finer
    }
}

/// How far a point is along the directions at a cell's corners.
#[derive(Clone, Copy)]
struct CornerReach {
    id: u32,
    at_corners: [f64; 4],
}

impl CornerReach {
    /// Whether this point is at least as far as `other` at all four corners. It then is for every direction
    /// in the cell, because those are blends of the four.
    #[inline]
    fn outreaches(&self, other: &Self) -> bool {
        (0..4).fold(true, |all, k| all & (self.at_corners[k] >= other.at_corners[k]))
    }
}

/// Drops the points that another outreaches. A point is dropped only in favour of one that stays, so a
/// farthest point always remains.
fn drop_outreached(reaches: &mut Vec<CornerReach>) {
    if reaches.len() > THOROUGH_LIST {
        // The leaders are the farthest points at each corner and in the middle.
        let mut leaders = [(f64::NEG_INFINITY, reaches[0]); 5];
        for reach in &*reaches {
            let [a, b, c, d] = reach.at_corners;
            for (leader, length) in leaders.iter_mut().zip([a, b, c, d, a + d]) {
                if length > leader.0 {
                    *leader = (length, *reach);
                }
            }
        }
        reaches.retain(|reach| {
            !leaders.iter().rev().any(|(_, leader)| leader.outreaches(reach))
                || leaders.iter().any(|(_, leader)| leader.id == reach.id)
        });
    }
    if reaches.len() <= THOROUGH_LIST {
        for at in (0..reaches.len()).rev() {
            // Every point outreaches itself, so a second one is needed.
            if reaches.iter().filter(|other| other.outreaches(&reaches[at])).count() > 1 {
                reaches.swap_remove(at);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn it_reaches_as_far_as_a_full_scan() {
        for seed in 0..40 {
            let mut random = Random::new(seed);
            let turn = if seed % 3 == 0 { Default::default() } else { random.rotation() };
            let point = |k: usize| match seed % 4 {
                0 => random.direction(),
                1 => Vector::from_fn(|_, _| random.below(6) as f64),
                2 => random.direction().xy().normalize().push((k % 2) as f64),
                _ => random.in_cube().component_mul(&Vector::new(1.0, 1e-3, 0.0)),
            };
            let points: Vec<Point> =
                (0..1 + 37 * seed as usize).map(point).map(|p| (turn * p).into()).collect();
            let (table, kept) = SupportTable::new(&points);
            let along_grid = (1..27).map(|k| [k % 3, k / 3 % 3, k / 9]);
            let along_grid =
                along_grid.map(|v| turn * Vector::from(v.map(|k: usize| [0.0, 1.0, -1.0][k])));
            for direction in along_grid.chain((0..200).map(|_| random.direction())) {
                let reach = |p: &Point| p.coords.dot(&direction);
                let found = points[kept[table.farthest(&direction) as usize] as usize];
                assert!(points.iter().all(|p| reach(p) <= reach(&found) + 1e-14), "seed {seed}");
            }
        }
    }
}
