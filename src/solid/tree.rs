//! The nodes of a tree, and walks over them. A convex mesh makes a long chain, so none recurses.

use std::sync::Arc;

use rayon::prelude::*;

use super::exact::ExactPlane;
use super::polygon::{BACK, FRONT, Polygon};
use super::polytope::{ExactPolytope, Halves};
use crate::geom::{Bounds, Point};
use crate::mesh::FaceId;
use crate::workers::{cancellable, checkpoint};

/// A walk is shared among threads in about this many subtrees.
const SUBTREES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NodeRef {
    Node(usize),
    Leaf(usize),
}

/// A convex fragment of a face: the face's number, and the fragment's corners.
pub(crate) type Fragment = (FaceId, Vec<Point>);

#[derive(Clone, Debug)]
pub(crate) struct BspNode {
    pub plane: Arc<ExactPlane>,
    pub children: [NodeRef; 2],
    /// The fragments of faces that lie in the plane.
    pub fragments: Vec<Fragment>,
}

/// A BSP tree, whose nodes are numbered level by level.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub nodes: Vec<BspNode>,
    pub is_solid: Vec<bool>,
    pub depth: usize,
    /// A box around everything solid.
    pub bounds: Bounds,
}

/// What becomes of a region.
pub(crate) enum Step<T> {
    Leaf { is_solid: bool },
    Split(Arc<ExactPlane>, Vec<Fragment>, [T; 2]),
}

pub(crate) enum Visit<'a> {
    /// A node, and the part of its plane that is in its region.
    Node(usize, Polygon),
    Leaf(usize, &'a ExactPolytope),
}

/// Where two leaves meet: the one in front, and the one behind.
pub(crate) struct Border {
    pub node: usize,
    pub leaves: [usize; 2],
    pub polygon: Polygon,
}

impl Tree {
    /// Grows a tree a level at a time, on all cores. Returns None if it would have more than `max_cells`
    /// leaves.
    pub fn grow<T: Send>(
        root: T,
        bounds: Bounds,
        max_cells: usize,
        step: impl Fn(T) -> Step<T> + Sync + Send,
    ) -> Option<Self> {
        let mut tree = Self { nodes: Vec::new(), is_solid: Vec::new(), depth: 0, bounds };
        let mut level = vec![(None::<(usize, usize)>, root)];
        while !level.is_empty() {
            if tree.nodes.len() >= max_cells {
                return None;
            }
            let steps: Vec<_> = cancellable(std::mem::take(&mut level).into_par_iter())
                .map(|(parent, region)| (parent, step(region)))
                .collect();
            for (parent, outcome) in steps {
                let link = match outcome {
                    Step::Leaf { is_solid } => {
                        tree.is_solid.push(is_solid);
                        NodeRef::Leaf(tree.is_solid.len() - 1)
                    }
                    Step::Split(plane, fragments, halves) => {
                        level.extend(
                            [FRONT, BACK]
                                .map(|side| Some((tree.nodes.len(), side)))
                                .into_iter()
                                .zip(halves),
                        );
                        tree.nodes.push(BspNode {
                            plane,
                            children: [NodeRef::Leaf(0); 2],
                            fragments,
                        });
                        NodeRef::Node(tree.nodes.len() - 1)
                    }
                };
                parent.inspect(|&(node, side)| tree.nodes[node].children[side] = link);
            }
            tree.depth += usize::from(!level.is_empty());
        }
        Some(tree)
    }

    pub fn root(&self) -> NodeRef {
        if self.nodes.is_empty() { NodeRef::Leaf(0) } else { NodeRef::Node(0) }
    }

    /// Shows `visit` every node and leaf with its shape, and gathers what it adds to its list.
    pub fn walk<T: Send>(&self, visit: impl Fn(Visit, &mut Vec<T>) + Sync) -> Vec<T> {
        let open = |(link, region): (NodeRef, ExactPolytope),
                    waiting: &mut Vec<_>,
                    found: &mut Vec<T>| match link {
            NodeRef::Leaf(leaf) => visit(Visit::Leaf(leaf, &region), found),
            NodeRef::Node(node) => match region.split(&self.nodes[node].plane) {
                Halves::Whole(side, region) => {
                    waiting.push((self.nodes[node].children[side], region))
                }
                Halves::Both(halves, cap) => {
                    waiting.extend(self.nodes[node].children.into_iter().zip(halves));
                    visit(Visit::Node(node, cap), found);
                }
            },
        };
        let (mut subtrees, mut found) =
            (vec![(self.root(), ExactPolytope::around(&self.bounds))], Vec::new());
        while (1..SUBTREES).contains(&subtrees.len()) {
            std::mem::take(&mut subtrees)
                .into_iter()
                .for_each(|subtree| open(subtree, &mut subtrees, &mut found));
        }
        found.par_extend(subtrees.into_par_iter().with_max_len(1).flat_map_iter(|subtree| {
            let (mut waiting, mut found) = (vec![subtree], Vec::new());
            while let Some(next) = waiting.pop() {
                checkpoint();
                open(next, &mut waiting, &mut found);
            }
            found
        }));
        found
    }

    /// What `measure` gives for each solid leaf.
    pub fn map_solid<T: Send>(
        &self,
        measure: impl Fn(usize, &ExactPolytope) -> T + Sync,
    ) -> Vec<T> {
        self.walk(|visit, found| match visit {
            Visit::Leaf(leaf, region) if self.is_solid[leaf] => found.push(measure(leaf, region)),
            _ => {}
        })
    }

    /// What `take` gives for each border.
    pub fn map_borders<T: Send>(&self, take: impl Fn(Border) -> Option<T> + Sync) -> Vec<T> {
        self.walk(|visit, found| {
            let Visit::Node(node, cap) = visit else { return };
            let [front, back] = self.nodes[node].children;
            for (ahead, fragment) in self.distribute(front, cap) {
                let borders = self
                    .distribute(back, fragment)
                    .into_iter()
                    .map(|(behind, polygon)| Border { node, leaves: [ahead, behind], polygon });
                found.extend(borders.filter_map(&take));
            }
        })
    }

    /// The fragments of `polygon` in each leaf below `link`.
    fn distribute(&self, link: NodeRef, polygon: Polygon) -> Vec<(usize, Polygon)> {
        let (mut waiting, mut fragments) = (vec![(link, polygon)], Vec::new());
        while let Some((link, polygon)) = waiting.pop() {
            match link {
                NodeRef::Leaf(leaf) => fragments.push((leaf, polygon)),
                NodeRef::Node(node) => {
                    let halves = self.nodes[node]
                        .children
                        .into_iter()
                        .zip(polygon.split(&self.nodes[node].plane));
                    waiting.extend(halves.filter_map(|(child, half)| Some((child, half?))));
                }
            }
        }
        fragments
    }

    /// The fragments, each before any that can hide it. `is_in_front` says where the eye is.
    pub fn back_to_front(&self, is_in_front: impl Fn(&Arc<ExactPlane>) -> bool) -> Vec<&Fragment> {
        let (mut order, mut waiting, mut link) = (Vec::new(), Vec::new(), self.root());
        loop {
            while let NodeRef::Node(node) = link {
                let node = &self.nodes[node];
                let far = if is_in_front(&node.plane) { BACK } else { FRONT };
                waiting.push((node, 1 - far));
                link = node.children[far];
            }
            let Some((node, near)) = waiting.pop() else { return order };
            order.extend(&node.fragments);
            link = node.children[near];
        }
    }
}
