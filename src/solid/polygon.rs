//! Convex polygons that planes cut exactly.

use std::sync::Arc;

use super::exact::{ExactPlane, Side, Vertex};
use crate::geom::polygon::sides;
use crate::geom::{Bounds, Point, Vector};

/// The index of each side of a plane in a pair.
pub(crate) const FRONT: usize = 0;
pub(crate) const BACK: usize = 1;

#[derive(Clone, Debug)]
pub(crate) struct Corner {
    pub vertex: Arc<Vertex>,
    /// A plane that crosses the polygon's own along the edge to the next corner.
    pub edge: Arc<ExactPlane>,
    /// Whether that edge is part of a reflex one that no cut has yet run through.
    pub is_reflex: bool,
}

/// A convex polygon, whose corners run counter-clockwise as seen from the front of `support`.
#[derive(Clone, Debug)]
pub(crate) struct Polygon {
    pub support: Arc<ExactPlane>,
    pub ring: Vec<Corner>,
}

/// Which sides of a plane some corners are on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    pub front: bool,
    pub back: bool,
    pub on: bool,
}

impl Reach {
    #[inline]
    pub fn of(sides: impl Iterator<Item = Side>) -> Self {
        let add = |all: Self, side: Side| Self {
            front: all.front | (side > 0),
            back: all.back | (side < 0),
            on: all.on | (side == 0),
        };
        sides.fold(Self::default(), add)
    }

    pub fn is_coplanar(self) -> bool {
        !self.front && !self.back
    }
}

impl Polygon {
    /// The polygon of a triangle, or None if it has no area.
    pub fn triangle(vertices: [&Arc<Vertex>; 3], is_reflex: [bool; 3]) -> Option<Self> {
        let support = ExactPlane::through(vertices.map(|vertex| vertex.exact()))?;
        let corner = |k: usize| Corner {
            vertex: vertices[k].clone(),
            edge: ExactPlane::along(
                support.normal.iamax(),
                [vertices[k].exact(), vertices[(k + 1) % 3].exact()],
            ),
            is_reflex: is_reflex[k],
        };
        Some(Self { ring: (0..3).map(corner).collect(), support })
    }

    /// A polygon that covers all of `plane` that is in the box between `walls`, and may reach beyond the
    /// box.
    pub fn spanning(plane: &Arc<ExactPlane>, walls: &[[Arc<ExactPlane>; 2]; 3]) -> Self {
        let axis = plane.normal.iamax();
        let [u, v] = [1, 2].map(|step| &walls[(axis + step) % 3]);
        let edges = if plane.normal[axis] > 0.0 {
            [&v[0], &u[1], &v[1], &u[0]]
        } else {
            [&u[0], &v[1], &u[1], &v[0]]
        };
        let corner = |(before, edge)| Corner {
            vertex: Vertex::on([plane, before, edge]),
            edge: Arc::clone(edge),
            is_reflex: false,
        };
        Self { support: plane.clone(), ring: sides(&edges).map(corner).collect() }
    }

    pub fn points(&self) -> impl Iterator<Item = Point> + Clone {
        self.ring.iter().map(|corner| corner.vertex.near)
    }

    pub fn middle(&self) -> Point {
        let first = self.ring[0].vertex.near;
        first + self.points().map(|p| p - first).sum::<Vector>() / self.ring.len() as f64
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.points())
    }

    #[inline]
    pub fn reach(&self, plane: &Arc<ExactPlane>) -> Reach {
        Reach::of(self.ring.iter().map(|corner| plane.side(&corner.vertex)))
    }

    /// The halves in front of `plane` and behind it. A polygon that lies in it counts as behind.
    pub fn split(self, plane: &Arc<ExactPlane>) -> [Option<Self>; 2] {
        let reach = self.reach(plane);
        self.split_by(plane, reach)
    }

    /// Splits as [`split`](Self::split) does, given the polygon's `reach` against `plane`.
    pub fn split_by(mut self, plane: &Arc<ExactPlane>, reach: Reach) -> [Option<Self>; 2] {
        if reach.front && reach.back {
            return self.cut(plane).map(Some);
        }
        for k in (0..self.ring.len()).filter(|_| reach.on) {
            let is_off = |k: usize| plane.side(&self.ring[k % self.ring.len()].vertex) != 0;
            self.ring[k].is_reflex = self.ring[k].is_reflex && (is_off(k) || is_off(k + 1));
        }
        if reach.front { [Some(self), None] } else { [None, Some(self)] }
    }

    fn cut(self, plane: &Arc<ExactPlane>) -> [Self; 2] {
        let placed: Vec<(&Corner, Side)> =
            self.ring.iter().map(|corner| (corner, plane.side(&corner.vertex))).collect();
        let mut rings = [(); 2].map(|()| Vec::with_capacity(placed.len() + 1));
        let along_cut = |vertex: &Arc<Vertex>| Corner {
            vertex: vertex.clone(),
            edge: plane.clone(),
            is_reflex: false,
        };
        let half = |side: Side| usize::from(side < 0);
        for ((corner, here), (_, next)) in sides(&placed) {
            rings[half(if here == 0 { next } else { here })].push(corner.clone());
            if here == 0 {
                rings[half(-next)].push(along_cut(&corner.vertex));
            } else if here == -next {
                let vertex = Vertex::on([&self.support, &corner.edge, plane]);
                rings[half(here)].push(along_cut(&vertex));
                rings[half(next)].push(Corner { vertex, ..corner.clone() });
            }
        }
        rings.map(|ring| Self { support: self.support.clone(), ring })
    }
}
