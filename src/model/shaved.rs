//! A model with a layer shaved off its solid. Whatever meets that one has gone into the whole by the layer's depth.

use std::sync::{Arc, Mutex};

use super::{Model, Shape};
use crate::geom::Windings;
use crate::geom::tolerance::LEAST_TOUCH;
use crate::mesh::{FaceId, Mesh, MeshError, Soup};

/// The last depth that a model was shaved by, and the result.
pub(super) type LastShaved = Arc<Mutex<Option<(f64, Arc<Model>)>>>;

/// A vertex that would pass the middle of a thin wall goes half as far, at most this many times.
const MOST_HALVINGS: usize = 24;
/// Its way is tested at these shares of its length, as the far end alone may be in another wall.
const PROBES: [f64; 4] = [2.0, 1.0, 0.5, 0.25];

impl Model {
    /// The model with each face moved in by at most `depth`, and by just that wherever the shape allows. Faces keep their
    /// numbers. It is None if there is no solid to shave.
    pub(crate) fn shaved(&self, depth: f64) -> Option<Arc<Self>> {
        (self.shape.is_round() || !self.mesh.solid().is_empty()).then_some(())?;
        let last = self.last_shaved.lock().ok()?.clone().filter(|(last, _)| *last == depth);
        if let Some((_, model)) = last {
            return Some(model);
        }
        let model = Arc::new(self.shave(depth.max(LEAST_TOUCH * self.bounds().diagonal())).ok()?);
        *self.last_shaved.lock().ok()? = Some((depth, model.clone()));
        Some(model)
    }

    fn shave(&self, depth: f64) -> Result<Self, MeshError> {
        let (radius_of, side_of) =
            (|it: f64| (it - depth).max(0.0), |it: f64| (it - 2.0 * depth).max(0.0));
        match self.shape {
            Shape::Mesh => Ok(Self::new(&self.shaved_mesh(depth)?)),
            Shape::Box => Self::cuboid(self.mesh.bounds().size().map(side_of)),
            Shape::Sphere { radius } => Self::sphere(radius_of(radius)),
            Shape::Capsule { radius, length } => Self::capsule(radius_of(radius), length),
            Shape::Cylinder(it) => {
                Self::cylinder(radius_of(it.radius), side_of(2.0 * it.half_length))
            }
            Shape::Points { radius } => Self::points(self.mesh.positions(), radius_of(radius)),
        }
    }

    fn shaved_mesh(&self, depth: f64) -> Result<Mesh, MeshError> {
        let (mesh, erosion, mut windings) = (&self.mesh, self.erosion(), Windings::default());
        let (deepest, mut layers, mut soup) =
            (erosion.deepest_steps(mesh), vec![None; mesh.positions().len()], Soup::default());
        let mut corner = |face: FaceId, vertex: u32| {
            let at = |layer: f64| erosion.corner(mesh, face, vertex, layer);
            let layer = layers[vertex as usize].get_or_insert_with(|| {
                let halves = std::iter::successors(Some(depth / deepest[vertex as usize]), |it| {
                    Some(it / 2.0)
                });
                let stays_inside = |layer: &f64| {
                    PROBES.iter().all(|share| self.encloses(&at(share * layer), &mut windings))
                };
                halves.take(MOST_HALVINGS).find(stays_inside).unwrap_or(0.0)
            });
            at(*layer)
        };
        mesh.faces().for_each(|face| {
            soup.add_points(mesh.vertices_of(face).map(|vertex| corner(face, vertex)))
        });
        soup.into_mesh()
    }
}
