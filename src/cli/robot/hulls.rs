//! `robot approximate`: a copy of a robot with convex hulls for its collision meshes.

use std::path::PathBuf;

use serde_json::json;

use super::setup::UrdfMeshArgs;
use crate::cli::approximate::{HullArgs, bound_in_words};
use crate::cli::console::Console;
use crate::cli::{Done, Failure};
use crate::random::DEFAULT_SEED;
use crate::report::Sheet;
use crate::{ApproximateOptions, CoveredMesh, approximate_urdf};

#[derive(clap::Args)]
pub(in crate::cli) struct ApproximateArgs {
    /// The robot
    #[arg(value_name = "FILE.urdf")]
    urdf: PathBuf,
    /// The copy. Its hulls go in the folder NAME_hulls beside it
    #[arg(short, long, value_name = "NAME.urdf")]
    output: PathBuf,
    #[command(flatten)]
    meshes: UrdfMeshArgs,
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
        if !self.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("urdf")) {
            return Err(Failure::Refused(format!(
                "{}: the copy must be a .urdf file",
                self.output.display()
            )));
        }
        let options = ApproximateOptions {
            seed: self.seed,
            surface: self.surface,
            ..self.hulls.options(console)
        };
        options.check().map_err(|error| Failure::Refused(error.to_string()))?;
        let covered = approximate_urdf(&self.urdf, &self.output, &self.meshes.options(), &options)?;

        let (mut rows, mut objects) = (Vec::new(), Vec::new());
        for CoveredMesh { path, mesh, approximation: found } in &covered {
            let (name, bound) = (path.to_string_lossy(), bound_in_words(found.error, mesh));
            mesh.warnings().iter().for_each(|warning| console.warn(format!("{name}: {warning}")));
            if found.exceeds(&options) {
                console.warn(format!(
                    "{name}: the error reached is {bound}, which is more than was asked"
                ));
            }
            let (triangles, hulls) = (mesh.face_count(), found.hulls.len());
            objects.push(json!({ "mesh": name, "triangles": triangles, "hulls": hulls, "error": found.error, "error_share": found.error_share }));
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            rows.push(vec![file.into(), triangles.to_string(), hulls.to_string(), bound]);
        }
        console.show_sheets(
            objects.into(),
            &[Sheet::new("Approximate hulls", &["Mesh", "Triangles", "Hulls", "Error"], rows)],
        )?;
        let hulls: usize = covered.iter().map(|it| it.approximation.hulls.len()).sum();
        let worst =
            covered.iter().max_by(|a, b| a.approximation.error.total_cmp(&b.approximation.error));
        console.note(worst.map_or("the robot has no collision meshes".into(), |worst| {
            format!(
                "{hulls} hulls cover {} meshes, within {}",
                covered.len(),
                bound_in_words(worst.approximation.error, &worst.mesh)
            )
        }));
        Ok(())
    }
}
