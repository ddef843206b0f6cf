//! A patch with its hull, which takes a face only if the rules still hold with it.
//!
//! A piece is *flat* while it fits in a thin slab, and is then kept as an outline in the plane.
//! Otherwise it is *solid*. Both rules are monotone: a face refused once would be refused by every
//! larger patch, and any connected subset of a valid patch is valid.

mod flat;
mod rim;
mod solid;

use flat::Slab;
use solid::SolidHull;

use super::Surface;
use crate::geom::{Plane, Point, Vector, span};
use crate::mesh::FaceId;

/// How many of the latest faces and vertices the quick refusal looks at.
const RECENT: usize = 24;
/// A flat patch of fewer faces is fitted afresh at each step, as its plane is still uncertain.
const SETTLED: usize = 12;

/// The faces of a growing patch, as a [`Plan`](super::Plan)'s rules see them.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    faces: Vec<FaceId>,
    /// The vertices of the faces, some of which may be repeated.
    vertices: Vec<u32>,
    area: f64,
    /// The sum of the faces' normals, each weighted by area.
    facing: Vector,
}

impl Patch {
    /// The patch's faces in the order that they joined, the seed first.
    pub fn faces(&self) -> &[FaceId] {
        &self.faces
    }

    /// The area of the patch's faces.
    pub fn area(&self) -> f64 {
        self.area
    }

    /// Whether the patch is flat, and would stay so with `face`.
    pub(super) fn is_coplanar_with(&self, surface: &Surface, face: FaceId) -> bool {
        let plane = Plane {
            normal: self.facing / self.area,
            through: surface.shape(self.faces[0]).plane.through,
        };
        let is_on_plane = |p: &Point| plane.height(p).abs() <= surface.slack;
        // The normals of a bent patch partly cancel.
        plane.normal.norm_squared() > 1.0 - 1e-4
            && surface.mesh().corners(face).iter().all(is_on_plane)
    }

    fn push(&mut self, surface: &Surface, face: FaceId) {
        let shape = surface.shape(face);
        self.faces.push(face);
        self.area += shape.area;
        self.facing += shape.plane.normal * shape.area;
    }

    fn clear(&mut self) {
        self.faces.clear();
        self.vertices.clear();
        (self.area, self.facing) = (0.0, Vector::zeros());
    }
}

#[derive(Clone, Debug, Default)]
enum Form {
    #[default]
    OneFace,
    Flat(Slab),
    Solid,
}

/// A patch with its hull. One value can serve for patch after patch, which reuses its buffers.
#[derive(Clone, Debug, Default)]
pub(super) struct Piece {
    patch: Patch,
    form: Form,
    solid: SolidHull,
}

impl Piece {
    pub fn patch(&self) -> &Patch {
        &self.patch
    }

    pub fn start(&mut self, surface: &Surface, seed: FaceId) {
        self.patch.clear();
        self.patch.push(surface, seed);
        self.patch.vertices.extend(surface.mesh().vertices_of(seed));
        self.form = Form::OneFace;
    }

    /// Becomes the patch of the connected `faces`, which `is_member` recognises, if that is valid.
    pub fn assemble(
        &mut self,
        surface: &Surface,
        faces: &[FaceId],
        is_member: impl Fn(FaceId) -> bool,
    ) -> bool {
        if let [face] = faces {
            self.start(surface, *face);
            return true;
        }
        if faces.iter().any(|&face| surface.reflex_neighbours(face).any(&is_member)) {
            return false;
        }
        self.patch.clear();
        faces.iter().for_each(|&face| self.patch.push(surface, face));
        self.patch.vertices = surface.mesh().vertices_used_by(faces);
        let is_dented = |vertex| faces.iter().any(|&face| is_far_above(surface, face, vertex));
        !extreme_vertices(surface, &self.patch.vertices).any(is_dented)
            && self.refit(surface, &is_member)
            && self.is_sound(surface, is_member)
    }

    /// Adds `face`, a neighbour of the patch, if the rules allow. `is_member` recognises the patch's faces.
    pub fn try_add(
        &mut self,
        surface: &Surface,
        face: FaceId,
        is_member: impl Fn(FaceId) -> bool,
    ) -> bool {
        if surface.reflex_neighbours(face).any(&is_member) {
            return false;
        }
        let vertex = self.new_vertex(surface, face, &is_member);
        let dents_recent =
            |vertex| recent(&self.patch.faces).iter().any(|&f| is_far_above(surface, f, vertex));
        if vertex.is_some_and(dents_recent)
            || recent(&self.patch.vertices)
                .iter()
                .any(|&vertex| is_far_above(surface, face, vertex))
        {
            return false;
        }
        let before = (self.patch.vertices.len(), self.patch.area, self.patch.facing);
        self.patch.push(surface, face);
        self.patch.vertices.extend(vertex);
        let is_valid =
            self.extend(surface, face, vertex, |other| other == face || is_member(other));
        if !is_valid {
            self.patch.faces.pop();
            self.patch.vertices.truncate(before.0);
            (self.patch.area, self.patch.facing) = (before.1, before.2);
        }
        is_valid
    }

