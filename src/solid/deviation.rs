//! How far cells are from the solid, as proven lengths.
//!
//! The distance to a convex cell is a convex function, so over a convex set it is greatest at a corner.
//! Both bounds cut the space in question into convex fragments that are each near one cell.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;

use crate::geom::heap::MinHeap;
use crate::geom::polygon::sides;
use crate::geom::tolerance::CONTACT_ROUNDING;
use crate::geom::triangle::closest_to_point;
use crate::geom::{Bounds, BoxTree, ConvexSolid, Plane, Point, Vector};

/// A bound within this factor of a distance that was seen is not refined.
const TIGHT_ENOUGH: f64 = 1.1;
/// Refinement also stops after this many cuts, plus `CUTS_PER_TRIANGLE` for each triangle.
const CUTS: usize = 20_000;
const CUTS_PER_TRIANGLE: usize = 8;

/// The item that is nearest to `p`, and the nearest point on it.
fn nearest(tree: &BoxTree, p: &Point, closest_on: impl Fn(u32) -> Point) -> (u32, Point) {
    let (at, mut best) = (Bounds::around([*p]), None);
    // An item whose box holds the point is a good start.
    let first = tree.find(|bounds| bounds.holds(p), |_| true).unwrap_or(0);
    let start = (first, closest_on(first));
    let least = Cell::new((start.1 - p).norm());
    let visit = |item| {
        let q = closest_on(item);
        if (q - p).norm() < least.get() {
            least.set((q - p).norm());
            best = Some((item, q));
        }
    };
    tree.for_each(|bounds| bounds.distance(&at) < least.get(), visit);
    best.unwrap_or(start)
}

/// A cell's boundary. From outside, the distance to it is the distance to the cell.
struct CellSurface<'a> {
    cell: &'a ConvexSolid,
    faces: OnceCell<BoxTree>,
}

impl<'a> CellSurface<'a> {
    fn new(cell: &'a ConvexSolid) -> Self {
        Self { cell, faces: OnceCell::new() }
    }

    fn closest(&self, p: &Point) -> Point {
        if self.cell.triangles.is_empty() {
            return self.cell.positions[0];
        }
        let faces = self.faces.get_or_init(|| BoxTree::new(self.cell.faces().map(Bounds::around)));
        nearest(faces, p, |face| closest_to_point(&self.cell.face(face as usize), p)).1
    }

    fn distance(&self, p: &Point) -> f64 {
        (self.closest(p) - p).norm()
    }
}

/// How far a point of the hull of two cells can be from both. `bridges` are the hull's edges that
/// lead from the first to the second, and the two cells meet near the plane `border`.
///
/// Within a plane, some direction leads no nearer to either cell, so the farthest point is on an
/// edge. Along a bridge, the distance to the first cell only grows and that to the second only
/// falls, so the greater of the two at any point is a bound. It is least where they are equal.
pub(super) fn gap_between(cells: [&ConvexSolid; 2], bridges: &[[Point; 2]], border: &Plane) -> f64 {
    let surfaces = cells.map(CellSurface::new);
    let floor = CONTACT_ROUNDING * cells[0].bounds().largest_coordinate();
    bridges.iter().fold(0.0, |most: f64, &ends| {
        let ([mut low, mut high], mut bound) = (ends, f64::INFINITY);
        let mut at = crossing(border, ends).unwrap_or(low + (high - low) / 2.0);
        for _ in 0..f64::MANTISSA_DIGITS {
            let [behind, ahead] = surfaces.each_ref().map(|surface| surface.distance(&at));
            bound = bound.min(behind.max(ahead));
            if bound <= most.max(floor).max(TIGHT_ENOUGH * behind.min(ahead)) {
                break;
            }
            *(if behind < ahead { &mut low } else { &mut high }) = at;
            at = low + (high - low) / 2.0;
        }
        most.max(bound)
    })
}

/// Where a segment passes from one side of `plane` to the other.
fn crossing(plane: &Plane, [from, to]: [Point; 2]) -> Option<Point> {
    let [here, there] = [from, to].map(|p| plane.height(&p));
    (here.min(there) < 0.0 && here.max(there) > 0.0)
        .then(|| from + (to - from) * (here / (here - there)))
}

