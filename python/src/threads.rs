//! Running work without the GIL, so that Ctrl-C can stop it. Work never uses `rayon`'s global pool,
//! because a forked child lacks that pool's threads and would wait for them forever.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hullwright::{Query, QueryOptions, RobotQuery, Workers};
use pyo3::prelude::*;

use crate::errors::invalid;
use crate::inputs::Extent;

/// The number of threads that a user asks for. None means one for each core.
pub type Threads = Option<i64>;

const MOST_THREADS: i64 = 1024;
/// Up to this many rows make a single task, so more threads would not help.
const FEW_ROWS: usize = 32;
/// Quick rows are answered in runs of this many.
const QUICK_RUN: usize = 32;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Pools that no call is using, each with the count that was asked for.
struct Idle {
    process: u32,
    pools: Vec<(usize, Workers)>,
}

/// Locks the idle pools. The lock is only taken with the GIL, which a fork needs too, so no child finds it held.
fn idle(_: Python<'_>) -> MutexGuard<'static, Idle> {
    static IDLE: Mutex<Idle> = Mutex::new(Idle { process: 0, pools: Vec::new() });
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    if idle.process != std::process::id() {
        // The pools' threads are in the parent process, so dropping the pools could not end them.
        std::mem::forget(std::mem::take(&mut idle.pools));
        idle.process = std::process::id();
    }
    idle
}

fn thread_count(threads: Threads) -> PyResult<usize> {
    match threads {
        None => Ok(0),
        Some(count @ 1..=MOST_THREADS) => Ok(count as usize),
        Some(count) => Err(invalid(format!(
            "threads must be from 1 to {MOST_THREADS}, or None for all cores, not {count}"
        ))),
    }
}

/// Unwinds out of the work of [`on_workers`], which then raises `error`.
pub fn raise_from_worker(error: PyErr) -> ! {
    resume_unwind(Box::new(error))
}

/// Does `work` on a pool of its own, so that Ctrl-C stops no other call.
pub fn on_workers<T: Send>(
    py: Python<'_>,
    threads: Threads,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let count = thread_count(threads)?;
    let spare = idle(py).pools.extract_if(.., |(asked, _)| *asked == count).next();
    let mut workers = spare.map_or_else(|| Workers::new(count), |(_, workers)| Ok(workers))?;
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| workers.run(work, check_signals))));
    idle(py).pools.push((count, workers));
    outcome.unwrap_or_else(|cause| Err(*cause.downcast().unwrap_or_else(|bug| resume_unwind(bug))))
}

fn check_signals() -> PyResult<()> {
    Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))
}

/// Gathers answers on this thread, and looks for Ctrl-C between their `parts`.
fn gather<T>(count: usize, parts: impl Iterator<Item: IntoIterator<Item = T>>) -> PyResult<Vec<T>> {
    let (mut answers, mut looked) = (Vec::with_capacity(count), Instant::now());
    for part in parts {
        answers.extend(part);
        if looked.elapsed() > SIGNAL_INTERVAL {
            check_signals()?;
            looked = Instant::now();
        }
    }
    Ok(answers)
}

/// Working memory that a thread keeps between calls: one query for solids, and one for surfaces.
type Spare<Q> = [Cell<Option<Box<Q>>>; 2];

thread_local! {
    static QUERIES: Spare<Query> = Default::default();
    static ROBOT_QUERIES: Spare<RobotQuery> = Default::default();
}

/// Runs `work` with a spare query. The query is taken out meanwhile, as a signal's handler may ask one too.
fn with_spare<Q, T>(
    spare: &Spare<Q>,
    options: &QueryOptions,
    new: fn(&QueryOptions) -> Q,
    work: impl FnOnce(&mut Q) -> T,
) -> T {
    let place = &spare[usize::from(options.surface)];
    let mut query = place.take().unwrap_or_else(|| new(options).into());
    let outcome = work(&mut query);
    place.set(Some(query));
    outcome
}

