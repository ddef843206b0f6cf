//! Which shells bound material, and which points are in it.

use super::edges::{self, Edges};
use super::nesting::{Cavities, ClosedShell};
use super::shell_search::ClosedSet;
use super::{FaceId, Mesh, MeshWarning, corners_of};
use crate::geom::{Bounds, BoxTree, FaceIndex, Point, Triangle, Windings, triangle};

const NO_SHELL: u32 = u32::MAX;

/// What a shell is to the solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ShellKind {
    /// Closed, or nearly so, with material inside.
    Material,
    /// Closed, wholly inside material, and wound the opposite way.
    Cavity,
    /// Wide open, or with no volume. It is a thin wall, which encloses nothing.
    Surface,
}

/// A connected set of faces, judged on its own.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Shell {
    /// What the shell is to the solid.
    pub kind: ShellKind,
    /// The shell's lowest-numbered face.
    pub first_face: FaceId,
    /// How many faces it has, duplicates of a closed shell's faces aside.
    pub faces: usize,
    /// The shell's volume: positive for material, negative for a cavity, and 0 for a surface.
    pub volume: f64,
    /// The area of the holes and cracks that were spanned to close it. Seams that are no wider than
    /// the file's rounding count as 0.
    pub spanned_area: f64,
}

impl Shell {
    fn surface(faces: &[u32]) -> Self {
        let first_face = FaceId(faces.iter().copied().min().unwrap_or_default());
        let kind = ShellKind::Surface;
        Self { kind, first_face, faces: faces.len(), volume: 0.0, spanned_area: 0.0 }
    }
}

/// A point is in the solid when some material shell holds it and none of that shell's cavities do.
#[derive(Clone, Debug)]
pub(crate) struct Solid {
    /// The shells. The closed ones come first, from the largest down.
    shells: Vec<Shell>,
    /// The closed shell of each face, and then of each span.
    shell_of: Vec<u32>,
    cavities: Cavities,
    /// The triangles that close the shells' seams and holes, so that no ray slips through one.
    spans: Vec<[u32; 3]>,
    span_tree: BoxTree,
    /// Whether some span is wider than the file's rounding, so that something could pass through it.
    has_holes: bool,
}

impl Solid {
    /// Judges the `closed` sets of `triangles`, of which those after `face_count` are spans. Also
    /// returns the faces that look into their material.
    pub(super) fn classify(
        positions: &[Point],
        triangles: &[[u32; 3]],
        face_count: usize,
        closed: Vec<ClosedSet>,
        seam_width: f64,
    ) -> (Self, Vec<u32>) {
        let corners = |face: u32| corners_of(positions, &triangles[face as usize]);
        let closed = closed.into_iter().map(|set| ClosedShell::new(set, corners));
        let mut closed: Vec<_> = closed.filter(|shell| shell.has_volume(corners)).collect();
        // The largest come first, so that whatever holds a shell is judged before it.
        closed.sort_by(|a, b| b.signed_volume.abs().total_cmp(&a.signed_volume.abs()));
        let cavities = Cavities::find(&closed, corners, seam_width);
        let (mut shells, mut spans, mut inside_out) = (Vec::new(), Vec::new(), Vec::new());
        let mut shell_of = vec![NO_SHELL; face_count];
        for (ClosedShell { mut faces, signed_volume, .. }, id) in closed.into_iter().zip(0..) {
            let (kind, sign) = match cavities.is_cavity(id) {
                true => (ShellKind::Cavity, -1.0),
                false => (ShellKind::Material, 1.0),
            };
            let (is_inside_out, mut spanned_area) = (sign * signed_volume < 0.0, 0.0);
            for span in faces.extract_if(.., |face| *face as usize >= face_count) {
                let ([a, b, c], area) = (triangles[span as usize], triangle::area(&corners(span)));
                if area > seam_width * triangle::longest_edge(&corners(span)) {
                    spanned_area += area;
                }
                spans.push(if is_inside_out { [a, c, b] } else { [a, b, c] });
                shell_of.push(id);
            }
            faces.iter().for_each(|&face| shell_of[face as usize] = id);
            let volume = sign * signed_volume.abs();
            shells.push(Shell { kind, volume, spanned_area, ..Shell::surface(&faces) });
            inside_out.extend(faces.into_iter().filter(|_| is_inside_out));
        }
        let span_tree =
            BoxTree::new(spans.iter().map(|span| Bounds::around(corners_of(positions, span))));
        let has_holes = shells.iter().any(|shell| shell.spanned_area > 0.0);
        let mut solid = Self { shells, shell_of, cavities, spans, span_tree, has_holes };
        let sheets = solid.loose_sheets(&triangles[..face_count]);
        solid.shells.extend(sheets.iter().map(|faces| Shell::surface(faces)));
        (solid, inside_out)
    }

