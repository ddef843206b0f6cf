//! Finding the faces near a place, also where axis-aligned boxes tell nothing apart.
//!
//! Long slanted slivers, the faces of a fan and those of a shallow dish all share their boxes with
//! thousands of others. So a long search also asks about whole clusters of faces. They are
//! measured only then, which spares ordinary meshes the cost.

use std::cell::{Cell, OnceCell};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::OnceLock;

use super::{FaceId, Mesh};
use crate::geom::polygon::{area_vector, sides};
use crate::geom::{Bounds, BoxTree, OrientedBox, Plane, Point, Triangle, Vector, frame, span};

/// A search goes by boxes alone until it has opened this many subtrees.
const QUICK_SEARCH: usize = 48;
/// A subtree with fewer faces than this is no cluster, and its faces are tested singly.
const LEAST_CLUSTER: usize = 8;
/// Reading more points than this for each face of a cluster would cost more than testing its faces,
/// and make the search round a large hull quadratic.
const MOST_POINTS_A_FACE: usize = 4;

#[derive(Debug)]
pub(crate) struct FaceTree {
    mesh: Mesh,
    boxes: BoxTree,
    /// The cluster of each subtree, indexed by the subtree's number.
    clusters: Vec<OnceLock<Box<FaceCluster>>>,
}

