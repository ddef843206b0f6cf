//! What a user should be told about a valid input, or about an answer that is still right.

use crate::cover::{
    ApproximateOptions, Approximation, LostCells, MassWarning, RigidBody, Simulator, SphereCover,
    SphereOptions,
};
use crate::digits::{bound_with_share, significant};
use crate::geom::{DEFAULT_TOLERANCE, Point};
use crate::maps::Terrain;
use crate::mesh::{AppearanceWarning, FaceId, Mesh, MeshWarning, ShellKind};
use crate::patches::Surface;
use crate::query::QueryOptions;
use crate::robot::{
    BadJoints, LinkRole, PairClass, PairSample, Robot, RobotQuery, RobotSpheres, some_of,
};
use crate::solid::Location;
use crate::visibility::VisibleSets;

const ROUGHER: &str = "and fell back to a rougher set that is still safe";
const SHATTERS: &str = "exceeds the tolerance, which may shatter flat faces";

/// Something that a user may not have meant, though the answer is right for the input as it stands.
/// The command line and Python print these, and add the setting that helps in their own terms.
/// A variant about a mesh or a file starts with the name that the caller gave for it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Notice {
    /// A mesh has this warning from its input.
    #[error("{0}: {1}")]
    Input(String, MeshWarning),
    /// This many faces were wound the other way, such as this one.
    #[error("{0}: faces turned to look outward: {1}, such as face {2}")]
    Flipped(String, usize, FaceId),
    /// Welding moved this many vertices.
    #[error("{0}: vertices welded onto a near one: {1}")]
    Welded(String, usize),
    /// The mesh's `f32` coordinates need a tolerance of 10 to this power.
    #[error("{0}: it lies so far from the origin that its f32 rounding {SHATTERS}")]
    FarFromOrigin(String, i32),
    /// The mesh's decimal coordinates need a tolerance of 10 to this power.
    #[error("{0}: it has so few decimals that their rounding {SHATTERS}")]
    FewDecimals(String, i32),
    /// No shell of the mesh has an inside.
    #[error("{0} is a thin wall with no inside")]
    ThinWall(String),
    /// This many shells have no inside, such as the one with this face.
    #[error("{0} has {1} thin wall(s), such as that of face {2}, with no inside")]
    ThinWalls(String, usize, FaceId),
    /// A mesh's volume comes from samples.
    #[error("so many faces cross that the volume is an estimate, from samples")]
    SampledVolume,
    /// The engine takes only this many vertices, which is fewer than the options allow.
    #[error("{0} takes at most {1} vertices a hull")]
    VertexLimit(Simulator, usize),
    /// The hulls have this error, on a mesh with this diagonal, because they had to keep to this count.
    #[error("{}: the error reached is {}", .0, bound_with_share(*.1, *.2))]
    ErrorReached(String, f64, f64, usize),
    /// Hulls could not be kept off the mesh's flat faces, within this limit on their count if there is one.
    #[error("{0}: a hull may rise above a flat face, or lift the body off a plane")]
    FlatsNotKept(String, Option<usize>),
    /// Spheres have this error, on a mesh with this diagonal, because they had to keep to their count.
    #[error("{}: the error reached is {}, as the count of spheres allows no less", .0, bound_with_share(*.1, *.2))]
    SphereErrorReached(String, f64, f64),
    /// The spheres of these pairs of links overlap in nearly every pose.
    #[error("these pairs are ignored, as their spheres nearly always overlap, so their own collisions will be missed: {}", some_of(.0))]
    SpheresOverlap(Vec<String>),
    /// A body leaves out these cells.
    #[error("{0}: {1}, and are left out")]
    CellsLeftOut(String, LostCells),
    /// A body's mass suggests a wrong unit.
    #[error("{0}: {1}")]
    SuspectMass(String, MassWarning),
    /// A body's visual lacks some of its file's looks.
    #[error("{0}: {1}")]
    Looks(String, AppearanceWarning),
    /// The run that wrote a file that is still up to date gave this warning.
    #[error("{0}")]
    Earlier(String),
    /// This many samples of a height map have data, but are in no triangle.
    #[error("{0}: samples left out, with too few neighbours for a triangle: {1}")]
    StraySamples(String, usize),
    /// This many leaves, out of this many empty ones, went past this budget.
    #[error("{0} of {1} empty leaves went past the budget of {2}, {ROUGHER}")]
    RoughLeaves(usize, usize, usize),
    /// The leaf that holds an eye went past this budget.
    #[error("the eye's leaf went past the budget of {0}, {ROUGHER}")]
    RoughEye(usize),
    /// An eye is in the solid's material.
    #[error("the eye is inside the solid, so it sees nothing")]
    EyeInSolid,
    /// An eye is outside the space in which lines of sight are followed.
    #[error(
        "the eye is outside the mesh's box, so only faces that look away or are sealed off are left out"
    )]
    EyeOutsideBox,
    /// This many of a robot's obstacles and held parts have thin walls, such as this one.
    #[error("obstacles and held parts with thin walls, which have no inside: {0}, such as {1}")]
    ThinObstacles(usize, String),
    /// This held part is not tested against these moving links.
    #[error("{} is not tested against the links below its holder: {}", .0, some_of(.1))]
    UntestedBelowHolder(String, Vec<String>),
    /// A robot has no pair to test.
    #[error("no pair of links is tested")]
    NoPairs,
    /// These two bodies touch, and are rigidly joined.
    #[error("{0} always touches {1}, as no joint moves one against the other")]
    AlwaysTouches(String, String),
    /// These two bodies, of which one is an obstacle or a held part, touch in every row.
    #[error("{0} touches {1} in every row")]
    TouchesInEveryRow(String, String),
    /// These pairs of the robot's own links collide in every row.
    #[error("these links collide in every row: {}", some_of(.0))]
    CollideInEveryRow(Vec<String>),
    /// A sample disables these two links, which collided in only this many of this many poses.
    #[error(
        "{0} with {1} is disabled as it collides at rest, but it did in only {2} of {3} samples; unless they are built to touch, remove its line"
    )]
    DisabledAtRest(String, String, usize, usize),
    /// In a table, this joint is past these limits in this many rows, first with this value in this row.
    #[error("{}: {} is past its limits of {} to {} in {} row(s), such as {} in row {}", .0, .1, significant(.2[0], 4), significant(.2[1], 4), .3, significant(*.4, 4), .5)]
    PastLimits(String, String, [f64; 2], usize, f64, usize),
    /// This joint, which has these limits, is locked at this value.
    #[error("{} is locked at {}, past its limits of {} to {}", .0, significant(*.2, 4), significant(.1[0], 4), significant(.1[1], 4))]
    LockedPastLimits(String, [f64; 2], f64),
}

