//! A hull around some points that a simulator will take: not thin, and with few vertices.
//!
//! Some of the points are chosen, and each is then moved out past the planes of its own facets,
//! once those have been raised over all the points. Every direction is a blend of one vertex's
//! normals, so the new hull reaches as far as the old in all of them, and holds it. What then
//! stands in front of a plane that the hull must stay behind is cut off, and edges are collapsed
//! to make up for the vertices that this adds.

use std::cmp::Reverse;
use std::collections::HashSet;

use nalgebra::Matrix3;

use super::collapse::collapsed;
use crate::geom::gjk::approach_hull;
use crate::geom::heap::MinHeap;
use crate::geom::hull::{AffineSpan, ConvexHull, Facet, Polytope};
use crate::geom::{
    Bounds, ConvexSolid, OrientedBox, Plane, Point, Polyhedron, Vector, farthest, frame, span,
};

/// A hull that is too slender is thickened again this many times. Each time aims this share past the need.
const THICKENINGS: usize = 8;
const THICKENING_MARGIN: f64 = 0.03;
/// A cut leaves points along its edges, which are no corners if they stand out by less than this.
const COLLINEAR: f64 = 1e-10;

/// What a hull must keep to.
#[derive(Clone, Copy)]
pub(super) struct HullLimits {
    pub most_vertices: usize,
    pub least_width: f64,
    /// The most that its diagonal may be, in radii of the largest ball about its centre.
    pub most_slenderness: f64,
    /// It may swell by about this much to save vertices.
    pub tolerance: f64,
    /// It holds the points with this much to spare.
    pub padding: f64,
}

/// The corners of a hull that holds the hull with these `corners`, keeps to `limits`, and stays behind
/// `planes`. None if the planes leave no room for that.
pub(super) fn wrap(corners: &[Point], limits: &HullLimits, planes: &[Plane]) -> Option<Vec<Point>> {
    let fitted = principal_box(corners);
    let mut least_half =
        (limits.least_width / 2.0).max(diagonal(corners) / limits.most_slenderness);
    let mut hull = Vec::new();
    for _ in 0..THICKENINGS {
        let thick = thickened(
            corners,
            &fitted,
            least_half * (1.0 + THICKENING_MARGIN),
            planes,
            limits.padding,
        );
        let plain = with_few_vertices(&thick, limits);
        hull = collapsed(
            cut_by(plain, planes, limits.padding / 2.0),
            limits.most_vertices,
            planes,
            &thick,
        )?;
        let excess = if limits.most_slenderness.is_finite() {
            slenderness(&hull) / limits.most_slenderness
        } else {
            0.0
        };
        if excess < 1.0 {
            return Some(hull);
        }
        least_half = least_half.max(fitted.half[2]) * excess;
    }
    planes.is_empty().then_some(hull)
}

/// The longer diagonal of two boxes around `points`: their principal one, and the one along the axes.
fn diagonal(points: &[Point]) -> f64 {
    Bounds::around(points.iter().copied()).diagonal().max(2.0 * principal_box(points).half.norm())
}

fn slenderness(corners: &[Point]) -> f64 {
    let centre = ConvexSolid::around(corners).centre();
    let depths = Polyhedron::around(corners).planes.into_iter().map(|plane| -plane.height(&centre));
    diagonal(corners) / span(depths).0
}

/// Stretches the hull until each side of its box is twice `least_half`. It grows evenly both ways,
/// unless `planes` are in the way.
fn thickened(
    corners: &[Point],
    fitted: &OrientedBox,
    least_half: f64,
    planes: &[Plane],
    padding: f64,
) -> Vec<Point> {
    let mut corners = corners.to_vec();
    for (axis, half) in fitted.axes.iter().zip(&fitted.half).filter(|(_, half)| **half < least_half)
    {
        let room = |way: Vector| {
            let ahead = planes.iter().filter(|plane| plane.normal.dot(&way) > 0.0);
            let gap = |plane: &Plane| {
                -plane.height(&corners[farthest(&corners, &plane.normal)]) - 2.0 * padding
            };
            span(ahead.map(|plane| gap(plane).max(0.0) / plane.normal.dot(&way))).0
        };
        let (lack, [room_up, room_down]) = (2.0 * (least_half - half), [*axis, -axis].map(room));
        let up = (lack / 2.0).max(lack - room_down).min(room_up);
        let down = (lack - up).min(room_down);
        corners = corners_of(&Vec::from_iter(
            corners.iter().flat_map(|p| [p + axis * up, p - axis * down]),
        ));
    }
    corners
}

