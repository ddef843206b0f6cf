//! The depth of the origin in a convex set, by the expanding polytope algorithm (van den Bergen, 2001).
//!
//! The polytope's corners are in the set, so its nearest side gives a lower bound. The set's reach
//! along any direction gives an upper one. As in GJK, rounding can keep the two apart but cannot
//! make either wrong. Sides have signed heights, so the first tetrahedron need not hold the origin.

use super::heap::MinHeap;
use super::{Vector, tangents};

/// The search ends after this many steps. A polytope takes a few dozen, and only a round set that is
/// equally deep on all sides takes them all.
const MOST_STEPS: u32 = 1024;

/// Bounds on the depth. They are negative if the origin is outside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Penetration {
    pub lower: f64,
    /// How far the set reaches along the unit vector `normal`.
    pub upper: f64,
    pub normal: Vector,
    pub steps: u32,
}

#[derive(Clone, Copy, Debug)]
struct EpaFace {
    corners: [u32; 3],
    /// The side over the edge from each corner to the next.
    beside: [u32; 3],
    normal: Vector,
}

/// The polytope that EPA grows. It is kept between searches to reuse its memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct ExpandingPolytope {
    corners: Vec<Vector>,
    sides: Vec<EpaFace>,
    /// The height of each side's plane over the origin. It is infinite once the side is removed.
    heights: Vec<f64>,
    /// The sides, the lowest first.
    order: MinHeap<u32>,
    /// The sides that border the removed ones, in order, each with the edge that it has on that border.
    horizon: Vec<(u32, usize)>,
}

impl ExpandingPolytope {
    /// `farthest` gives the set's farthest point along a direction. `known` are any of its points,
    /// and `guesses` are unit vectors that may be the way out.
    pub fn penetration(
        &mut self,
        farthest: impl Fn(&Vector) -> Vector,
        known: impl Iterator<Item = Vector>,
        guesses: impl Iterator<Item = Vector>,
        precision: f64,
    ) -> Penetration {
        let mut found = Penetration {
            lower: f64::NEG_INFINITY,
            upper: f64::INFINITY,
            normal: Vector::x(),
            steps: 0,
        };
        let reach = |normal: Vector, found: &mut Penetration| {
            let point = farthest(&normal);
            found.steps += 1;
            if point.dot(&normal) < found.upper {
                (found.upper, found.normal) = (point.dot(&normal), normal);
            }
            point
        };
        guesses.for_each(|guess| _ = reach(guess, &mut found));
        if self.start(known, |normal| reach(normal, &mut found), precision).is_none() {
            return Penetration { lower: found.upper.min(0.0), ..found };
        }
        while let Some((_, side, ())) = self.order.pop() {
            let (nearest, height) = (side as usize, self.heights[side as usize]);
            if height == f64::INFINITY {
                continue;
            }
            let point = reach(self.sides[nearest].normal, &mut found);
            found.lower = found.lower.max(height).min(found.upper);
            if found.upper - found.lower <= precision
                || found.upper < 0.0
                || found.steps >= MOST_STEPS
                || self.expand(nearest, point, precision / 4.0).is_none()
            {
                break;
            }
        }
        found
    }

    /// Makes the first tetrahedron. Returns None if the set is flat, and `reach` has then been called along
    /// its normal.
    fn start(
        &mut self,
        known: impl Iterator<Item = Vector>,
        mut reach: impl FnMut(Vector) -> Vector,
        precision: f64,
    ) -> Option<()> {
        self.corners.clear();
        for point in known {
            // A thin start would have rough normals.
            if self.corners.len() < 4 && self.offset_of(&point) > 1e-4 * point.norm() + precision {
                self.corners.push(point);
            }
        }
        while self.corners.len() < 4 {
            let (ways, count) = self.open_ways();
            let points = ways[..count].iter().flat_map(|&way| [way, -way]).map(&mut reach);
            let point = points.max_by(|p, q| self.offset_of(p).total_cmp(&self.offset_of(q)))?;
            (self.offset_of(&point) > precision).then(|| self.corners.push(point))?;
        }
        let [a, b, c, d] = [0, 1, 2, 3].map(|k| self.corners[k]);
        if (b - a).cross(&(c - a)).dot(&(d - a)) > 0.0 {
            self.corners.swap(0, 1);
        }
        self.sides.clear();
        self.heights.clear();
        self.order.clear();
        self.add_side([0, 1, 2], [1, 2, 3])?;
        self.add_side([1, 0, 3], [0, 3, 2])?;
        self.add_side([2, 1, 3], [0, 1, 3])?;
        self.add_side([0, 2, 3], [0, 2, 1])
    }

