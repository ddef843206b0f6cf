//! The plots of an experiment that times queries.

use super::chart::{Axis, Chart, Figure, series_colour};
use super::glossary::timed_unit;
use super::time_tables::{QueryTimes, Timing, geometric_mean, size_column};
use crate::experiment::analysis::{Column, TimingSummary, numbers};
use crate::experiment::design::Design;
use crate::experiment::growth::LEAST_SIZE_RANGE;
use crate::experiment::ratios::Pooled;
use crate::geom::span;
use crate::stats::grouped;

/// The height that a dot with its interval needs.
const HEIGHT_A_DOT: f64 = 11.0;

pub(super) fn time_plots(
    design: &Design,
    summary: &[TimingSummary],
    pooled: &[Pooled],
) -> Vec<Figure> {
    let queries = QueryTimes::all(design, summary, pooled);
    let label = format!("Time a {} (µs)", timed_unit(design));
    let growth = scaling(&queries, &label);
    let mut figures: Vec<_> =
        queries.iter().filter(|it| it.is_comparison()).map(|it| ratios(it, None)).collect();
    for query in queries.iter().filter(|it| it.is_comparison() && it.models.len() > 1) {
        figures.extend(query.models.iter().map(|model| ratios(query, Some(model))));
    }
    for query in queries.iter().filter(|it| it.is_comparison() || growth.is_empty()) {
        figures.extend(query.models.iter().map(|model| times(query, model, &label)));
    }
    figures.into_iter().chain(growth).collect()
}

/// Plots the ratios on one `model`, or over all.
fn ratios(query: &QueryTimes, model: Option<&str>) -> Figure {
    let rows = query.timings(|it| it.model == model && it.workload.is_some());
    let figures = |it: &Timing| {
        let [low, high] = it.ratio.interval();
        [it.ratio.value(), low, high]
    };
    let chart = dots(&rows, figures, "Ratio to control", Some(1.0));
    let note = format!(
        "Time divided by that of {}, for each workload, with corrected 95% intervals. Left of 1 is faster.",
        query.summary[0].control
    );
    let title = model.map_or(query.title(), |model| format!("{} on {model}", query.name));
    chart.figure(format!("{title}, against the control"), &note)
}

fn times(query: &QueryTimes, model: &str, label: &str) -> Figure {
    let rows = query.timings(|it| it.model == Some(model) && it.workload.is_some());
    let figures = |it: &Timing| [it.time.mean_us, it.time.low_us, it.time.high_us];
    let note = "Geometric means for each workload, with 95% intervals.";
    dots(&rows, figures, label, None).figure(format!("{} on {model}", query.name), note)
}

/// Draws a row for each contender, with a dot and its interval for each workload.
fn dots(
    rows: &[&Timing],
    figures: fn(&Timing) -> [f64; 3],
    label: &str,
    rule: Option<f64>,
) -> Chart {
    let contenders = grouped(rows.iter().copied(), |it| &it.contender);
    let names: Vec<String> = contenders.iter().map(|same| same[0].contender.clone()).collect();
    let workloads = grouped(rows.iter().copied(), |it| it.workload);
    let values = || rows.iter().flat_map(|it| figures(it)).chain(rule).filter(|x| x.is_finite());
    // A logarithmic axis would have too few ticks for a narrow range.
    let x = match span(values()) {
        (low, high) if high < 4.0 * low => Axis::linear(label, values()),
        _ => Axis::logarithmic(label, values()),
    };
    let mut chart = Chart::new(x, Axis::rows(names.clone()))
        .at_least(HEIGHT_A_DOT * (names.len() * workloads.len()) as f64);
    if let Some(x) = rule {
        chart.line(&[[x, -0.5], [x, names.len() as f64 - 0.5]], "#9aa3af");
    }
    for (series, rows) in workloads.iter().enumerate() {
        let dodge = 0.7 * ((series as f64 + 0.5) / workloads.len() as f64 - 0.5);
        for row in rows {
            let y = dodge + names.iter().take_while(|&name| *name != row.contender).count() as f64;
            let [value, low, high] = figures(row);
            chart.line(&[[low, y], [high, y]], &series_colour(series));
            chart.point([value, y], series);
        }
        chart.name_series(series, rows[0].workload.unwrap_or_default());
    }
    chart
}

/// Plots time against the size of the model. There are no plots unless the sizes differ enough to
/// show a trend.
fn scaling(queries: &[QueryTimes], time_label: &str) -> Vec<Figure> {
    let all = &queries.iter().flat_map(|query| query.summary.iter().copied()).collect::<Vec<_>>();
    let Some((size, size_label)) = all.first().map(|row| size_column(row)) else {
        return Vec::new();
    };
    let (least, most) = span(numbers(all, size));
    if most < LEAST_SIZE_RANGE * least {
        return Vec::new();
    }
    let curves = |rows: &[&TimingSummary],
                  column: Column<TimingSummary>,
                  label: &str,
                  name: fn(&TimingSummary) -> String| {
        let curve = |rows: Vec<&TimingSummary>| {
            let point =
                |same: &Vec<&TimingSummary>| [numbers(same, size)[0], geometric_mean(same, column)];
            // An image has no count of triangles to be placed by.
            let sized = rows.iter().copied().filter(|row| size(row).is_some());
            let sizes = grouped(sized, |row| size(row).map(f64::to_bits));
            (name(rows[0]), Vec::from_iter(sizes.iter().map(point)))
        };
        let curves = Vec::from_iter(grouped(rows.iter().copied(), name).into_iter().map(curve));
        let y = Axis::logarithmic(label, curves.iter().flat_map(|it| &it.1).map(|point| point[1]));
        Chart::new(Axis::logarithmic(size_label, [least, most]), y).with_series(curves)
    };
    let contender: fn(&TimingSummary) -> String = |row| row.condition.contender();
    let note = "Geometric means. Both axes are logarithmic.";
    let times = |query: &QueryTimes| {
        let name = if query.is_comparison() {
            contender
        } else {
            |row: &TimingSummary| row.condition.workload.clone()
        };
        let chart = curves(&query.summary, |row| Some(row.mean_us), time_label, name);
        chart.figure(format!("Scaling of {}", query.name.to_lowercase()), note)
    };
    let builds = curves(all, |row| row.build_ms, "Build time (ms)", contender);
    queries.iter().map(times).chain([builds.figure("Scaling of the build".into(), note)]).collect()
}
