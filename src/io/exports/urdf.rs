//! A rigid body as a URDF of one link.

use super::asset::Asset;
use super::companions::{Companions, SIGNATURE, URDF_COMPILER};
use crate::cover::{Primitive, PrimitiveShape, Simulator};
use crate::geom::{Pose, Vector};
use crate::io::xml::writer::{DECLARATION, Xml, spaced, xml};

impl Asset<'_> {
    pub(super) fn urdf(&self, files: &mut Companions) -> String {
        let at_origin = |shape| {
            [xml! { origin, xyz: spaced(&self.origin.coords) }, xml! { geometry }.holding([shape])]
        };
        let coloured = |name: &str, colour| {
            xml! { material, name: name }.holding([xml! { color, rgba: spaced(colour) }])
        };
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = self.inertia.data.0;
        let mut contents = vec![xml! { inertial }.holding([
            xml! { origin, xyz: spaced(&self.centre.coords) },
            xml! { mass, value: self.mass },
            xml! { inertia, ixx: xx, ixy: xy, ixz: xz, iyy: yy, iyz: yz, izz: zz },
        ])];
        for (number, (name, visual)) in self.visuals.iter().enumerate() {
            let shape =
                at_origin(xml! { mesh, filename: self.url(&files.add_visual(number, visual)) });
            // A colour in the URDF would hide the texture that the mesh's own material has.
            let plain = visual.material.as_ref().filter(|it| it.texture.is_none());
            let material = plain.map(|it| coloured(name, it.colour));
            contents.push(xml! { visual, name: name }.holding(shape.into_iter().chain(material)));
        }
        for collider in &self.colliders {
            let shapes = match collider.primitive {
                Some(primitive) => primitive.without_capsule().iter().map(shape_of).collect(),
                None => vec![at_origin(convex_mesh(
                    &self.url(&files.add_hull(collider.number, &collider.hull)),
                ))],
            };
            for (shape, ending) in shapes.into_iter().zip(CAPSULE_ENDINGS) {
                let name = format!("{}{ending}", collider.name);
                if self.visuals.is_empty() {
                    let material = coloured(&name, collider.colour());
                    contents.push(xml! { visual }.holding(shape.iter().cloned().chain([material])));
                }
                contents.push(xml! { collision, name: name }.holding(shape));
            }
        }
        let mut sections = Vec::from([SIGNATURE, URDF_COMPILER].map(Xml::verbatim));
        sections.push(xml! { link, name: self.link }.listing(contents));
        // Bullet welds a floating joint, and a link with no parent is already free there.
        if self.options.is_free && self.options.engine != Some(Simulator::Bullet) {
            let ends = [xml! { parent, link: "world" }, xml! { child, link: self.link }];
            let joint = xml! { joint, name: format!("{}_free", self.link), type: "floating" };
            sections.extend([xml! { link, name: "world" }, joint.holding(ends)]);
        }
        format!("{DECLARATION}\n{}\n", xml! { robot, name: self.name }.listing(sections))
    }

    pub(super) fn url(&self, path: &str) -> String {
        prefixed(&self.options.mesh_prefix, path)
    }
}

pub(in crate::io) fn prefixed(prefix: &str, path: &str) -> String {
    let slash = if prefix.is_empty() || prefix.ends_with('/') { "" } else { "/" };
    format!("{prefix}{slash}{path}")
}

/// These end the names of the shapes that make up a primitive.
pub(super) const CAPSULE_ENDINGS: [&str; 3] = ["", "_start", "_end"];

/// Drake takes a mesh as convex only if it holds this. Other programs pass it over.
pub(super) fn declare_convex() -> Xml {
    in_drake("drake:declare_convex")
}

pub(in crate::io) fn in_drake(name: &'static str) -> Xml {
    Xml::element(name).with("xmlns:drake", &"http://drake.mit.edu")
}

pub(in crate::io) fn convex_mesh(url: &str) -> Xml {
    xml! { mesh, filename: url }.holding([declare_convex()])
}

impl Primitive {
    /// URDF has no capsule, and nor has the SDF of Gazebo Classic. So one is a cylinder and two spheres.
    pub(in crate::io) fn without_capsule(self) -> Vec<Self> {
        let PrimitiveShape::Capsule { radius, length } = self.shape else { return vec![self] };
        let end = |along| Self {
            shape: PrimitiveShape::Sphere { radius },
            pose: self.pose * Pose::translation(0.0, 0.0, along),
        };
        vec![
            Self { shape: PrimitiveShape::Cylinder { radius, length }, ..self },
            end(-length / 2.0),
            end(length / 2.0),
        ]
    }
}

/// The names that URDF and SDF have for a shape's sizes, each with its value.
pub(super) fn sizes_of(shape: PrimitiveShape) -> Vec<(&'static str, String)> {
    match shape.kind_and_sizes() {
        ("box", sides) => vec![("size", spaced(sides))],
        (_, sizes) => {
            ["radius", "length"].into_iter().zip(sizes.iter().map(f64::to_string)).collect()
        }
    }
}

/// The `<origin>` and the `<geometry>` of a primitive.
pub(in crate::io) fn shape_of(primitive: &Primitive) -> [Xml; 2] {
    let bare = Xml::element(primitive.shape.kind_and_sizes().0);
    let shape =
        sizes_of(primitive.shape).iter().fold(bare, |shape, (key, size)| shape.with(key, size));
    [origin_of(&primitive.pose), xml! { geometry }.holding([shape])]
}

pub(in crate::io) fn origin_of(pose: &Pose) -> Xml {
    xml! { origin, xyz: spaced(&pose.translation.vector), rpy: spaced(roll_pitch_yaw(pose)) }
}

/// The yaw is undone before the other angles are read, which keeps them right where the pitch is a
/// quarter turn and the yaw is only rounding.
pub(super) fn roll_pitch_yaw(pose: &Pose) -> [f64; 3] {
    let x = pose.rotation * Vector::x();
    let yaw = x.y.atan2(x.x);
    let rest = (Pose::rotation(Vector::z() * -yaw) * pose).rotation;
    let (x, y, z) = (rest * Vector::x(), rest * Vector::y(), rest * Vector::z());
    [(-z.y).atan2(y.y), (-x.z).atan2(x.x), yaw]
}
