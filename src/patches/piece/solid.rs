//! The rules for solid pieces, as one test.
//!
//! Push any face of the mesh along its own normal by the tolerance. If it still meets the hull,
//! the hull is in front of it: a patch's own face is dented or looks inwards, or the hull leaves
//! the solid. Unlike a test of depth, this also catches a wall that passes through a thin wedge.
//! A face that meets the hull is *exempt* if it lies within the tolerance of some side, as a
//! wall that stands on a noisy floor does.
//!
//! The test splits over a union, so a new vertex needs only the tetrahedra that it adds.

use super::Patch;
use crate::geom::hull::{AffineSpan, Facet, Polytope};
use crate::geom::{Bounds, Clipper, Plane, Point, Triangle, Vector, span};
use crate::mesh::{FaceCluster, FaceId};
use crate::patches::Surface;

/// A side that looks against the patch by more than this cosine is its underside. A face is not exempt for
/// being near the underside, because the walls of a bridged notch hang from it.
const UNDERSIDE_COSINE: f64 = -0.5;
/// Up to this many faces or vertices, boxes and plain scans are quicker than anything cleverer.
pub(super) const SMALL: usize = 32;

/// A face that may meet the hull, for as long as this side of the hull stays as it is.
#[derive(Clone, Copy, Debug)]
struct Exemption {
    face: FaceId,
    side: Plane,
    is_underside: bool,
}

fn is_underside(side: &Plane, patch: &Patch) -> bool {
    let cosine = side.normal.dot(&patch.facing);
    cosine < 0.0 && cosine < UNDERSIDE_COSINE * patch.facing.norm()
}

#[derive(Clone, Debug, Default)]
pub(super) struct SolidHull {
    hull: Polytope,
    exemptions: Vec<Exemption>,
    /// The face that last made a hull invalid. It is likely to do so for the next hull too.
    blocker: Option<FaceId>,
    // The remaining fields are working memory.
    revised: Vec<Exemption>,
    zone: Vec<Point>,
    cells: Vec<[Option<Plane>; 4]>,
    clipper: Clipper,
}

/// A face that is tested as if moved along its normal by the tolerance.
struct PushedFace {
    face: FaceId,
    corners: Triangle,
    plane: Plane,
    slack: f64,
}

impl PushedFace {
    #[inline]
    fn new(surface: &Surface, face: FaceId) -> Self {
        Self {
            face,
            corners: surface.mesh().corners(face),
            plane: surface.shape(face).plane,
            slack: surface.slack,
        }
    }

    /// How far outside `side` the pushed face is.
    #[inline]
    fn clearance(&self, side: &Plane) -> f64 {
        side.lowest(&self.corners) + self.slack * side.normal.dot(&self.plane.normal)
    }

    fn meets<'a>(&self, clipper: &mut Clipper, sides: impl IntoIterator<Item = &'a Plane>) -> bool {
        clipper.reset(&self.corners, &(self.plane.normal * self.slack));
        sides.into_iter().all(|side| clipper.keep_below(side, 0.0))
    }

    fn exemption<'a>(
        &self,
        surface: &Surface,
        patch: &Patch,
        is_own: bool,
        mut facets: impl Iterator<Item = &'a Facet>,
    ) -> Option<Exemption> {
        let has_front = !surface.shape(self.face).is_sliver;
        facets.find_map(|&Facet { plane: side, .. }| {
            let is_underside = is_underside(&side, patch);
            let allowed = match is_own {
                true if has_front && side.normal.dot(&self.plane.normal) < 1e-9 => return None,
                false if is_underside => surface.rounding,
                _ => self.slack,
            };
            (side.lowest(&self.corners) >= -allowed).then_some(Exemption {
                face: self.face,
                side,
                is_underside,
            })
        })
    }
}

/// Whether the plane of a pushed face misses the hull of `points`.
#[inline]
fn is_clear_of(surface: &Surface, face: FaceId, points: &[Point]) -> bool {
    let plane = &surface.shape(face).plane;
    let (low, high) = span(points.iter().map(|p| plane.height(p)));
    high <= surface.slack || low >= surface.slack
}

