//! The volume and the inertia of a mesh's solid, in which an overlap counts once.
//!
//! Both are integrals over the solid's boundary. Each face is cut wherever another meets it, so that each
//! side of a fragment is all material or all empty. A fragment counts if material lies on just one side of
//! it, and faces that coincide share that count.

use std::cell::OnceCell;
use std::ops::ControlFlow::Continue;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::nesting::{Cavities, ClosedShell};
use super::shell_search::{ClosedSet, Winding};
use super::{FaceId, FaceTree, Groups, Mesh, ShellKind};
use crate::geom::polygon::sides;
use crate::geom::{
    Bounds, BoxTree, FaceIndex, MassProperties, Plane, Point, Polygons, Triangle, Vector, Windings,
    even_sample, fan, span, triangle,
};
use crate::workers::{checkpoint, once_in_parallel};

/// Faces coincide within this share of the largest coordinate. It is far above the rounding of a
/// turned face, and far below that of any file.
const FLUSH: f64 = 1024.0 * f64::EPSILON;
/// Two faces that share a corner meet elsewhere too if they stay flush for this many times that distance.
const LEAST_CONTACT: f64 = 1e6;
/// The area of a solid's faces and of its boundary may differ by this share, from rounding alone.
const HIDDEN_AREA: f64 = 1e-11;
/// The solid is sampled instead after this many tests of a face against another face or a ray, plus
/// `MOST_TESTS_A_FACE` for each face. Faces that all cross each other would otherwise take too long.
const MOST_TESTS: usize = 200_000_000;
const MOST_TESTS_A_FACE: usize = 500;
/// This many samples give a volume to about a thousandth of the mesh's box.
const SAMPLES: usize = 1 << 16;
/// A fragment is judged at these shares of two of its sides, where no tip of a drawing is likely to rest.
const PROBE: [f64; 2] = [0.347_213_595, 0.313_810_673];

#[derive(Clone, Copy, Debug)]
pub(super) struct SolidMass {
    properties: MassProperties,
    is_sampled: bool,
    /// Whether every closed face has material behind it and none in front.
    is_own_boundary: bool,
}

impl Mesh {
    /// The volume of the mesh's solid. Cavities do not count, and where shells overlap it counts once.
    ///
    /// It is found when first needed, by a search for the faces that meet.
    pub fn volume(&self) -> f64 {
        self.mass_properties().volume
    }

    /// Whether so many of its faces cross that its [`volume`](Self::volume) comes from samples.
    pub fn is_volume_sampled(&self) -> bool {
        self.mass().is_sampled
    }

    pub(crate) fn mass_properties(&self) -> MassProperties {
        self.mass().properties
    }

    /// Whether the closed shells are just the solid's boundary: no face crosses another, or is an inner wall.
    pub(crate) fn is_own_boundary(&self) -> bool {
        self.mass().is_own_boundary
    }

    /// A box around each part of a face that does not bound the solid as it is wound. It is None if too many faces cross.
    pub(crate) fn hidden_boxes(&self) -> Option<Vec<Bounds>> {
        let fragments = Overlay::new(&self.spanned()).boundary()?.into_iter().flatten();
        Some(
            fragments
                .filter(|(_, weight, _)| *weight != 1.0)
                .map(|(corners, ..)| Bounds::around(corners))
                .collect(),
        )
    }

    /// The sum over the mesh's closed shells, which is quick but counts an overlap twice.
    pub(crate) fn summed_mass_properties(&self) -> MassProperties {
        let closed = self.faces().filter(|&face| self.solid().is_bounded_by(face));
        let faces = closed.map(|face| self.corners(face)).chain(self.span_corners());
        MassProperties::of(faces, &self.bounds().centre())
    }

    /// Whether one shell's faces could lie in another's material. A shell that crosses itself is taken as it is.
    #[inline]
    pub(crate) fn may_have_inner_walls(&self) -> bool {
        !self.solid().is_empty() && self.shells().len() > 1
    }

    /// The parts of the faces that have material on just one side. It is None if those are all of the faces, or if too many cross.
    pub(crate) fn skin(&self) -> Option<Vec<(Triangle, FaceId)>> {
        self.may_have_inner_walls().then_some(())?;
        let all = Overlay::new(&self.spanned()).boundary()?.concat();
        let own = all
            .iter()
            .filter(|(_, weight, face)| *weight != 0.0 && face.index() < self.face_count());
        let skin = Vec::from_iter(own.map(|&(corners, _, face)| (corners, face)));
        let is_whole = skin.len() == self.face_count()
            && skin.iter().all(|&(corners, face)| corners == self.corners(face));
        (!is_whole && !skin.is_empty()).then_some(skin)
    }

