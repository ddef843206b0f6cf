//! Two models with a thin layer taken off their solids.
//!
//! Solids that only touch are then apart, and an exact fit has room to slide, while solids that
//! coincide still meet. So whether insides overlap becomes the plain question of whether sets meet.

use super::region::BlockedRegion;
use crate::geom::half_space::HalfSpace;
use crate::geom::{Cylinder, Point, Rigid, Triangle, Vector, Windings, triangle};
use crate::mesh::FaceId;
use crate::model::{Erosion, LONGEST_INWARD, Model};
use crate::query::nesting::OuterBox;
use crate::query::pair::Pair;

/// Faces meet within this many roundings, and a move that frees them leaves twice that.
pub(super) const SKIN_ROUNDINGS: f64 = 2.0;
/// A cylinder's rim is rounded by this share of its size, so that a contact has a sure normal.
const RIM_RADIUS: f64 = 1e-8;
/// The shares of the layer that two solids lose. With equal shares, faces that are flush and look the
/// same way would stay in one plane, where rounding decides whether they meet.
const LAYER_SHARES: [f64; 2] = [0.375, 0.625];
/// A slide takes at most this many of Newton's steps toward a round shape. Only a graze takes more than a few.
const MOST_STEPS: usize = 48;

/// A pair of eroded models. Points, and B's moves, are in A's frame.
#[derive(Clone, Copy)]
pub(super) struct ErodedPair<'a> {
    pub pair: &'a Pair<'a>,
    pub is_solid: [bool; 2],
    /// Faces meet when they are within this distance.
    pub skin: f64,
    /// The thickness that the two models lose between them.
    pub thickness: f64,
    /// The part of it that each model loses.
    layers: [f64; 2],
    /// It is None for a round shape, and for a mesh with no inside.
    erosions: [Option<&'a Erosion>; 2],
    /// How far a round model's core is from a face that it just meets. It is None if neither is round.
    margin: Option<f64>,
    /// The radius that a cylinder's rim is rounded to.
    rim: f64,
}

/// Where a slide ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlideEnd {
    pub travel: f64,
    /// A half-space of moves that keep the two faces apart.
    pub constraint: HalfSpace,
    pub faces: [FaceId; 2],
}

impl<'a> ErodedPair<'a> {
    /// Erodes the models by `thickness` between them. A model with no inside loses nothing.
    pub fn new(pair: &'a Pair<'a>, is_solid: [bool; 2], thickness: f64) -> Self {
        let (models, skin) = ([pair.a, pair.b], SKIN_ROUNDINGS * pair.rounding);
        let is_round = models.map(|model| model.shape.is_round());
        let has_inside = |side: usize| is_solid[side] && !models[side].mesh().solid().is_empty();
        let is_thick = [0, 1].map(|side| is_round[side] || has_inside(side));
        let shares = if is_thick == [true; 2] { LAYER_SHARES } else { is_thick.map(f64::from) };
        let layers = shares.map(|share| share * thickness);
        let erosions = [0, 1].map(|side| has_inside(side).then(|| models[side].erosion()));
        let layer = layers[usize::from(is_round[1])];
        let cylinder = pair.a.shape.cylinder().or(pair.b.shape.cylinder());
        let rim = cylinder
            .map_or(0.0, |c| (RIM_RADIUS * c.radius.max(c.half_length)).max(1e3 * skin) + layer);
        let margin = is_round.contains(&true).then(|| (pair.margins + rim - layer).max(skin));
        Self { pair, is_solid, skin, thickness, layers, erosions, margin, rim }
    }

    pub fn is_round(&self) -> bool {
        self.margin.is_some()
    }

    /// Faces that meet once eroded were no farther apart than this before.
    pub fn reach(&self) -> f64 {
        self.pair.margins + LONGEST_INWARD * self.thickness + 2.0 * self.skin
    }

