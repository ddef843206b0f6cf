//! The region quadtree of a map of classes.

use std::collections::BTreeMap;

use super::Grid;
use super::rectangles::Rectangle;

/// A node with this bit is a leaf, and its other bits number its class. Any other node holds the
/// index of the first of its four children.
const LEAF: u32 = 1 << 31;

/// A map of classes, cut into quarters until each square is pure enough to be given one class.
///
/// The map lies in the top left of a square whose side is a power of two, and only its own pixels
/// count. The tree does not keep the map.
///
/// ```
/// use hullwright::{Grid, RegionQuadtree};
///
/// let is_water = Grid::from_fn(64, 64, |column, row| column < 32 || (column, row) == (50, 9))?;
/// let (exact, rough) = (RegionQuadtree::new(&is_water, 1.0)?, RegionQuadtree::new(&is_water, 0.95)?);
/// assert_eq!((exact.leaf_count(), exact.class_at(50, 9)), (19, Some(true)));
/// assert_eq!((rough.leaf_count(), rough.class_at(50, 9)), (4, Some(false)));
/// assert_eq!(rough.misclassified(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct RegionQuadtree<T> {
    size: [usize; 2],
    classes: Vec<(T, usize)>,
    nodes: Vec<u32>,
    leaf_count: usize,
    depth: usize,
    misclassified: usize,
}

/// A purity that is not above 0 and at most 1.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the purity must be above 0 and at most 1, such as 0.95, not {0}")]
pub struct BadPurity(f64);

#[doc(hidden)]
pub fn check_purity(purity: f64) -> Result<f64, BadPurity> {
    if purity > 0.0 && purity <= 1.0 { Ok(purity) } else { Err(BadPurity(purity)) }
}

/// A node's square, which may reach out of the map.
#[derive(Clone, Copy)]
struct Square {
    column: usize,
    row: usize,
    side: usize,
}

impl Square {
    fn around([width, height]: [usize; 2]) -> Self {
        Self { column: 0, row: 0, side: width.max(height).next_power_of_two() }
    }

    /// Gives the top two quarters, and then the bottom two.
    fn quarters(self) -> [Self; 4] {
        let side = self.side / 2;
        [0, 1, 2, 3].map(|k| Self {
            column: self.column + k % 2 * side,
            row: self.row + k / 2 * side,
            side,
        })
    }

    fn within(self, [width, height]: [usize; 2]) -> Option<Rectangle> {
        let Self { column, row, side } = self;
        (column < width && row < height).then(|| Rectangle {
            columns: column..width.min(column + side),
            rows: row..height.min(row + side),
        })
    }
}

impl<T: Copy + Ord> RegionQuadtree<T> {
    /// Builds the tree. A square is a leaf once one class has the share `purity` of its pixels, so
    /// a purity of 1 loses nothing. A leaf takes its commonest class, or the least of those that
    /// tie.
    pub fn new(map: &Grid<T>, purity: f64) -> Result<Self, BadPurity> {
        let purity = check_purity(purity)?;
        let runs = || map.values().chunk_by(|a, b| a == b);
        let mut pixels = BTreeMap::new();
        runs().for_each(|run| *pixels.entry(run[0]).or_insert(0) += run.len());
        let classes = Vec::from_iter(pixels);
        let mut numbers = Vec::with_capacity(map.values().len());
        for run in runs() {
            let number = classes.partition_point(|&(class, _)| class < run[0]);
            numbers.extend(std::iter::repeat_n(number as u32, run.len()));
        }
        let counts = vec![0; classes.len()];
        let mut counter =
            ClassCounter { numbers, width: map.width(), purity, counts, seen: Vec::new() };
        let size = [map.width(), map.height()];
        let mut tree =
            Self { size, classes, nodes: vec![LEAF], leaf_count: 0, depth: 0, misclassified: 0 };
        tree.grow(0, Square::around(size), 0, &mut counter);
        tree.nodes.shrink_to_fit();
        Ok(tree)
    }

