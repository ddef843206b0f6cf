//! The pages that show results in 3D, or as the layers of an image.

mod error_map;
mod image_page;
pub(crate) mod layers;
pub(crate) mod level;
mod overlaps;
pub(crate) mod player;
mod point_map;
pub(crate) mod viewer;

pub(crate) use player::Player;
use player::Unplayable;
pub(crate) use viewer::Viewer;

use crate::cover::Approximation;
use crate::geom::{BadPose, ConvexSolid, Pose};
use crate::mesh::Mesh;
use crate::model::Model;
use crate::patches::{Parts, Surface};
use crate::query::{DepthOptions, QueryOptions};
use crate::robot::Robot;
use crate::scene::{BodyId, Playback, Scene};

/// Why a page was not made.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct ViewError(#[from] Unplayable);

impl From<BadPose> for ViewError {
    fn from(error: BadPose) -> Self {
        Self(error.into())
    }
}

/// A page that shows something in 3D and works offline, as `hullwright view` writes one.
///
/// ```
/// use hullwright::{Mesh, Model, View};
///
/// let view = View::of_model("spoon", &Model::new(&Mesh::built_in("spoon").unwrap()));
/// assert!(view.html.contains("<title>spoon</title>"));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The whole page.
    pub html: String,
}

/// Gives a primitive a mesh, because a round one has no faces of its own to show.
fn with_faces(model: &Model) -> Model {
    let faceted = model.shape.is_round().then(|| model.faceted(Player::SEGMENTS).ok()).flatten();
    faceted.map_or_else(|| model.clone(), |mesh| Model::new(&mesh))
}

impl View {
    /// Shows a model's pieces, its hierarchy and its mesh's defects.
    pub fn of_model(name: &str, model: &Model) -> Self {
        let model = with_faces(model);
        Self::of_one(name, &model.mesh().clone(), |it| it.add_hierarchies("pieces", &[model]))
    }

    /// Shows the convex cells of `mesh`.
    pub fn of_cells(name: &str, mesh: &Mesh, cells: &[ConvexSolid]) -> Self {
        Self::of_one(name, mesh, |it| it.add_cells("solid", "cell", &[Parts::of_cells(cells)]))
    }

    /// Shows the hulls that cover `mesh`, or only its `surface`, and where their error lies.
    pub fn of_hulls(name: &str, mesh: &Mesh, hulls: &Approximation, surface: bool) -> Self {
        Self::of_one(name, mesh, |it| it.add_approximations(std::slice::from_ref(hulls), surface))
    }

    /// Shows the second model in each of `poses`, with its distance from the first or its depth in
    /// it.
    pub fn of_pair(
        bodies: [(&str, &Model); 2],
        poses: &[Pose],
        options: &QueryOptions,
    ) -> Result<Self, ViewError> {
        Player::check_length(poses.len())?;
        let motion = Viewer::motion(bodies.map(|(_, model)| model), poses, options)?;
        let models = bodies.map(|(_, model)| with_faces(model));
        let surfaces = models.each_ref().map(|model| Surface::with_default_tolerance(model.mesh()));
        let mut viewer =
            Viewer::new(bodies.map(|(name, _)| name.into()).into_iter().zip(&surfaces).collect());
        viewer.add_hierarchies("pieces", &models);
        Ok(Self { html: viewer.page(&motion, None) })
    }

    /// Shows a robot as it moves through `rows` of joint values, with a plot of its clearance.
    pub fn of_robot(
        robot: &Robot,
        rows: &[Vec<f64>],
        options: &QueryOptions,
    ) -> Result<Self, ViewError> {
        Player::check_length(rows.len())?;
        Ok(Self { html: Player::of_robot(robot, rows, options)?.page("z")? })
    }

    /// Shows a scene as it stands. `name` gives the name of each body.
    pub fn of_scene(scene: &Scene, name: impl Fn(BodyId) -> String) -> Result<Self, ViewError> {
        Ok(Self { html: Player::of_still(scene, &name).page("z")? })
    }

    /// Shows a scene as it stands, with the overlaps that [`Scene::fits`] finds marked. Each body needs a `name` of its own.
    pub fn of_overlaps(
        scene: &Scene,
        name: impl Fn(BodyId) -> String,
        options: &DepthOptions,
    ) -> Result<Self, ViewError> {
        let fits = Vec::from_iter(
            scene.fits(Some(0.0), options).into_iter().map(|(pair, fit)| (pair.map(&name), fit)),
        );
        let mut named =
            fits.iter().map(|(names, fit)| (names.each_ref().map(String::as_str), *fit));
        Ok(Self {
            html: Player::of_overlaps("overlaps".into(), scene, &name, &mut named).page("z")?,
        })
    }

    /// Shows the frames that a scene file has yet to play.
    pub fn of_playback(title: &str, playback: Playback) -> Result<Self, ViewError> {
        Ok(Self { html: Player::of_scene(title.into(), playback)?.page("z")? })
    }

    fn of_one(name: &str, mesh: &Mesh, add_panels: impl FnOnce(&mut Viewer)) -> Self {
        let surface = Surface::with_default_tolerance(mesh);
        let mut viewer = Viewer::new(vec![(name.into(), &surface)]);
        add_panels(&mut viewer);
        Self { html: viewer.page(&[], None) }
    }
}
