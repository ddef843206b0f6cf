//! Mesh files, chosen by extension, and the built-in models.

mod appearance;
pub(crate) mod clouds;
mod collada;
mod damage;
pub(super) mod glb;
mod gltf;
mod hulls;
mod indexed;
mod mtl;
pub(crate) mod obj;
mod ply;
pub(crate) mod primitives;
mod scalar;
#[cfg(feature = "step")]
mod step;
mod stl;
pub(super) mod textures;
mod three_mf;
pub(crate) mod write;

use std::io::ErrorKind;
use std::path::Path;

pub use hulls::load_hulls;
pub(crate) use obj::obj_records;

use crate::io::{FileError, FileErrorKind, InFile, Problem, decode, extension, read_bytes, stem};
use crate::mesh::{Instance, Mesh, MeshError, MeshOptions, Soup};
use crate::shapes;
use crate::suggest;

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../models/", $name, ".obj")))),*] };
}

const BUILT_IN: [(&str, &str); 5] = embed!("spoon", "cup", "torus", "gear", "bracket");

/// The most meshes that a scene may show. With instances, a small file could fill the memory.
const MAX_INSTANCES: usize = 1_000_000;

fn check_instances(count: usize) -> Result<(), Problem> {
    let too_many = || Problem::too_large(format!("the scene has over {MAX_INSTANCES} instances"));
    if count > MAX_INSTANCES { Err(too_many()) } else { Ok(()) }
}

impl Mesh {
    /// Reads an OBJ, STL, PLY, OFF, glTF, GLB, COLLADA, STEP, 3MF, TRI or POLY file, by its extension in any case.
    /// A file that may have lost faces is an error. Lesser faults are in its [`warnings`](Self::warnings).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::load_with(path, &MeshOptions::default())
    }

    /// Reads a file as [`load`](Self::load) does, with options of your choice.
    pub fn load_with(path: impl AsRef<Path>, options: &MeshOptions) -> Result<Self, FileError> {
        finish(read_soup_with(path.as_ref(), options), path.as_ref(), options)
    }

    /// Reads the named parts of a file, each where it lies: the objects of an OBJ, or else its
    /// groups, the nodes of a glTF, or the solids of a STEP or 3MF file. Any other file is one part, named after the file.
    pub fn load_parts(
        path: impl AsRef<Path>,
        options: &MeshOptions,
    ) -> Result<Vec<(String, Self)>, FileError> {
        let path = path.as_ref();
        read_soup_with(path, options).in_file(path)?.into_parts(&stem(path), options).in_file(path)
    }

    /// Reads the same parts as [`load_parts`](Self::load_parts), but gives all the copies of a part one mesh, and a pose
    /// each. That is far quicker for an assembly with many screws.
    pub fn load_instances(
        path: impl AsRef<Path>,
        options: &MeshOptions,
    ) -> Result<Vec<Instance>, FileError> {
        let path = path.as_ref();
        read_soup_with(path, options)
            .in_file(path)?
            .into_instances(&stem(path), options)
            .in_file(path)
    }

    /// Reads a file's contents from memory, and opens no other: a glTF must hold its own buffers.
    /// An error calls the file `<memory>`.
    pub fn from_bytes(
        bytes: &[u8],
        format: MeshFormat,
        options: &MeshOptions,
    ) -> Result<Self, FileError> {
        finish(parse(bytes, Some(format), None, options), Path::new("<memory>"), options)
    }

    /// Reads any name that a command takes for a mesh: a file, or else a [built-in](Self::built_in)
    /// model, or a generated shape such as `torus@4`.
    pub fn named(name: impl AsRef<Path>, options: &MeshOptions) -> Result<Self, FileError> {
        load_model(name.as_ref(), options)
    }

    /// Writes the mesh as plain OBJ, at full precision.
    pub fn to_obj(&self) -> String {
        obj_records(self.positions(), self.triangles(), 1).collect()
    }

    /// Gives one of the embedded models: `spoon`, `cup`, `torus`, `gear` or `bracket`.
    pub fn built_in(name: &str) -> Option<Self> {
        finish(built_in_soup(name)?, Path::new(name), &MeshOptions::default()).ok()
    }
}

/// The file at `path`, or else the built-in model of that name, or a generated `SHAPE@DETAIL`.
pub(crate) fn load_model(path: &Path, options: &MeshOptions) -> Result<Mesh, FileError> {
    let name = path.to_string_lossy();
    let made = (!path.is_file()).then(|| built_in_soup(&name).or_else(|| generated_soup(&name)));
    let soup = made.flatten().unwrap_or_else(|| read_soup_with(path, options));
    let is_cloud = soup.as_ref().is_ok_and(|it| {
        !it.positions.is_empty() && it.polygons().next().is_none() && it.warnings().is_empty()
    });
    if is_cloud && extension(path) == "ply" {
        let cause = "the mesh is empty: it has points but no faces. Where a cloud may stand, give points:RADIUS:FILE";
        return Err(Problem::malformed(cause).in_file(path));
    }
    finish(soup, path, options).map_err(|error| match error.kind() {
        FileErrorKind::Io(_) if primitives::primitive(path).is_some() => {
            let cause = "only query, time, scene, robot and bsp take a primitive; give a mesh here, such as sphere@16";
            Problem::unsupported(cause).in_file(path)
        }
        FileErrorKind::Io(ErrorKind::NotFound) if path.extension().is_none() => {
            let unknown = suggest::unknown("built-in model", &name, BUILT_IN.map(|it| it.0));
            let cause = match shapes::names().any(|shape| shape == name) {
                true => format!("no such file. A generated shape needs its detail, such as {name}@4"),
                false => format!("no such file. It is also an {unknown}"),
            };
            Problem::not_found(cause).in_file(path)
        }
        _ => error,
    })
}

