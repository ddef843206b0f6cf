//! Cells or hulls as one rigid body, for a simulator.

use nalgebra::Matrix3;

use super::volumes::mass_of_union;
use super::{Approximation, Primitive, Simulator};
use crate::geom::{Bounds, ConvexSolid, MassProperties, Point, Vector};
use crate::mesh::{Appearance, Mesh, UpAxis};
use crate::options::setters;
use crate::patches::Parts;

/// The density of water in kilograms a cubic metre, which MuJoCo also assumes.
const DENSITY: f64 = 1000.0;
/// Simulators hold meshes in `f32`, and refuse one that is only a few roundings thick.
const LEAST_THICKNESS: f64 = f32::EPSILON as f64;

/// MuJoCo refuses a mesh of under 1e-15 cubic metres. This leaves room for its rounding.
const LEAST_VOLUME: f64 = 4e-15;

/// MuJoCo refuses a body with a smaller principal moment, in kg m².
const LEAST_INERTIA: f64 = 1e-14;
/// A mass over ten tonnes is suspect. A cube of 2.2 mm has more, if its unit is taken as the metre.
const MOST_LIKELY_MASS: f64 = 1e4;

/// Whether a simulator can hold the cell, when its coordinates are stored about `origin`.
fn fits(cell: &ConvexSolid, origin: &Point) -> bool {
    let reach = Bounds::around(cell.positions.iter().map(|p| Point::from(p - origin)));
    cell.volume > LEAST_VOLUME && cell.thickness() > LEAST_THICKNESS * reach.largest_coordinate()
}

/// A body may leave out this share of its cells' volume.
const MOST_VOLUME_LOST: f64 = 0.01;

/// Cells that are too thin or too small for a simulator. As an error, they are over 1% of the
/// volume, which is usually a sign that the unit is not the metre.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{count} cell(s), with {:.2}% of the volume, are too thin or too small for a simulator", 100.0 * share)]
#[non_exhaustive]
pub struct LostCells {
    /// The number of such cells.
    pub count: usize,
    /// Their share of the volume.
    pub share: f64,
}

/// A body whose mass is not a number above 0, or whose centre or inertia no solid could have.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{}", if *.is_given_inertia { IMPOSSIBLE_INERTIA.into() } else { format!("a body needs a finite mass above 0, a finite centre and a finite inertia, but its mass is {mass:?} kg") })]
#[non_exhaustive]
pub struct BadMass {
    /// The mass in kilograms, as it was given or as the density makes it.
    pub mass: f64,
    is_given_inertia: bool,
}

const IMPOSSIBLE_INERTIA: &str = "an inertia must be symmetric, and each of its principal moments must be above 0 and at most the sum of the other two";

/// A sign that a body's unit is not the metre. The body can still be saved.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MassWarning {
    /// The body's mass in kilograms is over ten tonnes.
    #[error("the body has a mass of {0:.3e} kg, as a model in millimetres would")]
    Heavy(f64),
    /// The body's least principal moment, in kg m², is too small for MuJoCo.
    #[error(
        "the body's least moment of inertia is {0:.1e} kg m², under MuJoCo's floor of {LEAST_INERTIA:e}"
    )]
    LowInertia(f64),
}

/// How a [`RigidBody`] is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BodyOptions {
    /// The density in kilograms a cubic metre. The default is water's.
    pub density: f64,
    /// The mass in kilograms. If it is given, the density is ignored.
    pub mass: Option<f64>,
    /// The centre of mass in the mesh's frame, in place of the solid's own.
    pub centre: Option<Point>,
    /// The inertia about the centre and along the mesh's axes, in kg m², in place of the solid's own.
    pub inertia: Option<Matrix3<f64>>,
    /// Whether a joint lets the body fall. Otherwise MuJoCo fixes it to the world.
    pub is_free: bool,
    /// The name of the body or link. The default is the model's, with `_body` after it.
    pub link_name: Option<String>,
    /// What URDF and SDF put before their meshes' paths, such as `package://arm/meshes`.
    pub mesh_prefix: String,
    /// Whether MJCF names a file for each mesh, as Drake needs. By default it holds them itself.
    pub has_mesh_files: bool,
    /// The axis that is up in the mesh. By default it is y for a glTF's [`Appearance`], and otherwise z.
    pub up: Option<UpAxis>,
    /// The engine that will load the file. Bullet gets a free body with no joint, and Unreal and Godot
    /// get the names by which they know a GLB's hulls.
    pub engine: Option<Simulator>,
}

