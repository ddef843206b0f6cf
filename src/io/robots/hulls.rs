//! A copy of a URDF with convex hulls for its collision meshes. All else in its text is kept.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use super::packages::Packages;
use super::urdf::{Collision, Description, MeshFile};
use super::{RobotOptions, read_xml};
use crate::cover::{ApproximateOptions, Approximation, Primitive, approximate};
use crate::geom::{ConvexSolid, Pose};
use crate::io::exports::{HullFolder, URDF_COMPILER};
use crate::io::writing::Staged;
use crate::io::writing::place::resolve;
use crate::io::xml::Element;
use crate::io::xml::writer::{Xml, escaped, xml};
use crate::io::{FileError, InFile, Problem, sparing};
use crate::mesh::Mesh;

/// One of a robot's collision meshes, and the hulls that stand for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CoveredMesh {
    /// The mesh's file.
    pub path: PathBuf,
    /// The mesh as the URDF scales it. It is filled, since a link is solid however open it is.
    pub mesh: Mesh,
    /// The hulls, at the same scale as the mesh.
    pub approximation: Approximation,
}

/// What stands for one hull in the copy: a mesh at this path, or a primitive.
enum StandIn {
    Mesh(String),
    Primitive(Primitive),
}

/// The `<geometry>` of one copy of a `<collision>`, and its `<origin>` if that changes.
struct Replacement {
    origin: Option<Xml>,
    geometry: Xml,
}

impl Replacement {
    fn of_shape(shape: Xml) -> Self {
        Self { origin: None, geometry: xml! { geometry }.holding([shape]) }
    }
}

impl StandIn {
    /// The mesh that was covered is at `pose` in its link.
    fn replacements(&self, pose: &Pose) -> Vec<Replacement> {
        let placed = |[origin, geometry]: [Xml; 2]| Replacement { origin: Some(origin), geometry };
        match self {
            Self::Mesh(path) => vec![Replacement::of_shape(xml! { mesh, filename: path })],
            Self::Primitive(primitive) => {
                primitive.urdf_shapes(pose).into_iter().map(placed).collect()
            }
        }
    }
}

/// A range of a text's bytes, and the text that replaces them.
type Edit = (Range<usize>, String);

/// Writes a copy of a URDF in which each collision mesh is replaced by its [`approximate()`] hulls.
/// The hulls go in the folder `NAME_hulls` beside the copy. Primitives stay as they are, and the
/// paths of other files are changed so that they lead from the copy.
pub fn approximate_urdf(
    urdf: impl AsRef<Path>,
    copy: impl AsRef<Path>,
    finding: &RobotOptions,
    options: &ApproximateOptions,
) -> Result<Vec<CoveredMesh>, FileError> {
    let (urdf, copy) = (urdf.as_ref(), copy.as_ref());
    let packages = Packages::new(urdf, finding);
    // The inner result has the errors of other files, which must not be blamed on the URDF.
    read_xml(urdf, |root, text| {
        let Description { links, .. } = Description::read(root, &packages)?;
        let shapes = Vec::from_iter(links.into_iter().flat_map(|(_, shapes)| shapes));
        let edits = path_edits(root, &packages, &resolve(copy).with_file_name(""));
        Ok(write_copy((urdf, text), &shapes, edits, copy, finding, options))
    })?
}

