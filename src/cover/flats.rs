//! Large flat faces, and the films that keep hulls from rising through them.
//!
//! A film is a convex polygon that lies just above a face. The films of a face cover it, except for a
//! sliver around whatever stands on it or hangs just over it.

use std::collections::HashSet;

use super::body::Body;
use super::keep_out::KeepOut;
use crate::geom::polygon::{area_vector, outline, sides};
use crate::geom::{Bounds, BoxTree, Plane, Point, Polygons, Vector, span, tangents, triangle};
use crate::mesh::{FaceId, Groups};
use crate::workers::checkpoint;

/// The vertices of a flat face are within the first of these distances of one plane or, if their file is
/// rounded more coarsely, within up to the second.
const FLATNESS: [f64; 2] = [1e-5, 2e-4];
/// A bend of under this many radians, which is about a degree, does not end a face.
const FAINT_BEND: f64 = 0.02;
/// A smaller set of coplanar faces is of no interest, even as part of a larger one.
const LEAST_FACET_AREA: f64 = 2e-4;
/// A face is large if it has this area, and a point this far from its outline and from all that stands on it.
const LEAST_AREA: f64 = 0.01;
const LEAST_ROOM: f64 = 0.03;
/// A polygon of less area is what rounding leaves between two cuts.
const SPECK: f64 = 1e-12;
/// A film stops between these shares of the error from whatever stands on its face.
const SLIVER: [f64; 2] = [0.35, 0.7];

/// Connected faces that lie in one plane.
#[derive(Clone)]
pub(super) struct FlatFace {
    pub faces: Vec<u32>,
    /// The plane through its highest vertex.
    pub plane: Plane,
    area: f64,
    /// Whether it is a thin wall, with no material behind it.
    pub is_sheet: bool,
}

fn flatness(body: &Body) -> f64 {
    (2.0 * body.mesh.rounding_step() / body.unit).clamp(FLATNESS[0], FLATNESS[1])
}

/// The sets of connected faces that lie in one plane. Each is grown from its largest face.
pub(super) fn flat_faces_of(body: &Body) -> Vec<FlatFace> {
    let (mesh, corners) = (&body.mesh, |face: u32| &body.boundary[face as usize]);
    let areas: Vec<Vector> = mesh.faces().map(|face| area_vector(corners(face.0)) / 2.0).collect();
    let mut seeds: Vec<u32> = (0..mesh.face_count() as u32).collect();
    seeds.sort_by_cached_key(|&face| !areas[face as usize].norm().to_bits());
    let (mut is_taken, mut found) = (vec![false; seeds.len()], Vec::new());
    for seed in seeds {
        checkpoint();
        let (mut facing, through) = (areas[seed as usize], corners(seed)[0]);
        if std::mem::replace(&mut is_taken[seed as usize], true) || facing.norm() == 0.0 {
            continue;
        }
        let (mut faces, mut done) = (vec![seed], 0);
        while let Some(&face) = faces.get(done) {
            let plane = Plane { normal: facing.normalize(), through };
            for FaceId(next) in mesh.links(FaceId(face)).into_iter().filter_map(|link| link.face())
            {
                let is_flush =
                    corners(next).iter().all(|p| plane.height(p).abs() <= flatness(body));
                if is_flush && !is_taken[next as usize] && areas[next as usize].dot(&facing) >= 0.0
                {
                    is_taken[next as usize] = true;
                    facing += areas[next as usize];
                    faces.push(next);
                }
            }
            done += 1;
        }
        if facing.norm() >= LEAST_FACET_AREA && !is_warped(body, &faces, &areas) {
            found.push(FlatFace::new(body, faces, facing, !body.is_solid_at(seed)));
        }
    }
    found
}

