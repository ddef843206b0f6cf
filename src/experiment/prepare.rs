//! From an experiment's keys to its typed settings, its loaded inputs and its jobs.

use std::path::Path;

use super::broad_phase_times::BroadPhaseSettings;
use super::bsp_times::BspSettings;
use super::hull_counts::HullSettings;
use super::job::{Inputs, Job, NamedMesh, Round};
use super::manifest::{InputDigest, ManifestEntry, Measure};
use super::map_sizes::MapSettings;
use super::method::{Method, OwnDigests};
use super::partition_times::{PartitionSettings, WATERFALL};
use super::piece_counts::PieceSettings;
use super::query_times::QuerySettings;
use super::revisions;
use super::rows::ContenderName;
use super::scene_times::{SCENE, SceneSettings};
use super::spec::{BadKey, Spec, parse_all};
use super::spec_file::SpecFile;
use crate::io::poses::{Case, pose_numbers};
use crate::io::{FileError, Problem, load_model, model_path, obj_text, stem};
use crate::mesh::{Mesh, MeshOptions};
use crate::solid::check_closed;
use crate::suggest;

/// The kinds of experiment.
enum Settings {
    Pieces(PieceSettings),
    Hulls(HullSettings),
    Maps(MapSettings),
    Queries(QuerySettings),
    Bsp(BspSettings),
    Partition(PartitionSettings),
    Scene(SceneSettings),
    BroadPhase(BroadPhaseSettings),
}

/// A checked experiment, with everything that it reads already loaded.
pub(crate) struct Experiment {
    /// Kept for the manifest.
    spec: Spec,
    pose_files: Vec<InputDigest>,
    own_methods: OwnDigests,
    settings: Settings,
    inputs: Inputs,
}

impl Experiment {
    pub fn of_file(file: &SpecFile) -> Result<Self, FileError> {
        Self::prepare(file.spec.clone(), file.folder()).map_err(|bad| file.blame(&bad))
    }

    /// Paths in `spec` are taken from `folder`.
    pub fn prepare(spec: Spec, folder: &Path) -> Result<Self, BadKey> {
        spec.check()?;
        spec.variants()?;
        // Every kind reads its keys, so that a mistake is refused even in a key that has no effect.
        let (pieces, queries) = (PieceSettings::of(&spec)?, QuerySettings::of(&spec, folder)?);
        let (bsp, scene) = (BspSettings::of(&spec)?, SceneSettings::of(&spec)?);
        let broad_phase = BroadPhaseSettings::of(&spec)?;
        let pose_files = queries.pose_files().map(pose_digest).collect();
        let (inputs, own_methods) = load_inputs(&spec, folder)?;
        let settings = match () {
            _ if let Some(maps) = MapSettings::of(&spec, folder)? => Settings::Maps(maps),
            _ if spec.counts_hulls() => Settings::Hulls(HullSettings::of(&spec, folder, &inputs)?),
            _ if !spec.queries.is_empty() => Settings::Queries(queries),
            _ if !spec.tree_queries.is_empty() => Settings::Bsp(bsp),
            _ if !spec.partition_queries.is_empty() => {
                Settings::Partition(PartitionSettings::of(&spec, folder)?)
            }
            _ if !spec.scene_queries.is_empty() => Settings::Scene(scene),
            _ if !spec.broad_phases.is_empty() => Settings::BroadPhase(broad_phase),
            _ => Settings::Pieces(pieces),
        };
        let experiment = Self { inputs, own_methods, spec, pose_files, settings };
        experiment.check_control().map(|()| experiment)
    }

    fn check_control(&self) -> Result<(), BadKey> {
        let contenders = match &self.settings {
            Settings::Pieces(settings) => settings.contenders(&self.inputs),
            Settings::Hulls(_) | Settings::Maps(_) => return Ok(()),
            Settings::Queries(settings) => settings.contenders(&self.inputs),
            Settings::Bsp(settings) => settings.contenders(),
            Settings::Partition(_) => vec![ContenderName::named(WATERFALL)],
            Settings::Scene(_) => vec![ContenderName::named(SCENE)],
            Settings::BroadPhase(settings) => settings.contenders(),
        };
        match &self.spec.control {
            Some(typed) if ContenderName::find(&contenders, typed).is_none() => {
                let known = contenders.iter().map(|contender| contender.name.as_str());
                Err(BadKey::new("control", suggest::unknown("contender", typed, known)))
            }
            _ => Ok(()),
        }
    }

    pub fn least_tolerance(&self) -> f64 {
        self.spec.least_tolerance()
    }

