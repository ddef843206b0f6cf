//! MJCF's compiler settings, and the poses and the paths that depend on them.

use std::path::{Path, PathBuf};

use nalgebra::{Quaternion, Rotation3, UnitQuaternion};

use super::defaults::Attributes;
use super::document::Document;
use crate::geom::{Pose, Vector};
use crate::io::Problem;
use crate::io::xml::Element;

const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];

pub(super) struct Compiler<'a> {
    pub root: Element<'a>,
    pub document: &'a Document,
    /// The size of the file's unit of angle, in radians.
    pub angle_unit: f64,
    euler_axes: &'a str,
}

impl<'a> Compiler<'a> {
    pub fn read(root: Element<'a>, document: &'a Document) -> Result<Self, Problem> {
        let mut compiler =
            Self { root, document, angle_unit: 1f64.to_radians(), euler_axes: "xyz" };
        for settings in root.all("compiler") {
            compiler.angle_unit = match settings.get("angle") {
                None => compiler.angle_unit,
                Some("degree") => 1f64.to_radians(),
                Some("radian") => 1.0,
                Some(_) => {
                    return Err(settings.problem("needs 'degree' or 'radian' as its 'angle'"));
                }
            };
            compiler.euler_axes = settings.get("eulerseq").unwrap_or(compiler.euler_axes);
            if compiler.euler_axes.len() != 3
                || compiler.euler_axes.contains(|c| !"xyzXYZ".contains(c))
            {
                return Err(settings.problem("needs three of the letters xyzXYZ as its 'eulerseq'"));
            }
            if settings.get("coordinate") == Some("global") {
                return Err(settings
                    .problem("has global coordinates, which MuJoCo 2.3.3 can save as local ones"));
            }
        }
        Ok(compiler)
    }

    /// The value that the last `<compiler>` to have any of these attributes gives to the first that it has.
    pub fn setting(&self, any: &[&str]) -> Option<&'a str> {
        self.root.all("compiler").rev().find_map(|it| any.iter().find_map(|name| it.get(name)))
    }

    /// Finds the file that an `asset` calls `name`. As in MuJoCo, it is sought from the model's folder, and
    /// then from that of the included file that names it.
    pub fn path_of(&self, asset: Element, name: &str) -> PathBuf {
        let own = if asset.name() == "texture" { "texturedir" } else { "meshdir" };
        let folder = self
            .setting(&[own, "assetdir"])
            .filter(|_| asset.name() != "model")
            .unwrap_or_default();
        let name = name.replace('\\', "/");
        let last = name.rsplit('/').next().filter(|_| self.setting(&["strippath"]) == Some("true"));
        let from =
            |file: &Path, folder| file.with_file_name("").join(folder).join(last.unwrap_or(&name));
        let (usual, holder) = (from(&self.document.path, folder), self.document.file_of(asset));
        let places = [usual.clone(), from(holder, ""), from(holder, folder)];
        let tried = if holder == self.document.path { 1 } else { places.len() };
        places.into_iter().take(tried).find(|it| it.is_file()).unwrap_or(usual)
    }

    /// The path that stands for a mesh whose vertices are in the model's own text.
    pub fn inline_path(&self, asset: Element, name: &str) -> PathBuf {
        format!("{}#{name}", self.document.file_of(asset).display()).into()
    }

    pub fn pose(&self, of: &Attributes) -> Result<Pose, Problem> {
        let shift = of.numbers::<3>("pos")?.unwrap_or_default();
        Ok(Pose::from_parts(shift.into(), self.orientation(of.source_of(&ORIENTATIONS))?))
    }

    fn orientation(&self, element: Element) -> Result<UnitQuaternion<f64>, Problem> {
        if ORIENTATIONS.iter().filter(|name| element.get(name).is_some()).count() > 1 {
            return Err(element.problem("has more than one orientation"));
        }
        let unit = |vector: Vector| direction(element, vector);
        Ok(if let Some(numbers) = element.numbers("quat")? {
            quaternion(element, numbers)?
        } else if let Some([x, y, z, angle]) = element.numbers("axisangle")? {
            UnitQuaternion::new(unit(Vector::new(x, y, z))? * angle * self.angle_unit)
        } else if let Some(angles) = element.numbers::<3>("euler")? {
            // A small letter is an axis that turns with the body, and a capital is one that stays.
            self.euler_axes.bytes().zip(angles).fold(
                UnitQuaternion::identity(),
                |all, (axis, angle)| {
                    let turn = UnitQuaternion::new(Vector::ith(
                        (axis.to_ascii_lowercase() - b'x').into(),
                        angle * self.angle_unit,
                    ));
                    if axis.is_ascii_lowercase() { all * turn } else { turn * all }
                },
            )
        } else if let Some(axes) = element.numbers::<6>("xyaxes")? {
            let (x, y) =
                (unit(Vector::from_row_slice(&axes[..3]))?, Vector::from_row_slice(&axes[3..]));
            let y = unit(y - x * x.dot(&y))?;
            Rotation3::from_basis_unchecked(&[x, y, x.cross(&y)]).into()
        } else if let Some(z) = element.numbers::<3>("zaxis")? {
            turning_z_to(&unit(z.into())?)
        } else {
            UnitQuaternion::identity()
        })
    }
}

pub(super) fn quaternion(
    element: Element,
    [w, x, y, z]: [f64; 4],
) -> Result<UnitQuaternion<f64>, Problem> {
    UnitQuaternion::try_new(Quaternion::new(w, x, y, z), 0.0)
        .ok_or_else(|| element.problem("has a quaternion of no length"))
}

pub(super) fn direction(element: Element, vector: Vector) -> Result<Vector, Problem> {
    vector.try_normalize(0.0).ok_or_else(|| element.problem("has a direction of no length"))
}

/// The least rotation that turns z to a unit vector. A half turn is about x, as in MuJoCo.
pub(super) fn turning_z_to(z: &Vector) -> UnitQuaternion<f64> {
    let across = Vector::z().cross(z);
    UnitQuaternion::new(
        across.try_normalize(1e-10).unwrap_or(Vector::x()) * across.norm().atan2(z.z),
    )
}
