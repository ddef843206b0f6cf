//! Where the surfaces of two solids cross, and which parts of each are inside the other.
//!
//! After Smith and Dodgson, "A topologically robust algorithm for Boolean operations on polyhedral shapes using
//! approximate arithmetic" (2007), but with exact tests. What is left of a face is a sum of directed edges. Each edge
//! is in two such sums, once each way, so the result is closed however its points are rounded.

use rayon::prelude::*;

use super::nudged::{meeting, passes_through, side_of, winding_step};
use crate::geom::polygon::sides;
use crate::geom::{Bounds, BoxTree, Plane, Point, Rigid, Triangle};
use crate::mesh::{Groups, Mesh};
use crate::workers::checkpoint;

/// A task looks at no fewer faces or points than this, as threads would not pay for fewer.
const LEAST_TASK: usize = 256;

/// An edge that passes through a face of the other solid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piercing {
    /// The edge's vertices, the lower first.
    ends: [u32; 2],
    face: u32,
    /// 1 if the edge goes into the solid from its lower vertex, and -1 if it comes out.
    step: i32,
}

/// Two closed meshes, whose vertices and faces are numbered in one run.
pub(super) struct Crossing {
    /// The vertices of the first mesh, then those of the second, and then the point of each piercing.
    pub positions: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
    /// The number of the second mesh's first face.
    pub second_face: u32,
    /// The faces that reach the other mesh's box, ascending. The rest are outside the other solid.
    pub involved: Vec<u32>,
    /// The pairs of faces that cross, or may be within the reach that was asked for.
    pub near_pairs: Vec<[u32; 2]>,
    /// The point of each piercing with its step, sorted by edge and then along it.
    stops: Vec<([u32; 2], u32, i32)>,
    /// The segments along which each face enters the other solid, which lies to their left. They are sorted by face.
    segments: Vec<(u32, [u32; 2])>,
    /// How often the other surface winds about each vertex.
    windings: Vec<i32>,
}

impl Crossing {
    /// Crosses two meshes with no spans, with the second one at `place`. It also finds the faces within `reach`.
    pub fn new(meshes: [&Mesh; 2], place: Option<&Rigid>, reach: Option<f64>) -> Self {
        let [a, b] = meshes;
        let (second_vertex, second_face) = (a.positions().len(), a.face_count() as u32);
        let placed = b.positions().iter().map(|p| place.map_or(*p, |place| place.apply(p)));
        let renumbered = b.triangles().iter().map(|face| face.map(|it| it + second_vertex as u32));
        let mut crossing = Self {
            positions: a.positions().iter().copied().chain(placed).collect(),
            triangles: a.triangles().iter().copied().chain(renumbered).collect(),
            second_face,
            involved: Vec::new(),
            near_pairs: Vec::new(),
            stops: Vec::new(),
            segments: Vec::new(),
            windings: Vec::new(),
        };
        let bounds =
            [*a.bounds(), Bounds::around(crossing.positions[second_vertex..].iter().copied())];
        let closed = [(a, 0), (b, second_face)].map(|(mesh, first)| {
            let bounding = mesh.faces().filter(|&face| mesh.solid().is_bounded_by(face));
            Vec::from_iter(bounding.map(|face| first + face.0))
        });
        let involved = [0, 1].map(|own| {
            let other = bounds[1 - own].grown(reach.unwrap_or(0.0));
            Vec::from_iter(
                closed[own].iter().copied().filter(|&face| crossing.box_of(face).overlaps(&other)),
            )
        });
        crossing.windings = vec![0; crossing.positions.len()];
        crossing.cut(&involved, reach);
        for own in 0..2 {
            crossing.wind(&involved[own], &closed[1 - own], &bounds[1 - own]);
        }
        Self { involved: involved.concat(), ..crossing }
    }

    #[inline]
    pub fn corners(&self, face: u32) -> Triangle {
        self.triangles[face as usize].map(|vertex| self.positions[vertex as usize])
    }

    /// How often the other surface winds about a vertex.
    pub fn winding_about(&self, vertex: u32) -> i32 {
        self.windings[vertex as usize]
    }

