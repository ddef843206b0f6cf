//! Which sets of faces count as closed, and the triangles that span their openings.
//!
//! Each step takes the faces that the steps before it left open:
//!
//! 1. The sets that are closed as they stand.
//! 2. The sets that are closed once slivers fill their cracks.
//! 3. The sheets whose holes are small.
//! 4. The sets of sheets that meet, if the holes between them are small.

use std::collections::HashSet;

use rayon::iter::Either;
use rayon::prelude::*;

use super::shell_search::{ClosedSet, ShellSearch};
use super::{Groups, Solid, corners_of, edges, holes, seams};
use crate::geom::polygon::area_vector;
use crate::geom::{Point, Vector, triangle};
use crate::workers::checkpoint;

/// A shell's openings are small if spanning them takes at most this share of its own area.
const SMALL_OPENINGS: f64 = 0.05;

/// Which openings are spanned.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Openings {
    Small,
    Any,
}

/// Winds every face to look out of its material. Returns the solid and which faces were turned.
pub(super) fn find_solid(
    positions: &[Point],
    triangles: &mut Vec<[u32; 3]>,
    seam_width: f64,
    openings: Openings,
) -> (Solid, Vec<bool>) {
    let face_count = triangles.len();
    let (flipped, closed) =
        ShellSearch::new(positions, triangles, face_count, 0..face_count as u32).run();
    let mut closing = Closing { positions, triangles, face_count, flipped, closed };
    closing.span(seam_width, openings);
    let Closing { mut flipped, closed, .. } = closing;

    let turn = |corners: &mut [u32; 3]| corners.swap(1, 2);
    triangles.iter_mut().zip(&flipped).filter(|(_, flip)| **flip).for_each(|(t, _)| turn(t));
    let (solid, inside_out) = Solid::classify(positions, triangles, face_count, closed, seam_width);
    for face in inside_out {
        turn(&mut triangles[face as usize]);
        flipped[face as usize] ^= true;
    }
    triangles.truncate(face_count);
    flipped.truncate(face_count);
    (solid, flipped)
}

struct Closing<'a> {
    positions: &'a [Point],
    /// The mesh's own faces, and after them the triangles that may span its openings.
    triangles: &'a mut Vec<[u32; 3]>,
    face_count: usize,
    flipped: Vec<bool>,
    closed: Vec<ClosedSet>,
}

/// A set of faces, with the triangles that close it. Those triangles are not yet among its faces.
struct SpannedSet {
    set: ClosedSet,
    spans: Vec<[u32; 3]>,
}

