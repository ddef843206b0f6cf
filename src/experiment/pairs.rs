//! The table of comparisons, which has a row for each pair of contenders.

use super::ratios::{Group, Pooling, Ratio, Ratios};
use crate::io::tables::records::{Row, row};
use crate::stats::{self, Estimate, TTest};

/// Two contenders of a group, by their places in it.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    group: &'a Group,
    places: [usize; 2],
}

/// Every pair of contenders on each model and workload.
pub(super) fn pairs(ratios: &Ratios) -> impl Iterator<Item = Pair<'_>> {
    ratios.groups(Pooling::NONE).flat_map(|group| {
        let count = group.contenders.len();
        (0..count).flat_map(move |a| (a + 1..count).map(move |b| Pair { group, places: [a, b] }))
    })
}

impl Pair<'_> {
    pub fn row_of_times(self) -> Row {
        let ratio = Ratio(self.test());
        self.row("mean_us", row! { ratio: ratio.value() }, ratio.interval(), self.estimates())
    }

    pub fn row_of_deviations(self) -> Row {
        let test = self.test();
        self.row("size_sd", row! { difference: test.value }, test.interval(), self.estimates())
    }

    /// `pieces` gives the count of a model and a contender. The test is of the ratio, whose interval
    /// is also given in pieces, at the second contender's mean.
    pub fn row_of_counts(self, pieces: impl Fn(&str, &str) -> Estimate) -> Row {
        let model = self.group.scope.model.as_deref().unwrap_or_default();
        let [a, b] = self.places.map(|at| pieces(model, &self.group.contenders[at].name));
        let ratio = Ratio(self.test());
        let ends @ [low, high] = ratio.interval();
        let in_pieces = ends.map(|end| (end - 1.0) * b.mean);
        self.row("pieces", row! { difference: a.mean - b.mean }, in_pieces, [a, b])
            .and(row! { ratio: ratio.value(), ratio_low: low, ratio_high: high })
    }

    fn row(self, figure: &str, effect: Row, [low, high]: [f64; 2], [x, y]: [Estimate; 2]) -> Row {
        let (scope, test) = (&self.group.scope, self.test());
        let [a, b] = self.places.map(|at| self.group.contenders[at].name.as_str());
        let mut row = row! { model: scope.model.clone() };
        if let (Some(workload), Some(query)) = (&scope.workload, &scope.query) {
            row = row.and(row! { workload: workload.as_str(), query: query.as_str() });
        }
        row.and(row! { figure: figure, a: a, b: b }).and(effect).and(row! {
            low: low,
            high: high,
            hedges_g: stats::hedges_g(&x, &y),
            p: test.p,
            p_holm: test.p_holm(),
        })
    }

    fn test(self) -> TTest {
        self.group.test(self.places[0], self.places[1])
    }

    fn estimates(self) -> [Estimate; 2] {
        self.places.map(|at| self.group.contenders[at].estimate)
    }
}
