//! Taking out the vertices that the error does not need.
//!
//! A vertex is removed if the polygon around it can be cut into triangles that all fit. Every way
//! of cutting it may be tried, not only Delaunay's, so edges come to follow ridges and valleys.

use super::fans::{Fans, Wedge};
use super::field::{Field, Place, Sample, doubled_area};
use crate::workers::checkpoint;

/// A vertex with more neighbours than this stays, as the search takes the cube of their number.
const MOST_CORNERS: usize = 12;

/// A triangle less than a cell wide is at most this many times as long. A needle could slip between
/// the samples, where nothing checks it.
const LONGEST_NEEDLE: i64 = 8;

/// Removes vertices until none can be. Only a pass that removes one is followed by another.
pub(super) fn thin(field: &Field, fans: &mut Fans) {
    let mut hole = Hole::new(field);
    let mut waiting: Vec<Sample> = fans.vertices().collect();
    // The neighbours of a removed vertex wait for the next pass. Triangles then grow evenly, and a
    // pass reads each sample a bounded number of times.
    let mut is_deferred = vec![false; field.heights.len()];
    while !waiting.is_empty() {
        let mut next = Vec::new();
        for vertex in waiting {
            checkpoint();
            if !is_deferred[vertex as usize]
                && hole.open(fans, vertex)
                && hole.can_fill(hole.whole())
            {
                hole.fill(fans);
                let is_new = |&at: &Sample| !std::mem::replace(&mut is_deferred[at as usize], true);
                next.extend(hole.ring.iter().copied().filter(is_new));
            }
        }
        next.iter().for_each(|&vertex| is_deferred[vertex as usize] = false);
        next.sort_unstable();
        waiting = next;
    }
}

/// Two corners of the ring, and the polygon that those between them make.
type Chord = [usize; 2];

#[derive(Clone, Copy, Default, PartialEq)]
enum Filling {
    #[default]
    Untried,
    Impossible,
    /// The third corner of the triangle on the chord.
    Apex(u8),
}

/// The polygon that a vertex would leave.
struct Hole<'a> {
    field: &'a Field,
    wedges: Vec<Wedge>,
    /// The polygon's corners, in order.
    ring: Vec<Sample>,
    places: Vec<Place>,
    fillings: [[Filling; MOST_CORNERS]; MOST_CORNERS],
}

impl<'a> Hole<'a> {
    fn new(field: &'a Field) -> Self {
        let (wedges, ring, places) = Default::default();
        Self { field, wedges, ring, places, fillings: Default::default() }
    }

    /// Finds the polygon around `vertex`. It fails if that is too large, or the border bends there.
    fn open(&mut self, fans: &Fans, vertex: Sample) -> bool {
        let Self { field, wedges, ring, places, fillings } = self;
        wedges.clear();
        wedges.extend(fans.around(vertex).take(MOST_CORNERS + 1));
        let on_border = wedges.iter().find(|wedge| wedges.iter().all(|it| it.to != wedge.from));
        let corners = wedges.len() + usize::from(on_border.is_some());
        if !(3..=MOST_CORNERS).contains(&corners) {
            return false;
        }
        let following = |&at: &Sample| wedges.iter().find(|it| it.from == at).map(|it| it.to);
        let first = on_border.unwrap_or(&wedges[0]).from;
        ring.clear();
        ring.extend(std::iter::successors(Some(first), following).take(corners));
        places.clear();
        places.extend(ring.iter().map(|&corner| field.place(corner)));
        *fillings = Default::default();
        // The ring ends early where two fans meet at a point.
        ring.len() == corners
            && (on_border.is_none()
                || doubled_area([places[0], field.place(vertex), places[corners - 1]]) == 0)
    }

    fn whole(&self) -> Chord {
        [0, self.ring.len() - 1]
    }

    /// Whether a polygon can be cut into triangles that fit. Triangles that all turn the same way
    /// cannot overlap or leave the polygon, so that needs no other test.
    fn can_fill(&mut self, [first, last]: Chord) -> bool {
        if last > first + 1 && self.fillings[first][last] == Filling::Untried {
            let (places, fillings) = (&self.places, &self.fillings);
            let is_open = |&apex: &usize| {
                fillings[first][apex] != Filling::Impossible
                    && fillings[apex][last] != Filling::Impossible
                    && is_well_shaped([first, apex, last].map(|at| places[at]))
            };
            // The widest angle is tried first, which gives Delaunay's triangles if those fit.
            let (mut apexes, mut count) = ([(0.0, 0); MOST_CORNERS], 0);
            for apex in (first + 1..last).filter(is_open) {
                apexes[count] = (cotangent([first, apex, last].map(|at| places[at])), apex);
                count += 1;
            }
            apexes[..count].sort_by(|a, b| a.0.total_cmp(&b.0));
            let found = apexes[..count].iter().map(|&(_, apex)| apex).find(|&apex| {
                self.field.fits([first, apex, last].map(|at| self.places[at]))
                    && self.can_fill([first, apex])
                    && self.can_fill([apex, last])
            });
            self.fillings[first][last] =
                found.map_or(Filling::Impossible, |apex| Filling::Apex(apex as u8));
        }
        self.fillings[first][last] != Filling::Impossible
    }

    /// Replaces the fan with the triangles that [`can_fill`](Self::can_fill) found.
    fn fill(&self, fans: &mut Fans) {
        self.wedges.iter().for_each(|wedge| fans.remove(wedge.triangle));
        self.fill_within(self.whole(), fans);
    }

    fn fill_within(&self, [first, last]: Chord, fans: &mut Fans) {
        if let Filling::Apex(apex) = self.fillings[first][last] {
            // Each corner is the apex of one triangle at most, so its index can pick a free slot.
            let apex = usize::from(apex);
            fans.put(self.wedges[apex].triangle, [first, apex, last].map(|at| self.ring[at]));
            self.fill_within([first, apex], fans);
            self.fill_within([apex, last], fans);
        }
    }
}

/// The cotangent of the angle at the second corner.
fn cotangent(corners @ [a, b, c]: [Place; 3]) -> f64 {
    let dot = (a[0] - b[0]) * (c[0] - b[0]) + (a[1] - b[1]) * (c[1] - b[1]);
    dot as f64 / doubled_area(corners) as f64
}

/// Whether a triangle has a positive area, and is no needle.
fn is_well_shaped(corners @ [a, b, c]: [Place; 3]) -> bool {
    let length_sq = |p: Place, q: Place| (p[0] - q[0]).pow(2) + (p[1] - q[1]).pow(2);
    let longest_sq = length_sq(a, b).max(length_sq(b, c)).max(length_sq(c, a));
    let area = doubled_area(corners);
    area > 0 && area.max(LONGEST_NEEDLE) * area >= longest_sq
}
