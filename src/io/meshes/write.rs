//! Writing a mesh as OBJ, STL or GLB.

use std::io::{self, Write};
use std::path::Path;

use serde_json::json;

use super::{extension, obj_text};
use crate::geom::{Bounds, Plane, Point, Vector};
use crate::io::{FileError, Problem, writing};
use crate::mesh::Mesh;

/// GLB stores a mesh about its centre when it is this many diagonals from the origin.
const FAR_DIAGONALS: f64 = 4.0;
/// STL is refused where a step of `f32` is over this share of the diagonal.
const COARSEST_STL: f64 = 1e-3;
const GLTF_FLOAT: u32 = 5126;
const GLTF_UNSIGNED_INT: u32 = 5125;

impl Mesh {
    /// Writes OBJ, binary STL or GLB, by the extension in any case; with none, OBJ. Faces keep
    /// their order. An earlier file is replaced only once the new one is whole.
    ///
    /// OBJ keeps full precision, and the other two round to `f32`. STL is refused for a mesh so
    /// far from the origin that this would move a vertex by a thousandth of the diagonal.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let writer = MeshWriter::for_path(path)?;
        writer.check(self, path)?;
        writing::write_with(path, |out| writer.write(self, out))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MeshWriter {
    Obj,
    Stl,
    Glb,
}

impl MeshWriter {
    pub fn for_path(path: &Path) -> Result<Self, FileError> {
        match &*extension(path) {
            "obj" | "" => Ok(Self::Obj),
            "stl" => Ok(Self::Stl),
            "glb" => Ok(Self::Glb),
            _ => Err(Problem::unsupported("a mesh is written as .obj, .stl or .glb").in_file(path)),
        }
    }

    /// Fails if the format would lose the mesh's shape.
    pub fn check(self, mesh: &Mesh, path: &Path) -> Result<(), FileError> {
        let shift = |p: &Point| (p.map(|x| f64::from(x as f32)) - p).norm();
        let is_lost = |p: &Point| shift(p) > COARSEST_STL * mesh.diagonal();
        if self == Self::Stl && mesh.positions().iter().any(is_lost) {
            let cause =
                "the mesh is too far from the origin for STL's f32; .obj and .glb can hold it";
            return Err(Problem::unsupported(cause).in_file(path));
        }
        Ok(())
    }

    pub fn write(self, mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Obj => out.write_all(obj_text(mesh).as_bytes()),
            Self::Stl => write_stl(mesh, out),
            Self::Glb => write_glb(mesh, out),
        }
    }
}

fn f32_bytes(v: &Vector) -> impl Iterator<Item = u8> + use<> {
    [v.x, v.y, v.z].into_iter().flat_map(|x| (x as f32).to_le_bytes())
}

fn write_stl(mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{:80}", "Hullwright")?;
    out.write_all(&(mesh.face_count() as u32).to_le_bytes())?;
    mesh.faces().try_for_each(|face| {
        let [a, b, c] = mesh.corners(face);
        let normal = Plane::of(&a, &b, &c).map_or(Vector::zeros(), |plane| plane.normal);
        let vectors = [normal, a.coords, b.coords, c.coords];
        out.write_all(&Vec::from_iter(vectors.iter().flat_map(f32_bytes).chain([0, 0])))
    })
}

fn write_glb(mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
    let is_far = mesh.bounds().largest_coordinate() > FAR_DIAGONALS * mesh.diagonal();
    let origin = if is_far { mesh.bounds().centre().coords } else { Vector::zeros() };
    let stored = mesh.positions().iter().map(|p| (p - origin).map(|x| f64::from(x as f32)));
    let Bounds { min, max } = Bounds::around(stored.clone());
    let mut buffer: Vec<u8> = stored.flat_map(|p| f32_bytes(&p.coords)).collect();
    let (coordinate_bytes, indices) = (buffer.len(), mesh.triangles().as_flattened());
    buffer.extend(indices.iter().flat_map(|index| index.to_le_bytes()));
    let document = json!({
        "asset": { "version": "2.0", "generator": "Hullwright" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "translation": origin.as_slice() }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            {
                "bufferView": 0, "count": mesh.positions().len(), "componentType": GLTF_FLOAT,
                "type": "VEC3", "min": min.coords.as_slice(), "max": max.coords.as_slice(),
            },
            { "bufferView": 1, "count": indices.len(), "componentType": GLTF_UNSIGNED_INT, "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": coordinate_bytes },
            { "buffer": 0, "byteOffset": coordinate_bytes, "byteLength": size_of_val(indices) },
        ],
        "buffers": [{ "byteLength": buffer.len() }],
    });
    // The writer works out the length itself.
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let json = document.to_string().into_bytes().into();
    let container = gltf::Glb { header, json, bin: Some(buffer.into()) };
    out.write_all(&container.to_vec().map_err(io::Error::other)?)
}
