//! A hierarchy of convex hulls over a model's pieces, and on down to its triangles.
//!
//! After Ehmann and Lin, "Accurate and Fast Proximity Queries Between Polyhedra Using Convex
//! Surface Decomposition" (2001), with these departures: a node has four children, so that two
//! nodes give sixteen pairs for the SIMD lanes; each hull sits in an oriented box, which is tested
//! first; and the tree continues within a piece. Hulls and boxes only bound. They are `f32`, about
//! the model's centre and in units of its radius.

mod build;
mod moments;
mod points;
mod split;
mod waterfall;

pub use split::SplitRule;

use crate::geom::{OrientedBox, Point, Vector};
use crate::mesh::FaceId;

/// One number for each of a node's four children.
pub(crate) type Quad = [f32; 4];

/// What a lane of a node holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Child(u32);

impl Child {
    const FACE: u32 = 1 << 31;

    #[inline]
    pub fn face(self) -> Option<FaceId> {
        (self.0 >= Self::FACE).then_some(FaceId(self.0 & !Self::FACE))
    }

    #[inline]
    pub fn node(self) -> Option<u32> {
        (self.0 < Self::FACE).then_some(self.0)
    }
}

/// Up to four children, each a node or a face, with a box and a hull for each. Four cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Node {
    pub children: [Child; 4],
    pub centre: [Quad; 3],
    /// The boxes' unit axes, longest first, and their half lengths.
    pub axes: [[Quad; 3]; 3],
    pub half: [Quad; 3],
}

/// Where a node's hulls are, and which lanes it uses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hulls {
    first: u32,
    /// The number of rows of vertices. It is 0 if a hull has too many to be worth scanning.
    rows: u16,
    /// A bit for each lane in use.
    pub lanes: u8,
    pub is_all_faces: bool,
}

/// One lane of one node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot(pub u32);

impl Slot {
    /// Node 0 has the whole model as its only child.
    pub const ROOT: Self = Self(0);

    #[inline]
    pub fn new(node: u32, lane: usize) -> Self {
        Self(4 * node + lane as u32)
    }

    #[inline]
    pub fn node(self) -> u32 {
        self.0 / 4
    }

    #[inline]
    pub fn lane(self) -> usize {
        self.0 as usize % 4
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Hierarchy {
    pub centre: Point,
    /// The distance from the centre to the farthest vertex.
    pub radius: f64,
    nodes: Vec<Node>,
    hulls: Vec<Hulls>,
    /// Rows of one vertex from each of four hulls. A shorter hull repeats its vertices.
    vertices: Vec<[Quad; 3]>,
}

impl Hierarchy {
    #[inline]
    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    #[inline]
    pub fn hulls(&self, node: u32) -> Hulls {
        self.hulls[node as usize]
    }

    #[inline]
    pub fn rows(&self, hulls: Hulls) -> &[[Quad; 3]] {
        &self.vertices[hulls.first as usize..][..hulls.rows as usize]
    }

    #[inline]
    pub fn child(&self, slot: Slot) -> Child {
        self.node(slot.node()).children[slot.lane()]
    }

    pub fn slots_of(&self, node: u32) -> impl Iterator<Item = Slot> + use<> {
        (0..self.hulls(node).lanes.count_ones() as usize).map(move |lane| Slot::new(node, lane))
    }

    pub fn slot_count(&self) -> usize {
        4 * self.nodes.len()
    }

    pub fn faces_below(&self, slot: Slot) -> Vec<FaceId> {
        let (mut faces, mut waiting) = (Vec::new(), vec![slot]);
        while let Some(child) = waiting.pop().map(|slot| self.child(slot)) {
            faces.extend(child.face());
            waiting.extend(child.node().into_iter().flat_map(|node| self.slots_of(node)));
        }
        faces
    }

    /// The box of a slot, in the mesh's coordinates and grown to cover its rounding.
    #[inline]
    pub fn box_of(&self, slot: Slot) -> OrientedBox {
        let node = self.node(slot.node());
        let vector =
            |quads: &[Quad; 3]| Vector::from(quads.map(|quad| f64::from(quad[slot.lane()])));
        let pad = f64::from(crate::geom::tolerance::BOUND_ROUNDING);
        OrientedBox {
            centre: self.centre + vector(&node.centre) * self.radius,
            axes: node.axes.each_ref().map(vector),
            half: vector(&node.half).add_scalar(pad) * self.radius,
        }
    }

    /// The group that each face is in, at each level from the root down to the last above the
    /// faces. The list ends before a level of more than `most` groups.
    pub fn levels(&self, face_count: usize, most: usize) -> Vec<Vec<u64>> {
        let (mut levels, mut slots) = (Vec::new(), vec![Slot::ROOT]);
        while slots.len() <= most && slots.len() < face_count.max(2) && levels.len() < face_count {
            let mut labels = vec![0; face_count];
            for (&slot, label) in slots.iter().zip(0..) {
                self.faces_below(slot).iter().for_each(|face| labels[face.index()] = label);
            }
            levels.push(labels);
            let open = |&slot: &Slot| {
                self.child(slot).node().map_or(vec![slot], |node| self.slots_of(node).collect())
            };
            slots = slots.iter().flat_map(open).collect();
        }
        levels
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.hulls[..])
            + size_of_val(&self.vertices[..])
    }
}
