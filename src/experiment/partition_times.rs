//! Experiments that time the partition trees of meshes and images: their making, and their queries.

use std::hint::black_box;
use std::path::Path;

use super::clock::{on_one_thread, thread_timed};
use super::job::{Inputs, Job, Round};
use super::keys::{BadKey, Keys};
use super::manifest::InputDigest;
use super::models::name_among;
use super::rows::ModelColumns;
use crate::io::tables::records::{Row, row};
use crate::io::writing::sha256;
use crate::io::{FileError, Image, Problem};
use crate::random::Random;
use crate::segment::{PartitionTree, RegionId};

/// The name of the only contender.
pub(super) const WATERFALL: &str = "waterfall";

/// A random element, and two random regions, each of a random layer.
type RegionCase = (u32, RegionId, RegionId);
type Ask = fn(&mut PartitionTree, RegionCase);

/// The queries by name. `None` times the building of the tree.
const QUERIES: [(Option<Ask>, &str); 5] = [
    (None, "build"),
    (Some(|tree, (at, a, _)| _ = black_box(tree.region_at(at, tree.layer_of(a)))), "locate"),
    (Some(|tree, (_, a, b)| _ = black_box(tree.is_ancestor(a, b))), "ancestor"),
    (Some(|tree, (_, a, _)| _ = black_box(tree.members(a))), "members"),
    (Some(mark_and_unmark), "identify"),
];

fn mark_and_unmark(tree: &mut PartitionTree, (_, region, _): RegionCase) {
    tree.identify(region);
    black_box(tree).unidentify(region);
}

pub(super) struct PartitionSettings {
    queries: Vec<(Option<Ask>, &'static str)>,
    images: Vec<(String, Image)>,
    poses: usize,
    repeats: usize,
}

impl PartitionSettings {
    /// Paths are relative to `folder`.
    pub fn of(keys: &Keys, folder: &Path) -> Result<Self, BadKey> {
        let paths = keys.names("images");
        let load = |typed: &String| {
            let image = Image::load(folder.join(typed))
                .map_err(|error| BadKey::of_file("images", &error))?;
            Ok((name_among(typed, &[keys.list("images"), keys.list("models")].concat()), image))
        };
        Ok(Self {
            queries: keys.queries("partition_queries", &QUERIES)?,
            images: paths.iter().map(load).collect::<Result<_, BadKey>>()?,
            poses: keys.get("poses"),
            repeats: keys.get("repeats"),
        })
    }

    pub fn digests(&self) -> impl Iterator<Item = InputDigest> {
        self.images.iter().map(|(name, image)| {
            let first = &image.channels()[0];
            let samples = image.channels().iter().flat_map(|channel| channel.values());
            let holes = image.missing().into_iter().flat_map(|missing| missing.values());
            let bytes = ((first.width() as u64).to_le_bytes().into_iter())
                .chain(samples.flat_map(|sample| sample.to_le_bytes()))
                .chain(holes.map(|&is_hole| is_hole.into()));
            let sha256 = sha256(&bytes.collect::<Vec<_>>());
            InputDigest { name: name.clone(), count: first.values().len(), sha256 }
        })
    }

    pub fn jobs<'a>(&'a self, inputs: &'a Inputs, round: &Round) -> Vec<Job<'a>> {
        let of_meshes = inputs.models.iter().flat_map(|model| {
            let build = || Ok(PartitionTree::of_mesh(&model.mesh));
            round.job_per_trial(move |trial, seed| {
                on_one_thread(|| self.run(model.columns(), build, trial, seed))
            })
        });
        let of_images = self.images.iter().flat_map(|(name, image)| {
            let columns = || ModelColumns { name: name.clone(), boxes: None, triangles: None };
            let build = || {
                PartitionTree::of_image(image.channels(), image.missing())
                    .map_err(|error| Problem::too_large(error).in_file(Path::new(name)))
            };
            round.job_per_trial(move |trial, seed| self.run(columns(), build, trial, seed))
        });
        of_meshes.chain(of_images).collect()
    }

    /// Gives a row for each pass. There is no second tree to check answers by, so `wrong` is empty.
    fn run(
        &self,
        model: ModelColumns,
        build: impl Fn() -> Result<PartitionTree, FileError>,
        trial: usize,
        seed: u64,
    ) -> Result<Vec<Row>, FileError> {
        let (tree, building) = thread_timed(&build);
        let (mut tree, mut rows) = (tree?, Vec::new());
        let cases = random_cases(&tree, self.poses, &mut Random::new(seed));
        // The first list of members prepares the tree for all later ones.
        black_box(tree.members(RegionId(0)));
        for &(ask, query) in &self.queries {
            for repeat in 0..self.repeats {
                let (poses, seconds) = match ask {
                    None => (1, thread_timed(|| black_box(build())).1),
                    Some(ask) => (
                        cases.len(),
                        thread_timed(|| cases.iter().for_each(|&it| ask(&mut tree, it))).1,
                    ),
                };
                rows.push(Row::of(&model).and(row! {
                    variant: WATERFALL,
                    workload: "regions",
                    query: query,
                    poses: poses,
                    repeat: repeat,
                    mean_us: 1e6 * seconds / poses as f64,
                    build_ms: 1e3 * building,
                    pieces: tree.layer(0).len(),
                    depth: tree.layer_count(),
                    elements: tree.element_count(),
                    wrong: None::<usize>,
                    trial: trial,
                }));
            }
        }
        Ok(rows)
    }
}

fn random_cases(tree: &PartitionTree, count: usize, random: &mut Random) -> Vec<RegionCase> {
    let case = |_| {
        let [at, a, b] = [(); 3].map(|()| random.below(tree.element_count()) as u32);
        let [a, b] = [a, b].map(|at| tree.region_at(at, random.below(tree.layer_count())));
        (at, a, b)
    };
    (0..count).map(case).collect()
}
