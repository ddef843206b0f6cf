//! Timing queries.

use std::hint::black_box;
use std::time::Instant;

use serde::Serialize;

use super::clock::thread_timed;
use crate::geom::pose_numbers;
use crate::io::tables::poses::{Case, POSE_COLUMNS};
use crate::io::tables::records::Row;
use crate::model::Model;
use crate::query::{
    Coherence, DepthOptions, FirstContact, MotionOptions, Query, QueryOptions, batch,
};
use crate::random::Random;
use crate::robot::{BadJoints, Robot, RobotQuery};
use crate::stats;
use crate::suggest::names;

/// An answer is right within this share of A's diagonal.
const RIGHT_WITHIN: f64 = 1e-9;
/// A time of contact is right if it is within this share of the motion of the expected one.
const TIME_RIGHT_WITHIN: f64 = 1e-6;
/// Timing takes up to three passes and starts none after half a second, as other libraries are timed.
const MOST_PASSES: usize = 3;
const ENOUGH_SECONDS: f64 = 0.5;
/// A robot's pass goes over the rows again until it has lasted this long.
const SHORTEST_PASS_SECONDS: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum QueryKind {
    Distance,
    Intersect,
    Tolerance,
    Contacts,
    Motion,
    Depth,
}

names!(QueryKind, "query", {
    Distance => "distance",
    Intersect => "intersect",
    Tolerance => "tolerance",
    Contacts => "contacts",
    Motion => "motion",
    Depth => "depth",
});

impl QueryKind {
    pub fn needs_within(self) -> bool {
        matches!(self, Self::Tolerance | Self::Contacts)
    }
}

/// The bounds that a query's answer puts on the distance, or on the time of contact.
type Answer = [f64; 2];

/// One kind of query between two models, with its settings.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct TimedQuery<'a> {
    pub a: &'a Model,
    pub b: &'a Model,
    pub kind: QueryKind,
    pub within: f64,
    /// The absolute error and the relative error that an answer may have.
    pub errors: [f64; 2],
    pub options: QueryOptions,
    pub is_coherent: bool,
}

/// The spread of single queries' times, and the mean work of one.
#[derive(Clone, Copy, Debug, Serialize)]
#[doc(hidden)]
pub struct QueryProfile {
    pub p50_us: f64,
    pub p90_us: f64,
    pub p99_us: f64,
    pub max_us: f64,
    pub node_pairs: f64,
    pub face_pairs: f64,
    /// Rows write this column last, so that the earlier columns keep their places.
    #[serde(skip)]
    pub hull_steps: f64,
}

/// A row of the `time` command. A row for parry lacks the columns that only Hullwright can fill.
#[derive(Clone, Debug, Default, Serialize)]
#[doc(hidden)]
pub struct TimeRow {
    pub algorithm: String,
    pub variant: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<String>,
    pub query: &'static str,
    pub poses: usize,
    pub mean_us: f64,
    #[serde(flatten)]
    pub profile: Option<QueryProfile>,
    pub wrong: Option<usize>,
    #[serde(flatten)]
    pub batch: Option<BatchColumns>,
    pub build_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pieces: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes_a_triangle: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaves: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hull_steps: Option<f64>,
}

/// The columns of a batch, which are empty unless a batch was timed.
#[derive(Clone, Copy, Debug, Serialize)]
#[doc(hidden)]
pub struct BatchColumns {
    pub threads: Option<u16>,
    pub batch_us: Option<f64>,
}

