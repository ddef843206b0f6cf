//! Winding faces alike, and finding the sets of them that are closed.
//!
//! A *sheet* is a set of faces joined by edges that have exactly two. A set is *closed* when its
//! faces run along each of its edges equally often in both directions, for then every point off it
//! has a winding number.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::edges::{self, EdgeUse, Edges};
use super::{bodies, corners_of};
use crate::geom::heap::MinHeap;
use crate::geom::polygon::sides;
use crate::geom::{Point, triangle};

/// The search ends after this many rounds. Each can free a sheet that the last one left tangled, and real
/// files need two or three.
const MAX_ROUNDS: usize = 8;
/// Areas that differ by less than this share of their sum are equal, in whatever order they are added.
const TIED_AREAS: f64 = 1e-9;

/// How a closed set of faces is wound, compared with most of its area in the input.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Winding {
    AsInput,
    Reversed,
    /// The input has as much of one winding as of the other.
    Both,
}

pub(super) struct ClosedSet {
    pub faces: Vec<u32>,
    pub winding: Winding,
}

pub(super) struct ShellSearch<'a> {
    positions: &'a [Point],
    triangles: &'a [[u32; 3]],
    /// How many of the triangles are the mesh's own faces. The rest span its cracks.
    face_count: usize,
    /// Faces that may yet belong to a closed shell, and their edges.
    in_play: Vec<bool>,
    edges: Edges,
    /// The copies of each face that is the first of several equal ones.
    copies: HashMap<u32, Vec<u32>>,
    /// Which faces to turn, so that each sheet and each closed set is wound alike.
    pub flipped: Vec<bool>,
    closed: Vec<ClosedSet>,
}

impl<'a> ShellSearch<'a> {
    /// A search among `faces`. Only the first of equal ones takes part, so a double-sided export
    /// still closes.
    pub fn new(
        positions: &'a [Point],
        triangles: &'a [[u32; 3]],
        face_count: usize,
        faces: impl IntoIterator<Item = u32>,
    ) -> Self {
        let (mut in_play, mut copies) = (vec![false; triangles.len()], HashMap::new());
        for equal in edges::by_vertex_set(triangles, faces).chunk_by(|a, b| a.0 == b.0) {
            in_play[equal[0].1 as usize] = true;
            if equal.len() > 1 {
                copies.insert(equal[0].1, equal[1..].iter().map(|&(_, face)| face).collect());
            }
        }
        let edges =
            Edges::of(triangles, (0..triangles.len() as u32).filter(|&f| in_play[f as usize]));
        let flipped = vec![false; triangles.len()];
        let closed = Vec::new();
        Self { positions, triangles, face_count, in_play, edges, copies, flipped, closed }
    }

    /// The edges that have one face.
    pub fn rim(&self) -> Vec<[u32; 2]> {
        self.edges.iter().filter(|uses| uses.len() == 1).map(|uses| uses[0].ends).collect()
    }

    /// Which faces to turn, and the closed sets.
    pub fn run(mut self) -> (Vec<bool>, Vec<ClosedSet>) {
        for _ in 0..MAX_ROUNDS {
            let sheets = self.wind_sheets();
            let open = self.take_closed(sheets);
            // With no border, what is left meets only at non-manifold edges.
            if open.is_empty() || !(self.drop_sheets_with_a_border(&open) || self.take_bodies()) {
                break;
            }
        }
        (self.flipped, self.closed)
    }

    /// Moves the solids that share edges or faces out of play. Returns whether there were any.
    fn take_bodies(&mut self) -> bool {
        let before = self.closed.len();
        let vertex_set = |&(face, _): &(u32, bool)| {
            let mut vertices = self.triangles[face as usize];
            vertices.sort_unstable();
            vertices
        };
        for tangle in self.edges.groups(self.triangles.len(), |_| true).gather(self.faces_in_play())
        {
            // A wall between two solids is stored once for each, so here the copies take part.
            let faces: Vec<(u32, u32)> = tangle
                .iter()
                .flat_map(|&first| self.equals(first).map(move |face| (face, first)))
                .collect();
            let triangles: Vec<_> =
                faces.iter().map(|&(face, _)| self.triangles[face as usize]).collect();
            let mut seen = HashSet::new();
            for mut body in bodies::peel(self.positions, &triangles) {
                for (item, _) in &mut body {
                    let (face, first) = faces[*item as usize];
                    (*item, self.in_play[first as usize]) = (face, false);
                }
                if seen.insert(body.iter().map(vertex_set).collect::<BTreeSet<_>>()) {
                    body.iter()
                        .for_each(|&(face, is_turned)| self.flipped[face as usize] = is_turned);
                    let faces: Vec<u32> = body.into_iter().map(|(face, _)| face).collect();
                    let winding = self.vote(faces.iter().map(|&face| (face, face)));
                    self.closed.push(ClosedSet { faces, winding });
                }
            }
        }
        self.forget_dropped();
        self.closed.len() > before
    }

    /// A face in play, and its copies.
    fn equals(&self, face: u32) -> impl Iterator<Item = u32> {
        std::iter::once(face).chain(self.copies.get(&face).into_iter().flatten().copied())
    }

    /// How `faces` are wound, compared with themselves and their copies in the input.
    pub fn winding(&self, faces: &[u32]) -> Winding {
        self.vote(faces.iter().flat_map(|&face| self.equals(face).map(move |voter| (voter, face))))
    }

