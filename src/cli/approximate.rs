//! `approximate`: a few hulls for a simulator, for one mesh or many.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::json;

use super::console::Console;
use super::export::BodyArgs;
use super::local_limits::LocalArgs;
use super::meshes::{MeshArgs, note_thin_walls};
use super::spheres::{SphereArgs, bound_of};
use super::{Done, Failure, refused, refused_at};
use crate::cover::{
    Approximation, LocalLimits, Simulator, SphereOptions, approximate_spheres, approximate_with,
};
use crate::front::{
    HullFile, Row, Sheet, SphereFile, bound_rounded_up, bound_with_share, row, stem,
};
use crate::io::{CoveredObject, DataSetOptions, HullFigures, ObjectError, approximate_all};
use crate::mesh::Appearance;
use crate::{ApproximateError, ApproximateOptions, DEFAULT_SEED, ErrorLimit, Mesh};

/// Cover a solid with a few convex hulls or spheres, whose error is proven
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright approximate cup --error 2% -o cup.xml
  hullwright approximate link.obj --max-hulls 16 -o link.glb --json
  hullwright approximate block.stl --keep-out peg.stl=0,0,0.05 -o block.urdf
  hullwright approximate meshes/ --engine physx --format usda -o bodies/
  hullwright approximate scans/ --objects masses.csv --free -o scene.xml")]
pub(super) struct Approximate {
    /// Mesh files, folders of them at any depth, built-in models (spoon, cup, torus, gear, bracket), or SHAPE@DETAIL
    #[arg(required = true, value_name = "MESH")]
    meshes: Vec<PathBuf>,
    /// An .obj, .glb, .svg, MJCF (.xml), .urdf, .sdf or .usda file, or DIR/ for an OBJ file of each hull. Spheres also go in .csv or .yml. With
    /// several meshes, a folder for a file of each, or an .xml file for one MuJoCo scene [default: only the figures are printed]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write for each mesh in a folder; `hulls` is a folder with a file for each hull [default: obj, with several meshes]
    #[arg(long, value_parser = ["obj", "glb", "svg", "xml", "urdf", "sdf", "usda", "hulls"], requires = "output")]
    format: Option<String>,
    /// Make an object of each node of a glTF, or of each object of an OBJ
    #[arg(long)]
    parts: bool,
    /// A table with each object's name, and any of its mass, density, scale and up axis
    #[arg(long, value_name = "FILE.csv")]
    objects: Option<PathBuf>,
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
    spheres: SphereArgs,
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
    /// Keep to the limits of mujoco, physx, bullet, unity, jolt, unreal or godot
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
        BadSphereCount { .. } => "--max-spheres",
        TooManySpheres => "--error, --max-spheres",
        ErrorTooSmall { .. } | TooManyHulls | Unproven { .. } => "--error, --max-hulls",
        KeepOutCutsSolid { .. } | BadKeepOutPoses { .. } | KeepOutTooLarge => "--keep-out",
        BadRegion { .. } => "--region",
        LocalLimitsUnmet => "--max-hulls, --keep-out, --region",
        _ => return error.to_string(),
    };
    format!("{error} ({flags})")
}

impl Approximate {
    pub fn run(self, console: &Console) -> Done {
        let options = self.hulls.options(console).with_seed(self.seed).with_effort(self.effort);
        let options = options.with_surface(self.surface);
        options.check().map_err(|error| refused(with_flags(error)))?;
        let example = self.format.as_ref().map(|format| Path::new("any").with_extension(format));
        self.body.warn_if_idle(
            example.as_deref().or(self.output.as_deref()),
            options.engine,
            console,
        );
        let shapes = self.local.load(self.reading, console)?;
        let limits = (&options, &shapes.limits());
        let is_a_set = self.format.is_some() || self.parts || self.objects.is_some();
        let only =
            self.meshes.first().filter(|it| self.meshes.len() == 1 && !it.is_dir() && !is_a_set);
        match (only, self.spheres.options(&options)) {
            (Some(only), None) => self.cover_one(only, limits, console),
            (None, None) => self.cover_all(limits, console),
            (Some(only), Some(spheres)) if limits.1.is_empty() => {
                self.cover_with_spheres(only, &spheres, options.engine, console)
            }
            _ => Err(refused("--spheres takes one mesh, with no keep-out or region")),
        }
    }

