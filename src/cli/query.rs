//! `query`: a row of answers for each pose, streamed in order.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::check::Check;
use super::console::{Console, Destination};
use super::depth::{self, DepthArgs};
use super::motion::MotionArgs;
use super::pair::{ModelSource, PairArgs};
use super::points::{HausdorffArgs, RowArgs};
use super::typed::{from_zero_up, parse_pose};
use super::{Done, Failure, refused};
use crate::front::{Case, PoseFile};
use crate::query::{Contact, Feature, Proximity};
use crate::{FileError, Model, Point, Pose, Query, batch};

#[derive(clap::Subcommand)]
pub(super) enum QueryCommand {
    /// The distance, with both closest points and their faces
    #[command(after_help = "Examples:
  hullwright query distance cup spoon --pose=0,0,1.5
  hullwright query distance arm.stl sphere:0.1 --poses path.csv --rel-error 0.05")]
    Distance {
        #[command(flatten)]
        errors: ErrorArgs,
        #[command(flatten)]
        setup: QueryArgs,
    },
    /// Whether the models share a point
    #[command(after_help = "Example:\n  hullwright query intersect gear gear --poses poses.csv")]
    Intersect(QueryArgs),
    /// Whether the models are within a distance
    #[command(
        after_help = "Example:\n  hullwright query tolerance gear gear --poses poses.csv --within 0.05"
    )]
    Tolerance {
        /// The distance
        #[arg(long, value_name = "D", value_parser = from_zero_up, allow_negative_numbers = true)]
        within: f64,
        #[command(flatten)]
        setup: QueryArgs,
    },
    /// The closest features of each pair of patches within a distance
    #[command(
        after_help = "Example:\n  hullwright query contacts gear box:3,3,1 --pose=0,0,-0.51 --within 0.02"
    )]
    Contacts {
        /// The distance
        #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = from_zero_up, allow_negative_numbers = true)]
        within: f64,
        #[command(flatten)]
        setup: QueryArgs,
    },
    /// Whether the models are apart, touching or overlapping, and the shortest move that frees B
    #[command(after_help = "Examples:
  hullwright query depth cup spoon --pose=0,0,0.5
  hullwright query depth housing.stl shaft.stl --touch 0.01 --rel-error 0.05")]
    Depth {
        #[command(flatten)]
        settling: DepthArgs,
        #[command(flatten)]
        setup: QueryArgs,
    },
    /// When the models first meet, as B moves from one pose to another
    #[command(after_help = "Examples:
  hullwright query motion cup spoon --pose=0,0,3 --end-pose=0,0,-3
  hullwright query motion arm.stl sphere:0.1 --poses path.csv --within 0.01
  hullwright query motion plate.step bolt.step --end-pose=0,0,0.05 --touch 5e-5 --check")]
    Motion(MotionArgs),
    /// The signed distance of each point from a model, which is negative inside, and a summary of them
    #[command(
        after_help = "Example:\n  hullwright query points part.stl scan.ply -o deviation.csv"
    )]
    Points(RowArgs),
    /// Where each ray first meets a model
    #[command(after_help = "Example:\n  hullwright query rays room.obj rays.npy -o hits.csv")]
    Rays(RowArgs),
    /// How far any point of one mesh is from the other, between proven bounds
    #[command(after_help = "Example:\n  hullwright query hausdorff torus torus@4")]
    Hausdorff(HausdorffArgs),
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct ErrorArgs {
    /// Stop once the distance's bounds differ by at most this
    #[arg(long, value_name = "E", default_value_t = 0.0, value_parser = from_zero_up, allow_negative_numbers = true)]
    pub abs_error: f64,
    /// Stop once the bounds differ by at most this share of the lower one
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = from_zero_up, allow_negative_numbers = true)]
    pub rel_error: f64,
}

#[derive(clap::Args)]
pub(super) struct QueryArgs {
    /// B's pose: tx,ty,tz, or tx,ty,tz,qx,qy,qz,qw, or the 16 entries of a matrix, row by row [default: 0,0,0]
    #[arg(long, value_parser = parse_pose, allow_hyphen_values = true, conflicts_with = "poses")]
    pub pose: Option<Pose>,
    /// A table of B's poses, with the columns tx,ty,tz,qx,qy,qz,qw or m00 to m33
    #[arg(long, value_name = "FILE.csv")]
    pub poses: Option<PathBuf>,
    /// Where to write the answers [default: stdout]
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pair: PairArgs,
}

type Cells = Vec<Value>;
/// Poses or motions, which are read as they are needed.
pub(super) type Cases = Box<dyn Iterator<Item = Result<Case, FileError>> + Send>;
/// A query of A and B in one case, which gives rows of cells.
type Question<'a> =
    dyn Fn(&mut Query, &Model, &Model, &Case) -> Result<Vec<Cells>, Failure> + Sync + 'a;

const DISTANCE_COLUMNS: &str =
    "distance,lower_bound,upper_bound,relation,ax,ay,az,bx,by,bz,face_a,face_b";
const CONTACT_COLUMNS: &str = "distance,ax,ay,az,bx,by,bz,nx,ny,nz,normal_is_from_face,\
    feature_a,id_a,end_a,face_a,piece_a,feature_b,id_b,end_b,face_b,piece_b,depth";