    /// Unit vectors that are square to the point, line or plane of the corners so far, and how many there
    /// are.
    fn open_ways(&self) -> ([Vector; 3], usize) {
        match self.corners[..] {
            [a, b] => {
                let [u, v] = tangents(&(b - a).normalize());
                ([u, v, v], 2)
            }
            [a, b, c] => ([(b - a).cross(&(c - a)).normalize(); 3], 1),
            _ => ([Vector::x(), Vector::y(), Vector::z()], 3),
        }
    }

    /// The distance from `point` to the point, line or plane of the corners so far.
    fn offset_of(&self, point: &Vector) -> f64 {
        match self.corners[..] {
            [] => f64::INFINITY,
            [a] => (point - a).norm(),
            [a, b] => (b - a).cross(&(point - a)).norm() / (b - a).norm(),
            [a, b, c, ..] => (b - a).cross(&(c - a)).normalize().dot(&(point - a)).abs(),
        }
    }

    #[inline]
    fn add_side(&mut self, corners: [u32; 3], beside: [u32; 3]) -> Option<()> {
        let [a, b, c] = corners.map(|corner| self.corners[corner as usize]);
        let normal = (b - a).cross(&(c - a)).try_normalize(0.0)?;
        let height = normal.dot(&a).min(normal.dot(&b)).min(normal.dot(&c));
        self.order.push(height, self.sides.len() as u32, ());
        self.sides.push(EpaFace { corners, beside, normal });
        self.heights.push(height);
        Some(())
    }

    /// Replaces the sides that `point` is over, `first` among them, by a cone. Returns None if rounding
    /// leaves those sides with no simple rim.
    fn expand(&mut self, first: usize, point: Vector, slack: f64) -> Option<()> {
        self.horizon.clear();
        self.heights[first] = f64::INFINITY;
        (0..3).for_each(|edge| self.remove_beyond(first, edge, &point, slack));
        let (apex, base, count) =
            (self.corners.len() as u32, self.sides.len() as u32, self.horizon.len() as u32);
        self.corners.push(point);
        for k in 0..count {
            let ends = |k: u32| {
                let (side, edge) = self.horizon[k as usize];
                let corners = self.sides[side as usize].corners;
                [corners[(edge + 1) % 3], corners[edge]]
            };
            let next = if k + 1 == count { 0 } else { k + 1 };
            let previous = if k == 0 { count - 1 } else { k - 1 };
            let ([from, to], (side, edge)) = (ends(k), self.horizon[k as usize]);
            (to == ends(next)[0]).then_some(())?;
            self.sides[side as usize].beside[edge] = base + k;
            self.add_side([from, to, apex], [side, base + next, base + previous])?;
        }
        (count >= 3).then_some(())
    }

    fn remove_beyond(&mut self, removed: usize, edge: usize, point: &Vector, slack: f64) {
        let EpaFace { corners, beside, .. } = &self.sides[removed];
        let (next, end) = (beside[edge] as usize, corners[(edge + 1) % 3]);
        if self.heights[next] == f64::INFINITY {
            return;
        }
        let side = &self.sides[next];
        let shared = usize::from(side.corners[1] == end) + 2 * usize::from(side.corners[2] == end);
        if side.normal.dot(&(point - self.corners[end as usize])) <= slack {
            self.horizon.push((next as u32, shared));
        } else {
            self.heights[next] = f64::INFINITY;
            self.remove_beyond(next, (shared + 1) % 3, point, slack);
            self.remove_beyond(next, (shared + 2) % 3, point, slack);
        }
    }
}
