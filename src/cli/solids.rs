//! The flags that say how to partition a solid.

use std::path::Path;

use super::Failure;
use crate::{
    BadKey, BspOptions, CellOptions, Mesh, SolidCells, SolidError, Splitter, StudyBuilder,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Solid cells")]
pub(super) struct SolidArgs {
    /// Cut the solid into convex cells; trials and view show them beside any algorithms named with -a
    #[arg(long)]
    pub solid: bool,
    /// How planes are picked: reflex, balanced[:8:1], random or axis[:0.45]; trials and view take several
    #[arg(
        long = "splitter",
        value_name = "RULE",
        value_delimiter = ',',
        default_value = "reflex",
        requires = "solid"
    )]
    splitters: Vec<Splitter>,
    /// Give up when the partition has this many cells, solid and empty together
    #[arg(long, value_name = "N", default_value_t = BspOptions::default().max_cells, requires = "solid")]
    max_cells: usize,
}

impl SolidArgs {
    /// Empty without `--solid`.
    pub fn splitters(&self) -> &[Splitter] {
        if self.solid { &self.splitters } else { &[] }
    }

    pub fn add_to(&self, builder: StudyBuilder) -> Result<StudyBuilder, BadKey> {
        let splitters: Vec<_> = self.splitters().iter().map(ToString::to_string).collect();
        builder
            .with("solid", self.solid)?
            .with("splitters", splitters)?
            .with("max_cells", self.max_cells)
    }

    pub fn cells(
        &self,
        mesh: &Mesh,
        path: &Path,
        splitter: Splitter,
        decomposing: &super::decomposing::DecomposeArgs,
    ) -> Result<SolidCells, Failure> {
        let tree = BspOptions { splitter, seed: decomposing.seed, max_cells: self.max_cells };
        SolidCells::new(mesh, &CellOptions { tolerance: decomposing.tolerance, tree })
            .map_err(blame(path))
    }
}

pub(super) fn blame(path: &Path) -> impl Fn(SolidError) -> Failure {
    move |error| crate::io::Problem::from(error).in_file(path).into()
}
