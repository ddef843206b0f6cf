//! Boxes, cylinders, capsules and spheres that hold some points.

use std::f64::consts::{PI, TAU};

use nalgebra::{Rotation3, UnitQuaternion};

use super::wrap::principal_box;
use crate::geom::polygon::{outline, sides};
use crate::geom::{
    ConvexSolid, Cylinder, OrientedBox, Plane, Point, Pose, Vector, frame, span, tangents, triangle,
};

/// A box is tried flat on this many of a hull's largest facets, and along as many edges of its shadow.
const TRIED_SIDES: usize = 8;
/// The polyhedron around a round primitive has from the first of these numbers of sides to the second.
const SIDES: [f64; 2] = [12.0, 96.0];

/// A shape that a simulator has natively, which stands for a hull.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Primitive {
    /// The shape, which is centred on its own origin.
    pub shape: PrimitiveShape,
    /// Its place in the mesh's frame.
    #[serde(with = "crate::geom::stored")]
    pub pose: Pose,
}

/// The kind and the sizes of a [`Primitive`]. They are those of the [`Model`](crate::Model) of that name.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[expect(missing_docs, reason = "the fields' names say all that there is")]
#[non_exhaustive]
pub enum PrimitiveShape {
    /// A box, with its full lengths of side.
    Box { size: [f64; 3] },
    /// A cylinder along z.
    Cylinder { radius: f64, length: f64 },
    /// All points within the radius of a segment of that length along z.
    Capsule { radius: f64, length: f64 },
    /// A ball.
    Sphere { radius: f64 },
}

impl PrimitiveShape {
    /// The name of its kind and its sizes, in the order that `box:X,Y,Z` and the like have them.
    pub fn kind_and_sizes(self) -> (&'static str, Vec<f64>) {
        match self {
            Self::Box { size } => ("box", size.into()),
            Self::Cylinder { radius, length } => ("cylinder", vec![radius, length]),
            Self::Capsule { radius, length } => ("capsule", vec![radius, length]),
            Self::Sphere { radius } => ("sphere", vec![radius]),
        }
    }

    fn volume(self) -> f64 {
        match self {
            Self::Box { size } => size.iter().product(),
            Self::Cylinder { radius, length } => PI * radius * radius * length,
            Self::Capsule { radius, length } => {
                PI * radius * radius * (length + radius * 4.0 / 3.0)
            }
            Self::Sphere { radius } => Self::Capsule { radius, length: 0.0 }.volume(),
        }
    }

    pub(super) fn scaled(self, by: f64) -> Self {
        match self {
            Self::Box { size } => Self::Box { size: size.map(|side| side * by) },
            Self::Cylinder { radius, length } => {
                Self::Cylinder { radius: radius * by, length: length * by }
            }
            Self::Capsule { radius, length } => {
                Self::Capsule { radius: radius * by, length: length * by }
            }
            Self::Sphere { radius } => Self::Sphere { radius: radius * by },
        }
    }
}

impl Primitive {
    /// Primitives that hold `points` with `padding` to spare, the smallest first. None is thinner than
    /// `thinnest`.
    pub(super) fn around(points: &[Point], padding: f64, thinnest: f64) -> Vec<Self> {
        let padded = |half: f64| (half + padding).max(thinnest / 2.0);
        let tight = smallest_box(points);
        let size = tight.half.map(|half| 2.0 * padded(half)).into();
        let mut all = vec![Self::new(PrimitiveShape::Box { size }, tight.centre, tight.axes)];
        let mean =
            Point::from(points.iter().map(|p| p.coords).sum::<Vector>() / points.len() as f64);
        let axes = tight.axes.into_iter().chain(principal_box(points).axes);
        for (axis, middle) in axes.flat_map(|axis| [(axis, tight.centre), (axis, mean)]) {
            let along = |p: &Point| axis.dot(&(p - middle));
            let across = |p: &Point| axis.cross(&(p - middle)).norm() + padding;
            let radius = span(points.iter().map(across)).1.max(thinnest / 2.0);
            let between = |shape: &dyn Fn(f64) -> PrimitiveShape, (low, high): (f64, f64)| {
                let [u, v] = tangents(&axis);
                Self::new(
                    shape(2.0 * padded((high - low) / 2.0)),
                    middle + axis * (low + high) / 2.0,
                    [u, v, axis],
                )
            };
            all.push(between(
                &|length| PrimitiveShape::Cylinder { radius, length },
                span(points.iter().map(along)),
            ));
            // A point is held if the segment comes this near to its foot on the axis.
            let reach = |p: &Point| (radius * radius - across(p).powi(2)).sqrt();
            let low = span(points.iter().map(|p| along(p) + reach(p))).0;
            let high = span(points.iter().map(|p| along(p) - reach(p))).1;
            let is_long = high - low > 0.1 * radius;
            all.extend(is_long.then(|| {
                between(&|length| PrimitiveShape::Capsule { radius, length }, (low, high))
            }));
            let radius = padded(span(points.iter().map(|p| (p - middle).norm())).1);
            all.push(Self { shape: PrimitiveShape::Sphere { radius }, pose: middle.into() });
        }
        all.sort_by(|a, b| a.shape.volume().total_cmp(&b.shape.volume()));
        let mut kinds = std::collections::HashSet::new();
        all.retain(|it| kinds.insert(std::mem::discriminant(&it.shape)));
        all
    }

