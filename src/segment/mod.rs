//! Partition trees by watershed and waterfall, over any graph with weighted edges.
//!
//! The watershed gives the finest layer. A waterfall pass is the same watershed on the graph of a
//! layer's regions, whose edges are those that cross a border. Each region then spills into a
//! neighbour over its lowest pass, so their number at least halves.

mod buckets;
mod concavity;
mod gradient;
mod watershed;

use std::fmt;
use std::sync::OnceLock;

use buckets::Buckets;
use watershed::{Basins, Edge, lowest_edges, watershed};

/// The limit admits every grid. Each pass halves the regions that have a border, so there are at
/// most 27 layers below the root, and the elements and all regions can be counted in 32 bits.
const MOST_ELEMENTS: usize = crate::maps::MAX_SAMPLES;

/// A node of a [`PartitionTree`]. Nodes are numbered from 0, layer by layer from the finest, and
/// within a layer in the order of their first elements. The root is the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(pub u32);

impl RegionId {
    /// The region's index in arrays that have an entry for each region.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for RegionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Why a graph has no partition tree. Edges are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// The graph has no element, or over 150 million.
    #[error("a partition tree takes from 1 to {MOST_ELEMENTS} elements, not {0}")]
    ElementCount(usize),
    /// An edge ends at no element.
    #[error("edge {edge} ends at element {element}, but there are only {count}, counted from 0")]
    NoSuchElement {
        /// The number of the edge.
        edge: usize,
        /// The end that is no element.
        element: u32,
        /// The number of elements.
        count: usize,
    },
    /// This edge's weight is NaN.
    #[error("the weight of edge {0} is not a number")]
    NanWeight(usize),
    /// An image's grids have different widths or heights.
    #[error("the image's channels, and its grid of missing pixels, must have one size")]
    UnequalGrids,
}

/// A hierarchy of partitions of a graph's vertices, which are its *elements*: pixels, faces or
/// anything else. Layer 0 is the watershed, each later one merges whole regions of the one below,
/// and the last is one root.
///
/// A region that is marked as [identified](Self::identify) is taken out of its ancestors. Methods
/// panic if given a region, an element or a layer that the tree does not have.
///
/// ```
/// use hullwright::PartitionTree;
///
/// // Six elements in a row: a kidney, and two bits of liver.
/// let edges = [(0, 1, 1.0), (1, 2, 9.0), (2, 3, 2.0), (3, 4, 5.0), (4, 5, 3.0)];
/// let mut tree = PartitionTree::new(6, edges)?;
/// let (kidney, all) = (tree.region_at(0, 0), tree.root());
/// assert!(tree.children(all).len() == 3 && tree.is_ancestor(all, kidney));
///
/// tree.identify(kidney);
/// assert_eq!(tree.members(all), [2, 3, 4, 5]);
/// # Ok::<(), hullwright::GraphError>(())
/// ```
#[derive(Clone, Debug)]
pub struct PartitionTree {
    /// Each element's region in layer 0.
    basins: Vec<u32>,
    /// The first region of each layer, and then the number of regions.
    starts: Vec<u32>,
    /// The parent of each region but the root.
    parents: Vec<u32>,
    sizes: Vec<u32>,
    passes: Vec<f64>,
    identified: Vec<bool>,
    /// The elements of each region of layer 0, and the children of each other one.
    contents: OnceLock<Buckets>,
}

impl PartitionTree {
    /// Builds the tree of a graph on the elements `0..elements`. Each edge has two ends and a
    /// weight, and borders form along high edges. The edges are read several times, and not stored.
    ///
    /// The edges' order does not matter, a loop has no effect, and of parallel edges the lowest
    /// counts. Weights may be negative or infinite. Separate components meet only in the root.
    pub fn new(
        elements: usize,
        edges: impl IntoIterator<Item = (u32, u32, f64), IntoIter: Clone>,
    ) -> Result<Self, GraphError> {
        check_count(elements)?;
        let edges = edges.into_iter();
        for (edge, (a, b, weight)) in edges.clone().enumerate() {
            if a.max(b) as usize >= elements {
                return Err(GraphError::NoSuchElement { edge, element: a.max(b), count: elements });
            } else if weight.is_nan() {
                return Err(GraphError::NanWeight(edge));
            }
        }
        Ok(Self::of_sound_graph(elements, edges.filter(|(a, b, _)| a != b)))
    }