impl Notice {
    /// Whether it only says which rule applies. The others are warnings, of a likely mistake.
    pub fn is_note(&self) -> bool {
        use Notice::*;
        matches!(self, ThinWall(_) | ThinWalls(..) | ThinObstacles(..))
            || matches!(self, UntestedBelowHolder(..) | EyeOutsideBox)
    }
}

impl Mesh {
    /// The mesh's [warnings](Self::warnings), and what was changed as it was made.
    pub fn notices(&self, name: &str) -> Vec<Notice> {
        let (flipped, moved) = (self.flipped_faces().count(), self.moved_vertices());
        let first = self.flipped_faces().next();
        (self.input_notices(name))
            .chain(first.map(|face| Notice::Flipped(name.into(), flipped, face)))
            .chain((moved > 0).then(|| Notice::Welded(name.into(), moved)))
            .collect()
    }

    fn input_notices(&self, name: &str) -> impl Iterator<Item = Notice> {
        self.warnings().iter().map(move |warning| Notice::Input(name.into(), warning.clone()))
    }

    /// Says if the coordinates are rounded too coarsely for a decomposition with this `tolerance`.
    pub fn rounding_notice(&self, name: &str, tolerance: f64) -> Option<Notice> {
        let is_coarse = |noise: f64| noise > tolerance.max(DEFAULT_TOLERANCE);
        let power = |noise: f64| (2.0 * noise).log10().ceil().min(0.0) as i32;
        let (binary, decimal) = (self.f32_noise(), self.decimal_noise());
        if is_coarse(binary) {
            return Some(Notice::FarFromOrigin(name.into(), power(binary)));
        }
        // Rounding matters if it explains over a quarter of the reflex edges. On a curved mesh it does not.
        let reflex = |tolerance| Surface::new(self, tolerance).map_or(0, |s| s.reflex_edge_count());
        let is_dented = is_coarse(decimal) && 4 * reflex(decimal.min(1.0)) < 3 * reflex(tolerance);
        is_dented.then(|| Notice::FewDecimals(name.into(), power(decimal)))
    }

