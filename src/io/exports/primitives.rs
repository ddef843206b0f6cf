//! Primitives and poses, in the words of MJCF and of URDF.

use super::simulators::spaced;
use crate::cover::{Primitive, PrimitiveShape};
use crate::geom::{Point, Pose, Vector};
use crate::io::xml::writer::{Xml, xml};

impl Primitive {
    /// Gives a `geom` the primitive's type, its half sizes, and its pose about `origin`.
    pub(super) fn as_geom(&self, geom: Xml, origin: &Point) -> Xml {
        let (kind, size) = match self.shape {
            PrimitiveShape::Box { size } => ("box", spaced(size.map(|side| side / 2.0))),
            PrimitiveShape::Cylinder { radius, length } => {
                ("cylinder", spaced([radius, length / 2.0]))
            }
            PrimitiveShape::Capsule { radius, length } => {
                ("capsule", spaced([radius, length / 2.0]))
            }
            PrimitiveShape::Sphere { radius } => ("sphere", spaced([radius])),
        };
        let (position, turn) = (self.pose.translation.vector - origin.coords, self.pose.rotation);
        let geom = geom.with("type", &kind).with("size", &size).with("pos", &spaced(&position));
        geom.with("quat", &spaced([turn.w, turn.i, turn.j, turn.k]))
    }

    /// The `<origin>` and the `<geometry>` of each URDF shape that makes up the primitive, once that is
    /// moved by `frame`. URDF has no capsule, so one is a cylinder and two spheres.
    pub(crate) fn urdf_shapes(&self, frame: &Pose) -> Vec<[Xml; 2]> {
        let cylinder =
            |radius: f64, length: f64| (0.0, xml! { cylinder, radius: radius, length: length });
        let sphere = |radius: f64, along: f64| (along, xml! { sphere, radius: radius });
        let shapes = match self.shape {
            PrimitiveShape::Box { size } => vec![(0.0, xml! { box, size: spaced(size) })],
            PrimitiveShape::Cylinder { radius, length } => vec![cylinder(radius, length)],
            PrimitiveShape::Capsule { radius, length } => {
                vec![
                    cylinder(radius, length),
                    sphere(radius, -length / 2.0),
                    sphere(radius, length / 2.0),
                ]
            }
            PrimitiveShape::Sphere { radius } => vec![sphere(radius, 0.0)],
        };
        let placed = |(along, shape)| {
            [
                urdf_origin(&(frame * self.pose * Pose::translation(0.0, 0.0, along))),
                xml! { geometry }.holding([shape]),
            ]
        };
        shapes.into_iter().map(placed).collect()
    }
}

/// The yaw is undone before the other angles are read, which keeps them right where the pitch is a
/// quarter turn and the yaw is only rounding.
fn urdf_origin(pose: &Pose) -> Xml {
    let x = pose.rotation * Vector::x();
    let yaw = x.y.atan2(x.x);
    let rest = (Pose::rotation(Vector::z() * -yaw) * pose).rotation;
    let (x, y, z) = (rest * Vector::x(), rest * Vector::y(), rest * Vector::z());
    let angles = [(-z.y).atan2(y.y), (-x.z).atan2(x.x), yaw];
    xml! { origin, xyz: spaced(&pose.translation.vector), rpy: spaced(angles) }
}
