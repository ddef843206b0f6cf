//! Greedy growth of one patch after another within a region.

use std::cmp::Reverse;

use super::frontier::Frontier;
use super::piece::Piece;
use super::surface::Region;
use super::{Plan, Surface};
use crate::mesh::FaceId;
use crate::random::Random;
use crate::workers::checkpoint;

const FREE: u32 = u32::MAX;
/// From this size a region is first tested as a whole, in O(n log n). Growing a large convex patch
/// face by face would rebuild the open side of its hull again and again.
const TESTED_WHOLE: usize = 64;

/// Some of a region's faces, each with a number.
#[derive(Clone)]
pub(super) struct Labels<'a> {
    surface: &'a Surface,
    region: &'a Region,
    labels: Vec<u32>,
}

impl<'a> Labels<'a> {
    pub fn new(surface: &'a Surface, region: &'a Region) -> Self {
        Self { surface, region, labels: vec![FREE; surface.faces_in(region).len()] }
    }

    /// The label of `face`, or None if it has none or is in another region.
    #[inline]
    pub fn get(&self, face: FaceId) -> Option<u32> {
        self.labels
            .get(self.surface.place_in(self.region, face))
            .copied()
            .filter(|&label| label != FREE)
    }

    #[inline]
    pub fn set(&mut self, face: FaceId, label: u32) {
        self.labels[self.surface.place_in(self.region, face)] = label;
    }

    pub fn clear(&mut self, face: FaceId) {
        self.set(face, FREE);
    }
}

/// An integer that sorts as `value` does under `f64::total_cmp`, with the two zeros equal.
fn sort_key(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// The region's faces from the highest priority down, with ties in random order.
fn seed_order(faces: &[FaceId], plan: &Plan, random: &mut Random) -> Vec<FaceId> {
    let rank = |&face: &FaceId| (Reverse(sort_key((plan.priority)(face))), random.bits(), face);
    let mut ranked: Vec<_> = faces.iter().map(rank).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, _, face)| face).collect()
}

/// Whether all of `region` is one valid patch, where that is worth knowing.
fn is_known_convex(surface: &Surface, region: &Region, plan: &Plan, piece: &mut Piece) -> bool {
    let faces = surface.faces_in(region);
    let is_member = |face| surface.place_in(region, face) < faces.len();
    let would_be_cut = plan.keeps_convex_regions && plan.admits.is_some();
    (faces.len() >= TESTED_WHOLE || would_be_cut)
        && *region.is_convex.get_or_init(|| piece.assemble(surface, faces, is_member))
}

/// Covers `region` with valid patches.
pub(super) fn grow(
    surface: &Surface,
    region: &Region,
    plan: &Plan,
    random: &mut Random,
    piece: &mut Piece,
) -> Vec<Vec<FaceId>> {
    let faces = surface.faces_in(region);
    let is_convex = is_known_convex(surface, region, plan, piece);
    if faces.len() == 1 || (is_convex && plan.keeps_convex_regions) {
        return vec![faces.to_vec()];
    }
    grow_from(surface, region, plan, seed_order(faces, plan, random), is_convex, piece)
}

/// Grows a patch from each of `seeds` that is still free. With `is_convex`, every face fits.
pub(super) fn grow_from(
    surface: &Surface,
    region: &Region,
    plan: &Plan,
    mut seeds: Vec<FaceId>,
    is_convex: bool,
    piece: &mut Piece,
) -> Vec<Vec<FaceId>> {
    let mut owners = Labels::new(surface, region);
    let mut refusers = owners.clone();
    let mut frontier = Frontier::default();
    let mut patches: Vec<Vec<FaceId>> = Vec::new();
    seeds.reverse();
    while let Some(seed) = seeds.pop() {
        if owners.get(seed).is_some() {
            continue;
        }
        let label = patches.len() as u32;
        piece.start(surface, seed);
        let mut joined = Some(seed);
        while let Some(face) = joined {
            checkpoint();
            owners.set(face, label);
            frontier.spread(surface, plan, piece.patch(), face, |next| owners.get(next).is_none());
            joined = std::iter::from_fn(|| frontier.pop()).find(|&next| {
                if owners.get(next).is_some() || refusers.get(next) == Some(label) {
                    return false;
                }
                refusers.set(next, label);
                if !plan.allows(piece.patch(), next) {
                    return false;
                }
                if is_convex {
                    piece.add_unchecked(surface, next);
                }
                is_convex || piece.try_add(surface, next, |other| owners.get(other) == Some(label))
            });
        }
        let (kept, released) = finish(surface, piece, &mut owners);
        seeds.extend(released);
        patches.push(kept);
    }
    patches
}

/// The faces that a grown patch keeps, and those that it must give up to be sound.
fn finish(surface: &Surface, piece: &mut Piece, owners: &mut Labels) -> (Vec<FaceId>, Vec<FaceId>) {
    let (mut kept, mut released) = (piece.patch().faces().to_vec(), Vec::new());
    let label = owners.get(kept[0]);
    let mut is_sound = piece.is_sound(surface, |face| owners.get(face) == label);
    while !is_sound {
        for face in kept.drain(kept.len() - kept.len().div_ceil(8)..) {
            owners.clear(face);
            released.push(face);
        }
        is_sound = piece.assemble(surface, &kept, |face| owners.get(face) == label);
    }
    (kept, released)
}
