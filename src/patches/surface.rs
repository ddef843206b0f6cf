//! A mesh as the decomposers see it: classed edges, regions, and what is worth computing once.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{DecomposeError, Decomposition};
use crate::geom::tolerance::{DEFAULT_TOLERANCE, PLANE_ROUNDING, SLIVER_ASPECT};
use crate::geom::{Plane, Triangle, Vector, predicates, tangents, triangle};
use crate::mesh::{EdgeLink, FaceId, FaceTree, Groups, Mesh};
use crate::workers::once_in_parallel;

/// The shape of the surface at an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EdgeKind {
    /// Each face's far vertex is more than the tolerance below the other's plane.
    Convex,
    /// The edge is neither convex nor reflex.
    Flat,
    /// Each face's far vertex is more than the tolerance above the other's plane.
    Reflex,
    /// The edge has one face.
    Boundary,
    /// The edge has three faces or more.
    NonManifold,
    /// The edge's two faces cannot be wound alike, as on a Möbius strip.
    Miswound,
}

impl EdgeKind {
    /// Whether a patch may grow across it.
    pub fn is_passable(self) -> bool {
        matches!(self, Self::Convex | Self::Flat)
    }
}

/// What the rules need to know of one face.
#[derive(Clone, Copy, Debug)]
pub(super) struct FaceShape {
    /// The face's plane. A face with no area gets some plane that holds it.
    pub plane: Plane,
    pub area: f64,
    /// The face's least width.
    pub width: f64,
    pub is_sliver: bool,
}

/// A set of faces that no patch can leave.
#[derive(Debug)]
pub(super) struct Region {
    /// The region's range in the list of faces that is sorted by region.
    places: Range<usize>,
    /// Whether the whole region is one valid patch.
    pub is_convex: OnceLock<bool>,
    /// The least number of pieces that the region is proven to need.
    pub tight_bound: OnceLock<usize>,
}

/// A mesh prepared for decomposition at one tolerance. Make it once and reuse it across trials.
#[derive(Debug)]
pub struct Surface {
    mesh: Mesh,
    tolerance: f64,
    /// The tolerance as a length, plus the rounding allowed.
    pub(super) slack: f64,
    pub(super) rounding: f64,
    shapes: Vec<FaceShape>,
    edges: Vec<[EdgeKind; 3]>,
    by_region: Vec<FaceId>,
    places: Vec<u32>,
    pub(super) regions: Vec<Region>,
    tree: OnceLock<FaceTree>,
    pub(super) flood: OnceLock<Decomposition>,
}

impl Surface {
    /// Classes the edges of `mesh`. `tolerance` is a share of its diagonal; 0 means exact.
    pub fn new(mesh: &Mesh, tolerance: f64) -> Result<Self, DecomposeError> {
        DecomposeError::check_tolerance(tolerance)?;
        let limit = tolerance * mesh.diagonal();
        let faces = || (0..mesh.face_count() as u32).into_par_iter().map(FaceId);
        let shapes: Vec<_> = faces().map(|face| shape_of(&mesh.corners(face), limit)).collect();
        let class =
            |face| mesh.links(face).map(|link| class_edge(mesh, &shapes, face, link, limit));
        let edges = faces().map(class).collect();
        let rounding = PLANE_ROUNDING * mesh.diagonal();
        let mut surface = Self {
            mesh: mesh.clone(),
            tolerance,
            slack: limit + rounding,
            rounding,
            shapes,
            edges,
            by_region: Vec::new(),
            places: vec![0; mesh.face_count()],
            regions: Vec::new(),
            tree: OnceLock::new(),
            flood: OnceLock::new(),
        };
        surface.find_regions();
        Ok(surface)
    }

    pub(crate) fn with_default_tolerance(mesh: &Mesh) -> Self {
        Self::new(mesh, DEFAULT_TOLERANCE).expect("the default tolerance is valid")
    }

    /// The mesh that the surface was made from.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The tolerance, as a share of the mesh's diagonal.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// The kind of the edge from each corner of `face` to the next.
    pub fn edge_kinds(&self, face: FaceId) -> [EdgeKind; 3] {
        self.edges[face.index()]
    }

    /// The faces that a patch may grow into from `face`, in the order of its edges.
    pub fn neighbours(&self, face: FaceId) -> impl DoubleEndedIterator<Item = FaceId> + use<> {
        let edges = self.mesh.links(face).into_iter().zip(self.edge_kinds(face));
        edges.filter(|(_, kind)| kind.is_passable()).filter_map(|(link, _)| link.face())
    }

