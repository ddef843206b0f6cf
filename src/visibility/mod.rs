//! Portals, and the potentially visible set of each leaf.
//!
//! Lines of sight are followed only inside the mesh's box. A line that leaves the box never comes back to a
//! face, and a level with no roof would otherwise see all of itself by way of the sky.

mod beam;
mod flow;
mod graph;
mod leaf_set;
mod portals;
mod survey;

use std::collections::HashSet;
use std::fmt;
use std::sync::OnceLock;

use flow::PortalFlow;
pub(crate) use flow::Sight;
use graph::PortalGraph;
pub(crate) use leaf_set::LeafSet;
pub use portals::Portal;
use rayon::prelude::*;
pub use survey::Survey;

use crate::geom::{Point, predicates};
use crate::mesh::{FaceId, Groups, Mesh};
use crate::options::setters;
use crate::solid::exact::Vertex;
use crate::solid::polygon::{BACK, FRONT};
use crate::solid::tree::Border;
use crate::solid::{Bsp, BspOptions, SolidError};

pub(crate) const DEFAULT_BUDGET: usize = 20_000;
/// Where all leaves see each other, time and memory grow as the square of their number.
const MOST_EMPTY_LEAVES: usize = 50_000;
/// A level's tree is given up at this many leaves, of which most would be empty.
const MOST_LEAVES: usize = 3 * MOST_EMPTY_LEAVES;

/// How visible sets are worked out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VisibilityOptions {
    /// How many times the lines from one leaf may be tried on a portal. A leaf that needs more
    /// gets a [rough](VisibleSets::is_rough) set. The default is 20,000.
    pub budget: usize,
}

setters!(VisibilityOptions { with_budget => budget: usize });

impl Default for VisibilityOptions {
    fn default() -> Self {
        Self { budget: DEFAULT_BUDGET }
    }
}

/// What may be seen from each leaf of a tree: its potentially visible set.
///
/// A face is never left out if some area of it can be seen, rounding included. One that is seen
/// only edge-on, or through a slit of no width, may be. Only the solid hides anything. The sets are
/// the same on any number of threads.
///
/// ```
/// use hullwright::{Bsp, Mesh, Point, VisibilityOptions, VisibleSets};
///
/// let gear = Mesh::built_in("gear").unwrap();
/// let tree = Bsp::new(&gear)?;
/// let sets = VisibleSets::on_demand(&tree, &VisibilityOptions::default());
/// let from_the_bore = sets.faces_seen_from(&Point::new(0.0, 0.0, 0.01));
/// assert!((1..gear.face_count() / 4).contains(&from_the_bore.len()));
/// # Ok::<(), hullwright::SolidError>(())
/// ```
pub struct VisibleSets<'a> {
    pub(crate) tree: &'a Bsp,
    pub(crate) options: VisibilityOptions,
    /// The portals, as far as they are in the mesh's box.
    borders: Vec<Border>,
    graph: OnceLock<PortalGraph>,
    pub(crate) sights: Vec<OnceLock<Sight>>,
    /// For each leaf, the lowest-numbered leaf that a chain of portals joins it to.
    pub(crate) spaces: Vec<u32>,
    /// The faces that each leaf touches.
    pub(crate) faces: Vec<Vec<FaceId>>,
    /// For each face, whether its front meets empty space, and whether its back does.
    pub(crate) is_open: Vec<[bool; 2]>,
}

impl Bsp {
    /// Builds a tree for [`VisibleSets::new`]. The build fails as soon as the tree has 150,000 leaves, so
    /// that no time goes into a tree that is too large for the sets.
    pub fn of_level(mesh: &Mesh, options: &BspOptions) -> Result<Self, SolidError> {
        let limited = options.with_max_cells(options.max_cells.min(MOST_LEAVES));
        match Self::with_options(mesh, &limited) {
            Err(SolidError::TooManyCells { most }) if most < options.max_cells => {
                Err(SolidError::LevelTooLarge { most })
            }
            built => built.map(|mut tree| {
                tree.options = *options;
                tree
            }),
        }
    }
}

