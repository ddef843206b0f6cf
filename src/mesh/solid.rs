//! Which shells bound material, and which points are in it.

use super::edges::{self, Edges};
use super::nesting::{Cavities, ClosedShell};
use super::shell_search::ClosedSet;
use super::{FaceId, Mesh, corners_of};
use crate::geom::{Bounds, BoxTree, FaceIndex, MassProperties, Point, Triangle, Windings};

const NO_SHELL: u32 = u32::MAX;

/// What a shell is to the solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ShellKind {
    /// Closed, with material inside.
    Material,
    /// Closed, wholly inside material, and wound the opposite way.
    Cavity,
    /// Open, or with an inside that is in doubt. It encloses nothing.
    Surface,
}

/// A connected set of faces, judged on its own.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Shell {
    /// What it is to the solid.
    pub kind: ShellKind,
    /// Its lowest-numbered face.
    pub first_face: FaceId,
    /// How many faces it has, duplicates of a closed shell's faces aside.
    pub faces: usize,
    /// Positive for material, negative for a cavity, 0 for a surface.
    pub volume: f64,
}

/// A point is in the solid when some material shell holds it and none of that shell's cavities do.
#[derive(Debug)]
pub(crate) struct Solid {
    shells: Vec<Shell>,
    /// The closed shell of each face, and then of each seam.
    shell_of: Vec<u32>,
    cavities: Cavities,
    /// Slivers that close the cracks at T-junctions, so that no ray slips through one.
    seams: Vec<Triangle>,
    seam_tree: BoxTree,
}

impl Solid {
    /// Judges the `closed` sets of `triangles`, of which those after `face_count` are seams. Also
    /// returns the faces that look into their material.
    pub(super) fn classify(
        positions: &[Point],
        triangles: &[[u32; 3]],
        face_count: usize,
        closed: Vec<ClosedSet>,
    ) -> (Self, Vec<u32>) {
        let corners = |face: u32| corners_of(positions, &triangles[face as usize]);
        let mut closed: Vec<_> =
            closed.into_iter().filter_map(|set| ClosedShell::measure(set, corners)).collect();
        // Largest first, so that whatever holds a shell is judged before it.
        closed.sort_by(|a, b| b.signed_volume.abs().total_cmp(&a.signed_volume.abs()));
        let seams: Vec<Triangle> =
            (face_count as u32..triangles.len() as u32).map(corners).collect();
        let mut solid = Self {
            shells: Vec::new(),
            shell_of: vec![NO_SHELL; triangles.len()],
            cavities: Cavities::find(&closed, corners),
            seam_tree: BoxTree::new(seams.iter().map(|&seam| Bounds::around(seam))),
            seams,
        };
        let mut inside_out = Vec::new();
        for (ClosedShell { mut faces, signed_volume, .. }, id) in closed.into_iter().zip(0..) {
            let (kind, sign) = if solid.cavities.is_cavity(id) {
                (ShellKind::Cavity, -1.0)
            } else {
                (ShellKind::Material, 1.0)
            };
            faces.iter().for_each(|&face| solid.shell_of[face as usize] = id);
            let is_inside_out = sign * signed_volume < 0.0;
            for seam in faces.extract_if(.., |face| *face as usize >= face_count) {
                solid.seams[seam as usize - face_count].swap(1, 1 + usize::from(is_inside_out));
            }
            solid.add_shell(kind, &faces, sign * signed_volume.abs());
            inside_out.extend(faces.into_iter().filter(|_| is_inside_out));
        }
        for faces in solid.loose_sheets(&triangles[..face_count]) {
            solid.add_shell(ShellKind::Surface, &faces, 0.0);
        }
        (solid, inside_out)
    }

    fn add_shell(&mut self, kind: ShellKind, faces: &[u32], volume: f64) {
        let first_face = FaceId(faces.iter().copied().min().unwrap_or_default());
        self.shells.push(Shell { kind, first_face, faces: faces.len(), volume });
    }