    /// Visits the edges around what is left of a face, each with its count. The whole face counts `whole` times, and
    /// its part in the other solid `inside` times more.
    pub fn outline(
        &self,
        face: u32,
        [whole, inside]: [i32; 2],
        mut visit: impl FnMut([u32; 2], i32),
    ) {
        let segments = self.segments_in(face);
        for (from, to) in sides(&self.triangles[face as usize]) {
            let (ends, way) = if from < to { ([from, to], 1) } else { ([to, from], -1) };
            let stops = if segments.is_empty() { &[] } else { self.stops_on(ends) };
            let (mut last, mut winding) = (ends[0], self.windings[ends[0] as usize]);
            for &(_, stop, step) in stops.iter().chain(&[(ends, ends[1], 0)]) {
                if whole + inside * winding != 0 {
                    visit([last, stop], way * (whole + inside * winding));
                }
                (last, winding) = (stop, winding + step);
            }
        }
        segments.iter().for_each(|&(_, ends)| visit(ends, inside));
    }

    #[inline]
    fn box_of(&self, face: u32) -> Bounds {
        Bounds::around(self.corners(face))
    }

    /// The first mesh is nudged one way against the second, and so the second the other way against it.
    fn nudge_of(&self, face: u32) -> i32 {
        if face < self.second_face { 1 } else { -1 }
    }

    fn segments_in(&self, face: u32) -> &[(u32, [u32; 2])] {
        run_of(&self.segments, face, |it| it.0)
    }

    fn stops_on(&self, ends: [u32; 2]) -> &[([u32; 2], u32, i32)] {
        run_of(&self.stops, ends, |it| it.0)
    }

    /// Finds the segments and the stops among two sets of `faces`.
    fn cut(&mut self, faces: &[Vec<u32>; 2], reach: Option<f64>) {
        let [few, many] = if faces[0].len() < faces[1].len() {
            [&faces[0], &faces[1]]
        } else {
            [&faces[1], &faces[0]]
        };
        let tree =
            BoxTree::new(few.iter().map(|&face| self.box_of(face).grown(reach.unwrap_or(0.0))));
        let search = |task: &[u32]| {
            checkpoint();
            let mut found = Vec::new();
            for &face in task {
                let own = self.box_of(face);
                tree.for_each(
                    |bounds| bounds.overlaps(&own),
                    |item| {
                        let pair = [face, few[item as usize]];
                        let segment = self.segment_of(pair);
                        if segment.is_some()
                            || reach.is_some_and(|reach| self.may_be_within(pair, reach))
                        {
                            found.push((pair, segment));
                        }
                    },
                );
            }
            found
        };
        let found: Vec<_> = many.par_chunks(LEAST_TASK).flat_map_iter(search).collect();
        let mut piercings =
            Vec::from_iter(found.iter().flat_map(|(_, segment)| *segment).flatten());
        piercings.sort_unstable();
        piercings.dedup();

        let (first, at) = (self.positions.len(), |vertex: u32| &self.positions[vertex as usize]);
        let place = |it: &Piercing| meeting(it.ends.map(at), &self.corners(it.face));
        let points: Vec<Point> = piercings.par_iter().with_min_len(LEAST_TASK).map(place).collect();
        self.positions.extend(points);
        self.stops = piercings
            .iter()
            .zip(first as u32..)
            .map(|(it, stop)| (it.ends, stop, it.step))
            .collect();
        for stops in self.stops.chunk_by_mut(|a, b| a.0 == b.0) {
            let [from, to] = stops[0].0.map(|end| self.positions[end as usize]);
            let progress = |stop: u32| (self.positions[stop as usize] - from).dot(&(to - from));
            stops.sort_by(|a, b| progress(a.1).total_cmp(&progress(b.1)));
        }
        for (pair @ [one, other], segment) in found {
            self.near_pairs.push(pair);
            let stop_of =
                |piercing| (first + piercings.partition_point(|&it| it < piercing)) as u32;
            if let Some([from, to]) = segment.map(|ends| ends.map(stop_of)) {
                self.segments.extend([(one, [from, to]), (other, [to, from])]);
            }
        }
        self.segments.sort_unstable();
    }

