//! Hulls for every mesh of a data set, with a file for each.

mod figures;
mod members;
mod record;
mod scene;
mod table;

use std::path::{Path, PathBuf};
use std::time::Instant;

pub use figures::HullFigures;
use members::{Member, Names};
use record::Record;
use scene::Placed;
use table::ObjectTable;

use crate::cover::{
    ApproximateError, ApproximateOptions, BodyOptions, LocalLimits, approximate_with,
};
use crate::io::exports::file::ExportFormat;
use crate::io::exports::hull_file::HullFile;
use crate::io::writing::Staged;
use crate::io::writing::checksums::Checksums;
use crate::io::{FileError, Problem, file_name, is_folder, sparing, stem};
use crate::mesh::{Appearance, Mesh, MeshOptions};
use crate::notices::Notice;
use crate::options::setters;

/// How a data set is read, and what is written for each of its objects.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DataSetOptions {
    /// How each mesh is read.
    pub reading: MeshOptions,
    /// Whether each mesh is [filled](Mesh::filled).
    pub fill: bool,
    /// Whether each [part](Mesh::load_parts) of a file is an object of its own.
    pub parts: bool,
    /// The extension of each object's file, or `hulls` for a folder with a file for each hull. The default is `obj`.
    pub format: Option<String>,
    /// How each body is written.
    pub body: BodyOptions,
    /// A table with the column `name`, and any of `mass`, `density`, `scale` and `up`.
    pub table: Option<PathBuf>,
}

setters!(DataSetOptions {
    with_reading => reading: MeshOptions,
    with_fill => fill: bool,
    with_parts => parts: bool,
    with_format => format: Option<String>,
    with_body => body: BodyOptions,
    with_table => table: Option<PathBuf>,
});

/// What became of one object of a data set.
#[derive(Debug)]
#[non_exhaustive]
pub struct CoveredObject {
    /// The object's name, which no other object of the set has.
    pub name: String,
    /// The file of its mesh.
    pub mesh: PathBuf,
    /// The file that was written for it, if there was an output.
    pub output: Option<PathBuf>,
    /// The figures of its hulls, or why it has none.
    pub figures: Result<HullFigures, ObjectError>,
    /// Whether its file was left as it was, since nothing that went into it has changed.
    pub is_unchanged: bool,
    /// What its user should be told.
    pub notices: Vec<Notice>,
}

/// Why an object of a data set has no hulls.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ObjectError {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// No hulls keep to the limits.
    #[error(transparent)]
    Hulls(#[from] ApproximateError),
}

/// Covers each of `inputs` with hulls. An input is a mesh, or a folder that is searched to any depth.
///
/// If `output` is a folder, it gets a file for each object, in the tree of folders that the input has. If it is
/// an MJCF file, it becomes a scene of all the bodies, whose own files go in `NAME_bodies` beside it. An
/// object that fails does not stop the others. `report` gets each object as it is done, with the number of
/// files that are done and the number of all.
pub fn approximate_all(
    inputs: &[PathBuf],
    output: Option<&Path>,
    set: &DataSetOptions,
    (hulls, local): (&ApproximateOptions, &LocalLimits),
    report: &dyn Fn(&CoveredObject, [usize; 2]),
) -> Result<Vec<CoveredObject>, FileError> {
    let scene = output.filter(|path| !is_folder(path) && path.extension().is_some());
    let mut set = set.clone();
    if let Some(path) = scene {
        check_scene(path, &set)?;
        (set.format, set.body.has_mesh_files) = (Some("xml".into()), true);
    }
    let bodies = scene.map(|path| path.with_file_name(format!("{}_bodies", stem(path))));
    let folder = bodies.as_deref().or(output);
    let members = members::find(inputs, folder)?;
    let table = set.table.as_deref().map(ObjectTable::read).transpose()?.unwrap_or_default();
    if !set.parts {
        table.check_names(members.iter().flat_map(Member::keys))?;
    }
    let limits = record::fingerprint_of_limits(hulls, local);
    let mut run = Run {
        set: &set,
        hulls,
        local,
        limits,
        folder,
        table,
        names: Names::of(&members),
        placed: Vec::new(),
    };
    sparing(members.iter().map(|member| &member.path), || {
        let (scene_file, mut objects) = (scene.map(Staged::open).transpose()?, Vec::new());
        for (number, member) in members.iter().enumerate() {
            for object in run.cover_member(number, member) {
                report(&object, [number + 1, members.len()]);
                objects.push(object);
            }
        }
        let part_keys = objects.iter().map(|object| object.name.clone()).chain(run.names.parts());
        // The parts of a file that failed may have the names that seem to match nothing.
        if objects.iter().all(|object| object.figures.is_ok()) {
            run.table.check_names(members.iter().flat_map(Member::keys).chain(part_keys))?;
        }
        if let Some((file, path)) = scene_file.zip(scene).filter(|_| !run.placed.is_empty()) {
            file.with_text(&scene::of(path, &run.placed)?)?.commit()?;
        }
        Ok(objects)
    })
}

fn check_scene(path: &Path, set: &DataSetOptions) -> Result<(), FileError> {
    let is_mjcf = ExportFormat::of(path).is_ok_and(|format| format == ExportFormat::Mjcf);
    let cause = if !is_mjcf || set.format.is_some() {
        "with several objects or a format, the output is a folder, or else an .xml file for a MuJoCo scene"
    } else if set.body.link_name.is_some() {
        "the bodies of a scene cannot all have one name"
    } else {
        return Ok(());
    };
    Err(Problem::unsupported(cause).in_file(path))
}

