//! Intervals, tests and effect sizes. Nothing here knows of geometry.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::function::gamma::ln_gamma;

/// With more degrees of freedom than this, `statrs` loses digits and then hangs, while the
/// expansion about the normal distribution is exact to 1e-9.
const MOST_DEGREES: f64 = 1000.0;
/// A p-value below this is called significant, and an interval misses this share of the time.
pub(crate) const LEVEL: f64 = 0.05;
/// A value or a standard error below this is only the rounding of sums and logarithms.
pub(crate) const ROUNDING: f64 = 1e-12;
/// A sample that is planned to show an effect does so four times in five. This is that quantile of
/// the normal distribution.
const POWER_QUANTILE: f64 = 0.84;
/// No sample is planned to be larger than this.
const LARGEST_SAMPLE: usize = 10_000_000;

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
        Self {
            count: sample.len(),
            mean,
            deviation,
            margin: critical_t(LEVEL, n - 1.0) * deviation / n.sqrt(),
        }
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

/// The t whose two-sided p-value is `level`.
fn critical_t(level: f64, degrees: f64) -> f64 {
    if degrees > MOST_DEGREES {
        let z = -Normal::standard().inverse_cdf(level / 2.0);
        return z
            + (z.powi(3) + z) / (4.0 * degrees)
            + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * degrees * degrees);
    }
    StudentsT::new(0.0, 1.0, degrees).map_or(f64::NAN, |t| -t.inverse_cdf(level / 2.0))
}

fn two_sided_p(t: f64, degrees: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, degrees).ok().filter(|_| !t.is_nan());
    distribution.map_or(f64::NAN, |distribution| 2.0 * distribution.sf(t.abs()))
}

/// A two-sided t test of an estimate against 0. Its p-value and its interval share one correction
/// for many tests, so the interval excludes 0 just when the test is significant. A figure that the
/// sample is too small to give is NaN.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TTest {
    pub value: f64,
    /// The standard error of the value.
    error: f64,
    /// The size of the sample.
    pub count: usize,
    degrees: f64,
    /// The p-value before the correction. It is NaN if the sample does not vary.
    pub p: f64,
    /// The correction multiplies the p-value by this, and divides the interval's level by it.
    factor: f64,
}

impl TTest {
    /// Tests the mean of `sample`. For a paired test, give the differences.
    pub fn of_mean(sample: &[f64]) -> Self {
        let degrees = sample.len() as f64 - 1.0;
        Self::new(
            mean(sample),
            population_deviation(sample) / degrees.sqrt(),
            sample.len(),
            degrees,
        )
    }

    /// Tests the slope of the least-squares line through `points`.
    pub fn of_slope(points: &[[f64; 2]]) -> Self {
        let centre = [0, 1].map(|axis| mean(&Vec::from_iter(points.iter().map(|it| it[axis]))));
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            points.iter().map(|[x, y]| term(x - centre[0], y - centre[1])).sum()
        };
        let (spread, degrees) = (sum(&|x, _| x * x), points.len() as f64 - 2.0);
        let slope = sum(&|x, y| x * y) / spread;
        let residue = sum(&|x, y| (y - slope * x).powi(2));
        Self::new(slope, (residue / degrees / spread).sqrt(), points.len(), degrees)
    }

    fn new(value: f64, error: f64, count: usize, degrees: f64) -> Self {
        let value = if value.abs() < ROUNDING { 0.0 } else { value };
        let (error, p) = match error {
            _ if degrees < 1.0 => (f64::NAN, f64::NAN),
            ..ROUNDING => (0.0, f64::NAN),
            _ => (error, two_sided_p(value / error, degrees)),
        };
        Self { value, error, count, degrees, p, factor: 1.0 }
    }

    /// The same test of a mean, as it would be if the sample's deviation were at least `spread`.
    pub fn with_spread_of_at_least(self, spread: f64) -> Self {
        let error = self.error.max(spread / (self.count as f64).sqrt());
        Self::new(self.value, error, self.count, self.degrees)
    }

    /// The same test with its two sides swapped.
    pub fn reversed(self) -> Self {
        Self { value: 0.0 - self.value, ..self }
    }

    /// Applies Holm's correction to a `family` of tests, which gets one of so many equal `shares` of
    /// the level. What has no p-value does not count as a test.
    pub fn correct<'a>(family: impl IntoIterator<Item = &'a mut Self>, shares: usize) {
        let mut tests: Vec<_> = family.into_iter().filter(|test| !test.p.is_nan()).collect();
        tests.sort_by(|a, b| a.p.total_cmp(&b.p));
        let (count, mut highest) = (tests.len(), 0.0f64);
        for (rank, test) in tests.into_iter().enumerate() {
            // A corrected p-value is never below that of an earlier rank.
            test.factor = ((shares * (count - rank)) as f64).max(highest / test.p);
            highest = test.factor * test.p;
        }
    }

    pub fn p_holm(&self) -> f64 {
        (self.p * self.factor).clamp(0.0, 1.0)
    }

    /// The corrected interval, which contains the plain 95% one.
    pub fn interval(&self) -> [f64; 2] {
        let margin = critical_t(LEVEL / self.factor, self.degrees) * self.error;
        [self.value - margin, self.value + margin]
    }

    /// Whether there are several samples, and all are the same. There is then nothing to test.
    pub fn is_fixed(&self) -> bool {
        self.error == 0.0
    }

    /// Whether the value is shown not to be 0.
    pub fn differs(&self) -> bool {
        self.p_holm() < LEVEL || self.is_fixed() && self.value != 0.0
    }

    /// Whether the value is shown to be within `margin` of 0, by two one-sided tests.
    pub fn is_within(&self, margin: f64) -> bool {
        self.interval().iter().all(|end| end.abs() < margin)
    }

    /// The size of sample whose interval would reach `reach` to each side, with room for a spread that is
    /// somewhat wider than this one's.
    pub fn count_for_reach(&self, reach: f64) -> Option<usize> {
        self.count_for(reach, POWER_QUANTILE)
    }

    /// The size of sample that would probably show this value, if it is the true one.
    pub fn count_to_show(&self) -> Option<usize> {
        self.count_for(self.value.abs(), POWER_QUANTILE)
    }

    /// The least size, to within a twentieth, at which the critical t and `spare` more standard
    /// errors fit in `reach`.
    fn count_for(&self, reach: f64, spare: f64) -> Option<usize> {
        let sizes =
            std::iter::successors(Some(self.count + 1), |count| Some(count + 1 + count / 20));
        sizes.take_while(|&count| count <= LARGEST_SAMPLE && self.error > 0.0).find(|&count| {
            let t = critical_t(LEVEL / self.factor, self.degrees + (count - self.count) as f64);
            (t + spare) * self.error * (self.count as f64 / count as f64).sqrt() <= reach
        })
    }
}

