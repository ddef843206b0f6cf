//! The search of two hierarchies through time.
//!
//! After Tang, Kim and Manocha, "C²A: Controlled Conservative Advancement for Continuous Collision
//! Detection of Polygonal Models" (2009). Here each pair of subtrees has a clock of its own, so one
//! close pair does not slow the rest, and steps are bounded to second order.
//!
//! Every pair of faces is below just one waiting pair, or is known to stay apart until `end`. The
//! earliest pair is always taken next, so nothing meets before `now`.

use fearless_simd::prelude::*;

use super::advance::{AdvanceState, Stop};
use super::pair_motion::{Instant, PairMotion};
use super::queue::{EventQueue, each_lane};
use super::radial::RadialRanges;
use crate::geom::Vector;
use crate::geom::tolerance::BOUND_ROUNDING;
use crate::model::{Hierarchy, Quad, Slot};
use crate::query::Work;
use crate::query::instructions::Vectorized;
use crate::query::kernel::{AccelerationBound, Batch, Isa, NodeView, RelativeMotion, RelativePose};
use crate::query::search::{SIZE_RATIO, length, spread};

/// A pair of subtrees is opened once its gap is below this share of the longer's half length.
const OPENING_GAP: f32 = 0.25;
/// Faces that have been bounded this often go on in `f64`, whose steps cost more and go farther.
const MOST_FACE_PASSES: u32 = 6;
/// The whole hulls are tried after this many steps, and again whenever the count has doubled.
const STEPS_BEFORE_HULLS: u64 = 512;
/// Measuring the radial ranges of this many slots costs about one step. They are measured once the
/// search has cost as much as they will.
const SLOTS_A_STEP: u64 = 8;

/// One run of the search.
pub(super) struct Sweep<'a> {
    pub pair_motion: &'a PairMotion<'a>,
    pub queue: &'a mut EventQueue,
    pub radial: &'a mut RadialRanges,
    pub work: &'a mut Work,
    pub budget: u64,
    /// The earliest stop found so far.
    pub stop: &'a mut Option<Stop>,
}

/// An instant in the kernels' units, in which lengths and speeds are within about 1.
struct KernelInstant {
    time: f64,
    frame: RelativePose,
    motion: RelativeMotion,
    cutoff: f32,
    /// The number of the kernels' units of time in the whole motion.
    rate: f64,
}

impl KernelInstant {
    #[inline(never)]
    fn new(pair_motion: &PairMotion, time: f64) -> Self {
        let Instant { pair, velocities, .. } = pair_motion.at(time);
        let (a, b, between) = (&pair.a.tree, &pair.b.tree, pair.between_centres());
        let unit = 1.0 / (a.radius + b.radius + between.norm() + pair_motion.noise + 1e-100);
        let (velocity, spin) =
            (velocities[0].velocity_at(&a.centre) * unit, velocities[0].relative_spin());
        let turn_rate = spin.norm();
        let bends = [0, 1].map(|host| {
            let [own, relative] = pair_motion.top_speeds[1 - host];
            [(velocities[host].pivot_term + relative) * unit, own * unit]
        });
        let [spin_a, spin_b] = velocities.map(|seen| seen.host_spin.norm());
        let top_bend =
            spin_a * bends[0][0] + spin_b * bends[1][0] + turn_rate * (bends[0][1] + bends[1][1]);
        let rate = velocity.norm() + spin_a + spin_b + top_bend.sqrt() + 1e-100;
        let tick = rate.recip();
        let scaled = |vector: Vector| (vector * tick).cast::<f32>().into();
        let acceleration = |host: usize| AccelerationBound {
            host_spin: scaled(velocities[host].host_spin),
            by_swing: (bends[host][0] * tick) as f32,
            by_tilt: (bends[host][1] * tick) as f32,
        };
        Self {
            time,
            frame: RelativePose {
                columns: pair.b_in_a.rotation.cast::<f32>().into(),
                translation: (between * unit).cast::<f32>().into(),
                scale_a: (a.radius * unit) as f32,
                scale_b: (b.radius * unit) as f32,
            },
            motion: RelativeMotion {
                velocity: scaled(velocity),
                spin: scaled(spin),
                turn_rate: (turn_rate * tick) as f32,
                turn_in_all: turn_rate as f32,
                accelerations: [acceleration(0), acceleration(1)],
                horizon: 0.0,
            },
            cutoff: ((pair_motion.reach + pair_motion.fine_gap) * unit) as f32 + BOUND_ROUNDING,
            rate,
        }
    }
}

