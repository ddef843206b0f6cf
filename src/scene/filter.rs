//! Which pairs of a scene's bodies are left out of its answers.

use std::collections::HashSet;

use super::BodyId;

/// All that decides whether a body is tested against another. The memberships of one group sort
/// together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Membership {
    pub group: Option<u32>,
    /// The body itself or, where several bodies are the shapes of one, the first of them.
    pub owner: BodyId,
}

/// The pairs that are ignored. It knows a body by its owner.
#[derive(Clone, Debug, Default)]
pub(super) struct PairFilter {
    pairs: HashSet<[BodyId; 2]>,
    groups: HashSet<[u32; 2]>,
    bodies_and_groups: HashSet<(BodyId, u32)>,
}

impl PairFilter {
    pub fn ignore_pair(&mut self, a: BodyId, b: BodyId) {
        self.pairs.insert(ascending(a, b));
    }

    pub fn ignore_groups(&mut self, a: u32, b: u32) {
        self.groups.insert(ascending(a, b));
    }

    pub fn ignore_body_and_group(&mut self, body: BodyId, group: u32) {
        self.bodies_and_groups.insert((body, group));
    }

    pub fn forget(&mut self, body: BodyId) {
        self.pairs.retain(|pair| !pair.contains(&body));
        self.bodies_and_groups.retain(|&(other, _)| other != body);
    }

    pub fn tests(&self, a: Membership, b: Membership) -> bool {
        a.owner != b.owner
            && !self.ignores_group(a, b.group)
            && !a.group.is_some_and(|group| self.bodies_and_groups.contains(&(b.owner, group)))
            && !self.pairs.contains(&ascending(a.owner, b.owner))
    }

    /// Whether `own` is tested against any of `others`, which ascend. A group that it ignores costs
    /// one search, however large.
    pub fn tests_any(&self, own: Membership, mut others: &[Membership]) -> bool {
        while let Some(&first) = others.first() {
            if self.tests(own, first) {
                return true;
            }
            let passed = match self.ignores_group(own, first.group) {
                true => others.partition_point(|other| other.group == first.group),
                false => 1,
            };
            others = &others[passed..];
        }
        false
    }

    fn ignores_group(&self, own: Membership, group: Option<u32>) -> bool {
        group.is_some_and(|group| {
            own.group.is_some_and(|own| self.groups.contains(&ascending(own, group)))
                || self.bodies_and_groups.contains(&(own.owner, group))
        })
    }
}

fn ascending<T: Ord>(a: T, b: T) -> [T; 2] {
    if a <= b { [a, b] } else { [b, a] }
}
