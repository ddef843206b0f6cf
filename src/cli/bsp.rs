//! `bsp`: the partition of a solid, and what it answers.

use std::path::{Path, PathBuf};

use super::console::{Console, Destination};
use super::meshes::{MeshArgs, MeshDestination, note_thin_walls};
use super::typed::{from_zero_up, parse_direction, parse_point, parse_pose};
use super::visibility::{PvsArgs, VisibleArgs, write_portals};
use super::{Done, Failure, refused, refused_at, solid_failure};
use crate::front::{Row, primitive, row};
use crate::mesh::FaceId;
use crate::model::DEFAULT_SEGMENTS;
use crate::solid::{BspOptions, Splitter};
use crate::{
    Bsp, DEFAULT_SEED, Location, Mesh, Operand, Operation, Point, Pose, SolidError, Vector,
};

pub(super) const FRAGMENT_COLUMNS: &str = "fragment,face,x,y,z";

#[derive(clap::Subcommand)]
pub(super) enum BspCommand {
    /// The tree's size and the solid's volume
    #[command(after_help = "Example:\n  hullwright bsp stats gear --splitter balanced:1:8")]
    Stats(BspArgs),
    /// The leaves that hold a point, and whether it is inside, on the surface or outside
    #[command(after_help = "Example:\n  hullwright bsp locate torus --at=1,0,0")]
    Locate {
        /// The point
        #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
        at: Point,
        #[command(flatten)]
        solid: BspArgs,
    },
    /// Where a ray first enters or leaves the solid; no row if it never does
    #[command(after_help = "Example:\n  hullwright bsp ray torus --from=0,0,0 --direction=1,0,0")]
    Ray(LineArgs),
    /// The leaves that a whole line runs through, in order
    #[command(
        after_help = "Example:\n  hullwright bsp stab torus --from=0,0,0.1 --direction=1,0,0"
    )]
    Stab(LineArgs),
    /// Whether one point can be seen from another
    #[command(after_help = "Example:\n  hullwright bsp sight torus --from=0,0,-1 --to=0,0,1")]
    Sight(SegmentArgs),
    /// How far an axis-aligned box can move in a straight line
    #[command(
        after_help = "Example:\n  hullwright bsp sweep torus --size=1,1,1 --from=0,0,3 --to=0,0,-3"
    )]
    Sweep {
        /// The lengths of the box's sides
        #[arg(long, value_name = "X,Y,Z", value_parser = parse_size, allow_hyphen_values = true)]
        size: Vector,
        #[command(flatten)]
        way: SegmentArgs,
    },
    /// The corners of the faces' fragments, from back to front
    #[command(after_help = "Example:\n  hullwright bsp order gear --eye=3,3,3")]
    Order {
        /// The viewpoint
        #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
        eye: Point,
        #[command(flatten)]
        solid: BspArgs,
    },
    /// The portals between empty leaves, as a table or as OBJ
    #[command(after_help = "Example:\n  hullwright bsp portals rooms@2 -o portals.obj")]
    Portals(BspArgs),
    /// Which leaves each leaf may see: the potentially visible sets
    #[command(after_help = "Example:\n  hullwright bsp pvs rooms@2 -o level.pvs")]
    Pvs(PvsArgs),
    /// The faces that may be seen from a point, from back to front
    #[command(
        after_help = "Example:\n  hullwright bsp visible rooms@2 --eye=8,8,1.5 --pvs level.pvs"
    )]
    Visible(VisibleArgs),
    /// What is in either of two solids, as OBJ, STL or GLB
    #[command(after_help = "Example:\n  hullwright bsp union gear torus -o both.obj")]
    Union(BooleanArgs),
    /// What is in both solids, as OBJ, STL or GLB
    #[command(after_help = "Example:\n  hullwright bsp intersection gear torus -o common.obj")]
    Intersection(BooleanArgs),
    /// What is in the first solid and not in the second, as OBJ, STL or GLB
    #[command(
        after_help = "Example:\n  hullwright bsp difference gear torus --pose=0,0,0.4,0,0,0,1 -o grooved.obj"
    )]
    Difference(BooleanArgs),
    /// The volume that two solids share
    #[command(after_help = "Example:\n  hullwright bsp overlap gear gear --pose=1,0,0,0,0,0,1")]
    Overlap(OperandArgs),
}

