//! Dividing a set of patches, or of one patch's faces, in two.

use super::moments::Moments;
use crate::geom::{Vector, span};
use crate::suggest::names;

/// Where the hierarchy cuts a set of faces. The first four rules cut across the direction in which
/// the set is longest.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum SplitRule {
    /// Cuts so that both sides have as many triangles.
    Median,
    /// Cuts halfway between the two outermost centres.
    Midpoint,
    /// Cuts at the mean of the centres.
    Mean,
    /// Cuts at the widest gap between centres, within the middle half of them.
    Gap,
    /// Cuts across any principal direction, wherever the two sides come out smallest and flattest.
    /// Only this rule may cut through a large flat patch before separating it from the others.
    #[default]
    Compact,
    /// Cuts between the mesh's [natural regions](crate::PartitionTree::of_mesh), the coarsest
    /// first. The compact rule shares them out, and cuts within the finest.
    Waterfall,
}

names!(SplitRule, "split rule", {
    Median => "median",
    Midpoint => "midpoint",
    Mean => "mean",
    Gap => "gap",
    Compact => "compact",
    Waterfall => "waterfall",
});

/// A patch or a face.
#[derive(Clone, Copy, Debug)]
pub(super) struct SplitItem {
    pub moments: Moments,
    /// The place of the item's centre along the direction of the current cut.
    place: f64,
    /// The patch's number if the item has several faces, and otherwise the face's.
    pub id: u32,
}

impl SplitItem {
    pub fn new(moments: Moments, id: u32) -> Self {
        Self { moments, place: 0.0, id }
    }

    pub fn faces(&self) -> u32 {
        self.moments.faces as u32
    }
}

/// How many places along each direction the compact rule tries.
const BINS: usize = 12;
/// No cut leaves a side with less than this share of the items, which bounds the tree's depth.
const LEAST_SHARE: usize = 16;

impl SplitRule {
    /// Reorders two or more `items` and returns how many are on the first side, at least one.
    pub(super) fn cut(self, items: &mut [SplitItem]) -> usize {
        let count = items.len();
        if count == 2 {
            return 1;
        }
        let whole: Moments = items.iter().map(|item| item.moments).sum();
        let axes = whole.axes();
        place_along(items, &axes[0], &whole);
        let by_place = |a: &SplitItem, b: &SplitItem| a.place.total_cmp(&b.place);
        let first_side = match self {
            Self::Compact | Self::Waterfall => {
                let cuts =
                    axes.iter().filter_map(|axis| Some((axis, cheapest_cut(items, axis, &whole)?)));
                cuts.min_by(|(_, a), (_, b)| a.cost.total_cmp(&b.cost)).map_or(0, |(axis, cut)| {
                    place_along(items, axis, &whole);
                    partition(items, cut.threshold)
                })
            }
            Self::Mean => partition(items, 0.0),
            Self::Midpoint => {
                let (low, high) = span(items.iter().map(|item| item.place));
                partition(items, (low + high) / 2.0)
            }
            Self::Median => {
                items.sort_unstable_by(by_place);
                let mut spare = items.iter().map(|item| i64::from(item.faces())).sum::<i64>();
                let is_short = |item: &&SplitItem| {
                    spare -= 2 * i64::from(item.faces());
                    spare + i64::from(item.faces()) > 0
                };
                items.iter().take_while(is_short).count()
            }
            Self::Gap => {
                items.sort_unstable_by(by_place);
                let gap = |&at: &usize| items[at].place - items[at - 1].place;
                let middle = count.div_ceil(4)..=count - count.div_ceil(4);
                middle.max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(1)
            }
        };
        if is_balanced(first_side, count) {
            return first_side;
        }
        items.select_nth_unstable_by(count / 2, by_place);
        count / 2
    }
}

pub(super) fn is_balanced(first_side: usize, count: usize) -> bool {
    let least = count.div_ceil(LEAST_SHARE);
    (least..=count - least).contains(&first_side)
}

/// Measures each centre from the mean.
fn place_along(items: &mut [SplitItem], axis: &Vector, whole: &Moments) {
    let mean = whole.mean().dot(axis);
    items.iter_mut().for_each(|item| item.place = item.moments.mean().dot(axis) - mean);
}

struct ItemCut {
    threshold: f64,
    cost: f64,
}

/// The surface area heuristic of ray tracing, with moments in place of boxes.
fn cheapest_cut(items: &mut [SplitItem], axis: &Vector, whole: &Moments) -> Option<ItemCut> {
    place_along(items, axis, whole);
    let (low, high) = span(items.iter().map(|item| item.place));
    let (mut bins, per_length) = ([Moments::default(); BINS], BINS as f64 / (high - low));
    for item in items {
        let bin = &mut bins[(((item.place - low) * per_length) as usize).min(BINS - 1)];
        *bin = *bin + item.moments;
    }
    // Faces are tested four at a time, so a fifth costs as much as the first.
    let cost = |side: Moments| side.opening_cost() * f64::from((side.faces as u32).div_ceil(4));
    let mut below = Moments::default();
    let cuts = (1..BINS).filter(|&bin| bins[bin - 1].faces > 0.0).filter_map(|bin| {
        below = below + bins[bin - 1];
        let threshold = low + bin as f64 / per_length;
        (below.faces < whole.faces)
            .then(|| ItemCut { threshold, cost: cost(below) + cost(*whole - below) })
    });
    cuts.min_by(|a, b| a.cost.total_cmp(&b.cost))
}

fn partition(items: &mut [SplitItem], threshold: f64) -> usize {
    let mut below = 0;
    for at in 0..items.len() {
        let is_below = items[at].place < threshold;
        items.swap(at, below);
        below += usize::from(is_below);
    }
    below
}