fn built_in_soup(name: &str) -> Option<Result<Soup, Problem>> {
    let (_, text) = BUILT_IN.iter().find(|(known, _)| suggest::is_spelling_of(name, known))?;
    Some(obj::parse(text))
}

fn generated_soup(name: &str) -> Option<Result<Soup, Problem>> {
    let (shape, detail) = name.split_once('@')?;
    Some(shapes::by_name(shape, detail.parse().ok()?).map_err(Problem::unsupported))
}

pub(super) fn read_soup(path: &Path) -> Result<Soup, Problem> {
    read_soup_with(path, &MeshOptions::default())
}

fn read_soup_with(path: &Path, options: &MeshOptions) -> Result<Soup, Problem> {
    parse(&read_bytes(path)?, MeshFormat::of_path(path), Some(path), options)
}

fn finish(
    soup: Result<Soup, Problem>,
    path: &Path,
    options: &MeshOptions,
) -> Result<Mesh, FileError> {
    Mesh::from_soup(soup.in_file(path)?, options).in_file(path)
}

/// Whether `path` is named as a mesh is, or as a file that a mesh refers to.
pub fn is_part_of_a_mesh(path: &Path) -> bool {
    MeshFormat::of_path(path).is_some() || ["mtl", "bin"].contains(&&*extension(path))
}

/// A format that meshes are read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MeshFormat {
    /// Wavefront OBJ.
    Obj,
    /// STL, binary or text.
    Stl,
    /// PLY, in any of its encodings.
    Ply,
    /// OFF, as text.
    Off,
    /// glTF or GLB.
    Gltf,
    /// SWIFT++'s TRI or POLY.
    Swift,
    /// COLLADA, in metres.
    Collada,
    /// STEP, in metres. It needs the Cargo feature `step`.
    Step,
    /// 3MF, in metres.
    ThreeMf,
}

impl MeshFormat {
    pub(super) fn of_path(path: &Path) -> Option<Self> {
        Self::from_extension(&extension(path))
    }

    /// The format of an extension such as `stl`, in any case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_lowercase().as_str() {
            "obj" => Self::Obj,
            "stl" => Self::Stl,
            "ply" => Self::Ply,
            "off" => Self::Off,
            "gltf" | "glb" => Self::Gltf,
            "tri" | "poly" => Self::Swift,
            "dae" => Self::Collada,
            "step" | "stp" => Self::Step,
            "3mf" => Self::ThreeMf,
            _ => return None,
        })
    }
}

/// Parses a file's bytes. Without a `path`, no other file is read.
fn parse(
    bytes: &[u8],
    format: Option<MeshFormat>,
    path: Option<&Path>,
    options: &MeshOptions,
) -> Result<Soup, Problem> {
    if let Some(length) = options.deflection.filter(|it| !(it.is_finite() && *it > 0.0)) {
        return Err(MeshError::BadDeflection(length).into());
    }
    match format {
        _ if bytes.starts_with(b"version https://git-lfs") => Err(Problem::malformed(
            "this is only a Git LFS pointer; `git lfs pull` fetches the mesh",
        )),
        Some(MeshFormat::Obj) => obj::parse(&decode(bytes)),
        Some(MeshFormat::Stl) => stl::parse(bytes),
        Some(MeshFormat::Ply) => ply::parse(bytes),
        Some(MeshFormat::Off) => indexed::parse_off(&decode(bytes)),
        Some(MeshFormat::Swift) => indexed::parse_swift(&decode(bytes)),
        Some(MeshFormat::Gltf) => gltf::parse(bytes, path),
        Some(MeshFormat::Collada) => collada::parse(&decode(bytes)),
        #[cfg(feature = "step")]
        Some(MeshFormat::Step) => step::parse(bytes, options),
        #[cfg(not(feature = "step"))]
        Some(MeshFormat::Step) => {
            Err(Problem::unsupported("reading STEP needs the Cargo feature `step`"))
        }
        Some(MeshFormat::ThreeMf) => three_mf::parse(bytes),
        None => Err(Problem::unsupported(
            "the extension must be obj, stl, ply, off, gltf, glb, dae, step, stp, 3mf, tri or poly",
        )),
    }
}
