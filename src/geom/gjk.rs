//! The distance between two convex shapes, after Gilbert, Johnson and Keerthi (1988).
//!
//! Each step takes the points that reach farthest toward each other. Their gap along the heading
//! is a lower bound whatever the heading is, and the simplex gives an upper one. So rounding can
//! keep the two from meeting, which is reported, but cannot make either wrong.

use super::simplex::{Simplex, SupportPair};
use super::{Point, Rigid, Support, Vector};

/// A search ends after this many steps. Polytopes take under thirty, and cylinders under a hundred.
const MOST_STEPS: u32 = 160;
/// A step may turn the heading and yet gain too little to show, but not this many times.
const MOST_IDLE_STEPS: u32 = 4;

/// The lengths at which a search stops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The search stops once the shapes are surely farther apart than this.
    pub far: f64,
    /// The search stops once the shapes are surely nearer than this.
    pub near: f64,
    /// The search stops once its two bounds are this close.
    pub precision: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Far,
    Near,
    /// The bounds have met, and the simplex gives the closest points.
    Converged,
    /// The simplex encloses the origin.
    Overlapping,
    /// Rounding keeps the bounds apart.
    Stalled,
}

/// Bounds on the distance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    pub ending: Ending,
    pub lower: f64,
    pub upper: f64,
    pub steps: u32,
}

/// Bounds the distance between two shapes. The search starts from `simplex` or, if that is empty, from
/// `guess`, a direction from A to B.
#[inline]
pub(crate) fn separation(
    (a, b): (&impl Support, &impl Support),
    b_in_a: &Rigid,
    guess: &Vector,
    simplex: &mut Simplex,
    limits: &Limits,
) -> Separation {
    let is_cold = simplex.corners().is_empty();
    let mut heading = if is_cold { *guess } else { simplex.reduce() };
    if is_cold && heading.norm_squared() == 0.0 {
        heading = Vector::x();
    }
    let mut length = heading.norm();
    let mut upper = if is_cold { f64::INFINITY } else { length };
    let (mut lower, mut steps, mut idle_steps) = (f64::NEG_INFINITY, 0, 0);
    let ending = loop {
        if simplex.corners().len() == 4 {
            break Ending::Overlapping;
        } else if upper <= limits.near {
            break Ending::Near;
        } else if upper <= limits.precision || steps == MOST_STEPS || idle_steps == MOST_IDLE_STEPS
        {
            break Ending::Stalled;
        }
        steps += 1;
        let (on_a, number_a) = a.support(&heading);
        let (on_b, number_b) = b.support(&-b_in_a.rotation.tr_mul(&heading));
        let link = b_in_a.apply(&on_b) - on_a;
        lower = lower.max(link.dot(&heading) / length);
        let numbers = number_a.zip(number_b).map(Into::into);
        if lower > limits.far {
            if simplex.corners().is_empty() {
                simplex.push(SupportPair { on_a, link, numbers });
            }
            break Ending::Far;
        } else if upper - lower <= limits.precision {
            break Ending::Converged;
        } else if numbers.is_some() && simplex.corners().iter().any(|old| old.numbers == numbers) {
            break Ending::Stalled;
        }
        simplex.push(SupportPair { on_a, link, numbers });
        heading = simplex.reduce();
        length = heading.norm();
        idle_steps += u32::from(length >= upper);
        upper = length;
    };
    Separation { ending, lower, upper, steps }
}

/// Where a convex set comes nearest to a point, as far as a search has got.
pub(crate) struct Approach {
    /// The unit vector from the set toward the point.
    pub heading: Vector,
    pub lower: f64,
    pub upper: f64,
    pub simplex: Simplex,
}

impl Approach {
    /// The numbers of the set's points whose hull comes that near.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.simplex.corners().iter().filter_map(|corner| Some(corner.numbers?[0]))
    }
}

/// Narrows the distance from a convex set to `p` until the bounds `are_enough`, or meet. `farthest`
/// gives the set's farthest point in a direction, with a number for it. `heading` is a unit guess.
#[inline]
pub(crate) fn approach(
    p: &Point,
    heading: Vector,
    mut farthest: impl FnMut(&Vector) -> (Point, u32),
    are_enough: impl Fn(f64, f64) -> bool,
) -> Approach {
    let mut found = Approach {
        heading,
        lower: f64::NEG_INFINITY,
        upper: f64::INFINITY,
        simplex: Simplex::default(),
    };
    for _ in 0..MOST_STEPS {
        let (on_a, number) = farthest(&found.heading);
        found.lower = found.lower.max((p - on_a).dot(&found.heading));
        if are_enough(found.lower, found.upper) {
            break;
        }
        found.simplex.push(SupportPair { on_a, link: p - on_a, numbers: Some([number, 0]) });
        let link = found.simplex.reduce();
        let (length, before) = (link.norm(), found.upper);
        found.upper = length.min(before);
        if length == 0.0 || length >= before {
            break;
        }
        found.heading = link / length;
        if are_enough(found.lower, found.upper) {
            break;
        }
    }
    found
}

/// Runs [`approach`] on the hull of `points`, which are numbered by their indices.
pub(crate) fn approach_hull(
    p: &Point,
    points: &[Point],
    are_enough: impl Fn(f64, f64) -> bool,
) -> Approach {
    let heading = (p - points[0]).try_normalize(0.0).unwrap_or(Vector::x());
    let farthest = |way: &Vector| {
        let place = super::farthest(points, way);
        (points[place], place as u32)
    };
    approach(p, heading, farthest, are_enough)
}