/// Whether every pushed face of `cluster` is above all of `points`, or outside one of `sides`.
fn is_cluster_clear(
    surface: &Surface,
    cluster: &FaceCluster,
    points: &[Point],
    mut sides: impl Iterator<Item = Plane>,
) -> bool {
    let (slack, rounding) = (surface.slack, surface.cluster_rounding());
    cluster.highest(points) < slack - rounding
        || sides.any(|side| cluster.lowest_pushed(&side, slack) > rounding)
}

impl SolidHull {
    pub fn hull(&self) -> &Polytope {
        &self.hull
    }

    /// Becomes the hull of `patch`, and tests it against every face nearby.
    pub fn rebuild(
        &mut self,
        surface: &Surface,
        patch: &Patch,
        is_member: impl Fn(FaceId) -> bool,
    ) -> bool {
        // A patch that is flat but has faces that look both ways is folded over.
        self.build_hull(surface, &patch.vertices)
            && !self.find_blocker(surface, patch, |_| true, is_member)
    }

    /// Whether a face from outside the patch enters the hull of `vertices`.
    pub fn is_entered_by_other_face(
        &mut self,
        surface: &Surface,
        patch: &Patch,
        vertices: &[u32],
        is_member: impl Fn(FaceId) -> bool,
    ) -> bool {
        self.build_hull(surface, vertices)
            && self.find_blocker(surface, patch, |face| !is_member(face), |_| false)
    }

    /// Takes in the patch's last `face` and its new `vertex`, if the rules allow.
    pub fn extend(
        &mut self,
        surface: &Surface,
        patch: &Patch,
        face: FaceId,
        vertex: Option<u32>,
        is_member: impl Fn(FaceId) -> bool,
    ) -> bool {
        let points = surface.mesh().positions();
        let apex =
            vertex.filter(|&vertex| self.hull.survey(points, vertex)).map(|v| &points[v as usize]);
        self.revised.clear();
        for old in &self.exemptions {
            // The joining face may have been exempt while outside the patch, where the rule is more
            // lenient.
            let is_standing = old.face != face
                && old.is_underside == is_underside(&old.side, patch)
                && apex.is_none_or(|apex| old.side.height(apex) <= 0.0);
            if is_standing {
                self.revised.push(*old);
                continue;
            }
            let (pushed, is_own) = (PushedFace::new(surface, old.face), is_member(old.face));
            let renewed = match apex {
                Some(_) => pushed.exemption(surface, patch, is_own, self.hull.prospective_facets()),
                None => pushed.exemption(surface, patch, is_own, self.hull.facets()),
            };
            let Some(renewed) = renewed else { return false };
            self.revised.push(renewed);
        }
        if let Some(apex) = apex {
            if self.is_growth_entered(surface, patch, apex, is_member) {
                return false;
            }
            self.hull.commit();
        }
        std::mem::swap(&mut self.exemptions, &mut self.revised);
        true
    }

    fn build_hull(&mut self, surface: &Surface, vertices: &[u32]) -> bool {
        let points = surface.mesh().positions();
        let AffineSpan::Space(simplex) = AffineSpan::of(points, vertices) else { return false };
        self.hull.rebuild(points, simplex, vertices);
        self.exemptions.clear();
        self.zone.clear();
        self.zone.extend(vertices.iter().map(|&vertex| points[vertex as usize]));
        true
    }

