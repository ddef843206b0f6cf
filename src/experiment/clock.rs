//! CPU time, which leaves out the time that a thread waits for a core.
//!
//! A thread's clock misses the work that it hands to others, and counts the work that it steals from
//! them. So parallel work is timed in a pool that does nothing else, by the clocks of all its threads.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use crate::workers::{checkpoint, dependent_pool};

/// What a time was measured by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Clock {
    Cpu,
    Wall,
}

impl Clock {
    /// The clock of this system. Windows counts a thread's time in steps of 16 ms, which is longer
    /// than most passes.
    pub const HERE: Self =
        if cfg!(any(target_os = "linux", target_os = "macos")) { Self::Cpu } else { Self::Wall };
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn thread_seconds() -> f64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.tv_sec as f64 + 1e-9 * time.tv_nsec as f64
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn thread_seconds() -> f64 {
    use std::{sync::LazyLock, time::Instant};
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

/// Runs `work`, which stays on this thread, and returns its result and the seconds that it took.
pub(super) fn thread_timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = thread_seconds();
    (work(), thread_seconds() - start)
}

/// Times `work` on all the threads of this pool, which must be one of this module's.
pub(super) fn pool_timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    if Clock::HERE == Clock::Wall || rayon::current_num_threads() == 1 {
        return thread_timed(work);
    }
    let seconds = || rayon::broadcast(|_| thread_seconds()).into_iter().sum::<f64>();
    let start = seconds();
    (work(), seconds() - start)
}

/// Times `work` in a new pool that is as large as this one.
pub(super) fn timed_on_all_threads<T: Send>(work: impl FnOnce() -> T + Send) -> (T, f64) {
    in_pool(dependent_pool()(), rayon::current_num_threads(), || pool_timed(work))
}

/// Runs `work` in a pool of one thread, so that none of it leaves that thread.
pub(super) fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    in_pool(dependent_pool()(), 1, work)
}

fn in_pool<T: Send>(
    builder: rayon::ThreadPoolBuilder,
    threads: usize,
    work: impl FnOnce() -> T + Send,
) -> T {
    builder.num_threads(threads).build().expect("more threads can start").install(work)
}

/// How the threads are divided into pools, each of which does one task at a time.
#[derive(Clone, Copy)]
pub(super) struct Pools {
    pub count: usize,
    pub threads_each: usize,
}

impl Pools {
    /// A pool for each thread or, if there are fewer `tasks` than threads, for each task.
    pub fn for_tasks(tasks: usize) -> Self {
        let threads = rayon::current_num_threads();
        let count = tasks.clamp(1, threads);
        Self { count, threads_each: threads / count }
    }

    /// Runs the tasks `0..tasks`, and returns their results in that order.
    pub fn map<T: Send>(self, tasks: usize, run: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let (next, builder) = (AtomicUsize::new(0), dependent_pool());
        let take = || {
            checkpoint();
            let task = next.fetch_add(1, Ordering::Relaxed);
            (task < tasks).then(|| (task, run(task)))
        };
        let share =
            || in_pool(builder(), self.threads_each, || Vec::from_iter(std::iter::from_fn(take)));
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let shares: Vec<_> = (0..self.count).map(|_| scope.spawn(share)).collect();
            let joined = shares.into_iter().map(|share| share.join());
            joined.flat_map(|share| share.unwrap_or_else(|cause| resume_unwind(cause))).collect()
        });
        results.sort_by_key(|&(task, _)| task);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::workers::Workers;

    fn spin(seconds: f64) {
        let start = thread_seconds();
        while thread_seconds() < start + seconds {}
    }

    #[test]
    fn waiting_is_left_out_and_other_threads_work_is_counted() {
        assert!(thread_timed(|| std::thread::sleep(Duration::from_millis(100))).1 < 0.02);
        let on_each_thread = |_| pool_timed(|| rayon::broadcast(|_| spin(0.02))).1;
        for seconds in (Pools { count: 2, threads_each: 3 }).map(4, on_each_thread) {
            assert!((0.06..0.1).contains(&seconds), "{seconds}");
        }
    }

    #[test]
    fn pools_keep_the_order_and_stop_with_their_caller() {
        assert_eq!(Pools::for_tasks(50).map(50, |task| task), Vec::from_iter(0..50));
        let endless = || Pools::for_tasks(2).map(usize::MAX, |_| spin(0.001));
        assert_eq!(Workers::new(2).unwrap().run(endless, || Err("enough")), Err("enough"));
    }
}
