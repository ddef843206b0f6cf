//! The ways in which an experiment gets patches: an algorithm, or a researcher's own strategy,
//! piece files or command. A researcher's patches must be as valid as an algorithm's.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::clock::Clock;
use super::command::OutsideCommand;
use super::design::is_name;
use super::keys::{BadKey, Keys};
use super::manifest::OwnDigests;
use super::models::NamedMesh;
use super::rows::VariantColumns;
use super::trials::Trial;
use super::variant::{distinct_numbers, least_tolerance, variants};
use crate::io::writing::sha256;
use crate::io::{FileError, Problem, stem};
use crate::mesh::Mesh;
use crate::patches::{Algorithm, Decomposition, Strategy, Surface, decompose, validate};
use crate::random::Random;

const MODEL: &str = "{model}";
/// The number of seeds in a strategy's digest. Each seed costs as much as a trial.
const DIGEST_SEEDS: u64 = 8;

pub(super) type SharedStrategy = Arc<dyn Strategy + Send>;

/// One way to get patches, at one tolerance.
pub(super) struct Method {
    pub columns: VariantColumns,
    pub tolerance: f64,
    source: Arc<PieceSource>,
}

enum PieceSource {
    /// A built-in algorithm, or a researcher's heuristic.
    Strategy(SharedStrategy),
    /// The pieces that were read from files, by the name of their model.
    Files(HashMap<String, Decomposition>),
    Command(OutsideCommand),
}

impl Method {
    /// Loads the algorithms, piece files, commands and `strategies`, each at every tolerance. Paths
    /// are relative to `folder`, and piece files are checked against the `meshes`.
    pub fn load_all(
        keys: &Keys,
        folder: &Path,
        meshes: &[&NamedMesh],
        strategies: &[SharedStrategy],
    ) -> Result<(Vec<Self>, OwnDigests), BadKey> {
        let built_in = variants(keys)?.into_iter().map(|variant| Self {
            columns: variant.columns(),
            tolerance: variant.tolerance,
            source: Arc::new(PieceSource::Strategy(Arc::new(variant.decomposer))),
        });
        let (mut methods, mut digests) = (Vec::from_iter(built_in), OwnDigests::new());
        let mut add = |key, name: String, (source, digest)| {
            if is_built_in(&name) || digests.insert(name.clone(), digest).is_some() {
                return Err(BadKey::new(key, format!("the name {name} is taken")));
            }
            let algorithm = match source {
                PieceSource::Strategy(_) => "strategy",
                PieceSource::Files(_) => "saved",
                PieceSource::Command(_) => "command",
            };
            let source = Arc::new(source);
            for tolerance in distinct_numbers(keys, "tolerances") {
                let columns = VariantColumns::plain(algorithm, name.clone(), tolerance);
                methods.push(Self { columns, tolerance, source: Arc::clone(&source) });
            }
            Ok(())
        };
        let files = keys.names("pieces");
        for typed in &files {
            let name = short_name(typed);
            let is_unique = files.iter().all(|other| other == typed || short_name(other) != name);
            let name = if is_unique && !is_built_in(&name) { name } else { typed.clone() };
            add("pieces", name, load_files(typed, folder, meshes, least_tolerance(keys))?)?;
        }
        for (name, words) in keys.table::<Vec<String>>("commands") {
            check_name("commands", name)?;
            let command = OutsideCommand::new(&words, folder, keys.get("timeout"))
                .map_err(|error| BadKey::new("commands", format!("{name} {error}")))?;
            let sum = command.digest().map_err(|error| BadKey::of_file("commands", &error))?;
            add("commands", name.clone(), (PieceSource::Command(command), sum))?;
        }
        for strategy in strategies {
            check_name("algorithms", &strategy.name())?;
            let sum = digest(strategy, meshes, least_tolerance(keys), keys.get("seed"));
            add("algorithms", strategy.name(), (PieceSource::Strategy(strategy.clone()), sum))?;
        }
        Ok((methods, digests))
    }

    /// The number of methods that the `keys` name.
    pub fn count(keys: &Keys) -> Result<usize, BadKey> {
        let own = keys.names("pieces").len() + keys.table::<Vec<String>>("commands").len();
        Ok(variants(keys)?.len() + own * distinct_numbers(keys, "tolerances").len())
    }

    pub fn is_strategy(&self) -> bool {
        matches!(*self.source, PieceSource::Strategy(_))
    }

    /// An outside command may work in other processes or on other machines, so it gets wall time.
    pub fn clock(&self) -> Clock {
        if matches!(*self.source, PieceSource::Command(_)) { Clock::Wall } else { Clock::HERE }
    }

    pub fn surface(&self, model: &NamedMesh) -> Surface {
        Surface::new(&model.mesh, self.tolerance).expect("the tolerances are checked")
    }

