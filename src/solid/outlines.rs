//! A closed surface as the outlines of its flats.
//!
//! An outline is a sum of directed edges. The edges between a flat's fragments cancel in it, and so
//! do the two sides of a skin. Every change here moves a vertex or splits an edge in all outlines
//! at once, so the surface stays closed whatever rounding decides. Where the outlines are only part of
//! a surface, the rim that they share with the rest never changes.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use crate::geom::predicates::turn;
use crate::geom::triangle::closest_on_segment;
use crate::geom::{Bounds, BoxTree, Plane, Point, tangents};

/// Simplifying stops after this many rounds. Most surfaces settle in four, and one that never does is still
/// closed.
const MAX_ROUNDS: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct OutlineEdge {
    pub flat: u32,
    pub ends: [u32; 2],
    /// How often the outline runs along it, less how often it runs back.
    pub count: i32,
}

/// Adds up equal edges. The edges that remain are sorted by flat and ends, and have their lower end first.
pub(super) fn cancel(edges: &mut Vec<OutlineEdge>) {
    for edge in edges.iter_mut().filter(|edge| edge.ends[0] > edge.ends[1]) {
        edge.ends.reverse();
        edge.count = -edge.count;
    }
    edges.sort_unstable_by_key(|edge| (edge.flat, edge.ends));
    edges.dedup_by(|next, kept| {
        let is_same = (next.flat, next.ends) == (kept.flat, kept.ends);
        kept.count += if is_same { next.count } else { 0 };
        is_same
    });
    edges.retain(|edge| edge.count != 0 && edge.ends[0] != edge.ends[1]);
}

/// One flat's outline, seen in its plane.
pub(super) struct PlanarOutline<'a> {
    pub edges: &'a [OutlineEdge],
    /// The ends of the edges, ascending.
    pub vertices: Vec<u32>,
    /// The position of each vertex in the plane. The third coordinate is 0.
    pub places: Vec<Point>,
}

impl PlanarOutline<'_> {
    pub fn index_of(&self, vertex: u32) -> usize {
        self.vertices.partition_point(|&other| other < vertex)
    }

    fn segment(&self, edge: &OutlineEdge) -> [Point; 2] {
        edge.ends.map(|end| self.places[self.index_of(end)])
    }

    fn vertex_tree(&self) -> BoxTree {
        BoxTree::new(self.places.iter().map(|&p| Bounds::around([p])))
    }

    /// The pairs of vertices within `reach`, the lower first.
    fn near_vertices(&self, reach: f64) -> Vec<[u32; 2]> {
        let (tree, mut pairs) = (self.vertex_tree(), Vec::new());
        for (&vertex, &p) in self.vertices.iter().zip(&self.places) {
            let around = Bounds::around([p]).grown(reach);
            let visit = |item: u32| {
                let (other, q) = (self.vertices[item as usize], self.places[item as usize]);
                pairs
                    .extend((vertex < other && (p - q).norm() <= reach).then_some([vertex, other]));
            };
            tree.for_each(|bounds| bounds.overlaps(&around), visit);
        }
        pairs
    }

    /// Each edge with the vertices that are within `reach` of its inside.
    fn vertices_on_edges(&self, reach: f64) -> Vec<([u32; 2], u32)> {
        let (tree, mut stops) = (self.vertex_tree(), Vec::new());
        for edge in self.edges {
            let [from, to] = self.segment(edge);
            let around = Bounds::around([from, to]).grown(reach);
            let visit = |item: u32| {
                let p = self.places[item as usize];
                let is_between = (from - p).dot(&(to - p)) < 0.0;
                if is_between && (closest_on_segment(&p, &from, &to) - p).norm() <= reach {
                    stops.push((edge.ends, self.vertices[item as usize]));
                }
            };
            tree.for_each(|bounds| bounds.overlaps(&around), visit);
        }
        stops
    }

    /// The pairs of edges that cross, and how far along the first edge they do.
    fn crossings(&self) -> Vec<([[u32; 2]; 2], f64)> {
        let segments: Vec<[Point; 2]> = self.edges.iter().map(|edge| self.segment(edge)).collect();
        let (tree, mut found) =
            (BoxTree::new(segments.iter().map(|&ends| Bounds::around(ends))), Vec::new());
        let share = |along: [Point; 2], [a, b]: [Point; 2]| {
            let [from, to] = along.map(|p| turn([a.x, a.y], [b.x, b.y], [p.x, p.y]));
            (from.min(to) < 0.0 && from.max(to) > 0.0).then(|| from / (from - to))
        };
        for (one, &segment) in segments.iter().enumerate() {
            let around = Bounds::around(segment);
            let visit = |other: u32| {
                let other = other as usize;
                if one < other && share(segments[other], segment).is_some() {
                    let pair = [one, other].map(|edge| self.edges[edge].ends);
                    found.extend(share(segment, segments[other]).map(|share| (pair, share)));
                }
            };
            tree.for_each(|bounds| bounds.overlaps(&around), visit);
        }
        found
    }
}

