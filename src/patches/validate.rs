//! An independent check of the three rules. It uses the mesh and the geometry primitives, and
//! nothing of the grower.

use rayon::prelude::*;

use super::{DecomposeError, Decomposition};
use crate::geom::hull::{AffineSpan, Polytope};
use crate::geom::tolerance::{PLANE_ROUNDING, SLIVER_ASPECT};
use crate::geom::{Bounds, Clipper, Plane, Point, Triangle, Vector};
use crate::geom::{polygon, predicates, span, tangents, triangle};
use crate::mesh::{FaceCluster, FaceId, FaceTree, Groups, Mesh};

/// Each edge of a piece's rim is tested with at most this many of its corners, so that the check is not
/// quadratic.
const MOST_RIM_TESTS: usize = 512;

/// The way in which a piece is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// Rule 1: the face is not joined to the rest of its patch by edges that a patch may cross.
    Disconnected,
    /// Rule 1: the face meets another of its patch at a reflex edge.
    CrossesReflexEdge,
    /// Rule 2: the face is not on its own side of the hull's boundary.
    Dented,
    /// Rule 3: the face, of another patch, enters the hull.
    Entered,
}

/// One reason why a decomposition is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("piece {piece} {}", self.cause())]
#[non_exhaustive]
pub struct Fault {
    /// The piece at fault.
    pub piece: usize,
    /// The face that shows the fault.
    pub face: FaceId,
    /// What is wrong.
    pub rule: Rule,
}

impl Fault {
    /// The fault in words, to follow the name of its piece.
    pub fn cause(&self) -> String {
        let face = self.face;
        match self.rule {
            Rule::Disconnected => format!(
                "breaks rule 1: face {face} is not connected to the rest of it by convex or flat edges"
            ),
            Rule::CrossesReflexEdge => {
                format!("breaks rule 1: it crosses a reflex edge of face {face}")
            }
            Rule::Dented => {
                format!("breaks rule 2: face {face} lies inside its hull, or looks into it")
            }
            Rule::Entered => {
                format!("breaks rule 3: its hull reaches outside the solid, past face {face}")
            }
        }
    }
}

/// Checks `pieces` against the three rules, with `tolerance` as a share of the diagonal. Returns
/// the first fault of each invalid piece, so none means that the decomposition is valid.
pub fn validate(
    mesh: &Mesh,
    pieces: &Decomposition,
    tolerance: f64,
) -> Result<Vec<Fault>, DecomposeError> {
    DecomposeError::check_tolerance(tolerance)?;
    pieces.check_covers(mesh)?;
    let (limit, rounding) = (tolerance * mesh.diagonal(), PLANE_ROUNDING * mesh.diagonal());
    let validator = Validator { mesh, pieces, tree: FaceTree::new(mesh), limit, rounding };
    let mut faults = validator.check_edges();
    let check = |hull: &mut Polytope, (piece, fault): (usize, &mut Option<(FaceId, Rule)>)| {
        *fault = fault.or_else(|| validator.check_hull(piece, hull));
    };
    faults.par_iter_mut().enumerate().for_each_init(Polytope::default, check);
    let numbered = faults.into_iter().enumerate();
    Ok(numbered
        .filter_map(|(piece, fault)| fault.map(|(face, rule)| Fault { piece, face, rule }))
        .collect())
}

struct Validator<'a> {
    mesh: &'a Mesh,
    pieces: &'a Decomposition,
    tree: FaceTree,
    limit: f64,
    rounding: f64,
}

