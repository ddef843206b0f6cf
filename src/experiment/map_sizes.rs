//! Experiments that count a terrain's triangles at each error, or a quadtree's leaves at each purity.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::clock::{on_one_thread, thread_timed};
use super::job::{Job, Round};
use super::keys::{BadKey, Keys};
use super::manifest::InputDigest;
use super::models::name_among;
use super::variant::distinct_numbers;
use crate::io::tables::records::text_of_any;
use crate::io::writing::sha256;
use crate::io::{FileError, HeightMap, Problem};
use crate::maps::{
    Class, ClassMap, Grid, RegionQuadtree, TerrainError, TerrainOptions, check_purity, terrain,
};
use crate::stats::{Estimate, grouped};

const QUADTREE: &str = "quadtree";
/// The name of each way to mesh a terrain, and whether that way thins the mesh.
const MESHERS: [(&str, bool); 2] = [("thinned", true), ("right triangles", false)];

enum Samples {
    Heights(Grid<f64>),
    Classes(Grid<Class>),
}

pub(super) struct MapSettings {
    maps: Vec<(String, Samples)>,
    /// The height errors or the purities at which each map is built.
    levels: Vec<f64>,
}

/// The columns that all trials of one map, variant and level share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MapCondition {
    #[serde(deserialize_with = "text_of_any")]
    pub map: String,
    pub samples: usize,
    pub variant: String,
    /// The height error or the purity that was asked for.
    pub asked: f64,
    /// The number of triangles or leaves, which is the same in every trial.
    pub count: usize,
    /// A bound on the height error, or the share of the pixels that are in a leaf of another class.
    pub error: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct MapRow {
    #[serde(flatten)]
    condition: MapCondition,
    trial: usize,
    build_ms: f64,
}

/// A summary of the trials of one condition.
#[derive(Serialize)]
pub(crate) struct MapSummary {
    #[serde(flatten)]
    pub condition: MapCondition,
    pub trials: usize,
    pub build_ms_mean: f64,
    pub build_ms_ci95: f64,
}

impl MapSettings {
    /// Paths are relative to `folder`. A study of another kind gets no maps.
    pub fn of(keys: &Keys, folder: &Path) -> Result<Self, BadKey> {
        let levels = match ["maps", "height_errors", "purities"].map(|key| keys.values(key)) {
            [[], [], []] => Vec::new(),
            [[], ..] => return Err(BadKey::new("maps", "give at least one")),
            _ if keys.has("models") => {
                return Err(BadKey::new(
                    "maps",
                    "it cannot go with models; give each its own file",
                ));
            }
            [_, [_, ..], []] => checked(keys, "height_errors", |error| {
                let is_usable = (0.0..f64::INFINITY).contains(&error);
                is_usable.then_some(error).ok_or(TerrainError::BadError(error))
            })?,
            [_, [], [_, ..]] => checked(keys, "purities", check_purity)?,
            _ => return Err(BadKey::new("maps", "give either height_errors or purities with it")),
        };
        let paths = keys.names("maps");
        let load = |typed: &String| {
            let is_generated = typed.contains('@') && !typed.contains(['.', '/']);
            let path = if is_generated { typed.into() } else { folder.join(typed) };
            let samples = match keys.has("height_errors") {
                true => HeightMap::load(path, None).map(|map| Samples::Heights(map.heights)),
                false => ClassMap::load(path).map(|map| Samples::Classes(map.classes)),
            };
            Ok((
                name_among(typed, &paths),
                samples.map_err(|error| BadKey::of_file("maps", &error))?,
            ))
        };
        Ok(Self { maps: paths.iter().map(load).collect::<Result<_, BadKey>>()?, levels })
    }

    pub fn digests(&self) -> impl Iterator<Item = InputDigest> {
        self.maps.iter().map(|(name, samples)| match samples {
            Samples::Heights(grid) => digest(name, grid, |height| height.to_le_bytes().into()),
            Samples::Classes(grid) => digest(name, grid, |class| class.to_string().into()),
        })
    }

    pub fn jobs<'a>(&'a self, round: &Round) -> Vec<Job<'a>> {
        let of_map =
            |map| round.job_per_trial(move |trial, _| on_one_thread(|| self.run(map, trial)));
        self.maps.iter().flat_map(of_map).collect()
    }

    fn run(&self, (name, map): &(String, Samples), trial: usize) -> Result<Vec<MapRow>, FileError> {
        let mut rows = Vec::new();
        for &asked in &self.levels {
            let mut record = |variant: &str, samples, count, error, seconds: f64| {
                let (map, variant) = (name.clone(), variant.into());
                let condition = MapCondition { map, samples, variant, asked, count, error };
                rows.push(MapRow { condition, trial, build_ms: 1e3 * seconds });
            };
            match map {
                Samples::Heights(heights) => {
                    for (variant, thin) in MESHERS {
                        let options = TerrainOptions { error: asked, thin, ..Default::default() };
                        let (ground, seconds) = thread_timed(|| terrain(heights, &options));
                        let ground = ground.map_err(|error| {
                            Problem::unsupported(error).in_file(Path::new(name))
                        })?;
                        let (samples, count) = (heights.values().len(), ground.triangles.len());
                        record(variant, samples, count, ground.error, seconds);
                    }
                }
                Samples::Classes(classes) => {
                    let (tree, seconds) = thread_timed(|| RegionQuadtree::new(classes, asked));
                    let (tree, pixels) =
                        (tree.expect("the purity was checked"), classes.values().len());
                    let error = tree.misclassified() as f64 / pixels as f64;
                    record(QUADTREE, pixels, tree.leaf_count(), error, seconds);
                }
            }
        }
        Ok(rows)
    }
}

/// The distinct numbers that `key` lists, if all pass the `check`.
fn checked<E: ToString>(
    keys: &Keys,
    key: &'static str,
    check: impl Fn(f64) -> Result<f64, E>,
) -> Result<Vec<f64>, BadKey> {
    let check = |level| check(level).map_err(|error| BadKey::new(key, error));
    distinct_numbers(keys, key).into_iter().map(check).collect()
}

/// Hashes a grid row by row, with each run of equal samples as its value and its length.
fn digest<T: PartialEq>(name: &str, grid: &Grid<T>, bytes: impl Fn(&T) -> Vec<u8>) -> InputDigest {
    let of_row = |row: &[T]| {
        let of_run = |run: &[T]| bytes(&run[0]).into_iter().chain((run.len() as u32).to_le_bytes());
        sha256(&Vec::from_iter(row.chunk_by(|a, b| a == b).flat_map(of_run)))
    };
    let rows: String = grid.values().chunks(grid.width()).map(of_row).collect();
    InputDigest::new(name, grid.values().len(), &rows)
}

impl MapSummary {
    pub(super) fn of_each(rows: &[MapRow]) -> Vec<Self> {
        let summary = |trials: Vec<&MapRow>| {
            let time = Estimate::of(trials.iter().map(|row| row.build_ms));
            Self {
                condition: trials[0].condition.clone(),
                trials: trials.len(),
                build_ms_mean: time.mean,
                build_ms_ci95: time.margin,
            }
        };
        let groups = grouped(rows, |MapRow { condition, .. }| {
            (&condition.map, &condition.variant, condition.asked.to_bits())
        });
        groups.into_iter().map(summary).collect()
    }

    pub fn is_of_quadtree(&self) -> bool {
        self.condition.variant == QUADTREE
    }
}