    /// Moves it by a pose. A sphere is not turned, as some programs read only its centre.
    pub(crate) fn moved(self, pose: &Pose) -> Self {
        let pose = pose * self.pose;
        let is_sphere = matches!(self.shape, PrimitiveShape::Sphere { .. });
        Self { pose: if is_sphere { pose.translation.into() } else { pose }, ..self }
    }

    fn new(shape: PrimitiveShape, centre: Point, axes: [Vector; 3]) -> Self {
        let rotation =
            UnitQuaternion::from_rotation_matrix(&Rotation3::from_basis_unchecked(&axes));
        Self { shape, pose: Pose::from_parts(centre.into(), rotation) }
    }

    /// The corners of a polyhedron that holds the primitive, and stands out from it by about `tolerance`.
    pub(super) fn corners(&self, tolerance: f64) -> Vec<Point> {
        let sides = |radius: f64| {
            (PI * (radius / tolerance).sqrt()).clamp(SIDES[0], SIDES[1]) as usize / 4 * 4
        };
        let domed = |radius: f64, length: f64| {
            let (count, step) = (sides(radius), TAU / sides(radius) as f64);
            // The rings of a dome and its meridians each cut a corner off the ball.
            let wider = radius / (step / 2.0).cos();
            let ring = |level: usize| {
                let (sine, cosine) = (step * level as f64).sin_cos();
                Cylinder { radius: wider * cosine, half_length: length / 2.0 + wider * sine }
                    .prism(count)
            };
            let poles = [-1.0, 1.0].map(|end| Point::new(0.0, 0.0, end * (length / 2.0 + wider)));
            (0..count / 4).flat_map(ring).chain(poles).collect()
        };
        let own: Vec<Point> = match self.shape {
            PrimitiveShape::Box { size } => {
                let corner = |k: usize| {
                    Vector::from_fn(|axis, _| size[axis] * ((k >> axis & 1) as f64 - 0.5))
                };
                (0..8).map(|k| corner(k).into()).collect()
            }
            PrimitiveShape::Cylinder { radius, length } => {
                Cylinder { radius, half_length: length / 2.0 }.prism(sides(radius))
            }
            PrimitiveShape::Capsule { radius, length } => domed(radius, length),
            PrimitiveShape::Sphere { radius } => domed(radius, 0.0),
        };
        own.iter().map(|p| self.pose * p).collect()
    }
}

/// About the smallest box around `points`. That one mostly lies flat on a facet of their hull.
fn smallest_box(points: &[Point]) -> OrientedBox {
    let mut facets = Vec::from_iter(ConvexSolid::around(points).faces());
    facets.sort_by(|a, b| triangle::area(b).total_cmp(&triangle::area(a)));
    let normals =
        facets.iter().take(TRIED_SIDES).filter_map(|[a, b, c]| Some(Plane::of(a, b, c)?.normal));
    let boxes_on = |normal: Vector| {
        let [u, v] = tangents(&normal);
        let shadow = outline(points, |p| [u.dot(&p.coords), v.dot(&p.coords)]);
        let mut edges = Vec::from_iter(sides(&shadow).map(|(from, to)| (to - from).cross(&normal)));
        edges.sort_by(|a, b| b.norm_squared().total_cmp(&a.norm_squared()));
        let edges = edges.into_iter().take(TRIED_SIDES).filter_map(|edge| edge.try_normalize(0.0));
        edges.map(move |edge| OrientedBox::along(frame(&edge, &normal), points))
    };
    // A flat box has no volume, so its area counts too.
    let size = |it: &OrientedBox| it.half.add_scalar(1e-6).product();
    normals
        .flat_map(boxes_on)
        .fold(principal_box(points), |a, b| if size(&b) < size(&a) { b } else { a })
}
