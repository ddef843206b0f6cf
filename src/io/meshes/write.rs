//! Writing a mesh as OBJ, STL or GLB.

use std::io::{self, Write};
use std::path::Path;

use super::glb::{Glb, GlbNode};
use crate::geom::{Plane, Point, Vector};
use crate::io::{FileError, Problem, extension, writing};
use crate::mesh::{Mesh, Submesh};

/// A GLB stores a mesh about its centre if that is over this many diagonals from the origin.
const FAR_DIAGONALS: f64 = 4.0;
/// STL is refused if rounding to `f32` would move a vertex by over this share of the diagonal.
const COARSEST_STL: f64 = 1e-3;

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
        writing::write_with(path, &|out| writer.write(self, out))
    }
}

#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum MeshWriter {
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
            Self::Obj => out.write_all(mesh.to_obj().as_bytes()),
            Self::Stl => write_stl(mesh, out),
            Self::Glb => write_glb(mesh, out),
        }
    }
}

fn write_stl(mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{:80}", "Hullwright")?;
    out.write_all(&(mesh.face_count() as u32).to_le_bytes())?;
    mesh.faces().try_for_each(|face| {
        let [a, b, c] = mesh.corners(face);
        let normal = Plane::of(&a, &b, &c).map_or(Vector::zeros(), |plane| plane.normal);
        let numbers = [normal, a.coords, b.coords, c.coords].into_iter().flat_map(<[f64; 3]>::from);
        out.write_all(&Vec::from_iter(numbers.flat_map(|x| (x as f32).to_le_bytes()).chain([0, 0])))
    })
}

fn write_glb(mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
    let is_far = mesh.bounds().largest_coordinate() > FAR_DIAGONALS * mesh.diagonal();
    let origin = if is_far { mesh.bounds().centre() } else { Point::origin() };
    let (whole, mut glb) = (Submesh::plain(mesh.positions(), mesh.triangles()), Glb::default());
    glb.add_node(GlbNode { name: None, parts: &[(&whole, None)], origin });
    glb.write(out)
}