    pub fn model(&self, side: usize) -> &'a Model {
        if side == 0 { self.pair.a } else { self.pair.b }
    }

    /// The corners of two eroded faces, before B moves.
    #[inline]
    pub fn corners(&self, faces: [FaceId; 2]) -> [Triangle; 2] {
        let of = |side: usize| {
            let (mesh, face) = (self.model(side).mesh(), faces[side]);
            match self.erosions[side] {
                Some(erosion) => erosion.corners(mesh, face, self.layers[side]),
                None => mesh.corners(face),
            }
        };
        [of(0), of(1).map(|p| self.pair.b_in_a.apply(&p))]
    }

    /// The closest points of two faces or cores, once B has moved.
    pub fn closest(&self, [a, b]: &[Triangle; 2], shift: &Vector) -> [Point; 2] {
        let core = |cylinder: Cylinder| Cylinder {
            radius: (cylinder.radius - self.rim).max(0.0),
            half_length: (cylinder.half_length - self.rim).max(0.0),
        };
        let b = b.map(|p| p + shift);
        match (self.pair.a.shape.cylinder(), self.pair.b.shape.cylinder()) {
            (Some(cylinder), _) => core(cylinder).closest_points(&b),
            (_, Some(cylinder)) => {
                let place = self.place_of_b(shift);
                let [on_b, on_a] = core(cylinder).closest_points(&a.map(|p| place.undo(&p)));
                [on_a, on_b].map(|p| place.apply(&p))
            }
            _ => triangle::piercing(a, &b)
                .map_or_else(|| triangle::closest_points(a, &b), |p| [p; 2]),
        }
    }

    pub fn place_of_b(&self, shift: &Vector) -> Rigid {
        Rigid { translation: self.pair.b_in_a.translation + shift, ..self.pair.b_in_a }
    }

    /// Sets `region` to moves at which `faces` meet, and says how far inside it `shift` is.
    /// They meet at `shift` if that is above minus the skin.
    pub fn overlap(&self, faces: [FaceId; 2], shift: &Vector, region: &mut BlockedRegion) -> f64 {
        let corners @ [a, b] = &self.corners(faces);
        let Some(margin) = self.margin else {
            region.set_to_faces(a, b);
            let depth = region.depth_of(shift);
            return if self.is_near_miss(corners, shift, depth) {
                f64::NEG_INFINITY
            } else {
                depth
            };
        };
        let [p, q] = self.closest(corners, shift);
        let depth = margin - (q - p).norm();
        if depth >= -self.skin {
            region.set_to_ball(&(shift + (p - q)), margin + self.skin, shift);
        }
        depth
    }

    /// Whether `shift` is only in the skin that juts out from a sharp edge of the faces' region.
    fn is_near_miss(&self, corners: &[Triangle; 2], shift: &Vector, depth: f64) -> bool {
        depth.abs() <= self.skin && {
            let [p, q] = self.closest(corners, shift);
            (q - p).norm() > 1.25 * self.skin
        }
    }

    /// Where `faces` stop B as it slides from `start`, which is free, along the unit vector `along`.
    pub fn stop(
        &self,
        faces: [FaceId; 2],
        [start, along]: [&Vector; 2],
        most: f64,
        region: &mut BlockedRegion,
    ) -> Option<SlideEnd> {
        let corners @ [a, b] = &self.corners(faces);
        let Some(margin) = self.margin else {
            region.set_to_faces(a, b);
            let crossing = region.crossing(start, along, self.skin)?;
            let constraint = crossing.side?.raised(2.0 * self.skin);
            let travel = (-constraint.height(start) / constraint.normal.dot(along)).max(0.0);
            let middle = start + along * crossing.enters.midpoint(crossing.leaves);
            let is_hit = crossing.enters < most
                && crossing.leaves > 0.0
                && !self.is_near_miss(corners, &middle, region.depth_of(&middle));
            return is_hit.then_some(SlideEnd { travel, constraint, faces });
        };
        // The gap is convex along the line, so Newton's steps never pass the contact.
        let mut travel = 0.0;
        for step in 1..=MOST_STEPS {
            let at = start + along * travel;
            let [p, q] = self.closest(corners, &at);
            let (gap, normal) =
                ((q - p).norm() - margin, (q - p).try_normalize(0.0).unwrap_or(-along));
            let closing = -normal.dot(along);
            if gap - closing.max(0.0) * (most - travel) >= self.skin.min(gap) {
                return None;
            } else if gap <= 4.0 * self.skin || step == MOST_STEPS {
                let constraint =
                    HalfSpace { normal, offset: normal.dot(&at) - gap + 2.0 * self.skin };
                return Some(SlideEnd { travel, constraint, faces });
            }
            // A step of almost the whole gap would leave the next normal to rounding.
            travel += (gap - 2.0 * self.skin) * (1.0 - 1e-6) / closing;
        }
        None
    }

    /// A point of both models, if a component of one is in the other's material after `shift`. Their
    /// surfaces must be apart there.
    pub fn nested_point(&self, shift: &Vector, windings: &mut Windings) -> Option<Point> {
        let place = self.place_of_b(shift);
        let b_in_a = self.component_within(1, |p| place.apply(p), windings);
        b_in_a.or_else(|| {
            Some(place.apply(&self.component_within(0, |p| place.undo(p), windings)?))
        })
    }

    /// A point of the model `side` that is in the other's material, in that other model's frame.
    fn component_within(
        &self,
        side: usize,
        to_outer: impl Fn(&Point) -> Point,
        windings: &mut Windings,
    ) -> Option<Point> {
        let (inner, outer) = (self.model(side), self.model(1 - side));
        self.erosions[1 - side]?;
        let outer_box = OuterBox::new(outer, &to_outer, self.reach() - self.pair.margins);
        if inner.shape.is_round() && !inner.shape.is_cloud() {
            let centre = to_outer(&Point::origin());
            return (outer_box.meets(&Point::origin(), 0.0) && outer.encloses(&centre, windings))
                .then_some(centre);
        }
        let Erosion { components, component_tree, .. } = inner.erosion();
        let inward = |number: u32| {
            self.erosions[side].map_or(Vector::zeros(), |_| components[number as usize].inward)
        };
        // The outer solid is asked as it is, so the inner one loses both layers.
        let probe = |number: u32| {
            to_outer(&(components[number as usize].landmarks[0] + inward(number) * self.thickness))
        };
        let landmarks = |number: u32| components[number as usize].landmarks.iter().copied();
        let is_inside = |number: u32| {
            // An open sheet has no layer to lose, so it must lie deeper than the outer one's.
            let is_deep = |p: Point| (outer.nearest_to(&p).0 - p).norm() > self.layers[1 - side];
            outer.encloses(&probe(number), windings)
                && (inward(number) != Vector::zeros() || is_deep(probe(number)))
        };
        outer_box.find_island(component_tree, landmarks, is_inside).map(probe)
    }
}
