//! A study's design: its kind, and the settings that all kinds share.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::keys::{BadKey, FORMAT, KeyValue, Keys};
use crate::mesh::MeshError;

/// The keys that count something, each with the greatest count that it takes.
const COUNTS: [(&str, usize); 4] =
    [("trials", 10_000_000), ("poses", 10_000_000), ("repeats", 10_000), ("boxes", 10_000_000)];
/// The keys whose values are crossed, so that an empty list would leave nothing to run.
const FACTORS: &str =
    "boxes layouts tolerances cutoffs random_flood refine efforts splits leaves workloads";
const AT_LEAST_ONE: &str = "give at least one";

/// The kinds of study, with what a report says of each.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Pieces,
    Hulls,
    Maps,
    Queries { partner: Option<String>, is_surface: bool, is_coherent: bool },
    Bsp,
    Partition,
    Scene,
    BroadPhase,
}

/// What can be known of a study without opening its inputs. A manifest stores it as its keys.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "BTreeMap<String, Option<KeyValue>>")]
pub(crate) struct Design {
    pub kind: Kind,
    pub name: String,
    pub seed: u64,
    pub trials: usize,
    /// The timed passes in one trial.
    pub repeats: usize,
    /// The distance that counts as near, as a share of the model's diagonal.
    pub within: f64,
    pub control: Option<String>,
    /// A difference of less than this share is too small to matter.
    pub margin: f64,
    /// Fingerprints depend on the keys as they were written, even on those that have no effect.
    pub(super) keys: Keys,
}

impl Kind {
    /// A key selects each kind, and a study with none of those keys counts pieces.
    fn of(keys: &Keys) -> Result<Self, BadKey> {
        let queries = Self::Queries {
            partner: keys.optional("partner"),
            is_surface: keys.get("surface"),
            is_coherent: keys.get("coherence"),
        };
        let kinds = [
            ("queries", queries),
            ("solid", Self::Pieces),
            (if keys.has("errors") { "errors" } else { "hulls" }, Self::Hulls),
            ("maps", Self::Maps),
            ("tree_queries", Self::Bsp),
            ("partition_queries", Self::Partition),
            ("scene_queries", Self::Scene),
            ("broad_phases", Self::BroadPhase),
        ];
        let is_selected = |key| if key == "solid" { keys.get(key) } else { keys.has(key) };
        let mut selected = kinds.into_iter().filter(|&(key, _)| is_selected(key));
        match (selected.next(), selected.next()) {
            (Some((first, _)), Some((second, _))) => Err(BadKey::new(
                second,
                format!("it cannot go with {first}; give each its own file"),
            )),
            (only, _) => Ok(only.map_or(Self::Pieces, |(_, kind)| kind)),
        }
    }
}

impl Design {
    fn of(keys: Keys) -> Result<Self, BadKey> {
        Ok(Self {
            kind: Kind::of(&keys)?,
            name: keys.get("name"),
            seed: keys.get("seed"),
            trials: keys.get("trials"),
            repeats: keys.get("repeats"),
            within: keys.get("within"),
            control: keys.optional("control"),
            margin: keys.get("margin"),
            keys,
        })
    }

    /// The design of a new study, which runs `strategy_count` strategies beside its algorithms.
    pub(super) fn checked(keys: &Keys, strategy_count: usize) -> Result<Self, BadKey> {
        let require =
            |is_met: bool, key, cause: &str| is_met.then_some(()).ok_or(BadKey::new(key, cause));
        for (key, most) in COUNTS {
            let is_in_range = keys.list(key).iter().all(|count| (1..=most).contains(count));
            require(is_in_range, key, &format!("the number of {key} must be from 1 to {most}"))?;
        }
        let design = Self::of(keys.clone())?;
        let are_images_used = design.kind == Kind::Partition || !keys.has("images");
        require(are_images_used, "images", "they are measured only by partition_queries")?;
        if keys.get::<u64>("format") != u64::from(FORMAT) {
            return Err(BadKey::other_format());
        }
        let cause = "it names files, so use only letters, digits, - and _";
        require(is_name(&design.name), "name", cause)?;
        let from_zero = 0.0..f64::INFINITY;
        let [weld, timeout] = ["weld", "timeout"].map(|key| keys.get::<f64>(key));
        require(from_zero.contains(&design.within), "within", "it must be a number from 0 up")?;
        require(from_zero.contains(&weld), "weld", &MeshError::BadWeld(weld).to_string())?;
        let is_timeout = from_zero.contains(&timeout) && timeout > 0.0;
        require(is_timeout, "timeout", "it must be a number of seconds above 0")?;
        let is_margin = design.margin > 0.0 && design.margin < 1.0;
        require(is_margin, "margin", "it must be a share between 0 and 1, such as 0.05")?;
        let is_bound = keys.optional::<String>("bound").is_none_or(|name| name == "tight");
        require(is_bound, "bound", "it must be \"tight\", or be left out")?;

        let has_any = |names: &[&str]| names.iter().any(|key| keys.has(key));
        let has_methods = has_any(&["algorithms", "pieces", "commands"]) || keys.get("solid");
        require(has_any(&["models", "broad_phases", "maps", "images"]), "models", AT_LEAST_ONE)?;
        require(has_methods || strategy_count > 0, "algorithms", AT_LEAST_ONE)?;
        let empty = FACTORS.split(' ').find(|key| !keys.has(key));
        empty.map_or(Ok(design), |key| Err(BadKey::new(key, AT_LEAST_ONE)))
    }
}

impl Serialize for Design {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.keys.stored())
    }
}

impl TryFrom<BTreeMap<String, Option<KeyValue>>> for Design {
    type Error = BadKey;

    fn try_from(stored: BTreeMap<String, Option<KeyValue>>) -> Result<Self, BadKey> {
        let mut keys = Keys::default();
        for (name, value) in stored {
            value.map_or(Ok(()), |value| keys.set(&name, value))?;
        }
        Self::of(keys)
    }
}

pub(super) fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "-_".contains(c)
}

/// Whether `name` is safe as part of a file's name.
pub(super) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_name_character)
}
