//! A leaf of a tree as a convex shape, and the planes that separate two of them.

use super::pair_motion::{Ball, Instant, time_to_fall};
use crate::geom::tolerance::CONTACT_ROUNDING;
use crate::geom::{Cylinder, Point, Triangle, Vector, polygon};
use crate::mesh::FaceId;

/// A triangle, which may be degenerate, or a cylinder. It is in A's frame.
#[derive(Clone, Copy, Debug)]
pub(super) enum Leaf {
    Triangle(Triangle),
    Cylinder { shape: Cylinder, centre: Point, axis: Vector },
}

impl Leaf {
    fn point(&self) -> Point {
        match *self {
            Self::Triangle([corner, ..]) => corner,
            Self::Cylinder { centre, .. } => centre,
        }
    }

    /// Balls whose hull holds the leaf, and reaches at most `slack` farther along the unit
    /// `direction`.
    fn balls(&self, direction: &Vector, slack: f64) -> [Ball; 3] {
        match *self {
            Self::Triangle(corners) => corners.map(Ball::point),
            Self::Cylinder { shape, centre, axis } => {
                // Each rim lies on a ball that touches it where it reaches farthest. Centred on the
                // axis, that ball does not move when the cylinder spins. It grows without limit
                // as the end comes to face along `direction`, unless it may stand out a little.
                let (cosine, sine) = (axis.dot(direction), axis.cross(direction).norm());
                let lean = sine.max(slack / shape.radius).clamp(f64::MIN_POSITIVE, 1.0);
                let upright = if lean == sine { cosine.abs() } else { (1.0 - lean * lean).sqrt() };
                let reach = shape.radius * (lean + sine / lean * sine * upright * upright)
                    / (1.0 + upright * cosine.abs());
                let offset = axis * -(shape.radius * upright / lean).copysign(cosine);
                let end = |side: f64| centre + axis * (side * shape.half_length);
                [-1.0, 1.0, 1.0].map(|side| Ball { centre: end(side), offset, reach })
            }
        }
    }

    /// How far the leaf reaches past `origin` along the unit vector `direction`.
    fn extent(&self, origin: &Point, direction: &Vector) -> f64 {
        let [a, b, c] = self.balls(direction, 0.0).map(|ball| ball.extent(origin, direction));
        a.max(b).max(c)
    }

    /// The directions of the straight lines on the leaf. Some may be zero.
    fn edges(&self) -> [Vector; 3] {
        match *self {
            Self::Triangle([a, b, c]) => [b - a, c - b, a - c],
            Self::Cylinder { axis, .. } => [axis, Vector::zeros(), Vector::zeros()],
        }
    }

    /// The normal of the leaf's flat side, of any length.
    fn normal(&self) -> Vector {
        match self {
            Self::Triangle(corners) => polygon::area_vector(corners),
            Self::Cylinder { axis, .. } => *axis,
        }
    }

    /// The edge whose nearer end is farthest along `direction`.
    fn leading_edge(&self, direction: &Vector) -> Vector {
        let Self::Triangle(corners) = self else { return self.edges()[0] };
        let lead = |(p, q): &(Point, Point)| direction.dot(&p.coords).min(direction.dot(&q.coords));
        let edges = polygon::sides(corners).filter(|(p, q)| p != q);
        edges.max_by(|u, v| lead(u).total_cmp(&lead(v))).map_or(Vector::zeros(), |(p, q)| q - p)
    }
}

/// A leaf of each model at one instant. Directions are unit vectors from A toward B.
pub(super) struct LeafPair<'a> {
    instant: &'a Instant<'a>,
    leaves: [Leaf; 2],
}

impl<'a> LeafPair<'a> {
    pub fn new(instant: &'a Instant<'a>, faces: [FaceId; 2]) -> Self {
        let pair = &instant.pair;
        let [a, b] = pair.face_corners(faces).map(Leaf::Triangle);
        let round = |centre: Vector, axis| {
            move |shape| Leaf::Cylinder { shape, centre: centre.into(), axis }
        };
        let leaves = [
            pair.a.shape.cylinder().map_or(a, round(Vector::zeros(), Vector::z())),
            pair.b
                .shape
                .cylinder()
                .map_or(b, round(pair.b_in_a.translation, pair.b_in_a.rotation * Vector::z())),
        ];
        Self { instant, leaves }
    }

    pub fn gap_along(&self, direction: &Vector) -> f64 {
        let ([a, b], origin) = (&self.leaves, self.leaves[0].point());
        -b.extent(&origin, &-direction) - a.extent(&origin, direction)
    }