setters!(BodyOptions {
    with_density => density: f64,
    with_mass => mass: Option<f64>,
    with_centre => centre: Option<Point>,
    with_inertia => inertia: Option<Matrix3<f64>>,
    with_mesh_files => has_mesh_files: bool,
    with_up => up: Option<UpAxis>,
    with_engine => engine: Option<Simulator>,
    with_free => is_free: bool,
    with_link_name => link_name: Option<String>,
    with_mesh_prefix => mesh_prefix: String,
});

impl BodyOptions {
    /// The axis that is up in a mesh with these `looks`.
    pub(crate) fn up_axis(&self, looks: Option<&Appearance>) -> UpAxis {
        self.up.or(looks.map(|it| it.up)).unwrap_or(UpAxis::Z)
    }
}

impl Default for BodyOptions {
    fn default() -> Self {
        Self {
            density: DENSITY,
            mass: None,
            centre: None,
            inertia: None,
            has_mesh_files: false,
            up: None,
            engine: None,
            is_free: false,
            link_name: None,
            mesh_prefix: String::new(),
        }
    }
}

/// Convex solids that collide as one body. Lengths are metres.
#[derive(Clone, Debug)]
pub struct RigidBody<'a> {
    pub(crate) name: String,
    lost: LostCells,
    /// Vertices are written about this point, which keeps a far model's detail in `f32`.
    pub(crate) origin: Point,
    /// The cells that are kept, each after its number and before its colour.
    pub(crate) cells: Vec<(usize, &'a ConvexSolid, usize)>,
    /// The primitive that stands for each hull, by its number. Cells have none.
    primitives: &'a [Option<Primitive>],
    pub(crate) visual: Option<&'a Mesh>,
    pub(crate) appearance: Option<&'a Appearance>,
    pub(crate) options: BodyOptions,
    /// The mass properties at a density of 1.
    solid: MassProperties,
}

impl<'a> RigidBody<'a> {
    /// Makes a body of cells that do not overlap. Cells that a simulator would refuse are left out,
    /// unless they are over 1% of the volume.
    pub fn new(name: &str, cells: &'a [ConvexSolid]) -> Result<Self, LostCells> {
        let all = Parts::of_cells(cells);
        let origin = all.f32_origin();
        let numbered = cells.iter().zip(&all.parts).enumerate();
        let kept = numbered.filter(|(_, (cell, _))| fits(cell, &origin));
        let kept: Vec<_> = kept.map(|(number, (cell, part))| (number, cell, part.colour)).collect();
        let faces = kept.iter().flat_map(|(_, cell, _)| cell.faces());
        let solid = MassProperties::of(faces, &all.bounds().centre());
        let share = 1.0 - solid.volume / cells.iter().map(|cell| cell.volume).sum::<f64>();
        let lost = LostCells { count: cells.len() - kept.len(), share: share.clamp(0.0, 1.0) };
        let (name, options) = (name.into(), BodyOptions::default());
        // No cells at all give NaN.
        (share <= MOST_VOLUME_LOST)
            .then_some(Self {
                name,
                lost,
                origin,
                cells: kept,
                primitives: &[],
                visual: None,
                appearance: None,
                options,
                solid,
            })
            .ok_or(lost)
    }

    /// Makes a body of approximate hulls, with the mass and inertia of the solid that they cover. A
    /// hull that a simulator would refuse is an error, as leaving it out would uncover the solid.
    pub fn of_hulls(name: &str, hulls: &'a Approximation) -> Result<Self, LostCells> {
        let body = Self::new(name, &hulls.hulls)?;
        body.lost_cells()
            .map_or(Ok(Self { solid: hulls.mass, primitives: &hulls.primitives, ..body }), Err)
    }

