//! Convex cells that fill a solid: a tree's solid leaves, merged where they stay convex.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::convex::{Stretch, StretchFinder, share_part_of};
use super::deviation::{distance_bound, gap_between, overhang};
use super::polytope::ExactPolytope;
use super::{BspOptions, SolidError, Splitter, build};
use crate::geom::hull::ConvexHull;
use crate::geom::polygon::sides;
use crate::geom::tolerance::{DEFAULT_TOLERANCE, PLANE_ROUNDING};
use crate::geom::{ConvexSolid, Plane};
use crate::mesh::{Groups, Mesh};
use crate::options::setters;
use crate::workers::checkpoint;

/// An error under this share of the diagonal is not worth bounding more tightly.
const NEGLIGIBLE_ERROR: f64 = 1e-10;

/// How a solid is cut into cells.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CellOptions {
    /// The share by which the cells' volume may differ from the solid's, 1e-6 by default. It lets
    /// a face that is flat but for rounding stay whole. 0 means exact.
    ///
    /// The tolerance is not a length: [`SolidCells::error`] gives the length that was reached. A convex
    /// stretch may also have dents filled that the mesh's rounding explains, to a depth of this share of
    /// the diagonal.
    pub tolerance: f64,
    /// The tree to start from. Here its default splitter is [`Splitter::ReflexFirst`].
    pub tree: BspOptions,
}

setters!(CellOptions { with_tolerance => tolerance: f64, with_tree => tree: BspOptions });

impl Default for CellOptions {
    fn default() -> Self {
        Self {
            tolerance: DEFAULT_TOLERANCE,
            tree: BspOptions { splitter: Splitter::ReflexFirst, ..Default::default() },
        }
    }
}

/// Convex cells that fill a solid, and how far they are from it. Holes and cavities stay open.
///
/// ```
/// use hullwright::{CellOptions, Mesh, SolidCells};
///
/// let bracket = Mesh::built_in("bracket").unwrap();
/// let exact = SolidCells::new(&bracket, &CellOptions::default())?;
/// let volume: f64 = exact.cells.iter().map(|cell| cell.volume).sum();
/// assert!((volume / bracket.volume() - 1.0).abs() < 1e-6);
///
/// let spoon = Mesh::built_in("spoon").unwrap();
/// let rough = SolidCells::new(&spoon, &CellOptions::default().with_tolerance(0.01))?;
/// assert!(rough.error > 0.0 && rough.error < 0.1 * spoon.diagonal());
/// # Ok::<(), hullwright::SolidError>(())
/// ```
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct SolidCells {
    /// The cells, the largest first.
    pub cells: Vec<ConvexSolid>,
    /// A proven bound, in the mesh's unit: no point of the solid is farther than this from the
    /// cells, and no point of a cell is farther from the solid.
    pub error: f64,
}

impl SolidCells {
    /// Cuts a closed mesh into convex cells, and bounds their error.
    pub fn new(mesh: &Mesh, options: &CellOptions) -> Result<Self, SolidError> {
        cut(mesh, options, true)
    }
}

/// The cells of [`SolidCells::new`] without the proof of their error, which experiments do not time.
pub(crate) fn solid_cells(
    mesh: &Mesh,
    options: &CellOptions,
) -> Result<Vec<ConvexSolid>, SolidError> {
    Ok(cut(mesh, options, false)?.cells)
}

/// Where two solid leaves meet.
struct SolidBorder {
    leaves: [u32; 2],
    plane: Plane,
}