    fn of_sound_graph(elements: usize, edges: impl Iterator<Item = Edge> + Clone) -> Self {
        let Basins { labels: basins, mut count } =
            watershed(&lowest_edges(elements, edges.clone()), edges.clone());
        let mut borders = Vec::new();
        edges.for_each(|edge| borders.extend(across(&basins, edge)));
        let (mut starts, mut parents, mut passes) = (vec![0], Vec::new(), Vec::new());
        while count > 1 {
            let lowest = lowest_edges(count, borders.iter().copied());
            let merged = match borders.is_empty() {
                true => Basins { labels: vec![0; count], count: 1 },
                false => watershed(&lowest, borders.iter().copied()),
            };
            let next = (parents.len() + count) as u32;
            starts.push(next);
            parents.extend(merged.labels.iter().map(|label| next + label));
            passes.extend(lowest);
            borders.retain_mut(|edge| across(&merged.labels, *edge).map(|it| *edge = it).is_some());
            count = merged.count;
        }
        passes.push(f64::INFINITY);
        starts.push(passes.len() as u32);

        let mut sizes = vec![0; passes.len()];
        basins.iter().for_each(|&basin| sizes[basin as usize] += 1);
        (0..parents.len()).for_each(|child| sizes[parents[child] as usize] += sizes[child]);
        let identified = vec![false; sizes.len()];
        Self { basins, starts, parents, sizes, passes, identified, contents: OnceLock::new() }
    }

    /// The number of elements.
    pub fn element_count(&self) -> usize {
        self.basins.len()
    }

    /// The number of layers, the root's included.
    pub fn layer_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Every region of every layer, in order.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = RegionId> + Clone + use<> {
        (0..self.sizes.len() as u32).map(RegionId)
    }

    /// The regions of one layer, in order.
    pub fn layer(&self, layer: usize) -> impl ExactSizeIterator<Item = RegionId> + Clone + use<> {
        (self.starts[layer]..self.starts[layer + 1]).map(RegionId)
    }

    /// The finest layer with at most so many regions, or else the root's.
    pub fn finest_layer_within(&self, regions: usize) -> usize {
        let last = self.layer_count() - 1;
        (0..last).find(|&layer| self.layer(layer).len() <= regions).unwrap_or(last)
    }

    /// The region that is all the others' ancestor.
    pub fn root(&self) -> RegionId {
        RegionId(self.parents.len() as u32)
    }

    /// The layer that `region` is in.
    pub fn layer_of(&self, region: RegionId) -> usize {
        assert!(region <= self.root(), "the tree has no region {region}");
        self.starts.partition_point(|&start| start <= region.0) - 1
    }

    /// The region of the next layer that `region` was merged into. The root has none.
    pub fn parent(&self, region: RegionId) -> Option<RegionId> {
        (region != self.root()).then(|| RegionId(self.parents[region.index()]))
    }

    /// The regions that were merged into `region`, in order. A region of layer 0 has none.
    pub fn children(&self, region: RegionId) -> impl ExactSizeIterator<Item = RegionId> + Clone {
        let children = if self.is_basin(region) { &[] } else { self.contents(region) };
        children.iter().copied().map(RegionId)
    }

    /// The parent of `region`, that one's parent, and so on up to the root.
    pub fn ancestors(&self, region: RegionId) -> impl Iterator<Item = RegionId> + Clone {
        std::iter::successors(self.parent(region), |&below| self.parent(below))
    }

    /// Whether `above` is one of the ancestors of `below`. No region is its own.
    pub fn is_ancestor(&self, above: RegionId, below: RegionId) -> bool {
        self.ancestors(below).find(|&ancestor| ancestor >= above) == Some(above)
    }

