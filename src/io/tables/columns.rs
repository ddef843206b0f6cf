//! Matching the columns of a table that a program holds in memory, as those of a file are matched.

use super::column_name;
use super::poses::LAYOUTS;

/// Why a table's columns are not the ones wanted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadColumns {
    /// No column has this name.
    #[error("no column is named '{0}'")]
    Missing(String),
    /// Several columns have this name.
    #[error("two columns are named '{0}'")]
    Repeated(String),
    /// A column cannot be used as its header says. The text gives the cause.
    #[error("{0}")]
    Unusable(String),
}

/// Finds the index in `header` of each of the `wanted` columns. As in a file, letter case and a
/// unit in brackets do not count, and other columns are ignored.
///
/// ```
/// assert_eq!(hullwright::front::find_columns(&["name", "Y (mm)", "X (mm)"], &["x", "y"]), Ok(vec![2, 1]));
/// ```
pub fn find_columns(header: &[&str], wanted: &[&str]) -> Result<Vec<usize>, BadColumns> {
    let [names, keys] =
        [header, wanted].map(|all| Vec::from_iter(all.iter().map(|it| column_name(it))));
    let find = |(&name, key): (&&str, &String)| {
        // Only their spelling can tell apart two wanted names that differ in case alone.
        let has_twin = keys.iter().filter(|other| *other == key).count() > 1;
        let is_match = |&at: &usize| if has_twin { header[at] == name } else { names[at] == *key };
        let mut places = (0..header.len()).filter(is_match);
        let first = places.next().ok_or_else(|| BadColumns::Missing(name.into()))?;
        places.next().map_or(Ok(first), |_| Err(BadColumns::Repeated(name.into())))
    };
    wanted.iter().zip(&keys).map(find).collect()
}

/// Finds the columns of a pose's 7 or 16 numbers, which are named as in a pose file. Their indices
/// come in the order that [`pose_from_numbers`](crate::pose_from_numbers) takes.
pub fn find_pose_columns(header: &[&str]) -> Result<Vec<usize>, BadColumns> {
    let [quaternion, matrices @ ..] = LAYOUTS.map(|layout| find_columns(header, layout));
    let places = quaternion.or_else(|error| matrices.into_iter().flatten().next().ok_or(error))?;
    common_length_unit(places.iter().map(|&at| header[at])).map(|_| places)
}

/// Each unit of length's spellings, and its size in metres.
pub(crate) const LENGTH_UNITS: [(&[&str], f64); 4] = [
    (&["m", "metre", "metres", "meter", "meters"], 1.0),
    (&["cm"], 0.01),
    (&["mm"], 0.001),
    (&["in", "inch", "inches"], 0.0254),
];

/// The texts that a header cell has in brackets, in lower case.
pub(crate) fn in_brackets(header: &str) -> Vec<String> {
    let groups = header.split(['(', '[']).skip(1).filter_map(|it| it.split([')', ']']).next());
    groups.map(|it| it.trim().to_lowercase()).filter(|it| !it.is_empty()).collect()
}

/// The unit of length that these header cells name, if any does. Lengths are taken as they stand, in the
/// unit of the models, so two units are an error.
pub(crate) fn common_length_unit<'a>(
    headers: impl Iterator<Item = &'a str>,
) -> Result<Option<&'static str>, BadColumns> {
    let named = |text: String| Some(LENGTH_UNITS.iter().find(|it| it.0.contains(&&*text))?.0[0]);
    let mut units = headers.flat_map(in_brackets).filter_map(named);
    let first = units.next();
    match first.zip(units.find(|&other| Some(other) != first)) {
        Some((a, b)) => Err(BadColumns::Unusable(format!(
            "the header has lengths in both {a} and {b}; put them all in the unit of the models"
        ))),
        None => Ok(first),
    }
}
