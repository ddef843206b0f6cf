//! Ratios between contenders that were measured in the same trials.
//!
//! Each comparison has one test, which every sentence, table and file reads from [`Ratios`]. On one
//! model the samples are the trials. Over several models they are the models, since more trials say
//! nothing more about how models differ.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::io::tables::records::row;
use crate::stats::{self, Estimate, TTest, grouped};

/// Fewer counts than this often differ by the same amount through chance. So their spread is then
/// taken to be at least that of unpaired samples.
const FEW_COUNTS: usize = 5;

/// What contenders have in common when they are compared. `None` stands for all that there are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Scope {
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    pub workload: Option<String>,
}

/// One contender's figure in one trial. Its scope names the model, and the workload if there is one.
pub(super) struct Sample {
    pub scope: Scope,
    pub contender: String,
    pub trial: usize,
    pub figure: f64,
}

/// Whether figures are compared by their ratio or by their difference.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    Logarithmic,
    Linear,
}

/// What a mean is taken over, beside the trials.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pooling {
    models: bool,
    workloads: bool,
}

impl Pooling {
    pub const NONE: Self = Self { models: false, workloads: false };
    pub const BOTH: Self = Self { models: true, workloads: true };
    pub const MODELS: Self = Self { models: true, workloads: false };
    pub const WORKLOADS: Self = Self { models: false, workloads: true };

    fn scope(self, Scope { model, query, workload }: &Scope) -> Scope {
        Scope {
            model: model.clone().filter(|_| !self.models),
            query: query.clone(),
            workload: workload.clone().filter(|_| !self.workloads),
        }
    }

    fn and(self, other: Self) -> Self {
        Self { models: self.models && other.models, workloads: self.workloads && other.workloads }
    }
}

/// The geometric mean of one contender's figure divided by another's. It holds the test of the
/// logarithm.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ratio(pub TTest);

impl Ratio {
    pub fn value(&self) -> f64 {
        self.0.value.exp()
    }

    pub fn interval(&self) -> [f64; 2] {
        self.0.interval().map(f64::exp)
    }
}

impl Serialize for Ratio {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [low, high] = self.interval();
        let columns = row! {
            ratio: self.value(),
            ratio_low: low,
            ratio_high: high,
            ratio_p: self.0.p,
            ratio_p_holm: self.0.p_holm(),
        };
        columns.serialize(serializer)
    }
}

/// A contender's ratio to the control. A scope with no model is over several.
pub(crate) struct Effect {
    pub scope: Scope,
    pub contender: String,
    pub ratio: Ratio,
}

/// A contender's geometric mean over several models or workloads.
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
    /// This contender's figure divided by that of the best, and the p-value of that.
    pub ratio_to_best: f64,
    pub best_p_holm: f64,
    /// The mean time. Counts of pieces have none, since their mean over unlike models says nothing.
    #[serde(flatten)]
    pub time: Option<MeanTime>,
}

/// A geometric mean over trials, and the ends of its 95% interval.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct MeanTime {
    pub mean_us: f64,
    pub low_us: f64,
    pub high_us: f64,
}

impl MeanTime {
    pub(super) fn of(&Estimate { mean, margin, .. }: &Estimate) -> Self {
        Self { mean_us: mean.exp(), low_us: (mean - margin).exp(), high_us: (mean + margin).exp() }
    }
}

/// One contender's figures within a scope, on the scale of the tests.
pub(super) struct Contender {
    pub name: String,
    /// Their mean over the trials.
    pub estimate: Estimate,
    /// Their mean in each trial or, over several models, on each model.
    units: BTreeMap<usize, f64>,
}

/// The contenders of one scope, with a test of each pair.
pub(super) struct Group {
    pub scope: Scope,
    pooling: Pooling,
    pub contenders: Vec<Contender>,
    /// `tests[a][b]` tests contender `a` minus an earlier contender `b`.
    tests: Vec<Vec<TTest>>,
}

