//! Separating solids that share edges or faces, whatever the order of their faces.
//!
//! Bodies are peeled from the outside in. The outermost face has a known inside, and its body is
//! followed from there: at each edge that is still open, by the face that turns most sharply inward.

use std::f64::consts::TAU;

use super::corners_of;
use super::edges::{EdgeUse, Edges};
use crate::geom::{Point, Vector, predicates};

/// The direction in which a face counts as outermost. It is slanted, so that no edge of a drawing is square to it.
pub(super) const SLANT: [f64; 3] = [0.827_193_4, 0.479_561_7, 0.292_871_3];
/// Faces that meet at under this many radians lie on one another, but for a file's rounding.
const FLUSH_ANGLE: f64 = 1e-4;

/// A face of a body, and whether to turn it so that the body looks outward.
pub(super) type BodyFace = (u32, bool);

/// How faces may be chosen, by how well the input agrees with itself.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// Each edge is run along as often one way as the other, so a body is wound one way throughout.
    Winding,
    /// Each edge has an even number of faces.
    Geometry,
    /// Walls are missing or repeated. Only the outer skin is sure, and it turns least inward.
    SkinOnly,
}

/// The closed bodies of `triangles`, which are connected and have no edge with just one face.
pub(super) fn peel(positions: &[Point], triangles: &[[u32; 3]]) -> Vec<Vec<BodyFace>> {
    let edges = Edges::of(triangles, 0..triangles.len() as u32);
    let mut tangle = Tangle::new(positions, triangles, &edges);
    let mut outermost: Vec<_> =
        (0..triangles.len() as u32).map(|face| (tangle.prominence(face), face)).collect();
    outermost.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(std::cmp::Ordering::Equal));
    let mut bodies = Vec::new();
    for (_, face) in outermost {
        if !tangle.is_taken[face as usize] {
            bodies.extend(tangle.follow(face));
            if tangle.evidence == Evidence::SkinOnly {
                break;
            }
        }
    }
    bodies
}

struct Tangle<'a> {
    positions: &'a [Point],
    triangles: &'a [[u32; 3]],
    edges: Vec<&'a [EdgeUse]>,
    edges_of: Vec<[usize; 3]>,
    evidence: Evidence,
    is_taken: Vec<bool>,
    /// For each edge, how many more faces of the growing body rise along it than fall.
    balance: Vec<i32>,
}

impl<'a> Tangle<'a> {
    fn new(positions: &'a [Point], triangles: &'a [[u32; 3]], edges: &'a Edges) -> Self {
        let (edges, mut edges_of): (Vec<_>, _) =
            (edges.iter().collect(), vec![[0; 3]; triangles.len()]);
        for (edge, uses) in edges.iter().enumerate() {
            uses.iter().for_each(|by| edges_of[by.face as usize][by.corner as usize] = edge);
        }
        let is_balanced =
            |uses: &&[EdgeUse]| 2 * uses.iter().filter(|by| by.rising).count() == uses.len();
        let evidence = match () {
            _ if edges.iter().all(is_balanced) => Evidence::Winding,
            _ if edges.iter().all(|uses| uses.len() % 2 == 0) => Evidence::Geometry,
            _ => Evidence::SkinOnly,
        };
        let (is_taken, balance) = (vec![false; triangles.len()], vec![0; edges.len()]);
        Self { positions, triangles, edges, edges_of, evidence, is_taken, balance }
    }

    fn normal(&self, face: u32) -> Vector {
        let [a, b, c] = corners_of(self.positions, &self.triangles[face as usize]);
        predicates::normal(&a, &b, &c).try_normalize(0.0).unwrap_or_default()
    }

