//! Scene files: a row for each body, or for each of its shapes, in each frame in which it moves.

mod bodies;
pub(crate) mod rows;
mod unread;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use bodies::{ShapeEntry, shapes_and_frames};
use rows::SceneRows;

use crate::io::meshes::primitives::scaled_primitive;
use crate::io::{FileError, InFile, Problem, load_model, model_path};
use crate::mesh::MeshOptions;
use crate::model::Model;
use crate::scene::{NamedBody, Playback, Scene};

impl Playback {
    /// Reads a scene file and builds its models, with the default settings. Model files are found
    /// from its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let build = |name: &Path, scale| {
            let mesh = load_model(name, &MeshOptions::default().with_scale(scale));
            mesh.map(|mesh| Model::new(&mesh))
        };
        Self::load_with(path.as_ref(), Scene::default(), build)
    }

    /// Reads a scene file into an empty `scene`. `build` is called once for each mesh and scale,
    /// and the shapes that name those share its model.
    pub fn load_with<E: ToString>(
        path: &Path,
        scene: Scene,
        build: impl FnMut(&Path, f64) -> Result<Model, E>,
    ) -> Result<Self, FileError> {
        Self::built(path, SceneRows::read(path, false).in_file(path)?, scene, build)
    }

    /// Reads a scene file as [`load_with`](Self::load_with) does, for [`into_obstacles`](Self::into_obstacles).
    /// A robot's world is in metres, so a header that names another unit is an error.
    pub fn load_in_metres<E: ToString>(
        path: &Path,
        build: impl FnMut(&Path, f64) -> Result<Model, E>,
    ) -> Result<Self, FileError> {
        Self::built(path, SceneRows::read(path, true).in_file(path)?, Scene::default(), build)
    }

    fn built<E: ToString>(
        path: &Path,
        rows: SceneRows,
        scene: Scene,
        mut build: impl FnMut(&Path, f64) -> Result<Model, E>,
    ) -> Result<Self, FileError> {
        let mut build = |name: &Path, scale| match scaled_primitive(name, scale) {
            Some(model) => model.map_err(Problem::malformed),
            None => build(name, scale).map_err(Problem::malformed),
        };
        play(path, rows, scene, &mut build).in_file(path)
    }
}

type Build<'a> = dyn FnMut(&Path, f64) -> Result<Model, Problem> + 'a;

fn play(
    path: &Path,
    rows: SceneRows,
    scene: Scene,
    build: &mut Build,
) -> Result<Playback, Problem> {
    let SceneRows { bodies, rows, ignored, warnings } = rows;
    let (shapes, frames) = shapes_and_frames(&bodies, rows)?;
    let (folder, mut built) = (path.parent().unwrap_or(Path::new("")), HashMap::new());
    let mut model_of = |ShapeEntry { model, scale, line }| {
        let scale: f64 = scale.unwrap_or(1.0);
        let place = match built.entry((model, scale.to_bits())) {
            Entry::Occupied(known) => return Ok(Arc::clone(known.get())),
            Entry::Vacant(place) => place,
        };
        let model = build(&model_path(folder, &place.key().0), scale);
        Ok(Arc::clone(place.insert(Arc::new(model.map_err(|it| it.at_line(line))?))))
    };
    let mut named = Vec::new();
    for (body, shapes) in bodies.into_iter().zip(shapes) {
        let shapes = shapes.into_iter().map(&mut model_of).collect::<Result<_, Problem>>()?;
        named.push(NamedBody { name: body.name, group: body.group, shapes });
    }
    let mut playback = Playback::new(scene, named, frames, warnings);
    for (body, name, line) in ignored {
        let unknown = |error| Problem::on_line(line, format!("in 'ignore', {error}"));
        playback.ignore_for(body, &name).map_err(unknown)?;
    }
    Ok(playback)
}
