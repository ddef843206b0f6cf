//! A ball and a box around a shape, which rule out most pairs before any search.

use nalgebra::Matrix3;

use crate::geom::tolerance::{BOUND_ROUNDING, CONTACT_ROUNDING};
use crate::geom::{Bounds, Point, Rigid, Vector};
use crate::model::{Model, Slot};

/// The boxes' axes were rounded to `f32`, so a length along them is off by up to this share.
const SKEW: f64 = BOUND_ROUNDING as f64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Envelope {
    pub centre: Point,
    pub radius: f64,
    /// The box's axes and its centre.
    pub place: Rigid,
    pub half: Vector,
    /// How far the shape may reach out of the box.
    margin: f64,
}

impl Envelope {
    pub fn around(model: &Model) -> Self {
        let root = model.tree.box_of(Slot::ROOT);
        let size = model.tree.radius + model.shape.margin();
        let margin =
            model.shape.margin() + SKEW * size + 8.0 * CONTACT_ROUNDING * model.largest_coordinate;
        Self {
            centre: model.tree.centre,
            radius: model.tree.radius + margin,
            place: Rigid {
                rotation: Matrix3::from_columns(&root.axes),
                translation: root.centre.coords,
            },
            half: root.half,
            margin,
        }
    }

    #[inline]
    pub fn moved(&self, by: &Rigid) -> Self {
        let rounding = 8.0 * CONTACT_ROUNDING * (by.translation.amax() + self.centre.coords.amax());
        let translation = by.rotation * self.place.translation + by.translation;
        Self {
            centre: by.apply(&self.centre),
            radius: self.radius + rounding,
            place: Rigid { rotation: by.rotation * self.place.rotation, translation },
            half: self.half,
            margin: self.margin + rounding,
        }
    }

    /// How far the shape may reach out of the box, which counts the skew of its axes too.
    #[inline]
    pub fn reach_past_box(&self) -> f64 {
        self.margin + SKEW * self.half.sum()
    }

    /// An axis-aligned box around the shape.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let (centre, half) =
            (Point::from(self.place.translation), self.place.rotation.abs() * self.half);
        Bounds { min: centre - half, max: centre + half }.grown(self.reach_past_box())
    }

    /// Whether the two shapes may be within `reach`, by their balls.
    #[inline]
    pub fn may_reach(&self, other: &Self, reach: f64) -> bool {
        (other.centre - self.centre).norm_squared() <= (self.radius + other.radius + reach).powi(2)
    }

    /// A lower bound on the shapes' distance. It is negative where the balls overlap.
    #[inline]
    pub fn ball_gap(&self, other: &Self) -> f64 {
        (other.centre - self.centre).norm() - self.radius - other.radius
    }

    /// A lower bound on the shapes' distance by their boxes, from the gaps along the axes of each.
    #[inline]
    pub fn box_gap(&self, other: &Self) -> f64 {
        let Rigid { rotation, translation } = self.place.view_of(&other.place);
        let (leaning, reach) = (rotation.abs(), self.half + other.half);
        let along_own = translation.abs() - self.half - leaning * other.half;
        let along_other =
            rotation.tr_mul(&translation).abs() - other.half - leaning.tr_mul(&self.half);
        let across = |gaps: Vector| gaps.map(|gap| gap.max(0.0)).norm_squared();
        let gap = match across(along_own).max(across(along_other)) {
            0.0 => along_own.max().max(along_other.max()),
            squared => squared.sqrt(),
        };
        gap - self.margin - other.margin - SKEW * (gap.abs() + reach.sum())
    }
}