impl TimedQuery<'_> {
    #[inline]
    fn ask(&self, query: &mut Query, case: &Case) -> Answer {
        let (a, b) = (self.a, self.b.at_unchecked(case.pose));
        let verdict =
            |is_within, limit: f64| if is_within { [0.0, limit] } else { [limit, f64::INFINITY] };
        match self.kind {
            QueryKind::Distance => {
                let found = query.approximate_distance(a, b, self.errors[0], self.errors[1]);
                [found.lower_bound, found.distance]
            }
            QueryKind::Intersect => verdict(query.intersects(a, b), 0.0),
            QueryKind::Tolerance => verdict(query.within(a, b, self.within), self.within),
            QueryKind::Contacts => query
                .contacts(a, b, self.within)
                .first()
                .map_or(verdict(false, self.within), |c| [c.distance; 2]),
            QueryKind::Depth => {
                let error = Some(self.errors[1]).filter(|&error| error > 0.0);
                let options = DepthOptions::default().with_relative_error(error);
                [query.depth_with(a, b, &options).signed_distance.max(0.0); 2]
            }
            QueryKind::Motion => {
                let options = MotionOptions::default().with_within(self.within);
                match query.first_contact_with(
                    a,
                    self.b.moving_unchecked(case.pose, case.end),
                    &options,
                ) {
                    FirstContact::Undecided { .. } => [f64::NAN; 2],
                    found => [found.time().unwrap_or(f64::INFINITY); 2],
                }
            }
        }
    }

    /// Runs `each` over the cases in order, starting with nothing cached.
    fn for_each_case(
        &self,
        query: &mut Query,
        cases: &[Case],
        mut each: impl FnMut(&mut Query, &Case),
    ) {
        let mut run = |query: &mut Query| cases.iter().for_each(|case| each(query, case));
        if self.is_coherent { query.with_cache(&mut Coherence::default(), run) } else { run(query) }
    }

    /// Fills the columns that do not describe the models. With `threads`, it also times a batch.
    pub fn measure(&self, cases: &[Case], threads: Option<u16>) -> TimeRow {
        let mean_us = fastest(|| mean_microseconds(cases, self.pass(cases)));
        let batch_us = threads.map(|_| fastest(|| self.batch_pass(cases)));
        let (profile, answers) = self.profile(cases);
        TimeRow {
            query: self.kind.name(),
            poses: cases.len(),
            mean_us,
            profile: Some(profile),
            hull_steps: Some(profile.hull_steps),
            wrong: self.wrong(cases, &answers),
            batch: Some(BatchColumns { threads, batch_us }),
            ..TimeRow::default()
        }
    }

    /// The cases as rows of a pose file, with the exact distances by which later timings check their answers.
    pub fn pose_rows(&self, cases: &[Case]) -> Vec<Row> {
        let mut query = Query::with_options(&self.options);
        let row = |case: &Case| {
            let distance = query.distance(self.a, self.b.at_unchecked(case.pose)).distance;
            let cells = POSE_COLUMNS.into_iter().zip(pose_numbers(&case.pose));
            cells
                .chain([("distance", distance)])
                .fold(Row::default(), |row, (name, x)| row.with(name, x))
        };
        cases.iter().map(row).collect()
    }

    /// One pass over the cases, ready to be timed.
    fn pass(&self, cases: &[Case]) -> impl FnOnce() {
        let mut query = Query::with_options(&self.options);
        move || {
            self.for_each_case(&mut query, cases, |query, case| {
                _ = black_box(self.ask(query, case))
            })
        }
    }

    /// The mean CPU time of a query in one pass, in microseconds.
    pub(super) fn cpu_microseconds(&self, cases: &[Case]) -> f64 {
        thread_timed(self.pass(cases)).1 * 1e6 / cases.len() as f64
    }

    /// The mean time of a query in a batch on all threads, by the wall clock.
    fn batch_pass(&self, cases: &[Case]) -> f64 {
        mean_microseconds(cases, || {
            batch(cases, &self.options, |query, case| self.ask(query, case))
                .for_each(|answer| _ = black_box(answer))
        })
    }

    /// Runs a pass that times each query and counts its work. It also returns the answers.
    pub(super) fn profile(&self, cases: &[Case]) -> (QueryProfile, Vec<Answer>) {
        let mut query = Query::with_options(&self.options);
        let (mut times, mut answers) = (Vec::with_capacity(cases.len()), Vec::new());
        self.for_each_case(&mut query, cases, |query, case| {
            let start = Instant::now();
            let answer = self.ask(query, case);
            times.push(start.elapsed().as_secs_f64() * 1e6);
            answers.push(answer);
        });
        times.sort_by(f64::total_cmp);
        let (at, each) = (
            |share| stats::quantile(&times, share),
            |total: u64| total as f64 / cases.len() as f64,
        );
        let profile = QueryProfile {
            p50_us: at(0.5),
            p90_us: at(0.9),
            p99_us: at(0.99),
            max_us: at(1.0),
            node_pairs: each(query.work().node_pairs),
            face_pairs: each(query.work().face_pairs),
            hull_steps: each(query.work().hull_steps),
        };
        (profile, answers)
    }

    /// Counts the `answers` that are wrong, or gives `None` if no case has an expected answer.
    pub(super) fn wrong(&self, cases: &[Case], answers: &[Answer]) -> Option<usize> {
        let is_wrong = |(case, &answer): (&Case, &Answer)| {
            let expected = if self.kind == QueryKind::Motion { case.time } else { case.distance };
            Some(usize::from(!self.is_right(answer, expected?)))
        };
        cases.iter().zip(answers).filter_map(is_wrong).reduce(|sum, one| sum + one)
    }

    /// Counts the exact `answers` that differ from `others`. The upper bound tells an answer, since
    /// it is the distance, or else infinite for a verdict of no.
    pub(super) fn differing(&self, answers: &[Answer], others: &[Answer]) -> usize {
        let slack = RIGHT_WITHIN * self.a.bounds().diagonal();
        let agrees = |a: f64, b: f64| a == b || (a - b).abs() <= slack;
        answers.iter().zip(others).filter(|([_, a], [_, b])| !agrees(*a, *b)).count()
    }

    pub fn is_right(&self, [least, most]: [f64; 2], expected: f64) -> bool {
        let slack = match self.kind {
            QueryKind::Motion => TIME_RIGHT_WITHIN,
            _ => RIGHT_WITHIN * self.a.bounds().diagonal(),
        };
        match self.kind {
            QueryKind::Intersect => (most == 0.0) == (expected == 0.0),
            _ => (least - slack..=most + slack).contains(&expected),
        }
    }
}

