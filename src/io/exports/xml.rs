//! A rigid body as MuJoCo's MJCF, and as URDF.

use super::companions::{VISUAL_ENDING, cell_name};
use super::{PALETTE, escaped};
use crate::cover::RigidBody;
use crate::geom::Point;
use crate::io::obj_records;

/// Without this setting, some releases of MuJoCo look for the meshes beside the file.
pub(crate) const URDF_COMPILER: &str = r#"<mujoco><compiler strippath="false"/></mujoco>"#;
/// The first release's files lack it, as their cells lack checksums.
pub(super) const URDF_SIGNATURE: &str = "<!-- Written by Hullwright -->";
/// MuJoCo wants this many vertices even of a mesh that it only shows.
const LEAST_VERTICES: usize = 4;

/// A URDF, and the OBJ files that it refers to.
pub(super) struct Urdf {
    pub text: String,
    /// Each with its name.
    pub cells: Vec<(String, String)>,
    pub visual: Option<String>,
}

impl RigidBody<'_> {
    /// MJCF in one file.
    ///
    /// # Panics
    ///
    /// If [`check_mass`](Self::check_mass) fails. [`save`](Self::save) returns an error instead.
    pub fn to_mjcf(&self) -> String {
        self.check_mass().unwrap_or_else(|error| panic!("{error}"));
        let (name, link, origin) = (escaped(&self.name), self.link(), spaced(&self.origin.coords));
        let (mut meshes, mut geoms) = (String::new(), String::new());
        let mut add = |kind: &str,
                       part: &str,
                       (positions, triangles): (&[Point], &[[u32; 3]]),
                       colour: Option<usize>| {
            let positions = self.placed(positions);
            let vertices = spaced(
                positions
                    .iter()
                    .cycle()
                    .take(positions.len().max(LEAST_VERTICES))
                    .flat_map(|p| p.iter()),
            );
            let faces = spaced(triangles.as_flattened());
            // An open or flat mesh has no volume, which MuJoCo would otherwise ask of it.
            let (mesh_has, geom_has) = match colour {
                Some(colour) => ("", format!(" rgba=\"{}\"", rgba(colour))),
                None => (" inertia=\"shell\"", String::new()),
            };
            meshes += &format!(
                "    <mesh name=\"{name}_{part}\"{mesh_has} vertex=\"{vertices}\" face=\"{faces}\"/>\n"
            );
            geoms += &format!(
                "      <geom name=\"{name}_{part}\" class=\"{kind}\" mesh=\"{name}_{part}\"{geom_has}/>\n"
            );
        };
        self.visual
            .inspect(|mesh| add("visual", "visual", (mesh.positions(), mesh.triangles()), None));
        for &(number, cell, colour) in &self.cells {
            add("collision", &number.to_string(), (&cell.positions, &cell.triangles), Some(colour));
        }
        let (mass, weighed) = self.weighed();
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = weighed.inertia.data.0;
        let (centre, inertia) =
            (spaced(&(weighed.centre - self.origin)), spaced([xx, yy, zz, xy, xz, yz]));
        let joint = if self.options.is_free { "      <freejoint/>\n" } else { "" };
        // MuJoCo's viewer hides group 3.
        let group = if self.visual.is_some() { 3 } else { 0 };
        format!(
            r#"<mujoco model="{name}">
  <default>
    <default class="visual"><geom type="mesh" contype="0" conaffinity="0" group="2"/></default>
    <default class="collision"><geom type="mesh" group="{group}"/></default>
  </default>
  <asset>
{meshes}  </asset>
  <worldbody>
    <body name="{link}" pos="{origin}">
{joint}      <inertial pos="{centre}" mass="{mass}" fullinertia="{inertia}"/>
{geoms}    </body>
  </worldbody>
</mujoco>
"#
        )
    }

    /// One link, whose cells are in `folder`.
    pub(super) fn urdf(&self, folder: &str) -> Urdf {
        let (name, link, origin) = (escaped(&self.name), self.link(), spaced(&self.origin.coords));
        let prefix = &self.options.mesh_prefix;
        let folder = escaped(&format!(
            "{prefix}{}{folder}",
            if prefix.is_empty() || prefix.ends_with('/') { "" } else { "/" }
        ));
        let shape = |file: &str| {
            format!(
                "<origin xyz=\"{origin}\"/><geometry><mesh filename=\"{folder}{file}\"/></geometry>"
            )
        };
        let obj = |positions, triangles| {
            obj_records(&self.placed(positions), triangles, 1).collect::<String>()
        };
        let (mut shapes, mut cells) = (String::new(), Vec::new());
        if self.visual.is_some() {
            shapes +=
                &format!("    <visual name=\"{name}_visual\">{}</visual>\n", shape(VISUAL_ENDING));
        }
        for &(number, cell, colour) in &self.cells {
            let shape = shape(&format!("/{}", cell_name(number)));
            if self.visual.is_none() {
                let material = format!(
                    "<material name=\"{name}_{number}\"><color rgba=\"{}\"/></material>",
                    rgba(colour)
                );
                shapes += &format!("    <visual>{shape}{material}</visual>\n");
            }
            shapes += &format!("    <collision name=\"{name}_{number}\">{shape}</collision>\n");
            cells.push((cell_name(number), obj(&cell.positions, &cell.triangles)));
        }
        let (mass, weighed) = self.weighed();
        let ([[xx, xy, xz], [_, yy, yz], [_, _, zz]], centre) =
            (weighed.inertia.data.0, spaced(&weighed.centre.coords));
        let joint = format!(
            "  <link name=\"world\"/>\n  <joint name=\"{link}_free\" type=\"floating\"><parent link=\"world\"/><child link=\"{link}\"/></joint>\n"
        );
        let joint = if self.options.is_free { &joint } else { "" };
        let text = format!(
            r#"<?xml version="1.0"?>
<robot name="{name}">
  {URDF_SIGNATURE}
  {URDF_COMPILER}
  <link name="{link}">
    <inertial><origin xyz="{centre}"/><mass value="{mass}"/><inertia ixx="{xx}" ixy="{xy}" ixz="{xz}" iyy="{yy}" iyz="{yz}" izz="{zz}"/></inertial>
{shapes}  </link>
{joint}</robot>
"#
        );
        Urdf {
            text,
            cells,
            visual: self.visual.map(|mesh| obj(mesh.positions(), mesh.triangles())),
        }
    }

    fn link(&self) -> String {
        escaped(&self.options.link_name.clone().unwrap_or(format!("{}_body", self.name)))
    }

    fn placed(&self, positions: &[Point]) -> Vec<Point> {
        positions.iter().map(|p| Point::from(p - self.origin)).collect()
    }
}

fn rgba(colour: usize) -> String {
    spaced(PALETTE[colour].map(|level| f32::from(level) / 255.0)) + " 1"
}

fn spaced(values: impl IntoIterator<Item: ToString>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}
