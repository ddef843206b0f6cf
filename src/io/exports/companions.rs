//! The files that an export refers to: an OBJ's materials and a URDF's meshes.
//!
//! The user does not name these files, so they replace only files that an earlier export wrote.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::meshes::is_our_mtl;
use crate::geom::ConvexSolid;
use crate::io::writing::place::{FileId, resolve};
use crate::io::writing::{self, Staged, check_replaceable, earlier_text, ledger, sha256};
use crate::io::xml::writer::escaped;
use crate::io::{FileError, obj_records, stem};

/// An export names its companion within this many bytes of its start.
const OPENING_BYTES: u64 = 16 << 10;
/// In a folder of more files than this, opening them all for each export would take too long.
const MOST_OPENED: usize = 2000;

/// A URDF's visual mesh has the name of its folder of cells, and this ending. It is kept out of
/// that folder, because a tool may load everything there as cells.
pub(super) const VISUAL_ENDING: &str = "_visual.obj";
/// Every URDF that Hullwright writes has this setting. Without it, some releases of MuJoCo look for
/// the meshes beside the file.
pub(crate) const URDF_COMPILER: &str = r#"<mujoco><compiler strippath="false"/></mujoco>"#;
/// This comment marks a URDF whose cells have checksums. The first release wrote neither.
pub(super) const URDF_SIGNATURE: &str = "<!-- Written by Hullwright -->";

/// Chooses the name of the `.mtl` file beside an OBJ, and checks that it may be written.
pub(super) fn material_name(export: &Path) -> Result<String, FileError> {
    let name = free_name(export, [".mtl", ".#.mtl"], &|other, name| {
        opening(other, OPENING_BYTES).starts_with(&format!("mtllib {name}\no piece_0\n"))
    });
    let path = export.with_file_name(&name);
    check_replaceable(&path, earlier_text(&path).is_some_and(|text| is_our_mtl(&text)))?;
    Ok(name)
}

/// A folder with an OBJ file for each hull or cell. Each file ends in its own checksum.
#[doc(hidden)]
pub struct HullFolder {
    path: PathBuf,
    /// The names of its meshes begin with this.
    prefix: &'static str,
    /// The meshes that are known to be the first release's, as the URDF being replaced names them.
    first_release: HashSet<String>,
}

impl HullFolder {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let path = path.components().collect();
        Self { path, prefix: "hull_", first_release: HashSet::new() }.checked()
    }

    /// Opens the folder for the hulls of a robot's `copy`, which no other copy beside it refers to.
    pub fn of_robot(copy: &Path) -> Result<Self, FileError> {
        Self::open(&copy.with_file_name(free_name(copy, ["_hulls", "_hulls_#"], &|other, name| {
            opening(other, u64::MAX).contains(&format!("\"{}/hull_", escaped(name)))
        })))
    }

    /// Opens the folder for the cells of a body's `urdf`.
    pub(super) fn of_body(urdf: &Path) -> Result<Self, FileError> {
        let name = free_name(urdf, ["_cells", "_cells_#"], &|other, name| {
            let other = opening(other, OPENING_BYTES);
            let has = |start, end| other.contains(&format!("{start}{}{end}", escaped(name)));
            let has_mesh = |start| has(start, "/cell_") || has(start, VISUAL_ENDING);
            other.contains(URDF_COMPILER) && (has_mesh('"') || has_mesh('/'))
        });
        let earlier = opening(urdf, u64::MAX);
        let is_old = earlier.contains(URDF_COMPILER) && !earlier.contains(URDF_SIGNATURE);
        let reference = format!("<mesh filename=\"{}/", escaped(&name));
        let named = earlier.split(&reference).skip(1).filter(|_| is_old);
        let first_release = named.filter_map(|rest| Some(rest.split_once('"')?.0.into())).collect();
        Self { path: urdf.with_file_name(name), prefix: "cell_", first_release }.checked()
    }

    fn checked(self) -> Result<Self, FileError> {
        if !resolve(&self.path).is_dir() {
            check_replaceable(&self.path, false)?;
        }
        self.mesh_names().try_for_each(|name| ledger::spare(&self.path.join(name)))?;
        // How many meshes there will be is not yet known.
        self.check(&self.mesh_name(0)).map(|()| self)
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn mesh_name(&self, number: usize) -> String {
        format!("{}{number}.obj", self.prefix)
    }

    fn mesh_names(&self) -> impl Iterator<Item = String> {
        file_names(&self.path).filter(|name| name.starts_with(self.prefix))
    }

    fn is_ours(&self, name: &str) -> bool {
        earlier_text(&self.path.join(name)).is_some_and(|text| {
            let is_bare = || text.lines().all(|line| matches!(line.get(..2), Some("v " | "f ")));
            has_checksum(name, &text) || self.first_release.contains(name) && is_bare()
        })
    }

    fn check(&self, name: &str) -> Result<(), FileError> {
        check_replaceable(&self.path.join(name), self.is_ours(name))
    }

    pub(super) fn stage_visual(&self, mesh: &str) -> Result<Staged, FileError> {
        let name = self.name() + VISUAL_ENDING;
        let path = self.path.with_file_name(&name);
        check_replaceable(
            &path,
            earlier_text(&path).is_some_and(|text| has_checksum(&name, &text)),
        )?;
        Staged::holding(&path, with_checksum(&name, mesh).as_bytes())
    }

    pub fn write(self, hulls: &[ConvexSolid]) -> Result<(), FileError> {
        let obj = |hull: &ConvexSolid| obj_records(&hull.positions, &hull.triangles, 1).collect();
        self.commit(hulls.iter().map(obj).enumerate().collect(), Vec::new())
    }

    /// Places the numbered `meshes` and the filled `others` together. Then it removes an earlier
    /// export's other meshes, which a tool that loads the whole folder would mix in.
    pub(super) fn commit(
        self,
        meshes: Vec<(usize, String)>,
        others: Vec<Staged>,
    ) -> Result<(), FileError> {
        meshes.iter().try_for_each(|(number, _)| self.check(&self.mesh_name(*number)))?;
        let (mut staged, mut written) = (Vec::new(), HashSet::new());
        for (number, mesh) in meshes {
            let name = self.mesh_name(number);
            staged.push(Staged::holding(
                &self.path.join(&name),
                with_checksum(&name, &mesh).as_bytes(),
            )?);
            written.insert(name);
        }
        writing::commit_together(staged.into_iter().chain(others).collect())?;
        let outdated = self.mesh_names().filter(|it| !written.contains(it) && self.is_ours(it));
        outdated.for_each(|name| writing::remove_outdated(&self.path.join(name)));
        Ok(())
    }
}

