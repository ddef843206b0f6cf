//! From faces to a tree, and from the tree to solid and empty leaves.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::convex::{Stretch, StretchFinder, has_reflex_edge};
use super::exact::{ExactPlane, Vertex, homogeneous};
use super::polygon::{BACK, FRONT, Polygon};
use super::polytope::{ExactPolytope, Halves};
use super::tree::{Fragment, NodeRef, Step, Tree, Visit};
use super::{BspOptions, SolidError, Splitter};
use crate::geom::tolerance::DEFAULT_TOLERANCE;
use crate::geom::{self, Bounds, BoxTree, Triangle, Vector, Windings, predicates};
use crate::mesh::{EdgeLink, FaceId, Mesh};
use crate::random::Random;

/// Fewer faces than this are cheap to cut one by one, even if they are convex.
const LONG_STRETCH: usize = 256;
/// A hull costs more than a cut, so it is tried only this often until half of the faces are gone.
const HULL_TRIES: usize = 6;

/// What is left of a face in one region.
#[derive(Clone)]
pub(super) struct FaceFragment {
    pub face: FaceId,
    pub polygon: Polygon,
}

struct Subspace {
    fragments: Vec<FaceFragment>,
    /// Whether the subspace is behind the last plane.
    is_behind: bool,
    seed: u64,
    /// The planes from the root down, each with the side that the subspace is on. They are kept only while
    /// it may be a long convex stretch.
    path: Vec<(Arc<ExactPlane>, usize)>,
    /// How many hulls have failed since the subspace had `tried_at` fragments.
    failures: usize,
    tried_at: usize,
}

/// Builds a tree in which a leaf is solid if it is behind the last face that bounds it. With a `finder`, a
/// long convex stretch ends in one leaf, and is returned with that leaf's number.
fn partition(
    fragments: Vec<FaceFragment>,
    bounds: Bounds,
    options: &BspOptions,
    finder: Option<&StretchFinder>,
) -> Option<(Tree, Vec<(usize, Stretch)>)> {
    let stretches = Mutex::new(Vec::new());
    let step = |Subspace { fragments, is_behind, seed, path, mut failures, mut tried_at }| {
        if fragments.is_empty() {
            return Step::Leaf { is_solid: is_behind };
        }
        let (mut splitter, mut deepest) = (options.splitter, None);
        let finder = finder.filter(|_| fragments.len() > LONG_STRETCH);
        if let Some(finder) = finder.filter(|_| !has_reflex_edge(&fragments)) {
            if 2 * fragments.len() <= tried_at {
                (failures, tried_at) = (0, fragments.len());
            }
            if failures < HULL_TRIES {
                match finder.within(&region_at(&path, &bounds), &fragments) {
                    Ok(stretch) => {
                        stretches.lock().expect("no holder panics").push((path, stretch));
                        return Step::Leaf { is_solid: true };
                    }
                    Err(plane) => (deepest, failures) = (plane, failures + 1),
                }
            }
            // With no reflex edge to resolve, this splitter would take one face off at a time.
            if splitter == Splitter::ReflexFirst {
                splitter = Splitter::default();
            }
        }
        let (mut random, mut coplanar) = (Random::new(seed), Vec::new());
        let plane = deepest.unwrap_or_else(|| splitter.choose(&fragments, &mut random));
        let mut halves = [FRONT, BACK].map(|side| Subspace {
            fragments: Vec::new(),
            is_behind: side == BACK,
            seed: random.bits(),
            path: finder.map_or(Vec::new(), |_| [&path[..], &[(plane.clone(), side)]].concat()),
            failures,
            tried_at,
        });
        for FaceFragment { face, polygon } in fragments {
            let reach = polygon.reach(&plane);
            if reach.is_coplanar() {
                coplanar.push((face, polygon.points().collect()));
                continue;
            }
            for (half, fragment) in halves.iter_mut().zip(polygon.split_by(&plane, reach)) {
                half.fragments.extend(fragment.map(|polygon| FaceFragment { face, polygon }));
            }
        }
        Step::Split(plane, coplanar, halves)
    };
    let (seed, path) = (options.seed, Vec::new());
    let root =
        Subspace { fragments, is_behind: false, seed, path, failures: 0, tried_at: usize::MAX };
    let tree = Tree::grow(root, bounds, options.max_cells, step)?;
    let stretches = stretches.into_inner().expect("no holder panics").into_iter();
    let stretches = stretches.map(|(path, stretch)| (leaf_at(&path, &tree), stretch)).collect();
    Some((tree, stretches))
}

fn region_at(path: &[(Arc<ExactPlane>, usize)], bounds: &Bounds) -> ExactPolytope {
    path.iter().fold(ExactPolytope::around(bounds), |region, (plane, side)| {
        match region.split(plane) {
            Halves::Whole(_, region) => region,
            Halves::Both([front, back], _) => {
                if *side == FRONT {
                    front
                } else {
                    back
                }
            }
        }
    })
}

fn leaf_at(path: &[(Arc<ExactPlane>, usize)], tree: &Tree) -> usize {
    let (mut link, mut depth) = (tree.root(), 0);
    loop {
        match link {
            NodeRef::Leaf(leaf) => return leaf,
            NodeRef::Node(node) => link = tree.nodes[node].children[path[depth].1],
        }
        depth += 1;
    }
}

pub(super) fn solid_tree(mesh: &Mesh, options: &BspOptions) -> Result<Tree, SolidError> {
    let (mut tree, _) =
        partition(face_fragments(&mesh.without_holes())?, *mesh.bounds(), options, None)
            .ok_or(SolidError::TooManyCells { most: options.max_cells })?;
    // What spans a hole bounds the solid, but is no face to draw.
    for node in &mut tree.nodes {
        node.fragments.retain(|(face, _)| face.index() < mesh.face_count());
    }
    let faces = mesh.face_boxes();
    label_leaves(&mut tree, |p| mesh.encloses(p, &faces, &mut Windings::default()));
    Ok(tree)
}

