//! The flags that say how to decompose.

use super::Failure;
use super::console::Console;
use crate::random::DEFAULT_SEED;
use crate::{Algorithm, DEFAULT_TOLERANCE, Decomposer, StudyBuilder, Variant};

#[derive(clap::Args)]
#[command(next_help_heading = "Decomposing")]
pub(super) struct DecomposeArgs {
    /// The algorithm; trials, time and view take several. `hullwright algorithms` lists them
    #[arg(short, long = "algorithm", value_name = "NAME", value_delimiter = ',')]
    pub algorithms: Vec<String>,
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
        let algorithms: Vec<String> = if self.algorithms.is_empty() {
            usual.map(|a| a.to_string()).collect()
        } else {
            named.collect()
        };
        let mut builder = StudyBuilder::new()
            .with("seed", self.seed)?
            .with("algorithms", algorithms)?
            .with("tolerances", self.tolerance)?
            .with("random_flood", self.random_flood)?
            .with("refine", self.refine)?
            .with("efforts", self.effort.unwrap_or(1.0))?;
        if !self.cutoffs.is_empty() {
            builder = builder.with("cutoffs", self.cutoffs.clone())?;
        }
        self.warn_of_idle_flags(&builder.variants()?, console);
        Ok(builder)
    }

    pub fn variants(&self, console: &Console) -> Result<Vec<Variant>, Failure> {
        let variants = self.builder([Algorithm::default()].into_iter(), console)?.variants()?;
        if variants.is_empty() {
            Err(Failure::Refused("-a needs the name of an algorithm".into()))
        } else {
            Ok(variants)
        }
    }

    pub fn only_variant(&self, console: &Console) -> Result<Variant, Failure> {
        match self.variants(console)?[..] {
            [only] => Ok(only),
            _ => Err(Failure::Refused("this command takes one algorithm and one cutoff; `trials` and `time` compare several".into())),
        }
    }

    /// None if no flag chose it, so that the library may do without a decomposition.
    pub fn chosen<'a>(&self, variant: &'a Variant) -> Option<&'a Variant> {
        let usual = Variant {
            decomposer: Decomposer::new(Algorithm::default()),
            tolerance: DEFAULT_TOLERANCE,
        };
        (!self.algorithms.is_empty() || self.seed != DEFAULT_SEED || *variant != usual)
            .then_some(variant)
    }

    fn warn_of_idle_flags(&self, variants: &[Variant], console: &Console) {
        let lacks =
            |takes_it: fn(Algorithm) -> bool| !variants.iter().any(|v| takes_it(v.algorithm()));
        let flags = [
            (
                !self.cutoffs.is_empty() && lacks(Algorithm::takes_cutoff),
                "--cutoff",
                "face-cutoff and area-cutoff",
            ),
            (self.random_flood && lacks(Algorithm::is_flood), "--random-flood", "the four floods"),
            (self.effort.is_some() && lacks(|a| a == Algorithm::Fewest), "--effort", "fewest"),
        ];
        for (_, flag, takers) in flags.into_iter().filter(|&(is_idle, ..)| is_idle) {
            console.warn(format!("{flag} has no effect here: it is for {takers}"));
        }
    }
}
