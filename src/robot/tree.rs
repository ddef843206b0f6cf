//! Which link hangs from which, whatever the joints' values and whether or not they are locked.

use std::collections::{HashMap, HashSet};

use super::description::{Joint, JointKind, Link, RobotError};
use crate::suggest;

/// A joint and the two links that it joins, by their numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub joint: usize,
    pub parent: usize,
    pub child: usize,
}

/// What lies above one link.
#[derive(Clone, Copy, Debug)]
struct Ancestry {
    parent: Option<usize>,
    /// The highest link that this one is rigidly joined to.
    body: usize,
    /// The nearest link above this one that has a shape, and the number of moving joints in
    /// between.
    shaped: Option<(usize, usize)>,
}

/// The tree of a robot's own links.
#[derive(Clone, Debug)]
pub(super) struct LinkTree {
    pub root: usize,
    /// The edge above a link comes before those below it.
    pub edges: Vec<Edge>,
    ancestries: Vec<Ancestry>,
}

impl LinkTree {
    /// `numbers` has the place of each link by its name.
    pub fn new(
        links: &[Link],
        numbers: &HashMap<String, usize>,
        joints: &[Joint],
    ) -> Result<Self, RobotError> {
        let (root, children) = root_and_children(links, numbers, joints)?;
        let mut ancestries = vec![Ancestry { parent: None, body: root, shaped: None }; links.len()];
        let (mut edges, mut pending) = (Vec::new(), vec![root]);
        while let Some(parent) = pending.pop() {
            let above = ancestries[parent];
            let shaped =
                if links[parent].shapes.is_empty() { above.shaped } else { Some((parent, 0)) };
            for &joint in &children[parent] {
                let child = numbers[&joints[joint].child];
                let moves = joints[joint].kind != JointKind::Fixed;
                ancestries[child] = Ancestry {
                    parent: Some(parent),
                    body: if moves { child } else { above.body },
                    shaped: shaped.map(|(link, between)| (link, between + usize::from(moves))),
                };
                edges.push(Edge { joint, parent, child });
                pending.push(child);
            }
        }
        match (0..links.len()).find(|&link| link != root && ancestries[link].parent.is_none()) {
            Some(lost) => {
                Err(RobotError::of_link(&links[lost].name, "hangs from a loop of joints"))
            }
            None => Ok(Self { root, edges, ancestries }),
        }
    }

    pub fn link_count(&self) -> usize {
        self.ancestries.len()
    }

    /// A number that is the same for links that are rigidly joined.
    pub fn body(&self, link: usize) -> usize {
        self.ancestries[link].body
    }

    /// Whether one link is the other's parent, once links with no shape are passed over. Two moving
    /// joints can fold a link back on its ancestor, so links with two between them are not adjacent.
    pub fn are_adjacent(&self, [a, b]: [usize; 2]) -> bool {
        [[a, b], [b, a]].into_iter().any(|[parent, child]| {
            matches!(self.ancestries[child].shaped, Some((link, 0 | 1)) if link == parent)
        })
    }

    pub fn hangs_below(&self, link: usize, ancestor: usize) -> bool {
        let parent = |&link: &usize| self.ancestries[link].parent;
        std::iter::successors(parent(&link), parent).any(|above| above == ancestor)
    }
}

/// The root link, and the joints below each link.
fn root_and_children(
    links: &[Link],
    numbers: &HashMap<String, usize>,
    joints: &[Joint],
) -> Result<(usize, Vec<Vec<usize>>), RobotError> {
    let (mut children, mut has_parent) = (vec![Vec::new(); links.len()], vec![false; links.len()]);
    let mut names = HashSet::new();
    for (at, joint) in joints.iter().enumerate() {
        let number = |name: &String| {
            numbers.get(name).copied().ok_or_else(|| {
                let hint = suggest::hint(name, links.iter().map(|link| link.name.as_str()));
                RobotError::of_joint(joint, format!("joins '{name}', which is no link.{hint}"))
            })
        };
        children[number(&joint.parent)?].push(at);
        if !names.insert(&joint.name) {
            return Err(RobotError::of_joint(joint, "is named twice"));
        } else if std::mem::replace(&mut has_parent[number(&joint.child)?], true) {
            return Err(RobotError::of_joint(
                joint,
                format!("gives '{}' a second parent", joint.child),
            ));
        }
    }
    let mut roots = (0..links.len()).filter(|&link| !has_parent[link]);
    match (roots.next(), roots.next(), links.first()) {
        (_, _, None) => Err(RobotError::Empty),
        (Some(root), None, _) => Ok((root, children)),
        (Some(root), Some(other), _) => {
            let fault = format!("is not joined to the root, '{}'", links[root].name);
            Err(RobotError::of_link(&links[other].name, fault))
        }
        (None, _, Some(first)) => {
            Err(RobotError::of_link(&first.name, "hangs from a loop of joints"))
        }
    }
}