    /// The elements of `region`, ascending, without those of any identified region below it.
    pub fn members(&self, region: RegionId) -> Vec<u32> {
        let (mut members, mut waiting) = (Vec::with_capacity(self.size(region)), vec![region]);
        while let Some(next) = waiting.pop() {
            if self.is_basin(next) {
                members.extend(self.contents(next));
            }
            waiting.extend(self.children(next).filter(|&child| !self.is_identified(child)));
        }
        members.sort_unstable();
        members
    }

    /// The number of a region's [members](Self::members).
    pub fn size(&self, region: RegionId) -> usize {
        self.sizes[region.index()] as usize
    }

    /// The lowest weight on a region's border, over which it spills into its parent. It is infinite
    /// if no edge leaves the region.
    pub fn pass(&self, region: RegionId) -> f64 {
        self.passes[region.index()]
    }

    /// Sums `measure` over the [members](Self::members) of each region, to give an area, say, or
    /// with [`size`](Self::size) a mean. `measure` is called once for each element.
    pub fn totals(&self, mut measure: impl FnMut(u32) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.sizes.len()];
        for (&basin, element) in self.basins.iter().zip(0..) {
            totals[basin as usize] += measure(element);
        }
        for child in (0..self.parents.len()).filter(|&child| !self.identified[child]) {
            totals[self.parents[child] as usize] += totals[child];
        }
        totals
    }

    /// The region of `layer` that has `element`, or the identified region below it that has taken
    /// it.
    pub fn region_at(&self, element: u32, layer: usize) -> RegionId {
        self.holder(self.basins[element as usize], layer)
    }

    /// Gives [`region_at`](Self::region_at) for each element in turn.
    pub fn labels(&self, layer: usize) -> impl ExactSizeIterator<Item = RegionId> + Clone {
        let holders: Vec<_> = self.layer(0).map(|basin| self.holder(basin.0, layer)).collect();
        self.basins.iter().map(move |&basin| holders[basin as usize])
    }

    /// Marks `region` as identified, which takes its members out of all its ancestors. The tree
    /// keeps its shape, so an ancestor may be left with no member.
    pub fn identify(&mut self, region: RegionId) {
        self.mark(region, true);
    }

    /// Undoes [`identify`](Self::identify).
    pub fn unidentify(&mut self, region: RegionId) {
        self.mark(region, false);
    }

    /// Whether `region` is marked as identified.
    pub fn is_identified(&self, region: RegionId) -> bool {
        self.identified[region.index()]
    }

    fn mark(&mut self, mut region: RegionId, is_identified: bool) {
        if std::mem::replace(&mut self.identified[region.index()], is_identified) == is_identified {
            return;
        }
        let moved = self.sizes[region.index()];
        while let Some(parent) = self.parent(region) {
            let size = &mut self.sizes[parent.index()];
            *size = if is_identified { *size - moved } else { *size + moved };
            // The ancestors of an identified region have lost all its members already.
            if self.is_identified(parent) {
                break;
            }
            region = parent;
        }
    }

    fn holder(&self, mut region: u32, layer: usize) -> RegionId {
        assert!(layer < self.layer_count(), "the tree has no layer {layer}");
        while region < self.starts[layer] && !self.identified[region as usize] {
            region = self.parents[region as usize];
        }
        RegionId(region)
    }

    fn is_basin(&self, region: RegionId) -> bool {
        region.0 < self.starts[1]
    }

    fn contents(&self, region: RegionId) -> &[u32] {
        let sorted = || {
            let [elements, children] =
                [&self.basins, &self.parents].map(|holders| holders.iter().copied().zip(0..));
            Buckets::new(self.sizes.len(), elements.chain(children))
        };
        self.contents.get_or_init(sorted).get(region.0)
    }
}

fn check_count(elements: usize) -> Result<(), GraphError> {
    match elements {
        1..=MOST_ELEMENTS => Ok(()),
        _ => Err(GraphError::ElementCount(elements)),
    }
}

/// The edge between the regions of an edge's two ends, unless they are the same region.
fn across(labels: &[u32], (a, b, weight): Edge) -> Option<Edge> {
    let (a, b) = (labels[a as usize], labels[b as usize]);
    (a != b).then_some((a, b, weight))
}