    fn mass(&self) -> &SolidMass {
        once_in_parallel(&self.0.mass, || {
            if self.solid().is_empty() {
                let properties = self.summed_mass_properties();
                return SolidMass { properties, is_sampled: false, is_own_boundary: true };
            }
            let spanned = self.spanned();
            let overlay = Overlay::new(&spanned);
            let Some(boundary) = overlay.boundary() else {
                return SolidMass {
                    properties: overlay.sample(),
                    is_sampled: true,
                    is_own_boundary: false,
                };
            };
            let weighted =
                || boundary.iter().flatten().map(|&(corners, weight, _)| (corners, weight));
            let closed = spanned.faces().filter(|&face| spanned.solid().is_bounded_by(face));
            let area: f64 = closed.map(|face| spanned.face_area(face)).sum();
            let bounding: f64 =
                weighted().map(|(corners, weight)| weight * triangle::area(&corners)).sum();
            SolidMass {
                properties: MassProperties::of_weighted(weighted(), &self.bounds().centre()),
                is_sampled: false,
                is_own_boundary: area - bounding <= HIDDEN_AREA * area,
            }
        })
    }
}

type Segment = [Point; 2];
/// Triangles, each with how much it counts toward the solid's boundary, from -1 to 1, and its face.
type Fragments = Vec<(Triangle, f64, FaceId)>;

/// The faces of a mesh with no spans, laid over one another.
struct Overlay<'a> {
    mesh: &'a Mesh,
    tree: FaceTree,
    flush: f64,
    /// Whether each vertex is used by more than one closed shell.
    is_shared: Vec<bool>,
    tests: AtomicUsize,
}

