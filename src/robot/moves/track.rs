//! The poses of a robot's frames at sixteen times of a move, all worked out at once.
//!
//! The lanes are plain arrays, which the compiler turns into the widest instructions that it is given. They are
//! `f64` and use no fused operation, so every instruction set gives the same digits.

use std::ops::{Add, Mul, Sub};

use nalgebra::Matrix3;

use crate::geom::{Rigid, Vector};
use crate::robot::kinematics::Kinematics;
use crate::robot::motion::Sweep;

pub(super) const SAMPLES: usize = 16;
/// Interval `k` runs from sample `k` to the next.
pub(super) const INTERVALS: usize = SAMPLES - 1;

/// A set of intervals, with a bit for each.
pub(super) type Intervals = u32;
pub(super) const ALL_INTERVALS: Intervals = (1 << INTERVALS) - 1;

/// A number for each sample.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Lanes(pub [f64; SAMPLES]);

impl Lanes {
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; SAMPLES])
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        for k in 0..SAMPLES {
            self.0[k] = combine(self.0[k], other.0[k]);
        }
        self
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    /// The value at the end of each interval. The last lane keeps its own.
    #[inline(always)]
    pub fn next(mut self) -> Self {
        self.0.copy_within(1.., 0);
        self
    }

    /// The least of the values.
    #[inline(always)]
    pub fn least(mut self) -> f64 {
        for width in [8, 4, 2, 1] {
            for k in 0..width {
                self.0[k] =
                    if self.0[k] < self.0[k + width] { self.0[k] } else { self.0[k + width] };
            }
        }
        self.0[0]
    }

    /// The intervals whose lanes are not above `limit`.
    #[inline(always)]
    pub fn not_above(self, limit: f64) -> Intervals {
        let mut above = 0;
        for k in 0..SAMPLES {
            above |= Intervals::from(self.0[k] > limit) << k;
        }
        !above & ALL_INTERVALS
    }
}

macro_rules! operators {
    ($($operator:ident::$name:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                self.zip(other, f64::$name)
            }
        }

        impl $operator<f64> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: f64) -> Self {
                self.zip(Self::splat(other), f64::$name)
            }
        }
    )*};
}

operators!(Add::add, Sub::sub, Mul::mul);

/// A vector for each sample.
pub(super) type Vectors = [Lanes; 3];

/// Makes an array from an expression in an index of 0, 1 and 2. A closure would not always be inlined.
macro_rules! three {
    ($index:ident => $value:expr) => {
        [
            {
                let $index = 0;
                $value
            },
            {
                let $index = 1;
                $value
            },
            {
                let $index = 2;
                $value
            },
        ]
    };
}
pub(super) use three;

