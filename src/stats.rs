//! Intervals, tests and effect sizes. Nothing here knows of geometry.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::gamma::ln_gamma;

/// With more degrees of freedom than this, `statrs` loses digits and then hangs, while the
/// expansion about the normal distribution is exact to 1e-9.
const MOST_DEGREES: f64 = 1000.0;
const NORMAL_975: f64 = 1.959_963_984_540_054;

/// A sample's mean, with its 95% confidence interval by Student's t.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The size of the sample.
    pub count: usize,
    /// The mean of the sample.
    pub mean: f64,
    /// The sample's standard deviation, with Bessel's correction. It is NaN for a single value.
    pub deviation: f64,
    /// Half the width of the interval. It is NaN for a single value.
    pub margin: f64,
}

impl Estimate {
    /// Summarises `sample`.
    pub fn of(sample: impl IntoIterator<Item = f64>) -> Self {
        let sample: Vec<f64> = sample.into_iter().collect();
        let (n, mean) = (sample.len() as f64, mean(&sample));
        let deviation = (sample.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
        Self { count: sample.len(), mean, deviation, margin: t_975(n - 1.0) * deviation / n.sqrt() }
    }
}

/// Groups the items that have the same `key`. The groups are in order of first appearance.
pub(crate) fn grouped<'a, T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = &'a T>,
    key: impl Fn(&'a T) -> K,
) -> Vec<Vec<&'a T>> {
    let mut places = std::collections::HashMap::new();
    let mut groups: Vec<Vec<&T>> = Vec::new();
    for item in items {
        let place = *places.entry(key(item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

pub(crate) fn mean(sample: &[f64]) -> f64 {
    sample.iter().sum::<f64>() / sample.len() as f64
}

pub(crate) fn population_deviation(sample: &[f64]) -> f64 {
    let centre = mean(sample);
    (sample.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / sample.len() as f64).sqrt()
}

/// The quantile of the `sorted` sample at `share`, from 0 to 1, interpolated as NumPy does.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() as f64 - 1.0);
    let at = |index: f64| sorted.get(index as usize).copied().unwrap_or(f64::NAN);
    at(place.floor()) + place.fract() * (at(place.ceil()) - at(place.floor()))
}

pub(crate) fn median(mut sample: Vec<f64>) -> f64 {
    sample.sort_by(f64::total_cmp);
    quantile(&sample, 0.5)
}

fn t_975(degrees: f64) -> f64 {
    if degrees > MOST_DEGREES {
        let z = NORMAL_975;
        return z
            + (z.powi(3) + z) / (4.0 * degrees)
            + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * degrees * degrees);
    }
    StudentsT::new(0.0, 1.0, degrees).map_or(f64::NAN, |t| t.inverse_cdf(0.975))
}

fn two_sided_p(t: f64, degrees: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, degrees).ok().filter(|_| !t.is_nan());
    distribution.map_or(f64::NAN, |distribution| 2.0 * distribution.sf(t.abs()))
}

/// The mean of one sample minus that of another. A figure that the samples are too small to give is
/// NaN.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub value: f64,
    /// Half the width of its 95% interval.
    pub margin: f64,
    /// The p-value of a two-sided t test.
    pub p: f64,
    /// The difference in pooled standard deviations, corrected for small samples.
    pub hedges_g: f64,
}

impl Difference {
    /// Welch's test, for independent samples.
    pub fn between(a: &Estimate, b: &Estimate) -> Self {
        let value = a.mean - b.mean;
        let [(free_a, variance_a), (free_b, variance_b)] =
            [a, b].map(|e| (e.count as f64 - 1.0, e.deviation.powi(2)));
        let (share_a, share_b) = (variance_a / (free_a + 1.0), variance_b / (free_b + 1.0));
        let error = (share_a + share_b).sqrt();
        if error == 0.0 {
            return Self {
                value,
                margin: 0.0,
                p: if value == 0.0 { 1.0 } else { 0.0 },
                hedges_g: f64::NAN,
            };
        }
        let degrees = error.powi(4) / (share_a.powi(2) / free_a + share_b.powi(2) / free_b);
        let free = free_a + free_b;
        let pooled = ((free_a * variance_a + free_b * variance_b) / free).sqrt();
        let correction =
            (ln_gamma(free / 2.0) - ln_gamma((free - 1.0) / 2.0)).exp() / (free / 2.0).sqrt();
        Self {
            value,
            margin: t_975(degrees) * error,
            p: two_sided_p(value / error, degrees),
            hedges_g: correction * value / pooled,
        }
    }