/// The difference of two means in pooled standard deviations, corrected for small samples.
pub(crate) fn hedges_g(a: &Estimate, b: &Estimate) -> f64 {
    let [(free_a, variance_a), (free_b, variance_b)] =
        [a, b].map(|e| (e.count as f64 - 1.0, e.deviation.powi(2)));
    let free = free_a + free_b;
    let pooled = ((free_a * variance_a + free_b * variance_b) / free).sqrt();
    let correction =
        (ln_gamma(free / 2.0) - ln_gamma((free - 1.0) / 2.0)).exp() / (free / 2.0).sqrt();
    if pooled > ROUNDING { correction * (a.mean - b.mean) / pooled } else { f64::NAN }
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
            assert_close(critical_t(LEVEL, degrees), expected);
        }
        assert!(Estimate::of([1.0]).margin.is_nan());
    }

    #[test]
    fn critical_values_match_far_in_the_tail() {
        for (degrees, expected) in [(1.0, 63661.977232), (4.0, 27.77164766), (2000.0, 4.42852429)] {
            assert!((critical_t(1e-5, degrees) / expected - 1.0).abs() < 1e-6, "{degrees}");
        }
    }

    #[test]
    fn a_paired_test_and_hedges_g_match() {
        let test = TTest::of_mean(&Vec::from_iter(A.iter().zip(B).map(|(a, b)| a - b)));
        assert_close(test.p, 0.0003881713);
        assert_close(test.interval()[0], -5.5105780421);
        assert_close(hedges_g(&Estimate::of(A), &Estimate::of(B)), -1.6053576537);
    }

    #[test]
    fn a_slope_matches() {
        let points = Vec::from_iter(A.into_iter().zip(B).map(<[f64; 2]>::from));
        let test = TTest::of_slope(&points);
        assert_close(test.p, 0.0031406325);
        assert_close(test.interval()[1], 1.7623883388);
        assert!(TTest::of_slope(&points[..2]).interval()[0].is_nan());
    }

    #[test]
    fn what_does_not_vary_differs_with_no_p() {
        let [fixed, equal, single] = [&[0.1; 3][..], &[0.0; 3], &[0.1]].map(TTest::of_mean);
        assert!(fixed.differs() && fixed.p_holm().is_nan());
        assert!(!equal.differs() && equal.is_within(0.01));
        assert!(!single.differs() && !single.is_within(1.0));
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
        let with_p = |p| TTest::new(critical_t(p, 9.0), 1.0, 10, 9.0);
        let mut tests = [0.01, 0.04, 0.03, 0.005].map(with_p);
        TTest::correct(&mut tests, 1);
        for (test, expected) in tests.iter().zip([0.03, 0.06, 0.06, 0.02]) {
            assert_close(test.p_holm(), expected);
            assert_eq!(test.interval()[0] > 0.0, expected < LEVEL);
        }
    }
}
