//! The shape of an MJCF geom, and the meshes that geoms name.

use std::collections::HashMap;
use std::f64::consts::PI;
use std::path::Path;

use super::compiler::{Compiler, direction, quaternion, turning_z_to};
use super::defaults::{Attributes, Classes, MAIN};
use crate::geom::{ConvexSolid, Point, Pose, Vector};
use crate::io::meshes::read_soup;
use crate::io::robots::shapes::{MeshFile, ShapeForm};
use crate::io::text::quoted;
use crate::io::xml::Element;
use crate::io::{InFile, Problem, has_extension, read_bytes, stem};
use crate::mesh::Soup;
use crate::model::Model;
use crate::robot::PLANE;
use crate::shapes::lathe;
use crate::suggest;

/// A plane has no end in MuJoCo. Here it is the top of a cube with this side, in metres.
const PLANE_SIDE: f64 = 2000.0;
/// An ellipsoid is a polyhedron around it with this many sides, which stands out by under 0.25%.
const ELLIPSOID_SIDES: usize = 64;

/// A geom's type, its half sizes, and its pose in the frame that holds it.
pub(super) struct GeomShape<'a> {
    pub kind: &'a str,
    pub size: [f64; 3],
    pub pose: Pose,
}

impl<'a> GeomShape<'a> {
    pub fn read(geom: &Attributes<'a>, compiler: &Compiler) -> Result<Self, Problem> {
        let (kind, mut size) = (geom.get("type").unwrap_or("sphere"), geom.size()?);
        let Some(ends) = geom.numbers::<6>("fromto")? else {
            return Ok(Self { kind, size, pose: compiler.pose(geom)? });
        };
        let [from, to] = [&ends[..3], &ends[3..]].map(Vector::from_row_slice);
        match kind {
            "capsule" | "cylinder" => size[1] = (to - from).norm() / 2.0,
            "box" | "ellipsoid" => size = [size[0], size[0], (to - from).norm() / 2.0],
            _ => {
                return Err(geom.element().problem(format!("has 'fromto', which a {kind} cannot")));
            }
        }
        let turn = turning_z_to(&direction(geom.element(), from - to)?);
        Ok(Self { kind, size, pose: Pose::from_parts(((from + to) / 2.0).into(), turn) })
    }
}

/// The `<mesh>` elements by their names. Each is read when a geom first needs it.
pub(super) struct Meshes<'a> {
    pub assets: HashMap<String, Attributes<'a>>,
    read: HashMap<&'a str, (ShapeForm, String)>,
}

impl<'a> Meshes<'a> {
    pub fn new(root: Element<'a>, classes: &Classes<'a>) -> Result<Self, Problem> {
        let named = |mesh: Element<'a>| {
            let of_file = mesh.get("file").map(|file| stem(file.replace('\\', "/")));
            let name = mesh.get("name").filter(|it| !it.is_empty()).map(String::from).or(of_file);
            Ok((name.unwrap_or_default(), classes.apply(mesh, MAIN)?))
        };
        let assets = root.all("asset").flat_map(|it| it.all("mesh")).map(named);
        Ok(Self { assets: assets.collect::<Result<_, Problem>>()?, read: HashMap::new() })
    }

    /// Gives a geom's form, the text that names it, and its pose in the geom's own frame.
    pub fn form_of(
        &mut self,
        geom: &Attributes<'a>,
        shape: &GeomShape,
        compiler: &Compiler,
    ) -> Result<((ShapeForm, String), Pose), Problem> {
        let (element, [a, b, c]) = (geom.element(), shape.size);
        let form = match (shape.kind, geom.get("mesh").filter(|it| !it.is_empty())) {
            ("mesh", Some(name)) => self.named(name, element, compiler)?,
            ("mesh", None) => return Err(element.problem("is a mesh, but has no 'mesh'")),
            ("sphere" | "capsule" | "cylinder" | "box" | "ellipsoid", Some(_)) => {
                let fault = format!(
                    "is a {} that MuJoCo fits to a mesh, which is not read; give it type=\"mesh\", or a size and no mesh",
                    shape.kind
                );
                return Err(element.problem(fault));
            }
            ("sphere", _) => ShapeForm::primitive(element, "sphere", &[a])?,
            ("capsule" | "cylinder", _) => {
                ShapeForm::primitive(element, shape.kind, &[a, 2.0 * b])?
            }
            ("box", _) => ShapeForm::primitive(element, "box", &[2.0 * a, 2.0 * b, 2.0 * c])?,
            ("ellipsoid", _) => (
                ellipsoid(shape.size.into()).map_err(|it| it.at_line(element.line()))?,
                format!("ellipsoid:{a},{b},{c}"),
            ),
            ("plane", _) => {
                let (cube, _) = ShapeForm::primitive(element, "box", &[PLANE_SIDE; 3])?;
                return Ok(((cube, PLANE.into()), Pose::translation(0.0, 0.0, -PLANE_SIDE / 2.0)));
            }
            (kind, _) => {
                return Err(
                    element.problem(format!("has the type {}, which is not read", quoted(kind)))
                );
            }
        };
        Ok((form, Pose::identity()))
    }

    fn named(
        &mut self,
        name: &'a str,
        geom: Element,
        compiler: &Compiler,
    ) -> Result<(ShapeForm, String), Problem> {
        if !self.read.contains_key(name) {
            let unknown = || {
                let hint = suggest::hint(name, self.assets.keys().map(String::as_str));
                geom.problem(format!("names the mesh {}, which is no asset.{hint}", quoted(name)))
            };
            let asset = self.assets.get(name).ok_or_else(unknown)?;
            self.read.insert(
                name,
                ShapeForm::of_file(asset.element(), mesh_file(asset, name, compiler)?)?,
            );
        }
        Ok(self.read[name].clone())
    }
}