impl Vectorized for Sweep<'_> {
    #[inline(always)]
    fn run(self, _: impl Simd, isa: impl Isa) {
        let Self { pair_motion, queue, radial, work, budget, stop } = self;
        let [a, b] = pair_motion.models.map(|moving| &moving.model.tree);
        let steps_before = work.node_pairs + work.face_pairs;
        let (mut now, mut end, mut hulls_due) = (0.0, 1.0, STEPS_BEFORE_HULLS);
        let mut instant = KernelInstant::new(pair_motion, now);
        let mut radial_due =
            STEPS_BEFORE_HULLS.max((a.slot_count() + b.slot_count()) as u64 / SLOTS_A_STEP);
        let mut has_radial = false;
        queue.clear();
        let root = queue.add([Slot::ROOT.node(); 2], 1);
        queue.enqueue(root, [now, end]);
        while let Some(mut number) = queue.next() {
            let waiting = queue.batch(number);
            let lane = waiting.first;
            now = waiting.times[lane].max(now);
            let steps = work.node_pairs + work.face_pairs - steps_before;
            if steps >= hulls_due {
                (now, hulls_due) = (pair_motion.advance_hulls([now, end], work), 2 * steps);
            }
            if steps >= radial_due {
                (has_radial, radial_due) = (radial.measure(pair_motion), u64::MAX);
            }
            if now >= end {
                return;
            } else if steps >= budget {
                *stop = Some(Stop { time: now, contact: None });
                return;
            }
            if waiting.close >> lane & 1 == 1 {
                let slots =
                    [Slot::new(waiting.nodes[0], lane / 4), Slot::new(waiting.nodes[1], lane % 4)];
                let mut until = if has_radial { radial.time_apart(slots) } else { now };
                let faces = a.child(slots[0]).face().zip(b.child(slots[1]).face());
                let is_opened = until <= now && faces.is_none();
                if let Some(faces) = faces.filter(|_| until <= now) {
                    until = match pair_motion.advance_faces(faces.into(), [now, end], work) {
                        AdvanceState::Until(time) => time,
                        AdvanceState::Stopped(found) => {
                            (end, *stop) = (found.time, Some(found));
                            end
                        }
                    };
                }
                waiting.times[lane] = until;
                waiting.lanes ^= u32::from(is_opened || until >= end) << lane;
                queue.enqueue(number, [now, end]);
                if !is_opened {
                    continue;
                }
                let (nodes, lanes) = opened([a, b], slots);
                number = queue.add(nodes, lanes);
            }

            if instant.time != now {
                instant = KernelInstant::new(pair_motion, now);
            }
            instant.motion.horizon = ((end - now) * instant.rate) as f32;
            let waiting = queue.batch(number);
            let [node_a, node_b] = waiting.nodes;
            let (hulls_a, hulls_b) = (a.hulls(node_a), b.hulls(node_b));
            let batch = Batch {
                frame: &instant.frame,
                a: NodeView { node: a.node(node_a), rows: a.rows(hulls_a) },
                b: NodeView { node: b.node(node_b), rows: b.rows(hulls_b) },
                lanes: waiting.lanes,
                cutoff: instant.cutoff,
            };
            work.node_pairs += 1;
            batch.prefetch_hulls();
            let are_faces = hulls_a.is_all_faces & hulls_b.is_all_faces;
            let (gaps_a, faces_a) = opening_gaps(batch.a, instant.frame.scale_a);
            let (gaps_b, faces_b) = opening_gaps(batch.b, instant.frame.scale_b);
            let found = batch.by_register(
                isa,
                #[inline(always)]
                |batch, isa| match are_faces {
                    true => batch.sweep_faces(isa, &instant.motion),
                    false => batch.sweep_subtrees(isa, &instant.motion, [&gaps_a, &gaps_b]),
                },
            );
            (waiting.lanes, waiting.passes) = (found.lanes, waiting.passes + 1);
            let tick = instant.rate.recip();
            for lane in each_lane(found.lanes) {
                let step = found.bounds[lane];
                let time = now + f64::from(step.abs()) * tick;
                waiting.times[lane] = waiting.times[lane].max(time);
                let is_close = step.is_sign_negative() || time == now;
                waiting.close = waiting.close & !(1 << lane) | u32::from(is_close) << lane;
            }
            if !are_faces || waiting.passes >= MOST_FACE_PASSES {
                waiting.close |= spread(faces_a) * u32::from(faces_b);
            }
            queue.enqueue(number, [now, end]);
        }
    }
}

/// The nodes and lanes that stand for two slots once the longer, or both, are opened.
#[inline(always)]
fn opened(trees: [&Hierarchy; 2], slots: [Slot; 2]) -> ([u32; 2], u32) {
    let size = |side: usize| f64::from(length(trees[side], slots[side])) * trees[side].radius;
    let below = |side: usize| trees[side].child(slots[side]).node();
    let [(node_a, lanes_a), (node_b, lanes_b)] = [0, 1].map(|side| {
        let is_long =
            below(1 - side).is_none() || f64::from(SIZE_RATIO) * size(side) >= size(1 - side);
        match below(side).filter(|_| is_long) {
            Some(node) => (node, trees[side].hulls(node).lanes),
            None => (slots[side].node(), 1 << slots[side].lane()),
        }
    });
    ([node_a, node_b], spread(lanes_a) * u32::from(lanes_b))
}

/// The gap below which each child is worth opening, and a bit for each that is a face.
#[inline(always)]
fn opening_gaps(NodeView { node, .. }: NodeView, scale: f32) -> (Quad, u8) {
    let is_face = node.children.map(|child| child.face().is_some());
    let gap = |k: usize| if is_face[k] { 0.0 } else { OPENING_GAP * scale * node.half[0][k] };
    (std::array::from_fn(gap), (0..4).map(|k| u8::from(is_face[k]) << k).sum())
}
