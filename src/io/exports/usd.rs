//! A rigid body as USD in plain text, for Isaac and Newton.

use std::fmt::Display;

use nalgebra::UnitQuaternion;

use super::asset::{Asset, Collider};
use super::companions::Companions;
use crate::cover::{Primitive, PrimitiveShape};
use crate::geom::{Bounds, Vector};
use crate::mesh::{Material, Submesh};

impl Asset<'_> {
    pub(super) fn usda(&self, files: &mut Companions) -> String {
        let (root, (moments, axes)) = (
            identifier(self.options.link_name.as_deref().unwrap_or(self.name)),
            self.principal_axes,
        );
        let (mut looks, mut visuals) = (Vec::new(), Vec::new());
        for (name, visual) in &self.visuals {
            let (name, mut lines) = (identifier(name), mesh_attributes(&visual.clone().shaded()));
            let path = format!("/{root}/Looks/{name}");
            lines.push("uniform bool doubleSided = 1".into());
            if let Some(material) = &visual.material {
                let file = material.texture.as_ref().map(|texture| files.add_texture(texture));
                looks.push(prim("Material", &name, &[], shaders(material, &path, file)));
                lines.push(format!("rel material:binding = <{path}>"));
            }
            let schemas = Vec::from_iter(visual.material.as_ref().map(|_| "MaterialBindingAPI"));
            visuals.push(prim("Mesh", &name, &schemas, lines));
        }
        let colliders = self.colliders.iter().map(|collider| self.collider(collider));
        let contents = [
            format!("float physics:mass = {}", self.mass),
            format!("point3f physics:centerOfMass = {}", tuple(&(self.centre - self.origin))),
            format!("float3 physics:diagonalInertia = {}", tuple(&moments)),
            format!("quatf physics:principalAxes = {}", quaternion(axes)),
            format!("double3 xformOp:translate = {}", tuple(&self.origin.coords)),
            r#"uniform token[] xformOpOrder = ["xformOp:translate"]"#.into(),
            prim("Scope", "Looks", &[], looks),
            prim("Scope", "Visuals", &[], visuals),
            prim("Scope", "Colliders", &[], colliders.collect()),
        ];
        let schemas =
            &["PhysicsMassAPI", "PhysicsRigidBodyAPI"][..1 + usize::from(self.options.is_free)];
        let stage = format!(
            "defaultPrim = \"{root}\"\ndoc = \"Written by Hullwright\"\nkilogramsPerUnit = 1\nmetersPerUnit = 1\nupAxis = \"Z\""
        );
        format!(
            "#usda 1.0\n(\n{})\n\n{}\n",
            indented(&stage),
            prim("Xform", &root, schemas, contents.into())
        )
    }

    fn collider(&self, collider: &Collider) -> String {
        let (kind, schemas, mut lines) = match collider.primitive {
            Some(primitive) => {
                let (kind, lines) = shape_attributes(primitive, &self.origin.coords);
                (kind, &["PhysicsCollisionAPI"][..], lines)
            }
            None => {
                let mut lines = mesh_attributes(&Submesh::plain(
                    &collider.hull.positions,
                    &collider.hull.triangles,
                ));
                lines.push(r#"uniform token physics:approximation = "convexHull""#.into());
                ("Mesh", &["PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"][..], lines)
            }
        };
        lines.push(match self.visuals.is_empty() {
            true => {
                format!("color3f[] primvars:displayColor = [{}]", tuple(&collider.colour()[..3]))
            }
            false => r#"uniform token purpose = "guide""#.into(),
        });
        prim(kind, &identifier(&collider.name), schemas, lines)
    }
}

