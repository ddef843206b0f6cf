//! Local improvement of any decomposition.

use super::patch_set::PatchSet;

/// Dissolving and evening out alternate this many times, as each opens moves for the other. Later rounds
/// gain next to nothing.
const ROUNDS: usize = 3;

/// Makes the patches' sizes more even, and never adds a patch.
pub(super) fn refine(patch_set: &mut PatchSet) {
    for _ in 0..ROUNDS {
        for label in patch_set.labels_by_size() {
            dissolve(patch_set, label);
        }
        even_out(patch_set);
    }
}

/// Shares a patch among its neighbours or, failing that, merges it into one of them. Returns whether the
/// patch is gone.
pub(super) fn dissolve(patch_set: &mut PatchSet, label: u32) -> bool {
    let mut neighbours = patch_set.patches_around(label);
    // A merge is tried from its smaller side.
    neighbours.retain(|&other| patch_set.patch(other).len() >= patch_set.patch(label).len());
    hand_over(patch_set, label, None)
        || neighbours.into_iter().any(|other| hand_over(patch_set, label, Some(other)))
}

fn hand_over(patch_set: &mut PatchSet, label: u32, only_to: Option<u32>) -> bool {
    let (mut waiting, mut moved) = (patch_set.patch(label).to_vec(), Vec::new());
    while let Some(face) = waiting.pop() {
        if patch_set.owner(face) != Some(label) {
            continue;
        }
        let mut takers = patch_set
            .patches_beside(face)
            .into_iter()
            .filter(|&to| only_to.is_none_or(|only| only == to));
        if takers.any(|to| patch_set.try_move_unconnected(face, to)) {
            moved.push(face);
            waiting.extend(patch_set.surface.neighbours(face));
        }
    }
    let is_gone = patch_set.patch(label).is_empty();
    if !is_gone {
        moved.into_iter().rev().for_each(|face| patch_set.give_back(face, label));
    }
    is_gone
}

/// Moves border faces from larger patches to smaller ones. Each move lowers the sum of the squared
/// sizes, so the loop ends.
fn even_out(patch_set: &mut PatchSet) {
    let mut waiting: std::collections::VecDeque<_> = patch_set.faces.iter().copied().collect();
    while let Some(face) = waiting.pop_front() {
        let size = patch_set.owner(face).map_or(0, |label| patch_set.patch(label).len());
        if patch_set
            .patches_beside(face)
            .into_iter()
            .any(|to| patch_set.patch(to).len() + 1 < size && patch_set.try_move(face, to))
        {
            waiting.extend(patch_set.surface.neighbours(face));
        }
    }
}
