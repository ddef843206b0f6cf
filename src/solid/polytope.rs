//! The convex region of a node, cut exactly.

use std::sync::Arc;

use super::exact::{ExactPlane, Vertex};
use super::polygon::{BACK, FRONT, Polygon, Reach};
use crate::geom::polygon::area_vector;
use crate::geom::{Bounds, Point, Vector};

#[derive(Clone)]
pub(crate) struct ExactPolytope {
    /// The facets, each with the side of its plane that the polytope is on.
    facets: Vec<(Polygon, usize)>,
    /// The low and high sides of the box that it was cut from.
    walls: Arc<[[Arc<ExactPlane>; 2]; 3]>,
}

pub(crate) enum Halves {
    /// The plane misses the inside, which is all on this side of it.
    Whole(usize, ExactPolytope),
    /// The front and the back, and the cut between them.
    Both([ExactPolytope; 2], Polygon),
}

impl ExactPolytope {
    /// A box with `bounds` strictly inside it.
    pub fn around(bounds: &Bounds) -> Self {
        let Bounds { min, max } =
            bounds.grown(bounds.diagonal() / 8.0 + 1e-12 * bounds.largest_coordinate());
        let walls = Arc::new(
            [0, 1, 2]
                .map(|axis| [min[axis], max[axis]].map(|level| ExactPlane::across(axis, level))),
        );
        let facet = |(wall, inside)| (Polygon::spanning(wall, &walls), inside);
        Self {
            facets: walls
                .iter()
                .flat_map(|pair| pair.iter().zip([FRONT, BACK]))
                .map(facet)
                .collect(),
            walls,
        }
    }

    pub fn split(self, plane: &Arc<ExactPlane>) -> Halves {
        let reaches: Vec<Reach> = self.facets.iter().map(|(facet, _)| facet.reach(plane)).collect();
        match (reaches.iter().any(|reach| reach.front), reaches.iter().any(|reach| reach.back)) {
            (true, true) => {}
            (is_in_front, _) => return Halves::Whole(if is_in_front { FRONT } else { BACK }, self),
        }
        let mut cap = Polygon::spanning(plane, &self.walls);
        let mut halves = [(); 2].map(|()| Self { facets: Vec::new(), walls: self.walls.clone() });
        for ((facet, inside), reach) in self.facets.into_iter().zip(reaches) {
            if reach.on || (reach.front && reach.back) {
                cap =
                    cap.split(&facet.support)[inside].take().expect("the plane crosses the inside");
            }
            for (half, fragment) in halves.iter_mut().zip(facet.split_by(plane, reach)) {
                half.facets.extend(fragment.map(|fragment| (fragment, inside)));
            }
        }
        for inside in [FRONT, BACK] {
            halves[inside].facets.push((cap.clone(), inside));
        }
        Halves::Both(halves, cap)
    }

    pub fn facets(&self) -> impl Iterator<Item = &Polygon> + Clone {
        self.facets.iter().map(|(facet, _)| facet)
    }

    /// A point strictly inside. A sliver may have none that `f64` can name.
    pub fn inner_point(&self) -> Option<Point> {
        Some(self.middle()).filter(|middle| self.surrounds(middle))
    }

    /// A point strictly inside, as near to `corner` as rounding allows.
    pub fn inner_point_by(&self, corner: &Point) -> Option<Point> {
        let way = self.middle() - corner;
        (-15..-6).map(|power| corner + way * 10f64.powi(power)).find(|p| self.surrounds(p))
    }

    fn surrounds(&self, p: &Point) -> bool {
        let vertex = Vertex::at(p);
        self.facets.iter().all(|(facet, inside)| facet.support.side(&vertex) == [1, -1][*inside])
    }

    pub fn volume(&self) -> f64 {
        let middle = self.middle();
        let cone = |facet: &Polygon| {
            let corners: Vec<Point> = facet.points().collect();
            area_vector(&corners).dot(&(corners[0] - middle)).abs() / 6.0
        };
        self.facets().map(cone).sum()
    }

    /// The polytope's distinct corners, correctly rounded.
    pub fn corners(&self) -> Vec<Point> {
        let mut corners: Vec<Point> = self
            .facets()
            .flat_map(|facet| &facet.ring)
            .map(|corner| corner.vertex.rounded())
            .collect();
        corners.sort_by_key(|p| p.coords.map(f64::to_bits).data.0);
        corners.dedup();
        corners
    }

    fn middle(&self) -> Point {
        let (points, first) =
            (self.facets().flat_map(Polygon::points), self.facets[0].0.ring[0].vertex.near);
        first + points.clone().map(|p| p - first).sum::<Vector>() / points.count() as f64
    }
}
