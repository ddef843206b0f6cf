//! Which column holds each joint value, and in what unit. Files and named arrays share these rules.

use std::f64::consts::PI;

use crate::io::tables::column_name;
use crate::io::tables::columns::{BadColumns, LENGTH_UNITS, find_columns, in_brackets};
use crate::robot::{Joint, JointKind, JointVariable, Quantity, Robot};

const DEGREE: f64 = PI / 180.0;

/// The spellings of each unit that is no length, and its size in radians.
const UNITS: [(Quantity, &[&str], f64); 3] = [
    (Quantity::Angle, &["rad", "rads", "radian", "radians"], 1.0),
    (Quantity::Angle, &["deg", "degs", "degree", "degrees", "°", "º"], DEGREE),
    (Quantity::Quaternion, &["-", "1"], 1.0),
];

/// A column whose name has one of these endings belongs to a pose, whatever comes before it.
const POSE_ENDINGS: [&str; 8] = ["theta", "tx", "ty", "tz", "qx", "qy", "qz", "qw"];
/// These endings belong to a base's pose if they follow one of [`BASE_WORDS`], or stand alone.
const PLAIN_ENDINGS: [&str; 7] = ["x", "y", "z", "roll", "pitch", "yaw", "heading"];
const BASE_WORDS: [&str; 9] =
    ["base", "root", "world", "odom", "chassis", "virtual", "floating", "planar", "robot"];
/// A column with one of these words gives the pose of something else, or is no pose.
const OTHER_WORDS: [&str; 12] = [
    "tool", "tcp", "ee", "eef", "target", "goal", "vel", "velocity", "acc", "force", "torque", "d",
];

/// Where one joint value is in a table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointColumn {
    /// The column's place among the headers, from 0.
    pub index: usize,
    /// The factor that turns the column's numbers into radians or metres.
    pub scale: f64,
    /// Whether the column's header, or the caller, said what the unit is.
    pub(crate) is_stated: bool,
}

impl Robot {
    /// Finds the column of each of the robot's [variables](Self::variables) among `headers`, by name
    /// and in any letter case. A header may give its unit in brackets, as in `turn (deg)` or
    /// `slide [mm]`. Other columns are ignored, unless they look like the pose of the base.
    pub fn joint_columns(&self, headers: &[&str]) -> Result<Vec<JointColumn>, BadColumns> {
        self.columns_with(headers, false)
    }

    /// Finds the columns, for a caller who may say that all angles are `in_degrees`.
    pub(super) fn columns_with(
        &self,
        headers: &[&str],
        in_degrees: bool,
    ) -> Result<Vec<JointColumn>, BadColumns> {
        let wanted: Vec<&str> = self.variables().iter().map(|it| it.name.as_str()).collect();
        let places = find_columns(headers, &wanted)?;
        let column = |(variable, &index): (&JointVariable, &usize)| {
            let said = (in_degrees && variable.quantity == Quantity::Angle).then_some(DEGREE);
            let (header, own) = (headers[index], unit_in(headers[index], variable)?);
            if own.is_some() && said.is_some() && own != said {
                return Err(format!("'{header}' is in radians, but degrees were asked for"));
            }
            let scale = own.or(said);
            Ok(JointColumn { index, scale: scale.unwrap_or(1.0), is_stated: scale.is_some() })
        };
        let columns: Result<_, String> = self.variables().iter().zip(&places).map(column).collect();
        let columns = columns.map_err(BadColumns::Unusable)?;
        let unused = (0..headers.len()).filter(|at| !places.contains(at));
        self.refuse_base_pose(unused.map(|at| column_name(headers[at])))?;
        Ok(columns)
    }

    /// The name that each variable's column has in a table.
    pub(super) fn column_names(&self) -> Result<Vec<String>, BadColumns> {
        let names: Vec<String> = self.variables().iter().map(|it| column_name(&it.name)).collect();
        match (0..names.len()).find(|&at| names[..at].contains(&names[at])) {
            None => Ok(names),
            Some(twin) => Err(BadColumns::Unusable(format!(
                "two joints would share the column '{}', as case and brackets do not count; rename one",
                names[twin]
            ))),
        }
    }

