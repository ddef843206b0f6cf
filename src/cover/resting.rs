//! The planes on which a body can come to rest. No hull may cross one, or the body would hover or tilt.

use super::body::Body;
use crate::geom::{ConvexSolid, Plane, Point, Triangle, Vector, triangle};

/// A round body can rest on every facet. Only this many of the largest are looked at.
const MOST_CANDIDATES: usize = 512;
/// The first number of planes is kept whatever their directions, and up to the second if they are apart.
const MOST_PLANES: [usize; 2] = [4, 12];
/// Planes are apart if the cosine between them is under this, which is that of 30 degrees.
const APART: f64 = 0.866;
/// Facets whose normals have a cosine over this are one side.
const ONE_SIDE: f64 = 1.0 - 1e-8;

/// The planes of the sides of the body's `hull` that lie under its centre of mass, the largest first.
pub(super) fn resting_planes(body: &Body, hull: &ConvexSolid) -> Vec<Plane> {
    let centre = centre_of_mass(body);
    let sized =
        |corners @ [a, b, c]: Triangle| Some((triangle::area(&corners), Plane::of(&a, &b, &c)?));
    let is_stable = |corners: &Triangle| {
        let foot = sized(*corners).map(|(_, plane)| centre - plane.normal * plane.height(&centre));
        foot.is_some_and(|foot| (triangle::closest_to_point(corners, &foot) - foot).norm() < 1e-9)
    };
    let largest_first = |a: &(f64, Plane), b: &(f64, Plane)| b.0.total_cmp(&a.0);
    let facets: Vec<_> = hull.faces().filter_map(sized).collect();
    let mut stable: Vec<_> = hull.faces().filter(is_stable).filter_map(sized).collect();
    stable.sort_by(largest_first);
    stable.truncate(MOST_CANDIDATES);
    for (area, plane) in &mut stable {
        let side = facets.iter().filter(|(_, other)| other.normal.dot(&plane.normal) > ONE_SIDE);
        *area = side.map(|(area, _)| area).sum();
    }
    stable.sort_by(largest_first);
    let mut planes: Vec<Plane> = Vec::new();
    for (_, plane) in stable {
        let nearest = if planes.len() < MOST_PLANES[0] { ONE_SIDE } else { APART };
        if planes.len() < MOST_PLANES[1]
            && planes.iter().all(|it| it.normal.dot(&plane.normal) < nearest)
        {
            planes.push(Plane::supporting(plane.normal, &hull.positions));
        }
    }
    planes
}

/// The centre of the solid or, if the body is a thin wall, of its area.
fn centre_of_mass(body: &Body) -> Point {
    if body.has_inside && body.mesh.volume() > 0.0 {
        return body.to_local(&body.mesh.mass_properties().centre);
    }
    let moment = |corners| triangle::centroid(corners).coords * triangle::area(corners);
    let area: f64 = body.boundary.iter().map(triangle::area).sum();
    Point::from(body.boundary.iter().map(moment).sum::<Vector>() / area)
}
