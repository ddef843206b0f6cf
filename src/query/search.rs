//! The search of two hierarchies that every query between two models runs.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;

use super::Work;
use super::hulls::{self, HullOutcome};
use super::instructions::{Engine, Vectorized};
use super::kernel::{Batch, Isa, NodeView, RelativePose};
use super::pair::{Pair, Witness};
use super::queue::PairQueue;
use crate::geom::Vector;
use crate::geom::simplex::Simplex;
use crate::geom::tolerance::BOUND_ROUNDING;
use crate::mesh::FaceId;
use crate::model::{Hierarchy, LeafLevel, Slot};

/// Beyond this many radii, `f32` cannot tell a model's subtrees apart by their distances. Bounds
/// are then measured along one direction, from which the common part is taken in `f64`.
const REMOTE_RADII: f64 = 32.0;

/// Of two subtrees, only the longer is opened if it is this many times the other. Opening one costs
/// as much as opening both, so it pays only where they are far from equal.
pub(super) const SIZE_RATIO: f32 = 6.0;

/// What a search is for.
pub(super) trait Goal {
    /// Faces farther apart than this are of no interest. The reach never grows.
    fn reach(&self) -> f64;

    /// Looks at two faces that may be within reach.
    fn examine(&mut self, pair: &Pair, faces: [FaceId; 2]) -> ControlFlow<()>;

    /// Whether two hulls may stand in for their faces.
    fn stops_at_hulls(&self) -> bool {
        true
    }

    /// Looks at the closest points of two faces. By default it examines the faces again.
    fn take(&mut self, pair: &Pair, witness: &Witness) -> ControlFlow<()> {
        self.examine(pair, witness.faces)
    }

    /// Whether the goal needs only the nearest pair of any set of faces.
    fn seeks_nearest(&self) -> bool {
        false
    }

    /// Whether it is enough that two solids are within reach, without knowing which faces are.
    fn accepts_solids(&self) -> bool {
        false
    }

    /// Records that two solids are within reach.
    fn accept_solids(&mut self) {}

    /// Whether any good pair of faces lets the goal skip most others, so that the search should go
    /// depth first to find one.
    fn prefers_depth_first(&self) -> bool;

    /// Whether the goal may pass over faces that are nearer than its best, and so must be told how
    /// near they may be.
    fn is_approximate(&self) -> bool {
        false
    }

    /// Records that faces no nearer than `bound` were passed over.
    fn note_skipped(&mut self, _bound: f64) {}

    /// The direction from A to B between the nearest faces so far.
    fn heading(&self) -> Option<Vector> {
        None
    }
}

/// Which kernels bound a batch. Each mode has a loop of its own, as one loop for all spills
/// registers.
type Mode = u8;
/// Only contact matters.
const TOUCH: Mode = 0;
const MEASURE: Mode = 1;
const REMOTE: Mode = 2;
/// B slides along the goal's heading, and the goal's reach is how far.
const SLIDE: Mode = 3;

/// Converts between the pair's lengths and the kernels'.
struct KernelSetup {
    mode: Mode,
    frame: RelativePose,
    unit: f64,
    /// The vector from A's centre to B's.
    between: Vector,
    /// The length that a bound of 0 stands for.
    baseline: f64,
    cutoff: f32,
    /// The goal's heading, or zero until that is known.
    heading: [f32; 3],
    /// Whether `heading` was known from the start, and so is worth a second bound on subtrees.
    is_guided: bool,
    offset: f32,
}

impl KernelSetup {
    #[inline(always)]
    fn new(pair: &Pair, goal: &dyn Goal) -> Self {
        let (a, b) = (&pair.a.tree, &pair.b.tree);
        let between = pair.between_centres();
        let (apart, radii) = (between.norm(), a.radius + b.radius);
        let mode = match () {
            _ if apart > REMOTE_RADII * radii => REMOTE,
            _ if goal.reach() <= f64::from(BOUND_ROUNDING) * radii => TOUCH,
            _ => MEASURE,
        };
        let (baseline, kept) = if mode == REMOTE { (apart, 0.0) } else { (0.0, 1.0) };
        let unit = 1.0 / (radii + kept * apart + pair.rounding + f64::MIN_POSITIVE);
        let frame = RelativePose {
            columns: pair.b_in_a.rotation.cast::<f32>().into(),
            translation: (between * (kept * unit)).cast::<f32>().into(),
            scale_a: (a.radius * unit) as f32,
            scale_b: (b.radius * unit) as f32,
        };
        let mut setup = Self {
            mode,
            frame,
            unit,
            between,
            baseline,
            cutoff: 0.0,
            heading: [0.0; 3],
            is_guided: mode == MEASURE && goal.heading().is_some(),
            offset: 0.0,
        };
        setup.follow(goal);
        setup
    }

