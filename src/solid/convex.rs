//! Convex stretches of a solid, taken whole. A tree would take one face off them at a time, and
//! cut them wherever rounding has dented them.

use std::sync::Arc;

use super::build::FaceFragment;
use super::exact::ExactPlane;
use super::flush::noise;
use super::polygon::Polygon;
use super::polytope::ExactPolytope;
use crate::geom::hull::{ConvexHull, Polytope};
use crate::geom::polygon::{outline, sides};
use crate::geom::predicates::{NORMAL_ERROR, seen_along};
use crate::geom::tolerance::{DENT_ROUNDINGS, PLANE_ROUNDING};
use crate::geom::{Bounds, BoxTree, Clipper, ConvexSolid, Plane, Point, Vector, Windings};
use crate::mesh::{Groups, Mesh};

/// The hull of the solid within some region.
pub(super) struct Stretch {
    pub cell: ConvexSolid,
    /// No face lies deeper in the hull than this.
    pub dent: f64,
    /// No point of the hull is farther from the solid than this.
    pub swell: f64,
}

pub(super) struct StretchFinder<'a> {
    pub mesh: &'a Mesh,
    pub faces: &'a BoxTree,
    tolerance: f64,
    /// The dent that is put down to the rounding of the mesh.
    pub noise: f64,
}

pub(super) fn has_reflex_edge(fragments: &[FaceFragment]) -> bool {
    fragments.iter().flat_map(|fragment| &fragment.polygon.ring).any(|corner| corner.is_reflex)
}

impl<'a> StretchFinder<'a> {
    pub fn new(mesh: &'a Mesh, faces: &'a BoxTree, tolerance: f64) -> Self {
        let noise = (DENT_ROUNDINGS * noise(mesh)).min(tolerance * mesh.diagonal());
        Self { mesh, faces, tolerance, noise: noise + rounding(mesh.bounds()) }
    }

    /// Takes out of `fragments` the convex shells whose boxes meet no other shell's.
    pub fn take_lone_shells(&self, fragments: &mut Vec<FaceFragment>) -> Vec<Stretch> {
        let mut groups = Groups::new(self.mesh.positions().len());
        for [a, b, c] in fragments.iter().map(|fragment| self.mesh.vertices_of(fragment.face)) {
            groups.join(a, b);
            groups.join(a, c);
        }
        let leaders: Vec<u32> =
            (0..self.mesh.positions().len() as u32).map(|v| groups.leader(v)).collect();
        let shell_of =
            |fragment: &FaceFragment| leaders[self.mesh.vertices_of(fragment.face)[0] as usize];
        let mut sorted = fragments.clone();
        sorted.sort_by_key(shell_of);
        let shells: Vec<_> = sorted.chunk_by(|a, b| shell_of(a) == shell_of(b)).collect();
        let around = |shell: &&[FaceFragment]| {
            Bounds::around(shell.iter().flat_map(|fragment| fragment.polygon.points()))
        };
        let boxes: Vec<Bounds> = shells.iter().map(around).collect();
        let (tree, mut is_taken) =
            (BoxTree::new(boxes.iter().copied()), vec![false; leaders.len()]);
        let mut found = Vec::new();
        for ((shell, bounds), number) in shells.into_iter().zip(&boxes).zip(0..) {
            if !has_reflex_edge(shell)
                && tree.find(|other| other.overlaps(bounds), |other| other != number).is_none()
                && let Ok(stretch) = self.hull_of(shell, Vec::new())
            {
                is_taken[shell_of(&shell[0]) as usize] = true;
                found.push(stretch);
            }
        }
        fragments.retain(|fragment| !is_taken[shell_of(fragment) as usize]);
        found
    }

    /// The stretch of the solid in `region`, whose faces there are `fragments`. If it is not convex, the
    /// error may hold the plane of the face that lies deepest in its hull.
    pub fn within(
        &self,
        region: &ExactPolytope,
        fragments: &[FaceFragment],
    ) -> Result<Stretch, Option<Arc<ExactPlane>>> {
        let mut solid_corners = Vec::new();
        for corner in region.corners() {
            let inside = region.inner_point_by(&corner).ok_or(None)?;
            solid_corners.extend(self.is_solid(&inside).then_some(corner));
        }
        self.hull_of(fragments, solid_corners)
    }

    fn is_solid(&self, p: &Point) -> bool {
        self.mesh.encloses(p, self.faces, &mut Windings::default())
    }

