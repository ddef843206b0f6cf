//! Which properties of a decomposition rank the contenders as their query times do.

use serde::Serialize;

use super::rows::{Column, TimingRow, numbers};
use crate::stats::{self, Estimate, grouped};

const PROPERTIES: [(&str, Column<TimingRow>); 5] = [
    ("pieces", |row| row.pieces),
    ("size_sd", |row| row.size_sd),
    ("area_sd", |row| row.area_sd),
    ("extent", |row| row.extent),
    ("node_pairs", |row| row.node_pairs),
];

/// Two contenders always have a rank correlation of 1 or -1, which says nothing.
const FEWEST_CONTENDERS: usize = 3;

/// The rank correlation of one property with the time of one query.
#[derive(Serialize)]
pub(crate) struct Predictor {
    pub query: String,
    pub property: &'static str,
    pub models: usize,
    pub spearman_mean: f64,
    /// Half the width of the interval, which is not centred on the mean.
    pub spearman_ci95: f64,
    /// The ends of the 95% interval over models, from -1 to 1. NaN for a single model.
    pub spearman_low: f64,
    pub spearman_high: f64,
}

pub(super) fn predictors(samples: &[TimingRow]) -> Vec<Predictor> {
    let mut predictors = Vec::new();
    for of_query in grouped(samples, |row| &row.condition.query) {
        let models = grouped(of_query.iter().copied(), |row| &row.condition.model.name);
        for (property, column) in PROPERTIES {
            let correlations = models.iter().map(|samples| correlation(samples, column));
            let estimate = Estimate::of(correlations.filter(|rho| rho.is_finite()));
            let [low, high] = stats::correlation_interval(&estimate);
            predictors.extend((estimate.count > 0).then(|| Predictor {
                query: of_query[0].condition.query.clone(),
                property,
                models: estimate.count,
                spearman_mean: estimate.mean,
                spearman_ci95: (high - low) / 2.0,
                spearman_low: low,
                spearman_high: high,
            }));
        }
    }
    predictors
}

/// Ranks the contenders of one model by their means, within each workload and kind of hierarchy. It
/// returns the mean of those rank correlations.
fn correlation(samples: &[&TimingRow], property: Column<TimingRow>) -> f64 {
    let of_cell = |cell: Vec<&TimingRow>| {
        let contenders = grouped(cell, |row| &row.condition.variant.name);
        let means = |column| -> Vec<f64> {
            contenders.iter().map(|samples| stats::mean(&numbers(samples, column))).collect()
        };
        let rho = stats::spearman(&means(property), &means(|row| Some(row.mean_us.ln())));
        (contenders.len() >= FEWEST_CONTENDERS && rho.is_finite()).then_some(rho.clamp(-1.0, 1.0))
    };
    let cells = grouped(samples.iter().copied(), |row| {
        (&row.condition.workload, &row.condition.split, &row.condition.leaves)
    });
    stats::mean(&cells.into_iter().filter_map(of_cell).collect::<Vec<_>>())
}
