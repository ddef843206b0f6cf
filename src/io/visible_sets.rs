//! Files of potentially visible sets: JSON that names the mesh and the tree which they belong to.

use std::io::{self, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::io::writing::{self, sha256};
use crate::io::{FileError, InFile, Problem, decode, read_bytes};
use crate::mesh::Mesh;
use crate::solid::Bsp;
use crate::visibility::{LeafSet, Sight, VisibilityOptions, VisibleSets};

const KIND: &str = "hullwright visible sets";
const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct SetFile {
    kind: String,
    format: u64,
    /// A digest of the faces' corners.
    mesh: String,
    /// A digest of the planes and leaves. The splitter and seed only help a user to rebuild them.
    tree: String,
    splitter: String,
    seed: u64,
    budget: usize,
    /// A damaged set would hide faces, and only this checksum would show it.
    checksum: String,
    rough: Vec<usize>,
    /// Each leaf's [`LeafSet`], in base64.
    sets: Vec<String>,
}

impl SetFile {
    fn checksum(&self) -> String {
        let covered = (&self.mesh, &self.tree, self.budget, &self.rough, &self.sets);
        sha256(&serde_json::to_vec(&covered).expect("text and numbers are JSON"))
    }
}

impl<'a> VisibleSets<'a> {
    /// Reads the sets of `tree`. Sets that belong to another mesh or another tree are refused.
    pub fn load(path: impl AsRef<Path>, tree: &'a Bsp) -> Result<Self, FileError> {
        read(path.as_ref(), tree).in_file(path.as_ref())
    }

    /// Writes every leaf's set. An earlier file at `path` stays whole unless this succeeds.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        writing::write_with(path.as_ref(), &|out| self.write(out))
    }

    /// Writes what [`save`](Self::save) does, to any stream.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let tree = self.tree;
        let mut file = SetFile {
            kind: KIND.into(),
            format: FORMAT,
            mesh: mesh_digest(tree.mesh()),
            tree: tree_digest(tree),
            splitter: tree.options().splitter.to_string(),
            seed: tree.options().seed,
            budget: self.options.budget,
            checksum: String::new(),
            rough: tree.empty_leaves().filter(|&leaf| self.is_rough(leaf)).collect(),
            sets: self.in_base64(),
        };
        file.checksum = file.checksum();
        let text = serde_json::to_string_pretty(&file).expect("text and numbers are JSON");
        writeln!(out, "{text}")
    }

    /// Encodes each leaf's set. The text of a solid leaf is empty.
    pub(crate) fn in_base64(&self) -> Vec<String> {
        let text = |sight: &Sight| BASE64_STANDARD.encode(&sight.leaves.0);
        let leaves = 0..self.tree.leaf_count();
        leaves.map(|leaf| self.sight(leaf).map(text).unwrap_or_default()).collect()
    }
}

fn read<'a>(path: &Path, tree: &'a Bsp) -> Result<VisibleSets<'a>, Problem> {
    let file = parse(&decode(&read_bytes(path)?))?;
    if file.mesh != mesh_digest(tree.mesh()) {
        return Err(Problem::malformed(
            "these sets belong to another mesh, or to this one before it was changed, scaled or \
             welded; work them out again",
        ));
    }
    if file.tree != tree_digest(tree) {
        return Err(Problem::malformed(format!(
            "these sets belong to another tree of this mesh, made with splitter {} and seed {}; \
             use that tree, or work them out again",
            file.splitter.escape_debug(),
            file.seed
        )));
    }
    if file.sets.len() != tree.leaf_count() {
        return Err(damaged("there is not one set for each leaf"));
    }
    let sets = VisibleSets::on_demand(tree, &VisibilityOptions { budget: file.budget });
    for (leaf, (slot, text)) in sets.sights.iter().zip(&file.sets).enumerate() {
        let leaves = LeafSet(BASE64_STANDARD.decode(text).map_err(damaged)?);
        if leaves.iter().any(|seen| seen >= tree.leaf_count()) {
            return Err(damaged(format!("the set of leaf {leaf} has a leaf that the tree lacks")));
        }
        _ = slot.set(Sight { leaves, is_rough: file.rough.binary_search(&leaf).is_ok() });
    }
    Ok(sets)
}

fn parse(text: &str) -> Result<SetFile, Problem> {
    let foreign = || Problem::malformed("this is no file of potentially visible sets");
    let json: Value = serde_json::from_str(text).map_err(|error| match text.contains(KIND) {
        true if error.is_eof() => damaged("it ends early"),
        true => damaged("it is not JSON").at_line(error.line()),
        false => foreign(),
    })?;
    if json["kind"] != KIND {
        return Err(foreign());
    }
    if json["format"] != FORMAT {
        let cause = format!("its format is {}, and this release reads {FORMAT}", json["format"]);
        return Err(Problem::unsupported(cause));
    }
    let file = SetFile::deserialize(json).map_err(damaged)?;
    let is_whole = file.checksum == file.checksum();
    is_whole.then_some(file).ok_or_else(|| damaged("its checksum is wrong"))
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::malformed(format!("the file is damaged: {cause}; work the sets out again"))
}

fn mesh_digest(mesh: &Mesh) -> String {
    let corners = mesh.faces().flat_map(|face| mesh.corners(face));
    digest(corners.flat_map(<[f64; 3]>::from))
}

fn tree_digest(tree: &Bsp) -> String {
    let labels = (0..tree.leaf_count()).map(|leaf| f64::from(tree.is_solid(leaf)));
    digest(tree.node_table().flatten().chain(labels))
}

fn digest(numbers: impl Iterator<Item = f64>) -> String {
    sha256(&numbers.flat_map(|x| (x + 0.0).to_le_bytes()).collect::<Vec<u8>>())
}