    fn grow(&mut self, node: usize, square: Square, depth: usize, counter: &mut ClassCounter) {
        let Some(pixels) = square.within(self.size) else { return };
        if let Some((class, others)) = counter.pure_class(&pixels) {
            self.nodes[node] = LEAF | class;
            self.leaf_count += 1;
            self.depth = self.depth.max(depth);
            self.misclassified += others;
        } else {
            let first = self.nodes.len();
            self.nodes[node] = first as u32;
            self.nodes.extend([LEAF; 4]);
            for (child, quarter) in (first..).zip(square.quarters()) {
                self.grow(child, quarter, depth + 1, counter);
            }
        }
    }

    /// The class of the leaf that holds a pixel, or None if the pixel is outside the map.
    pub fn class_at(&self, column: usize, row: usize) -> Option<T> {
        if column >= self.size[0] || row >= self.size[1] {
            return None;
        }
        let (mut node, mut side) = (self.nodes[0], Square::around(self.size).side);
        while node & LEAF == 0 {
            side /= 2;
            let quarter = usize::from(column & side != 0) + 2 * usize::from(row & side != 0);
            node = self.nodes[node as usize + quarter];
        }
        Some(self.class_of(node))
    }

    /// Lists each leaf's pixels and class, depth first. A leaf at the map's edge may be cut short.
    pub fn leaves(&self) -> impl Iterator<Item = (Rectangle, T)> {
        let mut waiting = vec![(self.nodes[0], Square::around(self.size))];
        std::iter::from_fn(move || {
            loop {
                let (node, square) = waiting.pop()?;
                if node & LEAF == 0 {
                    let children = self.nodes[node as usize..][..4].iter().copied();
                    waiting.extend(children.zip(square.quarters()).rev());
                } else if let Some(pixels) = square.within(self.size) {
                    return Some((pixels, self.class_of(node)));
                }
            }
        })
    }

    fn class_of(&self, leaf: u32) -> T {
        self.classes[(leaf & !LEAF) as usize].0
    }

    /// The map's width and height, in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The map's classes, ascending, each with the number of its pixels.
    pub fn classes(&self) -> &[(T, usize)] {
        &self.classes
    }

    /// The number of leaves.
    pub fn leaf_count(&self) -> usize {
        self.leaf_count
    }

    /// How many times the smallest leaf was quartered.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// How many pixels are in a leaf of another class.
    pub fn misclassified(&self) -> usize {
        self.misclassified
    }

    /// The memory that the tree's nodes take, at four bytes each.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
    }

    /// The memory that the map would take, with just enough whole bytes a pixel for its classes.
    pub fn image_bytes(&self) -> usize {
        let bits = self.classes.len().next_power_of_two().ilog2().max(1);
        self.size[0] * self.size[1] * bits.div_ceil(8) as usize
    }
}

/// The state for counting the classes in one rectangle after another.
struct ClassCounter {
    /// Each pixel's class, by its place among the classes.
    numbers: Vec<u32>,
    width: usize,
    purity: f64,
    /// The pixels of each class so far. All the counts are 0 between calls.
    counts: Vec<usize>,
    seen: Vec<u32>,
}

impl ClassCounter {
    /// Finds the class that has enough of the pixels, if one has, and the number of other pixels.
    fn pure_class(&mut self, pixels: &Rectangle) -> Option<(u32, usize)> {
        let Self { numbers, width, purity, counts, seen } = self;
        let (all, mut counted, mut leader) = (pixels.area(), 0, 0);
        let is_pure = pixels.rows.clone().all(|row| {
            for run in numbers[row * *width..][pixels.columns.clone()].chunk_by(|a, b| a == b) {
                let class = run[0] as usize;
                seen.extend((counts[class] == 0).then_some(run[0]));
                counts[class] += run.len();
                if (counts[class], leader) > (counts[leader], class) {
                    leader = class;
                }
            }
            counted += pixels.columns.len();
            // The rectangle can still be pure if all its other pixels have the leading class.
            (counts[leader] + all - counted) as f64 / all as f64 >= *purity
        });
        let found = is_pure.then(|| (leader as u32, all - counts[leader]));
        seen.drain(..).for_each(|class| counts[class as usize] = 0);
        found
    }
}