    /// The number of regions: the sets of faces that the surface falls into when every edge that stops
    /// growth is cut. No decomposition has fewer pieces.
    pub fn region_count(&self) -> usize {
        self.regions.len()
    }

    /// The number of reflex edges.
    pub fn reflex_edge_count(&self) -> usize {
        self.mesh().faces().map(|face| self.reflex_neighbours(face).count()).sum::<usize>() / 2
    }

    pub(super) fn reflex_neighbours(&self, face: FaceId) -> impl Iterator<Item = FaceId> + use<> {
        let edges = self.mesh.links(face).into_iter().zip(self.edge_kinds(face));
        edges.filter(|(_, kind)| *kind == EdgeKind::Reflex).filter_map(|(link, _)| link.face())
    }

    #[inline]
    pub(super) fn shape(&self, face: FaceId) -> &FaceShape {
        &self.shapes[face.index()]
    }

    /// The region's faces, ascending.
    pub(super) fn faces_in(&self, region: &Region) -> &[FaceId] {
        &self.by_region[region.places.clone()]
    }

    /// The index of `face` in [`faces_in`](Self::faces_in). It is past the end if the face is in another
    /// region.
    #[inline]
    pub(super) fn place_in(&self, region: &Region, face: FaceId) -> usize {
        (self.places[face.index()] as usize).wrapping_sub(region.places.start)
    }

    /// The rounding error of a cluster's bounds. It is more than a face's, because they are not measured
    /// from a vertex.
    pub(super) fn cluster_rounding(&self) -> f64 {
        self.rounding + PLANE_ROUNDING * self.mesh.bounds().largest_coordinate()
    }

    pub(super) fn tree(&self) -> &FaceTree {
        once_in_parallel(&self.tree, || FaceTree::new(&self.mesh))
    }

    fn find_regions(&mut self) {
        let mut groups = Groups::new(self.mesh.face_count());
        for face in self.mesh.faces() {
            self.neighbours(face).for_each(|other| groups.join(face.0, other.0));
        }
        for faces in groups.gather(0..self.mesh.face_count() as u32) {
            let start = self.by_region.len();
            for face in faces {
                self.places[face as usize] = self.by_region.len() as u32;
                self.by_region.push(FaceId(face));
            }
            self.regions.push(Region {
                places: start..self.by_region.len(),
                is_convex: OnceLock::new(),
                tight_bound: OnceLock::new(),
            });
        }
    }
}

fn shape_of(corners: &Triangle, limit: f64) -> FaceShape {
    let [a, b, c] = corners;
    let twice_area = predicates::normal(a, b, c);
    let normal = twice_area.try_normalize(0.0).unwrap_or_else(|| {
        let along = (b - a).try_normalize(0.0).or((c - a).try_normalize(0.0));
        tangents(&along.unwrap_or(Vector::x()))[0]
    });
    let length = triangle::longest_edge(corners);
    let width = twice_area.norm() / length.max(f64::MIN_POSITIVE);
    FaceShape {
        plane: Plane { normal, through: *a },
        area: twice_area.norm() / 2.0,
        width,
        is_sliver: width <= limit.min(SLIVER_ASPECT * length),
    }
}

fn class_edge(
    mesh: &Mesh,
    shapes: &[FaceShape],
    face: FaceId,
    link: EdgeLink,
    limit: f64,
) -> EdgeKind {
    let Some(other) = link.face() else {
        return match link {
            EdgeLink::BOUNDARY => EdgeKind::Boundary,
            EdgeLink::NON_MANIFOLD => EdgeKind::NonManifold,
            _ => EdgeKind::Miswound,
        };
    };
    let rise = |base: FaceId, over: FaceId| {
        let own = mesh.vertices_of(base);
        let Some(far) = mesh.vertices_of(over).into_iter().find(|v| !own.contains(v)) else {
            return 0.0;
        };
        let ([a, b, c], far) = (mesh.corners(base), &mesh.positions()[far as usize]);
        match &shapes[base.index()] {
            _ if limit == 0.0 => predicates::side(&a, &b, &c, far),
            shape if shape.area > 0.0 => shape.plane.height(far),
            _ => 0.0,
        }
    };
    match [rise(face, other), rise(other, face)] {
        [a, b] if a > limit && b > limit => EdgeKind::Reflex,
        [a, b] if a < -limit && b < -limit => EdgeKind::Convex,
        _ => EdgeKind::Flat,
    }
}
