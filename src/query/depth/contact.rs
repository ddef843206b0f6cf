//! The depth of one contact: how far B must move along its normal for its two patches to part.

use std::collections::HashSet;

use super::eroded::SKIN_ROUNDINGS;
use super::region::BlockedRegion;
use crate::geom::{Support, Vector};
use crate::mesh::FaceId;
use crate::model::Model;
use crate::query::pair::{Pair, Witness, gap_along};

/// The most pairs of faces that are looked at for one contact.
const MOST_PAIRS: usize = 2048;

/// The buffers that the depths of contacts reuse.
#[derive(Clone, Debug, Default)]
pub(in crate::query) struct ContactDepths {
    region: BlockedRegion,
    seen: HashSet<[FaceId; 2]>,
    /// Pairs of faces whose neighbours are yet to be seen, each with the move at which it parts.
    waiting: Vec<(f64, [FaceId; 2])>,
}

impl ContactDepths {
    /// The contact's depth, or minus the distance if the patches are apart. `normal` is in A's frame.
    pub fn depth(&mut self, pair: &Pair, witness: &Witness, normal: &Vector) -> f64 {
        let gap = pair.gap_at(witness.distance);
        let is_along_normal = witness.heading().is_some_and(|way| way.dot(normal) > 1.0 - 1e-9);
        if gap > 0.0 {
            -gap
        } else if pair.margins > 0.0 && is_along_normal {
            (pair.margins - witness.distance).max(0.0)
        } else if pair.margins > 0.0 || pair.has_cylinder() {
            overlap_along(pair, witness.faces, normal).max(0.0)
        } else {
            self.parting_move(pair, witness.faces, normal)
        }
    }

    /// Follows the curve in which the patches cross as it shrinks, always from the pair that parts last.
    /// No pair is queued twice, so it ends.
    fn parting_move(&mut self, pair: &Pair, start: [FaceId; 2], normal: &Vector) -> f64 {
        let (skin, mut depth) = (SKIN_ROUNDINGS * pair.rounding, 0.0f64);
        self.seen.clear();
        self.waiting.clear();
        self.visit(pair, start, normal, depth);
        while let Some((parts_at, [a, b])) = self.waiting.pop() {
            // Pairs that part at one corner tie, and any of them may lead on.
            if parts_at < depth - 64.0 * skin || self.seen.len() > MOST_PAIRS {
                break;
            }
            depth = depth.max(parts_at);
            beside(pair.a, a).for_each(|next| self.visit(pair, [next, b], normal, depth));
            beside(pair.b, b).for_each(|next| self.visit(pair, [a, next], normal, depth));
        }
        if depth <= 4.0 * skin { 0.0 } else { depth - skin }
    }

    fn visit(&mut self, pair: &Pair, faces: [FaceId; 2], normal: &Vector, depth: f64) {
        if !self.seen.insert(faces) {
            return;
        }
        let ([a, b], skin) = (pair.face_corners(faces), SKIN_ROUNDINGS * pair.rounding);
        self.region.set_to_faces(&a, &b);
        let crossing = self.region.crossing(&Vector::zeros(), normal, skin);
        if let Some(crossing) = crossing.filter(|crossing| crossing.enters <= depth) {
            let place = self.waiting.partition_point(|&(other, _)| other <= crossing.leaves);
            self.waiting.insert(place, (crossing.leaves, faces));
        }
    }
}

/// How far two faces overlap along `normal`, where one stands for a whole round shape.
fn overlap_along(pair: &Pair, faces: [FaceId; 2], normal: &Vector) -> f64 {
    let (place, corners) = (&pair.b_in_a, pair.face_corners(faces));
    let a = pair.a.shape.cylinder().map_or(corners[0], |cylinder| [cylinder.support(normal).0; 3]);
    let b = pair.b.shape.cylinder().map_or(corners[1], |cylinder| {
        [place.apply(&cylinder.support(&-place.rotation.tr_mul(normal)).0); 3]
    });
    pair.margins - gap_along(normal, &a, &b)
}

/// The neighbours of `face` in its own patch.
fn beside(model: &Model, face: FaceId) -> impl Iterator<Item = FaceId> {
    let (links, pieces) = (model.mesh().links(face), model.pieces());
    let neighbours = links.into_iter().filter_map(|link| link.face());
    neighbours.filter(move |&next| pieces.piece_of(next) == pieces.piece_of(face))
}
