//! Setting up a study, from an experiment file or key by key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::de::{DeTable, ValueDeserializer};

use super::design::is_name_character;
use super::keys::{BadKey, FORMAT, KeyValue, Keys};
use super::method::SharedStrategy;
use super::study::Study;
use super::variant::{Variant, variants};
use crate::io::{FileError, Problem, decode, read_bytes};
use crate::mesh::Mesh;
use crate::patches::{Algorithm, Setting, Strategy};

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../experiments/", $name, ".toml")))),*] };
}

const MAIN_JOB: [(&str, &str); 4] =
    embed!("published-table", "cutoff-sweep", "query-time", "scaling");

/// Why a [`Study`] could not be set up.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StudyError {
    /// A key that the program set is at fault.
    #[error(transparent)]
    Key(#[from] BadKey),
    /// The experiment file is at fault. The error gives the line and the key.
    #[error(transparent)]
    File(#[from] FileError),
}

/// Collects the keys of a [`Study`], and what no file can hold: meshes in memory and strategies in
/// code. `docs/experiments.md` describes the keys, and [`Study`] has an example.
#[derive(Clone, Default)]
#[must_use]
pub struct StudyBuilder {
    keys: Keys,
    meshes: BTreeMap<String, Mesh>,
    strategies: Vec<SharedStrategy>,
    file: Option<PathBuf>,
    /// The line of the `file` on which each key is set, from 1.
    lines: BTreeMap<String, usize>,
}

impl StudyBuilder {
    /// Starts with every key at its default. Paths are relative to the current folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts with the keys of an experiment file. Paths are relative to the file's folder.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = file.as_ref();
        let parsed = read_bytes(path).and_then(|bytes| Self::parse(&decode(&bytes), path));
        parsed.map_err(|problem| problem.in_file(path))
    }

    /// The experiments that run when no file is given.
    pub fn main_job() -> [Self; 4] {
        MAIN_JOB.map(|(name, text)| {
            Self::parse(text, Path::new(name)).expect("the embedded experiments are valid")
        })
    }

    fn parse(text: &str, path: &Path) -> Result<Self, Problem> {
        let line_at = |at| 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
        let line_of = |error: &toml::de::Error| line_at(error.span().unwrap_or_default().start);
        let table =
            DeTable::parse(text).map_err(|it| Problem::on_line(line_of(&it), it.message()))?;
        let (mut builder, mut first_fault) =
            (Self { file: Some(path.into()), ..Self::new() }, None);
        for (key, value) in table.into_inner() {
            let (name, mut line) = (key.get_ref().as_ref(), line_at(key.span().start));
            builder.lines.insert(String::from(name), line);
            let value = || ValueDeserializer::from(value.clone());
            let read = KeyValue::deserialize(value()).map_err(|_| BadKey::misfit(name));
            let Err(bad) = read.and_then(|value| builder.keys.set(name, value)) else { continue };
            // A table of commands has many lines, so the error gives that of the faulty command.
            if name == "commands"
                && let Err(error) = BTreeMap::<String, Vec<String>>::deserialize(value())
            {
                line = line_of(&error);
            }
            first_fault.get_or_insert(Problem::on_line(line, bad));
        }
        match first_fault {
            // A later format may have keys that this release does not know.
            Some(_) if builder.keys.get::<u64>("format") > u64::from(FORMAT) => {
                Err(builder.problem(&BadKey::other_format()))
            }
            Some(problem) => Err(problem),
            None => Ok(builder),
        }
    }

    /// Sets `key` to `value`. It fails if there is no such key, or if the value has the wrong form.
    pub fn with(mut self, key: &str, value: impl Into<KeyValue>) -> Result<Self, BadKey> {
        self.keys.set(key, value.into()).map(|()| self)
    }

    /// Makes `name` mean `mesh`, in the keys `models` and `partner`.
    pub fn with_mesh(mut self, name: &str, mesh: &Mesh) -> Self {
        self.meshes.insert(name.into(), mesh.clone());
        self
    }

    /// Runs `strategy` after the `algorithms`, with the same seeds and statistics.
    pub fn with_strategy(mut self, strategy: impl Strategy + Send + 'static) -> Self {
        self.strategies.push(Arc::new(strategy));
        self
    }

    /// Checks every key and loads every input. A study that has no `name` takes that of its file,
    /// or else `trials`.
    pub fn build(&self) -> Result<Study, StudyError> {
        match &self.file {
            Some(path) => Ok(self.build_as(path)?),
            None => Ok(self.study(Path::new("trials"))?),
        }
    }

    /// Builds the study of the file at `path`, whose faults are that file's.
    pub(crate) fn build_as(&self, path: &Path) -> Result<Study, FileError> {
        self.study(path).map_err(|bad| self.problem(&bad).in_file(path))
    }

    fn study(&self, path: &Path) -> Result<Study, BadKey> {
        let mut keys = self.keys.clone();
        if keys.get::<String>("name").is_empty() {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            keys.set("name", stem.replace(|c| !is_name_character(c), "-").into())?;
        }
        Study::new(&keys, path.parent().unwrap_or(Path::new("")), &self.meshes, &self.strategies)
    }

    /// Each of the `algorithms`, crossed with the parameters that it takes.
    #[doc(hidden)]
    pub fn variants(&self) -> Result<Vec<Variant>, BadKey> {
        variants(&self.keys)
    }

    /// Places a fault on the line of its key.
    fn problem(&self, bad: &BadKey) -> Problem {
        let mut problem = match bad.io {
            Some(kind) => std::io::Error::new(kind, bad.to_string()).into(),
            None => Problem::malformed(bad),
        };
        problem.remedy = bad.remedy;
        match bad.key.and_then(|key| self.lines.get(key)) {
            Some(&line) => problem.at_line(line),
            None => problem,
        }
    }

    /// A sentence for each key that is set but has no effect. Often another key was forgotten.
    pub fn warnings(&self) -> Vec<String> {
        let keys = &self.keys;
        let names = keys.names("algorithms");
        let uses =
            |setting| names.iter().flat_map(|it| it.parse()).any(|it: Algorithm| it.takes(setting));
        let [queries, trees, scenes, phases, partitions] =
            ["queries", "tree_queries", "scene_queries", "broad_phases", "partition_queries"]
                .map(|key| keys.has(key));
        let hulls = keys.has("errors") || keys.has("hulls");
        let needs: [(&[&str], bool, &str); 16] = [
            (&["cutoffs"], uses(Setting::Cutoff), "face-cutoff or area-cutoff"),
            (&["efforts"], uses(Setting::Effort) || hulls, "the algorithm fewest"),
            (&["random_flood"], uses(Setting::RandomFlood), "a flood algorithm"),
            (&["splits", "leaves", "workloads", "partner", "coherence"], queries, "queries"),
            (
                &["pieces", "commands"],
                !(trees || scenes || phases || hulls || partitions),
                "a count of pieces, or queries",
            ),
            (
                &["bound"],
                !(queries || trees || scenes || phases || hulls || partitions || keys.has("maps")),
                "a count of pieces",
            ),
            (&["surface"], queries || hulls, "queries"),
            (&["max_vertices"], hulls, "errors"),
            (
                &["algorithms", "tolerances", "refine", "control"],
                !(hulls || partitions),
                "pieces to count or time",
            ),
            (&["timeout"], keys.has("commands"), "commands"),
            (&["poses"], queries || trees || partitions, "queries or tree_queries"),
            (&["within"], queries || scenes, "queries or scene_queries"),
            (&["repeats"], queries || trees || scenes || phases || partitions, "something to time"),
            (&["splitters", "max_cells"], keys.get("solid") || trees, "solid or tree_queries"),
            (
                &["portal_budget"],
                keys.names("tree_queries").iter().any(|query| query == "visible"),
                "the tree query visible",
            ),
            (&["boxes", "layouts"], scenes || phases, "scene_queries or broad_phases"),
        ];
        let warning = |key: &str, need| match (&self.file, self.lines.get(key)) {
            (Some(path), Some(line)) => {
                format!("{}: line {line}: {key} has no effect without {need}", path.display())
            }
            _ => format!("{key} has no effect without {need}"),
        };
        let unmet = needs.into_iter().filter(|&(_, is_met, _)| !is_met);
        let idle = unmet.flat_map(|(names, _, need)| names.iter().map(move |key| (key, need)));
        idle.filter(|(key, _)| keys.is_set(key)).map(|(key, need)| warning(key, need)).collect()
    }
}
