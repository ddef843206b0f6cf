//! The Hausdorff distance between two surfaces, by branch and bound.
//!
//! The distance from one face is convex, so over a polygon it is greatest at a corner. The polygon with the highest such
//! bound is cut, along that face's own edges where it can be, so that surfaces which coincide are soon seen to.

use rayon::prelude::*;

use super::faces::Faces;
use crate::geom::heap::MinHeap;
use crate::geom::tolerance::CONTACT_ROUNDING;
use crate::geom::{Plane, Point, Polygons, Vector, span, triangle};
use crate::mesh::{FaceId, Mesh};
use crate::options::setters;
use crate::workers::{cancellable, checkpoint};

/// The search ends after this many cuts, and this many more for each face of the two meshes.
const MOST_CUTS: usize = 1_000_000;
const MOST_CUTS_A_FACE: usize = 20;

/// How a Hausdorff distance is measured.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HausdorffOptions {
    /// Measures only from the first mesh to the second.
    pub one_way: bool,
    /// The bounds may differ by this share of the lower one, or else by a millionth of the larger mesh's diagonal.
    pub rel_error: f64,
}

setters!(HausdorffOptions { with_one_way => one_way: bool, with_rel_error => rel_error: f64 });

impl Default for HausdorffOptions {
    fn default() -> Self {
        Self { one_way: false, rel_error: 1e-4 }
    }
}

/// Proven bounds on how far any point of one surface is from the other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hausdorff {
    /// The distance that `points` reach.
    pub lower_bound: f64,
    /// No point is farther. It is as near to the lower bound as was asked, unless the search ran out of cuts.
    pub upper_bound: f64,
    /// A point of the first mesh and one of the second. One is the farthest that was found, and the other is its nearest.
    pub points: [Point; 2],
    /// The faces that those are on.
    pub faces: [FaceId; 2],
    /// Whether the farthest point is the first mesh's.
    pub is_from_first: bool,
}

/// The Hausdorff distance between the faces of two meshes.
///
/// ```
/// use hullwright::points::{HausdorffOptions, hausdorff};
/// use hullwright::{Mesh, Pose};
///
/// let gear = Mesh::built_in("gear").unwrap();
/// let found = hausdorff(&gear, &gear.moved(&Pose::translation(0.0, 0.0, 0.01))?, &HausdorffOptions::default());
/// assert!(found.lower_bound > 0.00999 && found.upper_bound < 0.01001);
/// # Ok::<(), hullwright::MeshError>(())
/// ```
pub fn hausdorff(a: &Mesh, b: &Mesh, options: &HausdorffOptions) -> Hausdorff {
    if options.one_way {
        return one_way(a, b, options);
    }
    let (forth, back) = rayon::join(|| one_way(a, b, options), || one_way(b, a, options));
    let (upper_bound, [on_b, on_a], [of_b, of_a]) =
        (forth.upper_bound.max(back.upper_bound), back.points, back.faces);
    match forth.lower_bound >= back.lower_bound {
        true => Hausdorff { upper_bound, ..forth },
        false => Hausdorff {
            upper_bound,
            points: [on_a, on_b],
            faces: [of_a, of_b],
            is_from_first: false,
            ..back
        },
    }
}

/// A convex part of a face, and the face of the other mesh that bounds it.
struct Cell {
    corners: Vec<Point>,
    faces: [FaceId; 2],
}

fn one_way(from: &Mesh, to: &Mesh, options: &HausdorffOptions) -> Hausdorff {
    let (target, least) = (Faces::new(to), 1e-6 * from.diagonal().max(to.diagonal()));
    let rounding = 64.0
        * CONTACT_ROUNDING
        * from.bounds().largest_coordinate().max(to.bounds().largest_coordinate());
    let measure = |corners: Vec<Point>, own: FaceId| {
        let middle =
            Point::from(corners.iter().map(|p| p.coords).sum::<Vector>() / corners.len() as f64);
        let face = target.nearest(&middle).1;
        let distances = corners
            .iter()
            .map(|p| ((triangle::closest_to_point(&to.corners(face), p) - p).norm(), *p));
        let (upper_bound, farthest) =
            distances.fold((0.0, middle), |best, it| if it.0 > best.0 { it } else { best });
        let (nearest, other) = target.nearest(&farthest);
        let lower_bound = (nearest - farthest).norm();
        let met = Hausdorff {
            lower_bound,
            upper_bound,
            points: [farthest, nearest],
            faces: [own, other],
            is_from_first: true,
        };
        (met, Cell { corners, faces: [own, face] })
    };
    let whole = |face: u32| measure(from.corners(FaceId(face)).into(), FaceId(face));
    let mut measured: Vec<_> =
        cancellable((0..from.face_count() as u32).into_par_iter()).map(whole).collect();
    let (mut best, mut cells, mut settled) =
        (measured[0].0, MinHeap::<FaceId, Cell>::default(), 0.0f64);
    let enough = |best: &Hausdorff| {
        best.lower_bound + (best.lower_bound * options.rel_error).max(least).max(rounding)
    };
    for _ in 0..MOST_CUTS + MOST_CUTS_A_FACE * (from.face_count() + to.face_count()) {
        checkpoint();
        best = measured.iter().fold(best, |best, (met, _)| {
            if met.lower_bound > best.lower_bound { *met } else { best }
        });
        for (met, cell) in measured.drain(..) {
            match met.upper_bound <= enough(&best) {
                true => settled = settled.max(met.upper_bound),
                false => cells.push(-met.upper_bound, cell.faces[0], cell),
            }
        }
        let Some((_, _, cell)) =
            cells.least_key().filter(|key| -key > enough(&best)).and_then(|_| cells.pop())
        else {
            break;
        };
        let mut polygon = Polygons::default();
        polygon.push(cell.corners.iter().copied());
        let halves = polygon
            .split(&cell.cut(to, least))
            .into_iter()
            .filter(|half| !half.points().is_empty());
        measured.extend(halves.map(|half| measure(half.points().into(), cell.faces[0])));
    }
    let open =
        measured.iter().map(|(met, _)| met.upper_bound).chain(cells.least_key().map(|key| -key));
    Hausdorff { upper_bound: open.fold(settled.max(best.lower_bound), f64::max) + rounding, ..best }
}

impl Cell {
    /// The plane upright on the edge of its bounding face that it reaches farthest past, if that cuts off over a `sliver`.
    /// Otherwise it is the plane across the middle of its longest chord.
    fn cut(&self, to: &Mesh, sliver: f64) -> Plane {
        let corners @ [a, b, c] = &to.corners(self.faces[1]);
        let chords = self.corners.iter().flat_map(|&p| self.corners.iter().map(move |&q| (p, q)));
        let (p, q) = chords
            .max_by(|x, y| (x.1 - x.0).norm_squared().total_cmp(&(y.1 - y.0).norm_squared()))
            .unwrap_or((*a, *b));
        let rim = Plane::of(a, b, c).into_iter().flat_map(|plane| plane.upright_around(corners));
        let cuts = rim.map(|plane| (span(self.corners.iter().map(|p| plane.height(p))), plane));
        let deepest = cuts
            .filter(|((low, high), _)| (-low).min(*high) > sliver / 8.0)
            .max_by(|x, y| x.0.1.total_cmp(&y.0.1));
        deepest.map_or(
            Plane { normal: (q - p).normalize(), through: nalgebra::center(&p, &q) },
            |it| it.1,
        )
    }
}