/// Whether so much of the outline of `faces` is a faint bend that they are only part of a warped face.
fn is_warped(body: &Body, faces: &[u32], areas: &[Vector]) -> bool {
    let (own, normal) = (HashSet::<_>::from_iter(faces), areas[faces[0] as usize].normalize());
    let (mut faint, mut all) = (0.0, 0.0);
    for &face in faces {
        for ((from, to), link) in
            sides(&body.boundary[face as usize]).zip(body.mesh.links(FaceId(face)))
        {
            let beyond = link.face().map(|FaceId(other)| other);
            if beyond.is_none_or(|other| !own.contains(&other)) {
                let is_faint = |other: u32| {
                    areas[other as usize].angle(&normal) < FAINT_BEND
                        && areas[other as usize].norm() > 0.0
                };
                all += (to - from).norm();
                faint += if beyond.is_some_and(is_faint) { (to - from).norm() } else { 0.0 };
            }
        }
    }
    faint > all / 4.0
}

/// The large flat faces, with each side of a sheet as one of its own. Faces of one plane that are
/// within `gap` of each other count as one, as the tiles of a floor do.
pub(super) fn large_flat_faces(body: &Body, gap: f64) -> Vec<FlatFace> {
    let sheets = body.flat_faces.iter().filter(|it| it.is_sheet);
    let backs = sheets.map(|it| FlatFace::new(body, it.faces.clone(), -it.facing(), true));
    let all: Vec<FlatFace> = body.flat_faces.iter().cloned().chain(backs).collect();
    let boxes: Vec<Bounds> = all.iter().map(|it| Bounds::around(it.points(body))).collect();
    let (tree, mut groups) = (BoxTree::new(boxes.iter().copied()), Groups::new(all.len()));
    for (flat, number) in all.iter().zip(0..) {
        let near = boxes[number as usize].grown(gap);
        tree.for_each(
            |bounds| bounds.overlaps(&near),
            |other| {
                if flat.holds(body, &all[other as usize]) {
                    groups.join(number, other);
                }
            },
        );
    }
    let merged = |numbers: Vec<u32>| {
        let own = || numbers.iter().map(|&number| &all[number as usize]);
        let faces = own().flat_map(|it| it.faces.iter().copied()).collect();
        let facing = own().map(FlatFace::facing).sum();
        FlatFace::new(body, faces, facing, own().any(|it| it.is_sheet))
    };
    // A chain of faces that are each flush with the next can still bend.
    let is_large = |it: &FlatFace| {
        it.area >= LEAST_AREA
            && it.points(body).all(|p| it.plane.height(&p) >= -4.0 * flatness(body))
    };
    groups.gather(0..all.len() as u32).into_iter().map(merged).filter(is_large).collect()
}

impl FlatFace {
    fn new(body: &Body, faces: Vec<u32>, facing: Vector, is_sheet: bool) -> Self {
        let plane = Plane { normal: facing.normalize(), through: Point::origin() };
        let mut flat = Self { faces, plane, area: facing.norm(), is_sheet };
        flat.plane = plane.raised(span(flat.points(body).map(|p| plane.height(&p))).1);
        flat
    }

    fn facing(&self) -> Vector {
        self.plane.normal * self.area
    }

    fn points<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = Point> + 'a {
        self.faces.iter().flat_map(|&face| body.boundary[face as usize])
    }

    /// Whether `other` lies in this face's plane, and looks the same way.
    fn holds(&self, body: &Body, other: &Self) -> bool {
        self.plane.normal.dot(&other.plane.normal) > 0.99
            && other.points(body).all(|p| self.plane.height(&p).abs() <= flatness(body))
    }

    /// Whether the material behind the face is less than `depth` thick.
    pub fn is_thinner_than(&self, body: &Body, depth: f64) -> bool {
        let middle = triangle::centroid(&body.boundary[self.faces[0] as usize]);
        self.is_sheet || !body.contains(&(middle - self.plane.normal * depth))
    }

    /// The films that lie `lift` above the face. It has none if it leaves no room to rest on.
    pub fn films(&self, body: &Body, lift: f64, error: f64) -> Vec<KeepOut> {
        let sliver = SLIVER.map(|share| share * error);
        let (level, below) = (self.plane.raised(lift), self.plane.raised(lift / 2.0));
        let ring = level.outline_of(&Vec::from_iter(self.points(body)));
        let near = Bounds::around(ring.iter().copied()).grown(sliver[1] + lift);
        let footprints = footprints(body, &near, &below, sliver[1].max(lift));
        let mut whole = Polygons::default();
        whole.push(ring.iter().copied());
        let rim = sides(&ring).filter_map(|(from, to)| level.upright_along(&from, &to));
        let inset = rim.fold(whole.clone(), |left, side| {
            let [inside, _] = left.split(&side.raised(-LEAST_ROOM));
            inside
        });
        if open_polygons(body, inset, &footprints, [LEAST_ROOM / 2.0, LEAST_ROOM]).is_empty() {
            return Vec::new();
        }
        let films = open_polygons(body, whole, &footprints, sliver);
        films.iter().map(|film| KeepOut::new(film.points(), 0.0, Some(below))).collect()
    }
}

