//! The pairs that a sweep has yet to look at, each with the time until which it is proven apart.

use crate::geom::heap::MinHeap;

/// The pairs of the children of two nodes. Masks have a bit for each lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct WaitingPairs {
    pub nodes: [u32; 2],
    pub lanes: u32,
    /// The lanes to open when their time comes. The rest are bounded again.
    pub close: u32,
    /// How often the batch has been bounded.
    pub passes: u32,
    pub times: [f64; 16],
    /// The lane with the least time, once the batch is queued.
    pub first: usize,
}

/// The numbers of the bits that are set.
#[inline(always)]
pub(super) fn each_lane(mut lanes: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % 16);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

#[derive(Clone, Debug, Default)]
pub(super) struct EventQueue {
    batches: Vec<WaitingPairs>,
    /// The places in `batches` that are used up.
    vacant: Vec<u32>,
    /// The batches whose time has come.
    due: Vec<u32>,
    /// The other batches, by their earliest times.
    later: MinHeap<u32>,
}

impl EventQueue {
    pub fn clear(&mut self) {
        self.batches.clear();
        self.vacant.clear();
        self.due.clear();
        self.later.clear();
    }

    /// Makes room for a batch, which must then be queued.
    #[inline(always)]
    pub fn add(&mut self, nodes: [u32; 2], lanes: u32) -> u32 {
        let batch = WaitingPairs { nodes, lanes, close: 0, passes: 0, times: [0.0; 16], first: 0 };
        let Some(number) = self.vacant.pop() else {
            self.batches.push(batch);
            return self.batches.len() as u32 - 1;
        };
        self.batches[number as usize] = batch;
        number
    }

    #[inline(always)]
    pub fn batch(&mut self, number: u32) -> &mut WaitingPairs {
        &mut self.batches[number as usize]
    }

    /// Queues a batch by its earliest lane, unless that is no earlier than `end`.
    #[inline(always)]
    pub fn enqueue(&mut self, number: u32, [now, end]: [f64; 2]) {
        let (batch, mut least) = (self.batch(number), end);
        for lane in each_lane(batch.lanes) {
            let time = batch.times[lane];
            batch.first = std::hint::select_unpredictable(time < least, lane, batch.first);
            least = least.min(time);
        }
        match () {
            _ if least >= end => self.vacant.push(number),
            _ if least <= now => self.due.push(number),
            _ => self.later.push(least, number, ()),
        }
    }

    /// The earliest batch, which must be queued again.
    #[inline(always)]
    pub fn next(&mut self) -> Option<u32> {
        self.due.pop().or_else(|| self.later.pop().map(|(_, number, ())| number))
    }
}