pub(super) fn mean_microseconds(cases: &[Case], pass: impl FnOnce()) -> f64 {
    timed(pass).1 * 1e6 / cases.len() as f64
}

/// Times `collide` and `clearance` on one thread, and gives each one's microseconds for a row.
pub fn robot_times(
    robot: &Robot,
    rows: &[Vec<f64>],
    options: &QueryOptions,
) -> Result<[f64; 2], BadJoints> {
    let mut query = RobotQuery::with_options(options);
    query.collision(robot, &rows[0])?;
    let questions: [fn(&mut RobotQuery, &Robot, &[f64]); 2] = [
        |query, robot, values| _ = black_box(query.collision(robot, values)),
        |query, robot, values| _ = black_box(query.clearance(robot, values)),
    ];
    Ok(questions.map(|ask| {
        fastest(|| {
            let (start, mut asked) = (Instant::now(), 0);
            while asked == 0 || start.elapsed().as_secs_f64() < SHORTEST_PASS_SECONDS {
                rows.iter().for_each(|values| ask(&mut query, robot, values));
                asked += rows.len();
            }
            start.elapsed().as_secs_f64() * 1e6 / asked as f64
        })
    }))
}

/// Runs `pass` up to three times, and returns its least time.
pub(crate) fn fastest(mut pass: impl FnMut() -> f64) -> f64 {
    let start = Instant::now();
    let passes = (0..MOST_PASSES)
        .take_while(|&done| done == 0 || start.elapsed().as_secs_f64() < ENOUGH_SECONDS);
    passes.map(|_| pass()).fold(f64::INFINITY, f64::min)
}

/// Runs `work`, and returns its result and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// Runs each contender once, shuffled so that drift in the machine favours none.
pub(super) fn in_random_order<T>(
    count: usize,
    random: &mut Random,
    mut run: impl FnMut(usize) -> T,
) -> Vec<T> {
    let mut order: Vec<usize> = (0..count).collect();
    random.shuffle(&mut order);
    let mut results: Vec<(usize, T)> = order.into_iter().map(|at| (at, run(at))).collect();
    results.sort_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}
