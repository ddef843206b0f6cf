//! RRT-Connect (Kuffner and LaValle, 2000), with the dynamic domains of Yershova and others (2005).
//!
//! A tree grows from each end. The smaller takes a step toward a random target, and the other then steps straight
//! toward that new node until it is stopped or has reached it.

use super::Planner;
use super::space::JointSpace;

/// A step is at most this share of the diagonal of the joints' ranges.
const STEP_SHARE: f64 = 0.125;
/// A node from which a step has failed takes targets only within this many steps. So a tree that is hemmed in looks
/// near itself, and not always through the same wall.
const DOMAIN_STEPS: f64 = 2.0;
/// A step is tried after this many targets, even if none was in a domain.
const MOST_DRAWS: usize = 64;

struct SearchTree {
    /// The values of all the nodes, end to end. The first node is the root.
    values: Vec<f64>,
    parents: Vec<usize>,
    has_failed: Vec<bool>,
}

impl SearchTree {
    fn new(root: &[f64]) -> Self {
        Self { values: root.into(), parents: vec![0], has_failed: vec![false] }
    }

    fn node(&self, number: usize) -> &[f64] {
        let width = self.values.len() / self.parents.len();
        &self.values[number * width..][..width]
    }

    fn add(&mut self, values: &[f64], parent: usize) -> usize {
        self.values.extend(values);
        self.parents.push(parent);
        self.has_failed.push(false);
        self.parents.len() - 1
    }

    /// The node that is nearest to `target`, and its distance.
    fn nearest(&self, space: &JointSpace, target: &[f64]) -> (usize, f64) {
        let squares =
            self.values.chunks_exact(space.width()).map(|node| space.distance_sq(node, target));
        let (node, square) = squares
            .enumerate()
            .fold((0, f64::INFINITY), |best, it| if it.1 < best.1 { it } else { best });
        (node, square.sqrt())
    }

    fn way_to_root(&self, node: usize) -> impl Iterator<Item = Vec<f64>> {
        std::iter::successors(Some(node), |&it| (it > 0).then(|| self.parents[it]))
            .map(|it| self.node(it).into())
    }
}

impl Planner<'_> {
    /// Finds a path whose moves are all proven, unless the budget ends first.
    pub(super) fn connect(&mut self) -> Option<Vec<Vec<f64>>> {
        let (mut trees, step) =
            (self.ends.map(SearchTree::new), STEP_SHARE * self.space.diagonal());
        let (mut target, mut turn) = (Vec::new(), 0);
        while self.moves_left > 0 && step > 0.0 {
            // Where the trees are of one size, they take turns.
            turn = 1 - turn;
            let side = if trees[turn].parents.len() <= trees[1 - turn].parents.len() {
                turn
            } else {
                1 - turn
            };
            let (mut near, mut distance) = (0, 0.0);
            for _ in 0..MOST_DRAWS {
                self.space.draw(&mut self.random, &mut target);
                (near, distance) = trees[side].nearest(&self.space, &target);
                if !trees[side].has_failed[near] || distance <= DOMAIN_STEPS * step {
                    break;
                }
            }
            let new =
                self.space.between(trees[side].node(near), &target, (step / distance).min(1.0));
            if !self.is_clear(trees[side].node(near), &new) {
                trees[side].has_failed[near] = true;
                continue;
            }
            let own = trees[side].add(&new, near);
            if let Some(other) = self.reach(&mut trees[1 - side], &new, step) {
                let [of_start, of_goal] = if side == 0 { [own, other] } else { [other, own] };
                let mut path = Vec::from_iter(trees[0].way_to_root(of_start));
                path.reverse();
                path.extend(trees[1].way_to_root(of_goal));
                return Some(path);
            }
        }
        None
    }

    /// Grows `tree` toward `target`, and gives the node from which a last move reaches it, if one does.
    fn reach(&mut self, tree: &mut SearchTree, target: &[f64], step: f64) -> Option<usize> {
        let (mut node, distance) = tree.nearest(&self.space, target);
        for steps_left in (2..=(distance / step).ceil() as usize).rev() {
            let next = self.space.between(tree.node(node), target, 1.0 / steps_left as f64);
            node = self.is_clear(tree.node(node), &next).then(|| tree.add(&next, node))?;
        }
        self.is_clear(tree.node(node), target).then_some(node)
    }
}