    /// Adds `face` within a region that is known to be convex. The hull is not updated, so
    /// [`try_add`](Self::try_add) must not follow.
    pub fn add_unchecked(&mut self, surface: &Surface, face: FaceId) {
        self.patch.push(surface, face);
        self.patch.vertices.extend(surface.mesh().vertices_of(face));
    }

    /// Whether a finished patch is valid. Flatness depends on all of its faces, so growth can only
    /// approximate the rule for flat pieces. The rim, too, is known only at the end.
    pub fn is_sound(&self, surface: &Surface, is_member: impl Fn(FaceId) -> bool) -> bool {
        let is_entered_as_flat = || {
            Slab::fit(surface, &self.patch, 2.0 * surface.slack)
                .is_some_and(|slab| slab.is_entered(surface))
        };
        let is_overhung = || {
            matches!(self.form, Form::Solid)
                && rim::is_overhung(surface, &self.patch, self.solid.hull(), is_member)
        };
        self.patch.faces.len() == 1 || !(is_entered_as_flat() || is_overhung())
    }

    fn new_vertex(
        &self,
        surface: &Surface,
        face: FaceId,
        is_member: impl Fn(FaceId) -> bool,
    ) -> Option<u32> {
        let mut joined = surface.neighbours(face).filter(|&other| is_member(other));
        let shared = surface.mesh().vertices_of(joined.next()?);
        let far = surface.mesh().vertices_of(face).into_iter().find(|v| !shared.contains(v))?;
        (joined.next().is_none() && !recent(&self.patch.vertices).contains(&far)).then_some(far)
    }

    /// Brings the hull up to date with the patch, or leaves it as it was and returns false.
    fn extend(
        &mut self,
        surface: &Surface,
        face: FaceId,
        vertex: Option<u32>,
        is_member: impl Fn(FaceId) -> bool,
    ) -> bool {
        match &mut self.form {
            Form::Solid => self.solid.extend(surface, &self.patch, face, vertex, is_member),
            Form::Flat(slab) if self.patch.faces.len() > SETTLED => {
                if let Some(is_valid) = slab.extend(surface, &self.patch, face, vertex) {
                    return is_valid;
                }
                // The hull of the outline is cheap, and within the true one. It refuses most of
                // the faces around a large flat patch.
                let outline: Vec<u32> = slab.outline().chain(vertex).collect();
                !self.solid.is_entered_by_other_face(surface, &self.patch, &outline, &is_member)
                    && self.make_solid(surface, is_member)
            }
            _ => self.refit(surface, is_member),
        }
    }

    fn refit(&mut self, surface: &Surface, is_member: impl Fn(FaceId) -> bool) -> bool {
        match Slab::fit_for_growth(surface, &self.patch) {
            Some(slab) if slab.is_entered(surface) => false,
            Some(slab) => {
                self.form = Form::Flat(slab);
                true
            }
            None => self.make_solid(surface, is_member),
        }
    }

    fn make_solid(&mut self, surface: &Surface, is_member: impl Fn(FaceId) -> bool) -> bool {
        let is_valid = self.solid.rebuild(surface, &self.patch, is_member);
        if is_valid {
            self.form = Form::Solid;
        }
        is_valid
    }
}

fn recent<T>(items: &[T]) -> &[T] {
    &items[items.len().saturating_sub(RECENT)..]
}

/// Whether `vertex` is so far above `face` that no patch can have both. A plane within the
/// tolerance of the face tilts from the face's own by at most the tolerance over its width.
#[inline]
pub(super) fn is_far_above(surface: &Surface, face: FaceId, vertex: u32) -> bool {
    let shape = surface.shape(face);
    let offset = surface.mesh().positions()[vertex as usize] - shape.plane.through;
    let excess = shape.plane.normal.dot(&offset) - surface.slack;
    excess > 0.0
        && shape.width > 2.0 * surface.slack
        && excess * shape.width > 4.0 * surface.slack * offset.norm()
}

/// Vertices that stand out in each of eight directions.
fn extreme_vertices(surface: &Surface, vertices: &[u32]) -> impl Iterator<Item = u32> {
    let directions =
        [[1., 1., 1.], [1., -1., -1.], [-1., 1., -1.], [-1., -1., 1.]].map(Vector::from);
    directions.into_iter().flat_map(move |direction| {
        let reach = move |&v: &u32| surface.mesh().positions()[v as usize].coords.dot(&direction);
        let (low, high) = span(vertices.iter().map(reach));
        [low, high]
            .map(|end| vertices.iter().copied().find(|v| reach(v) == end))
            .into_iter()
            .flatten()
    })
}