/// How a call answers its rows. An answer must do no parallel work of its own.
#[derive(Clone, Copy)]
pub struct Asking {
    pub extent: Extent,
    pub surface: bool,
    pub threads: Threads,
}

impl Asking {
    pub fn models<T: Send>(
        self,
        py: Python<'_>,
        answer: impl Fn(&mut Query, usize) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        let (count, options) = (self.extent.count, self.options());
        if thread_count(self.threads)? != 1 && count > FEW_ROWS {
            return self.in_parallel(py, answer);
        }
        let all = |query: &mut Query| match count {
            1 => Ok(vec![answer(query, 0)]),
            _ => gather(count, query.batch(&self.rows(), |it, &row| answer(it, row))),
        };
        py.detach(|| QUERIES.with(|spare| with_spare(spare, &options, Query::with_options, all)))
    }

    /// Answers rows that may each take long, and lets Ctrl-C stop the call between any two of them.
    pub fn slow_models<T: Send>(
        self,
        py: Python<'_>,
        answer: impl Fn(&mut Query, usize) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        if self.extent.is_single { self.models(py, answer) } else { self.in_parallel(py, answer) }
    }

    fn in_parallel<T: Send>(
        self,
        py: Python<'_>,
        answer: impl Fn(&mut Query, usize) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        let (rows, options) = (0..self.extent.count, self.options());
        let all = || hullwright::batch(rows, &options, |it, &row| answer(it, row)).collect();
        on_workers(py, self.threads, all)
    }

    pub fn robots<T: Send>(
        self,
        py: Python<'_>,
        answer: impl Fn(&mut RobotQuery, usize) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        let (count, options) = (self.extent.count, self.options());
        if thread_count(self.threads)? != 1 && count > 1 {
            let all = || RobotQuery::batch(&self.rows(), &options, |it, &row| answer(it, row));
            return on_workers(py, self.threads, all);
        }
        let all = |query: &mut RobotQuery| match count {
            1 => Ok(vec![answer(query, 0)]),
            _ => gather(count, (0..count).map(|row| [answer(query, row)])),
        };
        let new = RobotQuery::with_options;
        py.detach(|| ROBOT_QUERIES.with(|spare| with_spare(spare, &options, new, all)))
    }

    fn options(self) -> QueryOptions {
        QueryOptions::default().with_surface(self.surface)
    }

    fn rows(self) -> Vec<usize> {
        (0..self.extent.count).collect()
    }
}

/// Answers rows that each take about a microsecond, and need no working memory.
pub fn quick_rows<T: Send>(
    py: Python<'_>,
    count: usize,
    threads: Threads,
    answer: impl Fn(usize) -> T + Sync,
) -> PyResult<Vec<T>> {
    let run = |first: usize| (first..count.min(first + QUICK_RUN)).map(&answer);
    if thread_count(threads)? == 1 || count <= 16 * QUICK_RUN {
        return py.detach(|| gather(count, (0..count).step_by(QUICK_RUN).map(run)));
    }
    on_workers(py, threads, || {
        let runs = hullwright::batch(
            (0..count).step_by(QUICK_RUN),
            &QueryOptions::default(),
            |_, &first| Vec::from_iter(run(first)),
        );
        let mut answers = Vec::with_capacity(count);
        runs.for_each(|some| answers.extend(some));
        answers
    })
}

/// Answers each row on all cores. Unlike those of an [`Asking`], an answer may do parallel work.
pub fn each_row<T: Send>(
    py: Python<'_>,
    extent: Extent,
    answer: impl Fn(usize) -> T + Sync,
) -> PyResult<Vec<T>> {
    let options = QueryOptions::default();
    on_workers(py, None, || {
        // The first answer runs alone, so that the others share what it prepares.
        let first = (0..extent.count.min(1)).map(&answer).collect::<Vec<_>>();
        let others = hullwright::batch(1..extent.count, &options, |_, &row| answer(row));
        first.into_iter().chain(others).collect()
    })
}
