//! Axes, marks and legends, as SVG that stands on its own.

use std::fmt::Write;

use super::lettering::{LINE, paragraph, text, text_width, wrapped};
use crate::geom::span;
use crate::io::exports::{PALETTE, hex};
use crate::io::xml::writer::escaped;

/// A chart is about as wide as a phone, so that its text keeps its size there. That also suits a
/// column of a paper.
const WIDTH: f64 = 370.0;
const RIGHT: f64 = WIDTH - 24.0;
const FONT: f64 = 13.0;
const SMALL_FONT: f64 = 12.0;
const ROW_HEIGHT: f64 = 30.0;
const PLOT_HEIGHT: f64 = 250.0;
const PICTURE_HEIGHT: f64 = 240.0;
/// A row's label that is wider than this is wrapped.
const WIDEST_LABEL: f64 = 140.0;
const INK: &str = "#1c2430";

/// The markers, centred on the origin. They let series differ by more than their colour.
const MARKERS: [&str; 5] = [
    "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
    "m-3.3-3.3h6.6v6.6h-6.6",
    "m0-4.4 4.2 7.4h-8.4",
    "m0-4.6 4.4 4.6-4.4 4.6-4.4-4.6",
    "m0 4.4 4.2-7.4h-8.4",
];

pub(super) struct Axis {
    label: String,
    ends: [f64; 2],
    ticks: Vec<(f64, String)>,
    is_log: bool,
    is_rows: bool,
}

impl Axis {
    /// An axis that starts and ends at round numbers, and spans the finite `values`.
    pub fn linear(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = span(values.into_iter().filter(|x| x.is_finite()));
        let (low, high) = if low <= high { (low, high) } else { (0.0, 1.0) };
        let rough = if low < high { (high - low) / 6.0 } else { 1.0 };
        let power = rough.log10().floor();
        let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10f64.powf(power));
        let step = steps.into_iter().find(|&step| step >= rough).unwrap_or(rough);
        let first = (low / step).floor();
        let count = ((high / step).ceil() - first).clamp(1.0, 12.0) as usize;
        Self::with_ticks(label, (0..=count).map(|k| (first + k as f64) * step).collect(), false)
    }

    /// An axis for counts, whose ticks are whole numbers.
    pub fn counting(label: &str, least: f64, most: f64) -> Self {
        Self::linear(label, [least, most.max(least + 4.0)])
    }

    pub fn logarithmic(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = span(values.into_iter().filter(|x| x.is_normal() && *x > 0.0));
        let (low, high) = if low <= high { (low, high) } else { (1.0, 10.0) };
        let digits: &[f64] = if high / low > 200.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let powers = low.log10().floor() as i32 - 1..=high.log10().ceil() as i32 + 1;
        let all: Vec<f64> =
            powers.flat_map(|n| digits.iter().map(move |d| d * 10f64.powi(n))).collect();
        let ticks = all.windows(3).filter(|w| w[2] > low && w[0] <= high).map(|w| w[1]);
        Self::with_ticks(label, ticks.collect(), true)
    }

    /// An axis of named rows. Row `k` has the coordinate `k`, and the first row is at the top.
    pub fn rows(names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = (0..).map(f64::from).zip(names).collect();
        let ends = [ticks.len() as f64 - 0.5, -0.5];
        Self { label: String::new(), ends, ticks, is_log: false, is_rows: true }
    }

    fn with_ticks(label: &str, values: Vec<f64>, is_log: bool) -> Self {
        let name = |x: f64| match format!("{x:.10e}").parse::<f64>().unwrap_or(x) {
            x if is_log && !(1e-4..1e7).contains(&x) => format!("{x:e}"),
            x => x.to_string(),
        };
        let ends = span(values.iter().copied()).into();
        let ticks = values.into_iter().map(|x| (x, name(x))).collect();
        Self { label: label.into(), ends, ticks, is_log, is_rows: false }
    }

    fn share(&self, value: f64) -> f64 {
        let [low, high, value] =
            [self.ends[0], self.ends[1], value].map(|x| if self.is_log { x.ln() } else { x });
        (value - low) / (high - low)
    }
}