impl Group {
    /// Pairs the contenders by the `unit` that each sample belongs to.
    fn of(
        samples: &[&Sample],
        pooling: Pooling,
        unit: &dyn Fn(&Sample) -> usize,
        scale: Scale,
    ) -> Self {
        let scaled = |it: &&Sample| if scale == Scale::Linear { it.figure } else { it.figure.ln() };
        let contender = |own: Vec<&Sample>| {
            let means = |key: &dyn Fn(&Sample) -> usize| -> BTreeMap<usize, f64> {
                let mean = |same: Vec<&Sample>| {
                    (key(same[0]), stats::mean(&Vec::from_iter(same.iter().map(scaled))))
                };
                grouped(own.iter().copied(), key).into_iter().map(mean).collect()
            };
            let estimate = Estimate::of(means(&|it| it.trial).into_values());
            Contender { name: own[0].contender.clone(), estimate, units: means(unit) }
        };
        let by_name = grouped(samples.iter().copied(), |it| &it.contender);
        let contenders: Vec<_> = by_name.into_iter().map(contender).collect();
        let are_counts = !pooling.models && samples.iter().all(|it| it.figure.fract() == 0.0);
        let test = |a: &Contender, b: &Contender| {
            let differences = a.units.iter().filter_map(|(unit, x)| Some(x - b.units.get(unit)?));
            let paired = TTest::of_mean(&Vec::from_iter(differences));
            let spread = a.estimate.deviation.hypot(b.estimate.deviation);
            if are_counts && paired.count < FEW_COUNTS {
                paired.with_spread_of_at_least(spread)
            } else {
                paired
            }
        };
        let tests = (contenders.iter().enumerate())
            .map(|(at, a)| contenders[..at].iter().map(|b| test(a, b)).collect())
            .collect();
        Self { scope: pooling.scope(&samples[0].scope), pooling, contenders, tests }
    }

    /// The test of contender `a` minus `b`.
    pub fn test(&self, a: usize, b: usize) -> TTest {
        match a.cmp(&b) {
            Ordering::Greater => self.tests[a][b],
            Ordering::Less => self.tests[b][a].reversed(),
            Ordering::Equal => TTest::of_mean(&[0.0; 2]),
        }
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        self.contenders.iter().position(|it| it.name == name)
    }

    /// The ratio is NaN if the `control` was not measured here.
    fn ratio(&self, at: usize, control: &str) -> Ratio {
        Ratio(self.place_of(control).map_or(TTest::of_mean(&[]), |other| self.test(at, other)))
    }
}

/// Every comparison of one figure in an experiment.
pub(super) struct Ratios {
    pub control: String,
    /// A pool of only one model or workload has no group of its own, so that no comparison is tested
    /// twice.
    groups: Vec<Group>,
    /// What there are several of.
    widest: Pooling,
}

impl Ratios {
    pub fn of(samples: &[Sample], control: String, scale: Scale) -> Self {
        let models = grouped(samples, |it| &it.scope.model);
        let workloads = grouped(samples, |it| &it.scope.workload);
        let widest = Pooling { models: models.len() > 1, workloads: workloads.len() > 1 };
        let model_of = |sample: &Sample| {
            models.iter().take_while(|own| own[0].scope.model != sample.scope.model).count()
        };
        let mut groups = Vec::new();
        let all = [Pooling::NONE, Pooling::WORKLOADS, Pooling::MODELS, Pooling::BOTH];
        for pooling in all.into_iter().filter(|&it| it.and(widest) == it) {
            let unit = |it: &Sample| if pooling.models { model_of(it) } else { it.trial };
            let scopes = grouped(samples, |it| pooling.scope(&it.scope));
            groups.extend(scopes.iter().map(|own| Group::of(own, pooling, &unit, scale)));
        }
        Self { control, groups, widest }.corrected()
    }

    /// A finding rests on the tests against the control, so the other pairs are corrected apart from
    /// them. Tests over models are few, and would drown among those on each model. So each of these
    /// two kinds gets half of the level.
    fn corrected(mut self) -> Self {
        let mut families: [Vec<&mut TTest>; 4] = Default::default();
        for group in &mut self.groups {
            let (control, kind) =
                (group.place_of(&self.control), usize::from(group.pooling.models));
            for (a, tests) in group.tests.iter_mut().enumerate() {
                for (b, test) in tests.iter_mut().enumerate() {
                    let has_control = control == Some(a) || control == Some(b);
                    families[2 * kind + usize::from(has_control)].push(test);
                }
            }
        }
        let shares = 1 + usize::from(self.widest.models);
        families.into_iter().for_each(|family| TTest::correct(family, shares));
        self
    }

