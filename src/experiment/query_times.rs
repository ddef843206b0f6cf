//! Experiments that time queries between two models. Every variant and split takes its turn in
//! each pass, so that drift in the machine hits them alike.

use std::path::Path;

use super::clock::{Pools, thread_timed};
use super::job::{Inputs, Job, Round};
use super::keys::{BadKey, Keys};
use super::method::Method;
use super::models::NamedMesh;
use super::rows::{ContenderName, contender_name};
use super::timing::{QueryKind, TimedQuery, in_random_order};
use super::trials::Trial;
use super::workload::Workload;
use crate::io::tables::poses::{Case, PoseFile};
use crate::io::tables::records::{Row, row};
use crate::io::{FileError, stem};
use crate::model::{Leaves, Model, ModelOptions, SplitRule};
use crate::patches::Decomposition;
use crate::query::QueryOptions;
use crate::random::Random;

pub(super) struct QuerySettings {
    /// Each method is built in each of these ways.
    hierarchies: Vec<ModelOptions>,
    queries: Vec<QueryKind>,
    workloads: Vec<PoseSource>,
    poses: usize,
    repeats: usize,
    /// The distance for tolerance and contact queries, as a share of the model's diagonal.
    within: f64,
    options: QueryOptions,
    is_coherent: bool,
    control: Option<String>,
}

enum PoseSource {
    Generated(Workload),
    File(String, Vec<Case>),
}

/// The models as one variant and one kind of hierarchy build them.
struct Contender {
    /// The columns that describe the models and their build.
    build: Row,
    leaves: Leaves,
    a: Model,
    /// The partner. If there is none, `a` is queried against a copy of itself.
    b: Option<Model>,
}

impl Contender {
    fn pair(&self) -> [&Model; 2] {
        [&self.a, self.b.as_ref().unwrap_or(&self.a)]
    }
}

impl QuerySettings {
    /// The paths of pose files are relative to `folder`.
    pub fn of(keys: &Keys, folder: &Path) -> Result<Self, BadKey> {
        let names = keys.names("workloads");
        let splits: Vec<SplitRule> = keys.parsed("splits")?;
        let leaves: Vec<Leaves> = keys.parsed("leaves")?;
        let queries = keys.parsed("queries")?;
        if queries.contains(&QueryKind::Motion) {
            return Err(BadKey::new(
                "queries",
                "workloads are poses, so motion cannot be timed here",
            ));
        }
        Ok(Self {
            queries,
            hierarchies: ModelOptions::crossed(&splits, &leaves),
            workloads: names
                .iter()
                .map(|name| PoseSource::load(name, folder))
                .collect::<Result<_, _>>()?,
            poses: keys.get("poses"),
            repeats: keys.get("repeats"),
            within: keys.get("within"),
            options: QueryOptions { surface: keys.get("surface"), ..Default::default() },
            is_coherent: keys.get("coherence"),
            control: keys.optional("control"),
        })
    }

    pub fn pose_files(&self) -> impl Iterator<Item = (&str, &[Case])> {
        self.workloads.iter().filter_map(|workload| match workload {
            PoseSource::Generated(_) => None,
            PoseSource::File(name, cases) => Some((name.as_str(), &cases[..])),
        })
    }

    pub fn contenders(&self, inputs: &Inputs) -> Vec<ContenderName> {
        let mut names = Vec::new();
        for variant in inputs.methods.iter().map(|method| &method.columns.name) {
            for options in &self.hierarchies {
                let (split, leaves) = (options.split.to_string(), options.leaves.to_string());
                let name = contender_name(variant, Some(&split), Some(&leaves));
                names.push(ContenderName { name, variant: variant.clone() });
            }
        }
        names
    }

    pub fn jobs<'a>(&'a self, inputs: &'a Inputs, round: &Round) -> Vec<Job<'a>> {
        let of_model =
            |model| round.job_per_trial(move |trial, seed| self.run(inputs, model, trial, seed));
        inputs.models.iter().flat_map(of_model).collect()
    }

