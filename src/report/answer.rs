//! Whether any contender differs from the control: yes, no or can't tell, with the evidence.

use super::words::{counted, listed, percent, these, with_interval, with_test};
use crate::experiment::ratios::Effect;
use crate::stats::{TTest, grouped};

/// The number of trials to suggest when there is no spread to plan by.
const FIRST_TRIALS: usize = 10;

/// An experiment's question, and the paragraphs that answer it. The first opens with the verdict.
pub(super) struct Finding {
    pub question: String,
    pub paragraphs: Vec<String>,
}

/// The verdict on several questions together is the greatest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Verdict {
    No,
    CannotTell,
    Yes,
}

impl Verdict {
    /// No needs each of the `tests` to be shown within the `margin`.
    pub fn of(tests: impl IntoIterator<Item = TTest>, margin: f64) -> Self {
        let verdict = |test: TTest| match test.differs() {
            true => Self::Yes,
            false if test.is_within(margin) => Self::No,
            false => Self::CannotTell,
        };
        tests.into_iter().map(verdict).max().unwrap_or(Self::CannotTell)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::No => "No",
            Self::CannotTell => "Can't tell",
            Self::Yes => "Yes",
        }
    }
}

/// The comparisons of one figure with the control.
pub(super) struct Evidence<'a> {
    pub effects: Vec<&'a Effect>,
    pub control: &'a str,
    /// A difference of less than this share is too small to matter.
    pub margin: f64,
    /// What a contender is called, and what a model is.
    pub nouns: [&'static str; 2],
    /// What a ratio below 1 means, and what one above 1 does.
    pub directions: [&'static str; 2],
}

impl<'a> Evidence<'a> {
    pub fn verdict(&self) -> Verdict {
        self.verdict_on(&self.effects)
    }

    /// No speaks of these models only, so it does not wait for the tests over models.
    fn verdict_on(&self, effects: &[&Effect]) -> Verdict {
        let counts = |it: &&&Effect| it.scope.model.is_some() || it.ratio.0.differs();
        Verdict::of(effects.iter().filter(counts).map(|it| it.ratio.0), self.margin.ln_1p())
    }

    /// The sentences that follow the verdict.
    pub fn reasons(&self) -> String {
        let contenders = grouped(self.effects.iter().copied(), |it| &it.contender);
        if contenders.is_empty() {
            return format!("Only {} was run, so there is nothing to compare.", self.control);
        }
        let with = |verdict| contenders.iter().filter(move |own| self.verdict_on(own) == verdict);
        let (control, margin) = (self.control, percent(self.margin));
        let scope = format!("Of {}", these(contenders.len() + 1, self.nouns[0]));
        let models = self.models();
        let sentences = match self.verdict() {
            Verdict::No => vec![format!(
                "{scope}, all are shown to be within {margin} of the control, {control}, on {models}."
            )],
            Verdict::CannotTell => vec![
                format!(
                    "{scope}, none is shown to differ from the control, {control}, on {models}, and \
                     not all are shown to be within {margin} of it."
                ),
                self.trials_needed(),
            ],
            Verdict::Yes => {
                let differing: Vec<_> = with(Verdict::Yes).collect();
                let count = differing.len();
                let (verb, some) = (
                    if count == 1 { "differs" } else { "differ" },
                    if self.model_names().len() > 1 { "one or more of " } else { "" },
                );
                let others = |verdict, words: &str| {
                    let names = Vec::from_iter(with(verdict).map(|own| &*own[0].contender));
                    listed(words, &names)
                };
                vec![
                    format!(
                        "{scope}, {count} {verb} from the control, {control}, on {some}{models}."
                    ),
                    self.largest(),
                    self.by_direction(&differing),
                    others(Verdict::No, &format!("Within {margin} of the control")),
                    others(Verdict::CannotTell, "Undecided"),
                    self.smallness(),
                    self.over_models(),
                ]
            }
        };
        sentences.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn on_each_model(&self) -> impl Iterator<Item = TTest> {
        self.effects.iter().filter(|it| it.scope.model.is_some()).map(|it| it.ratio.0)
    }

    fn model_names(&self) -> Vec<&'a str> {
        let models = grouped(self.effects.iter().copied(), |it| &it.scope.model);
        models.iter().filter_map(|own| own[0].scope.model.as_deref()).collect()
    }

    fn models(&self) -> String {
        match self.model_names()[..] {
            [model] => model.into(),
            ref all => these(all.len(), self.nouns[1]),
        }
    }

    fn largest(&self) -> String {
        let differing = self.effects.iter().filter(|it| it.ratio.0.differs());
        let size = |it: &Effect| it.ratio.0.value.abs();
        let Some(Effect { scope, contender, ratio }) =
            differing.max_by(|a, b| size(a).total_cmp(&size(b)))
        else {
            return String::new();
        };
        let model = match &scope.model {
            Some(_) if self.model_names().len() == 1 => String::new(),
            Some(model) => format!(" on {model}"),
            None => format!(" over the {}s", self.nouns[1]),
        };
        let has_workloads = self.effects.iter().any(|it| it.scope.workload != scope.workload);
        let workload = scope.workload.as_ref().filter(|_| has_workloads);
        let workload = workload.map(|name| format!(" in the workload {name}")).unwrap_or_default();
        let shown = with_test(with_interval(ratio.value(), ratio.interval()), &ratio.0);
        format!(
            "The largest difference is that of {contender}{model}{workload}: a ratio of {shown}."
        )
    }

    /// Names every contender that differs, so that no significant effect is left out.
    fn by_direction(&self, differing: &[&Vec<&Effect>]) -> String {
        let signs = |own: &[&Effect]| {
            let has = |sign: f64| {
                own.iter().any(|it| it.ratio.0.differs() && sign * it.ratio.0.value > 0.0)
            };
            [has(-1.0), has(1.0)]
        };
        let [less, more] = self.directions;
        let both = format!("{less} in some cases and {} in others", more.to_lowercase());
        let lists = [([true, false], less), ([false, true], more), ([true, true], &both)].map(
            |(wanted, words)| {
                let own = differing.iter().filter(|own| signs(own) == wanted);
                listed(words, &Vec::from_iter(own.map(|own| &*own[0].contender)))
            },
        );
        lists.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn smallness(&self) -> String {
        match self.on_each_model().all(|test| test.is_within(self.margin.ln_1p())) {
            true => format!("Every difference is less than {}.", percent(self.margin)),
            false => String::new(),
        }
    }

    fn over_models(&self) -> String {
        let over = || self.effects.iter().copied().filter(|it| it.scope.model.is_none());
        let differing = grouped(over().filter(|it| it.ratio.0.differs()), |it| &it.contender);
        let opening = format!("With the {} as the unit", self.nouns[1]);
        match Vec::from_iter(differing.iter().map(|own| &*own[0].contender))[..] {
            [] if over().next().is_none() => String::new(),
            [] => format!(
                "{opening}, none differs, so this may not hold for other {}s.",
                self.nouns[1]
            ),
            ref names => listed(&format!("{opening}, these differ"), names),
        }
    }

    /// An interval that reaches half the margin to each side excludes either 1 or the margin's ends,
    /// so that many trials decide whatever the truth is.
    fn trials_needed(&self) -> String {
        let margin = self.margin.ln_1p();
        let open = || self.on_each_model().filter(|test| !test.is_within(margin));
        let to_decide = open().filter_map(|test| test.count_for_reach(margin / 2.0)).max();
        let to_show = open().filter_map(|test| test.count_to_show()).min();
        let about = |count| counted(rounded_up(count), "trial");
        match (to_show, to_decide) {
            (Some(few), Some(many)) if 2 * few < many => format!(
                "About {} would show the clearest difference if it is real, and about {} would tell either way.",
                about(few),
                about(many)
            ),
            (_, Some(many)) => format!("About {} would tell.", about(many)),
            _ if open().all(|test| test.count < 2) => {
                format!("One trial shows no spread, so start with about {FIRST_TRIALS} trials.")
            }
            _ => "No number of trials that can be run would tell, so widen the margin.".into(),
        }
    }
}

/// Rounds up to two digits, since a planned count is rough.
pub(super) fn rounded_up(count: usize) -> usize {
    count.next_multiple_of(10usize.pow(count.max(10).ilog10() - 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::ratios::tests::{share, simulated};
    use crate::random::Random;

    fn evidence(effects: &[Effect]) -> Evidence<'_> {
        let (nouns, directions) = (["algorithm", "model"], ["Faster", "Slower"]);
        Evidence {
            effects: effects.iter().collect(),
            control: "c0",
            margin: 0.05,
            nouns,
            directions,
        }
    }

    #[test]
    fn a_false_yes_and_a_false_no_each_come_at_most_5_times_in_100() {
        let random = &mut Random::new(1);
        let mut rate = |truths: &[&[f64]], trials, verdict| {
            share(|| evidence(&simulated(truths, trials, 0.05, random)).verdict() == verdict)
        };
        let false_yes = rate(&[&[1.0; 3][..]; 3], 10, Verdict::Yes);
        let false_no = rate(&[&[1.05]], 10, Verdict::No);
        let true_no = rate(&[&[1.0]], 100, Verdict::No);
        println!("false yes: {false_yes}, false no: {false_no}, true no: {true_no}");
        assert!(false_yes <= 0.05 && false_no <= 0.05 && true_no > 0.9);
    }

    #[test]
    fn the_trials_that_are_said_to_tell_mostly_do() {
        let random = &mut Random::new(2);
        for truth in [1.0, 1.02, 1.04] {
            let told = (0..100).filter(|_| {
                let first = simulated(&[&[truth, 1.0]], 5, 0.1, random);
                let Some(advice) =
                    evidence(&first).reasons().rsplit_once("bout ").map(|it| it.1.to_owned())
                else {
                    return true;
                };
                let trials = advice.split(' ').next().unwrap().parse().unwrap();
                evidence(&simulated(&[&[truth, 1.0]], trials, 0.1, random)).verdict()
                    != Verdict::CannotTell
            });
            // The advice rests on the spread of five trials, which is at times half the true one.
            let told = told.count();
            assert!(told >= 85, "{truth}: {told}");
        }
    }

    #[test]
    fn yes_names_a_slow_contender_that_is_neither_first_nor_second() {
        let effects = simulated(&[&[1.0, 2.0, 0.5001]], 25, 1e-4, &mut Random::new(3));
        assert_eq!(
            evidence(&effects).reasons(),
            "Of these 4 algorithms, 2 differ from the control, c0, on m0. The largest difference is \
             that of c2: a ratio of 2.000 [2.000, 2.000], p < 0.001. Faster: c3. Slower: c2. Within 5% \
             of the control: c1."
        );
    }
}
