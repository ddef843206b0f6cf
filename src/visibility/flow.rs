//! Following the lines that leave a leaf, from portal to portal.
//!
//! This is the portal flow of Quake's `vis`, with one change. Quake follows every chain of portals, and an
//! open hall has very many. Here the beams that come from one source to one portal are merged, and the
//! portal is passed again only if that widened its beam. No leaf uses another's result, so the leaves can
//! be worked out in any order, or one alone.

use super::beam::{ConservativeClipper, Separators, middle};
use super::graph::{OneWayPortal, PortalGraph, Window};
use super::leaf_set::LeafSet;
use crate::geom::Vector;
use crate::geom::heap::MinHeap;
use crate::workers::checkpoint;

/// What one leaf may see.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sight {
    pub leaves: LeafSet,
    /// Whether the budget ran out, so that some of the leaves come from a coarse [`flood`].
    pub is_rough: bool,
}

/// Two windows that hold every line which leaves by the source portal and reaches another portal.
#[derive(Clone, Copy)]
struct Beam {
    on_source: Window,
    on_portal: Window,
    is_waiting: bool,
}

/// The working memory of one thread.
pub(super) struct PortalFlow<'a> {
    graph: &'a PortalGraph,
    /// The beam that has reached each portal. `reached` lists the portals that have one.
    beams: Vec<Option<Beam>>,
    reached: Vec<usize>,
    /// The portals to pass, the nearest first, so that few are passed twice.
    waiting: MinHeap<usize>,
    clipper: ConservativeClipper,
    rings: [Vec<Vector>; 4],
    separators: [Separators; 2],
}

impl<'a> PortalFlow<'a> {
    pub fn new(graph: &'a PortalGraph) -> Self {
        Self {
            graph,
            beams: vec![None; graph.portals.len()],
            reached: Vec::new(),
            waiting: MinHeap::default(),
            clipper: ConservativeClipper::new(graph.noise),
            rings: Default::default(),
            separators: Default::default(),
        }
    }

    /// Finds what `leaf` may see. Its beams may be tried on `budget` portals in all.
    pub fn sight_of(&mut self, leaf: usize, mut budget: usize) -> Sight {
        checkpoint();
        let graph = self.graph;
        let (mut is_seen, mut is_rough) = (vec![false; graph.exits.len()], false);
        is_seen[leaf] = true;
        for &source in &graph.exits[leaf] {
            if self.follow(source, &mut budget) {
                self.reached.iter().for_each(|&portal| is_seen[graph.portals[portal].leaf] = true);
            } else {
                flood(graph, &graph.portals[source])
                    .into_iter()
                    .for_each(|leaf| is_seen[leaf] = true);
                is_rough = true;
            }
        }
        Sight { leaves: LeafSet::of(&is_seen), is_rough }
    }

    /// Finds the portals that are `reached` from `source`. Returns false if the budget ends first.
    fn follow(&mut self, source: usize, budget: &mut usize) -> bool {
        self.reached.drain(..).for_each(|portal| self.beams[portal] = None);
        self.waiting.clear();
        let whole = self.graph.portals[source].whole;
        self.beams[source] = Some(Beam { on_source: whole, on_portal: whole, is_waiting: true });
        self.reached.push(source);
        self.waiting.push(0.0, source, ());
        while let Some((_, portal, ())) = self.waiting.pop() {
            let tries = self.graph.exits[self.graph.portals[portal].leaf].len();
            let Some(left) = budget.checked_sub(tries) else { return false };
            *budget = left;
            self.pass(&self.graph.portals[source], portal);
        }
        true
    }

    /// Takes a portal's beam on to the exits of the leaf behind it.
    fn pass(&mut self, source: &OneWayPortal, portal: usize) {
        let Self { graph, clipper, separators: [onward, back], .. } = self;
        let [on_source, on_portal, on_next, narrowed] = &mut self.rings;
        let beam = self.beams[portal].as_mut().expect("a waiting portal has a beam");
        beam.is_waiting = false;
        let portal = &graph.portals[portal];
        if !source.clip(&beam.on_source, [portal.past.opposite()], clipper, on_source)
            || !portal.clip(&beam.on_portal, [source.past], clipper, on_portal)
        {
            return;
        }
        onward.find([on_source, on_portal], [source.past.normal, portal.past.normal], graph.noise);
        for &exit in &graph.exits[portal.leaf] {
            let next = &graph.portals[exit];
            let cuts = onward.beyond.iter().copied().chain([source.past]);
            if !(portal.may_lead_to(next, graph.noise)
                && next.clip(&next.whole, cuts, clipper, on_next)
                && portal.leads_to(next, graph.noise)
                && source.leads_to(next, graph.noise))
            {
                continue;
            }
            back.find([on_portal, on_next], [portal.past.normal, next.past.normal], graph.noise);
            narrowed.clone_from(on_source);
            if !clipper.keep(narrowed, back.before.iter().copied().chain([next.past.opposite()])) {
                continue;
            }
            let must_wait = if let Some(beam) = &mut self.beams[exit] {
                let has_grown = source.widen(&mut beam.on_source, narrowed)
                    | next.widen(&mut beam.on_portal, on_next);
                has_grown && !std::mem::replace(&mut beam.is_waiting, true)
            } else {
                let (on_source, on_portal) =
                    (source.window_around(narrowed), next.window_around(on_next));
                self.beams[exit] = Some(Beam { on_source, on_portal, is_waiting: true });
                self.reached.push(exit);
                true
            };
            if must_wait {
                let distance = (middle(on_next) - middle(narrowed)).norm();
                self.waiting.push(distance, exit, ());
            }
        }
    }
}

/// The leaves that can be reached from `source` through portals that a line from it could cross, with each
/// portal judged alone. The search passes no leaf twice.
fn flood(graph: &PortalGraph, source: &OneWayPortal) -> Vec<usize> {
    let (mut found, mut is_found) = (vec![source.leaf], vec![false; graph.exits.len()]);
    is_found[source.leaf] = true;
    let mut done = 0;
    while let Some(&leaf) = found.get(done) {
        done += 1;
        for next in graph.exits[leaf].iter().map(|&exit| &graph.portals[exit]) {
            if !is_found[next.leaf] && source.may_lead_to(next, graph.noise) {
                is_found[next.leaf] = true;
                found.push(next.leaf);
            }
        }
    }
    found
}
