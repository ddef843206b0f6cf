//! A rigid body as MuJoCo's MJCF, and as URDF.

use std::fmt::Display;

use super::PALETTE;
use super::companions::{HullFolder, URDF_COMPILER, URDF_SIGNATURE, VISUAL_ENDING};
use crate::cover::RigidBody;
use crate::geom::{Point, Pose};
use crate::io::obj_records;
use crate::io::xml::writer::{DECLARATION, Xml, xml};

/// MuJoCo wants this many vertices even of a mesh that it only shows.
const LEAST_VERTICES: usize = 4;
/// MuJoCo's viewer hides the geoms of this group.
const HIDDEN_GROUP: usize = 3;

impl RigidBody<'_> {
    /// Writes the body as MJCF, with its meshes in the same text.
    ///
    /// # Panics
    ///
    /// Panics if [`check_mass`](Self::check_mass) fails. [`save`](Self::save) returns an error.
    pub fn to_mjcf(&self) -> String {
        self.check_mass().unwrap_or_else(|error| panic!("{error}"));
        let (mass, weighed) = self.weighed();
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = weighed.inertia.data.0;
        let centre = spaced(&(weighed.centre - self.origin));
        let inertia = spaced([xx, yy, zz, xy, xz, yz]);
        let mut contents = Vec::from_iter(self.options.is_free.then(|| xml! { freejoint }));
        contents.push(xml! { inertial, pos: centre, mass: mass, fullinertia: inertia });
        let mut meshes = Vec::new();
        if let Some(visual) = self.visual {
            let name = format!("{}_visual", self.name);
            // An open or flat mesh has no volume, which MuJoCo would otherwise ask of it.
            let mesh = xml! { mesh, name: name, inertia: "shell" };
            meshes.push(self.with_faces(mesh, visual.positions(), visual.triangles()));
            contents.push(xml! { geom, name: name, class: "visual", mesh: name });
        }
        for &(number, cell, colour) in &self.cells {
            let (name, rgba) = (format!("{}_{number}", self.name), rgba(colour));
            let geom = xml! { geom, name: name, class: "collision" };
            let geom = match self.primitive(number) {
                Some(primitive) => primitive.as_geom(geom, &self.origin),
                None => {
                    meshes.push(self.with_faces(
                        xml! { mesh, name: name },
                        &cell.positions,
                        &cell.triangles,
                    ));
                    geom.with("mesh", &name)
                }
            };
            contents.push(geom.with("rgba", &rgba));
        }
        let class = |name: &str, geom| xml! { default, class: name }.holding([geom]);
        let group = if self.visual.is_some() { HIDDEN_GROUP } else { 0 };
        let defaults = xml! { default }.listing([
            class("visual", xml! { geom, type: "mesh", contype: 0, conaffinity: 0, group: 2 }),
            class("collision", xml! { geom, type: "mesh", group: group }),
        ]);
        let body = xml! { body, name: self.link(), pos: spaced(&self.origin.coords) };
        let world = xml! { worldbody }.listing([body.listing(contents)]);
        let sections = [defaults, xml! { asset }.listing(meshes), world];
        format!("{}\n", xml! { mujoco, model: self.name }.listing(sections))
    }

    fn with_faces(&self, mesh: Xml, positions: &[Point], triangles: &[[u32; 3]]) -> Xml {
        let positions = self.placed(positions);
        let enough = positions.iter().cycle().take(positions.len().max(LEAST_VERTICES));
        let vertices = spaced(enough.flat_map(|p| p.iter()));
        mesh.with("vertex", &vertices).with("face", &spaced(triangles.as_flattened()))
    }

    /// Writes the body as a URDF of one link, whose cells are in `folder`.
    pub(super) fn urdf(&self, folder: &HullFolder) -> String {
        let (link, prefix) = (self.link(), &self.options.mesh_prefix);
        let slash = if prefix.is_empty() || prefix.ends_with('/') { "" } else { "/" };
        let shape = |ending: &str| {
            let mesh = xml! { mesh, filename: format!("{prefix}{slash}{}{ending}", folder.name()) };
            [xml! { origin, xyz: spaced(&self.origin.coords) }, xml! { geometry }.holding([mesh])]
        };
        let (mass, weighed) = self.weighed();
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = weighed.inertia.data.0;
        let mut contents = vec![xml! { inertial }.holding([
            xml! { origin, xyz: spaced(&weighed.centre.coords) },
            xml! { mass, value: mass },
            xml! { inertia, ixx: xx, ixy: xy, ixz: xz, iyy: yy, iyz: yz, izz: zz },
        ])];
        if self.visual.is_some() {
            let visual = xml! { visual, name: format!("{}_visual", self.name) };
            contents.push(visual.holding(shape(VISUAL_ENDING)));
        }
        for &(number, _, colour) in &self.cells {
            let hull = || vec![shape(&format!("/{}", folder.mesh_name(number)))];
            let shapes =
                self.primitive(number).map_or_else(hull, |it| it.urdf_shapes(&Pose::identity()));
            for (shape, ending) in shapes.into_iter().zip(["", "_start", "_end"]) {
                let name = format!("{}_{number}{ending}", self.name);
                if self.visual.is_none() {
                    let colour = xml! { color, rgba: rgba(colour) };
                    let material = xml! { material, name: name }.holding([colour]);
                    contents.push(xml! { visual }.holding(shape.iter().cloned().chain([material])));
                }
                contents.push(xml! { collision, name: name }.holding(shape));
            }
        }
        let mut sections = Vec::from([URDF_SIGNATURE, URDF_COMPILER].map(Xml::verbatim));
        sections.push(xml! { link, name: link }.listing(contents));
        if self.options.is_free {
            let ends = [xml! { parent, link: "world" }, xml! { child, link: link }];
            let joint = xml! { joint, name: format!("{link}_free"), type: "floating" };
            sections.extend([xml! { link, name: "world" }, joint.holding(ends)]);
        }
        format!("{DECLARATION}\n{}\n", xml! { robot, name: self.name }.listing(sections))
    }

    /// Writes one of the meshes that the body's URDF refers to.
    pub(super) fn obj(&self, positions: &[Point], triangles: &[[u32; 3]]) -> String {
        obj_records(&self.placed(positions), triangles, 1).collect()
    }

    fn link(&self) -> String {
        self.options.link_name.clone().unwrap_or(format!("{}_body", self.name))
    }

    fn placed(&self, positions: &[Point]) -> Vec<Point> {
        positions.iter().map(|p| Point::from(p - self.origin)).collect()
    }
}

fn rgba(colour: usize) -> String {
    spaced(PALETTE[colour].map(|level| f32::from(level) / 255.0)) + " 1"
}

pub(super) fn spaced(values: impl IntoIterator<Item: Display>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}
