//! The depth of two convex solids, from their hulls.

use crate::geom::epa::{ExpandingPolytope, Penetration};
use crate::geom::gjk::{self, Ending, Limits};
use crate::geom::simplex::Simplex;
use crate::geom::{Point, Support, Vector};
use crate::model::Model;
use crate::query::pair::Pair;

/// The bounds are brought within this many roundings of each other.
const ROUNDINGS: f64 = 16.0;

/// A convex model without its margin.
struct Core<'a>(&'a Model);

impl Support for Core<'_> {
    #[inline]
    fn support(&self, direction: &Vector) -> (Point, Option<u32>) {
        match (self.0.shape.cylinder(), self.0.hull()) {
            (Some(cylinder), _) => cylinder.support(direction),
            (None, Some(hull)) => hull.table.support(direction),
            (None, None) => unreachable!("only models with a hull are taken as convex"),
        }
    }
}

/// How far the model's surface can be inside its hull, if it is one convex solid.
pub(super) fn dent_of(model: &Model) -> Option<f64> {
    if model.shape.is_primitive() {
        return (model.shape.cylinder().is_some() || model.hull().is_some()).then_some(0.0);
    }
    Some(model.hull()?.inner?.dent)
}

/// Bounds on the depth of the hulls, margins included. They are negative if those are apart.
pub(super) fn hull_depth(pair: &Pair, polytope: &mut ExpandingPolytope) -> Penetration {
    let (a, b, place) = (Core(pair.a), Core(pair.b), &pair.b_in_a);
    let (precision, between) = (ROUNDINGS * pair.rounding, pair.between_centres());
    let limits = Limits { far: pair.margins + precision, near: -1.0, precision };
    let mut simplex = Simplex::default();
    let apart = gjk::separation((&a, &b), place, &between, &mut simplex, &limits);
    let farthest =
        |way: &Vector| a.support(way).0 - place.apply(&b.support(&-place.rotation.tr_mul(way)).0);
    let cores = if apart.ending == Ending::Far {
        Penetration { lower: f64::NEG_INFINITY, upper: -apart.lower, normal: Vector::x(), steps: 0 }
    } else if apart.lower > precision {
        let normal = simplex.reduce().normalize();
        Penetration { lower: -apart.upper, upper: farthest(&normal).dot(&normal), normal, steps: 1 }
    } else {
        // EPA converges slowly on a cylinder's side, so the likely ways out are tried first.
        let axes = [Vector::z(), place.rotation * Vector::z()];
        let radial = axes.map(|axis| axis.cross(&between).cross(&axis));
        let ways = axes.into_iter().chain(radial).chain([axes[0].cross(&axes[1]), Vector::x()]);
        let ways = ways.take(if pair.has_cylinder() { usize::MAX } else { 0 });
        let guesses = ways.filter_map(|way| way.try_normalize(0.0)).flat_map(|way| [way, -way]);
        let known = simplex.corners().iter().map(|corner| -corner.link);
        let found = polytope.penetration(farthest, known, guesses, precision);
        // A facet's height is no lower bound if the origin is outside the polytope.
        Penetration { lower: if found.lower < 0.0 { -apart.upper } else { found.lower }, ..found }
    };
    Penetration {
        lower: cores.lower + pair.margins,
        upper: cores.upper + pair.margins,
        steps: cores.steps + apart.steps,
        ..cores
    }
}