    /// The least distance that a kernel's bound can stand for.
    fn length_at(&self, bound: f32) -> f64 {
        self.baseline + f64::from(bound - BOUND_ROUNDING) / self.unit
    }

    #[inline(always)]
    fn follow(&mut self, goal: &dyn Goal) {
        self.cutoff = ((goal.reach() - self.baseline) * self.unit) as f32 + BOUND_ROUNDING;
        if self.mode == REMOTE {
            let heading = goal.heading().unwrap_or(self.between / self.baseline);
            self.heading = heading.cast::<f32>().into();
            // This is what the heading loses against the line of centres, without the cancellation.
            let swerve = (heading - self.between / self.baseline).norm_squared();
            self.offset = (-0.5 * swerve * self.baseline * self.unit) as f32;
        } else if let Some(heading) = goal.heading() {
            self.heading = heading.cast::<f32>().into();
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Search {
    pub engine: Engine,
    queue: PairQueue,
    pub work: Work,
}

impl Search {
    pub fn new(engine: Engine) -> Self {
        Self { engine, queue: PairQueue::new(), work: Work::default() }
    }

    /// Shows `goal` every pair of faces within its reach, until it has seen enough.
    pub fn run(&mut self, pair: &Pair, goal: &mut dyn Goal) {
        let (setup, engine, search) = (KernelSetup::new(pair, goal), self.engine, self);
        match setup.mode {
            TOUCH => engine.run(Traversal::<TOUCH> { search, pair, goal, setup }),
            MEASURE => engine.run(Traversal::<MEASURE> { search, pair, goal, setup }),
            _ => engine.run(Traversal::<REMOTE> { search, pair, goal, setup }),
        }
    }

    /// Runs the search for a goal whose reach is almost zero, so that bounds need only tell apart
    /// from touching. The models' bounding spheres must be near each other.
    pub fn run_touching(&mut self, pair: &Pair, goal: &mut dyn Goal) {
        let (setup, engine, search) = (KernelSetup::new(pair, goal), self.engine, self);
        engine.run(Traversal::<TOUCH> { search, pair, goal, setup });
    }

    /// Shows `goal` the faces that come within `gap` as B slides along its heading, as far as its
    /// reach. The models' bounding spheres must be near each other.
    pub fn run_sliding(&mut self, pair: &Pair, goal: &mut dyn Goal, gap: f64) {
        let (mut setup, engine, search) = (KernelSetup::new(pair, goal), self.engine, self);
        setup.offset = (gap * setup.unit) as f32 + 2.0 * BOUND_ROUNDING;
        engine.run(Traversal::<SLIDE> { search, pair, goal, setup });
    }

    #[inline(never)]
    fn compare_leaves(
        &mut self,
        pair: &Pair,
        [i, j]: [u32; 2],
        goal: &mut dyn Goal,
    ) -> HullOutcome {
        let hulls = [&pair.a.leaves.hulls()[i as usize], &pair.b.leaves.hulls()[j as usize]];
        hulls::compare(pair, hulls, &mut Simplex::default(), goal, &mut self.work)
    }
}

/// One run of a search.
struct Traversal<'a, const MODE: Mode> {
    search: &'a mut Search,
    pair: &'a Pair<'a>,
    goal: &'a mut dyn Goal,
    setup: KernelSetup,
}

impl<const MODE: Mode> Vectorized for Traversal<'_, MODE> {
    #[inline(always)]
    fn run(self, simd: impl Simd, isa: impl Isa) {
        let Self { search, pair, goal, mut setup } = self;
        let (a, b) = (&pair.a.tree, &pair.b.tree);
        search.queue.restart(goal.prefers_depth_first() || MODE == REMOTE);
        let (is_approximate, mut least_pruned) = (goal.is_approximate(), f32::INFINITY);
        let (leaves_a, leaves_b) = (&pair.a.leaves, &pair.b.leaves);
        // With one leaf each, the hulls were compared before the search.
        let stops_at_hulls =
            leaves_a.hulls().len() * leaves_b.hulls().len() > 1 && goal.stops_at_hulls();
        let mut upcoming = Some([Slot::ROOT; 2]);
        while let Some([slot_a, slot_b]) = upcoming {
            let (child_a, child_b) = (a.child(slot_a), b.child(slot_b));
            if let (Some(face_a), Some(face_b)) = (child_a.face(), child_b.face()) {
                search.work.face_pairs += 1;
                if goal.examine(pair, [face_a, face_b]).is_break() {
                    return;
                }
                setup.follow(goal);
                upcoming = search.queue.next(simd, setup.cutoff);
                continue;
            }
            let mut size_a = length(a, slot_a) * setup.frame.scale_a;
            let mut size_b = length(b, slot_b) * setup.frame.scale_b;
            if stops_at_hulls {
                match (leaves_a.level(slot_a), leaves_b.level(slot_b)) {
                    (LeafLevel::Leaf(i), LeafLevel::Leaf(j)) => {
                        match search.compare_leaves(pair, [i, j], goal) {
                            HullOutcome::Finished => return,
                            HullOutcome::Settled => {
                                setup.follow(goal);
                                upcoming = search.queue.next(simd, setup.cutoff);
                                continue;
                            }
                            HullOutcome::Apart | HullOutcome::Open => setup.follow(goal),
                        }
                    }
                    // A leaf waits, unopened, for the other side to come down to its own.
                    (LeafLevel::Leaf(_), LeafLevel::Above) => size_a = -1.0,
                    (LeafLevel::Above, LeafLevel::Leaf(_)) => size_b = -1.0,
                    _ => {}
                }
            }
            let open_a = child_a
                .node()
                .filter(|_| child_b.node().is_none() || SIZE_RATIO * size_a >= size_b);
            let open_b = child_b
                .node()
                .filter(|_| child_a.node().is_none() || SIZE_RATIO * size_b >= size_a);
            let (node_a, node_b) =
                (open_a.unwrap_or(slot_a.node()), open_b.unwrap_or(slot_b.node()));
            let (hulls_a, hulls_b) = (a.hulls(node_a), b.hulls(node_b));
            let lanes_a = if open_a.is_some() { hulls_a.lanes } else { 1 << slot_a.lane() };
            let lanes_b = if open_b.is_some() { hulls_b.lanes } else { 1 << slot_b.lane() };
            let batch = Batch {
                frame: &setup.frame,
                a: NodeView { node: a.node(node_a), rows: a.rows(hulls_a) },
                b: NodeView { node: b.node(node_b), rows: b.rows(hulls_b) },
                lanes: spread(lanes_a) * u32::from(lanes_b),
                cutoff: setup.cutoff,
            };
            search.work.node_pairs += 1;
            let are_faces = hulls_a.is_all_faces & hulls_b.is_all_faces;
            batch.prefetch_hulls();
            let survivors = batch.by_register(
                isa,
                #[inline(always)]
                |batch, isa| match (MODE, are_faces) {
                    (MEASURE, false) => {
                        let survivors = batch.bound_subtrees(isa);
                        if setup.is_guided {
                            batch.tighten(isa, survivors, &setup.heading)
                        } else {
                            survivors
                        }
                    }
                    (MEASURE, true) => batch.bound_faces(isa, &setup.heading),
                    (TOUCH, false) => batch.separate_subtrees(isa),
                    (TOUCH, true) => batch.separate_faces(isa),
                    (SLIDE, false) => batch.slide_subtrees(isa, &setup.heading, setup.offset),
                    (SLIDE, true) => batch.slide_faces(isa, &setup.heading, setup.offset),
                    _ => batch.bound_along(isa, &setup.heading, setup.offset),
                },
            );
            if is_approximate {
                least_pruned =
                    least_pruned.min(survivors.least_of(simd, batch.lanes & !survivors.lanes));
            }
            upcoming = search.queue.add_and_next(
                simd,
                survivors,
                [node_a, node_b],
                are_faces,
                setup.cutoff,
            );
        }
        if is_approximate {
            goal.note_skipped(setup.length_at(least_pruned.min(search.queue.least_dropped())));
        }
    }
}

#[inline(always)]
pub(super) fn length(tree: &Hierarchy, slot: Slot) -> f32 {
    tree.node(slot.node()).half[0][slot.lane()]
}

/// Moves bit `i` to bit `4 i`.
#[inline(always)]
pub(super) fn spread(lanes: u8) -> u32 {
    let bits = u32::from(lanes);
    (bits | bits << 3 | bits << 6 | bits << 9) & 0x1111
}