/// The corners of what is behind all of `planes`. A cut goes `deeper`, to leave its vertices room to move.
fn cut_by(corners: Vec<Point>, planes: &[Plane], deeper: f64) -> Vec<Point> {
    let cuts = |plane: &Plane, points: &[Point]| points.iter().any(|p| plane.height(p) > 0.0);
    if !planes.iter().any(|plane| cuts(plane, &corners)) {
        return corners;
    }
    let mut hull = Polyhedron::around(&corners);
    for plane in planes {
        if cuts(plane, hull.points()) {
            [hull, _] = hull.split(&plane.raised(-deeper)).0;
        }
    }
    true_corners(hull.points())
}

/// The corners of the hull of `points`, without those that only rounding makes stand out.
pub(super) fn true_corners(points: &[Point]) -> Vec<Point> {
    let corners = corners_of(points);
    chosen(&corners, usize::MAX, COLLINEAR).into_iter().map(|id| corners[id as usize]).collect()
}

fn with_few_vertices(corners: &[Point], limits: &HullLimits) -> Vec<Point> {
    let (fitted, most) = (principal_box(corners), limits.most_vertices);
    let (plain, moved) = grown(corners, &chosen(corners, most, limits.tolerance), limits.padding);
    if moved <= 4.0 * limits.tolerance + 8.0 * limits.padding
        || fitted.half[2] > 0.5 * fitted.half[0]
    {
        return plain;
    }
    // A thin hull may get a sharp edge, whose vertices must move far. So they are also chosen with the
    // points stretched to a cube, where no edge is sharp.
    let stretch = |p: &Point| {
        Point::from(Vector::from_fn(|k, _| {
            fitted.axes[k].dot(&(p - fitted.centre)) * fitted.half[0] / fitted.half[k]
        }))
    };
    let stretched: Vec<Point> = corners.iter().map(stretch).collect();
    let (other, other_moved) =
        grown(corners, &chosen(&stretched, most, limits.tolerance), limits.padding);
    if other_moved < moved { other } else { plain }
}

pub(super) fn corners_of(points: &[Point]) -> Vec<Point> {
    // Most points come several times, and a tie is slow to settle exactly.
    let mut points = points.to_vec();
    points.sort_unstable_by_key(|p| p.coords.map(f64::to_bits).data.0);
    points.dedup();
    ConvexHull::new(&points).vertices().iter().map(|&vertex| points[vertex as usize]).collect()
}

pub(super) fn principal_box(points: &[Point]) -> OrientedBox {
    let mean = points.iter().map(|p| p.coords).sum::<Vector>() / points.len() as f64;
    let spread: Matrix3<f64> =
        points.iter().map(|p| (p.coords - mean) * (p.coords - mean).transpose()).sum();
    let axes = (spread / (spread.trace() + f64::MIN_POSITIVE)).symmetric_eigen().eigenvectors;
    OrientedBox::along(frame(&axes.column(0).into(), &axes.column(2).into()), points)
}