    /// The winding that has the most area. Each of `votes` is a face of the input, with the equal face
    /// whose winding it is compared with.
    fn vote(&self, votes: impl Iterator<Item = (u32, u32)>) -> Winding {
        let hand = |face: u32| edges::is_in_cyclic_order(self.triangles[face as usize]);
        let mut areas = [0.0; 2];
        for (voter, face) in votes.filter(|&(voter, _)| (voter as usize) < self.face_count) {
            let is_against = (hand(voter) != hand(face)) != self.flipped[face as usize];
            areas[usize::from(is_against)] +=
                triangle::area(&corners_of(self.positions, &self.triangles[face as usize]));
        }
        match areas {
            [with, against] if (with - against).abs() <= TIED_AREAS * (with + against) => {
                Winding::Both
            }
            [with, against] if with > against => Winding::AsInput,
            _ => Winding::Reversed,
        }
    }

    fn faces_in_play(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.triangles.len() as u32).filter(|&face| self.in_play[face as usize])
    }

    fn forget_dropped(&mut self) {
        self.edges.retain(|face| self.in_play[face as usize]);
    }

    fn rises(&self, edge_use: &EdgeUse) -> bool {
        edge_use.rising != self.flipped[edge_use.face as usize]
    }

    /// Winds each sheet the way most of its area is wound in the input, and returns the sheets.
    ///
    /// The slivers in a crack can twist where several meet at their short sides. So they pass the
    /// winding on last, and over their longest edges first.
    pub fn wind_sheets(&mut self) -> Vec<Vec<u32>> {
        let mut neighbours = vec![[None; 3]; self.triangles.len()];
        for uses in self.edges.iter() {
            if let [a, b] = uses {
                let disagree = a.rising == b.rising;
                neighbours[a.face as usize][a.corner as usize] = Some((b.face, disagree));
                neighbours[b.face as usize][b.corner as usize] = Some((a.face, disagree));
            }
        }
        let (mut unvisited, mut sheets) = (self.in_play.clone(), Vec::new());
        let (mut next, mut by_slivers) = (VecDeque::new(), MinHeap::default());
        for start in 0..self.triangles.len() as u32 {
            let (mut sheet, mut area_by_flip) = (Vec::new(), [0.0; 2]);
            next.push_back((start, false));
            while let Some((face, flip)) =
                next.pop_front().or_else(|| by_slivers.pop().map(|(.., it)| it))
            {
                if !std::mem::take(&mut unvisited[face as usize]) {
                    continue;
                }
                self.flipped[face as usize] = flip;
                sheet.push(face);
                let corners = corners_of(self.positions, &self.triangles[face as usize]);
                area_by_flip[usize::from(flip)] += triangle::area(&corners);
                for (neighbour, (from, to)) in
                    neighbours[face as usize].into_iter().zip(sides(&corners))
                {
                    let Some((other, disagree)) = neighbour else { continue };
                    if (face.max(other) as usize) >= self.face_count {
                        // A sliver's longest edge comes first, as it says most about its winding.
                        by_slivers.push(
                            -(to - from).norm_squared(),
                            other,
                            (other, flip != disagree),
                        );
                    } else if unvisited[other as usize] {
                        next.push_back((other, flip != disagree));
                    }
                }
            }
            if area_by_flip[1] > area_by_flip[0] {
                sheet.iter().for_each(|&face| self.flipped[face as usize] ^= true);
            }
            sheets.extend((!sheet.is_empty()).then_some(sheet));
        }
        sheets
    }

    /// Moves the closed ones of `sets` out of play and returns the rest.
    fn take_closed(&mut self, sets: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
        let mut set_of = vec![0; self.triangles.len()];
        for (set, faces) in sets.iter().enumerate() {
            faces.iter().for_each(|&face| set_of[face as usize] = set);
        }
        let (mut balance, mut is_open) = (vec![0; sets.len()], vec![false; sets.len()]);
        for uses in self.edges.iter() {
            for edge_use in uses {
                balance[set_of[edge_use.face as usize]] +=
                    if self.rises(edge_use) { 1 } else { -1 };
            }
            for set in uses.iter().map(|edge_use| set_of[edge_use.face as usize]) {
                is_open[set] |= std::mem::take(&mut balance[set]) != 0;
            }
        }
        let (open, closed): (Vec<_>, Vec<_>) =
            sets.into_iter().partition(|faces| is_open[set_of[faces[0] as usize]]);
        closed.iter().flatten().for_each(|&face| self.in_play[face as usize] = false);
        for faces in closed {
            let winding = self.winding(&faces);
            self.closed.push(ClosedSet { faces, winding });
        }
        self.forget_dropped();
        open
    }

    /// Drops the sheets that have a free edge, such as fins, because nothing closed can include them.
    /// Returns whether there were any.
    fn drop_sheets_with_a_border(&mut self, sheets: &[Vec<u32>]) -> bool {
        let mut on_border = vec![false; self.triangles.len()];
        for uses in self.edges.iter().filter(|uses| uses.len() == 1) {
            on_border[uses[0].face as usize] = true;
        }
        for sheet in
            sheets.iter().filter(|sheet| sheet.iter().any(|&face| on_border[face as usize]))
        {
            sheet.iter().for_each(|&face| self.in_play[face as usize] = false);
        }
        self.forget_dropped();
        on_border.contains(&true)
    }
}
