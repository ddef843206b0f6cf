//! Experiments that time the ways of finding overlapping pairs among moving boxes.

use std::collections::HashSet;

use super::clock::{on_one_thread, thread_timed};
use super::job::{Job, Round};
use super::keys::{BadKey, Keys};
use super::moving_boxes::{BoxLayout, BroadPhase, FRAMES, MovingBox, PairUpdate};
use super::rows::ContenderName;
use super::timing::in_random_order;
use crate::geom::Bounds;
use crate::io::tables::records::{Row, row};
use crate::random::Random;
use crate::scene::ItemId;

pub(super) struct BroadPhaseSettings {
    methods: Vec<BroadPhase>,
    box_counts: Vec<usize>,
    layouts: Vec<BoxLayout>,
    repeats: usize,
}

impl BroadPhaseSettings {
    pub fn of(keys: &Keys) -> Result<Self, BadKey> {
        Ok(Self {
            methods: keys.parsed("broad_phases")?,
            box_counts: keys.list("boxes"),
            layouts: keys.parsed("layouts")?,
            repeats: keys.get("repeats"),
        })
    }

    pub fn contenders(&self) -> Vec<ContenderName> {
        self.methods.iter().map(ContenderName::named).collect()
    }

    pub fn jobs<'a>(&'a self, round: &Round) -> Vec<Job<'a>> {
        let of_count = |&count: &usize| {
            round.job_per_trial(move |trial, seed| {
                Ok(on_one_thread(|| self.run(count, trial, seed)))
            })
        };
        self.box_counts.iter().flat_map(of_count).collect()
    }

    /// Each frame updates every box and finds the pairs. A row is one pass of one method: it counts
    /// the `pairs` of the last frame, and as `wrong` those on which `all-pairs` disagrees.
    fn run(&self, count: usize, trial: usize, seed: u64) -> Vec<Row> {
        let (mut rows, mut random) = (Vec::new(), Random::new(seed));
        let brute_force = self.methods.iter().position(|&method| method == BroadPhase::AllPairs);
        for &layout in &self.layouts {
            let moving = MovingBox::scatter(count, layout, &mut random);
            let boxes = |frame| -> Vec<(ItemId, Bounds)> {
                (0..).map(ItemId::new).zip(moving.iter().map(|one| one.bounds(frame))).collect()
            };
            let first = boxes(0);
            let mut started: Vec<(PairUpdate, f64)> =
                self.methods.iter().map(|method| thread_timed(|| method.start(&first))).collect();
            for repeat in 0..self.repeats {
                let frames: Vec<_> =
                    (1..=FRAMES).map(|frame| boxes(repeat * FRAMES + frame)).collect();
                let passes = in_random_order(started.len(), &mut random, |at| {
                    // Testing all pairs is slow and keeps no state, so the last frame is enough.
                    let frames = &frames[if brute_force == Some(at) { FRAMES - 1 } else { 0 }..];
                    let (pairs, seconds) = thread_timed(|| {
                        frames.iter().fold(Vec::new(), |_, boxes| started[at].0(boxes))
                    });
                    (pairs.into_iter().collect::<HashSet<_>>(), 1e6 * seconds / frames.len() as f64)
                });
                rows.extend(passes.iter().enumerate().map(|(at, (pairs, mean_us))| {
                    row! {
                        model: format!("{count} boxes"),
                        boxes: count,
                        variant: self.methods[at].name(),
                        workload: layout.name(),
                        query: "pairs",
                        repeat: repeat,
                        mean_us: *mean_us,
                        build_ms: 1e3 * started[at].1,
                        pairs: pairs.len(),
                        wrong: brute_force
                            .filter(|&other| other != at)
                            .map(|other| pairs.symmetric_difference(&passes[other].0).count()),
                        trial: trial,
                    }
                }));
            }
        }
        rows
    }
}
