//! The flags that say how to partition a solid.

use super::decomposing::DecomposeArgs;
use crate::CellOptions;
use crate::experiment::{BadKey, StudyBuilder};
use crate::solid::{BspOptions, Splitter};

#[derive(clap::Args)]
#[command(next_help_heading = "Solid cells")]
pub(super) struct SolidArgs {
    /// Cut the solid into convex cells; trials and view show them beside any algorithms named with -a
    #[arg(long)]
    pub solid: bool,
    /// How planes are picked: reflex, balanced[:8:1], random or axis[:0.45]; trials and view take several
    #[arg(long = "splitter", value_name = "RULE", value_delimiter = ',', default_values_t = [CellOptions::default().tree.splitter], requires = "solid")]
    splitters: Vec<Splitter>,
    /// Give up when the partition has this many cells, solid and empty together
    #[arg(long, value_name = "N", default_value_t = BspOptions::default().max_cells, requires = "solid")]
    max_cells: usize,
}

impl SolidArgs {
    /// The splitters to cut with. There are none without `--solid`.
    pub fn splitters(&self) -> &[Splitter] {
        if self.solid { &self.splitters } else { &[] }
    }

    pub fn add_to(&self, builder: StudyBuilder) -> Result<StudyBuilder, BadKey> {
        let splitters: Vec<_> = self.splitters().iter().map(ToString::to_string).collect();
        let builder = builder.with("solid", self.solid)?.with("splitters", splitters)?;
        builder.with("max_cells", self.max_cells)
    }

    pub fn options(&self, splitter: Splitter, decomposing: &DecomposeArgs) -> CellOptions {
        let tree = BspOptions::default().with_splitter(splitter).with_seed(decomposing.seed);
        let options = CellOptions::default().with_tolerance(decomposing.tolerance);
        options.with_tree(tree.with_max_cells(self.max_cells))
    }
}
