//! The space of B's translations. It answers whether a move is free, and how far B can slide.

use std::ops::ControlFlow::{self, Break, Continue};

use super::eroded::{ErodedPair, SlideEnd};
use super::region::BlockedRegion;
use crate::geom::{Point, Vector, Windings};
use crate::mesh::FaceId;
use crate::query::pair::Pair;
use crate::query::search::{Goal, Search};

/// After this many pairs of faces that just miss, a search asks whether one solid is in the other. Where
/// two solids coincide, that spares it a look at every face.
const MISSES_BEFORE_NESTING: u32 = 256;

/// An eroded pair, with the buffers that a search of it borrows.
pub(super) struct ConfigurationSpace<'a> {
    pub eroded: ErodedPair<'a>,
    pub search: &'a mut Search,
    pub windings: &'a mut Windings,
    pub region: &'a mut BlockedRegion,
}

/// Why a move is not free.
#[derive(Clone, Copy, Debug)]
pub(super) enum Collision {
    /// These faces of A and B meet.
    Faces([FaceId; 2]),
    /// No faces meet, but this point is inside both models.
    Nested(Point),
}

impl ConfigurationSpace<'_> {
    pub fn is_free(&mut self, shift: &Vector) -> bool {
        self.collision(shift, 1).is_none()
    }

    /// Why `shift` is blocked, if it is. Of the first `choices` pairs of faces that meet, it gives the
    /// one that overlaps most.
    pub fn collision(&mut self, shift: &Vector, choices: u32) -> Option<Collision> {
        let moved = super::moved(self.eroded.pair, shift);
        if !moved.may_be_within(self.eroded.reach()) {
            return None;
        }
        let (eroded, region) = (&self.eroded, &mut *self.region);
        let windings = &mut *self.windings;
        let mut goal =
            CollisionGoal { eroded, region, windings, shift, choices, misses: 0, deepest: None };
        if eroded.pair.margins > 0.0 {
            self.search.run(&moved, &mut goal);
        } else {
            self.search.run_touching(&moved, &mut goal);
        }
        let faces = goal.deepest.map(|(_, faces)| Collision::Faces(faces));
        faces.or_else(|| eroded.nested_point(shift, self.windings).map(Collision::Nested))
    }

    /// What first stops B on its way from `start`, which is free, to `end`.
    pub fn slide(&mut self, start: &Vector, end: &Vector) -> Option<SlideEnd> {
        let (moved, along) =
            (super::moved(self.eroded.pair, start), (end - start).try_normalize(0.0)?);
        let (eroded, region, most) = (&self.eroded, &mut *self.region, (end - start).norm());
        let mut goal = SlideGoal { eroded, region, line: [start, &along], most, first: None };
        self.search.run_sliding(&moved, &mut goal, eroded.reach());
        goal.first
    }

    /// The `end` of some slides, or their `start` if a part has slipped through a crack in the other's
    /// eroded surface on the way.
    pub fn unless_nested(&mut self, end: Vector, start: Vector) -> Vector {
        self.eroded.nested_point(&end, self.windings).map_or(end, |_| start)
    }

    /// Every move of this length is free.
    pub fn span(&self) -> f64 {
        let pair = self.eroded.pair;
        let radii = pair.a.tree.radius + pair.b.tree.radius + self.eroded.reach();
        1.01 * (radii + pair.between_centres().norm())
    }
}

/// Finds faces that meet after `shift`.
struct CollisionGoal<'a> {
    eroded: &'a ErodedPair<'a>,
    region: &'a mut BlockedRegion,
    windings: &'a mut Windings,
    shift: &'a Vector,
    choices: u32,
    misses: u32,
    deepest: Option<(f64, [FaceId; 2])>,
}

impl Goal for CollisionGoal<'_> {
    fn reach(&self) -> f64 {
        self.eroded.reach()
    }

    fn examine(&mut self, _: &Pair, faces: [FaceId; 2]) -> ControlFlow<()> {
        let depth = self.eroded.overlap(faces, self.shift, self.region);
        if depth >= -self.eroded.skin {
            self.choices -= 1;
            if self.deepest.is_none_or(|(most, _)| depth > most) {
                self.deepest = Some((depth, faces));
            }
        } else if self.deepest.is_none() {
            self.misses = self.misses.saturating_add(1);
            if self.misses == MISSES_BEFORE_NESTING
                && self.eroded.nested_point(self.shift, self.windings).is_some()
            {
                return Break(());
            }
        }
        if self.choices == 0 { Break(()) } else { Continue(()) }
    }

    fn stops_at_hulls(&self) -> bool {
        false
    }

    fn prefers_depth_first(&self) -> bool {
        true
    }
}

/// Finds the faces that end a slide first.
struct SlideGoal<'a> {
    eroded: &'a ErodedPair<'a>,
    region: &'a mut BlockedRegion,
    /// The slide's start and its unit direction.
    line: [&'a Vector; 2],
    most: f64,
    first: Option<SlideEnd>,
}

impl Goal for SlideGoal<'_> {
    fn reach(&self) -> f64 {
        self.most
    }

    fn examine(&mut self, _: &Pair, faces: [FaceId; 2]) -> ControlFlow<()> {
        if let Some(stop) = self.eroded.stop(faces, self.line, self.most, self.region) {
            (self.most, self.first) = (stop.travel.min(self.most), Some(stop));
        }
        if self.most == 0.0 { Break(()) } else { Continue(()) }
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
