//! A model that is ready for points and rays.

use std::sync::{Arc, OnceLock};

use super::faces::Faces;
use crate::geom::tolerance::CONTACT_ROUNDING;
use crate::geom::{Bounds, Point, Pose, Rigid, Vector, Windings, predicates, require};
use crate::mesh::{FaceId, Mesh};
use crate::model::Model;
use crate::query::{SurfaceHit, unit_direction};
use crate::workers::once_in_parallel;

/// A step in a direction that no drawing is likely to have a face along.
const ASIDE: Vector = Vector::new(0.347_213_595, 0.313_810_673, 0.271_828_183);

/// A point's place beside a model. The point and the gradient are in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SignedDistance {
    /// The distance to the surface, which is negative in the material.
    pub distance: f64,
    /// The nearest point of the surface.
    pub point: Point,
    /// The face that `point` is on.
    pub face: FaceId,
    /// The unit vector along which the distance grows fastest. On the surface, it is the face's normal.
    pub gradient: Vector,
}

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "it is only ever behind an `Arc`")]
pub(super) enum Form {
    Mesh {
        faces: Faces,
        /// What bounds the solid, if some faces are inner walls. It is found when first needed.
        skin: OnceLock<Option<Faces>>,
        is_always_solid: bool,
    },
    /// A round primitive, or a cloud.
    Round(Model),
}

/// A mesh or a primitive that answers about points and rays. It is far quicker to build than a [`Model`], and to ask.
/// A clone shares its data, and any number of threads may ask at once.
///
/// Like a [`Query`](crate::Query), it panics at a number that is not finite or is beyond ±1e30.
///
/// ```
/// use hullwright::{Mesh, Point, PointModel, Vector};
///
/// let ring = PointModel::new(&Mesh::built_in("torus").unwrap());
/// assert!(ring.signed_distance(&Point::new(1.0, 0.0, 0.0)).distance < 0.0);
/// assert!(!ring.contains(&Point::origin()) && ring.cast_ray(&Point::origin(), &Vector::x()).is_some());
/// ```
#[derive(Clone, Debug)]
pub struct PointModel {
    pub(super) form: Arc<Form>,
    place: Rigid,
    pub(super) is_surface: bool,
    largest_coordinate: f64,
}

impl PointModel {
    /// Builds the tree of `mesh`, on one thread.
    pub fn new(mesh: &Mesh) -> Self {
        Self::of_form(
            Form::Mesh { faces: Faces::new(mesh), skin: OnceLock::new(), is_always_solid: false },
            mesh.bounds(),
        )
    }

    /// The same for any model. A primitive stays exact.
    pub fn of(model: &Model) -> Self {
        let form = match model.shape.is_round() || model.shape.is_cloud() {
            true => Form::Round(model.clone()),
            false => Form::Mesh {
                faces: Faces::new(model.mesh()),
                skin: OnceLock::new(),
                is_always_solid: model.is_primitive(),
            },
        };
        Self::of_form(form, &model.bounds())
    }

    fn of_form(form: Form, bounds: &Bounds) -> Self {
        Self {
            form: form.into(),
            place: Rigid::new(&Pose::identity()),
            is_surface: false,
            largest_coordinate: bounds.largest_coordinate(),
        }
    }

    /// The model with its own frame at `pose`.
    #[must_use]
    #[track_caller]
    pub fn at(&self, pose: Pose) -> Self {
        require::pose(&pose);
        Self { place: Rigid::new(&pose), ..self.clone() }
    }

    /// If `is_surface`, a mesh has no inside, and all of its faces count. A primitive is always solid.
    #[must_use]
    pub fn with_surface(&self, is_surface: bool) -> Self {
        Self {
            is_surface: is_surface
                && matches!(*self.form, Form::Mesh { is_always_solid: false, .. }),
            ..self.clone()
        }
    }

    /// The least axis-aligned box around the model, in its own frame.
    pub fn bounds(&self) -> Bounds {
        match &*self.form {
            Form::Mesh { faces, .. } => *faces.mesh.bounds(),
            Form::Round(model) => model.bounds(),
        }
    }

    /// The bytes that the model holds, besides its mesh.
    pub fn memory_bytes(&self) -> usize {
        match &*self.form {
            Form::Mesh { faces, skin, .. } => {
                skin.get().into_iter().flatten().chain([faces]).map(|it| it.tree.heap_bytes()).sum()
            }
            Form::Round(model) => model.memory_bytes(),
        }
    }

    /// Finds the inner walls of overlapping shells now, on all cores. The first question from inside would otherwise do
    /// so. It fails if too many faces cross, and those questions then take every face as a wall.
    pub fn prepare_inside(&self) -> Result<(), TooManyCrossings> {
        let Form::Mesh { faces, .. } = &*self.form else { return Ok(()) };
        let has_failed = !self.is_surface
            && self.skin().is_none()
            && faces.mesh.may_have_inner_walls()
            && faces.mesh.is_volume_sampled();
        if has_failed { Err(TooManyCrossings) } else { Ok(()) }
    }

