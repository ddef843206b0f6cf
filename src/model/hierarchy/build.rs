//! Building the hierarchy: sets are cut from the top down, and wrapped from the bottom up.

use std::borrow::Cow;

use rayon::prelude::*;

use super::moments::Moments;
use super::split::SplitItem;
use super::waterfall::cut_between_regions;
use super::{Child, Hierarchy, Hulls, Node, Slot, SplitRule};
use crate::geom::hull::{ConvexHull, Polytope};
use crate::geom::polygon::area_vector;
use crate::geom::{OrientedBox, Point, Vector, frame};
use crate::mesh::{FaceId, Mesh};
use crate::patches::Decomposition;
use crate::segment::PartitionTree;
use crate::workers::checkpoint;

/// A hull with more vertices costs more to scan than it saves, and only its box is kept.
const MAX_HULL_VERTICES: usize = 160;
/// Larger sets are not reduced to their hulls, which would rarely bring them under that limit and
/// would make the build of a smooth model O(n log² n).
const MOST_REDUCED: usize = 8 * MAX_HULL_VERTICES;
/// A set of fewer points is not reduced to its hull, as most of them are on it anyway.
const LEAST_REDUCED: usize = 24;
/// The faces of a flat piece look, on average, along its normal to within this cosine.
const FLAT_COSINE: f64 = 0.9999;
/// Smaller sets are not worth a task of their own.
const PARALLEL_FACES: u32 = 256;

/// A subtree before it is laid out in memory.
struct Subtree {
    bounds: OrientedBox,
    /// Vertices that have the same convex hull as the subtree.
    hull: Vec<u32>,
    /// The sum of the subtree's face normals, weighted by area.
    facing: Vector,
    content: Content,
}

enum Content {
    Face(FaceId),
    Children(Vec<Subtree>),
}

struct Builder<'a> {
    mesh: &'a Mesh,
    pieces: &'a Decomposition,
    rule: SplitRule,
    /// The mesh's natural regions, which only the waterfall rule needs.
    regions: Option<PartitionTree>,
    /// Whether each piece must have a slot of its own.
    keeps_pieces: bool,
    /// Moments are taken about the middle of the mesh, in units of its size.
    origin: Point,
    unit: f64,
}

impl Hierarchy {
    /// Builds the hierarchy, and also returns vertices that have the same convex hull as the mesh.
    /// Without `pieces`, each face is a patch by itself. With `keeps_pieces`, each patch gets a
    /// slot of its own.
    pub fn build(
        mesh: &Mesh,
        pieces: Option<&Decomposition>,
        rule: SplitRule,
        keeps_pieces: bool,
    ) -> (Self, Vec<u32>) {
        let singly = || Decomposition::from_dense_labels((0..mesh.face_count()).collect());
        let pieces = &*pieces.map_or_else(|| Cow::Owned(singly()), Cow::Borrowed);
        let (origin, unit) =
            (mesh.bounds().centre(), mesh.diagonal().max(f64::MIN_POSITIVE).recip());
        let regions = (rule == SplitRule::Waterfall).then(|| PartitionTree::of_mesh(mesh));
        let builder = Builder { mesh, pieces, rule, regions, keeps_pieces, origin, unit };
        let mut items: Vec<SplitItem> = (0..pieces.piece_count())
            .into_par_iter()
            .flat_map_iter(|piece| builder.items_of(piece))
            .collect();
        let root = builder.subtree(&mut items, &mut Polytope::default());
        let outermost = root.hull.clone();
        (Self::of_root(mesh.positions(), root), outermost)
    }

    /// A hierarchy of one leaf, which stands for face 0 and is bounded by the hull of `points`.
    pub fn around(points: &[Point]) -> Self {
        let root = Subtree {
            bounds: OrientedBox::along([Vector::x(), Vector::y(), Vector::z()], points),
            hull: (0..points.len() as u32).collect(),
            facing: Vector::zeros(),
            content: Content::Face(FaceId(0)),
        };
        Self::of_root(points, root)
    }

    fn of_root(positions: &[Point], root: Subtree) -> Self {
        let centre = root.bounds.centre;
        let radius = positions.iter().map(|p| (p - centre).norm()).fold(0.0, f64::max);
        let mut hierarchy =
            Self { centre, radius, nodes: Vec::new(), hulls: Vec::new(), vertices: Vec::new() };
        let top = hierarchy.store(positions, std::slice::from_ref(&root));
        hierarchy.lay_out(positions, top, vec![root]);
        hierarchy.nodes.shrink_to_fit();
        hierarchy.hulls.shrink_to_fit();
        hierarchy.vertices.shrink_to_fit();
        hierarchy
    }