    fn cover_with_spheres(
        &self,
        name: &Path,
        options: &SphereOptions,
        engine: Option<Simulator>,
        console: &Console,
    ) -> Done {
        let (body, label) = (self.body.options().with_engine(engine), name.to_string_lossy());
        let file = self
            .output
            .as_deref()
            .map(|path| SphereFile::open(path, &body, &[name]))
            .transpose()?;
        let mesh = self.reading.load(name, console)?;
        let has_visual = matches!(file, Some(SphereFile::Body(_)));
        let looks =
            has_visual.then(|| Appearance::load(name, &self.reading.options())).transpose()?;
        console.tell(mesh.thin_wall_notice(&label).filter(|_| !options.surface));
        let found = approximate_spheres(&mesh, options)
            .map_err(|error| refused_at(name, with_flags(error)))?;
        console.tell(found.notice(&label, options));
        if let Some(file) = file {
            console.tell(file.write(
                (&stem(name), &mesh, looks.as_ref()),
                &found,
                options.surface,
            )?);
        }
        let count = found.spheres.len();
        let figures = json!({ "mesh": label, "spheres": count, "error": found.error, "error_share": found.error_share });
        let cover = if count == 1 { "sphere covers" } else { "spheres cover" };
        console
            .show(figures, format!("{count} {cover} {}, within {}", stem(name), bound_of(&found)))
    }

    fn cover_one(&self, name: &Path, limits: Limits, console: &Console) -> Done {
        let body = self.body.options().with_engine(limits.0.engine);
        let file =
            self.output.as_deref().map(|path| HullFile::open(path, &body, &[name])).transpose()?;
        let mesh = self.reading.load(name, console)?;
        let has_visual = file.as_ref().is_some_and(HullFile::holds_a_body);
        let looks =
            has_visual.then(|| Appearance::load(name, &self.reading.options())).transpose()?;
        let start = Instant::now();
        let found = hulls_of((name, &mesh), limits, console)?;
        let figures = HullFigures::new(&mesh, &found, start.elapsed().as_secs_f64());
        if let Some(file) = file {
            console.tell(file.write((&stem(name), &mesh, looks.as_ref()), &found)?.1);
        }
        let (count, bound) = (figures.hulls, bound_with_share(found.error, mesh.diagonal()));
        let cover = if count == 1 { "hull covers" } else { "hulls cover" };
        let mut text = format!("{count} {cover} {}, within {bound}", stem(name));
        if limits.0.primitives {
            text += &format!("; primitives stand for {} of them", figures.primitives);
        }
        console.show(json!(row! { mesh: name.to_string_lossy() }.and(Row::of(&figures))), text)
    }

    fn cover_all(&self, limits: Limits, console: &Console) -> Done {
        let set = (DataSetOptions::default().with_reading(self.reading.options()))
            .with_fill(self.reading.fill)
            .with_parts(self.parts)
            .with_format(self.format.clone())
            .with_body(self.body.options().with_engine(limits.0.engine))
            .with_table(self.objects.clone());
        let progress = console.progress();
        let report = move |object: &CoveredObject, [done, all]: [usize; 2]| {
            console.tell(object.notices.clone());
            progress(done, all);
        };
        let covered = approximate_all(&self.meshes, self.output.as_deref(), &set, limits, &report);
        drop(report);
        let (mut objects, mut rows, mut failures, mut unchanged) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for CoveredObject { name, mesh, output, figures, is_unchanged, .. } in covered? {
            let start = row! { mesh: mesh.to_string_lossy(), name: &*name };
            let label = if self.parts { name } else { mesh.to_string_lossy().into() };
            unchanged += usize::from(is_unchanged);
            objects.push(match figures {
                Ok(figures) => {
                    rows.push(cells(label, &figures, is_unchanged));
                    let end = row! { output: output.as_deref().map(Path::to_string_lossy), unchanged: is_unchanged };
                    start.and(Row::of(&figures)).and(end)
                }
                Err(error) => {
                    let failure = match error {
                        ObjectError::File(error) => error.into(),
                        ObjectError::Hulls(error) => refused(format!("{label}: {}", with_flags(error))),
                        #[allow(unreachable_patterns, reason = "the enum is open outside the library")]
                        other => refused(other),
                    };
                    failures.push(format!("\n  {failure}"));
                    start.with("failure", failure.to_string())
                }
            });
        }
        let header =
            ["Mesh", "Triangles", "Hulls", "Error", "Error, %", "Added volume, %", "Seconds"];
        let (sheet, all) = (Sheet::new("Approximate hulls", &header, rows), objects.len());
        console.show_sheets(json!(objects), &[sheet])?;
        if unchanged > 0 {
            console.note(format!("{unchanged} of {all} were up to date, and were not made again"));
        }
        match failures.len() {
            0 => Ok(()),
            count => Err(refused(format!("{count} of {all} meshes failed:{}", failures.concat()))),
        }
    }
}

fn cells(label: String, figures: &HullFigures, is_unchanged: bool) -> Vec<String> {
    let added = figures.added_share.map_or(String::new(), |share| format!("{:.1}", 100.0 * share));
    let [error, share] = [figures.error, 100.0 * figures.error_share].map(bound_rounded_up);
    let [triangles, hulls] = [figures.triangles, figures.hulls].map(|count| count.to_string());
    let seconds = if is_unchanged { String::new() } else { format!("{:.1}", figures.seconds) };
    vec![label, triangles, hulls, error, share, added, seconds]
}
