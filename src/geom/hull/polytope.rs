//! A solid convex hull that grows a point at a time.
//!
//! Static hulls follow Quickhull (Barber, Dobkin and Huhdanpaa). Visibility is decided exactly, so
//! coplanar facets are never merged and no input point is ever left outside.

use std::collections::VecDeque;

use crate::geom::predicates::{NORMAL_ERROR, normal, side};
use crate::geom::{Plane, Point};
use crate::workers::checkpoint;

const NONE: u32 = u32::MAX;
/// Below this many facets, trying them all is quicker than walking over the hull.
const WALK_FROM: usize = 48;

#[derive(Clone, Debug)]
pub(crate) struct Facet {
    /// The facet's points, counter-clockwise from outside.
    pub corners: [u32; 3],
    pub plane: Plane,
    /// The facet over the edge from each corner to the next.
    across: [u32; 3],
    alive: bool,
    /// The last survey whose point could see this facet.
    seen_in: u32,
    /// The head of the list of points that lie above the facet, during a rebuild.
    waiting: u32,
}

impl Facet {
    fn new(points: &[Point], corners: [u32; 3], across: [u32; 3]) -> Self {
        let [a, b, c] = corners.map(|id| &points[id as usize]);
        let normal = normal(a, b, c).try_normalize(0.0).unwrap_or_default();
        let plane = Plane { normal, through: *a };
        Self { corners, plane, across, alive: true, seen_in: 0, waiting: NONE }
    }

    #[inline]
    fn faces(&self, points: &[Point], p: &Point) -> bool {
        let offset = p - self.plane.through;
        let height = self.plane.normal.dot(&offset);
        if height.abs() > NORMAL_ERROR * (offset.x.abs() + offset.y.abs() + offset.z.abs()) {
            return height > 0.0;
        }
        let [a, b, c] = self.corners.map(|id| &points[id as usize]);
        side(a, b, c, p) > 0.0
    }
}

/// The hull of some of a slice of points, which every method must be given again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polytope {
    facets: Vec<Facet>,
    vacant: Vec<u32>,
    /// A point strictly inside, unless the hull began too thin to hold one.
    inside: Option<Point>,
    latest: u32,
    survey: u32,
    /// The facets that the surveyed point would remove, and those that would replace them.
    visible: Vec<u32>,
    cone: Vec<Facet>,
    cone_slots: Vec<u32>,
    stack: Vec<(u32, u8, u8)>,
    /// Each waiting point with the next in its list, during a rebuild.
    lists: Vec<(u32, u32)>,
    pending: VecDeque<u32>,
}

impl Polytope {
    /// Becomes the hull of `ids`, starting from four of them that span a volume.
    pub fn rebuild(&mut self, points: &[Point], simplex: [u32; 4], ids: &[u32]) {
        self.start(points, simplex);
        self.lists.clear();
        self.cone_slots.clear();
        self.cone_slots.extend(0..4);
        for &id in ids.iter().filter(|id| !simplex.contains(id)) {
            self.lists.push((id, NONE));
            self.file_under_cone(points, self.lists.len() as u32 - 1);
        }
        let mut orphans = Vec::new();
        while let Some(facet) = self.pending.pop_front() {
            let Some(apex) = self.highest_waiting(points, facet) else { continue };
            checkpoint();
            self.survey_from(points, apex, facet);
            for &lost in &self.visible {
                let head = std::mem::replace(&mut self.facets[lost as usize].waiting, NONE);
                orphans.extend(entries(&self.lists, head));
            }
            self.commit();
            for entry in orphans.drain(..) {
                if self.lists[entry as usize].0 != apex {
                    self.file_under_cone(points, entry);
                }
            }
        }
    }

    pub fn facets(&self) -> impl Iterator<Item = &Facet> + Clone {
        self.facets.iter().filter(|facet| facet.alive)
    }

    /// Surveys the point `id`: works out what adding it would change. Returns false if it is already
    /// inside.
    pub fn survey(&mut self, points: &[Point], id: u32) -> bool {
        let p = &points[id as usize];
        let is_visible = |&slot: &u32| {
            let facet = &self.facets[slot as usize];
            facet.alive && facet.faces(points, p)
        };
        let first = match self.walk_toward(points, p, self.latest) {
            Some(slot) => Some(slot).filter(is_visible),
            None => (0..self.facets.len() as u32).find(is_visible),
        };
        first.inspect(|&slot| self.survey_from(points, id, slot)).is_some()
    }

    /// The facets that the surveyed point sees.
    pub fn visible(&self) -> impl Iterator<Item = &Facet> + Clone {
        self.visible.iter().map(|&slot| &self.facets[slot as usize])
    }

    /// The facets that would join the surveyed point to its horizon.
    pub fn cone(&self) -> &[Facet] {
        &self.cone
    }

    /// The facets that the hull would have with the surveyed point.
    pub fn prospective_facets(&self) -> impl Iterator<Item = &Facet> + Clone {
        self.cone.iter().chain(self.facets().filter(|facet| facet.seen_in != self.survey))
    }