/// A tree for cells, and the convex stretches that it leaves uncut, by leaf. Such a leaf is marked
/// solid, though only its stretch is. A convex shell that stands alone gets a leaf outside the tree.
pub(super) fn cell_tree(
    finder: &StretchFinder,
    options: &BspOptions,
) -> Result<(Tree, Vec<Option<Stretch>>), SolidError> {
    let (mesh, mut fragments) = (finder.mesh, face_fragments(finder.mesh)?);
    let lone = finder.take_lone_shells(&mut fragments);
    let (mut tree, found) = partition(fragments, *mesh.bounds(), options, Some(finder))
        .filter(|(tree, _)| tree.nodes.len() + lone.len() < options.max_cells)
        .ok_or(SolidError::TooManyCells { most: options.max_cells })?;
    let taken = BoxTree::new(lone.iter().map(|stretch| stretch.cell.bounds()));
    label_leaves(&mut tree, |p| {
        taken.find(|bounds| bounds.holds(p), |_| true).is_none()
            && mesh.encloses(p, finder.faces, &mut Windings::default())
    });
    let mut stretches: Vec<_> = tree.is_solid.iter().map(|_| None).collect();
    for (leaf, stretch) in found {
        (tree.is_solid[leaf], stretches[leaf]) = (true, Some(stretch));
    }
    stretches.extend(lone.into_iter().map(Some));
    Ok((tree, stretches))
}

fn face_fragments(mesh: &Mesh) -> Result<Vec<FaceFragment>, SolidError> {
    check_closed(mesh)?;
    let vertices: Vec<_> = mesh.positions().iter().map(Vertex::at).collect();
    let fragment = |face: FaceId| {
        let is_reflex = mesh
            .links(face)
            .map(|link| link.face().is_some_and(|other| is_reflex(mesh, [face, other])));
        let polygon = Polygon::triangle(
            mesh.vertices_of(face).map(|vertex| &vertices[vertex as usize]),
            is_reflex,
        )?;
        Some(FaceFragment { face, polygon })
    };
    let faces = (0..mesh.face_count() as u32).into_par_iter().map(FaceId);
    Ok(faces.filter(|&face| mesh.solid().is_bounded_by(face)).filter_map(fragment).collect())
}

/// Marks each leaf solid or empty by testing a point in it, because a face may have material on both sides
/// where shells overlap or cross themselves. A sliver with no such point keeps the mark that its face gave
/// it.
fn label_leaves(tree: &mut Tree, is_solid: impl Fn(&geom::Point) -> bool + Sync) {
    let verdicts = tree.walk(|visit, found| {
        let Visit::Leaf(leaf, region) = visit else { return };
        found.extend(region.inner_point().map(|p| (leaf, is_solid(&p))));
    });
    verdicts.into_iter().for_each(|(leaf, is_solid)| tree.is_solid[leaf] = is_solid);
}

/// Checks that `mesh` encloses a solid and has no wide-open shell. Duplicate faces and slivers with no area
/// bound nothing, and are no fault.
pub(crate) fn check_closed(mesh: &Mesh) -> Result<(), SolidError> {
    let has_area = |[a, b, c]: Triangle| !predicates::collinear(&a, &b, &c);
    let loose = mesh
        .faces()
        .filter(|&face| !mesh.solid().is_bounded_by(face) && has_area(mesh.corners(face)));
    let mut rim = loose.flat_map(|face| {
        (0..3).filter(move |&k| mesh.links(face)[k] == EdgeLink::BOUNDARY).map(move |k| (face, k))
    });
    match rim.next() {
        Some((face, k)) => {
            let [from, to] = [k, (k + 1) % 3].map(|k| mesh.corners(face)[k]);
            Err(SolidError::Open { edges: 1 + rim.count(), face, from, to })
        }
        None if mesh.solid().is_empty() => Err(SolidError::NoSolid),
        None => Ok(()),
    }
}

fn is_reflex(mesh: &Mesh, faces: [FaceId; 2]) -> bool {
    let rises = |[a, b, c]: &Triangle, other: &Triangle| {
        geom::Plane::of(a, b, c).is_some_and(|plane| {
            other.iter().any(|p| plane.height(p) > DEFAULT_TOLERANCE * mesh.diagonal())
        })
    };
    let [one, other] = faces.map(|face| mesh.corners(face));
    rises(&one, &other) && rises(&other, &one)
}

/// Any triangles, cut and ordered so that none hides a later one from an eye far along +z. Each
/// fragment comes with its triangle's number.
pub(crate) fn painting_order(triangles: &[Triangle]) -> Vec<Fragment> {
    let fragment = |(number, corners): (usize, &Triangle)| {
        let polygon = Polygon::triangle(corners.each_ref().map(Vertex::at).each_ref(), [false; 3])?;
        Some(FaceFragment { face: FaceId(number as u32), polygon })
    };
    let options = BspOptions {
        splitter: Splitter::Balanced { balance: 1.0, splits: 16.0 },
        max_cells: usize::MAX,
        ..Default::default()
    };
    let tree = partition(
        triangles.par_iter().enumerate().filter_map(fragment).collect(),
        Bounds::EMPTY,
        &options,
        None,
    );
    let eye = homogeneous(&Vector::z(), 0.0);
    tree.iter()
        .flat_map(|(tree, _)| tree.back_to_front(|plane| plane.leaning(&Vector::z(), &eye) > 0))
        .cloned()
        .collect()
}