/// Convex polygons that make up the part of `whole` which is outside the body and clear of the
/// `footprints`. Each is at least `least` from them, and all that is `most` from them is covered.
fn open_polygons(
    body: &Body,
    whole: Polygons,
    footprints: &[Vec<Plane>],
    [least, most]: [f64; 2],
) -> Vec<Polygons> {
    let (mut waiting, mut open) = (vec![(whole, Vec::from_iter(footprints))], Vec::new());
    waiting.retain(|(polygon, _)| polygon.points().len() > 2);
    // Each pass leaves its pieces with one footprint fewer.
    while let Some((mut polygon, mut footprints)) = waiting.pop() {
        checkpoint();
        let corners = polygon.points();
        let reaches = |side: &Plane| corners.iter().any(|p| side.height(p) < least);
        footprints.retain(|sides| sides.iter().all(reaches));
        if footprints.is_empty() {
            let middle = corners.iter().map(|p| p.coords).sum::<Vector>() / corners.len() as f64;
            let is_open = area_vector(corners).norm() > SPECK && !body.contains(&middle.into());
            open.extend(is_open.then_some(polygon));
            continue;
        }
        for side in footprints.swap_remove(footprints.len() / 2) {
            let [inside, outside] = polygon.split(&side.raised(most));
            waiting.extend((outside.points().len() > 2).then(|| (outside, footprints.clone())));
            polygon = inside;
        }
    }
    open
}

/// For each face that is in `bounds` and has a part up to `height` above `floor`, the upright planes
/// around that part. They turn by at most a right angle, so moving them out by d adds under 1.5 d.
fn footprints(body: &Body, bounds: &Bounds, floor: &Plane, height: f64) -> Vec<Vec<Plane>> {
    let footprint = |face: u32| {
        let mut whole = Polygons::default();
        whole.push(body.boundary[face as usize]);
        let [_, above] = whole.split(floor);
        let [low, _] = above.split(&floor.raised(height));
        let corners = Some(floor.outline_of(low.points())).filter(|it| !it.is_empty())?;
        let mut edges: Vec<Vector> = sides(&corners).map(|(from, to)| to - from).collect();
        edges.sort_by(|a, b| b.norm_squared().total_cmp(&a.norm_squared()));
        let along = edges[0].try_normalize(0.0).unwrap_or(tangents(&floor.normal)[0]);
        let outward = |edge: &Vector| edge.cross(&floor.normal).try_normalize(0.0);
        let across = along.cross(&floor.normal);
        let normals = [across, -across, along, -along]
            .into_iter()
            .chain(edges[1..].iter().filter_map(outward));
        Some(normals.map(|normal| Plane::supporting(normal, &corners)).collect())
    };
    let rises =
        |other: &Bounds| other.overlaps(bounds) && floor.flipped().lowest_of_box(other) < 0.0;
    let mut found = Vec::new();
    body.tree.for_each(rises, |face| found.extend(footprint(face)));
    found
}

impl Plane {
    /// The convex outline of the points' shadows on this plane, counter-clockwise from in front.
    fn outline_of(&self, points: &[Point]) -> Vec<Point> {
        let [u, v] = tangents(&self.normal);
        let ring = outline(points, |p| [u.dot(&p.coords), v.dot(&p.coords)]);
        ring.iter().map(|p| p - self.normal * self.height(p)).collect()
    }
}
