//! Piece files: a row for each face, with the columns `face`, `piece` and `source_face`.

use std::io::{self, Write};
use std::path::Path;

use super::Table;
use crate::io::{FileError, InFile, Problem, writing};
use crate::mesh::Mesh;
use crate::patches::Decomposition;

impl Decomposition {
    /// Reads a piece file of `mesh`. It needs the columns `face` and `piece`, and every face once.
    pub fn load(path: impl AsRef<Path>, mesh: &Mesh) -> Result<Self, FileError> {
        read_labels(path.as_ref(), mesh).map(Self::from_labels)
    }

    /// Writes a piece file. An earlier file at `path` stays whole unless this succeeds.
    pub fn save(&self, path: impl AsRef<Path>, mesh: &Mesh) -> Result<(), FileError> {
        let path = path.as_ref();
        self.check_covers(mesh).map_err(|error| Problem::malformed(error).in_file(path))?;
        writing::write_with(path, &|out| write(out, self, mesh))
    }
}

#[doc(hidden)]
pub fn write(out: &mut dyn Write, pieces: &Decomposition, mesh: &Mesh) -> io::Result<()> {
    writeln!(out, "face,piece,source_face")?;
    mesh.faces().try_for_each(|face| {
        writeln!(out, "{face},{},{}", pieces.piece_of(face), mesh.source_face(face))
    })
}

/// Reads each face's piece, as the file numbers them.
pub fn read_labels(path: &Path, mesh: &Mesh) -> Result<Vec<u64>, FileError> {
    labels_of(path, mesh.face_count()).in_file(path)
}

fn labels_of(path: &Path, faces: usize) -> Result<Vec<u64>, Problem> {
    let (mut table, mut labels) = (Table::open(path, &[&["face", "piece"]])?, vec![None; faces]);
    while table.advance()? {
        let number = |k: usize| table.whole_number(table.numeric[k]);
        let (face, piece) = (number(0)?, number(1)?);
        let fault = match labels.get_mut(face as usize).map(|label| label.replace(piece)) {
            None => format!("is out of range: the mesh has {faces}, counted from 0"),
            Some(Some(other)) => format!("is listed twice, in piece {other} and piece {piece}"),
            Some(None) => continue,
        };
        return Err(table.problem(format!("face {face} {fault}")));
    }
    let advice = format!("each of the mesh's {faces} faces needs a row");
    let missing = |face| Problem::malformed(format!("face {face} is in no piece; {advice}"));
    labels.into_iter().enumerate().map(|(face, label)| label.ok_or_else(|| missing(face))).collect()
}
