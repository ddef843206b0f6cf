//! Running many queries on all cores.

use rayon::prelude::*;

use super::{Coherence, Proximity, Query, QueryOptions};
use crate::geom::{BadPose, Pose};
use crate::model::{Model, Posed};
use crate::workers::checkpoint;

/// The number of inputs in one task. Each task starts with an empty cache, so the answers do not
/// depend on how many threads there are.
const TASK_SIZE: usize = 32;
/// The number of tasks for each thread in one block. Two blocks are in memory at a time.
const TASKS_A_THREAD: usize = 256;

/// Answers every one of `inputs` on the threads of the current `rayon` pool, and yields the
/// answers in order. Inputs are read a block at a time, so memory is bounded.
///
/// Neighbouring inputs share a [`Coherence`] cache.
///
/// ```
/// use hullwright::{Mesh, Model, Pose, QueryOptions, batch};
///
/// let cup = Model::new(&Mesh::built_in("cup").unwrap());
/// let poses = (0..1000).map(|step| Pose::translation(0.01 * f64::from(step), 0.0, 0.0));
/// let hits = batch(poses, &QueryOptions::default(), |query, pose| query.intersects(&cup, cup.at(*pose)));
/// assert_eq!(hits.filter(|&hit| hit).count(), 104);
/// ```
pub fn batch<I, T, F>(
    inputs: I,
    options: &QueryOptions,
    answer: F,
) -> impl Iterator<Item = T> + use<I, T, F>
where
    I: IntoIterator<IntoIter: Send, Item: Send + Sync>,
    T: Send,
    F: Fn(&mut Query, &I::Item) -> T + Sync,
{
    let (mut inputs, options) = (inputs.into_iter().fuse(), *options);
    let block_size = TASK_SIZE * TASKS_A_THREAD * rayon::current_num_threads();
    let mut read = move || inputs.by_ref().take(block_size).collect::<Vec<_>>();
    let mut block = read();
    let blocks = std::iter::from_fn(move || {
        let run_task = |query: &mut Query, task: &[I::Item]| {
            query.run_task(task, |query, input| {
                checkpoint();
                answer(query, input)
            })
        };
        let tasks = block
            .par_chunks(TASK_SIZE)
            .with_max_len(2)
            .map_init(|| Query::with_options(&options), run_task);
        let (next, answers) = rayon::join(&mut read, || tasks.collect::<Vec<_>>());
        block = next;
        (!answers.is_empty()).then_some(answers)
    });
    blocks.flatten().flatten()
}

impl Query {
    /// Runs [`batch`] on this thread alone, with the same answers, and yields them a few at a time.
    pub fn batch<I, T>(
        &mut self,
        inputs: &[I],
        answer: impl Fn(&mut Self, &I) -> T,
    ) -> impl Iterator<Item = Vec<T>> {
        inputs.chunks(TASK_SIZE).map(move |task| self.run_task(task, &answer))
    }

    fn run_task<I, T>(&mut self, task: &[I], answer: impl Fn(&mut Self, &I) -> T) -> Vec<T> {
        self.with_cache(&mut Coherence::default(), |query| {
            task.iter().map(|input| answer(query, input)).collect()
        })
    }
}

/// The distance from `a` to `b` in each of `poses`, on all cores. No pose is answered unless all
/// are finite.
pub fn batch_distance(
    a: &Model,
    b: &Model,
    poses: &[Pose],
    options: &QueryOptions,
) -> Result<Vec<Proximity>, BadPose> {
    in_each_pose(b, poses, options, |query, b| query.distance(a, b))
}

/// Whether `a` meets `b` in each of `poses`, on all cores. No pose is answered unless all are finite.
pub fn batch_intersects(
    a: &Model,
    b: &Model,
    poses: &[Pose],
    options: &QueryOptions,
) -> Result<Vec<bool>, BadPose> {
    in_each_pose(b, poses, options, |query, b| query.intersects(a, b))
}

fn in_each_pose<'a, T: Send>(
    model: &'a Model,
    poses: &[Pose],
    options: &QueryOptions,
    answer: impl Fn(&mut Query, Posed<'a>) -> T + Sync,
) -> Result<Vec<T>, BadPose> {
    match poses.iter().position(|pose| BadPose::check(pose).is_err()) {
        None => Ok(batch(poses, options, |query, &&pose| answer(query, model.at_unchecked(pose)))
            .collect()),
        index => Err(BadPose { index, cause: None }),
    }
}
