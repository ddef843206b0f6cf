//! Recognising one list of points as a moved copy of another.

use nalgebra::Matrix3;

use super::hull::AffineSpan;
use super::{Point, Rigid, Vector, frame};

/// A rigid motion that takes each of some points to within `mismatch` of the same point of a copy.
pub(crate) struct Congruence {
    pub motion: Rigid,
    pub mismatch: f64,
}

impl Congruence {
    /// Compares two lists of one length. It finds none for points that are all in one plane.
    pub fn between(from: &[Point], to: &[Point], most_mismatch: f64) -> Option<Self> {
        let AffineSpan::Space(simplex) =
            AffineSpan::of(from, &Vec::from_iter(0..from.len() as u32))
        else {
            return None;
        };
        let [(start, old), (end, new)] = [from, to].map(|points| {
            let [a, b, c, _] = simplex.map(|place| points[place as usize]);
            let along = (b - a).try_normalize(0.0).unwrap_or(Vector::x());
            (a, Matrix3::from_columns(&frame(&along, &(b - a).cross(&(c - a)))))
        });
        let rotation = new * old.transpose();
        let motion = Rigid { rotation, translation: end.coords - rotation * start.coords };
        let mut misses = from.iter().zip(to).map(|(p, q)| (motion.apply(p) - q).norm());
        let mismatch = misses
            .try_fold(0.0, |most: f64, miss| (miss <= most_mismatch).then(|| most.max(miss)))?;
        Some(Self { motion, mismatch })
    }
}