    /// The paired t test. Hedges' g is still scaled by the spread of the two samples, and not of
    /// their differences, so that it means the same as in Welch's test.
    pub fn paired(pairs: &[[f64; 2]]) -> Self {
        let [a, b] = [0, 1].map(|side| Estimate::of(pairs.iter().map(|pair| pair[side])));
        let Estimate { count, mean, deviation, margin } =
            Estimate::of(pairs.iter().map(|[a, b]| a - b));
        let t = if mean == 0.0 { 0.0 } else { mean / deviation * (count as f64).sqrt() };
        let p = if t.is_infinite() { 0.0 } else { two_sided_p(t, count as f64 - 1.0) };
        Self { value: mean, margin, p, hedges_g: Self::between(&a, &b).hedges_g }
    }
}

/// The 95% interval of a mean of correlations. The delta method converts Student's interval to
/// Fisher's z scale, and `tanh` converts it back. The result contains the mean and stays from -1 to
/// 1, even if some correlations are 1.
pub(crate) fn correlation_interval(&Estimate { mean, margin, .. }: &Estimate) -> [f64; 2] {
    // With few ranks a correlation has few possible values, so all may agree by chance. An interval
    // of no width would then claim too much.
    if margin < 1e-12 {
        return [f64::NAN; 2];
    }
    [-margin, margin].map(|step| (mean.atanh() + step / (1.0 - mean * mean)).tanh())
}

/// Holm's correction for a family of tests. A NaN does not count as a test, and stays NaN.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).filter(|&i| !p_values[i].is_nan()).collect();
    order.sort_by(|&i, &j| p_values[i].total_cmp(&p_values[j]));
    let (mut adjusted, mut highest) = (p_values.to_vec(), 0.0f64);
    for (rank, &i) in order.iter().enumerate() {
        highest = highest.max(p_values[i] * (order.len() - rank) as f64).min(1.0);
        adjusted[i] = highest;
    }
    adjusted
}

/// Spearman's rank correlation. It is NaN if any value is.
pub(crate) fn spearman(x: &[f64], y: &[f64]) -> f64 {
    use statrs::statistics::{Data, OrderStatistics, RankTieBreaker};
    if x.iter().chain(y).any(|value| value.is_nan()) {
        return f64::NAN;
    }
    let [x, y] = [x, y].map(|sample| Data::new(sample.to_vec()).ranks(RankTieBreaker::Average));
    let middle = mean(&x);
    let products: Vec<f64> = x.iter().zip(&y).map(|(x, y)| (x - middle) * (y - middle)).collect();
    mean(&products) / (population_deviation(&x) * population_deviation(&y))
}

#[cfg(test)]
mod tests {
    //! The expected values are SciPy's.

    use super::*;

    const A: [f64; 7] = [78.0, 80.0, 77.0, 83.0, 79.0, 81.0, 76.0];
    const B: [f64; 5] = [82.0, 85.0, 80.0, 88.0, 84.0];

    #[track_caller]
    fn assert_close(value: f64, expected: f64) {
        assert!((value - expected).abs() < 1e-8, "{value} is not {expected}");
    }

    #[test]
    fn intervals_match_at_any_sample_size() {
        let estimate = Estimate::of(A);
        assert_close(estimate.mean + estimate.margin, 81.3720085755);
        for (degrees, expected) in [1.0, 999.0, 1e5, 1e9].into_iter().zip([
            12.7062047362,
            1.9623414611,
            1.9599877075,
            1.9599639869,
        ]) {
            assert_close(t_975(degrees), expected);
        }
        assert!(Estimate::of([1.0]).margin.is_nan());
    }

    #[test]
    fn welch_and_hedges_match() {
        let difference = Difference::between(&Estimate::of(A), &Estimate::of(B));
        assert_close(difference.p, 0.0232235248);
        assert_close(difference.value - difference.margin, -8.4773859986);
        assert_close(difference.hedges_g, -1.6053576537);
    }

    #[test]
    fn spearman_matches_with_ties() {
        assert_close(
            spearman(&[1., 2., 2., 4., 9., 3., 7.], &[3., 1., 4., 4., 8., 2., 9.]),
            0.7000000000,
        );
    }

    #[test]
    fn holm_steps_down_and_never_falls() {
        for (value, expected) in
            holm(&[0.01, 0.04, 0.03, 0.005]).into_iter().zip([0.03, 0.06, 0.06, 0.02])
        {
            assert_close(value, expected);
        }
    }
}
