//! The two models of a query, and their poses.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Failure;
use super::console::Console;
use super::decomposing::DecomposeArgs;
use super::meshes::{MeshArgs, note_surfaces};
use crate::experiment::Variant;
use crate::io::meshes::primitives::primitive;
use crate::{
    Decomposition, InstructionSet, Leaves, Mesh, Model, ModelOptions, QueryOptions, SplitRule,
    Surface, decompose,
};

#[derive(clap::Args)]
pub(super) struct PairArgs {
    /// The model that stays: a mesh, a built-in model, sphere:RADIUS, capsule:RADIUS,LENGTH, cylinder:RADIUS,LENGTH or box:X,Y,Z
    pub a: PathBuf,
    /// The model that moves: a point p goes to R(q) p + t
    pub b: PathBuf,
    /// Ask about surfaces only: a closed mesh has no inside
    #[arg(long)]
    surface: bool,
    /// The SIMD instructions to use: portable, avx2 or avx512 [default: the CPU's best]
    #[arg(long, value_name = "SET", value_parser = available_instructions)]
    simd: Option<InstructionSet>,
    /// Saved pieces of A, to use instead of decomposing it
    #[arg(long, value_name = "FILE.csv")]
    pub pieces_a: Option<PathBuf>,
    /// The same for B
    #[arg(long, value_name = "FILE.csv")]
    pieces_b: Option<PathBuf>,
    /// Where the hierarchy cuts: compact, median, midpoint, mean, gap or waterfall; time takes several
    #[arg(long = "split", value_name = "RULE", value_delimiter = ',', default_value = "compact")]
    splits: Vec<SplitRule>,
    /// Which hulls may settle a query: auto, pieces, or triangles for none; time takes several
    #[arg(long, value_name = "KIND", value_delimiter = ',', default_value = "auto")]
    leaves: Vec<Leaves>,
    #[command(flatten)]
    pub decomposing: DecomposeArgs,
    #[command(flatten)]
    reading: MeshArgs,
    /// Scale B by this instead of by --scale
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    scale_b: Option<f64>,
}

fn available_instructions(typed: &str) -> Result<InstructionSet, String> {
    let (set, available) = (typed.parse()?, InstructionSet::available());
    let names: Vec<String> = available.iter().map(InstructionSet::to_string).collect();
    available
        .contains(&set)
        .then_some(set)
        .ok_or(format!("this CPU has only {}", names.join(" and ")))
}

/// A model before it is built.
pub(super) enum ModelSource {
    Primitive(Box<Model>),
    Mesh(Mesh, Option<Decomposition>),
}

impl PairArgs {
    pub fn options(&self) -> QueryOptions {
        QueryOptions { surface: self.surface, simd: self.simd }
    }

    pub fn hierarchies(&self) -> Vec<ModelOptions> {
        ModelOptions::crossed(&self.splits, &self.leaves)
    }

    /// The files that are read, `poses` among them.
    pub fn inputs<'a>(&'a self, poses: Option<&'a Path>) -> Vec<&'a Path> {
        [Some(&*self.a), Some(&*self.b), self.pieces_a.as_deref(), self.pieces_b.as_deref(), poses]
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn load(&self, console: &Console) -> Result<[ModelSource; 2], Failure> {
        let reading_b =
            MeshArgs { scale: self.scale_b.unwrap_or(self.reading.scale), ..self.reading };
        let load = |name, pieces: &Option<PathBuf>, reading| {
            ModelSource::load(name, pieces.as_deref(), reading, self.decomposing.tolerance, console)
        };
        let shapes = [
            load(&self.a, &self.pieces_a, self.reading)?,
            load(&self.b, &self.pieces_b, reading_b)?,
        ];
        if self.scale_b.is_some_and(|scale| scale != 1.0)
            && matches!(shapes[1], ModelSource::Primitive(_))
        {
            let cause = "--scale-b does not scale a primitive; type the sizes that it should have";
            return Err(Failure::Refused(cause.into()));
        }
        for (name, shape) in [&self.a, &self.b].into_iter().zip(&shapes).filter(|_| !self.surface) {
            shape.note_surfaces(name, console);
        }
        Ok(shapes)
    }
}

impl ModelSource {
    pub fn load(
        name: &Path,
        pieces: Option<&Path>,
        reading: MeshArgs,
        tolerance: f64,
        console: &Console,
    ) -> Result<Self, Failure> {
        let refuse = |cause: &str| Failure::Refused(format!("{}: {cause}", name.display()));
        match primitive(name) {
            Some(_) if pieces.is_some() => Err(refuse("a primitive takes no piece file")),
            Some(model) => Ok(Self::Primitive(model?.into())),
            None => {
                let mesh = reading.load(name, tolerance, console)?;
                let pieces = pieces.map(|path| Decomposition::load(path, &mesh)).transpose()?;
                Ok(Self::Mesh(mesh, pieces))
            }
        }
    }

    pub fn note_surfaces(&self, name: &Path, console: &Console) {
        if let Self::Mesh(mesh, _) = self {
            note_surfaces(mesh, name, console);
        }
    }

    /// The model, and the milliseconds from the loaded mesh to it. Without a variant, it is built as
    /// the library builds it by default.
    pub fn build(
        &self,
        variant: Option<&Variant>,
        options: &ModelOptions,
        seed: u64,
    ) -> Result<(Model, f64), Failure> {
        let start = Instant::now();
        let model = match (self, variant) {
            (Self::Primitive(model), _) => Model::clone(model),
            (Self::Mesh(mesh, Some(pieces)), _) => Model::with_pieces(mesh, pieces, options)?,
            (Self::Mesh(mesh, None), None) => Model::with_options(mesh, options),
            (Self::Mesh(mesh, None), Some(variant)) => {
                let pieces =
                    decompose(&Surface::new(mesh, variant.tolerance)?, &variant.decomposer, seed);
                Model::with_pieces(mesh, &pieces, options)?
            }
        };
        Ok((model, 1e3 * start.elapsed().as_secs_f64()))
    }
}
