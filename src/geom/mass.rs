//! The volume, centre of mass and inertia of a solid of unit density.

use nalgebra::Matrix3;

use super::{Point, Triangle, Vector};

/// The inverse powers of the root of x⁴ = x + 1, whose multiples fill a cube evenly.
const EVEN_STEPS: [f64; 3] = [0.819_172_513_396_164, 0.671_043_606_703_789, 0.549_700_477_901_970];

/// The point of this `number` in a sequence that fills the unit cube evenly.
pub(crate) fn even_sample(number: usize) -> [f64; 3] {
    EVEN_STEPS.map(|step| (0.5 + step * number as f64).fract())
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct MassProperties {
    pub volume: f64,
    #[serde(with = "crate::geom::stored")]
    pub centre: Point,
    /// The inertia tensor about `centre`.
    #[serde(with = "crate::geom::stored")]
    pub inertia: Matrix3<f64>,
}

impl MassProperties {
    /// The volume that `faces` enclose. It is negative if they look inward.
    pub fn volume_of(faces: impl IntoIterator<Item = Triangle>, apex: &Point) -> f64 {
        let cone = |corners: Triangle| {
            let [a, b, c] = corners.map(|p| p - apex);
            a.cross(&b).dot(&c) / 6.0
        };
        faces.into_iter().map(cone).sum()
    }

    /// Sums the tetrahedra from `apex` to each face of a closed surface that looks outward. No
    /// threshold is involved, so the unit does not matter. An `apex` near the solid keeps the digits.
    pub fn of(faces: impl IntoIterator<Item = Triangle>, apex: &Point) -> Self {
        Self::of_weighted(faces.into_iter().map(|corners| (corners, 1.0)), apex)
    }

    /// Sums as [`of`](Self::of) does, with each face's tetrahedron multiplied by its weight.
    pub fn of_weighted(faces: impl IntoIterator<Item = (Triangle, f64)>, apex: &Point) -> Self {
        let (mut volume, mut first, mut second) = (0.0, Vector::zeros(), Matrix3::zeros());
        for (corners, weight) in faces {
            let [a, b, c] = corners.map(|p| p - apex);
            let (cone, sum) = (weight * a.cross(&b).dot(&c) / 6.0, a + b + c);
            volume += cone;
            first += sum * (cone / 4.0);
            second += [a, b, c, sum].iter().map(|v| v * v.transpose()).sum::<Matrix3<f64>>()
                * (cone / 20.0);
        }
        Self::of_moments(volume, first, second, apex)
    }

    /// The properties of a solid that is known by points, each of which stands for a volume.
    pub fn of_samples(samples: impl IntoIterator<Item = (Point, f64)>, apex: &Point) -> Self {
        let (mut volume, mut first, mut second) = (0.0, Vector::zeros(), Matrix3::zeros());
        for (point, share) in samples {
            let offset = point - apex;
            volume += share;
            first += offset * share;
            second += offset * offset.transpose() * share;
        }
        Self::of_moments(volume, first, second, apex)
    }

    /// The properties that follow from the integrals of 1, of the offset from `apex`, and of that offset's
    /// outer square.
    fn of_moments(volume: f64, first: Vector, second: Matrix3<f64>, apex: &Point) -> Self {
        let offset = first / volume;
        let central = second - first * offset.transpose();
        Self {
            volume,
            centre: apex + offset,
            inertia: Matrix3::identity() * central.trace() - central,
        }
    }
}