    /// The direction with the widest gap, among `rough` and the directions that the leaves' own
    /// sides give. The line between two points that all but touch is mostly rounding, but the
    /// sides' directions are not.
    pub fn refined(&self, rough: Vector) -> Vector {
        let [edges_a, edges_b] = self.leaves.map(|leaf| leaf.edges());
        let across = edges_a.iter().flat_map(|u| edges_b.map(|v| u.cross(&v)));
        let squared_up = edges_a.iter().chain(&edges_b).map(|edge| edge.cross(&rough).cross(edge));
        let (mut best, mut widest) = (rough, self.gap_along(&rough));
        let of_edges = across.chain(squared_up).filter_map(|line| unit_toward(line, &rough));
        for way in self.flat_normals(rough).chain(of_edges) {
            let gap = self.gap_along(&way);
            if gap > widest {
                (best, widest) = (way, gap);
            }
        }
        best
    }

    /// How long the leaves surely stay over `level` apart, by planes across `direction`. It stops
    /// looking at `enough`.
    pub fn time_apart(&self, direction: &Vector, level: f64, enough: f64) -> f64 {
        let slack = (self.gap_along(direction) - level) / 2.0;
        let (mut time, mut planes) = (0.0f64, 0..3);
        while let Some(plane) = planes.next().filter(|_| slack > 0.0 && time < enough) {
            time = time.max(match plane {
                host @ (0 | 1) => self.time_by_fixed_plane(host, direction, level, slack),
                _ => self.time_by_rolling_plane(direction, level, slack),
            });
        }
        time
    }

    /// The normals of the leaves' flat sides, turned the same way as `rough`.
    pub fn flat_normals(&self, rough: Vector) -> impl Iterator<Item = Vector> {
        self.leaves.iter().filter_map(move |leaf| unit_toward(leaf.normal(), &rough))
    }

    /// The time apart that is proven by a plane that is fixed to the leaf `host`.
    fn time_by_fixed_plane(&self, host: usize, direction: &Vector, level: f64, slack: f64) -> f64 {
        let normal = if host == 0 { *direction } else { -direction };
        let (origin, balls) =
            (self.leaves[host].point(), self.leaves[1 - host].balls(&-normal, slack));
        let level = level + self.leaves[host].extent(&origin, &normal);
        self.instant.velocities[host].time_in_front(&normal, (&origin, level), balls)
    }

    /// The time apart that is proven by a plane that turns so as to stay along an edge of each
    /// leaf. Where two edges cross, a plane that is fixed to either soon meets an end of the other.
    fn time_by_rolling_plane(&self, direction: &Vector, level: f64, slack: f64) -> f64 {
        let ([a, b], [of_b, of_a]) = (&self.leaves, &self.instant.velocities);
        let (edge_a, edge_b) = (a.leading_edge(direction), b.leading_edge(&-direction));
        let relative = of_b.relative_spin();
        // This is how fast the normal changes, as A sees it and then as the world does.
        let veer = direction.cross(&edge_a) * direction.dot(&relative.cross(&edge_b))
            / direction.dot(&edge_b.cross(&edge_a));
        let turning = (veer + of_a.spin.cross(direction)).norm();
        if !turning.is_finite() {
            return 0.0;
        }
        let longest = (turning + of_a.spin.norm() + of_b.spin.norm()).recip().min(1.0);
        let time_of = |on_a: Ball, on_b: Ball| {
            let (arm_a, arm_b) = (on_a.arm(&of_a.pivot), on_b.arm(&of_b.pivot));
            let link = on_b.centre - on_a.centre + on_b.offset - on_a.offset;
            let velocity = of_b.velocity_at(&(on_b.centre + on_b.offset));
            let acceleration = of_a.spin.norm() * of_a.spin.cross(&arm_a).norm()
                + of_b.spin.norm() * of_b.spin.cross(&arm_b).norm();
            let speed = (velocity + of_a.spin.cross(&link)).norm() + acceleration * longest;
            let length = link.norm() + speed * longest;
            let doubt = CONTACT_ROUNDING * (arm_a.norm() + arm_b.norm()) / longest;
            time_to_fall(
                -on_b.extent(&on_a.centre, &-direction) - on_a.reach - level,
                veer.dot(&link) + direction.dot(&velocity) - doubt,
                turning * (turning * length + 2.0 * speed) + acceleration,
            )
        };
        let (balls_a, balls_b) = (a.balls(direction, slack), b.balls(&-direction, slack));
        let times = balls_a.into_iter().flat_map(|on_a| balls_b.map(|on_b| time_of(on_a, on_b)));
        times.fold(longest, f64::min)
    }
}

/// The unit vector along `line` that does not oppose `rough`. The result is None if the line's
/// square could underflow.
fn unit_toward(line: Vector, rough: &Vector) -> Option<Vector> {
    (line * line.dot(rough).signum()).try_normalize(1e-140)
}
