//! Some of a body's shells, which are covered together, and the chunks that a search starts from.

use super::body::Body;
use super::chunk::Chunk;
use super::crease::Crease;
use crate::geom::hull::{AffineSpan, Facet, Polytope};
use crate::geom::{Bounds, FaceIndex, Point, Windings, triangle};
use crate::mesh::{FaceId, ShellKind};

/// A shell is convex if no face is deeper than this in its hull.
const CONVEXITY: f64 = 4e-6;

pub(super) struct Part<'a> {
    pub body: &'a Body,
    /// Whether each triangle of the body's boundary belongs to the part.
    has: Vec<bool>,
}

/// A closed shell of material with no cavity, which can be covered on its own.
pub(super) struct SolidShell {
    /// Its triangles in the body's boundary.
    pub faces: Vec<u32>,
    pub bounds: Bounds,
    pub is_convex: bool,
}

impl SolidShell {
    pub fn all_of(body: &Body) -> Vec<Self> {
        let shells = body.mesh.shells().iter().zip(body.mesh.solid().faces_by_shell());
        let shells = shells.filter(|_| body.has_inside).map(|(shell, faces)| {
            let faces: Vec<u32> = faces.into_iter().map(|FaceId(face)| face).collect();
            let bounds =
                Bounds::around(faces.iter().flat_map(|&face| body.boundary[face as usize]));
            (shell.kind, Self { faces, bounds, is_convex: false })
        });
        let (cavities, material): (Vec<_>, Vec<_>) =
            shells.partition(|it| it.0 == ShellKind::Cavity);
        let is_whole =
            |it: &Self| !cavities.iter().any(|(_, cavity)| cavity.bounds.overlaps(&it.bounds));
        let judged = |it: Self| Self { is_convex: it.lies_on_its_hull(body), ..it };
        material.into_iter().map(|it| it.1).filter(is_whole).map(judged).collect()
    }

    /// Each face's corners in turn.
    pub fn points(&self, body: &Body) -> Vec<Point> {
        self.faces.iter().flat_map(|&face| body.boundary[face as usize]).collect()
    }

    fn lies_on_its_hull(&self, body: &Body) -> bool {
        // This spares most other shells their hull.
        if self.faces.iter().flat_map(|&face| Crease::all_of(body, face)).any(|it| it.is_reflex) {
            return false;
        }
        let (points, mut hull, mut hint) = (self.points(body), Polytope::default(), 0);
        let ids = Vec::from_iter(0..points.len() as u32);
        let AffineSpan::Space(simplex) = AffineSpan::of(&points, &ids) else { return false };
        hull.rebuild(&points, simplex, &ids);
        self.faces.iter().all(|&face| {
            let middle = triangle::centroid(&body.boundary[face as usize]);
            let is_near = |facet: &Facet| facet.plane.height(&middle) > -CONVEXITY;
            hull.facet_toward(&points, &middle, &mut hint).is_some_and(is_near)
                || hull.facets().any(is_near)
        })
    }
}

impl<'a> Part<'a> {
    pub fn whole(body: &'a Body) -> Self {
        Self { body, has: vec![true; body.boundary.len()] }
    }

    pub fn of_shell(body: &'a Body, shell: &SolidShell) -> Self {
        let mut has = vec![false; body.boundary.len()];
        shell.faces.iter().for_each(|&face| has[face as usize] = true);
        Self { body, has }
    }

    pub fn remove(&mut self, faces: &[u32]) {
        faces.iter().for_each(|&face| self.has[face as usize] = false);
    }

    pub fn faces(&self) -> impl Iterator<Item = u32> {
        (0..self.has.len() as u32).filter(|&face| self.has[face as usize])
    }

    /// Whether `p` is in the part's solid. For a point on the boundary, either answer may come.
    pub fn contains(&self, p: &Point) -> bool {
        let body = self.body;
        body.has_inside && body.mesh.encloses(&body.to_world(p), self, &mut Windings::default())
    }

    /// Takes out each of `shells` that is convex, and each flat sheet, as a chunk that may well be a hull
    /// as it is. Returns those chunks, the smallest first, after one chunk of all that is left.
    pub fn take_chunks(&mut self, shells: &[SolidShell]) -> Vec<Chunk> {
        let (body, mut chunks) = (self.body, Vec::new());
        for shell in shells.iter().filter(|it| it.is_convex) {
            if self.has[shell.faces[0] as usize] {
                self.remove(&shell.faces);
                chunks.push(Chunk::convex(&shell.points(body)));
            }
        }
        for sheet in body.flat_faces.iter().filter(|it| it.is_sheet && it.faces.len() > 1) {
            if sheet.faces.iter().all(|&face| self.has[face as usize] && !body.is_solid_at(face)) {
                self.remove(&sheet.faces);
                chunks.push(Chunk::sheet(body, &sheet.faces));
            }
        }
        chunks.sort_by(|a, b| a.bounds.diagonal().total_cmp(&b.bounds.diagonal()));
        self.faces().next().map(|_| Chunk::whole(self)).into_iter().chain(chunks).collect()
    }
}

impl FaceIndex for Part<'_> {
    fn along_x(&self, p: &Point, mut visit: impl FnMut(u32)) {
        self.body.along_x(p, |face| {
            if self.has[face as usize] {
                visit(face)
            }
        });
    }
}
