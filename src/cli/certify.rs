//! `verify`, for hulls.

use std::path::Path;

use serde_json::json;

use super::approximate::bound_in_words;
use super::console::Console;
use super::meshes::note_surfaces;
use super::{Done, Failure};
use crate::{ErrorLimit, Mesh, certify_hulls, certify_hulls_within, load_hulls};

#[derive(clap::Args)]
#[command(next_help_heading = "Hulls")]
pub(super) struct CertifyArgs {
    /// Also require that the error is within this: a length, or a share of the diagonal such as 2%
    #[arg(long, value_name = "E", allow_hyphen_values = true)]
    error: Option<ErrorLimit>,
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
        let refuse = |cause: String| Failure::Refused(format!("{}: {cause}", path.display()));
        let hulls = load_hulls(path)?;
        let found = match self.error {
            Some(limit) => certify_hulls_within(mesh, &hulls, self.surface, limit),
            None => certify_hulls(mesh, &hulls, self.surface),
        };
        let found = found.map_err(|error| refuse(error.to_string()))?;
        if !self.surface {
            note_surfaces(mesh, name, console);
        }
        let (allowed, bound) = (self.error.map(|error| error.length(mesh.diagonal())), |length| {
            bound_in_words(length, mesh)
        });
        let fault = match (allowed, found.uncovered) {
            (_, Some(point)) => Some(format!(
                "the hulls do not cover the solid, as at {}, {}, {}",
                point.x, point.y, point.z
            )),
            (Some(allowed), None) if found.error > allowed => {
                Some(format!("the error is not proven to be within {allowed}"))
            }
            _ => None,
        };
        // With no limit on the error, one hull around everything would pass.
        let is_valid = (fault.is_some() || allowed.is_some()).then_some(fault.is_none());
        let figures = json!({
            "valid": is_valid, "hulls": hulls.len(), "covers": found.uncovered.is_none(),
            "error": found.error, "error_share": found.error / mesh.diagonal(), "swell": found.swell, "gap": found.gap,
            "uncovered": found.uncovered.map(<[f64; 3]>::from),
        });
        let (count, swell, gap) = (hulls.len(), bound(found.swell), bound(found.gap));
        let verdict = match is_valid {
            Some(true) => "valid",
            Some(false) => "invalid",
            None => "covered",
        };
        let text = format!(
            "{verdict}: {count} hull(s)\n  no hull is farther from the solid than {swell}\n  no part of the solid is farther from the hulls than {gap}"
        );
        let shown = console.show(figures, text);
        // A reader that has gone must not turn a fault into a success.
        fault.map_or(shown, |fault| Err(refuse(fault)))
    }
}