    /// The faces that neither belong to a closed shell nor repeat one that does, ascending. Of those
    /// with the same corners, it gives at most so many `copies`.
    pub fn loose_faces(&self, triangles: &[[u32; 3]], copies: usize) -> Vec<u32> {
        if !self.shell_of.contains(&NO_SHELL) {
            return Vec::new();
        }
        let sorted = edges::by_vertex_set(triangles);
        let equal_sets = sorted.chunk_by(|a, b| a.0 == b.0);
        let loose = equal_sets
            .filter(|equal| !equal.iter().any(|&(_, face)| self.is_bounded_by(FaceId(face))))
            .flat_map(|equal| equal.iter().take(copies));
        let mut faces: Vec<u32> = loose.map(|&(_, face)| face).collect();
        faces.sort_unstable();
        faces
    }

    /// Their connected sets.
    fn loose_sheets(&self, triangles: &[[u32; 3]]) -> Vec<Vec<u32>> {
        let faces = self.loose_faces(triangles, usize::MAX);
        if faces.is_empty() {
            return Vec::new();
        }
        Edges::of(triangles, faces.iter().copied()).groups(triangles.len(), |_| true).gather(faces)
    }

    pub fn shells(&self) -> &[Shell] {
        &self.shells
    }

    pub fn is_empty(&self) -> bool {
        self.cavities.shell_count() == 0
    }

    /// Whether `face` belongs to a closed shell.
    pub fn is_bounded_by(&self, face: FaceId) -> bool {
        self.shell_of[face.index()] != NO_SHELL
    }

    pub fn seams(&self) -> &[Triangle] {
        &self.seams
    }

    /// The faces of each closed shell. There must be no seams.
    pub fn faces_by_shell(&self) -> Vec<Vec<FaceId>> {
        let mut faces = vec![Vec::new(); self.cavities.shell_count()];
        for (&shell, face) in self.shell_of.iter().zip(0..).filter(|(shell, _)| **shell != NO_SHELL)
        {
            faces[shell as usize].push(FaceId(face));
        }
        faces
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.shell_of[..])
            + size_of_val(&self.shells[..])
            + self.cavities.heap_bytes()
            + size_of_val(&self.seams[..])
            + self.seam_tree.heap_bytes()
    }
}

/// A mesh's faces, and after them its seams.
struct WithSeams<'a, I>(&'a Mesh, &'a I);

impl<I: FaceIndex> FaceIndex for WithSeams<'_, I> {
    fn along_x(&self, p: &Point, mut visit: impl FnMut(u32)) {
        let Self(mesh, faces) = self;
        faces.along_x(p, &mut visit);
        mesh.solid().seam_tree.along_x(p, |seam| visit(mesh.face_count() as u32 + seam));
    }
}

impl Mesh {
    /// Those of its closed shells. Where they overlap, each counts.
    pub(crate) fn mass_properties(&self) -> MassProperties {
        let closed = self.faces().filter(|&face| self.solid().is_bounded_by(face));
        let faces = closed.map(|face| self.corners(face)).chain(self.solid().seams.iter().copied());
        MassProperties::of(faces, &self.bounds().centre())
    }

    /// Whether `p` is in its material. On its surface, either answer may come.
    pub(crate) fn encloses(
        &self,
        p: &Point,
        faces: &impl FaceIndex,
        windings: &mut Windings,
    ) -> bool {
        let Solid { shell_of, cavities, seams, .. } = self.solid();
        if self.solid().is_empty() || !self.bounds().holds(p) {
            return false;
        }
        let around = windings.shells_around(p, &WithSeams(self, faces), |face| {
            let corners = || match (face as usize).checked_sub(self.face_count()) {
                Some(seam) => seams[seam],
                None => self.corners(FaceId(face)),
            };
            Some(shell_of[face as usize])
                .filter(|&shell| shell != NO_SHELL)
                .map(|shell| (shell, corners()))
        });
        for place in 0..around.len() {
            for host in cavities.hosts(around[place].0) {
                if let Ok(hollowed) = around.binary_search_by_key(&host, |&(shell, _)| shell) {
                    around[hollowed].1 = 0;
                }
            }
        }
        around.iter().any(|&(shell, winding)| winding != 0 && !cavities.is_cavity(shell))
    }
}
