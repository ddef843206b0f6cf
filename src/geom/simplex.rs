//! Up to four differences between points of two shapes, and their blend nearest to the origin.
//!
//! Regions are told by signed areas and volumes (Montanari, Petrinic and Barbieri, 2017), which
//! holds for flat simplices too.

use super::{Point, Vector};

/// A point of each shape, in A's frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SupportPair {
    pub on_a: Point,
    /// The vector from `on_a` to B's point.
    pub link: Vector,
    /// The numbers of the two points, unless a shape is curved.
    pub numbers: Option<[u32; 2]>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Simplex {
    corners: [SupportPair; 4],
    count: usize,
}

/// The point of some corners' hull that is nearest to the origin.
#[derive(Clone, Copy)]
struct NearestToOrigin {
    point: Vector,
    length_sq: f64,
    /// A bit for each corner that has a weight in the point.
    needs: u8,
}

impl NearestToOrigin {
    const NONE: Self = Self { point: Vector::new(0.0, 0.0, 0.0), length_sq: f64::MAX, needs: 1 };

    #[inline(always)]
    fn new(point: Vector, needs: u8) -> Self {
        Self { point, length_sq: point.norm_squared(), needs }
    }

    #[inline(always)]
    fn or_nearer(self, other: Self) -> Self {
        if other.length_sq < self.length_sq { other } else { self }
    }
}

impl Simplex {
    #[inline]
    pub fn corners(&self) -> &[SupportPair] {
        &self.corners[..self.count]
    }

    /// Adds a corner to a simplex that has fewer than four.
    #[inline]
    pub fn push(&mut self, corner: SupportPair) {
        self.corners[self.count] = corner;
        self.count += 1;
    }

    /// Finds the nearest blend, and drops the corners that it does not need. All four stay only if
    /// they enclose the origin.
    #[inline(always)]
    pub fn reduce(&mut self) -> Vector {
        let nearest = match self.count {
            1 => return self.corners[0].link,
            2 => self.on_edge(0, 1),
            3 => self.on_triangle(0, 1, 2),
            _ => self.in_tetrahedron(),
        };
        self.count = nearest.needs.count_ones() as usize;
        // Corners from the end fill the places of those dropped.
        let mut holes = !nearest.needs & ((1 << self.count) - 1);
        let mut late = nearest.needs >> self.count << self.count;
        while holes != 0 {
            self.corners[holes.trailing_zeros() as usize & 3] =
                self.corners[late.trailing_zeros() as usize & 3];
            (holes, late) = (holes & (holes - 1), late & (late - 1));
        }
        nearest.point
    }

    #[inline(always)]
    fn on_edge(&self, i: usize, j: usize) -> NearestToOrigin {
        let (a, b) = (self.corners[i].link, self.corners[j].link);
        let along = b - a;
        if b.dot(&along) <= 0.0 {
            NearestToOrigin::new(b, 1 << j)
        } else if a.dot(&along) >= 0.0 {
            NearestToOrigin::new(a, 1 << i)
        } else {
            // Unlike a blend of the ends, this is square to the edge however short it comes out.
            let point = along.cross(&a.cross(&along)) * along.norm_squared().recip();
            NearestToOrigin::new(point, 1 << i | 1 << j)
        }
    }

    /// The triangle's normal, and each corner's weight in the origin's projection, unscaled.
    #[inline(always)]
    fn areas(&self, i: usize, j: usize, k: usize) -> (Vector, [f64; 3]) {
        let (a, b, c) = (self.corners[i].link, self.corners[j].link, self.corners[k].link);
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let normal = ca.cross(&ab);
        (normal, [normal.dot(&b.cross(&bc)), normal.dot(&c.cross(&ca)), normal.dot(&a.cross(&ab))])
    }

