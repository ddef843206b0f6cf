//! Convex sets that no hull may enter: the user's keep-outs, and a film over each large flat face.

use crate::geom::gjk::{Approach, approach};
use crate::geom::{Bounds, BoxTree, Plane, Point, SupportTable, Vector, farthest};

/// All points within a margin of the hull of some points.
pub(super) struct KeepOut {
    points: SupportTable,
    margin: f64,
    pub bounds: Bounds,
    /// For a film, the plane between it and its flat face. A film yields to a limit on the count.
    pub flat: Option<Plane>,
}

impl KeepOut {
    pub fn new(points: &[Point], margin: f64, flat: Option<Plane>) -> Self {
        let bounds = Bounds::around(points.iter().copied()).grown(margin);
        Self { points: SupportTable::new(points).0, margin, bounds, flat }
    }

    /// The plane that has this normal, and has all of the keep-out at least `gap` in front of it.
    pub fn plane_before(&self, normal: Vector, gap: f64) -> Plane {
        Plane { normal, through: self.nearest_corner(&normal) - normal * (self.margin + gap) }
    }

    /// Bounds the distance from a convex set, as [`approach`] does. The heading points to the keep-out.
    #[inline]
    pub fn approach(
        &self,
        heading: Vector,
        mut farthest: impl FnMut(&Vector) -> (Point, u32),
        are_enough: impl Fn(f64, f64) -> bool,
    ) -> Approach {
        let difference = |way: &Vector| {
            let (point, number) = farthest(way);
            (point - self.nearest_corner(way).coords, number)
        };
        let is_done = |lower, upper| are_enough(lower - self.margin, upper - self.margin);
        let found = approach(&Point::origin(), heading, difference, is_done);
        Approach { lower: found.lower - self.margin, upper: found.upper - self.margin, ..found }
    }

    /// A direction along which the hull of `points` is proven to be `gap` short of the keep-out. If
    /// there is none, the error has up to four of the points whose hull is too near.
    pub fn separation(&self, points: &[Point], gap: f64) -> Result<Vector, Vec<Point>> {
        let lead = |way: &Vector, highest: &Point| -self.plane_before(*way, 0.0).height(highest);
        // Where the two have large sides that face each other, the last heading is often not the best.
        let mut best = (f64::NEG_INFINITY, Vector::z());
        let corner = |way: &Vector| {
            let place = farthest(points, way);
            best = std::cmp::max_by(best, (lead(way, &points[place]), *way), |a, b| {
                a.0.total_cmp(&b.0)
            });
            (points[place], place as u32)
        };
        let guess = self.flat.map_or(Vector::z(), |plane| plane.normal);
        let found = self
            .approach(guess, corner, |lower, upper| upper < gap || lower >= gap.max(0.99 * upper));
        (best.0 >= gap)
            .then_some(best.1)
            .ok_or_else(|| found.numbers().map(|place| points[place as usize]).collect())
    }

    fn nearest_corner(&self, way: &Vector) -> Point {
        self.points.points()[self.points.farthest(&-way) as usize]
    }
}

pub(super) struct KeepOuts {
    pub all: Vec<KeepOut>,
    tree: BoxTree,
}

impl KeepOuts {
    pub fn new(all: Vec<KeepOut>) -> Self {
        Self { tree: BoxTree::new(all.iter().map(|it| it.bounds)), all }
    }

    /// The numbers of those whose boxes overlap `bounds`, ascending.
    pub fn numbers_in(&self, bounds: &Bounds) -> Vec<u32> {
        let mut numbers = Vec::new();
        self.tree.for_each(|other| other.overlaps(bounds), |number| numbers.push(number));
        numbers.sort_unstable();
        numbers
    }

    pub fn within(&self, bounds: &Bounds) -> impl Iterator<Item = &KeepOut> + Clone + use<'_> {
        self.numbers_in(bounds).into_iter().map(|number| &self.all[number as usize])
    }
}
