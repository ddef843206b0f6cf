//! `approximate`: a few hulls for a simulator, for one mesh or many.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use serde_json::json;

use super::console::Console;
use super::export::{BodyArgs, Target, is_folder};
use super::local_limits::LocalArgs;
use super::meshes::{MeshArgs, note_thin_walls};
use super::{Done, Failure, refused, refused_at};
use crate::cover::{Approximation, LocalLimits, Simulator, approximate_with};
use crate::front::{
    Checksums, ExportFormat, HullFolder, Row, Sheet, bound_rounded_up, bound_with_share, meshes_in,
    row, stem,
};
use crate::{ApproximateError, ApproximateOptions, DEFAULT_SEED, ErrorLimit, Mesh, RigidBody};

/// Cover a solid with a few convex hulls, whose error is proven
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright approximate cup --error 2% -o cup.xml
  hullwright approximate link.obj --max-hulls 16 -o link.glb --json
  hullwright approximate block.stl --keep-out peg.stl=0,0,0.05 -o block.urdf
  hullwright approximate meshes/ --engine physx --format urdf -o bodies/")]
pub(super) struct Approximate {
    /// Mesh files, folders of them, built-in models (spoon, cup, torus, gear, bracket), or SHAPE@DETAIL
    #[arg(required = true, value_name = "MESH")]
    meshes: Vec<PathBuf>,
    /// An .obj, .glb, .svg, MJCF (.xml) or .urdf file, or DIR/ for an OBJ file of each hull. With
    /// several meshes, a folder for a file of each [default: only the figures are printed]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write for each mesh in a folder; `hulls` is a folder with a file for each hull [default: obj, with several meshes]
    #[arg(long, value_parser = ["obj", "glb", "svg", "xml", "urdf", "hulls"], requires = "output")]
    format: Option<String>,
    #[command(flatten)]
    hulls: HullArgs,
    /// The same seed gives the same hulls
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED, help_heading = "Hulls")]
    seed: u64,
    /// Scale the work that may go into saving hulls
    #[arg(long, value_name = "FACTOR", default_value_t = ApproximateOptions::default().effort, allow_negative_numbers = true, help_heading = "Hulls")]
    effort: f64,
    /// Treat each mesh as a thin wall, with no inside
    #[arg(long, help_heading = "Hulls")]
    surface: bool,
    #[command(flatten)]
    local: LocalArgs,
    #[command(flatten)]
    body: BodyArgs,
    #[command(flatten)]
    reading: MeshArgs,
}

/// The limits that hulls keep to.
#[derive(clap::Args)]
#[command(next_help_heading = "Hulls")]
pub(super) struct HullArgs {
    /// How far a hull may be from the solid: a length, or a share of the diagonal such as 2% [default: 1%]
    #[arg(long, value_name = "E", allow_hyphen_values = true)]
    error: Option<ErrorLimit>,
    /// The most hulls. Alone, it asks for the least error with this count. With --error, the count wins
    #[arg(long, value_name = "N")]
    max_hulls: Option<usize>,
    /// The most vertices of each hull [default: the engine's limit, or 64]
    #[arg(long, value_name = "N")]
    max_vertices: Option<usize>,
    /// Keep to the limits of mujoco, physx, bullet, unity or jolt
    #[arg(long, value_name = "NAME")]
    engine: Option<Simulator>,
    /// Take the fewest hulls, even if they rise above flat faces or lift the body off a plane
    #[arg(long)]
    fewest: bool,
    /// Use a box, a cylinder, a capsule or a sphere for each hull where one is within the error
    #[arg(long)]
    primitives: bool,
}

impl HullArgs {
    pub fn is_given(&self) -> bool {
        let has_count = self.max_hulls.or(self.max_vertices).is_some();
        has_count || self.error.is_some() || self.engine.is_some() || self.fewest || self.primitives
    }

    pub fn options(&self, console: &Console) -> ApproximateOptions {
        let mut options =
            ApproximateOptions::default().with_error(self.error).with_engine(self.engine);
        (options.max_hulls, options.max_vertices) = (self.max_hulls, self.max_vertices);
        (options.keep_flat, options.primitives) = (!self.fewest, self.primitives);
        console.tell(options.notice());
        options
    }
}

type Limits<'a> = (&'a ApproximateOptions, &'a LocalLimits<'a>);

