//! The mesh files of a data set, and the names that their objects get.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::io::exports::companions::is_companion;
use crate::io::meshes::MeshFormat;
use crate::io::writing::place::resolve;
use crate::io::{FileError, InFile, Problem, file_name, is_hidden, stem};
use crate::suggest;

pub(super) struct Member {
    pub path: PathBuf,
    /// Its path from the folder that was named.
    relative: PathBuf,
    /// The name of its body.
    pub name: String,
    /// The path of its output from the output folder, without an extension.
    place: PathBuf,
}

/// Lists the meshes that `inputs` name, or hold at any depth. Nothing in the `output` folder is listed,
/// unless that folder is an input itself.
pub(super) fn find(inputs: &[PathBuf], output: Option<&Path>) -> Result<Vec<Member>, FileError> {
    let (mut members, mut names) = (Vec::new(), Names::default());
    for input in inputs {
        let (mut files, mut seen) = (Vec::new(), HashSet::from_iter(output.map(resolve)));
        if input.is_dir() {
            seen.insert(resolve(input));
            list_below(input, &mut seen, &mut files)?;
            files
                .first()
                .ok_or(Problem::unsupported("this folder holds no mesh file"))
                .in_file(input)?;
        } else {
            files.push(input.clone());
        }
        for path in files {
            let below = path.strip_prefix(input).ok().filter(|_| input.is_dir());
            let relative = below.map_or_else(|| file_name(&path).into(), Path::to_owned);
            let place = names.new_place(relative.with_file_name(stem(&path)));
            let name = names
                .new_name(Vec::from_iter(place.iter().map(|it| it.to_string_lossy())).join("_"));
            members.push(Member { path, relative, name, place });
        }
    }
    Ok(members)
}

/// Adds a folder's own meshes in order of name, and then those of the folders in it. Links are
/// followed, but no folder is `seen` twice.
fn list_below(
    folder: &Path,
    seen: &mut HashSet<PathBuf>,
    files: &mut Vec<PathBuf>,
) -> Result<(), FileError> {
    let entries = folder.read_dir().and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.in_file(folder)?;
    // macOS leaves a `._` file beside each one that it copies to a foreign disk.
    entries.retain(|entry| !is_hidden(entry));
    entries.sort();
    let (folders, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|it| it.is_dir());
    // An earlier run may have written the meshes of its bodies beside the inputs.
    let is_export = |file: &Path| {
        let name = file_name(file);
        (name.starts_with("cell_")
            || name.starts_with("material_")
            || name.ends_with("_visual.obj"))
            && is_companion(file)
    };
    files.extend(
        others.into_iter().filter(|it| MeshFormat::of_path(it).is_some() && !is_export(it)),
    );
    for below in folders {
        if seen.insert(resolve(&below)) {
            list_below(&below, seen, files)?;
        }
    }
    Ok(())
}

impl Member {
    /// The names by which a table may mean this mesh, the most particular first.
    pub fn keys(&self) -> Vec<String> {
        let paths = [&self.path, &self.relative]
            .into_iter()
            .flat_map(|it| [it.clone(), it.with_extension("")]);
        let own_names =
            [self.name.clone(), file_name(&self.path), stem(&self.path)].map(PathBuf::from);
        let folders = self.relative.ancestors().skip(1).map(Path::to_owned);
        let holder = self.path.parent().map(|folder| PathBuf::from(file_name(folder)));
        let all = paths.chain(own_names).chain(folders).chain(holder);
        all.map(|it| it.to_string_lossy().replace('\\', "/")).filter(|it| !it.is_empty()).collect()
    }

    /// What a message calls this mesh, or a part of it.
    pub fn label(&self, part: Option<&str>) -> String {
        format!(
            "{}{}",
            self.path.display(),
            part.map(|it| format!(", part {it}")).unwrap_or_default()
        )
    }
}

/// The names and the places that are taken. `link.stl` and `Link.obj` must not share a file, even
/// where letter case is ignored.
#[derive(Default)]
pub(super) struct Names {
    names: HashSet<String>,
    places: HashSet<String>,
    parts: Vec<String>,
}

impl Names {
    pub fn of(members: &[Member]) -> Self {
        let names = members.iter().map(|it| it.name.to_lowercase()).collect();
        let places = members.iter().map(|it| it.place.to_string_lossy().to_lowercase()).collect();
        Self { names, places, parts: Vec::new() }
    }

    /// The name and the place of a whole mesh, or new ones for a part of it.
    pub fn of_object(&mut self, member: &Member, part: Option<&str>) -> (String, PathBuf) {
        let Some(part) = part else { return (member.name.clone(), member.place.clone()) };
        self.parts.push(part.into());
        // A part's name comes from the file, and must not lead to another folder.
        let plain: String =
            part.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        (
            self.new_name(format!("{}_{plain}", member.name)),
            self.new_place(member.place.join(plain)),
        )
    }

    /// The names that files gave to the parts so far.
    pub fn parts(&self) -> impl Iterator<Item = String> {
        self.parts.iter().cloned()
    }

    fn new_name(&mut self, wanted: String) -> String {
        first_free(&wanted, &mut self.names)
    }

    fn new_place(&mut self, wanted: PathBuf) -> PathBuf {
        first_free(&wanted.to_string_lossy(), &mut self.places).into()
    }
}

fn first_free(wanted: &str, taken: &mut HashSet<String>) -> String {
    suggest::numbered(wanted).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
