//! The plots of an experiment that times queries.

use super::chart::{Axis, Chart, Figure, series_colour};
use super::glossary::timed_unit;
use super::time_tables::{
    QueryTimes, Timing, by_contender, by_workload, geometric_mean, size_column,
};
use crate::experiment::analysis::{Column, TimingSummary, numbers};
use crate::experiment::design::Design;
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
    let mut figures: Vec<_> = queries.iter().filter(|it| it.is_comparison()).map(ratios).collect();
    for query in queries.iter().filter(|it| it.is_comparison() || growth.is_empty()) {
        figures.extend(query.models.iter().map(|model| times(query, model, &label)));
    }
    figures.into_iter().chain(growth).collect()
}

fn ratios(query: &QueryTimes) -> Figure {
    let rows = query.timings(|it| it.model.is_none() && it.workload.is_some());
    let figures = |it: &Timing| [it.ratio.value, it.ratio.low, it.ratio.high];
    let chart = dots(&rows, figures, "Ratio to control", Some(1.0));
    let note = format!(
        "Time divided by that of {}, for each workload, with 95% intervals. Left of 1 is faster.",
        query.summary[0].control
    );
    Figure::new(&chart, format!("{}, against the control", query.title()), &note)
}

fn times(query: &QueryTimes, model: &str, label: &str) -> Figure {
    let rows = query.timings(|it| it.model == Some(model) && it.workload.is_some());
    let figures = |it: &Timing| [it.time.mean_us, it.time.low_us, it.time.high_us];
    let note = "Geometric means for each workload, with 95% intervals.";
    Figure::new(&dots(&rows, figures, label, None), format!("{} on {model}", query.name), note)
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
    if most < 4.0 * least {
        return Vec::new();
    }
    let curves = |rows: &[&TimingSummary],
                  column: Column<TimingSummary>,
                  label: &str,
                  is_by_workload: bool| {
        let groups = if is_by_workload { by_workload(rows) } else { by_contender(rows) };
        let curve = |rows: &Vec<&TimingSummary>| {
            let point =
                |same: &Vec<&TimingSummary>| [numbers(same, size)[0], geometric_mean(same, column)];
            // An image has no count of triangles to be placed by.
            let sized = rows.iter().copied().filter(|row| size(row).is_some());
            let mut points: Vec<_> =
                grouped(sized, |row| size(row).map(f64::to_bits)).iter().map(point).collect();
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
            points
        };
        let curves: Vec<_> = groups.iter().map(curve).collect();
        let mut chart = Chart::new(
            Axis::logarithmic(size_label, [least, most]),
            Axis::logarithmic(label, curves.iter().flatten().map(|point| point[1])),
        );
        for (series, (rows, points)) in groups.iter().zip(curves).enumerate() {
            chart.line(&points, &series_colour(series));
            points.into_iter().for_each(|point| chart.point(point, series));
            chart.name_series(
                series,
                &if is_by_workload {
                    rows[0].condition.workload.clone()
                } else {
                    rows[0].condition.contender()
                },
            );
        }
        chart
    };
    let note = "Geometric means. Both axes are logarithmic.";
    let times = |query: &QueryTimes| {
        let chart =
            curves(&query.summary, |row| Some(row.mean_us), time_label, !query.is_comparison());
        Figure::new(&chart, format!("Scaling of {}", query.name.to_lowercase()), note)
    };
    let builds = curves(all, |row| row.build_ms, "Build time (ms)", false);
    let builds = Figure::new(&builds, "Scaling of the build".into(), note);
    queries.iter().map(times).chain([builds]).collect()
}