/// A convex polygon on a thin cell's boundary.
struct BoundaryFragment {
    corners: Vec<Point>,
    /// How far below its boundary a point of that cell can be.
    inradius: f64,
    /// The plane that separates the farthest corner from the nearest other cell.
    separator: Plane,
}

impl BoundaryFragment {
    /// The fragment's halves on the two sides of its separator or, if that misses it, of its middle.
    fn halves(&self) -> [Vec<Point>; 2] {
        let pairs = self.corners.iter().flat_map(|a| self.corners.iter().map(move |b| (a, b - a)));
        let (start, span) =
            pairs.max_by(|a, b| a.1.norm().total_cmp(&b.1.norm())).expect("it has corners");
        let reaches =
            |plane: Plane| self.corners.iter().any(|p| plane.height(p) > 1e-9 * span.norm());
        let plane = match reaches(self.separator) && reaches(self.separator.flipped()) {
            true => self.separator,
            false => Plane { normal: span, through: start + span / 2.0 },
        };
        [plane, plane.flipped()].map(|plane| {
            let kept = |(from, to)| {
                [(plane.height(&from) >= 0.0).then_some(from), crossing(&plane, [from, to])]
            };
            sides(&self.corners).flat_map(kept).flatten().collect()
        })
    }
}

/// How far a point of `cell` can be from `other`.
pub(super) fn overhang(cell: &ConvexSolid, other: &ConvexSolid) -> f64 {
    let surface = CellSurface::new(other);
    cell.positions.iter().map(|p| surface.distance(p)).fold(0.0, f64::max)
}

/// How far a point of the `thin` cells can be from the `others`. A bound under `floor` is not refined.
pub(super) fn distance_bound(thin: &[&ConvexSolid], others: &[&ConvexSolid], floor: f64) -> f64 {
    if thin.is_empty() {
        return 0.0;
    } else if others.is_empty() {
        return f64::INFINITY;
    }
    let surfaces: Vec<CellSurface> = others.iter().copied().map(CellSurface::new).collect();
    let (tree, seen) =
        (BoxTree::new(others.iter().copied().map(ConvexSolid::bounds)), Cell::new(floor));
    // Bounds are negated, so that the greatest comes first, and the latest among equals.
    let (mut waiting, mut count) = (MinHeap::default(), 0usize);
    let mut add = |waiting: &mut MinHeap<Reverse<usize>, BoundaryFragment>,
                   corners: Vec<Point>,
                   inradius: f64| {
        let Some(&first) = corners.first() else { return };
        let middle =
            first + corners.iter().map(|p| p - first).sum::<Vector>() / corners.len() as f64;
        let (cell, foot) = nearest(&tree, &middle, |cell| surfaces[cell as usize].closest(&middle));
        seen.set(seen.get().max((foot - middle).norm() + inradius));
        let feet = corners.iter().map(|p| (p, surfaces[cell as usize].closest(p)));
        let ways = feet.map(|(p, foot)| (p - foot, foot));
        let (way, through) =
            ways.max_by(|a, b| a.0.norm().total_cmp(&b.0.norm())).expect("it has corners");
        let separator = Plane { normal: way.try_normalize(0.0).unwrap_or_default(), through };
        count += 1;
        waiting.push(
            -(way.norm() + inradius),
            Reverse(count),
            BoundaryFragment { corners, inradius, separator },
        );
    };
    for cell in thin {
        let inradius = 3.0 * cell.thickness().max(0.0);
        cell.faces().for_each(|corners| add(&mut waiting, corners.to_vec(), inradius));
        if cell.triangles.is_empty() {
            add(&mut waiting, cell.positions.clone(), 0.0);
        }
    }
    let mut cuts = CUTS + CUTS_PER_TRIANGLE * waiting.len();
    while let Some((key, _, fragment)) = waiting.pop() {
        if cuts == 0 || -key <= TIGHT_ENOUGH * seen.get() {
            return -key;
        }
        fragment.halves().into_iter().for_each(|half| add(&mut waiting, half, fragment.inradius));
        cuts -= 1;
    }
    0.0
}
