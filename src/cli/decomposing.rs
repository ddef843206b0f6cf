//! The flags that say how to decompose.

use super::console::Console;
use super::{Failure, refused};
use crate::experiment::StudyBuilder;
use crate::front::Variant;
use crate::patches::{Decomposer, Setting};
use crate::{Algorithm, DEFAULT_SEED, DEFAULT_TOLERANCE};

#[derive(clap::Args)]
#[command(next_help_heading = "Decomposing")]
pub(super) struct DecomposeArgs {
    /// The algorithm; trials, time and view take several. `hullwright algorithms` lists them
    #[arg(short, long = "algorithm", value_name = "NAME", value_delimiter = ',')]
    algorithms: Vec<String>,
    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
    /// How far from convex a patch may be, as a share of the diagonal; 0 is exact. With --solid, the
    /// share of the volume that cells may add or drop; decompose reports the distance that this makes
    #[arg(long, value_name = "T", default_value_t = DEFAULT_TOLERANCE, allow_negative_numbers = true)]
    pub tolerance: f64,
    /// Faces for face-cutoff, a share of the area for area-cutoff, or `auto`; several make a sweep
    #[arg(long = "cutoff", value_name = "X", value_delimiter = ',', allow_negative_numbers = true)]
    cutoffs: Vec<String>,
    /// Seed the floods' trial decomposition at random
    #[arg(long)]
    random_flood: bool,
    /// Afterwards merge neighbours, dissolve small patches and move border faces
    #[arg(long)]
    refine: bool,
    /// Scale the work that `fewest` may do [default: 1]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    effort: Option<f64>,
}

impl DecomposeArgs {
    /// Starts a study with these flags as its keys. It runs the `usual` algorithms if none was named.
    pub fn builder(
        &self,
        usual: impl Iterator<Item = Algorithm>,
        console: &Console,
    ) -> Result<StudyBuilder, Failure> {
        let named = self.algorithms.iter().filter(|name| !name.trim().is_empty()).cloned();
        let mut algorithms: Vec<String> = named.collect();
        algorithms.extend(usual.filter(|_| !self.names_algorithms()).map(|it| it.to_string()));
        let mut builder = StudyBuilder::new()
            .with("seed", self.seed)?
            .with("algorithms", algorithms)?
            .with("tolerances", self.tolerance)?
            .with("random_flood", self.random_flood)?
            .with("refine", self.refine)?
            .with("efforts", self.effort.unwrap_or(Decomposer::DEFAULT_EFFORT))?;
        if !self.cutoffs.is_empty() {
            builder = builder.with("cutoffs", self.cutoffs.clone())?;
        }
        let variants = builder.variants()?;
        for (flag, setting, is_given) in [
            ("--cutoff", Setting::Cutoff, !self.cutoffs.is_empty()),
            ("--random-flood", Setting::RandomFlood, self.random_flood),
            ("--effort", Setting::Effort, self.effort.is_some()),
        ] {
            if is_given && !variants.iter().any(|it| it.algorithm().takes(setting)) {
                console.warn(format!(
                    "{flag} has no effect here: it is for {}",
                    setting.algorithms().1
                ));
            }
        }
        Ok(builder)
    }

    pub fn names_algorithms(&self) -> bool {
        !self.algorithms.is_empty()
    }

    pub fn variants(&self, console: &Console) -> Result<Vec<Variant>, Failure> {
        let variants = self.builder([Algorithm::default()].into_iter(), console)?.variants()?;
        Some(variants)
            .filter(|all| !all.is_empty())
            .ok_or(refused("-a needs the name of an algorithm"))
    }

    pub fn only_variant(&self, console: &Console) -> Result<Variant, Failure> {
        let cause =
            "this command takes one algorithm and one cutoff; `trials` and `time` compare several";
        let [only] = self.variants(console)?[..] else { return Err(refused(cause)) };
        Ok(only)
    }

    /// Returns `variant` if a flag chose it. Otherwise a model needs no decomposition.
    pub fn chosen<'a>(&self, variant: &'a Variant) -> Option<&'a Variant> {
        let is_usual = variant.decomposer == Decomposer::new(Algorithm::default())
            && (self.seed, variant.tolerance) == (DEFAULT_SEED, DEFAULT_TOLERANCE);
        (self.names_algorithms() || !is_usual).then_some(variant)
    }
}
