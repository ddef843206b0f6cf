//! Which pairs of links are tested.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{LinkRole, Robot, RobotError};

/// The SRDF's rules, which are kept because they also hold for bodies that are added later.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct PairRules {
    /// These links are tested only in the pairs that are enabled.
    off_by_default: BTreeSet<usize>,
    /// The bodies that each named body is tested against, whatever other rules say.
    enabled: BTreeMap<String, BTreeSet<String>>,
}

impl Robot {
    /// The pairs of links that are tested.
    pub fn pairs(&self) -> &[[usize; 2]] {
        &self.pairs
    }

    /// Stops testing these pairs of links.
    pub fn ignore<'a>(
        &mut self,
        pairs: impl IntoIterator<Item = [&'a str; 2]>,
    ) -> Result<(), RobotError> {
        let ignored: HashSet<_> = self.numbered(pairs)?.into_iter().map(in_order).collect();
        self.disable(|_, pair| ignored.contains(&in_order(pair)));
        Ok(())
    }

    /// Tests exactly these pairs, adjacent or not. A held part or an obstacle that none of them
    /// names keeps the pairs that it had. A link with no shape is an error, as it cannot be tested.
    pub fn test_only<'a>(
        &mut self,
        pairs: impl IntoIterator<Item = [&'a str; 2]>,
    ) -> Result<(), RobotError> {
        let mut chosen: Vec<_> =
            pairs.into_iter().map(|pair| self.testable(pair)).collect::<Result<_, _>>()?;
        let named: HashSet<usize> = chosen.as_flattened().iter().copied().collect();
        let is_left =
            |link: &usize| self.links[*link].role != LinkRole::Own && !named.contains(link);
        chosen.extend(self.pairs.iter().filter(|pair| pair.iter().any(is_left)));
        self.pairs.clear();
        self.add_pairs(chosen);
        Ok(())
    }

    /// Stops testing the pairs for which `is_off` holds.
    pub(crate) fn disable(&mut self, is_off: impl Fn(&Self, [usize; 2]) -> bool) {
        self.pairs = self.pairs.iter().copied().filter(|&pair| !is_off(self, pair)).collect();
        self.list_tests();
    }

    /// Stops testing these links against anything, including bodies that are added later.
    pub(crate) fn disable_by_default(&mut self, links: impl IntoIterator<Item = usize>) {
        self.rules.off_by_default.extend(links);
        self.disable(Self::is_off_by_default);
    }

    /// Tests these pairs whatever rule would leave them out, as soon as the robot has both bodies.
    pub(crate) fn enable(&mut self, pairs: &[[&str; 2]]) {
        for [a, b] in pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            self.rules.enabled.entry(a.into()).or_default().insert(b.into());
        }
        let known: Vec<_> = pairs.iter().filter_map(|&pair| self.testable(pair).ok()).collect();
        self.add_pairs(known);
    }

    /// Whether two of the robot's own links are parent and child.
    pub(crate) fn are_adjacent(&self, pair: [usize; 2]) -> bool {
        self.are_own(pair) && self.tree.are_adjacent(pair)
    }

    /// Whether neither body is a held part or an obstacle.
    pub(crate) fn are_own(&self, pair: [usize; 2]) -> bool {
        pair.iter().all(|&link| link < self.tree.link_count())
    }

    /// Whether the way that two bodies are joined leaves them out, unless the pair is asked for.
    pub(crate) fn is_exempt(&self, pair: [usize; 2]) -> bool {
        let [first, last] = in_order(pair);
        let [body_a, body_b] = pair.map(|link| Some(self.tree.body(self.carrier(link)?)));
        let is_gripping = || {
            (self.links[first].role, self.links[last].role) == (LinkRole::Own, LinkRole::Held)
                && self.carrier(last).is_some_and(|holder| self.tree.hangs_below(first, holder))
        };
        body_a == body_b || self.are_adjacent(pair) || is_gripping()
    }

    /// Whether no joint value moves one link against the other.
    pub(crate) fn are_rigid(&self, pair: [usize; 2]) -> bool {
        let [a, b] = self.frames_of(pair);
        a == b || self.kinematics.motion_of(a.max(b)).is_none()
    }

    pub(crate) fn have_shapes(&self, pair: [usize; 2]) -> bool {
        pair.iter().all(|&link| !self.links[link].shapes.is_empty())
    }

    /// The names of two links. It panics if either number is not a link's.
    pub fn names_of(&self, pair: [usize; 2]) -> [&str; 2] {
        pair.map(|link| self.links[link].name.as_str())
    }

    /// The numbers of two links that both have shapes.
    pub(crate) fn testable(&self, names: [&str; 2]) -> Result<[usize; 2], RobotError> {
        let pair = self.numbered([names])?[0];
        let bare = pair.iter().map(|&link| &self.links[link]).find(|link| link.shapes.is_empty());
        bare.map_or(Ok(pair), |link| {
            Err(RobotError::of_link(&link.name, "has no collision shape to test"))
        })
    }

    /// Adds the pairs that the rules give to the links from number `first` on.
    pub(super) fn pair_up(&mut self, first: usize) {
        let count = self.links.len();
        // Obstacles that come together are never tested against each other, and may be thousands.
        let are_obstacles = self.links.get(first).is_some_and(|it| it.role == LinkRole::Obstacle);
        for a in 0..if are_obstacles { first } else { count } {
            for pair in (first.max(a + 1)..count).map(|b| [a, b]) {
                let is_wanted = || !self.is_exempt(pair) && !self.is_off_by_default(pair);
                if self.have_shapes(pair) && (is_wanted() || self.is_enabled(pair)) {
                    self.pairs.push(pair);
                }
            }
        }
        self.list_tests();
    }

    /// Adds those of `pairs` that are not tested yet.
    pub(super) fn add_pairs(&mut self, pairs: Vec<[usize; 2]>) {
        let mut seen: HashSet<_> = self.pairs.iter().copied().map(in_order).collect();
        self.pairs.extend(pairs.into_iter().filter(|&pair| seen.insert(in_order(pair))));
        self.list_tests();
    }

    fn is_off_by_default(&self, pair: [usize; 2]) -> bool {
        pair.iter().any(|link| self.rules.off_by_default.contains(link))
    }

    fn is_enabled(&self, pair: [usize; 2]) -> bool {
        let [a, b] = self.names_of(pair);
        self.rules.enabled.get(a).is_some_and(|others| others.contains(b))
    }

    fn numbered<'a>(
        &self,
        pairs: impl IntoIterator<Item = [&'a str; 2]>,
    ) -> Result<Vec<[usize; 2]>, RobotError> {
        let number = |[a, b]: [&str; 2]| match [self.link(a)?, self.link(b)?] {
            _ if a == b => Err(RobotError::of_link(a, "is paired with itself")),
            pair => Ok(pair),
        };
        pairs.into_iter().map(number).collect()
    }

    fn list_tests(&mut self) {
        self.tests.clear();
        for &[a, b] in &self.pairs {
            for one in self.shapes_of[a].clone() {
                self.tests
                    .extend(self.shapes_of[b].clone().map(|other| [one as u32, other as u32]));
            }
        }
    }
}

pub(super) fn in_order([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}
