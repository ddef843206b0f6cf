//! Threads whose work can be stopped part of the way.
//!
//! Long loops call [`checkpoint`]. On a thread that has been told to stop it unwinds, as `rayon`
//! does for a panic, so no algorithm needs a way of its own to give up.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rayon::iter::{IndexedParallelIterator, ParallelIterator};

/// How often the caller is asked whether to go on. Nobody notices a shorter wait.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

thread_local! {
    static MUST_STOP: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// What a stopped thread unwinds with.
struct Stopped;

/// Whether the next [`checkpoint`] will end the work.
#[inline]
pub(crate) fn must_stop() -> bool {
    MUST_STOP.with(|flag| flag.get().is_some_and(|flag| flag.load(Ordering::Relaxed)))
}

/// Ends the work here, if its [`Workers`] were told to stop.
#[inline]
pub(crate) fn checkpoint() {
    if must_stop() {
        resume_unwind(Box::new(Stopped));
    }
}

/// Puts a [`checkpoint`] before each of `items`. Without `panic_fuse`, `rayon` would go on to start every
/// item after a stop.
pub(crate) fn cancellable<I: IndexedParallelIterator>(
    items: I,
) -> impl IndexedParallelIterator<Item = I::Item> {
    items.inspect(|_| checkpoint()).panic_fuse()
}

/// Makes builders of pools whose threads stop when this thread is told to.
#[cfg(feature = "experiments")]
pub(crate) fn dependent_pool() -> impl Fn() -> rayon::ThreadPoolBuilder + Sync {
    let own = MUST_STOP.with(|flag| flag.get().cloned()).unwrap_or_default();
    move || pool_stopped_by(Arc::clone(&own))
}

fn pool_stopped_by(must_stop: Arc<AtomicBool>) -> rayon::ThreadPoolBuilder {
    rayon::ThreadPoolBuilder::new()
        .start_handler(move |_| MUST_STOP.with(|flag| _ = flag.set(Arc::clone(&must_stop))))
}

/// Does what `get_or_init` does, for a value that takes parallel work. A thread that steals a task while
/// holding the lock could wait for itself, so racing threads each compute the value instead.
pub(crate) fn once_in_parallel<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

/// A pool of threads for the library's parallel work, which its owner can cancel.
///
/// ```
/// use hullwright::{ApproximateOptions, Mesh, Workers, approximate};
///
/// let gear = Mesh::built_in("gear").unwrap();
/// let options = ApproximateOptions::default().with_max_hulls(Some(500));
/// let outcome = Workers::new(2)?.run(|| approximate(&gear, &options), || Err("too slow"));
/// assert_eq!(outcome.err(), Some("too slow"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Workers {
    pool: rayon::ThreadPool,
    must_stop: Arc<AtomicBool>,
}

impl Workers {
    /// Starts so many threads or, for 0, one for each core.
    pub fn new(threads: usize) -> std::io::Result<Self> {
        let must_stop = Arc::new(AtomicBool::new(false));
        let pool = pool_stopped_by(Arc::clone(&must_stop)).num_threads(threads).build();
        Ok(Self { pool: pool.map_err(std::io::Error::other)?, must_stop })
    }

    /// Does `work` on the pool's threads, and calls `check` on this thread twenty times a second. An error
    /// from `check` stops the work, and is returned once the threads are idle.
    ///
    /// The work stops by unwinding, so a program that aborts on a panic must not cancel.
    pub fn run<T: Send, E>(
        &mut self,
        work: impl FnOnce() -> T + Send,
        mut check: impl FnMut() -> Result<(), E>,
    ) -> Result<T, E> {
        self.must_stop.store(false, Ordering::Relaxed);
        let (sender, receiver) = sync_channel(1);
        self.pool.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(catch_unwind(AssertUnwindSafe(work))));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Ok(outcome) => return Ok(outcome.unwrap_or_else(|cause| resume_unwind(cause))),
                    Err(RecvTimeoutError::Timeout) => {
                        check().inspect_err(|_| self.must_stop.store(true, Ordering::Relaxed))?
                    }
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the work always answers"),
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn endless_work_stops_and_the_threads_serve_again() {
        let mut workers = Workers::new(2).unwrap();
        let endless =
            || cancellable((0..usize::MAX).into_par_iter()).for_each(|it| _ = black_box(it));
        assert_eq!(workers.run(endless, || Err("enough")), Err("enough"));
        let sum = || cancellable((0..101u32).into_par_iter()).sum::<u32>();
        assert_eq!(workers.run(sum, || Ok::<_, ()>(())), Ok(5050));
    }
}