    /// Says which shells have no inside, for work that depends on the mesh's solid.
    pub fn thin_wall_notice(&self, name: &str) -> Option<Notice> {
        let mut walls = self.shells().iter().filter(|shell| shell.kind == ShellKind::Surface);
        let first = walls.next()?.first_face;
        Some(match self.solid().is_empty() {
            true => Notice::ThinWall(name.into()),
            false => Notice::ThinWalls(name.into(), 1 + walls.count(), first),
        })
    }
}

impl ApproximateOptions {
    /// Says if the engine lowers `max_vertices`.
    pub fn notice(&self) -> Option<Notice> {
        let (engine, most) = (self.engine?, self.engine?.most_vertices()?);
        (self.max_vertices? > most).then_some(Notice::VertexLimit(engine, most))
    }
}

impl Approximation {
    /// Says if the error of these hulls of `mesh` [exceeds](Self::exceeds) what `options` asked for, and
    /// if its flat faces were not kept.
    pub fn notices(&self, name: &str, mesh: &Mesh, options: &ApproximateOptions) -> Vec<Notice> {
        let most = options.max_hulls.filter(|_| self.exceeds(options));
        let reached =
            most.map(|most| Notice::ErrorReached(name.into(), self.error, mesh.diagonal(), most));
        let is_lifted = options.keep_flat && !self.keeps_flat;
        reached
            .into_iter()
            .chain(is_lifted.then(|| Notice::FlatsNotKept(name.into(), options.max_hulls)))
            .collect()
    }
}

impl SphereCover {
    /// Says if the count in `options` kept these spheres from the error that they ask for.
    pub fn notice(&self, name: &str, options: &SphereOptions) -> Option<Notice> {
        let diagonal = self.error / self.error_share;
        let is_past = options.error.is_some_and(|asked| self.error > asked.length(diagonal));
        is_past.then(|| Notice::SphereErrorReached(name.into(), self.error, diagonal))
    }
}

impl RobotSpheres {
    /// Names the links that are past the error that `options` ask for, and the pairs that overlap.
    pub fn notices(&self, options: &SphereOptions) -> Vec<Notice> {
        let pairs = Vec::from_iter(self.overlapping.iter().map(|pair| pair.join(" with ")));
        let past = self.links.iter().filter_map(|(link, cover)| cover.notice(link, options));
        past.chain((!pairs.is_empty()).then_some(Notice::SpheresOverlap(pairs))).collect()
    }
}

impl RigidBody<'_> {
    /// Says what the body leaves out, and if its mass suggests a wrong unit.
    pub fn notices(&self, name: &str) -> Vec<Notice> {
        let looks = self.appearance.iter().flat_map(|it| it.warnings());
        (looks.map(|warning| Notice::Looks(name.into(), warning.clone())))
            .chain(self.lost_cells().map(|lost| Notice::CellsLeftOut(name.into(), lost)))
            .chain(self.mass_warning().map(|warning| Notice::SuspectMass(name.into(), warning)))
            .collect()
    }
}

impl Terrain {
    /// Says if samples with data were left out.
    pub fn notice(&self, name: &str) -> Option<Notice> {
        (self.stray_samples > 0).then(|| Notice::StraySamples(name.into(), self.stray_samples))
    }
}

impl VisibleSets<'_> {
    /// Says if any leaf's set is [rough](Self::is_rough). It works out every set.
    pub fn notice(&self) -> Option<Notice> {
        let (rough, all) = (self.rough_leaf_count(), self.tree.empty_leaves().count());
        (rough > 0).then_some(Notice::RoughLeaves(rough, all, self.options.budget))
    }

    /// Says why `eye` keeps no faces, or more than it needs.
    pub fn eye_notice(&self, eye: &Point) -> Option<Notice> {
        if self.tree.classify(eye) == Location::Inside {
            return Some(Notice::EyeInSolid);
        }
        let Some(own) = self.leaves_asked_by(eye) else { return Some(Notice::EyeOutsideBox) };
        own.iter().any(|&leaf| self.is_rough(leaf)).then_some(Notice::RoughEye(self.options.budget))
    }
}

