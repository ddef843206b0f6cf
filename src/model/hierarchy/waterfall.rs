//! Cutting a set between the natural regions of its mesh.

use std::collections::{BTreeMap, BTreeSet};

use super::moments::Moments;
use super::split::{SplitItem, SplitRule, is_balanced};
use crate::mesh::FaceId;
use crate::segment::{PartitionTree, RegionId};

/// Cuts as [`SplitRule::cut`] does, but keeps regions whole. It uses the coarsest layer of regions
/// in which the compact rule finds a balanced cut, if there is one. An item belongs to the region
/// of its `face`.
pub(super) fn cut_between_regions(
    regions: &PartitionTree,
    items: &mut [SplitItem],
    face: impl Fn(&SplitItem) -> FaceId,
) -> Option<usize> {
    (0..regions.layer_count() - 1).rev().find_map(|layer| {
        let region_of = |item: &SplitItem| regions.region_at(face(item).0, layer);
        let first = region_of(&items[0]);
        items.iter().find(|item| region_of(item) != first)?;
        let mut sums = BTreeMap::<RegionId, Moments>::new();
        for item in items.iter() {
            let sum = sums.entry(region_of(item)).or_default();
            *sum = *sum + item.moments;
        }
        let mut wholes: Vec<_> =
            sums.into_iter().map(|(region, moments)| SplitItem::new(moments, region.0)).collect();
        let count = SplitRule::Compact.cut(&mut wholes);
        let first_side: BTreeSet<u32> = wholes[..count].iter().map(|whole| whole.id).collect();
        let is_first = |item: &SplitItem| first_side.contains(&region_of(item).0);
        items.sort_by_cached_key(|item| !is_first(item));
        Some(items.partition_point(is_first)).filter(|&count| is_balanced(count, items.len()))
    })
}
