//! All of a region's patches at once, with faces that can pass from one to another.

use super::grower::{Labels, grow_from};
use super::piece::{Piece, is_far_above};
use super::surface::Region;
use super::{Plan, Surface};
use crate::mesh::FaceId;

/// A patch that can lose faces as well as gain them. After a loss it keeps its old hull for a while, which
/// is safe because a face that fits the larger patch also fits the smaller.
#[derive(Clone, Default)]
struct EditablePatch {
    faces: Vec<FaceId>,
    piece: Box<Piece>,
    /// Whether the piece holds all of the faces.
    has_hull: bool,
}

impl EditablePatch {
    fn reset(&mut self, faces: Vec<FaceId>) -> Vec<FaceId> {
        self.has_hull = false;
        std::mem::replace(&mut self.faces, faces)
    }
}

pub(super) struct PatchSet<'a> {
    pub surface: &'a Surface,
    pub faces: &'a [FaceId],
    region: &'a Region,
    owners: Labels<'a>,
    /// The patches, indexed by label. An emptied patch keeps its place.
    members: Vec<EditablePatch>,
    count: usize,
    /// The steps of work so far, each about the cost of testing one face against one hull.
    pub work: f64,
    visits: Labels<'a>,
    visit: u32,
}

/// The cost of testing one vertex against one face's plane, in steps of work.
const PLANE_TEST: f64 = 0.02;

impl<'a> PatchSet<'a> {
    /// The `patches` must be valid. They need not cover the region.
    pub fn new(surface: &'a Surface, region: &'a Region, patches: Vec<Vec<FaceId>>) -> Self {
        let (owners, faces) = (Labels::new(surface, region), surface.faces_in(region));
        let mut patch_set = Self {
            surface,
            faces,
            region,
            visits: owners.clone(),
            owners,
            members: Vec::new(),
            count: 0,
            work: 0.0,
            visit: 0,
        };
        patches.into_iter().for_each(|patch| _ = patch_set.add(patch));
        patch_set
    }

    /// Adds a valid patch of free faces, and returns its label.
    pub fn add(&mut self, faces: Vec<FaceId>) -> u32 {
        let label = self.spare_label();
        self.put(label, faces);
        label
    }

    /// A label that is not in use.
    pub fn spare_label(&mut self) -> u32 {
        self.members.push(EditablePatch::default());
        self.members.len() as u32 - 1
    }

    /// Makes a valid patch of free faces, under a label that is not in use.
    pub fn put(&mut self, label: u32, faces: Vec<FaceId>) {
        faces.iter().for_each(|&face| self.owners.set(face, label));
        self.members[label as usize].reset(faces);
        self.count += 1;
    }

