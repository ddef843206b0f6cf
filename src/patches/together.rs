//! Growing all of a region's patches at once, the smallest first.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::patch_set::PatchSet;
use super::refine::dissolve;
use crate::mesh::FaceId;

/// Covers the region of an empty `patch_set`. The `trial` patches of a greedy run say how many seeds are
/// needed and where. A face that no patch can take becomes a new seed, whose patch is merged away again if
/// it can be.
pub(super) fn grow_together(patch_set: &mut PatchSet, trial: &[Vec<FaceId>]) {
    grow_from(patch_set, trial.iter().map(|patch| patch[0]));
    for &face in patch_set.faces {
        if patch_set.owner(face).is_none() {
            grow_from(patch_set, [face]);
        }
    }
    let mean = patch_set.faces.len().div_ceil(trial.len());
    for label in patch_set.labels_by_size() {
        if patch_set.count() > trial.len() && patch_set.patch(label).len() <= mean {
            dissolve(patch_set, label);
        }
    }
}

fn grow_from(patch_set: &mut PatchSet, seeds: impl IntoIterator<Item = FaceId>) {
    let start = |seed| {
        (patch_set.add(vec![seed]), patch_set.surface.neighbours(seed).collect::<VecDeque<_>>())
    };
    let mut growing: Vec<(u32, VecDeque<FaceId>)> = seeds.into_iter().map(start).collect();
    let mut turns: BinaryHeap<_> = (0..growing.len()).map(|at| Reverse((1, at))).collect();
    while let Some(Reverse((size, at))) = turns.pop() {
        let (label, frontier) = &mut growing[at];
        let mut candidates = std::iter::from_fn(|| frontier.pop_front());
        if let Some(face) = candidates
            .find(|&face| patch_set.owner(face).is_none() && patch_set.try_move(face, *label))
        {
            frontier.extend(patch_set.surface.neighbours(face));
            turns.push(Reverse((size + 1, at)));
        }
    }
}
