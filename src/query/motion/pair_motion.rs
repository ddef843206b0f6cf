//! The motion of two models against each other, and bounds on how fast it can close a gap.
//!
//! Take a plane that is fixed to one model, the *host*, and has all of the other, the *mover*, in
//! front. A point of the mover at height `g`, rising at `s`, is at least `g + s t - k t² / 2` high a
//! time `t` later, where `k` bounds its acceleration along the normal. With the host's spin `α`,
//! the mover's `β` and `ω = β - α`, a normal `n` and an arm `r` from the mover's pivot,
//!
//! `k = |α × n| (pivot_term + max |ω × r|) + |β × r| max |ω × n|`,
//!
//! where `pivot_term` is the term that is due to the pivot. So `k` is 0 for a slide along the
//! plane, and for a spin about its normal.

use super::Moving;
use crate::geom::tolerance::{CONTACT_ROUNDING, MOTION_GAP};
use crate::geom::{Point, Rigid, Vector};
use crate::model::Slot;
use crate::query::pair::Pair;

/// An interpolated pose, and a height measured from it, are off by this many roundings of a pose.
const ROUNDINGS: f64 = 4.0;
/// A steady approach is followed to this share of the gap that is promised.
const FINE_SHARE: f64 = 1e-3;

/// Two moving models. Arrays have A's entry first.
pub(super) struct PairMotion<'a> {
    pub models: [Moving<'a>; 2],
    /// The point that each model turns about, in its own frame.
    pub pivots: [Point; 2],
    /// The vector from A's pivot to B's at the start, in the world's frame.
    pub between: Vector,
    /// The bound's `pivot_term` with each model as the host.
    pivot_terms: [f64; 2],
    /// Bounds on `|β × r|` and `|ω × r|` with each model as the mover. They hold for all its
    /// points, at all times.
    pub top_speeds: [[f64; 2]; 2],
    /// How far apart the meshes are when the shapes are as near as was asked.
    pub reach: f64,
    /// Gaps no wider than this have no known sign.
    pub noise: f64,
    /// A gap that is closing is a hit once it is this narrow.
    pub fine_gap: f64,
    /// A gap that stays below this for several steps is a hit, even if it is not closing.
    pub coarse_gap: f64,
}

/// The two models at one time. Everything is in A's frame.
pub(super) struct Instant<'a> {
    pub pair: Pair<'a>,
    /// The mover's velocity with A as the host, and with B as the host.
    pub velocities: [RelativeVelocity; 2],
}

/// The mover's velocity, as seen from the host.
#[derive(Clone, Copy, Debug)]
pub(super) struct RelativeVelocity {
    pub host_spin: Vector,
    pub spin: Vector,
    /// The mover's pivot, and its velocity.
    pub pivot: Point,
    pivot_velocity: Vector,
    pub pivot_term: f64,
}

/// A point of a model, and how far the model may reach beyond it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    pub centre: Point,
    /// The vector from `centre` to the ball's true centre. It is kept separate because it is long
    /// for the flat end of a cylinder, and adding it in would cost the height its digits.
    pub offset: Vector,
    pub reach: f64,
}

impl Ball {
    pub fn point(centre: Point) -> Self {
        Self { centre, offset: Vector::zeros(), reach: 0.0 }
    }

    /// How far the ball reaches past `origin` along the unit vector that it was made for.
    pub fn extent(&self, origin: &Point, direction: &Vector) -> f64 {
        (self.centre - origin).dot(direction) + self.reach
    }

    pub fn arm(&self, pivot: &Point) -> Vector {
        self.centre - pivot + self.offset
    }
}

impl<'a> PairMotion<'a> {
    pub fn new(a: Moving<'a>, b: Moving<'a>, within: f64) -> Self {
        let models = [a, b];
        let starts = models.map(|moving| Rigid::new(&moving.start));
        // A model that does not turn may pivot anywhere, and the bounds are best at the other's pivot.
        let places = [0, 1]
            .map(|k| models[if models[k].spin == Vector::zeros() { 1 - k } else { k }].pivot_start);
        let (between, velocity) = (places[1] - places[0], b.velocity - a.velocity);
        let pivot_term = |Moving { spin, .. }: Moving| {
            let axis = spin.try_normalize(0.0).unwrap_or_default();
            spin.cross(&between).norm().max(spin.cross(&(between + velocity)).norm())
                + 2.0 * axis.cross(&velocity).norm()
        };
        let pivots = [0, 1].map(|side| starts[side].undo(&places[side]));
        let top_speeds = [0, 1].map(|side| {
            let own = |spin: Vector| starts[side].rotation.tr_mul(&spin);
            top_speeds(&models[side], &pivots[side], [own(models[side].spin), own(b.spin - a.spin)])
        });
        let largest = |moving: Moving| {
            let moved = [moving.start, moving.end].map(|pose| pose.translation.vector.amax());
            moving
                .model
                .largest_coordinate
                .max(moved[0])
                .max(moved[1])
                .max(moving.pivot.coords.amax())
        };
        let noise = ROUNDINGS * CONTACT_ROUNDING * largest(a).max(largest(b));
        let promised = MOTION_GAP * (a.model.bounds().diagonal() + b.model.bounds().diagonal());
        let fine_gap = (FINE_SHARE * promised).max(4.0 * noise);
        Self {
            models,
            pivots,
            between,
            pivot_terms: models.map(pivot_term),
            top_speeds,
            reach: within + a.model.shape.margin() + b.model.shape.margin(),
            noise,
            fine_gap,
            coarse_gap: fine_gap.max(promised / 2.0),
        }
    }