pub(super) struct Outlines {
    /// The vertices' positions. Where two vertices are joined, the earlier stays.
    pub positions: Vec<Point>,
    planes: Vec<Plane>,
    edges: Vec<OutlineEdge>,
    /// The edges that do not cancel, as the rest of the surface has them too.
    rim: HashSet<[u32; 2]>,
    is_on_rim: Vec<bool>,
}

impl Outlines {
    /// Adds up `edges`, each of which is in the plane with its flat's number.
    pub fn new(positions: Vec<Point>, planes: Vec<Plane>, mut edges: Vec<OutlineEdge>) -> Self {
        cancel(&mut edges);
        let mut rim = Vec::from_iter(edges.iter().map(|&edge| OutlineEdge { flat: 0, ..edge }));
        cancel(&mut rim);
        let mut is_on_rim = vec![false; positions.len()];
        rim.iter().flat_map(|edge| edge.ends).for_each(|end| is_on_rim[end as usize] = true);
        Self {
            positions,
            planes,
            edges,
            rim: rim.iter().map(|edge| edge.ends).collect(),
            is_on_rim,
        }
    }

    /// What `look` finds in each flat, in order.
    pub fn gather<T: Send>(&self, look: impl Fn(&PlanarOutline) -> Vec<T> + Sync) -> Vec<T> {
        let draw = |edges: &[OutlineEdge]| {
            let mut vertices: Vec<u32> = edges.iter().flat_map(|edge| edge.ends).collect();
            vertices.sort_unstable();
            vertices.dedup();
            let [u, v] = tangents(&self.planes[edges[0].flat as usize].normal);
            let place = |&vertex: &u32| {
                let offset = self.at(vertex) - self.at(vertices[0]);
                Point::new(u.dot(&offset), v.dot(&offset), 0.0)
            };
            look(&PlanarOutline { edges, places: vertices.iter().map(place).collect(), vertices })
        };
        self.edges.par_chunk_by(|a, b| a.flat == b.flat).flat_map_iter(draw).collect()
    }

    /// Leaves only true corners, and outlines that neither cross nor come within `reach` of
    /// themselves except at a shared vertex.
    pub fn simplify(&mut self, reach: f64) {
        for _ in 0..MAX_ROUNDS {
            self.straighten(reach);
            if !(self.weld(reach) || self.split_at_vertices(reach) || self.split_at_crossings()) {
                break;
            }
        }
    }

    fn at(&self, vertex: u32) -> Point {
        self.positions[vertex as usize]
    }

    fn unmoved(&self) -> Vec<u32> {
        (0..self.positions.len() as u32).collect()
    }

    fn move_vertices(&mut self, targets: &[u32]) {
        self.edges.iter_mut().for_each(|edge| edge.ends = edge.ends.map(|v| targets[v as usize]));
        cancel(&mut self.edges);
    }

    /// Drops the vertices that have only two edges and are in line (Douglas and Peucker).
    fn straighten(&mut self, reach: f64) {
        let mut targets = self.unmoved();
        for path in self.paths() {
            let mut waiting = vec![&path[..]];
            while let Some(run) = waiting.pop() {
                let &[first, ref inner @ .., last] = run else { continue };
                let [from, to] = [first, last].map(|end| self.at(end));
                let gap =
                    |&v: &u32| (closest_on_segment(&self.at(v), &from, &to) - self.at(v)).norm();
                match inner.iter().map(gap).zip(1..).max_by(|a, b| a.0.total_cmp(&b.0)) {
                    Some((gap, k)) if gap > reach => waiting.extend([&run[..=k], &run[k..]]),
                    _ => inner.iter().for_each(|&vertex| targets[vertex as usize] = first),
                }
            }
        }
        self.move_vertices(&targets);
    }

