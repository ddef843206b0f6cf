//! Mesh files, chosen by extension, and the built-in models.

mod collada;
mod damage;
pub(super) mod glb;
mod gltf;
mod hulls;
mod indexed;
mod obj;
mod ply;
pub(crate) mod primitives;
mod scalar;
mod stl;
mod write;

use std::path::Path;

pub use hulls::load_hulls;
pub(crate) use hulls::meshes_in;
pub(crate) use obj::{obj_records, obj_text};
pub(crate) use write::MeshWriter;

use crate::geom::Vector;
use crate::io::{FileError, FileErrorKind, Problem, decode, read_bytes};
use crate::mesh::{Mesh, MeshOptions, Soup};
use crate::shapes;
use crate::suggest;

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../models/", $name, ".obj")))),*] };
}

const BUILT_IN: [(&str, &str); 5] = embed!("spoon", "cup", "torus", "gear", "bracket");

/// The most meshes that a scene may show. Instances multiply a small file.
const MAX_INSTANCES: usize = 1_000_000;

fn check_instances(count: usize) -> Result<(), Problem> {
    match count > MAX_INSTANCES {
        true => Err(Problem::too_large(format!("the scene has over {MAX_INSTANCES} instances"))),
        false => Ok(()),
    }
}

fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|&(name, _)| name)
}

impl Mesh {
    /// Reads an OBJ, STL, PLY, OFF, glTF, GLB, COLLADA, TRI or POLY file, by its extension in any case.
    /// A file that may have lost faces is an error. Lesser faults are in its [`warnings`](Self::warnings).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::load_with(path, &MeshOptions::default())
    }

    /// [`load`](Self::load), with options of your choice.
    pub fn load_with(path: impl AsRef<Path>, options: &MeshOptions) -> Result<Self, FileError> {
        let path = path.as_ref();
        let format = MeshFormat::from_extension(&extension(path));
        finish(read_bytes(path).and_then(|bytes| parse(&bytes, format, Some(path))), path, options)
    }

    /// The named parts of a file, where they lie: the objects of an OBJ, or else its groups, or the
    /// nodes of a glTF. Any other file is one part, named after it.
    pub fn load_parts(
        path: impl AsRef<Path>,
        options: &MeshOptions,
    ) -> Result<Vec<(String, Self)>, FileError> {
        let path = path.as_ref();
        let format = MeshFormat::from_extension(&extension(path));
        let soup = read_bytes(path).and_then(|bytes| parse(&bytes, format, Some(path)));
        soup.and_then(|soup| Ok(soup.into_parts(&crate::io::stem(path), options)?))
            .map_err(|problem| problem.in_file(path))
    }

    /// Reads a file's contents from memory, and opens no other: a glTF must hold its own buffers.
    /// An error calls the file `<memory>`.
    pub fn from_bytes(
        bytes: &[u8],
        format: MeshFormat,
        options: &MeshOptions,
    ) -> Result<Self, FileError> {
        finish(parse(bytes, Some(format), None), Path::new("<memory>"), options)
    }

    /// What a command takes for a mesh: a file, or else a [built-in](Self::built_in) model, or a
    /// generated shape such as `torus@4`.
    pub fn named(name: impl AsRef<Path>, options: &MeshOptions) -> Result<Self, FileError> {
        load_model(name.as_ref(), options)
    }

    /// Plain OBJ, at full precision.
    pub fn to_obj(&self) -> String {
        obj_text(self)
    }

    /// One of the embedded models: `spoon`, `cup`, `torus`, `gear` or `bracket`.
    pub fn built_in(name: &str) -> Option<Self> {
        finish(built_in_soup(name)?, Path::new(name), &MeshOptions::default()).ok()
    }
}

/// The file at `path`, or else the built-in model of that name, or a generated `SHAPE@DETAIL`.
pub(crate) fn load_model(path: &Path, options: &MeshOptions) -> Result<Mesh, FileError> {
    let name = path.to_string_lossy();
    if let Some(soup) =
        (!path.is_file()).then(|| built_in_soup(&name).or_else(|| generated_soup(&name))).flatten()
    {
        return finish(soup, path, options);
    }
    Mesh::load_with(path, options).map_err(|error| match error.kind() {
        FileErrorKind::Io(_) if primitives::primitive(path).is_some() => {
            Problem::unsupported(
                "only query, time, scene, robot and bsp take a primitive; give a mesh here, such as sphere@16",
            )
            .in_file(path)
        }
        FileErrorKind::Io(kind @ std::io::ErrorKind::NotFound) if path.extension().is_none() => {
            let hint = match shapes::names().any(|shape| shape == name) {
                true => format!("A generated shape needs its detail, such as {name}@4"),
                false => format!(
                    "It is also an {}",
                    suggest::unknown("built-in model", &name, built_in_names())
                ),
            };
            let missing = Problem::from(std::io::Error::new(*kind, "no such file"));
            missing.with_hint(&hint).in_file(path)
        }
        _ => error,
    })
}

/// The file at `path`, turned by quarter turns and then scaled along each axis. A negative factor mirrors it.
pub(super) fn load_stretched(
    path: &Path,
    turn: &nalgebra::Matrix3<f64>,
    factors: &Vector,
    options: &MeshOptions,
) -> Result<Mesh, FileError> {
    // Dividing out the largest leaves the digits of an evenly scaled file to show its rounding.
    let (format, scale) = (MeshFormat::from_extension(&extension(path)), factors.amax());
    let soup =
        read_bytes(path).and_then(|bytes| parse(&bytes, format, Some(path))).map(|mut soup| {
            soup.positions
                .iter_mut()
                .for_each(|p| p.coords = (turn * p.coords).component_mul(&(factors / scale)));
            if factors.product() < 0.0 {
                soup.reverse_from(0);
            }
            soup
        });
    finish(soup, path, &options.with_scale(scale))
}

fn built_in_soup(name: &str) -> Option<Result<Soup, Problem>> {
    BUILT_IN
        .iter()
        .find(|(known, _)| suggest::is_spelling_of(name, known))
        .map(|(_, text)| obj::parse(text))
}

fn generated_soup(name: &str) -> Option<Result<Soup, Problem>> {
    let (shape, detail) = name.split_once('@')?;
    let detail = detail.parse().ok()?;
    Some(shapes::by_name(shape, detail).map_err(Problem::unsupported))
}

fn finish(
    soup: Result<Soup, Problem>,
    path: &Path,
    options: &MeshOptions,
) -> Result<Mesh, FileError> {
    soup.and_then(|soup| Ok(Mesh::from_soup(soup, options)?))
        .map_err(|problem| problem.in_file(path))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether it is named as a mesh, or as a file that one refers to.
pub(crate) fn is_part_of_a_mesh(path: &Path) -> bool {
    let extension = extension(path);
    MeshFormat::from_extension(&extension).is_some() || ["mtl", "bin"].contains(&&*extension)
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
}

impl MeshFormat {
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
            _ => return None,
        })
    }
}

/// Without a `path`, nothing outside the bytes is read.
fn parse(bytes: &[u8], format: Option<MeshFormat>, path: Option<&Path>) -> Result<Soup, Problem> {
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
        None => Err(Problem::unsupported(
            "the extension must be obj, stl, ply, off, gltf, glb, dae, tri or poly",
        )),
    }
}