#[inline(always)]
pub(super) fn dot(a: &Vectors, b: &Vectors) -> Lanes {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// A pose for each sample.
#[derive(Clone, Debug)]
pub(super) struct Track {
    axes: [Vectors; 3],
    origin: Vectors,
}

impl Track {
    #[inline(always)]
    pub fn still(pose: &Rigid) -> Self {
        Self {
            axes: three!(column => three!(row => Lanes::splat(pose.rotation[(row, column)]))),
            origin: three!(row => Lanes::splat(pose.translation[row])),
        }
    }

    #[inline(always)]
    pub fn at(&self, sample: usize) -> Rigid {
        let Self { axes, origin } = self;
        let columns = three!(column => Vector::from(three!(row => axes[column][row].0[sample])));
        Rigid {
            rotation: Matrix3::from_columns(&columns),
            translation: three!(row => origin[row].0[sample]).into(),
        }
    }

    #[inline(always)]
    fn turned(&self, vector: &Vector) -> Vectors {
        three!(row => self.axes[0][row] * vector.x + self.axes[1][row] * vector.y + self.axes[2][row] * vector.z)
    }

    /// Where a point of the frame is.
    #[inline(always)]
    pub fn apply(&self, point: &Vector) -> Vectors {
        let turned = self.turned(point);
        three!(row => turned[row] + self.origin[row])
    }

    /// The track of something that has this `pose` in the frame.
    #[inline(always)]
    pub fn carrying(&self, pose: &Rigid) -> Self {
        Self {
            axes: three!(k => self.turned(&pose.rotation.column(k).into())),
            origin: self.apply(&pose.translation),
        }
    }

    /// The `other` track, as this frame sees it.
    #[inline(always)]
    pub fn view_of(&self, other: &Self) -> Self {
        let offset = three!(row => other.origin[row] - self.origin[row]);
        Self {
            axes: three!(column => three!(row => dot(&self.axes[row], &other.axes[column]))),
            origin: three!(row => dot(&self.axes[row], &offset)),
        }
    }

    /// The track of a motion's frame, whose parent has this one. The samples are `step` apart from `start` on, in
    /// times that count from the middle of the move.
    #[inline(always)]
    fn swept(
        &self,
        Sweep { is_turn, axis, extent, middle }: &Sweep,
        start: f64,
        step: f64,
    ) -> Self {
        let Self { axes, origin } = self.carrying(middle);
        let (mut first, mut second) = (Lanes::splat(0.0), Lanes::splat(0.0));
        if !is_turn {
            (0..SAMPLES).for_each(|k| first.0[k] = extent * (start + step * k as f64));
            let way = Self { axes, origin }.turned(axis);
            return Self { axes, origin: three!(row => origin[row] + way[row] * first) };
        }
        // The lanes that are known are turned on by a whole stride, which doubles their number.
        let (mut sine, mut cosine) = (extent * step).sin_cos();
        (second.0[0], first.0[0]) = (extent * start).sin_cos();
        for stride in [1, 2, 4, 8] {
            for k in 0..stride {
                first.0[stride + k] = first.0[k] * cosine - second.0[k] * sine;
                second.0[stride + k] = second.0[k] * cosine + first.0[k] * sine;
            }
            (sine, cosine) = (2.0 * sine * cosine, cosine * cosine - sine * sine);
        }
        // This is Rodrigues's formula, for each row of the rotation.
        let (along, versine) = (Self { axes, origin }.turned(axis), Lanes::splat(1.0) - first);
        let column = |k: usize| (axis[k], [(k + 1) % 3, (k + 2) % 3]);
        let axes = three!(k => {
            let (own, [i, j]) = column(k);
            three!(row => axes[k][row] * first + (axes[i][row] * axis[j] - axes[j][row] * axis[i]) * second + along[row] * versine * own)
        });
        Self { axes, origin }
    }
}

/// A stretch of a move, as fractions of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub start: f64,
    /// The length of one interval.
    pub step: f64,
}

impl Stretch {
    pub const WHOLE: Self = Self { start: 0.0, step: 1.0 / INTERVALS as f64 };

    pub fn time_of(self, sample: usize) -> f64 {
        self.start + self.step * sample as f64
    }

    pub fn interval(self, number: usize) -> Self {
        Self { start: self.time_of(number), step: self.step / INTERVALS as f64 }
    }

    /// How far a point with this acceleration can be from the straight line between two samples.
    pub fn sag(self, acceleration: f64) -> f64 {
        acceleration * self.step * self.step / 8.0
    }

    /// Fills `tracks` with that of each frame.
    #[inline(always)]
    pub fn place(self, kinematics: &Kinematics, sweeps: &[Sweep], tracks: &mut Vec<Track>) {
        tracks.clear();
        tracks.push(Track::still(&Rigid::new(&Default::default())));
        tracks.push(Track::still(&Rigid::new(&kinematics.base)));
        for (motion, sweep) in kinematics.motions.iter().zip(sweeps) {
            let track = tracks[motion.parent].swept(sweep, self.start - 0.5, self.step);
            tracks.push(track);
        }
    }
}
