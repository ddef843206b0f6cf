//! Solids with spanned holes, whose material can be entered without meeting a face.
//!
//! A distance is measured to a mesh's own faces. Whether two models meet is also asked of their
//! copies that have the spans as faces, and depths and motions are asked of those alone.

use super::Query;
use super::goals::Nearest;
use super::pair::{Pair, Witness};
use crate::geom::triangle;
use crate::mesh::FaceId;
use crate::model::Model;

impl Query {
    /// `model`, or its copy with no holes if it has some and counts as solid.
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
    /// A face of its copy with no holes as one of its own. For a span, that is the nearest one.
    pub(super) fn own_face(&self, face: FaceId) -> FaceId {
        match (face.index() >= self.mesh().face_count()).then(|| self.without_holes()).flatten() {
            Some(closed) => self.nearest_to(&triangle::centroid(&closed.mesh().corners(face))).1,
            None => face,
        }
    }
}