    /// Refuses unused columns that look like the base's pose, as the base would be left standing.
    fn refuse_base_pose(&self, unused: impl Iterator<Item = String>) -> Result<(), BadColumns> {
        let accounted = self.joints().iter().chain(self.locks().map(|(joint, _)| joint));
        let accounted: Vec<String> = accounted.flat_map(columns_of).collect();
        let is_base =
            |name: &String| !accounted.iter().any(|it| it == name) && self.is_base_pose(name);
        let found: Vec<String> = unused.filter(is_base).collect();
        if found.is_empty() {
            return Ok(());
        }
        let advice = match self.virtual_joint() {
            Some(joint) => format!(
                "the virtual joint takes all of {}, and in a program the base must be freed first",
                columns_of(joint).join(", ")
            ),
            None => "give the base a planar or floating joint, in the URDF or as an SRDF's virtual joint, or else remove them".into(),
        };
        Err(BadColumns::Unusable(format!(
            "the column(s) {} look like the pose of the base, but no joint would use them; {advice}",
            found.join(", ")
        )))
    }

    fn is_base_pose(&self, name: &str) -> bool {
        const JOINERS: [char; 4] = ['_', '.', '/', ':'];
        // A name such as BaseYaw has lost its capitals by now.
        let run_together =
            || BASE_WORDS.iter().find_map(|word| Some((*word, name.strip_prefix(word)?)));
        let (owner, ending) = name.rsplit_once(JOINERS).or_else(run_together).unwrap_or(("", name));
        let has_any = |words: &[&str]| owner.split(JOINERS).any(|word| words.contains(&word));
        let is_named = |known: &str| {
            let rest = name.strip_prefix(&column_name(known));
            rest.is_some_and(|rest| rest.starts_with(JOINERS))
        };
        let mut still = self.joints().iter().filter(|joint| joint.kind == JointKind::Fixed);
        let is_of_base = has_any(&BASE_WORDS)
            || is_named(&self.root_link().name)
            || self.virtual_joint().is_some_and(|joint| is_named(&joint.name))
            || still.any(|joint| joint.parent == self.root_link().name && is_named(&joint.name));
        let is_of_link = || self.links().iter().any(|link| column_name(&link.name) == owner);
        let is_pose = match ending {
            _ if POSE_ENDINGS.contains(&ending) => is_of_base || !is_of_link(),
            _ if PLAIN_ENDINGS.contains(&ending) || ending == "w" => {
                is_of_base || (owner.is_empty() && ending != "w")
            }
            _ => false,
        };
        is_pose && !has_any(&OTHER_WORDS)
    }
}

pub(super) fn columns_of(joint: &Joint) -> Vec<String> {
    joint.variables().iter().map(|variable| column_name(&variable.name)).collect()
}

/// Reads the size of the unit in a header's brackets. Brackets in the joint's own name are no unit.
fn unit_in(header: &str, variable: &JointVariable) -> Result<Option<f64>, String> {
    let (own, mut given) = (in_brackets(&variable.name), in_brackets(header));
    given.retain(|group| !own.contains(group));
    let lengths = LENGTH_UNITS.map(|(spellings, size)| (Quantity::Length, spellings, size));
    let units =
        || UNITS.iter().chain(&lengths).filter(|(quantity, ..)| *quantity == variable.quantity);
    let found = match &given[..] {
        [] => return Ok(None),
        [unit] => units().find(|(_, spellings, _)| spellings.contains(&unit.as_str())),
        _ => None,
    };
    found.map(|&(.., size)| Some(size)).ok_or_else(|| {
        let known: Vec<&str> = units().map(|(_, spellings, _)| spellings[0]).collect();
        format!("the brackets in '{header}' must hold its unit, one of: {}", known.join(", "))
    })
}