    #[inline]
    pub fn at(&self, time: f64) -> Instant<'a> {
        let [a, b] = &self.models;
        let pair = Pair::new(a.at_unchecked(time), b.at_unchecked(time));
        let seen = |vector: &Vector| pair.a_in_world.rotation.tr_mul(vector);
        let (spin_a, spin_b, velocity) =
            (seen(&a.spin), seen(&b.spin), seen(&(b.velocity - a.velocity)));
        let (pivot_a, pivot_b) = (self.pivots[0], pair.b_in_a.apply(&self.pivots[1]));
        let between = pivot_b - pivot_a;
        let velocities = [
            RelativeVelocity {
                host_spin: spin_a,
                spin: spin_b,
                pivot: pivot_b,
                pivot_velocity: velocity - spin_a.cross(&between),
                pivot_term: self.pivot_terms[0],
            },
            RelativeVelocity {
                host_spin: spin_b,
                spin: spin_a,
                pivot: pivot_a,
                pivot_velocity: spin_b.cross(&between) - velocity,
                pivot_term: self.pivot_terms[1],
            },
        ];
        Instant { pair, velocities }
    }
}

/// Bounds on the speeds that two spins about `pivot` give to the model's points. `spins` are the
/// model's own and the relative one, in its frame at the start.
fn top_speeds(moving: &Moving, pivot: &Point, spins @ [_, relative]: [Vector; 2]) -> [f64; 2] {
    let tree = &moving.model.tree;
    let bounds = tree.box_of(Slot::ROOT);
    let [own, at_first] = spins.map(|spin| {
        let across = |k: usize| bounds.half[k] * spin.cross(&bounds.axes[k]).norm();
        let spread = (across(0) + across(1) + across(2)).min(spin.norm() * tree.radius);
        spin.cross(&(tree.centre - pivot)).norm() + spread
    });
    let longest_arm = (tree.centre - pivot).norm() + tree.radius;
    [own, (at_first + relative.norm() * own).min(relative.norm() * longest_arm)]
}

impl RelativeVelocity {
    pub fn relative_spin(&self) -> Vector {
        self.spin - self.host_spin
    }

    /// The velocity of the mover's point at `p`.
    pub fn velocity_at(&self, p: &Point) -> Vector {
        self.pivot_velocity + self.relative_spin().cross(&(p - self.pivot))
    }

    /// How long all of `balls` surely stay in front of the plane with the unit vector `normal` that
    /// is `level` past `origin`.
    pub fn time_in_front(
        &self,
        normal: &Vector,
        (origin, level): (&Point, f64),
        balls: impl IntoIterator<Item = Ball>,
    ) -> f64 {
        let relative = self.relative_spin();
        let (rate, lever) = (relative.norm(), normal.cross(&relative));
        let (swing, tilt) = (self.host_spin.cross(normal).norm(), lever.norm());
        let (rise, top_tilt) = (normal.dot(&self.pivot_velocity), rate.min(tilt + rate * swing));
        let axis = relative / (rate + f64::MIN_POSITIVE);
        let wobble = 2.0 * self.spin.cross(&axis).norm();
        let time_of = |ball: Ball| {
            let height = -ball.extent(origin, &-normal) - level;
            let arm = ball.arm(&self.pivot);
            let (length, circling) = (arm.norm(), axis.cross(&arm).norm());
            let speed = self.spin.cross(&arm).norm();
            let doubt = CONTACT_ROUNDING * rate * length;
            let bend =
                swing * (self.pivot_term + rate * length.min(circling + speed)) + speed * top_tilt;
            let by_parabola = time_to_fall(height, rise + arm.dot(&lever) - doubt, bend);
            if rate == 0.0 {
                return by_parabola;
            }
            // A peg that spins in a bore is clear of the wall even at the lowest point of its circle.
            let drop = normal.dot(&arm) - normal.dot(&axis) * arm.dot(&axis)
                + circling * tilt / rate
                + CONTACT_ROUNDING * length;
            by_parabola.max(time_to_fall(
                height - drop,
                rise - wobble * length,
                swing * self.pivot_term,
            ))
        };
        balls.into_iter().map(time_of).fold(f64::INFINITY, f64::min)
    }
}

/// The time at which `height + rise t - bend t² / 2` first comes down to 0. It is never NaN.
pub(super) fn time_to_fall(height: f64, rise: f64, bend: f64) -> f64 {
    let root = (rise * rise + 2.0 * bend * height).sqrt();
    let time = if rise > 0.0 { (rise + root) / bend } else { 2.0 * height / (root + rise.abs()) };
    if height > 0.0 { time.max(0.0) * (1.0 - 16.0 * f64::EPSILON) } else { 0.0 }
}