impl Validator<'_> {
    fn check_edges(&self) -> Vec<Option<(FaceId, Rule)>> {
        let mut faults = vec![None; self.pieces.piece_count()];
        let mut joined = Groups::new(self.mesh.face_count());
        for face in self.mesh.faces() {
            let piece = self.pieces.piece_of(face);
            let others = self.mesh.links(face).into_iter().filter_map(|link| link.face());
            for other in
                others.filter(|&other| other > face && self.pieces.piece_of(other) == piece)
            {
                joined.join(face.0, other.0);
                if self.rises_over(face, other) && self.rises_over(other, face) {
                    faults[piece].get_or_insert((face, Rule::CrossesReflexEdge));
                }
            }
        }
        for (fault, faces) in faults.iter_mut().zip(self.pieces.patches()) {
            let stray = faces.iter().find(|face| joined.leader(face.0) != faces[0].0);
            *fault = fault.or(stray.map(|&face| (face, Rule::Disconnected)));
        }
        faults
    }

    fn rises_over(&self, base: FaceId, other: FaceId) -> bool {
        let [a, b, c] = self.mesh.corners(base);
        let is_above = |p: &Point| match Plane::of(&a, &b, &c) {
            Some(plane) if self.limit > 0.0 => plane.height(p) > self.limit + self.rounding,
            _ => predicates::side(&a, &b, &c, p) > 0.0,
        };
        self.mesh.corners(other).iter().any(is_above)
    }

    /// The tolerance with generous rounding, so that only real faults are reported.
    fn depth(&self) -> f64 {
        self.limit + 3.0 * self.rounding
    }

    fn check_hull(&self, piece: usize, hull: &mut Polytope) -> Option<(FaceId, Rule)> {
        let (faces, points) = (self.pieces.patch(piece), self.mesh.positions());
        if faces.len() == 1 {
            return None;
        }
        let vertices = self.mesh.vertices_used_by(faces);
        let corners: Vec<Point> = vertices.iter().map(|&vertex| points[vertex as usize]).collect();
        let bounds = Bounds::around(corners.iter().copied()).grown(4.0 * self.depth());
        let nearby = |is_fault: &mut dyn FnMut(FaceId) -> bool| {
            let margin = 8.0 * self.depth() + PLANE_ROUNDING * bounds.largest_coordinate();
            let is_clear = |cluster: &FaceCluster| {
                cluster.planes_around(&corners).any(|side| cluster.lowest(&side) > margin)
            };
            self.tree.find(|b| b.overlaps(&bounds), is_clear, is_fault)
        };
        let area_of = |&face: &FaceId| {
            let [a, b, c] = self.mesh.corners(face);
            predicates::normal(&a, &b, &c)
        };
        let up = faces.iter().map(area_of).sum::<Vector>().try_normalize(0.0);
        let flat = up.and_then(|up| FlatHull::around(&corners, up, self.limit + self.rounding));

        let at_fault = match AffineSpan::of(points, &vertices) {
            AffineSpan::Space(simplex) => {
                hull.rebuild(points, simplex, &vertices);
                let wedge_up = up.filter(|_| flat.is_none());
                let mut test = HullTest {
                    validator: self,
                    hull,
                    clipper: Clipper::default(),
                    hint: 0,
                    last: None,
                };
                faces
                    .iter()
                    .copied()
                    .find(|&face| test.is_buried(face, self.front_of(face)))
                    .or_else(|| {
                        nearby(&mut |face| {
                            self.pieces.piece_of(face) != piece
                                && test.is_entered_by(face, wedge_up)
                        })
                    })
            }
            _ => None,
        };
        let at_fault = at_fault.or_else(|| match flat {
            Some(flat) => {
                nearby(&mut |face| flat.is_entered_by(&self.mesh.corners(face), self.depth()))
            }
            None => self.overhung_neighbour(piece, &corners),
        })?;
        Some((
            at_fault,
            if self.pieces.piece_of(at_fault) == piece { Rule::Dented } else { Rule::Entered },
        ))
    }

    /// Finds a neighbouring face that the piece overhangs: the face is beyond a convex edge of the patch,
    /// and the way from the middle of that edge to one of the piece's `corners` leads well out of the
    /// solid. A thin piece can bridge a notch in this way, with no face buried in it.
    fn overhung_neighbour(&self, piece: usize, corners: &[Point]) -> Option<FaceId> {
        let (mesh, well_out) = (self.mesh, 4.0 * self.depth());
        let half_width =
            |face: FaceId| mesh.face_area(face) / triangle::longest_edge(&mesh.corners(face));
        let is_overhung = |&(own, side, other): &(FaceId, usize, FaceId)| {
            let ([a, b, c], ours) = (mesh.corners(other), mesh.corners(own));
            let middle = ours[side].lerp(&ours[(side + 1) % 3], 0.5);
            // Within this distance of the middle, the surface is just the two faces.
            let room = half_width(own).min(half_width(other));
            Plane::of(&a, &b, &c).is_some_and(|plane| {
                let leads_out = |p: &Point| {
                    let height = plane.height(p);
                    height > well_out && well_out * (p - middle).norm() < room * height
                };
                plane.lowest(&ours) < -self.depth()
                    && corners.iter().step_by(corners.len().div_ceil(MOST_RIM_TESTS)).any(leads_out)
            })
        };
        let edges = self.pieces.patch(piece).iter().flat_map(|&own| {
            let links = mesh.links(own).into_iter().enumerate();
            links.filter_map(move |(side, link)| Some((own, side, link.face()?)))
        });
        let mut rim = edges.filter(|&(_, _, other)| self.pieces.piece_of(other) != piece);
        rim.find(is_overhung).map(|(_, _, other)| other)
    }

    /// The direction that a face looks in, unless it is a sliver.
    fn front_of(&self, face: FaceId) -> Option<Vector> {
        let corners = self.mesh.corners(face);
        let length = triangle::longest_edge(&corners);
        let normal = predicates::normal(&corners[0], &corners[1], &corners[2]);
        let widest_sliver = self.depth().min(SLIVER_ASPECT * length + self.rounding);
        (normal.norm() > widest_sliver * length).then(|| normal.normalize())
    }
}

/// Measures faces against one solid hull.
struct HullTest<'a> {
    validator: &'a Validator<'a>,
    hull: &'a Polytope,
    clipper: Clipper,
    hint: u32,
    /// The side that was nearest to the last face that needed a full search.
    last: Option<Plane>,
}

