//! `view`: one page that shows the pieces, the hierarchy and a motion.

use std::path::{Path, PathBuf};

use super::approximate::{HullArgs, hulls_of};
use super::console::{Console, Destination};
use super::decomposing::DecomposeArgs;
use super::meshes::{MESH_HELP, MeshArgs, note_thin_walls};
use super::play::PlayArgs;
use super::solids::SolidArgs;
use super::typed::{from_zero_up, parse_pose};
use super::visibility::LevelArgs;
use super::{Done, Failure, fit, refused_at, solid_failure};
use crate::front::{Player, PoseFile, Viewer, solid_name, stem};
use crate::io::load_points;
use crate::{
    DepthOptions, Mesh, MeshFormat, Model, ModelOptions, PartitionTree, Parts, PointModel, Pose,
    QueryOptions, SolidCells, Surface, decompose,
};

/// More poses than this would make a page too large to open.
const MOST_POSES: usize = 100_000;

/// Write a page that shows the pieces, a robot or a scene in 3D, and works offline
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright view cup -a swift-cresting,parallel -o cup.html
  hullwright view cup --error 2% -o hulls.html
  hullwright view cup spoon --poses path.csv -o stir.html
  hullwright view gearbox.step -o overlaps.html
  hullwright view rooms@2 --portals -o level.html
  hullwright view arm.urdf --joints path.csv -o arm.html")]
pub(super) struct ViewArgs {
    #[arg(help = format!("{MESH_HELP}; or a robot (URDF or MJCF) or a scene file, to play"))]
    mesh: PathBuf,
    /// A second model. Without a pose, it stands beside the first
    b: Option<PathBuf>,
    /// B's pose: tx,ty,tz, or tx,ty,tz,qx,qy,qz,qw, or the 16 entries of a matrix, row by row
    #[arg(long, value_parser = parse_pose, allow_hyphen_values = true, requires = "b", conflicts_with = "poses")]
    pose: Option<Pose>,
    /// A table of B's poses, to play back
    #[arg(long, value_name = "FILE.csv", requires = "b")]
    poses: Option<PathBuf>,
    /// Take the meshes as surfaces: a closed one has no inside
    #[arg(long)]
    surface: bool,
    /// The axis that points up when the page opens. By default it is the model's shortest, or z for a robot or a scene
    #[arg(long, value_name = "AXIS", value_parser = ["x", "y", "z", "-x", "-y", "-z"], allow_hyphen_values = true)]
    up: Option<String>,
    /// Also show the hulls that `approximate` makes, and where their error lies. A limit such as --error implies it
    #[arg(long)]
    approximate: bool,
    /// Show the natural parts that `segment` finds, beside any algorithms named with -a
    #[arg(long)]
    segment: bool,
    /// Also show the points of a .csv, .xyz, .ply or .npy file, coloured by their signed distance from the mesh
    #[arg(long, value_name = "FILE", conflicts_with_all = ["b", "pose", "poses"])]
    points: Option<PathBuf>,
    /// Show an assembly's parts with their overlaps marked, as `scene --fit` finds them. A STEP or 3MF file of several parts implies it
    #[arg(long, conflicts_with_all = ["b", "points", "segment", "approximate", "solid", "joints"])]
    fit: bool,
    /// With --fit, overlap up to this counts as touching [default: what the files' rounding and deflection could cause]
    #[arg(long, value_name = "D", value_parser = from_zero_up, allow_negative_numbers = true)]
    touch: Option<f64>,
    /// The page
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    #[command(flatten)]
    decomposing: DecomposeArgs,
    #[command(flatten)]
    solids: SolidArgs,
    #[command(flatten)]
    hulls: HullArgs,
    #[command(flatten)]
    reading: MeshArgs,
    #[command(flatten)]
    playing: PlayArgs,
    #[command(flatten)]
    level: LevelArgs,
}