/// Takes the point that stands highest over the hull of those taken, again and again.
fn chosen(points: &[Point], most: usize, tolerance: f64) -> Vec<u32> {
    let all: Vec<u32> = (0..points.len() as u32).collect();
    let AffineSpan::Space(simplex) = AffineSpan::of(points, &all) else { return all };
    let mut hull = Polytope::default();
    hull.rebuild(points, simplex, &[]);
    let highest = |facet: &Facet| {
        // Of points that tie, the farthest is a true corner.
        let rank =
            |p: &Point| facet.plane.height(p) + 1e-9 * (p - facet.plane.through).norm_squared();
        let ranks = points.iter().map(rank).zip(0u32..);
        let (height, id) =
            ranks.fold((0.0, 0), |best, next| if next.0 > best.0 { next } else { best });
        (-height, Reverse((id, facet.corners)), ())
    };
    let mut waiting = MinHeap::default();
    waiting.refill(hull.facets().map(highest));
    let (mut taken, mut gone) = (simplex.to_vec(), HashSet::new());
    while taken.len() < most
        && let Some((key, Reverse((id, facet)), ())) = waiting.pop()
    {
        if -key > tolerance && !gone.contains(&facet) && hull.survey(points, id) {
            gone.extend(hull.visible().map(|facet| facet.corners));
            waiting.extend(hull.cone().iter().map(highest));
            hull.commit();
            taken.push(id);
        }
    }
    taken
}

/// The `chosen` points, moved out until their hull holds them all, and the longest of the moves.
fn grown(points: &[Point], chosen: &[u32], padding: f64) -> (Vec<Point>, f64) {
    let inner = ConvexHull::of(points, chosen, &mut Polytope::default());
    let at = |id: u32| points[id as usize];
    let middle = inner.vertices().iter().map(|&id| at(id).coords).sum::<Vector>()
        / inner.vertices().len() as f64;
    // For each vertex, its facets' normals over how far they must rise: a move needs 1 along each.
    let mut needs = vec![Vec::new(); inner.vertices().len()];
    for corners @ &[a, b, c] in inner.triangles() {
        let Some(plane) = Plane::of(&at(a), &at(b), &at(c)) else { continue };
        let rise = plane.height(&points[farthest(points, &plane.normal)]).max(0.0) + padding;
        for vertex in corners {
            needs[inner.vertices().partition_point(|other| other < vertex)]
                .push(Point::from(plane.normal / rise));
        }
    }
    let shortest_move = |(&id, needs): (&u32, &Vec<Point>)| {
        let nearest = approach_hull(&Point::origin(), needs, |lower, upper| lower >= 0.999 * upper);
        let step =
            if nearest.upper > 0.0 { -nearest.heading / nearest.upper } else { Vector::zeros() };
        // The way out from the middle meets every need, so it makes up what rounding has left.
        let out = at(id).coords - middle;
        let lack = |need: &Point| (1.0 - need.coords.dot(&step)) / need.coords.dot(&out);
        step + out * needs.iter().map(lack).fold(0.0, f64::max)
    };
    let moves: Vec<Vector> = inner.vertices().iter().zip(&needs).map(shortest_move).collect();
    let moved = inner.vertices().iter().zip(&moves).map(|(&id, step)| at(id) + step).collect();
    (moved, moves.iter().map(Vector::norm).fold(0.0, f64::max))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::predicates::side;
    use crate::random::Random;

    #[test]
    fn a_hull_holds_its_points_behind_a_plane_with_few_vertices() {
        let mut random = Random::new(1);
        // The points are on a ball, a lens and a flat disc.
        for thickness in [1.0, 0.05, 0.0] {
            let radii = Vector::new(0.3, 0.3, 0.3 * thickness);
            let points: Vec<Point> =
                (0..200).map(|_| random.direction().component_mul(&radii).into()).collect();
            for most_vertices in [8, 20, 64] {
                let limits = HullLimits {
                    most_vertices,
                    least_width: 0.01,
                    most_slenderness: f64::INFINITY,
                    tolerance: 1e-4,
                    padding: 1e-6,
                };
                let floor = Plane::supporting(-Vector::z(), &points).raised(1e-5);
                let corners = wrap(&corners_of(&points), &limits, &[floor]).unwrap();
                assert!(corners.iter().all(|p| floor.height(p) < 1e-9));
                let hull = ConvexHull::new(&corners);
                assert!(corners.len() <= most_vertices && hull.dimension() == 3);
                for triangle in hull.triangles() {
                    let [a, b, c] = triangle.map(|vertex| corners[vertex as usize]);
                    let holds_all = points.iter().all(|p| side(&a, &b, &c, p) < 0.0);
                    assert!(holds_all, "thickness {thickness}, {most_vertices} vertices");
                }
            }
        }
    }
}
