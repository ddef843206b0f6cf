//! The files that an export refers to: an OBJ's materials and a URDF's meshes.
//!
//! The user does not name them, so they replace only what can be shown to be an earlier export's.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::escaped;
use super::meshes::is_our_mtl;
use super::xml::{URDF_COMPILER, URDF_SIGNATURE};
use crate::geom::ConvexSolid;
use crate::io::writing::place::{FileId, resolve};
use crate::io::writing::{Occupant, Staged, commit_together, ledger, sha256};
use crate::io::{FileError, obj_records, stem};

/// An export names its companion within this many bytes of its start.
const OPENING_BYTES: u64 = 16 << 10;
/// In a folder of more files, opening them all for each export would take too long.
const MOST_OPENED: usize = 2000;

/// A URDF's visual mesh is named as its folder of cells, with this after. It is kept out of that
/// folder, all of which a tool may load as cells.
pub(super) const VISUAL_ENDING: &str = "_visual.obj";

/// The `.mtl` file beside an OBJ.
pub(super) struct MaterialFile {
    pub name: String,
    path: PathBuf,
}

impl MaterialFile {
    pub fn beside(export: &Path) -> Result<Self, FileError> {
        let name = free_name(
            export,
            |stem, number| number.map_or(format!("{stem}.mtl"), |n| format!("{stem}.{n}.mtl")),
            |other, name| {
                opening(other, OPENING_BYTES).starts_with(&format!("mtllib {name}\no piece_0\n"))
            },
        );
        let file = Self { path: export.with_file_name(&name), name };
        file.check().map(|()| file)
    }

    fn check(&self) -> Result<(), FileError> {
        Occupant::of(&self.path, is_our_mtl).give_way(&self.path)
    }

    /// Places the materials and the filled `export` together.
    pub fn commit(self, text: &str, export: Staged) -> Result<(), FileError> {
        self.check()?;
        commit_together([Staged::holding(&self.path, text.as_bytes())?, export])
    }
}

/// The folder of meshes beside a URDF. Each mesh ends in a comment with its own checksum.
pub(super) struct CellFolder {
    pub name: String,
    path: PathBuf,
    /// The first release wrote no checksums. These are the cells that its URDF, now to be replaced, names.
    unsealed: HashSet<String>,
    /// How its meshes' names begin.
    prefix: &'static str,
}

impl CellFolder {
    pub fn beside(export: &Path) -> Result<Self, FileError> {
        let reference = |name: &str| format!("<mesh filename=\"{}/", escaped(name));
        let name = free_name(
            export,
            |stem, number| number.map_or(format!("{stem}_cells"), |n| format!("{stem}_cells_{n}")),
            |other, name| {
                let other = opening(other, OPENING_BYTES);
                other.contains(URDF_COMPILER)
                    && ['"', '/']
                        .iter()
                        .any(|start| other.contains(&format!("{start}{}/cell_", escaped(name))))
            },
        );
        let earlier = Some(opening(export, u64::MAX))
            .filter(|text| text.contains(URDF_COMPILER) && !text.contains(URDF_SIGNATURE))
            .unwrap_or_default();
        let unsealed = earlier
            .split(&reference(&name))
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('"')?.0.to_owned()))
            .collect();
        Self { path: export.with_file_name(&name), name, unsealed, prefix: "cell_" }.opened()
    }

    fn opened(self) -> Result<Self, FileError> {
        if !resolve(&self.path).is_dir() {
            Occupant::of(&self.path, |_| false).give_way(&self.path)?;
        }
        self.cell_names().try_for_each(|name| ledger::spare(&self.path.join(name)))?;
        // How many cells there will be is not yet known.
        self.check(&format!("{}0.obj", self.prefix)).map(|()| self)
    }

    fn cell_names(&self) -> impl Iterator<Item = String> {
        file_names(&self.path).filter(|name| name.starts_with(self.prefix))
    }

    pub fn stage_visual(&self, mesh: &str) -> Result<Staged, FileError> {
        let name = format!("{}{VISUAL_ENDING}", self.name);
        let path = self.path.with_file_name(&name);
        Occupant::of(&path, |text| is_sealed(&name, text)).give_way(&path)?;
        Staged::holding(&path, sealed(&name, mesh).as_bytes())
    }

    fn occupant(&self, name: &str) -> Occupant {
        Occupant::of(&self.path.join(name), |text| {
            let is_bare = || text.lines().all(|line| matches!(line.get(..2), Some("v " | "f ")));
            is_sealed(name, text) || self.unsealed.contains(name) && is_bare()
        })
    }

    fn check(&self, name: &str) -> Result<(), FileError> {
        self.occupant(name).give_way(&self.path.join(name))
    }

    /// Places the `cells`, each a name and a mesh, and the filled `others` together. Then it removes
    /// an earlier export's other cells, which a tool that loads the whole folder would mix in.
    pub fn commit(
        self,
        cells: &[(String, String)],
        others: impl IntoIterator<Item = Staged>,
    ) -> Result<(), FileError> {
        cells.iter().try_for_each(|(name, _)| self.check(name))?;
        let stage = |(name, mesh): &(String, String)| {
            Staged::holding(&self.path.join(name), sealed(name, mesh).as_bytes())
        };
        let staged = cells.iter().map(stage).collect::<Result<Vec<_>, _>>()?;
        commit_together(staged.into_iter().chain(others))?;
        let written: HashSet<&String> = cells.iter().map(|(name, _)| name).collect();
        for name in self.cell_names().filter(|name| !written.contains(name)) {
            self.occupant(&name).remove_if_ours(&self.path.join(&name));
        }
        Ok(())
    }
}