/// Covers the meshes among `shapes`, and writes the URDF's `text` with their hulls and the `edits`.
fn write_copy(
    (urdf, text): (&Path, &str),
    shapes: &[Collision],
    mut edits: Vec<Edit>,
    copy: &Path,
    finding: &RobotOptions,
    options: &ApproximateOptions,
) -> Result<Vec<CoveredMesh>, FileError> {
    let (mut seen, files) = (HashSet::new(), shapes.iter().filter_map(|shape| shape.form.mesh()));
    let files: Vec<&MeshFile> = files.filter(|file| seen.insert(file.key())).collect();
    let meshes = files.iter().map(|file| file.load(finding)).collect::<Result<Vec<_>, _>>()?;
    let inputs: Vec<&Path> = files.iter().map(|file| &*file.path).chain([urdf]).collect();
    let staged = Staged::sparing(copy, &inputs)?;
    let folder = sparing(&inputs, || HullFolder::of_robot(copy))?;

    let (mut covered, mut hulls, mut stand_ins) = (Vec::new(), Vec::new(), HashMap::new());
    for (file, mesh) in files.into_iter().zip(meshes) {
        let mesh = if options.surface { mesh } else { mesh.filled() };
        let found =
            approximate(&mesh, options).map_err(Problem::unsupported).in_file(&file.path)?;
        let stand_in = |(hull, primitive): (&ConvexSolid, &Option<Primitive>)| match *primitive {
            Some(primitive) => StandIn::Primitive(primitive),
            None => {
                hulls.push(hull.clone());
                StandIn::Mesh(format!("{}/{}", folder.name(), folder.mesh_name(hulls.len() - 1)))
            }
        };
        stand_ins.insert(
            file.key(),
            Vec::from_iter(found.hulls.iter().zip(&found.primitives).map(stand_in)),
        );
        covered.push(CoveredMesh { path: file.path.clone(), mesh, approximation: found });
    }
    for shapes in shapes.chunk_by(|a, b| a.collision == b.collision) {
        let replacements = shapes.iter().flat_map(|shape| match shape.form.mesh() {
            Some(file) => {
                stand_ins[&file.key()].iter().flat_map(|it| it.replacements(&shape.pose)).collect()
            }
            None => vec![Replacement::of_shape(Xml::verbatim(&text[shape.element.range()]))],
        });
        if shapes.iter().any(|shape| shape.form.mesh().is_some()) {
            edits.push(copies_of(text, &shapes[0], replacements));
        }
    }
    let staged = staged.with_text(&edited(text, 0..text.len(), edits))?;
    folder.write(&hulls)?;
    staged.commit().map(|()| covered)
}

/// Repeats the `<collision>` of `shape` for each of `replacements`, numbered if it has a name.
fn copies_of(
    text: &str,
    shape: &Collision,
    replacements: impl Iterator<Item = Replacement>,
) -> Edit {
    let (whole, geometry) = (shape.collision.range(), shape.element.parent().range());
    let name_end = shape.collision.range_of("name").map(|name| name.end);
    let copy = |(number, replacement): (usize, Replacement)| {
        let mut edits = Vec::from_iter(name_end.map(|end| (end..end, format!("_{number}"))));
        let origin = replacement.origin.map(|it| it.to_string());
        let old_origins = shape.collision.all("origin").filter(|_| origin.is_some());
        edits.extend(old_origins.map(|it| (it.range(), String::new())));
        edits.push((
            geometry.clone(),
            format!("{}{}", origin.unwrap_or_default(), replacement.geometry),
        ));
        edited(text, whole.clone(), edits)
    };
    let before = &text[..whole.start];
    let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
    let copies: Vec<String> = replacements.enumerate().map(copy).collect();
    (whole, copies.join(&format!("\n{indent}")))
}

/// Makes the paths of the visual meshes and textures that can be found lead from `folder`. It also
/// adds the setting without which MuJoCo looks for no mesh in a folder.
fn path_edits(root: Element, packages: &Packages, folder: &Path) -> Vec<Edit> {
    let looks = root.all("link").flat_map(|link| link.all("visual")).chain(root.all("material"));
    let moved = looks.flat_map(Element::descendants).filter_map(|element| {
        let path = packages.find(element.get("filename")?.trim()).ok()?;
        Some((element.range_of("filename")?, escaped(&relative(&resolve(&path), folder))))
    });
    let start = root.children().next().map(|first| first.range().start);
    let setting = start.filter(|_| root.first("mujoco").is_none());
    moved.chain(setting.map(|at| (at..at, format!("{URDF_COMPILER}\n  ")))).collect()
}

fn edited(text: &str, within: Range<usize>, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut made, mut done) = (String::new(), within.start);
    for (range, replacement) in edits {
        // An edit inside a range that another has replaced is dropped.
        if let Some(kept) = text.get(done..range.start) {
            made.extend([kept, &replacement]);
            done = range.end;
        }
    }
    made + text.get(done..within.end).unwrap_or_default()
}

/// Finds the way to `path` from `folder`. Both must be absolute.
fn relative(path: &Path, folder: &Path) -> String {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