    #[inline]
    fn on_triangle(&self, i: usize, j: usize, k: usize) -> NearestToOrigin {
        let (normal, [u, v, w]) = self.areas(i, j, k);
        if (u > 0.0) & (v > 0.0) & (w > 0.0) {
            let height = normal.dot(&self.corners[i].link) / normal.norm_squared();
            return NearestToOrigin::new(normal * height, 1 << i | 1 << j | 1 << k);
        }
        let mut nearest = NearestToOrigin::NONE;
        for (weight, from, to) in [(u, j, k), (v, i, k), (w, i, j)] {
            if weight <= 0.0 {
                nearest = nearest.or_nearer(self.on_edge(from, to));
            }
        }
        nearest
    }

    /// Each corner's weight in the origin, unscaled. They are all 0 if the four are flat.
    #[inline(always)]
    fn volumes(&self) -> [f64; 4] {
        let [a, b, c, d] = &self.corners;
        let (da, db, dc) = (a.link - d.link, b.link - d.link, c.link - d.link);
        let (across_a, across_b, across_c) = (db.cross(&dc), dc.cross(&da), da.cross(&db));
        let whole = da.dot(&across_a);
        let last = a.link.dot(&(b.link - a.link).cross(&(c.link - a.link)));
        let part = |across: Vector| -d.link.dot(&across) * whole;
        [part(across_a), part(across_b), part(across_c), last * whole]
    }

    #[inline(always)]
    fn in_tetrahedron(&self) -> NearestToOrigin {
        let volumes = self.volumes();
        if volumes.iter().all(|&volume| volume > 0.0) {
            return NearestToOrigin::new(Vector::zeros(), 0b1111);
        }
        let mut nearest = NearestToOrigin::NONE;
        for (volume, [i, j, k]) in volumes.into_iter().zip(SIDES) {
            if volume <= 0.0 {
                nearest = nearest.or_nearer(self.on_triangle(i, j, k));
            }
        }
        nearest
    }

    /// The points of A and B that the nearest blend joins. The simplex must have been reduced.
    #[inline]
    pub fn points(&self) -> [Point; 2] {
        let [first, second, ..] = &self.corners;
        let weights = match self.count {
            1 => [1.0, 0.0, 0.0, 0.0],
            2 => {
                let along = second.link - first.link;
                [second.link.dot(&along), -first.link.dot(&along), 0.0, 0.0]
            }
            3 => {
                let [u, v, w] = self.areas(0, 1, 2).1;
                [u, v, w, 0.0]
            }
            _ => self.volumes(),
        };
        // Any blend is a point of each shape, but a negative weight would leave them.
        let weights = weights.map(|weight| weight.max(0.0));
        let unit = (weights.iter().sum::<f64>() + f64::MIN_POSITIVE).recip();
        let (mut on_a, mut link) = (first.on_a, first.link);
        for (corner, weight) in self.corners().iter().zip(weights).skip(1) {
            on_a += (corner.on_a - first.on_a) * (weight * unit);
            link += (corner.link - first.link) * (weight * unit);
        }
        [on_a, on_a + link]
    }

    /// A lower bound on how deep the origin is inside four corners that enclose it. The bound is negative
    /// if they are too flat to tell.
    pub fn depth(&self) -> f64 {
        let links = self.corners.map(|corner| corner.link);
        let size = links.iter().map(|link| link.amax()).fold(0.0, f64::max);
        let noise = 64.0 * f64::EPSILON * size.powi(3);
        let depth_below = |(far, [i, j, k]): (usize, [usize; 3])| {
            let normal = (links[j] - links[i]).cross(&(links[k] - links[i]));
            let inward = normal * normal.dot(&(links[far] - links[i])).signum();
            (-inward.dot(&links[i]) - noise) / (normal.norm() + f64::MIN_POSITIVE)
        };
        SIDES.into_iter().enumerate().map(depth_below).fold(f64::INFINITY, f64::min)
    }
}

/// The side of a tetrahedron that is opposite each corner.
const SIDES: [[usize; 3]; 4] = [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]];