#[derive(clap::Args)]
pub(super) struct BspArgs {
    /// A mesh file, a built-in model, SHAPE@DETAIL, box:X,Y,Z, sphere:R, capsule:R,LENGTH or cylinder:R,LENGTH
    pub mesh: PathBuf,
    /// Where to write the result [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// How planes are picked: balanced[:BALANCE:SPLITS], random, axis[:RATIO] or reflex
    #[arg(long, value_name = "RULE", default_value_t)]
    splitter: Splitter,
    /// The same seed gives the same tree
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Give up when the partition has this many cells, solid and empty together
    #[arg(long, value_name = "N", default_value_t = BspOptions::default().max_cells)]
    max_cells: usize,
    /// The sides around a round primitive, rounded up to a multiple of 4
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEGMENTS, value_parser = clap::value_parser!(u16).range(4..=1024))]
    segments: u16,
    #[command(flatten)]
    reading: MeshArgs,
}

#[derive(clap::Args)]
pub(super) struct LineArgs {
    /// The origin
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    from: Point,
    /// The direction
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_direction, allow_hyphen_values = true)]
    direction: Vector,
    #[command(flatten)]
    solid: BspArgs,
}

#[derive(clap::Args)]
pub(super) struct SegmentArgs {
    /// The start
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    from: Point,
    /// The end
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    to: Point,
    #[command(flatten)]
    solid: BspArgs,
}

#[derive(clap::Args)]
pub(super) struct OperandArgs {
    /// The second solid's pose: tx,ty,tz, or tx,ty,tz,qx,qy,qz,qw, or the 16 entries of a matrix, row by row
    #[arg(long, value_parser = parse_pose, allow_hyphen_values = true)]
    pose: Option<Pose>,
    #[command(flatten)]
    first: BspArgs,
    /// The second solid
    #[arg(value_name = "B", help_heading = None::<&str>)]
    second: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct BooleanArgs {
    /// Take faces this near as flush [default: what the meshes' rounding explains]
    #[arg(long, value_name = "DISTANCE", value_parser = from_zero_up, allow_negative_numbers = true)]
    flush: Option<f64>,
    #[command(flatten)]
    operands: OperandArgs,
}

fn parse_size(typed: &str) -> Result<Vector, String> {
    Some(parse_point(typed)?.coords)
        .filter(|size| size.min() >= 0.0)
        .ok_or("a side cannot be negative".into())
}

impl BspCommand {
    pub fn run(self, console: &Console) -> Done {
        match self {
            Self::Stats(solid) => solid.answer("leaves,solid_leaves,depth,volume", console, |tree| {
                let solid = (0..tree.leaf_count()).filter(|&leaf| tree.is_solid(leaf)).count();
                vec![row! { leaves: tree.leaf_count(), solid_leaves: solid, depth: tree.depth(), volume: tree.volume() }]
            }),
            Self::Locate { at, solid } => solid.answer("location,leaf,solid", console, |tree| {
                let location = match tree.classify(&at) {
                    Location::Inside => "inside",
                    Location::OnSurface => "surface",
                    Location::Outside => "outside",
                };
                tree.leaves_at(&at).into_iter().map(|leaf| leaf_row(tree, leaf).with("location", location)).collect()
            }),
            Self::Ray(LineArgs { from, direction, solid }) => solid.answer("distance,x,y,z,entering", console, |tree| {
                let found = tree.first_transition(&from, &direction).into_iter();
                found.map(|at| row! { distance: at.steps, entering: at.is_entering }.with_point("", &at.point)).collect()
            }),
            Self::Stab(LineArgs { from, direction, solid }) => solid.answer("leaf,solid,from,to", console, |tree| {
                let spans = tree.stab(&from, &direction).into_iter();
                spans.map(|span| leaf_row(tree, span.leaf).and(row! { from: span.from, to: span.to })).collect()
            }),
            Self::Sight(SegmentArgs { from, to, solid }) => {
                solid.answer("visible", console, |tree| vec![row! { visible: tree.has_line_of_sight(&from, &to) }])
            }
            Self::Sweep { size, way: SegmentArgs { from, to, solid } } => solid.answer("stopped,share,x,y,z,nx,ny,nz", console, |tree| {
                let impact = tree.sweep_box(&size, &from, &to);
                let (share, normal) = impact.map_or((1.0, Vector::zeros()), |impact| (impact.share, impact.normal));
                let row = row! { stopped: impact.is_some(), share: share };
                vec![row.with_point("", &from.lerp(&to, share)).with_point("n", &normal.into())]
            }),
            Self::Order { eye, solid } => solid.answer(FRAGMENT_COLUMNS, console, |tree| fragment_rows(&tree.back_to_front(&eye))),
            Self::Portals(level) => write_portals(&level, console),
            Self::Pvs(sets) => sets.run(console),
            Self::Visible(sight) => sight.run(console),
            Self::Union(two) => two.combine(Operation::Union, console),
            Self::Intersection(two) => two.combine(Operation::Intersection, console),
            Self::Difference(two) => two.combine(Operation::Difference, console),
            Self::Overlap(two) => {
                let destination = Destination::open(two.first.output.as_deref(), &two.inputs())?;
                let [(a, volume_a), (b, volume_b)] = two.solids(console)?.map(|(solid, mesh)| (solid, mesh.volume()));
                let row = row! { overlap_volume: a.overlap_volume(&b), volume_a: volume_a, volume_b: volume_b };
                destination.write_rows("overlap_volume,volume_a,volume_b", [row], console)
            }
        }
    }
}

/// Gives a row for each corner of each fragment.
pub(super) fn fragment_rows(fragments: &[(FaceId, impl AsRef<[Point]>)]) -> Vec<Row> {
    let mut rows = Vec::new();
    for (number, (face, corners)) in fragments.iter().enumerate() {
        let row = |corner| row! { fragment: number, face: face.0 }.with_point("", corner);
        rows.extend(corners.as_ref().iter().map(row));
    }
    rows
}

fn leaf_row(tree: &Bsp, leaf: usize) -> Row {
    row! { leaf: leaf, solid: tree.is_solid(leaf) }
}

impl BspArgs {
    pub fn tree(&self, console: &Console) -> Result<Bsp, Failure> {
        self.build(Bsp::with_options, &self.mesh, None, console)
    }