fn mesh_attributes(mesh: &Submesh) -> Vec<String> {
    let bounds = Bounds::around(mesh.positions.iter().copied());
    let single = |vector: &Vector| tuple(&vector.cast::<f32>());
    let mut lines = vec![
        format!(
            "float3[] extent = [{}, {}]",
            single(&bounds.min.coords),
            single(&bounds.max.coords)
        ),
        format!("int[] faceVertexCounts = [{}]", listed(mesh.triangles.iter().map(|_| 3))),
        format!("int[] faceVertexIndices = [{}]", listed(mesh.triangles.as_flattened())),
        format!(
            "point3f[] points = [{}]",
            listed(mesh.positions.iter().map(|p| single(&p.coords)))
        ),
        r#"uniform token subdivisionScheme = "none""#.into(),
    ];
    let by_vertex = [
        ("normal3f[] normals", listed(mesh.normals.iter().map(single))),
        ("texCoord2f[] primvars:st", listed(mesh.uvs.iter().map(tuple))),
    ];
    let given = by_vertex.iter().filter(|(_, values)| !values.is_empty());
    lines.extend(
        given.map(|(name, values)| format!(r#"{name} = [{values}] (interpolation = "vertex")"#)),
    );
    lines
}

/// The type of a primitive's prim, and its attributes about `origin`.
fn shape_attributes(
    Primitive { shape, pose }: Primitive,
    origin: &Vector,
) -> (&'static str, Vec<String>) {
    let round = |radius: f64, length: f64| {
        format!("double radius = {radius}\ndouble height = {length}\nuniform token axis = \"Z\"")
    };
    let (kind, sizes, half, scale) = match shape {
        PrimitiveShape::Box { size } => ("Cube", "double size = 1".into(), [0.5; 3], size),
        PrimitiveShape::Cylinder { radius, length } => {
            ("Cylinder", round(radius, length), [radius, radius, length / 2.0], [1.0; 3])
        }
        PrimitiveShape::Capsule { radius, length } => {
            ("Capsule", round(radius, length), [radius, radius, radius + length / 2.0], [1.0; 3])
        }
        PrimitiveShape::Sphere { radius } => {
            ("Sphere", format!("double radius = {radius}"), [radius; 3], [1.0; 3])
        }
    };
    let lines = vec![
        sizes,
        format!("float3[] extent = [{}, {}]", tuple(half.map(|x| -x)), tuple(half)),
        format!("double3 xformOp:translate = {}", tuple(&(pose.translation.vector - origin))),
        format!("quatd xformOp:orient = {}", quaternion(pose.rotation)),
        format!("double3 xformOp:scale = {}", tuple(scale)),
        r#"uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient", "xformOp:scale"]"#.into(),
    ];
    (kind, lines)
}

/// The contents of the material at `path`, whose texture is in `file`.
fn shaders(material: &Material, path: &str, file: Option<String>) -> Vec<String> {
    let shader = |name, id: &str, lines: &[String]| {
        prim("Shader", name, &[], [&[format!(r#"uniform token info:id = "{id}""#)], lines].concat())
    };
    let [r, g, b, opacity] = material.linear_colour();
    let surface = [
        match file {
            Some(_) => {
                format!("color3f inputs:diffuseColor.connect = <{path}/Texture.outputs:rgb>")
            }
            None => format!("color3f inputs:diffuseColor = {}", tuple([r, g, b])),
        },
        format!("float inputs:metallic = {}", material.metallic),
        format!("float inputs:opacity = {opacity}"),
        format!("float inputs:roughness = {}", material.roughness),
        "token outputs:surface".into(),
    ];
    let mut contents = vec![
        format!("token outputs:surface.connect = <{path}/Surface.outputs:surface>"),
        shader("Surface", "UsdPreviewSurface", &surface),
    ];
    if let Some(file) = file {
        let fence = if file.contains('@') { "@@@" } else { "@" };
        let texture = [
            format!("asset inputs:file = {fence}./{}{fence}", file.replace("@@@", "\\@@@")),
            format!("float4 inputs:scale = {}", tuple([r, g, b, 1.0])),
            r#"token inputs:sourceColorSpace = "sRGB""#.into(),
            format!("float2 inputs:st.connect = <{path}/Coordinates.outputs:result>"),
            r#"token inputs:wrapS = "repeat""#.into(),
            r#"token inputs:wrapT = "repeat""#.into(),
            "float3 outputs:rgb".into(),
        ];
        let reader = [r#"string inputs:varname = "st""#, "float2 outputs:result"].map(String::from);
        contents.push(shader("Texture", "UsdUVTexture", &texture));
        contents.push(shader("Coordinates", "UsdPrimvarReader_float2", &reader));
    }
    contents
}

fn prim(kind: &str, name: &str, schemas: &[&str], contents: Vec<String>) -> String {
    let applied = match schemas {
        [] => String::new(),
        _ => format!(" (prepend apiSchemas = {schemas:?})"),
    };
    format!("def {kind} \"{name}\"{applied}\n{{\n{}}}", indented(&contents.join("\n")))
}

fn indented(text: &str) -> String {
    text.lines().flat_map(|line| ["    ", line, "\n"]).collect()
}

/// A prim's name has only ASCII letters, digits and underscores, and starts with no digit.
fn identifier(name: &str) -> String {
    let start = if name.starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "_" };
    format!("{start}{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

fn listed(values: impl IntoIterator<Item: Display>) -> String {
    Vec::from_iter(values.into_iter().map(|value| value.to_string())).join(", ")
}

fn tuple(values: impl IntoIterator<Item: Display>) -> String {
    format!("({})", listed(values))
}

fn quaternion(turn: UnitQuaternion<f64>) -> String {
    tuple([turn.w, turn.i, turn.j, turn.k])
}
