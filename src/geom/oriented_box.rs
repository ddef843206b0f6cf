//! Fitting an oriented box around points.

use super::{Point, Triangle, Vector, tangents};

#[derive(Clone, Copy, Debug)]
pub(crate) struct OrientedBox {
    pub centre: Point,
    /// Right-handed unit vectors, the longest side first.
    pub axes: [Vector; 3],
    pub half: Vector,
}

impl OrientedBox {
    /// The box that lies flat on the triangle and along its longest edge.
    pub fn around_triangle(corners: &Triangle) -> Self {
        let [a, b, c] = corners;
        let edges = [b - a, c - b, a - c];
        let longest = edges.iter().max_by(|u, v| u.norm_squared().total_cmp(&v.norm_squared()));
        let along = longest.and_then(|edge| edge.try_normalize(0.0)).unwrap_or(Vector::x());
        Self::along(frame(&along, &edges[0].cross(&edges[1])), corners)
    }

    /// The smallest of the boxes along `frames`, then turned about its thinnest side to fit best.
    pub fn around(points: &[Point], frames: impl IntoIterator<Item = [Vector; 3]>) -> Self {
        let boxes = frames.into_iter().map(|axes| Self::along(axes, points));
        let smallest = boxes.reduce(Self::smaller);
        let mut best = smallest
            .unwrap_or_else(|| Self::along([Vector::x(), Vector::y(), Vector::z()], points));
        // These are the sines and cosines of 30, 15 and 7.5 degrees.
        for (sin, cos) in [
            (0.5, 0.866_025_403_784_438_6),
            (0.258_819_045_102_520_74, 0.965_925_826_289_068_3),
            (0.130_526_192_220_051_6, 0.991_444_861_373_810_4),
        ] {
            let [u, v, w] = best.axes;
            let turned = |sin: f64| Self::along([u * cos + v * sin, v * cos - u * sin, w], points);
            best = best.smaller(turned(sin)).smaller(turned(-sin));
        }
        best
    }

    pub fn along(axes: [Vector; 3], points: &[Point]) -> Self {
        let (mut low, mut high) = ([0.0f64; 3], [0.0f64; 3]);
        for offset in points[1..].iter().map(|p| p - points[0]) {
            for k in 0..3 {
                let x = axes[k].dot(&offset);
                low[k] = if x < low[k] { x } else { low[k] };
                high[k] = if x > high[k] { x } else { high[k] };
            }
        }
        let centre =
            points[0] + (0..3).map(|k| axes[k] * ((low[k] + high[k]) / 2.0)).sum::<Vector>();
        let mut order = [0, 1, 2];
        order.sort_unstable_by(|&i, &j| (high[j] - low[j]).total_cmp(&(high[i] - low[i])));
        let [u, v, _] = order.map(|k| axes[k]);
        Self {
            centre,
            axes: [u, v, u.cross(&v)],
            half: order.map(|k| (high[k] - low[k]) / 2.0).into(),
        }
    }

    /// Thickness counts most: a search spends its time where surfaces face each other.
    fn cost(&self) -> f64 {
        let [length, width, thickness] = self.half.into();
        length * width + 4.0 * thickness * (length + width)
    }

    fn smaller(self, other: Self) -> Self {
        if other.cost() < self.cost() { other } else { self }
    }

    /// The distance from `p` to the box, 0 inside it.
    #[inline]
    pub fn distance_to(&self, p: &Point) -> f64 {
        let offset = p - self.centre;
        Vector::from_fn(|k, _| (self.axes[k].dot(&offset).abs() - self.half[k]).max(0.0)).norm()
    }

    /// How many steps of `direction` take a ray to within `margin` of the box's sides.
    #[inline]
    pub fn ray_entry(&self, origin: &Point, direction: &Vector, margin: f64) -> Option<f64> {
        let (mut enters, mut leaves) = (0.0f64, f64::INFINITY);
        for (axis, half) in self.axes.iter().zip(self.half.iter().map(|half| half + margin)) {
            let (start, rate) = (axis.dot(&(origin - self.centre)), axis.dot(direction));
            let half = half.copysign(rate);
            // A ray along a side gives NaN, which `max` and `min` pass over.
            (enters, leaves) =
                (enters.max((-half - start) / rate), leaves.min((half - start) / rate));
        }
        (enters <= leaves && enters.is_finite()).then_some(enters)
    }
}

/// A right-handed frame whose first axis is the unit vector `along` and whose last is near `up`.
pub(crate) fn frame(along: &Vector, up: &Vector) -> [Vector; 3] {
    let side = up.try_normalize(0.0).and_then(|up| up.cross(along).try_normalize(1e-3));
    let side = side.unwrap_or_else(|| tangents(along)[0]);
    [*along, side, along.cross(&side)]
}