    /// The solid of so many faces that are in no shell.
    pub(super) fn none(face_count: usize) -> Self {
        Self {
            shell_of: vec![NO_SHELL; face_count],
            ..Self::classify(&[], &[], 0, Vec::new(), 0.0).0
        }
    }

    /// The same solid for a mesh that has the spans as its last faces.
    pub(super) fn with_spans_as_faces(&self) -> Self {
        Self { spans: Vec::new(), span_tree: BoxTree::new([]), has_holes: false, ..self.clone() }
    }

    pub(super) fn warning(&self) -> Option<MeshWarning> {
        let mut spanned = self.shells.iter().filter(|shell| shell.spanned_area > 0.0);
        let face = spanned.next()?.first_face.index();
        Some(MeshWarning::SpannedHoles { shells: 1 + spanned.count(), face })
    }

    /// The faces that neither belong to a closed shell nor repeat one that does, ascending.
    fn loose_faces(&self, triangles: &[[u32; 3]]) -> Vec<u32> {
        if !self.shell_of.contains(&NO_SHELL) {
            return Vec::new();
        }
        let sorted = edges::by_vertex_set(triangles, 0..triangles.len() as u32);
        let equal_sets = sorted.chunk_by(|a, b| a.0 == b.0);
        let loose = equal_sets
            .filter(|equal| !equal.iter().any(|&(_, face)| self.is_bounded_by(FaceId(face))));
        let mut faces: Vec<u32> = loose.flatten().map(|&(_, face)| face).collect();
        faces.sort_unstable();
        faces
    }

    /// The connected sets of the loose faces.
    fn loose_sheets(&self, triangles: &[[u32; 3]]) -> Vec<Vec<u32>> {
        let faces = self.loose_faces(triangles);
        if faces.is_empty() {
            return Vec::new();
        }
        Edges::of(triangles, faces.iter().copied()).groups(triangles.len(), |_| true).gather(faces)
    }

    pub fn shells(&self) -> &[Shell] {
        &self.shells
    }

    pub fn closed_count(&self) -> usize {
        self.cavities.shell_count()
    }

    pub fn is_empty(&self) -> bool {
        self.closed_count() == 0
    }

    /// Whether `face` belongs to a closed shell.
    pub fn is_bounded_by(&self, face: FaceId) -> bool {
        self.shell_of[face.index()] != NO_SHELL
    }

    /// The number of the closed shell that `face` belongs to.
    pub(super) fn shell_of(&self, face: FaceId) -> Option<u32> {
        Some(self.shell_of[face.index()]).filter(|&shell| shell != NO_SHELL)
    }

    pub fn spans(&self) -> &[[u32; 3]] {
        &self.spans
    }

    /// Whether a spanned hole or crack is wider than the file's rounding.
    #[inline]
    pub fn has_holes(&self) -> bool {
        self.has_holes
    }

    /// Whether some faces are a thin wall, and bound nothing.
    pub fn has_surfaces(&self) -> bool {
        self.shells.len() > self.closed_count()
    }

    /// The faces of each closed shell. Spans are among them, numbered after the mesh's own faces.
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
            + size_of_val(&self.spans[..])
            + self.span_tree.heap_bytes()
    }
}

/// A mesh's faces, and after them its spans.
struct WithSpans<'a, I>(&'a Mesh, &'a I);

impl<I: FaceIndex> FaceIndex for WithSpans<'_, I> {
    fn along_x(&self, p: &Point, mut visit: impl FnMut(u32)) {
        let Self(mesh, faces) = self;
        faces.along_x(p, &mut visit);
        mesh.solid().span_tree.along_x(p, |span| visit(mesh.face_count() as u32 + span));
    }
}

impl Mesh {
    /// The triangles that close the mesh's seams and holes.
    pub(crate) fn span_corners(&self) -> impl Iterator<Item = Triangle> {
        self.solid().spans.iter().map(|span| corners_of(self.positions(), span))
    }

    /// Whether `p` is in the mesh's material. For a point on the surface, either answer may come.
    pub(crate) fn encloses(
        &self,
        p: &Point,
        faces: &impl FaceIndex,
        windings: &mut Windings,
    ) -> bool {
        let Solid { shell_of, cavities, spans, .. } = self.solid();
        if self.solid().is_empty() || !self.bounds().holds(p) {
            return false;
        }
        let around = windings.shells_around(p, &WithSpans(self, faces), |face| {
            let corners = || match (face as usize).checked_sub(self.face_count()) {
                Some(span) => corners_of(self.positions(), &spans[span]),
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