    /// Frees the faces of a patch and returns them.
    pub fn remove(&mut self, label: u32) -> Vec<FaceId> {
        let faces = self.members[label as usize].reset(Vec::new());
        faces.iter().for_each(|&face| self.owners.clear(face));
        self.count -= usize::from(!faces.is_empty());
        faces
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn owner(&self, face: FaceId) -> Option<u32> {
        self.owners.get(face)
    }

    pub fn patch(&self, label: u32) -> &[FaceId] {
        &self.members[label as usize].faces
    }

    /// The labels in use, the smallest patch first.
    pub fn labels_by_size(&self) -> Vec<u32> {
        let mut labels: Vec<u32> =
            (0..self.members.len() as u32).filter(|&label| !self.patch(label).is_empty()).collect();
        labels.sort_by_key(|&label| self.patch(label).len());
        labels
    }

    /// The other patches that `face` borders, the smallest first.
    pub fn patches_beside(&self, face: FaceId) -> Vec<u32> {
        let owners = self.surface.neighbours(face).filter_map(|other| self.owner(other));
        let mut labels: Vec<u32> =
            owners.filter(|&label| Some(label) != self.owner(face)).collect();
        labels.sort_by_key(|&label| (self.patch(label).len(), label));
        labels.dedup();
        labels
    }

    /// The other patches that a patch borders.
    pub fn patches_around(&self, label: u32) -> Vec<u32> {
        let beside = self.patch(label).iter().flat_map(|&face| self.surface.neighbours(face));
        let mut labels: Vec<u32> =
            beside.filter_map(|face| self.owner(face)).filter(|&other| other != label).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    /// Gives `face` to the patch `to`, which it borders, if that stays valid and the patch that
    /// it leaves stays connected.
    pub fn try_move(&mut self, face: FaceId, to: u32) -> bool {
        let is_moved = self.may_join(face, to) && self.can_spare(face) && self.try_attach(face, to);
        if is_moved {
            self.relabel(face, to);
        }
        is_moved
    }

    /// Gives `face` to the patch `to`, which it borders, even if that disconnects the patch that it leaves.
    pub fn try_move_unconnected(&mut self, face: FaceId, to: u32) -> bool {
        let is_moved = self.may_join(face, to) && self.try_attach(face, to);
        if is_moved {
            self.relabel(face, to);
        }
        is_moved
    }

    /// Undoes a move.
    pub fn give_back(&mut self, face: FaceId, to: u32) {
        self.relabel(face, to);
        self.members[to as usize].has_hull = false;
    }

    /// The patches, each checked once more as a whole.
    pub fn patches(&mut self) -> Vec<Vec<FaceId>> {
        let (mut patches, mut piece) = (Vec::new(), Piece::default());
        self.work += self.faces.len() as f64 / 2.0;
        for label in self.labels_by_size() {
            let (faces, is_member) = (self.patch(label), |face| self.owner(face) == Some(label));
            if piece.assemble(self.surface, faces, is_member) {
                patches.push(faces.to_vec());
            } else {
                // Losing faces can make a piece flat, and so subject to another rule.
                let plan =
                    Plan::seeded_by(|face| -f64::from(face.0)).admitting(|_, face| is_member(face));
                patches.extend(grow_from(
                    self.surface,
                    self.region,
                    &plan,
                    faces.to_vec(),
                    false,
                    &mut piece,
                ));
            }
        }
        patches
    }

    fn relabel(&mut self, face: FaceId, to: u32) {
        if let Some(from) = self.owner(face) {
            let faces = &mut self.members[from as usize].faces;
            // Searching from the end finds a border face soonest.
            faces.swap_remove(faces.iter().rposition(|&other| other == face).unwrap_or_default());
            self.count -= usize::from(faces.is_empty());
        }
        self.count += usize::from(self.patch(to).is_empty());
        self.members[to as usize].faces.push(face);
        self.owners.set(face, to);
    }

    /// Whether `face` passes a quick test against the planes of the patch `to`, which finds most refusals
    /// without a hull.
    fn may_join(&mut self, face: FaceId, to: u32) -> bool {
        let (surface, mut tests) = (self.surface, 0.0);
        let rises_over = |over: FaceId, base: FaceId| {
            surface.mesh().vertices_of(over).iter().any(|&v| is_far_above(surface, base, v))
        };
        let clashes = |&other: &FaceId| {
            tests += 6.0;
            rises_over(face, other) || rises_over(other, face)
        };
        let fits = !self.patch(to).iter().rev().take(256).any(clashes);
        self.work += tests * PLANE_TEST;
        fits
    }

    fn try_attach(&mut self, face: FaceId, to: u32) -> bool {
        let EditablePatch { faces, piece, has_hull } = &mut self.members[to as usize];
        let is_member = |other| self.owners.get(other) == Some(to);
        self.work += 1.0;
        if *has_hull && piece.patch().faces().len() <= 2 * faces.len() + 8 {
            let is_current = piece.patch().faces().len() == faces.len();
            let fits = piece.try_add(self.surface, face, is_member);
            if fits || is_current {
                return fits;
            }
        }
        self.work += faces.len() as f64 / 2.0;
        *has_hull = piece.assemble(self.surface, faces, is_member);
        *has_hull && piece.try_add(self.surface, face, is_member)
    }

    /// Whether the patch of `face` is connected without it.
    fn can_spare(&mut self, face: FaceId) -> bool {
        let Some(label) = self.owner(face) else { return true };
        let mut sought: Vec<FaceId> = self
            .surface
            .neighbours(face)
            .filter(|&other| self.owner(other) == Some(label))
            .collect();
        let (Some(start), false) = (sought.pop(), sought.is_empty()) else { return true };
        self.visit += 1;
        self.visits.set(face, self.visit);
        self.visits.set(start, self.visit);
        let mut reached = std::collections::VecDeque::from([start]);
        while let Some(here) = reached.pop_front() {
            self.work += PLANE_TEST;
            sought.retain(|&other| other != here);
            if sought.is_empty() {
                return true;
            }
            for next in self.surface.neighbours(here) {
                if self.owners.get(next) == Some(label) && self.visits.get(next) != Some(self.visit)
                {
                    self.visits.set(next, self.visit);
                    reached.push_back(next);
                }
            }
        }
        false
    }
}