pub(super) fn series_colour(series: usize) -> String {
    // The palette's yellow is too pale for thin marks.
    hex(PALETTE[[0, 5, 2, 3, 1, 4, 8, 9, 7][series % 9]])
}

/// A plot whose marks are placed in the units of its axes. A mark whose position is not finite is
/// left out.
pub(super) struct Chart {
    x: Axis,
    y: Axis,
    left: f64,
    height: f64,
    marks: String,
    legend: String,
    /// Where the next entry of the legend goes.
    legend_cursor: [f64; 2],
    /// The boxes of the points and tags, which a new tag avoids.
    taken: Vec<[f64; 4]>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        let labels: Vec<_> =
            y.ticks.iter().map(|(_, name)| wrapped(name, WIDEST_LABEL, FONT)).collect();
        let widest = labels.iter().flatten().map(|line| text_width(line, FONT)).fold(0.0, f64::max);
        let lines = labels.iter().map(Vec::len).max().unwrap_or(1) as f64;
        let (left, height) = if y.is_rows {
            (
                widest.max(10.0) + 10.0,
                (ROW_HEIGHT.max(LINE * lines + 6.0) * labels.len() as f64).max(50.0),
            )
        } else {
            (widest + 30.0, PLOT_HEIGHT)
        };
        let (marks, legend, taken) = Default::default();
        Self { x, y, left, height, marks, legend, legend_cursor: [8.0, height + 60.0], taken }
    }

    /// Makes the chart at least this high. Call it before drawing any mark.
    pub fn at_least(self, height: f64) -> Self {
        let height = height.max(self.height);
        Self { height, legend_cursor: [8.0, height + 60.0], ..self }
    }

    fn place(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        let place = [
            self.left + self.x.share(x) * (RIGHT - self.left),
            (1.0 - self.y.share(y)) * self.height,
        ];
        place.iter().all(|x| x.is_finite()).then_some(place)
    }

    fn path(&self, points: &[[f64; 2]]) -> String {
        let placed = points.iter().filter_map(|&point| self.place(point)).enumerate();
        placed
            .map(|(k, [x, y])| format!("{}{x:.1} {y:.1}", if k == 0 { 'M' } else { 'L' }))
            .collect()
    }

    pub fn line(&mut self, points: &[[f64; 2]], colour: &str) {
        let _ = write!(
            self.marks,
            r#"<path d="{}" fill="none" stroke="{colour}" stroke-width="1.5"/>"#,
            self.path(points)
        );
    }

    pub fn bar(&mut self, [x0, x1]: [f64; 2], [y0, y1]: [f64; 2], colour: &str) {
        let outline = self.path(&[[x0, y0], [x1, y0], [x1, y1], [x0, y1]]);
        let _ = write!(
            self.marks,
            r##"<path d="{outline}z" fill="{colour}" stroke="#fff" stroke-width="0.5"/>"##
        );
    }

    pub fn point(&mut self, at: [f64; 2], series: usize) {
        let Some([x, y]) = self.place(at) else { return };
        self.marks += &marker([x, y], series, &series_colour(series));
        self.taken.push([x - 4.0, y - 4.0, x + 4.0, y + 4.0]);
    }

    /// Puts small text at the nearest free place to a point, with a line to the point if that place
    /// is not close. The text avoids only the points that are already drawn.
    pub fn tag(&mut self, at: [f64; 2], colour: &str, words: &str) {
        let Some([x, y]) = self.place(at) else { return };
        let half = [text_width(words, SMALL_FONT) / 2.0 + 1.0, 7.5];
        let candidates = (0..40).flat_map(|ring| {
            // Places level with the point are tried first, then ever steeper angles above and below it.
            [0.0, 180.0, -30.0, 30.0, -150.0, 150.0, -60.0, 60.0, -120.0, 120.0, -90.0, 90.0].map(
                |degrees: f64| {
                    let ((sin, cos), reach) =
                        (degrees.to_radians().sin_cos(), 6.0 + 7.0 * f64::from(ring));
                    let tip = [x + reach * cos, y + reach * sin];
                    let side = |share: f64| (2.0 * share).clamp(-1.0, 1.0);
                    let [u, v] = [tip[0] + side(cos) * half[0], tip[1] + side(sin) * half[1]];
                    (ring, tip, [u - half[0], v - half[1], u + half[0], v + half[1]])
                },
            )
        });
        let is_free = |a: &[f64; 4]| {
            let meets = |b: &[f64; 4]| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
            a[0] > self.left
                && a[2] < WIDTH
                && a[1] > -10.0
                && a[3] < self.height
                && !self.taken.iter().any(meets)
        };
        let free = candidates.clone().find(|(.., area)| is_free(area));
        let Some((ring, [u, v], area)) = free.or(candidates.clone().next()) else { return };
        if ring > 0 {
            let _ = write!(
                self.marks,
                r#"<path d="M{x:.1} {y:.1}L{u:.1} {v:.1}" stroke="{colour}" stroke-width="0.5"/>"#
            );
        }
        let label = text([area[0] + half[0], area[3] - 3.3], "middle", words);
        let _ = write!(self.marks, r#"<g font-size="{SMALL_FONT}" fill="{colour}">{label}</g>"#);
        self.taken.push(area);
    }

    pub fn name_series(&mut self, series: usize, name: &str) {
        self.add_to_legend(series, &series_colour(series), name);
    }

    /// Draws each named series of points, joined from left to right.
    pub fn with_series(mut self, all: impl IntoIterator<Item = (String, Vec<[f64; 2]>)>) -> Self {
        for (series, (name, mut points)) in all.into_iter().enumerate() {
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
            self.line(&points, &series_colour(series));
            points.into_iter().for_each(|point| self.point(point, series));
            self.name_series(series, &name);
        }
        self
    }

    pub fn name_colour(&mut self, colour: &str, name: &str) {
        self.add_to_legend(1, colour, name);
    }

    fn add_to_legend(&mut self, shape: usize, colour: &str, name: &str) {
        let width = 26.0 + text_width(name, FONT);
        if self.legend_cursor[0] + width > WIDTH && self.legend_cursor[0] > 8.0 {
            self.legend_cursor = [8.0, self.legend_cursor[1] + 18.0];
        }
        let ([x, y], lines) = (self.legend_cursor, wrapped(name, WIDTH - 26.0, FONT));
        self.legend += &marker([x + 4.0, y - 4.5], shape, colour);
        self.legend += &paragraph([x + 13.0, y], "start", &lines);
        self.legend_cursor = [x + width, y + LINE * (lines.len() as f64 - 1.0)];
    }

    /// Ends the chart, as a figure with this `title` and `note`.
    pub fn figure(&self, title: String, note: &str) -> Figure {
        let height =
            if self.legend.is_empty() { self.height + 38.0 } else { self.legend_cursor[1] };
        Figure { title, note: note.into(), body: self.body(), height }
    }

    fn body(&self) -> String {
        let (x, y, height) = (&self.x, &self.y, self.height);
        let (mut grid, mut labels) = (String::new(), String::new());
        // Where ticks are close, only every second or third has room for its number.
        let widest = x.ticks.iter().map(|(_, name)| text_width(name, FONT)).fold(0.0, f64::max);
        let gaps = x.ticks.windows(2).map(|pair| x.share(pair[1].0) - x.share(pair[0].0));
        let stride =
            ((widest + 3.0) / (span(gaps).0 * (RIGHT - self.left))).ceil().max(1.0) as usize;
        for (at, (value, name)) in x.ticks.iter().enumerate() {
            grid += &self.path(&y.ends.map(|end| [*value, end]));
            let place = self.place([*value, y.ends[0]]).filter(|_| at % stride == 0);
            let last = WIDTH - text_width(name, FONT) / 2.0;
            labels.extend(place.map(|[x, y]| text([x.min(last), y + 19.0], "middle", name)));
        }
        let stride = (LINE * (y.ticks.len() as f64 - 1.0) / height).ceil().max(1.0) as usize;
        for (value, name) in y.ticks.iter().step_by(stride) {
            grid.extend((!y.is_rows).then(|| self.path(&x.ends.map(|end| [end, *value]))));
            let lines = wrapped(name, WIDEST_LABEL, FONT);
            let rise = LINE * (lines.len() as f64 - 1.0) / 2.0;
            let place = self.place([x.ends[0], *value]);
            labels.extend(place.map(|[x, y]| paragraph([x - 7.0, y + 4.5 - rise], "end", &lines)));
        }
        let middle = f64::midpoint(self.left, RIGHT).min(WIDTH - text_width(&x.label, FONT) / 2.0);
        labels += &text([middle, height + 38.0], "middle", &x.label);
        if !y.is_rows {
            let upright = text([-height / 2.0, 13.0], "middle", &y.label);
            let _ = write!(labels, r#"<g transform="rotate(-90)">{upright}</g>"#);
        }
        format!(
            r##"<path d="{grid}" fill="none" stroke="#e3e7ec"/><path class="axes" d="M{:.1} 0V{height}H{RIGHT}" fill="none" stroke="{INK}"/><g class="marks">{}</g>{labels}{}"##,
            self.left, self.marks, self.legend
        )
    }
}

/// A plot or a picture, with the words that let it stand alone.
pub(super) struct Figure {
    pub title: String,
    note: String,
    body: String,
    height: f64,
}

impl Figure {
    pub fn of_picture(svg: &str, title: String, note: String) -> Self {
        let body = format!(r#"<svg width="{WIDTH}" height="{PICTURE_HEIGHT}">{svg}</svg>"#);
        Self { title, note, body, height: PICTURE_HEIGHT }
    }

    /// The figure as a whole SVG file. Its note ends with the `source` of the data.
    pub fn svg(&self, source: &str) -> String {
        let (Self { title, body, height, .. }, note) = (self, &format!("{} {source}", self.note));
        // Bold letters are a sixth wider.
        let (heading, note) =
            (wrapped(title, WIDTH / 1.17, FONT), wrapped(note, WIDTH - 4.0, SMALL_FONT));
        let top = LINE * heading.len() as f64 + 16.0;
        let bottom = top + height + LINE * note.len() as f64 + 12.0;
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom}" viewBox="0 0 {WIDTH} {bottom}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="{FONT}" fill="{INK}"><title>{}</title><rect width="{WIDTH}" height="{bottom}" fill="#fff"/><g font-weight="bold">{}</g><g transform="translate(0 {top})">{body}</g><g font-size="{SMALL_FONT}" fill="#5b6676">{}</g></svg>"##,
            escaped(title),
            paragraph([1.0, 14.0], "start", &heading),
            paragraph([1.0, top + height + 22.0], "start", &note)
        )
    }
}

fn marker([x, y]: [f64; 2], shape: usize, colour: &str) -> String {
    format!(r#"<path d="M{x:.1} {y:.1}{}z" fill="{colour}"/>"#, MARKERS[shape % MARKERS.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(axis: Axis) -> String {
        axis.ticks.into_iter().map(|(_, name)| name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_enclose_the_values() {
        assert_eq!(names(Axis::linear("", [0.12, 0.58, f64::NAN])), "0.1 0.2 0.3 0.4 0.5 0.6");
        assert_eq!(names(Axis::linear("", [7.0])), "7 8");
        assert_eq!(names(Axis::logarithmic("", [0.3, 12.0, 0.0])), "0.2 0.5 1 2 5 10 20");
        assert_eq!(
            names(Axis::logarithmic("", [768.0, 196_608.0])),
            "100 1000 10000 100000 1000000"
        );
    }
}
