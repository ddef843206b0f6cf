//! Following the lines that leave a leaf, from door to door.
//!
//! It is the portal flow of Quake's `vis`, with one change. Quake follows every chain of portals,
//! and an open hall has very many. Here the beams that come from one source to one door are merged,
//! and the door is passed again only if that widened its beam. No leaf uses another's result, so
//! they can be worked out in any order, or one alone.

use super::beam::{Knife, Separators, middle};
use super::door::{Door, Doors, Window};
use super::leaf_set::LeafSet;
use crate::geom::Vector;
use crate::geom::heap::MinHeap;
use crate::workers::checkpoint;

/// What one leaf may see.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sight {
    pub leaves: LeafSet,
    /// Whether the budget ran out, so that some of it is only a flood.
    pub is_rough: bool,
}

/// Holds every line that leaves by the source door and gets to this one.
#[derive(Clone, Copy)]
struct Beam {
    on_source: Window,
    on_door: Window,
    is_waiting: bool,
}

/// The working memory of one thread.
pub(super) struct PortalFlow<'a> {
    doors: &'a Doors,
    /// For each door, and the doors that have one.
    beams: Vec<Option<Beam>>,
    reached: Vec<usize>,
    /// The portals to pass, the nearest first, so that few are passed twice.
    waiting: MinHeap<usize>,
    knife: Knife,
    rings: [Vec<Vector>; 4],
    separators: [Separators; 2],
}

impl<'a> PortalFlow<'a> {
    pub fn new(doors: &'a Doors) -> Self {
        Self {
            doors,
            beams: vec![None; doors.all.len()],
            reached: Vec::new(),
            waiting: MinHeap::default(),
            knife: Knife::new(doors.noise),
            rings: Default::default(),
            separators: Default::default(),
        }
    }

    /// Its beams may be tried on `budget` doors in all.
    pub fn sight_of(&mut self, leaf: usize, mut budget: usize) -> Sight {
        checkpoint();
        let doors = self.doors;
        let (mut is_seen, mut is_rough) = (vec![false; doors.exits.len()], false);
        is_seen[leaf] = true;
        for &source in &doors.exits[leaf] {
            if self.follow(source, &mut budget) {
                self.reached.iter().for_each(|&door| is_seen[doors.all[door].leaf] = true);
            } else {
                flood(doors, &doors.all[source]).into_iter().for_each(|leaf| is_seen[leaf] = true);
                is_rough = true;
            }
        }
        Sight { leaves: LeafSet::of(&is_seen), is_rough }
    }

    /// Finds the doors that are `reached` from `source`. False if the budget ends first.
    fn follow(&mut self, source: usize, budget: &mut usize) -> bool {
        self.reached.drain(..).for_each(|door| self.beams[door] = None);
        self.waiting.clear();
        let whole = self.doors.all[source].whole;
        self.beams[source] = Some(Beam { on_source: whole, on_door: whole, is_waiting: true });
        self.reached.push(source);
        self.waiting.push(0.0, source, ());
        while let Some((_, door, ())) = self.waiting.pop() {
            let tries = self.doors.exits[self.doors.all[door].leaf].len();
            let Some(left) = budget.checked_sub(tries) else { return false };
            *budget = left;
            self.pass(&self.doors.all[source], door);
        }
        true
    }

    /// Takes a door's beam on to the exits of the leaf behind it.
    fn pass(&mut self, source: &Door, door: usize) {
        let Self { doors, knife, separators: [onward, back], .. } = self;
        let [on_source, on_door, on_next, narrowed] = &mut self.rings;
        let beam = self.beams[door].as_mut().expect("a waiting door has a beam");
        beam.is_waiting = false;
        let door = &doors.all[door];
        if !source.part(&beam.on_source, [door.past.opposite()], knife, on_source)
            || !door.part(&beam.on_door, [source.past], knife, on_door)
        {
            return;
        }
        onward.find([on_source, on_door], [source.past.normal, door.past.normal], doors.noise);
        for &exit in &doors.exits[door.leaf] {
            let next = &doors.all[exit];
            let cuts = onward.beyond.iter().copied().chain([source.past]);
            if !(door.may_lead_to(next, doors.noise)
                && next.part(&next.whole, cuts, knife, on_next)
                && door.leads_to(next, doors.noise)
                && source.leads_to(next, doors.noise))
            {
                continue;
            }
            back.find([on_door, on_next], [door.past.normal, next.past.normal], doors.noise);
            narrowed.clone_from(on_source);
            if !knife.keep(narrowed, back.before.iter().copied().chain([next.past.opposite()])) {
                continue;
            }
            let must_wait = if let Some(beam) = &mut self.beams[exit] {
                let has_grown = source.widen(&mut beam.on_source, narrowed)
                    | next.widen(&mut beam.on_door, on_next);
                has_grown && !std::mem::replace(&mut beam.is_waiting, true)
            } else {
                let (on_source, on_door) =
                    (source.window_round(narrowed), next.window_round(on_next));
                self.beams[exit] = Some(Beam { on_source, on_door, is_waiting: true });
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

/// The leaves that can be reached from `source` by doors that a line from it could cross, each
/// taken alone. It passes no leaf twice.
fn flood(doors: &Doors, source: &Door) -> Vec<usize> {
    let (mut found, mut is_found) = (vec![source.leaf], vec![false; doors.exits.len()]);
    is_found[source.leaf] = true;
    let mut done = 0;
    while let Some(&leaf) = found.get(done) {
        done += 1;
        for next in doors.exits[leaf].iter().map(|&exit| &doors.all[exit]) {
            if !is_found[next.leaf] && source.may_lead_to(next, doors.noise) {
                is_found[next.leaf] = true;
                found.push(next.leaf);
            }
        }
    }
    found
}