/// A mesh that gets a file of its own.
struct Object {
    /// The name that the file gives to it, if it is one of several parts.
    part: Option<String>,
    mesh: Mesh,
    looks: Option<Appearance>,
}

struct Run<'a> {
    set: &'a DataSetOptions,
    hulls: &'a ApproximateOptions,
    local: &'a LocalLimits<'a>,
    /// The fingerprint of the two fields above.
    limits: String,
    folder: Option<&'a Path>,
    table: ObjectTable,
    names: Names,
    placed: Vec<Placed>,
}

impl Run<'_> {
    fn cover_member(&mut self, number: usize, member: &Member) -> Vec<CoveredObject> {
        let covered = |name, output, figures| CoveredObject {
            name,
            mesh: member.path.clone(),
            output,
            figures,
            is_unchanged: false,
            notices: Vec::new(),
        };
        let objects = match self.load(member) {
            Ok(objects) => objects,
            Err(error) => return vec![covered(member.name.clone(), None, Err(error.into()))],
        };
        let mut all = Vec::new();
        for object in objects {
            let (name, place) = self.names.of_object(member, object.part.as_deref());
            let output =
                self.folder.map(|folder| match self.set.format.as_deref().unwrap_or("obj") {
                    "hulls" => folder.join(&place).join(""),
                    ending => folder.join(&place).with_added_extension(ending),
                });
            let mut keys = Vec::from_iter(object.part.iter().flat_map(|it| [&name, it]).cloned());
            keys.extend(member.keys());
            let (body, mut notices) = (self.table.body(&keys, &self.set.body), Vec::new());
            let label = member.label(object.part.as_deref());
            let done =
                self.cover((&name, &label), &object, (output.as_deref(), &body), &mut notices);
            // A body's file that its user has edited is not replaced, and stays in the scene as it is.
            if let Some(file) = output.clone().filter(|file| done.is_ok() || file.is_file()) {
                let bounds = scene::upright_bounds(&object.mesh, object.looks.as_ref(), &body);
                let error = done.as_ref().map_or(0.0, |(figures, _)| figures.error);
                self.placed.push(Placed { member: number, file, bounds: bounds.grown(error) });
            }
            let is_unchanged = matches!(done, Ok((_, true)));
            all.push(CoveredObject {
                is_unchanged,
                notices,
                ..covered(name, output, done.map(|it| it.0))
            });
        }
        all
    }

    fn load(&self, member: &Member) -> Result<Vec<Object>, FileError> {
        let (path, keys) = (&member.path, member.keys());
        let reading =
            self.set.reading.with_scale(self.table.scale(&keys).unwrap_or(self.set.reading.scale));
        let example = Path::new("any").with_extension(self.set.format.as_deref().unwrap_or("obj"));
        let has_visual =
            ExportFormat::of(&example).is_ok_and(|it| it.holds_a_body(self.set.body.engine));
        let (meshes, looks) = match self.set.parts && path.is_file() {
            true => (
                Mesh::load_parts(path, &reading)?,
                has_visual.then(|| Appearance::load_parts(path, &reading)),
            ),
            false => {
                let looks = || Appearance::load(path, &reading).map(|it| vec![it]);
                (vec![(stem(path), Mesh::named(path, &reading)?)], has_visual.then(looks))
            }
        };
        let (has_parts, mut looks) = (meshes.len() > 1, looks.transpose()?.into_iter().flatten());
        if has_parts {
            self.table.check_parts(&keys, meshes.iter().map(|(name, _)| name))?;
        }
        let object = |(name, mesh): (String, Mesh)| Object {
            part: has_parts.then_some(name),
            mesh: if self.set.fill { mesh.filled() } else { mesh },
            looks: looks.next(),
        };
        Ok(meshes.into_iter().map(object).collect())
    }

    /// Gives the figures of an object's hulls, and whether its output was already up to date.
    fn cover(
        &self,
        (name, label): (&str, &str),
        object: &Object,
        (output, body): (Option<&Path>, &BodyOptions),
        notices: &mut Vec<Notice>,
    ) -> Result<(HullFigures, bool), ObjectError> {
        let (mesh, looks) = (&object.mesh, object.looks.as_ref());
        notices.extend(mesh.notices(label));
        notices.extend(mesh.thin_wall_notice(label).filter(|_| !self.hulls.surface));
        let fingerprint = record::fingerprint(&self.limits, name, body, mesh, looks);
        let place = self.folder.zip(output);
        if let Some(earlier) = place.and_then(|it| Record::if_current(it, &fingerprint)) {
            notices.extend(earlier.warnings.into_iter().map(Notice::Earlier));
            return Ok((earlier.figures, true));
        }
        let file = output.map(|path| HullFile::open(path, body, &[])).transpose()?;
        // The user did not name this file, so it may replace only what an earlier run wrote. In a folder
        // of hulls, each hull has a checksum of its own.
        let listed = output.filter(|path| !is_folder(path));
        let checksums = |path: &Path| Checksums::read(&path.with_file_name(""));
        listed.map(|path| checksums(path)?.check([file_name(path)])).transpose()?;

        let start = Instant::now();
        let found = approximate_with(mesh, self.hulls, self.local)?;
        let figures = HullFigures::new(mesh, &found, start.elapsed().as_secs_f64());
        let mut own = found.notices(label, mesh, self.hulls);
        if let Some((file, place)) = file.zip(place) {
            let (mut files, of_body) = file.write((name, mesh, looks), &found)?;
            listed.map(|path| checksums(path)?.enter(&file_name(path))).transpose()?;
            files.extend(listed.map(Path::to_owned));
            own.extend(of_body);
            Record::save(place, fingerprint, &files, &figures, &own)?;
        }
        notices.extend(own);
        Ok((figures, false))
    }
}