    /// Adds the surveyed point.
    pub fn commit(&mut self) {
        for &lost in &self.visible {
            self.facets[lost as usize].alive = false;
        }
        self.vacant.append(&mut self.visible);
        self.cone_slots.clear();
        for facet in self.cone.drain(..) {
            let [from, to, _] = facet.corners;
            let neighbour = facet.across[0] as usize;
            let slot = self.vacant.pop().unwrap_or(self.facets.len() as u32);
            match self.facets.get_mut(slot as usize) {
                Some(place) => *place = facet,
                None => self.facets.push(facet),
            }
            let edge = self.facets[neighbour].edge_from(to);
            debug_assert_eq!(self.facets[neighbour].corners[(edge + 1) % 3], from);
            self.facets[neighbour].across[edge] = slot;
            self.cone_slots.push(slot);
        }
        for (slot, next) in crate::geom::polygon::sides(&self.cone_slots) {
            self.facets[slot as usize].across[1] = next;
            self.facets[next as usize].across[2] = slot;
        }
        self.latest = self.cone_slots[0];
    }

    /// The facet that the ray from the inside to `p` passes through. The walk starts from `hint`, and
    /// updates it. Returns None if the caller should try every facet instead.
    pub fn facet_toward(&self, points: &[Point], p: &Point, hint: &mut u32) -> Option<&Facet> {
        let usable = self.facets.get(*hint as usize).is_some_and(|facet| facet.alive);
        *hint = self.walk_toward(points, p, if usable { *hint } else { self.latest })?;
        Some(&self.facets[*hint as usize])
    }

    fn walk_toward(&self, points: &[Point], p: &Point, mut slot: u32) -> Option<u32> {
        let inside = self.inside.filter(|_| self.facets.len() >= WALK_FROM)?;
        // Such a walk cannot cycle on a strictly convex hull. Coplanar facets get a step limit.
        for step in 0..self.facets.len() {
            let facet = &self.facets[slot as usize];
            let corner = |k: usize| &points[facet.corners[k % 3] as usize];
            let beyond = |&k: &usize| side(&inside, corner(k), corner(k + 1), p) < 0.0;
            match (step..step + 3).find(beyond) {
                Some(edge) => slot = facet.across[edge % 3],
                None => return Some(slot),
            }
        }
        None
    }

    fn start(&mut self, points: &[Point], [a, mut b, mut c, d]: [u32; 4]) {
        let at = |id: u32| &points[id as usize];
        if side(at(a), at(b), at(c), at(d)) > 0.0 {
            std::mem::swap(&mut b, &mut c);
        }
        self.facets.clear();
        self.vacant.clear();
        self.facets.extend([
            Facet::new(points, [a, b, c], [1, 2, 3]),
            Facet::new(points, [b, a, d], [0, 3, 2]),
            Facet::new(points, [c, b, d], [0, 1, 3]),
            Facet::new(points, [a, c, d], [0, 2, 1]),
        ]);
        let centre = at(a) + ((at(b) - at(a)) + (at(c) - at(a)) + (at(d) - at(a))) / 4.0;
        let is_behind = |facet: &Facet| {
            let offset = centre - facet.plane.through;
            facet.plane.normal.dot(&offset) < -2.0 * NORMAL_ERROR * offset.amax()
        };
        self.inside = self.facets.iter().all(is_behind).then_some(centre);
        (self.latest, self.survey) = (0, 1);
    }

    /// Searches the visible facets depth first, which meets the horizon's edges in order.
    fn survey_from(&mut self, points: &[Point], apex: u32, first: u32) {
        let p = &points[apex as usize];
        self.survey += 1;
        self.cone.clear();
        self.visible.clear();
        self.visible.push(first);
        self.facets[first as usize].seen_in = self.survey;
        self.stack.push((first, 0, 3));
        while let Some((slot, edge, edges_left)) = self.stack.pop() {
            if edges_left > 1 {
                self.stack.push((slot, (edge + 1) % 3, edges_left - 1));
            }
            let Facet { corners, across, .. } = self.facets[slot as usize];
            let (from, to) = (corners[edge as usize], corners[(edge as usize + 1) % 3]);
            let next = across[edge as usize];
            let neighbour = &mut self.facets[next as usize];
            if neighbour.seen_in == self.survey {
                continue;
            }
            if neighbour.faces(points, p) {
                neighbour.seen_in = self.survey;
                self.visible.push(next);
                self.stack.push((next, neighbour.edge_from(from) as u8, 2));
            } else {
                self.cone.push(Facet::new(points, [from, to, apex], [next, NONE, NONE]));
            }
        }
    }

    /// Puts a point on the list of a new facet that it is above. A point that is above none is inside, and
    /// is dropped.
    fn file_under_cone(&mut self, points: &[Point], entry: u32) {
        let p = &points[self.lists[entry as usize].0 as usize];
        let is_below = |&&slot: &&u32| self.facets[slot as usize].faces(points, p);
        if let Some(&slot) = self.cone_slots.iter().find(is_below) {
            let next = std::mem::replace(&mut self.facets[slot as usize].waiting, entry);
            self.lists[entry as usize].1 = next;
            if next == NONE {
                self.pending.push_back(slot);
            }
        }
    }

    fn highest_waiting(&self, points: &[Point], slot: u32) -> Option<u32> {
        let facet = &self.facets[slot as usize];
        let ids = entries(&self.lists, facet.waiting).map(|entry| self.lists[entry as usize].0);
        let heights = ids.map(|id| (facet.plane.height(&points[id as usize]), id));
        heights.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
    }
}

impl Facet {
    fn edge_from(&self, corner: u32) -> usize {
        usize::from(self.corners[1] == corner) + 2 * usize::from(self.corners[2] == corner)
    }
}

fn entries(lists: &[(u32, u32)], head: u32) -> impl Iterator<Item = u32> + '_ {
    let link = |entry: u32| (entry != NONE).then_some(entry);
    std::iter::successors(link(head), move |&entry| link(lists[entry as usize].1))
}
