//! Which methods have changed since the first release, so that old and new results are never mixed.

use std::collections::BTreeMap;

use super::clock::Clock;
use super::design::{Design, Kind};
use super::variant::variants;
use crate::io::tables::records::Row;

/// The way in which times are taken, and the code that is timed.
pub(super) const TIMING: &str = "timing";
/// The change from wall time to CPU time. Counts of pieces name their clock in each row instead, so
/// that their folders can still be added to.
pub(super) const CPU_TIME: &str = "cpu-time";
/// The making and certifying of approximate hulls.
const HULLS: &str = "hulls";
/// The reading of maps, and their terrains and quadtrees.
const MAPS: &str = "maps";
const SOLID: &str = "solid";
const REFINE: &str = "refine";

/// A method is an algorithm's name or one of the constants above. It is at revision 0 unless listed.
/// Raise its revision with any change that gives other results for a seed, or incomparable times.
const CURRENT: &[(&str, u32)] =
    &[("fewest", 1), (TIMING, 1), (CPU_TIME, 1), (SOLID, 1), (HULLS, 2), (MAPS, 1)];

pub(super) type Revisions = BTreeMap<String, u32>;

/// The revisions of the methods that a study uses, leaving out those at revision 0.
pub(super) fn of(Design { kind, keys, .. }: &Design) -> Revisions {
    let variants = variants(keys).unwrap_or_default();
    let is_used = |method: &str| match method {
        TIMING => !matches!(kind, Kind::Pieces | Kind::Hulls | Kind::Maps),
        CPU_TIME => *kind != Kind::Pieces && Clock::HERE == Clock::Cpu,
        HULLS => *kind == Kind::Hulls,
        MAPS => *kind == Kind::Maps,
        SOLID => keys.get("solid"),
        REFINE => variants.iter().any(|variant| variant.decomposer.is_refined),
        _ => variants.iter().any(|variant| variant.decomposer.algorithm.as_str() == method),
    };
    let used = CURRENT.iter().filter(|(method, _)| is_used(method));
    used.map(|&(method, revision)| (method.into(), revision)).collect()
}

/// The methods whose revision or digest differs between the two maps.
pub(super) fn changed<T: PartialEq>(
    [a, b]: [&BTreeMap<String, T>; 2],
) -> impl Iterator<Item = &String> {
    a.keys().chain(b.keys()).filter(move |&method| a.get(method) != b.get(method))
}

/// Whether a journal's row, of figures or of a picture, depends on `method`.
pub(super) fn is_result_of(row: &Row, method: &str) -> bool {
    let variant = row.cell("variant").as_str().unwrap_or_default();
    let rest = variant.strip_prefix(method);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        || [HULLS, MAPS].contains(&method) && !row.cell("asked").is_null()
        || method == REFINE && variant.split(' ').any(|word| word == "refined")
}
