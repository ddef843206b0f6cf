//! A local search for the least number of patches.
//!
//! The only move that removes a patch is to dissolve it into its neighbours. Between tries, two other moves
//! rearrange the region so that dissolving gets fresh chances: a border face changes sides, or a few
//! neighbouring patches are removed and regrown.

use super::Surface;
use super::patch_set::PatchSet;
use super::refine::{dissolve, refine};
use super::surface::Region;
use crate::mesh::FaceId;
use crate::random::Random;
use crate::workers::checkpoint;

/// The budget in steps of work for each face of a region, at an effort of 1.
const WORK_A_FACE: f64 = 1000.0;
/// A region gets the budget of at least this many faces. Few small ones use it, as most reach their bound.
const LEAST_BUDGETED: usize = 400;
/// The most patches that are regrown together.
const REGROWN: usize = 4;
/// At first, about this share of regrowths may add a patch, to get out of a local minimum. The share falls
/// to 0 when `UPHILL_ENDS_AT` of the budget is spent.
const UPHILL_CHANCE: f64 = 0.02;
const UPHILL_ENDS_AT: f64 = 0.8;

/// Improves on `patches`, which cover `region`, until the work is spent or they are proven fewest.
pub(super) fn search(
    surface: &Surface,
    region: &Region,
    patches: Vec<Vec<FaceId>>,
    effort: f64,
    random: &mut Random,
) -> Vec<Vec<FaceId>> {
    let mut patch_set = PatchSet::new(surface, region, patches);
    refine(&mut patch_set);
    let mut best = patch_set.patches();
    // The bound only ends the search sooner, so a short search is better off with the cheap one.
    let bound = if effort < 1.0 { Surface::lower_bound_in } else { Surface::tight_lower_bound_in };
    let least = bound(surface, region);
    let budget = effort * WORK_A_FACE * patch_set.faces.len().max(LEAST_BUDGETED) as f64;
    while best.len() > least && patch_set.work < budget {
        checkpoint();
        let uphill_chance = UPHILL_CHANCE * (UPHILL_ENDS_AT - patch_set.work / budget);
        for label in patch_set.labels_by_size() {
            patch_set.work += 1.0;
            trade_border_faces(&mut patch_set, label, random);
            if !patch_set.patch(label).is_empty() && !dissolve(&mut patch_set, label) {
                regrow_around(&mut patch_set, label, random.uniform() < uphill_chance, random);
            }
        }
        if patch_set.count() < best.len() {
            best = std::cmp::min_by_key(best, patch_set.patches(), Vec::len);
        }
    }
    best
}

/// Offers about half of a patch's border faces to its neighbours.
fn trade_border_faces(patch_set: &mut PatchSet, label: u32, random: &mut Random) {
    for face in patch_set.patch(label).to_vec() {
        let takers = patch_set.patches_beside(face);
        if let Some(&to) = takers.get(random.below(2 * takers.len())) {
            patch_set.try_move(face, to);
        }
    }
}

/// Regrows a patch and some of its neighbours from random seeds. The change is undone if it takes more
/// patches than there were, though `may_add` allows one more.
fn regrow_around(patch_set: &mut PatchSet, label: u32, may_add: bool, random: &mut Random) {
    let mut group = vec![label];
    for _ in 0..1 + random.below(REGROWN - 1) {
        let mut beside = patch_set.patches_around(group[random.below(group.len())]);
        beside.retain(|other| !group.contains(other));
        group.extend(beside.get(random.below(beside.len())));
    }
    let old: Vec<Vec<FaceId>> = group.iter().map(|&label| patch_set.remove(label)).collect();
    group.extend(may_add.then(|| patch_set.spare_label()));
    let mut seeds = old.concat();
    random.shuffle(&mut seeds);
    let mut spare_labels = group.iter();
    for seed in seeds {
        if patch_set.owner(seed).is_some() {
            continue;
        }
        let Some(&label) = spare_labels.next() else {
            group.iter().for_each(|&label| _ = patch_set.remove(label));
            return group.iter().zip(old).for_each(|(&label, faces)| patch_set.put(label, faces));
        };
        patch_set.put(label, vec![seed]);
        let mut frontier: Vec<FaceId> = patch_set.surface.neighbours(seed).collect();
        while !frontier.is_empty() {
            let face = frontier.swap_remove(random.below(frontier.len()));
            if patch_set.owner(face).is_none() && patch_set.try_move(face, label) {
                frontier.extend(patch_set.surface.neighbours(face));
            }
        }
    }
}
