//! The portals between a tree's empty leaves, and the faces that each leaf touches.

use rayon::prelude::*;

use crate::geom::polygon::area_vector;
use crate::geom::{Bounds, Point, Vector};
use crate::mesh::FaceId;
use crate::solid::Bsp;
use crate::solid::exact::{ExactPlane, Vertex};
use crate::solid::polygon::{BACK, FRONT, Polygon};
use crate::solid::tree::{Border, NodeRef};

/// A convex opening between two empty leaves of a [`Bsp`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Portal {
    /// The leaf in front of it, and the one behind.
    pub leaves: [usize; 2],
    /// The corners, counter-clockwise from the front and correctly rounded. The corners of a sliver may
    /// coincide.
    pub corners: Vec<Point>,
    /// The unit vector toward the front.
    pub normal: Vector,
}

impl Portal {
    /// The area of the portal.
    pub fn area(&self) -> f64 {
        area_vector(&self.corners).norm() / 2.0
    }

    /// The mean of its corners.
    pub fn middle(&self) -> Point {
        let first = self.corners[0];
        first + self.corners.iter().map(|p| p - first).sum::<Vector>() / self.corners.len() as f64
    }

    pub(super) fn of(border: &Border) -> Self {
        let corners = border.polygon.ring.iter().map(|corner| corner.vertex.rounded());
        let normal = border.polygon.support.normal.normalize();
        Self { leaves: border.leaves, corners: corners.collect(), normal }
    }
}

/// Where a face meets empty space.
#[derive(Default)]
pub(super) struct Exposure {
    pub leaves: Vec<usize>,
    /// Whether the face's front meets empty space, and whether its back does.
    pub is_open: [bool; 2],
}

impl Bsp {
    /// Every portal between two empty leaves, in the order of the leaves. A portal that has no end is
    /// cut off outside the mesh's box, at an eighth of its diagonal.
    pub fn portals(&self) -> Vec<Portal> {
        self.open_borders().par_iter().map(Portal::of).collect()
    }

    pub(super) fn open_borders(&self) -> Vec<Border> {
        let is_open = |border: &Border| !border.leaves.iter().any(|&leaf| self.is_solid(leaf));
        let mut borders = self.tree.map_borders(|border| Some(border).filter(is_open));
        borders.sort_by_key(|border| border.leaves);
        borders
    }

    /// Finds where `face` meets empty space. A face that bounds nothing is in no node, so every face is
    /// sent down from the root.
    pub(super) fn exposure(&self, face: FaceId) -> Exposure {
        let vertices = self.mesh.corners(face).each_ref().map(Vertex::at);
        let whole = Polygon::triangle(vertices.each_ref(), [false; 3]);
        let mut waiting = Vec::from_iter(whole.map(|whole| (self.tree.root(), whole, [true; 2])));
        let mut found = Exposure::default();
        while let Some((link, fragment, sides)) = waiting.pop() {
            let node = match link {
                NodeRef::Node(node) => &self.tree.nodes[node],
                NodeRef::Leaf(leaf) if self.is_solid(leaf) => continue,
                NodeRef::Leaf(leaf) => {
                    found.leaves.push(leaf);
                    found.is_open = [FRONT, BACK].map(|side| found.is_open[side] || sides[side]);
                    continue;
                }
            };
            let reach = fragment.reach(&node.plane);
            if reach.is_coplanar() {
                let is_opposite = node.plane.normal.dot(&fragment.support.normal) < 0.0;
                for side in [FRONT, BACK].into_iter().filter(|&side| sides[side]) {
                    let child = node.children[side ^ usize::from(is_opposite)];
                    waiting.push((child, fragment.clone(), [side == FRONT, side == BACK]));
                }
            } else {
                let halves = node.children.into_iter().zip(fragment.split_by(&node.plane, reach));
                waiting.extend(halves.filter_map(|(child, half)| Some((child, half?, sides))));
            }
        }
        found
    }
}

/// Clips each border to the inside of `bounds`, and drops those that have no area strictly inside.
pub(super) fn within(borders: Vec<Border>, bounds: &Bounds) -> Vec<Border> {
    let walls = |axis| {
        [(bounds.min[axis], FRONT), (bounds.max[axis], BACK)]
            .map(|(level, inside)| (ExactPlane::across(axis, level), inside))
    };
    let walls: Vec<_> = (0..3).flat_map(walls).collect();
    let cut = |border: Border| {
        let polygon = walls.iter().try_fold(border.polygon, |polygon, (wall, inside)| {
            let reach = Some(polygon.reach(wall)).filter(|reach| !reach.is_coplanar())?;
            polygon.split_by(wall, reach)[*inside].take()
        })?;
        Some(Border { polygon, ..border })
    };
    borders.into_par_iter().filter_map(cut).collect()
}