    /// The runs of vertices with two edges, each with the vertices at its ends.
    fn paths(&self) -> Vec<Vec<u32>> {
        let mut links: Vec<[u32; 2]> = self
            .edges
            .iter()
            .flat_map(|&OutlineEdge { ends: [a, b], .. }| [[a, b], [b, a]])
            .collect();
        links.sort_unstable();
        links.dedup();
        let mut between = vec![None; self.positions.len()];
        for around in links.chunk_by(|a, b| a[0] == b[0]) {
            if let &[[vertex, one], [_, other]] = around
                && !self.is_on_rim[vertex as usize]
            {
                between[vertex as usize] = Some([one, other]);
            }
        }
        // Runs that leave a junction come first. What is left after them is loops.
        links.sort_by_key(|&[from, _]| between[from as usize].is_some());
        let mut paths = Vec::new();
        for [from, to] in links {
            if between[to as usize].is_none() {
                continue;
            }
            between[from as usize] = None;
            let mut path = vec![from, to];
            while let Some([one, other]) = between[path[path.len() - 1] as usize].take() {
                path.push(if one == path[path.len() - 2] { other } else { one });
            }
            paths.push(path);
        }
        paths
    }

    /// Joins the vertices within `reach`, and returns whether there were any. A vertex moves only onto one
    /// that stays, so joins do not chain.
    fn weld(&mut self, reach: f64) -> bool {
        let (mut pairs, mut targets) = (self.gather(|it| it.near_vertices(reach)), self.unmoved());
        pairs
            .iter_mut()
            .filter(|pair| self.is_on_rim[pair[1] as usize])
            .for_each(|pair| pair.reverse());
        pairs.retain(|pair| !self.is_on_rim[pair[1] as usize]);
        pairs.sort_unstable();
        for &[stays, moves] in &pairs {
            if targets[stays as usize] == stays && targets[moves as usize] == moves {
                targets[moves as usize] = stays;
            }
        }
        self.move_vertices(&targets);
        !pairs.is_empty()
    }

    fn split_at_vertices(&mut self, reach: f64) -> bool {
        let mut stops = self.gather(|it| it.vertices_on_edges(reach));
        stops.retain(|(ends, _)| !self.rim.contains(ends));
        self.split(stops)
    }

    /// Splits the edges that cross, as they do where two faces lie on each other and each overhangs the
    /// other.
    fn split_at_crossings(&mut self) -> bool {
        let mut stops = Vec::new();
        let mut crossings = self.gather(|it| it.crossings());
        crossings.retain(|(pair, _)| !pair.iter().any(|ends| self.rim.contains(ends)));
        for (pair, share) in crossings {
            let [from, to] = pair[0].map(|end| self.at(end));
            stops.extend(pair.map(|ends| (ends, self.positions.len() as u32)));
            self.positions.push(from + (to - from) * share);
            self.is_on_rim.push(false);
        }
        self.split(stops)
    }

    /// Leads each edge through its `stops`. Returns whether there were any.
    fn split(&mut self, stops: Vec<([u32; 2], u32)>) -> bool {
        let mut routes: HashMap<[u32; 2], Vec<u32>> = HashMap::new();
        stops.into_iter().for_each(|(ends, stop)| routes.entry(ends).or_default().push(stop));
        for (&[from, to], route) in &mut routes {
            let progress =
                |v: u32| (self.at(v) - self.at(from)).dot(&(self.at(to) - self.at(from)));
            route.sort_by(|&a, &b| progress(a).total_cmp(&progress(b)).then(a.cmp(&b)));
            route.insert(0, from);
            route.push(to);
        }
        for edge in std::mem::take(&mut self.edges) {
            let route = routes.get(&edge.ends).map_or(&edge.ends[..], |route| route);
            self.edges.extend(route.windows(2).map(|w| OutlineEdge { ends: [w[0], w[1]], ..edge }));
        }
        cancel(&mut self.edges);
        !routes.is_empty()
    }
}
