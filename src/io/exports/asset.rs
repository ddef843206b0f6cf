//! A rigid body as every simulator's format takes it: upright, with named parts.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};

use super::rgba;
use crate::cover::{BodyOptions, Primitive, RigidBody};
use crate::geom::{ConvexSolid, Point, Pose, Vector};
use crate::mesh::{Material, Submesh, UpAxis};

/// MuJoCo wants this many vertices, and this area in square metres, even of a mesh that it only shows.
const LEAST_VERTICES: usize = 4;
const LEAST_AREA: f64 = 1e-14;

pub(super) struct Collider {
    /// The number of its cell or hull.
    pub number: usize,
    pub name: String,
    /// Its material has its colour from the palette.
    pub hull: Submesh,
    pub primitive: Option<Primitive>,
}

/// The vertices of an asset's meshes are about its `origin`. All else is in the frame of its link.
pub(super) struct Asset<'a> {
    pub name: &'a str,
    pub link: String,
    pub options: &'a BodyOptions,
    pub origin: Point,
    pub mass: f64,
    pub centre: Point,
    pub inertia: Matrix3<f64>,
    pub principal_axes: (Vector, UnitQuaternion<f64>),
    /// The faces of each material, after their name. If there are none, the colliders are shown.
    pub visuals: Vec<(String, Submesh)>,
    pub colliders: Vec<Collider>,
}

impl<'a> Asset<'a> {
    /// Turns the body so that `up` is up.
    pub fn new(body: &'a RigidBody, up: UpAxis) -> Self {
        let (name, options) = (&*body.name, &body.options);
        let turn = options.up_axis(body.appearance).turned_to(up);
        let placed = |mut mesh: Submesh| {
            mesh.positions.iter_mut().for_each(|p| *p = (turn * (*p - body.origin)).into());
            mesh.normals.iter_mut().for_each(|normal| *normal = turn * *normal);
            padded(mesh)
        };
        let painted = body.appearance.map(|it| it.submeshes.clone()).filter(|it| !it.is_empty());
        let plain = || body.visual.map(|it| Submesh::plain(it.positions(), it.triangles()));
        let visuals = painted.unwrap_or_else(|| Vec::from_iter(plain())).into_iter();
        let named = |(mesh, number): (Submesh, usize)| match number {
            1 => (format!("{name}_visual"), placed(mesh)),
            _ => (format!("{name}_visual{number}"), placed(mesh)),
        };
        let collider = |&(number, cell, colour): &(usize, &ConvexSolid, usize)| {
            let material = Some(Material::matte(rgba(colour)));
            let hull =
                placed(Submesh { material, ..Submesh::plain(&cell.positions, &cell.triangles) });
            let turned = |it: Primitive| Primitive {
                pose: Pose::from_parts(Vector::zeros().into(), rotation_of(turn)) * it.pose,
                ..it
            };
            let primitive = body.primitive(number).map(turned);
            Collider { number, name: format!("{name}_{number}"), hull: hull.smooth(), primitive }
        };
        let (moments, axes) = body.principal_axes();
        Self {
            name,
            link: options.link_name.clone().unwrap_or(format!("{name}_body")),
            options,
            origin: turn * body.origin,
            mass: body.mass(),
            centre: turn * body.centre(),
            inertia: turn * body.inertia() * turn.transpose(),
            principal_axes: (moments, rotation_of(turn * axes)),
            visuals: visuals.filter(|it| it.area() > LEAST_AREA).zip(1..).map(named).collect(),
            colliders: body.cells.iter().map(collider).collect(),
        }
    }
}

impl Collider {
    pub fn colour(&self) -> [f32; 4] {
        self.hull.material.as_ref().map_or([1.0; 4], |material| material.colour)
    }
}

fn rotation_of(matrix: Matrix3<f64>) -> UnitQuaternion<f64> {
    Rotation3::from_matrix_unchecked(matrix).into()
}

fn padded(mut mesh: Submesh) -> Submesh {
    while mesh.positions.len() < LEAST_VERTICES {
        mesh.positions.push(mesh.positions[0]);
        mesh.normals.extend(mesh.normals.first().copied());
        mesh.uvs.extend(mesh.uvs.first().copied());
    }
    mesh
}
