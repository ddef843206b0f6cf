//! Binary space partitions of solids, and booleans.
//!
//! A tree keeps its geometry as planes: every vertex is where three planes meet, and every side test is exact.
//! Coplanar and touching faces therefore need no tolerance. Only results are rounded.

mod boolean;
mod boundary;
mod build;
mod cells;
mod convex;
mod crossing;
mod deviation;
pub(crate) mod exact;
mod fill;
mod flats;
mod flush;
mod lines;
mod nudged;
mod operand;
mod outlines;
pub(crate) mod polygon;
mod polytope;
mod self_crossing;
mod splitter;
mod sweep;
pub(crate) mod tree;

use std::sync::OnceLock;

pub use boolean::Operation;
pub(crate) use boolean::{InnerPart, volume_within};
pub(crate) use build::{check_closed, painting_order};
pub(crate) use cells::solid_cells;
pub use cells::{CellOptions, SolidCells};
use exact::Vertex;
pub use lines::{Span, Transition};
pub use operand::Operand;
pub(crate) use operand::united;
use polygon::{BACK, FRONT};
pub use splitter::Splitter;
pub use sweep::Impact;
use tree::{NodeRef, Tree};

use crate::geom::{Point, require};
use crate::mesh::{FaceId, Mesh, MeshError};
use crate::options::setters;
use crate::random::DEFAULT_SEED;

pub(crate) const DEFAULT_MOST_CELLS: usize = 1_000_000;

/// Why a solid could not be partitioned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SolidError {
    /// A shell is wide open, and so is a thin wall with no inside.
    #[error(
        "the mesh is wide open at {edges} edge(s), such as that of face {face} from ({}, {}, {}) to ({}, {}, {}); filling it closes any hole",
        from.x, from.y, from.z, to.x, to.y, to.z
    )]
    #[non_exhaustive]
    Open {
        /// How many edges have one face.
        edges: usize,
        /// A face with such an edge.
        face: FaceId,
        /// One end of that edge.
        from: Point,
        /// The other end of that edge.
        to: Point,
    },
    /// The mesh has holes, through which an eye could see what the visible sets leave out.
    #[error("the mesh has holes that an eye could see through; filling it closes them")]
    SeeThrough,
    /// No shell has a sure inside.
    #[error("the mesh encloses no solid")]
    NoSolid,
    /// The tree outgrew [`BspOptions::max_cells`].
    #[error(
        "the partition needs more than its budget of {most} cells; simplify the mesh, or raise max_cells"
    )]
    #[non_exhaustive]
    TooManyCells {
        /// The budget.
        most: usize,
    },
    /// The tree is too large for the visible sets of all its leaves.
    #[error(
        "the tree has {leaves} empty leaves, and the sets of all are worked out for at most {most}; simplify the mesh, or ask about one eye at a time"
    )]
    #[non_exhaustive]
    TooManyLeaves {
        /// How many leaves are empty.
        leaves: usize,
        /// The limit.
        most: usize,
    },
    /// A level's tree was given up before it was whole.
    #[error(
        "the tree has over {most} leaves, too many to work out the sets of all; simplify the mesh, or ask about one eye at a time"
    )]
    #[non_exhaustive]
    LevelTooLarge {
        /// The limit.
        most: usize,
    },
    /// The tolerance is not from 0 to 1.
    #[error("the tolerance is a share of the volume, from 0 to 1, not {0}")]
    BadTolerance(f64),
    /// The distance within which faces are flush is negative or not finite.
    #[error("the distance within which faces are flush must be a number from 0 up, not {0}")]
    BadFlushDistance(f64),
    /// The text names no splitter.
    #[error("{0}")]
    BadSplitter(String),
    /// A result is beyond a mesh's limits.
    #[error(transparent)]
    Mesh(#[from] MeshError),
}

/// How a tree is built.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BspOptions {
    /// How planes are picked.
    pub splitter: Splitter,
    /// The same seed gives the same tree. The default is 1.
    pub seed: u64,
    /// A tree can need the square of the number of faces, so it gives up at this many leaves,
    /// solid and empty together. The default is a million.
    pub max_cells: usize,
}

setters!(BspOptions { with_splitter => splitter: Splitter, with_seed => seed: u64, with_max_cells => max_cells: usize });

impl Default for BspOptions {
    fn default() -> Self {
        Self { splitter: Splitter::default(), seed: DEFAULT_SEED, max_cells: DEFAULT_MOST_CELLS }
    }
}

/// Where a point is, against a solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// The point is in the solid's material.
    Inside,
    /// The point is exactly on the solid's surface.
    OnSurface,
    /// The point is outside the solid, or in a cavity.
    Outside,
}