    /// Runs one trial. Only a strategy asks for the model's `surface`. The time that a piece file
    /// took is not known, and is NaN.
    pub fn run<S: Borrow<Surface>>(
        &self,
        model: &NamedMesh,
        surface: impl FnOnce() -> S,
        seed: u64,
    ) -> Result<(Trial, Decomposition), FileError> {
        let blame = |cause: String| {
            let cause = format!("with seed {seed}, the command {} {cause}", self.columns.name);
            Problem::malformed(cause).in_file(Path::new(&model.name))
        };
        let (pieces, seconds) = match &*self.source {
            PieceSource::Strategy(it) => return Ok(Trial::run(surface().borrow(), &**it, seed)),
            PieceSource::Files(saved) => (saved[&model.name].clone(), f64::NAN),
            PieceSource::Command(command) => {
                let (pieces, seconds) = command
                    .run(model, seed, self.tolerance)
                    .map_err(|error| blame(error.to_string()))?;
                check(&model.mesh, &pieces, self.tolerance)
                    .map_err(|cause| blame(format!("wrote {cause}")))?;
                (pieces, seconds)
            }
        };
        Ok((Trial::measure(&model.mesh, &pieces, seed, seconds), pieces))
    }
}

/// Code cannot be hashed, so a strategy's digest is that of the pieces that it gives for a few seeds.
fn digest(strategy: &SharedStrategy, meshes: &[&NamedMesh], tolerance: f64, seed: u64) -> String {
    let mut labels = Vec::new();
    for NamedMesh { mesh, .. } in meshes {
        let surface = Surface::new(mesh, tolerance).expect("the tolerances are checked");
        for draw in 0..DIGEST_SEEDS {
            let pieces = decompose(&surface, &**strategy, Random::derive_seed(seed, draw));
            labels
                .extend(mesh.faces().flat_map(|face| (pieces.piece_of(face) as u32).to_le_bytes()));
        }
    }
    sha256(&labels)
}

fn check_name(key: &'static str, name: &str) -> Result<(), BadKey> {
    let refusal = || BadKey::new(key, format!("in '{name}', use only letters, digits, - and _"));
    is_name(name).then_some(()).ok_or_else(refusal)
}

fn is_built_in(name: &str) -> bool {
    name == "solid" || name.parse::<Algorithm>().is_ok()
}

/// Names a set of files: `mine.csv`, `mine-{model}.csv` and `mine/{model}.csv` all give `mine`.
pub(super) fn short_name(typed: &str) -> String {
    let names = Path::new(typed).ancestors().map(|path| stem(path).replace(MODEL, ""));
    let mut trimmed = names.map(|name| name.trim_matches(['-', '_', '.', ' ']).to_owned());
    trimmed.find(|name| !name.is_empty()).unwrap_or("saved".into())
}

/// Puts the name of `model` into the path `typed`, which `key` gives for all models.
pub(super) fn path_for(
    key: &'static str,
    typed: &str,
    model: &str,
    has_others: bool,
) -> Result<String, BadKey> {
    if has_others && !typed.contains(MODEL) {
        let cause = format!(
            "{typed} can be of one model only; put {MODEL} in the path, to stand for each one's name"
        );
        return Err(BadKey::new(key, cause));
    }
    Ok(typed.replace(MODEL, model))
}

fn load_files(
    typed: &str,
    folder: &Path,
    meshes: &[&NamedMesh],
    tolerance: f64,
) -> Result<(PieceSource, String), BadKey> {
    let has_others = meshes.iter().any(|model| model.name != meshes[0].name);
    let (mut saved, mut labels) = (HashMap::new(), Vec::new());
    for NamedMesh { name, mesh } in meshes {
        let path = folder.join(path_for("pieces", typed, name, has_others)?);
        let pieces =
            Decomposition::load(&path, mesh).map_err(|it| BadKey::of_file("pieces", &it))?;
        check(mesh, &pieces, tolerance)
            .map_err(|cause| BadKey::new("pieces", format!("{} holds {cause}", path.display())))?;
        labels.extend(mesh.faces().map(|face| pieces.piece_of(face)));
        saved.insert(name.clone(), pieces);
    }
    Ok((PieceSource::Files(saved), sha256(serde_json::json!(labels).to_string().as_bytes())))
}

/// Validates `pieces`. The error names a face, since reading the file renumbered its pieces.
fn check(mesh: &Mesh, pieces: &Decomposition, tolerance: f64) -> Result<(), String> {
    let faults = validate(mesh, pieces, tolerance).map_err(|error| error.to_string())?;
    faults.first().map_or(Ok(()), |fault| {
        let face = pieces.patches().nth(fault.piece).map_or(fault.face, |faces| faces[0]);
        Err(format!(
            "invalid pieces at a tolerance of {tolerance:e}: {} of {}. That of face {face} {}",
            faults.len(),
            pieces.piece_count(),
            fault.cause()
        ))
    })
}
