//! `robot approximate`: a copy of a robot with convex hulls for its collision meshes.

use std::path::PathBuf;

use serde_json::json;

use super::setup::RobotMeshArgs;
use crate::cli::approximate::HullArgs;
use crate::cli::console::Console;
use crate::cli::{Done, refused, refused_at};
use crate::front::{Sheet, bound_with_share, has_extension};
use crate::io::CoveredMesh;
use crate::{DEFAULT_SEED, approximate_urdf};

#[derive(clap::Args)]
pub(in crate::cli) struct ApproximateArgs {
    /// The robot, as URDF or MJCF
    #[arg(value_name = "ROBOT")]
    path: PathBuf,
    /// The copy to write, in the same format. Its hulls go in the folder NAME_hulls beside it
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
}

impl ApproximateArgs {
    pub fn run(self, console: &Console) -> Done {
        if !["urdf", "xml", "mjcf"].iter().any(|ending| has_extension(&self.output, ending)) {
            return Err(refused_at(
                &self.output,
                "the copy must be a .urdf file, or .xml for MJCF",
            ));
        }
        let options = self.hulls.options(console).with_seed(self.seed).with_surface(self.surface);
        options.check().map_err(refused)?;
        let reading = self.meshes.options().with_mesh_prefix(self.mesh_prefix);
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