impl<'a> Overlay<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        let mut owners = vec![None; mesh.positions().len()];
        let mut is_shared = vec![false; owners.len()];
        for face in mesh.faces() {
            let Some(shell) = mesh.solid().shell_of(face) else { continue };
            for vertex in mesh.vertices_of(face).map(|vertex| vertex as usize) {
                is_shared[vertex] |= *owners[vertex].get_or_insert(shell) != shell;
            }
        }
        let flush = FLUSH * mesh.bounds().largest_coordinate();
        Self { mesh, tree: FaceTree::new(mesh), flush, is_shared, tests: AtomicUsize::new(0) }
    }

    /// Adds `tests` to the count. Returns None once there have been too many.
    fn spend(&self, tests: usize) -> Option<()> {
        checkpoint();
        let most = MOST_TESTS + MOST_TESTS_A_FACE * self.mesh.face_count();
        (self.tests.fetch_add(tests, Relaxed) + tests <= most).then_some(())
    }

    /// The solid's boundary, in several lists, or None if it takes too many tests.
    fn boundary(&self) -> Option<Vec<Fragments>> {
        let (mesh, solid) = (self.mesh, self.mesh.solid());
        let numbers = (0..mesh.face_count() as u32).into_par_iter().map(FaceId);
        let met = numbers.filter(|&face| solid.is_bounded_by(face)).filter_map(|face| {
            // Once the tests have run out, each face gives up at once.
            let cuts = if self.spend(0).is_some() { self.cuts_in(face)? } else { Vec::new() };
            Some(self.fragments(face, cuts).map(|fragments| (face, fragments)))
        });
        let (met, mut boundary): (Vec<FaceId>, Vec<Fragments>) = met.collect::<Option<_>>()?;

        let (mut is_met, mut regions) =
            (vec![false; mesh.face_count()], Groups::new(mesh.face_count()));
        met.iter().for_each(|face| is_met[face.index()] = true);
        let mut in_met_shells = Vec::new();
        let shells = solid.faces_by_shell();
        for ((faces, is_buried), shell) in
            shells.iter().zip(self.burials(&shells)).zip(mesh.shells())
        {
            let free = faces.iter().filter(|face| !is_met[face.index()]);
            if free.clone().count() < faces.len() {
                in_met_shells.extend(free.map(|face| face.0));
            } else if !is_buried || shell.kind == ShellKind::Cavity {
                boundary.push(free.map(|&face| (mesh.corners(face), 1.0, face)).collect());
            }
        }
        // Neighbouring faces that nothing meets have the same material on their sides, so one face is
        // tested for all.
        for &face in &in_met_shells {
            let neighbours = mesh.links(FaceId(face)).into_iter().filter_map(|link| link.face());
            neighbours
                .filter(|other| !is_met[other.index()])
                .for_each(|it| regions.join(face, it.0));
        }
        let weighed = regions.gather(in_met_shells).into_par_iter().map(|region| {
            let faces = region.iter().map(|&face| mesh.corners(FaceId(face)));
            let weight = self.weight(&largest(faces.clone())?)?;
            Some(
                faces
                    .zip(&region)
                    .map(|(corners, &face)| (corners, weight, FaceId(face)))
                    .collect(),
            )
        });
        boundary.extend(weighed.collect::<Option<Vec<Fragments>>>()?);
        self.spend(0).map(|()| boundary)
    }

    /// For each of the closed `shells`, whether it lies wholly in the material of the others.
    fn burials(&self, shells: &[Vec<FaceId>]) -> Vec<bool> {
        let corners = |face: u32| self.mesh.corners(FaceId(face));
        let measure = |faces: &Vec<FaceId>| {
            let faces = faces.iter().map(|face| face.0).collect();
            ClosedShell::new(ClosedSet { faces, winding: Winding::AsInput }, corners)
        };
        Cavities::with_burials(&Vec::from_iter(shells.iter().map(measure)), corners, 0.0).1
    }

    /// The segments along which other faces meet the inside of `face`. Returns None if only its own
    /// neighbours meet it, along its rim.
    fn cuts_in(&self, face: FaceId) -> Option<Vec<Segment>> {
        let (mesh, corners) = (self.mesh, self.mesh.corners(face));
        let Some(plane) = plane_of(&corners) else { return Some(Vec::new()) };
        let (rim, centre) = (OnceCell::<Vec<Plane>>::new(), triangle::centroid(&corners));
        let mut hubs = mesh.vertices_of(face).to_vec();
        hubs.retain(|&vertex| !self.is_shared[vertex as usize]);
        let (mut cuts, mut is_met, mut tests) = (Vec::new(), hubs.len() < 3, 0);
        let _ = self.tree.search_near::<()>(&corners, self.flush, &hubs, |other| {
            tests += 1;
            let (vertices, others) = (mesh.vertices_of(other), mesh.corners(other));
            let unshared = || (0..3).filter(|&k| !hubs.contains(&vertices[k]));
            // Most faces nearby leave the plane on one side, from no more than the corners that they share.
            let (low, high) = span(unshared().map(|k| plane.height(&others[k])));
            if low > self.flush
                || high < -self.flush
                || other == face
                || !mesh.solid().is_bounded_by(other)
            {
                return Continue(());
            }
            // A neighbour that is folded back over the face may cover it, with no edge across it.
            is_met |= low >= -self.flush
                && high <= self.flush
                && triangle::foot(&others, &centre).is_some();
            let rim = rim.get_or_init(|| plane.upright_around(&corners).collect());
            let is_contact = |[from, to]: Segment| match unshared().count() {
                3 => true,
                2 => (to - from).norm() > LEAST_CONTACT * self.flush,
                _ => false,
            };
            for segment in self.section(&others, &plane) {
                cuts.extend(clipped(segment, rim, -self.flush));
                is_met |= clipped(segment, rim, self.flush).is_some_and(is_contact);
            }
            Continue(())
        });
        self.spend(tests);
        (is_met || !cuts.is_empty()).then_some(cuts)
    }

    /// Where a triangle meets `plane`: along one segment, or along all its sides if it lies in it.
    fn section(&self, corners: &Triangle, plane: &Plane) -> impl Iterator<Item = Segment> + use<> {
        let level = |height: f64| if height.abs() <= self.flush { 0.0 } else { height };
        let (mut points, mut count) = (*corners, 0);
        for ((from, start), (to, end)) in sides(&corners.map(|p| (p, level(plane.height(&p))))) {
            if start == 0.0 || start * end < 0.0 {
                points[count] =
                    if start == 0.0 { from } else { from + (to - from) * (start / (start - end)) };
                count += 1;
            }
        }
        (0..[0, 0, 1, 3][count]).map(move |k| [points[k], points[(k + 1) % 3]])
    }

    /// Cuts `face` along each of `cuts` in turn, and weighs what is left.
    fn fragments(&self, face: FaceId, mut cuts: Vec<Segment>) -> Option<Fragments> {
        let (corners, mut fragments) = (self.mesh.corners(face), Vec::new());
        let Some(plane) = plane_of(&corners) else { return Some(fragments) };
        // The cuts are scrambled. In their order along a curve, each would separate only itself from the
        // rest.
        cuts.sort_unstable_by_key(|[p, _]| p.coords.sum().to_bits().reverse_bits());
        let mut whole = Polygons::default();
        whole.push(corners);
        let mut waiting = vec![(whole, cuts)];
        while let Some((polygon, mut cuts)) = waiting.pop() {
            self.spend(cuts.len())?;
            let mut along_last = std::iter::from_fn(|| cuts.pop());
            if let Some(cut) = along_last.find_map(|[from, to]| plane.upright_along(&from, &to)) {
                for (half, side) in polygon.split(&cut).into_iter().zip([cut, cut.flipped()]) {
                    let own = cuts.iter().filter_map(|&it| clipped(it, &[side], -self.flush));
                    waiting.extend((!half.points().is_empty()).then(|| (half, own.collect())));
                }
            } else if let Some(probe) = largest(fan(polygon.points())) {
                let weight = self.weight_at(&probe, &plane)?;
                fragments.extend(fan(polygon.points()).map(|corners| (corners, weight, face)));
            }
        }
        Some(fragments)
    }

    fn weight(&self, corners: &Triangle) -> Option<f64> {
        plane_of(corners).map_or(Some(0.0), |plane| self.weight_at(corners, &plane))
    }

    /// How much a triangle in `plane` counts: 1 for material behind it, less 1 for material in front,
    /// divided among the faces that coincide there.
    fn weight_at(&self, corners: &Triangle, plane: &Plane) -> Option<f64> {
        let p = corners[0]
            + (corners[1] - corners[0]) * PROBE[0]
            + (corners[2] - corners[0]) * PROBE[1];
        let [behind, before] =
            [-self.flush, self.flush].map(|step| self.holds(&(p + plane.normal * step)));
        let (around, mut coincident) = (Bounds::around([p]).grown(self.flush), 0);
        if behind != before {
            self.boxes().for_each(
                |bounds| bounds.overlaps(&around),
                |face| {
                    let nearest = triangle::closest_to_point(&self.mesh.corners(FaceId(face)), &p);
                    let is_here = (nearest - p).norm() <= self.flush;
                    coincident +=
                        i32::from(is_here && self.mesh.solid().is_bounded_by(FaceId(face)));
                },
            );
        }
        self.spend(0)
            .map(|()| (f64::from(behind) - f64::from(before)) / f64::from(coincident.max(1)))
    }

    fn boxes(&self) -> &BoxTree {
        self.tree.boxes()
    }

    fn holds(&self, p: &Point) -> bool {
        self.mesh.encloses(p, self, &mut Windings::default())
    }

    fn sample(&self) -> MassProperties {
        let bounds = self.mesh.bounds();
        let point = |k| bounds.min + bounds.size().component_mul(&Vector::from(even_sample(k)));
        let inside: Vec<Point> =
            (0..SAMPLES).into_par_iter().map(point).filter(|p| self.holds(p)).collect();
        let share = bounds.size().product() / SAMPLES as f64;
        MassProperties::of_samples(inside.into_iter().map(|p| (p, share)), &bounds.centre())
    }
}

impl FaceIndex for Overlay<'_> {
    fn along_x(&self, p: &Point, mut visit: impl FnMut(u32)) {
        let mut tests = 0;
        self.boxes().along_x(p, |face| {
            tests += 1;
            visit(face);
        });
        self.spend(tests);
    }
}

fn plane_of([a, b, c]: &Triangle) -> Option<Plane> {
    Plane::of(a, b, c)
}

fn largest(triangles: impl Iterator<Item = Triangle>) -> Option<Triangle> {
    triangles.max_by(|a, b| triangle::area(a).total_cmp(&triangle::area(b)))
}

/// The part of a segment that is under `height` above each of the `planes`.
fn clipped(mut segment: Segment, planes: &[Plane], height: f64) -> Option<Segment> {
    for plane in planes {
        let [start, end] = segment.map(|p| plane.height(&p) - height);
        match (start < 0.0, end < 0.0) {
            (false, false) => return None,
            (true, true) => {}
            (is_start_kept, _) => {
                let crossing = segment[0] + (segment[1] - segment[0]) * (start / (start - end));
                segment[usize::from(is_start_kept)] = crossing;
            }
        }
    }
    Some(segment)
}
