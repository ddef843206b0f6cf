//! A copy of a URDF with convex hulls for its collision meshes. All else in its text is kept.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use super::packages::Packages;
use super::urdf::{Collision, Description, MeshFile, ShapeForm};
use super::{RobotOptions, read_xml};
use crate::cover::{ApproximateOptions, Approximation, approximate};
use crate::geom::ConvexSolid;
use crate::io::exports::{HullFolder, URDF_COMPILER, escaped};
use crate::io::writing::Staged;
use crate::io::writing::place::resolve;
use crate::io::xml::Element;
use crate::io::{FileError, Problem, sparing};
use crate::mesh::Mesh;

/// One of a robot's collision meshes, and the hulls that stand for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CoveredMesh {
    /// Its file.
    pub path: PathBuf,
    /// As the URDF scales it, and filled, since a link is solid however open it is.
    pub mesh: Mesh,
    /// They are at that scale too.
    pub approximation: Approximation,
}

/// Bytes of the text, and what takes their place.
type Edit = (Range<usize>, String);

/// Writes a copy of a URDF in which each collision mesh has given way to its [`approximate()`] hulls.
/// Those go in the folder `NAME_hulls` beside the copy. Primitives stay as they are, and the paths
/// of other files are made to lead from the copy.
pub fn approximate_urdf(
    urdf: impl AsRef<Path>,
    copy: impl AsRef<Path>,
    finding: &RobotOptions,
    options: &ApproximateOptions,
) -> Result<Vec<CoveredMesh>, FileError> {
    let (urdf, copy) = (urdf.as_ref(), copy.as_ref());
    let packages = Packages::new(urdf, finding);
    // An error that is not the URDF's own comes as the inner one.
    read_xml(urdf, |root, text| {
        let description = Description::read(root, &packages)?;
        let shapes: Vec<&Collision> =
            description.links.iter().flat_map(|(_, shapes)| shapes).collect();
        Ok(write_copy(
            MeshSource { urdf, root, text, finding, packages: &packages, shapes },
            copy,
            options,
        ))
    })?
}

struct MeshSource<'a> {
    urdf: &'a Path,
    root: Element<'a>,
    text: &'a str,
    finding: &'a RobotOptions,
    packages: &'a Packages,
    shapes: Vec<&'a Collision<'a>>,
}

fn write_copy(
    source: MeshSource,
    copy: &Path,
    options: &ApproximateOptions,
) -> Result<Vec<CoveredMesh>, FileError> {
    let mut files: Vec<&MeshFile> =
        source.shapes.iter().filter_map(|shape| shape.form.mesh()).collect();
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.key()));
    let meshes =
        files.iter().map(|file| file.load(source.finding)).collect::<Result<Vec<_>, _>>()?;
    let folder_name = HullFolder::name_beside(copy);
    let inputs = files.iter().map(|file| &*file.path).chain([source.urdf]);
    let (staged, folder) = sparing(inputs, || {
        Ok::<_, FileError>((
            Staged::open(copy)?,
            HullFolder::open(&copy.with_file_name(&folder_name))?,
        ))
    })?;

    let (mut covered, mut hulls, mut elements) =
        (Vec::new(), Vec::<ConvexSolid>::new(), HashMap::new());
    for (file, mesh) in files.into_iter().zip(meshes) {
        let mesh = if options.surface { mesh } else { mesh.filled() };
        let approximation = approximate(&mesh, options)
            .map_err(|error| Problem::unsupported(error).in_file(&file.path))?;
        let numbers = hulls.len()..hulls.len() + approximation.hulls.len();
        let element =
            |number| format!(r#"<mesh filename="{}/hull_{number}.obj"/>"#, escaped(&folder_name));
        elements.insert(file.key(), numbers.map(element).collect::<Vec<String>>());
        hulls.extend_from_slice(&approximation.hulls);
        covered.push(CoveredMesh { path: file.path.clone(), mesh, approximation });
    }
    let mut edits = source.other_edits(&resolve(copy).with_file_name(""));
    for shapes in source.shapes.chunk_by(|a, b| a.collision == b.collision) {
        let replacements = shapes.iter().flat_map(|shape| match &shape.form {
            ShapeForm::Mesh(file) => elements[&file.key()].clone(),
            ShapeForm::Primitive(_) => vec![source.text[shape.element.range()].to_owned()],
        });
        if shapes.iter().any(|shape| shape.form.mesh().is_some()) {
            edits.push(source.copies_of(shapes[0], replacements));
        }
    }
    let text = edited(source.text, 0..source.text.len(), edits);
    let staged = staged.fill(|out| out.write_all(text.as_bytes()))?;
    folder.write(&hulls)?;
    staged.commit().map(|()| covered)
}

impl MeshSource<'_> {
    /// The `<collision>` of `shape` once for each of `replacements`, numbered if it has a name.
    fn copies_of(&self, shape: &Collision, replacements: impl Iterator<Item = String>) -> Edit {
        let (collision, whole) = (shape.collision, shape.collision.range());
        let geometry = shape.element.parent().range();
        let name_end = collision.range_of("name").map(|name| name.end);
        let copy = |(number, replacement): (usize, String)| {
            let mut edits = vec![(geometry.clone(), format!("<geometry>{replacement}</geometry>"))];
            edits.extend(name_end.map(|end| (end..end, format!("_{number}"))));
            edited(self.text, whole.clone(), edits)
        };
        let before = &self.text[..whole.start];
        let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
        let copies: Vec<String> = replacements.enumerate().map(copy).collect();
        (whole, copies.join(&format!("\n{indent}")))
    }

    /// Paths from `folder` to the visual meshes and the textures that can be found, and the setting
    /// without which MuJoCo looks for no mesh in a folder.
    fn other_edits(&self, folder: &Path) -> Vec<Edit> {
        let looks = self
            .root
            .all("link")
            .flat_map(|link| link.all("visual"))
            .chain(self.root.all("material"));
        let moved = looks.flat_map(Element::descendants).filter_map(|element| {
            let path = self.packages.find(element.get("filename")?.trim()).ok()?;
            Some((element.range_of("filename")?, escaped(&relative(&resolve(&path), folder))))
        });
        let start = self.root.children().next().map(|first| first.range().start);
        let setting = start.filter(|_| self.root.first("mujoco").is_none());
        moved.chain(setting.map(|at| (at..at, format!("{URDF_COMPILER}\n  ")))).collect()
    }
}

fn edited(text: &str, part: Range<usize>, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut made, mut done) = (String::new(), part.start);
    for (range, replacement) in edits {
        // An edit inside a part that another has replaced is dropped.
        if let Some(kept) = text.get(done..range.start) {
            made.extend([kept, &replacement]);
            done = range.end;
        }
    }
    made + text.get(done..part.end).unwrap_or_default()
}

/// Both are absolute.
fn relative(path: &Path, folder: &Path) -> String {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