fn with_checksum(name: &str, mesh: &str) -> String {
    format!("{mesh}# Hullwright checksum {}\n", &sha256(format!("{name}\n{mesh}").as_bytes())[..16])
}

fn has_checksum(name: &str, text: &str) -> bool {
    text == with_checksum(name, &text[..text.trim_end().rfind('\n').map_or(0, |end| end + 1)])
}

/// Most readers end the name of a companion at a space.
fn plain_stem(export: &Path) -> String {
    stem(export).replace(|c: char| c.is_whitespace() || c == '#', "_")
}

/// Finds a name for a companion that no other export in the folder `refers_to`. A renamed copy of
/// an earlier export refers to one, and so does `left arm` to that of `left_arm`.
///
/// The name is the export's stem with the first of `endings`, or else with the second, in which `#`
/// stands for the lowest free number from 2.
fn free_name(export: &Path, endings: [&str; 2], refers_to: &dyn Fn(&Path, &str) -> bool) -> String {
    let (stem, own) = (plain_stem(export), FileId::of(export));
    let names: HashSet<String> = file_names(&export.with_file_name(".")).collect();
    let ending = |path: &Path| path.extension().map(|ending| ending.to_ascii_lowercase());
    let may_refer = |other: &PathBuf| {
        let other_stem = plain_stem(other);
        // In a very full folder, an export whose name has a companion is assumed to use that one.
        let is_unrelated = names.len() > MOST_OPENED
            && names.contains(&format!("{other_stem}{}", endings[0]))
            && !(other_stem.starts_with(&stem) || stem.starts_with(&other_stem));
        ending(other) == ending(export) && !is_unrelated && FileId::of(other) != own
    };
    let is_taken = |name: &str| {
        let mut neighbours = names.iter().map(|other| export.with_file_name(other));
        names.iter().any(|other| other.eq_ignore_ascii_case(name))
            && neighbours.any(|other| may_refer(&other) && refers_to(&other, name))
    };
    let numbered = (2..).map(|number: usize| endings[1].replace('#', &number.to_string()));
    let mut candidates =
        [endings[0].into()].into_iter().chain(numbered).map(|it| format!("{stem}{it}"));
    candidates.find(|name| !is_taken(name)).unwrap_or_default()
}

fn file_names(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let listing = resolve(folder).read_dir().into_iter().flatten().flatten();
    listing.filter_map(|entry| entry.file_name().into_string().ok())
}

/// Reads the start of an ordinary file. The text is empty for anything else.
fn opening(path: &Path, most_bytes: u64) -> String {
    let (place, mut bytes) = (resolve(path), Vec::new());
    if let Some(Ok(file)) = place.is_file().then(|| std::fs::File::open(place)) {
        let _ = file.take(most_bytes).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).replace("\r\n", "\n")
}