    /// Tests the whole hull against the faces that pass `is_tested`.
    fn find_blocker(
        &mut self,
        surface: &Surface,
        patch: &Patch,
        is_tested: impl Fn(FaceId) -> bool,
        is_member: impl Fn(FaceId) -> bool,
    ) -> bool {
        let Self { hull, exemptions, zone, clipper, .. } = self;
        let bounds = Bounds::around(zone.iter().copied()).grown(surface.slack);
        let (mut hint, mut last_side) = (0, None);
        let mut blocks = |face: FaceId| {
            if !is_tested(face) || (zone.len() <= SMALL && is_clear_of(surface, face, zone)) {
                return false;
            }
            let pushed = PushedFace::new(surface, face);
            let clears = |side: &Plane| pushed.clearance(side) >= 0.0;
            let centre = crate::geom::triangle::centroid(&pushed.corners);
            if last_side.is_some_and(clears)
                || hull
                    .facet_toward(surface.mesh().positions(), &centre, &mut hint)
                    .is_some_and(|f| clears(&f.plane))
            {
                return false;
            }
            // The best side is taken, not the first, because on a noisy flat it will clear the next faces
            // too.
            let sides = hull.facets().map(|facet| &facet.plane);
            let scored = sides.clone().map(|side| (pushed.clearance(side), side));
            let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, side)| side);
            if best.is_some_and(clears) {
                last_side = best;
                return false;
            }
            pushed.meets(clipper, sides) && {
                let exemption = pushed.exemption(surface, patch, is_member(face), hull.facets());
                exemptions.extend(exemption);
                exemption.is_none()
            }
        };
        let blocker = self.blocker.filter(|&face| blocks(face)).or_else(|| {
            let is_clear = |cluster: &FaceCluster| {
                let sides = hull.facets().take(2 * SMALL).map(|facet| facet.plane);
                is_cluster_clear(surface, cluster, zone, cluster.planes_around(zone).chain(sides))
            };
            surface.tree().find(|b| b.overlaps(&bounds), is_clear, blocks)
        });
        self.blocker = blocker.or(self.blocker);
        blocker.is_some()
    }

    /// Tests the tetrahedra between the surveyed `apex` and the facets that it sees.
    fn is_growth_entered(
        &mut self,
        surface: &Surface,
        patch: &Patch,
        apex: &Point,
        is_member: impl Fn(FaceId) -> bool,
    ) -> bool {
        let Self { hull, revised, zone, cells, clipper, .. } = self;
        let at = |vertex: u32| &surface.mesh().positions()[vertex as usize];
        zone.clear();
        zone.push(*apex);
        zone.extend(hull.cone().iter().map(|facet| at(facet.corners[0])));
        if hull.cone().len() < hull.visible().count() + 2 {
            zone.extend(hull.visible().flat_map(|facet| facet.corners.map(at)));
        }
        cells.clear();
        let bounds = Bounds::around(zone.iter().copied()).grown(surface.slack);
        let floor = (patch.faces.len() > SMALL).then(|| plane_under(hull, zone));
        let is_near = |b: &Bounds| {
            let is_within = |side: &Plane| side.lowest_of_box(b) <= surface.slack;
            b.overlaps(&bounds)
                && floor.is_none_or(|floor| {
                    is_within(&floor) && hull.cone().iter().all(|f| is_within(&f.plane))
                })
        };
        let blocks = |face: FaceId| {
            if is_clear_of(surface, face, zone) {
                return false;
            }
            let pushed = PushedFace::new(surface, face);
            if hull.cone().iter().any(|facet| pushed.clearance(&facet.plane) >= 0.0) {
                return false;
            }
            if cells.is_empty() {
                cells.extend(hull.visible().map(|facet| {
                    let [a, b, c] = facet.corners.map(at);
                    [
                        Some(facet.plane.flipped()),
                        Plane::of(a, b, apex),
                        Plane::of(b, c, apex),
                        Plane::of(c, a, apex),
                    ]
                }));
            }
            cells.iter().any(|cell| pushed.meets(clipper, cell.iter().flatten()))
                && revised.iter().all(|exemption| exemption.face != pushed.face)
                && {
                    let exemption = pushed.exemption(
                        surface,
                        patch,
                        is_member(pushed.face),
                        hull.prospective_facets(),
                    );
                    revised.extend(exemption);
                    exemption.is_none()
                }
        };
        // The planes of a flat tetrahedron reach beyond its corners. What they refuse there must stay
        // refused, for a seed to give the same pieces in every release.
        let is_clear = |cluster: &FaceCluster| {
            let is_bounded =
                hull.visible().all(|facet| facet.plane.height(apex) > surface.rounding);
            let around = is_bounded.then(|| cluster.planes_around(zone)).into_iter().flatten();
            is_cluster_clear(
                surface,
                cluster,
                zone,
                around.chain(hull.cone().iter().map(|facet| facet.plane)),
            )
        };
        surface.tree().find(is_near, is_clear, blocks).is_some()
    }
}

/// A plane with the added volume on its inner side and most of the old hull on its outer.
fn plane_under(hull: &Polytope, zone: &[Point]) -> Plane {
    let down: Vector = hull.visible().map(|facet| -facet.plane.normal).sum();
    let normal = down.try_normalize(0.0).unwrap_or(Vector::z());
    let (_, deepest) = span(zone.iter().map(|p| normal.dot(&(p - zone[0]))));
    Plane { normal, through: zone[0] + normal * deepest }
}