    /// Whether its results go by what is inside the models.
    pub fn uses_solids(&self) -> bool {
        match self.settings {
            Settings::Pieces(_) => self.spec.solid,
            Settings::Queries(_) => !self.spec.surface,
            Settings::Bsp(_) | Settings::Scene(_) => true,
            Settings::Maps(_) | Settings::Partition(_) => false,
            // Hulls find an inside even in an open shell.
            Settings::BroadPhase(_) | Settings::Hulls(_) => false,
        }
    }

    pub fn meshes(&self) -> impl Iterator<Item = (&str, &Mesh)> {
        let all = self.inputs.models.iter().chain(&self.inputs.partner);
        all.map(|model| (model.name.as_str(), &model.mesh))
    }

    /// What describes it in a folder whose `trials` were raised from each of `raised_from`.
    pub(super) fn entry(&self, raised_from: &[usize]) -> ManifestEntry {
        let (kind, other_files) = match &self.settings {
            Settings::Pieces(_) => (Measure::Pieces, Vec::new()),
            Settings::Hulls(settings) => (Measure::Hulls, settings.digests().collect()),
            Settings::Maps(settings) => (Measure::Maps, settings.digests().collect()),
            Settings::Partition(settings) => (Measure::Times, settings.digests().collect()),
            _ => (Measure::Times, Vec::new()),
        };
        let digest =
            |(name, mesh): (_, &Mesh)| InputDigest::new(name, mesh.face_count(), &obj_text(mesh));
        ManifestEntry {
            kind,
            jobs: self.jobs(raised_from).len(),
            settings: self.spec.clone(),
            models: self.meshes().map(digest).chain(other_files).collect(),
            pose_files: self.pose_files.clone(),
            revisions: revisions::of(&self.spec, kind),
            own_methods: self.own_methods.clone(),
            raised_from: raised_from.into(),
        }
    }

    /// Round by round, so that those of the trials that it was `raised_from` keep their places.
    pub(super) fn jobs(&self, raised_from: &[usize]) -> Vec<Job<'_>> {
        let ends = [&[0], raised_from, &[self.spec.trials]].concat();
        let of_round = |ends: &[usize]| {
            let round = &Round { seed: self.spec.seed, trials: ends[0]..ends[1] };
            match &self.settings {
                Settings::Pieces(settings) => settings.jobs(&self.inputs, round),
                Settings::Hulls(settings) => settings.jobs(&self.inputs, round),
                Settings::Queries(settings) => settings.jobs(&self.inputs, round),
                Settings::Bsp(settings) => settings.jobs(&self.inputs, round),
                Settings::Partition(settings) => settings.jobs(&self.inputs, round),
                Settings::Scene(settings) => settings.jobs(&self.inputs, round),
                Settings::Maps(settings) => settings.jobs(round),
                Settings::BroadPhase(settings) => settings.jobs(round),
            }
        };
        ends.windows(2).flat_map(of_round).collect()
    }
}

fn load_inputs(spec: &Spec, folder: &Path) -> Result<(Inputs, OwnDigests), BadKey> {
    let load = |key, typed: &String| {
        let options = MeshOptions::default().with_scale(spec.scale.of(typed)).with_weld(spec.weld);
        let given = spec.given.meshes.get(typed);
        if given.is_some() && (options.scale, options.weld) != (1.0, 0.0) {
            let cause = format!("{typed} is a mesh already, which scale and weld do not change");
            return Err(BadKey::new(key, cause));
        }
        let read = || load_model(&model_path(folder, typed), &options);
        let mesh =
            given.cloned().map_or_else(read, Ok).map_err(|error| BadKey::of_file(key, &error))?;
        if spec.solid || !spec.tree_queries.is_empty() {
            check_closed(&mesh).map_err(|error| {
                BadKey::of_file(key, &Problem::from(error).in_file(Path::new(typed)))
            })?;
        }
        let is_unique =
            spec.models.iter().all(|other| other == typed || stem(other) != stem(typed));
        let name = if is_unique && given.is_none() { stem(typed) } else { typed.clone() };
        Ok(NamedMesh { name, mesh })
    };
    let distinct: Vec<String> = parse_all("models", &spec.models)?;
    let models: Vec<_> =
        distinct.iter().map(|typed| load("models", typed)).collect::<Result<_, _>>()?;
    let partner = spec.partner.as_ref().map(|typed| load("partner", typed)).transpose()?;
    let meshes: Vec<_> = models.iter().chain(&partner).collect();
    let (methods, digests) = Method::load_all(spec, folder, &meshes)?;
    Ok((Inputs { models, partner, methods }, digests))
}

fn pose_digest((name, cases): (&str, &[Case])) -> InputDigest {
    let numbers: Vec<_> =
        cases.iter().map(|case| (pose_numbers(&case.pose), case.distance)).collect();
    InputDigest::new(name, cases.len(), &serde_json::json!(numbers).to_string())
}
