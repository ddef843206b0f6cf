//! The hulls at which a search of the hierarchy may stop.

use super::{Hierarchy, Hull, Slot};
use crate::geom::{Point, Vector, predicates};
use crate::mesh::{EdgeLink, FaceId, Mesh};
use crate::patches::Decomposition;

/// Where a slot of the hierarchy lies with respect to the leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LeafLevel {
    Above,
    /// The slot is a leaf, and has the hull of this number.
    Leaf(u32),
    Within,
}

/// A model's leaf hulls. There are either none, or one for each patch of a decomposition.
#[derive(Clone, Debug, Default)]
pub(crate) struct LeafHulls {
    /// The level of each slot. Slots past the end are within a leaf.
    levels: Vec<LeafLevel>,
    hulls: Vec<Hull>,
    /// Each solid's own dual graph. It is empty unless solids share edges, at which the mesh's
    /// graph stops.
    links: Vec<[EdgeLink; 3]>,
}

impl LeafHulls {
    /// `tree` must have a slot for each of `pieces`, and `hulls` must be in their order.
    pub fn new(pieces: &Decomposition, hulls: Vec<Hull>, tree: &Hierarchy) -> Self {
        let mut leaves = Self { levels: vec![LeafLevel::Leaf(0)], hulls, links: Vec::new() };
        if leaves.hulls.len() > 1 {
            leaves.levels.resize(tree.slot_count(), LeafLevel::Within);
            leaves.mark(Slot::ROOT, pieces, tree);
        }
        leaves
    }

    /// Links the faces within each of the closed `shells`, which must be the leaves.
    pub fn linked_within(self, mesh: &Mesh, shells: &[Vec<FaceId>]) -> Self {
        let is_linked = mesh.faces().flat_map(|face| mesh.links(face)).all(|l| l.face().is_some());
        Self { links: if is_linked { Vec::new() } else { mesh.links_within(shells) }, ..self }
    }

    /// Marks each slot whose faces are of one patch as a leaf, until its parent turns out to be of
    /// that patch too.
    fn mark(&mut self, slot: Slot, pieces: &Decomposition, tree: &Hierarchy) -> LeafLevel {
        let child = tree.child(slot);
        let below = || child.node().into_iter().flat_map(|node| tree.slots_of(node));
        let own = child.face().map(|face| LeafLevel::Leaf(pieces.piece_of(face) as u32));
        let levels = below().map(|slot| self.mark(slot, pieces, tree)).chain(own);
        let level = levels.reduce(|a, b| if a == b { a } else { LeafLevel::Above });
        let level = level.unwrap_or(LeafLevel::Above);
        if level != LeafLevel::Above {
            below().for_each(|slot| self.levels[slot.0 as usize] = LeafLevel::Within);
        }
        self.levels[slot.0 as usize] = level;
        level
    }

    #[inline]
    pub fn level(&self, slot: Slot) -> LeafLevel {
        self.levels.get(slot.0 as usize).copied().unwrap_or(LeafLevel::Within)
    }

    #[inline]
    pub fn hulls(&self) -> &[Hull] {
        &self.hulls
    }

    /// What lies over each edge of `face`, in its own solid.
    #[inline]
    pub fn links(&self, mesh: &Mesh, face: FaceId) -> [EdgeLink; 3] {
        self.links.get(face.index()).copied().unwrap_or_else(|| mesh.links(face))
    }

    /// The face of a convex solid that the ray from its `middle` through `p` meets, by a walk from
    /// `start`.
    #[inline]
    pub fn face_toward(
        &self,
        mesh: &Mesh,
        middle: &Point,
        p: &Point,
        start: FaceId,
    ) -> Option<FaceId> {
        let (ray, mut face) = (p - middle, start);
        // Rounding can fold slivers over, and the walk may then go round them for ever.
        for _ in 0..32 + 4 * (mesh.face_count() / self.hulls.len()).isqrt() {
            let [a, b, c] = mesh.corners(face).map(|corner| corner - middle);
            let inside = [a.cross(&b).dot(&ray), b.cross(&c).dot(&ray), c.cross(&a).dot(&ray)];
            let edge = Vector::from(inside).imin();
            if inside[edge] >= 0.0 {
                return Some(face);
            }
            face = self.links(mesh, face)[edge].face()?;
        }
        None
    }

    /// Whether `p` is in a leaf below `slot`. The result is None if `p` is too near a surface to
    /// tell, or the leaves are not solids.
    pub fn hold(&self, mesh: &Mesh, tree: &Hierarchy, slot: Slot, p: &Point) -> Option<bool> {
        self.hulls.first()?.inner?;
        if tree.box_of(slot).distance_to(p) > 0.0 {
            return Some(false);
        }
        if let LeafLevel::Leaf(number) = self.level(slot) {
            return self.solid_holds(mesh, &self.hulls[number as usize], p);
        }
        let mut verdict = Some(false);
        for below in tree.slots_of(tree.child(slot).node()?) {
            match self.hold(mesh, tree, below, p) {
                Some(true) => return Some(true),
                found => verdict = verdict.and(found),
            }
        }
        verdict
    }

    fn solid_holds(&self, mesh: &Mesh, hull: &Hull, p: &Point) -> Option<bool> {
        let inner = hull.inner?;
        let ray = p - inner.middle;
        let start = hull.corners[hull.table.farthest(&ray) as usize].face;
        let [a, b, c] = mesh.corners(self.face_toward(mesh, &inner.middle, p, start)?);
        let normal = predicates::normal(&a, &b, &c);
        // This is how far out `p` is, as a share of the way to the surface.
        let share = normal.dot(&ray) / normal.dot(&(a - inner.middle));
        let is_inside = (0.0..inner.fullness).contains(&share);
        (is_inside || share * inner.fullness > 1.0).then_some(is_inside)
    }

    pub fn heap_bytes(&self) -> usize {
        self.hulls.iter().map(|hull| size_of::<Hull>() + hull.heap_bytes()).sum::<usize>()
            + size_of_val(&self.levels[..])
            + size_of_val(&self.links[..])
    }
}
