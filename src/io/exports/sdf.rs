//! A rigid body as an SDFormat model, for Gazebo and Drake.

use std::fmt::Display;

use super::asset::Asset;
use super::companions::{Companions, SIGNATURE};
use super::urdf::{CAPSULE_ENDINGS, declare_convex, roll_pitch_yaw, sizes_of};
use crate::cover::Primitive;
use crate::geom::Pose;
use crate::io::xml::writer::{DECLARATION, Xml, spaced, xml};

/// This is the last version that Gazebo Classic reads.
const VERSION: &str = "1.7";

impl Asset<'_> {
    pub(super) fn sdf(&self, files: &mut Companions) -> String {
        let mesh = |path: &str, mark: Option<Xml>| {
            let mesh =
                xml! { mesh }.holding([value("uri", self.url(path))].into_iter().chain(mark));
            [pose_of(&self.origin.into()), xml! { geometry }.holding([mesh])]
        };
        let coloured = |colour| {
            xml! { material }.holding(["ambient", "diffuse"].map(|it| value(it, spaced(colour))))
        };
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = self.inertia.data.0;
        let moments =
            [("ixx", xx), ("ixy", xy), ("ixz", xz), ("iyy", yy), ("iyz", yz), ("izz", zz)];
        let mut contents = vec![xml! { inertial }.listing([
            pose_of(&self.centre.into()),
            value("mass", self.mass),
            xml! { inertia }.holding(moments.map(|(name, moment)| value(name, moment))),
        ])];
        for (number, (name, visual)) in self.visuals.iter().enumerate() {
            let shape = mesh(&files.add_visual(number, visual), None);
            let plain = visual.material.as_ref().filter(|it| it.texture.is_none());
            let material = plain.map(|it| coloured(it.colour));
            contents.push(xml! { visual, name: name }.holding(shape.into_iter().chain(material)));
        }
        for collider in &self.colliders {
            let shapes = match collider.primitive {
                Some(primitive) => primitive.without_capsule().iter().map(shape_of).collect(),
                None => vec![mesh(
                    &files.add_hull(collider.number, &collider.hull),
                    Some(declare_convex()),
                )],
            };
            for (shape, ending) in shapes.into_iter().zip(CAPSULE_ENDINGS) {
                let name = format!("{}{ending}", collider.name);
                if self.visuals.is_empty() {
                    let shown = shape.iter().cloned().chain([coloured(collider.colour())]);
                    contents.push(xml! { visual, name: format!("{name}_visual") }.holding(shown));
                }
                contents.push(xml! { collision, name: name }.holding(shape));
            }
        }
        let link = xml! { link, name: self.link }.listing(contents);
        let model =
            xml! { model, name: self.name }.listing([value("static", !self.options.is_free), link]);
        format!(
            "{DECLARATION}\n{}\n",
            xml! { sdf, version: VERSION }.listing([Xml::verbatim(SIGNATURE), model])
        )
    }
}

fn value(name: &'static str, value: impl Display) -> Xml {
    Xml::element(name).holding([Xml::text(&value.to_string())])
}

fn pose_of(pose: &Pose) -> Xml {
    // Adding zero turns -0 into 0.
    value(
        "pose",
        spaced(pose.translation.vector.iter().chain(&roll_pitch_yaw(pose)).map(|x| x + 0.0)),
    )
}

fn shape_of(primitive: &Primitive) -> [Xml; 2] {
    let sizes = sizes_of(primitive.shape).into_iter().map(|(name, size)| value(name, size));
    let shape = Xml::element(primitive.shape.kind_and_sizes().0).holding(sizes);
    [pose_of(&primitive.pose), xml! { geometry }.holding([shape])]
}