impl Closing<'_> {
    fn span(&mut self, seam_width: f64, openings: Openings) {
        let is_open = self.open_faces();
        if !edges::proper_faces(self.triangles).any(|face| is_open[face as usize]) {
            return;
        }
        let repeats = self.repeats();
        // A wall between two solids is stored for each, so a copy may help to close a second set.
        // But a set of nothing but copies is only the other side of a double-sided export.
        let face_count = self.face_count as u32;
        let is_new = |faces: &[u32]| faces.iter().any(|f| *f < face_count && !repeats.contains(f));

        let slivers = seams::slivers(self.positions, self.search().rim(), seam_width);
        if !slivers.is_empty() {
            self.triangles.extend(slivers);
            let (flipped, mut sets) = self.search().run();
            sets.retain(|set| is_new(&set.faces) && self.is_nearly_whole(&set.faces, &[]));
            self.accept(
                sets.into_iter().map(|set| SpannedSet { set, spans: Vec::new() }),
                &flipped,
            );
        }
        checkpoint();

        let mut search = self.search();
        let mut sheets = search.wind_sheets();
        sheets.retain(|faces| !faces.iter().all(|face| repeats.contains(face)));
        let span = |faces: &Vec<u32>, openings| {
            let spans = is_new(faces).then(|| self.spans(faces, &search.flipped, openings))??;
            let set = ClosedSet { faces: faces.clone(), winding: search.winding(faces) };
            Some(SpannedSet { set, spans })
        };
        let (mut spanned, wide): (Vec<_>, Vec<_>) = sheets.par_iter().partition_map(|faces| {
            span(faces, Openings::Small).map_or(Either::Right(faces), Either::Left)
        });
        let joined = self.joined_at_vertices(wide.into_iter().flatten().copied().collect());
        spanned.par_extend(joined.par_iter().filter_map(|faces| span(faces, openings)));
        let flipped = search.flipped;
        self.accept(spanned, &flipped);
    }

    /// For each triangle, whether it is in no closed set.
    fn open_faces(&self) -> Vec<bool> {
        let mut is_open = vec![true; self.triangles.len()];
        self.closed.iter().flat_map(|set| &set.faces).for_each(|&f| is_open[f as usize] = false);
        is_open
    }

    /// The faces that have the same corners as another that is in a closed set.
    fn repeats(&self) -> HashSet<u32> {
        let is_open = self.open_faces();
        let sorted = edges::by_vertex_set(self.triangles, 0..self.face_count as u32);
        let copies = sorted.chunk_by(|a, b| a.0 == b.0).filter(|equal| equal.len() > 1);
        let closed = copies.filter(|equal| equal.iter().any(|&(_, face)| !is_open[face as usize]));
        closed.flatten().map(|&(_, face)| face).collect()
    }

    fn search(&self) -> ShellSearch<'_> {
        let open = self.open_faces().into_iter().zip(0..).filter(|&(is_open, _)| is_open);
        ShellSearch::new(self.positions, self.triangles, self.face_count, open.map(|(_, f)| f))
    }

    fn joined_at_vertices(&self, faces: Vec<u32>) -> Vec<Vec<u32>> {
        let mut groups = Groups::new(self.triangles.len());
        let mut first_users = vec![None; self.positions.len()];
        for &face in &faces {
            for vertex in self.triangles[face as usize] {
                groups.join(face, *first_users[vertex as usize].get_or_insert(face));
            }
        }
        groups.gather(faces)
    }

    /// The triangles that close `faces`, unless the holes are larger than `openings` allows.
    fn spans(&self, faces: &[u32], flipped: &[bool], openings: Openings) -> Option<Vec<[u32; 3]>> {
        let wound = |&face: &u32| {
            let [a, b, c] = self.triangles[face as usize];
            if flipped[face as usize] { [a, c, b] } else { [a, b, c] }
        };
        let wound: Vec<[u32; 3]> = faces.iter().map(wound).collect();
        if openings == Openings::Any {
            return Some(holes::spans(self.positions, &wound));
        }
        // The spans cancel the faces' vector area, so their own area is at least its length.
        let areas = wound.iter().map(|corners| area_vector(&corners_of(self.positions, corners)));
        let least = areas.clone().sum::<Vector>().norm();
        let may_be_small = least <= SMALL_OPENINGS * areas.map(|area| area.norm()).sum::<f64>();
        let spans = may_be_small.then(|| holes::spans(self.positions, &wound));
        spans.filter(|spans| self.is_nearly_whole(faces, spans))
    }

    /// Whether `spans` and the slivers among `faces` are small beside the mesh's own faces there.
    fn is_nearly_whole(&self, faces: &[u32], spans: &[[u32; 3]]) -> bool {
        let area = |corners: &[u32; 3]| triangle::area(&corners_of(self.positions, corners));
        let (mut own, mut spanned) = (0.0, spans.iter().map(area).sum::<f64>());
        for &face in faces {
            let sum = if (face as usize) < self.face_count { &mut own } else { &mut spanned };
            *sum += area(&self.triangles[face as usize]);
        }
        spanned <= SMALL_OPENINGS * own
    }

    /// Takes the `sets` as closed, with their faces turned where they are `flipped`.
    fn accept(&mut self, sets: impl IntoIterator<Item = SpannedSet>, flipped: &[bool]) {
        self.flipped.resize(self.triangles.len(), false);
        for SpannedSet { mut set, spans } in sets {
            set.faces.iter().for_each(|&f| self.flipped[f as usize] = flipped[f as usize]);
            set.faces.extend((self.triangles.len() as u32..).take(spans.len()));
            self.triangles.extend(spans);
            self.closed.push(set);
        }
        self.flipped.resize(self.triangles.len(), false);
    }
}
