//! Approximations as version 0.1.0 stored them.

use super::Approximation;
use crate::geom::{ConvexSolid, MassProperties};

/// An [`Approximation`] from before there were primitives and flat faces.
#[derive(serde::Serialize, serde::Deserialize)]
#[doc(hidden)]
pub struct FirstApproximation {
    hulls: Vec<ConvexSolid>,
    error: f64,
    error_share: f64,
    solid_volume: f64,
    added_volume: f64,
    spans_holes: bool,
    mass: MassProperties,
}

impl From<FirstApproximation> for Approximation {
    fn from(first: FirstApproximation) -> Self {
        let FirstApproximation {
            hulls,
            error,
            error_share,
            solid_volume,
            added_volume,
            spans_holes,
            mass,
        } = first;
        let (primitives, keeps_flat) = (vec![None; hulls.len()], false);
        Self {
            hulls,
            error,
            error_share,
            solid_volume,
            added_volume,
            spans_holes,
            mass,
            primitives,
            keeps_flat,
            is_near_origin: true,
        }
    }
}
