//! `approximate`: a few hulls for a simulator, for one mesh or many.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use serde_json::json;

use super::console::Console;
use super::export::BodyArgs;
use super::meshes::{MeshArgs, note_surfaces};
use super::{Done, Failure};
use crate::digits::bound_rounded_up;
use crate::io::exports::{ExportFile, ExportFormat, HullFolder};
use crate::io::writing::checksums::Checksums;
use crate::io::{Problem, meshes_in, stem};
use crate::random::DEFAULT_SEED;
use crate::report::Sheet;
use crate::{
    ApproximateError, ApproximateOptions, Approximation, ErrorLimit, Mesh, Parts, RigidBody,
    Simulator, approximate,
};

/// Cover a solid with a few convex hulls, whose error is proven
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright approximate cup --error 2% -o cup.xml
  hullwright approximate link.obj --max-hulls 16 -o link.glb --json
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
    #[arg(
        long,
        value_name = "FACTOR",
        default_value_t = 1.0,
        allow_negative_numbers = true,
        help_heading = "Hulls"
    )]
    effort: f64,
    /// Treat each mesh as a thin wall, with no inside
    #[arg(long, help_heading = "Hulls")]
    surface: bool,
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
    /// Alone, it gives the least error for this count. With --error, the count wins
    #[arg(long, value_name = "N")]
    max_hulls: Option<usize>,
    /// For each hull [default: the engine's limit, or 64]
    #[arg(long, value_name = "N")]
    max_vertices: Option<usize>,
    /// Keep to the limits of mujoco, physx, bullet, unity or jolt
    #[arg(long, value_name = "NAME")]
    engine: Option<Simulator>,
}

impl HullArgs {
    pub fn is_given(&self) -> bool {
        self.error.is_some()
            || self.engine.is_some()
            || self.max_hulls.or(self.max_vertices).is_some()
    }

    pub fn options(&self, console: &Console) -> ApproximateOptions {
        let Self { error, max_hulls, max_vertices, engine } = *self;
        if let Some((engine, most)) =
            engine.and_then(|engine| Some((engine, engine.most_vertices()?)))
            && max_vertices.is_some_and(|asked| asked > most)
        {
            console.warn(format!("{engine} takes at most {most} vertices a hull, so --max-vertices is lowered to that"));
        }
        ApproximateOptions { error, max_hulls, max_vertices, engine, ..Default::default() }
    }
}

/// Covers `mesh`, and says what the user should know of the result.
pub(super) fn hulls_of(
    (name, mesh): (&Path, &Mesh),
    options: &ApproximateOptions,
    console: &Console,
) -> Result<Approximation, Failure> {
    if !options.surface {
        note_surfaces(mesh, name, console);
    }
    let found = approximate(mesh, options)
        .map_err(|error| Failure::Refused(format!("{}: {}", name.display(), with_flags(error))))?;
    if let Some(most) = options.max_hulls.filter(|_| found.exceeds(options)) {
        console.warn(format!(
            "{}: the error reached is {}, as no less was found with --max-hulls {most}",
            name.display(),
            bound_in_words(found.error, mesh)
        ));
    }
    Ok(found)
}

fn with_flags(error: ApproximateError) -> String {
    let flags = match error {
        ApproximateError::BadCount(_) => "--max-hulls",
        ApproximateError::TooFewVertices(_) => "--max-vertices",
        ApproximateError::BadEffort(_) => "--effort",
        ApproximateError::BadError(_) => "--error",
        ApproximateError::BadHulls | ApproximateError::HullTooFar { .. } => {
            return error.to_string();
        }
        ApproximateError::ErrorTooSmall { .. }
        | ApproximateError::TooManyHulls
        | ApproximateError::Unproven { .. } => "--error, --max-hulls",
    };
    format!("{error} ({flags})")
}

/// Rounded up, so that it is still a bound.
pub(super) fn bound_in_words(length: f64, mesh: &Mesh) -> String {
    let in_words = bound_rounded_up(length);
    match 100.0 * length / mesh.diagonal() {
        // A mesh that is one point has no diagonal.
        percent if !percent.is_finite() => in_words,
        percent => format!("{in_words} ({}% of the diagonal)", bound_rounded_up(percent)),
    }
}

/// What is printed of one mesh's hulls.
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
    /// None for a solid with no volume.
    added_share: Option<f64>,
    spans_holes: bool,
    seconds: f64,
}

enum HullTarget<'a> {
    Nowhere,
    Folder(HullFolder),
    Parts(ExportFile),
    Body(ExportFile, &'a Path),
}

impl Approximate {
    pub fn run(self, console: &Console) -> Done {
        let (seed, effort, surface) = (self.seed, self.effort, self.surface);
        let options = ApproximateOptions { seed, effort, surface, ..self.hulls.options(console) };
        options.check().map_err(|error| Failure::Refused(with_flags(error)))?;
        let format = self.format.as_ref().map(|format| Path::new("any").with_extension(format));
        let format =
            format.as_ref().or(self.output.as_ref()).and_then(|path| ExportFormat::of(path).ok());
        self.body.warn_if_idle(format, console);
        match &self.meshes[..] {
            [only] if !only.is_dir() && self.format.is_none() => {
                let (figures, text) =
                    self.cover(only, self.output.as_deref(), &[only], &options, console)?;
                console.show(json!(figures), text)
            }
            _ => self.cover_all(&options, console),
        }
    }