impl<'a> VisibleSets<'a> {
    /// Works out every leaf's set, on all cores. The tree may have up to 50,000 empty leaves.
    pub fn new(tree: &'a Bsp, options: &VisibilityOptions) -> Result<Self, SolidError> {
        Self::with_progress(tree, options, &|_, _| ())
    }

    /// Works out every leaf's set, and tells `progress` how many leaves are done and how many there are.
    pub fn with_progress(
        tree: &'a Bsp,
        options: &VisibilityOptions,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Self, SolidError> {
        let empty: Vec<usize> = tree.empty_leaves().collect();
        if tree.mesh.solid().has_holes() {
            return Err(SolidError::SeeThrough);
        } else if empty.len() > MOST_EMPTY_LEAVES {
            return Err(SolidError::TooManyLeaves { leaves: empty.len(), most: MOST_EMPTY_LEAVES });
        }
        let sets = Self::on_demand(tree, options);
        let (graph, batch) = (sets.graph(), 128 * rayon::current_num_threads());
        for (done, leaves) in (0..).step_by(batch).zip(empty.chunks(batch)) {
            progress(done, empty.len());
            leaves.par_iter().for_each_init(
                || PortalFlow::new(graph),
                |flow, &leaf| _ = sets.sights[leaf].set(flow.sight_of(leaf, options.budget)),
            );
        }
        Ok(sets)
    }

    /// Prepares sets that are each worked out when first needed, so the tree may have any size. If the mesh
    /// has holes, every eye keeps every face.
    pub fn on_demand(tree: &'a Bsp, options: &VisibilityOptions) -> Self {
        let (borders, leaves) = (tree.open_borders(), tree.leaf_count());
        let mut groups = Groups::new(leaves);
        for Border { leaves: [front, back], .. } in &borders {
            groups.join(*front as u32, *back as u32);
        }
        let numbers = (0..tree.mesh.face_count() as u32).into_par_iter();
        let exposures: Vec<_> = numbers.map(|face| tree.exposure(FaceId(face))).collect();
        let mut faces = vec![Vec::new(); leaves];
        for (face, exposure) in tree.mesh.faces().zip(&exposures) {
            exposure.leaves.iter().for_each(|&leaf| faces[leaf].push(face));
        }
        Self {
            tree,
            options: *options,
            borders: portals::within(borders, tree.mesh.bounds()),
            graph: OnceLock::new(),
            sights: vec![OnceLock::new(); leaves],
            spaces: (0..leaves as u32).map(|leaf| groups.leader(leaf)).collect(),
            faces,
            is_open: exposures.iter().map(|exposure| exposure.is_open).collect(),
        }
    }

    /// The leaves that `leaf` may see, itself included, in ascending order. Only the parts of leaves
    /// that are inside the mesh's box count. A solid leaf sees none.
    pub fn leaves_seen_from(&self, leaf: usize) -> impl Iterator<Item = usize> {
        self.sight(leaf).into_iter().flat_map(|sight| sight.leaves.iter())
    }

    /// Whether the leaf ran out of [budget](VisibilityOptions::budget). Its set is then larger than
    /// it need be, but still leaves out nothing that can be seen.
    pub fn is_rough(&self, leaf: usize) -> bool {
        self.sight(leaf).is_some_and(|sight| sight.is_rough)
    }

    /// How many leaves are [rough](Self::is_rough).
    pub fn rough_leaf_count(&self) -> usize {
        self.tree.empty_leaves().filter(|&leaf| self.is_rough(leaf)).count()
    }

    /// The faces that may be seen from `eye`, from back to front. Each is listed once, in the place
    /// of its nearest fragment. None is seen from inside the solid.
    ///
    /// From outside the mesh's box, only faces that look away or are sealed off are left out.
    pub fn faces_seen_from(&self, eye: &Point) -> Vec<FaceId> {
        let mut is_listed = vec![false; self.is_open.len()];
        let nearest_first = self.in_order(eye).into_iter().rev().map(|(face, _)| face);
        let mut faces: Vec<FaceId> = nearest_first
            .filter(|face| !std::mem::replace(&mut is_listed[face.index()], true))
            .collect();
        faces.reverse();
        faces
    }

    /// The faces that may be seen from `eye`, cut as by [`Bsp::back_to_front`] so that none hides a later
    /// one. A face that bounds no solid is in no node of the tree, and comes last, whole.
    pub fn fragments_seen_from(&self, eye: &Point) -> Vec<(FaceId, Vec<Point>)> {
        let whole = |face| self.tree.mesh.corners(face).to_vec();
        let fragments = self.in_order(eye).into_iter();
        fragments
            .map(|(face, fragment)| (face, fragment.map_or_else(|| whole(face), Vec::from)))
            .collect()
    }

    /// The leaves whose sets answer for `eye`, or None if it is outside the mesh's box.
    pub(crate) fn leaves_asked_by(&self, eye: &Point) -> Option<Vec<usize>> {
        let bounds = self.tree.mesh.bounds();
        let is_inside = (0..3).all(|k| bounds.min[k] < eye[k] && eye[k] < bounds.max[k]);
        is_inside.then(|| self.tree.leaves_at(eye))
    }

    /// The portals, clipped to the mesh's box.
    pub(crate) fn portals(&self) -> Vec<Portal> {
        self.borders.par_iter().map(Portal::of).collect()
    }

    pub(crate) fn sight(&self, leaf: usize) -> Option<&Sight> {
        let slot = self.sights.get(leaf).filter(|_| !self.tree.is_solid(leaf))?;
        Some(slot.get_or_init(|| PortalFlow::new(self.graph()).sight_of(leaf, self.options.budget)))
    }

    fn graph(&self) -> &PortalGraph {
        let make =
            || PortalGraph::new(&self.borders, self.tree.leaf_count(), self.tree.mesh.bounds());
        self.graph.get_or_init(make)
    }

    fn leaves_around(&self, eye: &Point) -> Vec<usize> {
        if let Some(own) = self.leaves_asked_by(eye) {
            return own.into_iter().flat_map(|leaf| self.leaves_seen_from(leaf)).collect();
        }
        let own: HashSet<u32> =
            self.tree.leaves_at(eye).into_iter().map(|leaf| self.spaces[leaf]).collect();
        self.tree.empty_leaves().filter(|&leaf| own.contains(&self.spaces[leaf])).collect()
    }

    /// The fragments of the faces that `eye` keeps, from back to front. A face that is in no node comes
    /// last, with None.
    fn in_order(&self, eye: &Point) -> Vec<(FaceId, Option<&'a [Point]>)> {
        let (mesh, mut is_kept) = (&self.tree.mesh, vec![false; self.is_open.len()]);
        if mesh.solid().has_holes() {
            // An eye may see anything through the holes, so nothing is culled.
            let bounding = self.tree.back_to_front(eye).into_iter();
            let loose = mesh.faces().filter(|&face| !mesh.solid().is_bounded_by(face));
            let bounding = bounding.map(|(face, corners)| (face, Some(corners)));
            return bounding.chain(loose.map(|face| (face, None))).collect();
        }
        let mut loose = Vec::new();
        let leaves = self.leaves_around(eye);
        if leaves.is_empty() {
            return Vec::new();
        }
        for &face in leaves.into_iter().flat_map(|leaf| &self.faces[leaf]) {
            let [a, b, c] = mesh.corners(face);
            let (height, is_open) = (predicates::side(&a, &b, &c, eye), self.is_open[face.index()]);
            if (height > 0.0 && is_open[FRONT] || height < 0.0 && is_open[BACK])
                && !std::mem::replace(&mut is_kept[face.index()], true)
                && !mesh.solid().is_bounded_by(face)
            {
                loose.push((face, None));
            }
        }
        let eye = Vertex::at(eye);
        let all = self.tree.tree.back_to_front(|plane| plane.side(&eye) > 0).into_iter();
        let kept = all.filter(|(face, _)| is_kept[face.index()]);
        kept.map(|(face, corners)| (*face, Some(&corners[..]))).chain(loose).collect()
    }
}

impl fmt::Debug for VisibleSets<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("VisibleSets");
        fields.field("leaves", &self.sights.len()).field("options", &self.options);
        fields.finish_non_exhaustive()
    }
}
