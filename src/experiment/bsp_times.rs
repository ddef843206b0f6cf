//! Experiments that time queries on a BSP tree, for each rule of picking its planes.

use std::hint::black_box;

use self::TreeQuery::{Between, Visible};
use super::clock::{thread_timed, timed_on_all_threads};
use super::job::{Inputs, Job, Round};
use super::keys::{BadKey, Keys};
use super::models::NamedMesh;
use super::rows::{ContenderName, Culling};
use super::timing::in_random_order;
use super::variant::bsp_options;
use crate::geom::{Point, Vector};
use crate::io::FileError;
use crate::io::tables::records::{Row, row};
use crate::random::Random;
use crate::solid::{Bsp, BspOptions, SolidError, Splitter};
use crate::visibility::{VisibilityOptions, VisibleSets};

/// The side of a swept box, as a share of the model's diagonal.
const SWEPT_SIDE: f64 = 0.05;

/// Casting rays is slow, so only this many of a pass's eye points cast them.
const SURVEYED_EYES: usize = 32;

#[derive(Clone, Copy)]
enum TreeQuery {
    /// A query on a tree that takes two random points of the model's box.
    Between(fn(&Bsp, &Point, &Point, f64)),
    /// Asks which faces may be seen from a random point of the tree's empty space.
    Visible,
}

const TREE_QUERIES: [(TreeQuery, &str); 7] = [
    (Between(|tree, from, _, _| _ = black_box(tree.classify(from))), "locate"),
    (Between(|tree, from, to, _| _ = black_box(tree.first_transition(from, &(to - from)))), "ray"),
    (Between(|tree, from, to, _| _ = black_box(tree.stab(from, &(to - from)))), "stab"),
    (Between(|tree, from, to, _| _ = black_box(tree.has_line_of_sight(from, to))), "sight"),
    (
        Between(|tree, from, to, side| {
            _ = black_box(tree.sweep_box(&Vector::repeat(side), from, to))
        }),
        "sweep",
    ),
    (Between(|tree, from, _, _| _ = black_box(tree.back_to_front(from))), "order"),
    (Visible, "visible"),
];

pub(super) struct BspSettings {
    queries: Vec<(TreeQuery, &'static str)>,
    trees: Vec<BspOptions>,
    visibility: VisibilityOptions,
    poses: usize,
    repeats: usize,
}

/// A tree made ready for one kind of query.
struct Pass<'a> {
    run: Box<dyn Fn() + 'a>,
    /// The faces that rays meet and the visible sets leave out. Nothing checks the other queries.
    wrong: Option<usize>,
    culling: Option<Culling>,
}

impl BspSettings {
    pub fn of(keys: &Keys) -> Result<Self, BadKey> {
        Ok(Self {
            trees: bsp_options(keys, Splitter::default())?,
            queries: keys.queries("tree_queries", &TREE_QUERIES)?,
            visibility: VisibilityOptions { budget: keys.get("portal_budget") },
            poses: keys.get("poses"),
            repeats: keys.get("repeats"),
        })
    }

    pub fn contenders(&self) -> Vec<ContenderName> {
        self.trees.iter().map(|tree| ContenderName::named(tree.splitter)).collect()
    }

    pub fn jobs<'a>(&'a self, inputs: &'a Inputs, round: &Round) -> Vec<Job<'a>> {
        let of_model = |model| round.job_per_trial(move |trial, seed| self.run(model, trial, seed));
        inputs.models.iter().flat_map(of_model).collect()
    }

    /// Gives a row for each pass over each tree.
    fn run(&self, model: &NamedMesh, trial: usize, seed: u64) -> Result<Vec<Row>, FileError> {
        let mesh = &model.mesh;
        let build = |&options: &BspOptions| {
            let (tree, seconds) =
                timed_on_all_threads(|| Bsp::with_options(mesh, &BspOptions { seed, ..options }));
            tree.map(|tree| (tree, seconds)).map_err(|error| model.blame(error))
        };
        let trees = self.trees.iter().map(build).collect::<Result<Vec<_>, _>>()?;
        let (mut rows, mut random, bounds) = (Vec::new(), Random::new(seed), mesh.bounds());
        let mut point = || bounds.centre() + random.in_cube().component_mul(&bounds.size()) * 0.6;
        let cases: Vec<[Point; 2]> = (0..self.poses).map(|_| [point(), point()]).collect();
        let side = SWEPT_SIDE * mesh.diagonal();
        for &(kind, query) in &self.queries {
            let cases = &cases;
            let ready = trees.iter().map(|(tree, _)| match kind {
                Between(ask) => {
                    // The first sweep prepares the tree for all later ones.
                    ask(tree, &cases[0][0], &cases[0][1], side);
                    let run = move || cases.iter().for_each(|[from, to]| ask(tree, from, to, side));
                    Ok(Pass { run: Box::new(run), wrong: None, culling: None })
                }
                Visible => self.visibility_pass(tree, seed).map_err(|error| model.blame(error)),
            });
            let ready = ready.collect::<Result<Vec<_>, _>>()?;
            for repeat in 0..self.repeats {
                let times =
                    in_random_order(trees.len(), &mut random, |at| thread_timed(&ready[at].run).1);
                let passes = trees.iter().zip(&ready).zip(times);
                for (((tree, building), pass), seconds) in passes {
                    let figures = row! {
                        variant: tree.options().splitter.to_string(),
                        workload: "random",
                        query: query,
                        poses: cases.len(),
                        repeat: repeat,
                        mean_us: 1e6 * seconds / cases.len() as f64,
                        build_ms: 1e3 * building,
                        pieces: tree.leaf_count(),
                        depth: tree.depth(),
                        wrong: pass.wrong,
                        trial: trial,
                    };
                    let culling = pass.culling.as_ref().map(Row::of).unwrap_or_default();
                    rows.push(Row::of(&model.columns()).and(figures).and(culling));
                }
            }
        }
        Ok(rows)
    }

    fn visibility_pass<'a>(&self, tree: &'a Bsp, seed: u64) -> Result<Pass<'a>, SolidError> {
        let (sets, seconds) = timed_on_all_threads(|| VisibleSets::new(tree, &self.visibility));
        let (sets, mut eyes, mesh) = (sets?, tree.random_eyes(self.poses, seed), tree.mesh());
        // A solid that fills its box is seen from outside.
        eyes.resize(self.poses, mesh.bounds().max + mesh.bounds().size());
        let survey = sets.survey(&eyes[..self.poses.min(SURVEYED_EYES)], seed);
        let culling = Culling {
            sets_ms: 1e3 * seconds,
            rough_leaves: sets.rough_leaf_count() as f64,
            kept_share: survey.kept / mesh.face_count() as f64,
            seen_share: survey.seen / mesh.face_count() as f64,
        };
        let run = move || eyes.iter().for_each(|eye| _ = black_box(sets.faces_seen_from(eye)));
        Ok(Pass { run: Box::new(run), wrong: Some(survey.missed), culling: Some(culling) })
    }
}
