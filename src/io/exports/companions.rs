//! The files that an export refers to: its meshes, its materials and its textures.
//!
//! The user does not name these files, so they replace only files that an earlier export wrote. A text
//! file ends in its own checksum, and a texture is named after its checksum.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use image::ImageFormat;

use super::meshes::{is_our_mtl, material_to_mtl, submesh_to_obj};
use crate::geom::ConvexSolid;
use crate::io::writing::place::{FileId, resolve};
use crate::io::writing::{self, Staged, check_replaceable, earlier_text, ledger, sha256};
use crate::io::xml::writer::escaped;
use crate::io::{FileError, Problem, extension, file_name, stem};
use crate::mesh::{Submesh, Texture};

/// An export names its companion within this many bytes of its start.
const OPENING_BYTES: u64 = 16 << 10;
/// In a folder of more files than this, opening them all for each export would take too long.
const MOST_OPENED: usize = 2000;

/// A body's visual has the name of its folder of cells, and this ending. It is one OBJ file, or a folder
/// if it has materials. It is kept apart from the cells, because a tool may load all that is beside them.
const VISUAL_ENDING: &str = "_visual";
/// Every URDF that Hullwright writes has this setting. Without it, some releases of MuJoCo look for
/// the meshes beside the file.
pub(crate) const URDF_COMPILER: &str = r#"<mujoco><compiler strippath="false"/></mujoco>"#;
/// This comment marks an export whose cells have checksums. The first release wrote neither.
pub(in crate::io) const SIGNATURE: &str = "<!-- Written by Hullwright -->";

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

    /// Opens the folder for the cells of a body. Each format has its own, so that writing one spoils no other.
    pub(super) fn of_body(export: &Path) -> Result<Self, FileError> {
        let ending = format!("_{}", extension(export).replace("urdf", "cells"));
        let name = free_name(export, [&ending, &format!("{ending}_#")], &|other, name| {
            let other = opening(other, OPENING_BYTES);
            let has = |start, end| {
                [name, &escaped(name)].iter().any(|it| other.contains(&format!("{start}{it}{end}")))
            };
            let has_mesh = |start| has(start, "/cell_") || has(start, VISUAL_ENDING);
            let is_ours = other.contains(URDF_COMPILER) || other.contains("Written by Hullwright");
            is_ours && ['"', '/', '>'].into_iter().any(has_mesh)
        });
        let earlier = if ending == "_cells" { opening(export, u64::MAX) } else { String::new() };
        let is_old = earlier.contains(URDF_COMPILER) && !earlier.contains(SIGNATURE);
        let reference = format!("<mesh filename=\"{}/", escaped(&name));
        let named = earlier.split(&reference).skip(1).filter(|_| is_old);
        let first_release = named.filter_map(|rest| Some(rest.split_once('"')?.0.into())).collect();
        Self { path: export.with_file_name(name), prefix: "cell_", first_release }.checked()
    }

    fn checked(self) -> Result<Self, FileError> {
        if !resolve(&self.path).is_dir() {
            check_replaceable(&self.path, false)?;
        }
        self.earlier_files().iter().try_for_each(|path| ledger::spare(path))?;
        // How many meshes there will be is not yet known.
        self.check(&self.path.join(self.mesh_name(0))).map(|()| self)
    }

    fn name(&self) -> String {
        file_name(&self.path)
    }

    fn mesh_name(&self, number: usize) -> String {
        format!("{}{number}.obj", self.prefix)
    }

    fn visual_folder(&self) -> PathBuf {
        self.path.with_file_name(self.name() + VISUAL_ENDING)
    }

    /// The files that an earlier export to this folder may have written.
    fn earlier_files(&self) -> Vec<PathBuf> {
        let meshes = file_names(&self.path).filter(|name| name.starts_with(self.prefix));
        let mut all: Vec<PathBuf> = meshes.map(|name| self.path.join(name)).collect();
        if self.prefix == "cell_" {
            all.extend(
                file_names(&self.visual_folder()).map(|name| self.visual_folder().join(name)),
            );
            all.push(self.visual_folder().with_added_extension("obj"));
        }
        all
    }

    fn is_ours(&self, path: &Path) -> bool {
        let is_bare =
            |text: String| text.lines().all(|it| matches!(it.get(..2), Some("v " | "f ")));
        is_companion(path)
            || self.first_release.contains(&file_name(path))
                && earlier_text(path).is_some_and(is_bare)
    }

    fn check(&self, path: &Path) -> Result<(), FileError> {
        check_replaceable(path, self.is_ours(path))
    }

    /// Writes the hulls, and gives the paths of their files.
    pub fn write(self, hulls: &[ConvexSolid]) -> Result<Vec<PathBuf>, FileError> {
        let mut files = Companions::new(self);
        for (number, hull) in hulls.iter().enumerate() {
            files.add_hull(number, &Submesh::plain(&hull.positions, &hull.triangles).smooth());
        }
        files.commit(None)
    }
}

