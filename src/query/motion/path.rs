//! A model on its way from one pose to another.

use std::f64::consts::PI;

use nalgebra::{Quaternion, UnitQuaternion};

use crate::geom::{BadPose, Bounds, Point, Pose, Rigid, Vector, require};
use crate::model::{Model, Posed};

/// A turn within this many radians of half a circle may be meant to go either way round. It allows
/// for poses that are rounded to four decimals, and for most that have three.
const HALF_TURN_DOUBT: f64 = 1e-3;

/// A model that is at one pose at time 0, and at another at time 1.
///
/// Its origin moves in a straight line, and it turns about that at a steady rate, by the shorter
/// way. A model or a posed model converts to one that stays where it is.
#[derive(Clone, Copy, Debug)]
pub struct Moving<'a> {
    pub(super) model: &'a Model,
    pub(super) start: Pose,
    pub(super) end: Pose,
    /// The point that the model turns about, in its own frame.
    pub(super) pivot: Point,
    /// Where the pivot starts, its velocity, and the angular velocity, all in the world's frame.
    pub(super) pivot_start: Point,
    pub(super) velocity: Vector,
    pub(super) spin: Vector,
    half_angle: f64,
    /// The start's rotation after a further half turn.
    reversed: Quaternion<f64>,
}

impl Model {
    /// The model going from `start` to `end`.
    ///
    /// # Panics
    ///
    /// Panics if [`at`](Self::at) would for either pose. [`try_moving`](Self::try_moving) returns
    /// an error instead.
    #[track_caller]
    pub fn moving(&self, start: Pose, end: Pose) -> Moving<'_> {
        require::pose(&start);
        require::pose(&end);
        self.moving_unchecked(start, end)
    }

    /// The model going between two poses such as [`at_unchecked`](Self::at_unchecked) takes.
    pub(crate) fn moving_unchecked(&self, start: Pose, end: Pose) -> Moving<'_> {
        let [from, to] = [start, end].map(|pose| pose.rotation.into_inner());
        let is_still = from == to || from == -to;
        let turn = if is_still { Quaternion::identity() } else { to * from.conjugate() };
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let axis = turn.imag().try_normalize(0.0).unwrap_or_default();
        let half_angle = turn.imag().norm().atan2(turn.w);
        let (spin, reversed) = (axis * (2.0 * half_angle), Quaternion::from_imag(axis) * from);
        let (pivot, pivot_start) = (Point::origin(), start.translation.vector.into());
        let velocity = end.translation.vector - start.translation.vector;
        Moving { model: self, start, end, pivot, pivot_start, velocity, spin, half_angle, reversed }
    }

    /// The model going from `start` to `end`, or an error where [`moving`](Self::moving) would panic.
    pub fn try_moving(&self, start: Pose, end: Pose) -> Result<Moving<'_>, BadPose> {
        BadPose::check(&start).and(BadPose::check(&end)).map(|()| self.moving_unchecked(start, end))
    }
}

impl<'a> From<Posed<'a>> for Moving<'a> {
    fn from(Posed { model, pose }: Posed<'a>) -> Self {
        model.moving_unchecked(pose, pose)
    }
}

impl<'a> From<&'a Model> for Moving<'a> {
    fn from(model: &'a Model) -> Self {
        Posed::from(model).into()
    }
}

impl<'a> Moving<'a> {
    /// The motion between the same two poses in which `pivot` moves in a straight line, and the
    /// model turns about it. The pivot is a point in the model's own frame, such as its centre of
    /// mass.
    ///
    /// # Panics
    ///
    /// Panics if the pivot is NaN or beyond ±1e30.
    #[must_use]
    #[track_caller]
    pub fn about(self, pivot: Point) -> Self {
        require::in_range("a pivot", &pivot.coords);
        if self.half_angle == 0.0 {
            return self;
        }
        let [from, to] = [self.start, self.end].map(|pose| Rigid::new(&pose).apply(&pivot));
        Self { pivot, pivot_start: from, velocity: to - from, ..self }
    }

    /// The model's pose at `time`, from 0 to 1.
    #[inline]
    pub fn pose_at(&self, time: f64) -> Pose {
        let mut rotation = self.start.rotation;
        if self.half_angle != 0.0 {
            let (sine, cosine) = (self.half_angle * time).sin_cos();
            rotation = UnitQuaternion::new_unchecked(*rotation * cosine + self.reversed * sine);
        }
        let mut pose = Pose::from_parts((self.pivot_start + self.velocity * time).into(), rotation);
        if self.pivot != Point::origin() {
            pose.translation.vector -= Rigid::new(&pose).rotation * self.pivot.coords;
        }
        pose
    }

    /// The model in its place at `time`, for any other query.
    ///
    /// # Panics
    ///
    /// Panics if the time is not finite.
    #[inline]
    #[track_caller]
    pub fn at(&self, time: f64) -> Posed<'a> {
        self.model.at(self.pose_at(time))
    }

    /// The model in its place at a time from 0 to 1.
    #[inline]
    pub(super) fn at_unchecked(&self, time: f64) -> Posed<'a> {
        self.model.at_unchecked(self.pose_at(time))
    }

    /// The same motion for another model.
    pub(super) fn with_model(self, model: &'a Model) -> Self {
        Self { model, ..self }
    }

    /// The same motion the other way round, if that is about as short.
    pub(super) fn other_way_round(&self) -> Option<Self> {
        (PI - 2.0 * self.half_angle < HALF_TURN_DOUBT).then(|| {
            let half_angle = PI - self.half_angle;
            let spin = self.spin * (-half_angle / self.half_angle);
            Self { spin, half_angle, reversed: -self.reversed, ..*self }
        })
    }

    /// An axis-aligned box around all that the model passes through.
    pub(crate) fn bounds(&self) -> Bounds {
        let (tree, angle) = (&self.model.tree, 2.0 * self.half_angle);
        // No point leaves the chord between its two ends by more than its acceleration over 8.
        let bulge = angle * angle * ((tree.centre - self.pivot).norm() + tree.radius) / 8.0;
        let [from, to] = [self.start, self.end].map(|pose| self.model.at_unchecked(pose).bounds());
        Bounds::around([from.min, from.max, to.min, to.max]).grown(bulge)
    }
}
