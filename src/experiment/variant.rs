//! Algorithms crossed with their parameters.

use std::fmt;

use super::keys::{BadKey, FromValue, KeyValue, Keys, distinct};
use super::rows::{CutoffChoice, ParameterColumns, VariantColumns};
use crate::geom::tolerance::DEFAULT_TOLERANCE;
use crate::patches::{Algorithm, Cutoff, DecomposeError, Decomposer, Setting};
use crate::solid::{BspOptions, Splitter};
use crate::stats::grouped;
use crate::suggest;

/// An algorithm with all of its parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct Variant {
    pub decomposer: Decomposer,
    pub tolerance: f64,
}

impl Variant {
    pub fn algorithm(&self) -> Algorithm {
        self.decomposer.algorithm
    }

    pub(super) fn columns(&self) -> VariantColumns {
        let Decomposer { algorithm, cutoff, has_random_flood, is_refined, effort } =
            self.decomposer;
        let cutoff = match cutoff {
            Cutoff::TwiceMean => CutoffChoice::Named("default".into()),
            Cutoff::Auto => CutoffChoice::Named("auto".into()),
            Cutoff::At(value) => CutoffChoice::At(value),
        };
        VariantColumns {
            algorithm: Some(algorithm.to_string()),
            name: self.to_string(),
            tolerance: Some(self.tolerance),
            parameters: Some(ParameterColumns {
                cutoff: algorithm.takes(Setting::Cutoff).then_some(cutoff),
                random_flood: has_random_flood,
                refined: is_refined,
                effort: algorithm.takes(Setting::Effort).then_some(effort),
            }),
        }
    }
}

impl fmt::Display for Variant {
    /// Writes the algorithm's name, and each parameter that is not at its default.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Decomposer { algorithm, cutoff, has_random_flood, is_refined, effort } =
            self.decomposer;
        let parts = [
            Some(algorithm.to_string()),
            (cutoff == Cutoff::Auto).then(|| "auto".into()),
            if let Cutoff::At(value) = cutoff { Some(value.to_string()) } else { None },
            has_random_flood.then(|| "randomized".into()),
            (effort != 1.0).then(|| format!("effort {effort}")),
            is_refined.then(|| "refined".into()),
        ];
        let name = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        f.write_str(&with_tolerance(name, self.tolerance))
    }
}

impl VariantColumns {
    /// The columns of a method whose only parameter is its tolerance.
    pub(super) fn plain(algorithm: &str, name: String, tolerance: f64) -> Self {
        let (algorithm, name) = (Some(algorithm.into()), with_tolerance(name, tolerance));
        Self { algorithm, name, tolerance: Some(tolerance), parameters: None }
    }
}

/// Appends the tolerance to `name`, unless it is the default.
fn with_tolerance(name: String, tolerance: f64) -> String {
    if tolerance == DEFAULT_TOLERANCE { name } else { format!("{name} t={tolerance:e}") }
}

pub(super) fn least_tolerance(keys: &Keys) -> f64 {
    crate::geom::span(keys.list::<f64>("tolerances")).0
}

/// The numbers that `key` lists, without repeats.
pub(super) fn distinct_numbers(keys: &Keys, key: &str) -> Vec<f64> {
    grouped(&keys.list::<f64>(key), |x| x.to_bits()).iter().map(|equal| *equal[0]).collect()
}

/// The options of a BSP tree for each of the `splitters`, or for the `usual` one if none is named.
pub(super) fn bsp_options(keys: &Keys, usual: Splitter) -> Result<Vec<BspOptions>, BadKey> {
    let splitters = if keys.has("splitters") { keys.parsed("splitters")? } else { vec![usual] };
    let (seed, max_cells) = (keys.get("seed"), keys.get("max_cells"));
    Ok(splitters.into_iter().map(|splitter| BspOptions { splitter, seed, max_cells }).collect())
}

/// Every distinct combination of an algorithm with the parameters that it takes.
pub(super) fn variants(keys: &Keys) -> Result<Vec<Variant>, BadKey> {
    let tolerances: Vec<f64> = keys.list("tolerances");
    (tolerances.iter().copied().try_for_each(DecomposeError::check_tolerance))
        .map_err(|error| BadKey::new("tolerances", error))?;
    let mut variants = Vec::new();
    for decomposer in with_cutoffs(keys)? {
        for &tolerance in &tolerances {
            for effort in keys.list("efforts") {
                let decomposer =
                    decomposer.with_effort(effort).map_err(|it| BadKey::new("efforts", it))?;
                for is_random in keys.list("random_flood") {
                    let flood = decomposer.with_random_flood(is_random);
                    let refined =
                        keys.list("refine").into_iter().map(|it| flood.with_refinement(it));
                    variants.extend(refined.map(|decomposer| Variant { decomposer, tolerance }));
                }
            }
        }
    }
    Ok(distinct(variants))
}

/// Reads a number, a number in quotes, `auto` or `default`.
fn cutoff(value: &KeyValue) -> Result<Cutoff, BadKey> {
    let text = String::from_value(value).unwrap_or_default();
    if let Some(number) = f64::from_value(value).or(text.trim().parse().ok()) {
        return Ok(Cutoff::At(number));
    }
    suggest::choose("cutoff", &text, &[(Cutoff::Auto, "auto"), (Cutoff::TwiceMean, "default")])
        .map_err(|cause| BadKey::new("cutoffs", format!("{cause}, or a number")))
}

/// Face counts and shares of area may be listed together. Each algorithm takes those that suit it.
fn with_cutoffs(keys: &Keys) -> Result<Vec<Decomposer>, BadKey> {
    let algorithms: Vec<Algorithm> = keys.parsed("algorithms")?;
    let cutoffs = keys.values("cutoffs").iter().map(cutoff).collect::<Result<Vec<_>, _>>()?;
    let is_taken = |cutoff| {
        algorithms
            .iter()
            .any(|&a| a.takes(Setting::Cutoff) && Decomposer::new(a).with_cutoff(cutoff).is_ok())
    };
    let mut decomposers = Vec::new();
    for &algorithm in &algorithms {
        let attempts: Vec<_> =
            cutoffs.iter().map(|&cutoff| Decomposer::new(algorithm).with_cutoff(cutoff)).collect();
        for (attempt, &cutoff) in attempts.iter().zip(&cutoffs) {
            match attempt {
                Ok(decomposer) => decomposers.push(*decomposer),
                Err(_) if is_taken(cutoff) && attempts.iter().any(Result::is_ok) => {}
                Err(error) => return Err(BadKey::new("cutoffs", error)),
            }
        }
    }
    Ok(decomposers)
}