    /// Stores all that is below `node`. Siblings lie together, as a search often opens several.
    fn lay_out(&mut self, positions: &[Point], node: u32, children: Vec<Subtree>) {
        for (lane, child) in children.iter().enumerate() {
            self.nodes[node as usize].children[lane] = match &child.content {
                Content::Face(face) => Child(Child::FACE | face.0),
                Content::Children(grandchildren) => Child(self.store(positions, grandchildren)),
            };
        }
        for (lane, child) in children.into_iter().enumerate() {
            if let Content::Children(grandchildren) = child.content {
                self.lay_out(positions, self.child(Slot::new(node, lane)).0, grandchildren);
            }
        }
    }

    /// Stores a node with the bounds of `children`, and returns its number.
    fn store(&mut self, positions: &[Point], children: &[Subtree]) -> u32 {
        let unit = 1.0 / self.radius.max(f64::MIN_POSITIVE);
        let centre = self.centre;
        // Unused lanes repeat the last child, so that they hold no stray numbers.
        let lanes: [&Subtree; 4] =
            std::array::from_fn(|lane| &children[lane.min(children.len() - 1)]);
        let quads = |of: &dyn Fn(&Subtree) -> Vector| {
            let vectors = lanes.map(of);
            [0, 1, 2].map(|k| vectors.map(|vector| vector[k] as f32))
        };
        let is_complete =
            children.iter().all(|child| (1..=MAX_HULL_VERTICES).contains(&child.hull.len()));
        let rows = children
            .iter()
            .map(|child| child.hull.len())
            .max()
            .filter(|_| is_complete)
            .unwrap_or(0);
        self.hulls.push(Hulls {
            first: self.vertices.len() as u32,
            rows: rows as u16,
            lanes: (1 << children.len()) - 1,
            is_all_faces: rows == 3
                && children.iter().all(|child| matches!(child.content, Content::Face(_))),
        });
        let vertex =
            |child: &Subtree, row: usize| positions[child.hull[row % child.hull.len()] as usize];
        self.vertices
            .extend((0..rows).map(|row| quads(&|child| (vertex(child, row) - centre) * unit)));
        let number = self.nodes.len();
        self.nodes.push(Node {
            children: [Child(Child::FACE); 4],
            centre: quads(&|child| (child.bounds.centre - centre) * unit),
            axes: [0, 1, 2].map(|k| quads(&|child| child.bounds.axes[k])),
            half: quads(&|child| child.bounds.half * unit),
        });
        number as u32
    }
}

/// Items that will be one child of a node.
enum Subset<'a> {
    Borrowed(&'a mut [SplitItem]),
    /// The faces of a patch that was opened.
    Owned(Vec<SplitItem>),
}

impl Subset<'_> {
    fn items(&mut self) -> &mut [SplitItem] {
        match self {
            Self::Borrowed(items) => items,
            Self::Owned(items) => items,
        }
    }
}

fn face_count(items: &[SplitItem]) -> u32 {
    items.iter().map(SplitItem::faces).sum()
}

