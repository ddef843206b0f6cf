//! A study: the typed settings of its kind, its loaded inputs and its jobs.

use std::collections::BTreeMap;
use std::path::Path;

use super::broad_phase_times::BroadPhaseSettings;
use super::bsp_times::BspSettings;
use super::design::{Design, Kind};
use super::hull_counts::HullSettings;
use super::job::{Inputs, Job, Round};
use super::keys::{BadKey, Keys};
use super::manifest::{InputDigest, ManifestEntry, Measure, OwnDigests};
use super::map_sizes::MapSettings;
use super::method::{Method, SharedStrategy};
use super::models::{NamedMesh, check_scale};
use super::partition_times::{PartitionSettings, WATERFALL};
use super::piece_counts::PieceSettings;
use super::published::is_studys_spoon;
use super::query_times::QuerySettings;
use super::revisions;
use super::rows::ContenderName;
use super::scene_times::{SCENE, SceneSettings};
use super::variant::{least_tolerance, variants};
use crate::geom::pose_numbers;
use crate::io::tables::poses::Case;
use crate::mesh::Mesh;
use crate::notices::Notice;
use crate::suggest;

/// Each kind of study, with the settings that only it has.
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

/// An experiment whose keys are checked and whose inputs are loaded, so that it is ready to run.
/// A [`StudyBuilder`](crate::experiment::StudyBuilder) makes it.
///
/// ```
/// use hullwright::experiment::StudyBuilder;
/// use hullwright::{Mesh, Plan, Random, Strategy, Surface};
///
/// struct LastFaceFirst;
///
/// impl Strategy for LastFaceFirst {
///     fn name(&self) -> String {
///         "last-first".into()
///     }
///
///     fn plan<'a>(&'a self, _: &'a Surface, _: &mut Random) -> Plan<'a> {
///         Plan::seeded_by(|face| face.index() as f64)
///     }
/// }
///
/// let study = StudyBuilder::new()
///     .with("models", "ladle")?
///     .with("algorithms", ["swift-bfs", "compact"])?
///     .with("trials", 3)?
///     .with_mesh("ladle", &Mesh::built_in("spoon").unwrap())
///     .with_strategy(LastFaceFirst)
///     .build()?;
/// assert!(study.run(None)?.text().contains("last-first"));
/// # Ok::<(), hullwright::experiment::StudyError>(())
/// ```
pub struct Study {
    design: Design,
    settings: Settings,
    inputs: Inputs,
    pose_files: Vec<InputDigest>,
    own_methods: OwnDigests,
}

impl Study {
    /// Paths in the `keys` are relative to `folder`.
    pub(super) fn new(
        keys: &Keys,
        folder: &Path,
        meshes: &BTreeMap<String, Mesh>,
        strategies: &[SharedStrategy],
    ) -> Result<Self, BadKey> {
        let design = Design::checked(keys, strategies.len())?;
        check_scale(keys)?;
        variants(keys)?;
        // Every kind reads its keys, so that a mistake is refused even in a key that has no effect.
        let (pieces, queries) = (PieceSettings::of(keys)?, QuerySettings::of(keys, folder)?);
        let (bsp, scene) = (BspSettings::of(keys)?, SceneSettings::of(keys)?);
        let broad_phase = BroadPhaseSettings::of(keys)?;
        let pose_files = queries.pose_files().map(pose_digest).collect();

        let load = |key| -> Result<Vec<_>, BadKey> {
            let load = |typed: &String| NamedMesh::load(keys, key, typed, folder, meshes);
            keys.names(key).iter().map(load).collect()
        };
        let (models, partner) = (load("models")?, load("partner")?.pop());
        let all: Vec<_> = models.iter().chain(&partner).collect();
        let (methods, own_methods) = Method::load_all(keys, folder, &all, strategies)?;
        let inputs = Inputs { models, partner, methods };
        let maps = MapSettings::of(keys, folder)?;

        let settings = match design.kind {
            Kind::Pieces => Settings::Pieces(pieces),
            Kind::Hulls => Settings::Hulls(HullSettings::of(keys, folder, &inputs)?),
            Kind::Maps => Settings::Maps(maps),
            Kind::Queries { .. } => Settings::Queries(queries),
            Kind::Bsp => Settings::Bsp(bsp),
            Kind::Partition => Settings::Partition(PartitionSettings::of(keys, folder)?),
            Kind::Scene => Settings::Scene(scene),
            Kind::BroadPhase => Settings::BroadPhase(broad_phase),
        };
        let study = Self { design, settings, inputs, pose_files, own_methods };
        study.check_control().map(|()| study)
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
        match &self.design.control {
            Some(typed) if ContenderName::find(&contenders, typed).is_none() => {
                let known = contenders.iter().map(|contender| contender.name.as_str());
                Err(BadKey::new("control", suggest::unknown("contender", typed, known)))
            }
            _ => Ok(()),
        }
    }