    /// The groups that pool in this way.
    pub fn groups(&self, pooling: Pooling) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(move |group| group.pooling == pooling.and(self.widest))
    }

    /// The contender that a `sample` is of, and its ratio to the control in that sample's scope.
    pub fn find(&self, Sample { scope, contender, .. }: &Sample) -> (&Contender, Ratio) {
        let group = self.groups.iter().find(|group| group.scope == *scope);
        let place = group.and_then(|group| Some((group, group.place_of(contender)?)));
        let (group, at) = place.expect("the ratios are of these samples");
        (&group.contenders[at], group.ratio(at, &self.control))
    }

    /// Each comparison with the control, once.
    pub fn effects(&self) -> Vec<Effect> {
        let mut effects = Vec::new();
        for group in &self.groups {
            let others =
                group.contenders.iter().enumerate().filter(|(_, it)| it.name != self.control);
            effects.extend(others.map(|(at, it)| Effect {
                scope: group.scope.clone(),
                contender: it.name.clone(),
                ratio: group.ratio(at, &self.control),
            }));
        }
        effects
    }

    /// Gives a row for each contender, scope by scope. A scope that has a query holds times.
    pub fn pooled(&self, pooling: Pooling) -> Vec<Pooled> {
        let mut rows = Vec::new();
        for group @ Group { scope, contenders, .. } in self.groups(pooling) {
            let mean = |at: usize| contenders[at].estimate.mean;
            let best =
                (0..contenders.len()).min_by(|&a, &b| mean(a).total_cmp(&mean(b))).unwrap_or(0);
            rows.extend(contenders.iter().enumerate().map(|(at, contender)| Pooled {
                scope: pooling.scope(scope),
                contender: contender.name.clone(),
                control: self.control.clone(),
                ratio: group.ratio(at, &self.control),
                best: contenders[best].name.clone(),
                ratio_to_best: (mean(at) - mean(best)).exp(),
                best_p_holm: group.test(at, best).p_holm(),
                time: scope.query.is_some().then(|| MeanTime::of(&contender.estimate)),
            }));
        }
        rows
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::random::Random;

    const RUNS: usize = 2000;

    /// `truths[model][contender]` is a true ratio to the control. The poses of a trial slow all alike,
    /// by far more than they differ. Each has `noise` of its own, which is skewed as that of timings is.
    pub fn simulated(
        truths: &[&[f64]],
        trials: usize,
        noise: f64,
        random: &mut Random,
    ) -> Vec<Effect> {
        let mut samples = Vec::new();
        for (model, truths) in truths.iter().enumerate() {
            let scope = Scope { model: Some(format!("m{model}")), ..Scope::default() };
            for trial in 0..trials {
                let poses = random.between(1.0, 5.0);
                for (at, truth) in [1.0].iter().chain(*truths).enumerate() {
                    let delay = 1.0 - noise * (random.uniform() * random.uniform()).ln();
                    let (contender, figure) = (format!("c{at}"), poses * truth * delay);
                    samples.push(Sample { scope: scope.clone(), contender, trial, figure });
                }
            }
        }
        Ratios::of(&samples, "c0".into(), Scale::Logarithmic).effects()
    }

    /// The share of 2,000 runs in which something `happens`. Near 5% its standard error is 0.005.
    pub fn share(mut happens: impl FnMut() -> bool) -> f64 {
        (0..RUNS).filter(|_| happens()).count() as f64 / RUNS as f64
    }

    #[test]
    fn intervals_cover_the_true_ratio_95_times_in_100() {
        let random = &mut Random::new(1);
        for trials in [3, 10, 30] {
            let covered = share(|| {
                let [low, high] = simulated(&[&[1.2]], trials, 0.05, random)[0].ratio.interval();
                (low..=high).contains(&1.2)
            });
            println!("{trials} trials: {covered}");
            assert!((0.935..=0.97).contains(&covered), "{trials} trials: {covered}");
        }
    }

    #[test]
    fn the_test_finds_a_small_difference_and_seldom_a_false_one() {
        let random = &mut Random::new(2);
        let mut found =
            |truth| share(|| simulated(&[&[truth]], 10, 0.05, random)[0].ratio.0.differs());
        let (falsely, truly) = (found(1.0), found(1.15));
        assert!((0.035..=0.065).contains(&falsely) && truly > 0.95, "{falsely} {truly}");
    }

    #[test]
    fn an_interval_excludes_one_just_when_its_test_is_significant() {
        let (random, truths) = (&mut Random::new(3), [1.0, 1.05, 1.1, 1.15, 1.2, 0.9]);
        for trials in (2..12).cycle().take(200) {
            for Effect { ratio, .. } in simulated(&[&truths, &truths], trials, 0.05, random) {
                let [low, high] = ratio.interval();
                assert_eq!(low > 1.0 || high < 1.0, ratio.0.differs(), "{ratio:?}");
            }
        }
    }

    #[test]
    fn over_several_models_the_model_is_the_unit() {
        let effects = simulated(&[&[1.003], &[1.0], &[0.97]], 100, 1e-5, &mut Random::new(4));
        let [.., on_last, over_all] = &effects[..] else { panic!() };
        assert!(on_last.ratio.0.p_holm() < 0.001 && over_all.scope.model.is_none());
        // This is the p-value of SciPy's test of the three logarithms.
        assert!((over_all.ratio.0.p - 0.4819).abs() < 1e-3);
    }
}
