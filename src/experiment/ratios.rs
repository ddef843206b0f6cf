//! Ratios between contenders that were measured in the same trials.

use std::collections::BTreeMap;

use serde::Serialize;

use super::rows::ContenderName;
use crate::stats::{self, Difference, Estimate, grouped};

/// The logarithms of one figure, by the number of their sample.
#[derive(Clone, Debug)]
pub(super) struct LogSeries(BTreeMap<usize, f64>);

impl LogSeries {
    /// Figures with the same sample number, as from several models, become one sample: their
    /// geometric mean. They are not independent, since a trial has the same seed on all models.
    pub fn of(figures: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut logs = BTreeMap::<usize, Vec<f64>>::new();
        for (number, figure) in figures {
            logs.entry(number).or_default().push(figure.ln());
        }
        Self(logs.into_iter().map(|(number, logs)| (number, stats::mean(&logs))).collect())
    }

    pub fn estimate(&self) -> Estimate {
        Estimate::of(self.0.values().copied())
    }

    pub fn minus(&self, other: &Self) -> Difference {
        let pairs = self.0.iter().filter_map(|(number, &a)| Some([a, *other.0.get(number)?]));
        Difference::paired(&pairs.collect::<Vec<_>>())
    }
}

/// The geometric mean, over the trials, of one contender's figure divided by another's. With a
/// single sample the interval and the p-values are NaN. So are a contender's p-values against
/// itself.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Ratio {
    #[serde(rename = "ratio")]
    pub value: f64,
    /// `low` and `high` are the ends of the 95% interval.
    #[serde(rename = "ratio_low")]
    pub low: f64,
    #[serde(rename = "ratio_high")]
    pub high: f64,
    /// The p-value of the paired t test.
    #[serde(rename = "ratio_p")]
    pub p: f64,
    /// The p-value after Holm's correction for the other ratios of its family.
    #[serde(rename = "ratio_p_holm")]
    pub p_holm: f64,
}

impl Ratio {
    const OF_ITSELF: Self = Self { value: 1.0, low: 1.0, high: 1.0, p: f64::NAN, p_holm: f64::NAN };
    const UNKNOWN: Self =
        Self { value: f64::NAN, low: f64::NAN, high: f64::NAN, ..Self::OF_ITSELF };

    fn between(a: &Contender, b: &Contender) -> Self {
        if a.name == b.name {
            return Self::OF_ITSELF;
        }
        let Difference { value, margin, p, .. } = a.series.minus(&b.series);
        let [value, low, high] = [value, value - margin, value + margin].map(f64::exp);
        Self { value, low, high, p, p_holm: p }
    }

    fn correct_together(family: &mut [Self]) {
        let adjusted = stats::holm(&family.iter().map(|ratio| ratio.p).collect::<Vec<_>>());
        family.iter_mut().zip(adjusted).for_each(|(ratio, p_holm)| ratio.p_holm = p_holm);
    }
}

/// What contenders have in common when they are compared. `None` stands for all that there are.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Scope {
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    pub workload: Option<String>,
}

/// One contender's samples within a scope.
pub(super) struct Contender {
    pub scope: Scope,
    pub name: String,
    pub series: LogSeries,
}

/// The ratio of each contender to the `control` of its scope. The ratios are one family of tests.
pub(super) fn to_control(contenders: &[Contender], control: &str) -> Vec<Ratio> {
    let controls: Vec<&Contender> =
        contenders.iter().filter(|contender| contender.name == control).collect();
    let ratio = |contender: &Contender| {
        let control = controls.iter().find(|control| control.scope == contender.scope);
        control.map_or(Ratio::UNKNOWN, |control| Ratio::between(contender, control))
    };
    let mut ratios: Vec<Ratio> = contenders.iter().map(ratio).collect();
    Ratio::correct_together(&mut ratios);
    ratios
}

/// A contender's geometric mean over several models or workloads. The intervals are over trials, so
/// they hold for these models and not for models in general.
#[derive(Serialize)]
pub(crate) struct Pooled {
    #[serde(flatten)]
    pub scope: Scope,
    pub contender: String,
    pub control: String,
    #[serde(flatten)]
    pub ratio: Ratio,
    /// The contender of this scope with the least figure.
    pub best: String,
    /// This contender's figure divided by that of the best.
    pub ratio_to_best: f64,
    /// The p-value against the best. It is corrected for all pairs of the scope, since the best was
    /// picked from the data.
    pub best_p_holm: f64,
    /// The mean time. Counts of pieces have none, since their mean over unlike models says nothing.
    #[serde(flatten)]
    pub time: Option<MeanTime>,
}

