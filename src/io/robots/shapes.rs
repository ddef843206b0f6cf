//! The shapes that a robot's file gives to its links, before their meshes are read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::options::RobotOptions;
use crate::geom::{Pose, Vector};
use crate::io::meshes::{MeshFormat, read_soup};
use crate::io::text::quoted;
use crate::io::xml::Element;
use crate::io::{FileError, InFile, Problem, file_name};
use crate::mesh::{Mesh, Soup, UpAxis};
use crate::model::Model;
use crate::robot::{Link, LinkShape, RobotError};

#[derive(Clone)]
pub(super) struct MeshFile {
    pub path: PathBuf,
    pub scale: Vector,
    /// The polygons, if the robot's own file holds them or changes them.
    pub given: Option<Arc<Soup>>,
}

/// A key that is equal for files that give the same mesh.
pub(super) type MeshKey<'a> = (&'a Path, [u64; 3], Option<usize>);

impl MeshFile {
    pub fn key(&self) -> MeshKey<'_> {
        (
            &self.path,
            self.scale.map(f64::to_bits).into(),
            self.given.as_ref().map(|it| Arc::as_ptr(it).addr()),
        )
    }

    /// Reads the mesh into its shape's frame, where z is up. The scale applies in that frame.
    pub fn load(&self, options: &RobotOptions) -> Result<Mesh, FileError> {
        let is_gltf = MeshFormat::of_path(&self.path) == Some(MeshFormat::Gltf);
        let turn = if is_gltf { options.gltf_up } else { UpAxis::Z }.turned_to(UpAxis::Z);
        let mut soup = match &self.given {
            Some(given) => Soup::clone(given),
            None => read_soup(&self.path).in_file(&self.path)?,
        };
        // The largest factor is applied last, so that the file's digits still show its rounding.
        let largest = self.scale.amax();
        let factors = self.scale / largest;
        soup.positions
            .iter_mut()
            .for_each(|p| p.coords = (turn * p.coords).component_mul(&factors));
        if self.scale.product() < 0.0 {
            soup.reverse_from(0);
        }
        Mesh::from_soup(soup, &options.for_meshes().with_scale(largest)).in_file(&self.path)
    }
}

#[derive(Clone)]
pub(super) enum ShapeForm {
    Primitive(Arc<Model>),
    Mesh(MeshFile),
}

impl ShapeForm {
    /// Makes the primitive of this `kind` for an `element`, with the text that names it, such as `sphere:0.5`.
    pub fn primitive(
        element: Element,
        kind: &str,
        sizes: &[f64],
    ) -> Result<(Self, String), Problem> {
        let advice = "a shape is a box, a cylinder, a capsule, a sphere or a mesh";
        let model = Model::of_kind(kind, sizes).ok_or_else(|| element.unsupported(advice))?;
        let model = model.map_err(|error| Problem::from(error).at_line(element.line()))?;
        let sizes: Vec<String> = sizes.iter().map(f64::to_string).collect();
        Ok((Self::Primitive(model.into()), format!("{kind}:{}", sizes.join(","))))
    }

    /// Makes the mesh for an `element`, with the text that names it, which is its path.
    pub fn of_file(element: Element, file: MeshFile) -> Result<(Self, String), Problem> {
        if !(file.scale.amax().is_normal() && file.scale.iter().all(|it| it.is_finite())) {
            return Err(
                element.problem(format!("scales {} to nothing", quoted(&file_name(&file.path))))
            );
        }
        let source = file.path.to_string_lossy().into_owned();
        Ok((Self::Mesh(file), source))
    }

    pub fn mesh(&self) -> Option<&MeshFile> {
        match self {
            Self::Mesh(file) => Some(file),
            Self::Primitive(_) => None,
        }
    }
}

pub(super) struct Collision<'a> {
    /// The shape's own element: a `<geom>`, or a `<mesh>` or a `<box>` inside a `<geometry>`.
    pub element: Element<'a>,
    /// Its pose in its link.
    pub pose: Pose,
    pub form: ShapeForm,
    pub source: String,
    /// Whether the file has it only as something to show.
    pub is_visual: bool,
}

pub(super) struct DescribedLink<'a> {
    pub name: String,
    pub shapes: Vec<Collision<'a>>,
}

/// Reads each mesh once, and builds the models on all cores.
pub(super) fn build_links(
    links: &[DescribedLink],
    options: &RobotOptions,
) -> Result<Vec<Link>, Problem> {
    let meshes = links.iter().flat_map(|link| &link.shapes).filter_map(|shape| shape.form.mesh());
    let load = |file: &MeshFile| file.load(options).map(|mesh| Arc::new(Model::new(&mesh)));
    let files: HashMap<_, _> = meshes.map(|file| (file.key(), file)).collect();
    let models: HashMap<_, _> =
        files.into_par_iter().map(|(key, file)| (key, load(file))).collect();
    let built = |shape: &Collision| {
        let model = match &shape.form {
            ShapeForm::Primitive(model) => Ok(model.clone()),
            ShapeForm::Mesh(file) => models[&file.key()].clone(),
        };
        let model = model.map_err(|error| error.cited_on(shape.element.line()))?;
        Ok(LinkShape { model, pose: shape.pose, source: shape.source.clone() })
    };
    let link = |link: &DescribedLink| {
        let shapes = link.shapes.iter().map(built).collect::<Result<_, Problem>>()?;
        Ok(Link { shapes, ..Link::new(&link.name) })
    };
    links.iter().map(link).collect()
}

/// Gives an error the line of the link or the joint that it names.
pub(super) fn located(root: Element, error: &RobotError) -> Problem {
    let named = |kinds: [&str; 2], name: &str| {
        let is_mjcf = root.name() == "mujoco";
        let all = root
            .descendants()
            .filter(|it| kinds.contains(&it.name()) && (is_mjcf || it.parent() == root));
        all.filter(|element| element.get("name") == Some(name)).last()
    };
    let culprit = match error {
        RobotError::BadLink { name, .. } => named(["link", "body"], name),
        RobotError::BadJoint { name, .. } => named(["joint", "freejoint"], name),
        _ => None,
    };
    Problem::on_line(culprit.unwrap_or(root).line(), error)
}