/// A closed mesh's space, cut into convex leaves that are each all solid or all empty.
///
/// # Panics
///
/// A query panics if a point, a direction or a size is NaN or beyond ±1e30. No answer would be safe.
///
/// ```
/// use hullwright::{Bsp, Location, Mesh, Point, Vector};
///
/// let torus = Bsp::new(&Mesh::built_in("torus").unwrap())?;
/// assert_eq!(torus.classify(&Point::new(1.0, 0.0, 0.0)), Location::Inside);
/// let wall = torus.first_transition(&Point::origin(), &Vector::x()).unwrap();
/// assert!(wall.is_entering && (wall.steps - 0.65).abs() < 1e-12);
/// # Ok::<(), hullwright::SolidError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bsp {
    pub(crate) tree: Tree,
    pub(crate) mesh: Mesh,
    pub(crate) options: BspOptions,
    brushes: OnceLock<sweep::Brushes>,
}

impl Bsp {
    /// Partitions a closed mesh with the default options, on all cores.
    pub fn new(mesh: &Mesh) -> Result<Self, SolidError> {
        Self::with_options(mesh, &BspOptions::default())
    }

    /// Partitions a closed mesh with options of your choice.
    pub fn with_options(mesh: &Mesh, options: &BspOptions) -> Result<Self, SolidError> {
        Ok(Self {
            tree: build::solid_tree(mesh, options)?,
            mesh: mesh.clone(),
            options: *options,
            brushes: OnceLock::new(),
        })
    }

    /// The number of leaves, which are numbered from 0.
    pub fn leaf_count(&self) -> usize {
        self.tree.is_solid.len()
    }

    /// The most planes on the way to a leaf.
    pub fn depth(&self) -> usize {
        self.tree.depth
    }

    /// Whether there is such a leaf, and it is solid.
    pub fn is_solid(&self, leaf: usize) -> bool {
        self.tree.is_solid.get(leaf) == Some(&true)
    }

    /// The volume of the solid leaves. Where shells overlap, it counts once.
    pub fn volume(&self) -> f64 {
        self.tree.volume()
    }

    /// The leaves that hold `point`: one, unless it is on a border.
    pub fn leaves_at(&self, point: &Point) -> Vec<usize> {
        require::in_range("a point", &point.coords);
        let (vertex, mut leaves) = (Vertex::at(point), Vec::new());
        let mut waiting = vec![self.tree.root()];
        while let Some(link) = waiting.pop() {
            match link {
                NodeRef::Leaf(leaf) => leaves.push(leaf),
                NodeRef::Node(node) => {
                    let node = &self.tree.nodes[node];
                    let side = node.plane.side(&vertex);
                    waiting.extend((side >= 0).then_some(node.children[FRONT]));
                    waiting.extend((side <= 0).then_some(node.children[BACK]));
                }
            }
        }
        leaves
    }

    /// Whether `point` is in the material, on its surface or outside.
    pub fn classify(&self, point: &Point) -> Location {
        let leaves = self.leaves_at(point);
        match leaves.iter().filter(|&&leaf| self.is_solid(leaf)).count() {
            0 => Location::Outside,
            solid if solid == leaves.len() => Location::Inside,
            _ => Location::OnSurface,
        }
    }

    /// The faces, cut into convex polygons and ordered so that none hides a later one from `eye`.
    pub fn back_to_front(&self, eye: &Point) -> Vec<(FaceId, &[Point])> {
        require::in_range("an eye", &eye.coords);
        let eye = Vertex::at(eye);
        let order = self.tree.back_to_front(|plane| plane.side(&eye) > 0);
        order.into_iter().map(|(face, corners)| (*face, &corners[..])).collect()
    }

    /// The mesh that the tree partitions.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The options that the tree was built with.
    pub fn options(&self) -> &BspOptions {
        &self.options
    }

    /// The leaves that are not solid, in ascending order.
    pub fn empty_leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.leaf_count()).filter(|&leaf| !self.is_solid(leaf))
    }

    /// A row for each node, the root first: its plane's four coefficients, and its children in front and
    /// behind. Leaf `n` is written as `-1 - n`.
    pub(crate) fn node_table(&self) -> impl Iterator<Item = [f64; 6]> {
        self.tree.nodes.iter().map(|node| {
            let [front, back] = node.children.map(|child| match child {
                NodeRef::Node(node) => node as f64,
                NodeRef::Leaf(leaf) => -1.0 - leaf as f64,
            });
            let normal = node.plane.normal;
            [normal.x, normal.y, normal.z, node.plane.offset, front, back]
        })
    }
}

impl Tree {
    fn volume(&self) -> f64 {
        self.map_solid(|_, region| region.volume()).iter().fold(0.0, |sum, volume| sum + volume)
    }
}