    /// The hull of `fragments` and `points`, with a proof of its swell. If no face is deeper in the hull
    /// than `dent`, the core below that depth is all solid or all empty. The hull shrunk about its centre
    /// by `dent / inradius` lies in that core.
    fn hull_of(
        &self,
        fragments: &[FaceFragment],
        mut points: Vec<Point>,
    ) -> Result<Stretch, Option<Arc<ExactPlane>>> {
        points.extend(
            fragments
                .iter()
                .flat_map(|fragment| &fragment.polygon.ring)
                .map(|it| it.vertex.rounded()),
        );
        points.sort_by_key(|p| p.coords.map(f64::to_bits).data.0);
        points.dedup();
        let mut polytope = Polytope::default();
        let hull = ConvexHull::of(&points, &Vec::from_iter(0..points.len() as u32), &mut polytope);
        if hull.volume() <= 0.0 {
            return Err(None);
        }
        let cell = ConvexSolid::of_hull(&points, &hull);
        let allowed = self.noise.max(self.tolerance / 4.0 * cell.thickness());
        let dent = deepest(&polytope, &points, fragments, allowed).map_err(Some)?;
        let centre = cell.centre();
        let inradius =
            polytope.facets().map(|it| -it.plane.height(&centre)).fold(f64::MAX, f64::min);
        let radius = cell.positions.iter().map(|p| (p - centre).norm()).fold(0.0, f64::max);
        let proven = dent + 2.0 * NORMAL_ERROR * radius + rounding(&cell.bounds());
        if 2.0 * proven < inradius && self.is_solid(&centre) {
            Ok(Stretch { cell, dent, swell: proven * radius / inradius })
        } else {
            Err(None)
        }
    }
}

fn rounding(bounds: &Bounds) -> f64 {
    PLANE_ROUNDING * bounds.largest_coordinate()
}

/// A bound on how deep any fragment lies in the hull, or the plane of one that is deeper than `allowed`.
fn deepest(
    hull: &Polytope,
    points: &[Point],
    fragments: &[FaceFragment],
    allowed: f64,
) -> Result<f64, Arc<ExactPlane>> {
    let depth = |polygon: &Polygon, plane: &Plane| {
        let depth = polygon.points().map(|p| -plane.height(&p)).fold(0.0, f64::max);
        // The corners are known only nearly, which is too coarse for a fragment that seems to fit.
        let corners = polygon.ring.iter().map(|corner| -plane.height(&corner.vertex.rounded()));
        if depth > allowed + 1e-9 * plane.through.coords.amax() {
            depth
        } else {
            corners.fold(0.0, f64::max)
        }
    };
    let bounds = Bounds::around(points.iter().copied());
    let mut middles: Vec<_> =
        fragments.iter().map(|fragment| (fragment.polygon.middle(), &fragment.polygon)).collect();
    // In this order, each walk over the hull starts near its goal.
    middles.sort_by_cached_key(|(middle, _)| z_order(&bounds, middle));
    let mut hint = 0;
    let below_its_facet = |(middle, polygon)| {
        let facet = hull.facet_toward(points, &middle, &mut hint);
        (facet.map(|facet| depth(polygon, &facet.plane)), polygon)
    };
    let below_any = |polygon: &Polygon| {
        hull.facets().map(|facet| depth(polygon, &facet.plane)).fold(f64::MAX, f64::min)
    };
    let found = middles.into_iter().map(below_its_facet);
    let mut depths: Vec<_> =
        found.map(|(depth, it)| (depth.unwrap_or_else(|| below_any(it)), it)).collect();
    depths.sort_by(|a, b| b.0.total_cmp(&a.0));
    depths.into_iter().try_fold(0.0, |most: f64, (depth, polygon)| {
        let depth = if depth > allowed { below_any(polygon) } else { depth };
        if depth > allowed { Err(polygon.support.clone()) } else { Ok(most.max(depth)) }
    })
}

/// The place of `p` along Morton's curve through `bounds`.
fn z_order(bounds: &Bounds, p: &Point) -> u64 {
    let steps = ((p - bounds.min) / bounds.size().max() * 65_535.0).map(|x| x as u64);
    (0..48).fold(0, |code, bit| code | (steps[bit % 3] >> (bit / 3) & 1) << bit)
}

/// Whether the `cells`, which end at the plane of `border`, all cover some part of it.
pub(super) fn share_part_of(border: &Polygon, cells: &[&ConvexSolid]) -> bool {
    let (plane, mut walls) = (border.support.rounded(), Vec::new());
    let axis = plane.normal.iamax();
    let slack = cells.iter().map(|cell| rounding(&cell.bounds())).fold(0.0, f64::max);
    for cell in cells {
        let mut side = cell.positions.clone();
        side.retain(|p| plane.height(p).abs() <= slack);
        let ring = outline(&side, |p| seen_along(axis, &p));
        if ring.len() < 3 {
            return false;
        }
        let outward =
            |from: Point, to: Point| (to - from).cross(&Vector::ith(axis, 1.0)).normalize();
        walls.extend(
            sides(&ring).map(|(from, to)| Plane { normal: outward(from, to), through: from }),
        );
    }
    let (corners, mut clipper) = (Vec::from_iter(border.points()), Clipper::default());
    walls.is_empty()
        || corners[1..].windows(2).any(|pair| {
            clipper.reset(&[corners[0], pair[0], pair[1]], &Vector::zeros());
            walls.iter().all(|wall| clipper.keep_below(wall, slack))
        })
}