fn mesh_file(asset: &Attributes, name: &str, compiler: &Compiler) -> Result<MeshFile, Problem> {
    let (element, scale) = (asset.element(), asset.numbers("scale")?.unwrap_or([1.0; 3]).into());
    let shift = Vector::from(asset.numbers::<3>("refpos")?.unwrap_or_default());
    let turn = quaternion(element, asset.numbers("refquat")?.unwrap_or([1.0, 0.0, 0.0, 0.0]))?;
    let reference = Pose::from_parts(shift.into(), turn);
    let file = element.get("file").map(|file| compiler.path_of(element, file));
    let read = |path: &Path, read: fn(&Path) -> Result<Soup, Problem>| {
        read(path).in_file(path).map_err(|error| error.cited_on(element.line()))
    };
    let mut soup = match &file {
        Some(path) if has_extension(path, "msh") => read(path, read_msh)?,
        Some(path) if reference == Pose::identity() => {
            return Ok(MeshFile { path: path.clone(), scale, given: None });
        }
        Some(path) => read(path, read_soup)?,
        None if element.get("vertex").is_some() => {
            let soup = soup_of(&element.number_list("vertex")?, &element.number_list("face")?);
            soup.map_err(|problem| problem.at_line(element.line()))?
        }
        None => return Err(element.problem("has no 'file' and no 'vertex', and is not read")),
    };
    soup.positions.iter_mut().for_each(|p| *p = reference.inverse_transform_point(p));
    let path = file.unwrap_or_else(|| compiler.inline_path(element, name));
    Ok(MeshFile { path, scale, given: Some(soup.into()) })
}

/// Makes a mesh from flat lists. With no faces it is the convex hull of its vertices.
fn soup_of(coordinates: &[f64], corners: &[f64]) -> Result<Soup, Problem> {
    let ((vertices @ [_, ..], []), (faces, [])) =
        (coordinates.as_chunks::<3>(), corners.as_chunks::<3>())
    else {
        return Err(Problem::malformed(
            "a mesh needs three numbers for each vertex, and for each face",
        ));
    };
    if let Some(bad) =
        corners.iter().find(|it| it.fract() != 0.0 || !(0.0..vertices.len() as f64).contains(it))
    {
        return Err(Problem::malformed(format!(
            "a face uses vertex {bad} (from 0), but the mesh has {}",
            vertices.len()
        )));
    }
    let mut soup = Soup::default();
    soup.positions = vertices.iter().map(|&xyz| xyz.into()).collect();
    faces.iter().for_each(|face| soup.add_polygon(face.map(|vertex| vertex as u32)));
    if faces.is_empty() {
        let hull = ConvexSolid::around(&soup.positions);
        hull.faces().for_each(|corners| soup.add_points(corners));
    }
    Ok(soup)
}

/// Reads MuJoCo's own binary format. It has four counts, and then the vertices, normals, texture coordinates and faces.
fn read_msh(path: &Path) -> Result<Soup, Problem> {
    let bytes = read_bytes(path)?;
    let damaged = || Problem::malformed("this is no whole MSH file of MuJoCo's");
    let (counts, words) = bytes.as_chunks::<4>().0.split_first_chunk::<4>().ok_or_else(damaged)?;
    let [vertices, normals, uvs, faces] = counts.map(|it| u64::from(u32::from_le_bytes(it)));
    if 3 * (vertices + normals + faces) + 2 * uvs != words.len() as u64 {
        return Err(damaged());
    }
    let coordinates = Vec::from_iter(
        words[..3 * vertices as usize].iter().map(|&it| f64::from(f32::from_le_bytes(it))),
    );
    let corners =
        words[words.len() - 3 * faces as usize..].iter().map(|&it| i32::from_le_bytes(it).into());
    coordinates.iter().all(|x| x.is_finite()).then_some(()).ok_or_else(damaged)?;
    soup_of(&coordinates, &Vec::from_iter(corners))
}

fn ellipsoid(radii: Vector) -> Result<ShapeForm, Problem> {
    let (step, rings) = (2.0 * PI / ELLIPSOID_SIDES as f64, ELLIPSOID_SIDES / 2);
    let radius = |k: usize| if k.is_multiple_of(rings) { 0.0 } else { (k as f64 * step).sin() };
    let profile = Vec::from_iter((0..=rings).map(|k| [radius(k), -(k as f64 * step).cos()]));
    let (mut soup, around) = (lathe(&profile, ELLIPSOID_SIDES), radii / (step / 2.0).cos().powi(2));
    soup.positions.iter_mut().for_each(|p| *p = Point::from(p.coords.component_mul(&around)));
    Ok(ShapeForm::Primitive(Model::new(&soup.into_mesh()?).into()))
}
