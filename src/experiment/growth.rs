//! How times grow with the size of the model, as the exponent of a power law.

use serde::{Serialize, Serializer};

use super::rows::{Column, TimingRow, numbers};
use crate::geom::span;
use crate::io::tables::records::row;
use crate::stats::{self, TTest, grouped};

/// Models that are there to compare contenders show a trend only if their sizes differ by this factor.
pub(crate) const LEAST_SIZE_RANGE: f64 = 4.0;

/// The slope of the logarithm of one contender's time against that of the size. Each model is one
/// point, so the interval also covers how far the models stray from the line.
pub(crate) struct Growth {
    pub contender: String,
    /// The query and the workload, or `None` for the time to build.
    pub task: Option<[String; 2]>,
    pub exponent: TTest,
}

impl Serialize for Growth {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ([low, high], task) = (self.exponent.interval(), self.task.as_ref());
        let columns = row! {
            contender: self.contender.as_str(),
            figure: if task.is_some() { "mean_us" } else { "build_ms" },
            query: task.map(|[query, _]| query.as_str()),
            workload: task.map(|[_, workload]| workload.as_str()),
            models: self.exponent.count,
            exponent: self.exponent.value,
            low: low,
            high: high,
            p: self.exponent.p,
            p_holm: self.exponent.p_holm(),
        };
        columns.serialize(serializer)
    }
}

fn size(row: &TimingRow) -> Option<f64> {
    let model = &row.condition.model;
    Some(model.boxes.or(model.triangles)? as f64)
}

/// Fits each contender's queries on each workload, and then its builds. All are one family of tests.
pub(super) fn growth(samples: &[TimingRow]) -> Vec<Growth> {
    // An image has no count of triangles to be placed by.
    let sized = || samples.iter().filter(|row| size(row).is_some());
    let contenders = grouped(sized(), |row| row.condition.contender());
    let (least, most) = span(sized().filter_map(size));
    if most <= least || contenders.len() > 1 && most < LEAST_SIZE_RANGE * least {
        return Vec::new();
    }
    let fit = |rows: &[&TimingRow], time: Column<TimingRow>, task| {
        let point = |own: Vec<&TimingRow>| {
            let logs = |column| Vec::from_iter(numbers(&own, column).into_iter().map(f64::ln));
            [logs(size)[0], stats::mean(&logs(time))]
        };
        let models = grouped(rows.iter().copied(), |row| &row.condition.model.name);
        let exponent = TTest::of_slope(&Vec::from_iter(models.into_iter().map(point)));
        Growth { contender: rows[0].condition.contender(), task, exponent }
    };
    let task = |row: &TimingRow| [row.condition.query.clone(), row.condition.workload.clone()];
    let mut all = Vec::new();
    for of_query in grouped(sized(), |row| &row.condition.query) {
        for rows in grouped(of_query, |row| (task(row), row.condition.contender())) {
            all.push(fit(&rows, |row| Some(row.mean_us), Some(task(rows[0]))));
        }
    }
    all.extend(contenders.iter().map(|rows| fit(rows, |row| row.build_ms, None)));
    all.retain(|it| it.exponent.value.is_finite());
    TTest::correct(all.iter_mut().map(|it| &mut it.exponent), 1);
    all
}
