//! The two things that can be asked of B's moves: whether one is free, and how far B can slide.

use std::ops::ControlFlow::{self, Break, Continue};

use super::obstacle::Obstacle;
use super::shrunk::{Shrunk, SlideEnd};
use crate::geom::{Point, Vector, Windings};
use crate::mesh::FaceId;
use crate::query::pair::{Pair, Witness};
use crate::query::search::{Goal, Search};

/// After this many pairs of faces that just miss, a search asks whether one solid is in the other. Where
/// two solids coincide, that spares it a look at every face.
const MISSES_BEFORE_NESTING: u32 = 256;

pub(super) struct Space<'a> {
    pub shrunk: Shrunk<'a>,
    pub search: &'a mut Search,
    pub windings: &'a mut Windings,
    pub obstacle: &'a mut Obstacle,
}

/// Why a move is not free.
#[derive(Clone, Copy, Debug)]
pub(super) enum Blocker {
    Faces([FaceId; 2]),
    /// A point that is inside both.
    Nested(Point),
}

impl Space<'_> {
    pub fn is_free(&mut self, shift: &Vector) -> bool {
        self.blocker(shift, 1).is_none()
    }

    /// Of the first `choices` pairs of faces that meet after `shift`, the one that overlaps most.
    pub fn blocker(&mut self, shift: &Vector, choices: u32) -> Option<Blocker> {
        let moved = super::moved(self.shrunk.pair, shift);
        if !moved.may_be_within(self.shrunk.reach()) {
            return None;
        }
        let (shrunk, obstacle) = (&self.shrunk, &mut *self.obstacle);
        let windings = &mut *self.windings;
        let mut goal =
            Meeting { shrunk, obstacle, windings, shift, choices, misses: 0, deepest: None };
        if shrunk.pair.margins > 0.0 {
            self.search.run(&moved, &mut goal);
        } else {
            self.search.run_touching(&moved, &mut goal);
        }
        let faces = goal.deepest.map(|(_, faces)| Blocker::Faces(faces));
        faces.or_else(|| shrunk.nested_point(shift, self.windings).map(Blocker::Nested))
    }

    /// What first stops B on its way from `start`, which is free, to `end`.
    pub fn slide(&mut self, start: &Vector, end: &Vector) -> Option<SlideEnd> {
        let (moved, along) =
            (super::moved(self.shrunk.pair, start), (end - start).try_normalize(0.0)?);
        let (shrunk, obstacle, most) = (&self.shrunk, &mut *self.obstacle, (end - start).norm());
        let mut goal = Sliding { shrunk, obstacle, line: [start, &along], most, first: None };
        self.search.run_sliding(&moved, &mut goal, shrunk.reach());
        goal.first
    }

    /// The `end` of some slides, or their `start` if a part has slipped through a crack in the other's
    /// eroded surface on the way.
    pub fn unless_nested(&mut self, end: Vector, start: Vector) -> Vector {
        self.shrunk.nested_point(&end, self.windings).map_or(end, |_| start)
    }

    /// No move need be longer than this.
    pub fn span(&self) -> f64 {
        let pair = self.shrunk.pair;
        let radii = pair.a.tree.radius + pair.b.tree.radius + self.shrunk.reach();
        1.01 * (radii + pair.between_centres().norm())
    }
}

struct Meeting<'a> {
    shrunk: &'a Shrunk<'a>,
    obstacle: &'a mut Obstacle,
    windings: &'a mut Windings,
    shift: &'a Vector,
    choices: u32,
    misses: u32,
    deepest: Option<(f64, [FaceId; 2])>,
}

impl Goal for Meeting<'_> {
    fn reach(&self) -> f64 {
        self.shrunk.reach()
    }

    fn examine(&mut self, _: &Pair, faces: [FaceId; 2]) -> ControlFlow<()> {
        let depth = self.shrunk.overlap(faces, self.shift, self.obstacle);
        if depth >= -self.shrunk.skin {
            self.choices -= 1;
            if self.deepest.is_none_or(|(most, _)| depth > most) {
                self.deepest = Some((depth, faces));
            }
        } else if self.deepest.is_none() {
            self.misses = self.misses.saturating_add(1);
            if self.misses == MISSES_BEFORE_NESTING
                && self.shrunk.nested_point(self.shift, self.windings).is_some()
            {
                return Break(());
            }
        }
        if self.choices == 0 { Break(()) } else { Continue(()) }
    }

    fn take(&mut self, pair: &Pair, witness: &Witness) -> ControlFlow<()> {
        self.examine(pair, witness.faces)
    }

    fn stops_at_hulls(&self) -> bool {
        false
    }

    fn prefers_depth_first(&self) -> bool {
        true
    }
}

struct Sliding<'a> {
    shrunk: &'a Shrunk<'a>,
    obstacle: &'a mut Obstacle,
    /// Its start and its direction.
    line: [&'a Vector; 2],
    most: f64,
    first: Option<SlideEnd>,
}

impl Goal for Sliding<'_> {
    fn reach(&self) -> f64 {
        self.most
    }

    fn examine(&mut self, _: &Pair, faces: [FaceId; 2]) -> ControlFlow<()> {
        if let Some(stop) = self.shrunk.stop(faces, self.line, self.most, self.obstacle) {
            (self.most, self.first) = (stop.travel.min(self.most), Some(stop));
        }
        if self.most == 0.0 { Break(()) } else { Continue(()) }
    }

    fn take(&mut self, pair: &Pair, witness: &Witness) -> ControlFlow<()> {
        self.examine(pair, witness.faces)
    }

    fn stops_at_hulls(&self) -> bool {
        false
    }

    fn prefers_depth_first(&self) -> bool {
        true
    }

    fn heading(&self) -> Option<Vector> {
        Some(*self.line[1])
    }
}