pub(super) fn cell_name(number: usize) -> String {
    format!("cell_{number}.obj")
}

/// A folder for an OBJ file of each hull.
pub(crate) struct HullFolder(CellFolder);

impl HullFolder {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        CellFolder {
            name: String::new(),
            path: path.components().collect(),
            unsealed: HashSet::new(),
            prefix: "hull_",
        }
        .opened()
        .map(Self)
    }

    /// The name for the folder of a robot's `copy`, which no other copy beside it refers to.
    pub fn name_beside(copy: &Path) -> String {
        free_name(
            copy,
            |stem, number| number.map_or(format!("{stem}_hulls"), |n| format!("{stem}_hulls_{n}")),
            |other, name| opening(other, u64::MAX).contains(&format!("\"{}/hull_", escaped(name))),
        )
    }

    pub fn write(self, hulls: &[ConvexSolid]) -> Result<(), FileError> {
        let file = |(number, hull): (usize, &ConvexSolid)| {
            (
                format!("{}{number}.obj", self.0.prefix),
                obj_records(&hull.positions, &hull.triangles, 1).collect(),
            )
        };
        let files: Vec<(String, String)> = hulls.iter().enumerate().map(file).collect();
        self.0.commit(&files, [])
    }
}

fn sealed(name: &str, mesh: &str) -> String {
    format!("{mesh}# Hullwright checksum {}\n", &sha256(format!("{name}\n{mesh}").as_bytes())[..16])
}

fn is_sealed(name: &str, text: &str) -> bool {
    text == sealed(name, &text[..text.trim_end().rfind('\n').map_or(0, |end| end + 1)])
}

/// Most readers end the name of a companion at a space.
fn plain_stem(export: impl AsRef<Path>) -> String {
    stem(export).replace(|c: char| c.is_whitespace() || c == '#', "_")
}

/// The first name for a companion that no neighbouring export `refers_to`. A renamed copy of an
/// earlier export does, and so does `left arm` to the companion of `left_arm`.
fn free_name(
    export: &Path,
    name: impl Fn(&str, Option<usize>) -> String,
    refers_to: impl Fn(&Path, &str) -> bool,
) -> String {
    let (stem, own) = (plain_stem(export), FileId::of(export));
    let names: HashSet<String> = file_names(&export.with_file_name(".")).collect();
    let ending = |path: &Path| path.extension().map(|ending| ending.to_ascii_lowercase());
    let may_refer = |other: &PathBuf| {
        let other_stem = plain_stem(other);
        // Among very many exports, one with a companion under its own name is taken to use that.
        let is_unrelated = names.len() > MOST_OPENED
            && names.contains(&name(&other_stem, None))
            && !(other_stem.starts_with(&stem) || stem.starts_with(&other_stem));
        ending(other) == ending(export) && !is_unrelated && FileId::of(other) != own
    };
    let is_taken = |name: &str| {
        let mut neighbours = names.iter().map(|other| export.with_file_name(other));
        names.iter().any(|other| other.eq_ignore_ascii_case(name))
            && neighbours.any(|other| may_refer(&other) && refers_to(&other, name))
    };
    let mut candidates = (1..).map(|number| name(&stem, (number > 1).then_some(number)));
    candidates.find(|name| !is_taken(name)).unwrap_or_default()
}

fn file_names(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let listing = resolve(folder).read_dir().into_iter().flatten().flatten();
    listing.filter_map(|entry| entry.file_name().into_string().ok())
}

/// The start of an ordinary file. It is empty for anything else.
fn opening(path: &Path, most_bytes: u64) -> String {
    let (place, mut bytes) = (resolve(path), Vec::new());
    if let Some(Ok(file)) = place.is_file().then(|| std::fs::File::open(place)) {
        let _ = file.take(most_bytes).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).replace("\r\n", "\n")
}