impl ViewArgs {
    pub fn run(self, console: &Console) -> Done {
        let is_cad =
            matches!(fit::format_of(&self.mesh), Some(MeshFormat::Step | MeshFormat::ThreeMf));
        if (self.fit || is_cad && !self.asks_for_pieces() && !self.level.is_given())
            && self.show_fit(console)?
        {
            return Ok(());
        } else if self.touch.is_some() {
            return Err(refused_at(&self.mesh, "--touch applies only to an assembly, with --fit"));
        }
        let plays = self.playing.plays(&self.mesh)?;
        if self.level.is_given() {
            return self.walk(plays, console);
        } else if plays {
            return self.play(console);
        }
        let (variants, tolerance) =
            (self.decomposing.variants(console)?, self.decomposing.tolerance);
        let paths: Vec<&Path> = [&*self.mesh].into_iter().chain(self.b.as_deref()).collect();
        let load = |path: &&Path| {
            Ok(Surface::new(&self.reading.load_for(tolerance, path, console)?, tolerance)?)
        };
        let surfaces = paths.iter().map(load).collect::<Result<Vec<_>, Failure>>()?;
        let meshes: Vec<&Mesh> = surfaces.iter().map(Surface::mesh).collect();
        if self.solids.solid || ((self.b.is_some() || self.points.is_some()) && !self.surface) {
            meshes.iter().zip(&paths).for_each(|(mesh, path)| note_thin_walls(mesh, path, console));
        }
        let poses = self.poses(&meshes)?;
        let inputs = [&paths[..], self.poses.as_deref().as_slice()].concat();
        let destination = Destination::open(Some(&self.output), &inputs)?;

        let mut viewer = Viewer::new(paths.iter().map(stem).zip(&surfaces).collect());
        let (seed, is_replaced) = (self.decomposing.seed, self.solids.solid || self.segment);
        for variant in
            variants.iter().filter(|_| !is_replaced || self.decomposing.names_algorithms())
        {
            let build = |surface: &Surface| {
                let pieces = decompose(surface, &variant.decomposer, seed);
                Model::with_pieces(surface.mesh(), &pieces, &ModelOptions::default())
            };
            let models = surfaces.iter().map(build).collect::<Result<Vec<_>, _>>()?;
            viewer.add_hierarchies(&variant.to_string(), &models);
        }
        if self.segment {
            let trees: Vec<_> = meshes.iter().copied().map(PartitionTree::of_mesh).collect();
            let chosen = trees.iter().map(|tree| (tree, tree.usual_layer()));
            viewer.add_parts(&chosen.collect::<Vec<_>>());
        }
        for &splitter in self.solids.splitters() {
            let options = self.solids.options(splitter, &self.decomposing);
            let cut = |(mesh, path): (&&Mesh, &&Path)| {
                let found = SolidCells::new(mesh, &options).map_err(solid_failure(path));
                found.map(|found| Parts::of_cells(&found.cells))
            };
            let cells = meshes.iter().zip(&paths).map(cut).collect::<Result<Vec<_>, _>>()?;
            viewer.add_cells(&solid_name(splitter), "cell", &cells);
        }
        if self.approximate || self.hulls.is_given() {
            let options = self.hulls.options(console).with_seed(seed).with_surface(self.surface);
            let cover = |(&mesh, &path): (&&Mesh, &&Path)| {
                hulls_of((path, mesh), (&options, &Default::default()), console)
            };
            let hulls = meshes.iter().zip(&paths).map(cover).collect::<Result<Vec<_>, _>>()?;
            viewer.add_approximations(&hulls, self.surface);
        }
        if let Some(path) = &self.points {
            let (points, model) =
                (load_points(path)?, PointModel::new(meshes[0]).with_surface(self.surface));
            points.first().ok_or_else(|| refused_at(path, "it has no rows"))?;
            model.prepare_inside().map_err(|error| refused_at(&self.mesh, error))?;
            console.note(viewer.add_points(&model, &points));
        }
        let mut motion = Vec::new();
        if let [a, b] = meshes[..] {
            let options = QueryOptions::default().with_surface(self.surface);
            motion = Viewer::motion([&Model::new(a), &Model::new(b)], &poses, &options)?;
        }
        destination.write_bytes(viewer.page(&motion, self.up.as_deref()))
    }

    /// Whether a flag asks for what only the page of pieces shows.
    fn asks_for_pieces(&self) -> bool {
        let asks_for_solids = self.solids.solid || self.approximate || self.hulls.is_given();
        asks_for_solids
            || self.b.is_some()
            || self.points.is_some()
            || self.segment
            || self.decomposing.names_algorithms()
    }

    /// Writes the page of an assembly's overlaps, and says whether the file is an assembly.
    fn show_fit(&self, console: &Console) -> Result<bool, Failure> {
        let destination = Destination::open(Some(&self.output), &[&self.mesh])?;
        let options = QueryOptions::default().with_surface(self.surface);
        let Some(mut playback) =
            self.playing.assembly(&self.mesh, self.reading, &options, console)?
        else {
            return if self.fit { Err(fit::has_one_part(&self.mesh)) } else { Ok(false) };
        };
        playback.advance();
        let fits = playback.ranked_fits(
            Some(0.0),
            &DepthOptions::default().with_touch(self.touch),
            &console.progress(),
        );
        let name = |body| playback.name(body).unwrap_or_default().into();
        let player = Player::of_overlaps(stem(&self.mesh), playback.scene(), &name, &mut { fits });
        let page = player
            .page(self.up.as_deref().unwrap_or("z"))
            .map_err(|error| refused_at(&self.mesh, error))?;
        destination.write_bytes(page).map(|()| true)
    }

    fn walk(&self, plays: bool, console: &Console) -> Done {
        if plays || self.surface || self.asks_for_pieces() {
            let cause = "a level is one closed mesh, shown with no second model, hulls, -a, --solid, --segment or --surface";
            return Err(refused_at(&self.mesh, cause));
        }
        let destination = Destination::open(Some(&self.output), &[&self.mesh])?;
        let mesh = self.reading.load(&self.mesh, console)?;
        let (seed, up) = (self.decomposing.seed, self.up.as_deref());
        destination.write_bytes(self.level.page((&self.mesh, &mesh), seed, up, console)?)
    }

    fn play(&self, console: &Console) -> Done {
        if self.asks_for_pieces() || self.reading.moves_vertices() {
            let cause = "a robot or a scene is played as it is, with no second model, hulls, -a, --solid, --segment, --scale or --weld";
            return Err(refused_at(&self.mesh, cause));
        }
        let destination = Destination::open(Some(&self.output), &[&self.mesh])?;
        let options = QueryOptions::default().with_surface(self.surface);
        let up = self.up.as_deref().unwrap_or("z");
        let page = self.playing.page(&self.mesh, self.reading, &options, up, console)?;
        destination.write_bytes(page)
    }

    fn poses(&self, meshes: &[&Mesh]) -> Result<Vec<Pose>, Failure> {
        let Some(path) = &self.poses else {
            let (a, b) = (meshes[0].bounds(), meshes[meshes.len() - 1].bounds());
            let mut beside = a.centre() - b.centre();
            beside.x += 0.6 * (a.size().x + b.size().x);
            return Ok(vec![self.pose.unwrap_or(beside.into())]);
        };
        let cases = PoseFile::open(path)?.take(MOST_POSES + 1).collect::<Result<Vec<_>, _>>()?;
        if cases.len() > MOST_POSES {
            return Err(refused_at(path, format!("a page holds at most {MOST_POSES} poses")));
        }
        Ok(cases.iter().map(|case| case.pose).collect())
    }
}