/// A geometric mean, and the ends of its 95% interval.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct MeanTime {
    pub mean_us: f64,
    pub low_us: f64,
    pub high_us: f64,
}

impl MeanTime {
    pub(super) fn of(series: &LogSeries) -> Self {
        let Estimate { mean, margin, .. } = series.estimate();
        Self { mean_us: mean.exp(), low_us: (mean - margin).exp(), high_us: (mean + margin).exp() }
    }
}

/// Gives a row for each of the `contenders`, scope by scope. A scope that has a query holds times.
pub(super) fn pool(contenders: &[Contender], control: &str) -> Vec<Pooled> {
    let numbered: Vec<_> = contenders.iter().zip(to_control(contenders, control)).collect();
    let mut rows = Vec::new();
    for group in grouped(&numbered, |(contender, _)| &contender.scope) {
        let means: Vec<f64> =
            group.iter().map(|(contender, _)| contender.series.estimate().mean).collect();
        let best = (0..group.len()).min_by(|&a, &b| means[a].total_cmp(&means[b])).unwrap_or(0);
        let pairs: Vec<_> = (0..group.len()).flat_map(|b| (0..b).map(move |a| [a, b])).collect();
        let test = |&[a, b]: &[usize; 2]| group[a].0.series.minus(&group[b].0.series).p;
        let adjusted = stats::holm(&pairs.iter().map(test).collect::<Vec<_>>());
        rows.extend(group.iter().enumerate().map(|(at, (contender, ratio))| {
            let pair = pairs.iter().position(|&pair| pair == [at.min(best), at.max(best)]);
            Pooled {
                scope: contender.scope.clone(),
                contender: contender.name.clone(),
                control: control.into(),
                ratio: *ratio,
                best: group[best].0.name.clone(),
                ratio_to_best: (means[at] - means[best]).exp(),
                best_p_holm: pair.map_or(f64::NAN, |pair| adjusted[pair]),
                time: contender.scope.query.is_some().then(|| MeanTime::of(&contender.series)),
            }
        }));
    }
    rows
}

/// The contender that is `named`, or else `triangles`, or else the first.
pub(super) fn choose_control(contenders: &[ContenderName], named: Option<&str>) -> String {
    let found = ContenderName::find(contenders, named.unwrap_or("triangles"));
    found.or(contenders.first()).map(|it| it.name.clone()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    const RUNS: usize = 2000;

    /// Two contenders whose true ratio is `truth`. The poses of a trial slow both alike, by far more
    /// than they differ, and each has noise of its own, which is skewed as that of timings is.
    fn simulated(truth: f64, trials: usize, random: &mut Random) -> Ratio {
        let poses: Vec<f64> = (0..trials).map(|_| random.between(1.0, 5.0)).collect();
        let mut contender = |name: &str, factor: f64| {
            let mut noise = || 1.0 - 0.05 * (random.uniform() * random.uniform()).ln();
            let times = poses.iter().map(|cost| cost * factor * noise());
            let scope = Scope { model: None, query: None, workload: None };
            Contender { scope, name: name.into(), series: LogSeries::of(times.enumerate()) }
        };
        to_control(&[contender("new", truth), contender("control", 1.0)], "control")[0]
    }

    fn share(mut happens: impl FnMut() -> bool) -> f64 {
        (0..RUNS).filter(|_| happens()).count() as f64 / RUNS as f64
    }

    /// With 2,000 runs, the standard error of each share is 0.005.
    #[test]
    fn intervals_cover_the_true_ratio_95_times_in_100() {
        let random = &mut Random::new(1);
        for trials in [3, 10, 30] {
            let covered = share(|| {
                let Ratio { low, high, .. } = simulated(1.2, trials, random);
                (low..=high).contains(&1.2)
            });
            println!("{trials} trials: {covered}");
            assert!((0.935..=0.97).contains(&covered), "{trials} trials: {covered}");
        }
    }

    #[test]
    fn the_test_finds_a_small_difference_and_seldom_a_false_one() {
        let random = &mut Random::new(2);
        let mut found = |truth| share(|| simulated(truth, 10, random).p < 0.05);
        let (falsely, truly) = (found(1.0), found(1.15));
        assert!((0.035..=0.065).contains(&falsely) && truly > 0.95, "{falsely} {truly}");
    }
}
