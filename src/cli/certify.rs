//! `verify`, for hulls and for one mesh's spheres.

use std::path::Path;

use serde_json::json;

use super::console::Console;
use super::meshes::note_thin_walls;
use super::{Done, refused_at};
use crate::cover::{certify_hulls_within, certify_spheres};
use crate::front::{bound_with_share, holds_spheres};
use crate::io::{load_body_spheres, load_hulls};
use crate::{ErrorLimit, Mesh, certify_hulls};

#[derive(clap::Args)]
#[command(next_help_heading = "Hulls")]
pub(super) struct CertifyArgs {
    /// Also require that the error is within this: a length, or a share of the diagonal such as 2%
    #[arg(long, value_name = "E", allow_hyphen_values = true)]
    pub error: Option<ErrorLimit>,
    /// Treat the mesh as a thin wall, with no inside
    #[arg(long)]
    surface: bool,
}

impl CertifyArgs {
    pub fn warn_if_given(&self, console: &Console) {
        if self.error.is_some() || self.surface {
            console
                .warn("--error and --surface have no effect on a piece file: they are for hulls");
        }
    }

    pub fn certify(&self, (name, mesh): (&Path, &Mesh), path: &Path, console: &Console) -> Done {
        let (kind, count, found) = if holds_spheres(path) {
            let spheres = load_body_spheres(path)?;
            ("sphere", spheres.len(), certify_spheres(mesh, &spheres, self.surface))
        } else {
            let hulls = load_hulls(path)?;
            let found = match self.error {
                Some(limit) => certify_hulls_within(mesh, &hulls, self.surface, limit),
                None => certify_hulls(mesh, &hulls, self.surface),
            };
            ("hull", hulls.len(), found)
        };
        let found = found.map_err(|error| refused_at(path, error))?;
        if !self.surface {
            note_thin_walls(mesh, name, console);
        }
        let allowed = self.error.map(|error| error.length(mesh.diagonal()));
        let fault = match (allowed, found.uncovered.map(<[f64; 3]>::from)) {
            (_, Some([x, y, z])) => {
                Some(format!("the {kind}s do not cover the solid, as at {x}, {y}, {z}"))
            }
            (Some(allowed), None) if found.error > allowed => {
                Some(format!("the error is not proven to be within {allowed}"))
            }
            _ => None,
        };
        // Hulls are called valid only against a limit, or one hull around everything would pass.
        let is_valid = (fault.is_some() || allowed.is_some()).then_some(fault.is_none());
        let figures = json!({
            "valid": is_valid, (format!("{kind}s")): count, "covers": found.uncovered.is_none(),
            "error": found.error, "error_share": found.error / mesh.diagonal(), "swell": found.swell, "gap": found.gap,
            "uncovered": found.uncovered.map(<[f64; 3]>::from),
        });
        let [swell, gap] = [found.swell, found.gap].map(|it| bound_with_share(it, mesh.diagonal()));
        let verdict =
            is_valid.map_or("covered", |is_valid| if is_valid { "valid" } else { "invalid" });
        let text = format!(
            "{verdict}: {count} {kind}(s)\n  no {kind} is farther from the solid than {swell}\n  no part of the solid is farther from the {kind}s than {gap}"
        );
        let shown = console.show(figures, text);
        // A closed pipe must not turn a fault into a success.
        fault.map_or(shown, |fault| Err(refused_at(path, fault)))
    }
}
