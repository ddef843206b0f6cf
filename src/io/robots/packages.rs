//! Finding the files that a URDF names.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::options::RobotOptions;
use crate::io::writing::place::resolve;
use crate::io::xml::{Element, Tree};
use crate::io::{Problem, Remedy, decode, is_hidden};

/// ROS's tools do not look into a folder that holds one of these files.
const IGNORE_MARKERS: [&str; 3] = ["AMENT_IGNORE", "CATKIN_IGNORE", "COLCON_IGNORE"];

pub(super) struct Packages {
    /// The folders from which a plain path is tried: the URDF's, and then those that the user gave.
    folders: Vec<PathBuf>,
    /// Where packages are sought, in order.
    roots: Vec<Root>,
    /// The folder in which the URDF tells MuJoCo to look, which is tried last.
    mujoco_folder: Option<PathBuf>,
}

/// A folder that may be a package, or hold packages.
struct Root {
    folder: PathBuf,
    /// The name in the folder's own `package.xml`.
    name: Option<String>,
    /// The packages at any depth below the folder, found when first needed. Only a folder that the
    /// user named is searched in this way, as one above the URDF may hold a whole disk.
    nested: Option<OnceLock<Vec<(String, PathBuf)>>>,
}

impl Packages {
    pub fn new(urdf: &Path, root: Element, options: &RobotOptions) -> Self {
        let folder = urdf.parent().unwrap_or(urdf).to_owned();
        // A workspace's installed files are often links to its sources, and either may have the meshes.
        let spellings = [resolve(&folder.join(".")), resolve(urdf).with_file_name("")];
        let above = spellings.iter().flat_map(|folder| folder.ancestors()).map(Path::to_owned);
        let listed = |variable| {
            let list = std::env::var_os(variable).unwrap_or_default();
            std::env::split_paths(&list).filter(|path| path != "").collect::<Vec<_>>()
        };
        let installed = listed("AMENT_PREFIX_PATH").into_iter().map(|prefix| prefix.join("share"));
        let given = options.package_paths.iter().cloned();
        let roots = (given.clone().map(Root::workspace))
            .chain(above.map(Root::new))
            .chain(listed("ROS_PACKAGE_PATH").into_iter().map(Root::workspace))
            .chain(installed.map(Root::new));
        let compiler = root.first("mujoco").and_then(|it| it.first("compiler"));
        let mujoco_folder = compiler
            .and_then(|it| it.get("meshdir").or(it.get("assetdir")))
            .map(|it| folder.join(it));
        Self {
            roots: roots.collect(),
            mujoco_folder,
            folders: std::iter::once(folder).chain(given).collect(),
        }
    }

    /// Finds the file that a URDF calls `name`. The error lists every place that was tried.
    pub fn find(&self, name: &str) -> Result<PathBuf, Problem> {
        let in_package =
            ["package://", "model://"].iter().find_map(|scheme| name.strip_prefix(scheme));
        let url = in_package.or(name.strip_prefix("file://"));
        // Many URDFs leave a URL's path unescaped, so a percent sign may stand for itself.
        let decoded =
            url.map(|path| percent_encoding::percent_decode_str(path).decode_utf8_lossy());
        let mut tried = Vec::new();
        let mut is_there = |place: &PathBuf| {
            if !tried.contains(place) {
                tried.push(place.clone());
            }
            place.is_file()
        };
        for path in decoded.as_deref().into_iter().chain([url.unwrap_or(name)]) {
            let found = match in_package {
                Some(_) => self.find_in_package(path.trim_start_matches('/'), &mut is_there)?,
                None => self.folders.iter().map(|folder| folder.join(path)).find(&mut is_there),
            };
            if let Some(found) = found {
                return Ok(found);
            }
        }
        // MuJoCo may be told to keep only the last step of each path.
        let names = [name, name.rsplit('/').next().unwrap_or(name)];
        let mut places =
            self.mujoco_folder.iter().flat_map(|folder| names.map(|it| folder.join(it)));
        if let Some(found) = places.find(is_there) {
            return Ok(found);
        }
        let tried: String = tried.iter().map(|place| format!("\n  {}", place.display())).collect();
        let missing = Problem::not_found(format!("the mesh {name} is not at any of:{tried}"));
        Err(if in_package.is_some() { missing.remedied_by(Remedy::PackagePath) } else { missing })
    }

