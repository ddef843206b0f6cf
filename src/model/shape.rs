//! The kinds of shape that a model may have, and what queries ask about them.

use crate::geom::Cylinder;

/// What a model's mesh stands for. The mesh of a sphere, a capsule or a cylinder is its axis, as one
/// degenerate face, so that every shape is searched as faces are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Mesh,
    /// A box, whose mesh is exact. It may be as thin as a segment or a point.
    Box,
    Sphere {
        radius: f64,
    },
    Capsule {
        radius: f64,
        length: f64,
    },
    Cylinder(Cylinder),
    /// A ball about each vertex. Each face of the mesh is one vertex.
    Points {
        radius: f64,
    },
}

impl Shape {
    /// Whether the shape was given by its sizes, and so is exact, convex and always solid.
    #[inline]
    pub fn is_primitive(&self) -> bool {
        !matches!(self, Self::Mesh | Self::Points { .. })
    }

    #[inline]
    pub fn is_cloud(&self) -> bool {
        matches!(self, Self::Points { .. })
    }

    /// The radius of a sphere, a capsule or a cloud's balls. The shape is every point within that distance of its mesh.
    /// It is 0 for other shapes.
    #[inline]
    pub fn margin(&self) -> f64 {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } | Self::Points { radius } => {
                radius
            }
            Self::Mesh | Self::Box | Self::Cylinder(_) => 0.0,
        }
    }

    /// Whether the shape has a radius that makes it more than its mesh.
    #[inline]
    pub fn has_margin(&self) -> bool {
        self.margin() > 0.0
    }

    /// The cylinder that is measured in place of the mesh's one face.
    #[inline]
    pub fn cylinder(&self) -> Option<Cylinder> {
        if let Self::Cylinder(cylinder) = *self { Some(cylinder) } else { None }
    }

    /// Whether the surface is curved, and so is not the mesh's own faces.
    #[inline]
    pub fn is_round(&self) -> bool {
        self.has_margin() || matches!(self, Self::Cylinder(_))
    }
}
