//! The two models of a query, and their poses.

use std::path::{Path, PathBuf};

use super::console::Console;
use super::decomposing::DecomposeArgs;
use super::meshes::{MeshArgs, note_thin_walls};
use super::{Failure, refused, refused_at};
use crate::front::{Variant, cloud, primitive};
use crate::model::{Leaves, SplitRule};
use crate::query::InstructionSet;
use crate::{Decomposition, Mesh, Model, ModelOptions, QueryOptions, Surface, decompose};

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
    /// Saved pieces of B, to use instead of decomposing it
    #[arg(long, value_name = "FILE.csv")]
    pieces_b: Option<PathBuf>,
    /// Where the hierarchy cuts: compact, median, midpoint, mean, gap or waterfall; time takes several
    #[arg(long = "split", value_name = "RULE", value_delimiter = ',', default_values_t = [SplitRule::default()])]
    splits: Vec<SplitRule>,
    /// Which hulls may settle a query: auto, pieces, or triangles for none; time takes several
    #[arg(long, value_name = "KIND", value_delimiter = ',', default_values_t = [Leaves::default()])]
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
    let cause = format!("this CPU has only {}", names.join(" and "));
    available.contains(&set).then_some(set).ok_or(cause)
}

/// A primitive, or a mesh with any saved pieces, from which a model is built.
#[derive(Clone)]
pub(super) enum ModelSource {
    Primitive(Box<Model>),
    Mesh(Mesh, Option<Decomposition>),
}

impl PairArgs {
    pub fn options(&self) -> QueryOptions {
        QueryOptions::default().with_surface(self.surface).with_simd(self.simd)
    }

    pub fn hierarchies(&self) -> Vec<ModelOptions> {
        ModelOptions::crossed(&self.splits, &self.leaves)
    }

    /// Lists the files that the command reads, including `poses`.
    pub fn inputs<'a>(&'a self, poses: Option<&'a Path>) -> Vec<&'a Path> {
        let optional = [self.pieces_a.as_deref(), self.pieces_b.as_deref(), poses];
        [&*self.a, &self.b].into_iter().chain(optional.into_iter().flatten()).collect()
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
        if self.scale_b.is_some_and(|scale| scale != 1.0) && shapes[1].is_primitive() {
            let cause = "--scale-b does not scale a primitive; type the sizes that it should have";
            return Err(refused(cause));
        }
        for (name, shape) in [&self.a, &self.b].into_iter().zip(&shapes).filter(|_| !self.surface) {
            shape.note_thin_walls(name, console);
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
        match cloud(name, reading.scale).or_else(|| primitive(name)) {
            Some(_) if pieces.is_some() => Err(refused_at(name, "a primitive takes no piece file")),
            Some(model) => Ok(Self::Primitive(model?.into())),
            None => {
                let mesh = reading.load_for(tolerance, name, console)?;
                let pieces = pieces.map(|path| Decomposition::load(path, &mesh)).transpose()?;
                Ok(Self::Mesh(mesh, pieces))
            }
        }
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Primitive(model) if model.is_primitive())
    }

    pub fn note_thin_walls(&self, name: &Path, console: &Console) {
        if let Self::Mesh(mesh, _) = self {
            note_thin_walls(mesh, name, console);
        }
    }

    /// Builds the model. A mesh with no saved pieces is decomposed only if there is a `variant`.
    pub fn build(
        &self,
        variant: Option<&Variant>,
        options: &ModelOptions,
        seed: u64,
    ) -> Result<Model, Failure> {
        Ok(match (self, variant) {
            (Self::Primitive(model), _) => Model::clone(model),
            (Self::Mesh(mesh, Some(pieces)), _) => Model::with_pieces(mesh, pieces, options)?,
            (Self::Mesh(mesh, None), None) => Model::with_options(mesh, options),
            (Self::Mesh(mesh, None), Some(variant)) => {
                let surface = Surface::new(mesh, variant.tolerance)?;
                Model::with_pieces(mesh, &decompose(&surface, &variant.decomposer, seed), options)?
            }
        })
    }
}