    /// Reads a solid, and has `partition` make a tree or an operand of it.
    pub fn build<T>(
        &self,
        partition: fn(&Mesh, &BspOptions) -> Result<T, SolidError>,
        path: &Path,
        pose: Option<&Pose>,
        console: &Console,
    ) -> Result<T, Failure> {
        let mut mesh = match primitive(path) {
            Some(model) => model?.faceted(self.segments.into()),
            None => Ok(self.reading.load(path, console)?),
        };
        if let Some(pose) = pose {
            mesh = mesh.and_then(|mesh| mesh.moved(pose));
        }
        let mesh = mesh.map_err(|error| refused_at(path, error))?;
        let options = BspOptions::default().with_splitter(self.splitter).with_seed(self.seed);
        let tree = partition(&mesh, &options.with_max_cells(self.max_cells))
            .map_err(solid_failure(path))?;
        note_thin_walls(&mesh, path, console);
        Ok(tree)
    }

    pub fn answer(&self, columns: &str, console: &Console, ask: impl Fn(&Bsp) -> Vec<Row>) -> Done {
        let destination = Destination::open(self.output.as_deref(), &[&self.mesh])?;
        destination.write_rows(columns, ask(&self.tree(console)?), console)
    }
}

impl OperandArgs {
    fn inputs(&self) -> [&Path; 2] {
        [&self.first.mesh, &self.second]
    }

    fn solids(&self, console: &Console) -> Result<[(Operand, Mesh); 2], Failure> {
        let prepare = |mesh: &Mesh, options: &BspOptions| {
            Ok((Operand::with_options(mesh, options)?, mesh.clone()))
        };
        let first = self.first.build(prepare, &self.first.mesh, None, console)?;
        Ok([first, self.first.build(prepare, &self.second, self.pose.as_ref(), console)?])
    }
}

impl BooleanArgs {
    fn combine(&self, operation: Operation, console: &Console) -> Done {
        let (operands, first) = (&self.operands, &self.operands.first);
        let destination = MeshDestination::open(first.output.as_deref(), &operands.inputs())?;
        let [(a, _), (b, _)] = operands.solids(console)?;
        let flush = self.flush.unwrap_or_else(|| a.flush_distance(&b));
        let result = a.combine_within(operation, &b, flush).map_err(solid_failure(&first.mesh))?;
        destination.write(
            &result.ok_or(refused("the result has no volume, so there is no mesh to write"))?,
        )
    }
}