    /// What a user should be told about the study's meshes.
    pub fn notices(&self) -> Vec<Notice> {
        let of_mesh = |(name, mesh): (&str, &Mesh)| {
            let rounding = mesh.rounding_notice(name, least_tolerance(&self.design.keys));
            let walls = mesh.thin_wall_notice(name).filter(|_| self.uses_solids());
            mesh.notices(name).into_iter().chain(rounding).chain(walls)
        };
        self.meshes().flat_map(of_mesh).collect()
    }

    /// Whether the results depend on which of the models' shells are solid. Hulls do not, since
    /// they find an inside even in an open shell.
    fn uses_solids(&self) -> bool {
        match self.design.kind {
            Kind::Pieces => self.design.keys.get("solid"),
            Kind::Queries { is_surface, .. } => !is_surface,
            Kind::Bsp | Kind::Scene => true,
            Kind::Hulls | Kind::Maps | Kind::Partition | Kind::BroadPhase => false,
        }
    }

    /// The models and then the partner, with their names.
    pub(super) fn meshes(&self) -> impl Iterator<Item = (&str, &Mesh)> {
        let all = self.inputs.models.iter().chain(&self.inputs.partner);
        all.map(|model| (model.name.as_str(), &model.mesh))
    }

    /// The study's entry in the manifest of a folder whose `trials` was raised from each of
    /// `raised_from`.
    pub(super) fn entry(&self, raised_from: &[usize]) -> ManifestEntry {
        let (kind, other_files) = match &self.settings {
            Settings::Pieces(_) => (Measure::Pieces, Vec::new()),
            Settings::Hulls(settings) => (Measure::Hulls, settings.digests().collect()),
            Settings::Maps(settings) => (Measure::Maps, settings.digests().collect()),
            Settings::Partition(settings) => (Measure::Times, settings.digests().collect()),
            _ => (Measure::Times, Vec::new()),
        };
        let digest =
            |(name, mesh): (_, &Mesh)| InputDigest::new(name, mesh.face_count(), &mesh.to_obj());
        let spoons = self.meshes().filter(|(_, mesh)| is_studys_spoon(mesh));
        ManifestEntry {
            kind,
            jobs: self.jobs(raised_from).len(),
            settings: self.design.clone(),
            models: self.meshes().map(digest).chain(other_files).collect(),
            pose_files: self.pose_files.clone(),
            revisions: revisions::of(&self.design),
            own_methods: self.own_methods.clone(),
            raised_from: raised_from.into(),
            studys_spoons: spoons.map(|(name, _)| name.into()).collect(),
        }
    }

    /// Lists the jobs round by round, so that raising `trials` renumbers no earlier job.
    pub(super) fn jobs(&self, raised_from: &[usize]) -> Vec<Job<'_>> {
        let ends = [&[0], raised_from, &[self.design.trials]].concat();
        let of_round = |ends: &[usize]| {
            let round = &Round { seed: self.design.seed, trials: ends[0]..ends[1] };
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

fn pose_digest((name, cases): (&str, &[Case])) -> InputDigest {
    let numbers: Vec<_> =
        cases.iter().map(|case| (pose_numbers(&case.pose), case.distance)).collect();
    InputDigest::new(name, cases.len(), &serde_json::json!(numbers).to_string())
}
