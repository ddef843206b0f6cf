//! Triangles in frames of their own, where a distance or a hit takes a few products and no branch.
//!
//! A triangle's longest edge lies along x from the origin, and its third corner is above that in y. Every direction is
//! of unit length, so each result is good to a few roundings of the coordinates, even for a sliver or a point.

use crate::geom::{Triangle, Vector, tangents};

/// Some triangles, with a lane for each, which the compiler turns into SIMD.
#[derive(Clone, Debug)]
pub(super) struct FlatTriangles<const N: usize> {
    /// Each of the frame's axes, and then the origin's place along it.
    axes: [[[f64; N]; 4]; 3],
    base: [f64; N],
    /// For the edge that rises from each end of the base: the cosine and the sine of its angle, and its length.
    sides: [[[f64; N]; 3]; 2],
}

/// Where a ray meets a triangle's plane.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub distance: f64,
    /// How far that is within the triangle. It is negative outside.
    pub depth: f64,
    /// Both may be off by this much.
    pub doubt: f64,
    /// The height of the ray's origin above the plane, and how fast that rises.
    pub height: f64,
    pub slope: f64,
}

/// `f64::min` treats NaN with care, which keeps it from being one instruction.
#[inline(always)]
pub(super) fn least<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greatest<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

impl<const N: usize> FlatTriangles<N> {
    /// Lanes past the last of the triangles repeat it.
    #[inline(always)]
    pub fn new(triangles: impl IntoIterator<Item = Triangle>) -> Self {
        let (mut flat, mut triangles) = (
            Self { axes: [[[0.0; N]; 4]; 3], base: [0.0; N], sides: [[[0.0; N]; 3]; 2] },
            triangles.into_iter(),
        );
        let mut corners = Triangle::default();
        for lane in 0..N {
            corners = triangles.next().unwrap_or(corners);
            flat.set(lane, &corners);
        }
        flat
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, &[a, b, c]: &Triangle) {
        let [ab, bc, ca] = [(b - a).norm_squared(), (c - b).norm_squared(), (a - c).norm_squared()];
        let [origin, end, apex] = if ab >= bc && ab >= ca {
            [a, b, c]
        } else if bc >= ca {
            [b, c, a]
        } else {
            [c, a, b]
        };
        let (base, rising) = ((end - origin).norm(), apex - origin);
        let x = if base > 0.0 { (end - origin) * base.recip() } else { Vector::x() };
        // A sliver's height is mostly rounding after one projection, so it is projected twice.
        let (along, up) = (rising.dot(&x), rising - x * rising.dot(&x));
        let up = up - x * up.dot(&x);
        let height = up.norm();
        let y = if height > f64::EPSILON * base { up * height.recip() } else { tangents(&x)[0] };
        for (row, axis) in self.axes.iter_mut().zip([x, y, x.cross(&y)]) {
            [row[0][lane], row[1][lane], row[2][lane], row[3][lane]] =
                [axis.x, axis.y, axis.z, axis.dot(&origin.coords)];
        }
        self.base[lane] = base;
        for (row, run) in self.sides.iter_mut().zip([along, base - along]) {
            let length = (run * run + height * height).sqrt();
            [row[0][lane], row[1][lane], row[2][lane]] = if length > 0.0 {
                [run * length.recip(), height * length.recip(), length]
            } else {
                [1.0, 0.0, 0.0]
            };
        }
    }

    #[inline(always)]
    fn along(&self, lane: usize, axis: usize, [x, y, z]: [f64; 3]) -> f64 {
        self.axes[axis][0][lane] * x + self.axes[axis][1][lane] * y + self.axes[axis][2][lane] * z
    }

    #[inline(always)]
    fn local(&self, lane: usize, p: [f64; 3]) -> [f64; 3] {
        [
            self.along(lane, 0, p) - self.axes[0][3][lane],
            self.along(lane, 1, p) - self.axes[1][3][lane],
            self.along(lane, 2, p) - self.axes[2][3][lane],
        ]
    }

    /// For each edge, how far a place in the plane is inside its line, and how far past its nearer end, with a sign.
    #[inline(always)]
    fn by_edges(&self, lane: usize, x: f64, y: f64) -> [[f64; 2]; 3] {
        #[inline(always)]
        fn by_edge([cosine, sine, length]: [f64; 3], x: f64, y: f64) -> [f64; 2] {
            let along = x * cosine + y * sine;
            [x * sine - y * cosine, along - least(greatest(along, 0.0), length)]
        }
        let ([left, right], base) = (&self.sides, self.base[lane]);
        [
            [y, x - least(greatest(x, 0.0), base)],
            by_edge([left[0][lane], left[1][lane], left[2][lane]], x, y),
            by_edge([right[0][lane], right[1][lane], right[2][lane]], base - x, y),
        ]
    }

    #[inline(always)]
    pub fn distance_sq(&self, lane: usize, p: [f64; 3]) -> f64 {
        let [x, y, height] = self.local(lane, p);
        let [[a, past_a], [b, past_b], [c, past_c]] = self.by_edges(lane, x, y);
        let to_rim =
            least(least(a * a + past_a * past_a, b * b + past_b * past_b), c * c + past_c * past_c);
        height * height + if least(least(a, b), c) > 0.0 { 0.0 } else { to_rim }
    }

    /// The vector to `p` from the nearest point of a triangle.
    #[inline(always)]
    pub fn offset(&self, lane: usize, p: [f64; 3]) -> Vector {
        let [x, y, height] = self.local(lane, p);
        let ([[a, past_a], [b, past_b], [c, past_c]], [left, right]) =
            (self.by_edges(lane, x, y), &self.sides);
        let nearer = |p: [f64; 2], q: [f64; 2]| {
            if p[0] * p[0] + p[1] * p[1] < q[0] * q[0] + q[1] * q[1] { p } else { q }
        };
        let by_left = [
            b * left[1][lane] + past_b * left[0][lane],
            past_b * left[1][lane] - b * left[0][lane],
        ];
        let by_right = [
            -c * right[1][lane] - past_c * right[0][lane],
            past_c * right[1][lane] - c * right[0][lane],
        ];
        let [x, y] = if least(least(a, b), c) > 0.0 {
            [0.0; 2]
        } else {
            nearer(nearer([past_a, a], by_left), by_right)
        };
        Vector::from_fn(|k, _| {
            self.axes[0][k][lane] * x + self.axes[1][k][lane] * y + self.axes[2][k][lane] * height
        })
    }

    /// `rounding` is that of a coordinate. For a ray that is parallel to the plane, the results are infinite or NaN.
    #[inline(always)]
    pub fn crossing(
        &self,
        lane: usize,
        origin: [f64; 3],
        direction: [f64; 3],
        rounding: f64,
    ) -> Crossing {
        let ([x, y, height], slope) = (self.local(lane, origin), self.along(lane, 2, direction));
        let (distance, doubt) = (-height * slope.recip(), rounding * slope.recip().abs());
        let (x, y) = (
            x + distance * self.along(lane, 0, direction),
            y + distance * self.along(lane, 1, direction),
        );
        let [[a, _], [b, _], [c, _]] = self.by_edges(lane, x, y);
        Crossing { distance, depth: least(least(a, b), c), doubt, height, slope }
    }
}