    pub(super) fn skin(&self) -> Option<&Faces> {
        let Form::Mesh { faces, skin, .. } = &*self.form else { return None };
        (!self.is_surface).then(|| once_in_parallel(skin, || faces.skin()).as_ref())?
    }

    /// A smaller gap from a point has no known sign.
    #[inline]
    fn rounding_at(&self, point: &Point) -> f64 {
        CONTACT_ROUNDING * self.largest_coordinate.max(point.coords.amax())
    }

    /// Whether there is material all round `p`. If it is on a face, that face may be an inner wall, or a thin one in the open.
    #[inline]
    pub(super) fn is_in_material(&self, faces: &Faces, p: &Point, rounding: f64) -> bool {
        match if self.is_surface { [false; 2] } else { faces.locate(p, rounding) } {
            [_, true] => self.skin().is_some_and(|skin| {
                // A step this short crosses nothing that bounds the solid.
                let room = (skin.nearest(p).0 - p).norm();
                room > rounding && faces.locate(&(p + ASIDE * room.min(1e6 * rounding)), 0.0)[0]
            }),
            [is_inside, false] => is_inside,
        }
    }

    /// Whether `point` is on the model or in its material.
    #[track_caller]
    pub fn contains(&self, point: &Point) -> bool {
        require::in_range("a point", &point.coords);
        let Form::Mesh { faces, .. } = &*self.form else {
            return self.signed_distance(point).distance <= 0.0;
        };
        let [is_inside, touches] = faces.locate(&self.place.undo(point), self.rounding_at(point));
        touches || is_inside && !self.is_surface
    }

    /// The distance from `point` to the surface, with its sign. In a cloud, it is to the nearest ball's own surface.
    #[track_caller]
    pub fn signed_distance(&self, point: &Point) -> SignedDistance {
        require::in_range("a point", &point.coords);
        let (p, rounding) = (self.place.undo(point), self.rounding_at(point));
        let (distance, nearest, face, gradient) = match &*self.form {
            Form::Mesh { faces, .. } => {
                let is_inside = self.is_in_material(faces, &p, rounding);
                let (nearest, face) =
                    is_inside.then(|| self.skin()).flatten().unwrap_or(faces).nearest(&p);
                let distance = (p - nearest).norm() * if is_inside { -1.0 } else { 1.0 };
                let normal = || {
                    let [a, b, c] = faces.mesh.corners(face);
                    unit_direction(&a, &predicates::normal(&a, &b, &c)).unwrap_or(Vector::x())
                };
                (
                    distance,
                    nearest,
                    face,
                    if distance.abs() > rounding { (p - nearest) / distance } else { normal() },
                )
            }
            Form::Round(model) => {
                let ((core, face), radius) = (model.nearest_to(&p), model.shape.margin());
                let sign = if model.shape.cylinder().is_some()
                    && model.encloses(&p, &mut Windings::default())
                {
                    -1.0
                } else {
                    1.0
                };
                // The surface of a cylinder is seen from a little way out, as it has no core to be seen from.
                let from = if model.shape.cylinder().is_some() && (p - core).norm() <= rounding {
                    p * 1.000_001
                } else {
                    p
                };
                let way =
                    if from == p { (p - core) * sign } else { from - model.nearest_to(&from).0 };
                let outward = way.try_normalize(0.0).unwrap_or(Vector::x());
                ((p - core).norm() * sign - radius, core + outward * radius, face, outward)
            }
        };
        let distance = if distance.abs() > rounding { distance } else { 0.0 };
        SignedDistance {
            distance,
            point: self.place.apply(&nearest),
            face,
            gradient: self.place.rotation * gradient,
        }
    }

    /// The first point of the surface along a ray, from outside or inside. A ray whose direction is zero meets nothing.
    #[track_caller]
    pub fn cast_ray(&self, origin: &Point, direction: &Vector) -> Option<SurfaceHit> {
        require::ray(&origin.coords, direction);
        let direction = unit_direction(origin, direction)?;
        let (from, way) = (self.place.undo(origin), self.place.rotation.tr_mul(&direction));
        let (distance, face) = match &*self.form {
            Form::Mesh { faces, .. } => {
                let rounding = self.rounding_at(&from);
                let is_inside = faces.mesh.may_have_inner_walls()
                    && self.is_in_material(faces, &from, rounding);
                is_inside.then(|| self.skin()).flatten().unwrap_or(faces).first_hit(
                    &from,
                    &way,
                    4.0 * rounding,
                )
            }
            Form::Round(model) => model.first_hit(&from, &way),
        }?;
        Some(SurfaceHit { distance, point: origin + direction * distance, face })
    }
}

/// So many faces of a mesh cross each other that its inner walls cannot be told from its outer ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "so many of its faces cross that its inner walls cannot be found; take it as a surface, or remesh it"
)]
pub struct TooManyCrossings;
