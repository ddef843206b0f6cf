//! Experiments that count pieces: patches by each variant, and solid cells by each splitter.

use std::cell::LazyCell;
use std::ops::Range;
use std::rc::Rc;

use super::clock::{Clock, Pools, timed_on_all_threads};
use super::job::{Inputs, Job, Round};
use super::keys::{BadKey, Keys};
use super::method::Method;
use super::models::NamedMesh;
use super::rows::{ContenderName, Picture, PieceCondition, PieceRow, VariantColumns};
use super::trials::{Trial, trial_seed};
use super::variant::bsp_options;
use crate::io::FileError;
use crate::io::tables::records::Row;
use crate::patches::Parts;
use crate::patches::{Algorithm, Surface};
use crate::solid::{CellOptions, Splitter, solid_cells};

/// A job's trials cover about this many faces in all, so that an interrupted job loses little work.
const FACES_A_JOB: usize = 100_000;
/// The most variants that get a picture, and the most faces that one may have.
const MOST_PICTURES: usize = 16;
const MOST_PICTURED_FACES: usize = 100_000;

pub(super) struct PieceSettings {
    cells: Vec<CellOptions>,
    lower_bound: fn(&Surface) -> usize,
}

impl PieceSettings {
    pub fn of(keys: &Keys) -> Result<Self, BadKey> {
        let trees =
            if keys.get("solid") { bsp_options(keys, Splitter::ReflexFirst)? } else { Vec::new() };
        let cells = trees.into_iter().flat_map(|tree| {
            keys.list("tolerances")
                .into_iter()
                .map(move |tolerance| CellOptions { tolerance, tree })
        });
        let algorithms: Vec<Algorithm> = keys.parsed("algorithms")?;
        let is_tight = keys.has("bound") || algorithms.iter().any(|it| it.has_tight_bound());
        let lower_bound = if is_tight { Surface::tight_lower_bound } else { Surface::lower_bound };
        Ok(Self { cells: cells.collect(), lower_bound })
    }

    /// The number of rows that one trial on one model gives.
    pub fn rows_a_trial(keys: &Keys) -> Result<usize, BadKey> {
        Ok(Method::count(keys)? + Self::of(keys)?.cells.len())
    }

    pub fn contenders(&self, inputs: &Inputs) -> Vec<ContenderName> {
        let patches = inputs.methods.iter().map(|method| method.columns.clone());
        patches
            .chain(self.cells.iter().map(cell_columns))
            .map(|it| ContenderName::named(it.name))
            .collect()
    }

    /// Only the smallest model is pictured, as its first trial cuts it.
    pub fn jobs<'a>(&'a self, inputs: &'a Inputs, round: &Round) -> Vec<Job<'a>> {
        let faces = |at: &usize| inputs.models[*at].mesh.face_count();
        let pictured = (0..inputs.models.len())
            .min_by_key(faces)
            .filter(|at| faces(at) <= MOST_PICTURED_FACES && round.trials.start == 0);
        let mut jobs = Vec::new();
        for (at, model) in inputs.models.iter().enumerate() {
            let is_pictured = pictured == Some(at);
            jobs.extend(patch_jobs(&inputs.methods, self.lower_bound, round, model, is_pictured));
            for &options in &self.cells {
                jobs.extend(round.job_per_trial(move |trial, seed| {
                    cell_rows(model, options, trial, seed, is_pictured && trial == 0)
                }));
            }
        }
        jobs
    }
}

fn patch_jobs<'a>(
    methods: &'a [Method],
    lower_bound: fn(&Surface) -> usize,
    &Round { seed, ref trials }: &Round,
    model: &'a NamedMesh,
    is_pictured: bool,
) -> Vec<Job<'a>> {
    let (mut jobs, mut surfaces) = (Vec::<Job>::new(), std::collections::HashMap::new());
    for (at, method) in methods.iter().enumerate() {
        // The jobs of one tolerance share a surface, which the first to run prepares.
        let shared = surfaces.entry(method.tolerance.to_bits()).or_insert_with(|| {
            Rc::new(LazyCell::new(move || {
                let surface = method.surface(model);
                (lower_bound(&surface), surface)
            }))
        });
        let step = if method.is_strategy() {
            (FACES_A_JOB / model.mesh.face_count()).clamp(2, 250)
        } else {
            1
        };
        for first in trials.clone().step_by(step) {
            let (prepared, numbers) = (Rc::clone(shared), first..trials.end.min(first + step));
            jobs.push(Box::new(move || {
                patch_rows(model, method, &prepared, numbers.clone(), seed)
            }));
        }
        if is_pictured && at < MOST_PICTURES {
            let prepared = Rc::clone(shared);
            jobs.push(Box::new(move || {
                let (_, pieces) = method.run(model, || &prepared.1, trial_seed(seed, 0))?;
                let parts = Parts::patches(&model.mesh, &pieces);
                Ok(vec![picture_row(model, method.columns.name.clone(), &parts)])
            }));
        }
    }
    jobs
}

fn patch_rows(
    model: &NamedMesh,
    method: &Method,
    (lower_bound, surface): &(usize, Surface),
    numbers: Range<usize>,
    seed: u64,
) -> Result<Vec<Row>, FileError> {
    let condition = PieceCondition {
        model: model.columns(),
        variant: method.columns.clone(),
        lower_bound: Some(*lower_bound),
    };
    let row = |at| {
        let trial = numbers.start + at;
        let (figures, _) = method.run(model, || surface, trial_seed(seed, trial))?;
        let clock = Some(method.clock());
        Ok(Row::of(&PieceRow { condition: condition.clone(), trial, figures, clock }))
    };
    Pools::for_tasks(numbers.len()).map(numbers.len(), row).into_iter().collect()
}

fn cell_columns(options: &CellOptions) -> VariantColumns {
    VariantColumns::plain("solid", solid_name(options.tree.splitter), options.tolerance)
}

fn cell_rows(
    model: &NamedMesh,
    mut options: CellOptions,
    trial: usize,
    seed: u64,
    is_pictured: bool,
) -> Result<Vec<Row>, FileError> {
    options.tree.seed = seed;
    let (cells, seconds) = timed_on_all_threads(|| solid_cells(&model.mesh, &options));
    let cells = cells.map_err(|error| model.blame(error))?;
    let variant = cell_columns(&options);
    let picture =
        is_pictured.then(|| picture_row(model, variant.name.clone(), &Parts::of_cells(&cells)));
    let row = PieceRow {
        condition: PieceCondition { model: model.columns(), variant, lower_bound: None },
        trial,
        figures: Trial::of_cells(&model.mesh, &cells, seed, seconds),
        clock: Some(Clock::HERE),
    };
    Ok([Row::of(&row)].into_iter().chain(picture).collect())
}

fn picture_row(model: &NamedMesh, variant: String, parts: &Parts) -> Row {
    let svg = parts.to_svg(&format!("{}: {variant}", model.name));
    Row::of(&Picture { model: model.name.clone(), variant, pieces: parts.parts.len(), svg })
}

/// The name of a solid decomposition in the tables.
pub fn solid_name(splitter: Splitter) -> String {
    if splitter == Splitter::ReflexFirst { "solid".into() } else { format!("solid {splitter}") }
}