impl HullTest<'_> {
    /// Whether part of `face` is deeper than the tolerance below every side that looks its way.
    fn is_buried(&mut self, face: FaceId, front: Option<Vector>) -> bool {
        let (corners, depth) = (self.validator.mesh.corners(face), self.validator.depth());
        let counts = |side: &Plane| front.is_none_or(|front| side.normal.dot(&front) > 0.0);
        if self.has_side_at_hand(&corners, |side| counts(side) && side.lowest(&corners) >= -depth) {
            return false;
        }
        let mut sides = self.hull.facets().map(|facet| facet.plane).filter(counts);
        self.last = sides.clone().max_by(|a, b| a.lowest(&corners).total_cmp(&b.lowest(&corners)));
        self.clipper.reset(&corners, &Vector::zeros());
        sides.all(|side| self.clipper.keep_below(&side, depth))
    }

    /// Whether `face` enters the hull. Nothing can be buried where a piece that faces `up` is thinner than
    /// the tolerance. There the rule is that of a flat piece: a face enters if it hangs from the piece's
    /// top and the piece overhangs it.
    fn is_entered_by(&mut self, face: FaceId, up: Option<Vector>) -> bool {
        if self.is_buried(face, None) {
            return true;
        }
        let (Some(up), Some(front)) = (up, self.validator.front_of(face)) else { return false };
        let (corners, depth) = (self.validator.mesh.corners(face), self.validator.depth());
        let margin = 2.0 * self.validator.rounding;
        let rests_on = |side: &Plane| {
            let is_underside = side.normal.dot(&up) < -0.9;
            side.lowest(&corners) >= if is_underside { -margin } else { -2.0 * depth }
        };
        if self.has_side_at_hand(&corners, rests_on) {
            return false;
        }
        let sides = self.hull.facets().map(|facet| facet.plane);
        let mut is_overhung_by = |length: f64| {
            self.clipper.reset(&corners, &(front * length));
            sides.clone().all(|side| self.clipper.keep_below(&side, margin))
        };
        is_overhung_by(2.0 * depth)
            && is_overhung_by(self.validator.limit + self.validator.rounding)
            && !sides.clone().any(|side| rests_on(&side))
            && sides
                .filter(|side| side.normal.dot(&up) > 0.9)
                .any(|top| self.clipper.clone().keep_below(&top.flipped(), -depth))
    }

    /// Tries the sides most likely to pass `test`, to spare a large hull a full search.
    fn has_side_at_hand(&mut self, corners: &Triangle, test: impl Fn(&Plane) -> bool) -> bool {
        let (points, centre) = (self.validator.mesh.positions(), triangle::centroid(corners));
        self.last.as_ref().is_some_and(&test)
            || self
                .hull
                .facet_toward(points, &centre, &mut self.hint)
                .is_some_and(|facet| test(&facet.plane))
    }
}

/// A flat piece: one at most twice the tolerance thick, so that nothing could be buried in it.
struct FlatHull {
    middle: Plane,
    /// Half the piece's thickness, plus the tolerance.
    band: f64,
    rim: Vec<Plane>,
}

impl FlatHull {
    fn around(corners: &[Point], up: Vector, tolerance: f64) -> Option<Self> {
        let (low, high) = span(corners.iter().map(|p| up.dot(&(p - corners[0]))));
        if high - low > 2.0 * tolerance {
            return None;
        }
        let middle = Plane { normal: up, through: corners[0] + up * (low + high) / 2.0 };
        let ring =
            polygon::outline(corners, |p| tangents(&up).map(|axis| axis.dot(&(p - corners[0]))));
        let wall = |(from, to): (Point, Point)| {
            Some(Plane { normal: (to - from).cross(&up).try_normalize(0.0)?, through: from })
        };
        let rim: Vec<Plane> = polygon::sides(&ring).filter_map(wall).collect();
        (rim.len() >= 3).then_some(Self { middle, band: (high - low) / 2.0 + tolerance, rim })
    }

    /// Whether `face` runs inwards from more than `margin` inside the rim.
    fn is_entered_by(&self, face: &Triangle, margin: f64) -> bool {
        let height = |p: &Point| self.middle.height(p);
        let (low, high) = span(face.iter().map(height));
        if low >= -self.band || high < -self.band {
            return false;
        }
        let mut trace: Vec<Point> =
            face.iter().copied().filter(|p| height(p).abs() <= self.band).collect();
        for below in face.iter().filter(|p| height(p) < -self.band) {
            for above in face.iter().filter(|p| height(p) > self.band) {
                trace.push(
                    below + (above - below) * (height(below) / (height(below) - height(above))),
                );
            }
        }
        let mut clipper = Clipper::default();
        clipper.reset(&[trace[0], trace[0], trace[trace.len() - 1]], &Vector::zeros());
        self.rim.iter().all(|wall| clipper.keep_below(wall, margin))
    }
}