/// Cuts `mesh` into cells. The error is infinite unless it `is_measured`.
fn cut(mesh: &Mesh, options: &CellOptions, is_measured: bool) -> Result<SolidCells, SolidError> {
    let tolerance = options.tolerance;
    if !(0.0..=1.0).contains(&tolerance) {
        return Err(SolidError::BadTolerance(tolerance));
    }
    let mesh = &mesh.without_holes();
    let faces = mesh.face_boxes();
    let finder = StretchFinder::new(mesh, &faces, tolerance);
    let (tree, stretches) = build::cell_tree(&finder, &options.tree)?;
    let mut borders = tree.map_borders(|border| {
        let hulls = border.leaves.iter().filter_map(|&leaf| Some(&stretches[leaf].as_ref()?.cell));
        let is_shared = border.leaves.iter().all(|&leaf| tree.is_solid[leaf])
            && share_part_of(&border.polygon, &Vec::from_iter(hulls));
        is_shared.then_some((border.node, border.leaves.map(|leaf| leaf as u32)))
    });
    // The deepest cuts are undone first, so that halves which were cut for nothing rejoin.
    borders.sort_unstable_by(|a, b| b.cmp(a));
    let border = |(node, leaves): (usize, _)| SolidBorder {
        leaves,
        plane: tree.nodes[node].plane.rounded(),
    };
    let borders: Vec<SolidBorder> = borders.into_iter().map(border).collect();

    let of_stretch = |Stretch { cell, dent, swell }| {
        let filled = (dent * cell.area()).min(tolerance / 4.0 * cell.volume);
        MergedCell { material: cell.volume - filled, leaves: 1, swell, noise: finder.noise, cell }
    };
    let mut blocks: Vec<_> = stretches.into_iter().map(|stretch| stretch.map(of_stretch)).collect();
    let whole = |leaf: usize, region: &ExactPolytope| {
        blocks[leaf].is_none().then(|| (leaf, ConvexSolid::around(&region.corners())))
    };
    for (leaf, cell) in tree.map_solid(whole).into_iter().flatten() {
        blocks[leaf] =
            Some(MergedCell { material: cell.volume, leaves: 1, swell: 0.0, noise: 0.0, cell });
    }
    let leaves = if is_measured { blocks.clone() } else { Vec::new() };
    let mut groups = merge(&mut blocks, &borders, tolerance / 2.0, is_measured);

    let mut numbers = vec![None; blocks.len()];
    let mut blocks: Vec<(usize, MergedCell)> =
        blocks.into_iter().enumerate().filter_map(|(leaf, block)| Some((leaf, block?))).collect();
    blocks.sort_by(|(_, a), (_, b)| a.cell.volume.total_cmp(&b.cell.volume));
    let mut spare = tolerance / 2.0 * blocks.iter().map(|(_, it)| it.cell.volume).sum::<f64>();
    blocks.retain(|(_, MergedCell { cell, .. })| {
        let is_sliver = cell.thickness() < tolerance * mesh.diagonal() && cell.volume <= spare;
        spare -= if is_sliver { cell.volume } else { 0.0 };
        !is_sliver && cell.volume > cell.rounding()
    });
    blocks.reverse();
    blocks.iter().enumerate().for_each(|(number, &(leaf, _))| numbers[leaf] = Some(number));
    let is_dropped = |leaf: usize| numbers[groups.leader(leaf as u32) as usize].is_none();
    let error =
        if is_measured { error_of(&blocks, &leaves, is_dropped, mesh) } else { f64::INFINITY };
    let mut cells: Vec<ConvexSolid> = blocks.into_iter().map(|(_, block)| block.cell).collect();
    for border in borders {
        checkpoint();
        let [Some(a), Some(b)] = border.leaves.map(|leaf| numbers[groups.leader(leaf) as usize])
        else {
            continue;
        };
        if a != b && !cells[a].neighbours.contains(&b) {
            cells[a].neighbours.push(b);
            cells[b].neighbours.push(a);
        }
    }
    Ok(SolidCells { cells, error })
}

