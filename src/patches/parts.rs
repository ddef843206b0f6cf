//! Patches, hulls or cells as coloured sets of triangles, which exports and pages are made from.

use std::borrow::Cow;

use rayon::prelude::*;

use super::{DecomposeError, Decomposition};
use crate::geom::tolerance::F32_FAR_OUT;
use crate::geom::{Bounds, ConvexSolid, Point};
use crate::mesh::Mesh;

/// The number of colours that a part may have.
pub(crate) const COLOURS: usize = 10;
/// Parts share the first few colours evenly. The rest are used only where those run out.
pub(crate) const EVERYDAY_COLOURS: usize = 7;

/// Names the first cell with a vertex that is not finite, as a program may have edited its cells.
pub(crate) fn unwritable_vertex(cells: &[ConvexSolid]) -> Option<String> {
    let is_finite =
        |cell: &ConvexSolid| cell.positions.iter().flat_map(|p| p.iter()).all(|x| x.is_finite());
    let cell = cells.iter().position(|cell| !is_finite(cell))?;
    Some(format!("cell {cell} has a vertex that is not finite"))
}

/// One patch, hull or cell, as triangles.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub triangles: Vec<[u32; 3]>,
    /// The number of its colour, below [`COLOURS`].
    pub colour: usize,
}

/// The patches, hulls or cells of one mesh, coloured so that neighbours differ, ready to export.
///
/// ```
/// use hullwright::{Mesh, Model, Parts};
///
/// let spoon = Model::new(&Mesh::built_in("spoon").unwrap());
/// let glb: Vec<u8> = Parts::of_hulls(spoon.mesh(), spoon.pieces())?.to_glb()?;
/// assert!(glb.starts_with(b"glTF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Parts<'a> {
    pub(crate) positions: Cow<'a, [Point]>,
    pub(crate) parts: Vec<Part>,
}

impl<'a> Parts<'a> {
    /// Makes a part of each patch.
    pub fn of_patches(mesh: &'a Mesh, pieces: &Decomposition) -> Result<Self, DecomposeError> {
        pieces.check_covers(mesh).map(|()| Self::patches(mesh, pieces))
    }

    /// Makes a part of each patch's hull. A patch whose hull is a segment or a point keeps its
    /// faces.
    pub fn of_hulls(mesh: &'a Mesh, pieces: &Decomposition) -> Result<Self, DecomposeError> {
        pieces.check_covers(mesh).map(|()| Self::hulls(mesh, pieces))
    }

    pub(crate) fn patches(mesh: &'a Mesh, pieces: &Decomposition) -> Self {
        let mut neighbours = vec![Vec::new(); pieces.piece_count()];
        for face in mesh.faces() {
            let others = mesh.links(face).into_iter().filter_map(|link| link.face());
            neighbours[pieces.piece_of(face)].extend(others.map(|other| pieces.piece_of(other)));
        }
        let triangles = pieces
            .patches()
            .map(|faces| faces.iter().map(|&face| mesh.vertices_of(face)).collect());
        Self::coloured(mesh.positions().into(), triangles.collect(), &neighbours)
    }

    pub(crate) fn hulls(mesh: &'a Mesh, pieces: &Decomposition) -> Self {
        let mut all = Self::patches(mesh, pieces);
        all.parts.par_iter_mut().enumerate().for_each(|(piece, part)| {
            let hull = pieces.hull(mesh, piece);
            if hull.dimension() >= 2 {
                part.triangles = hull.triangles().to_vec();
            }
        });
        all
    }

    /// Makes a part of each of a solid's cells or approximate hulls.
    ///
    /// # Panics
    ///
    /// Panics if a cell was given a vertex that is not finite.
    pub fn of_cells(cells: &[ConvexSolid]) -> Self {
        if let Some(cause) = unwritable_vertex(cells) {
            panic!("{cause}");
        }
        let (mut positions, mut triangles, mut neighbours) = (Vec::new(), Vec::new(), Vec::new());
        for cell in cells {
            let first = positions.len() as u32;
            positions.extend(&cell.positions);
            triangles.push(cell.triangles.iter().map(|it| it.map(|at| first + at)).collect());
            neighbours
                .push(cell.neighbours.iter().copied().filter(|&at| at < cells.len()).collect());
        }
        Self::coloured(positions.into(), triangles, &neighbours)
    }

    /// Colours the parts greedily. Those with many neighbours go first, while they have a choice.
    fn coloured(
        positions: Cow<'a, [Point]>,
        triangles: Vec<Vec<[u32; 3]>>,
        neighbours: &[Vec<usize>],
    ) -> Self {
        let mut parts: Vec<Part> =
            triangles.into_iter().map(|triangles| Part { triangles, colour: usize::MAX }).collect();
        let mut order: Vec<usize> = (0..parts.len()).collect();
        order.sort_by_key(|&part| std::cmp::Reverse(neighbours[part].len()));
        for (turn, part) in order.into_iter().enumerate() {
            let choices = (turn..turn + EVERYDAY_COLOURS)
                .map(|k| k % EVERYDAY_COLOURS)
                .chain(EVERYDAY_COLOURS..COLOURS);
            let clashes = |&colour: &usize| {
                neighbours[part].iter().filter(|&&other| parts[other].colour == colour).count()
            };
            parts[part].colour = choices.min_by_key(clashes).unwrap_or_default();
        }
        Self { positions, parts }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.positions.iter().copied())
    }

    /// The point about which a format that holds `f32` should store the parts.
    pub(crate) fn f32_origin(&self) -> Point {
        let bounds = self.bounds();
        let is_far = bounds.largest_coordinate() > F32_FAR_OUT * bounds.diagonal();
        if is_far { bounds.centre() } else { Point::origin() }
    }

    /// Gives a part with vertices of its own, numbered from 0.
    pub(crate) fn standalone(&self, part: &Part) -> (Vec<Point>, Vec<[u32; 3]>) {
        let mut used = part.triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let local = |vertex: u32| used.partition_point(|&other| other < vertex) as u32;
        let triangles = part.triangles.iter().map(|corners| corners.map(local)).collect();
        (used.iter().map(|&vertex| self.positions[vertex as usize]).collect(), triangles)
    }
}
