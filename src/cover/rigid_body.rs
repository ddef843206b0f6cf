//! Cells or hulls as one rigid body, for a simulator.

use super::{Approximation, Primitive};
use crate::geom::{Bounds, ConvexSolid, MassProperties, Point};
use crate::mesh::Mesh;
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

/// A body whose mass is not a number above 0, or is so large that its inertia overflows.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("a body needs a finite mass above 0 and a finite inertia, but its mass is {mass:?} kg")]
#[non_exhaustive]
pub struct BadMass {
    /// The mass in kilograms, as it was given or as the density makes it.
    pub mass: f64,
}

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
    /// Whether a joint lets the body fall. Otherwise MuJoCo fixes it to the world.
    pub is_free: bool,
    /// The name of the body or link. The default is the model's, with `_body` after it.
    pub link_name: Option<String>,
    /// What a URDF puts before its meshes' paths, such as `package://arm/meshes`.
    pub mesh_prefix: String,
}

setters!(BodyOptions {
    with_density => density: f64,
    with_mass => mass: Option<f64>,
    with_free => is_free: bool,
    with_link_name => link_name: Option<String>,
    with_mesh_prefix => mesh_prefix: String,
});

impl Default for BodyOptions {
    fn default() -> Self {
        Self {
            density: DENSITY,
            mass: None,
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

    /// Shows `mesh` in place of the convex solids.
    #[must_use]
    pub fn with_visual(self, mesh: &'a Mesh) -> Self {
        Self { visual: Some(mesh), ..self }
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
        let (mass, MassProperties { inertia, centre, .. }) = self.weighed();
        let is_finite = inertia.iter().chain(&centre.coords).all(|x| x.is_finite());
        if mass > 0.0 && is_finite { Ok(()) } else { Err(BadMass { mass }) }
    }

    /// Warns of a mass or an inertia that can be written, but that suggests a wrong unit.
    pub fn mass_warning(&self) -> Option<MassWarning> {
        self.check_mass().ok()?;
        let (mass, MassProperties { inertia, .. }) = self.weighed();
        // At unit size, no threshold of the eigensolver's depends on the model's unit.
        let least = inertia.trace() * (inertia / inertia.trace()).symmetric_eigenvalues().min();
        if mass > MOST_LIKELY_MASS && self.options.mass.is_none() {
            return Some(MassWarning::Heavy(mass));
        }
        (least < LEAST_INERTIA).then_some(MassWarning::LowInertia(least))
    }

    pub(crate) fn primitive(&self, number: usize) -> Option<Primitive> {
        self.primitives.get(number).copied().flatten()
    }

    /// The body's mass, and its centre and inertia at that mass.
    pub(crate) fn weighed(&self) -> (f64, MassProperties) {
        let mass = self.options.mass.unwrap_or(self.options.density * self.solid.volume);
        let inertia = self.solid.inertia * (mass / self.solid.volume);
        (mass, MassProperties { inertia, ..self.solid })
    }
}
