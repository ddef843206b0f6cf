//! The names of the built-in strategies.

use std::fmt;
use std::str::FromStr;

use super::{DecomposeError, Decomposer, Plan, Strategy, Surface};
use crate::random::Random;
use crate::suggest;

/// A built-in strategy with its default settings. [`Decomposer`] changes those.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// Random seeds, grown depth first.
    SwiftDfs,
    /// Random seeds, grown breadth first.
    SwiftBfs,
    /// Seeds farthest from a reflex edge first, by steps across edges.
    SwiftCresting,
    /// Seeds farthest from a reflex edge first, by steps across vertices.
    ForwardCresting,
    /// Seeds nearest to a reflex edge first.
    ReverseCresting,
    /// Seeds in the trial pieces with the most faces first.
    ForwardFaceFlood,
    /// Seeds in the trial pieces with the fewest faces first.
    ReverseFaceFlood,
    /// Seeds in the trial pieces with the most area first.
    ForwardAreaFlood,
    /// Seeds in the trial pieces with the least area first.
    ReverseAreaFlood,
    /// Cresting, with a limit on a patch's faces.
    FaceCutoff,
    /// Cresting, with a limit on a patch's share of the area.
    AreaCutoff,
    /// Every face alone: the control.
    Triangles,
    /// Small round patches, for fast queries. Flat faces and convex regions stay whole.
    #[default]
    Compact,
    /// All patches at once, the smallest first, for even sizes.
    Parallel,
    /// A search for the least number of pieces.
    Fewest,
}

use Algorithm::*;

const CATALOGUE: [(Algorithm, &str, &str); 15] = [
    (SwiftDfs, "swift-dfs", "Random seeds, grown depth first"),
    (SwiftBfs, "swift-bfs", "Random seeds, grown breadth first"),
    (
        SwiftCresting,
        "swift-cresting",
        "Seeds farthest from a reflex edge first, by steps across edges",
    ),
    (
        ForwardCresting,
        "forward-cresting",
        "Seeds farthest from a reflex edge first, by steps across vertices",
    ),
    (ReverseCresting, "reverse-cresting", "Seeds nearest to a reflex edge first"),
    (ForwardFaceFlood, "forward-face-flood", "Seeds in the trial pieces with the most faces first"),
    (
        ReverseFaceFlood,
        "reverse-face-flood",
        "Seeds in the trial pieces with the fewest faces first",
    ),
    (ForwardAreaFlood, "forward-area-flood", "Seeds in the trial pieces with the most area first"),
    (ReverseAreaFlood, "reverse-area-flood", "Seeds in the trial pieces with the least area first"),
    (FaceCutoff, "face-cutoff", "Cresting, with a limit on a patch's faces"),
    (AreaCutoff, "area-cutoff", "Cresting, with a limit on a patch's share of the area"),
    (Triangles, "triangles", "Every face alone: the control"),
    (
        Compact,
        "compact",
        "Small round patches, for fast queries; flat faces and convex regions stay whole",
    ),
    (Parallel, "parallel", "All patches at once, the smallest first, for even sizes"),
    (Fewest, "fewest", "A search for the least number of pieces"),
];

impl Algorithm {
    /// Every built-in algorithm, the study's nine first.
    pub fn all() -> impl Iterator<Item = Self> {
        CATALOGUE.iter().map(|&(algorithm, _, _)| algorithm)
    }

    /// The algorithms that are the columns of the study's table.
    pub fn studied() -> impl Iterator<Item = Self> {
        Self::all().take(9)
    }

    pub(crate) fn as_str(self) -> &'static str {
        CATALOGUE[self as usize].1
    }

    /// One line that says what the algorithm does.
    pub fn summary(self) -> &'static str {
        CATALOGUE[self as usize].2
    }

    /// Whether the algorithm proves the [tight bound](Surface::tight_lower_bound) as it goes, so that its
    /// results are shown beside that one.
    pub fn has_tight_bound(self) -> bool {
        self == Fewest
    }

    /// Whether `setting` has any effect on the algorithm.
    pub fn takes(self, setting: Setting) -> bool {
        setting.algorithms().0.contains(&self)
    }
}

/// A setting of a [`Decomposer`] that only some algorithms take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// See [`Decomposer::with_cutoff`].
    Cutoff,
    /// See [`Decomposer::with_random_flood`].
    RandomFlood,
    /// See [`Decomposer::with_effort`].
    Effort,
}

impl Setting {
    /// The algorithms that take the setting, as a list and in words.
    pub fn algorithms(self) -> (&'static [Algorithm], &'static str) {
        const FLOODS: [Algorithm; 4] =
            [ForwardFaceFlood, ReverseFaceFlood, ForwardAreaFlood, ReverseAreaFlood];
        match self {
            Self::Cutoff => (&[FaceCutoff, AreaCutoff], "face-cutoff and area-cutoff"),
            Self::RandomFlood => (&FLOODS, "the four floods"),
            Self::Effort => (&[Fewest], "fewest"),
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Algorithm {
    type Err = DecomposeError;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let names = CATALOGUE.map(|(algorithm, name, _)| (algorithm, name));
        suggest::choose("algorithm", typed, &names).map_err(DecomposeError::UnknownAlgorithm)
    }
}

impl Strategy for Algorithm {
    fn name(&self) -> String {
        self.to_string()
    }

    fn plan<'a>(&'a self, surface: &'a Surface, random: &mut Random) -> Plan<'a> {
        Decomposer::new(*self).plan_for(surface, random)
    }
}
