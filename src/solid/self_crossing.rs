//! The boundary of a solid whose faces cross, from a BSP tree.
//!
//! A tree costs far more than a boolean, and most such meshes cross themselves only in a few small places. So boxes are
//! cut out around those, and only what is in them gets a tree.

use super::boundary::surface_of_tree;
use super::{Bsp, BspOptions, Operand, Operation, SolidError};
use crate::geom::{Bounds, BoxTree, Pose};
use crate::mesh::{Groups, Mesh, Soup};
use crate::shapes;

/// A box stands off from the faces in it by this share of their diagonal, which no drawing is likely to have a face at.
const BOX_MARGIN: f64 = 0.137_213_595;
/// It stands off by at least this share of the mesh's diagonal, so that rounding cannot close it.
const LEAST_MARGIN: f64 = 1e-4;
/// A boundary is right if its volume is this near to the mesh's own, as a share of that.
const SAME_VOLUME: f64 = 1e-11;

pub(super) fn boundary_of(mesh: &Mesh, options: &BspOptions) -> Result<Mesh, SolidError> {
    // The boxes may cut one shell into several that mean something else, as when an inverted one becomes material.
    let is_right =
        |it: &Mesh| (it.summed_mass_properties().volume / mesh.volume() - 1.0).abs() <= SAME_VOLUME;
    mended_in_boxes(mesh, options).filter(is_right).map_or_else(|| from_tree(mesh, options), Ok)
}

fn from_tree(mesh: &Mesh, options: &BspOptions) -> Result<Mesh, SolidError> {
    Ok(surface_of_tree(&Bsp::with_options(mesh, options)?.tree, mesh)
        .into_mesh()?
        .rounded_like(&[mesh]))
}

fn mended_in_boxes(mesh: &Mesh, options: &BspOptions) -> Option<Mesh> {
    let margin = |it: &Bounds| (BOX_MARGIN * it.diagonal()).max(LEAST_MARGIN * mesh.diagonal());
    let mut soup = Soup::default();
    for bounds in merged(mesh.hidden_boxes()?.iter().map(|it| it.grown(margin(it))).collect()) {
        let cuboid = shapes::cuboid(bounds.size(), 1);
        soup.add_placed(&cuboid, &Pose::from(bounds.centre()).to_matrix());
    }
    let (whole, boxes) =
        (Operand::of_boundary(mesh), Operand::of_boundary(&soup.into_mesh().ok()?));
    let combined =
        |a: &Operand, operation, b: &Operand| a.combine_within(operation, b, 0.0).ok().flatten();
    let [inside, outside] =
        [Operation::Intersection, Operation::Difference].map(|it| combined(&whole, it, &boxes));
    let [outside, inside] =
        [outside?, from_tree(&inside?, options).ok()?].map(|it| Operand::of_boundary(&it));
    combined(&outside, Operation::Union, &inside).map(|it| it.rounded_like(&[mesh]))
}

/// Boxes that are apart from each other, and hold all of the given ones. Each round leaves fewer, so it ends.
fn merged(boxes: Vec<Bounds>) -> Vec<Bounds> {
    let (tree, mut groups) = (BoxTree::new(boxes.iter().copied()), Groups::new(boxes.len()));
    for (own, number) in boxes.iter().zip(0..) {
        // Joining each box to one earlier box is enough for a round, and keeps a pile of them from being quadratic.
        tree.find(|it| it.overlaps(own), |other| other < number)
            .inspect(|&other| groups.join(number, other));
    }
    let around = |group: Vec<u32>| {
        group.iter().fold(Bounds::EMPTY, |all, &it| all.union(&boxes[it as usize]))
    };
    let fewer = Vec::from_iter(groups.gather(0..boxes.len() as u32).into_iter().map(around));
    if fewer.len() < boxes.len() { merged(fewer) } else { fewer }
}