impl Builder<'_> {
    fn face_item(&self, face: FaceId) -> SplitItem {
        SplitItem::new(Moments::of(&self.mesh.corners(face), &self.origin, self.unit), face.0)
    }

    /// A large flat patch bounds no better than its faces do, and its ragged outline overlaps its
    /// neighbours, so the compact rule takes its faces singly.
    fn items_of(&self, piece: usize) -> impl Iterator<Item = SplitItem> {
        let faces = self.pieces.patch(piece);
        let is_loose = !self.keeps_pieces
            && self.rule == SplitRule::Compact
            && faces.len() > 4
            && self.is_flat(faces);
        let loose = faces.iter().filter(move |_| is_loose).map(|&face| self.face_item(face));
        loose.chain((!is_loose).then(|| self.piece_item(piece)))
    }

    fn is_flat(&self, faces: &[FaceId]) -> bool {
        let normals = faces.iter().map(|&face| area_vector(&self.mesh.corners(face)));
        normals.clone().sum::<Vector>().norm()
            > FLAT_COSINE * normals.map(|n| n.norm()).sum::<f64>()
    }

    fn piece_item(&self, piece: usize) -> SplitItem {
        match self.pieces.patch(piece) {
            [face] => self.face_item(*face),
            faces => SplitItem::new(
                faces.iter().map(|&face| self.face_item(face).moments).sum(),
                piece as u32,
            ),
        }
    }

    fn piece_of(&self, item: &SplitItem) -> usize {
        if item.faces() > 1 { item.id as usize } else { self.pieces.piece_of(FaceId(item.id)) }
    }

    fn faces_of<'a>(&'a self, item: &'a SplitItem) -> impl Iterator<Item = FaceId> + 'a {
        let many = if item.faces() > 1 { self.pieces.patch(item.id as usize) } else { &[] };
        many.iter().copied().chain((item.faces() == 1).then_some(FaceId(item.id)))
    }

    fn subtree(&self, items: &mut [SplitItem], scratch: &mut Polytope) -> Subtree {
        checkpoint();
        let children = match face_count(items) {
            0..=4
                if self.keeps_pieces && (2..face_count(items) as usize).contains(&items.len()) =>
            {
                items.chunks_mut(1).map(|piece| self.subtree(piece, scratch)).collect()
            }
            0..=4 => items
                .iter()
                .flat_map(|item| self.faces_of(item))
                .map(|face| self.face_subtree(face))
                .collect(),
            5..PARALLEL_FACES => self
                .quarter(items)
                .iter_mut()
                .map(|subset| self.subtree(subset.items(), scratch))
                .collect(),
            _ => self
                .quarter(items)
                .par_iter_mut()
                .map(|subset| self.subtree(subset.items(), &mut Polytope::default()))
                .collect(),
        };
        self.wrap(children, scratch)
    }

    /// Cuts the largest subset in two until there are four. Patches are separated from each other
    /// before any is opened.
    fn quarter<'a>(&self, items: &'a mut [SplitItem]) -> Vec<Subset<'a>> {
        let may_open_piece = !self.keeps_pieces
            || items.iter().all(|item| self.piece_of(item) == self.piece_of(&items[0]));
        let mut subsets = vec![(face_count(items), Subset::Borrowed(items))];
        while subsets.len() < 4 {
            // Four faces fill a node of their own.
            let open = subsets.iter_mut().enumerate().filter_map(|(at, (faces, subset))| {
                (*faces > 4 && (may_open_piece || subset.items().len() > 1)).then_some((*faces, at))
            });
            let Some((_, largest)) = open.max() else { break };
            let mut subset = subsets.swap_remove(largest).1;
            if let [piece] = subset.items() {
                subset =
                    Subset::Owned(self.faces_of(piece).map(|face| self.face_item(face)).collect());
            }
            let first_side = self.cut(subset.items());
            let halves = match subset {
                Subset::Borrowed(items) => {
                    <[_; 2]>::from(items.split_at_mut(first_side)).map(Subset::Borrowed)
                }
                Subset::Owned(mut items) => [items.split_off(first_side), items].map(Subset::Owned),
            };
            subsets.extend(halves.map(|mut half| (face_count(half.items()), half)));
        }
        subsets.into_iter().map(|(_, subset)| subset).collect()
    }

    fn cut(&self, items: &mut [SplitItem]) -> usize {
        let face = |item: &SplitItem| self.faces_of(item).next().expect("an item has a face");
        let natural =
            self.regions.as_ref().and_then(|regions| cut_between_regions(regions, items, face));
        natural.unwrap_or_else(|| self.rule.cut(items))
    }

    fn face_subtree(&self, face: FaceId) -> Subtree {
        let corners @ [a, b, c] = self.mesh.corners(face);
        Subtree {
            bounds: OrientedBox::around_triangle(&corners),
            hull: self.mesh.vertices_of(face).to_vec(),
            facing: (b - a).cross(&(c - a)),
            content: Content::Face(face),
        }
    }

    fn wrap(&self, children: Vec<Subtree>, scratch: &mut Polytope) -> Subtree {
        let mut hull: Vec<u32> = children.iter().flat_map(|child| &child.hull).copied().collect();
        hull.sort_unstable();
        hull.dedup();
        if (LEAST_REDUCED..=MOST_REDUCED).contains(&hull.len()) {
            hull = ConvexHull::of(self.mesh.positions(), &hull, scratch).vertices().to_vec();
        }
        let points: Vec<Point> =
            hull.iter().map(|&vertex| self.mesh.positions()[vertex as usize]).collect();
        let facing: Vector = children.iter().map(|child| child.facing).sum();
        let farthest_from = |from: Point| {
            let by_distance = |a: &&Point, b: &&Point| {
                (*a - from).norm_squared().total_cmp(&(*b - from).norm_squared())
            };
            *points.iter().max_by(by_distance).unwrap_or(&from)
        };
        let end = farthest_from(points[0]);
        let length = farthest_from(end) - end;
        let lying_flat = facing.try_normalize(0.0).map(|up| frame(&up, &length));
        let lengthwise = length.try_normalize(0.0).map(|along| frame(&along, &facing));
        let inherited = children.iter().map(|child| child.bounds.axes);
        let bounds = OrientedBox::around(&points, inherited.chain(lying_flat).chain(lengthwise));
        Subtree { bounds, hull, facing, content: Content::Children(children) }
    }
}
