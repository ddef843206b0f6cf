//! Union, intersection and difference, by cutting the leaves of one tree with the other.

use super::polytope::{ExactPolytope, Halves};
use super::tree::{NodeRef, Step, Tree};
use super::{Bsp, SolidError, boundary, flush};
use crate::mesh::Mesh;

/// A way of combining two solids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// The points that are in either solid.
    Union,
    /// The points that are in both solids.
    Intersection,
    /// The points that are in the first solid and not in the second.
    Difference,
}

impl Operation {
    fn keeps(self, in_a: bool, in_b: bool) -> bool {
        match self {
            Self::Union => in_a || in_b,
            Self::Intersection => in_a && in_b,
            Self::Difference => in_a && !in_b,
        }
    }
}

impl Bsp {
    /// The closed surface of the combined solid, or None if it has no volume. To place one of the
    /// two, build its tree from [`Mesh::moved`].
    ///
    /// Faces within [`flush_distance`](Self::flush_distance) of each other count as flush, and
    /// leave no skin. Each flat side of the result has no vertex but its corners.
    ///
    /// ```
    /// use hullwright::{Bsp, Mesh, Operation, Pose};
    ///
    /// let gear = Mesh::built_in("gear").unwrap();
    /// let (a, b) = (Bsp::new(&gear)?, Bsp::new(&gear.moved(&Pose::translation(0.0, 0.0, 0.15))?)?);
    /// let stack = a.combine(Operation::Union, &b)?.unwrap();
    /// assert!((stack.volume() / gear.volume() - 1.5).abs() < 1e-12);
    /// assert!((a.overlap_volume(&b)? / gear.volume() - 0.5).abs() < 1e-12);
    /// # Ok::<(), hullwright::SolidError>(())
    /// ```
    pub fn combine(&self, operation: Operation, other: &Self) -> Result<Option<Mesh>, SolidError> {
        self.combine_within(operation, other, self.flush_distance(other))
    }

    /// Combines as [`combine`](Self::combine) does, but takes faces as flush when they are within about
    /// `distance`. With 0, they must agree to 1e-14 of the largest coordinate.
    pub fn combine_within(
        &self,
        operation: Operation,
        other: &Self,
        distance: f64,
    ) -> Result<Option<Mesh>, SolidError> {
        if !(0.0..f64::INFINITY).contains(&distance) {
            return Err(SolidError::BadFlushDistance(distance));
        }
        let closed = [self, other].map(|solid| solid.mesh.without_holes());
        let (tree, operands) = (pruned(&self.overlay(operation, other)?), closed.each_ref());
        let soup =
            boundary::surface(&tree, operands, distance.max(flush::least_distance(operands)));
        let mesh = (soup.polygon_count() > 0).then(|| soup.into_mesh()).transpose()?;
        let step = self.mesh.rounding_step().max(other.mesh.rounding_step());
        Ok(mesh.map(|mesh| mesh.with_rounding_step(step)))
    }

    /// The gap between two faces that the rounding of the two meshes can explain: that of `f64`,
    /// or of the `f32` values or few decimals that they were read from.
    pub fn flush_distance(&self, other: &Self) -> f64 {
        flush::flush_distance([&self.mesh, &other.mesh])
    }

    /// The volume that the two solids share.
    pub fn overlap_volume(&self, other: &Self) -> Result<f64, SolidError> {
        match self.tree.bounds.overlaps(&other.tree.bounds) {
            true => Ok(pruned(&self.overlay(Operation::Intersection, other)?).volume()),
            false => Ok(0.0),
        }
    }

    fn overlay(&self, operation: Operation, other: &Self) -> Result<Tree, SolidError> {
        let trees = [&self.tree, &other.tree];
        let step = |(mut links, mut region): ([NodeRef; 2], ExactPolytope)| loop {
            let (which, node) = match links {
                [NodeRef::Node(node), _] => (0, &trees[0].nodes[node]),
                [NodeRef::Leaf(leaf), link] => match (
                    link,
                    [false, true].map(|in_b| operation.keeps(self.is_solid(leaf), in_b)),
                ) {
                    (NodeRef::Leaf(leaf), kept) => {
                        return Step::Leaf { is_solid: kept[usize::from(other.is_solid(leaf))] };
                    }
                    (_, [outside, inside]) if outside == inside => {
                        return Step::Leaf { is_solid: inside };
                    }
                    (NodeRef::Node(node), _) => (1, &trees[1].nodes[node]),
                },
            };
            let [ahead, behind] = node
                .children
                .map(|child| if which == 0 { [child, links[1]] } else { [links[0], child] });
            match region.split(&node.plane) {
                Halves::Whole(side, whole) => (links, region) = ([ahead, behind][side], whole),
                Halves::Both([front, back], _) => {
                    return Step::Split(
                        node.plane.clone(),
                        Vec::new(),
                        [(ahead, front), (behind, back)],
                    );
                }
            }
        };
        let (bounds, most) = (
            self.tree.bounds.union(&other.tree.bounds),
            self.options.max_cells.max(other.options.max_cells),
        );
        Tree::grow((trees.map(Tree::root), ExactPolytope::around(&bounds)), bounds, most, step)
            .ok_or(SolidError::TooManyCells { most })
    }
}

/// A copy of `tree` in which each subtree that is all solid or all empty is one leaf.
fn pruned(tree: &Tree) -> Tree {
    let mut uniform = vec![None; tree.nodes.len()];
    for (number, node) in tree.nodes.iter().enumerate().rev() {
        let [front, back] = node.children.map(|child| match child {
            NodeRef::Leaf(leaf) => Some(tree.is_solid[leaf]),
            NodeRef::Node(node) => uniform[node],
        });
        uniform[number] = front.filter(|_| front == back);
    }
    let step = |link| match link {
        NodeRef::Leaf(leaf) => Step::Leaf { is_solid: tree.is_solid[leaf] },
        NodeRef::Node(node) => match uniform[node] {
            Some(is_solid) => Step::Leaf { is_solid },
            None => {
                Step::Split(tree.nodes[node].plane.clone(), Vec::new(), tree.nodes[node].children)
            }
        },
    };
    Tree::grow(tree.root(), tree.bounds, usize::MAX, step).expect("it has no budget")
}
