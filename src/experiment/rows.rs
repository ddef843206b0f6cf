//! The rows that the analysis and the report read. A field is a column, in the order written.
//!
//! A `None` that serde skips leaves its column out of the row. Any other `None` is an empty cell.

use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::trials::Trial;
use crate::io::tables::records::{number_or_nan, text_of_any};
use crate::model::{Leaves, SplitRule};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ModelColumns {
    #[serde(rename = "model", deserialize_with = "text_of_any")]
    pub name: String,
    /// The number of moving boxes or bodies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boxes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triangles: Option<usize>,
}

/// The method that a row measures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct VariantColumns {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub algorithm: Option<String>,
    #[serde(rename = "variant", deserialize_with = "text_of_any")]
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
    #[serde(flatten)]
    pub parameters: Option<ParameterColumns>,
}

/// The names by which the key `control` may refer to a contender.
pub(super) struct ContenderName {
    pub name: String,
    /// The name without the split rule and the kind of leaf.
    pub variant: String,
}

impl ContenderName {
    pub fn named(name: impl ToString) -> Self {
        Self { name: name.to_string(), variant: name.to_string() }
    }

    /// Finds the contender that is `wanted`. A name without its split rule or its parameters means
    /// the first contender that fits.
    pub fn find(among: &[Self], wanted: &str) -> Option<usize> {
        let is_tuned = |it: &Self| it.variant.split(' ').next() == Some(wanted);
        (among.iter().position(|it| it.name == wanted))
            .or_else(|| among.iter().position(|it| it.variant == wanted))
            .or_else(|| among.iter().position(is_tuned))
    }

    /// Finds the control: the contender that is `named`, or else `triangles`, or else the first.
    pub fn control(among: &[Self], named: Option<&str>) -> usize {
        Self::find(among, named.unwrap_or("triangles")).unwrap_or(0)
    }
}

/// A cutoff as a table shows it: a number, `auto` or `default`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum CutoffChoice {
    At(f64),
    Named(String),
}

/// The parameters of a surface decomposition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ParameterColumns {
    pub cutoff: Option<CutoffChoice>,
    pub random_flood: bool,
    pub refined: bool,
    pub effort: Option<f64>,
}

/// Reads one figure from a row.
pub(crate) type Column<R> = fn(&R) -> Option<f64>;

/// A figure of each row, or NaN where it has none.
pub(crate) fn numbers<R>(rows: &[&R], column: Column<R>) -> Vec<f64> {
    rows.iter().map(|row| column(row).unwrap_or(f64::NAN)).collect()
}

/// The columns that identify a count of pieces.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PieceCondition {
    #[serde(flatten)]
    pub model: ModelColumns,
    #[serde(flatten)]
    pub variant: VariantColumns,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower_bound: Option<usize>,
}

/// One decomposition, into patches or into cells.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PieceRow {
    #[serde(flatten)]
    pub condition: PieceCondition,
    pub trial: usize,
    #[serde(flatten)]
    pub figures: Trial,
    /// The clock of the trial's `seconds`. Folders that lack this column have wall times.
    pub clock: Option<Clock>,
}

/// A picture of the pieces from a variant's first trial.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Picture {
    pub model: String,
    pub variant: String,
    pub pieces: usize,
    #[serde(rename = "picture")]
    pub svg: String,
}

/// The columns that identify a time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TimingCondition {
    #[serde(flatten)]
    pub model: ModelColumns,
    #[serde(flatten)]
    pub variant: VariantColumns,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaves: Option<String>,
    #[serde(deserialize_with = "text_of_any")]
    pub workload: String,
    pub query: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poses: Option<usize>,
}

impl TimingCondition {
    /// The name that tells this contender from those that it is compared with.
    pub fn contender(&self) -> String {
        contender_name(&self.variant.name, self.split.as_deref(), self.leaves.as_deref())
    }
}

/// A contender's name, which gives the split rule and the kind of leaf only if they are not the
/// default.
pub(crate) fn contender_name(variant: &str, split: Option<&str>, leaves: Option<&str>) -> String {
    let split = split.filter(|split| *split != SplitRule::default().to_string());
    let leaves = leaves.filter(|leaves| *leaves != Leaves::default().to_string());
    let parts = [
        Some(variant.into()),
        split.map(|split| format!("{split} split")),
        leaves.map(|leaves| format!("{leaves} as leaves")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// What a tree's potentially visible sets cost, and how well they cull.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Culling {
    pub sets_ms: f64,
    pub rough_leaves: f64,
    /// The share of the model's faces that the sets keep, as a mean over some eye points.
    pub kept_share: f64,
    /// The share of the faces that rays from those eye points meet.
    pub seen_share: f64,
}

/// The columns that the analysis reads from one pass of any timed kind of experiment.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct TimingRow {
    #[serde(flatten)]
    pub condition: TimingCondition,
    pub trial: usize,
    pub repeat: usize,
    #[serde(deserialize_with = "number_or_nan")]
    pub mean_us: f64,
    pub build_ms: Option<f64>,
    pub bytes_a_triangle: Option<f64>,
    pub pieces: Option<f64>,
    pub size_sd: Option<f64>,
    pub area_sd: Option<f64>,
    pub extent: Option<f64>,
    pub node_pairs: Option<f64>,
    pub face_pairs: Option<f64>,
    /// The number of wrong answers, or `None` if there was no other answer to check against.
    pub wrong: Option<f64>,
    #[serde(flatten)]
    pub culling: Option<Culling>,
}