    /// Makes a body of any tool's hulls, which may overlap. It has the mass and inertia of their union,
    /// from samples if they do. A hull that a simulator would refuse is an error.
    pub fn of_any_hulls(name: &str, hulls: &'a [ConvexSolid]) -> Result<Self, LostCells> {
        let body = Self::new(name, hulls)?;
        body.lost_cells().map_or_else(
            || Ok(Self { solid: mass_of_union(hulls).unwrap_or(body.solid), ..body }),
            Err,
        )
    }

    /// Shows `mesh` in place of the convex solids.
    #[must_use]
    pub fn with_visual(self, mesh: &'a Mesh) -> Self {
        Self { visual: Some(mesh), ..self }
    }

    /// Gives the visual the looks of its file, and stands the body upright as that file does.
    #[must_use]
    pub fn with_appearance(self, appearance: &'a Appearance) -> Self {
        Self { appearance: Some(appearance), ..self }
    }

    /// Sets how the body is written. Its mass must pass [`check_mass`](Self::check_mass).
    #[must_use]
    pub fn with_options(self, options: &BodyOptions) -> Self {
        Self { options: options.clone(), ..self }
    }

    /// The cells that the body leaves out, if any.
    pub fn lost_cells(&self) -> Option<LostCells> {
        Some(self.lost).filter(|lost| lost.count > 0)
    }

    /// Checks that the body's mass and inertia can be written.
    pub fn check_mass(&self) -> Result<(), BadMass> {
        let (mass, inertia) = (self.mass(), self.inertia());
        if !(mass > 0.0 && inertia.iter().chain(&self.centre().coords).all(|x| x.is_finite())) {
            return Err(BadMass { mass, is_given_inertia: false });
        }
        let is_possible = || {
            let (moments, rounding) = (self.principal_axes().0, 1e-9 * inertia.trace());
            let is_symmetric = (inertia - inertia.transpose()).amax() <= rounding;
            is_symmetric && moments.min() > 0.0 && 2.0 * moments.max() <= moments.sum() + rounding
        };
        let is_fine = self.options.inertia.is_none() || inertia.trace() > 0.0 && is_possible();
        if is_fine { Ok(()) } else { Err(BadMass { mass, is_given_inertia: true }) }
    }

    /// Warns of a mass or an inertia that can be written, but that suggests a wrong unit.
    pub fn mass_warning(&self) -> Option<MassWarning> {
        self.check_mass().ok()?;
        let (mass, least) = (self.mass(), self.principal_axes().0.min());
        if mass > MOST_LIKELY_MASS && self.options.mass.is_none() {
            return Some(MassWarning::Heavy(mass));
        }
        (least < LEAST_INERTIA).then_some(MassWarning::LowInertia(least))
    }

    pub(crate) fn primitive(&self, number: usize) -> Option<Primitive> {
        self.primitives.get(number).copied().flatten()
    }

    /// The mass in kilograms.
    pub fn mass(&self) -> f64 {
        self.options.mass.unwrap_or(self.options.density * self.solid.volume)
    }

    /// The centre of mass, in the mesh's frame.
    pub fn centre(&self) -> Point {
        self.options.centre.unwrap_or(self.solid.centre)
    }

    /// The inertia about the centre and along the mesh's axes, in kg m².
    pub fn inertia(&self) -> Matrix3<f64> {
        self.options.inertia.unwrap_or(self.solid.inertia * (self.mass() / self.solid.volume))
    }

    /// The principal moments, and a rotation whose columns are their axes.
    pub(crate) fn principal_axes(&self) -> (Vector, Matrix3<f64>) {
        // At unit size, no threshold of the eigensolver's depends on the model's unit.
        let size = self.inertia().trace().max(f64::MIN_POSITIVE);
        let found = (self.inertia() / size).symmetric_eigen();
        (found.eigenvalues * size, found.eigenvectors * found.eigenvectors.determinant().signum())
    }
}
