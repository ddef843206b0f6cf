//! Which pairs of links are tested.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::OnceLock;

use super::shapes::{Test, links_of};
use super::{LinkRole, Robot, RobotError};

/// The SRDF's rules, which are kept because they also hold for bodies that are added later.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct PairRules {
    /// These links are tested only in the pairs that are enabled.
    pub off_by_default: BTreeSet<usize>,
    /// The bodies that each named body is tested against, whatever other rules say.
    enabled: BTreeMap<String, BTreeSet<String>>,
}

/// The pairs that are tested. Obstacles may be thousands, so their usual pairs are implied and not listed.
#[derive(Clone, Debug, Default)]
pub(super) struct PairTable {
    listed: Vec<[usize; 2]>,
    /// The pairs of shapes that the listed pairs come to, in the same order.
    pub tests: Vec<Test>,
    /// The pairs of a link or a held part, and then an obstacle, that are not implied.
    exceptions: HashSet<[usize; 2]>,
    /// The listed pairs and then the implied ones, once someone has asked for them.
    all: OnceLock<Vec<[usize; 2]>>,
}

impl Robot {
    /// The pairs of links that are tested. The usual pairs of the obstacles come last.
    pub fn pairs(&self) -> &[[usize; 2]] {
        self.pairs
            .all
            .get_or_init(|| self.pairs.listed.iter().copied().chain(self.implied_pairs()).collect())
    }

    /// Stops testing these pairs of links.
    pub fn ignore<'a>(
        &mut self,
        pairs: impl IntoIterator<Item = [&'a str; 2]>,
    ) -> Result<(), RobotError> {
        let ignored: HashSet<_> = self.numbered(pairs)?.into_iter().map(in_order).collect();
        self.pairs.listed.retain(|&pair| !ignored.contains(&in_order(pair)));
        let implied = Vec::from_iter(ignored.into_iter().filter_map(|pair| self.as_usual(pair)));
        self.pairs.exceptions.extend(implied);
        self.list_tests();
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
        chosen.extend(self.pairs().iter().filter(|pair| pair.iter().any(is_left)));
        self.set_pairs(chosen);
        Ok(())
    }

    /// Stops testing the pairs for which `is_off` holds.
    pub(crate) fn disable(&mut self, is_off: impl Fn(&Self, [usize; 2]) -> bool) {
        let implied = Vec::from_iter(self.implied_pairs().filter(|&pair| is_off(self, pair)));
        self.pairs.exceptions.extend(implied);
        self.pairs.listed =
            self.pairs.listed.iter().copied().filter(|&pair| !is_off(self, pair)).collect();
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

    /// Lists the pairs that the rules give to the links from number `first` on, unless they are implied.
    pub(super) fn pair_up(&mut self, first: usize) {
        let count = self.links.len();
        let is_obstacle = |link: usize| self.links[link].role == LinkRole::Obstacle;
        let mut carried = Vec::from_iter(self.carried.iter().map(|shape| shape.link as usize));
        carried.sort_unstable();
        carried.dedup();
        let later = |a: usize| (first.max(a + 1)..count).map(move |b| [a, b]);
        let is_wanted = |&pair: &[usize; 2]| {
            !is_obstacle(pair[1]) && !self.is_exempt(pair) && !self.is_off_by_default(pair)
        };
        let mut pairs = Vec::from_iter(carried.into_iter().flat_map(later).filter(is_wanted));
        for link in &self.links[first..] {
            let others = self.rules.enabled.get(&link.name).into_iter().flatten();
            pairs.extend(others.filter_map(|other| self.testable([other, &link.name]).ok()));
        }
        pairs.retain(|&pair| self.have_shapes(pair));
        if self.rules.enabled.is_empty() {
            self.list_new(pairs);
        } else {
            self.add_pairs(pairs);
        }
    }

    /// Tests exactly these pairs.
    pub(super) fn set_pairs(&mut self, pairs: Vec<[usize; 2]>) {
        self.disable(|_, _| true);
        self.add_pairs(pairs);
    }

    /// Adds those of `pairs` that are not tested yet.
    pub(super) fn add_pairs(&mut self, mut pairs: Vec<[usize; 2]>) {
        let mut seen: HashSet<_> = self.pairs.listed.iter().copied().map(in_order).collect();
        pairs.retain(|&pair| match self.as_usual(pair) {
            _ if !seen.insert(in_order(pair)) => false,
            // A pair that names its obstacle first is listed, so that it keeps that order.
            Some(usual) if usual != pair => self.pairs.exceptions.contains(&usual),
            Some(usual) => {
                self.pairs.exceptions.remove(&usual);
                false
            }
            None => true,
        });
        self.list_new(pairs);
    }

    fn list_new(&mut self, pairs: Vec<[usize; 2]>) {
        let mut tests = std::mem::take(&mut self.pairs.tests);
        tests.extend(pairs.iter().flat_map(|&pair| self.tests_of(pair)));
        self.pairs.listed.extend(pairs);
        (self.pairs.tests, self.pairs.all) = (tests, OnceLock::new());
    }

    /// Forgets the pairs of a link that was `removed`, and gives its number to the one that was `last`.
    pub(super) fn renumber_pairs(&mut self, removed: usize, last: usize) {
        let number =
            |link: usize| (link != removed).then_some(if link == last { removed } else { link });
        let renumbered = |&[a, b]: &[usize; 2]| Some([number(a)?, number(b)?]);
        self.pairs.listed = self.pairs.listed.iter().filter_map(renumbered).collect();
        self.pairs.exceptions = self.pairs.exceptions.iter().filter_map(renumbered).collect();
        self.rules.off_by_default =
            self.rules.off_by_default.iter().filter_map(|&it| number(it)).collect();
        self.list_tests();
    }

    /// Whether a shape that the robot carries is tested against an obstacle's, without being listed.
    #[inline]
    pub(super) fn is_implied(&self, test: Test) -> bool {
        let (pair, exceptions) = (links_of(test), &self.pairs.exceptions);
        !self.is_off_by_default(pair) && (exceptions.is_empty() || !exceptions.contains(&pair))
    }

    pub(super) fn tests_any_pair(&self) -> bool {
        !self.pairs.listed.is_empty() || self.implied_pairs().next().is_some()
    }

    fn implied_pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let with_role = move |is_obstacle: bool| {
            let has_it =
                move |&link: &usize| (self.links[link].role == LinkRole::Obstacle) == is_obstacle;
            (0..self.links.len())
                .filter(has_it)
                .filter(move |&link| !self.links[link].shapes.is_empty())
        };
        let carried = with_role(false).filter(|_| !self.obstacles.is_empty());
        let all =
            carried.flat_map(move |link| with_role(true).map(move |obstacle| [link, obstacle]));
        all.filter(|&pair| !self.is_off_by_default(pair) && !self.pairs.exceptions.contains(&pair))
    }

    /// The pair with its obstacle second, if it is of the kind that is usually implied.
    fn as_usual(&self, [a, b]: [usize; 2]) -> Option<[usize; 2]> {
        let pair = match [a, b].map(|link| self.links[link].role == LinkRole::Obstacle) {
            [false, true] => [a, b],
            [true, false] => [b, a],
            _ => return None,
        };
        (!self.is_off_by_default(pair)).then_some(pair)
    }

    pub(super) fn is_off_by_default(&self, pair: [usize; 2]) -> bool {
        pair.iter().any(|link| self.rules.off_by_default.contains(link))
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
        let listed = std::mem::take(&mut self.pairs.listed);
        self.pairs.tests.clear();
        self.list_new(listed);
    }
}

pub(super) fn in_order([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}