impl FaceTree {
    pub fn new(mesh: &Mesh) -> Self {
        let count = 2 * (mesh.face_count() / LEAST_CLUSTER).next_power_of_two();
        Self {
            mesh: mesh.clone(),
            boxes: mesh.face_boxes(),
            clusters: (0..count).map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn boxes(&self) -> &BoxTree {
        &self.boxes
    }

    /// Visits the faces whose boxes are `wanted`. It may pass over any cluster that `is_clear`.
    pub fn search<B>(
        &self,
        wanted: impl Fn(&Bounds) -> bool,
        is_clear: impl Fn(&FaceCluster) -> bool,
        mut visit: impl FnMut(FaceId) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let opened = Cell::new(0);
        let opens = |subtree: usize, items: &[(Bounds, u32)]| {
            opened.set(opened.get() + 1);
            let measure = || {
                Box::new(FaceCluster::of(&self.mesh, items.iter().map(|&(_, face)| FaceId(face))))
            };
            opened.get() <= QUICK_SEARCH
                || items.len() < LEAST_CLUSTER
                || !is_clear(self.clusters[subtree].get_or_init(measure))
        };
        self.boxes.search_subtrees(wanted, opens, |face| visit(FaceId(face)))
    }

    /// Visits the faces within `reach` of a triangle, and some others. It may pass over a fan of
    /// faces round any of the vertices `hubs`.
    pub fn search_near<B>(
        &self,
        corners: &Triangle,
        reach: f64,
        hubs: &[u32],
        visit: impl FnMut(FaceId) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (bounds, prism) = (Bounds::around(*corners).grown(reach), OnceCell::new());
        let is_clear = |cluster: &FaceCluster| {
            let own = || Plane::of(&corners[0], &corners[1], &corners[2]);
            let around = |own: Plane| own.upright_around(corners).chain([own, own.flipped()]);
            let sides = prism.get_or_init(|| Vec::from_iter(own().into_iter().flat_map(around)));
            let mut planes = sides.iter().copied().chain(cluster.planes_around(corners));
            cluster.has_hub_among(hubs) || planes.any(|plane| cluster.lowest(&plane) > reach)
        };
        self.search(|other| other.overlaps(&bounds), is_clear, visit)
    }

    /// The first of the faces whose boxes are `wanted` that passes `test`.
    pub fn find(
        &self,
        wanted: impl Fn(&Bounds) -> bool,
        is_clear: impl Fn(&FaceCluster) -> bool,
        mut test: impl FnMut(FaceId) -> bool,
    ) -> Option<FaceId> {
        self.search(wanted, is_clear, |face| if test(face) { Break(face) } else { Continue(()) })
            .break_value()
    }
}

/// Bounds on some faces and on their planes. They allow for no rounding.
#[derive(Debug)]
pub(crate) struct FaceCluster {
    face_count: usize,
    /// A vertex that all of the faces have, and its position.
    hub: Option<(u32, Point)>,
    /// A box around the vertices other than the hub, which keeps a fan's bounds as narrow as the fan.
    bounds: OrientedBox,
    /// A box around the faces' unit normals, along the axes of `bounds`. A face with no area may have any
    /// normal.
    normals: Bounds,
    /// The greatest height of the centre of `bounds` above any of their planes.
    centre_height: f64,
}

impl FaceCluster {
    fn of(mesh: &Mesh, faces: impl Iterator<Item = FaceId> + Clone) -> Self {
        let corners: Vec<Point> = faces.clone().flat_map(|face| mesh.corners(face)).collect();
        let (triangles, mut along, mut up) =
            (corners.as_chunks::<3>().0, Vector::zeros(), Vector::zeros());
        for triangle in triangles {
            let longer =
                |a: Vector, b: Vector| if a.norm_squared() < b.norm_squared() { b } else { a };
            let longest = sides(triangle).map(|(from, to)| to - from).fold(Vector::zeros(), longer);
            // The two sides of a thin wall must not cancel.
            for (sum, term) in [(&mut along, longest), (&mut up, area_vector(triangle))] {
                *sum += term * 1f64.copysign(term.dot(sum));
            }
        }
        let up = up.try_normalize(0.0).unwrap_or(Vector::z());
        let is_hub =
            |vertex: &u32| faces.clone().all(|face| mesh.vertices_of(face).contains(vertex));
        let hub = faces.clone().take(1).flat_map(|face| mesh.vertices_of(face)).find(is_hub);
        let hub = hub.map(|vertex| (vertex, mesh.positions()[vertex as usize]));
        let others = corners.iter().filter(|&&p| hub.is_none_or(|(_, hub)| hub != p));
        // Faces that are all one point have nothing else.
        let others: Vec<Point> =
            others.chain(&corners[..usize::from(along == Vector::zeros())]).copied().collect();
        let bounds = OrientedBox::along(frame(&up, &along), &others);

        let (mut normals, mut centre_height) = (Bounds::EMPTY, f64::NEG_INFINITY);
        for [a, b, c] in triangles {
            let (normal, height) = match Plane::of(a, b, c) {
                Some(plane) => (
                    Bounds::around([bounds.axes.map(|axis| axis.dot(&plane.normal)).into()]),
                    plane.height(&bounds.centre),
                ),
                None => (Bounds::between([-1.0; 3], [1.0; 3]), f64::INFINITY),
            };
            (normals, centre_height) = (normals.union(&normal), centre_height.max(height));
        }
        Self { face_count: triangles.len(), bounds, hub, normals, centre_height }
    }

    pub fn has_hub_among(&self, vertices: &[u32]) -> bool {
        self.hub.is_some_and(|(hub, _)| vertices.contains(&hub))
    }

    /// A lower bound on the height of the faces above `plane`.
    pub fn lowest(&self, plane: &Plane) -> f64 {
        let OrientedBox { centre, axes, half } = &self.bounds;
        let lowest = plane.height(centre)
            - (0..3).map(|k| half[k] * axes[k].dot(&plane.normal).abs()).sum::<f64>();
        self.hub.map_or(lowest, |(_, hub)| lowest.min(plane.height(&hub)))
    }

    /// A lower bound on the height of the faces above `plane`, once each is moved by `push` along its own
    /// normal.
    pub fn lowest_pushed(&self, plane: &Plane, push: f64) -> f64 {
        self.lowest(plane) - push * self.most_along(&-plane.normal)
    }

    /// The planes that touch the hull of `points` from outside and lie along the cluster's axes.
    /// One of them is likely to separate the two, if any can. There are none for too many points.
    pub fn planes_around(&self, points: &[Point]) -> impl Iterator<Item = Plane> {
        let axes = self.is_worth_reading(points).then_some(self.bounds.axes);
        axes.into_iter().flatten().flat_map(|axis| {
            let (low, high) = span(points.iter().map(|p| axis.dot(&(p - points[0]))));
            [(axis, high), (-axis, -low)]
                .map(|(normal, reach)| Plane { normal, through: points[0] + normal * reach })
        })
    }

    /// An upper bound on the dot product of a face's normal with `direction`.
    fn most_along(&self, direction: &Vector) -> f64 {
        let term = |k: usize| {
            let along = self.bounds.axes[k].dot(direction);
            (along * self.normals.min[k]).max(along * self.normals.max[k])
        };
        (0..3).map(term).sum()
    }

    /// An upper bound on the height of any of `points` above the plane of any face.
    pub fn highest(&self, points: &[Point]) -> f64 {
        if !self.is_worth_reading(points) {
            return f64::INFINITY;
        }
        self.centre_height
            + span(points.iter().map(|p| self.most_along(&(p - self.bounds.centre)))).1
    }

    fn is_worth_reading(&self, points: &[Point]) -> bool {
        points.len() <= MOST_POINTS_A_FACE * self.face_count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_round_a_large_hull_reads_few_points_for_each_face() {
        let sphere = crate::shapes::by_name("sphere", 16).unwrap().into_mesh().unwrap();
        let (points, read) = (sphere.positions(), Cell::new(0));
        let is_clear = |cluster: &FaceCluster| {
            let has_planes = cluster.planes_around(points).next().is_some();
            if has_planes || cluster.highest(points).is_finite() {
                read.set(read.get() + points.len());
            }
            false
        };
        assert_eq!(FaceTree::new(&sphere).find(|_| true, is_clear, |_| false), None);
        assert!((1..=8 * sphere.face_count()).contains(&read.get()), "{read:?}");
    }
}