    /// The start and the end of the segment along which two faces cross, as it bounds the first of them.
    fn segment_of(&self, pair: [u32; 2]) -> Option<[Piercing; 2]> {
        let corners = pair.map(|face| self.corners(face));
        let straddling = |own: usize| {
            let sides =
                corners[own].map(|p| side_of(&corners[1 - own], &p, self.nudge_of(pair[own])));
            // A face with no area has no sides, but its edges may still pass through the other.
            (sides != [1; 3] && sides != [-1; 3]).then_some(sides)
        };
        let (sides, mut found) = ([straddling(0)?, straddling(1)?], [None; 2]);
        for (own, k) in [0, 1].into_iter().flat_map(|own| (0..3).map(move |k| (own, k))) {
            let (next, step) = ((k + 1) % 3, sides[own][k]);
            let edge = [&corners[own][k], &corners[own][next]];
            if step != sides[own][next]
                && passes_through(edge, &corners[1 - own], self.nudge_of(pair[own]))
            {
                let [from, to] = [k, next].map(|k| self.triangles[pair[own] as usize][k]);
                let (ends, way) = if from < to { ([from, to], 1) } else { ([to, from], -1) };
                // A face's outline follows its own edge until that comes out, and then follows the segment.
                let is_end = (step > 0) == (own == 0);
                found[usize::from(is_end)] =
                    Some(Piercing { ends, face: pair[1 - own], step: way * step });
            }
        }
        Some([found[0]?, found[1]?])
    }

    fn may_be_within(&self, pair: [u32; 2], reach: f64) -> bool {
        let separates = |[a, b, c]: &Triangle, other: &Triangle| {
            Plane::of(a, b, c).is_some_and(|plane| {
                plane.lowest(other).max(plane.flipped().lowest(other)) > 2.0 * reach
            })
        };
        let [one, other] = pair.map(|face| self.corners(face));
        !separates(&one, &other) && !separates(&other, &one)
    }

    /// Finds how often the faces `others`, which are within `bounds`, wind about the corners of `faces`.
    ///
    /// An edge that pierces nothing has one winding number at both ends, so one ray serves a whole connected set.
    fn wind(&mut self, faces: &[u32], others: &[u32], bounds: &Bounds) {
        let Some(nudge) = faces.first().map(|&face| self.nudge_of(face)) else { return };
        let mut groups = Groups::new(self.windings.len());
        let mut is_cut = vec![false; self.windings.len()];
        self.stops.iter().for_each(|(ends, ..)| is_cut[ends[0] as usize] = true);
        for (from, to) in faces.iter().flat_map(|&face| sides(&self.triangles[face as usize])) {
            let ends = [from.min(to), from.max(to)];
            if !is_cut[ends[0] as usize] || self.stops_on(ends).is_empty() {
                groups.join(from, to);
            }
        }
        let vertices = || faces.iter().flat_map(|&face| self.triangles[face as usize]);
        let is_origin = |&vertex: &u32| {
            groups.leader(vertex) == vertex && bounds.holds(&self.positions[vertex as usize])
        };
        let mut origins = Vec::from_iter(vertices().filter(is_origin));
        origins.sort_unstable();
        origins.dedup();
        let rays = BoxTree::new(origins.iter().map(|&vertex| {
            let p = self.positions[vertex as usize];
            Bounds { min: p, max: Point::new(bounds.max.x, p.y, p.z) }
        }));
        for &face in others.iter().take_while(|_| !origins.is_empty()) {
            let (corners, own) = (self.corners(face), self.box_of(face));
            rays.for_each(
                |ray| ray.overlaps(&own),
                |ray| {
                    let vertex = origins[ray as usize] as usize;
                    self.windings[vertex] += winding_step(&corners, &self.positions[vertex], nudge);
                },
            );
        }
        for vertex in vertices() {
            self.windings[vertex as usize] = self.windings[groups.leader(vertex) as usize];
        }
    }
}

/// The items that have this `key`, among `items` that are sorted by it.
pub(super) fn run_of<T, K: Ord>(items: &[T], key: K, key_of: impl Fn(&T) -> K) -> &[T] {
    let rest = &items[items.partition_point(|it| key_of(it) < key)..];
    &rest[..rest.iter().take_while(|it| key_of(it) == key).count()]
}