/// The files that go with one export, as they are gathered. Each method that adds one gives its path
/// from the export.
pub(in crate::io) struct Companions {
    folder: HullFolder,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Companions {
    pub fn new(folder: HullFolder) -> Self {
        Self { folder, files: BTreeMap::new() }
    }

    /// The hull must have normals, without which Gazebo crashes.
    pub fn add_hull(&mut self, number: usize, hull: &Submesh) -> String {
        let name = self.folder.mesh_name(number);
        self.add_text(self.folder.path.join(&name), &submesh_to_obj(hull));
        format!("{}/{name}", self.folder.name())
    }

    /// Adds the visual's faces of one material, with that material.
    pub fn add_visual(&mut self, number: usize, visual: &Submesh) -> String {
        let (folder, mut text) =
            (self.folder.visual_folder(), submesh_to_obj(&visual.clone().shaded()));
        let name = format!("material_{number}");
        if let Some(material) = &visual.material {
            let texture =
                material.texture.as_ref().map(|it| file_name(self.add_texture(it).as_ref()));
            self.add_text(
                folder.join(&name).with_extension("mtl"),
                &material_to_mtl(&name, material, texture),
            );
            text = format!("mtllib {name}.mtl\nusemtl {name}\n{text}");
        } else if number == 0 {
            self.add_text(folder.with_added_extension("obj"), &text);
            return file_name(&folder) + ".obj";
        }
        self.add_text(folder.join(&name).with_extension("obj"), &text);
        format!("{}/{name}.obj", file_name(&folder))
    }

    pub fn add_texture(&mut self, texture: &Texture) -> String {
        let name =
            format!("{}.{}", checksum(&texture.bytes), if texture.is_jpeg { "jpg" } else { "png" });
        self.files.insert(self.folder.visual_folder().join(&name), texture.bytes.clone());
        format!("{}/{name}", file_name(&self.folder.visual_folder()))
    }

    /// Adds a texture for MuJoCo, which reads no JPEG.
    pub fn add_png(&mut self, texture: &Texture) -> Result<String, Problem> {
        let converted = texture.is_jpeg.then(|| Texture::png_of(&texture.bytes, ImageFormat::Jpeg));
        let converted = converted
            .transpose()
            .map_err(|it| Problem::malformed(format!("a texture is damaged: {it}")))?;
        Ok(self.add_texture(converted.as_ref().unwrap_or(texture)))
    }

    fn add_text(&mut self, path: PathBuf, text: &str) {
        let text = with_checksum(&file_name(&path), text);
        self.files.insert(path, text.into());
    }

    /// Places these files and the filled `export` together, and gives the paths of the former. Then it
    /// removes an earlier export's other files, which a tool that loads the whole folder would mix in.
    pub fn commit(self, export: Option<Staged>) -> Result<Vec<PathBuf>, FileError> {
        self.files.keys().try_for_each(|path| self.folder.check(path))?;
        let staged = self.files.iter().map(|(path, bytes)| Staged::holding(path, bytes));
        writing::commit_together(staged.chain(export.map(Ok)).collect::<Result<_, _>>()?)?;
        let is_outdated =
            |path: &&PathBuf| !self.files.contains_key(*path) && self.folder.is_ours(path);
        for path in self.folder.earlier_files().iter().filter(is_outdated) {
            writing::remove_outdated(path);
        }
        Ok(self.files.into_keys().collect())
    }
}

/// Whether Hullwright wrote this file for an export, and nobody has changed it.
pub(in crate::io) fn is_companion(path: &Path) -> bool {
    match &*extension(path) {
        "png" | "jpg" => {
            path.is_file() && std::fs::read(path).is_ok_and(|it| checksum(&it) == stem(path))
        }
        _ => earlier_text(path).is_some_and(|text| has_checksum(&file_name(path), &text)),
    }
}

fn checksum(bytes: &[u8]) -> String {
    sha256(bytes)[..16].into()
}

fn with_checksum(name: &str, mesh: &str) -> String {
    format!("{mesh}# Hullwright checksum {}\n", checksum(format!("{name}\n{mesh}").as_bytes()))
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
        let is_named =
            |it: &String| it.strip_suffix(VISUAL_ENDING).unwrap_or(it).eq_ignore_ascii_case(name);
        names.iter().any(is_named)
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
