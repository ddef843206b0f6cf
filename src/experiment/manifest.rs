//! `manifest.json`: what a result folder holds, and whose work may be added to it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::clock::Clock;
use super::design::{Design, Kind, is_name};
use super::keys::FORMAT;
use super::revisions::{CPU_TIME, Revisions, TIMING};
use crate::io::writing::checksums::MANIFEST;
use crate::io::writing::sha256;
use crate::io::{FileError, Problem, decode, read_own};

/// A SHA-256 of what each of a researcher's own methods is made of, by the method's name.
pub(super) type OwnDigests = BTreeMap<String, String>;

/// What an experiment measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Measure {
    Pieces,
    #[serde(rename = "queries")]
    Times,
    Hulls,
    Maps,
}

/// Identifies a model, an image, a pose file or a file of hulls by its contents as they were read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InputDigest {
    pub name: String,
    /// The number of its triangles, pixels, poses or hulls.
    pub count: usize,
    pub sha256: String,
}

impl InputDigest {
    pub fn new(name: &str, count: usize, contents: &str) -> Self {
        Self { name: name.into(), count, sha256: sha256(contents.as_bytes()) }
    }
}

/// One experiment of a folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ManifestEntry {
    pub kind: Measure,
    pub jobs: usize,
    pub settings: Design,
    pub models: Vec<InputDigest>,
    pub pose_files: Vec<InputDigest>,
    /// The revisions of the experiment's methods that have changed since the first release.
    #[serde(default, skip_serializing_if = "Revisions::is_empty")]
    pub revisions: Revisions,
    #[serde(default, skip_serializing_if = "OwnDigests::is_empty")]
    pub own_methods: OwnDigests,
    /// The value of `trials` before each time that it was raised. These set the order of the jobs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub raised_from: Vec<usize>,
    /// The names of the models that are the spoon of the study's published table.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub studys_spoons: Vec<String>,
}

impl ManifestEntry {
    /// The number of trials at the end of each round of jobs.
    pub(super) fn rounds(&self) -> Vec<usize> {
        [&self.raised_from[..], &[self.settings.trials]].concat()
    }

    /// The entry as JSON, without the keys that change no measurement. Inputs are identified by
    /// their contents, so a file may have another path on another machine.
    fn identity(&self) -> Value {
        let mut entry = json!(Self { studys_spoons: Vec::new(), ..self.clone() });
        let keys = entry["settings"].as_object_mut().expect("a design is stored as its keys");
        keys["models"] = json!([]);
        keys.retain(|key, _| !["control", "margin", "timeout", "maps"].contains(&key.as_str()));
        if let Some(Value::Object(commands)) = keys.get_mut("commands") {
            commands.values_mut().for_each(|words| *words = json!([]));
        }
        entry
    }

    /// Whether the two differ in nothing but their trials and the state of their methods.
    pub(super) fn is_same_study(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|entry| {
            let (revisions, own_methods, raised_from) = Default::default();
            let bare = Self { jobs: 0, revisions, own_methods, raised_from, ..entry.clone() };
            let mut identity = bare.identity();
            identity["settings"]["trials"] = json!(0);
            identity
        });
        own == others
    }

    /// The clock of the times, unless the experiment counts pieces.
    pub fn clock(&self) -> Clock {
        if self.revisions.contains_key(CPU_TIME) { Clock::Cpu } else { Clock::Wall }
    }

    pub fn has_first_releases_timings(&self) -> bool {
        self.kind == Measure::Times && !self.revisions.contains_key(TIMING)
    }

    /// Whether all the trials had the same generated poses, as in the first release. The intervals
    /// then leave out the variation from poses.
    pub fn trials_shared_poses(&self) -> bool {
        self.has_first_releases_timings() && matches!(self.settings.kind, Kind::Queries { .. })
    }

    pub fn is_pose_file(&self, workload: &str) -> bool {
        self.pose_files.iter().any(|file| file.name == workload)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format: u32,
    pub version: String,
    /// Two folders that were started with the same experiment have the same fingerprint. It does
    /// not change when trials are added.
    pub fingerprint: String,
    pub cpu: String,
    pub threads: usize,
    pub experiments: Vec<ManifestEntry>,
}

impl Manifest {
    pub fn of(experiments: Vec<ManifestEntry>) -> Self {
        let version = env!("CARGO_PKG_VERSION");
        let identities: Vec<_> = experiments.iter().map(ManifestEntry::identity).collect();
        let fingerprint = sha256(json!([version, identities]).to_string().as_bytes());
        let system = sysinfo::System::new_with_specifics(
            sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing()),
        );
        let brand =
            system.ok().and_then(|system| Some(system.cpus().first()?.brand().trim().to_owned()));
        let cpu = brand.unwrap_or(std::env::consts::ARCH.into());
        Self {
            format: FORMAT,
            version: version.into(),
            fingerprint,
            cpu,
            threads: rayon::current_num_threads(),
            experiments,
        }
    }

    pub fn read(folder: &Path) -> Result<Self, FileError> {
        let path = folder.join(MANIFEST);
        let read = || {
            let damaged = |error: serde_json::Error| Problem::on_line(error.line().max(1), error);
            let value: Value = serde_json::from_str(&decode(&read_own(&path)?)).map_err(damaged)?;
            if value["format"] != FORMAT {
                return Err(Problem::unsupported(format!(
                    "the folder has format {}, and this release reads format {FORMAT}",
                    value["format"]
                )));
            }
            let manifest: Self = serde_json::from_value(value).map_err(damaged)?;
            if manifest.experiments.is_empty() {
                return Err(Problem::malformed("it lists no experiment"));
            }
            let rises = |entry: &ManifestEntry| entry.rounds().is_sorted_by(|a, b| a < b);
            if !manifest.experiments.iter().all(rises) {
                return Err(Problem::malformed("raised_from must rise towards trials"));
            }
            if !manifest.experiments.iter().all(|entry| is_name(&entry.settings.name)) {
                return Err(Problem::malformed("an experiment's name is no plain file name"));
            }
            Ok(manifest)
        };
        read().map_err(|problem| problem.in_file(&path))
    }

    /// Reads the manifest of `folder`, if it has one yet.
    pub(super) fn read_any(folder: &Path) -> Result<Option<Self>, FileError> {
        folder.join(MANIFEST).exists().then(|| Self::read(folder)).transpose()
    }

    pub fn bytes(&self) -> Vec<u8> {
        format!("{:#}\n", json!(self)).into_bytes()
    }

    pub fn job_count(&self) -> usize {
        self.experiments.iter().map(|entry| entry.jobs).sum()
    }
}