    fn cover_all(&self, options: &ApproximateOptions, console: &Console) -> Done {
        if let Some(file) =
            self.output.as_ref().filter(|path| !is_folder(path) && path.extension().is_some())
        {
            return Err(Failure::Refused(format!(
                "{}: with several meshes or --format, -o names a folder",
                file.display()
            )));
        }
        let listed =
            |path: &PathBuf| if path.is_dir() { meshes_in(path) } else { Ok(vec![path.clone()]) };
        let meshes = self.meshes.iter().map(listed).collect::<Result<Vec<_>, _>>()?.concat();
        let inputs: Vec<&Path> = meshes.iter().map(PathBuf::as_path).collect();
        let (mut outcomes, mut taken, progress) = (Vec::new(), HashSet::new(), console.progress());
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
            let outcome = self.cover_into_folder(name, &file, &inputs, options, console);
            outcomes.push((name, outcome, self.output.as_ref().map(|folder| folder.join(file))));
        }
        drop(progress);
        let as_json =
            |(name, outcome, output): &(&Path, Result<Figures, Failure>, Option<PathBuf>)| {
                match outcome {
                    Ok(figures) => {
                        let mut figures = json!(figures);
                        figures["output"] =
                            json!(output.as_ref().map(|path| path.to_string_lossy()));
                        figures
                    }
                    Err(failure) => {
                        json!({ "mesh": name.to_string_lossy(), "failure": failure.to_string() })
                    }
                }
            };
        let rows =
            outcomes.iter().filter_map(|(_, outcome, _)| outcome.as_ref().ok().map(Figures::cells));
        let header =
            ["Mesh", "Triangles", "Hulls", "Error", "Error, %", "Added volume, %", "Seconds"];
        let shown = console.show_sheets(
            outcomes.iter().map(as_json).collect(),
            &[Sheet::new("Approximate hulls", &header, rows)],
        );
        let failures: Vec<String> = outcomes
            .iter()
            .filter_map(|(_, outcome, _)| Some(format!("\n  {}", outcome.as_ref().err()?)))
            .collect();
        match failures.len() {
            0 => shown,
            count => Err(Failure::Refused(format!(
                "{count} of {} meshes failed:{}",
                outcomes.len(),
                failures.concat()
            ))),
        }
    }

    /// The user did not name `file`, so it replaces only what an earlier run wrote there.
    fn cover_into_folder(
        &self,
        name: &Path,
        file: &str,
        inputs: &[&Path],
        options: &ApproximateOptions,
        console: &Console,
    ) -> Result<Figures, Failure> {
        let output = self.output.as_ref().map(|folder| folder.join(file));
        // Each hull in a folder of them has a checksum of its own.
        let listed_in = self.output.as_deref().filter(|_| !file.ends_with('/'));
        listed_in.map(|folder| Checksums::read(folder)?.check([file])).transpose()?;
        let (figures, _) = self.cover(name, output.as_deref(), inputs, options, console)?;
        listed_in.map(|folder| Checksums::read(folder)?.add(file)).transpose()?;
        Ok(figures)
    }

    /// Returns the figures, and the same in words.
    fn cover(
        &self,
        name: &Path,
        output: Option<&Path>,
        inputs: &[&Path],
        options: &ApproximateOptions,
        console: &Console,
    ) -> Result<(Figures, String), Failure> {
        let mesh = self.reading.load(name, f64::INFINITY, console)?;
        let (target, start) = (HullTarget::open(output, inputs)?, Instant::now());
        let found = hulls_of((name, &mesh), options, console)?;
        let figures = Figures::of(name, &mesh, &found, start.elapsed().as_secs_f64());
        match target {
            HullTarget::Nowhere => {}
            HullTarget::Folder(folder) => folder.write(&found.hulls)?,
            HullTarget::Parts(file) => {
                file.write_parts(&Parts::of_cells(&found.hulls), &stem(name))?
            }
            HullTarget::Body(file, path) => self.body.write(
                RigidBody::of_hulls(&stem(name), &found),
                &mesh,
                (file, path),
                console,
            )?,
        }
        let count = if figures.hulls == 1 {
            "1 hull covers".into()
        } else {
            format!("{} hulls cover", figures.hulls)
        };
        Ok((
            figures,
            format!("{count} {}, within {}", stem(name), bound_in_words(found.error, &mesh)),
        ))
    }
}

fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

impl<'a> HullTarget<'a> {
    fn open(path: Option<&'a Path>, inputs: &[&Path]) -> Result<Self, Failure> {
        let Some(path) = path else { return Ok(Self::Nowhere) };
        if is_folder(path) {
            return Ok(Self::Folder(HullFolder::open(path)?));
        }
        match ExportFormat::of(path) {
            Ok(ExportFormat::Csv) | Err(_) => {
                let cause = "hulls are saved as .obj, .glb, .svg, .xml or .urdf, or in a folder whose name ends in /";
                Err(Problem::unsupported(cause).in_file(path).into())
            }
            Ok(format) if format.is_for_simulators() => {
                Ok(Self::Body(ExportFile::open(path, inputs)?, path))
            }
            Ok(_) => Ok(Self::Parts(ExportFile::open(path, inputs)?)),
        }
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
            seconds,
        }
    }

    fn cells(&self) -> Vec<String> {
        let added = self.added_share.map_or(String::new(), |share| format!("{:.1}", 100.0 * share));
        let [error, share] = [self.error, 100.0 * self.error_share].map(bound_rounded_up);
        vec![
            self.mesh.clone(),
            self.triangles.to_string(),
            self.hulls.to_string(),
            error,
            share,
            added,
            format!("{:.1}", self.seconds),
        ]
    }
}
