//! Primitives as meshes, so that they can be operands.

use std::f64::consts::FRAC_PI_2;

use super::Model;
use crate::geom::{Cylinder, Vector};
use crate::mesh::{Mesh, MeshError, Soup};
use crate::shapes;

/// The sides around a round primitive where none are asked for: see [`Model::faceted`].
pub const DEFAULT_SEGMENTS: u16 = 64;
/// This many segments make a million triangles.
const MOST_SEGMENTS: usize = 1024;

impl Model {
    /// Whether the model is a sphere, a capsule, a cylinder or a box, and not a mesh.
    pub fn is_primitive(&self) -> bool {
        self.shape.is_primitive()
    }

    /// The model's surface as a mesh. A round primitive gets `segments` sides around z, and half as
    /// many from pole to pole if it is domed. The count is rounded up to a multiple of 4, from 4 to
    /// 1,024, so that the primitive keeps its size along each axis. Every vertex is on the true
    /// surface. A cloud gets an octahedron for each of its balls.
    ///
    /// ```
    /// let ball = hullwright::Model::sphere(1.0)?.faceted(64)?;
    /// assert!((ball.volume() / 4.18879 - 0.996).abs() < 1e-4);
    /// # Ok::<(), hullwright::MeshError>(())
    /// ```
    pub fn faceted(&self, segments: usize) -> Result<Mesh, MeshError> {
        let (steps, top) =
            (segments.clamp(1, MOST_SEGMENTS).div_ceil(4), self.mesh().bounds().max.z);
        if let Some(Cylinder { radius, .. }) = self.shape.cylinder() {
            let profile = [[0.0, -top], [radius, -top], [radius, top], [0.0, top]];
            return shapes::lathe(&profile, 4 * steps).into_mesh();
        } else if !self.shape.has_margin() {
            return Ok(self.mesh().clone());
        } else if self.shape.is_cloud() {
            let mut soup = Soup::default();
            for (p, octant) in
                self.mesh().positions().iter().flat_map(|p| (0..8u8).map(move |it| (p, it)))
            {
                let corner = |k: usize| {
                    p + Vector::ith(k, self.shape.margin())
                        * if octant >> k & 1 == 0 { 1.0 } else { -1.0 }
                };
                soup.add_points(
                    if octant.count_ones() % 2 == 0 { [0, 1, 2] } else { [2, 1, 0] }.map(corner),
                );
            }
            return soup.into_mesh();
        }
        let sine =
            |step: usize| self.shape.margin() * (FRAC_PI_2 * step as f64 / steps as f64).sin();
        let dome = (0..=steps).map(|step| [sine(step), top + sine(steps - step)]);
        let mut profile: Vec<_> = dome.clone().map(|[r, z]| [r, -z]).chain(dome.rev()).collect();
        profile.dedup();
        shapes::lathe(&profile, 4 * steps).into_mesh()
    }
}
