//! The closest features of every pair of patches that are near each other.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::depth::ContactDepths;
use super::feature::Feature;
use super::normal::NormalFinder;
use super::pair::{Pair, Witness, gap_along};
use super::search::Goal;
use crate::geom::{Point, Vector};
use crate::mesh::FaceId;

/// Where one patch of A comes closest to one of B. Points and the normal are in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The distance between the two points: 0 where the patches touch or cross.
    pub distance: f64,
    /// The point on A.
    pub point_a: Point,
    /// The point on B.
    pub point_b: Point,
    /// The unit vector from A toward B. Where they touch or overlap, it is the way in which B leaves A there.
    pub normal: Vector,
    /// Whether the points coincide, so that the normal comes from the faces around them.
    pub normal_is_from_face: bool,
    /// The vertex, edge or face of A's mesh that `point_a` is on.
    pub feature_a: Feature,
    /// The vertex, edge or face of B's mesh that `point_b` is on.
    pub feature_b: Feature,
    /// A face of A that has the feature. Its patch is the first of those that share the contact.
    pub face_a: FaceId,
    /// A face of B that has the feature, chosen as `face_a` is.
    pub face_b: FaceId,
    /// How far B must move along the normal for the two patches to separate. Where they are apart,
    /// it is minus their distance.
    pub depth: f64,
}

/// Collects the nearest faces of each pair of patches.
#[derive(Clone, Debug, Default)]
pub(super) struct NearPatches {
    pub reach: f64,
    nearest: HashMap<[usize; 2], Witness>,
    contacts: Vec<Contact>,
    normals: NormalFinder,
    depths: ContactDepths,
}

impl Goal for NearPatches {
    fn reach(&self) -> f64 {
        self.reach
    }

    fn prefers_depth_first(&self) -> bool {
        true
    }

    fn stops_at_hulls(&self) -> bool {
        false
    }

    fn take(&mut self, pair: &Pair, found: &Witness) -> ControlFlow<()> {
        let patches = patches_of(pair, found.faces);
        if found.distance <= self.nearest.get(&patches).map_or(self.reach, |best| best.distance) {
            self.nearest.insert(patches, *found);
        }
        ControlFlow::Continue(())
    }

    fn examine(&mut self, pair: &Pair, faces: [FaceId; 2]) -> ControlFlow<()> {
        let corners = pair.corners(faces);
        let cannot_improve = |best: &Witness| {
            let no_nearer = |heading| {
                gap_along(&heading, &corners[0], &corners[1]) >= best.distance - pair.rounding
            };
            best.heading().is_none_or(no_nearer)
        };
        if self.nearest.get(&patches_of(pair, faces)).is_some_and(cannot_improve) {
            return ControlFlow::Continue(());
        }
        self.take(pair, &pair.measure(faces, &corners))
    }
}

fn patches_of(pair: &Pair, [face_a, face_b]: [FaceId; 2]) -> [usize; 2] {
    [pair.a.pieces().piece_of(face_a), pair.b.pieces().piece_of(face_b)]
}

impl NearPatches {
    /// The contacts that were collected, nearest first, with each pair of features once.
    pub fn take_contacts(&mut self, pair: &Pair, is_solid: [bool; 2]) -> &[Contact] {
        self.contacts.clear();
        self.contacts.extend(self.nearest.drain().map(|(_, witness)| {
            contact(pair, &witness, |witness| {
                let normal = self.normals.normal(pair, witness, is_solid);
                (normal, self.depths.depth(pair, witness, &normal))
            })
        }));
        let features = |contact: &Contact| (contact.feature_a, contact.feature_b);
        let patches = |contact: &Contact| patches_of(pair, [contact.face_a, contact.face_b]);
        self.contacts.sort_unstable_by_key(|contact| (features(contact), patches(contact)));
        self.contacts.dedup_by_key(|contact| features(contact));
        self.contacts.sort_unstable_by(|a, b| {
            a.distance.total_cmp(&b.distance).then(features(a).cmp(&features(b)))
        });
        &self.contacts
    }
}

fn contact(
    pair: &Pair,
    witness: &Witness,
    way_out: impl FnOnce(&Witness) -> (Vector, f64),
) -> Contact {
    let (witness, [feature_a, feature_b]) = pair.settle(witness);
    let ([face_a, face_b], [point_a, point_b]) = (witness.faces, pair.surface_points(&witness));
    let (normal, depth) = way_out(&witness);
    let (distance, normal_is_from_face) =
        (pair.gap_at(witness.distance), witness.distance <= pair.rounding);
    Contact {
        distance,
        point_a,
        point_b,
        normal: pair.a_in_world.rotation * normal,
        normal_is_from_face,
        feature_a,
        feature_b,
        face_a,
        face_b,
        depth,
    }
}