    /// A rank that is greatest for an outermost face. It prefers the top vertex, then the edge that falls
    /// least from there, and then the most level face. Of two faces that coincide, it prefers the one that
    /// looks up.
    fn prominence(&self, face: u32) -> [f64; 5] {
        let (up, mut corners) =
            (Vector::from(SLANT), corners_of(self.positions, &self.triangles[face as usize]));
        corners.sort_by(|p, q| q.coords.dot(&up).total_cmp(&p.coords.dot(&up)));
        let [top, p, q] = corners;
        let slope = |to: Point| (to - top).normalize().dot(&up);
        let level = (p - top)
            .cross(&(q - top))
            .try_normalize(0.0)
            .map_or(0.0, |normal| normal.dot(&up).abs());
        [
            top.coords.dot(&up),
            slope(p).max(slope(q)),
            level,
            self.normal(face).dot(&up).signum(),
            p.coords.dot(&up) + q.coords.dot(&up),
        ]
    }

    /// The body of an outermost face, or None if that body does not close.
    fn follow(&mut self, start: u32) -> Option<Vec<BodyFace>> {
        let is_inward = self.normal(start).dot(&Vector::from(SLANT)) < 0.0;
        let (mut body, mut done) = (Vec::new(), 0);
        self.take((start, is_inward), &mut body);
        while let Some(&(face, is_turned)) = body.get(done) {
            for corner in 0..3 {
                let edge = self.edges_of[face as usize][corner];
                let rises = self.rises(face, corner) != is_turned;
                if self.balance[edge] != 0 && (self.balance[edge] > 0) == rises {
                    let next = self.next_round(edge, (face, is_turned), rises)?;
                    self.take(next, &mut body);
                }
            }
            done += 1;
        }
        let mut edges = body.iter().flat_map(|&(face, _)| self.edges_of[face as usize]);
        edges.all(|edge| self.balance[edge] == 0).then_some(body)
    }

    fn rises(&self, face: u32, corner: usize) -> bool {
        let corners = self.triangles[face as usize];
        corners[corner] < corners[(corner + 1) % 3]
    }

    /// Takes a face with all of its sheet, so that no later choice can split a wall.
    fn take(&mut self, first: BodyFace, body: &mut Vec<BodyFace>) {
        let mut waiting = vec![first];
        while let Some((face, is_turned)) = waiting.pop() {
            if std::mem::replace(&mut self.is_taken[face as usize], true) {
                continue;
            }
            for (corner, edge) in self.edges_of[face as usize].into_iter().enumerate() {
                let rises = self.rises(face, corner) != is_turned;
                self.balance[edge] += if rises { 1 } else { -1 };
                if let [a, b] = self.edges[edge] {
                    let other = if a.face == face { b } else { a };
                    waiting.push((other.face, other.rising == rises));
                }
            }
            body.push((face, is_turned));
        }
    }

    /// The free face that continues the body over `edge`, along which its `face` rises or falls.
    fn next_round(
        &self,
        edge: usize,
        (face, is_turned): BodyFace,
        rises: bool,
    ) -> Option<BodyFace> {
        let uses = self.edges[edge];
        let [low, high] = uses[0].ends.map(|vertex| self.positions[vertex as usize]);
        let along = (high - low).normalize();
        // This is the direction from the edge into a face, in that face's plane.
        let way_into = |face: u32| {
            let far = self.triangles[face as usize].into_iter().find(|v| !uses[0].ends.contains(v));
            let offset = far.map_or(Vector::zeros(), |far| self.positions[far as usize] - low);
            offset - along * along.dot(&offset)
        };
        let own = way_into(face);
        let inward = own.cross(&along) * if rises { 1.0 } else { -1.0 };
        let rank = |by: &&EdgeUse| {
            let way = way_into(by.face);
            let angle = way.dot(&inward).atan2(way.dot(&own)).rem_euclid(TAU);
            let is_folded = !(FLUSH_ANGLE..TAU - FLUSH_ANGLE).contains(&angle);
            let steps = (angle / FLUSH_ANGLE) as i32;
            let far = self.prominence(by.face).map(f64::to_bits);
            (is_folded, if self.evidence == Evidence::SkinOnly { -steps } else { steps }, far)
        };
        let agrees =
            |by: &&EdgeUse| self.evidence != Evidence::Winding || (by.rising == rises) == is_turned;
        let free = uses.iter().filter(|by| !self.is_taken[by.face as usize]).filter(agrees);
        let next = free.min_by_key(rank)?;
        Some((next.face, next.rising == rises))
    }
}
