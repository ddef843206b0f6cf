//! The search for the nearest neighbour of every body at once. It knows whose bodies lie below each
//! node of a box tree, and so never opens a node in which all are ignored.

use std::cmp::Reverse;

use super::BodyId;
use super::filter::{Membership, PairFilter};
use crate::geom::heap::MinHeap;
use crate::geom::{Bounds, BoxTree, Subtree, Vector};

/// A subtree of at most this many bodies is scanned rather than opened.
const SCANNED_BODIES: usize = 8;

pub(super) type Neighbour = (Bounds, (BodyId, Membership));

pub(super) struct Neighbours<'a> {
    bodies: &'a [Neighbour],
    tree: BoxTree,
    /// The distinct memberships below each node, in ascending order.
    members: Vec<Vec<Membership>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(bodies: &'a [Neighbour]) -> Self {
        let tree = BoxTree::with_split_axis(bodies.iter().map(|&(bounds, _)| bounds), split_axis);
        let mut members = vec![Vec::new(); tree.node_boxes().len()];
        gather_members(bodies, tree.root(), &mut members);
        Self { bodies, tree, members }
    }

    /// The bodies that `own` is tested against, with their boxes' distances from `from`, ascending.
    pub fn ranked(
        &self,
        from: Bounds,
        own: Membership,
        filter: &PairFilter,
    ) -> impl Iterator<Item = (BodyId, f64)> {
        // Bodies sort before nodes, and later nodes before earlier: in a pile, where all are at 0,
        // the search goes straight down to one.
        let (mut queued, mut queue) = (vec![self.tree.root()], MinHeap::default());
        queue.push(0.0, (Some(Reverse(0)), None), ());
        std::iter::from_fn(move || {
            loop {
                let (distance, (place, body), ()) = queue.pop()?;
                let Some(Reverse(place)) = place else { return Some((body?, distance)) };
                let subtree @ (node, items): Subtree = queued[place];
                if !filter.tests_any(own, &self.members[node]) {
                    continue;
                }
                if items.len() <= SCANNED_BODIES {
                    for (bounds, item) in items {
                        let (id, membership) = self.bodies[*item as usize].1;
                        if filter.tests(own, membership) {
                            queue.push(bounds.distance(&from), (None, Some(id)), ());
                        }
                    }
                    continue;
                }
                for child in BoxTree::children(subtree) {
                    let distance = self.tree.node_boxes()[child.0].distance(&from);
                    queue.push(distance, (Some(Reverse(queued.len())), None), ());
                    queued.push(child);
                }
            }
        })
    }
}

fn gather_members(bodies: &[Neighbour], subtree: Subtree, members: &mut [Vec<Membership>]) {
    let ((node, items), mut below) = (subtree, Vec::new());
    if items.len() <= SCANNED_BODIES {
        below.extend(items.iter().map(|&(_, item)| bodies[item as usize].1.1));
    } else {
        for child in BoxTree::children(subtree) {
            gather_members(bodies, child, members);
            below.extend_from_slice(&members[child.0]);
        }
    }
    below.sort();
    below.dedup();
    members[node] = below;
}

/// The axis on which two halves can lie farthest apart: where the centres spread most, less the
/// bodies' own width.
fn split_axis(bodies: &[(Bounds, u32)]) -> usize {
    let spread = Bounds::around(bodies.iter().map(|(bounds, _)| bounds.anchor())).size();
    let widths: Vector = bodies.iter().map(|(bounds, _)| bounds.size()).sum();
    let room = spread - widths / bodies.len() as f64;
    let axes = (0..3).filter(|&k| spread[k] > 0.0);
    axes.max_by(|&a, &b| room[a].total_cmp(&room[b])).unwrap_or(0)
}
