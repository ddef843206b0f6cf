//! A sphere, and a cover of them.

use crate::cover::primitive::{Primitive, PrimitiveShape};
use crate::geom::{Point, Pose};

/// A solid ball.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields' names say all that there is")]
pub struct Sphere {
    pub centre: Point,
    pub radius: f64,
}

/// Spheres that cover a solid and every one of its triangles.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SphereCover {
    /// The spheres, largest first.
    pub spheres: Vec<Sphere>,
    /// Proven: no point of a sphere is farther than this from the solid.
    pub error: f64,
    /// The error as a share of the mesh's diagonal.
    pub error_share: f64,
}

impl Sphere {
    /// The signed distance of a point from the surface.
    pub(super) fn height(&self, p: &Point) -> f64 {
        (p - self.centre).norm() - self.radius
    }

    pub(crate) fn moved(self, pose: &Pose) -> Self {
        Self { centre: pose * self.centre, ..self }
    }

    pub(crate) fn primitive(self) -> Primitive {
        Primitive {
            shape: PrimitiveShape::Sphere { radius: self.radius },
            pose: self.centre.into(),
        }
    }
}