/// Covers `mesh` with hulls, and prints the notices about them.
pub(super) fn hulls_of(
    (name, mesh): (&Path, &Mesh),
    (options, local): Limits,
    console: &Console,
) -> Result<Approximation, Failure> {
    if !options.surface {
        note_thin_walls(mesh, name, console);
    }
    let found = approximate_with(mesh, options, local)
        .map_err(|error| refused_at(name, with_flags(error)))?;
    console.tell(found.notices(&name.to_string_lossy(), mesh, options));
    Ok(found)
}

/// The error's message, followed by the flags that it concerns.
fn with_flags(error: ApproximateError) -> String {
    use ApproximateError::*;
    let flags = match error {
        BadCount(_) => "--max-hulls",
        TooFewVertices(_) => "--max-vertices",
        BadEffort(_) => "--effort",
        BadError(_) => "--error",
        ErrorTooSmall { .. } | TooManyHulls | Unproven { .. } => "--error, --max-hulls",
        KeepOutCutsSolid { .. } | BadKeepOutPoses { .. } | KeepOutTooLarge => "--keep-out",
        BadRegion { .. } => "--region",
        LocalLimitsUnmet => "--max-hulls, --keep-out, --region",
        _ => return error.to_string(),
    };
    format!("{error} ({flags})")
}

/// The figures that are printed about one mesh's hulls.
#[derive(Serialize)]
struct Figures {
    mesh: String,
    triangles: usize,
    hulls: usize,
    most_vertices: usize,
    error: f64,
    error_share: f64,
    volume: f64,
    added_volume: f64,
    /// The added volume as a share of the solid's. It is None if the solid has no volume.
    added_share: Option<f64>,
    spans_holes: bool,
    keeps_flat: bool,
    /// The number of the hulls that simulators get as primitives.
    primitives: usize,
    seconds: f64,
}

impl Approximate {
    pub fn run(self, console: &Console) -> Done {
        let options = self.hulls.options(console).with_seed(self.seed).with_effort(self.effort);
        let options = options.with_surface(self.surface);
        options.check().map_err(|error| refused(with_flags(error)))?;
        let example = self.format.as_ref().map(|format| Path::new("any").with_extension(format));
        self.body.warn_if_idle(example.as_deref().or(self.output.as_deref()), console);
        let shapes = self.local.load(self.reading, console)?;
        let limits = (&options, &shapes.limits());
        match &self.meshes[..] {
            [only] if !only.is_dir() && self.format.is_none() => {
                let target = self.output.as_deref().map(|path| open_target(path, &[only]));
                let (figures, text) = self.cover(only, target.transpose()?, limits, console)?;
                console.show(json!(figures), text)
            }
            _ => self.cover_all(limits, console),
        }
    }

