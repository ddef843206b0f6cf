//! The result of a decomposition: which patch each face is in.

use std::collections::HashMap;

use super::DecomposeError;
use crate::geom::hull::{ConvexHull, Polytope};
use crate::mesh::{FaceId, Mesh};

/// A mesh's faces sorted into patches. Pieces are numbered from 0 in the order of their first faces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decomposition {
    piece_of: Vec<u32>,
    /// The faces, sorted by patch. `starts` says where each patch begins and ends among them.
    faces: Vec<FaceId>,
    starts: Vec<u32>,
}

impl Decomposition {
    /// Puts faces with equal labels in one patch. There is a label for each face, in order. The
    /// result need not be valid: see [`validate`](super::validate).
    pub fn from_labels(labels: impl IntoIterator<Item = u64>) -> Self {
        let mut numbers = HashMap::new();
        let number = |label| {
            let next = numbers.len();
            *numbers.entry(label).or_insert(next)
        };
        Self::from_dense_labels(labels.into_iter().map(number).collect())
    }

    /// Groups faces by their labels, each of which must be below the number of faces.
    pub(crate) fn from_dense_labels(labels: Vec<usize>) -> Self {
        let mut numbers = vec![u32::MAX; labels.len()];
        let mut starts = vec![0];
        let number = |&label: &usize| {
            if numbers[label] == u32::MAX {
                numbers[label] = starts.len() as u32 - 1;
                starts.push(0);
            }
            starts[numbers[label] as usize + 1] += 1;
            numbers[label]
        };
        let piece_of: Vec<u32> = labels.iter().map(number).collect();
        (1..starts.len()).for_each(|piece| starts[piece] += starts[piece - 1]);
        let (mut faces, mut next) = (vec![FaceId(0); labels.len()], starts.clone());
        for (&piece, face) in piece_of.iter().zip(0..) {
            faces[next[piece as usize] as usize] = FaceId(face);
            next[piece as usize] += 1;
        }
        Self { piece_of, faces, starts }
    }

    /// The number of pieces.
    pub fn piece_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of faces in all the patches.
    pub fn face_count(&self) -> usize {
        self.piece_of.len()
    }

    /// The piece that `face` is in.
    pub fn piece_of(&self, face: FaceId) -> usize {
        self.piece_of[face.index()] as usize
    }

    /// The faces of one piece's patch, ascending.
    pub fn patch(&self, piece: usize) -> &[FaceId] {
        &self.faces[self.starts[piece] as usize..self.starts[piece + 1] as usize]
    }

    /// The faces of each patch in turn.
    pub fn patches(&self) -> impl ExactSizeIterator<Item = &[FaceId]> + Clone {
        (0..self.piece_count()).map(|piece| self.patch(piece))
    }

    /// One piece, which is the hull of its patch. Its vertices index the positions of `mesh`.
    pub fn hull(&self, mesh: &Mesh, piece: usize) -> ConvexHull {
        ConvexHull::of(
            mesh.positions(),
            &mesh.vertices_used_by(self.patch(piece)),
            &mut Polytope::default(),
        )
    }

    pub(crate) fn check_covers(&self, mesh: &Mesh) -> Result<(), DecomposeError> {
        let (pieces, mesh) = (self.face_count(), mesh.face_count());
        if pieces == mesh { Ok(()) } else { Err(DecomposeError::WrongFaceCount { pieces, mesh }) }
    }
}
