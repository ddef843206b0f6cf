//! Which faces could share a patch, going by pairs alone.
//!
//! Two faces *clash* if no valid patch can hold both. The *reach* of a face is every face that can be
//! walked to from it without passing one that clashes with it.

use crate::geom::triangle;
use crate::mesh::FaceId;
use crate::patches::Surface;
use crate::patches::grower::Labels;
use crate::patches::surface::Region;

impl Surface {
    pub(super) fn clash(&self, a: FaceId, b: FaceId) -> bool {
        self.buries(a, b) || self.buries(b, a)
    }

    /// Whether a vertex of `over` would bury `base`, against rule 2.
    ///
    /// `base` holds a disc of radius r, a third of its width. A side of the hull within t of the
    /// disc's centre is tilted by at most t / r, as it passes over the whole disc. So it cannot
    /// also pass over a vertex that is higher than that tilt explains.
    fn buries(&self, over: FaceId, base: FaceId) -> bool {
        let shape = self.shape(base);
        let depth = self.slack + 4.0 * self.rounding;
        self.mesh().corners(over).iter().any(|p| {
            let height = shape.plane.height(p);
            height > depth && {
                let tilt = 3.0 * depth / shape.width;
                let span = (p - shape.plane.through).norm()
                    + triangle::longest_edge(&self.mesh().corners(base));
                tilt < 0.5 && height * (1.0 - tilt * tilt).sqrt() > depth + tilt * span
            }
        })
    }
}

/// Breadth-first walks over one region.
pub(super) struct Reach<'a> {
    surface: &'a Surface,
    /// For each face, the number of the last walk that came to it.
    visits: Labels<'a>,
    visit: u32,
    faces: Vec<FaceId>,
    /// The number of faces that all the walks have come to.
    pub work: usize,
}

impl<'a> Reach<'a> {
    pub fn new(surface: &'a Surface, region: &'a Region) -> Self {
        Self { surface, visits: Labels::new(surface, region), visit: 0, faces: Vec::new(), work: 0 }
    }

    /// The reach of `face`, the nearest first. The walk stops once it has `most` faces.
    pub fn of(&mut self, face: FaceId, most: usize) -> &[FaceId] {
        let surface = self.surface;
        self.walk(&[face], most, |other| !surface.clash(face, other))
    }

    /// The faces that can be walked to from `starts`, the nearest first.
    pub fn walk(
        &mut self,
        starts: &[FaceId],
        most: usize,
        mut may_enter: impl FnMut(FaceId) -> bool,
    ) -> &[FaceId] {
        self.visit += 1;
        starts.iter().for_each(|&face| self.visits.set(face, self.visit));
        starts.clone_into(&mut self.faces);
        let mut done = 0;
        while done < self.faces.len() && self.faces.len() < most {
            for next in self.surface.neighbours(self.faces[done]) {
                if self.visits.get(next) != Some(self.visit) {
                    self.visits.set(next, self.visit);
                    self.work += 1;
                    if may_enter(next) {
                        self.faces.push(next);
                    }
                }
            }
            done += 1;
        }
        &self.faces
    }
}