impl QueryCommand {
    pub fn run(self, console: &Console) -> Done {
        match self {
            Self::Distance { errors, setup } => {
                setup.answer(console, DISTANCE_COLUMNS, &|query, a, b, case| {
                    let b = b.try_at(case.pose)?;
                    Ok(vec![distance_cells(&query.approximate_distance(
                        a,
                        b,
                        errors.abs_error,
                        errors.rel_error,
                    ))])
                })
            }
            Self::Depth { settling, setup } => {
                setup.answer(console, depth::COLUMNS, &|query, a, b, case| {
                    Ok(vec![depth::cells(&query.depth_with(
                        a,
                        b.try_at(case.pose)?,
                        &settling.options(),
                    ))])
                })
            }
            Self::Points(points) => points.points(console),
            Self::Rays(rays) => rays.rays(console),
            Self::Hausdorff(meshes) => meshes.run(console),
            Self::Motion(motion) => motion.run(console),
            Self::Intersect(setup) => setup.answer(console, "intersects", &|query, a, b, case| {
                Ok(vec![vec![query.intersects(a, b.try_at(case.pose)?).into()]])
            }),
            Self::Tolerance { within, setup } => {
                setup.answer(console, "within", &|query, a, b, case| {
                    Ok(vec![vec![query.within(a, b.try_at(case.pose)?, within).into()]])
                })
            }
            Self::Contacts { within, setup } => {
                setup.answer(console, CONTACT_COLUMNS, &|query, a, b, case| {
                    let contacts = query.contacts(a, b.try_at(case.pose)?, within);
                    Ok(contacts.iter().map(|contact| contact_cells(contact, a, b)).collect())
                })
            }
        }
    }
}

impl QueryArgs {
    /// Answers each pose of `--poses`, or else the one of `--pose`.
    fn answer(&self, console: &Console, columns: &str, ask: &Question) -> Done {
        let open = || -> Result<Cases, FileError> {
            Ok(match &self.poses {
                Some(path) => Box::new(PoseFile::open(path)?),
                None => Box::new(std::iter::once(Ok(Case::at(self.pose.unwrap_or_default())))),
            })
        };
        self.answer_each(console, (columns, Check::default()), (self.poses.as_deref(), &open), ask)
    }

    /// Answers the cases that `open` gives, which it may read from `file`.
    pub fn answer_each(
        &self,
        console: &Console,
        (columns, check): (&str, Check),
        (file, open): (Option<&Path>, &dyn Fn() -> Result<Cases, FileError>),
        ask: &Question,
    ) -> Done {
        let variant = self.pair.decomposing.only_variant(console)?;
        let [hierarchy] = self.pair.hierarchies()[..] else {
            let cause = "query takes one split rule and one kind of leaf; `time` compares several";
            return Err(refused(cause));
        };
        let shapes = self.pair.load(console)?;
        let is_decomposed = |shape: &ModelSource| matches!(shape, ModelSource::Mesh(_, None));
        if self.pair.decomposing.names_algorithms() && !shapes.iter().any(is_decomposed) {
            console.warn("-a has no effect here: each model is a primitive or has saved pieces");
        }
        let mut cases = open()?.peekable();
        // A file that is wrong from its first row prints no header.
        cases.next_if(Result::is_err).transpose().map_err(Failure::File)?;
        let destination = Destination::open(self.output.as_deref(), &self.pair.inputs(file))?;
        let (variant, seed) = (self.pair.decomposing.chosen(&variant), self.pair.decomposing.seed);
        let build = |side: usize| shapes[side].build(variant, &hierarchy, seed);
        let (a, b) = (build(0)?, build(1)?);

        let header = format!("pose,{columns}");
        let format = console.row_format(&header);
        let mut answers =
            batch(cases.enumerate(), &self.pair.options(), |query, (number, case)| {
                let numbered = |cells: Cells| [Value::from(*number)].into_iter().chain(cells);
                Ok(format.encode(ask(query, &a, &b, &case.clone()?)?.into_iter().map(numbered)))
            });
        let written = destination.write(&mut |out| format.write(out, &mut answers));
        check.finish_rows(written, answers)
    }
}

fn distance_cells(found: &Proximity) -> Cells {
    let mut cells = Vec::from([found.distance, found.lower_bound, found.distance].map(Value::from));
    cells.push(found.relation.as_str().into());
    cells.extend(coordinates([found.point_a, found.point_b]));
    cells.extend([found.face_a.0, found.face_b.0].map(Value::from));
    cells
}

pub(super) fn coordinates<const N: usize>(points: [Point; N]) -> impl Iterator<Item = Value> {
    points.into_iter().flat_map(|p| [p.x, p.y, p.z]).map(Value::from)
}

fn contact_cells(contact: &Contact, a: &Model, b: &Model) -> Cells {
    let side = |feature, face, model: &Model| {
        let (kind, id, end) = match feature {
            Feature::Vertex(vertex) => ("vertex", vertex, None),
            Feature::Edge(from, to) => ("edge", from, Some(to)),
            Feature::Face(face) => ("face", face.0, None),
        };
        [kind.into(), id.into(), end.into(), json!(face), model.pieces().piece_of(face).into()]
    };
    let mut cells = vec![contact.distance.into()];
    cells.extend(coordinates([contact.point_a, contact.point_b, contact.normal.into()]));
    cells.push(contact.normal_is_from_face.into());
    cells.extend(side(contact.feature_a, contact.face_a, a));
    cells.extend(side(contact.feature_b, contact.face_b, b));
    cells.push(contact.depth.into());
    cells
}