/// Bounds the distance, either way, between the `kept` cells and the solid that the `leaves` make.
fn error_of(
    kept: &[(usize, MergedCell)],
    leaves: &[Option<MergedCell>],
    mut is_dropped: impl FnMut(usize) -> bool,
    mesh: &Mesh,
) -> f64 {
    let swell = |blocks: &[&MergedCell]| blocks.iter().map(|it| it.swell).fold(0.0, f64::max);
    let negligible = NEGLIGIBLE_ERROR * mesh.diagonal();
    // A notch in a thin cell is filled by its neighbours, so such a cell is measured against all.
    let is_thin = |it: &&MergedCell| it.swell > negligible.max(3.0 * it.cell.thickness());
    let (thin, thick): (Vec<_>, Vec<_>) = kept.iter().map(|(_, it)| it).partition(is_thin);
    let (solid, floor) = (Vec::from_iter(leaves.iter().flatten()), swell(&thick).max(negligible));
    let thin_cells = Vec::from_iter(thin.iter().map(|it| &it.cell));
    let of_thin =
        distance_bound(&thin_cells, &Vec::from_iter(solid.iter().map(|it| &it.cell)), floor);
    let added = swell(&thick).max(swell(&thin).min(of_thin + swell(&solid)));

    let dropped = leaves.iter().enumerate().filter(|&(leaf, _)| is_dropped(leaf));
    let dropped = Vec::from_iter(dropped.filter_map(|(_, it)| Some(&it.as_ref()?.cell)));
    let cells = Vec::from_iter(kept.iter().map(|(_, it)| &it.cell));
    let lost = distance_bound(&dropped, &cells, added.max(negligible));
    added.max(lost) + PLANE_ROUNDING * mesh.bounds().largest_coordinate()
}

/// Some leaves, and their hull.
#[derive(Clone)]
struct MergedCell {
    cell: ConvexSolid,
    /// The volume of the leaves themselves.
    material: f64,
    leaves: usize,
    /// How far a point of the hull can be from the solid.
    swell: f64,
    /// The gap that may be bridged whatever its volume. Only a convex stretch has one.
    noise: f64,
}

impl MergedCell {
    /// Merges two cells. Returns None if their hull exceeds their material by more than `excess` of it.
    fn join(&self, other: &Self, border: &Plane, excess: f64, is_measured: bool) -> Option<Self> {
        let points = [&self.cell.positions[..], &other.cell.positions].concat();
        let hull = ConvexHull::new(&points);
        let cell = ConvexSolid::of_hull(&points, &hull);
        let gap = LazyCell::new(|| {
            let is_own = |vertex: u32| (vertex as usize) < self.cell.positions.len();
            let edges = hull.triangles().iter().flat_map(|corners| sides(corners));
            let bridges = edges.filter(|&(from, to)| is_own(from) && !is_own(to));
            let bridges = bridges.map(|(from, to)| [from, to].map(|v| points[v as usize]));
            gap_between([&self.cell, &other.cell], &Vec::from_iter(bridges), border)
        });
        let (material, noise) = (self.material + other.material, self.noise.max(other.noise));
        let allowed = material * (1.0 + excess) + cell.rounding();
        let fits = cell.volume <= allowed
            || (noise > 0.0 && cell.volume <= allowed + noise * cell.area() && *gap <= noise);
        let swell = || {
            // When a sliver merges into a larger cell, that cell may cover the sliver's notches.
            let [less, more] = if self.swell < other.swell { [self, other] } else { [other, self] };
            let bridged = more.swell + *gap;
            match more.cell.volume < less.cell.volume && more.swell > 2.0 * less.swell {
                true => bridged.min(less.swell + overhang(&more.cell, &less.cell)),
                false => bridged,
            }
        };
        let swell = if fits && is_measured { swell() } else { 0.0 };
        fits.then_some(Self { cell, material, leaves: self.leaves + other.leaves, swell, noise })
    }
}

/// Merges neighbours until no two can be merged. Each block that is left is stored at the index of its
/// group's leader.
fn merge(
    blocks: &mut [Option<MergedCell>],
    borders: &[SolidBorder],
    excess: f64,
    is_measured: bool,
) -> Groups {
    let (mut groups, mut tried) = (Groups::new(blocks.len()), HashSet::new());
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for border in borders {
            let [one, other] = border.leaves.map(|leaf| groups.leader(leaf));
            let (one, other) = (one.min(other), one.max(other));
            let (Some(a), Some(b)) = (&blocks[one as usize], &blocks[other as usize]) else {
                continue;
            };
            if one == other || !tried.insert((one, a.leaves, other, b.leaves)) {
                continue;
            }
            if let Some(joined) = a.join(b, &border.plane, excess, is_measured) {
                (blocks[one as usize], blocks[other as usize], has_changed) = (None, None, true);
                groups.join(one, other);
                blocks[groups.leader(one) as usize] = Some(joined);
            }
        }
    }
    groups
}
