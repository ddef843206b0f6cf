//! Solids with spanned holes, whose material can be entered without meeting a face.
//!
//! A distance is measured to a mesh's own faces. Each such model also has a closed copy, in which
//! the spans are faces. Whether two models meet is asked of the copies too, and depths and motions
//! are asked of the copies alone.

use super::Query;
use super::goals::Nearest;
use super::pair::{Pair, Witness};
use crate::geom::triangle;
use crate::mesh::FaceId;
use crate::model::Model;

impl Query {
    /// The closed copy of `model` if it has holes and counts as solid, and otherwise `model`
    /// itself.
    #[inline]
    pub(super) fn closed<'a>(&self, model: &'a Model) -> &'a Model {
        self.is_solid(model).then(|| model.without_holes()).flatten().map_or(model, |it| it)
    }

    /// Where one model passes through a hole of the other, given that their own faces are apart.
    #[inline]
    pub(super) fn meeting_in_hole(&mut self, pair: &Pair) -> Option<Witness> {
        let has_holes = |model: &Model| model.mesh().solid().has_holes();
        (!self.surface && (has_holes(pair.a) || has_holes(pair.b)))
            .then(|| self.search_holes(pair))?
    }

    #[cold]
    fn search_holes(&mut self, pair: &Pair) -> Option<Witness> {
        let closed = Pair { a: self.closed(pair.a), b: self.closed(pair.b), ..*pair };
        let mut goal = Nearest::capped(closed.reach_for(0.0));
        self.search.run(&closed, &mut goal);
        let met = goal.best.filter(|best| closed.gap_at(best.distance) == 0.0)?;
        Some(Witness {
            faces: [pair.a.own_face(met.faces[0]), pair.b.own_face(met.faces[1])],
            ..met
        })
    }
}

impl Model {
    /// The model's own face for a face of its closed copy. For a span, that is the nearest face.
    pub(super) fn own_face(&self, face: FaceId) -> FaceId {
        match (face.index() >= self.mesh().face_count()).then(|| self.without_holes()).flatten() {
            Some(closed) => self.nearest_to(&triangle::centroid(&closed.mesh().corners(face))).1,
            None => face,
        }
    }
}