    /// Finds a `path` that starts with a package's name. Only a package of that name is searched.
    fn find_in_package(
        &self,
        path: &str,
        is_there: &mut impl FnMut(&PathBuf) -> bool,
    ) -> Result<Option<PathBuf>, Problem> {
        let (package, inside) = path.split_once('/').unwrap_or(("", path));
        let inside = inside.trim_start_matches('/');
        for root in &self.roots {
            let own = root.is_package(package).then(|| root.folder.join(inside));
            let mut places = own.into_iter().chain([root.folder.join(path)]);
            if let Some(found) = places.find(&mut *is_there) {
                return Ok(Some(found));
            }
            let mut copies = root.nested(package).map(|it| it.join(inside)).filter(&mut *is_there);
            let Some(found) = copies.next() else { continue };
            let differs = |other: &PathBuf| std::fs::read(other).ok() != std::fs::read(&found).ok();
            let Some(other) = copies.find(differs) else { return Ok(Some(found)) };
            let [one, other] = [&found, &other].map(|path| path.display());
            let cause =
                format!("two packages are named '{package}', and {one} differs from {other}");
            return Err(Problem::malformed(cause).remedied_by(Remedy::PackagePath));
        }
        Ok(None)
    }
}

impl Root {
    fn new(folder: PathBuf) -> Self {
        Self { name: package_name(&folder), folder, nested: None }
    }

    fn workspace(folder: PathBuf) -> Self {
        Self { nested: Some(OnceLock::new()), ..Self::new(folder) }
    }

    fn is_package(&self, package: &str) -> bool {
        self.name.as_deref() == Some(package)
            || self.folder.ends_with(package)
            || resolve(&self.folder).ends_with(package)
    }

    /// Lists the folders below this one whose `package.xml` names this `package`.
    fn nested(&self, package: &str) -> impl Iterator<Item = &PathBuf> {
        let all = self.nested.iter().flat_map(|it| it.get_or_init(|| packages_below(&self.folder)));
        all.filter(move |(name, _)| name == package).map(|(_, folder)| folder)
    }
}

/// Lists each package's name and folder, the shallowest first. As in ROS, links are followed, and
/// no package is sought inside another package or a hidden folder.
fn packages_below(top: &Path) -> Vec<(String, PathBuf)> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut waiting = VecDeque::from([top.to_owned()]);
    while let Some(folder) = waiting.pop_front() {
        let is_ignored = IGNORE_MARKERS.iter().any(|marker| folder.join(marker).exists());
        if is_ignored || !seen.insert(resolve(&folder)) {
            continue;
        } else if let Some(name) = package_name(&folder) {
            found.push((name, folder));
            continue;
        }
        let entries = folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
        let mut below: Vec<PathBuf> = entries.filter(|it| !is_hidden(it) && it.is_dir()).collect();
        below.sort();
        waiting.extend(below);
    }
    found
}

/// The URL of the folder of `file`, if that is in a ROS package.
pub(super) fn package_url(file: &Path) -> Option<String> {
    let folder = resolve(&file.with_file_name("."));
    let (name, top) = folder.ancestors().find_map(|above| Some((package_name(above)?, above)))?;
    let steps = folder.strip_prefix(top).ok()?.iter().map(|step| step.to_string_lossy());
    Some(steps.fold(format!("package://{name}"), |url, step| format!("{url}/{step}")))
}

fn package_name(folder: &Path) -> Option<String> {
    let manifest = Some(folder.join("package.xml")).filter(|path| path.is_file())?;
    let bytes = std::fs::read(manifest).ok()?;
    let text = decode(&bytes);
    let tree = Tree::parse(&text).ok()?;
    Some(Element::root(&tree, "package").ok()?.first("name")?.text().trim().into())
}
