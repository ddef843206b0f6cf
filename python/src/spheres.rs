//! Spheres that cover a mesh or a robot.

use std::path::PathBuf;

use hullwright::cover::{self, Sphere, SphereCover, SphereOptions};
use pyo3::prelude::*;

use crate::errors::{advised, file_error, invalid, whole};
use crate::inputs::{Any, points};
use crate::mesh::Mesh;
use crate::options::{ErrorChoice, RobotOptions};
use crate::solids::CertificateFields;
use crate::threads::{Threads, on_workers};

/// The error, the most spheres, the seed, and whether the mesh is a surface.
type OptionFields = (Option<ErrorChoice>, Option<i64>, i128, bool);
/// The centres, the radii, the error and its share.
type CoverFields = (Vec<[f64; 3]>, Vec<f64>, f64, f64);

fn options((error, most, seed, surface): OptionFields) -> PyResult<SphereOptions> {
    Ok((SphereOptions::default().with_error(error.as_ref().map(ErrorChoice::limit).transpose()?))
        .with_max_spheres(most.map(|it| whole("max_spheres", it)).transpose()?)
        .with_seed(whole("seed", seed)?)
        .with_surface(surface))
}

fn fields(cover: &SphereCover) -> CoverFields {
    let (centres, radii) =
        cover.spheres.iter().map(|it| (<[f64; 3]>::from(it.centre), it.radius)).unzip();
    (centres, radii, cover.error, cover.error_share)
}

/// Also returns the warnings.
#[pyfunction]
pub fn approximate_spheres(
    py: Python<'_>,
    mesh: &Mesh,
    name: &str,
    given: OptionFields,
    threads: Threads,
) -> PyResult<(CoverFields, Vec<String>)> {
    let options = options(given)?;
    let found = on_workers(py, threads, || cover::approximate_spheres(&mesh.0, &options))?
        .map_err(invalid)?;
    let walls = mesh.0.thin_wall_notice(name).filter(|_| !options.surface);
    Ok((fields(&found), advised(walls.into_iter().chain(found.notice(name, &options)))))
}

type NamedCovers = Vec<(String, CoverFields)>;

/// Also returns the warnings.
#[pyfunction]
pub fn approximate_urdf_spheres(
    py: Python<'_>,
    paths: (PathBuf, Option<PathBuf>, PathBuf),
    reading: &RobotOptions,
    given: OptionFields,
    threads: Threads,
) -> PyResult<(NamedCovers, Vec<String>)> {
    let (options, (robot, srdf, output)) = (options(given)?, paths);
    let write = || {
        hullwright::io::approximate_urdf_spheres(
            (&robot, srdf.as_deref()),
            &output,
            &reading.0,
            &options,
        )
    };
    let found = on_workers(py, threads, write)?.map_err(file_error)?;
    Ok((
        found.links.iter().map(|(link, cover)| (link.clone(), fields(cover))).collect(),
        advised(found.notices(&options)),
    ))
}

#[pyfunction]
pub fn certify_spheres(
    mesh: &Mesh,
    centres: &Any<'_>,
    radii: Vec<f64>,
    surface: bool,
) -> PyResult<CertificateFields> {
    let places = points("centres", centres)?.into_vec();
    if places.len() != radii.len() {
        return Err(invalid(format!(
            "there are {} centres, but {} radii",
            places.len(),
            radii.len()
        )));
    }
    let spheres = Vec::from_iter(
        places.into_iter().zip(radii).map(|(centre, radius)| Sphere { centre, radius }),
    );
    let it = on_workers(centres.py(), None, || cover::certify_spheres(&mesh.0, &spheres, surface))?
        .map_err(invalid)?;
    Ok((it.error, it.swell, it.gap, it.uncovered.map(Into::into)))
}