    fn run(
        &self,
        inputs: &Inputs,
        model: &NamedMesh,
        trial: usize,
        seed: u64,
    ) -> Result<Vec<Row>, FileError> {
        // Each build has one thread, so that its time does not depend on the number of cores. Outside
        // commands take turns, since they may share files.
        let methods = &inputs.methods;
        let at_once = if methods.iter().all(Method::is_strategy) { methods.len() } else { 1 };
        let build = |at: usize| self.build(&methods[at], model, inputs.partner.as_ref(), seed);
        let built =
            Pools { threads_each: 1, ..Pools::for_tasks(at_once) }.map(methods.len(), build);
        let built = built.into_iter().collect::<Result<Vec<_>, _>>()?;
        let contenders: Vec<_> = built.into_iter().flatten().collect();
        let control = ContenderName::control(&self.contenders(inputs), self.control.as_deref());
        let Self { options, is_coherent, .. } = *self;
        let within = self.within * model.mesh.diagonal();
        let (mut rows, mut random) = (Vec::new(), Random::new(seed));
        for source in &self.workloads {
            // Poses are the largest source of variation, so each trial draws its own, which all
            // contenders share.
            let (workload, cases) = source.cases(contenders[0].pair(), self.poses, seed);
            for &kind in &self.queries {
                let query = |[a, b]: [_; 2]| TimedQuery {
                    a,
                    b,
                    kind,
                    within,
                    errors: [0.0; 2],
                    options,
                    is_coherent,
                };
                let queries: Vec<_> = contenders.iter().map(Contender::pair).map(query).collect();
                let profiles: Vec<_> = queries.iter().map(|query| query.profile(&cases)).collect();
                let check = |at: usize| {
                    let [answers, controls] = [at, control].map(|at| &profiles[at].1);
                    let differing = || queries[at].differing(answers, controls);
                    queries[at].wrong(&cases, answers).or_else(|| (at != control).then(differing))
                };
                let wrong: Vec<_> = (0..queries.len()).map(check).collect();
                for repeat in 0..self.repeats {
                    let times = in_random_order(queries.len(), &mut random, |at| {
                        queries[at].cpu_microseconds(&cases)
                    });
                    let passes = contenders.iter().zip(&profiles).zip(&wrong).zip(times);
                    for (((contender, (profile, _)), &wrong), mean_us) in passes {
                        rows.push(contender.build.clone().and(row! {
                            workload: workload,
                            query: kind.name(),
                            poses: cases.len(),
                            repeat: repeat,
                            mean_us: mean_us,
                            node_pairs: profile.node_pairs,
                            face_pairs: profile.face_pairs,
                            wrong: wrong,
                            trial: trial,
                            leaves: contender.leaves.to_string(),
                            hull_steps: profile.hull_steps,
                        }));
                    }
                }
            }
        }
        Ok(rows)
    }

    /// Builds a contender for each kind of hierarchy. Each build is timed from the loaded mesh.
    fn build(
        &self,
        method: &Method,
        named @ NamedMesh { mesh, .. }: &NamedMesh,
        partner: Option<&NamedMesh>,
        seed: u64,
    ) -> Result<Vec<Contender>, FileError> {
        let (figures, pieces, decomposing) = timed_pieces(method, named, seed)?;
        let of_partner = partner.map(|partner| timed_pieces(method, partner, seed)).transpose()?;
        let partner = partner.zip(of_partner).map(|(it, (_, pieces, _))| (&it.mesh, pieces));
        let contender = |options: &ModelOptions| {
            let model = |mesh, pieces| {
                Model::with_pieces(mesh, pieces, options).expect("the pieces are this mesh's")
            };
            let (a, building) = thread_timed(|| model(mesh, &pieces));
            let build = Row::of(&named.columns()).and(Row::of(&method.columns)).and(row! {
                split: options.split.to_string(),
                seed: seed,
                pieces: figures.pieces,
                size_mean: figures.size_mean,
                size_sd: figures.size_sd,
                area_sd: figures.area_sd,
                extent: figures.extent,
                build_ms: 1e3 * (decomposing + building),
                bytes_a_triangle: a.memory_bytes() / mesh.face_count(),
            });
            Contender {
                build,
                leaves: options.leaves,
                a,
                b: partner.as_ref().map(|(mesh, pieces)| model(mesh, pieces)),
            }
        };
        Ok(self.hierarchies.iter().map(contender).collect())
    }
}

/// Runs one trial, and also returns the seconds from the mesh to the pieces: 0 for a piece file.
fn timed_pieces(
    method: &Method,
    model: &NamedMesh,
    seed: u64,
) -> Result<(Trial, Decomposition, f64), FileError> {
    let mut preparing = 0.0;
    let surface = || {
        let surface;
        (surface, preparing) = thread_timed(|| method.surface(model));
        surface
    };
    let (figures, pieces) = method.run(model, surface, seed)?;
    let seconds = if figures.seconds.is_nan() { 0.0 } else { preparing + figures.seconds };
    Ok((figures, pieces, seconds))
}

impl PoseSource {
    fn load(name: &str, folder: &Path) -> Result<Self, BadKey> {
        if Path::new(name).extension().is_none() {
            return name
                .parse()
                .map(Self::Generated)
                .map_err(|error| BadKey::new("workloads", format!("{error}, or a pose file")));
        }
        let cases =
            PoseFile::open(&folder.join(name)).and_then(|file| file.with_answers().collect());
        Ok(Self::File(stem(name), cases.map_err(|error| BadKey::of_file("workloads", &error))?))
    }

    /// The workload's name and poses. Generated poses have no expected distance.
    fn cases(&self, [a, b]: [&Model; 2], count: usize, seed: u64) -> (&str, Vec<Case>) {
        match self {
            Self::File(name, cases) => (name, cases.clone()),
            Self::Generated(workload) => {
                let poses = workload.poses(a, b, count, seed).into_iter();
                (workload.name(), poses.map(Case::at).collect())
            }
        }
    }
}
