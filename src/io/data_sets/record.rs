//! What went into each output, so that a second run can skip it. A record only saves time: without a
//! sound one, the output is made again.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::figures::HullFigures;
use crate::cover::{ApproximateOptions, BodyOptions, LocalLimits};
use crate::io::writing::{Staged, sha256};
use crate::io::{FileError, InFile, read_own};
use crate::mesh::{Appearance, Mesh, Submesh};
use crate::notices::Notice;

const RECORDS: &str = ".hullwright";

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    fingerprint: String,
    /// Each file's path from the output folder, with its checksum.
    files: Vec<(PathBuf, String)>,
    pub figures: HullFigures,
    pub warnings: Vec<String>,
}

/// An output folder, and one output in it.
type Place<'a> = (&'a Path, &'a Path);

impl Record {
    /// The record of an output that was made from inputs with this `fingerprint`, and is still as it was written.
    pub fn if_current(place @ (folder, _): Place, fingerprint: &str) -> Option<Self> {
        let checksum = |path: PathBuf| {
            path.is_file().then(|| read_own(&path).ok()).flatten().map(|it| sha256(&it))
        };
        let record: Self = serde_json::from_slice(&read_own(&path_of(place)).ok()?).ok()?;
        let is_intact =
            |(file, sum): &(PathBuf, String)| checksum(folder.join(file)).as_ref() == Some(sum);
        (record.fingerprint == fingerprint && record.files.iter().all(is_intact)).then_some(record)
    }

    pub fn save(
        place @ (folder, _): Place,
        fingerprint: String,
        files: &[PathBuf],
        figures: &HullFigures,
        notices: &[Notice],
    ) -> Result<(), FileError> {
        let entry = |file: &PathBuf| {
            Ok((relative(folder, file).into(), sha256(&read_own(file).in_file(file)?)))
        };
        let files = files.iter().map(entry).collect::<Result<_, FileError>>()?;
        let warnings = notices.iter().map(Notice::to_string).collect();
        let record = Self { fingerprint, files, figures: figures.clone(), warnings };
        // JSON cannot hold a path that is not Unicode. Such an output is then made on every run.
        let Ok(text) = serde_json::to_vec(&record) else { return Ok(()) };
        Staged::holding(&path_of(place), &text)?.commit()
    }
}

fn relative<'a>(folder: &Path, file: &'a Path) -> &'a Path {
    file.strip_prefix(folder).unwrap_or(file)
}

fn path_of((folder, output): Place) -> PathBuf {
    let name = sha256(relative(folder, output).as_os_str().as_encoded_bytes());
    folder.join(RECORDS).join(&name[..32]).with_extension("json")
}

/// Sums up all that is asked of every object's hulls, and the release that finds them.
pub(super) fn fingerprint_of_limits(options: &ApproximateOptions, local: &LocalLimits) -> String {
    let mut hasher = Sha256::new_with_prefix(format!("{} {options:?}", env!("CARGO_PKG_VERSION")));
    for (shape, rest) in local.shapes() {
        hasher.update(format!("{:?} {rest}", shape.shape));
        add_faces(&mut hasher, &Submesh::plain(shape.mesh().positions(), shape.mesh().triangles()));
    }
    sha256(&hasher.finalize())
}

/// Sums up an object as it was read, so that its materials, its textures and its buffers count too.
pub(super) fn fingerprint(
    limits: &str,
    name: &str,
    body: &BodyOptions,
    mesh: &Mesh,
    looks: Option<&Appearance>,
) -> String {
    let rest = looks.map(|it| (it.up, &it.warnings));
    let mut hasher =
        Sha256::new_with_prefix(format!("{limits} {name:?} {body:?} {rest:?} {}", mesh.volume()));
    add_faces(&mut hasher, &Submesh::plain(mesh.positions(), mesh.triangles()));
    for submesh in looks.iter().flat_map(|it| &it.submeshes) {
        add_faces(&mut hasher, submesh);
        hasher.update(format!(
            "{:?}",
            submesh.material.as_ref().map(|it| (it.colour, it.metallic, it.roughness))
        ));
        submesh.texture().iter().for_each(|texture| hasher.update(&texture.bytes));
    }
    sha256(&hasher.finalize())
}

fn add_faces(hasher: &mut Sha256, Submesh { positions, triangles, normals, uvs, .. }: &Submesh) {
    hasher.update(format!("{:?}", [positions.len(), triangles.len(), normals.len(), uvs.len()]));
    let vectors = positions.iter().map(|p| &p.coords).chain(normals);
    vectors.flatten().for_each(|x| hasher.update(x.to_le_bytes()));
    triangles.as_flattened().iter().for_each(|vertex| hasher.update(vertex.to_le_bytes()));
    uvs.as_flattened().iter().for_each(|x| hasher.update(x.to_le_bytes()));
}
