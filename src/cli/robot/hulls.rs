//! `robot approximate`: a copy of a robot with convex hulls or spheres for its collision shapes.

use std::path::PathBuf;

use serde_json::json;

use super::setup::RobotMeshArgs;
use crate::cli::approximate::HullArgs;
use crate::cli::console::Console;
use crate::cli::spheres::{SphereArgs, bound_of};
use crate::cli::{Done, refused, refused_at};
use crate::cover::SphereCover;
use crate::front::{
    Sheet, bound_rounded_up, bound_with_share, holds_spheres, is_robot_file, is_table,
};
use crate::io::{CoveredMesh, approximate_urdf_spheres};
use crate::robot::RobotSpheres;
use crate::{DEFAULT_SEED, approximate_urdf};

#[derive(clap::Args)]
pub(in crate::cli) struct ApproximateArgs {
    /// The robot, as URDF or MJCF
    #[arg(value_name = "ROBOT")]
    path: PathBuf,
    /// The copy to write, in the same format. Its hulls go in the folder NAME_hulls beside it. Spheres may also go in a .yml file for cuRobo
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The URL of a URDF copy's folder, such as package://arm/urdf; '' gives plain paths [default: that of the ROS package that it is in, if the robot has package:// URLs]
    #[arg(long, value_name = "PREFIX")]
    mesh_prefix: Option<String>,
    #[command(flatten)]
    meshes: RobotMeshArgs,
    /// Treat each mesh as a thin wall, with no inside
    #[arg(long)]
    surface: bool,
    /// The same seed gives the same hulls
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    #[command(flatten)]
    hulls: HullArgs,
    #[command(flatten)]
    spheres: SphereArgs,
    /// With spheres, the pairs that this file disables are ignored too
    #[arg(long, value_name = "FILE.srdf", help_heading = "Spheres")]
    srdf: Option<PathBuf>,
}

impl ApproximateArgs {
    pub fn run(self, console: &Console) -> Done {
        let options = self.hulls.options(console).with_seed(self.seed).with_surface(self.surface);
        options.check().map_err(refused)?;
        let reading = self.meshes.options().with_mesh_prefix(self.mesh_prefix);
        let spheres = self.spheres.options(&options);
        if !(is_robot_file(&self.output)
            || spheres.is_some() && holds_spheres(&self.output) && !is_table(&self.output))
        {
            return Err(refused_at(
                &self.output,
                "the copy must be a .urdf file, or .xml for MJCF, or .yml for cuRobo's spheres",
            ));
        } else if let Some(options) = spheres {
            let found = approximate_urdf_spheres(
                (&self.path, self.srdf.as_deref()),
                &self.output,
                &reading,
                &options,
            )?;
            console.tell(found.notices(&options));
            return show_spheres(&found, console);
        } else if self.srdf.is_some() {
            return Err(refused("--srdf is for --spheres"));
        }
        let covered = approximate_urdf(&self.path, &self.output, &reading, &options)?;

        let bound = |it: &CoveredMesh| bound_with_share(it.approximation.error, it.mesh.diagonal());
        let (mut rows, mut objects) = (Vec::new(), Vec::new());
        for it @ CoveredMesh { path, mesh, approximation: found, .. } in &covered {
            let (name, triangles, hulls) =
                (path.to_string_lossy(), mesh.face_count(), found.hulls.len());
            console.warn_about(path, mesh.warnings());
            console.tell(found.notices(&name, mesh, &options));
            objects.push(json!({ "mesh": name, "triangles": triangles, "hulls": hulls, "error": found.error, "error_share": found.error_share }));
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            rows.push(vec![file.into(), triangles.to_string(), hulls.to_string(), bound(it)]);
        }
        let sheet = Sheet::new("Approximate hulls", &["Mesh", "Triangles", "Hulls", "Error"], rows);
        console.show_sheets(objects.into(), &[sheet])?;
        let hulls: usize = covered.iter().map(|it| it.approximation.hulls.len()).sum();
        let worst =
            covered.iter().max_by(|a, b| a.approximation.error.total_cmp(&b.approximation.error));
        console.note(worst.map_or("the robot has no collision meshes".into(), |worst| {
            format!("{hulls} hulls cover {} meshes, within {}", covered.len(), bound(worst))
        }));
        Ok(())
    }
}

fn show_spheres(RobotSpheres { links, .. }: &RobotSpheres, console: &Console) -> Done {
    let object = |(link, it): &(String, SphereCover)| json!({ "link": link, "spheres": it.spheres.len(), "error": it.error, "error_share": it.error_share });
    let rows: Vec<Vec<String>> = links
        .iter()
        .map(|(link, it)| vec![link.clone(), it.spheres.len().to_string(), bound_of(it)])
        .collect();
    console.show_sheets(
        Vec::from_iter(links.iter().map(object)).into(),
        &[Sheet::new("Spheres", &["Link", "Spheres", "Error"], rows)],
    )?;
    let count: usize = links.iter().map(|(_, it)| it.spheres.len()).sum();
    let error = links.iter().map(|(_, it)| it.error).fold(0.0, f64::max);
    console.note(format!(
        "{count} spheres cover {} links, within {}",
        links.len(),
        bound_rounded_up(error)
    ));
    Ok(())
}