impl Robot {
    /// The warnings of each mesh, and the bodies that are not solid or not fully tested.
    pub fn notices(&self, options: &QueryOptions) -> Vec<Notice> {
        let (mut notices, mut thin) = (Vec::new(), Vec::new());
        let mut seen = std::collections::HashSet::new();
        for link in self.links() {
            let meshes = link.shapes.iter().filter(|shape| !shape.model.is_primitive());
            for shape in meshes.filter(|shape| seen.insert(std::sync::Arc::as_ptr(&shape.model))) {
                let name = if shape.source.is_empty() { &link.name } else { &shape.source };
                notices.extend(shape.model.mesh().input_notices(name));
                let is_solid =
                    link.role == LinkRole::Own || !shape.model.mesh().solid().has_surfaces();
                thin.extend((!is_solid && !options.surface).then_some(&link.name));
            }
        }
        notices.extend(thin.first().map(|&first| Notice::ThinObstacles(thin.len(), first.clone())));
        notices.extend((0..self.links().len()).filter_map(|link| self.holder_notice(link)));
        notices.extend(self.lock_notices());
        notices
    }

    /// Names the joints that are locked past their limits.
    pub fn lock_notices(&self) -> Vec<Notice> {
        let locked =
            self.locks().flat_map(|(joint, values)| joint.variables().into_iter().zip(values));
        let past = locked.filter(|(variable, value)| variable.is_past_limits(**value));
        past.filter_map(|(it, &value)| Some(Notice::LockedPastLimits(it.name, it.limits?, value)))
            .collect()
    }

    /// Names the moving links that a held `part` is not tested against.
    fn holder_notice(&self, part: usize) -> Option<Notice> {
        let held = Some(&self.links()[part]).filter(|link| link.role == LinkRole::Held)?;
        let is_tested = |pair| self.pairs().iter().any(|&[a, b]| [a, b] == pair || [b, a] == pair);
        let below: Vec<String> = (0..self.own_links().len())
            .map(|link| [link, part])
            .filter(|&pair| self.have_shapes(pair) && self.is_exempt(pair))
            .filter(|&pair| !self.are_rigid(pair) && !is_tested(pair))
            .map(|pair| self.names_of(pair)[0].into())
            .collect();
        (!below.is_empty()).then(|| Notice::UntestedBelowHolder(held.name.clone(), below))
    }

    /// Says what would give all these `rows` of joint values the same verdict.
    pub fn row_notices(
        &self,
        rows: &[Vec<f64>],
        options: &QueryOptions,
    ) -> Result<Vec<Notice>, BadJoints> {
        if self.pairs().is_empty() {
            return Ok(vec![Notice::NoPairs]);
        }
        let (mut notices, mut own) = (Vec::new(), Vec::new());
        for pair in RobotQuery::with_options(options).constant_collisions(self, rows)? {
            let [a, b] = self.names_of(pair).map(String::from);
            if self.are_rigid(pair) {
                notices.push(Notice::AlwaysTouches(a, b));
            } else if self.are_own(pair) {
                own.push(format!("{a} with {b}"));
            } else if rows.len() > 1 {
                notices.push(Notice::TouchesInEveryRow(a, b));
            }
        }
        notices.extend((!own.is_empty()).then_some(Notice::CollideInEveryRow(own)));
        Ok(notices)
    }

    /// Names the pairs that the SRDF of `sample` disables, though they are often apart.
    pub fn sample_notices(&self, sample: &PairSample) -> Vec<Notice> {
        let pairs = self.pairs().iter().zip(&sample.collisions).zip(&sample.classes);
        let doubtful =
            pairs.filter(|&((&pair, _), &class)| class == PairClass::AtRest && self.are_own(pair));
        let notice = |((&pair, &count), _)| {
            let [a, b] = self.names_of(pair).map(String::from);
            Notice::DisabledAtRest(a, b, count, sample.configurations)
        };
        doubtful.map(notice).collect()
    }
}