    fn cover_all(&self, limits: Limits, console: &Console) -> Done {
        let folder = self.output.as_deref();
        if let Some(file) = folder.filter(|path| !is_folder(path) && path.extension().is_some()) {
            return Err(refused_at(file, "with several meshes or --format, -o names a folder"));
        }
        let listed =
            |path: &PathBuf| if path.is_dir() { meshes_in(path) } else { Ok(vec![path.clone()]) };
        let meshes = self.meshes.iter().map(listed).collect::<Result<Vec<_>, _>>()?.concat();
        let inputs: Vec<&Path> = meshes.iter().map(PathBuf::as_path).collect();
        let (mut objects, mut rows, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        let (mut taken, progress) = (HashSet::new(), console.progress());
        for (done, &name) in inputs.iter().enumerate() {
            progress(done, inputs.len());
            // `link.stl` and `link.obj` must not share a file, even where case is ignored.
            let mut names = (1..)
                .map(|copy| if copy == 1 { stem(name) } else { format!("{}_{copy}", stem(name)) });
            let own = names.find(|own| taken.insert(own.to_lowercase())).unwrap_or_default();
            let file = match self.format.as_deref().unwrap_or("obj") {
                "hulls" => format!("{own}/"),
                ending => format!("{own}.{ending}"),
            };
            let output = folder.map(|folder| folder.join(&file));
            // The user did not name this file, so it may replace only what an earlier run wrote.
            // In a folder of hulls, each hull has a checksum of its own.
            let listed_in = folder.filter(|_| !file.ends_with('/'));
            let cover = || -> Result<Figures, Failure> {
                let target =
                    output.as_deref().map(|path| open_target(path, &inputs)).transpose()?;
                listed_in.map(|folder| Checksums::read(folder)?.check([&file])).transpose()?;
                let (figures, _) = self.cover(name, target, limits, console)?;
                listed_in.map(|folder| Checksums::read(folder)?.enter(&file)).transpose()?;
                Ok(figures)
            };
            objects.push(match cover() {
                Ok(figures) => {
                    rows.push(figures.cells());
                    Row::of(&figures).with("output", output.as_deref().map(Path::to_string_lossy))
                }
                Err(failure) => {
                    failures.push(format!("\n  {failure}"));
                    row! { mesh: name.to_string_lossy(), failure: failure.to_string() }
                }
            });
        }
        drop(progress);
        let header =
            ["Mesh", "Triangles", "Hulls", "Error", "Error, %", "Added volume, %", "Seconds"];
        let sheet = Sheet::new("Approximate hulls", &header, rows);
        let (shown, all) = (console.show_sheets(json!(objects), &[sheet]), inputs.len());
        match failures.len() {
            0 => shown,
            count => Err(refused(format!("{count} of {all} meshes failed:{}", failures.concat()))),
        }
    }

    /// Covers one mesh and writes its hulls. Returns the figures, and a sentence that sums them up.
    fn cover(
        &self,
        name: &Path,
        target: Option<Target>,
        limits: Limits,
        console: &Console,
    ) -> Result<(Figures, String), Failure> {
        let mesh = self.reading.load(name, console)?;
        let start = Instant::now();
        let found = hulls_of((name, &mesh), limits, console)?;
        let figures = Figures::of(name, &mesh, &found, start.elapsed().as_secs_f64());
        if let Some(target) = target {
            if target.is_obj() {
                found.check_for_obj(name)?;
            }
            let rigid = |name: &str| RigidBody::of_hulls(name, &found);
            target.write_solids((name, &mesh), &found.hulls, &rigid, (&self.body, console))?;
        }
        let (count, bound) = (figures.hulls, bound_with_share(found.error, mesh.diagonal()));
        let cover = if count == 1 { "hull covers" } else { "hulls cover" };
        let mut text = format!("{count} {cover} {}, within {bound}", stem(name));
        if limits.0.primitives {
            text += &format!("; primitives stand for {} of them", figures.primitives);
        }
        Ok((figures, text))
    }
}

fn open_target<'a>(path: &'a Path, inputs: &[&Path]) -> Result<Target<'a>, Failure> {
    let cause =
        "hulls are saved as .obj, .glb, .svg, .xml or .urdf, or in a folder whose name ends in /";
    match ExportFormat::of(path) {
        _ if is_folder(path) => Ok(Target::Folder(HullFolder::open(path)?)),
        Ok(ExportFormat::Csv) | Err(_) => Err(refused_at(path, cause)),
        Ok(_) => Target::open(Some(path), inputs),
    }
}

impl Figures {
    fn of(name: &Path, mesh: &Mesh, found: &Approximation, seconds: f64) -> Self {
        Self {
            mesh: name.to_string_lossy().into(),
            triangles: mesh.face_count(),
            hulls: found.hulls.len(),
            most_vertices: found.hulls.iter().map(|hull| hull.positions.len()).max().unwrap_or(0),
            error: found.error,
            error_share: found.error_share,
            volume: found.solid_volume,
            added_volume: found.added_volume,
            added_share: (found.solid_volume > 0.0)
                .then(|| found.added_volume / found.solid_volume),
            spans_holes: found.spans_holes,
            keeps_flat: found.keeps_flat,
            primitives: found.primitives.iter().flatten().count(),
            seconds,
        }
    }

    fn cells(&self) -> Vec<String> {
        let added = self.added_share.map_or(String::new(), |share| format!("{:.1}", 100.0 * share));
        let [error, share] = [self.error, 100.0 * self.error_share].map(bound_rounded_up);
        let [triangles, hulls] = [self.triangles, self.hulls].map(|count| count.to_string());
        let seconds = format!("{:.1}", self.seconds);
        vec![self.mesh.clone(), triangles, hulls, error, share, added, seconds]
    }
}
